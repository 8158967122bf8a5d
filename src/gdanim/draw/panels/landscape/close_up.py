"""The explained step again, enlarged to fill a panel, for runs whose steps get too small to see."""

from functools import lru_cache

import numpy as np

from gdanim.core.arrays import Array, between, grid_points
from gdanim.core.explanation import Cause, Explanation
from gdanim.core.moment import Moment
from gdanim.draw.kit.marks.marks import NOWHERE, Dots, Fills, Stroke
from gdanim.draw.kit.page.page import SMALL, Box, Page, Seek
from gdanim.draw.kit.page.plot import BARE, Plot
from gdanim.draw.kit.text.digits import short, told_apart
from gdanim.draw.panels.landscape.arrows import RECENT, add_working, explained_step
from gdanim.draw.panels.landscape.limits import shade_inside, zero_axes, zero_lines, zero_stroke
from gdanim.draw.panels.landscape.working import Part, Shape, shapes_of
from gdanim.draw.panels.parts.tracks import View
from gdanim.languages import message, say
from gdanim.recording.plane import Plane, outline_in

FILLED = 0.6  # of the panel
LABEL_ROOM = 0.45  # of the step's width, kept clear for the name of its last arrow
TINY, LARGE_STEP = 0.05, 0.12  # of the landscape's longer side
MOST_GROWTH = 3  # of the view, for the sake of the model's ellipse


def is_needed(view: View) -> bool:
    """Whether one run on true axes has steps that are mostly too small to see, or never large."""
    steps = list(view.tracks[0].explanations.values())
    if len(view.all_tracks) > 1 or not steps or len(steps[0].before) != 2:
        return False
    sizes = np.array([np.ptp(step.landmarks, axis=0).max() for step in steps if step.has_working])
    span = np.ptp(view.plane.bounds, axis=0).max()
    never_large = len(sizes) and sizes.max() < LARGE_STEP * span
    return bool(never_large or np.sum(sizes < TINY * span) > len(steps) / 2)


def _held(step: Explanation, plane: Plane) -> Array:
    """The step's landmarks, and the whole of its model unless that would dwarf them."""
    points = np.array(step.landmarks)
    if any(leg.cause is Cause.PROJECTION and leg.move.any() for leg in step.legs):
        outside = step.corners[-2]
        points = np.vstack([points, outside + (outside - step.before) * (LABEL_ROOM, 0)])
    elif step.look_ahead is not None:
        points = np.vstack([points, step.after + (step.after - step.before) * (LABEL_ROOM, 0)])
    models = [shape.points for shape in shapes_of(step, plane) if shape.part is Part.MODEL]
    whole = np.vstack([points, *(model[np.isfinite(model).all(1)] for model in models)])
    return whole if np.ptp(whole, axis=0).max() <= MOST_GROWTH * np.ptp(points, axis=0).max() else points


def draw(page: Page, cell: Box, view: View) -> list[Seek]:
    track, plane, theme = view.tracks[0], view.plane, page.theme
    room = cell.inset(bottom=2.7 * SMALL)
    plot = Plot(page, room, say("This step, enlarged"), np.array([[-0.5, -0.5], [0.5, 0.5]]), BARE, BARE)
    box = plot.box
    sides = np.array([box.width, box.height])
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) / 2
    page.still(Stroke(plot.loose_space, theme.rule, 1.5, corners))
    width = page.live_text(box.left, box.bottom + 1.2 * SMALL, SMALL, theme.muted)
    losses = page.live_text(box.left, box.bottom + 2.4 * SMALL, SMALL, theme.muted)
    inside = page.move(Fills(plot.space))
    edge = page.move(Stroke(plot.space, theme.muted, 2.5))
    zeros, weights = page.move(zero_stroke(plot)), zero_axes(view)
    path = page.move(Stroke(plot.space, theme.tint(track.colour, 0.45), 3))

    @lru_cache(1)
    def window(step: Explanation) -> tuple[Array, Array]:
        """Its centre and size, with equal scales."""
        points = _held(step, plane)
        size = sides * (np.ptp(points, axis=0) / sides).max() / FILLED
        if size.min() <= 1e-13 * np.abs(points).max():  # the step is lost in rounding
            size = np.ptp(plane.bounds) * sides / 1e3
        return (points.min(0) + points.max(0)) / 2, size

    def enlarged(step: Explanation, points: Array) -> Array:
        centre, size = window(step)
        return np.asarray((points - centre) / size)

    def bounds(step: Explanation) -> Array:
        centre, size = window(step)
        return np.asarray(centre + np.outer([-0.5, 0.5], size))

    @lru_cache(1)
    def shapes(step: Explanation) -> list[Shape]:
        found = shapes_of(step, plane, 0.3 * window(step)[1].min())
        return [shape._replace(points=enlarged(step, shape.points)) for shape in found]

    def scenery(step: Explanation) -> list[Array]:
        """The path to the end of this step, and the edge of any set."""
        index = indices[step]
        recent = track.thetas[max(0, index - RECENT) : index + 1]
        edges = [outline_in(constraint, bounds(step)) for constraint in plane.constraints]
        return [enlarged(step, line) for line in (recent, *edges)]

    @lru_cache(1)
    def scale(step: Explanation) -> str:
        """The range of the loss over the view."""
        ground = plane.loss_at(
            np.vstack([grid_points(*between(bounds(step), 25).T), step.before, step.after])
        )
        ground = ground[np.isfinite(ground)]
        if not len(ground):
            return ""
        low, high = told_apart(ground.min(), ground.max())
        return say("{figure} {low} to {high}", figure=message("loss"), low=low, high=high)

    indices = {track.explanations.get(number): index for index, number in enumerate(track.steps.tolist())}
    working = add_working(plot, track, view, shapes, scenery=scenery)
    head = page.move(Dots(plot.space, track.head(theme)))

    def seek(moment: Moment) -> None:
        step, _ = explained_step(track, moment)
        width.text, losses.text, inside.regions = "", "", ()
        edge.points = zeros.points = path.points = head.points = NOWHERE
        if step is None:
            return
        width.text = say("this view is {width} wide", width=short(window(step)[1][0]))
        losses.text = scale(step)
        recent, *edges = scenery(step)
        head.points = enlarged(step, track.glide(track.thetas, moment)[None])
        path.points = np.vstack([recent[:-1], head.points])
        zeros.points = enlarged(step, zero_lines(bounds(step), weights))
        for outline in edges:
            edge.points, inside.regions = outline, shade_inside(plot, outline)

    return [seek, working]
