"""The loss curve of each value's run, over faint ones of a few values that it has passed."""

import numpy as np

from gdanim.core.arrays import Array, evenly_spaced
from gdanim.core.moment import Moment
from gdanim.draw.kit.marks.marks import Stroke, line_swatch, one_line
from gdanim.draw.kit.page.page import Box, Page, Seek
from gdanim.draw.kit.page.plot import Plot
from gdanim.draw.panels.curves.clock_axis import ClockAxis, clock_unit
from gdanim.draw.panels.curves.loss import loss_curve
from gdanim.draw.panels.curves.plot import Figure, scale_of
from gdanim.draw.panels.parts.paths import WIDTH
from gdanim.draw.panels.parts.tracks import plain_view
from gdanim.draw.panels.sweep.labels import Label, Labels
from gdanim.draw.panels.sweep.whole_runs import add_whole_runs, runs_at
from gdanim.languages import say
from gdanim.recording.swept import SweepRecording
from gdanim.spec.settings import Spec

MOST_FAINT = 5


def draw(page: Page, cell: Box, sweep: SweepRecording, spec: Spec) -> list[Seek]:
    theme, view = page.theme, plain_view(sweep.runs, page.theme, spec)
    tracks, curve = view.tracks, loss_curve(view)
    scale = scale_of(curve, tracks)
    unit = clock_unit(sweep.runs)
    clock = ClockAxis(unit, max(1, *(int(track.times[-1]) for track in tracks)), None)

    def placed(figure: Figure) -> list[Array]:
        return [np.column_stack([track.times, scale.place(figure(track))]) for track in tracks]

    title = say("Loss + penalty") if sweep.penalised and not curve.tests else say("Loss")
    if sweep.runs.clock == "steps":
        title = say("{name} by step", name=title)
    title = say("{name} (log scale)", name=title) if scale.logarithmic else title
    bounds = np.column_stack([clock.bounds, [scale.low, scale.high]])
    paths, tests = placed(curve.values), placed(curve.tests) if curve.tests else []
    others = [] if tests else evenly_spaced(len(paths) - 1, MOST_FAINT - 1).tolist()
    faint = theme.tint(theme.muted, 0.35)

    def spots(path: Array) -> Array:
        return path.take((np.linspace(1, 0.2, 10) * (len(path) - 1)).round().astype(int), 0)

    def follower(words: str, colour: str, lines: list[Array]) -> Label:
        firsts = np.unique(sweep.positions, return_index=True)[1]
        anchors = np.array([spots(lines[run]) for run in firsts]).clip(*bounds)
        return Label(words, colour, anchors, line_swatch(colour), gaps=(5, 12))

    def in_the_way(at: int) -> list[Array]:
        return [lines[run] for lines in (paths, tests) if lines for run in runs_at(sweep, Moment(at))]

    wanted = []
    if tests:
        training = say("training + penalty") if sweep.penalised else say("training")
        wanted = [follower(training, tracks[0].colour, paths), follower(say("test"), theme.ink, tests)]
    elif len(sweep.values) > 1:
        anchors = np.vstack([spots(paths[run]) for run in others])
        since = np.minimum(sweep.positions[others] + 1, len(sweep.values) - 1).repeat(10)
        wanted = [Label(say("other values"), theme.muted, anchors, line_swatch(faint), since)]
    labels = Labels(
        page,
        sweep,
        lambda key: Plot(page, cell, title, bounds, clock.axis, scale.axis, key=key, grid=True),
        [] if "names" in page.hidden else wanted,
        in_the_way,
        [paths[run] for run in others],
    )
    line = page.move(Stroke(labels.plot.space, *((theme.ink, WIDTH) if tests else (faint, 1.5))))

    def seek(moment: Moment) -> None:
        passed = [paths[run] for run in others if moment.has_passed(sweep.positions[run])]
        line.points = one_line([tests[run] for run in runs_at(sweep, moment)] if tests else passed)

    return [seek, add_whole_runs(labels.plot, sweep, tracks, paths), *labels.add()]
