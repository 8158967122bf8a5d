"""The paths on a landscape in relief."""

import numpy as np

from gdanim.arrays import Array, between
from gdanim.draw.kit.camera import Floor
from gdanim.draw.kit.draped import DrapedDots, DrapedLines, drape
from gdanim.draw.kit.marks import Dot, Stroke
from gdanim.draw.kit.page import Box, Page, Seek
from gdanim.draw.kit.plot import Key
from gdanim.draw.kit.stage import Stage
from gdanim.draw.panels.landscape.arrows import add_arrows
from gdanim.draw.panels.landscape.key import minimum_dot
from gdanim.draw.panels.landscape.relief import Relief, chosen_camera, round_the_minimum
from gdanim.draw.panels.tracks import Track, View, by_label
from gdanim.moment import Moment


def _places(track: Track, view: View, floor: Floor) -> Array:
    places = floor.locate(view.plane.project(track.thetas))
    if track.fate and len(view.tracks) > 1:  # once gone, it would only scribble over the others
        gone = ~floor.holds(places) & (np.arange(len(places)) >= track.calm)
        places[np.cumsum(gone) > 2] = np.nan
    return places


def _add_landmarks(stage: Stage, view: View, places: dict[Track, Array]) -> Seek:
    """The minima and the starts."""
    theme, terrain = stage.plot.theme, stage.sight.terrain
    groups = [(minimum_dot(theme), terrain.floor.locate(view.plane.minima))]
    for starts in by_label(view.tracks):
        edge = starts[0].colour if len(starts) > 1 or len(view.tracks) == 1 else theme.ink
        groups.append((Dot("o", 11, theme.paper, edge, 2), np.array([places[track][0] for track in starts])))
    landmarks = [(DrapedDots(stage, dot), terrain.lift(where)) for dot, where in groups]
    shown = None

    def seek(moment: Moment) -> None:
        nonlocal shown
        if shown != moment.turn:
            shown = moment.turn
            for dots, points in landmarks:
                dots.show(points)

    return seek


def _add_valley(stage: Stage, ends: Array) -> Seek:
    plot, terrain = stage.plot, stage.sight.terrain
    points = terrain.lift(terrain.floor.locate(between(ends, 600)))
    points[::4] = np.nan  # dashes that stay put as the camera turns
    line = plot.page.move(Stroke(plot.space, plot.theme.muted, 2))

    def seek(moment: Moment) -> None:
        line.points = stage.in_sight(points)

    return seek


def solid_panel(page: Page, cell: Box, title: str, view: View, key: Key) -> list[Seek]:
    plane, spec = view.plane, view.spec
    if view.recording.dataset and spec.window is None:
        plane = round_the_minimum(plane)
    relief = Relief(plane, int(np.clip(1.1 * min(cell.width, 1.5 * cell.height) * page.scale, 300, 1600)))
    floor, ground = relief.floor, relief.unlit
    # A thicket of noise, or of divergence, must not hide a smooth path.
    tracks = sorted(view.tracks, key=lambda track: (track.fate is None, not track.noisy))
    places = {track: _places(track, view, floor) for track in tracks}
    drapes = [drape(ground, places[track], track.times) for track in tracks]
    ends = ground.lift(np.vstack([floor.locate(plane.minima), *(each[-1:] for each in places.values())]))
    camera = chosen_camera(spec, ground, [ends, *(each.points for each in drapes)])
    stage = Stage(page, cell, title, key, relief.notes, [relief.terrain(camera, spec.orbit)], camera, spec.orbit)

    seeks = [] if plane.valley is None else [_add_valley(stage, plane.valley)]
    width = 3.6 if len(tracks) <= 5 else 3
    lines = page.move(DrapedLines(stage, [(track.colour, 3 if track.noisy else width) for track in tracks]))
    seeks.append(_add_landmarks(stage, view, places))
    heads = [
        (DrapedDots(stage, starts[0].head(page.theme)), [tracks.index(track) for track in starts])
        for starts in by_label(view.tracks)
    ]

    def seek(moment: Moment) -> None:
        stage.show(moment.turn)
        tips = ground.lift(np.array([track.glide(places[track], moment) for track in tracks]))
        lines.show(drapes, moment.time, tips)
        for dots, own in heads:
            dots.show(tips[own])

    def place(points: Array) -> Array:
        """An arrow that leaves the floor keeps its direction, at the height of the edge."""
        at = floor.locate(points)
        return stage.place(np.c_[at, ground.height_at(*np.nan_to_num(at).T)])

    if spec.explain:
        seeks += [add_arrows(stage.plot, starts[0], plane, place) for starts in by_label(view.tracks)]
    return [seek, *seeks]
