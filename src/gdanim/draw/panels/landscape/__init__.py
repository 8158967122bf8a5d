"""The paths on the loss landscape: as contours, in relief, or on the curve of a one-variable surface."""

from collections.abc import Callable, Sequence

import numpy as np

from gdanim.arrays import Array, between, surround
from gdanim.draw.kit.contours import Contours, terrain_levels
from gdanim.draw.kit.marks import Dot, Dots, Fills, Stroke, line_swatch
from gdanim.draw.kit.page import Box, Page, Seek
from gdanim.draw.kit.plot import BARE, Axis, Key, Plot
from gdanim.draw.kit.theme import Theme
from gdanim.draw.panels.landscape.arrows import add_arrows
from gdanim.draw.panels.landscape.relief import Relief
from gdanim.draw.panels.paths import add_heads, add_trails
from gdanim.draw.panels.tracks import Track, View, by_label
from gdanim.recording.plane import Plane

Place = Callable[[Array], Array]  # points of the plane to points of the plot


def minimum_dot(theme: Theme) -> Dot:
    return Dot("*", 13, theme.ink, theme.paper, 0.8)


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


def _key(theme: Theme, tracks: Sequence[Track], plane: Plane, explain: bool) -> Key:
    key = []
    if len(plane.minima):
        key.append((minimum_dot(theme), "minimum"))
    if plane.valley is not None:
        key.append((line_swatch(theme.muted), "line of minima"))
    if explain:
        key.append((line_swatch(theme.ink), "tangent" if plane.bounds.shape[1] == 1 else "−gradient"))
        if any(step.carried is not None for track in tracks for step in track.explanations.values()):
            key.append((line_swatch(theme.categories[4]), "momentum's share"))
        if len(by_label(tracks)) == 1:
            key.append((line_swatch(tracks[0].colour), "step"))
    return key


def draw(page: Page, cell: Box, view: View) -> list[Seek]:
    theme, tracks, plane, spec = page.theme, view.tracks, view.plane, view.spec
    title = view.name or "Loss landscape"
    flat = {track: plane.project(track.thetas) for track in tracks}
    key = _key(theme, tracks, plane, spec.explain) if cell.width > 260 else ()
    place: Place = np.array
    if plane.bounds.shape[1] == 1:
        plot, place = _curve_plot(page, cell, title, plane, key)
    elif spec.view == "3d":
        relief = Relief(plane, np.vstack(list(flat.values())))
        plot, place = relief.draw(page, cell, title, key), relief.place
    else:
        plot = _contour_plot(
            page, cell, title, plane, key, true_angles=spec.explain and view.recording.dataset is None
        )
    if plane.valley is not None:
        floor = between(plane.valley, 200)
        page.still(Stroke(plot.space, theme.muted, 1.6, place(floor), dash=5))

    paths = {track: place(points) for track, points in flat.items()}
    for track, points in paths.items():
        if track.fate and len(tracks) > 1:  # once gone, it would only scribble over the others
            gone = np.isnan(plot.masked(points)[:, 0]) & (np.arange(len(points)) >= track.calm)
            points[np.cumsum(gone) > 2] = np.nan
    seeks = [add_trails(plot, paths, dotted=True)]
    if len(plane.minima):
        page.move(Dots(plot.space, minimum_dot(theme), np.vstack([place(at[None]) for at in plane.minima])))
    for starts in by_label(tracks):
        origins = plot.masked(np.array([paths[track][0] for track in starts]))
        edge = starts[0].colour if len(starts) > 1 or len(tracks) == 1 else theme.ink
        page.move(Dots(plot.loose_space, Dot("o", 9, theme.paper, edge, 1.6), origins))
    seeks.append(add_heads(plot, paths))
    if spec.explain:
        seeks += [add_arrows(plot, starts[0], plane, place) for starts in by_label(tracks)]
    return seeks
