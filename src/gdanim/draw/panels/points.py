"""What the data panels share: the sample of rows on show, their markers, and rings on a step's rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdanim.dataset import Array, Dataset
from gdanim.draw.marks import NOWHERE, Dot, Dots
from gdanim.draw.page import Seek
from gdanim.draw.plot import Key, Plot
from gdanim.draw.theme import Theme, mix
from gdanim.draw.tracks import Track
from gdanim.maths.fit import Fit, sample_rows

MOST_POINTS = 600


@dataclass(frozen=True)
class Sample:
    """Training rows, followed by test rows."""

    dataset: Dataset
    theme: Theme
    muted: bool  # when colour is needed to tell runs apart

    @cached_property
    def _rows(self) -> tuple[Array, Array]:
        train, test = len(self.dataset.y), len(self.dataset.test_y)
        share = min(1, MOST_POINTS / (train + test))
        rows = sample_rows(train, max(2, round(share * train)))
        if self.dataset.classes:  # a rare class must not vanish
            rows = np.union1d(
                rows, [(self.dataset.y == k).argmax() for k in range(len(self.dataset.classes))]
            )
        return rows, sample_rows(test, round(share * test))

    @cached_property
    def x(self) -> Array:
        return np.vstack([self.dataset.x[self._rows[0]], self.dataset.test_x[self._rows[1]]])

    @cached_property
    def y(self) -> Array:
        return np.concatenate([self.dataset.y[self._rows[0]], self.dataset.test_y[self._rows[1]]])

    @cached_property
    def is_test(self) -> Array:
        return np.arange(len(self.y)) >= len(self._rows[0])

    @property
    def notes(self) -> list[str]:
        total = len(self.dataset.y) + len(self.dataset.test_y)
        return [f"a sample of {len(self.y):,} of {total:,} rows"] * (len(self.y) < total)

    def dot(self, label: int = 0, hollow: bool = False, size: float | None = None) -> Dot:
        """Classes take colours in the order of their names, whichever is class 1."""
        classes, theme = self.dataset.classes, self.theme
        rank = sorted(classes).index(classes[label]) if classes else 0
        colour, marker = theme.category(rank) if classes else (theme.categories[1], "o")
        if self.muted:
            colour = mix(theme.muted, theme.paper, 0.45 * (rank % 2 if classes else 0.6))
        size = size or float(np.clip(150 / np.sqrt(len(self.y)), 7, 11))
        if hollow:
            return Dot(marker, 0.85 * size, theme.paper, colour, 1.3)
        return Dot(marker, size, colour, theme.paper, size / 10)

    @property
    def key(self) -> Key:
        classes = self.dataset.classes
        numbered = all(name[:1].isdigit() or name.lower() in ("true", "false") for name in classes)
        prefix = f"{self.dataset.target} = " * (numbered and len(classes) <= 3)
        key = [(self.dot(classes.index(name), size=11), prefix + name) for name in sorted(classes)]
        hollow = Dot("o", 9, self.theme.paper, self.theme.muted, 1.3)
        return key + [(hollow, "test rows")] * bool(self.is_test.any())

    def marks(self, plot: Plot, points: Array) -> list[Dots]:
        labels = self.y if self.dataset.classes else np.zeros(len(self.y))
        return [
            Dots(plot.space, self.dot(label, hollow), points[(labels == label) & (self.is_test == hollow)])
            for hollow in (True, False)
            for label in range(max(1, len(self.dataset.classes)))
        ]


def design_inputs(tracks: Sequence[Track], x: Array) -> dict[Fit, Array]:
    return {fit: fit.design(x) for fit in {track.fit for track in tracks}}


def add_rings(
    plot: Plot, tracks: Sequence[Track], sample: Sample, place: Callable[[Array, int], Array]
) -> list[Seek]:
    """Ring the rows that a lone run's step was computed from. `place` takes rows and the time."""
    if len(tracks) > 1:
        return []
    (track,) = tracks
    size = sample.dot().size
    centres = plot.page.move(Dots(plot.space, Dot("o", 0.6 * size, track.colour)))  # rows outside the sample
    rings = plot.page.move(Dots(plot.space, Dot("o", 2.2 * size, None, track.colour, 2.4)))
    sampled = bool(sample.notes)

    def seek(time: int) -> None:
        rows = track.run.batches.get(track.step(time))
        rings.points = NOWHERE if rows is None else plot.masked(place(rows, time))
        centres.points = rings.points if sampled else NOWHERE

    return [seek]
