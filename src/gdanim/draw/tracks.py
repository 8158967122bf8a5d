"""Tracks: runs as the picture shows them, each with its colour and the figures of the steps on show."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from gdanim.dataset import Array
from gdanim.draw.marks import Dot
from gdanim.draw.theme import MARKERS, Theme, mix
from gdanim.maths.comparison import Comparison
from gdanim.maths.fit import Fit
from gdanim.maths.run import Run
from gdanim.spec.optimisers import OPTIMISERS

# Rough nanoseconds of scoring. Past the first, only steps that get a frame are scored; past the
# second, they are scored on a sample of the rows.
QUICK, BEARABLE = 3e8, 4e9


@dataclass(frozen=True, eq=False)
class Track:
    run: Run
    colour: str
    marker: str
    times: Array
    steps: Array
    thetas: Array
    figures: dict[str, Array]

    @property
    def fit(self) -> Fit:
        assert isinstance(self.run.objective, Fit)
        return self.run.objective

    def index(self, time: int) -> int:
        return int(self.times.searchsorted(time, "right")) - 1

    def predict(self, time: int, inputs: Mapping[Fit, Array]) -> Array:
        """`inputs` holds the same rows as each model's design makes them."""
        design = inputs[self.fit]
        return self.fit.predict(self.thetas[self.index(time)].astype(design.dtype), design).astype(float)

    def step(self, time: int) -> int:
        return int(self.steps[self.index(time)])

    @property
    def calm(self) -> int:
        return int(self.steps.searchsorted(self.run.steps[self.run.calm_count - 1], "right"))

    @property
    def in_bulk(self) -> Array:
        return np.isin(self.steps, self.run.steps[self.run.in_bulk])

    def has_met_fate(self, time: int) -> bool:
        fate = self.run.fate
        return fate is not None and self.step(time) >= min(fate.step, int(self.steps[-1]))

    def stops_short(self, time: int) -> bool:
        return self.run.best_loss is not None and time >= self.times[-1]

    def head(self, theme: Theme) -> Dot:
        return Dot(self.marker, 13, self.colour, theme.paper, 1.5)


def by_label(tracks: Sequence[Track]) -> list[list[Track]]:
    """The starts of each run."""
    return [list(starts) for _, starts in groupby(tracks, lambda track: track.run.label)]


def _styles(runs: Sequence[Run], theme: Theme) -> dict[str, tuple[str, str]]:
    """An optimiser keeps its colour. Several runs of it get shades of that, and markers of their own."""
    names = {run.label: run.training.optimiser.name if run.training else run.label.lower() for run in runs}
    spare = (each for each in OPTIMISERS.values() if each.name not in names.values())
    owners = {name: OPTIMISERS.get(name) or next(spare) for name in dict.fromkeys(names.values())}
    markers = (marker for marker in MARKERS + "p*" if all(marker != each.marker for each in owners.values()))
    styles = {}
    for name, owner in owners.items():
        colour = owner.colours[theme.dark]
        labels = [label for label in names if names[label] == name]
        # Many runs are usually a series, which an ordered ramp shows best.
        shades = (0, 0.8, -0.5) if len(labels) <= 3 else np.linspace(-0.5, 0.85, len(labels)).tolist()
        for label, shade in zip(labels, shades, strict=False):
            marker = owner.marker if label == labels[0] else next(markers)
            styles[label] = mix(colour, theme.ink if shade > 0 else theme.paper, abs(shade)), marker
    return styles


def visible_times(comparison: Comparison) -> list[Array]:
    return [comparison.times(run)[: run.visible_count] for run in comparison.runs]


def make_tracks(
    comparison: Comparison, shown: Collection[int], theme: Theme
) -> tuple[list[Track], int | None]:
    """The tracks, and the number of rows that their figures are measured on if that is not all."""
    runs, times = comparison.runs, visible_times(comparison)
    costs = [run.objective.cost for run in runs]
    kept = [np.arange(len(each)) for each in times]
    if np.dot(costs, list(map(len, kept))) > QUICK:
        kept = [np.unique(each.searchsorted(list(shown), "right") - 1) for each in times]
    excess = np.dot(costs, list(map(len, kept))) / BEARABLE
    rows = runs[0].objective.rows
    sampled = max(1000, int(float(f"{rows / excess / 4:.1g}"))) if excess > 1 and rows > 1000 else None
    styles = _styles(runs, theme)
    tracks = [
        Track(
            run,
            *styles[run.label],
            each[at],
            run.steps[at],
            run.thetas[at],
            run.objective.figures(run.thetas[at], sampled),
        )
        for run, each, at in zip(runs, times, kept, strict=True)
    ]
    return tracks, sampled
