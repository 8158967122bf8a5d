"""A classifier on two features: the points, the decision boundary and banded probability shading."""

from collections.abc import Sequence

import numpy as np
from matplotlib.path import Path

from gdanim.dataset import Array
from gdanim.draw.contours import Contours
from gdanim.draw.marks import Fills, Stroke
from gdanim.draw.page import Box, Page, Seek
from gdanim.draw.panels.points import Sample, add_rings, design_inputs
from gdanim.draw.plot import Axis, Plot
from gdanim.draw.tracks import Track
from gdanim.maths.fit import Fit, sample_rows
from gdanim.maths.plane import between, grid_points, surround
from gdanim.phrases import counted

# Log odds against the runner-up. With two classes, these are probabilities of 0.5, 0.6 ... 0.9.
LEVELS = [1e-12, *(float(np.log(p / (1 - p))) for p in (0.6, 0.7, 0.8, 0.9)), np.inf]
STRENGTHS = (0.05, 0.125, 0.2, 0.275, 0.35)


def _telling_pair(x: Array, y: Array) -> list[int]:
    """The feature that best separates the classes, and the one that adds most to it."""
    pair: list[int] = []
    x = x - x.mean(0)
    total = np.square(x).sum(0)
    for _ in range(2):
        between = sum(np.square(x[y == k].sum(0)) / (y == k).sum() for k in np.unique(y))
        merit = between / (np.square(x).sum(0) + 1e-9 * total + 1e-300)
        merit[pair] = -1
        pair.append(int(merit.argmax()))
        chosen = x[:, pair[-1]]
        x = x - np.outer(chosen, chosen @ x / (chosen @ chosen or 1))
    return sorted(pair)


def _slice(x: Array, pair: list[int], points: Array) -> Array:
    """Whole rows for points of the panel. The hidden features follow their linear fit to the two shown.

    Holding them at their means would also be a true slice, but one that passes far from most rows.
    """
    mean, deviation = x.mean(0), x.std(0) + 1e-300
    shown = (x[:, pair] - mean[pair]) / deviation[pair]
    rows: Array = (
        mean + (points - mean[pair]) / deviation[pair] @ np.linalg.lstsq(shown, x - mean, rcond=1e-6)[0]
    )
    rows[:, pair] = points
    return rows


def _resolution(fit: Fit, runs: int) -> int:
    if fit.network.head == "logistic" and not fit.network.deep and fit.model.degree == 1:
        return 2  # a linear logit is exact from the corners alone
    return int(np.clip(np.sqrt(7e5 / fit.row_cost / runs), 40, 64))


def _margins(logits: Array) -> Array:
    """How far each class is ahead of the best of the others."""
    if len(logits) == 1:
        return np.concatenate([-logits, logits])
    best = logits.max(0)
    leading = logits == best
    second = np.where(leading.sum(0) > 1, best, np.where(leading, -np.inf, logits).max(0))
    return np.asarray(logits - np.where(leading, second, best))


def boundary_panel(page: Page, cell: Box, tracks: Sequence[Track], sample: Sample) -> list[Seek]:
    dataset, theme = sample.dataset, page.theme
    hidden = len(dataset.features) - 2
    rows = sample_rows(len(dataset.y), 5000)
    pair = _telling_pair(dataset.x[rows], dataset.y[rows]) if hidden else [0, 1]
    bounds = surround(sample.x[:, pair], 0.08)
    notes = [f"slice with {counted(hidden, 'more feature')} fitted to these two"] * bool(
        hidden
    ) + sample.notes
    x, y = (Axis(dataset.features[index]) for index in pair)
    plot = Plot(page, cell, "Decision boundary", bounds, x, y, key=sample.key, notes=notes)

    xs, ys = between(bounds, max(_resolution(track.fit, len(tracks)) for track in tracks)).T
    inputs = design_inputs(tracks, _slice(dataset.x[rows], pair, grid_points(xs, ys)))

    # A network's shading is most of its frame's cost, and single precision is plenty for it.
    inputs = {fit: grid.astype(np.float32 if fit.network.deep else float) for fit, grid in inputs.items()}

    alone = len(tracks) == 1
    corners = grid_points(*bounds.T)[[0, 1, 3, 2]]
    page.still(Fills(plot.space, [(Path(corners), theme.tint(theme.rule, 0.16))]))
    shading = page.move(Fills(plot.space))
    tints = [
        [theme.tint(sample.dot(label).fill or "", strength) for strength in STRENGTHS]
        for label in range(len(dataset.classes))
    ]
    width = 2.6 if len(tracks) <= 5 else 1.8
    lines = [page.move(Stroke(plot.space, theme.ink if alone else track.colour, width)) for track in tracks]
    for mark in sample.marks(plot, sample.x[:, pair]):
        (page.move if alone else page.still)(mark)

    def seek(time: int) -> None:
        for track, line in zip(tracks, lines, strict=True):
            margins = _margins(np.nan_to_num(track.predict(time, inputs)).reshape(-1, len(ys), len(xs)))
            edged = slice(int(len(margins) == 2), None)  # two classes share one boundary
            fields = [Contours(xs, ys, margin) for margin in (margins if alone else margins[edged])]
            line.points = np.vstack(
                [field.lines(LEVELS[:1]) for field in (fields[edged] if alone else fields)]
            )
            if alone:
                by_class = zip(fields, tints, strict=True)
                shading.regions = [
                    band for field, colours in by_class for band in field.bands(LEVELS, colours)
                ]

    return [seek, *add_rings(plot, tracks, sample, lambda rows, time: dataset.x[rows][:, pair])]
