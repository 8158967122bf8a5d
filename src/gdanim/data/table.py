"""A Table: named columns of numbers or words, whatever they were read from."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gdanim.dataset import Array
from gdanim.errors import UsageError
from gdanim.phrases import listing, quoted


def tidy(text: str) -> str:
    """Without what typing and terminals leave behind: stray spaces, control codes, loose accents."""
    text = re.sub("\x1b\\[[0-9;]*m|[\x00\u200b\ufeff]", "", text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def position_of(wanted: str, names: Sequence[str], noun: str, option: str) -> int:
    """Find by name, from the strictest match to the loosest, and then by 1-based position."""
    for key in (tidy, folded, lambda name: re.sub(r"[\s._-]+", "", folded(name))):
        found = [index for index, name in enumerate(names) if key(name) == key(wanted) != ""]
        if len(found) == 1:
            return found[0]
        if found:
            places = " or ".join(str(index + 1) for index in found)
            raise UsageError(f"More than one {noun} is called {quoted(wanted)}. Give {option} {places}.")
    if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    raise UsageError(f"{option}: there is no {noun} {quoted(wanted)}. The {noun}s are {listing(names)}.")


class Flaw(NamedTuple):
    row: int
    value: str
    complaint: str


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    numbers: Array | None = None  # NaN where missing
    words: Sequence[str] = ()
    codes: Array | None = None  # positions in `words`, and -1 where empty
    flaw: Flaw | None = None  # refused only if the column is used
    named: bool = True
    truth: bool = False  # true and false, as 1 and 0

    @property
    def present(self) -> Array:
        return np.asarray(self.codes) >= 0 if self.numbers is None else ~np.isnan(self.numbers)


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: Sequence[Column]
    lines: Array | None = None  # each row's line in the file
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, wanted: str, option: str) -> Column:
        return self.columns[position_of(wanted, self.names, "column", option)]

    def error_at(self, row: int, column: Column, complaint: str) -> UsageError:
        place = f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"
        return UsageError(f"{self.name}, {place}, column {quoted(column.name)}: {complaint}")

    def numbers_of(self, column: Column) -> Array:
        assert column.numbers is not None
        if flaw := column.flaw:
            raise self.error_at(flaw.row, column, f"{quoted(flaw.value)} {flaw.complaint}.")
        return column.numbers
