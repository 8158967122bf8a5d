"""The plane through a problem's parameters on which its runs are best seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gdanim.arrays import Array, surround, thinned
from gdanim.problems.model_loss import ModelLoss
from gdanim.problems.surface import Surface
from gdanim.recording.descent import RecordedRun
from gdanim.recording.plane import Plane
from gdanim.spec.settings import Spec


def _calm(runs: Sequence[RecordedRun]) -> Array:
    """Points to keep in view. When every run diverges, the first bad step of each shows how."""
    extra = all(run.diverged for run in runs)
    paths = [run.thetas[: run.calm + 1] if extra else run.thetas[run.in_bulk] for run in runs]
    every = 1 + sum(path.size for path in paths) // 1_000_000  # a large network's path is thinned
    return np.vstack([part for path in paths for part in (path[:-1:every], path[-1:])])


def surface_plane(surface: Surface, runs: Sequence[RecordedRun], spec: Spec) -> Plane:
    bounds = surface.bounds
    if spec.window is None:
        steady = [run for run in runs if not run.fate and not surface.fixed_window]
        seen = np.vstack([run.thetas[run.in_bulk] if run in steady else run.thetas[:1] for run in runs])
        if not runs[0].settings and not surface.fixed_window:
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


def _real_axes(problem: ModelLoss, anchors: Array) -> _Axes:
    """Two parameters in the file's units. A third, the bias, is kept at its best value."""
    to_file_units = problem.design.to_file_units * problem.y_unit
    onto, back = to_file_units[:, :2], np.linalg.inv(to_file_units)[:2]
    notes: tuple[str, ...] = ()
    if problem.size == 2:
        origin = np.array([0, -problem.y_mean / problem.y_unit])
        labels = ("slope w", "intercept b") if problem.network.head == "linear" else ("weight w", "bias b")
    else:
        origin, labels = np.array([0, 0, problem.y.mean()]), ("w1", "w2")
        back[:, 2] = -back[:, :2] @ problem.x.mean(1)
        notes = ("b at its best",)
    bounds = _widen_to_bowl(surround((anchors - origin) @ onto, 0.2), problem, back)
    return _Axes(origin, onto, back, bounds, labels, notes)


def _main_directions(points: Array, anchors: Array) -> _Axes:
    """The plane that holds most of the path, tilted to pass near the last anchor."""
    weighted = np.vstack([thinned(points, 400), np.repeat(anchors[-1:], 20, 0)])
    origin = weighted.mean(0)
    back = np.linalg.svd(weighted - origin, full_matrices=False)[2][:2]
    back *= np.where(back @ (points[-1] - points[0]) < 0, -1, 1)[:, None]  # left to right
    missed = np.square((points - origin) - (points - origin) @ back.T @ back).sum()
    held = max(0, 1 - missed / (np.square(points - points.mean(0)).sum() or 1))
    bounds = surround((anchors - origin) @ back.T, 0.0, least=0.12)
    bounds += np.ptp(bounds, axis=0) * [[-0.08, -0.35], [0.15, 0.35]]
    return _Axes(origin, back.T, back, bounds, (), (f"plane that holds {held:.1%} of the path",))


def _nearest_minimum(problem: ModelLoss, points: Array) -> tuple[Array, Array]:
    """The minimum nearest the path's end, as one row or none, and the flat directions through it."""
    optimum = (
        problem.optimum
        if problem.network.head != "softmax" and problem.rows * problem.size**2 <= 3e8
        else None
    )
    if optimum and optimum.theta is not None and optimum.flat is not None:
        lowest, flat = optimum.theta, optimum.flat
        lowest = lowest + (points[-1] - lowest) @ np.linalg.pinv(flat) @ flat
        # A far one, in view, would shrink the path to a speck.
        if problem.size == 2 or np.linalg.norm(lowest - points[-1]) <= 3 * np.linalg.norm(
            np.ptp(points, axis=0)
        ):
            return lowest[None], flat
    return points[:0], points[:0]


def model_plane(problem: ModelLoss, runs: Sequence[RecordedRun], all_runs: Sequence[RecordedRun]) -> Plane:
    """Real axes where two parameters tell the story, else the path's two main directions."""
    points = _calm(runs)
    lowest, flat = _nearest_minimum(problem, points)
    plain_regression = problem.model.model == "linear" and problem.model.degree == 1
    if problem.size == 2 or (problem.size == 3 and plain_regression):
        # Objectives that differ only in their penalty get one window, so that they can be compared.
        alike = _calm([run for run in all_runs if _same_parameters(runs[0], run)])
        axes = _real_axes(problem, np.vstack([points, lowest, alike]))
    else:
        axes = _main_directions(points, np.vstack([points, lowest]))

    def project(thetas: Array) -> Array:
        return np.asarray((thetas - axes.origin) @ axes.onto)

    def loss_at(places: Array) -> Array:
        return problem.quick_losses(axes.origin + places @ axes.back)

    valley = None
    if len(flat) and axes.labels:
        along = flat[0] @ axes.onto
        valley = project(lowest) + np.outer(
            [-2, 2], along / np.abs(along / np.ptp(axes.bounds, axis=0)).max()
        )
    sampled = len(problem.probe)
    notes = axes.notes
    if sampled < problem.rows:
        notes += (f"on about {round(sampled, -3 if sampled > 1500 else -2):,} sampled rows",)
    resolution = int(np.clip(np.sqrt(1e8 / (problem.cost * sampled / problem.rows)), 28, 70))
    minima = project(lowest[:0] if len(flat) else lowest)
    return Plane(axes.bounds, project, loss_at, resolution, axes.labels, notes, minima, valley)


def _same_parameters(run: RecordedRun, other: RecordedRun) -> bool:
    names = ("model", "degree", "scale")
    return all(run.subject.settings[name] == other.subject.settings[name] for name in names)


def _widen_to_bowl(bounds: Array, problem: ModelLoss, back: Array) -> Array:
    """A path along one axis gives a sliver. Widen it until both axes change the loss by a like amount."""
    weight_per_unit = np.linalg.norm(back * np.append(problem.x.std(1), 1), axis=1)
    effect = np.ptp(bounds, axis=0) * weight_per_unit
    return np.asarray(bounds.mean(0) + (bounds - bounds.mean(0)) * np.maximum(1, 0.3 * effect.max() / effect))
