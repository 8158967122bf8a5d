"""A fixed camera above a square floor, and the plot that frames what it sees."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.path import Path

from gdanim.arrays import Array
from gdanim.draw.kit.digits import signed
from gdanim.draw.kit.marks import Fills, Stroke
from gdanim.draw.kit.page import SMALL, Box, Page
from gdanim.draw.kit.plot import BARE, Key, Plot

ELEVATION = np.radians(42)
HEIGHTS = (1.0, 0.75, 0.55, 0.4, 0.3)  # of the box, whose floor is 2 by 2
AZIMUTHS = (-25.0, 25.0, -65.0, 65.0, 155.0, -155.0, 115.0, -115.0)  # in order of preference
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
