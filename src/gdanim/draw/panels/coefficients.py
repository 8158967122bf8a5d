"""Ridge: each weight against λ."""

import numpy as np

from gdanim.arrays import surround
from gdanim.draw.kit.digits import LogScale
from gdanim.draw.kit.marks import Dot, Dots, Stroke, joined
from gdanim.draw.kit.page import Box, Page, Seek
from gdanim.draw.kit.plot import Axis, Plot
from gdanim.moment import Moment
from gdanim.recording.ridge import RidgeRecording
from gdanim.spec.settings import Spec

MOST_NAMED = 6


def draw(page: Page, cell: Box, ridge: RidgeRecording, spec: Spec) -> list[Seek]:
    theme, names = page.theme, ridge.dataset.features
    lambdas, weights = ridge.path_lambdas, ridge.path_weights
    scale = LogScale.over(lambdas)
    curves = np.stack(np.broadcast_arrays(scale.place(lambdas), weights.T), -1)
    # With two features there is room to show the resamples' weights too.
    fan = ridge.resamples.transpose(0, 2, 1).reshape(-1, len(ridge.lambdas))
    if len(names) != 2:
        fan = fan[:0]
    heights = np.concatenate([weights.ravel(), fan.ravel(), [0]])
    bounds = np.hstack([[[scale.zero], [scale.high]], surround(heights[:, None], 0.08)])
    count = MOST_NAMED if len(names) <= MOST_NAMED and cell.height > 200 else 3
    named = sorted(np.argsort(-np.abs(weights).max(0))[:count])
    # Twin features have one path. Falling sizes keep both of them visible.
    sizes = (2.4, 0.8) if len(names) == 2 else (1.0,) * MOST_NAMED
    dots = [
        Dot(theme.category(rank)[1], 10 * sizes[rank] ** 0.5, theme.category(rank)[0], theme.paper)
        for rank in range(len(named))
    ]
    key = [(dot, names[index]) for dot, index in zip(dots, named, strict=True)]
    title = "Weights (standardised)" if ridge.scaled else "Weights"
    plot = Plot(page, cell, title, bounds, Axis("λ", scale.ticks), Axis(), key=key, grid=True)
    page.still(Stroke(plot.space, theme.tint(theme.muted, 0.5), 1, joined(np.delete(curves, named, 0))))
    strands = np.stack(np.broadcast_arrays(scale.place(ridge.lambdas), fan), -1)
    page.still(Stroke(plot.space, theme.tint(theme.categories[4], 0.5), 1, joined(strands)))
    for dot, index, size in zip(dots, named, sizes, strict=False):
        page.still(Stroke(plot.space, dot.fill or "", max(3, 3 * size), curves[index]))
    cursor = page.move(Stroke(plot.loose_space, theme.accent, 2))
    heads = [page.move(Dots(plot.loose_space, dot)) for dot in dots]

    def seek(moment: Moment) -> None:
        before, after = lambdas.searchsorted(ridge.lambdas.take([moment.tick, moment.tick + 1], mode="clip"))
        places = curves[:, before] + moment.share * (curves[:, after] - curves[:, before])
        cursor.points = np.c_[np.full(2, places[0, 0]), bounds[:, 1]]
        for head, index in zip(heads, named, strict=True):
            head.points = places[index : index + 1]

    return [seek]
