"""What the lines above and under a table say: the client, the date, the instruments, notes."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import pandas as pd

from sonreb.formats import vocabulary, words
from sonreb.formats.cells import sample
from sonreb.formats.headers import EXACT, MANNER, Header, recognise
from sonreb.formats.layout import Row
from sonreb.formats.mapping import Answers
from sonreb.formats.matching import counted_labels, lists_impacts
from sonreb.formats.names import REBOUND_COLUMNS, SCALE, UNIT_IN_LINES, VELOCITY_COLUMNS
from sonreb.formats.quantities import unit_named
from sonreb.formats.source import IGNORE
from sonreb.notices import note, warn

DETAILS = ("client", "site", "date", "operator", "hammer", "upv", "notes")
_PER_CM2 = re.compile(r"(?i)(?:kgf?|dan) ?/ ?cm ?[2²]")
_ANGLE = re.compile(r"(?<![\d.,])[+-]?(?:45|90) ?[°º]")
_IDLE = frozenset(("filler", "test", "id", "number", "type"))
_COLON = re.compile(r"\s*[:：]\s*")  # noqa: RUF001


def label_of(cell: str) -> str | None:
    """The detail that a cell labels, as `Client` and `Test date: 4 May` do."""
    label = _COLON.split(cell, maxsplit=1)[0]
    terms = vocabulary.terms(label, "details")
    rest = " ".join(term.text for term in terms if not term.meanings)
    said, others = vocabulary.meanings(label, "details"), vocabulary.terms(rest)
    if said and all(term.meanings & _IDLE for term in others):
        return min(said)
    besides = vocabulary.meanings(rest)
    if len(terms) > 5 or besides & {"direction", "position", "arrangement", "path", "mean"}:
        return None
    if "hammer" in besides and said <= {"instrument"}:
        return "hammer"
    return "upv" if "pulse" in besides and said <= {"instrument"} else None


def read_details(
    above: Sequence[Row], under: Sequence[Row], names: Sequence[str]
) -> dict[str, str]:
    """The DETAILS that the lines give. `names` are the table's columns."""
    found: dict[str, list[str]] = {}
    for row in (*above, *under):
        for label, value in _pairs(row):
            name = label_of(label)
            if name == "instrument":
                name = _instrument(value, names)
            if name in DETAILS and not (name == "notes" and row in under):
                found.setdefault(name, []).append(value)
    for row in under:
        first = next(cell for cell in row if cell)
        line = " ".join(cell for cell in row if cell)
        if label_of(first) == "notes":
            line = line.removeprefix(_COLON.split(first, maxsplit=1)[0]).lstrip(":： ")  # noqa: RUF001
        if line and label_of(first) in (None, "notes"):
            found.setdefault("notes", []).append(line)
    return {
        name: ("\n" if name == "notes" else ", ").join(dict.fromkeys(values))
        for name, values in found.items()
    }


def add_settings(table: pd.DataFrame, lines: Sequence[Row], answers: Answers) -> None:
    """A direction, arrangement or path given once, outside the table, holds for every row."""
    counted = dict.fromkeys(counted_labels(list(table.columns)), Header("impacts"))
    headers = {label: answers.recognise(label) or counted.get(label) for label in table.columns}
    has = {header.name for header in headers.values() if header}
    readings = {
        label: header
        for label, header in headers.items()
        if header and (header.name in REBOUND_COLUMNS or _holds_series(table[label], header))
    }
    applies = {
        "direction_deg": bool(readings) and MANNER not in has,
        "arrangement": not has.isdisjoint(VELOCITY_COLUMNS) and MANNER not in has,
        "path_mm": has & {"transit_us", "vp_m_s", "length", "thickness"} == {"transit_us"},
    }
    for label, value in (pair for row in lines for pair in _pairs(row)):
        header = recognise(label)
        for name in [name for name in applies if applies[name] and name not in has and header]:
            assert header is not None
            if name == "path_mm":
                fits = header.name == name and value[0].isdigit()
            else:
                fits = header.name in (name, MANNER) and words.share_of(name, [value]) > 0
            if fits and label not in table:
                table[label] = pd.Series(value, table.index, "str")
                has.add(name)
                note(f"Took '{label}: {value}', outside the table, for every row.")
    cells = [cell for row in lines for cell in row if cell]
    if applies["direction_deg"] and "direction_deg" not in has:
        _add_hinted_direction(table, readings, cells)
    _add_hammer_scale(table, readings, cells, answers)
    _add_hammer_type(table, lines)
    if unit := next(filter(None, map(_PER_CM2.search, cells)), None):
        table.attrs[UNIT_IN_LINES] = unit_named(unit[0])


def _holds_series(column: pd.Series, header: Header) -> bool:
    return header.name == "reading" and lists_impacts(sample(column))


def _add_hinted_direction(
    table: pd.DataFrame, readings: dict[str, Header], cells: list[str]
) -> None:
    """A direction in a header or a sentence becomes a column, which is then asked about."""
    headers = [label for label, header in readings.items() if header.name != "rn_corrected"]
    sentences = [
        cell
        for cell in cells
        if words.mentions(cell, "vertical") or vocabulary.meanings(cell) & {"hammer", "direction"}
    ]
    for place, texts in (("header", headers), ("text", sentences if headers else [])):
        said = [word for text in texts for word in words.mentions(text, "up", "down")]
        said = said or [angle for text in texts for angle in _ANGLE.findall(text)]
        if len({words.direction(word) for word in said}) == 1:
            table[f"Direction named in the {place}"] = pd.Series(said[0], table.index, "str")
            return


def _add_hammer_scale(
    table: pd.DataFrame, readings: dict[str, Header], cells: list[str], answers: Answers
) -> None:
    """A hammer that reads Q gives figures far above the rebound number of the same concrete.

    Only a header as written overrules the title: an answer says which column, not which scale.
    """
    written = filter(None, map(recognise, readings))
    settled = any(
        "q" in {h.name, *h.meanings} or (h.rank == EXACT and h.name != "impacts") for h in written
    )
    hammers = [
        cell
        for cell in cells
        if any(term.meanings >= {"q", "hammer"} for term in vocabulary.terms(cell))
    ]
    if settled or not (hammers and readings) or SCALE in table:
        return
    table[SCALE] = pd.Series("q", table.index, "str")
    if not ((said := answers.of(SCALE)) and said.name == IGNORE):
        warn(
            f"The readings are taken as Q values, as the sheet says {hammers[0]!r}. "
            f"If they are rebound numbers, leave out the column {SCALE!r}.",
            f"column={SCALE}={IGNORE}",
        )


def _add_hammer_type(table: pd.DataFrame, lines: Sequence[Row]) -> None:
    """A low-energy hammer in a header or a title becomes a column, which is then asked about."""
    rows = [[cell for cell in row if cell] for row in lines]
    # In `Block, L, Hammer, N` the letter is no label of the cell after it.
    labelled = [" ".join(pair) for row in rows for pair in pairwise(row) if pair[0] != "L"]
    headers = [label for label in table.columns if "rebound" in vocabulary.meanings(label)]
    for place, texts in (("header", headers), ("text", [*chain(*rows), *labelled])):
        if any(map(words.names_low_energy_hammer, texts)):
            table[f"Hammer named in the {place}"] = pd.Series("type L", table.index, "str")
            return


def _pairs(row: Row) -> Iterator[tuple[str, str]]:
    """Labels and their values: `Client: Quay Ltd` in one cell, or in two."""
    cells = [cell for cell in row if cell]
    while cells:
        label, *value = _COLON.split(cells.pop(0), maxsplit=1)
        if not any(value) and cells and not _is_label(cells[0]):
            value = [cells.pop(0)]
        if any(value):
            yield label, value[0]


def _is_label(cell: str) -> bool:
    has_colon = bool(_COLON.search(cell))
    return label_of(cell) is not None and (has_colon or label_of(cell) not in ("hammer", "upv"))


def _instrument(value: str, names: Sequence[str]) -> str | None:
    """Which instrument is meant: by its name, or else by what the table holds."""
    said = vocabulary.meanings(value)
    if "hammer" in said:
        return "hammer"
    if "pulse" in said or "pundit" in value.lower():
        return "upv"
    return "hammer" if "rn" in names else "upv" if "vp_m_s" in names else None
