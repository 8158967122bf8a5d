"""A file or stdin to a Table."""

import sys
from dataclasses import replace
from pathlib import Path

import charset_normalizer

from gdanim.data.frames import check_shape
from gdanim.data.table import Table
from gdanim.data.text_table import HEAD_CHARACTERS, layout_of, table_from_text
from gdanim.errors import UsageError
from gdanim.phrases import quoted
from gdanim.spec import limits
from gdanim.spec.settings import Spec

ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp932", "gb18030", "cp949", "cp1251"]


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


def _decode(raw: bytes, name: str, encoding: str | None) -> tuple[str, tuple[str, ...]]:
    """The text, and a note if its encoding is a guess."""
    if encoding:
        try:
            return raw.decode(encoding), ()
        except (LookupError, ValueError) as error:
            raise UsageError(f"Cannot read {name} with --encoding {quoted(encoding)}: {error}.") from None
    best = charset_normalizer.from_bytes(raw, cp_isolation=ENCODINGS).best()
    if best is None:
        raise UsageError(f"{name} is not text in a common encoding. If it is a table, give its --encoding.")
    guess = f"read as {best.encoding}; if names look wrong, give the right --encoding"
    return str(best), () if best.encoding.startswith(("utf", "ascii")) else (guess,)


def read_table(path: Path | None, spec: Spec) -> Table:
    name = path.name if path else "stdin"
    raw = _read_bytes(path)
    if raw.startswith(b"PK\x03\x04"):
        from gdanim.data.workbook import table_from_workbook

        spec.refuse(("encoding",), f"is for text files, and {name} is a workbook")
        return table_from_workbook(raw, name, spec)
    if raw.startswith(b"\xd0\xcf\x11\xe0"):
        raise UsageError(f"{name} is an old or password-protected workbook. Save it as xlsx or CSV.")
    spec.refuse(("sheet",), f"is for workbooks, and {name} is text")
    if len(raw) > limits.ROWS.most:  # decoding is slow, and separators look the same in any encoding
        layout = layout_of(
            raw[:HEAD_CHARACTERS].decode("latin-1").replace("\0", "").replace("\r", "\n"), name
        )
        check_shape((raw.count(b"\n") or raw.count(b"\r")) - layout.skip, layout.width)
    text, notes = _decode(raw, name, spec.encoding)
    del raw  # a large file is otherwise held twice while it is parsed
    table = table_from_text(text, name, spec)
    return replace(table, notes=notes + table.notes)
