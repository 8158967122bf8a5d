"""The loss along an explained step's search line, in units of the step taken, so that the axes keep still."""

import numpy as np

from gdanim.core.arrays import Array
from gdanim.core.errors import UsageError
from gdanim.core.explanation import SEARCH_REACH, Explanation, Search
from gdanim.core.moment import Moment, Stage
from gdanim.draw.kit.marks.marks import NOWHERE, Dot, Dots, Stroke, line_swatch
from gdanim.draw.kit.marks.theme import Theme
from gdanim.draw.kit.page.page import Box, Page, Seek
from gdanim.draw.kit.page.placer import Placer
from gdanim.draw.kit.page.plot import Axis, Plot
from gdanim.draw.kit.text.digits import Ticks, linear_ticks
from gdanim.draw.panels.landscape.arrows import explained_step, rejected_dot
from gdanim.draw.panels.landscape.labels import Drawn, add_labels
from gdanim.draw.panels.landscape.working import Part, Shape
from gdanim.draw.panels.parts.tracks import Track, View, by_label
from gdanim.languages import say

LEAST_REACH = 2.3  # steps
LOWEST, LEAST_TOP, HIGHEST = -3.0, 1.2, 6.0  # falls
VERDICTS = (Part.TOO_HIGH, Part.TOO_STEEP, Part.OFF_THE_SCALE)


def searches_of(track: Track) -> list[Search]:
    return [step.search for step in track.explanations.values() if step.search]


def _relative(search: Search, points: object) -> Array:
    """Sizes and losses, with the start at (0, 0) and the accepted trial at (1, −1)."""
    (size, loss), start = search.trials[-1], search.curve[0][1]
    return np.asarray((np.array(points) - [0, start]) / [size, start - loss or -search.slope * size])


def _bounds(searches: list[Search]) -> Array:
    trials = np.vstack([[(1, -1)], *(_relative(search, search.trials) for search in searches)])
    reach = np.clip(1.1 * trials[trials[:, 0] < SEARCH_REACH, 0].max(), LEAST_REACH, SEARCH_REACH)
    curves = np.vstack([trials, *(_relative(search, search.curve) for search in searches)])
    floor = max(LOWEST, np.nanmin(curves[curves[:, 0] <= reach, 1]) - 0.3)
    top = max(LEAST_TOP, trials[trials[:, 1] < HIGHEST, 1].max() + 0.5)
    return np.array([[0, floor], [reach, top]])


def _too_steep(search: Search) -> Array:
    """Of each rejected trial: whether it was low enough, and failed the condition on its slope."""
    start = lowest = search.curve[0][1]
    verdicts, curve = [], np.transpose(search.curve)
    for size, loss in search.trials[:-1]:
        is_low = loss <= start + search.sufficient * size * search.slope
        # One that lies above an earlier trial is turned down for that, unless it is plainly steep as well.
        rise = np.ptp(np.interp([0.99 * size, 1.01 * size], *curve))
        verdicts.append(is_low and (loss <= lowest or rise >= 0.02 * size * -search.slope))
        lowest = min(lowest, loss) if is_low else lowest
    return np.array(verdicts, bool)


def _whole_ticks(low: float, high: float, most: int) -> Ticks:
    """Even a low panel marks 0 and −1, which are its units."""
    return linear_ticks(low, high, 6, whole=True)


def _multiple_ticks(low: float, high: float, most: int) -> Ticks:
    """Such as 2×, which cannot be mistaken for a rate."""
    return [
        (at, f"{text}×" if at else text) for at, text in linear_ticks(low, high, SEARCH_REACH, whole=True)
    ]


def _beyond_dot(colour: str) -> Dot:
    return Dot("^", 11, colour)


def _steep_dot(theme: Theme) -> Dot:
    return Dot("o", 12, theme.paper, theme.ink, 2.5)


def _turned_down(plot: Plot, search: Search) -> list[Shape]:
    """Each rejected trial, by the reason. One that is out of view lies on the edge."""
    trials, spans = _relative(search, search.trials)[:-1], Stage.WORKING.split(len(search.trials))
    shapes = []
    for trial, is_steep, span in zip(trials[:, None], _too_steep(search), spans, strict=False):
        part = Part.TOO_STEEP if is_steep else Part.TOO_HIGH
        part = Part.OFF_THE_SCALE if np.isnan(plot.masked(trial)).any() else part
        shapes.append(Shape(part, np.nan_to_num(trial, nan=HIGHEST).clip(*plot.bounds), span))
    return shapes


def _lines(search: Search) -> tuple[Array, Array]:
    """The loss, and any bound that it must fall below."""
    (_, start), (far, _) = search.curve[0], search.curve[-1]
    bound = _relative(search, [(0, start), (far, start + search.sufficient * far * search.slope)])
    return _relative(search, search.curve).clip(-1e3, 1e3), bound.clip(
        -1e5, 1e5
    ) if search.sufficient else NOWHERE


def _add_search(plot: Plot, track: Track) -> Seek:
    page, theme = plot.page, plot.theme
    bound = page.move(Stroke(plot.space, theme.categories[2], 2.4, dash=5))
    curve = page.move(Stroke(plot.space, track.colour, 3))
    looks = zip(VERDICTS, (rejected_dot(theme), _steep_dot(theme), _beyond_dot(theme.ink)), strict=True)
    dots = {part: page.move(Dots(plot.loose_space, dot)) for part, dot in looks}
    accepted = page.move(Dots(plot.loose_space, track.head(theme)))

    def drawn(step: Explanation) -> Drawn:
        assert step.search
        inside = Placer(plot.box).pulled_in
        shapes = [
            each._replace(points=inside(plot.on_page(each.points), np.ones(2)))
            for each in _turned_down(plot, step.search)
        ]
        lines = [plot.on_page(plot.near(line)) for line in _lines(step.search) if len(line)]
        return shapes, {part: say(part.value) for part in VERDICTS}, lines

    label = add_labels(plot, dict.fromkeys(VERDICTS, theme.ink), drawn)

    def seek(moment: Moment) -> None:
        bound.points = curve.points = NOWHERE
        for mark in (accepted, *dots.values()):
            mark.points = NOWHERE
        step, phase = explained_step(track, moment)
        label(step if step and step.search else None, phase)
        if step is None or step.search is None:
            return
        curve.points, bound.points = _lines(step.search)
        for part, point, span in _turned_down(plot, step.search):
            if phase > span.start:
                dots[part].points = np.vstack([dots[part].points, point])
        if phase > Stage.WORKING.split(len(step.search.trials))[-1].start:
            accepted.points = _relative(step.search, step.search.trials[-1:])

    return seek


def draw(page: Page, cell: Box, view: View) -> list[Seek]:
    if not any(map(searches_of, view.all_tracks)):
        raise UsageError(
            "The search panel needs a step that a line search chose, and there is none. "
            "Add --line-search, or use cg, bfgs or lbfgs."
        )
    theme, tracks = page.theme, [starts[0] for starts in by_label(view.tracks)]
    searches = [search for track in tracks for search in searches_of(track)]
    bounds, key = _bounds(searches), []
    if any(search.sufficient for search in searches):
        key.append((line_swatch(theme.categories[2], dashed=True), say("Armijo's bound")))
    x, y = Axis(say("multiples of the step taken"), _multiple_ticks), Axis(say("relative loss"), _whole_ticks)
    plot = Plot(page, cell, say("Line search"), bounds, x, y, key=key, grid=True)
    return [_add_search(plot, track) for track in tracks]
