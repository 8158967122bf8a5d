"""A Block: a plot that shows a terrain as a solid block, from a camera that may orbit it.

Contours, outlines and paths are stroked over the ground's image, as within it they would shimmer.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from gdanim.core.arrays import Array
from gdanim.core.moment import Moment
from gdanim.draw.kit.marks.marks import Fills, Mark, Space, Stroke, joined, packed
from gdanim.draw.kit.marks.theme import Theme, mix
from gdanim.draw.kit.page.page import Box, Page
from gdanim.draw.kit.page.plot import BARE, Key, Plot
from gdanim.draw.kit.terrain.camera import Camera
from gdanim.draw.kit.terrain.floor_axes import TICK, FloorAxes, Labels
from gdanim.draw.kit.terrain.sight import Sight
from gdanim.draw.kit.terrain.terrain import Terrain, palette

PLINTH = 0.07  # the height of the lowest ground
MARGIN = 6  # points
COARSE = 8  # points: covered places closer than this count as one
GAP = np.full((1, 3), np.nan)


class Ground(Mark):
    """The terrain's colours, as an image on paper. It must be the lowest mark of its panel."""

    is_ground = True
    sight: Sight

    def __init__(self, space: Space, theme: Theme) -> None:
        super().__init__(space)
        self._palette = palette(theme)
        self._paper = packed(theme.paper)[0]

    def _at_size(self, size: Sequence[int]) -> Sight:
        sight = self.sight
        if tuple(size) == sight.size:
            return sight
        return Sight(sight.terrain, sight.camera, sight.window, size, size[1])

    def paint(self, renderer: RendererBase) -> None:
        corners = self.space.transform.transform([[0, 0], [1, 1]])
        if isinstance(renderer, RendererAgg):
            (left, bottom), (right, top) = corners.round().astype(int)
            sight = self._at_size((right - left, top - bottom))
            # Straight into the frame: draw_image would take as long again to blend what is opaque.
            frame = np.asarray(renderer.buffer_rgba()).view(np.uint32)[::-1, :, 0]
            frame[bottom:top, left:right][:, sight.columns] = sight.pixels(self._palette, self._paper)
        elif renderer.option_scale_image():
            size = np.minimum(2 * np.array(self.sight.size), 2400)
            sight, image = self._at_size(size.tolist()), np.full(size[::-1], self._paper)
            image[:, sight.columns] = sight.pixels(self._palette, self._paper)
            pen, stretch = renderer.new_gc(), Affine2D().scale(*(corners[1] - corners[0]))
            renderer.draw_image(pen, *corners[0], image[..., None].view(np.uint8), stretch)  # type: ignore[call-arg]
            pen.restore()


class Block:
    sight: Sight

    def __init__(
        self,
        page: Page,
        cell: Box,
        title: str,
        key: Key,
        notes: Sequence[str],
        terrains: Sequence[Terrain],
        camera: Camera,
        orbit: float,
    ) -> None:
        """Give several `terrains` if the ground will change. The view is fitted once, to all of them."""
        self.plot = plot = Plot(
            page, cell, title, np.array([[0.0, 0], [1, 1]]), BARE, BARE, key=key, notes=notes
        )
        self._start, self._orbit, self._theme = camera, orbit, page.theme
        self._points = np.array([plot.box.width, plot.box.height])
        floor = terrains[0].floor
        room = min(0.6 * plot.box.width, 0.8 * plot.box.height)
        self._axes = FloorAxes(page, floor if room > 190 else replace(floor, labels=()), room)
        self._fit(terrains)

        moves, theme = bool(orbit) or len(terrains) > 1, page.theme
        self.turns = bool(orbit)
        self._size = (self._points * page.scale).round().astype(int).tolist()
        self._samples = round(self._size[1] * (0.36 if moves else 1.5)) + 8
        add, space = page.move if moves else page.still, plot.space
        self._ground = add(Ground(space, theme))
        self._walls = add(Fills(space, smooth=True))
        self._contours = add(Stroke(space, "#ffffff55" if theme.dark else "#1c243355", 1.1))
        self._outline = add(Stroke(space, mix(theme.muted, theme.paper, 0.45), 1.2))
        self._ticks = add(Stroke(space, theme.muted, 1))
        self._labels = add(Labels(plot.loose_space, self._axes.labels))
        self._draw(terrains[0], camera)
        plot.locator.points = partial(self.locate_on, terrains[0])

    def _fit(self, terrains: Sequence[Terrain]) -> None:
        """The largest scale at which the block and its labels stay in the plot all along the orbit."""
        solid = [terrains[0].floor.corners]
        for terrain in terrains:
            solid += [terrain.rims.reshape(-1, 3), terrain.mesh[::2, ::2].reshape(-1, 3)]
        points, anchors, offsets = np.vstack(solid), [], []
        for camera in self._start.along(self._orbit, 3):
            seen = np.ascontiguousarray(camera.view(points).T)
            labels = self._axes.place_labels(camera)
            anchors += [np.array([seen.min(1), seen.max(1)]), labels.anchors, labels.anchors]
            offsets += [np.zeros((2, 2)), labels.offsets - labels.halves, labels.offsets + labels.halves]
        anchor, offset = np.vstack(anchors), np.vstack(offsets)
        scale = (self._points / np.ptp(anchor, axis=0)).min()
        for _ in range(12):  # labels do not shrink with the block, so the scale is approached by steps
            scale *= ((self._points - 2 * MARGIN) / np.ptp(anchor * scale + offset, axis=0)).min()
        taken = anchor + offset / scale
        self._window = (taken.min(0) + taken.max(0)) / 2 + np.outer([-0.5, 0.5], self._points / scale)
        self._span = self._points / scale

    def _in_plot(self, seen: Array) -> Array:
        return np.asarray((seen - self._window[0]) / self._span)

    def camera_at(self, turn: float) -> Camera:
        return self._start.turned(turn * self._orbit)

    def place(self, points: Array, camera: Camera | None = None) -> Array:
        """Points with heights to points of the plot, by the camera on show unless another is given."""
        return self._in_plot((camera or self.sight.camera).view(points))

    def on_page(self, points: Array, moment: Moment) -> Array:
        """Points with heights, as that moment's camera sees them, or would if no hill were in the way."""
        return self.plot.on_page(self.place(points, self.camera_at(moment.turn)))

    def locate_on(self, terrain: Terrain, points: Array, moment: Moment) -> Array:
        """The same for points X, Y of the floor's axes, which lie on that ground."""
        return self.on_page(terrain.lift(terrain.floor.locate(points)), moment)

    def in_sight(self, points: Array) -> Array:
        """As `place`, with NaN for those that are hidden."""
        placed = self.place(points)
        placed[self.sight.hides(points)] = np.nan
        return placed

    def sampled_turns(self) -> list[float]:
        """A few shares of the orbit, which stand for all of it."""
        count = int(np.clip(abs(self._orbit) // 20, 2, 9)) if self._orbit else 1
        return list(np.linspace(0, 1, count))

    def sights(self) -> list[Sight]:
        """From a few places along the orbit, in less detail."""
        if not self._orbit:
            return [self.sight]
        cameras = map(self.camera_at, self.sampled_turns())
        return [Sight(self.sight.terrain, camera, self._window, (200, 200), 150) for camera in cameras]

    def swept(self, landmarks: Array) -> Array:
        """Points of the plot that the axes' labels, or the landmarks, cover at some time."""
        across = np.linspace(-1, 1, 5)[:, None, None] * self._axes.halves[:, :1]
        covered = []
        for camera in self._start.along(self._orbit, 6):
            labels = self._axes.place_labels(camera)
            covered += [self.place(landmarks, camera) * self._points]
            covered += list(
                self._in_plot(labels.anchors) * self._points + labels.offsets + across * labels.baselines
            )
        return np.asarray(np.unique((np.vstack(covered) / COARSE).round(), axis=0) * COARSE / self._points)

    def show(self, turn: float, terrain: Terrain | None = None) -> None:
        camera, terrain = self.camera_at(turn), terrain or self.sight.terrain
        if camera != self.sight.camera or terrain is not self.sight.terrain:
            self._draw(terrain, camera)

    def _draw(self, terrain: Terrain, camera: Camera) -> None:
        self.sight = self._ground.sight = Sight(terrain, camera, self._window, self._size, self._samples)
        self._walls.regions = self._near_walls(terrain, camera)
        self._contours.points = self.in_sight(terrain.contours)
        self._outline.points = self.in_sight(np.vstack([*terrain.rims, GAP, terrain.brows(camera)]))
        labels = self._axes.place_labels(camera)
        anchors, outwards = self._in_plot(labels.anchors), labels.outwards
        self._labels.points = anchors + labels.offsets / self._points
        strengths = self._axes.strengths(
            camera, labels, self._labels.points * self._points, fading=bool(self._orbit)
        )
        self._labels.strengths, self._labels.baselines = strengths, labels.baselines
        ticks = np.stack([anchors, anchors + TICK * strengths[:, None] * outwards / self._points], 1)
        self._ticks.points = joined(ticks[self._axes.are_ticks & (strengths > 0)])

    def _near_walls(self, terrain: Terrain, camera: Camera) -> list[tuple[Path, str]]:
        walls = []
        for rim, normal in zip(terrain.rims, np.array([[0, -1], [1, 0], [0, 1], [-1, 0]]), strict=True):
            facing = normal @ camera.towards
            if facing > 0:
                wall = self.place(np.vstack([rim, rim[[-1, 0]] * [1, 1, 0]]))
                walls.append((Path(wall), self._theme.tint(self._theme.muted, 0.2 - 0.13 * facing)))
        return walls
