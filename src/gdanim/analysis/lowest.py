"""The minimum from which a gap is measured."""

from collections.abc import Sequence

import numpy as np

from gdanim.analysis.minima import local_minima
from gdanim.arrays import Array
from gdanim.errors import UsageError
from gdanim.problems.model_loss import ModelLoss
from gdanim.problems.optimum import MOST_PARAMETERS
from gdanim.problems.surface import Surface, projected
from gdanim.spec.constraints import Constraint

MOST_STEPS = 400
MOST_SEARCHES = 12
SHARES = 2.0 ** np.arange(-50, 1)  # of the window's width: the lengths of step that are tried
NEEDS = "--panels gap needs the lowest loss"


def lowest_of_model(problem: ModelLoss, ends: Array) -> float:
    optimum, model = problem.optimum, problem.model
    if optimum is None:
        raise UsageError(f"{NEEDS}, and a network has no one minimum. Use --panels gradient.")
    can_vanish = problem.dataset.classes and not (model.l1 or model.l2)
    unknown = optimum.loss == 0 and optimum.theta is None and not can_vanish
    if problem.size > MOST_PARAMETERS or (unknown and problem.losses(ends).min() > optimum.tolerance):
        raise UsageError(f"{NEEDS}, which could not be found for this model. Use --panels gradient.")
    points = ends if optimum.theta is None else np.vstack([ends, optimum.theta])
    return float(np.nanmin([optimum.loss, *problem.losses(points)]))


class _Search:
    """For the floor of a dip, within a constraint if there is one."""

    def __init__(self, surface: Surface, constraint: Constraint | None) -> None:
        self.surface, self.constraint = surface, constraint
        self.span = float(np.ptp(surface.bounds, axis=0).max())
        angles = np.arange(16) * np.pi / 8
        self.ring = self.span * np.column_stack([np.cos(angles), np.sin(angles)])[:, : surface.size]

    def projected(self, points: Array) -> Array:
        return projected(points, self.constraint)

    def allowed(self, points: Array) -> Array:
        return np.asarray(points[np.isclose(self.projected(points), points, 1e-14, 0).all(1)])

    def _lower(self, point: Array) -> Array | None:
        """A lower point: downhill and before any rise, or else off the side of a saddle."""
        gradient, loss = self.surface.gradient(point), self.surface.value(point)
        downhill = -gradient / (np.linalg.norm(gradient) or 1)
        tried = self.projected(point + np.outer(SHARES * self.span, downhill))
        losses = self.surface.losses(tried)
        losses = losses[np.logical_and.accumulate(np.diff(losses, prepend=loss) <= 1e-13 * abs(loss))]
        if not (losses < loss).any():
            tried = self.projected(point + 1e-3 * self.ring)
            losses = self.surface.losses(tried)
        return tried[np.nanargmin(losses)] if (losses < loss).any() else None

    def _is_pole(self, point: Array) -> bool:
        """A search also comes to rest beside a place where the surface falls without end."""
        loss = self.surface.value(point)
        near, far = (self.surface.losses(self.projected(point + by * self.ring)) for by in (1e-11, 1e-3))
        return not np.abs(near - loss).max() <= 1e-3 * np.abs(far - loss).max() + 1e-13 * abs(loss)

    def floor_below(self, point: Array) -> Array | None:
        """Newton's method is the more exact. Projected descent also finds edges and level valleys."""
        point = self.projected(point[None])[0]
        inside = self.allowed(local_minima(self.surface, point[None]))
        point = inside[0] if len(inside) else point
        for _ in range(MOST_STEPS):
            lower = self._lower(point)
            if lower is None:
                break
            point = lower
        else:
            if not len(inside):
                return None
        return None if self._is_pole(point) else point


@np.errstate(all="ignore")
def lowest_of_surface(surface: Surface, points: Sequence[Array], constraint: Constraint | None) -> float:
    """The lowest of the minima below these points, or failing that of those that are known."""
    search = _Search(surface, constraint)
    known = search.allowed(np.reshape(surface.minima, (-1, surface.size)).astype(float))
    lowest_first = sorted(points, key=surface.value)[:MOST_SEARCHES]
    for origins in (lowest_first, known):
        floors = [floor for floor in map(search.floor_below, origins) if floor is not None]
        if floors:
            best = min(floors, key=surface.value)
            exact = known[np.abs(known - best).max(1) < 1e-4 * search.span]
            return float(surface.losses(np.vstack([best, exact])).min())
    raise UsageError(
        f"{NEEDS}, and no run approaches a minimum of {surface.name}. Use --panels loss or gradient."
    )
