"""A plane through a captured run's last step, and the loss on it."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from gdanim.capture.scored import Scored
from gdanim.core.arrays import Array, between, evenly_spaced, grid_points, surround
from gdanim.core.errors import UsageError
from gdanim.core.phrases import rounded_down
from gdanim.core.progress import Progress
from gdanim.core.work import GROUND_WORK
from gdanim.framing.sampled_ground import choose_nodes, smooth_through
from gdanim.languages import message
from gdanim.recording.plane import Plane
from gdanim.spec.settings import Spec

MOST_DIRECTING = 64  # steps from which the directions are found
NUMBERS_AT_ONCE = 8_000_000
BLUR = 0.05  # of the paths' extent
NEAR = 0.05  # losses that differ by less than this share look alike
FEWEST_NODES, MOST_NODES = 80, 500
FEWEST_ACROSS, MOST_ACROSS = 21, 35  # nodes of an even grid, on which rough ground shows as rough
EXACT_ACROSS = 60  # for real axes, where each point can be measured


def _weights(run: Scored, step: int, start: int, stop: int) -> Array:
    """A stretch of them, read without the rest where that can be done."""
    snapshot, first = run.snapshots[step], run.learner.statistics
    if snapshot.size >= first + stop:
        return snapshot.read(first + start, first + stop)
    return run.state(step)[first + start : first + stop]


def _filter_normalised(run: Scored, weights: Array) -> Array:
    """Two random directions, in which each unit's weights are as long as its own (Li et al. 2018).

    Biases and the scales of normalisation layers stay as they are.
    """
    directions, start = (
        np.random.default_rng(0).standard_normal((2, len(weights)), np.float32),
        -run.learner.statistics,
    )
    for shape in run.learner.layout.values():
        start, part = start + math.prod(shape), slice(start, start + math.prod(shape))
        if part.start >= 0:
            within = tuple(np.delete(np.arange(len(shape)), run.learner.filter_axis)) if shape else ()
            for direction in directions:
                own, drawn = (
                    np.square(each[part].reshape(shape)).sum(within, keepdims=True)
                    for each in (weights, direction)
                )
                direction[part] = (
                    (direction[part].reshape(shape) * np.sqrt(own / drawn)).ravel() if within else 0
                )
    if np.linalg.matrix_rank(directions @ directions.T) < 2:
        raise UsageError('directions="random" needs a model with matrices of weights, and this has none.')
    return directions.astype(weights.dtype)


class Slice:
    """Nothing here holds more than a few states at once, however large the model."""

    def __init__(self, runs: Sequence[Scored], spec: Spec, progress: Progress) -> None:
        self._steady = steady = [run for run in runs if not run.failure] or runs
        self.home = home = min(steady, key=lambda run: run.figures["loss"][run.before_failure - 1])
        self.last_step, self._first = int(home.steps[home.before_failure - 1]), home.learner.statistics
        self._anchor, self._progress = home.state(self.last_step), progress
        self.size = len(self._anchor) - self._first
        self._is_random, self._window = spec.directions == "random", spec.window
        self._axes: list[int] = []  # the weights that have them, if they are real
        each = max(2, MOST_DIRECTING // len(steady))
        steps = [
            (run, int(step))
            for run in steady
            for step in run.steps[evenly_spaced(run.before_failure - 1, each - 1)]
        ]
        if self._is_random:
            self._directions = _filter_normalised(home, self._anchor[self._first :])
        elif home.names:
            reach = np.ptp([run.weights(step) for run, step in steps], axis=0)
            self._axes = sorted(reach.argsort()[-2:].tolist())
            self._directions = np.eye(self.size, dtype=self._anchor.dtype)[self._axes]
        else:
            self._directions = self._main_directions(steps)
        self.places: dict[Scored, Array] = {}
        self._statistics: list[Array] = []
        self.held = self._project(runs, steady)

    def _main_directions(self, steps: list[tuple[Scored, int]]) -> Array:
        """Those of the ways from the anchor to these steps, through their Gram matrix."""
        width = NUMBERS_AT_ONCE // len(steps)
        stretches = [(start, min(start + width, self.size)) for start in range(0, self.size, width)]

        def ways(start: int, stop: int) -> Array:
            anchor = self._anchor[self._first + start : self._first + stop]
            return np.array([_weights(run, step, start, stop) - anchor for run, step in steps], float)

        gram = np.zeros((len(steps), len(steps)))
        for done, stretch in enumerate(stretches):
            self._progress("Finding the plane", done, 2 * len(stretches))
            part = ways(*stretch)
            gram += part @ part.T
        spreads, mixes = np.linalg.eigh(np.pad(gram, (0, 1)))
        directions = np.empty((2, self.size), self._anchor.dtype)
        for done, (start, stop) in enumerate(stretches, len(stretches)):
            self._progress("Finding the plane", done, 2 * len(stretches))
            directions[:, start:stop] = mixes[:-1, [-1, -2]].T @ ways(start, stop)
        for index, spread in enumerate(spreads[[-1, -2]]):
            if spread <= 1e-12 * spreads[-1]:  # the path is straight or still, so any direction will do
                directions[index] = np.random.RandomState(index).randn(self.size)
            if index:
                directions[1] -= directions[0] * (directions[0] @ directions[1])
            directions[index] /= np.linalg.norm(directions[index]) or 1
        back = steps[0][0].state(steps[0][1])[self._first :] - self._anchor[self._first :]
        directions *= np.where(directions @ back > 0, -1, 1)[:, None]  # left to right
        return directions

    def _project(self, runs: Sequence[Scored], steady: Sequence[Scored]) -> float:
        """Place every step. Returns the share of the steady paths' variance that lies along the plane."""
        total, squares, steady_places = np.zeros(self.size), 0.0, []
        # Random directions are neither of unit length nor at right angles.
        to_plane = np.linalg.pinv(self._directions @ self._directions.T) if self._is_random else np.eye(2)
        for run in runs:
            places = []
            for index, step in enumerate(run.steps.tolist()):
                self._progress("Placing the path", index, len(run.steps))
                state = run.state(step)
                way = state[self._first :] - self._anchor[self._first :]
                places.append(self._directions @ way)
                if run in steady and index < run.before_failure:
                    self._statistics.append(state[: self._first].copy())
                    total += way
                    squares += float(way @ way)
                    steady_places.append(places[-1])
            self.places[run] = np.array(places, float) @ to_plane
        variance = squares / len(steady_places) - total @ total / len(steady_places) ** 2
        return (
            min(1.0, float(np.trace(np.cov(np.transpose(steady_places), bias=True) @ to_plane) / variance))
            if variance > 0
            else 1.0
        )

    def loss_at(self, point: Array) -> float:
        """Statistics are not trained, so they have no direction. A point takes the nearest steps'."""
        state = self._anchor.copy()
        state[self._first :] += point.astype(state.dtype) @ self._directions
        if self._first and point.any() and not self._is_random:
            path = np.vstack([self.places[run][: run.before_failure] for run in self._steady])
            # They jitter from step to step, which would pit the ground. Only at the anchor are they exact.
            blur = min(BLUR * np.hypot(*np.ptp(path, axis=0)), 0.5 * np.hypot(*point))
            gaps = np.square(path - point).sum(1) + blur**2
            nearness = (gaps.min() / gaps) ** 3
            state[: self._first] = nearness @ np.array(self._statistics) / nearness.sum()
        return self.home.loss_of(state)

    def suits_all(self) -> bool:
        """Whether it is each run's own loss, and the ground under their ends agrees with their curves."""
        ends = []
        for run in self.places:
            last = run.before_failure - 1
            loss, start = run.figures["loss"][[last, 0]]
            if run is not self.home and not np.isclose(self._home_loss(run, last), loss, 1e-3, 0):
                return False
            if run in self._steady:
                ground = self.loss_at(self.places[run][last])
                if not abs(ground - loss) <= max(abs(loss), NEAR * abs(start - loss)):
                    return False
                ends.append((loss, ground))
        return not any(
            loss < other - NEAR * abs(other) and ground > under
            for loss, ground in ends
            for other, under in ends
        )

    def _home_loss(self, run: Scored, position: int) -> float:
        return self.home.loss_of(run.state(int(run.steps[position])))

    def _notes(self) -> tuple[str, ...]:
        if self._axes:
            held = [at for at in range(self.size) if at not in self._axes]
            return tuple(
                message(
                    "{name} is held at {value:.3g}, as at step {step:,}",
                    name=self.home.names[at],
                    value=float(self._anchor[at]),
                    step=self.last_step,
                )
                for at in held
            )
        if self._is_random:
            return (
                message(
                    "a random slice of {count:,} weights through step {step:,}",
                    count=self.size,
                    step=self.last_step,
                ),
            )
        if self.home.failure:
            sentence = message("a slice of {count:,} weights through step {step:,}")
        elif len(self.places) > 1:
            sentence = message("a slice of {count:,} weights through {name}'s last step")
        else:
            sentence = message("a slice of {count:,} weights through the last step")
        return (
            message(sentence, count=self.size, step=self.last_step, name=self.home.label),
            message("{held:.0%} of the movement lies in it", held=rounded_down(self.held)),
        )

    def _nodes(self, bounds: Array, path: Array, affordable: float) -> Array:
        if self._is_random:  # an odd number across, so that one is the last step
            across = int(np.clip(np.sqrt(affordable), FEWEST_ACROSS, MOST_ACROSS)) | 1
            return grid_points(between(bounds[:, 0], across), between(bounds[:, 1], across))
        return choose_nodes(bounds, path, int(np.clip(affordable, FEWEST_NODES, MOST_NODES)))

    def plane(self, share: float) -> Plane:
        """`share` is its part of the work that a picture's landscapes may take."""
        path = np.vstack([places[: run.before_failure] for run, places in self.places.items()])
        affordable = share * GROUND_WORK / self.home.cost
        is_exact = bool(self._axes) and affordable >= EXACT_ACROSS**2
        most_measured = EXACT_ACROSS**2 if is_exact else np.clip(affordable, FEWEST_NODES, MOST_NODES)
        origin = self._anchor[self._axes].astype(float) if self._axes else np.zeros(2)

        def measured(points: Array) -> Array:
            losses: list[float] = []
            for point in points:
                self._progress("Measuring the landscape", len(losses), len(points))
                losses.append(self.loss_at(point))
            return np.array(losses)

        @cache
        def ground(*corners: float) -> Callable[[Array], Array]:
            nodes = self._nodes(np.reshape(corners, (2, 2)), path, affordable)
            return smooth_through(nodes, measured(nodes))

        def loss_at(points: Array) -> Array:
            points = np.asarray(points - origin)
            if len(points) <= most_measured:
                return measured(points)
            return ground(*np.append(points.min(0), points.max(0)).tolist())(points)

        bounds = surround(path, 0.22, least=0.35) + origin
        if self._is_random or self._window:
            bounds = np.reshape(self._window or (-1, 1, -1, 1), (2, 2)).T.astype(float)
        return Plane(
            bounds,
            lambda places: places + origin,
            loss_at,
            EXACT_ACROSS if is_exact else 110,
            tuple(self.home.names[at] for at in self._axes),
            self._notes(),
            fixed=self._is_random or bool(self._window),
        )
