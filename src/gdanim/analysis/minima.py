"""The local minima of a formula, found by Newton's method."""

import numpy as np

from gdanim.arrays import Array
from gdanim.problems.surface import Surface

MOST_STEPS = 60
SHARES = np.append(0, 2.0 ** np.arange(-30, 3))  # of a move, tried in rising order


def _floor_below(surface: Surface, point: Array, span: float) -> Array | None:
    """The bottom of the dip that a point lies in. None for a slope, a saddle or a level valley."""
    for _ in range(MOST_STEPS):
        curvatures, directions = surface.curvature(point)
        slopes = surface.gradient(point) @ directions
        move = -directions @ (slopes / np.maximum(np.abs(curvatures), np.abs(slopes) / span + 1e-300))
        tried = point + np.outer(SHARES, move)
        losses = surface.losses(tried)
        # Stop before the first rise, so as not to jump into another dip.
        falling = np.logical_and.accumulate(np.diff(losses) <= 1e-13 * abs(losses[0]))
        best = int(losses[: falling.sum() + 1].argmin())
        if best == 0:
            break
        point = tried[best]
        if SHARES[best] * np.abs(move).max() < 1e-9 * span:
            break
    beside = 2e-3 * span * np.vstack([directions.T, -directions.T])
    rises = surface.losses(point + beside) - surface.losses(point[None])
    return point if rises.min() > 1e-9 * rises.max() else None


@np.errstate(all="ignore")
def local_minima(surface: Surface, points: Array) -> Array:
    """Those that lie below these points, each once."""
    span = float(np.ptp(surface.bounds, axis=0).max())
    found: list[Array] = []

    def is_new(point: Array) -> bool:
        return all(np.abs(point - known).max() > 0.01 * span for known in found)

    for point in filter(is_new, points):
        floor = _floor_below(surface, point, span)
        if floor is not None and is_new(floor):
            found.append(floor)
    return np.reshape(found, (-1, surface.size))
