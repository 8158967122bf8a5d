"""Words beside the arrows and points of an enlarged step, where they cover nothing."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from gdanim.arrays import Array, between
from gdanim.draw.kit.page import BODY, Seek
from gdanim.draw.kit.plot import Plot
from gdanim.draw.panels.landscape.arrows import colour_of, step_on_show
from gdanim.draw.panels.landscape.working import CIRCLE, Part, Shape
from gdanim.draw.panels.tracks import Track
from gdanim.explanation import Explanation
from gdanim.moment import Moment

WORDS = {
    Part.LOOK_AHEAD: "look-ahead",
    Part.POSITION: "position",
    Part.LOOK: "momentum",
    Part.GRADIENT: "gradient step",
    Part.MOMENTUM: "momentum",
    Part.PROJECTION: "projection",
    Part.THRESHOLD: "threshold",
    Part.ONWARD: "next momentum",
}
SIDES = CIRCLE[:-1:6] / np.abs(CIRCLE[:-1:6]).max(1, keepdims=True)  # round a square
GAPS = (18, 28, 40)  # points from a mark to its label
CLEAR = 11  # points between a label and any mark
SHORTEST = 30  # points, of an arrow that gets a label


def _anchors(plot: Plot, points: Array) -> Array:
    """The places on the page to which a shape's label may be tied. A stub of an arrow has none."""
    if len(points) == 2:
        tail, tip = plot.on_page(points)
        is_long = np.hypot(*(tip - tail)) >= SHORTEST
        return np.asarray(tail + np.outer([0.5, 0.35, 0.65] if is_long else [], tip - tail))
    return plot.on_page(points)


def _free_place(plot: Plot, anchors: Array, half: Array, taken: Array) -> Array | None:
    """The centre of a label of this half-size: close to an anchor, and on its emptiest side."""
    low = np.array(plot.box[:2])
    taken = taken[((taken > low) & (taken < low + plot.box[2:])).all(1)]
    for gap in GAPS:
        places = (anchors[:, None] + SIDES * (half + gap)).reshape(-1, 2)
        places = places.clip(low + half + 4, low + plot.box[2:] - half - 4)
        clearance = (np.abs(places[:, None] - taken) - half).max(2).min(1, initial=np.inf)
        if clearance.max(initial=0) >= CLEAR:
            return np.asarray(places[clearance.argmax()])
    return None


def _traced(points: Array) -> Array:
    """Points all along a line."""
    if len(points) < 2:
        return points
    along = np.linspace(points[:-1], points[1:], max(2, 400 // len(points))).reshape(-1, 2)
    return np.asarray(along[np.isfinite(along).all(1)])


def add_labels(
    plot: Plot,
    track: Track,
    shapes: Callable[[Explanation], list[Shape]],
    scenery: Callable[[Explanation], Sequence[Array]],
) -> Seek:
    """`scenery` gives the other lines to keep off. A label for which there is no room is left to the key."""
    page = plot.page
    texts = {part: page.live_text(0, 0, BODY, colour_of(plot.theme, part, track.colour)) for part in WORDS}

    @lru_cache(1)
    def planned(step: Explanation) -> list[tuple[Shape, str, Array]]:
        lines = [*(shape.points for shape in shapes(step)), *scenery(step)]
        taken, plan = np.vstack([_traced(plot.on_page(line)) for line in lines]), []
        for shape in [shape for part in WORDS for shape in shapes(step) if shape.part is part]:
            words = WORDS[shape.part]
            if shape.part is Part.GRADIENT and step.look_ahead is not None:
                words = "gradient there"
            half = texts[shape.part].advance * np.array([len(words) / 2, 0.8])
            centre = _free_place(plot, _anchors(plot, shape.points), half, taken)
            if centre is not None:
                plan.append((shape, words, centre + half * (-1, 0.7)))
                taken = np.vstack([taken, between(centre + np.outer([-1, 1], half * (1, 0)), 12)])
        return plan

    def seek(moment: Moment) -> None:
        for text in texts.values():
            text.text = ""
        step, phase = step_on_show(track, moment)
        for shape, words, (x, y) in planned(step) if step else ():
            if phase > shape.span.start:
                texts[shape.part].text, texts[shape.part].baseline = words, (x, y)

    return seek
