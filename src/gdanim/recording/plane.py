"""A Plane: the two-dimensional view of a loss on which paths are drawn."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from gdanim.arrays import Array, between, grid_points
from gdanim.errors import UsageError
from gdanim.spec.constraints import Constraint


def outline_in(constraint: Constraint, bounds: Array) -> Array:
    """The edge of a set, as far as a view with these bounds needs it."""
    return np.array(constraint.outline(bounds.mean(0).tolist(), float(np.ptp(bounds, axis=0).max())))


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
    far_minimum: Array | None = None  # where none lies within the bounds
    fixed: bool = False  # the user chose the bounds
    constraints: tuple[Constraint, ...] = ()  # the sets to which runs are kept

    def widened(self, shape: float) -> "Plane":
        """With more ground on two sides, so that it is `shape` times as wide as it is high."""
        width, height = np.ptp(self.bounds, axis=0)
        size = max(width, height * shape), max(height, width / shape)
        return replace(self, bounds=self.bounds.mean(0) + np.outer([-0.5, 0.5], size))

    def grid(self) -> tuple[Array, Array, Array]:
        xs, ys = between(self.bounds, self.resolution).T
        losses = self.loss_at(grid_points(xs, ys)).reshape(len(ys), len(xs))
        if not (np.abs(losses) < 1e300).any():
            raise UsageError("The loss has no finite value in this view. Choose another --window or --lr.")
        return xs, ys, np.where(np.abs(losses) < 1e300, losses, np.nan)
