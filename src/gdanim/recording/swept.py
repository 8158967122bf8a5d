"""What `sweep`, `ridge` and `lasso` have in common: an option, its values, and what comes of each."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gdanim.core.arrays import Array
from gdanim.core.dataset import Dataset
from gdanim.core.moment import Moment
from gdanim.recording.descent import DrawnRun, Recording
from gdanim.recording.plane import Plane
from gdanim.spec.spacing import in_full

TIE = 1e-9  # losses that differ by less than this share are the same


class Theory(Enum):
    EDGE = auto()  # of stability
    FASTEST = auto()
    CRITICAL = auto()  # damping


class Landmark(NamedTuple):
    theory: Theory
    formula: str
    value: float
    shown: float  # rounded. A range that spans it runs this

    @property
    def exact(self) -> bool:
        return math.isclose(self.value, self.shown, rel_tol=1e-9)

    @property
    def equation(self) -> str:
        return f"{self.formula} {'=' if self.exact else '≈'} {in_full(self.shown)}"


@dataclass(frozen=True, eq=False)
class Quadratic:
    """A loss whose curvature is the same everywhere, without its flat directions."""

    curvatures: Array  # rising
    directions: Array  # as columns
    minimum: Array

    @property
    def ends(self) -> tuple[float, float]:
        """μ and L."""
        return float(self.curvatures[0]), float(self.curvatures[-1])

    def offsets(self, thetas: Array) -> Array:
        """From the minimum, along each direction."""
        return np.asarray((thetas - self.minimum) @ self.directions)

    def remaining(self, path: Array, curvature: float) -> Array | None:
        """The share of its way that a path has yet to go at this curvature: negative, past the minimum.

        None if that way holds next to none of the first loss.
        """
        offsets, own = self.offsets(path), np.isclose(self.curvatures, curvature, rtol=1e-6, atol=0)
        first, losses = offsets[0, own], self.curvatures * offsets[0] ** 2
        if len(path) == 1 or losses[own].sum() <= 1e-6 * losses.sum():
            return None
        return np.asarray(offsets[:, own] @ first / (first @ first))


@dataclass(frozen=True, eq=False)
class Refits:
    """The fits to other samples of one feature, at even places across its range."""

    xs: Array
    fits: Array  # samples by values by places
    truth: Array | None  # where it is known, the samples have fresh noise. Otherwise they are redrawn rows

    @cached_property
    def errors(self) -> dict[str, Array]:
        """For each value. Their sum is the fits' mean squared distance from the true curve."""
        variance = {"variance": self.fits.var(0).mean(1)}
        if self.truth is None:
            return variance
        return {"bias2": np.square(self.fits.mean(0) - self.truth).mean(1)} | variance


@dataclass(frozen=True, eq=False, kw_only=True)
class Swept:
    """A Moment's tick is a position among the values."""

    option: str  # by its name in the Spec
    values: Array
    logarithmic: bool
    # `loss`, NaN where a run failed. With rows held out also `test_loss`, and then neither has a penalty.
    losses: Mapping[str, Array]
    dataset: Dataset | None = None
    fits: Recording | None = None  # one run, whose steps are the finished fits
    landmarks: tuple[Landmark, ...] = ()
    refits: Refits | None = None
    comparable: bool = True  # the losses. They are not where each value has a surface of its own

    @property
    def ends(self) -> Array:
        """The least value and the greatest, as they come. A list may be in any order."""
        return np.asarray(self.values[np.sort([self.values.argmin(), self.values.argmax()])])

    @property
    def failed(self) -> Array:
        return np.isnan(self.losses["loss"])

    @property
    def _deciding(self) -> Array:
        return self.losses.get("test_loss", self.losses["loss"])

    @cached_property
    def best(self) -> int | None:
        """The position of the lowest test loss, or where there is none, of the lowest loss."""
        return (
            None
            if np.isnan(self._deciding).all() or not self.comparable
            else int(np.nanargmin(self._deciding))
        )

    @cached_property
    def telling(self) -> int:
        """The position whose picture holds the lesson."""
        if self.refits and self.refits.truth is not None:
            totals = np.sum(list(self.refits.errors.values()), 0)
            if not np.isnan(totals).all():
                return int(np.nanargmin(totals))
        return self._telling()

    def _telling(self) -> int:
        return len(self.values) - 1 if self.best is None else self.best

    @property
    def rest(self) -> Moment:
        """Where the clip ends: back at the telling value, with all that it has found."""
        return Moment(self.telling, revisit=self.telling < len(self.values) - 1)

    @property
    def ties(self) -> int:
        """How many other values are as good as the best, but for rounding error."""
        if self.best is None:
            return 0
        losses = self._deciding
        dust = TIE**2 * self.dataset.y.var() if self.dataset else 0
        return int(np.isclose(losses, losses[self.best], rtol=TIE, atol=dust).sum()) - 1

    def landmark(self, theory: Theory) -> Landmark | None:
        return next((each for each in self.landmarks if each.theory is theory), None)


@dataclass(frozen=True, eq=False, kw_only=True)
class SweepRecording(Swept):
    runs: Recording  # for each value, a run from each start
    positions: Array  # of each run's value
    worst: tuple[DrawnRun, ...]  # for each value, the run whose figures and fit stand for it
    penalised: bool  # some run's own loss has a penalty in it
    grounds: tuple[Plane, ...] = ()  # for each value, where a name in the formula is swept
    quadratic: Quadratic | None = None  # from which the landmarks come

    @property
    def several_starts(self) -> bool:
        return len(self.positions) > len(self.values)

    def runs_at(self, position: int) -> list[DrawnRun]:
        return [self.runs.runs[each] for each in np.flatnonzero(self.positions == position)]
