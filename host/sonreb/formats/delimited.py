"""CSV and TSV files, in any usual encoding and with any usual separator."""

import csv
import io
import locale
import re
from itertools import islice

import chardet
import chardet.registry
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sonreb.errors import SonrebError
from sonreb.formats import limits, punditlink
from sonreb.formats.layout import Sheet, find_header, header_merit
from sonreb.formats.mapping import Answers

# The first wins a tie, so that a lone column of decimal commas stays one column.
SEPARATORS = "\t;,|"
HEAD_BYTES = 2**17
# A table is mostly digits, which many code pages read equally well, so the choice is kept small.
ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"),
    *filter(chardet.registry.lookup_encoding, [locale.getencoding()]),
]
_LINE_END = re.compile(rb"[\r\n]")
_ROW_TOO_LONG = (
    f"A row is over the limit of {limits.LONGEST_ROW_BYTES:,} bytes. If this is a table, look for "
    "a quotation mark that is never closed."
)


def read_delimited(data: bytes, answers: Answers) -> Sheet:
    """The header of a text table and the cells below it."""
    lines = max(data.count(b"\n"), data.count(b"\r"))
    limits.check_size(rows=lines - 1)
    _refuse_endless_line(data)
    data = data.rstrip(b"\x1a")
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)[
        "encoding"
    ]
    if encoding is None:
        raise SonrebError("This is not a table. Save it as CSV (UTF-8) or XLSX.")
    head = data[:HEAD_BYTES].decode(encoding, "replace") + "\n"
    marks = [mark for mark in SEPARATORS if mark in head or mark == SEPARATORS[0]]
    separator = max(
        marks, key=lambda mark: max(header_merit(row, answers) for row in _rows(head, mark))
    )
    if punditlink.is_export(_rows(head, separator)):
        text = data.decode(encoding, "replace")
        return punditlink.read_export(line.split(separator) for line in text.splitlines())
    rows = _rows(head, separator)
    header, above, skipped = find_header(rows, answers)
    limits.check_size(lines - 1, len(header))
    data = data.decode(encoding, "replace").encode()
    if f'{separator} "' in head and head.count(f"{separator} ") >= head.count(separator) - 1:
        data = data.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    columns, overlong = _parse(data, separator, len(header), skipped)
    if b'"' in data:
        _refuse_open_quote(columns, separator, skipped + 1)
    if b"'" in data:
        columns = list(map(_unescaped, columns))
    return Sheet(header, columns, skipped + 1, overlong, above, heading=rows[len(above) : skipped])


def _refuse_endless_line(data: bytes) -> None:
    for end in range(limits.LONGEST_ROW_BYTES, len(data), limits.LONGEST_ROW_BYTES):
        if not _LINE_END.search(data, end - limits.LONGEST_ROW_BYTES, end):
            raise SonrebError(_ROW_TOO_LONG)


def _rows(text: str, separator: str, most: int = limits.HEAD_ROWS) -> list[list[str]]:
    lines = io.StringIO(text[:HEAD_BYTES], newline="")
    return list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), most))


def _parse(
    data: bytes, separator: str, width: int, skipped: int
) -> tuple[list[pa.ChunkedArray], list[int]]:
    """The columns below the first `skipped` rows, and the positions of overlong rows."""
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    names = [str(i) for i in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            # Rows are numbered only when one thread reads them.
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=limits.LONGEST_ROW_BYTES
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid as error:
        raise SonrebError(_ROW_TOO_LONG) from error
    table, overlong = _with_ragged_rows(table, ragged, separator) if ragged else (table, [])
    return table[skipped:].columns, [row - skipped for row in overlong if row >= skipped]


def _with_ragged_rows(
    table: pa.Table, ragged: dict[int, str], separator: str
) -> tuple[pa.Table, list[int]]:
    """Put rows of another width back in their places: padded, or with the excess in one cell."""
    width = table.num_columns
    columns: list[list[str]] = [[] for _ in range(width)]
    overlong = []
    for position, text in ragged.items():
        [cells] = _rows(text, separator, most=1)
        if "".join(cells[width:]).strip():
            overlong.append(position)
            cells[width - 1] = separator.join(cells[width - 1 :])
        for column, cell in zip(columns, cells + [""] * width, strict=False):
            column.append(cell)
    is_ragged = np.zeros(table.num_rows + len(ragged), bool)
    is_ragged[list(ragged)] = True
    order = np.where(is_ragged, table.num_rows + is_ragged.cumsum(), (~is_ragged).cumsum()) - 1
    return pa.concat_tables([table, pa.table(columns, schema=table.schema)]).take(order), overlong


def _refuse_open_quote(columns: list[pa.ChunkedArray], separator: str, first_row: int) -> None:
    """A quotation mark that is never closed takes the rows after it into its cell."""
    mark = re.escape(separator)
    swallowed_row = rf"[\r\n]([^\r\n{mark}]*{mark}){{{max(len(columns) - 2, 1)}}}"
    # A note of several lines has commas too, but no number alone between them.
    swallowed_number = rf"[\r\n{mark}] *[\d.,]*\d *([\r\n{mark}]|$)"
    for column in columns:
        swallows = pc.and_(
            pc.match_substring_regex(column, swallowed_row),
            pc.match_substring_regex(column, swallowed_number),
        )
        position = pc.index(swallows, True).as_py()
        if position >= 0:
            raise SonrebError(
                f"Row {first_row + position} opens a quotation mark that takes in the rows "
                "below it. Close or remove it."
            )


def _unescaped(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Take off the apostrophe that keeps a spreadsheet from running text as a formula."""
    return pc.replace_substring_regex(column, r"^'('*[=+\-@])", r"\1")
