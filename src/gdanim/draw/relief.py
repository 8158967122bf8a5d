"""A landscape in relief. The camera is fixed, so the surface is drawn once and paths are only projected."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from matplotlib.path import Path

from gdanim.dataset import Array
from gdanim.draw.contours import Contours, terrain_levels
from gdanim.draw.digits import signed
from gdanim.draw.marks import Fills, Stroke, joined
from gdanim.draw.page import SMALL, Box, Page
from gdanim.draw.plot import BARE, Key, Plot
from gdanim.draw.theme import mix
from gdanim.maths.plane import Plane, grid_points

ELEVATION = np.radians(42)
HEIGHTS = (1.0, 0.75, 0.55, 0.4, 0.3)  # of the box, whose floor is 2 by 2
AZIMUTHS = (-25.0, 25.0, -65.0, 65.0, 155.0, -155.0, 115.0, -115.0)  # in order of preference
FACETS = 64
_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]], float)


@dataclass(frozen=True)
class Camera:
    bounds: Array
    azimuth: float = AZIMUTHS[0]
    height: float = HEIGHTS[0]

    @cached_property
    def _turn(self) -> Array:
        cos, sin = np.cos(np.radians(self.azimuth)), np.sin(np.radians(self.azimuth))
        return np.array([[cos, sin], [-sin, cos]])

    def on_floor(self, points: Array) -> Array:
        return np.asarray(2 * (points - self.bounds.mean(0)) / np.ptp(self.bounds, axis=0))

    def view(self, floor: Array, heights: Array | float) -> Array:
        across, away = np.moveaxis(floor @ self._turn, -1, 0)
        return np.stack(
            [1.15 * across, away * np.sin(ELEVATION) + heights * self.height * np.cos(ELEVATION)], -1
        )

    def depth(self, floor: Array) -> Array:
        return np.asarray(floor @ self._turn[:, 1])

    def hidden(self, floor: Array, heights: Array, terrain: Array) -> Array:
        """Whether the terrain rises above the line of sight from each point."""
        distances = np.linspace(0.03, self.height / np.tan(ELEVATION), 40)
        beneath = floor[:, None] - distances[:, None] * self._turn[:, 1]
        sight = heights[:, None] + distances * np.tan(ELEVATION) / self.height
        cells = (
            np.nan_to_num((beneath + 1) / 2 * (len(terrain) - 1))
            .round()
            .clip(0, len(terrain) - 1)
            .astype(int)
        )
        ground = terrain[cells[..., 1], cells[..., 0]]
        return np.asarray(((ground > sight + 0.015) & (np.abs(beneath) <= 1).all(-1)).any(1))


def relief_plot(
    page: Page,
    cell: Box,
    title: str,
    camera: Camera,
    top: Array,
    labels: tuple[str, ...],
    key: Key,
    notes: tuple[str, ...],
) -> Plot:
    """A plot that holds the floor and the points `top`, with the floor's two near edges labelled."""
    floor = camera.view(_CORNERS, 0)
    seen = np.vstack([floor, top[np.isfinite(top).all(1)]])
    bounds = np.array([seen.min(0) - [0.1, 0.16], seen.max(0) + np.array([0.1, 0.04])])
    plot = Plot(page, cell, title, bounds, BARE, BARE, key=key, notes=notes, equal=True)
    page.still(Fills(plot.space, [(Path(floor), page.theme.tint(page.theme.rule, 0.3))], smooth=True))
    page.still(Stroke(plot.space, page.theme.rule, 1, floor))
    for axis, label in enumerate(labels if plot.box.width > 260 else ()):
        edge = min((np.eye(2)[1 - axis] * side for side in (-1, 1)), key=lambda at: float(camera.depth(at)))
        at = camera.view(edge * 1.06, 0)
        x, y = plot.on_page(at)
        low, high = (signed(f"{end:.3g}") for end in camera.bounds[:, axis])
        if camera.view(np.eye(2)[axis], 0)[0] < 0:
            low, high = high, low
        room = plot.box.right - x if at[0] > 0 else x - cell.left
        text = f"{label}: {low} to {high}"
        text = text if page.measure(text, SMALL - 1) < room else label
        page.write(
            x, y + 14, text, SMALL - 1, page.theme.muted, align="left" if at[0] > 0 else "right", room=room
        )
    return plot


class Relief:
    def __init__(self, plane: Plane, paths: Array) -> None:
        """Chooses a camera that hides little of `paths`, and flattens the relief if it must."""
        self.plane = plane
        self._xs, self._ys, self._losses = plane.grid()
        finite = self._losses[np.isfinite(self._losses)]
        self._low, self._span = finite.min(), np.ptp(finite) or 1.0
        # Steep walls would flatten the whole valley, so such a surface is raised by its logarithm.
        self.logarithmic = bool(np.median(finite) - self._low < 0.12 * self._span)
        self._knee = max(np.quantile(finite, 0.04) - self._low, 1e-9 * self._span)
        self._terrain = self._heights(self._losses)
        some = paths[:: -(-len(paths) // 150)]
        some = some[(np.abs(Camera(plane.bounds).on_floor(some)) <= 1).all(1)]
        heights = self._heights(plane.loss_at(some)) if len(some) else np.empty(0)

        def badness(camera: Camera) -> float:
            hidden = camera.hidden(camera.on_floor(some), heights, self._terrain).sum() / max(1, len(some))
            return float(hidden + 0.3 * (HEIGHTS[0] - camera.height) + 0.01 * AZIMUTHS.index(camera.azimuth))

        self.camera = min(
            (Camera(plane.bounds, *choice) for choice in product(AZIMUTHS, HEIGHTS)), key=badness
        )

    def _heights(self, losses: Array) -> Array:
        rise = np.maximum(losses - self._low, 0)
        if self.logarithmic:
            return np.asarray(np.log1p(rise / self._knee) / np.log1p(self._span / self._knee))
        return np.asarray(rise / self._span)

    def place(self, points: Array) -> Array:
        """A path lifted on to the surface. It is cut where it leaves the edge."""
        floor = self.camera.on_floor(points)
        reach = np.abs(floor).max(1, keepdims=True)
        outside = reach[:, 0] > 1 + 1e-9
        floor /= np.maximum(reach, 1)
        edge = self.plane.bounds.mean(0) + floor * np.ptp(self.plane.bounds, axis=0) / 2
        placed = self.camera.view(floor, np.minimum(self._heights(self.plane.loss_at(edge)), 1))
        placed[outside & np.append(True, outside[:-1])] = np.nan
        return placed

    def draw(self, page: Page, cell: Box, title: str, key: Key) -> Plot:
        camera, theme = self.camera, page.theme
        picked = np.unique(np.linspace(0, len(self._xs) - 1, FACETS + 1).round().astype(int))
        heights = self._terrain[np.ix_(picked, picked)]
        floor = camera.on_floor(grid_points(self._xs[picked], self._ys[picked])).reshape(*heights.shape, 2)
        seen = camera.view(floor, heights)
        notes = (*self.plane.notes, *["height on a log scale"] * self.logarithmic)
        plot = relief_plot(page, cell, title, camera, seen.reshape(-1, 2), self.plane.labels, key, notes)
        posts = np.stack([camera.view(floor, 0), seen], 2)[[0, 0, -1, -1], [0, -1, 0, -1]]
        page.still(Stroke(plot.space, theme.rule, 1, joined(posts)))

        def corners(grid: Array) -> Array:
            return np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], 2).reshape(
                -1, 4, *grid.shape[2:]
            )

        level = corners(heights)
        rise = (
            np.stack([level[:, 1] - level[:, 0], level[:, 3] - level[:, 0]], 1)
            * camera.height
            * len(picked)
            / 2
        )
        facing = (0.8 + camera.view(rise, 0) @ [0.45, 0.5]) / np.sqrt(1 + np.square(rise).sum(1))
        shade = np.clip(0.55 * level.mean(1) + 0.6 * (1 - facing.clip(0, 1)), 0, 1)
        darkest = mix(theme.summit, theme.muted, 0.3)
        palette = [mix(theme.tint(theme.summit, 0.12), darkest, share) for share in np.linspace(0, 1, 48)]
        quads, far_first = corners(seen), np.argsort(-camera.depth(corners(floor).mean(1)))
        facets = [(Path(quads[at]), palette[round(47 * shade[at])]) for at in far_first if shade[at] >= 0]
        page.still(Fills(plot.space, facets))

        contours, pieces = Contours(self._xs, self._ys, self._losses), []
        for loss in terrain_levels(self._losses):
            ring = camera.on_floor(contours.lines([loss]))
            height = np.full(len(ring), self._heights(loss))
            ring[camera.hidden(ring, height, self._terrain)] = np.nan
            pieces.append(camera.view(ring, height))
        solid = np.dstack([floor, heights])
        rim = np.vstack([solid[0], solid[:, -1], solid[-1, ::-1], solid[::-1, 0]])
        rim[camera.hidden(rim[:, :2], rim[:, 2], self._terrain)] = np.nan
        page.still(
            Stroke(plot.space, theme.tint(theme.muted, 0.62), 0.6, np.vstack([np.empty((0, 2)), *pieces]))
        )
        page.still(Stroke(plot.space, theme.tint(theme.muted, 0.7), 1.1, camera.view(rim[:, :2], rim[:, 2])))
        return plot
