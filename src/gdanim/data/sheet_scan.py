"""What an xlsx sheet's XML says and calamine does not: its true size, and formulas that have no value."""

import re
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

from gdanim.spec import limits

# <c r="B7"> with something inside. A cell that is only formatted has nothing.
FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^>/]*>(?!</)')
# A formula with no <v>alue after it. With t="str", its value is the empty text.
UNCOMPUTED_CELL = re.compile(
    rb' r="([A-Z]{1,3})(\d{1,9})"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


@dataclass(frozen=True)
class Scan:
    """All zero where the cells give no addresses."""

    filled: int = 0
    rows: int = 0
    columns: int = 0
    uncomputed: list[tuple[int, int]] = field(default_factory=list)  # row and column, from 1

    def check_size(self, name: str) -> None:
        """calamine sets memory aside for the whole rectangle, however little of it is filled."""
        reach = f"row {self.rows:,} and column {self.columns:,}"
        fix = f"{name} reaches {reach}. Delete stray cells far from the table."
        limits.CELLS.check(self.rows * self.columns, fix)
        limits.EMPTY_CELLS.check(self.rows * self.columns - self.filled, fix)


def scan_sheet(archive: zipfile.ZipFile, sheet: str) -> Scan:
    part = _part_of(archive, sheet)
    if part is None:
        return Scan()
    xml = archive.read(part)
    filled, letters, last_row = 0, set(), b"0"
    for cell in FILLED_CELL.finditer(xml):
        filled += 1
        letters.add(cell[1])
        last_row = cell[2]
    formulas = UNCOMPUTED_CELL.findall(xml) if b"<f" in xml else []
    uncomputed = [(int(row), _column_number(column)) for column, row in formulas]
    return Scan(filled, int(last_row), max(map(_column_number, letters), default=0), uncomputed)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str | None:
    """The file in the archive that holds a sheet, or None if this is not xlsx."""
    if "xl/workbook.xml" not in archive.namelist():
        return None
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    for element in book.findall("{*}sheets/{*}sheet"):
        for attribute, value in element.attrib.items():
            if element.get("name") == sheet and attribute.endswith("}id"):
                return "xl/" + targets[value].removeprefix("/").removeprefix("xl/")
    return None
