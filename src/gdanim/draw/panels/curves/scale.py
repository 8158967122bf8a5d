"""The upright axis of a panel of curves: linear or logarithmic. A curve may leave it at either end."""

import math
from typing import NamedTuple

import numpy as np

from gdanim.core.arrays import Array
from gdanim.core.phrases import raised
from gdanim.draw.kit.page.plot import Axis
from gdanim.draw.kit.text.digits import Ticks, exact, linear_ticks, log_ticks

LOG_RATIO = 40  # values that span more than this get a log axis
DECADES = 10
ROOM = 50  # a factor
NEAR = 0.17  # of the axis


def round_the_test_loss(low: float, high: float, training: Array, tests: Array) -> tuple[float, float]:
    """The range, cut so that neither a wild test loss nor a vanishing training loss flattens the test's U."""
    best = np.nanmin(tests)
    return max(low, best / ROOM), min(high, ROOM * max(np.nanmax(training), best))


def _log_ticks_to_the_ends(low: float, high: float, most: int) -> Ticks:
    """With a round number near either end, so that a curve's first and last values can be read off."""
    ticks, span = log_ticks(low, high, most), high - low
    has_powers = any(not label[-1].isdecimal() for _, label in ticks)
    for end in (low, high):
        if any(abs(at - end) <= NEAR * span for at, _ in ticks):
            continue
        powers = sorted(range(math.floor(low), math.ceil(high) + 1), key=lambda power: abs(power - end))
        for lead, power in ((lead, power) for lead in (1, 3, 5, 2, 4, 7) for power in powers):
            place = power + math.log10(lead)
            if low <= place <= high and abs(place - end) <= NEAR * span:
                label = exact(float(f"{lead}e{power}"))
                if has_powers and lead == 1:
                    label = "10" + raised(power)
                ticks = [tick for tick in ticks if abs(tick[0] - place) > 0.5 * span / most] + [
                    (place, label)
                ]
                break
    return sorted(ticks)


class Scale(NamedTuple):
    low: float
    high: float
    logarithmic: bool

    @classmethod
    def over(cls, low: float, high: float, kind: str = "auto", decades: float = DECADES) -> "Scale":
        """`kind` is as --loss-scale has it. A log scale needs a `high` above 0."""
        if kind == "log" or (kind == "auto" and low >= 0 and high > LOG_RATIO * low):
            low, high = np.log10([max(low, high / 10.0**decades), high])
            pad = 0.04 * (high - low) if high - low > 1e-6 else 1.0
            return cls(low - pad, high + pad, True)
        pad = 0.06 * (high - low) if high - low > 1e-9 * abs(high) else 0.06 * abs(high) or 1.0
        return cls(0 if 0 <= low < 0.5 * high else low - pad, high + pad, False)

    @property
    def axis(self) -> Axis:
        return Axis(ticks=_log_ticks_to_the_ends if self.logarithmic else linear_ticks, place=self.place)

    def place(self, values: Array) -> Array:
        """NaN, for a step that has no value, stays as it is."""
        span = self.high - self.low
        if self.logarithmic:  # 0 lies a little below the panel, so that the way down to it has a slant
            values = np.log10(np.maximum(values, np.finfo(float).tiny)).clip(min=self.low - 0.3 * span)
        return values.clip(self.low - 20 * span, self.high + 20 * span)
