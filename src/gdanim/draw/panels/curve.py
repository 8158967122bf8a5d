"""A model on one feature: the fitted line with its residuals, or each class's probability."""

from collections.abc import Sequence

import numpy as np

from gdanim.dataset import Array
from gdanim.draw.digits import Ticks, linear_ticks
from gdanim.draw.marks import Stroke, joined
from gdanim.draw.page import Box, Page, Seek
from gdanim.draw.panels.points import Sample, add_rings, design_inputs
from gdanim.draw.plot import Axis, Plot
from gdanim.draw.tracks import Track
from gdanim.maths.network import sigmoid, softmax
from gdanim.maths.plane import between, surround

MOST_RESIDUALS = 200


def _probability_ticks(low: float, high: float, most: int) -> Ticks:
    return linear_ticks(0, 1, most)


def curve_panel(page: Page, cell: Box, tracks: Sequence[Track], sample: Sample) -> list[Seek]:
    dataset, theme, alone = sample.dataset, page.theme, len(tracks) == 1
    count = len(dataset.classes)

    def place(x: Array, y: Array) -> Array:
        # Beyond two classes, a row has no height of its own: each class gets a lane under the curves.
        return np.c_[x, y if count <= 2 else -0.06 * (y + 1)]  # type: ignore[no-any-return]

    points = place(sample.x, sample.y)
    bounds = surround(np.vstack([points, [points[0, 0], 1]]) if count else points, 0.08)
    label = dataset.target if not count else f"P({dataset.classes[1]})" if count == 2 else "probability"
    title = "Predicted probability" if count else "Fit"
    x, y = Axis(dataset.features[0]), Axis(label, _probability_ticks if count else linear_ticks)
    plot = Plot(page, cell, title, bounds, x, y, key=sample.key, notes=sample.notes, grid=True)

    xs = between(bounds[:, 0], 200)
    # Hundreds of residuals would be a solid wash.
    anchors = points[~sample.is_test][: None if alone and not count else 0]
    anchors = anchors[:: max(1, -(-len(anchors) // MOST_RESIDUALS))]
    inputs = design_inputs(tracks, np.append(xs, anchors[:, 0])[:, None])
    residuals = page.move(Stroke(plot.space, theme.tint(tracks[0].colour, 0.4), 1.2))
    for mark in sample.marks(plot, points):
        (page.move if len(anchors) else page.still)(mark)
    by_class = [sample.dot(label).fill or "" for label in range(count)] if alone and count > 2 else None
    curves = [
        [
            page.move(Stroke(plot.space, colour, 3 if len(tracks) <= 5 else 2))
            for colour in by_class or [track.colour]
        ]
        for track in tracks
    ]

    def seek(time: int) -> None:
        for track, strokes in zip(tracks, curves, strict=True):
            outputs = track.predict(time, inputs)
            if count:
                outputs = sigmoid(outputs) if len(outputs) == 1 else softmax(outputs, 0)[count == 2 :]
            reach = 1000 * np.ptp(bounds[:, 1])
            outputs = outputs.clip(bounds[0, 1] - reach, bounds[1, 1] + reach)
            lines = np.stack(np.broadcast_arrays(xs, outputs[:, : len(xs)]), -1)
            for stroke, own in zip(strokes, np.split(lines, len(strokes)), strict=True):
                stroke.points = joined(own)
        residuals.points = joined(np.stack([anchors, np.c_[anchors[:, 0], outputs[0, len(xs) :]]], 1))

    return [
        seek,
        *add_rings(plot, tracks, sample, lambda rows, time: place(dataset.x[rows], dataset.y[rows])),
    ]
