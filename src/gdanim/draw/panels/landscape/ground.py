"""What flat paths lie on: contours, or the curve of a one-variable surface."""

import re
from collections.abc import Callable

import numpy as np

from gdanim.arrays import Array, between, surround
from gdanim.draw.kit.contours import Contours, terrain_levels
from gdanim.draw.kit.marks import Fills, Stroke
from gdanim.draw.kit.page import SMALL, Box, Page
from gdanim.draw.kit.plot import BARE, Axis, Key, Plot
from gdanim.draw.panels.landscape.working import Part, shapes_of
from gdanim.draw.panels.tracks import View
from gdanim.languages import say
from gdanim.recording.plane import Plane

Place = Callable[[Array], Array]  # points of the plane to points of the plot

# How far the bounds may be from the cell's shape before equal scales would leave too little to see.
MOST_WIDENING, MOST_NARROWING = 12, 4
CONTOUR_WIDTH = 1.3
RING_SPACING = 26  # points of the panel's mean side for each contour


def _room(page: Page, cell: Box, plane: Plane) -> tuple[float, float]:
    """About the width and height that the text round a plot leaves for it."""
    width = max(1, cell.width - 4 * SMALL)
    wrapped = page.measure(" · ".join(plane.notes), SMALL) > width
    notes = len(plane.notes) if wrapped else min(1, len(plane.notes))
    return width, max(1, cell.height - SMALL * (1.6 + 1.25 * notes + (2.6 if plane.labels else 0)))


def _point_to(plot: Plot, target: Array) -> None:
    """An arrow at the edge of the view, towards a point beyond it."""
    centre, half = plot.bounds.mean(0), np.ptp(plot.bounds, axis=0) / 2
    tip = plot.on_page(centre + 0.94 * (target - centre) / np.abs((target - centre) / half).max())
    along = tip - plot.on_page(centre)
    along /= np.hypot(*along)
    neck, across = tip - 10 * along, 6 * along[::-1] * [1, -1]
    outline = np.array([tip - 30 * along, tip, neck + across, tip, neck - across])
    plot.page.move(Stroke(plot.page.space, plot.theme.ink, 2.5, outline))


def _axis(page: Page, label: str, room: float) -> Axis:
    """Where room is short, what is in brackets goes before any word is cut."""
    return Axis(label if page.measure(label, SMALL) <= room else re.sub(r"(?<=\S) ?[(（].*[)）]$", "", label))


def _contour_plot(page: Page, cell: Box, title: str, plane: Plane, key: Key) -> Plot:
    (width, height), (across, up) = np.ptp(plane.bounds, axis=0), _room(page, cell, plane)
    x = y = BARE
    if plane.labels:
        x, y = (_axis(page, label, room) for label, room in zip(plane.labels, (across, up), strict=True))
    misfit = (width / height) / (across / up)
    equal = max(misfit, 1 / misfit) <= (MOST_NARROWING if plane.fixed else MOST_WIDENING)
    if equal and not plane.fixed:
        plane = plane.widened(across / up)
    notes = plane.notes if equal else (say("the axes' scales differ"), *plane.notes)
    plot = Plot(page, cell, title, plane.bounds, x, y, key=key, notes=notes, equal=equal)
    xs, ys, losses = plane.grid()
    count = int(np.clip(np.sqrt(across * up) / RING_SPACING, 11, 16))
    contours, levels = Contours(xs, ys, losses), terrain_levels(losses, count).tolist()
    colours = page.theme.terrain(np.linspace(0, 1, len(levels) + 1))
    page.still(Fills(plot.space, contours.bands([-np.inf, *levels, np.inf], colours)))
    if levels:
        page.still(Stroke(plot.space, page.theme.contour, CONTOUR_WIDTH, contours.lines(levels)))
    if plane.far_minimum is not None:
        _point_to(plot, plane.far_minimum)
    return plot


def _model_floors(view: View, heights: Array) -> Array:
    """How high the explained parabolas' level points lie, as far as the curve can bear."""
    steps = [step for track in view.tracks for step in track.explanations.values() if step.model is not None]
    shapes = [shape for step in steps for shape in shapes_of(step, view.plane)]
    floors = np.array([shape.points[0, 1] for shape in shapes if shape.part is Part.LEVEL])
    return np.asarray(floors[np.abs(floors - heights.mean()) < 1.5 * np.ptp(heights), None])


def _curve_plot(page: Page, cell: Box, title: str, view: View, key: Key) -> tuple[Plot, Place]:
    plane = view.plane

    def place(xs: Array) -> Array:
        return np.c_[xs, plane.loss_at(xs)]  # type: ignore[no-any-return]

    curve = place(between(plane.bounds, 800))
    heights = curve[np.abs(curve[:, 1]) < 1e300, 1:]
    # A pole would flatten the rest of the curve.
    low, high = np.quantile(heights, [0.05, 0.95])
    heights = heights.clip(low - 2 * (high - low), high + 2 * (high - low))
    if not plane.fixed:  # and so would walls that tower over the paths
        visited = np.concatenate([track.figures["loss"] for track in view.tracks])
        reached = max(np.median(heights), np.nanmax(visited))
        heights = heights.clip(max=reached + 0.4 * (reached - heights.min()))
    heights = np.vstack([heights, _model_floors(view, heights)])
    bounds = np.hstack([plane.bounds, surround(heights, 0.08)])
    plot = Plot(
        page,
        cell,
        title,
        bounds,
        Axis(plane.labels[0]),
        Axis(say("loss")),
        key=key,
        notes=plane.notes,
        grid=True,
    )
    curve[1:][np.abs(np.diff(curve[:, 1])) > np.ptp(bounds[:, 1])] = np.nan
    page.still(Stroke(plot.space, page.theme.muted, 2.5, plot.near(curve)))
    return plot, place


def ground_plot(page: Page, cell: Box, title: str, view: View, key: Key) -> tuple[Plot, Place]:
    plane = view.plane
    if plane.bounds.shape[1] == 1:
        return _curve_plot(page, cell, title, view, key)
    return _contour_plot(page, cell, title, plane, key), np.array
