"""Whole runs on a plot, one value at a time."""

from collections.abc import Sequence

import numpy as np

from gdanim.core.arrays import Array
from gdanim.core.moment import Moment
from gdanim.draw.kit.marks.marks import NOWHERE, Dot, Dots, Stroke, one_line
from gdanim.draw.kit.page.page import Seek
from gdanim.draw.kit.page.plot import Plot
from gdanim.draw.panels.parts.paths import FEW_STEPS, WIDTH, divergence_dot, way_out
from gdanim.draw.panels.parts.tracks import Track
from gdanim.recording.swept import SweepRecording


def runs_at(sweep: SweepRecording, moment: Moment) -> list[int]:
    return [int(each) for each in np.flatnonzero(sweep.positions == moment.tick)]


def add_whole_runs(
    plot: Plot, sweep: SweepRecording, tracks: Sequence[Track], paths: Sequence[Array], dotted: bool = False
) -> Seek:
    """`paths` are the tracks' places in the plot."""
    page, first = plot.page, tracks[0]
    line = page.move(Stroke(plot.space, first.colour, WIDTH))
    steps = page.move(Dots(plot.space, Dot("o", WIDTH + 4.5, first.colour)))
    heads = page.move(Dots(plot.loose_space, first.head(plot.theme)))
    crosses = page.move(Dots(plot.loose_space, divergence_dot(plot.theme)))
    dotted = dotted and max(track.steps[-1] for track in tracks) <= FEW_STEPS

    def ends(moment: Moment) -> Array:
        last = [paths[run][-1] for run in runs_at(sweep, moment) if not tracks[run].diverged]
        return plot.masked(np.reshape(last, (-1, 2)))

    plot.locator.heads[first.label] = lambda moment: plot.on_page(ends(moment))

    def seek(moment: Moment) -> None:
        shown = runs_at(sweep, moment)
        line.points = plot.near(one_line([paths[run] for run in shown]))
        steps.points = plot.masked(line.points) if dotted else NOWHERE
        heads.points = ends(moment)
        exits = [way_out(plot, tracks[run], paths[run]) for run in shown if tracks[run].diverged]
        crosses.points = np.reshape([each[1] for each in exits if each], (-1, 2))

    return seek
