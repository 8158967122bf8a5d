"""What the landscape and loss panels share: a growing trail for each run, and a marker at its head."""

from collections.abc import Sequence

import numpy as np

from gdanim.arrays import Array
from gdanim.draw.kit.marks import Dots
from gdanim.draw.kit.page import Seek
from gdanim.draw.kit.plot import Plot
from gdanim.draw.kit.trails import Trail, Trails
from gdanim.draw.panels.tracks import Track, by_label
from gdanim.moment import Moment

FEW_STEPS = 100


def add_trails(plot: Plot, paths: dict[Track, Array], dotted: bool, extra: Sequence[Trail] = ()) -> Seek:
    width = 2.4 if len(paths) <= 5 else 1.9 if len(paths) <= 20 else 1.3
    lines = [
        Trail(
            track.times,
            plot.near(points),
            track.colour,
            width if len(points) <= 400 or not track.noisy else 0.65 * width,
            dotted and track.steps[-1] <= FEW_STEPS and len(paths) <= 10,
        )
        for track, points in paths.items()
    ]
    # A thicket of noise, or of divergence, must not hide a smooth path.
    ranks = [(track.fate is None, line.width) for track, line in zip(paths, lines, strict=True)]
    lines = [lines[index] for index in sorted(range(len(lines)), key=ranks.__getitem__)]
    trails = plot.page.move(Trails(plot.space, [*extra, *lines]))

    def seek(moment: Moment) -> None:
        trails.time = moment.time

    return seek


def add_heads(plot: Plot, paths: dict[Track, Array]) -> Seek:
    heads = [
        (plot.page.move(Dots(plot.loose_space, starts[0].head(plot.theme))), starts)
        for starts in by_label(list(paths))
    ]
    in_view = {track: plot.masked(points) for track, points in paths.items()}

    def seek(moment: Moment) -> None:
        for dots, starts in heads:
            dots.points = np.array([in_view[track][track.index(moment)] for track in starts])

    return seek
