"""Names beside the arrows and points of an explained step, where they cover nothing."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gdanim.core.arrays import Array
from gdanim.core.explanation import Explanation
from gdanim.draw.kit.marks.marks import NOWHERE
from gdanim.draw.kit.page.page import LARGE, SMALL, Page
from gdanim.draw.kit.page.placer import Placer, distance, within
from gdanim.draw.kit.page.plot import Plot
from gdanim.draw.kit.text.live_text import LiveText
from gdanim.draw.kit.text.tag import Tag
from gdanim.draw.panels.landscape.working import CIRCLE, LEGS, Part, Shape
from gdanim.draw.panels.parts.labels import along

Names = dict[Part, str]
Drawn = tuple[list[Shape], Names, list[Array]]  # on the page: a step's shapes, their names, and other lines

SYMBOLS = (*LEGS.values(), Part.HERE)  # these are named first, and larger
SIDES = CIRCLE[:-1:6] / np.abs(CIRCLE[:-1:6]).max(1, keepdims=True)  # round a square
GAPS = (12, 20, 32, 48)  # points from a mark to its label
CLEAR = 8  # points between a label and any mark
SHORTEST = 10  # points, of an arrow that gets a label


class Label(NamedTuple):
    shape: Shape
    words: str
    centre: Array
    half: Array
    descent: float


def _anchors(mark: Array) -> Array:
    """The places to which a label may be tied."""
    if len(mark) == 1:
        return mark
    return np.asarray(mark[0] + np.outer([0.5, 0.35, 0.65, 0.2, 0.8], mark[1] - mark[0]))


def _distances(places: Array, half: Array, points: Array) -> Array:
    """From a label of this half-size at each place, to the nearest of the points."""
    return np.asarray(distance(places[:, None], half, points).min(1, initial=np.inf))


def _free_place(placer: Placer, mark: Array, half: Array, rivals: Array) -> Array | None:
    """The centre of a label: on its mark's emptiest side, and nearer to it than to any of its rivals."""
    for gap in GAPS:
        places = placer.pulled_in((_anchors(mark)[:, None] + SIDES * (half + gap)).reshape(-1, 2), half + 4)
        clearance = placer.clearance(places, half)
        lead = np.minimum(_distances(places, half, rivals) - _distances(places, half, _traced([mark])), gap)
        fit = (clearance >= (CLEAR if len(mark) == 2 else CLEAR + 4)) & (lead > -1)
        costs = 0.15 * np.hypot(*(places - mark.mean(0)).T) - (clearance + lead)
        if fit.any() and (best := placer.choose(places[fit], half, costs[fit])) is not None:
            return np.asarray(places[fit][best])
    return None


def _traced(lines: Iterable[Array]) -> Array:
    points = np.vstack([NOWHERE, *(along([line], CLEAR, most=1000) for line in lines)])
    return np.asarray(points[np.isfinite(points).all(1)])


def _boxes(page: Page, marks: Iterable[object]) -> Iterator[tuple[Array, Array]]:
    """The centre and half-size of each of these that is a label on the ground, and shows."""
    for tag in marks:
        if isinstance(tag, Tag) and tag.opacity:
            size = tag.font.get_size_in_points() / page.text_size
            half = np.array([page.live_extent(tag.words, size).width / 2 + 3, 0.55 * size])
            yield tag.baseline + np.array([half[0] - 3, -0.35 * size]), half


class Name(LiveText):
    """It gives way to a run's name, which moves with the run."""

    def __init__(self, page: Page, size: float, colour: str) -> None:
        super().__init__(page.space, (0, 0), size * page.text_size, colour, page.fonts, "center")
        self.page = page
        self.label: Label | None = None  # in the step on show, though it may not be due yet

    @property
    def is_shown(self) -> bool:
        if not (super().is_shown and (label := self.label)):
            return False
        others = _boxes(self.page, self.page.moving)
        return not any(within(label.centre, centre, label.half + half + (6, 0)) for centre, half in others)


def _wanted(plot: Plot, shapes: list[Shape], names: Names) -> list[Shape]:
    """One of each part that is named and can be seen. The rule's arrows come first."""
    wanted: dict[Part, Shape] = {}
    for shape in sorted(shapes, key=lambda shape: (shape.part not in SYMBOLS, -len(shape.points))):
        if shape.part not in names or not Placer(plot.box).holds(shape.points).any():
            continue
        if len(shape.points) == 1 or np.ptp(shape.points, axis=0).max() >= SHORTEST:
            wanted.setdefault(shape.part, shape)
    return list(wanted.values())


def _placer(plot: Plot, lines: list[Array], boxes: list[tuple[Array, Array]]) -> Placer:
    placer, ink = Placer(plot.box), _traced(lines)
    placer.keep_off(ink[placer.holds(ink)])
    for centre, half in boxes:
        placer.keep_off(centre[None], half)
    return placer


def add_labels(
    plot: Plot, colours: Mapping[Part, str], drawn: Callable[[Explanation], Drawn]
) -> Callable[[Explanation | None, float], None]:
    """Gives what shows a step's labels at a phase. An arrow too short for its term still has its colour."""
    page, written = plot.page, list(_boxes(plot.page, plot.page.figure.artists))
    earlier = [each for each in page.moving if isinstance(each, Name)]  # of other runs
    large = LARGE if plot.box.height > 200 else SMALL
    sizes = {part: large if part in SYMBOLS else SMALL for part in colours}
    texts = {part: page.move(Name(page, sizes[part], colours[part])) for part in colours}

    @lru_cache(1)
    def planned(step: Explanation) -> dict[Part, Label]:
        shapes, names, scenery = drawn(step)
        wanted = _wanted(plot, [shape for shape in shapes if shape.part in texts], names)
        lines, plan = [*(shape.points for shape in shapes), *scenery], dict[Part, Label]()
        taken = written + [(each.label.centre, each.label.half) for each in earlier if each.label]
        # Where there is no clear spot, a label may cross a model's curves.
        for in_the_way in (lines, [line for line in lines if len(line) < len(CIRCLE)]):
            unplaced = [shape for shape in wanted if shape.part not in plan]
            if not unplaced:
                break
            placer = _placer(plot, in_the_way, taken)
            for shape in unplaced:
                part, mark = shape.part, shape.points
                width, ascent, descent = page.live_extent(names[part], sizes[part])
                half = np.array([width, ascent + descent - 0.1 * sizes[part]]) / 2
                alike = [
                    each.points for each in wanted if each is not shape and len(each.points) == len(mark)
                ]
                centre = _free_place(placer, mark, half, _traced(alike))
                if centre is not None:
                    plan[part] = Label(shape, names[part], centre, half, descent)
                    taken.append((centre, half))
        return plan

    def show(step: Explanation | None, phase: float) -> None:
        plan = planned(step) if step else {}
        for part, text in texts.items():
            text.label = label = plan.get(part)
            text.text = label.words if label and phase > label.shape.span.start else ""
            if label:
                text.baseline = (label.centre[0], label.centre[1] + label.half[1] - label.descent)

    return show
