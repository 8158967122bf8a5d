"""--explain on the landscape: the gradient's part of a step, momentum's part, and their sum. All to scale."""

from collections.abc import Callable

import numpy as np

from gdanim.arrays import Array
from gdanim.draw.kit.marks import NOWHERE, Arrow, Stroke
from gdanim.draw.kit.page import Seek
from gdanim.draw.kit.plot import Plot
from gdanim.draw.kit.theme import Theme
from gdanim.draw.panels.tracks import Track
from gdanim.moment import Moment, Stage
from gdanim.recording.plane import Plane

TANGENT = 0.22  # of the panel, to each side


def momentum_colour(theme: Theme) -> str:
    return theme.categories[0]


def _grown(tail: Array, tip: Array, share: float) -> Array:
    return np.array([tail, tail + share * (tip - tail)])


def add_arrows(plot: Plot, track: Track, plane: Plane, place: Callable[[Array], Array]) -> Seek:
    """On a curve, the tangent shows the slope, and the arrows lie level: a step moves x alone."""
    page, theme = plot.page, plot.theme
    tangent = page.move(Stroke(plot.space, theme.ink, 3))
    taken = page.move(Arrow(plot.space, track.colour, 6.5))
    downhill = page.move(Arrow(plot.space, theme.ink, 3))
    carried = page.move(Arrow(plot.space, momentum_colour(theme), 3))
    on_curve = plane.bounds.shape[1] == 1

    def seek(moment: Moment) -> None:
        tangent.points = downhill.points = taken.points = carried.points = NOWHERE
        index, phase = track.explained(moment)
        step = track.explanations.get(int(track.steps[index]))
        if step is None:
            return
        from_rest = step.before + step.legs[0].move if step.legs else step.after
        before, bend, after = place(plane.project(np.array([step.before, from_rest, step.after])))
        if on_curve:
            bend[1] = after[1] = before[1]
            slope = np.array([1, step.gradient[0]])
            reach = slope * TANGENT / np.hypot(*(slope / np.ptp(plot.bounds, axis=0)))
            tangent.points = plot.near(before + np.outer([-1, 1], reach * Stage.GRADIENT.done(phase)))
        if step.has_parts or not on_curve:
            downhill.points = _grown(before, bend, Stage.GRADIENT.done(phase))
        carried.points = _grown(bend, after, Stage.MOMENTUM.done(phase))
        taken.points = _grown(before, after, Stage.MOVE.done(phase))

    return seek
