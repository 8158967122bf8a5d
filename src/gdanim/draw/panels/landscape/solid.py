"""The paths on a landscape in relief."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from gdanim.core.arrays import Array
from gdanim.core.moment import Moment
from gdanim.draw.kit.marks.marks import Dot, Stroke, joined
from gdanim.draw.kit.page.page import SMALL, Box, Page, Seek, Where
from gdanim.draw.kit.page.plot import Key
from gdanim.draw.kit.terrain.block import Block
from gdanim.draw.kit.terrain.camera import Floor
from gdanim.draw.kit.terrain.draped import Drape, DrapedDots, DrapedLines, drape
from gdanim.draw.kit.terrain.sight import Sight
from gdanim.draw.panels.landscape.arrows import ARROWS, add_working
from gdanim.draw.panels.landscape.heights import Seen, chosen_spots, loss_tag
from gdanim.draw.panels.landscape.key import dip_dot, minimum_dot
from gdanim.draw.panels.landscape.landmarks import (
    add_arrivals,
    landmarks_of,
    marked_plane,
    name_landmarks,
    split_off_key,
)
from gdanim.draw.panels.landscape.relief import Relief, chosen_camera, round_the_minimum
from gdanim.draw.panels.landscape.working import Part
from gdanim.draw.panels.parts.labels import Lines, add_label, bring_forward, since
from gdanim.draw.panels.parts.names import add_names
from gdanim.draw.panels.parts.paths import (
    BORDER,
    WIDTH,
    by_head_dot,
    by_start_dot,
    cut_when_gone,
    depths_of,
    divergence_dot,
    locate_heads,
    painting_order,
)
from gdanim.draw.panels.parts.tracks import Track, View, by_label
from gdanim.languages import say
from gdanim.recording.plane import outline_in

PLATE = "d0"  # the opacity of the paper under a number, where a contour would pass for a decimal point
SIDE_BY_SIDE = (-115, 52)  # one camera for landscapes that share their axes, high enough to see into each


def _places(track: Track, view: View, floor: Floor) -> Array:
    places = floor.locate(view.plane.project(track.thetas))
    return cut_when_gone(places, floor.holds(places), track, view)


def _add_ground_line(block: Block, corners: Array, dashed: bool) -> Seek:
    plot, terrain = block.plot, block.sight.terrain
    along = np.linspace(corners[:-1], corners[1:], max(2, 600 // (len(corners) - 1)), axis=1).reshape(-1, 2)
    points = terrain.lift(terrain.floor.locate(along))
    if dashed:
        points[::4] = np.nan  # dashes that stay put as the camera turns
    line = plot.page.move(Stroke(plot.space, plot.theme.muted if dashed else plot.theme.ink, 2))

    def seek(moment: Moment) -> None:
        line.points = block.in_sight(points)

    return seek


def _add_stars(block: Block, dot: Dot, places: Array) -> Seek:
    terrain = block.sight.terrain
    dots, points = DrapedDots(block, dot), terrain.lift(terrain.floor.locate(places))
    return lambda moment: dots.show(points)


def _turns(block: Block) -> list[Moment]:
    return [Moment(0, turn=turn) for turn in block.sampled_turns()]


def _lines_on(block: Block, lines: Sequence[Array]) -> Lines:
    """On the page, with the axes' labels."""
    axes = list(block.plot.on_page(block.swept(np.empty((0, 3))))[:, None])
    return lambda moment: [*(block.on_page(line, moment) for line in lines), *axes]


def _add_scale(block: Block, contours: dict[float, Array], lines: list[Array]) -> tuple[Seek, Where]:
    """Losses on a few contours, clear of the `lines`, and of the rims, where they would pass for ticks.

    Also gives where they lie.
    """
    plot, page = block.plot, block.plot.page

    def seen(sight: Sight) -> Seen:
        def on_page(points: Array) -> Array:
            return plot.on_page(block.place(points, sight.camera))

        rings = [np.where(sight.hides(ring)[:, None], np.nan, on_page(ring)) for ring in contours.values()]
        return Seen(rings, [*map(on_page, [*lines, *sight.terrain.rims]), *axes])

    axes = list(plot.on_page(block.swept(np.empty((0, 3))))[:, None])
    spots = chosen_spots(plot, list(contours), [seen(sight) for sight in block.sights()], _turns(block))
    points = np.reshape([contours[spot.loss][spot.position] for spot in spots], (-1, 3))
    reaches = np.reshape([(4 - spot.half[0], 0, spot.half[0] - 4, 0) for spot in spots], (-1, 2, 2))
    add = page.move if block.turns else page.still
    plates = add(Stroke(page.space, page.theme.paper + PLATE, SMALL * page.text_size))
    tags = [add(loss_tag(page, spot, page.theme.ink, page.theme.paper)) for spot in spots]

    def seek(moment: Moment) -> None:
        centres = plot.on_page(block.in_sight(points))
        plates.points = joined(centres[:, None] + reaches)
        for tag, spot, centre in zip(tags, spots, centres, strict=True):
            tag.baseline, tag.opacity = spot.baseline(centre), float(np.isfinite(centre).all())

    def covered(moment: Moment) -> Array:
        centres = block.on_page(points, moment)
        return np.vstack([centres, *(centres[:, None] + reaches)])

    seek(Moment(0))
    return seek, covered


def _add_starts(block: Block, drapes: dict[Track, Drape]) -> Seek:
    landmarks = [
        (DrapedDots(block, dot), np.array([drapes[track].points[0] for track in alike]))
        for dot, alike in by_start_dot(block.plot.theme, list(drapes)).items()
    ]

    def seek(moment: Moment) -> None:
        for dots, points in landmarks:
            dots.show(points)

    return seek


def _add_divergence(block: Block, drapes: dict[Track, Drape], landmarks: Where) -> list[Seek]:
    """From its verdict on, a cross where a diverging run was then, or where it had left the floor."""
    exits = []
    for track, line in drapes.items():
        verdict = track.times[min(track.before_failure, len(track.times) - 1)]
        on_floor = np.isfinite(line.points[:, 0])
        steps = line.times[on_floor & np.isin(line.times, track.times) & (line.times <= verdict)]
        leaves = track.times[track.times > steps.max(initial=0)].min(initial=verdict)
        seen = np.flatnonzero(on_floor & (line.times <= leaves))
        if track.diverged and len(seen):
            exits.append((float(verdict), line.points[seen[-1]]))
    crosses = DrapedDots(block, divergence_dot(block.plot.theme))

    def seek(moment: Moment) -> None:
        crosses.show(np.array([point for time, point in exits if moment.time >= time]).reshape(-1, 3))

    if not exits:
        return []
    time, first = min(exits, key=lambda way: way[0])
    lines = _lines_on(
        block, [*(each.points for each in drapes.values()), *(point[None] for _, point in exits)]
    )
    plot, cross = block.plot, partial(block.on_page, first[None])

    def obstacles(moment: Moment) -> list[Array]:
        return [*lines(moment), *landmarks(moment)[:, None]]

    word = add_label(plot, say("diverges"), plot.theme.alert, cross, obstacles, _turns(block), since(time))
    return [seek, *word]


def _add_paths(
    block: Block, view: View, places: dict[Track, Array], drapes: dict[Track, Drape], landmarks: Where
) -> list[Seek]:
    plot, terrain = block.plot, block.sight.terrain
    depths = depths_of(plot, {track: block.place(line.points) for track, line in drapes.items()})
    tracks = painting_order(depths)
    pens = [(track.colour, WIDTH + BORDER * depths[track]) for track in tracks]
    lines = plot.page.move(DrapedLines(block, pens))
    seeks = [_add_starts(block, drapes)]

    def place(part: Part, points: Array) -> Array:
        """An arrow that leaves the floor keeps its direction, at the height of the edge."""
        at = terrain.floor.locate(points)
        if part not in ARROWS and len(points) != 2:
            return block.place(terrain.lift(at))
        return block.place(np.c_[at, terrain.height_at(*np.nan_to_num(at).T)])

    if view.recording.explained:
        seeks += [add_working(plot, starts[0], view, place=place) for starts in by_label(view.tracks)]

    heads = [
        (DrapedDots(block, dot), [tracks.index(track) for track in alike])
        for dot, alike in by_head_dot(plot.theme, depths).items()
    ]

    def tips_of(tracks: Sequence[Track], moment: Moment) -> Array:
        return terrain.lift(np.array([track.glide(places[track], moment) for track in tracks]))

    locate_heads(plot, view.tracks, lambda starts, moment: block.on_page(tips_of(starts, moment), moment))

    def seek(moment: Moment) -> None:
        tips = tips_of(tracks, moment)
        lines.show([drapes[track] for track in tracks], moment.time, tips)
        for dots, ranks in heads:
            dots.show(tips[ranks])

    def position(track: Track, moment: Moment) -> Array:
        return block.place(drapes[track].at(moment.time), block.camera_at(moment.turn))

    bring_forward(plot)
    plane = marked_plane(plot.page, view.plane)
    stars = partial(block.on_page, terrain.lift(terrain.floor.locate(np.vstack([plane.minima, plane.dips]))))
    return [
        *seeks,
        seek,
        *add_arrivals(plot, view, stars, lambda track, now: plot.on_page(position(track, now))),
        _add_stars(block, dip_dot(plot.theme), plane.dips),  # over the heads, which would hide them
        _add_stars(block, minimum_dot(plot.theme), plane.minima),
        *_add_divergence(block, drapes, landmarks),
        *add_names(plot, view, position, landmarks),
    ]


def _ground(
    page: Page, cell: Box, title: str, view: View, key: Key, watched: Sequence[Track]
) -> tuple[Block, list[Seek], Where]:
    """Also gives the points that names must keep off."""
    plane, spec = view.plane, view.spec
    if view.name:
        spec = replace(spec, camera=spec.camera or SIDE_BY_SIDE)
    elif view.recording.dataset and not plane.fixed:
        plane = round_the_minimum(plane)
    fineness = int(np.clip(1.1 * min(cell.width, 1.5 * cell.height) * page.scale, 300, 1600))
    relief = Relief(view, plane, fineness)
    floor, unlit = relief.floor, relief.unlit
    places = {track: _places(track, view, floor) for track in watched}
    drapes = {track: drape(unlit, places[track], track.times) for track in watched}
    ends = unlit.lift(np.vstack([floor.locate(plane.minima), *(each[-1:] for each in places.values())]))
    camera = chosen_camera(spec, [(unlit, [ends, *(line.points for line in drapes.values())])])
    terrain = relief.terrain(camera, spec.orbit)
    named, unnamed = split_off_key(page, cell, landmarks_of(page, view, plane))
    block = Block(page, cell, title, [*unnamed, *key], relief.notes, [terrain], camera, spec.orbit)

    def seek(moment: Moment) -> None:
        block.show(moment.turn)

    lines = [_add_ground_line(block, outline_in(each, plane.bounds), False) for each in plane.constraints]
    shown = marked_plane(page, plane)
    if shown.valley is not None:
        lines.append(_add_ground_line(block, shown.valley, dashed=True))

    def lifted(points: Array) -> Array:
        return terrain.lift(floor.locate(points))

    block.plot.locator.minima = partial(block.on_page, lifted(plane.minima))
    marks = lifted(np.vstack([shown.minima, shown.dips]))
    drawn = [*marks[:, None], *ends[:, None], *(each.points for each in drapes.values())]
    drawn += [each.points[:1] for each in drapes.values()]
    drawn += [lifted(each.points) for each in named if not each.radius]
    named = [each._replace(points=lifted(each.points)) for each in named]
    lines += name_landmarks(block.plot, named, block.on_page, _lines_on(block, drawn), _turns(block))
    scale, labels = _add_scale(
        block, relief.contours, [*marks[:, None], *(each.points for each in drapes.values())]
    )
    swept = block.plot.on_page(block.swept(marks[np.isfinite(marks[:, 0])]))
    return block, [seek, *lines, scale], lambda moment: np.vstack([swept, labels(moment)])


def solid_ground(
    page: Page, cell: Box, title: str, view: View, key: Key, watched: Sequence[Track]
) -> tuple[Block, list[Seek]]:
    """With all that lies under the paths, and seen from where the `watched` ones show best."""
    block, seeks, _ = _ground(page, cell, title, view, key, watched)
    return block, [*seeks, _add_stars(block, dip_dot(page.theme), marked_plane(page, view.plane).dips)]


def solid_panel(page: Page, cell: Box, title: str, view: View, key: Key) -> list[Seek]:
    block, seeks, landmarks = _ground(page, cell, title, view, key, view.tracks)
    terrain = block.sight.terrain
    places = {track: _places(track, view, terrain.floor) for track in view.tracks}
    drapes = {track: drape(terrain, places[track], track.times) for track in view.tracks}
    return [*seeks, *_add_paths(block, view, places, drapes, landmarks)]
