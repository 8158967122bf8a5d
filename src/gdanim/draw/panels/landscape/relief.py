"""A landscape in relief. The camera is fixed, so the surface is drawn once and paths are only projected."""

from itertools import product

import numpy as np
from matplotlib.path import Path

from gdanim.arrays import Array, grid_points, thinned
from gdanim.draw.kit.camera import AZIMUTHS, HEIGHTS, Camera, relief_plot
from gdanim.draw.kit.contours import Contours, terrain_levels
from gdanim.draw.kit.marks import Fills, Stroke, joined
from gdanim.draw.kit.page import Box, Page
from gdanim.draw.kit.plot import Key, Plot
from gdanim.draw.kit.theme import Theme, mix
from gdanim.recording.plane import Plane

FACETS, SHADES = 64, 48


def _corners(grid: Array) -> Array:
    """The four corners of each cell, in order round it."""
    corners = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], 2)
    return corners.reshape(-1, 4, *grid.shape[2:])


def _rim(grid: Array) -> Array:
    return np.concatenate([grid[0], grid[:, -1], grid[-1, ::-1], grid[::-1, 0]])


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
        some = thinned(paths, 150)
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
        camera = self.camera
        picked = np.unique(np.linspace(0, len(self._xs) - 1, FACETS + 1).round().astype(int))
        heights = self._terrain[np.ix_(picked, picked)]
        floor = camera.on_floor(grid_points(self._xs[picked], self._ys[picked])).reshape(*heights.shape, 2)
        seen = camera.view(floor, heights)
        notes = self.plane.notes
        if self.logarithmic:
            notes += ("height on a log scale",)
        plot = relief_plot(page, cell, title, camera, seen.reshape(-1, 2), self.plane.labels, key, notes)

        theme = page.theme
        posts = np.stack([camera.view(floor, 0), seen], 2)[[0, 0, -1, -1], [0, -1, 0, -1]]
        page.still(Stroke(plot.space, theme.rule, 1, joined(posts)))
        page.still(Fills(plot.space, self._facets(floor, heights, theme)))
        contours = Contours(self._xs, self._ys, self._losses)
        for loss in terrain_levels(self._losses):
            ring = camera.on_floor(contours.lines([loss]))
            in_sight = self._unhidden(ring, np.full(len(ring), self._heights(loss)))
            page.still(Stroke(plot.space, theme.tint(theme.muted, 0.62), 0.6, in_sight))
        page.still(
            Stroke(plot.space, theme.tint(theme.muted, 0.7), 1.1, self._unhidden(_rim(floor), _rim(heights)))
        )
        return plot

    def _unhidden(self, floor: Array, heights: Array) -> Array:
        hidden = self.camera.hidden(floor, heights, self._terrain)
        return np.where(hidden[:, None], np.nan, self.camera.view(floor, heights))

    def _facets(self, floor: Array, heights: Array, theme: Theme) -> list[tuple[Path, str]]:
        """From far to near, darker where high or turned away from a light at the viewer's shoulder."""
        camera, level = self.camera, _corners(heights)
        slope = (level[:, [1, 3]] - level[:, :1]) * camera.height * len(heights) / 2
        facing = (0.8 + camera.view(slope, 0) @ [0.45, 0.5]) / np.sqrt(1 + np.square(slope).sum(1))
        shade = np.clip(0.55 * level.mean(1) + 0.6 * (1 - facing.clip(0, 1)), 0, 1)
        lightest, darkest = theme.tint(theme.summit, 0.12), mix(theme.summit, theme.muted, 0.3)
        palette = [mix(lightest, darkest, step / SHADES) for step in range(SHADES + 1)]
        quads = _corners(camera.view(floor, heights))
        far_first = np.argsort(-camera.depth(_corners(floor).mean(1)))
        return [(Path(quads[at]), palette[round(SHADES * shade[at])]) for at in far_first if shade[at] >= 0]
