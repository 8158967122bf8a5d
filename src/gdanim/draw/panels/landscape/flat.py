"""The paths on a flat landscape."""

import numpy as np

from gdanim.arrays import between
from gdanim.draw.kit.marks import Dot, Dots, Stroke
from gdanim.draw.kit.page import Box, Page, Seek
from gdanim.draw.kit.plot import Key, Plot
from gdanim.draw.panels.landscape.arrows import add_working
from gdanim.draw.panels.landscape.ground import Place, ground_plot
from gdanim.draw.panels.landscape.key import minimum_dot
from gdanim.draw.panels.landscape.limits import add_sets, zero_axes, zero_lines, zero_stroke
from gdanim.draw.panels.names import add_names
from gdanim.draw.panels.paths import add_divergence, add_heads, add_trails, cut_when_gone
from gdanim.draw.panels.tracks import View, by_label


def marked_ground(page: Page, cell: Box, title: str, view: View, key: Key) -> tuple[Plot, Place]:
    """With the lines that lie under the paths."""
    theme, plane = page.theme, view.plane
    plot, place = ground_plot(page, cell, title, view, key)
    add_sets(plot, plane.constraints)
    page.still(zero_stroke(plot, zero_lines(plot.bounds, zero_axes(view))))
    if plane.valley is not None:
        floor = between(plane.valley, 200)
        page.still(Stroke(plot.space, theme.ink, 2.4, place(floor), dash=5))
    return plot, place


def flat_panel(page: Page, cell: Box, title: str, view: View, key: Key) -> list[Seek]:
    theme, tracks, plane = page.theme, view.tracks, view.plane
    plot, place = marked_ground(page, cell, title, view, key)
    paths = {track: place(plane.project(track.thetas)) for track in tracks}
    for track, points in paths.items():
        paths[track] = cut_when_gone(points, np.isfinite(plot.masked(points)[:, 0]), track, view)
    seeks = [add_trails(plot, view, paths, dotted=True)]
    if len(plane.minima):
        page.move(Dots(plot.space, minimum_dot(theme), np.vstack([place(at[None]) for at in plane.minima])))
    one_start = len(tracks) > 1 and len({track.thetas[0].tobytes() for track in tracks}) == 1
    for colour in dict.fromkeys(track.colour for track in tracks):
        origins = plot.masked(np.array([paths[track][0] for track in tracks if track.colour == colour]))
        page.move(
            Dots(plot.loose_space, Dot("o", 11, theme.paper, theme.ink if one_start else colour, 2), origins)
        )
    if view.spec.explain:
        seeks += [add_working(plot, starts[0], view) for starts in by_label(tracks)]
    seeks += [add_heads(plot, paths), *add_divergence(plot, paths)]
    if all(track.settings.get("noise") for track in tracks):
        return seeks  # the paths end in one thicket, which a name would only cover
    return seeks + add_names(plot, view, lambda track, at: track.glide(paths[track], at), place(plane.minima))
