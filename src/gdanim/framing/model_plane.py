"""The plane through a model's parameters on which its runs are best seen, in the units that are trained."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gdanim.core.arrays import Array, inside, surround, thinned
from gdanim.core.phrases import rounded_down
from gdanim.core.work import FINE_GRID_WORK, GRID_WORK
from gdanim.framing.bounds import (
    FARTHEST,
    Sight,
    framed,
    growing_steps,
    steady_points,
    with_minima,
    working_points,
)
from gdanim.languages import message
from gdanim.problems.formula_loss import FormulaLoss
from gdanim.problems.model_loss import ModelLoss
from gdanim.recording.descent import DrawnRun
from gdanim.recording.plane import Plane
from gdanim.spec.settings import Spec

WORKING_REACH = 2  # for the arrows of an explained step


@dataclass(frozen=True)
class _Axes:
    """A plane through parameter space: a point is (θ − origin) @ onto, and θ is origin + point @ back."""

    origin: Array
    onto: Array
    back: Array
    labels: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def project(self, thetas: Array) -> Array:
        return np.asarray((thetas - self.origin) @ self.onto)

    def lift(self, points: Array) -> Array:
        return np.asarray(self.origin + points @ self.back)

    def losses_on(self, problem: ModelLoss | FormulaLoss, points: Array, rows: Array | None) -> Array:
        return problem.losses_on(self.lift(points), rows)

    def misfit(self, problem: ModelLoss | FormulaLoss, thetas: Array) -> float:
        """How far the ground under these parameters is from their real loss, at worst."""
        under = problem.quick_losses(self.lift(self.project(thetas)))
        return float(np.abs(under - problem.quick_losses(thetas)).max())


def _weight_and_bias(problem: ModelLoss) -> _Axes:
    (feature,) = problem.dataset.features
    if problem.network.head == "linear":
        labels = [message("slope on {feature}", feature=feature), message("intercept")]
    else:
        labels = [message("weight of {feature}", feature=feature), message("bias")]
    if problem.model.scale:
        labels = [message("{name} (standardised)", name=label) for label in labels]
    return _Axes(np.zeros(2), np.eye(2), np.eye(2), tuple(labels), _target_notes(problem))


def _target_notes(problem: ModelLoss) -> tuple[str, ...]:
    target, unit = problem.dataset.target, problem.y_unit
    if unit == 1:
        return (message("{target} centred", target=target),) if problem.y_mean else ()
    if problem.y_mean:
        return (message("{target} centred, in units of {unit:,.12g}", target=target, unit=unit),)
    return (message("{target} in units of {unit:,.12g}", target=target, unit=unit),)


def _two_weights(problem: ModelLoss, points: Array, end: Array, lowest: Array) -> _Axes:
    """The intercept has no axis. At each point it takes the value that fits best."""
    labels = tuple(message("weight of {feature}", feature=feature) for feature in problem.dataset.features)
    notes = (
        message("standardised, intercept not shown")
        if problem.model.scale
        else message("intercept not shown"),
    )
    back = np.c_[np.eye(2), -problem.x.mean(1)]
    axes = _Axes(
        np.array([0, 0, problem.y.mean()]), np.eye(3, 2), back, labels, notes + _target_notes(problem)
    )
    if problem.model.scale or not len(lowest):
        return axes
    # On raw features the intercept lags far behind that value, and the valley that holds the run up
    # lies on the plane through the run's end and the minimum.
    lagging = _through(replace(axes, back=np.eye(2, 3)), lowest[0], end)
    return min(axes, lagging, key=lambda each: each.misfit(problem, thinned(points[1:], 20)))


def _through(axes: _Axes, anchor: Array, other: Array) -> _Axes:
    """The same view, with the ground shifted to pass through one θ and tilted to pass through another."""
    ahead = (other - anchor) @ axes.onto
    tilt = np.outer(ahead / (ahead @ ahead or 1), other - anchor - ahead @ axes.back)
    back = axes.back + tilt
    return replace(axes, origin=anchor - axes.project(anchor) @ back, back=back)


def _main_directions(points: Array, end: Array, anchor: Array) -> Array:
    weighted = np.vstack([thinned(points, 400), np.tile(anchor, (20, 1))])
    directions = np.linalg.svd(weighted - weighted.mean(0), full_matrices=False)[2][:2]
    return np.asarray(
        directions * np.where(directions @ (end - points[0]) < 0, -1, 1)[:, None]
    )  # left to right


def _slice(
    problem: ModelLoss | FormulaLoss, points: Array, end: Array, lowest: Array, compared: Sequence[DrawnRun]
) -> _Axes:
    """A view along the paths' two main directions, on ground through the minimum and the end."""
    anchor = lowest[0] if len(lowest) else end
    near = np.linalg.norm(anchor - end) <= FARTHEST * np.linalg.norm(np.ptp(points, axis=0))
    origin = anchor if near else end
    if compared:  # they must all come to the same axes
        back = _main_directions(steady_points(compared), _best_end(compared), _best_end(compared))
        origin = origin - origin @ back.T @ back
    else:
        back = _main_directions(points, end, origin)
    motion = points.var(0).sum()
    held = rounded_down((points @ back.T).var(0).sum() / motion if motion else 1)
    notes = (message("{count:,} parameters in 2-D: {held:.0%} of the motion", count=problem.size, held=held),)
    axes = _Axes(origin, back.T, back, (), notes)
    first, last = problem.quick_losses(np.array([points[0], end]))
    if axes.misfit(problem, end[None]) > 0.01 * min(abs(first - last), last):
        return _through(axes, anchor, end)
    return axes


def _nearest_minimum(problem: ModelLoss, end: Array) -> tuple[Array, Array]:
    """The minimum nearest the path's end, as one row or none, and the flat directions through it."""
    affordable = problem.network.head != "softmax" and problem.rows * problem.size**2 <= 3e8
    optimum = problem.optimum if affordable else None
    if optimum and optimum.theta is not None and optimum.flat is not None:
        lowest, flat = optimum.theta, optimum.flat
        return (lowest + (end - lowest) @ np.linalg.pinv(flat) @ flat)[None], flat
    return np.empty((0, problem.size)), np.empty((0, problem.size))


def _best_end(runs: Sequence[DrawnRun]) -> Array:
    steady = [run for run in runs if not run.diverged]
    if not steady:
        return np.asarray(runs[0].thetas[0])
    return np.asarray(min(steady, key=lambda run: run.figures["loss"][-1]).thetas[-1])


def _round_paths(points: Array, minimum: Array, room: float) -> Array:
    """Round the points, with `room` times their extent on each side of a minimum that is near enough."""
    extent = np.ptp(points, axis=0).max()
    if len(minimum):
        gaps = np.abs(minimum - points).max(1)
        if extent and gaps.min() > FARTHEST * extent:
            nearest = points[gaps.argmin()]
            ahead = nearest + (minimum - nearest) * 0.7 * extent / gaps.min()  # room to point the way
            points = np.vstack([points, ahead])
        else:
            radius = room * np.ptp(np.vstack([points, minimum]), axis=0).max()
            points = np.vstack([points, minimum - radius, minimum + radius])
    return surround(points, 0.1, least=0.35)


def _ground(problem: ModelLoss, axes: _Axes, centre: Array, span: float) -> Callable[[Array], Array]:
    """The loss at points. From a sample, it is tilted to have the true height and slope at the centre."""
    if len(problem.probe) == problem.rows:
        return lambda points: problem.quick_losses(axes.lift(points))
    nudge = 1e-4 * span
    near = axes.lift(centre + nudge * np.eye(3, 2))  # the centre itself is the last
    errors = problem.losses(near) - problem.quick_losses(near)
    tilt = (errors[:2] - errors[2]) / nudge
    return lambda points: problem.quick_losses(axes.lift(points)) + errors[2] + (points - centre) @ tilt


def _resolution(problem: ModelLoss) -> int:
    """Points along a side. A thin valley needs many, and gets them where they cost next to nothing."""
    cost = problem.cost * len(problem.probe) / problem.rows
    return int(max(np.clip(np.sqrt(GRID_WORK / cost), 28, 70), min(np.sqrt(FINE_GRID_WORK / cost), 220)))


def _parameters(run: DrawnRun) -> tuple[object, ...]:
    """What gives the parameters their meaning. A penalty does not."""
    return tuple(run.subject.settings[name] for name in ("model", "degree", "scale"))


def _is_marked_truly(problem: ModelLoss, axes: _Axes, lowest: Array, bounds: Array) -> bool:
    """A far minimum that lies off a slice may still fall within its view, where the ground is not lowest."""
    if not inside(axes.project(lowest), bounds).any():
        return True
    return bool(np.allclose(axes.lift(axes.project(lowest)), lowest, atol=1e-4 * np.abs(lowest).max()))


def sliced_plane(problem: FormulaLoss, runs: Sequence[DrawnRun]) -> Plane:
    """For a formula with too many parameters to have real axes."""
    points = steady_points(runs)
    axes = _slice(problem, points, _best_end(runs), points[:0], ())
    bounds = framed(
        _round_paths(axes.project(points), np.empty((0, 2)), 0), growing_steps(runs, axes.project)
    )

    def ground(points: Array) -> Array:
        return problem.quick_losses(axes.lift(points))

    return Plane(bounds, axes.project, ground, 70, notes=axes.notes, loss_on=partial(axes.losses_on, problem))


def model_plane(
    problem: ModelLoss, runs: Sequence[DrawnRun], all_runs: Sequence[DrawnRun], spec: Spec
) -> Plane:
    """Real axes where two parameters tell the story, else a slice along the paths' two main directions."""
    points, end = steady_points(runs), _best_end(runs)
    lowest, flat = _nearest_minimum(problem, end)
    if problem.has_real_axes:
        axes = _weight_and_bias(problem) if problem.size == 2 else _two_weights(problem, points, end, lowest)
    else:
        alike = [run for run in all_runs if _parameters(run) == _parameters(runs[0])]
        axes = _slice(problem, points, end, lowest, alike if len(alike) > len(runs) else ())

    minimum = axes.project(lowest)
    fixed = problem.has_real_axes and len(spec.window or ()) == 4
    if spec.window and fixed:
        bounds = np.reshape(spec.window, (2, 2)).T.astype(float)
    else:
        room = 0.4 if axes.labels else 0.15
        if spec.view == "3d":
            room *= 2  # a bowl needs its far wall
        bounds = framed(
            _round_paths(axes.project(points), minimum, room),
            Sight(axes.project(working_points(runs)), WORKING_REACH),
            growing_steps(runs, axes.project),
        )
    span = np.ptp(bounds, axis=0)
    centre = minimum[0] if inside(minimum, bounds).any() else axes.project(end)
    notes, sampled = axes.notes, len(problem.probe)
    if sampled < problem.rows:
        about = round(sampled, -3 if sampled > 1500 else -2)
        notes += (message("on about {count:,} sampled rows", count=about),)
    ground = _ground(problem, axes, centre, span.max())
    plane = Plane(bounds, axes.project, ground, _resolution(problem), axes.labels, notes, fixed=fixed)
    plane = replace(plane, coordinates=_parameters(runs[0]), loss_on=partial(axes.losses_on, problem))
    if not len(flat):
        return (
            with_minima(plane, minimum)
            if axes.labels or _is_marked_truly(problem, axes, lowest, bounds)
            else plane
        )
    if not axes.labels:
        return plane
    along = flat[0] @ axes.onto
    return replace(plane, valley=minimum + np.outer([-4, 4], along / np.abs(along / span).max()))
