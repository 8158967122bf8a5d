"""Classes and levels named on their clouds. Each name has one clear spot for the whole clip."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gdanim.core.arrays import Array
from gdanim.core.moment import Moment
from gdanim.draw.kit.marks.marks import Dot
from gdanim.draw.kit.page.page import BODY, LARGE, SMALL, Box, Page
from gdanim.draw.kit.page.placer import Ink, Placer
from gdanim.draw.kit.page.plot import LINE, Key, Plot
from gdanim.draw.panels.parts.tracks import Track

Lines = Callable[[Track, Moment], Array]  # points all along what a run draws, in the plot's units

MOST_NAMES = 6
PITCH = 12  # between the spots that are tried
USUAL_GAP, WIDEST_GAP = 18, 60  # from a name to the nearest of its rows
NEIGHBOURS = 3  # so many of its own rows must be nearer to a name than any other row is


class Cloud(NamedTuple):
    dot: Dot  # for the key
    name: str
    points: Array


def _gaps(xs: Array, ys: Array, half: Array, points: Array) -> Array:
    """From the edge of a name at each node of a grid, to each point."""
    across, up = (
        np.square((np.abs(nodes[:, None] - points[:, at]) - half[at]).clip(0), dtype=np.float32)
        for at, nodes in enumerate((xs, ys))
    )
    return np.asarray(np.sqrt(across[:, None] + up).reshape(-1, len(points)))


class CloudNames:
    """All of them on their clouds, or all in the key.

    The key sets a plot's size, so they are planned beforehand, on the least area that the plot may have.
    """

    def __init__(
        self,
        page: Page,
        cell: Box,
        bounds: Array,
        clouds: Sequence[Cloud],
        tracks: Sequence[Track],
        lines: Lines,
        notes: Sequence[str],
        radius: float,
    ) -> None:
        """`radius` is that of the largest mark on a row."""
        self._page, self._bounds, self._radius = page, bounds, radius / page.text_size
        self._clouds = [] if "names" in page.hidden else clouds
        self._area = Box(0, 0, cell.width - 90, cell.height - 80 - LINE * len(notes))
        self._size = LARGE if cell.width > 600 and len(clouds) <= 3 else BODY if cell.width > 400 else SMALL
        self._spots: list[Array] = []
        if 0 < len(self._clouds) <= MOST_NAMES and min(self._area[2:]) > 4 * self._size:
            self._spots = self._plan(tracks, lines)

    def _scaled(self, points: Array) -> Array:
        return np.asarray((points - self._bounds[0]) / np.ptp(self._bounds, axis=0) * self._area[2:])

    def _inks(self, tracks: Sequence[Track], lines: Lines) -> list[Ink]:
        """At a few times, from the start to the end."""
        inks = []
        for share in (0.02, 0.05, 0.1, 0.25, 0.5, 1):
            drawn = [
                lines(track, track.moment_of(int(share * (track.before_failure - 1)))) for track in tracks
            ]
            inks.append(Ink(self._area, self._scaled(np.vstack(drawn))))
        return inks

    def _plan(self, tracks: Sequence[Track], lines: Lines) -> list[Array]:
        area, placer, inks = self._area, Placer(self._area), self._inks(tracks, lines)
        points = self._scaled(np.vstack([cloud.points for cloud in self._clouds]))
        owners = np.repeat(range(len(self._clouds)), [len(cloud.points) for cloud in self._clouds])
        spots = []
        for index, cloud in enumerate(self._clouds):
            half = np.array([self._page.live_extent(cloud.name, self._size).width / 2, 0.55 * self._size])
            xs, ys = (np.arange(half[at] + 6, area[2 + at] - half[at] - 6, PITCH) for at in (0, 1))
            own = owners == index
            if not len(xs) or not own.any():
                return []
            centres = np.column_stack([xs.repeat(len(ys)), np.tile(ys, len(xs))])
            gaps = _gaps(xs, ys, half, points)
            nearest, rival = gaps[:, own].min(1), gaps[:, ~own].min(1, initial=np.inf)
            fit = (
                (nearest > self._radius + 3) & (nearest < self._radius + WIDEST_GAP) & (rival > nearest + 10)
            )
            fit &= (gaps[:, own] < rival[:, None]).sum(1) >= min(NEIGHBOURS, own.sum())
            crossed = np.array([ink.under(centres, half + 6) > 0 for ink in inks])
            middle = np.median(points[own], 0)
            parted = inks[-1].under(np.linspace(centres, middle, 16), np.full(2, 8)).any(0)  # by a boundary
            costs = (
                np.abs(nearest - USUAL_GAP)
                + 0.3 * np.hypot(*(centres - middle).T)
                + 0.5 * (60 - rival).clip(0)
                + 150 * parted
                + 40 * crossed.sum(0)
            )
            best = placer.choose(centres, half + 4, np.where(fit & ~crossed[-1], costs, np.inf))
            if best is None:
                return []
            spots.append(self._bounds[0] + centres[best] / area[2:] * np.ptp(self._bounds, axis=0))
        return spots

    def keep_to_key(self) -> None:
        self._spots = []

    @property
    def key(self) -> Key:
        return [] if self._spots else [(cloud.dot, cloud.name) for cloud in self._clouds]

    def add_to(self, plot: Plot) -> None:
        for cloud, spot in zip(self._clouds, self._spots, strict=False):
            (x, y), colour = plot.on_page(spot), plot.theme.legible(cloud.dot.fill or plot.theme.ink)
            plot.page.live_text(x, y + self._size / 3, self._size, colour, "center").text = cloud.name


def along(xs: Array, curves: Array) -> Array:
    """Points all along curves over `xs`, however steep."""
    points = np.stack(np.broadcast_arrays(xs, np.atleast_2d(curves)), -1)
    return np.linspace(points[:, :-1], points[:, 1:], 6).reshape(-1, 2)
