"""Workbooks (XLSX, XLS and ODS): each sheet's cells, as the text that the sheet shows."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from functools import cached_property
from itertools import chain, islice, zip_longest
from typing import Any
from xml.etree import ElementTree

import pyarrow as pa
import python_calamine as calamine

from sonreb.errors import SonrebError
from sonreb.formats import limits, punditlink
from sonreb.formats.layout import Sheet, find_header
from sonreb.formats.mapping import Answers
from sonreb.formats.names import TEXT_COLUMNS
from sonreb.formats.rows import SHARED_BY_ROWS

ZIP_SIGNATURE = b"PK\3\4"
SIGNATURES = (ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")
# Formats and formulas are slow to read, so a sheet with none that matter so far has no more read.
PLAIN_ROWS = 500
# Up to this size, a workbook that does not state its extent is searched for a stray cell.
SMALL_BYTES = 100_000
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_MERGED_DOWN = (*SHARED_BY_ROWS, "point", "notes", "excluded", "drillable", "in_situ")
# The top row, the left column and the bottom row of a merged cell.
Merged = tuple[int, int, int]


class Workbook:
    """`names` are those of its visible sheets. Without `formats`, numbers are not as shown."""

    def __init__(self, data: bytes, formats: bool = True) -> None:
        self._data, self._formats, self._is_xlsx, self._is_ods = data, formats, False, False
        with _explaining():
            if data.startswith(ZIP_SIGNATURE):
                parts = zipfile.ZipFile(io.BytesIO(data))
                limits.check_size(size_bytes=sum(part.file_size for part in parts.filelist))
                self._is_xlsx = "xl/workbook.xml" in parts.namelist()
                self._is_ods = "content.xml" in parts.namelist()
                self._merged_in_ods = _scan_ods(parts) if self._is_ods else {}
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        self.names = [
            sheet.name
            for sheet in self._book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
            and sheet.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        self._loaded: dict[str, calamine.CalamineSheet] = {}

    def head(self, name: str) -> list[list[str]]:
        """A sheet's first rows."""
        return [list(map(_text, row)) for row in self._cells(name, limits.HEAD_ROWS)]

    def read(self, name: str, answers: Answers) -> Sheet:
        head, cells = self.head(name), self._cells(name)
        if punditlink.is_export(head):
            return punditlink.read_export(list(map(_text, row)) for row in cells)._replace(
                name=name
            )
        header, above, skipped = find_header(head, answers)
        names = [found.name if (found := answers.recognise(label)) else "" for label in header]
        if self._is_xlsx and self._formats:
            self._apply_formats(name, cells, names, skipped)
        for top, left, bottom in self._merged(name):
            if skipped <= top < len(cells) and left < len(names) and names[left] in _MERGED_DOWN:
                for row in cells[top + 1 : bottom + 1]:
                    row[left] = cells[top][left]
        columns = [
            pa.chunked_array([list(map(_text, column))], pa.large_string())
            for column in islice(
                chain(zip_longest(*cells[skipped:]), [()] * len(header)), len(header)
            )
        ]
        heading = head[len(above) : skipped]
        return Sheet(header, columns, skipped + 1, above=above, name=name, heading=heading)

    def _merged(self, name: str) -> list[Merged]:
        if self._is_ods:
            return self._merged_in_ods[name]
        ranges = self._loaded[name].merged_cell_ranges
        return [(top, left, bottom) for (top, left), (bottom, _) in ranges]

    def _cells(self, name: str, rows: int | None = None) -> list[list[Any]]:
        if name not in self._loaded:
            with _explaining():
                if self._is_xlsx:
                    self._refuse_stray_cell(name)
                self._loaded[name] = self._book.get_sheet_by_name(
                    name, load_merged_cells=not self._is_ods
                )
        sheet = self._loaded[name]
        last_row, last_column = sheet.end or (0, 0)
        limits.check_size(last_row, last_column + 1)
        return sheet.to_python(False, rows, preserve_errors=True, empty_as_none=True)

    @cached_property
    def _streamed(self) -> Any:
        import openpyxl

        with warnings.catch_warnings(action="ignore"):
            return openpyxl.load_workbook(io.BytesIO(self._data), read_only=True)

    def _refuse_stray_cell(self, name: str) -> None:
        """The extent that a sheet states also covers cells that are only formatted."""
        sheet = self._streamed[name]
        stated = (sheet.max_row or 1) * (sheet.max_column or 1)
        if stated <= limits.MOST_EMPTY_CELLS and (stated > 1 or len(self._data) > SMALL_BYTES):
            return
        sheet.reset_dimensions()
        filled = columns = 0
        with warnings.catch_warnings(action="ignore"):
            for cell in chain.from_iterable(sheet.iter_rows()):
                if cell.value is not None:
                    filled, columns = filled + 1, max(columns, cell.column)
                    limits.check_reach(name, cell.row, columns, filled)

    def _apply_formats(
        self, name: str, cells: list[list[Any]], names: list[str], skipped: int
    ) -> None:
        """Point 1.10 and element 007 are numbers that only their format tells apart, and a formula
        that was never worked out would pass for a blank."""
        with _explaining(), warnings.catch_warnings(action="ignore"):
            rows = self._streamed[name].iter_rows(skipped + 1, len(cells), 1, len(names))
            plain = True
            for count, (values, row) in enumerate(zip(cells[skipped:], rows, strict=False)):
                if plain and count > PLAIN_ROWS:
                    break
                for i, cell in enumerate(row):
                    if names[i] and cell.data_type == "f" and values[i] is None:
                        raise SonrebError(
                            f"The formula in {cell.coordinate} has never been worked out. Open the "
                            "file in a spreadsheet, and save it again."
                        )
                    if names[i] in TEXT_COLUMNS and (
                        text := _padded(values[i], cell.number_format)
                    ):
                        values[i], plain = text, False


def _scan_ods(parts: zipfile.ZipFile) -> dict[str, list[Merged]]:
    """Each sheet's merged cells, which calamine does not give. A stray cell is refused."""
    merged: dict[str, list[Merged]] = defaultdict(list)
    sheet, top, columns, filled = "", 0, 0, 0
    for event, node in ElementTree.iterparse(parts.open("content.xml"), ("start", "end")):
        if (event, node.tag) == ("start", f"{_ODS}table"):
            sheet, top, columns, filled = node.get(f"{_ODS}name"), 0, 0, 0
        elif (event, node.tag) == ("end", f"{_ODS}table-row"):
            left, height = 0, int(node.get(f"{_ODS}number-rows-repeated", 1))
            for cell in node:
                if rows := cell.get(f"{_ODS}number-rows-spanned"):
                    merged[sheet].append((top, left, top + int(rows) - 1))
                width = int(cell.get(f"{_ODS}number-columns-repeated", 1))
                left += width
                if len(cell):
                    filled, columns = filled + width * height, max(columns, left)
                    limits.check_reach(sheet, top + height, columns, filled)
            top += height
            node.clear()
    return merged


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except SonrebError:
        raise
    except calamine.PasswordError as error:
        raise SonrebError("The workbook has a password. Save a copy without one.") from error
    except Exception as error:  # A damaged file can make either library raise anything.
        raise SonrebError(
            f"This is not a whole XLSX, XLS or ODS workbook ({error}). Save it as XLSX or CSV."
        ) from error


def _padded(value: Any, number_format: str | None) -> str | None:
    zeros = re.fullmatch(r"0+(?:\.(0+))?", number_format or "")
    if zeros and isinstance(value, float):
        text = f"{value:0{len(zeros[0])}.{len(zeros[1] or '')}f}"
        return text if float(text) == value and text != _text(value) else None
    return None


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return value.value if isinstance(value, calamine.CellError) else str(value)
