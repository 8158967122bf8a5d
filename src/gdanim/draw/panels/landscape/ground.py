"""What flat paths lie on: contours, or the curve of a one-variable surface."""

from collections.abc import Callable

import numpy as np

from gdanim.arrays import Array, between, surround
from gdanim.draw.kit.contours import Contours, terrain_levels
from gdanim.draw.kit.marks import Fills, Stroke
from gdanim.draw.kit.page import Box, Page
from gdanim.draw.kit.plot import BARE, Axis, Key, Plot
from gdanim.draw.panels.tracks import View
from gdanim.recording.plane import Plane

Place = Callable[[Array], Array]  # points of the plane to points of the plot


def _contour_plot(page: Page, cell: Box, title: str, plane: Plane, key: Key, true_angles: bool) -> Plot:
    x, y = map(Axis, plane.labels) if plane.labels else (BARE, BARE)
    width, height = np.ptp(plane.bounds, axis=0)
    equal = true_angles and 0.4 < width / height < 2.5
    plot = Plot(page, cell, title, plane.bounds, x, y, key=key, notes=plane.notes, equal=equal)
    xs, ys, losses = plane.grid()
    contours, levels = Contours(xs, ys, losses), terrain_levels(losses).tolist()
    colours = page.theme.terrain(np.linspace(0, 1, len(levels) + 1))
    page.still(Fills(plot.space, contours.bands([-np.inf, *levels, np.inf], colours)))
    if levels:
        page.still(Stroke(plot.space, page.theme.contour, 0.7, contours.lines(levels)))
    return plot


def _curve_plot(page: Page, cell: Box, title: str, plane: Plane, key: Key) -> tuple[Plot, Place]:
    def place(xs: Array) -> Array:
        return np.c_[xs, plane.loss_at(xs)]  # type: ignore[no-any-return]

    curve = place(between(plane.bounds, 800))
    heights = curve[np.abs(curve[:, 1]) < 1e300, 1:]
    # A pole would flatten the rest of the curve.
    low, high = np.quantile(heights, [0.05, 0.95])
    heights = heights.clip(low - 2 * (high - low), high + 2 * (high - low))
    bounds = np.hstack([plane.bounds, surround(heights, 0.08)])
    plot = Plot(page, cell, title, bounds, Axis(plane.labels[0]), Axis("loss"), key=key, grid=True)
    curve[1:][np.abs(np.diff(curve[:, 1])) > np.ptp(bounds[:, 1])] = np.nan
    page.still(Stroke(plot.space, page.theme.muted, 2.5, plot.near(curve)))
    return plot, place


def ground_plot(page: Page, cell: Box, title: str, view: View, key: Key) -> tuple[Plot, Place]:
    plane = view.plane
    if plane.bounds.shape[1] == 1:
        return _curve_plot(page, cell, title, plane, key)
    true_angles = view.spec.explain and view.recording.dataset is None
    return _contour_plot(page, cell, title, plane, key, true_angles), np.array
