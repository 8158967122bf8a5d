"""A line of words and maths that may change from frame to frame. Its digits keep their places."""

import math
import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple, cast

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties

from gdanim.core.arrays import Array
from gdanim.core.errors import UsageError
from gdanim.core.maths import pieces
from gdanim.core.phrases import quoted
from gdanim.draw.kit.marks.marks import Mark, Space, rgba
from gdanim.draw.kit.text.fonts import Fonts

MATHS_SIZE = 1.12  # Computer Modern looks small beside the text face
# A space that pads a number is as wide as a digit. Digits come singly, so that few pieces are ever drawn.
_TOKEN = re.compile(r"(?P<padding>(?:^|(?<=[ (\[])) )|[0-9]|[^0-9 ]+ ?| ")
_ALIGNMENT = {"left": 0.0, "center": 0.5, "right": 1.0}


class Face(NamedTuple):
    families: tuple[str, ...]
    size: float  # in pixels
    bold: bool = False


class Extent(NamedTuple):
    width: float
    ascent: float
    descent: float


@cache
def _ruler() -> RendererAgg:
    return RendererAgg(1, 1, 72)


def _font(face: Face, is_maths: bool, points_per_pixel: float = 1) -> FontProperties:
    size = face.size * points_per_pixel * (MATHS_SIZE if is_maths else 1)
    weight = "bold" if face.bold and not is_maths else "normal"
    return FontProperties(family=list(face.families), size=size, weight=weight, math_fontfamily="cm")


@lru_cache(8192)
def _extent(token: str, is_maths: bool, face: Face) -> Extent:
    """Its width is how far the pen moves, which for words is more than their ink."""
    measure: Callable[..., tuple[float, float, float]] = _ruler().get_text_width_height_descent
    font = _font(face, is_maths)
    if not is_maths:
        return Extent(
            measure(f"|{token}|", font, False)[0] - measure("||", font, False)[0], face.size, 0.3 * face.size
        )
    try:
        width, height, descent = measure(token, font, True)
    except (ValueError, RecursionError) as error:
        cause = str(error).strip().splitlines()[-1].partition(": ")[2].partition("  (at char")[0]
        raise UsageError(
            rf"The maths {quoted(token)} cannot be set: {cause}. Write \$ for a dollar."
        ) from None
    return Extent(width, height - descent, descent)


def check_maths(text: str) -> None:
    for piece, is_maths in pieces(text):
        if is_maths:
            _extent(piece, True, Face(("DejaVu Sans",), 20))


def _tokens(text: str) -> Iterator[tuple[str, bool]]:
    """Padding comes as an empty token."""
    for at, (piece, is_maths) in enumerate(pieces(text)):
        if is_maths:
            yield piece, True
        else:
            for found in _TOKEN.finditer(piece):
                yield "" if found["padding"] and (found.start() or not at) else found[0], False


@lru_cache(8192)
def _advance(token: str, is_maths: bool, face: Face) -> int:
    """In whole pixels, so that a cached token can be copied into place."""
    return round(_extent("0" if token.isdecimal() or not token else token, is_maths, face).width)


@lru_cache(4096)
def extent(text: str, face: Face) -> Extent:
    tokens = list(_tokens(text))
    tall = [_extent(*token, face) for token in tokens if token[1]] + [Extent(0, face.size, 0.3 * face.size)]
    width = sum(_advance(*token, face) for token in tokens)
    return Extent(width, max(each.ascent for each in tall), max(each.descent for each in tall))


@lru_cache(4096)
def _ink(token: str, is_maths: bool, face: Face, ascent: int, descent: int) -> Array:
    """How much of each pixel it covers, bottom row first, with a margin of `descent` on either side."""
    sheet = RendererAgg(_advance(token, is_maths, face) + 2 * descent, ascent + descent, 72)
    if token.strip():
        sheet.draw_text(sheet.new_gc(), descent, ascent, token, _font(face, is_maths), 0, is_maths)
    return np.array(sheet.buffer_rgba())[::-1, :, 3].copy()


@cache
def _tints(colour: str) -> Array:
    """The colour as RGBA, at each opacity."""
    rgb = np.tile(np.round(255 * np.array(rgba(colour)[:3])), (256, 1))
    return np.column_stack([rgb, np.arange(256)]).astype(np.uint8)


@lru_cache(256)
def _pixels(text: str, face: Face, colour: str) -> tuple[Array, int]:
    """As RGBA, with its margin. Matplotlib would lay out and rasterise the whole line anew."""
    width, ascent, descent = map(math.ceil, extent(text, face))
    alpha, left = np.zeros((ascent + descent + 1, width + 2 * descent), np.uint8), 0
    for token in _tokens(text):
        ink = _ink(*token, face, ascent + 1, descent)
        cover = alpha[:, left : left + ink.shape[1]]
        np.maximum(cover, ink, out=cover)
        left += ink.shape[1] - 2 * descent
    return _tints(colour).take(alpha, axis=0), descent


class LiveText(Mark):
    """`size` is in points. `baseline` is where it starts, is centred or ends, as `align` has it."""

    def __init__(
        self,
        space: Space,
        baseline: tuple[float, float],
        size: float,
        colour: str,
        fonts: Fonts,
        align: str = "left",
        bold: bool = False,
        upright: bool = False,
    ) -> None:
        super().__init__(space)
        self.baseline, self.size, self.colour, self.fonts = baseline, size, colour, fonts
        self.align, self.bold, self.upright = align, bold, upright
        self.text = ""
        self._kept_pen = lru_cache(1)(lambda renderer: self.pen(renderer, "black", 0))
        self._kept_image = lru_cache(1)(self._image)

    @property
    def is_shown(self) -> bool:
        return bool(self.text.strip())

    def _image(
        self, dpi: float, text: str, baseline: tuple[float, float], colour: str
    ) -> tuple[int, int, Array]:
        self.fonts.cover(text)
        face = Face(tuple(self.fonts.families), self.size * dpi / 72, self.bold)
        x, y = self.space.transform.transform(baseline).tolist()
        pixels, margin = _pixels(text, face, colour)
        return (
            round(x - _ALIGNMENT[self.align] * extent(text, face).width) - margin,
            round(y) - margin,
            pixels,
        )

    def blit(self, renderer: RendererAgg) -> None:
        """Making the pen and finding the place take longer than copying the pixels."""
        if self.upright:
            self.paint(renderer)
        elif self.is_shown:
            image = self._kept_image(renderer.dpi, self.text, (*self.baseline,), self.colour)
            renderer.draw_image(self._kept_pen(renderer), *image)

    def paint(self, renderer: RendererBase) -> None:
        if not self.is_shown:
            return
        self.fonts.cover(self.text)
        pixels_per_point = cast(float, renderer.points_to_pixels(1.0))
        face = Face(tuple(self.fonts.families), self.size * pixels_per_point, self.bold)
        along = np.array([0, 1] if self.upright else [1, 0])
        at = self.space.transform.transform(self.baseline)
        at = at - along * _ALIGNMENT[self.align] * extent(self.text, face).width
        pen = self.pen(renderer, self.colour, 0)
        if isinstance(renderer, RendererAgg) and not self.upright:
            pixels, margin = _pixels(self.text, face, self.colour)
            renderer.draw_image(pen, round(at[0]) - margin, round(at[1]) - margin, pixels)
        else:
            text = self.text.lstrip(" ")
            at = at + along * (len(self.text) - len(text)) * _advance("", False, face)  # its padding
            for piece, is_maths in pieces(text):
                words, font = piece.lstrip(" "), _font(face, is_maths, 1 / pixels_per_point)
                indent = (len(piece) - len(words)) * _advance(" ", False, face)
                self.write(
                    renderer, pen, at + along * indent, words.rstrip(), font, 90 * self.upright, is_maths
                )
                at = at + along * _extent(piece, is_maths, face).width
        pen.restore()
