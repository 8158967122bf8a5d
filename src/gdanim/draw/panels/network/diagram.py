"""One run's network, from its inputs on the left to its output on the right."""

from itertools import pairwise

import numpy as np

from gdanim.core.arrays import Array
from gdanim.core.moment import Moment
from gdanim.draw.kit.marks.marks import Dots, Stroke, joined
from gdanim.draw.kit.page.page import BODY, SMALL, Box, Page, Seek, wrap
from gdanim.draw.kit.page.plot import LINE
from gdanim.draw.panels.network.chart import Chart
from gdanim.draw.panels.network.edges import Edges, curves_between
from gdanim.draw.panels.network.layout import LEAST_GAP, Column, NetworkLayout, lay_out
from gdanim.draw.panels.network.output import add_output
from gdanim.draw.panels.network.units import add_units, layers_of, strongest_units
from gdanim.draw.panels.parts.tracks import Track
from gdanim.languages import message, say

SUBSET = message("units with the largest final weights")


def _crisp(page: Page, box: Box) -> Box:
    return Box(*(round(side * page.scale) / page.scale for side in box))


def _layout(page: Page, cell: Box, indent: float, widths: list[int]) -> NetworkLayout:
    area = cell.inset(left=indent, top=LINE + 5, bottom=4)
    layout = lay_out(area, widths)
    if layout and layout.leaves_out_units(widths):
        layout = lay_out(area.inset(bottom=LINE - 2), widths)
        x, y = cell.left + cell.width / 2, cell.bottom - 2
        page.write(x, y, say(SUBSET), SMALL, page.theme.muted, align="center", room=cell.width)
    if layout is None:
        raise page.too_full()
    columns = [Column(each.depth, [_crisp(page, box) for box in each.boxes]) for each in layout.columns]
    return NetworkLayout(columns, _crisp(page, layout.output))


def _add_frames(page: Page, layout: NetworkLayout) -> None:
    """Each square's outline, and the short wires that lead a zigzag's units past their neighbours."""
    outlines = []
    for box in [layout.output, *(box for column in layout.columns for box in column.boxes)]:
        left, top, right, bottom = box.left - 0.5, box.top - 0.5, box.right + 0.5, box.bottom + 0.5
        outlines.append([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
    page.still(Stroke(page.space, page.theme.muted, 1, joined(np.array(outlines))))
    wires = [
        [(start, y), (end, y)]
        for column in layout.columns
        for box, (_, y) in zip(column.boxes, column.ports(0), strict=True)
        for start, end in ((column.left, box.left), (box.right, column.right))
        if start < end
    ]
    if wires:
        page.still(Stroke(page.space, page.theme.muted, 1.5, joined(np.array(wires))))


def _add_headings(page: Page, layout: NetworkLayout, widths: list[int]) -> None:
    muted, top = page.theme.muted, min(column.boxes[0].top for column in layout.columns)
    for column in layout.columns:
        count, width = len(column.boxes), widths[column.depth]
        if count < width:
            words = say("{count} of {total}", count=count, total=width)
        elif column.depth:
            words = say("{count} unit{s}", count=width)
        else:
            words = say("input{s}", count=width)
        room = column.right - column.left + LEAST_GAP * column.boxes[0].width - 2
        if page.measure(words, SMALL) > room:
            words = f"{count}/{width}"
        page.write((column.left + column.right) / 2, top - 9, words, SMALL, muted, align="center", room=room)
    box = layout.output
    page.write(box.left + box.width / 2, box.top - 9, say("output"), SMALL, muted, align="center")
    for before, after in pairwise(layout.columns):
        if skipped := after.depth - before.depth - 1:
            x, y = (before.right + after.left) / 2 + 6, box.top + box.height / 2
            words = say("{count} more layer{s}", count=skipped)
            page.write(x, y, words, SMALL, muted, align="center", upright=True)


def _name_classes(page: Page, output: Box, chart: Chart) -> None:
    """Under the output, whose square is too small to hold words as well as rows."""
    clouds = chart.sample.clouds(chart.places)
    names = [page.shorten(cloud.name, BODY, output.width - 20) for cloud in clouds]
    widths = [20 + page.measure(name, BODY) for name in names]
    places = wrap(widths, output.width + 1, 24)
    indent = (output.width - max(x + width for (_, x), width in zip(places, widths, strict=True))) / 2
    for cloud, name, (row, x) in zip(clouds, names, places, strict=True):
        left, baseline = output.left + indent + x, output.bottom + LINE * (row + 1) + 2
        page.swatch(left, baseline, cloud.dot)
        page.write(left + 20, baseline, name, BODY, page.theme.legible(cloud.dot.fill or page.theme.ink))


def _output_ports(box: Box, count: int) -> Array:
    return np.array([(box.left, box.top + box.height * (at + 0.5) / count) for at in range(count)])


def _add_edges(
    page: Page,
    layout: NetworkLayout,
    shown: dict[int, Array],
    track: Track,
    signs: tuple[str, str],
    heaviest: float,
) -> Seek:
    # The positions of the parameters, in the shape of the weights, tell which one each edge shows.
    positions = layers_of(track).weights(np.arange(track.thetas.shape[1]))
    curves, picks = [], []
    for before, after in pairwise(layout.columns):
        if after.depth == before.depth + 1:
            curves.append(curves_between(before.ports(before.right), after.ports(after.left)))
            picks.append(positions[before.depth][np.ix_(shown[after.depth], shown[before.depth])].ravel())
    last = layout.columns[-1]
    curves.append(curves_between(last.ports(last.right), _output_ports(layout.output, len(positions[-1]))))
    picks.append(positions[-1][:, shown[last.depth]].ravel())
    edges, picked = page.move(Edges(page, np.vstack(curves), signs)), np.concatenate(picks)

    def seek(moment: Moment) -> None:
        edges.shares = np.nan_to_num(track.glide(track.thetas, moment)[picked] / heaviest)

    return seek


def add_diagram(
    page: Page, cell: Box, track: Track, chart: Chart, signs: tuple[str, str], heaviest: float, named: bool
) -> list[Seek]:
    """`heaviest` is the size of weight that gets the widest line. The classes may be `named` too."""
    layers = layers_of(track)
    matrices = layers.weights(track.thetas[0])
    widths, outputs = [matrix.shape[1] for matrix in matrices], len(matrices[-1])
    name_room = min(0.16 * cell.width, max(page.measure(name, SMALL) for name in layers.inputs) + 1)
    layout = _layout(page, cell, name_room + 8, widths)
    shown = {each.depth: strongest_units(track, each.depth, len(each.boxes)) for each in layout.columns}

    _add_frames(page, layout)
    _add_headings(page, layout, widths)
    if named and "names" not in page.hidden:
        _name_classes(page, layout.output, chart)
    first = layout.columns[0]
    for unit, (x, y) in zip(shown[0], first.ports(first.left - 8), strict=True):
        page.write(x, y + 6.5, layers.inputs[unit], SMALL, align="right", room=name_room)
    boxes = [box for column in layout.columns for box in column.boxes]
    seeks = [
        _add_edges(page, layout, shown, track, signs, heaviest),
        add_units(page, boxes, shown, track, chart, signs),
        add_output(page, layout.output, track, chart, signs),
    ]
    if outputs > 1:  # each class has a logit, where its edges meet
        size = min(15, layout.output.height / outputs)
        for label, port in enumerate(_output_ports(layout.output, outputs)):
            page.move(Dots(page.space, chart.sample.dot(label, size=size), port[None] - [size / 2, 0]))
    return seeks
