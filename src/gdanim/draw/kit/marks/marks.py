"""Light matplotlib artists. They go straight to the renderer, so they are quick on Agg and vector elsewhere.

A Line2D spends ten times as long on checking its data as Agg spends on drawing it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, BboxBase, IdentityTransform, Transform

from gdanim.core.arrays import Array
from gdanim.core.maths import pieces

NOWHERE = np.empty((0, 2))
HAIRLINE = 1.1  # points: the width of contours and grids
BREAK = np.full((1, 2), np.nan)  # between two lines of one path
DASHES = Path([(-0.5, 0), (-0.22, 0), (0.22, 0), (0.5, 0)], [Path.MOVETO, Path.LINETO] * 2)
Stamper = Callable[[Path], None]
rgba = cache(to_rgba)


def packed(colours: Any) -> Array:
    """Each colour's four bytes as one number, which is far quicker to look up and to copy."""
    return np.asarray((255 * to_rgba_array(colours)).round().astype(np.uint8).view(np.uint32)[:, 0])


class Space:
    """Where marks are placed and clipped. Only the figure's dpi moves it, so it is cached by dpi."""

    def __init__(self, figure: Figure, transform: Transform, clip: BboxBase | None = None) -> None:
        self.live_transform = transform
        self._figure = figure
        self._at: Callable[[float], tuple[Any, Any]] = cache(
            lambda dpi: (transform.frozen(), clip and clip.frozen())
        )

    @property
    def transform(self) -> Transform:
        return cast(Transform, self._at(self._figure.dpi)[0])

    @property
    def clip(self) -> BboxBase | None:
        return cast(BboxBase | None, self._at(self._figure.dpi)[1])


class Mark(Artist):
    is_ground = False  # so a call-out may lie on it

    def __init__(self, space: Space) -> None:
        super().__init__()
        self.space = space
        self.faded: Mapping[str, str] = {}  # lines and dots of these colours are painted in those, for now

    def draw(self, renderer: RendererBase) -> None:
        if self.get_visible():
            self.paint(renderer)

    def paint(self, renderer: Any) -> None:
        raise NotImplementedError

    def blit(self, renderer: RendererAgg) -> None:
        """Paint on the fast canvas, which lets a mark reuse pixels from its last frame."""
        self.paint(renderer)

    def pen(self, renderer: RendererBase, colour: str, width: float) -> GraphicsContextBase:
        pen = renderer.new_gc()
        pen.set_foreground(rgba(colour), isRGBA=True)
        pen.set_linewidth(width)
        pen.set_capstyle("round")
        pen.set_snap(False)
        pen.set_clip_rectangle(self.space.clip)  # type: ignore[arg-type]
        return pen

    def stroke(self, renderer: RendererBase, path: Path, colour: str, width: float, dash: float = 0) -> None:
        pen = self.pen(renderer, self.faded.get(colour, colour), width)
        if dash:
            pen.set_dashes(0, [dash, dash])
        renderer.draw_path(pen, path, self.space.transform)
        pen.restore()

    def write(
        self,
        renderer: RendererBase,
        pen: GraphicsContextBase,
        at: Array,
        text: str,
        font: FontProperties,
        angle: float = 0,
        is_maths: bool = False,
    ) -> None:
        """`at` counts up from the bottom, as for paths. Some renderers count down for text alone."""
        x, y = at
        y = renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y
        renderer.draw_text(pen, x, y, text, font, angle, is_maths)

    def _stamper(self, renderer: RendererBase, dot: "Dot") -> tuple[GraphicsContextBase, Stamper]:
        shape, size = _marker(dot.marker, dot.size * _pixels_per_point(renderer))
        pen = self.pen(renderer, dot.edge or dot.fill or "none", dot.edge_width if dot.edge else 0)
        fill, transform = rgba(dot.fill) if dot.fill else None, self.space.transform
        return pen, lambda path: renderer.draw_markers(pen, shape, size, path, transform, fill)

    def stamp(self, renderer: RendererBase, points: Array, dot: "Dot") -> None:
        if self.faded:
            fill, edge = (each and self.faded.get(each, each) for each in (dot.fill, dot.edge))
            dot = replace(dot, fill=fill, edge=edge)
        pen, stamp = self._stamper(renderer, dot)
        stamp(Path(points))
        pen.restore()


def text_outline(text: str, font: FontProperties) -> Path:
    """In points, from the start of the baseline."""
    parts, left = [], 0.0
    for piece, is_maths in pieces(text):
        vertices, codes = text_to_path.get_text_path(font, piece, is_maths)
        scale = font.get_size_in_points() / text_to_path.FONT_SCALE
        parts.append(Path(np.reshape(vertices, (-1, 2)) * scale + (left, 0), codes))
        left += text_to_path.get_text_width_height_descent(piece, font, is_maths)[0]
    return parts[0] if len(parts) == 1 else Path.make_compound_path(*parts)


def _pixels_per_point(renderer: RendererBase) -> float:
    return cast(float, renderer.points_to_pixels(1.0))


@cache
def _marker(name: str, pixels: float) -> tuple[Path, Transform]:
    if name == "--":
        return DASHES, Affine2D().scale(pixels)
    style = MarkerStyle(name)
    to_equal_weight = {"s": 0.88, "D": 0.8, "*": 1.45, "o": 1.0}.get(name, 1.12)
    return style.get_path(), style.get_transform().frozen().scale(pixels * to_equal_weight)  # type: ignore[attr-defined]


@dataclass(frozen=True)
class Dot:
    marker: str
    size: float
    fill: str | None
    edge: str | None = None
    edge_width: float = 1.2


def line_swatch(colour: str, dashed: bool = False) -> Dot:
    return Dot("--" if dashed else "_", 13, None, colour, 3)


class Dots(Mark):
    def __init__(self, space: Space, dot: Dot, points: Array = NOWHERE) -> None:
        super().__init__(space)
        self.dot, self.points = dot, points
        self._path = Path(NOWHERE)
        self._kept_stamper = lru_cache(1)(self._stamper)

    def blit(self, renderer: RendererAgg) -> None:
        """Making the pen and the path takes as long as stamping, and they seldom change."""
        if len(self.points):
            if self._path.vertices is not self.points:
                self._path = Path(self.points)
            _, stamp = self._kept_stamper(renderer, self.dot)
            stamp(self._path)

    def paint(self, renderer: RendererBase) -> None:
        if len(self.points):
            self.stamp(renderer, self.points, self.dot)


class Stroke(Mark):
    """A line through points, broken wherever one is NaN."""

    def __init__(
        self, space: Space, colour: str, width: float, points: Any = NOWHERE, dash: float = 0
    ) -> None:
        super().__init__(space)
        self.colour, self.width, self.dash = colour, width, dash
        self.points = np.asarray(points, float)
        self.is_ground = width <= HAIRLINE

    def paint(self, renderer: RendererBase) -> None:
        if len(self.points) > 1:
            self.stroke(renderer, Path(self.points), self.colour, self.width, self.dash)


def one_line(lines: Iterable[Array]) -> Array:
    """As one Stroke's points."""
    return np.vstack([NOWHERE, *(piece for line in lines for piece in (line, BREAK))])


def joined(lines: Array) -> Array:
    """The same, and quicker, for equally long lines: (lines, points, 2)."""
    return np.concatenate([lines, np.full((len(lines), 1, 2), np.nan)], 1).reshape(-1, 2)


class Fills(Mark):
    """Flat regions that meet without seams, painted in order."""

    is_ground = True

    def __init__(self, space: Space, regions: Sequence[tuple[Path, str]] = (), smooth: bool = False) -> None:
        super().__init__(space)
        self.regions, self.smooth = regions, smooth

    def paint(self, renderer: RendererBase) -> None:
        # Viewers of vector files always antialias, and a hairline closes the seams that this opens.
        outlined = self.smooth or not isinstance(renderer, RendererAgg)
        pen = self.pen(renderer, "none", 0.6 if outlined else 0)
        pen.set_antialiased(outlined)
        for path, colour in self.regions:
            pen.set_foreground(rgba(colour), isRGBA=True)
            renderer.draw_path(pen, path, self.space.transform, rgba(colour))
        pen.restore()


class Arrow(Mark):
    """From the first point to the second; or, given a `length` in points, that far in its direction."""

    def __init__(self, space: Space, colour: str, width: float, length: float | None = None) -> None:
        super().__init__(space)
        self.colour, self.width, self.length = colour, width, length
        self.points = NOWHERE

    def paint(self, renderer: RendererBase) -> None:
        if len(self.points) < 2:
            return
        unit = _pixels_per_point(renderer)
        tail, tip = self.space.transform.transform(self.points)
        reach = float(np.hypot(*(tip - tail)))
        if not (1e-9 if self.length else unit) < reach < np.inf:
            return
        along = (tip - tail) / reach
        reach = self.length * unit if self.length else min(reach, 1e5)
        head = min(reach * 0.6, (7 + 2 * self.width) * unit)
        neck, wing = tail + along * (reach - head), np.array([-along[1], along[0]]) * head * 0.42
        outline = [tail, neck, neck + wing, tail + along * reach, neck - wing, neck]
        pen = self.pen(renderer, self.colour, self.width)
        renderer.draw_path(pen, Path(outline[:2]), IdentityTransform())
        pen.set_linewidth(0)
        renderer.draw_path(pen, Path(outline[1:]), IdentityTransform(), rgba(self.colour))
        pen.restore()
