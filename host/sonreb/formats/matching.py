"""Deciding which of a table's columns takes each name, and asking where that is not clear."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from sonreb.formats import vocabulary, words
from sonreb.formats.cells import SAMPLE_CELLS, as_text, parse_number, sample
from sonreb.formats.headers import EXACT, LOOSE, MANNER, SAID, Header, recognise
from sonreb.formats.names import NAMES, NOT_USED, REBOUND_COLUMNS, SCALE, VELOCITY_COLUMNS
from sonreb.formats.numeric import could_be
from sonreb.formats.problems import listed, quoted
from sonreb.formats.quantities import QUANTITIES, STRENGTH_COLUMNS
from sonreb.formats.source import IGNORE, ColumnQuestion
from sonreb.notices import warn
from sonreb_meter.rules.series import MIN_IMPACTS

FEWEST_IMPACTS = min(MIN_IMPACTS.values())
# How each reading was taken.
_MANNERS = {"direction_deg": REBOUND_COLUMNS, "arrangement": VELOCITY_COLUMNS}
_UNUSUAL = {"direction_deg": ("up", "down", "vertical"), "arrangement": ("indirect", "semi-direct")}


class Column(NamedTuple):
    """A column of the table, and what its header says."""

    label: Hashable
    header: Header


class Candidates:
    """The columns that could take each name. Those with unknown words are kept apart."""

    def __init__(self, table: pd.DataFrame, said: Mapping[Hashable, Header]) -> None:
        self.table = table
        self.by_name: dict[str, list[Column]] = {}
        self.unsure: dict[str, list[Column]] = defaultdict(list)
        for label in table.columns:
            header = said.get(label) or recognise(str(label))
            if header and (header.sure or header.name == "notes"):
                self.by_name.setdefault(header.name, []).append(Column(label, header))
            elif header:
                self.unsure[header.name].append(Column(label, header))

    def has(self, *names: str) -> bool:
        return any(self.by_name.get(name) for name in names)

    def get(self, name: str) -> list[Column]:
        return self.by_name.get(name, [])

    def cells(self, column: Column) -> list[str]:
        return sample(self.table[column.label])

    def move(self, column: Column, name: str | None, rank: int | None = None) -> None:
        """Give a column another name, or none."""
        self.by_name[column.header.name].remove(column)
        if name:
            header = column.header._replace(name=name, rank=rank or column.header.rank)
            self.by_name.setdefault(name, []).append(Column(column.label, header))

    def guessed(self, *names: str) -> list[Column]:
        """The columns that neither the user nor one of sonreb's own names has settled."""
        return [column for name in names for column in self.get(name) if column.header.rank > EXACT]

    def drop_guessed(self, *names: str) -> None:
        for column in self.guessed(*names):
            self.move(column, None)

    def best(self, name: str) -> list[Column]:
        """One column, a numbered series, or several that tie."""
        columns = self.get(name)
        in_series = sum(column.header.numbered for column in columns) > 1

        def doubt(column: Column) -> tuple[int, bool, int, bool]:
            header, is_mean = column.header, "mean" in column.header.meanings
            if name in STRENGTH_COLUMNS:  # A mean of several cores is no core.
                return min(header.rank, 0), header.numbered, header.rank, is_mean
            return min(header.rank, 0), header.numbered != in_series, header.rank, not is_mean

        least = min(map(doubt, columns), default=None)
        return [column for column in columns if doubt(column) == least]

    def ignored(self) -> list[Hashable]:
        return [column.label for column in self.get(IGNORE)]

    def unused(self) -> list[Hashable]:
        taken = {
            c.label for name, columns in self.by_name.items() if name in NAMES for c in columns
        }
        return [x for x in self.table.columns if x not in taken and not str(x).endswith(NOT_USED)]

    def ask_about_unsure(self, *names: str) -> None:
        """If the table lacks all of these, a column that may be one is not just passed over."""
        for name in () if self.has(*names) else names:
            for column in self.unsure[name]:
                if could_be(self.cells(column), name, column.header.unit):
                    raise ColumnQuestion(
                        f"Does the column {column.label!r} hold {QUANTITIES[name].noun}s?",
                        column.label,
                        [name, IGNORE],
                    )


def either(name: str, columns: Sequence[Column]) -> ColumnQuestion:
    labels = [column.label for column in columns]
    noun = QUANTITIES[name].noun if name in QUANTITIES else name
    return ColumnQuestion(
        f"Columns {labels[0]!r} and {labels[1]!r} both hold a {noun}. Which is to be used?",
        labels[0],
        [name, IGNORE],
        rivals=labels[1:],
    )


def settle_readings(found: Candidates) -> None:
    """Leave the columns of readings and labels that the table's cells bear out."""
    _find_impacts(found)
    _settle_rebound(found)
    _settle_velocity(found)
    _settle_labels(found)
    found.ask_about_unsure(*REBOUND_COLUMNS)
    _ask_about_series(found)
    found.ask_about_unsure(*VELOCITY_COLUMNS)
    found.ask_about_unsure("carbonation_mm")
    _settle_manners(found)
    _ask_about_hammer(found)


def _find_impacts(found: Candidates) -> None:
    if not found.has("impacts") and (counted := counted_labels(list(found.table.columns))):
        found.by_name["impacts"] = [Column(x, Header("impacts", numbered=True)) for x in counted]
    for column in found.guessed("rn", "reading", "impacts"):
        if column.header.numbered:
            continue
        if lists_impacts(found.cells(column)):
            found.move(column, "impacts")
        elif column.header.name != "rn":
            # One number in a cell could as well be the count of impacts.
            found.move(column, None)
            found.unsure["rn"].append(column)
    if (series := found.get("impacts")) and not found.has("rn", "q"):
        labels: list[Hashable] = list(found.table.columns)
        for label in labels[labels.index(series[-1].label) + 1 :][:1]:
            if vocabulary.meanings(str(label)) - {"value"} == {"mean"} and label in found.unused():
                found.by_name["rn"] = [Column(label, Header("rn", rank=LOOSE))]


def lists_impacts(cells: Sequence[str]) -> bool:
    return any(len(re.findall(r"\d\d+", cell)) >= FEWEST_IMPACTS for cell in cells)


def _settle_rebound(found: Candidates) -> None:
    # Without `Q`, the impacts beside a mean Q would pass for rebound numbers.
    own_impacts = any(column.header.rank == EXACT for column in found.get("impacts"))
    if found.has("rn", "rn_corrected") or own_impacts:
        found.drop_guessed("q")
    if found.has("impacts") and len(found.best("rn")) > 1:
        found.drop_guessed("rn")
    for column in found.guessed("rn") if found.has("impacts") else ():
        if column.header.meanings >= {"hammer", "number"}:  # It may say which hammer was used.
            found.move(column, None)


def counted_labels(labels: Sequence[Hashable]) -> list[Hashable]:
    """Columns headed 1, 2, 3 or #1, #2, #3, if they are enough for a series of impacts."""
    counted: list[Hashable] = []
    for label in labels:
        if number := re.fullmatch(r"(?i)(?:#|no\.?)? ?(\d{1,9})", str(label)):
            counted.append(label)
            if int(number[1]) != len(counted):
                return []
    return counted if len(counted) >= FEWEST_IMPACTS else []


def _ask_about_series(found: Candidates) -> None:
    """Numbered columns under a word that is not known may be the impacts."""
    series: dict[str, list[Hashable]] = defaultdict(list)
    for label in [] if found.has(*REBOUND_COLUMNS, "cement") else found.unused():
        numbered = re.fullmatch(r"(\D+)(\d{1,2})", str(label))
        if numbered and int(numbered[2]) == len(series[numbered[1]]) + 1:
            series[numbered[1]].append(label)
    for labels in series.values():
        if len(labels) >= FEWEST_IMPACTS and could_be(sample(found.table[labels[0]]), "impacts"):
            raise ColumnQuestion(
                f"Do the columns {labels[0]!r} to {labels[-1]!r} hold the hammer's impacts?",
                labels[0],
                ["impacts", IGNORE],
            )


def _settle_velocity(found: Candidates) -> None:
    """Time and Length mean what the columns beside them suggest."""
    if found.has("path_mm") and not found.has(*VELOCITY_COLUMNS):
        for column in found.guessed("time"):
            if could_be(found.cells(column), "transit_us"):
                found.move(column, "transit_us")
    if not found.has("transit_us"):
        for column in found.guessed("path_mm"):
            if column.header.rank > 0:
                found.move(column, None)
    elif not found.has("path_mm"):
        found.ask_about_unsure("path_mm")
        sizes = [c for c in found.guessed("length") if "core" not in c.header.meanings]
        for column in [] if found.has("core_diameter_mm") else sizes + found.guessed("thickness"):
            found.move(column, "path_mm")


def _settle_labels(found: Candidates) -> None:
    for column in found.guessed("point"):
        # In a plan that sonreb wrote, this is its own key to the survey.
        if column.label == "point_id" and "excluded" in found.table:
            found.move(column, None)
    for column in found.guessed("specimen"):
        if not words.share_of("specimen", found.cells(column)):
            unlabelled = not found.has("element", "point")
            found.move(column, "point" if unlabelled else None, LOOSE)
    cells = [found.cells(column) for name in ("x", "y") for column in found.best(name)]
    if len(cells) != 2 or not all(parse_number(cell).meanings() for some in cells for cell in some):
        for column in found.get("x") + found.get("y"):
            if column.header.rank > SAID:
                found.move(column, None)


def _settle_manners(found: Candidates) -> None:
    """Orientation, Method and Direction can each head directions, arrangements or neither."""
    for column in found.guessed(MANNER, *_MANNERS):
        cells = found.cells(column)
        name = max(_MANNERS, key=lambda name: words.share_of(name, cells))
        if words.share_of(name, cells) >= 0.5:
            found.move(column, name, 1 if column.header.name == MANNER else None)
        elif "position" in column.header.meanings and cells and set(cells) <= set("ABC"):
            found.move(column, "direction_deg", 1)  # A hammer's curves, which makers letter apart.
    if not found.has(*REBOUND_COLUMNS) and found.has(*VELOCITY_COLUMNS, *STRENGTH_COLUMNS):
        found.drop_guessed("direction_deg")  # It is that of a path, or of drilling.
    for name, readings in _MANNERS.items():
        if found.has(*readings) and not found.has(name):
            _ask_about_lookalikes(found, name)


def _ask_about_hammer(found: Candidates) -> None:
    """No formula turns a low-energy hammer's numbers into those of type N."""
    readings = [column.header for name in REBOUND_COLUMNS for column in found.get(name)]
    ignored = found.ignored()
    of_q = SCALE in found.table and SCALE not in ignored and (found.table[SCALE] == "q").all()
    # A Q value gives no strength without cores, whatever the hammer's energy.
    if of_q or all("q" in {each.name, *each.meanings} for each in readings):
        return
    for label in found.unused() + ignored:
        if not (cell := low_energy_cell(found.table, label)):
            continue
        why = (
            f"The column {label!r} holds {quoted(cell)}, a low-energy hammer. The built-in models "
            "and the correction for direction are for type N, and give wrong strengths from it."
        )
        if label not in ignored:
            raise ColumnQuestion(
                f"{why} Leave out its readings. Or, if you have cores or a model for that hammer, "
                "leave out this column to read them as they are.",
                label,
                [IGNORE],
            )
        warn(why)


def low_energy_cell(table: pd.DataFrame, label: Hashable) -> str:
    """The first cell that names such a hammer, if the column tells which hammer was used."""
    header = str(label)
    said = vocabulary.meanings(header) | vocabulary.meanings(header, "details")
    is_other = said & {"operator", "position", "location", "point"} or header.endswith(NOT_USED)
    if is_other or said.isdisjoint(("hammer", "instrument")):
        return ""
    cells = as_text(table[label]).unique()[:SAMPLE_CELLS].to_pylist()
    if {cell.upper() for cell in cells if cell} == {"L", "R"}:  # Left and right.
        return ""
    return next((cell for cell in cells if words.names_low_energy_hammer(f"hammer {cell}")), "")


def _ask_about_lookalikes(found: Candidates, name: str) -> None:
    for label in found.unused():
        header, cells = recognise(str(label)), sample(found.table[label])
        distinct = list(dict.fromkeys(cells))
        # Under such a header, one `pointing upwards` is enough.
        hinted = (
            header is not None
            and header.name in (MANNER, name)
            and any(words.mentions(cell, *_UNUSUAL[name]) for cell in distinct)
        )
        if header and header.unit not in (None, "deg"):
            continue
        if words.share_of(name, cells) < 0.5 and not hinted:
            continue
        # Zeros, ages of 90 days and a lone letter say nothing; nor do 45 and 90 among others.
        numbers = {cell for cell in distinct if parse_number(cell).meanings()}
        if (
            numbers
            and not hinted
            and (words.share_of(name, distinct) < 1 or _is_figure(label, numbers))
        ):
            continue
        if len(distinct) > 1 or not (distinct[0].isascii() and len(distinct[0]) == 1):
            raise ColumnQuestion(
                f"The column {label!r} holds {listed(distinct[:3])}. Is that the {NAMES[name]}?",
                label,
                [name, IGNORE],
            )


def _is_figure(label: Hashable, numbers: set[str]) -> bool:
    header = recognise(str(label))
    known = header is not None and header.name not in (MANNER, "direction_deg")
    return known or all(parse_number(cell).meanings()[0] == 0 for cell in numbers)
