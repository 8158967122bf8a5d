"""A Moment: what one frame shows. Frames with equal Moments are alike."""

from enum import Enum
from typing import NamedTuple


class Moment(NamedTuple):
    tick: int  # on the clip's clock: a step, a count of rows seen, or a position in a sweep
    share: float = 0.0  # of the way to the next tick. Pictures glide by it, and numbers wait for the tick
    phase: float = 0.0  # how far --explain has built up the coming step, from 0 to 1
    turn: float = 0.0  # how far the camera has gone round its --orbit, from 0 to 1

    @property
    def time(self) -> float:
        return self.tick + self.share


class Stage(Enum):
    """The parts of a Moment's `phase`, in the order in which --explain builds a step."""

    GRADIENT = (0.0, 0.35)
    MOMENTUM = (0.35, 0.62)
    MOVE = (0.62, 1.0)

    @property
    def start(self) -> float:
        return self.value[0]

    @property
    def length(self) -> float:
        return self.value[1] - self.value[0]

    def done(self, phase: float) -> float:
        """From 0 to 1, easing in and out."""
        share = min(1.0, max(0.0, (phase - self.start) / self.length))
        return share * share * (3 - 2 * share)
