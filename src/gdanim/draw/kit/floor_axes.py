"""Ticks and names on the two near edges of a floor. As the camera turns they glide, and fade in and out."""

from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from gdanim.arrays import Array
from gdanim.draw.kit.camera import Camera, Floor
from gdanim.draw.kit.digits import linear_ticks
from gdanim.draw.kit.marks import NOWHERE, Mark, Space, rgba
from gdanim.draw.kit.page import BODY, SMALL, Page

TICK, GAP = 5, 5  # points
LEADING = 1.1
EDGE_ON = 0.1  # radians: an edge's labels fade within this of its turning out of sight


class Label(NamedTuple):
    lines: list[tuple[str, float]]  # with their widths in points
    font: FontProperties
    colour: str


@lru_cache(256)
def _outline(text: str, font: FontProperties) -> Path:
    vertices, codes = text_to_path.get_text_path(font, text)
    return Path(np.reshape(vertices, (-1, 2)) * font.get_size() / text_to_path.FONT_SCALE, codes)


class Labels(Mark):
    """Text centred on points. Agg is given outlines, as it sets text on whole pixels, where it judders."""

    def __init__(self, space: Space, labels: list[Label]) -> None:
        super().__init__(space)
        self.labels, self.points, self.strengths = labels, NOWHERE, np.empty(0)

    def paint(self, renderer: RendererBase) -> None:
        scale = cast(float, renderer.points_to_pixels(1.0))
        pen = self.pen(renderer, "none", 0)
        centres = self.space.transform.transform(self.points)
        for label, centre, strength in zip(self.labels, centres, self.strengths, strict=True):
            if not strength:
                continue
            colour, size = (*rgba(label.colour)[:3], strength), label.font.get_size()
            for row, (text, width) in enumerate(label.lines):
                below = (row - (len(label.lines) - 1) / 2) * LEADING + 0.36
                x, y = centre - scale * np.array([width / 2, below * size])
                if isinstance(renderer, RendererAgg):
                    there = Affine2D.from_values(scale, 0, 0, scale, x, y)
                    renderer.draw_path(pen, _outline(text, label.font), there, colour)
                else:
                    pen.set_foreground(colour, isRGBA=True)
                    pen.set_alpha(strength)
                    y = renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y
                    renderer.draw_text(pen, x, y, text, label.font, 0)
        pen.restore()


def _wrapped(page: Page, name: str, room: float) -> list[str]:
    """On two lines at most."""
    first, *rest = page.paragraph(name, BODY, room)
    return [first, page.shorten(" ".join(rest), BODY, room)] if rest else [first]


class FloorAxes:
    def __init__(self, page: Page, floor: Floor, room: float) -> None:
        """`room` is about how many points long a side of the floor will be."""
        self._floor = floor
        self.labels: list[Label] = []
        axes, places, are_ticks, sizes = [], [], [], []
        for axis, name in enumerate(floor.labels):
            low, high = floor.bounds[:, axis]
            ticks = linear_ticks(low, high, int(np.clip(room * floor.half[axis] // 60, 3, 6)))
            # Where labels would meet, the earlier stays, so a crowded axis keeps every other tick.
            named = [((low + high) / 2, name), *ticks[::2], *ticks[1::2]]
            for order, (value, text) in enumerate(named):
                size, colour = (SMALL, page.theme.muted) if order else (BODY, page.theme.ink)
                texts = [text] if order else _wrapped(page, text, max(0.45 * room, 140))
                widths = [page.measure(each, size) for each in texts]
                lines = [(each, width * page.text_size) for each, width in zip(texts, widths, strict=True)]
                self.labels.append(Label(lines, page.font(size, False), colour))
                sizes.append((max(widths), size * (1 + LEADING * (len(texts) - 1))))
                axes.append(axis)
                places.append(floor.locate(np.array([value, value]))[axis])
                are_ticks.append(order > 0)
        self._axes, self._places = np.array(axes, int), np.array(places)
        self.are_ticks = np.array(are_ticks, bool)
        self.halves = np.reshape(sizes, (-1, 2)) / 2

    def lay_out(self, camera: Camera) -> tuple[Array, Array, Array]:
        """For each label: its point on the edge as seen, the way outwards, and its offset in points."""
        along, sideways = np.eye(3)[self._axes], np.eye(3)[1 - self._axes]
        out = sideways * np.append(np.where(camera.towards > 1e-9, 1, -1), 0)
        anchors = camera.view(along * self._places[:, None] + out * np.append(self._floor.half, 0))
        outwards = camera.view(along)[:, ::-1] * [1, -1]  # at right angles to the edge
        outwards *= np.sign((outwards * camera.view(out)).sum(1, keepdims=True))
        outwards /= np.linalg.norm(outwards, axis=1, keepdims=True)
        depths = (np.abs(outwards) * self.halves).sum(1)
        distances = TICK + GAP + depths
        for name in np.flatnonzero(~self.are_ticks):
            distances[name] += GAP + 2 * depths[self.are_ticks & (self._axes == self._axes[name])].max(
                initial=0
            )
        return anchors, outwards, outwards * distances[:, None]

    def strengths(self, camera: Camera, centres: Array, fading: bool) -> Array:
        """How strongly each label shows, from 0 to 1. `centres` are in points."""
        apart = (np.abs(centres[:, None] - centres) - self.halves[:, None] - self.halves).max(
            2, initial=-np.inf
        )
        if fading:
            clear, strengths = (apart / GAP).clip(0, 1), np.abs(camera.towards[1 - self._axes]) / EDGE_ON
        else:
            clear, strengths = (apart > 2).astype(float), np.ones(len(centres))
        strengths = strengths.clip(0, 1)
        for earlier in range(len(centres)):
            pressure = min(1, 5 * strengths[earlier])
            strengths[earlier + 1 :] *= 1 - pressure * (1 - clear[earlier, earlier + 1 :])
        return np.asarray(strengths.round(2))
