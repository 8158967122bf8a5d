"""The paths on a flat landscape."""

from typing import NamedTuple

import numpy as np

from gdanim.core.arrays import Array, between
from gdanim.draw.kit.marks.marks import NOWHERE, Dots, Stroke
from gdanim.draw.kit.page.page import Box, Page, Seek
from gdanim.draw.kit.page.plot import Key, Plot
from gdanim.draw.panels.landscape.arrows import add_working, working_lines
from gdanim.draw.panels.landscape.ground import Ground, Place, ground_plot, pointer
from gdanim.draw.panels.landscape.heights import contour_stroke, number_contours, room_for_names
from gdanim.draw.panels.landscape.key import dip_dot, minimum_dot
from gdanim.draw.panels.landscape.landmarks import (
    add_arrivals,
    landmarks_of,
    marked_plane,
    name_landmarks,
    split_off_key,
)
from gdanim.draw.panels.landscape.limits import add_sets, zero_axes, zero_lines, zero_stroke
from gdanim.draw.panels.parts.labels import add_label, at, bring_forward
from gdanim.draw.panels.parts.names import add_names
from gdanim.draw.panels.parts.paths import add_divergence, add_heads, add_trails, by_start_dot, cut_when_gone
from gdanim.draw.panels.parts.tracks import View, by_label
from gdanim.languages import say
from gdanim.recording.plane import Plane, outline_in


def _in_the_way(ground: Ground, view: View, plane: Plane) -> tuple[list[Array], list[Array]]:
    """On the page: the lines that lie on the ground, and the lines and points that come to lie on it."""
    plot, place = ground.plot, ground.place
    edges = [outline_in(constraint, plot.bounds) for constraint in plane.constraints]
    edges += [ground.curve, zero_lines(plot.bounds, zero_axes(view))]
    edges += [] if plane.valley is None else [place(between(plane.valley, 200))]
    paths = [place(plane.project(track.thetas)) for track in view.tracks]
    paths += [path[[end]] for path in paths for end in (0, -1)]
    paths += [place(point[None]) for point in (*plane.minima, *plane.dips)]
    still, later = ([plot.on_page(plot.near(line)) for line in each if len(line)] for each in (edges, paths))
    return still, [*later, *working_lines(plot, view)]


class Marked(NamedTuple):
    plot: Plot
    place: Place
    numbers: Array  # points of the page, all over the contours' labels
    lines: list[Array]  # on the page
    seeks: list[Seek]


def _marked(page: Page, cell: Box, title: str, view: View, key: Key) -> Marked:
    theme, plane = page.theme, marked_plane(page, view.plane)
    landmarks, unnamed = split_off_key(page, cell, landmarks_of(page, view, plane))
    plot, place, contours, _ = ground = ground_plot(page, cell, title, view, [*unnamed, *key])
    still, later = _in_the_way(ground, view, plane)
    stroke = contour_stroke(plot, contours)
    seeks = []
    if view.spec.ground == "batch":
        from gdanim.draw.panels.landscape.batch import add_batch_ground

        seeks.append(add_batch_ground(ground, stroke, view))
        contours = {}  # its levels change, so none is numbered
    add_sets(plot, plane.constraints)
    page.still(zero_stroke(plot, zero_lines(plot.bounds, zero_axes(view))))
    if plane.valley is not None:
        floor = between(plane.valley, 200)
        (page.move if seeks else page.still)(Stroke(plot.space, theme.ink, 2.4, place(floor), dash=5))
    if plane.far_minimum is not None and plane.bounds.shape[1] == 2:
        arrow = pointer(plot, plane.far_minimum)
        page.move(Stroke(page.space, theme.ink, 2.5, arrow))
        still.append(arrow)
        add_label(plot, say("to the minimum"), theme.ink, at(arrow[:2]), at(still + later), radius=6)
    name_landmarks(plot, landmarks, lambda points, moment: plot.in_view(place(points)), at(still + later))
    if len(by_label(view.tracks)) > 1 and view.moments:
        ends = np.vstack([plane.project(track.thetas)[-1] for track in view.tracks])
        later += room_for_names(plot.in_view(place(ends)))
    numbers = number_contours(plot, contours, stroke, still + later) if contours else NOWHERE
    if len(view.plane.minima):
        plot.locator.minima = lambda moment: plot.in_view(place(view.plane.minima))
    return Marked(plot, place, numbers, still, seeks)


def marked_ground(page: Page, cell: Box, title: str, view: View, key: Key) -> tuple[Plot, Place]:
    """With all that lies under the paths."""
    plot, place, *_ = _marked(page, cell, title, view, key)
    dips = marked_plane(page, view.plane).dips
    if len(dips):
        page.still(Dots(plot.space, dip_dot(page.theme), place(dips)))
    return plot, place


def flat_panel(page: Page, cell: Box, title: str, view: View, key: Key) -> list[Seek]:
    theme, tracks, plane = page.theme, view.tracks, marked_plane(page, view.plane)
    plot, place, numbers, lines, seeks = _marked(page, cell, title, view, key)
    paths = {track: place(plane.project(track.thetas)) for track in tracks}
    for track, points in paths.items():
        paths[track] = cut_when_gone(points, np.isfinite(plot.masked(points)[:, 0]), track, view)
    seeks.append(add_trails(plot, view, paths, dotted=True))
    for dot, alike in by_start_dot(theme, tracks).items():
        page.move(Dots(plot.loose_space, dot, plot.masked(np.array([paths[track][0] for track in alike]))))
    if view.recording.explained:
        seeks += [add_working(plot, starts[0], view) for starts in by_label(tracks)]
    seeks.append(add_heads(plot, paths))
    stars = [
        (dot(theme), place(points))
        for dot, points in ((dip_dot, plane.dips), (minimum_dot, plane.minima))
        if len(points)
    ]
    on_page = np.vstack([NOWHERE, *(plot.on_page(points) for _, points in stars)])
    seeks += add_arrivals(
        plot, view, at(on_page), lambda track, now: plot.on_page(track.glide(paths[track], now))
    )
    for dot, points in stars:  # over the heads, which would hide them on arriving
        page.move(Dots(plot.space, dot, points))
    bring_forward(plot)
    starts = np.array([points[0] for points in paths.values()])
    still = np.vstack([numbers, plot.in_view(starts), on_page])
    seeks += add_divergence(plot, paths, [*lines, *still[:, None]])
    if view.recording.explained and len(by_label(tracks)) > 1:
        lines = [*lines, *(arrow for arrow in working_lines(plot, view) if len(arrow) == 2)]
    return seeks + add_names(plot, view, lambda track, now: track.glide(paths[track], now), at(still), lines)
