"""What the panels of curves share: one figure of each run, against the clock."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from gdanim.core.arrays import Array, between, thinned
from gdanim.core.moment import Moment
from gdanim.draw.kit.marks.marks import NOWHERE, Arrow, Dot, Stroke
from gdanim.draw.kit.marks.theme import Theme
from gdanim.draw.kit.marks.trails import Trail
from gdanim.draw.kit.page.page import Box, Page, Seek
from gdanim.draw.kit.page.placer import Ink
from gdanim.draw.kit.page.plot import Plot
from gdanim.draw.panels.curves.clock_axis import ClockAxis
from gdanim.draw.panels.curves.curve import Curve
from gdanim.draw.panels.curves.curve import Figure as Figure
from gdanim.draw.panels.curves.lowest import add_lowest
from gdanim.draw.panels.curves.noise import FAINT, FAINT_WIDTH, is_noisy, noise_key, running_mean
from gdanim.draw.panels.curves.scale import DECADES, Scale, round_the_test_loss
from gdanim.draw.panels.curves.words import MARGINS, tips_and_key
from gdanim.draw.panels.parts.labels import add_label, at
from gdanim.draw.panels.parts.paths import (
    WIDTH,
    Paths,
    add_crosses,
    add_heads,
    add_trails,
    beaded,
    ways_out,
)
from gdanim.draw.panels.parts.tracks import Track, View
from gdanim.languages import say

GROWTH = 4  # times the starting value: room to see a diverging run go
ARROW = 20  # points


def scale_of(curve: Curve, tracks: Sequence[Track]) -> Scale:
    """Divergence sets the range only when there is nothing else to see."""
    diverged = [track.diverged and curve.shows_divergence for track in tracks]
    doomed = all(diverged)
    columns = []
    for track in tracks:
        shown = track.inliers if curve.shows_divergence and not doomed else slice(None)
        columns += [figure(track)[shown] for figure in (curve.values, curve.tests) if figure]
    values = np.concatenate([*columns, [level for level, _, _ in curve.limits]])
    values = values[np.isfinite(values)]
    if not values.any():
        return Scale.over(0, 0)
    low, high = float(values.min()), float(values.max())
    first = max(np.nan_to_num(curve.values(track)[0]) for track in tracks)
    if doomed and first > 0:
        high = min(high, first * 10.0**DECADES)
    elif any(diverged):
        high = max(high, low + GROWTH * (first - low))
    if curve.tests and curve.is_loss and not doomed:
        low, high = round_the_test_loss(
            low, high, np.concatenate(columns[::2]), np.concatenate(columns[1::2])
        )
    if curve.kind == "log" and low < 0 < high:
        low = values[values > 0].min() / 10
    if curve.least:
        low, high = max(low, curve.least), max(high, curve.least)
    return Scale.over(low, high, curve.kind if high > 0 else "linear", curve.decades + (2 if doomed else 0))


def best_dot(theme: Theme) -> Dot:
    return Dot("o", 15, theme.paper, theme.ink, 3)


def _ink(plot: Plot, curves: Sequence[Array]) -> Ink:
    lines = [thinned(plot.on_page(plot.near(curve)), 2000) for curve in curves]
    ways = [np.linspace(line[:-1], line[1:], max(8, 8000 // len(line))).reshape(-1, 2) for line in lines]
    return Ink(plot.box, np.vstack(ways))


def _add_arrows(plot: Plot, paths: Paths) -> list[Seek]:
    """While a curve is below the panel, an arrow at the edge stands for its head."""
    low, high = plot.bounds[:, 1]
    top = low + (high - low) * ARROW / plot.box.height
    sinking = [track for track, points in paths.items() if (points[:, 1] < low).any() and not track.failure]
    arrows = {track: plot.page.move(Arrow(plot.loose_space, track.colour, WIDTH)) for track in sinking}

    def seek(moment: Moment) -> None:
        for track, arrow in arrows.items():
            time, height = track.glide(paths[track], moment)
            arrow.points = np.array([(time, top), (time, low)]) if height < low else NOWHERE

    return [seek] if arrows else []


def draw_curves(page: Page, cell: Box, view: View, curve: Curve) -> list[Seek]:
    """Side-by-side panels share their axes, so the ranges come from all runs, unless these ones fail."""
    theme, tracks = page.theme, view.tracks
    sharing = tracks if all(track.failure for track in tracks) else view.all_tracks
    scale, clock = scale_of(curve, sharing), ClockAxis.of(view)
    heights = {
        track: (scale.place(curve.values(track)) - scale.low) / (scale.high - scale.low) for track in tracks
    }
    noisy = [track for track in tracks if curve.smoothed and is_noisy(track, heights[track])]

    def placed(figure: Figure | None, smoothed: Sequence[Track] = ()) -> dict[Track, Array]:
        values = {track: figure(track) for track in tracks if figure}
        return {
            track: np.c_[
                clock.place(track.times), scale.place(running_mean(own) if track in smoothed else own)
            ]
            for track, own in values.items()
        }

    paths, tests = placed(curve.values), placed(curve.tests)
    means, test_means = placed(curve.values, noisy), placed(curve.tests, noisy)
    alone = len({track.colour for track in tracks}) == 1
    title = say("{title}, {subject}", title=curve.title, subject=view.name) if view.name else curve.title
    if scale.logarithmic and cell.width > 330:
        title = say("{name} (log scale)", name=title)
    noise = noise_key(theme, {track.colour for track in noisy})
    tips, key = tips_and_key(page, cell, view, curve, means, test_means, scale.high, noise)
    across = clock.bounds / (1 - tips.width / max(cell.width - MARGINS, 1))
    bounds = np.column_stack([across, [scale.low, scale.high]])
    plot = Plot(page, cell, title, bounds, clock.axis, scale.axis, key=key, grid=True)

    beneath = [
        Trail(track.times, plot.near(own[track]), theme.tint(colour, FAINT), FAINT_WIDTH)
        for track in noisy
        for own, colour in ((paths, track.colour), (tests, theme.ink if alone else track.colour))
        if own
    ]
    levels = [np.c_[clock.bounds, scale.place(np.full(2, level))] for level, _, _ in curve.limits]
    for ends, (_, words, colour) in zip(levels, curve.limits, strict=True):
        page.still(Stroke(plot.space, colour, 2, ends, dash=5))
        lines = [plot.on_page(plot.near(line)) for line in (*paths.values(), *levels)]
        add_label(plot, words, colour, at(plot.on_page(between(ends, 12)[1:-3])), at(lines), radius=0)
    ink = cache(partial(_ink, plot, [*paths.values(), *tests.values(), *levels]))
    if alone:
        beneath += [Trail(track.times, points, theme.ink, WIDTH) for track, points in test_means.items()]
    elif tests:  # colour must tell the runs apart, and it is their test curves that are compared
        beneath += [beaded(plot, track, points) for track, points in means.items()]
        paths, means = tests, test_means
    seeks = [add_trails(plot, view, means, beneath=beneath, clock=clock.place)]
    seeks += tips.add_to(plot, ink)
    if curve.is_loss:
        seeks += add_lowest(plot, clock, tests, ink, best_dot(theme))
    seeks.append(add_heads(plot, paths, clock.place))
    if curve.shows_divergence and (exits := ways_out(plot, paths)):
        seeks.append(add_crosses(plot, exits))  # with no word, which would lie in the tips' way
    return seeks + _add_arrows(plot, paths)
