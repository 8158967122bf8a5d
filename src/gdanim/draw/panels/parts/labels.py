"""Words written beside the thing that they name, with a leader where they cannot lie close."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_hex

from gdanim.core.arrays import Array
from gdanim.core.moment import Moment
from gdanim.draw.kit.marks.marks import NOWHERE, Stroke, one_line
from gdanim.draw.kit.page.page import SMALL, Seek, Where
from gdanim.draw.kit.page.placer import CELL, Ink, Placer
from gdanim.draw.kit.page.plot import Plot
from gdanim.draw.kit.text.tag import Tag

Lines = Callable[[Moment], Sequence[Array]]  # on the page; a line may be a single point

SIDES = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1)])
GAPS = (15, 25, 46, 78, 108)  # from a mark's centre to its label
STACKED = (-3, -2, -1, 1, 2, 3)  # lines above and below a mark, in a column beside it
MARK = 10  # the radius of a head or a star
CLOSE = 26  # a label farther off than this needs a leader
ON_A_MARK = 100  # the cost of covering one


def at[Thing](thing: Thing) -> Callable[[Moment], Thing]:
    """For what is the same at every moment."""
    return lambda moment: thing


def since(time: float) -> Callable[[Moment], bool]:
    return lambda moment: moment.time >= time


def along(lines: Sequence[Array], spacing: float = CELL, most: int = 200_000) -> Array:
    """Points all along the lines: about `spacing` apart, or further if there would be more than `most`."""
    points = one_line(lines)
    moves = np.nan_to_num(np.diff(points, axis=0))
    lengths = np.hypot(*moves.T)
    counts = np.ceil(lengths / max(spacing, lengths.sum() / most)).astype(int).clip(1)
    of_point = np.repeat(np.arange(len(moves)), counts)
    shares = (np.arange(len(of_point)) - (counts.cumsum() - counts)[of_point]) / counts[of_point]
    return np.asarray(points[of_point] + shares[:, None] * moves[of_point])


class Label(Tag):
    def __init__(self, plot: Plot, words: str, colour: str, size: float = SMALL, bold: bool = False) -> None:
        page = plot.page
        super().__init__(page.space, words, page.font(size, bold, words), colour, page.theme.paper)
        self.plot, self._size = plot, size
        self.half = np.array([page.measure(words, size, bold) / 2 + 3, 0.6 * size])
        self.leader = Stroke(page.space, to_hex((colour, 0.7), keep_alpha=True), 1.1)
        self.centre_at: Where | None = None  # known for one that never leaves its side

    def places(self) -> tuple[Array, Array]:
        """Where its centre may lie, from what it names, and the cost of each place."""
        half, unit = self.half, 1 / self.plot.page.text_size
        directions = SIDES / np.hypot(*SIDES.T)[:, None]
        rings = [SIDES * half + directions * gap * unit for gap in GAPS]
        columns = [
            (side * (half[0] + 36 * unit), row * (2 * half[1] + 1)) for row in STACKED for side in (1, -1)
        ]
        offsets = np.vstack([*rings, columns])
        gaps = np.hypot(*np.maximum(np.abs(offsets) - half, 0).T) / unit
        liking = np.append(np.tile(np.linspace(0, 0.35, len(SIDES)), len(GAPS)), np.zeros(len(columns)))
        return offsets, gaps / 40 + 0.5 * (gaps > CLOSE) + liking

    def show(self, centre: Array, opacity: float, towards: Array | None = None, short: float = MARK) -> None:
        """With a leader, if it is to point `towards` something. That stops `short` of it."""
        self.baseline = centre + np.array([3 - self.half[0], 0.33 * self._size])
        self.opacity, self.leader.points = opacity if np.isfinite(centre).all() else 0.0, NOWHERE
        if towards is not None and self.opacity > 0.5:
            start = towards.clip(centre - self.half * (1, 0.75), centre + self.half * (1, 0.75))
            length = np.hypot(*(towards - start))
            if length > short + 2:
                self.leader.points = np.array([start, towards + (start - towards) * short / length])

    def paint(self, renderer: Any) -> None:
        self.leader.paint(renderer)
        super().paint(renderer)


def fixed_labels(plot: Plot, moments: Sequence[Moment]) -> list[tuple[Array, Array]]:
    """Each one's centre at these moments, and its half-size. Whatever is written later keeps off them."""
    labels = [each for each in plot.page.figure.artists if isinstance(each, Label) and each.plot is plot]
    return [
        (np.array([label.centre_at(moment) for moment in moments]), label.half)
        for label in labels
        if label.centre_at
    ]


def bring_forward(plot: Plot) -> None:
    """Call it once the paths are added. A label that could not keep clear of them is then read over them."""
    moving = plot.page.moving
    for label in [each for each in moving if isinstance(each, Label) and each.plot is plot]:
        moving.remove(label)
        label.remove()
        plot.page.move(label)


def add_label(
    plot: Plot,
    words: str,
    colour: str,
    anchors: Where,
    lines: Lines,
    moments: Sequence[Moment] = (Moment(0),),
    when: Callable[[Moment], bool] | None = None,
    radius: float = MARK,
) -> list[Seek]:
    """Beside whichever of the `anchors` leaves it clearest of the `lines`, and there for good.

    Give several `moments` if the view turns. It shows only `when` that holds. The `radius` is the anchor's.
    """
    label, placer = Label(plot, words, colour), Placer(plot.box)
    offsets, costs = label.places()
    points = np.array([anchors(moment) for moment in moments]).swapaxes(0, 1)
    wanted = (points[:, None] + offsets[:, None]).reshape(-1, len(moments), 2)
    if not np.isfinite(wanted).any():
        return []
    centres = placer.pulled_in(wanted, label.half)
    costs = np.tile(costs, len(points)) + np.nan_to_num(np.abs(centres - wanted).sum(2), nan=1e6).max(1) / 80
    for others, half in fixed_labels(plot, moments):
        placer.keep_off(others[None], half + 3)
    costs += 10 * ON_A_MARK * (~placer.is_clear(centres, label.half)).any(1)
    covered = np.zeros(len(costs))
    for moment, places in zip(moments, centres.swapaxes(0, 1), strict=True):
        drawn = lines(moment)
        ink = Ink(plot.box, along(drawn))
        marks = Ink(plot.box, np.vstack([NOWHERE, *(line for line in drawn if len(line) == 1)]))
        covered += ink.under(places, label.half) + ON_A_MARK * marks.under(places, label.half + MARK - CELL)
        costs += ink.under(places, label.half + 20) / 150 / len(moments)  # names will need room by the paths
    best = int((costs + covered / len(moments)).argmin())
    anchor, offset = best // len(offsets), offsets[best % len(offsets)]
    led = np.hypot(*np.maximum(np.abs(offset) - label.half, 0)) > CLOSE
    if not led:
        offset = offset - np.sign(offset) * (MARK - radius) * 0.7 * (covered[best] == 0)

    def centre_at(moment: Moment) -> Array:
        return placer.pulled_in(anchors(moment)[anchor] + offset, label.half)

    def seek(moment: Moment) -> None:
        shown = when is None or when(moment)
        label.show(centre_at(moment), float(shown), anchors(moment)[anchor] if led else None, radius)

    seek(moments[0])
    label.centre_at = centre_at
    changes = when is not None or len(moments) > 1
    (plot.page.move if changes or covered[best] or plot.has_moving_ground else plot.page.still)(label)
    return [seek] if changes else []
