"""What the text in a cell means: a number as people write it, a gap, or a word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from gdanim.data.table import Column, Flaw, tidy
from gdanim.dataset import Array

GAPS = ("", "?", "-", "--", ".", "–", "—", "NA", "N/A", "#N/A", "NaN", "null", "None", "<NA>", "missing")
_GAPS = {gap.casefold() for gap in GAPS}
_UNITS = r"[%$€£¥₹円]|°[cf]?|[kmc]?m|[km]?g|m?[sl]|min|h|hz|v|k?wh?|[kmg]b|usd|eur"
LARGEST = 1e75


def _pattern(point: str, groups: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{groups} '’]\d{{3}})+|\d+"
    digits = rf"(?:(?:{whole})(?:[{point}]\d*)?|[{point}]\d+)(?:e[-+]?\d+)?"
    return re.compile(rf"'?([-+(]?)([$€£¥₹]?) ?(-?)({digits}) ?({_UNITS})?(\)?)", re.ASCII)


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def is_gap(text: str) -> bool:
    return text.strip().casefold() in _GAPS


def read_number(text: str, point: str) -> tuple[float, str] | None:
    """The value and its unit, given the decimal mark."""
    plain = text if text.isascii() else unicodedata.normalize("NFKC", tidy(text)).replace("−", "-")
    match = _NUMBER[point].fullmatch(plain.strip().lower())
    if match is None:
        return None
    lead, currency, minus, digits, unit, closing = match.groups("")
    if (lead == "(") != bool(closing) or (lead and minus):
        return None
    value = float(re.sub(rf"[^\de+\-{point}]", "", digits).replace(",", "."))
    return -value if minus or lead in ("-", "(") else value, currency + unit


def is_number(text: str) -> bool:
    return any(read_number(text, point) for point in _NUMBER)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most cells prove, or None where none does: 1,234 can be read both ways."""
    votes: Counter[str] = Counter()
    for cell in cells:
        fitting = [point for point in _NUMBER if read_number(cell, point)]
        votes.update(fitting if len(fitting) == 1 else [])
    return votes.most_common(1)[0][0] if votes else None


def number_column(name: str, numbers: Array, named: bool = True) -> Column:
    wild = np.abs(numbers) > LARGEST
    row = int(wild.argmax())
    flaw = Flaw(row, f"{numbers[row]:g}", f"is too large: the limit is {LARGEST:g}") if wild.any() else None
    return Column(name, numbers, flaw=flaw, named=named)


def word_column(name: str, codes: Array, words: Sequence[str], point: str | None, named: bool) -> Column:
    """A column of numbers if most of its cells are numbers, and otherwise one of words."""
    sample = [words[code] for code in codes[codes >= 0][:: max(1, len(codes) // 300)]]
    sample = [word for word in sample if not is_gap(word)]
    if sample and all(word.strip().lower() in ("true", "false") for word in sample):
        truths = [{"true": 1.0, "false": 0.0}.get(word.strip().lower(), np.nan) for word in words]
        return Column(name, np.append(truths, np.nan)[codes], words, codes, named=named, truth=True)
    if not sample or sum(map(is_number, sample)) <= len(sample) / 2:
        return Column(name, None, words, codes, named=named)

    point = decimal_mark(sample) or point
    readings = [read_number(word, point or ".") for word in words]
    units = Counter(reading[1] for word in sample if (reading := read_number(word, point or ".")))
    unit = max(units, key=units.__getitem__, default="")
    values, complaints = np.full(len(words) + 1, np.nan), {}
    for code, (word, reading) in enumerate(zip(words, readings, strict=True)):
        if reading is None:
            if not is_gap(word):
                complaints[code] = "is not a number. Correct it, or empty the cell to drop the row"
        elif point is None and "," in word:
            complaints[code] = (
                "may have a decimal or a thousands comma. Save it with a point, or with neither"
            )
        elif reading[1] != unit and (reading[1] or unit == "%"):
            complaints[code] = "is not in the unit of the rest of the column"
        else:
            values[code] = reading[0]
    column = number_column(name, values[codes], named)
    flawed = np.isin(codes, list(complaints))
    row = int(flawed.argmax())
    flaw = Flaw(row, words[codes[row]], complaints[codes[row]]) if flawed.any() else column.flaw
    return Column(name, column.numbers, words, codes, flaw, named)
