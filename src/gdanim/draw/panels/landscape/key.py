"""The key above a landscape."""

from collections.abc import Sequence
from dataclasses import replace

from gdanim.draw.kit.marks import Dot, line_swatch
from gdanim.draw.kit.plot import Key
from gdanim.draw.kit.theme import Theme
from gdanim.draw.panels.landscape.arrows import momentum_colour
from gdanim.draw.panels.tracks import Track, by_label
from gdanim.recording.plane import Plane


def minimum_dot(theme: Theme) -> Dot:
    return Dot("*", 19, theme.ink, theme.paper, 0.8)


def landscape_key(theme: Theme, tracks: Sequence[Track], plane: Plane, explain: bool) -> Key:
    key = []
    if len(plane.minima):
        key.append((replace(minimum_dot(theme), size=13), "minimum"))
    if plane.valley is not None:
        key.append((line_swatch(theme.muted, dashed=True), "line of minima"))
    if explain:
        on_curve = plane.bounds.shape[1] == 1
        has_momentum = any(step.has_parts for track in tracks for step in track.explanations.values())
        if on_curve and not has_momentum:
            key.append((line_swatch(theme.ink), "tangent"))
        else:
            key.append((line_swatch(theme.ink), "gradient's part"))
        if has_momentum:
            key.append((line_swatch(momentum_colour(theme)), "momentum's part"))
        if len(by_label(tracks)) == 1:
            key.append((line_swatch(tracks[0].colour), "step"))
    return key
