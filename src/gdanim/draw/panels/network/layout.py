"""Where a network's maps go: as many as fit, as large as they can be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from gdanim.arrays import Array
from gdanim.draw.kit.page import Box

LARGEST, SMALLEST = 84, 34  # the side of a map
SPACING = 10  # between maps
LEAST_GAP = 1.3  # between layers, in sides of a map
MOST_UNITS = 8  # of a layer. More would be too small to read, among a tangle of edges that is slow to paint
MOST_INPUTS = 6
LARGEST_OUTPUT = 400


@dataclass(frozen=True)
class Column:
    depth: int  # 0 for the inputs
    boxes: list[Box]

    @property
    def left(self) -> float:
        return self.boxes[0].left

    @property
    def right(self) -> float:
        return self.boxes[0].right

    def ports(self, x: float) -> Array:
        """Points level with each unit."""
        return np.array([(x, box.top + box.height / 2) for box in self.boxes])


@dataclass(frozen=True)
class Layout:
    columns: list[Column]
    output: Box

    def leaves_out_units(self, widths: Sequence[int]) -> bool:
        return any(len(column.boxes) < widths[column.depth] for column in self.columns)


def _stack(count: int, left: float, area: Box, side: float) -> list[Box]:
    pitch = min((area.height - side) / max(1, count - 1), 1.9 * side)
    top = area.top + (area.height - side - pitch * (count - 1)) / 2
    return [Box(left, top + at * pitch, side, side) for at in range(count)]


def _fitted(area: Box, counts: dict[int, int], side: int, output: Box) -> Layout | None:
    """`counts` gives the number of units to show at each depth."""
    spare = output.left - area.left - (1 + LEAST_GAP) * side * len(counts)
    if spare < 0 or max(counts.values()) * (side + SPACING) - SPACING > area.height:
        return None
    # The more edges a gap holds, the more of the spare room it gets.
    needs = np.sqrt([before * after for before, after in pairwise([*counts.values(), 1])])
    columns, left = [], area.left
    for (depth, count), need in zip(counts.items(), needs, strict=True):
        columns.append(Column(depth, _stack(count, left, area, side)))
        left += (1 + LEAST_GAP) * side + spare * need / needs.sum()
    return Layout(columns, output)


def _selections(widths: Sequence[int]) -> Iterator[dict[int, int]]:
    """Ever less of the network. Units go first, and then the layers before the last."""
    last = len(widths) - 1
    for layers, most in product(range(last, 0, -1), range(MOST_UNITS, 0, -1)):
        hidden = {depth: min(widths[depth], most) for depth in (*range(1, layers), last)}
        yield {0: min(widths[0], most, MOST_INPUTS), **hidden}


def lay_out(area: Box, widths: Sequence[int]) -> Layout | None:
    """`widths` counts the inputs, and the units of each hidden layer."""
    side = min(area.height, LARGEST_OUTPUT, area.width * (0.48 - 0.04 * min(len(widths), 4)))
    outputs = [
        Box(area.right - each, area.top + (area.height - each) / 2, each, each) for each in (side, 0.8 * side)
    ]
    for counts, output in product(_selections(widths), outputs):
        for map_side in range(min(LARGEST, int(output.width)), SMALLEST - 1, -2):
            if layout := _fitted(area, counts, map_side, output):
                return layout
    return None
