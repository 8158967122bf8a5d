"""The upright axis of a panel of curves: linear or logarithmic, with a floor."""

from typing import NamedTuple

import numpy as np

from gdanim.arrays import Array
from gdanim.draw.kit.digits import linear_ticks, log_ticks
from gdanim.draw.kit.plot import Axis

LOG_RATIO = 40  # values that span more than this get a log axis
DECADES = 10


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
    def floor(self) -> float:
        return 10 ** (self.low + 0.02 * (self.high - self.low)) if self.logarithmic else -np.inf

    @property
    def axis(self) -> Axis:
        return Axis(ticks=log_ticks if self.logarithmic else linear_ticks)

    def place(self, values: Array) -> Array:
        """NaN, for a step that has no value, stays as it is."""
        if self.logarithmic:
            values = np.log10(np.maximum(values, self.floor))
        reach = 20 * (self.high - self.low)
        return values.clip(self.low - reach, self.high + reach)
