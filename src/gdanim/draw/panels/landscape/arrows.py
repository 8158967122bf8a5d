"""--explain on the landscape: the gradient, momentum and the step taken."""

from collections.abc import Callable

import numpy as np

from gdanim.arrays import Array
from gdanim.draw.kit.marks import NOWHERE, Arrow, Stroke
from gdanim.draw.kit.page import Seek
from gdanim.draw.kit.plot import Plot
from gdanim.draw.panels.tracks import Track
from gdanim.moment import Moment
from gdanim.recording.plane import Plane


def add_arrows(plot: Plot, track: Track, plane: Plane, place: Callable[[Array], Array]) -> Seek:
    """From the previous point: downhill (or the tangent), momentum's share, and the step taken."""
    page, theme = plot.page, plot.theme
    tangent = page.move(Stroke(plot.space, theme.ink, 1.6))
    downhill = page.move(Arrow(plot.space, theme.ink, 1.6, length=min(90, plot.box.height / 3)))
    taken = page.move(Arrow(plot.space, track.colour, 4))
    carried = page.move(Arrow(plot.space, theme.categories[4], 2.4))
    span = np.ptp(plane.bounds, axis=0)

    def seek(moment: Moment) -> None:
        tangent.points = downhill.points = taken.points = carried.points = NOWHERE
        step = track.explanations.get(track.step(moment))
        if step is None:
            return
        ends = [
            step.before,
            step.after,
            step.before + (0 if step.carried is None else step.carried),
            step.before - step.gradient,
        ]
        points = plane.project(np.array(ends))
        slope = points[3] - points[0]
        points[3] = points[0] + 1e-3 * slope / (np.abs(slope / span).max() or 1)
        placed = place(points)
        if len(span) == 1:
            reach = np.array([1, step.gradient[0]])
            reach *= 0.2 / np.hypot(*(reach / np.ptp(plot.bounds, axis=0)))
            tangent.points = plot.near(placed[0] + np.outer([-1, 1], reach))
            placed[:, 1] = placed[0, 1]  # a step moves x alone
        else:
            downhill.points = placed[[0, 3]]
        taken.points, carried.points = placed[[0, 1]], placed[[0, 2]]

    return seek
