"""Delimited or aligned text to a Table."""

import io
import re
from typing import Any

import numpy as np
import pandas as pd

from gdanim.data.cells import GAPS
from gdanim.data.frames import check_shape, frame_columns
from gdanim.data.layout import GAP, Layout, find_layout, gaps_to_tabs, split_rows
from gdanim.data.table import Table
from gdanim.errors import UsageError
from gdanim.phrases import quoted
from gdanim.spec.settings import Spec

HEAD_LINES, HEAD_CHARACTERS = 200, 2_000_000
_FOOTER = re.compile(
    r"(grand )?(totals?|sum|mean|average|合計|平均|合计|summe|gesamt):?|```|\(\d+ rows\)", re.I
)


def layout_of(text: str, name: str, separator: str | None = None, header: bool | None = None) -> Layout:
    head = "\n".join(text[:HEAD_CHARACTERS].split("\n")[:HEAD_LINES])
    layout = find_layout(head, separator, header)
    if layout is None:
        raise UsageError(
            f"{name} is not a table with at least two columns, one to predict from the other. "
            "Separate columns with commas, semicolons, tabs or spaces."
        )
    return layout


def table_from_text(text: str, name: str, spec: Spec, separator: str | None = None) -> Table:
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").rstrip("\x1a\n")
    text = "\n" * spec.skip + "".join(text.split("\n", spec.skip)[spec.skip :])
    if not text or text.isspace():
        raise UsageError(f"{name} is empty.")
    layout = layout_of(text, name, separator, spec.header)
    body = "".join(text.split("\n", layout.skip)[layout.skip :])
    if not body.strip():
        raise UsageError(f"{name} has a header but no rows.")
    check_shape(body.count("\n") + 1, layout.width)
    if "\n# " in body:
        body = re.sub(r"(?m)^# .*$", "", body)

    frame = _parse(body, layout, name)
    frame = frame[frame.notna().any(axis=1)]
    notes = []
    while len(frame) and (label := _closing_label(frame)):
        frame = frame.iloc[:-1]
        notes.append(f"left out the closing row {quoted(label)}")
    if frame.iloc[:, layout.width :].notna().any(axis=None) or _may_have_short_rows(frame, body, layout):
        _refuse_uneven_rows(body, layout, name)
    columns = frame_columns(frame.iloc[:, : layout.width], layout.header, layout.point)
    return Table(name, columns, frame.index.to_numpy() + layout.skip + 1, tuple(notes))


def _closing_label(frame: pd.DataFrame) -> str | None:
    """The word that marks the last row as a total, unless that word is an ordinary value of its column."""
    for place, cell in frame.iloc[-1].items():
        if _FOOTER.fullmatch(str(cell).strip()) and not (frame[place].iloc[:-1] == cell).any():
            return str(cell)
    return None


def _parse(body: str, layout: Layout, name: str) -> pd.DataFrame:
    # In a column of words, NA and None may be classes.
    numeric = set() if layout.aligned else set(layout.number_columns)
    gaps: Any = {index: list(GAPS) if index in numeric else [""] for index in range(layout.longest)}
    try:
        return pd.read_csv(
            io.BytesIO((gaps_to_tabs(body) if layout.separator == GAP else body).encode(errors="replace")),
            sep={GAP: "\t", " ": r"\s+"}.get(layout.separator, layout.separator),
            names=list(range(layout.longest)),
            header=None,
            decimal=layout.point or ".",
            na_values=gaps,
            keep_default_na=False,
            skip_blank_lines=False,  # so that a row's position gives its line
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        if opened := re.search(r"EOF inside string starting at row (\d+)", str(error)):
            line = int(opened[1]) + layout.skip + 1
            raise UsageError(f"{name}, line {line}: a quotation mark is opened and never closed.") from None
        _refuse_uneven_rows(body, layout, name)
        raise UsageError(f"Some lines of {name} end in stray separators. Remove them.") from None


def _may_have_short_rows(frame: pd.DataFrame, body: str, layout: Layout) -> bool:
    """pandas pads a short row in silence, and reading every line again to look for one is slow."""
    suspects = frame.index[frame[layout.width - 1].isna()] if layout.needs_full_rows else ()
    if not len(suspects):
        return False
    lines = body.split("\n")
    return layout.aligned or any(lines[at].count(layout.separator) < layout.width - 1 for at in suspects)


def _refuse_uneven_rows(body: str, layout: Layout, name: str) -> None:
    for above, row in split_rows(body, layout.separator):
        place = f"{name}, line {layout.skip + above + 1}"
        extra = np.flatnonzero([cell.strip() != "" for cell in row[layout.width :]]) + layout.width
        if len(extra):
            raise UsageError(
                f"{place}, column {extra[0] + 1}: {quoted(row[extra[0]])} lies beyond the table's "
                f"{layout.width} columns. Put quotes round a value that holds the separator."
            )
        if len(row) < layout.width and layout.needs_full_rows and not any(map(_FOOTER.fullmatch, row)):
            raise UsageError(
                f"{place} has {len(row)} of {layout.width} values, and it is not clear which is missing. "
                "Write NA in the gap."
            )
