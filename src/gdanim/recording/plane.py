"""A Plane: the two-dimensional view of a loss on which paths are drawn."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from gdanim.core.arrays import Array, between, grid_points, inside, surround
from gdanim.core.errors import UsageError
from gdanim.languages import message
from gdanim.spec.constraints import Constraint

OUT_OF_VIEW = message("the minimum is out of view")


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
    minima: Array = field(default_factory=lambda: np.empty((0, 2)))  # the lowest ground in view
    valley: Array | None = None  # two points on a whole line of minima
    far_minimum: Array | None = None  # where none lies within the bounds
    fixed: bool = False  # the user chose the bounds
    constraints: tuple[Constraint, ...] = ()  # the sets to which runs are kept
    dips: Array = field(default_factory=lambda: np.empty((0, 2)))  # other local minima, where runs end
    coordinates: Hashable = None  # planes that agree on this put the same parameters at the same point
    loss_on: Callable[[Array, Array | None], Array] | None = None  # of points, on some rows alone
    # What is lowest depends on what is in view, so this finds the minima for a plane's bounds.
    with_marks: Callable[["Plane"], "Plane"] = lambda plane: plane

    def enlarged(self, bounds: Array) -> "Plane":
        """With these bounds, unless the added ground would hold a lower or an unmarked minimum."""
        larger = replace(self, bounds=bounds)
        if self.far_minimum is not None:
            return self if larger.holds(self.far_minimum) else larger
        stars = self.with_marks(larger).minima if len(self.minima) else self.minima
        same = len(stars) == len(self.minima) and all(map(self.holds, stars))
        return larger if same else self

    def holds(self, point: Array) -> bool:
        return bool(inside(point, self.bounds).all())

    def beside(self, others: Iterable["Plane"]) -> "Plane":
        """With one view for all the planes that have its coordinates, so that they can be compared."""
        alike = [each.bounds for each in others if each.coordinates and each.coordinates == self.coordinates]
        if len(alike) < 2:
            return self
        plane = replace(self, bounds=surround(np.vstack(alike), 0.0))
        if self.far_minimum is None or not plane.holds(self.far_minimum):
            return plane
        notes = tuple(note for note in self.notes if note != OUT_OF_VIEW)
        return replace(plane, minima=self.far_minimum[None], far_minimum=None, notes=notes)

    def widened(self, shape: float) -> "Plane":
        """With more ground on two sides, so that it is `shape` times as wide as it is high."""
        width, height = np.ptp(self.bounds, axis=0)
        size = max(width, height * shape), max(height, width / shape)
        return self.enlarged(self.bounds.mean(0) + np.outer([-0.5, 0.5], size))

    def grid(self) -> tuple[Array, Array, Array]:
        xs, ys = between(self.bounds, self.resolution).T
        losses = self.loss_at(grid_points(xs, ys)).reshape(len(ys), len(xs))
        if not (np.abs(losses) < 1e300).any():
            raise UsageError("The loss has no finite value in this view. Choose another --window or --lr.")
        return xs, ys, np.where(np.abs(losses) < 1e300, losses, np.nan)
