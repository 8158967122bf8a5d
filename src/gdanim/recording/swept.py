"""What `sweep`, `ridge` and `lasso` have in common: an option, its values, and what comes of each."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gdanim.arrays import Array
from gdanim.dataset import Dataset
from gdanim.recording.descent import Recording


class Theory(Enum):
    EDGE = auto()  # of stability
    FASTEST = auto()
    CRITICAL = auto()  # damping


class Landmark(NamedTuple):
    theory: Theory
    formula: str
    value: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Swept:
    """A Moment's tick is a position among the values."""

    option: str  # by its name in the Spec
    values: Array
    logarithmic: bool
    losses: Mapping[str, Array]  # loss, and with rows held out test_loss. NaN where a run failed
    dataset: Dataset | None = None
    fits: Recording | None = None  # one run, whose steps are the finished fits
    landmarks: tuple[Landmark, ...] = ()

    @property
    def ends(self) -> Array:
        """The least value and the greatest, as they come. A list may be in any order."""
        return np.asarray(self.values[np.sort([self.values.argmin(), self.values.argmax()])])

    @property
    def failed(self) -> Array:
        return np.isnan(self.losses["loss"])

    @cached_property
    def best(self) -> int | None:
        """The position of the lowest test loss, or where there is none, of the lowest loss."""
        losses = self.losses.get("test_loss", self.losses["loss"])
        return None if np.isnan(losses).all() else int(np.nanargmin(losses))


@dataclass(frozen=True, eq=False, kw_only=True)
class SweepRecording(Swept):
    runs: Recording  # for each value, a run from each start
    positions: Array  # of each run's value
    curvatures: tuple[float, float] | None = None  # the least and the most, from which the landmarks come
