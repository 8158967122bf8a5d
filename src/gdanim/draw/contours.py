"""A grid of values to filled bands and contour lines."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.path import Path

from gdanim.dataset import Array
from gdanim.draw.marks import NOWHERE


class Contours:
    def __init__(self, xs: Array, ys: Array, values: Array) -> None:
        self._tracer: Any = contour_generator(
            xs, ys, values, fill_type="ChunkCombinedCode", line_type="ChunkCombinedNan"
        )

    def bands(self, levels: Sequence[float], colours: Sequence[str]) -> list[tuple[Path, str]]:
        traced = zip(self._tracer.multi_filled(levels), colours, strict=True)
        return [(Path(band[0][0], band[1][0]), colour) for band, colour in traced if band[0][0] is not None]

    def lines(self, levels: Sequence[float]) -> Array:
        traced = [each[0][0] for each in self._tracer.multi_lines(levels)]
        pieces = [piece for points in traced if points is not None for piece in (points, [[np.nan, np.nan]])]
        return np.concatenate(pieces) if pieces else NOWHERE


def terrain_levels(values: Array, count: int = 16) -> Array:
    """Levels that enclose areas growing as squares: even rings on a bowl, and a floor in any valley."""
    finite = values[np.isfinite(values)]
    return (
        np.unique(np.quantile(finite, np.linspace(0, 1, count + 1)[1:-1] ** 1.8)) if len(finite) else finite
    )
