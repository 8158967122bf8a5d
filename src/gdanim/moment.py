"""A Moment: what one frame shows. Frames with equal Moments are alike."""

from typing import NamedTuple


class Moment(NamedTuple):
    tick: int  # on the clip's clock: a step, a count of rows seen, or a position in a sweep
    share: float = 0.0  # of the way to the next tick. Pictures glide by it, and numbers wait for the tick
    phase: float = 0.0  # how far --explain has built up the coming step, from 0 to 1
    turn: float = 0.0  # how far the camera has gone round its --orbit, from 0 to 1

    @property
    def time(self) -> float:
        return self.tick + self.share
