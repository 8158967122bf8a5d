"""The loss curve of each run."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from gdanim.arrays import Array
from gdanim.draw.kit.digits import linear_ticks, log_ticks
from gdanim.draw.kit.marks import line_swatch
from gdanim.draw.kit.page import Box, Page, Seek
from gdanim.draw.kit.plot import Axis, Plot
from gdanim.draw.kit.theme import mix
from gdanim.draw.kit.trails import Trail
from gdanim.draw.panels.paths import add_heads, add_trails
from gdanim.draw.panels.tracks import Track, View

LOG_RATIO = 40  # a loss that spans more than this gets a log axis
DECADES = 10


def _range(tracks: Sequence[Track]) -> tuple[float, float, bool]:
    """Low, high and whether logarithmic. Divergence sets the range only when there is nothing else to see."""
    doomed = all(track.diverged for track in tracks)
    values = np.concatenate(
        [
            column if doomed else column[track.in_bulk]
            for track in tracks
            for name, column in track.figures.items()
            if name in ("loss", "test_loss")
        ]
    )
    values = values[np.isfinite(values)]
    low, high = float(values.min()), float(values.max())
    first = max(track.figures["loss"][0] for track in tracks)
    if doomed and first > 0:
        high = min(high, first * 10.0**DECADES)
    if low >= 0 and high > LOG_RATIO * low:
        decades = DECADES + 2 if doomed else DECADES
        low, high = np.log10([max(low, high / 10.0**decades), high])
        return low - 0.04 * (high - low), high + 0.04 * (high - low), True
    pad = 0.06 * (high - low) if high - low > 1e-9 * abs(high) else 0.06 * abs(high) or 1.0
    return 0 if 0 <= low < 0.5 * high else low - pad, high + pad, False


def draw(page: Page, cell: Box, view: View) -> list[Seek]:
    """Side-by-side panels share their axes, so the ranges come from all runs, unless these ones fail."""
    tracks, everything = view.tracks, view.all_tracks
    low, high, logarithmic = _range(tracks if all(track.fate for track in tracks) else everything)
    end = max(1, *(track.times[-1] for track in everything))

    floor = 10 ** (low + 0.02 * (high - low)) if logarithmic else -np.inf
    floored = any((track.figures["loss"] < floor).any() for track in tracks)

    def points(track: Track, name: str) -> Array:
        values = np.nan_to_num(track.figures[name], nan=1e300, posinf=1e300, neginf=-1e300)
        if logarithmic:
            values = np.log10(np.maximum(values, floor))
        return np.c_[track.times, values.clip(low - 20 * (high - low), high + 20 * (high - low))]  # type: ignore[no-any-return]

    theme, alone = page.theme, len({track.colour for track in tracks}) == 1
    tests = [
        Trail(
            track.times,
            points(track, "test_loss"),
            theme.ink if alone else mix(track.colour, theme.paper, 0.5),
            1.5,
        )
        for track in tracks
        if "test_loss" in track.figures
    ]
    shades = (tracks[0].colour, theme.ink) if alone else (theme.ink, theme.tint(theme.ink, 0.4))
    key = [(line_swatch(colour), name) for colour, name in zip(shades, ("training", "test"), strict=True)]
    title = f"Loss, {view.name}" if view.name else "Loss"
    if logarithmic and cell.width > 330:
        title += " (log scale)"
    plot = Plot(
        page,
        cell,
        title,
        np.array([[0, low], [end, high]]),
        Axis("rows seen" if view.recording.clock == "samples" else "step", partial(linear_ticks, whole=True)),
        Axis(ticks=log_ticks if logarithmic else linear_ticks),
        key=key if tests else (),
        notes=["the smallest losses rest on the floor"] if floored else [],
        grid=True,
    )
    paths = {track: points(track, "loss") for track in tracks}
    return [add_trails(plot, paths, dotted=False, extra=tests), add_heads(plot, paths)]
