"""The key above a landscape."""

from collections.abc import Sequence

from gdanim.draw.kit.marks import Dot, line_swatch
from gdanim.draw.kit.plot import Key
from gdanim.draw.kit.theme import Theme
from gdanim.draw.panels.tracks import Track, by_label
from gdanim.recording.plane import Plane


def minimum_dot(theme: Theme) -> Dot:
    return Dot("*", 13, theme.ink, theme.paper, 0.8)


def landscape_key(theme: Theme, tracks: Sequence[Track], plane: Plane, explain: bool) -> Key:
    key = []
    if len(plane.minima):
        key.append((minimum_dot(theme), "minimum"))
    if plane.valley is not None:
        key.append((line_swatch(theme.muted), "line of minima"))
    if explain:
        key.append((line_swatch(theme.ink), "tangent" if plane.bounds.shape[1] == 1 else "−gradient"))
        if any(step.carried is not None for track in tracks for step in track.explanations.values()):
            key.append((line_swatch(theme.categories[4]), "momentum's share"))
        if len(by_label(tracks)) == 1:
            key.append((line_swatch(tracks[0].colour), "step"))
    return key
