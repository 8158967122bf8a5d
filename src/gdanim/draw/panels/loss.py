"""The loss curve of each run."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gdanim.arrays import Array
from gdanim.draw.kit.digits import linear_ticks, log_ticks
from gdanim.draw.kit.marks import NOWHERE, Dot, Dots, Stroke, joined, line_swatch
from gdanim.draw.kit.page import Box, Page, Seek
from gdanim.draw.kit.plot import Axis, Key, Plot
from gdanim.draw.kit.theme import Theme
from gdanim.draw.kit.trails import Trail
from gdanim.draw.panels.clock_axis import ClockAxis
from gdanim.draw.panels.paths import WIDTH, add_divergence, add_heads, add_trails, beaded, divergence_dot
from gdanim.draw.panels.tracks import Track, View
from gdanim.moment import Moment

LOG_RATIO = 40  # a loss that spans more than this gets a log axis
DECADES = 10
GROWTH = 4  # times the starting loss: room to see a diverging run go


class Scale(NamedTuple):
    low: float
    high: float
    logarithmic: bool

    @property
    def floor(self) -> float:
        return 10 ** (self.low + 0.02 * (self.high - self.low)) if self.logarithmic else -np.inf

    def place(self, values: Array) -> Array:
        values = np.nan_to_num(values, nan=1e300, posinf=1e300, neginf=-1e300)
        if self.logarithmic:
            values = np.log10(np.maximum(values, self.floor))
        reach = 20 * (self.high - self.low)
        return values.clip(self.low - reach, self.high + reach)


def _scale(tracks: Sequence[Track]) -> Scale:
    """Divergence sets the range only when there is nothing else to see."""
    doomed = all(track.diverged for track in tracks)
    columns = []
    for track in tracks:
        shown = slice(None) if doomed else track.in_bulk
        columns += [track.figures[name][shown] for name in ("loss", "test_loss") if name in track.figures]
    values = np.concatenate(columns)
    values = values[np.isfinite(values)]
    low, high = float(values.min()), float(values.max())
    first = max(track.figures["loss"][0] for track in tracks)
    if doomed and first > 0:
        high = min(high, first * 10.0**DECADES)
    elif any(track.diverged for track in tracks):
        high = max(high, low + GROWTH * (first - low))
    if low >= 0 and high > LOG_RATIO * low:
        decades = DECADES + 2 if doomed else DECADES
        low, high = np.log10([max(low, high / 10.0**decades), high])
        return Scale(low - 0.04 * (high - low), high + 0.04 * (high - low), True)
    pad = 0.06 * (high - low) if high - low > 1e-9 * abs(high) else 0.06 * abs(high) or 1.0
    return Scale(0 if 0 <= low < 0.5 * high else low - pad, high + pad, False)


def _best_dot(theme: Theme) -> Dot:
    return Dot("o", 15, theme.paper, theme.ink, 3)


def _key(theme: Theme, tracks: Sequence[Track], test_colour: str | None, roomy: bool) -> Key:
    key = []
    if "test_loss" in tracks[0].figures:
        key.append((line_swatch(tracks[0].colour if test_colour else theme.ink), "training"))
        key.append((line_swatch(test_colour) if test_colour else Dot("o", 7, theme.ink), "test"))
    best = [track.steps[track.best_test] for track in tracks if track.best_test is not None]
    if best:
        key.append(
            (_best_dot(theme), f"lowest, at step {best[0]:,}" if len(tracks) == 1 and roomy else "lowest")
        )
    if any(track.diverged for track in tracks):
        key.append((divergence_dot(theme), "diverges"))
    return key


def _add_best_tests(plot: Plot, tests: dict[Track, Array]) -> list[Seek]:
    """Each appears when its run gets there, with a line down to its step."""
    marked = [
        (track.times[track.best_test], points[track.best_test])
        for track, points in tests.items()
        if track.best_test is not None
    ]
    if not marked:
        return []
    drops = plot.page.move(Stroke(plot.space, plot.theme.ink, 1.6, dash=4))
    rings = plot.page.move(Dots(plot.loose_space, _best_dot(plot.theme)))

    def seek(moment: Moment) -> None:
        passed = np.array([point for time, point in marked if moment.time >= time] or NOWHERE)
        feet = np.column_stack([passed[:, 0], np.full(len(passed), plot.bounds[0, 1])])
        rings.points, drops.points = passed, joined(np.stack([feet, passed], 1))

    return [seek]


def draw(page: Page, cell: Box, view: View) -> list[Seek]:
    """Side-by-side panels share their axes, so the ranges come from all runs, unless these ones fail."""
    theme, tracks = page.theme, view.tracks
    scale = _scale(tracks if all(track.fate for track in tracks) else view.all_tracks)
    clock = ClockAxis.of(view)

    def curves(name: str) -> dict[Track, Array]:
        return {
            track: np.column_stack([clock.place(track.times), scale.place(track.figures[name])])
            for track in tracks
            if name in track.figures
        }

    paths, tests = curves("loss"), curves("test_loss")
    test_colour = theme.ink if len({track.colour for track in tracks}) == 1 else None
    title = f"Loss, {view.name}" if view.name else "Loss"
    if scale.logarithmic and cell.width > 330:
        title += " (log scale)"
    floored = any((track.figures["loss"] < scale.floor).any() for track in tracks)
    plot = Plot(
        page,
        cell,
        title,
        np.column_stack([clock.bounds, [scale.low, scale.high]]),
        clock.axis,
        Axis(ticks=log_ticks if scale.logarithmic else linear_ticks),
        key=_key(theme, tracks, test_colour, roomy=cell.width > 450),
        notes=["smaller losses rest on the floor"] if floored else [],
        grid=True,
    )
    # Where colour must tell the runs apart, a test curve is dotted instead.
    test_trails = [
        Trail(track.times, points, test_colour, WIDTH) if test_colour else beaded(plot, track, points)
        for track, points in tests.items()
    ]
    return [
        add_trails(plot, view, paths, beneath=test_trails, clock=clock.place),
        *_add_best_tests(plot, tests),
        add_heads(plot, paths, clock.place),
        *add_divergence(plot, paths),
    ]
