"""A grid of values to filled bands and contour lines."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp
from matplotlib.path import Path

from gdanim.arrays import Array
from gdanim.draw.kit.marks import NOWHERE


class Contours:
    def __init__(self, xs: Array, ys: Array, values: Array) -> None:
        # Not through contour_generator, whose checks take longer than tracing a frame's contours.
        x, y, holes = np.empty_like(values), np.empty_like(values), ~np.isfinite(values)
        x[:], y[:] = xs, ys[:, None]
        self._tracer: Any = SerialContourGenerator(
            x,
            y,
            values,
            holes,
            corner_mask=True,
            line_type=LineType.ChunkCombinedNan,
            fill_type=FillType.ChunkCombinedCode,
            quad_as_tri=False,
            z_interp=ZInterp.Linear,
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
