"""The one way in for every table's file: text, a workbook, an instrument's export or a job file."""

from collections.abc import Callable, Container, Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from sonreb.errors import SonrebError
from sonreb.files import PathLike
from sonreb.formats.cells import sample
from sonreb.formats.conversion import Conversion, Purpose
from sonreb.formats.details import add_settings, read_details
from sonreb.formats.headers import recognise
from sonreb.formats.layout import Row
from sonreb.formats.mapping import Answers
from sonreb.formats.names import OWN_RESULTS, OWN_TEXTS, REBOUND_COLUMNS, VELOCITY_COLUMNS
from sonreb.formats.numeric import could_be
from sonreb.formats.opening import READINGS, RESULTS, TableFile
from sonreb.formats.problems import listed
from sonreb.formats.rows import Body, data_rows
from sonreb.formats.source import Source
from sonreb.notices import note, warn
from sonreb.survey.job_file import is_job_file

# Names the columns of a table that the caller will use, though the reader leaves them as text.
Taken = Callable[[pd.DataFrame], Container[Hashable]]


class Opened(NamedTuple):
    """A file's table, still as text."""

    file: TableFile
    sheet: str
    body: Body
    above: list[Row]


def read_table(
    path: PathLike,
    *,
    basis: str | None = None,
    role: str = "readings",
    standard: str | None = None,
    taken: Taken | None = None,
) -> pd.DataFrame:
    """Read a table, giving the columns that sonreb knows their canonical names and units.

    Other columns stay text. A bad row is kept, named in a warning and marked in `flags`.
    `basis` ("cylinder" or "cube") is the specimen of a strength column that names none. With
    `role="cores"` or `"study"`, every strength is taken as measured. `standard` picks the series
    rule. `attrs["details"]` has what the lines above and under the table say.
    """
    purpose = Purpose(role, basis, standard).checked()
    if Path(path).is_fifo():
        raise SonrebError(f"{path} is a pipe. Save the table as a file, and give that.")
    if is_job_file(path):
        from sonreb.formats.job_tables import records_table

        return records_table(path)
    with naming(path):
        file, sheet, (text, overlong, under), above = open_table(path, role)
        if text.empty:
            raise SonrebError("There are no rows below the header.")
        conversion = Conversion(text, purpose, file.answers.for_labels(text.columns))
        frame = conversion.run(overlong).reset_index(drop=True)
        _refuse_if_useless(conversion, role)
    summary = what_was_read(conversion, taken(frame) if taken else ())
    note(f"{Path(path).name}{sheet and f', sheet {sheet!r}'}: {summary}")
    warn_of_unused_readings(conversion)
    frame.attrs["details"] = read_details(above, under, list(frame.columns))
    if role != "cores" and (cores := file.core_sheet(sheet)):
        frame.attrs["core_sheet"] = cores
    return frame


def open_table(path: PathLike, role: str) -> Opened:
    file = TableFile(path if isinstance(path, Source) else Source(path))
    name = file.choose(role)
    file.warn_of_others(name, role)
    sheet = file.read(name)
    body = data_rows(sheet, file.answers)
    add_settings(body.table, [*sheet.above, *body.under], file.answers)
    if file.source.typed:
        _refuse_unknown_headers(file, list(body.table.columns))
    return Opened(file, name, body, list(sheet.above))


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Put the file's name before an error's message."""
    try:
        yield
    except SonrebError as error:
        error.args = (f"{path}: {error}",)
        raise


def what_was_read(conversion: Conversion, taken: Container[Hashable]) -> str:
    """Each column's name, with its header and unit where those are not the name's own."""
    by_name: dict[tuple[str, str], list[str]] = {}
    for label in conversion.table.columns:
        if label in conversion.read:
            by_name.setdefault(conversion.read[label], []).append(str(label))
    parts = []
    for (name, unit), labels in by_name.items():
        header = f"{labels[0]} to {labels[-1]}" if len(labels) > 3 else " + ".join(labels)
        reading = name if header == name else f"{header} as {name}"
        stated = (found := recognise(labels[0])) and found.unit == unit
        usual = unit in ("", "kg/m3", "days")
        parts.append(reading if stated or usual else f"{reading} (in {unit})")
    others = unused_labels(conversion.table, conversion.read)
    parts += [str(label) for label in others if label in taken]
    unused = [label for label in others if label not in taken]
    rows = len(conversion.table)
    return f"{rows:,} row{'s' * (rows != 1)}; read {', '.join(parts) or 'nothing'}." + (
        f" Not used: {listed(unused)}." if unused else ""
    )


def unused_labels(table: pd.DataFrame, read: Container[Hashable]) -> list[Hashable]:
    """The columns that were not read, apart from the results of an earlier run."""
    is_results = "basis" in table and "flags" in table
    own = (*OWN_TEXTS, *OWN_RESULTS) if is_results else OWN_TEXTS
    return [label for label in table.columns if label not in read and label not in own]


def warn_of_unused_readings(conversion: Conversion) -> None:
    """One reading alone can flatter the concrete, so a column that could be the other is named."""
    lacking = [n[0] for n in (REBOUND_COLUMNS, VELOCITY_COLUMNS) if not conversion.found.has(*n)]
    if len(lacking) != 1:
        return
    for label in unused_labels(conversion.table, conversion.read):
        cells = sample(conversion.table[label])
        counts = cells[:3] == ["1", "2", "3"][: len(cells)]
        known = recognise(str(label)) or label not in conversion.found.unused()
        if not (known or counts) and could_be(cells, lacking[0]):
            warn(
                f"The column {label!r} is not used. Does it hold readings?",
                f"column={label}={lacking[0]}",
            )
            return


def _refuse_unknown_headers(file: TableFile, labels: list[str]) -> None:
    """A mistyped header would leave its column unread without a word."""
    source, seen = file.source, list(labels)
    for other in source.beside if file.answers.missing_from(labels) else ():
        if other is not source and not is_job_file(other):
            beside = TableFile(other, glance=True)
            for role in ("survey", "cores"):
                seen += [x for x in beside.read(beside.choose(role)).header if x and x not in seen]
    if missing := Answers(source).missing_from(seen):
        raise SonrebError(f"No column is headed {missing[0]!r}. The headers are {listed(seen)}.")


def _refuse_if_useless(conversion: Conversion, role: str) -> None:
    names = {name for name, _ in conversion.read.values()}
    labels = list(conversion.table.columns)
    if role in ("cores", "study") and not names & RESULTS:
        lacking, name = "No column is a measured strength", "fc_mpa"
    elif not any(conversion.found.by_name.values()) or (
        role == "survey" and not names & (READINGS | RESULTS)
    ):
        lacking, name = "No column is a reading that sonreb knows", "rn"
    else:
        return
    raise SonrebError(
        f"{lacking}. The headers are {listed(labels)}. Say what they are.",
        f"column={likeliest(conversion.table, name, conversion.read)}={name}",
    )


def likeliest(table: pd.DataFrame, name: str, read: Container[Hashable]) -> str:
    """The header of an unread column that could have this name, for a suggestion."""
    for label in unused_labels(table, read):
        cells = sample(table[label])
        if (
            not recognise(str(label))
            and could_be(cells, name)
            and cells[:2] != ["1", "2"][: len(cells)]
        ):
            return str(label)
    return "HEADER"
