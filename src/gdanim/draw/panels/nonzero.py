"""Lasso: how many weights remain against λ, with each term named at the step where it leaves."""

from functools import partial

import numpy as np

from gdanim.draw.kit.digits import LogScale, linear_ticks
from gdanim.draw.kit.marks import Dot, Dots, Stroke
from gdanim.draw.kit.page import SMALL, Box, Page, Seek
from gdanim.draw.kit.plot import Axis, Plot
from gdanim.draw.panels.coefficients import MOST_NAMED, term_dot
from gdanim.draw.panels.landscape.bowl import glide
from gdanim.moment import Moment
from gdanim.recording.penalised import LassoRecording
from gdanim.spec.settings import Spec

GAP = 12  # between a step and its name
MOST_TRIED = 40


def draw(page: Page, cell: Box, lasso: LassoRecording, spec: Spec) -> list[Seek]:
    theme, lambdas = page.theme, lasso.path_lambdas
    scale, counts = LogScale.over(lambdas), np.count_nonzero(lasso.path_weights, axis=1)
    places, terms = scale.place(lambdas), lasso.survivors[:MOST_TRIED]
    names = [page.shorten(lasso.terms[term], SMALL, 0.25 * cell.width) for term in terms]
    # The axis runs on past the last λ, to hold the names of the last to leave.
    margin = max((page.measure(name, SMALL) for name in names[:3]), default=0) + GAP + 4
    right = scale.high + (scale.high - scale.zero) * margin / max(30, cell.width - 70 - margin)
    bounds = np.array([[scale.zero, -0.04 * max(1, counts.max())], [right, 1.06 * max(1, counts.max())]])
    x, y = Axis("λ", scale.ticks), Axis(ticks=partial(linear_ticks, whole=True))
    plot = Plot(page, cell, "Weights that remain", bounds, x, y)
    stairs = np.column_stack([places.repeat(2)[1:], counts.repeat(2)[:-1]])
    page.still(Stroke(plot.space, theme.ink, 3, stairs))

    highest_to_come, lowest_free = np.maximum.accumulate(counts[::-1])[::-1], plot.box.bottom
    steps: list[int] = []
    for rank, (term, name) in enumerate(zip(terms, names, strict=True)):
        step = int(np.flatnonzero(lasso.path_weights[:, term])[-1]) + 1
        if step == len(lambdas):
            continue
        # Terms that leave at one step stand one above the other.
        point = np.array([places[step], counts[step] + steps.count(step) + 0.5])
        steps.append(step)
        left, middle = plot.on_page(point)
        dot = term_dot(theme, rank) if rank < MOST_NAMED else Dot("o", 8, theme.muted, theme.paper)
        page.still(Dots(plot.loose_space, dot, point[None]))
        clear = plot.on_page(np.array([0, highest_to_come[step]]))[1] - 6
        baseline = min(middle + 6, clear, lowest_free)
        fits = left + GAP + page.measure(name, SMALL) <= plot.box.right + 8 and baseline > plot.box.top + 10
        if fits and baseline >= middle - SMALL:
            page.write(left + GAP, baseline, name, SMALL)
            lowest_free = baseline - SMALL - 2

    head = page.move(Dots(plot.loose_space, Dot("D", 15, theme.accent, theme.paper)))
    shown = scale.place(lasso.values)

    def seek(moment: Moment) -> None:
        head.points = np.array([[glide(shown, moment), lasso.table["nonzero"][moment.tick]]])

    return [seek]
