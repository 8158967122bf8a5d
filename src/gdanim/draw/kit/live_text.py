"""Text that changes from frame to frame. It is monospaced, so digits keep their places."""

import math
import unicodedata
from functools import lru_cache

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties

from gdanim.arrays import Array
from gdanim.draw.kit.fonts import MONO
from gdanim.draw.kit.marks import Mark, Space, rgba

ADVANCE = 0.602  # of the font size


def cells(text: str) -> int:
    """The width of changing text, in which an East Asian wide character takes two cells."""
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in text)


@lru_cache(4096)
def _glyph(character: str, advance: int, colour: str) -> Array:
    """One cell as RGBA, bottom row first. Matplotlib would lay out and rasterise the whole line anew."""
    size = advance / ADVANCE
    descent = math.ceil(0.3 * size)
    cell = RendererAgg(advance, math.ceil(size) + descent, 72)
    pen = cell.new_gc()
    pen.set_foreground(rgba(colour), isRGBA=True)
    cell.draw_text(pen, 0, math.ceil(size), character, FontProperties(family=MONO, size=size), 0)
    return np.array(cell.buffer_rgba())[::-1]


@lru_cache(64)
def _line(text: str, advance: int, colour: str) -> Array:
    return np.concatenate([_glyph(each, advance, colour) for each in text], 1)


class LiveText(Mark):
    def __init__(self, space: Space, baseline: tuple[float, float], advance: float, colour: str) -> None:
        super().__init__(space)
        self.baseline, self.advance, self.colour = baseline, advance, colour
        self.text = ""

    def paint(self, renderer: RendererBase) -> None:
        if not self.text.strip():
            return
        x, y = self.space.transform.transform(self.baseline)
        pen = self.pen(renderer, self.colour, 0)
        if isinstance(renderer, RendererAgg):
            advance = max(1, round(self.advance * renderer.dpi / 72))
            line = _line(self.text, advance, self.colour)
            renderer.draw_image(pen, round(x), round(y) - math.ceil(0.3 * advance / ADVANCE), line)
        else:
            y = renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y
            renderer.draw_text(
                pen, x, y, self.text, FontProperties(family=MONO, size=self.advance / ADVANCE), 0
            )
        pen.restore()
