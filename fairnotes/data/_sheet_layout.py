"""What calamine does not tell of a sheet: hidden rows, errors, and the merged cells of ods.

Rows and columns are counted from 0.
"""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

import xlrd

Merged = tuple[tuple[int, int], tuple[int, int]]  # the first and the last cell: (row, column)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class Layout:
    hidden_rows: set[int] = field(default_factory=set)
    merged: list[Merged] = field(default_factory=list)
    n_errors: int = 0  # cells such as #DIV/0!, which calamine takes for empty ones


def is_xls(path: Path) -> bool:
    """Return whether the file is in Excel's old container, as a locked xlsx file is too."""
    with path.open("rb") as file:
        return file.read(len(xlrd.XLS_SIGNATURE)) == bytes(xlrd.XLS_SIGNATURE)


def read_layout(path: Path, place: int, n_rows: int) -> Layout:
    """Return the layout of the sheet at this place, whose values end after `n_rows`."""
    if is_xls(path):
        return _of_xls(path, place)
    with zipfile.ZipFile(path) as archive:
        if "content.xml" in archive.namelist():
            return _of_ods(archive, place, n_rows)
        with suppress(LookupError):  # xlsb, which has no XML
            return _of_xlsx(archive, place)
    return Layout()


def _of_xls(path: Path, place: int) -> Layout:
    # xlrd is stricter than calamine, and fails in many ways on files that other programs wrote.
    options = {"formatting_info": True, "on_demand": True, "ragged_rows": True}
    with suppress(Exception), xlrd.open_workbook(path, io.StringIO(), **options) as book:
        rows = book.sheet_by_index(place).rowinfo_map
        return Layout(hidden_rows={row for row, about in rows.items() if about.hidden})
    return Layout()


def _of_xlsx(archive: zipfile.ZipFile, place: int) -> Layout:
    content = archive.read(_xlsx_member(archive, place))
    layout = Layout(n_errors=content.count(b' t="e"'))
    if b'hidden="1"' not in content and b'hidden="true"' not in content:
        return layout  # which spares most sheets a second reading
    number = 0
    for _, element in ElementTree.iterparse(io.BytesIO(content)):
        if element.tag.endswith("}row"):
            number = int(element.get("r", number + 1))
            if element.get("hidden") in ("1", "true"):
                layout.hidden_rows.add(number - 1)
            element.clear()
    return layout


def _xlsx_member(archive: zipfile.ZipFile, place: int) -> str:
    """Return the name, within the archive, of the sheet at this place."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    sheet = book.findall(".//{*}sheet")[place]
    link_ids = [value for key, value in sheet.items() if key.endswith("}id")]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = [link.attrib["Target"] for link in links if link.get("Id") in link_ids]
    if targets[0].startswith("/"):
        return targets[0].removeprefix("/")
    return f"xl/{targets[0]}"


def _of_ods(archive: zipfile.ZipFile, place: int, n_rows: int) -> Layout:
    layout = Layout()
    row = 0
    for element in _ods_rows(archive, place):
        next_row = row + _ods_count(element, "number-rows-repeated")
        if element.get(f"{_ODS}visibility") in ("collapse", "filter"):
            layout.hidden_rows.update(range(row, min(next_row, n_rows)))
        column = 0
        for cell in element:
            last_row = row + _ods_count(cell, "number-rows-spanned") - 1
            if last_row > row:
                layout.merged.append(((row, column), (last_row, column)))
            column += _ods_count(cell, "number-columns-repeated")
        row = next_row
    return layout


def _ods_rows(archive: zipfile.ZipFile, place: int) -> Iterator[ElementTree.Element]:
    """Yield the rows of the sheet at this place."""
    sheets_passed = 0
    with archive.open("content.xml") as content:
        for _, element in ElementTree.iterparse(content):
            if element.tag == f"{_ODS}table-row":
                if sheets_passed == place:
                    yield element
                element.clear()
            elif element.tag == f"{_ODS}table":
                sheets_passed += 1


def _ods_count(element: ElementTree.Element, attribute: str) -> int:
    return int(element.get(_ODS + attribute, 1))
