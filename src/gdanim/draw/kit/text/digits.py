"""Numbers as text: ticks, and columns of readings that keep one width."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from gdanim.core.arrays import Array
from gdanim.core.phrases import raised

Ticks = list[tuple[float, str]]
DUST = 1e-20  # what is left of a loss that is zero but for rounding


def signed(text: str) -> str:
    return text.replace("-", "−")


def tidy_exponent(text: str) -> str:
    """1e+06 becomes 1e6, and 1e-06 becomes 1e-6."""
    return re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", text)


def _any_size(value: float) -> str:
    """Three digits, with an exponent only where a reader would want one."""
    if value == 0 or 1e-3 <= abs(value) < 1e4:
        return short(value).replace(",", "")
    return tidy_exponent(f"{value:.2e}")


def without_dust(losses: Array) -> Array:
    """Losses that are all tiny are in tiny units, and are kept."""
    largest = np.abs(losses[np.isfinite(losses)]).max(initial=0)
    return np.where(np.abs(losses) < DUST * min(1, largest), 0, losses)


def readings(values: Array, leading: int | None = None, digits: int = 3, fine: bool = False) -> list[str]:
    """Equally wide texts. The first `leading` values set the decimals; `fine` keeps small ones readable."""
    values = without_dust(values) if fine else values
    sizes = np.abs(values[:leading])
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    largest, smallest = (sizes.max(), sizes.min()) if len(sizes) else (1.0, 1.0)
    decimals = max(0, digits - 1 - math.floor(math.log10(largest)))
    if fine:
        order = math.floor(math.log10(smallest))
        three_digits, two_digits = 2 - order, 1 - order
        decimals = max(decimals, three_digits if three_digits <= 4 else max(4, two_digits))
    plain_below = max(1e4, 10 * largest) if decimals <= 5 and largest < 1e7 else 0
    texts = [f"{value:z.{decimals}f}" if abs(value) < plain_below else _any_size(value) for value in values]
    return padded([signed(text).replace("inf", "∞") for text in texts])


def vector_readings(
    entries: Sequence[Array], leading: int | None = None, most: int = 4, digits: int = 3
) -> list[str]:
    """Readings of a vector, given each entry's values over time. A long vector is cut short."""
    columns = [readings(values, leading, digits) for values in entries[:most]]
    if len(entries) == 1:
        return columns[0]
    rest = ", …" if len(entries) > most else ""
    return [f"[{', '.join(row)}{rest}]" for row in zip(*columns, strict=True)]


def padded(texts: list[str]) -> list[str]:
    width = max(map(len, texts))
    return [text.rjust(width) for text in texts]


def short(value: float) -> str:
    """Three digits of a value that may be of any size."""
    if value == 0 or math.isinf(value):
        return "∞" if value else "0"
    return signed(f"{float(f'{value:.3g}'):,.0f}" if 100 <= abs(value) < 1e6 else f"{value:#.3g}")


def exact(value: float) -> str:
    """All the digits of a value that has been rounded already."""
    if value == 0 or 1e-4 <= abs(value) < 1e6:
        return signed(f"{value:z,.15g}")
    return signed(tidy_exponent(np.format_float_scientific(value, 14, trim="-")))


def told_apart(low: float, high: float) -> tuple[str, str]:
    """With two digits of their difference, and seven at most."""
    size = max(abs(low), abs(high))
    if not size:
        return "0", "0"
    decimals = 1 - math.floor(math.log10(max(high - low, 1e-5 * size)))
    return exact(round(float(low), decimals)), exact(round(float(high), decimals))


def linear_ticks(low: float, high: float, most: int, whole: bool = False) -> Ticks:
    places = MaxNLocator(max(2, most), steps=[1, 2, 5, 10], integer=whole).tick_values(low, high)
    step = float(places[1] - places[0])
    places = [place for place in places if low - step * 1e-6 <= place <= high + step * 1e-6]
    largest = max(abs(low), abs(high))
    order = math.floor(math.log10(step) + 1e-9)

    def label(place: float) -> str:
        if abs(place) < step / 2:
            return "0"
        if largest >= 1e10 or order < -5:
            return tidy_exponent(f"{place:.{max(0, math.floor(math.log10(largest)) - order)}e}")
        for power, suffix in ((6, "M"), (3, "k")):
            if largest >= 10**power * (1 if power == 6 else 10) and order >= power - 1:
                return f"{place / 10**power:g}{suffix}"
        return f"{place:.{max(0, -order)}f}"

    return [(place, signed(label(place))) for place in places]


def log_ticks(low: float, high: float, most: int) -> Ticks:
    """For an axis that holds base-10 logarithms."""
    if high - low < 1.2:
        return [(math.log10(at), label) for at, label in linear_ticks(10**low, 10**high, most)]
    every = math.ceil((high - low) / max(2, most))
    powers = [power for power in range(math.ceil(low), math.floor(high) + 1) if power % every == 0]
    plain = all(-3 <= power <= 4 for power in powers)
    if high - low < 2.5 and plain and most > 2:  # two ticks would not show what kind of scale this is
        values = [lead * 10.0**power for power in range(math.floor(low), math.ceil(high)) for lead in (1, 3)]
        return [(math.log10(at), f"{at:g}") for at in values if low <= math.log10(at) <= high]
    return [(power, f"{10.0**power:g}" if plain else "10" + raised(power)) for power in powers]


class LogScale(NamedTuple):
    """Logarithms, with a place of its own at the low end for zero."""

    zero: float
    low: float
    high: float

    @classmethod
    def over(cls, values: Array) -> "LogScale":
        logs = np.log10(values[values > 0])
        low, high = logs.min(), max(logs.max(), logs.min() + 0.1)
        return cls(low - (0.15 * (high - low) if values.min() == 0 else 0), low, high)

    def place(self, values: Array) -> Array:
        return np.asarray(np.where(values > 0, np.log10(np.maximum(values, 10.0**self.zero)), self.zero))

    def ticks(self, low: float, high: float, most: int) -> Ticks:
        ticks = log_ticks(self.low, self.high, most)
        return [(self.zero, "0"), *ticks] if self.zero < self.low else ticks
