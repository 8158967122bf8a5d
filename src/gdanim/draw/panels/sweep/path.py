"""The path of each value's run, on a landscape that stays as it is."""

from dataclasses import replace

import numpy as np

from gdanim.core.arrays import Array, evenly_spaced, surround
from gdanim.core.moment import Moment
from gdanim.draw.kit.marks.marks import BREAK, Dots, Stroke, line_swatch, one_line
from gdanim.draw.kit.page.page import Box, Page, Seek
from gdanim.draw.kit.page.plot import Axis, Key, Plot
from gdanim.draw.kit.terrain.draped import DrapedDots, DrapedLines, drape
from gdanim.draw.panels.landscape.flat import marked_ground
from gdanim.draw.panels.landscape.key import landscape_key, minimum_dot
from gdanim.draw.panels.landscape.moving import MovingGround
from gdanim.draw.panels.landscape.solid import solid_ground
from gdanim.draw.panels.parts.labels import bring_forward
from gdanim.draw.panels.parts.paths import WIDTH, cut_when_gone, start_dot
from gdanim.draw.panels.parts.tracks import View, plain_view
from gdanim.draw.panels.sweep.extremes import add_extremes
from gdanim.draw.panels.sweep.whole_runs import add_whole_runs, runs_at
from gdanim.languages import message, say, translated
from gdanim.recording.plane import outline_in
from gdanim.recording.swept import SweepRecording
from gdanim.spec.settings import Spec

TITLE = message("Loss landscape")
JUMP = 0.25  # of the panel: a minimum that moves so far at once has gone to another dip


def _flat(page: Page, cell: Box, sweep: SweepRecording, view: View, key: Key) -> list[Seek]:
    theme, plane = page.theme, view.plane
    plot, place = marked_ground(page, cell, say(TITLE), view, key)
    paths = [place(plane.project(track.thetas)) for track in view.tracks]
    paths = [
        cut_when_gone(points, np.isfinite(plot.masked(points)[:, 0]), track, view)
        for track, points in zip(view.tracks, paths, strict=True)
    ]
    extremes = []
    if not sweep.several_starts:
        extremes = add_extremes(plot, sweep, paths.__getitem__, [*plot.in_view(place(plane.minima))[:, None]])
    seek_runs = add_whole_runs(plot, sweep, view.tracks, paths, dotted=True)
    starts = page.move(Dots(plot.loose_space, start_dot(theme, view.tracks[0].colour)))
    if "minimum" not in page.hidden:
        page.move(Dots(plot.space, minimum_dot(theme), place(plane.minima)))
    bring_forward(plot)

    def seek(moment: Moment) -> None:
        starts.points = plot.masked(np.array([paths[run][0] for run in runs_at(sweep, moment)]))

    return [seek_runs, seek, *extremes]


def _moving(page: Page, cell: Box, sweep: SweepRecording, view: View) -> list[Seek]:
    """The ground is that of the value, and the minima so far leave a trail."""
    theme, planes, first = page.theme, sweep.grounds, sweep.grounds[0]
    flat = len(first.labels) == 2

    def place(position: int, points: Array) -> Array:
        return points if flat else np.column_stack([points, planes[position].loss_at(points)])

    bounds, axes = first.bounds, [*map(Axis, first.labels), Axis(say("loss"))][:2]
    paths = [
        place(position, track.thetas) for position, track in zip(sweep.positions, view.tracks, strict=True)
    ]
    minima = np.vstack(
        [place(at, plane.minima) if len(plane.minima) else BREAK for at, plane in enumerate(planes)]
    )
    if not flat:
        heights = np.vstack(
            [minima, *(path[: track.before_failure] for path, track in zip(paths, view.tracks, strict=True))]
        )
        bounds = np.hstack([bounds, surround(heights[np.isfinite(heights[:, 1]), 1:], 0.3)])
    starred = "minimum" not in page.hidden and bool(np.isfinite(minima).any())
    key = [
        (minimum_dot(theme), say("minimum")),
        (line_swatch(theme.accent), say("its path so far")),
    ] * starred
    # The minimum's way is the lesson here, so the run's own is faint.
    tracks = [replace(track, colour=theme.tint(track.colour, 0.5)) for track in view.tracks]
    key.append((line_swatch(tracks[0].colour), translated(tracks[0].title)))
    shape = np.ptp(bounds[:, 0]) / np.ptp(bounds[:, 1])
    plot = Plot(page, cell, "", bounds, *axes, key=key, equal=flat and 1 / 3 < shape < 3)
    line = theme.contour if flat else theme.muted
    ground = MovingGround(
        plot, len(first.labels), first.resolution, theme.summit, line, lambda at: planes[at].loss_at
    )
    for constraint in first.constraints:
        page.move(Stroke(plot.space, theme.muted, 2.5, outline_in(constraint, bounds)))
    seek_runs = add_whole_runs(plot, sweep, tracks, paths, dotted=True)
    starts = page.move(Dots(plot.loose_space, start_dot(theme, view.tracks[0].colour)))
    trail, star = (
        page.move(Stroke(plot.space, theme.accent, 6)),
        page.move(Dots(plot.space, minimum_dot(theme))),
    )
    plot.locator.minima = lambda moment: plot.in_view(minima[moment.tick, None])

    def seek(moment: Moment) -> None:
        ground.show(moment.tick)
        starts.points = plot.masked(np.array([paths[run][0] for run in runs_at(sweep, moment)]))
        if starred:
            so_far = moment.so_far(minima)
            gaps = np.linalg.norm(np.diff(plot.on_page(so_far), axis=0), axis=1)
            trail.points = np.insert(so_far, np.flatnonzero(gaps > JUMP * plot.box.width) + 1, np.nan, 0)
            star.points = minima[moment.tick, None]

    return [seek, seek_runs]


def _solid(page: Page, cell: Box, sweep: SweepRecording, view: View, key: Key) -> list[Seek]:
    tracks, first = view.tracks, view.tracks[0]
    watched = [tracks[run] for run in evenly_spaced(len(tracks) - 1, 4)]
    block, seeks = solid_ground(page, cell, say(TITLE), view, key, watched)
    terrain = block.sight.terrain
    line = page.move(DrapedLines(block, [(first.colour, WIDTH)]))
    stars, heads = DrapedDots(block, minimum_dot(page.theme)), DrapedDots(block, first.head(page.theme))

    def ends(moment: Moment) -> Array:
        return np.array([view.plane.project(tracks[run].thetas)[-1] for run in runs_at(sweep, moment)])

    block.plot.locator.heads[first.label] = lambda moment: block.locate_on(terrain, ends(moment), moment)

    def seek(moment: Moment) -> None:
        paths = [
            terrain.floor.locate(view.plane.project(tracks[run].thetas)) for run in runs_at(sweep, moment)
        ]
        places = one_line(paths)[:-1]
        trail = drape(terrain, places, np.zeros(len(places)))
        line.show([trail], 0, trail.points[-1:])
        if "minimum" not in page.hidden:
            stars.show(terrain.lift(terrain.floor.locate(view.plane.minima)))
        heads.show(terrain.lift(terrain.floor.locate(ends(moment))))

    return [*seeks, seek]


def draw(page: Page, cell: Box, sweep: SweepRecording, spec: Spec) -> list[Seek]:
    view = plain_view(sweep.runs, page.theme, spec)
    if sweep.grounds:
        return _moving(page, cell, sweep, view)
    solid = spec.view == "3d" and view.plane.bounds.shape[1] == 2
    return (_solid if solid else _flat)(page, cell, sweep, view, landscape_key(page.theme, view))
