"""Finding the header in a sheet: under any titles, and in one row or several."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import pyarrow as pa

from sonreb.errors import SonrebError
from sonreb.formats import vocabulary
from sonreb.formats.cells import BLANKS, parse_number
from sonreb.formats.headers import Header, is_measure, recognise
from sonreb.formats.mapping import Answers
from sonreb.formats.matching import FEWEST_IMPACTS
from sonreb.formats.quantities import QUANTITIES, unit_named

Row = Sequence[str]
_DIGITS = re.compile(r"\d+")


class Sheet(NamedTuple):
    """A header and the columns of text below it, whose first cells are in row `first_row`."""

    header: list[str]
    columns: list[pa.ChunkedArray]
    first_row: int
    # Positions of rows with more cells than the header, whose values may have slipped sideways.
    overlong: Sequence[int] = ()
    above: Sequence[Row] = ()
    name: str = ""
    # The header's own rows as they were written, which a new page may repeat.
    heading: Sequence[Row] = ()


class Heading(NamedTuple):
    """The columns' names, the rows above them, and how many rows come before the data."""

    header: list[str]
    above: Sequence[Row]
    rows: int


def header_merit(row: Row, answers: Answers) -> tuple[bool, int, int]:
    """How well a row would do as the header; more is better."""
    worded = [cell for cell in row if any(map(str.isalpha, cell))]
    # A line of data that was cut at the wrong separator is not worth a closer look.
    plausible = [cell for cell in worded if len(_DIGITS.findall(cell)) < 3]
    names = [found.name for found in map(answers.recognise, plausible) if found and found.sure]
    # A title block sets a name beside its value: `Path length,300` or `Hammer:,N type`.
    in_title = any(cell.rstrip().endswith((":", "：")) for cell in row) or _has_figures(row)  # noqa: RUF001
    numbers = [cell.lstrip("#") for cell in row if cell.lstrip("#").isdecimal()]
    series = len(numbers) >= FEWEST_IMPACTS and _counts(numbers)
    measures = not in_title and (series or any(name in QUANTITIES for name in names))
    return measures, len(names) if measures or len(names) > 1 else 0, len(worded)


def find_header(head: Sequence[Row], answers: Answers) -> Heading:
    """The header among a sheet's first rows."""
    head = [[" ".join(cell.split()) for cell in row] for row in head]
    if not any(map(any, head)):
        raise SonrebError("The file is empty.")
    merits = [header_merit(row, answers) for row in head]
    for i, (_, _, worded) in enumerate(merits):
        wider = (
            w > 1 and not _has_figures(row)
            for row, (*_, w) in zip(head[i:], merits[i:], strict=True)
        )
        if worded == 1 == sum(map(bool, head[i])) and any(wider):
            merits[i] = False, 0, 1  # A title, though it may speak of strength.
    # Of a title and a header that each match one name, the title is the wordier.
    first = last = max(
        range(len(head)), key=lambda i: (merits[i], -len("".join(head[i])) * merits[i][0])
    )
    # A row among a table's data does not take the place of a header that is as good.
    above = next((i for i in reversed(range(first)) if not _has_figures(head[i])), first)
    if above < first - 1 and merits[above] == merits[first] and merits[first][0]:
        first = last = above
    if not merits[first][2] and not _counts(head[first]):
        raise SonrebError(
            "No header row was found. Name the columns, such as element, point, rn and vp_m_s."
        )
    header = list(head[first])
    if first and _heads(head[first - 1], header):
        first, header = first - 1, _stacked(head[first - 1], header)
    while last + 1 < len(head) and _continues(header, head[last + 1]):
        last, header = last + 1, _stacked(header, head[last + 1])
    return Heading(header, head[:first], last + 1)


def _has_figures(row: Row) -> bool:
    """Whether the row has numbers other than 1, 2, 3, which number a series of columns."""
    numbers = [cell.strip() for cell in row if cell[:1].isdigit() and parse_number(cell).meanings()]
    return bool(numbers) and not _counts(numbers)


def _counts(cells: Row) -> bool:
    """Whether the cells count from 1, perhaps several times over."""
    earlier = ["0", *cells]
    steps = (
        cell == "1" or (before.isdecimal() and cell == str(int(before) + 1))
        for before, cell in zip(earlier, cells, strict=False)
    )
    return len(cells) > 1 and cells[-1] != "1" and all(steps)


def _heads(above: Row, header: Row) -> bool:
    """In a header of two rows, a column with no subheading is named in the upper one alone."""
    if any(cell.endswith(":") for cell in above) or _has_figures(above):
        return False
    tall = any(upper and not lower for upper, lower in zip(above, header, strict=False))
    return tall and sum(map(bool, above)) > 1 and any(map(_known, above))


def _continues(header: Row, below: Row) -> bool:
    """Whether a row holds units or subheadings, and no data."""
    if _has_figures(below) or not any(below):
        return False
    pairs = list(zip_longest(header, below, fillvalue=""))
    if any(cell.isdecimal() for cell in below):
        return any(not name and cell == "2" for name, cell in pairs)
    of_figures = [cell for name, cell in pairs if not name or _holds_figures(recognise(name))]
    if all(cell.lower() in BLANKS for cell in below):
        return True
    said = (unit_named(cell) or _known(cell) for cell in of_figures if cell)
    spans = any(not name and _known(cell) for name, cell in pairs)
    return any(said) and (spans or not any(_is_label(name, cell) for name, cell in pairs))


def _holds_figures(header: Header | None) -> bool:
    return header is not None and is_measure(header) and header.name != "direction_deg"


def _is_label(name: str, cell: str) -> bool:
    found = recognise(name)
    return bool(found and found.name in ("element", "point") and re.search(r"\d", cell))


def _known(cell: str) -> bool:
    found = recognise(cell)
    return bool(found and found.sure) or "mean" in vocabulary.whole(cell, "words")


def _stacked(upper: Row, lower: Row) -> list[str]:
    """Two rows of a header as one. A heading spans the blank cells after it."""
    header, group = [], ""
    for name, cell in zip_longest(upper, lower, fillvalue=""):
        blank = cell.lower() in BLANKS
        group = name or ("" if blank else group)
        bare = cell.strip("()[] ")
        if blank:
            header.append(name)
        elif unit_named(bare) or cell[0] in "([":
            header.append(f"{group} ({bare})".strip())
        else:
            together = f"{group} {cell}".strip()
            alone = _known(cell) and recognise(cell) and not _known(together)
            header.append(cell if alone else together)
    return header
