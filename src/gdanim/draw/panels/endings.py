"""Which of a run's starts end in the same dip of a surface."""

from collections.abc import Sequence

import numpy as np

from gdanim.arrays import Array, between
from gdanim.draw.kit.digits import signed
from gdanim.languages import say, translated
from gdanim.phrases import point
from gdanim.recording.descent import RecordedRun
from gdanim.recording.plane import Plane

MOST_ENDINGS = 10  # as many as there are colours
SAME_PLACE = 0.01  # of the view's diagonal
SETTLED = 30  # the gap to the nearest known dip, in multiples of the run's late drift


def _rises_between(plane: Plane, end: Array, other: Array) -> bool:
    losses = plane.loss_at(between(np.array([end, other]), 50))
    return bool(losses.max() > max(losses[0], losses[-1]) + 1e-9 * (1 + np.abs(losses).max()))


def _dip_of(path: Array, dips: Sequence[Array], plane: Plane) -> int | None:
    """None for a new one. A run that is still on its way finds none, however crooked its valley."""
    end, drift = path[-1], np.linalg.norm(path[-1] - path[len(path) * 4 // 5 - 1])
    gaps = [float(np.linalg.norm(end - dip)) for dip in dips]
    nearest_first = sorted(range(len(dips)), key=gaps.__getitem__)
    for index in nearest_first:
        if not _rises_between(plane, end, dips[index]):
            return index
    close = SAME_PLACE * np.linalg.norm(np.ptp(plane.bounds, axis=0))
    if dips and min(gaps) < max(close, SETTLED * drift):
        return nearest_first[0]
    return None


def endings(starts: Sequence[RecordedRun], plane: Plane) -> list[str]:
    """For each start, its ending in words. They are empty if all agree, or if too many differ."""
    decimals = 2 - int(np.floor(np.log10(np.ptp(plane.bounds, axis=0).max())))
    words = {run: translated(run.fate.outcome.value) for run in starts if run.fate}
    dips: list[Array] = []
    for run in sorted((run for run in starts if not run.fate), key=lambda run: run.figures["loss"][-1]):
        index = _dip_of(plane.project(run.thetas), dips, plane)
        if index is None:
            index = len(dips)
            dips.append(plane.project(run.thetas)[-1])
        place = signed(point(dips[index].round(decimals)))
        words[run] = say("to {place}", place=place if len(dips[index]) > 1 else place.strip("()"))
    if not 1 < len(set(words.values())) <= MOST_ENDINGS:
        return [""] * len(starts)
    return [words[run] for run in starts]
