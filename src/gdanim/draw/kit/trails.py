"""Lines that grow with time, at a cost per frame that does not."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path

from gdanim.arrays import Array
from gdanim.draw.kit.marks import Dot, Mark, Space

PIECES = 40


@dataclass(frozen=True)
class Trail:
    times: Array
    points: Array
    colour: str
    width: float
    dotted: bool = False  # a dot on every step


class Trails(Mark):
    """Drawn piece by piece in time, so the fast canvas can keep the finished pieces as pixels.

    Those pixels include what lies beneath, so this must be the lowest moving mark of its panel.
    """

    def __init__(self, space: Space, trails: Sequence[Trail]) -> None:
        super().__init__(space)
        self.trails, self.time = trails, 0.0
        self._ends = np.linspace(0, max(trail.times[-1] for trail in trails), PIECES + 1)
        self._firsts = [np.searchsorted(trail.times, self._ends, "right") - 1 for trail in trails]
        self._kept: tuple[int, Any] = (0, None)

    @property
    def _finished(self) -> int:
        return int(np.searchsorted(self._ends, self.time, "right")) - 1

    def _paint_pieces(self, renderer: RendererBase, first: int, stop: int) -> None:
        for piece in range(first, min(stop, PIECES)):
            until = min(self.time, self._ends[piece + 1])
            for trail, firsts in zip(self.trails, self._firsts, strict=True):
                points = trail.points[firsts[piece] : trail.times.searchsorted(until, "right")]
                if len(points) > 1:
                    self.stroke(renderer, Path(points), trail.colour, trail.width)
                    if trail.dotted:
                        self.stamp(renderer, points[1:], Dot("o", 2.6 * trail.width, trail.colour))

    def paint(self, renderer: RendererBase) -> None:
        self._paint_pieces(renderer, 0, self._finished + 1)

    def blit(self, renderer: RendererAgg) -> None:
        finished = self._finished
        kept, pixels = self._kept if self._kept[0] <= finished else (0, None)
        if pixels is not None:
            renderer.restore_region(pixels)
        if kept < finished:
            assert self.space.clip
            self._paint_pieces(renderer, kept, finished)
            self._kept = finished, renderer.copy_from_bbox(self.space.clip.padded(2))
        self._paint_pieces(renderer, finished, finished + 1)
