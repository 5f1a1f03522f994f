"""How a sheet looks, where that changes what it says. calamine gives only the cells' raw values."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

import xlrd
from xlsxwriter.utility import xl_cell_to_rowcol

from diabcore.data.reading import limits

_FILLED_CELL = re.compile(rb'\sr="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_HIDDEN_ROW = re.compile(rb'row(?=\s)(?=[^>]*\shidden="(?:1|true)")[^>]*\sr="(\d+)"')
_BUILT_IN_PERCENT = {"9": "0%", "10": "0.00%"}


@dataclass
class Appearance:
    """Rows and columns are counted from 0."""

    percent_cells: list[tuple[int, int]] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)


def appearance_of(content: bytes, sheet: str) -> Appearance:
    return _of_xlsx(content, sheet) if content.startswith(b"PK") else _of_xls(content, sheet)


def check_extent(content: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell could take all the memory."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()), limits.UNPACKED_MEGABYTES)
    for name in archive.namelist():
        rows = columns = 0
        for chunk in _chunks(archive, name):
            if "worksheets/" in name and (found := _FILLED_CELL.findall(chunk)):
                letters, digits = zip(*found, strict=True)
                rows = max(rows, *map(int, set(digits)))
                columns = max(columns, *map(_column_number, set(letters)))
                limits.check_shape(rows, columns + 1)


def _is_percent(number_format: str) -> bool:
    """A sign in quotes or after a backslash is only printed: it does not multiply by 100."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format)


def _of_xls(content: bytes, name: str) -> Appearance:
    book = xlrd.open_workbook(file_contents=content, formatting_info=True, on_demand=True, logfile=io.StringIO())
    sheet = book.sheet_by_name(name)
    formats = {key for key, format in book.format_map.items() if _is_percent(format.format_str or "")}
    styles = {style.xf_index for style in book.xf_list if style.format_key in formats}
    cells = ((row, column) for row in range(sheet.nrows) for column in range(sheet.ncols))
    return Appearance(
        [cell for cell in cells if sheet.cell_xf_index(*cell) in styles],
        [row for row, about in sheet.rowinfo_map.items() if about.hidden],
    )


def _of_xlsx(content: bytes, name: str) -> Appearance:
    archive, appearance = zipfile.ZipFile(io.BytesIO(content)), Appearance()
    styles = "|".join(_percent_styles(archive)).encode()
    percent_cell = re.compile(rb'c(?=\s)(?=[^>]*\ss="(?:%b)")[^>]*\sr="([A-Z]+)(\d+)"' % styles)
    for chunk in _chunks(archive, _part_of(archive, name)):
        if b"hidden=" in chunk:
            appearance.hidden_rows += [int(row) - 1 for row in _HIDDEN_ROW.findall(chunk)]
        if styles:
            cells = percent_cell.findall(chunk)
            numbers = {letters: _column_number(letters) for letters in {letters for letters, _ in cells}}
            appearance.percent_cells += [(int(row) - 1, numbers[letters]) for letters, row in cells]
    return appearance


def _percent_styles(archive: zipfile.ZipFile) -> list[str]:
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = {each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
    formats = _BUILT_IN_PERCENT | own
    used = (formats.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*"))
    return [str(position) for position, number_format in enumerate(used) if _is_percent(number_format)]


def _part_of(archive: zipfile.ZipFile, name: str) -> str:
    """Where in the archive a sheet is kept."""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _chunks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """Pieces of a part, cut between tags."""
    with archive.open(name) as part:
        tail = b""
        while chunk := part.read(2**22):
            whole, _, tail = (tail[-1000:] + chunk).rpartition(b">")
            yield whole + b">"


def _column_number(letters: bytes) -> int:
    return xl_cell_to_rowcol(f"{letters.decode()}1")[1]
