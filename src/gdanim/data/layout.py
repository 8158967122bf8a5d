"""Find the table in a text from its first lines: the separator, the header and the first row of data."""

import csv
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from gdanim.data import cells
from gdanim.data.table import tidy
from gdanim.spec import limits

GAP = "  "  # aligned columns whose cells may hold single spaces
SEPARATORS = ("\t", ";", ",", "|", GAP, " ")
PREAMBLE_ROWS = 40
_is_number = lru_cache(4096)(cells.is_number)


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]  # empty where the file has none
    skip: int  # lines above the data
    width: int
    longest: int  # cells in the longest line seen, empty ones included
    number_columns: list[int]
    point: str | None

    @property
    def aligned(self) -> bool:
        return self.separator in (GAP, " ")

    @property
    def needs_full_rows(self) -> bool:
        """A short row could lack any of its numbers. If the last column is text, a shift would show."""
        return self.aligned or self.width - 1 in self.number_columns


def gaps_to_tabs(text: str) -> str:
    return re.sub(r"[ \t]{2,}", "\t", re.sub(r"(?m)^[ \t]+|(?<![ \t])[ \t]++$", "", text))


def split_rows(text: str, separator: str) -> list[tuple[int, list[str]]]:
    """The rows that hold anything, each with the number of lines above it."""
    if separator == GAP:
        text, separator = gaps_to_tabs(text), "\t"
    lines = text.split("\n")
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows, above = [], 0
    with suppress(csv.Error):  # a huge cell, most likely from an open quote, which the parser will report
        for row in reader:
            if any(cell.strip() for cell in row):
                rows.append((above, row))
            above = reader.line_num
    return rows


def _filled(row: list[str]) -> int:
    """Cells up to the last that holds something."""
    return max((index for index, cell in enumerate(row, 1) if cell.strip()), default=0)


def _merit(text: str, separator: str) -> tuple[int, float]:
    """The right separator gives rows of one length with the most numbers in them."""
    rows = [row for _, row in split_rows(text, separator)][-30:]
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    if width < 2:
        return -1, 0
    even = [row[:50] for row in rows if len(row) >= width - 1]
    numbers = sum(_is_number(cell) for row in even for cell in row)
    return numbers, numbers / sum(map(len, even))


def _counts_up(row: list[str], below: list[list[str]]) -> bool:
    """Headers that are numbers themselves: 0, 1, 2 as pandas writes them, or a run of years."""
    numbers = [int(cell) for cell in row if re.fullmatch(r"\s*[0-9]{1,4}\s*", cell)]
    if len(numbers) < 2 or len(numbers) < sum(map(_is_number, row)):
        return False
    rising = all(after == before + 1 for before, after in pairwise(numbers))
    if numbers[0] >= 1800:
        return rising and not all(re.fullmatch(r"\s*(1[89]|20)\d\d\s*", other[0]) for other in below)
    # Small counts could be data, unless the same columns hold fractions or words further down.
    places = [index for index, cell in enumerate(row) if _is_number(cell)]
    unlike = all(any(re.search(r"[^\s\d-]", "".join(r[i : i + 1])) for r in below) for i in places)
    return rising and numbers[0] == 0 and unlike


def _names_columns(row: list[str], number_columns: list[int], strictly: bool) -> bool:
    held = [row[index] for index in number_columns if index < len(row) and not cells.is_gap(row[index])]
    numbers = [cell for cell in held if _is_number(cell)]
    # A heading may be a year, but never a fraction.
    years_only = not strictly and all(cell.strip().isdigit() for cell in numbers)
    return 2 * len(numbers) < len(held) and (not numbers or years_only)


def _header_merit(row: list[str]) -> int:
    """A header has more different names than a title, a row of groups or a row of units."""
    return len({cell.strip() for cell in row if not re.fullmatch(r"\s*([\[(].*[\])]|[-:= ]*)\s*", cell)})


def find_layout(head: str, separator: str | None = None, has_header: bool | None = None) -> Layout | None:
    """None where there are no two columns."""
    # NumPy writes its header as a comment.
    head = re.sub(r"(?m)^# (?=.*\n[^#])", "", head, count=1) if head.startswith("# ") else head
    separator = separator or max(SEPARATORS, key=lambda each: _merit(head, each))
    numbered = split_rows(head, separator)
    rows = [row for _, row in numbered]
    if max(map(len, rows), default=0) < 2:
        return None
    body = rows[-min(40, (len(rows) + 1) // 2) :]
    width = max(Counter(map(_filled, body)).most_common(1)[0][0], 2)
    limits.COLUMNS.check(width, "Save only the columns that you need.")
    held = [[r[i] for r in body if i < len(r) and not cells.is_gap(r[i])] for i in range(width)]
    number_columns = [i for i, column in enumerate(held) if sum(map(_is_number, column)) > len(column) / 2]

    labels: list[int] = []
    data_rows = 0
    for index, row in enumerate(rows[:PREAMBLE_ROWS]):
        # Below something that may be data, only a row with no number at all is taken for a header.
        strictly = bool(data_rows or labels)
        if _names_columns(row, number_columns, strictly) or (not data_rows and _counts_up(row, body)):
            labels.append(index)
        elif not number_columns:
            labels.append(index)
            break
        elif _filled(row) < width and not labels and not _is_number(row[0]) and _filled(row) < 3:
            continue  # a title, or a line of export details
        elif (data_rows := data_rows + 1) > (0 if labels and _filled(rows[labels[-1]]) >= width else 4):
            break

    if has_header is not None:
        labels = [0] if has_header else []
    header: list[str] = []
    if labels:
        header = rows[max(reversed(labels), key=lambda index: _header_merit(rows[index]))]
        first = labels[-1] + 1
        if _filled(header) == width - 1 and _names_rows(rows[first:], width):
            header = ["", *header]  # R gives its row names no heading
        elif _filled(header) < width and _header_merit(header) < 2 and header[0].strip():
            header = []  # only a title
    else:
        first = next((i for i, row in enumerate(rows) if _filled(row) > 1 or _is_number(row[0])), 0)
    data = rows[first:]
    sample = (row[i] for row in data for i in number_columns[:50] if i < len(row))
    return Layout(
        separator,
        [tidy(name) for name in header],
        numbered[first][0] if data else head.count("\n") + 1,
        max(_filled(header), min(width, len(header))) if header else max(width, min(map(len, body))),
        max(map(len, rows)) + 1,
        number_columns,
        cells.decimal_mark(sample) or ("." if separator == "," else None),
    )


def _names_rows(rows: list[list[str]], width: int) -> bool:
    firsts = [row[0].strip() for row in rows]
    distinct = len(set(firsts)) == len(firsts) and not any(re.search(r"\d[.,]\d", cell) for cell in firsts)
    return distinct and all(len(row) == width for row in rows)
