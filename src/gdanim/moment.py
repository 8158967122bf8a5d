"""A Moment: what one frame shows. Frames with equal Moments are alike."""

from typing import NamedTuple


class Moment(NamedTuple):
    tick: int  # on the clip's clock: a step, a count of rows seen, or a position in a sweep
    share: float = 0.0  # of the way to the next tick

    @property
    def time(self) -> float:
        return self.tick + self.share
