"""A file or stdin to a Table."""

import codecs
import io
import math
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gdanim.core.errors import UsageError
from gdanim.core.phrases import quoted
from gdanim.data.table import Table
from gdanim.languages import message
from gdanim.spec import limits
from gdanim.spec.settings import Spec

UNICODE = ["utf_8", "utf_16"]
# What Western, Japanese and Chinese Excel write. Each further one makes these more often wrong.
LEGACY = ["cp1252", "cp932", "gb2312"]
ZIP_START = b"PK\x03\x04"
OTHER_STARTS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected workbook. Save it as xlsx or CSV",
    b"PAR1\x15": "a Parquet file. Read it with pandas.read_parquet, and save it as CSV",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
}


class DataFile(NamedTuple):
    name: str
    content: io.BytesIO
    is_workbook: bool


def open_file(path: Path | None) -> DataFile:
    """With no path, stdin."""
    # A name need not be UTF-8, and no font draws the bytes that are not.
    name = os.fsencode(path.name).decode(errors="replace") if path else message("stdin")
    raw = _read_bytes(path)
    for start, what in OTHER_STARTS.items():
        if raw.startswith(start):
            raise UsageError(f"{name} is {what}.")
    return DataFile(name, io.BytesIO(raw), raw.startswith(ZIP_START))


def read_table(file: DataFile, spec: Spec) -> Table:
    name = file.name
    if file.is_workbook:
        from gdanim.data.readers.workbook import table_from_workbook

        return table_from_workbook(file.content.getvalue(), name, spec)
    from gdanim.data.readers.delimited import table_from_text

    with file.content:  # closing it frees the bytes of a large file before its text is parsed
        text, guess = _decode(file.content.getvalue(), name, spec)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UsageError(
            f"{name}, line {line} holds a null character. If this is UTF-16, give --encoding utf-16-le."
        )
    table = table_from_text(text, name, spec)
    if guess is None:
        return table
    note = f"read as {guess}; if names look wrong, give the right --encoding"
    return replace(table, notes=(note, *table.notes), guessed_encoding=guess)


def _read_bytes(path: Path | None) -> bytes:
    fix = "Take a sample first."
    if path is None:
        if sys.stdin is None or sys.stdin.isatty():
            raise UsageError("--data - reads a table from a pipe, and nothing is piped in.")
        raw = sys.stdin.buffer.read(limits.FILE_BYTES.most + 1)
    else:
        try:
            limits.FILE_BYTES.check(path.stat().st_size, fix)
            with path.open("rb") as file:
                raw = file.read(limits.FILE_BYTES.most + 1)
        except OSError as error:
            raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    limits.FILE_BYTES.check(len(raw), fix)
    return raw


def _decode(raw: bytes, name: str, spec: Spec) -> tuple[str, str | None]:
    """The text, and its encoding if that is a guess."""
    import charset_normalizer

    try:
        stated = codecs.lookup(spec.encoding).name if spec.encoding else None
        if stated and "encoding" in spec.given:
            return raw.decode("utf-8-sig" if stated == "utf-8" else stated), None
    except (LookupError, ValueError) as error:
        raise UsageError(f"Cannot read {name} with --encoding {quoted(spec.encoding)}: {error}.") from None
    # With no threshold, valid Unicode is among the readings however odd its characters are.
    # Short chunks keep a garbled header from being lost among the digits.
    candidates = UNICODE + ([stated] if stated else LEGACY)
    readings = charset_normalizer.from_bytes(
        raw, threshold=math.inf, steps=10, chunk_size=64, cp_isolation=candidates, preemptive_behaviour=False
    )
    # The library ranks by language, and alone would read a short UTF-8 header such as Δt as cp932.
    best = next((each for each in readings if each.encoding in UNICODE), readings.best())
    if best is None:
        raise UsageError(f"{name} is not text in a common encoding. If it is a table, give its --encoding.")
    return str(best), None if stated or best.encoding in UNICODE else best.encoding
