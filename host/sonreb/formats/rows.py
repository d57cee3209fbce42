"""A sheet's rows of data, apart from its totals, its headings and the notes under it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sonreb.errors import SonrebError
from sonreb.formats import limits, vocabulary, words
from sonreb.formats.cells import numbers_in, parse_number
from sonreb.formats.details import label_of
from sonreb.formats.headers import Header, is_measure
from sonreb.formats.layout import Row, Sheet, header_merit
from sonreb.formats.mapping import Answers
from sonreb.formats.names import LABELS
from sonreb.formats.quantities import QUANTITIES, unit_named
from sonreb.notices import note, warn

# What holds for a member is often written once, beside the first of its points.
SHARED_BY_ROWS = (
    *LABELS[:-1],
    *("drawing", "direction_deg", "arrangement", "series_rule", "manner"),
    *("path_mm", "carbonation_mm", "density_kg_m3"),
)
FEWEST_OF_ONE_NAME = 6
# How many rows without a number are searched for another header.
MOST_WORDED = 2000
LONGEST_UNIT = 4
_DITTO_MARKS = ('"', "''", ",,", "〃", "”")
_COLONS = (":", "\uff1a")
_PLACES = frozenset(("element", "member_kind", "location", "point"))


class Body(NamedTuple):
    """The data as text, indexed by row number; which rows are overlong; and the lines under it."""

    table: pd.DataFrame
    overlong: np.ndarray
    under: list[Row]


def data_rows(sheet: Sheet, answers: Answers) -> Body:
    columns = [pc.ascii_trim(column, " \t\r\n\0\x1a") for column in sheet.columns]
    filled = np.array([pc.not_equal(column, "").to_numpy() for column in columns])
    used = [i for i, name in enumerate(sheet.header) if name or filled[i].any()]
    header = _distinct([sheet.header[i] or f"unnamed {i + 1}" for i in used], answers)
    table = pa.table([columns[i] for i in used], names=header).to_pandas()
    table.index = pd.RangeIndex(sheet.first_row, sheet.first_row + len(table))
    _warn_of_table_above(sheet.above, answers)
    rows = _Rows(table, filled[used], answers)
    for row in sheet.heading:
        rows.leave_out_copies([row[i].strip() if i < len(row) else "" for i in used])
    other_headers = rows.find_other_headers(answers)
    rows.leave_out_headers()
    rows.leave_out_summaries()
    under = rows.take_footer() + rows.take_headings()
    rows.leave_out_bare_mean()
    rows.refuse_second_table(other_headers)
    if not rows.keep.all():
        table = table[rows.keep]
    _fill_down(table, rows.names)
    overlong = np.zeros(len(rows.keep), bool)
    overlong[list(sheet.overlong)] = True
    return Body(table, overlong[rows.keep], under)


def _warn_of_table_above(above: Sequence[Row], answers: Answers) -> None:
    """The better of two headers is taken, though it be the second. A title block may look alike."""
    for number, (header, row) in enumerate(pairwise(above), 1):
        cells = zip(map(answers.recognise, header), row, strict=False)
        figures = (is_measure(name) and parse_number(cell).meanings() for name, cell in cells)
        if header_merit(header, answers)[:2] >= (True, 2) and any(figures):
            warn(f"The table that starts in row {number} is not read. Give it a sheet of its own.")
            return


class _Rows:
    """`keep` marks the rows that are still taken for data."""

    def __init__(self, table: pd.DataFrame, filled: np.ndarray, answers: Answers) -> None:
        self.table, self.filled = table, filled
        self.keep = np.asarray(filled.any(axis=0))
        headers = [answers.recognise(label) for label in table.columns]
        self.names = [header.name if header and header.sure else "" for header in headers]
        self.measures = [is_measure(header) for header in headers]
        self.labels = [name in ("element", "point") for name in self.names]

    def leave_out_copies(self, row: Row) -> None:
        self.keep &= ~self._starting_with(row)

    def leave_out_headers(self) -> None:
        """The header again, where a page began, and the row of 1, 2, 3 that printed forms have."""
        if not self.keep.any():
            return
        first = int(self.keep.argmax())
        cells = [cell.strip("()") for cell in self.table.iloc[first] if cell]
        counts = cells == [str(count + 1) for count in range(len(cells))]
        if counts and len(cells) >= 3 and any(self.measures):
            warn(f"Left out row {self.table.index[first]}, which numbers the columns.")
            self.keep[first] = False
        self.keep &= ~self._starting_with(list(self.table.columns[:3]))

    def _starting_with(self, cells: Row) -> np.ndarray:
        found = self.keep.copy()
        for name, cell in zip(self.table.columns, cells, strict=False):
            if found.any():
                found &= (self.table[name] == cell).to_numpy()
        return found

    def find_other_headers(self, answers: Answers) -> list[int]:
        """Later headers, or rows of units, that give a measure's column another use."""
        fewest = min(2, len(self.names))
        after_gap = np.r_[False, self.filled[:, :-1].sum(axis=0) < fewest]
        firsts = [answers.recognise(label) for label in self.table.columns]

        def differs(label: str, first: Header | None, cell: str) -> bool:
            second = answers.recognise(cell)
            same = first and second and first.name == second.name
            same = same and first and second and second.unit in (None, first.unit)
            return is_measure(first) and cell not in label and not same

        def is_other_unit(first: Header | None, cell: str) -> bool:
            unit = unit_named(cell)
            if not (first and first.unit) or unit in (None, first.unit):
                return False
            # NS is more likely "no signal" than nanoseconds.
            return len(cell) > 2 or (
                first.name in QUANTITIES and unit in QUANTITIES[first.name].units
            )

        def is_header(position: int, row: Row) -> bool:
            # Among the data, V1 is a beam and no velocity. One telling word is a remark, and so
            # is `no rebound`.
            unlabelled = [
                cell
                for cell, is_label in zip(row, self.labels, strict=True)
                if not (is_label and re.search(r"\d", cell)) and not cell.lower().startswith("no ")
            ]
            return header_merit(row, answers)[0] and (
                after_gap[position] or header_merit(unlabelled, answers)[:2] >= (True, fewest)
            )

        worded = self._worded()
        return [
            position
            for position, row in zip(worded.index, worded.to_numpy().tolist(), strict=True)
            if not self._has_reading(row)
            and (
                any(map(is_other_unit, firsts, row))
                or (any(map(differs, self.table.columns, firsts, row)) and is_header(position, row))
            )
        ]

    def _worded(self) -> pd.DataFrame:
        """By position, the rows with no number where the measures belong, each wording once."""
        cells = self.table.loc[:, self.measures].reset_index(drop=True)
        rows = np.flatnonzero(self.keep)
        for name in cells:
            column = cells[name] if len(rows) == len(cells) else cells[name].take(rows)
            text = pa.array(column)
            rest = pc.binary_length(pc.ascii_ltrim(text, "0123456789.,; ")).to_numpy()
            rows = rows[(rest > LONGEST_UNIT) | (rest == pc.binary_length(text).to_numpy())]
        rows = cells.take(rows).drop_duplicates().index.to_numpy()[:MOST_WORDED]
        return self.table.take(rows).set_axis(rows)

    def refuse_second_table(self, headers: list[int]) -> None:
        """Its diameters and loads would pass for the first table's readings."""
        for position in headers:
            below = position + np.flatnonzero(self.keep[position:])[: limits.HEAD_ROWS]
            if any(map(self._has_reading, self.table.iloc[below].to_numpy().tolist())):
                raise SonrebError(
                    f"Row {self.table.index[position]} starts a second table, with other columns. "
                    "Move it to a sheet or a file of its own."
                )

    def leave_out_bare_mean(self) -> None:
        """A last row that alone has no label, and holds the means of its columns."""
        positions, measures = np.flatnonzero(self.keep), np.array(self.measures)
        if len(positions) < 4 or self.filled[~measures, positions[-1]].any():
            return
        labels = np.isin(self.names, ("element", "point", "core_id"))
        if not np.asarray(self.filled[labels].any(axis=0))[positions[:-1]].all():
            return
        for place in np.flatnonzero(self.filled[:, positions[-1]]):
            cells = self.table.iloc[:, int(place)].take(positions)
            values = numbers_in(cells)
            decimals = len(re.sub(r"^\d*[.,]?", "", cells.iloc[-1]))
            if (
                not abs(pd.Series(values[:-1]).mean() - values[-1])
                <= 0.501 * 10.0**-decimals + 1e-9
            ):
                return
        warn(f"Left out row {self.table.index[positions[-1]]}, which holds the columns' means.")
        self.keep[positions[-1]] = False

    def leave_out_summaries(self) -> None:
        """Rows of totals or means, which would otherwise count as test points."""
        found = self._labelled("summary") | self._members_means()
        if not found.any():
            return
        wider = found | self._labelled("perhaps_summary")
        data = np.flatnonzero(self.keep & ~wider)
        if data.size:
            found[data[-1] :] = wider[data[-1] :]
            numbers = ", ".join(map(str, self.table.index[found][:10]))
            warn(f"Left out {found.sum()} row(s) of totals or means: row {numbers}.")
            self.keep &= ~found

    def _members_means(self) -> np.ndarray:
        """Rows such as `C1 average`, which name no point, under the points of C1."""
        found = np.zeros(len(self.keep), bool)
        if not {"element", "point"} <= set(self.names):
            return found
        element, point = self.names.index("element"), self.names.index("point")
        positions = np.flatnonzero(self.keep & self.filled[element] & ~self.filled[point])
        if positions.size and self.filled[point].any():
            labels = self.table.iloc[:, element]
            members = {tuple(vocabulary.tokens(x)) for x in labels[self.filled[point]].unique()}

            def is_mean(label: str) -> bool:
                terms = vocabulary.terms(label)
                rest = " ".join(term.text for term in terms if "mean" not in term.meanings)
                return "mean" in vocabulary.meanings(label) and tuple(rest.split()) in members

            means = [label for label in labels.iloc[positions].unique() if is_mean(label)]
            found[positions] = labels.iloc[positions].isin(means)
        return found

    def _labelled(self, meaning: str) -> np.ndarray:
        written = vocabulary.spellings("cells", meaning)
        cases = {case(w) for w in written for case in (str, str.upper, str.title, str.capitalize)}
        spellings = pa.array(["```", *cases, *(f"{spelling}:" for spelling in cases)])
        columns = [c for i, (_, c) in enumerate(self.table.items()) if i == 0 or self.labels[i]]
        marked = [np.array(pc.is_in(pa.array(column), spellings)) for column in columns]
        return self.keep & np.logical_or.reduce(marked)

    def take_footer(self) -> list[Row]:
        """The lines under the last row of data, from the first that is plainly no test point."""
        positions = np.flatnonzero(self.keep)[-limits.HEAD_ROWS :]
        rows = self.table.iloc[positions].to_numpy().tolist()
        start = len(rows)
        for i in reversed(range(len(rows))):
            after_gap = positions[i] > 0 and not self.keep[positions[i] - 1]
            if self._is_remark(rows[i], after_gap):
                start = i
            elif self._has_reading(rows[i]):
                break
        if start < len(rows):
            self.keep[positions[start:]] = False
            note(f"Read the lines from row {self.table.index[positions[start]]} on as notes.")
        return rows[start:]

    def _has_reading(self, row: Row) -> bool:
        cells = [cell for cell, measure in zip(row, self.measures, strict=True) if measure and cell]
        return any(
            re.fullmatch(r"[\d\s.,;]+", cell)
            or parse_number(cell).meanings()
            or vocabulary.whole(cell, "cells").intersection(words.FAILED_TESTS)
            for cell in cells
        )

    def _is_remark(self, row: Row, after_gap: bool) -> bool:
        place, first = next((i, cell) for i, cell in enumerate(row) if cell)
        if self.names[place] in ("notes", "excluded"):
            return False
        labelled = first.endswith(_COLONS) or (label_of(first) and any(c in first for c in _COLONS))
        topmost = str(self.table.iloc[int(self.keep.argmax()), place])
        if labelled and not topmost.endswith(_COLONS):
            return True
        terms, said = vocabulary.terms(first), vocabulary.meanings(first)
        # Such as `Characteristic strength` or `Mean rebound number`.
        is_figure = len(terms) > 1 and said & {"mean", "strength"} and not said & _PLACES
        names_a_point = any(cell for i, cell in enumerate(row) if self.labels[i] and i != place)
        if is_figure and all(term.meanings for term in terms) and not names_a_point:
            return True
        if self._has_reading(row):
            return False
        if label_of(first):
            return after_gap or label_of(first) in ("notes", "signature")
        is_prose = len(terms) >= (4 if after_gap or first.endswith(".") else 9) or first[0] == "*"
        return is_prose and sum(map(bool, row)) == 1

    def take_headings(self) -> list[Row]:
        """Rows with only a serial number or a heading, such as `First floor`, and no point."""
        if self.names[0] or not any(self.labels) or not any(self.measures):
            return []
        alone = self.keep & self.filled[0] & ~self.filled[1:].any(axis=0)
        self.keep &= ~alone
        headings: list[Row] = [
            [cell] for cell in self.table.iloc[:, 0][alone] if not cell.isdecimal()
        ]
        if headings:
            note(
                f"Read {len(headings)} row(s) with only a heading, as {headings[0][0]!r}, as notes."
            )
        return headings


def _fill_down(table: pd.DataFrame, names: Sequence[str]) -> None:
    """Write out ditto marks, and a member's name where only its first point has it."""
    shared = [label for label, name in zip(table, names, strict=True) if name in SHARED_BY_ROWS]
    said = [
        form for word in vocabulary.spellings("cells", "ditto") for form in (word, word.title())
    ]
    forms = [form.format(word) for word in said for form in ("{}", "{}.", "-{}-")]
    dittos = pa.array([*_DITTO_MARKS, *forms])
    for label in shared:
        repeated = np.array(pc.is_in(pa.array(table[label]), dittos))
        if repeated.any():
            table[label] = table[label].mask(repeated).ffill().fillna("")
    elements = [label for label, name in zip(table, names, strict=True) if name == "element"]
    if not elements or table.empty:
        return
    named = (table[elements[0]] != "").to_numpy()
    if named.all() or not named[0] or table[elements[0]][named].duplicated().any():
        return
    for label in shared:
        if (table[label][~named] == "").all():
            table[label] = table[label].where(named).ffill()
    note(f"Rows with a blank {elements[0]!r} were taken as of the one above.")


def _distinct(names: list[str], answers: Answers) -> list[str]:
    """Names made unique. Twelve columns all headed `R` become a numbered series."""
    seen: dict[str, int] = {}
    distinct = []
    for name in names:
        seen[name] = seen.get(name, 0) + 1
        found = answers.recognise(name)
        is_figure = found and found.sure and found.name in QUANTITIES.keys() - words.CHOICES.keys()
        several = 1 < names.count(name) < FEWEST_OF_ONE_NAME
        if several and is_figure and not answers.of(name):
            raise SonrebError(f"Two columns are headed {name!r}. Rename or remove one.")
        distinct.append(f"{name} {seen[name]}" if names.count(name) > 1 else name)
    return distinct
