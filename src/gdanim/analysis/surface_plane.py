"""The part of a surface on which its runs are best seen."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gdanim.analysis.feasible import lowest_within
from gdanim.analysis.framing import (
    FARTHEST,
    calm_points,
    climbs,
    holding,
    holding_near,
    inside,
    with_growing_steps,
    with_minima,
    working_points,
)
from gdanim.analysis.minima import local_minima
from gdanim.arrays import Array, surround, thinned
from gdanim.explanation import ELLIPSE_REACH
from gdanim.problems.surface import Surface
from gdanim.recording.descent import RecordedRun
from gdanim.recording.plane import Plane, outline_in
from gdanim.spec.constraints import Constraint
from gdanim.spec.settings import Spec

MOST_SEARCHES = 16
WILDEST = 5  # times the view: a leap that lands farther off is left to go out of it


def _round_paths(surface: Surface, runs: Sequence[RecordedRun]) -> Array:
    if not runs[0].settings and not surface.fixed_window:  # replayed paths bring their own scale
        return surround(calm_points(runs), 0.25, least=0.5)
    steady = [run for run in runs if not (run.fate or climbs(run) or surface.fixed_window)]
    seen = np.vstack([run.thetas[run.in_bulk] if run in steady else run.thetas[:1] for run in runs])
    if inside(seen, surface.bounds).all():
        return surface.bounds
    return surround(np.vstack([surface.bounds, seen]), 0.05)


def _dips(surface: Surface, runs: Sequence[RecordedRun]) -> Array:
    """The known minima, or else those that the runs head for and the one under the lowest ground."""
    if surface.built_in or surface.python_function:
        return np.reshape(surface.minima, (-1, surface.size))
    ends = np.array([run.thetas[0 if run.fate else -1] for run in runs])
    lowest = surface.scattered[np.argsort(surface.losses(surface.scattered))[:1]]
    return local_minima(surface, np.vstack([thinned(ends, MOST_SEARCHES), lowest]))


def _deepest(surface: Surface, dips: Array) -> Array:
    """A dip with lower ground in sight is not marked as the minimum."""
    if not len(dips):
        return dips
    depths = surface.losses(dips)
    ground = np.append(surface.typical_losses, depths)
    return np.asarray(dips[depths <= ground.min() + 1e-6 * (np.median(ground) - ground.min())])


def _nearest(points: Array, to: Array) -> Array:
    """As one row, or none."""
    return points[np.argsort(np.linalg.norm(points - to, axis=1))[:1]]


def _close_up(bounds: Array, runs: Sequence[RecordedRun], minima: Array) -> Array:
    """Arrows are to scale, so where the explained steps are small, the view closes in on them."""
    points = calm_points(runs)
    share = (np.ptp(points, axis=0) / np.ptp(bounds, axis=0)).max()
    if 0 < share < 0.3:
        return surround(points, 0.3, least=0.7)
    if share and any(step.model is not None for run in runs for step in run.explanations.values()):
        # A model is best seen with no more ground than lies between the start and the minimum.
        return surround(np.vstack([points, _nearest(minima, points[-1])]), 0.25, least=0.7)
    return bounds


def _with_ellipses(bounds: Array, runs: Sequence[RecordedRun]) -> Array:
    """With room round each point at which curvature is shown."""
    steps = [step for run in runs for step in run.explanations.values() if step.is_about_curvature]
    if not steps or bounds.shape[1] == 1:
        return bounds
    centres = np.array([step.before for step in steps])
    centres = centres[inside(centres, bounds)]
    for _ in range(4):  # the ellipses grow with the view
        room = 1.05 * ELLIPSE_REACH * np.ptp(bounds, axis=0).min()
        bounds = surround(np.vstack([bounds, centres - room, centres + room]), 0.0)
    return bounds


def _with_leaps(bounds: Array, runs: Sequence[RecordedRun]) -> Array:
    """A run that chooses its own steps takes few, and they may be long. Any run may be thrown and return."""
    points = [bounds[:0]]
    for run in runs:
        if run.evaluations is not None:
            points.append(run.thetas[: run.calm + 1])
        elif run.settings and not climbs(run) and inside(run.thetas[-1:], bounds).all():
            points.append(run.thetas[run.in_bulk])
    leaps = np.vstack(points)
    return holding_near(bounds, leaps[~inside(leaps, bounds)], WILDEST)


def _edge(constraint: Constraint, bounds: Array) -> Array:
    """The whole of a set's edge, or the nearest point of a half-plane's."""
    outline = outline_in(constraint, bounds)
    return outline if constraint.is_bounded else np.asarray(outline[:2].mean(0)[None])


def _round_sets(
    usual: Array, constraints: Sequence[Constraint], runs: Sequence[RecordedRun], lowest: Array, dips: Array
) -> Array:
    """A view of the sets, the paths in them, and the free minimum that pulls them against the edge.

    What the `usual` view leaves out is too far off to be held.
    """
    held = np.vstack([calm_points(runs), lowest[inside(lowest, usual)]])
    edges = np.vstack([_edge(each, surround(held, 0.0)) for each in constraints])
    held = np.vstack([held, edges[inside(edges, usual)]])
    bounds = surround(held, 0.08, least=0.6)
    free = _nearest(dips, held.mean(0))
    bounds = holding(bounds, free[inside(free, surround(bounds, 1))], 0.1)
    return holding_near(bounds, working_points(runs), 2.5)


def surface_plane(surface: Surface, runs: Sequence[RecordedRun], spec: Spec) -> Plane:
    bounds, dips = surface.bounds, _dips(surface, runs)
    sets = list(dict.fromkeys(run.settings.get("constraint") for run in runs))
    constraints = tuple(filter(None, sets))
    confined = [lowest_within(surface, each, dips, bounds) for each in constraints]
    free = dips if None in sets else dips[:0]
    if spec.window is None:
        bounds, wanted = _round_paths(surface, runs), np.vstack([free, *confined])
        near = wanted[inside(wanted, surround(bounds, FARTHEST / 2, least=1))]
        bounds = with_growing_steps(holding(bounds, near, 0.16), runs, np.asarray)
        bounds = _with_leaps(bounds, runs)
        if spec.explain:
            bounds = holding_near(_close_up(bounds, runs, near), working_points(runs), 2.5)
            bounds = _with_ellipses(bounds, runs)
        for constraint in constraints:
            bounds = holding_near(bounds, _edge(constraint, bounds), WILDEST)
        if None not in sets and not any(map(climbs, runs)):
            bounds = _round_sets(holding(bounds, near, 0.01), constraints, runs, wanted, dips)
    resolution = 90 if surface.python_function else 220
    plane = Plane(bounds, np.asarray, surface.losses, resolution, surface.variables, fixed=bool(spec.window))
    return with_minima(
        replace(plane, constraints=constraints), np.vstack([_deepest(surface, free), *confined])
    )
