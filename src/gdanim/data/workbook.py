"""A spreadsheet to a Table. The sheet goes through the text reader, so that both follow the same rules."""

import csv
import io
import re
import zipfile
import zlib

from python_calamine import CalamineError, CalamineWorkbook

from gdanim.data.table import Table, position_of
from gdanim.data.text_table import table_from_text
from gdanim.errors import UsageError
from gdanim.phrases import listing
from gdanim.spec import limits
from gdanim.spec.settings import Spec


def _check_size(raw: bytes) -> None:
    """A small archive can hold a huge sheet, and the reader allocates the sheet's whole rectangle."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        limits.FILE_BYTES.check(
            sum(part.file_size for part in archive.infolist()), "That is its unpacked size."
        )
        for part in archive.namelist():
            with archive.open(part) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.read(4096))
            if corner:
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                limits.CELLS.check(columns * int(corner[2]), "Delete stray cells far from the table.")


def _as_shown(cell: object) -> object:
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell


def table_from_workbook(raw: bytes, name: str, spec: Spec) -> Table:
    sheet = spec.sheet
    try:
        _check_size(raw)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        names = book.sheet_names
        if sheet is not None:
            names = [names[position_of(sheet, names, "sheet", "--sheet")]]
        sheets = [book.get_sheet_by_name(each, load_merged_cells=False) for each in names]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise UsageError(f"{name} cannot be read as a workbook ({error}). Save it as xlsx or CSV.") from None
    tables = [each for each in sheets if each.width > 1 and each.height > 2] or sheets[:1]
    if len(tables) > 1:
        names = [each.name for each in tables]
        raise UsageError(f"{name} has tables on several sheets. Choose with --sheet: {listing(names)}.")
    text = io.StringIO()
    rows = tables[0].to_python(skip_empty_area=False)
    csv.writer(text, lineterminator="\n").writerows(map(_as_shown, row) for row in rows)
    return table_from_text(text.getvalue(), name, spec, ",")
