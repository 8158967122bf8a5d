"""The Timeline: which Moment each frame shows. It knows nothing of drawing."""

import numpy as np

from gdanim.arrays import Array
from gdanim.moment import Moment
from gdanim.recording.descent import Recording
from gdanim.recording.ridge import RidgeRecording
from gdanim.spec.settings import Spec

Timeline = list[Moment]

OPENING_PAUSE = 0.14  # of the duration: λ = 0 is the point of a ridge clip, and needs time to be read


def _even_ticks(ticks: Array, spec: Spec) -> list[int]:
    """Each frame's tick, out of the sorted ones at which a step exists. The last one is held."""
    moving = int(np.clip(round(spec.duration * spec.fps), 2, spec.frame_count))
    even = np.linspace(0, ticks[-1], moving)
    chosen = ticks[np.interp(even, ticks, np.arange(len(ticks))).round().astype(int)].tolist()
    return [*chosen, *chosen[-1:] * (spec.frame_count - moving)]


def _orbiting(moments: Timeline, spec: Spec) -> Timeline:
    if not spec.orbit:
        return moments
    moving = max(2, min(round(spec.duration * spec.fps), len(moments)))
    return [moment._replace(turn=min(1, frame / (moving - 1))) for frame, moment in enumerate(moments)]


def descent_timeline(recording: Recording, spec: Spec) -> Timeline:
    ticks = np.unique(np.concatenate([run.times for run in recording.runs]))
    return _orbiting([Moment(tick) for tick in _even_ticks(ticks, spec)], spec)


def ridge_timeline(recording: RidgeRecording, spec: Spec) -> Timeline:
    last = len(recording.lambdas) - 1
    pause = round(OPENING_PAUSE * last) if recording.lambdas[0] == 0 else 0
    ticks = _even_ticks(np.arange(last + pause + 1), spec)
    return _orbiting([Moment(max(0, tick - pause)) for tick in ticks], spec)
