"""A Dataset: numbers ready to fit, with the names that describe them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from gdanim.arrays import Array
from gdanim.errors import UsageError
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
    original: "Dataset | None" = None  # with the file's own names, if the picture has others

    @property
    def as_read(self) -> "Dataset":
        return self.original or self

    @property
    def names(self) -> list[str]:
        """All that could be renamed. A text column's term has two parts, as in `smoker = yes`."""
        parts = [part for feature in self.features for part in (feature, *feature.split(" = ", 1))]
        return list(dict.fromkeys([*parts, self.target, *self.classes, self.name]))

    def renamed(self, names: Mapping[str, str]) -> "Dataset":
        if not names:
            return self

        def new(old: str) -> str:
            return names.get(old) or " = ".join(names.get(part, part) for part in old.split(" = ", 1))

        classes = tuple(map(new, self.classes))
        if len(set(classes)) < len(classes):
            raise UsageError("--rename gives two classes one name. Give each its own.")
        features = tuple(map(new, self.features))
        return replace(
            self,
            name=new(self.name),
            features=features,
            target=new(self.target),
            classes=classes,
            original=self,
        )

    def preset(self, model: str, degree: int) -> Preset:
        """Polynomial terms make it another problem, which the set's own defaults were not made for."""
        return self.presets.get(model, Preset()) if degree == 1 else Preset()
