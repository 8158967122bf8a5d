"""A Dataset: numbers ready to fit, with the names that describe them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gdanim.arrays import Array
from gdanim.optimisers import RateGuide


@dataclass(frozen=True)
class Preset:
    """A built-in set's defaults for one model. Lengths are by `Optimiser.rows`."""

    scale: bool = True
    guide: RateGuide | None = None
    epochs: Mapping[str, int] = field(default_factory=dict)
    batch_size: int | None = None
    holdout_stretch: int = 1  # how many times as long a run is when there is a test loss to watch


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    features: tuple[str, ...]
    target: str
    classes: tuple[str, ...]  # empty for regression; otherwise y holds positions in it
    x: Array
    y: Array
    test_x: Array
    test_y: Array
    notes: tuple[str, ...] = ()
    model: str | None = None  # a built-in set's choice, where the plainest model would not do
    degree: int = 1  # of the polynomial that stands in for that model, where a network would not do
    presets: Mapping[str, Preset] = field(default_factory=dict)
    built_in: bool = False

    def preset(self, model: str, degree: int) -> Preset:
        """Polynomial terms make it another problem, which the set's own defaults were not made for."""
        return self.presets.get(model, Preset()) if degree == 1 else Preset()
