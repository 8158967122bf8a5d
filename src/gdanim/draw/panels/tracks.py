"""Tracks: recorded runs with their colours, and the View of them that one panel is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from gdanim.draw.kit.marks import Dot
from gdanim.draw.kit.theme import MARKERS, Theme, mix
from gdanim.moment import Moment
from gdanim.recording.descent import RecordedRun, Recording
from gdanim.recording.plane import Plane
from gdanim.spec.settings import Spec


@dataclass(frozen=True, eq=False, kw_only=True)
class Track(RecordedRun):
    colour: str
    marker: str
    short_name: str  # enough to tell it from the other runs

    def head(self, theme: Theme) -> Dot:
        return Dot(self.marker, 13, self.colour, theme.paper, 1.5)


@dataclass(frozen=True)
class View:
    name: str  # of the tracks' subject, where there are several
    tracks: Sequence[Track]
    all_tracks: Sequence[Track]
    recording: Recording
    spec: Spec
    moments: Sequence[Moment]  # of all the frames

    @property
    def plane(self) -> Plane:
        return self.recording.plane_of(self.tracks[0].subject)


def by_label(tracks: Sequence[Track]) -> list[list[Track]]:
    """The starts of each run."""
    return [list(starts) for _, starts in groupby(tracks, lambda track: track.label)]


def _styles(runs: Sequence[RecordedRun], theme: Theme) -> dict[str, tuple[str, str]]:
    """An optimiser keeps its colour. Several runs of it get shades of that, and markers of their own."""
    taken = {run.look.marker for run in runs}
    markers = (marker for marker in MARKERS + "p*" if marker not in taken)
    styles = {}
    for look in dict.fromkeys(run.look for run in runs):
        colour = look.colours[theme.dark]
        labels = list(dict.fromkeys(run.label for run in runs if run.look == look))
        # Many runs are usually a series, which an ordered ramp shows best.
        shades = (0, 0.8, -0.5) if len(labels) <= 3 else np.linspace(-0.5, 0.85, len(labels)).tolist()
        for label, shade in zip(labels, shades, strict=False):
            marker = look.marker if label == labels[0] else next(markers)
            styles[label] = mix(colour, theme.ink if shade > 0 else theme.paper, abs(shade)), marker
    return styles


def make_tracks(recording: Recording, theme: Theme, short_names: Mapping[str, str]) -> list[Track]:
    styles = _styles(recording.runs, theme)
    return [
        Track(
            **vars(run),
            colour=styles[run.label][0],
            marker=styles[run.label][1],
            short_name=short_names[run.label],
        )
        for run in recording.runs
    ]
