"""Regression on one feature: the fitted line with its residuals."""

from collections.abc import Sequence

import numpy as np

from gdanim.arrays import Array, between, surround, thinned
from gdanim.draw.kit.marks import NOWHERE, Dots, Stroke, joined
from gdanim.draw.kit.page import Box, Page, Seek
from gdanim.draw.kit.plot import Axis, Plot
from gdanim.draw.panels.data.points import Sample, add_rings, design_inputs, ring_key
from gdanim.draw.panels.tracks import Track
from gdanim.languages import say
from gdanim.moment import Moment

MOST_RESIDUALS = 200


def curve_panel(page: Page, cell: Box, tracks: Sequence[Track], sample: Sample) -> list[Seek]:
    dataset, theme = sample.dataset, page.theme
    points = np.c_[sample.x, sample.y]
    bounds = surround(points, 0.08)
    x, y = Axis(dataset.features[0]), Axis(dataset.target)
    key = [*sample.key, *ring_key(tracks)]
    plot = Plot(page, cell, say("Fit"), bounds, x, y, key=key, notes=sample.notes, grid=True)

    xs = between(bounds[:, 0], 200)
    # Hundreds of residuals would be a solid wash.
    anchors = points[~sample.is_test] if len(tracks) == 1 else NOWHERE
    anchors = thinned(anchors, MOST_RESIDUALS)
    inputs = design_inputs(tracks, np.append(xs, anchors[:, 0])[:, None])
    residuals = page.move(Stroke(plot.space, theme.tint(tracks[0].colour, 0.4), 1.2))
    for dot, rows in sample.layers():
        (page.move if len(anchors) else page.still)(Dots(plot.space, dot, points[rows]))
    curves = [page.move(Stroke(plot.space, track.colour, 3.5 if len(tracks) <= 5 else 3)) for track in tracks]
    reach = 1000 * np.ptp(bounds[:, 1])

    def seek(moment: Moment) -> None:
        for track, curve in zip(tracks, curves, strict=True):
            heights = track.predict(moment, inputs)[0].clip(bounds[0, 1] - reach, bounds[1, 1] + reach)
            curve.points = joined(np.c_[xs, heights[: len(xs)]][None])
        residuals.points = joined(np.stack([anchors, np.c_[anchors[:, 0], heights[len(xs) :]]], 1))

    def place(rows: Array, moment: Moment) -> Array:
        return np.column_stack([dataset.x[rows], dataset.y[rows]])

    return [seek, *add_rings(plot, tracks, sample, place)]
