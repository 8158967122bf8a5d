"""Regression on several features: each row's prediction against its actual value."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gdanim.dataset import Array
from gdanim.draw.marks import Dot, Dots, Stroke
from gdanim.draw.page import Box, Page, Seek
from gdanim.draw.panels.points import Sample, add_rings
from gdanim.draw.plot import Axis, Plot
from gdanim.draw.tracks import Track, by_label
from gdanim.maths.fit import Fit
from gdanim.maths.plane import surround


def predicted_panel(page: Page, cell: Box, tracks: Sequence[Track], sample: Sample) -> list[Seek]:
    dataset, theme = sample.dataset, page.theme
    shown = [starts[0] for starts in by_label(tracks)]
    fits = [track.run.objective for track in shown if isinstance(track.run.objective, Fit)]
    inputs = {fit: fit.design(sample.x) for fit in fits}
    across = surround(sample.y[:, None], 0.08)
    ends = [
        fit.predict(track.thetas[at], inputs[fit])[0] for track, fit in zip(shown, fits, strict=True) for at in (0, track.calm - 1)
    ]
    heights = np.concatenate([sample.y, *ends])
    heights = heights[np.abs(heights - across.mean()) < 1.5 * np.ptp(across)]  # a far start may not squash the fit
    bounds = np.hstack([across, surround(heights[:, None], 0.08)])
    x, y = Axis(f"actual {dataset.target}"), Axis(f"predicted {dataset.target}")
    key = [(Dot("_", 13, None, theme.muted, 2), "perfect fit"), *sample.key]
    notes = sample.notes + ["from the first start"] * (len(shown) < len(tracks))
    plot = Plot(page, cell, "Predicted against actual", bounds, x, y, key=key, notes=notes, grid=True)
    page.still(Stroke(plot.space, theme.muted, 1.6, np.hstack([across, across]), dash=5))

    def dot(track: Track, hollow: bool) -> Dot:
        plain = sample.dot(hollow=hollow)
        if len(tracks) == 1:
            return plain
        own = replace(plain, marker=track.marker, size=0.8 * plain.size)
        return replace(own, edge=track.colour) if hollow else replace(own, fill=track.colour, edge=None)

    clouds = [
        [page.move(Dots(plot.space, dot(track, hollow))) for hollow in (True, False)] for track in shown
    ]

    def place(index: int, time: int, y: Array, design: Array) -> Array:
        theta = shown[index].thetas[shown[index].index(time)]
        return plot.masked(np.c_[y, fits[index].predict(theta, design)[0]])

    def seek(time: int) -> None:
        for index, (test, train) in enumerate(clouds):
            points = place(index, time, sample.y, inputs[fits[index]])
            test.points, train.points = points[sample.is_test], points[~sample.is_test]

    return [
        seek,
        *add_rings(
            plot, tracks, sample, lambda rows, time: place(0, time, dataset.y[rows], fits[0].x[:, rows])
        ),
    ]
