"""The lowest point of a surface within a --constraint's set."""

import numpy as np

from gdanim.analysis.minima import local_minima
from gdanim.arrays import Array, between, grid_points, surround
from gdanim.problems.surface import Surface, projected
from gdanim.recording.plane import outline_in
from gdanim.spec.constraints import Constraint

ON_EDGE, ACROSS = 2000, 40  # how many points are tried


def _within(constraint: Constraint, points: Array) -> Array:
    return np.asarray(points[(projected(points, constraint) == points).all(1)])


def _lowest(surface: Surface, points: Array) -> int:
    return int(np.nan_to_num(surface.losses(points), nan=np.inf).argmin())


@np.errstate(all="ignore")
def lowest_within(surface: Surface, constraint: Constraint, dips: Array, bounds: Array) -> Array:
    """One row for each of the lowest points. None where the surface falls for ever in a half-plane."""
    reach = float(np.ptp(bounds, axis=0).max())
    corners = outline_in(constraint, bounds)
    each_side = max(1, ON_EDGE // len(corners))
    edge = np.linspace(corners[:-1], corners[1:], each_side, endpoint=False, axis=1).reshape(-1, 2)
    best = _lowest(surface, edge)
    nearby = np.linspace(edge[best], edge[[best - 1, (best + 1) % len(edge)]], 100).reshape(-1, 2)
    on_edge = nearby[_lowest(surface, nearby)]

    ground = _within(constraint, grid_points(*between(surround(corners, 0.0), ACROSS).T))
    if len(ground):
        dips = np.vstack([dips, local_minima(surface, ground[[_lowest(surface, ground)]])])
    candidates = _within(constraint, dips)
    if constraint.is_bounded or 0 < best < each_side - 1:  # a half-plane's first side is its true edge
        candidates = np.vstack([candidates, on_edge])
    depths, seen = surface.losses(candidates), surface.losses(np.vstack([ground, edge, candidates]))
    if np.isnan(seen).all():  # the set lies outside the formula's domain
        return dips[:0]
    floor = np.nanmin(seen)
    lowest = candidates[depths <= floor + 1e-9 * (np.nanmedian(seen) - floor)]
    # A dip may have been found twice.
    repeats = np.tril(np.abs(lowest[:, None] - lowest).max(2) < 1e-3 * reach, -1).any(1)
    return np.asarray(lowest[~repeats])
