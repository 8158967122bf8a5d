"""What flat paths lie on: contours, or the curve of a one-variable surface."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path

from gdanim.core.arrays import Array, between, surround
from gdanim.draw.kit.marks.contours import Contours, terrain_levels
from gdanim.draw.kit.marks.marks import NOWHERE, Fills, Stroke
from gdanim.draw.kit.page.page import SMALL, Box, Page
from gdanim.draw.kit.page.plot import BARE, Axis, Key, Plot
from gdanim.draw.kit.text.digits import Ticks, linear_ticks
from gdanim.draw.panels.landscape.heights import finest_rise, shades
from gdanim.draw.panels.landscape.working import Part, shapes_of
from gdanim.draw.panels.parts.tracks import View
from gdanim.languages import say
from gdanim.recording.plane import Plane

Place = Callable[[Array], Array]  # points of the plane to points of the plot

# How far the bounds may be from the cell's shape before equal scales would leave too little to see.
MOST_WIDENING, MOST_NARROWING = 12, 4
FEW_TICKS = 5
RING_SPACING = 26  # points of the panel's mean side for each contour


class Ground(NamedTuple):
    plot: Plot
    place: Place
    contours: dict[float, Array]  # by their loss. Not drawn yet, as their labels must avoid the paths
    curve: Array = NOWHERE


def _room(page: Page, cell: Box, view: View, headed: bool) -> tuple[float, float]:
    """About the width and height that the text round a plot leaves for it."""
    plane = view.plane
    width = max(1, cell.width - 4 * SMALL)
    wrapped = page.measure(" · ".join(plane.notes), SMALL) > width
    notes = len(plane.notes) if wrapped else min(1, len(plane.notes))
    return width, max(1, cell.height - SMALL * (1.6 * headed + 1.25 * notes + (2.6 if plane.labels else 0)))


def pointer(plot: Plot, target: Array) -> Array:
    """The outline, on the page, of an arrow at the edge of the view towards a point beyond it."""
    centre, half = plot.bounds.mean(0), np.ptp(plot.bounds, axis=0) / 2
    tip = plot.on_page(centre + 0.94 * (target - centre) / np.abs((target - centre) / half).max())
    along = tip - plot.on_page(centre)
    along /= np.hypot(*along)
    neck, across = tip - 10 * along, 6 * along[::-1] * [1, -1]
    return np.array([tip - 30 * along, tip, neck + across, tip, neck - across])


def _few_ticks(low: float, high: float, most: int) -> Ticks:
    """But three, where there may be room for them. One at the very end may not fit, so it does not count."""
    for count in range(min(most, FEW_TICKS), most + 3):
        ticks = linear_ticks(low, high, count)
        if sum(0.03 < (place - low) / (high - low) < 0.97 for place, _ in ticks) >= 3:
            return ticks
    return linear_ticks(low, high, most)


def _axis(page: Page, label: str, room: float) -> Axis:
    """Where room is short, what is in brackets goes before any word is cut."""
    fits = page.measure(label, SMALL) <= room
    return Axis(label if fits else re.sub(r"(?<=\S) ?[(（].*[)）]$", "", label), _few_ticks)


def _widened(plane: Plane, shape: float) -> Plane:
    """Away from a minimum that is said to be out of view, if ground on both sides would bring it in."""
    wide = plane.widened(shape)
    if plane.far_minimum is None or not np.array_equal(wide.bounds, plane.bounds):
        return wide
    size = np.ptp(plane.bounds, axis=0)
    more = np.maximum(size[::-1] * (shape, 1 / shape) - size, 0)
    below = np.ravel(plane.far_minimum) > plane.bounds.mean(0)
    return plane.enlarged(plane.bounds + more * np.array([-1.0 * below, ~below]))


def _contour_plot(page: Page, cell: Box, title: str, view: View, key: Key) -> Ground:
    plane = view.plane
    (width, height), (across, up) = np.ptp(plane.bounds, axis=0), _room(page, cell, view, bool(title or key))
    x = y = BARE
    if plane.labels:
        x, y = (_axis(page, label, room) for label, room in zip(plane.labels, (across, up), strict=True))
    misfit = (width / height) / (across / up)
    equal = max(misfit, 1 / misfit) <= (MOST_NARROWING if plane.fixed else MOST_WIDENING)
    shown = _widened(plane, across / up) if equal and not plane.fixed else plane
    xs, ys, losses = shown.grid()
    notes = plane.notes if equal else (say("the axes' scales differ"), *plane.notes)
    plot = Plot(page, cell, title, shown.bounds, x, y, key=key, notes=notes, equal=equal)
    count = int(np.clip(np.sqrt(across * up) / RING_SPACING, 11, 16))
    tracer, levels = (
        Contours(xs, ys, losses),
        terrain_levels(losses, count, finest_rise(view, losses)).tolist(),
    )
    colours = shades(page.theme, len(levels) + 1)
    page.still(Fills(plot.space, tracer.bands([-np.inf, *levels, np.inf], colours)))
    return Ground(plot, np.array, {level: tracer.lines([level]) for level in levels})


def _model_floors(view: View, heights: Array) -> Array:
    """How high the explained parabolas' level points lie, as far as the curve can bear."""
    steps = [step for track in view.tracks for step in track.explanations.values() if step.model is not None]
    shapes = [shape for step in steps for shape in shapes_of(step, view.plane)]
    floors = np.array([shape.points[0, 1] for shape in shapes if shape.part is Part.LEVEL])
    return np.asarray(floors[np.abs(floors - heights.mean()) < 1.5 * np.ptp(heights), None])


def _curve_plot(page: Page, cell: Box, title: str, view: View, key: Key) -> Ground:
    plane = view.plane

    def place(xs: Array) -> Array:
        return np.column_stack([xs, plane.loss_at(xs)])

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
        Axis(plane.labels[0], _few_ticks),
        Axis(say("loss"), _few_ticks),
        key=key,
        notes=plane.notes,
    )
    below = np.c_[curve[:, 0], np.nan_to_num(curve[:, 1], nan=-np.inf).clip(*bounds[:, 1])]
    outline = Path(np.vstack([below, plot.corners[[1, 0]]]))
    page.still(Fills(plot.space, [(outline, shades(page.theme, 3)[1])]))
    curve[1:][np.abs(np.diff(curve[:, 1])) > np.ptp(bounds[:, 1])] = np.nan
    page.still(Stroke(plot.space, page.theme.tint(page.theme.muted, 0.7), 2, plot.near(curve)))
    return Ground(plot, place, {}, plot.near(curve))


def ground_plot(page: Page, cell: Box, title: str, view: View, key: Key) -> Ground:
    return (_curve_plot if view.plane.bounds.shape[1] == 1 else _contour_plot)(page, cell, title, view, key)
