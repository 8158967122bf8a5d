"""Frames in the form that video codecs take: a luma for each pixel, and two chromas for each square of four.

ffmpeg could convert them, but it would go over every pixel of every frame. About a tenth of them change.
"""

import math

import numpy as np

from gdanim.core.arrays import Array
from gdanim.spec.values import Size

# BT.709, in the video range. Each is the weights of red, green, blue and alpha.
_BRIGHTNESS = np.array([0.2126, 0.7152, 0.0722, 0])
LUMA = _BRIGHTNESS * 219 / 255
BLUE = (np.array([0, 0, 1, 0]) - _BRIGHTNESS) / 1.8556 * 224 / 255
RED = (np.array([1, 0, 0, 0]) - _BRIGHTNESS) / 1.5748 * 224 / 255
BLACK, GREY = 16, 128  # the luma and the chroma of no light
BLOCKS_AT_ONCE = 2000  # so that the work stays in the processor's cache


def _exact(weights: Array) -> Array:
    """With so few bits that no sum is ever rounded, and every machine gets the same bytes."""
    return np.asarray((weights * 2**15).round() / 2**15, np.float32)


class Nv12:
    """The rows of luma, and then half as many of blue and red chroma in turns. Odd sides are made even.

    Changes are followed in blocks two rows high. One row of a block is a strip.
    """

    def __init__(self, size: Size) -> None:
        width, height = size.even
        self._padding = (0, height - size.height), (0, width - size.width), (0, 0)
        self._strip = strip = math.gcd(width, 8)  # pixels
        self._seen = np.zeros((height, width, 4), np.uint8)  # transparent, which no frame is
        self._planes = np.zeros((height * 3 // 2, width), np.uint8)
        self._luma = _exact(np.kron(np.eye(strip), LUMA[:, None]))
        self._chroma = _exact(np.kron(np.eye(strip // 2), np.tile(np.column_stack([BLUE, RED]), (2, 1)) / 4))

    def _strips(self, image: Array) -> Array:
        """A view with each strip as one item, which NumPy moves far faster than its bytes."""
        return image.reshape(-1).view(f"V{image[0, : self._strip].nbytes}")

    def _changed_blocks(self, frame: Array) -> Array:
        now, before = (image.reshape(len(image), -1).view(np.uint64) for image in (frame, self._seen))
        strips = (now != before).view(f"u{self._strip // 2}")  # two pixels to a comparison
        return np.flatnonzero((strips[::2] | strips[1::2]) != 0)

    def _convert(self, frame: Array, blocks: Array) -> None:
        height, across = len(frame), frame.shape[1] // self._strip
        upper = blocks + blocks // across * across
        strips = np.concatenate([upper, upper + across])
        pixels = self._strips(frame).take(strips)
        self._strips(self._seen).put(strips, pixels)

        values = pixels.view(np.uint8).astype(np.float32).reshape(-1, 4 * self._strip)
        luma = values @ self._luma + (BLACK + 0.5)
        chroma = (values[: len(blocks)] + values[len(blocks) :]) @ self._chroma + (GREY + 0.5)
        planes = self._strips(self._planes)
        planes.put(strips, luma.astype(np.uint8).reshape(-1).view(planes.dtype))
        planes.put(height * across + blocks, chroma.astype(np.uint8).reshape(-1).view(planes.dtype))

    def of(self, rgba: memoryview) -> memoryview:
        """Valid until the next call."""
        frame = np.asarray(rgba)
        if frame.shape != self._seen.shape:
            frame = np.pad(frame, self._padding, "edge")
        blocks = self._changed_blocks(frame)
        for first in range(0, len(blocks), BLOCKS_AT_ONCE):
            self._convert(frame, blocks[first : first + BLOCKS_AT_ONCE])
        return self._planes.data
