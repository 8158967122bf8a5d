"""The two-dimensional view of an objective on which paths are drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gdanim.dataset import Array
from gdanim.errors import UsageError
from gdanim.maths.fit import Fit
from gdanim.maths.run import Run
from gdanim.maths.surfaces import Surface


@dataclass(frozen=True)
class Plane:
    bounds: Array  # low and high corners
    project: Callable[[Array], Array]  # parameters to points
    loss_at: Callable[[Array], Array]  # of points
    resolution: int
    labels: tuple[str, ...] = ()  # none where the axes have no meaning of their own
    notes: tuple[str, ...] = ()
    minima: Array = field(default_factory=lambda: np.empty((0, 2)))
    valley: Array | None = None  # two points on a whole line of minima

    def grid(self) -> tuple[Array, Array, Array]:
        xs, ys = between(self.bounds, self.resolution).T
        losses = self.loss_at(grid_points(xs, ys)).reshape(len(ys), len(xs))
        if not (np.abs(losses) < 1e300).any():
            raise UsageError("The loss has no finite value in this view. Choose another --window or --lr.")
        return xs, ys, np.where(np.abs(losses) < 1e300, losses, np.nan)


def between(ends: Array, count: int) -> Array:
    return np.asarray(np.linspace(ends[0], ends[1], count))


def grid_points(xs: Array, ys: Array) -> Array:
    return np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2)


def surround(points: Array, margin: float, least: float = 0.0) -> Array:
    """Corners of a box round the points. No side is under `least` times the longest."""
    low, high = points.min(0), points.max(0)
    span = np.maximum(high - low, least * (high - low).max())
    span = np.where(span > 1e-12 * np.abs(high), span, np.where(high == 0, 1, np.abs(high)))
    return np.asarray((low + high) / 2 + np.outer([-0.5 - margin, 0.5 + margin], span))


def _calm(runs: Sequence[Run]) -> Array:
    """Points to keep in view. When every run diverges, the first bad step of each shows how."""
    extra = all(run.diverged for run in runs)
    paths = [run.thetas[: run.calm_count + 1] if extra else run.thetas[run.in_bulk] for run in runs]
    every = 1 + sum(path.size for path in paths) // 1_000_000  # a large network's path is thinned
    return np.vstack([part for path in paths for part in (path[:-1:every], path[-1:])])


def surface_plane(surface: Surface, runs: Sequence[Run], window_given: bool) -> Plane:
    bounds = surface.bounds
    if not window_given:
        steady = [run for run in runs if not run.fate and not surface.fixed_window]
        seen = np.vstack([run.thetas[run.in_bulk] if run in steady else run.thetas[:1] for run in runs])
        if runs[0].training is None and not surface.fixed_window:
            bounds = surround(_calm(runs), 0.25, least=0.5)
        elif (seen < bounds[0]).any() or (seen > bounds[1]).any():
            bounds = surround(np.vstack([bounds, seen]), 0.05)
    minima = np.reshape(surface.minima, (-1, surface.size))
    resolution = 90 if surface.python_function else 220
    return Plane(bounds, lambda thetas: thetas, surface.losses, resolution, surface.variables, minima=minima)


class _Axes(NamedTuple):
    """A plane through parameter space: a point is (θ − origin) @ onto, and θ is origin + point @ back."""

    origin: Array
    onto: Array
    back: Array
    bounds: Array
    labels: tuple[str, ...]
    notes: tuple[str, ...]


def _real_axes(fit: Fit, anchors: Array) -> _Axes:
    """Two parameters in the file's units. A third, the bias, is kept at its best value."""
    to_file_units = fit.design.to_file_units * fit.y_unit
    onto, back = to_file_units[:, :2], np.linalg.inv(to_file_units)[:2]
    if fit.size == 2:
        origin = np.array([0, -fit.y_mean / fit.y_unit])
        labels = ("slope w", "intercept b") if fit.network.head == "linear" else ("weight w", "bias b")
    else:
        origin, labels = np.array([0, 0, fit.y.mean()]), ("w1", "w2")
        back[:, 2] = -back[:, :2] @ fit.x.mean(1)
    bounds = _widen_to_bowl(surround((anchors - origin) @ onto, 0.2), fit, back)
    return _Axes(origin, onto, back, bounds, labels, ("b at its best",) * (fit.size == 3))


def _main_directions(points: Array, anchors: Array) -> _Axes:
    """The plane that holds most of the path, tilted to pass near the last anchor."""
    weighted = np.vstack([points[:: -(-len(points) // 400)], np.repeat(anchors[-1:], 20, 0)])
    origin = weighted.mean(0)
    back = np.linalg.svd(weighted - origin, full_matrices=False)[2][:2]
    back *= np.where(back @ (points[-1] - points[0]) < 0, -1, 1)[:, None]  # left to right
    missed = np.square((points - origin) - (points - origin) @ back.T @ back).sum()
    held = max(0, 1 - missed / (np.square(points - points.mean(0)).sum() or 1))
    bounds = surround((anchors - origin) @ back.T, 0.0, least=0.12)
    bounds += np.ptp(bounds, axis=0) * [[-0.08, -0.35], [0.15, 0.35]]
    return _Axes(origin, back.T, back, bounds, (), (f"plane that holds {held:.1%} of the path",))


def _nearest_minimum(fit: Fit, points: Array) -> tuple[Array, Array]:
    """The minimum nearest the path's end, as one row or none, and the flat directions through it."""
    optimum = fit.optimum if fit.network.head != "softmax" and fit.rows * fit.size**2 <= 3e8 else None
    if optimum and optimum.theta is not None and optimum.flat is not None:
        lowest, flat = optimum.theta, optimum.flat
        lowest = lowest + (points[-1] - lowest) @ np.linalg.pinv(flat) @ flat
        # A far one, in view, would shrink the path to a speck.
        if fit.size == 2 or np.linalg.norm(lowest - points[-1]) <= 3 * np.linalg.norm(np.ptp(points, axis=0)):
            return lowest[None], flat
    return points[:0], points[:0]


def fit_plane(fit: Fit, runs: Sequence[Run], all_runs: Sequence[Run]) -> Plane:
    """Real axes where two parameters tell the story, else the path's two main directions."""
    points = _calm(runs)
    lowest, flat = _nearest_minimum(fit, points)
    plain_regression = fit.model.model == "linear" and fit.model.degree == 1
    if fit.size == 2 or (fit.size == 3 and plain_regression):
        # Objectives that differ only in their penalty get one window, so that they can be compared.
        alike = _calm([run for run in all_runs if _same_parameters(fit, run)])
        axes = _real_axes(fit, np.vstack([points, lowest, alike]))
    else:
        axes = _main_directions(points, np.vstack([points, lowest]))

    def project(thetas: Array) -> Array:
        return np.asarray((thetas - axes.origin) @ axes.onto)

    def loss_at(places: Array) -> Array:
        return fit.quick_losses(axes.origin + places @ axes.back)

    valley = None
    if len(flat) and axes.labels:
        along = flat[0] @ axes.onto
        valley = project(lowest) + np.outer(
            [-2, 2], along / np.abs(along / np.ptp(axes.bounds, axis=0)).max()
        )
    sampled = len(fit.probe)
    notes = axes.notes + (f"on {sampled:,} sampled rows",) * (sampled < fit.rows)
    resolution = int(np.clip(np.sqrt(1e8 / (fit.cost * sampled / fit.rows)), 28, 70))
    minima = project(lowest[:0] if len(flat) else lowest)
    return Plane(axes.bounds, project, loss_at, resolution, axes.labels, notes, minima, valley)


def _same_parameters(fit: Fit, run: Run) -> bool:
    other = run.objective
    return isinstance(other, Fit) and (other.network, other.model.scale) == (fit.network, fit.model.scale)


def _widen_to_bowl(bounds: Array, fit: Fit, back: Array) -> Array:
    """A path along one axis gives a sliver. Widen it until both axes change the loss by a like amount."""
    weight_per_unit = np.linalg.norm(back * np.append(fit.x.std(1), 1), axis=1)
    effect = np.ptp(bounds, axis=0) * weight_per_unit
    return np.asarray(bounds.mean(0) + (bounds - bounds.mean(0)) * np.maximum(1, 0.3 * effect.max() / effect))
