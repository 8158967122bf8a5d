"""Pieces of messages."""

import math
from collections.abc import Iterable, Mapping
from difflib import get_close_matches


def quoted(value: object, most: int = 60) -> str:
    """A user's value for a message: on one line, and short."""
    text = repr(value)
    return text if len(text) <= most else text[: most - 1] + "…"


def listing(names: Iterable[str], most: int = 30) -> str:
    every = list(names)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(every[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def raised(power: int) -> str:
    return str(power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def rounded_down(share: float, decimals: int = 0) -> float:
    """To so many decimals of a percentage, so that 100% means every one."""
    parts = math.pow(10, decimals + 2)
    return math.floor(share * parts + 1e-6) / parts


def percent(share: float, decimals: int = 0) -> str:
    return f"{rounded_down(share, decimals):.{decimals}%}"


def readings(figures: Mapping[str, float]) -> str:
    parts = []
    for name, value in figures.items():
        number = percent(value, 1) if name.endswith("accuracy") else f"{value:.4g}"
        parts.append(f"{name.replace('_', ' ')} {number}")
    return ", ".join(parts)


def point(values: Iterable[float]) -> str:
    return "(" + ", ".join(f"{value:z.4g}" for value in values) + ")"


def suggestion(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence that names the nearest known word, or nothing when none is near."""
    nearest = get_close_matches(word[:100].lower(), list(known), n=1, cutoff=cutoff)
    return f" Did you mean {nearest[0]}?" if nearest else ""
