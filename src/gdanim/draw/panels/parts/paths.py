"""What the flat panels share: a growing trail for each run, and a marker that glides at its head."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gdanim.core.arrays import Array
from gdanim.core.moment import Moment
from gdanim.draw.kit.marks.marks import NOWHERE, Dot, Dots
from gdanim.draw.kit.marks.theme import Theme
from gdanim.draw.kit.marks.trails import Trail, Trails
from gdanim.draw.kit.page.page import Seek
from gdanim.draw.kit.page.plot import Plot
from gdanim.draw.panels.parts.labels import add_label, at, since
from gdanim.draw.panels.parts.tracks import Track, View, by_label
from gdanim.languages import say

Clock = Callable[[Any], Any]  # stretches times as the plot does, so that a head keeps to its axis
Paths = Mapping[Track, Array]

FEW_STEPS = 100
WIDTH, BORDER = 3.2, 3.6  # a path under another is wider by the border
THIN = 2.2  # for a path whose long steps keep crossing each other
MOST_CROSSES_NAMED, ONE_CROSS = 3, 60  # crosses within so many points share a word
ALIKE = 0.6  # the share of a path that may lie under another before it counts as hidden


def divergence_dot(theme: Theme) -> Dot:
    return Dot("X", 17, theme.alert, theme.paper, 1.5)


def _along(plot: Plot, points: Array, count: int) -> Array:
    """Places on the page, evenly spread along the part of a path that is in view."""
    seen = np.isfinite(plot.masked(points)[:, 0])
    seen[1:] |= seen[:-1] & np.isfinite(points[1:]).all(1)  # with the step that leaves it
    places = plot.on_page(plot.near(points[seen]).reshape(-1, 2))
    if not len(places):
        return places
    lengths = np.append(0, np.linalg.norm(np.diff(places, axis=0), axis=1).cumsum())
    stops = np.linspace(0, lengths[-1], count)
    return np.stack([np.interp(stops, lengths, side) for side in places.T], 1)


def beaded(plot: Plot, track: Track, points: Array) -> Trail:
    """A curve as evenly spaced dots. Dashes would start afresh with each piece of a trail."""
    lengths = np.append(0, np.linalg.norm(np.diff(plot.on_page(plot.near(points)), axis=0), axis=1).cumsum())
    stops = np.linspace(0, lengths[-1], int(np.clip(lengths[-1] / 9, 2, 600)))
    beads = np.stack([np.interp(stops, lengths, side) for side in plot.near(points).T], 1)
    return Trail(
        np.append(0, np.interp(stops[1:], lengths, track.times)), beads, track.colour, 0, dotted=True
    )


def depths_of(plot: Plot, paths: Paths) -> dict[Track, int]:
    """For each path, how many layers of others run along the top of it."""
    depths = dict.fromkeys(paths, 0)
    smooth = [track for track in paths if not track.shakes and track.failure is None]
    if len(by_label(list(paths))) < len(paths):
        return depths  # starts that merge are one run's, and may lie as they fall
    few = {track: _along(plot, paths[track], 30) for track in smooth}
    many = {track: _along(plot, paths[track], 400) for track in smooth}

    def hides(upper: Track, lower: Track) -> bool:
        if not len(few[lower]) or not len(many[upper]):
            return False
        gaps = np.square(few[lower][:, None] - many[upper]).sum(2).min(1)
        return bool((gaps < (0.7 * WIDTH) ** 2).mean() > ALIKE)

    for rank in reversed(range(len(smooth))):
        track = smooth[rank]
        above = [other for other in smooth[rank + 1 :] if hides(other, track) or hides(track, other)]
        depths[track] = max((depths[other] + 1 for other in above), default=0)
    return depths


def painting_order(depths: Mapping[Track, int]) -> list[Track]:
    """A thicket of noise, or of divergence, must not hide a smooth path."""
    return sorted(depths, key=lambda track: (track.failure is None, not track.shakes, -depths[track]))


def cut_when_gone(points: Array, in_view: Array, track: Track, view: View) -> Array:
    """Once a failed run has left the view, it would only scribble over the others."""
    if track.failure is None or len(view.tracks) == 1:
        return points
    gone = ~in_view & (np.arange(len(points)) >= track.before_failure)
    return np.where(np.cumsum(gone)[:, None] > 2, np.nan, points)


def add_trails(
    plot: Plot,
    view: View,
    paths: Paths,
    dotted: bool = False,
    beneath: Sequence[Trail] = (),
    clock: Clock = np.asarray,
) -> Seek:
    depths = depths_of(plot, paths)
    order = painting_order(depths)
    lines = {
        track: Trail(
            clock(track.times),
            plot.near(paths[track]),
            track.colour,
            THIN if track.gradient_noise else WIDTH + BORDER * depths[track],
            dotted and track.steps[-1] <= FEW_STEPS and len(paths) <= 10 and not depths[track],
        )
        for track in order
    }
    # Kept pieces lie in the order of time. What must stay on top of a wider path is drawn afresh.
    deepest = max(depths.values())
    on_top = [
        track for track in order if not track.shakes and track.failure is None and depths[track] < deepest
    ]
    kept = [lines[track] for track in order if track not in on_top]
    frame_times = clock(np.array([moment.time for moment in view.moments])).tolist()
    if view.spec.ground == "batch" and dotted:  # kept pixels would hold the ground of an earlier step
        frame_times = []
    layers = [
        plot.page.move(
            Trails(
                plot.space,
                [*(replace(each, times=clock(each.times)) for each in beneath), *kept],
                frame_times,
            )
        ),
        plot.page.move(Trails(plot.space, [lines[track] for track in on_top])),
    ]

    def seek(moment: Moment) -> None:
        for layer in layers:
            layer.time = float(clock(moment.time))

    return seek


def locate_heads(
    plot: Plot, tracks: Sequence[Track], on_page: Callable[[Sequence[Track], Moment], Array]
) -> None:
    plot.locator.heads |= {starts[0].label: partial(on_page, starts) for starts in by_label(tracks)}


def start_dot(theme: Theme, colour: str) -> Dot:
    return Dot("o", 11, theme.paper, colour, 2)


def by_start_dot(theme: Theme, tracks: Sequence[Track]) -> dict[Dot, list[Track]]:
    """A start that all the runs share has none of their colours."""
    is_shared = len(tracks) > 1 and len({track.thetas[0].tobytes() for track in tracks}) == 1
    alike: dict[Dot, list[Track]] = {}
    for track in tracks:
        alike.setdefault(start_dot(theme, theme.ink if is_shared else track.colour), []).append(track)
    return alike


def by_head_dot(theme: Theme, depths: Mapping[Track, int]) -> dict[Dot, list[Track]]:
    """A head under another is larger, like its path, and comes first."""
    alike: dict[Dot, list[Track]] = {}
    for track in sorted(depths, key=lambda track: -depths[track]):
        head = track.head(theme)
        alike.setdefault(replace(head, size=head.size + 1.5 * BORDER * depths[track]), []).append(track)
    return alike


def add_heads(plot: Plot, paths: Paths, clock: Clock = np.asarray) -> Seek:
    alike = by_head_dot(plot.theme, depths_of(plot, paths))
    heads = [(plot.page.move(Dots(plot.loose_space, dot)), tracks) for dot, tracks in alike.items()]
    everywhere_in_view = all(np.isfinite(plot.masked(points)).all() for points in paths.values())

    lines = {track: Trail(clock(track.times), points, track.colour, WIDTH) for track, points in paths.items()}

    def tips(tracks: Sequence[Track], moment: Moment) -> Array:
        time = float(clock(moment.time))
        points = np.array([lines[track].tip(time) for track in tracks])
        return points if everywhere_in_view else plot.masked(points)

    def seek(moment: Moment) -> None:
        for dots, tracks in heads:
            dots.points = tips(tracks, moment)

    locate_heads(plot, list(paths), lambda tracks, moment: plot.on_page(tips(tracks, moment)))
    return seek


def way_out(plot: Plot, track: Track, points: Array) -> tuple[float, Array] | None:
    """The time of a run's verdict, and its place then, or where it last left the view."""
    last = min(track.before_failure, len(points) - 1)
    time, inside = float(track.times[last]), np.isfinite(plot.masked(points[: last + 1])[:, 0])
    if inside[last]:
        return time, points[last]
    if not inside.any():
        return None
    before = int(np.flatnonzero(inside)[-1])
    move = plot.near(points[before + 1]) - points[before]
    edges = np.where(move > 0, plot.bounds[1], plot.bounds[0])
    return time, points[before] + np.nanmin(np.abs((edges - points[before]) / move)) * move


def ways_out(plot: Plot, paths: Paths) -> list[tuple[float, Array]]:
    """Of the runs that diverge, the earliest first."""
    ways = (way_out(plot, track, points) for track, points in paths.items() if track.diverged)
    return sorted(filter(None, ways), key=lambda way: way[0])


def add_crosses(plot: Plot, exits: Sequence[tuple[float, Array]]) -> Seek:
    crosses = plot.page.move(Dots(plot.loose_space, divergence_dot(plot.theme)))

    def seek(moment: Moment) -> None:
        crosses.points = np.array([place for time, place in exits if moment.time >= time] or NOWHERE)

    return seek


def add_divergence(plot: Plot, paths: Paths, obstacles: Sequence[Array] = ()) -> list[Seek]:
    """A cross and a word, from the time of the verdict. The word avoids the page's `obstacles`."""
    exits = ways_out(plot, paths)
    if not exits:
        return []
    spots = plot.on_page(np.array([place for _, place in exits]))
    lines = [plot.on_page(plot.near(points)) for points in paths.values()]
    lines += [*(line[-1:] for line in lines), *spots[:, None], *obstacles]
    seeks, named = [add_crosses(plot, exits)], NOWHERE
    for (time, _), spot in zip(exits, spots[:, None], strict=True):
        if len(named) < MOST_CROSSES_NAMED and (np.hypot(*(named - spot).T) > ONE_CROSS).all():
            named = np.vstack([named, spot])

            seeks += add_label(plot, say("diverges"), plot.theme.alert, at(spot), at(lines), when=since(time))
    return seeks
