"""What the landscape and loss panels share: a growing trail for each run, and a marker at its head."""

from collections.abc import Sequence

import numpy as np

from gdanim.dataset import Array
from gdanim.draw.marks import Dots
from gdanim.draw.page import Seek
from gdanim.draw.plot import Plot
from gdanim.draw.tracks import Track, by_label
from gdanim.draw.trails import Trail, Trails

FEW_STEPS = 100


def add_trails(plot: Plot, paths: dict[Track, Array], dotted: bool, extra: Sequence[Trail] = ()) -> Seek:
    width = 2.4 if len(paths) <= 5 else 1.9 if len(paths) <= 20 else 1.3
    lines = [
        Trail(
            track.times,
            plot.near(points),
            track.colour,
            width if len(points) <= 400 or not _is_noisy(track) else 0.65 * width,
            dotted and track.steps[-1] <= FEW_STEPS and len(paths) <= 10,
        )
        for track, points in paths.items()
    ]
    # A thicket of noise, or of divergence, must not hide a smooth path.
    ranks = [(track.run.fate is None, line.width) for track, line in zip(paths, lines, strict=True)]
    lines = [lines[index] for index in sorted(range(len(lines)), key=ranks.__getitem__)]
    trails = plot.page.move(Trails(plot.space, [*extra, *lines]))

    def seek(time: int) -> None:
        trails.time = time

    return seek


def _is_noisy(track: Track) -> bool:
    training = track.run.training
    return training is not None and training.batch_size < training.rows


def add_heads(plot: Plot, paths: dict[Track, Array]) -> Seek:
    heads = [
        (plot.page.move(Dots(plot.loose_space, starts[0].head(plot.theme))), starts)
        for starts in by_label(list(paths))
    ]
    in_view = {track: plot.masked(points) for track, points in paths.items()}

    def seek(time: int) -> None:
        for dots, starts in heads:
            dots.points = np.array([in_view[track][track.index(time)] for track in starts])

    return seek
