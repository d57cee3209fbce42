"""How each column of a table would be read."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import pandas as pd

from sonreb.errors import SonrebError
from sonreb.files import PathLike
from sonreb.formats.cells import as_text, filled
from sonreb.formats.conversion import Conversion, Purpose
from sonreb.formats.details import read_details
from sonreb.formats.headers import SAID, Header
from sonreb.formats.mapping import save_mapping
from sonreb.formats.names import NAMES, SCALE
from sonreb.formats.reading import naming, open_table
from sonreb.formats.source import IGNORE, ColumnQuestion
from sonreb.notices import warn, workflow
from sonreb.survey.job_file import is_job_file

__all__ = ["NAMES", "ColumnMeaning", "Description", "describe_columns", "save_mapping"]

PREVIEW_ROWS, EXAMPLES = 8, 3
SCALE_MEANING = "the hammer's scale: q for Q values"


@dataclass(frozen=True)
class ColumnMeaning:
    """`name` is blank if the column is not used, or not until its `question` is answered."""

    header: str
    name: str
    meaning: str
    unit: str
    examples: list[str]
    question: ColumnQuestion | None = None


@dataclass(frozen=True, eq=False)
class Description:
    """`preview` is the first rows, as they are written. `sheets` is empty for a text file."""

    columns: list[ColumnMeaning]
    preview: pd.DataFrame
    rows: int
    sheet: str
    sheets: list[str]
    details: dict[str, str]


@workflow
def describe_columns(
    table: PathLike, role: str = "survey", standard: str | None = None
) -> Description:
    """Each column's meaning and unit, and every question that reading the table would raise."""
    if is_job_file(table):
        raise SonrebError(f"{table} is a job file, whose columns are sonreb's own.")
    with naming(table):
        file, sheet, (text, overlong, under), above = open_table(table, role)
    said = file.answers.for_labels(text.columns)
    questions: dict[Hashable, ColumnQuestion] = {}
    names: list[str] = []
    while True:
        conversion = Conversion(
            text.copy(deep=False), Purpose(role, standard=standard).checked(), said
        )
        try:
            names = list(conversion.run(overlong).columns)
        except ColumnQuestion as question:
            if question.header not in questions:
                # Set the column aside, to come to the next question.
                for header in (question.header, *question.rivals):
                    questions[header], said[header] = question, Header(IGNORE, rank=SAID)
                continue
        except SonrebError as error:
            if not questions:
                warn(str(error), *error.options)
        break
    columns = [_meaning(label, text[label], conversion) for label in text.columns]
    return Description(
        [_asked(column, questions.get(column.header)) for column in columns],
        text.head(PREVIEW_ROWS),
        len(text),
        sheet,
        list(file.sheets),
        read_details(above, under, names),
    )


def _meaning(label: str, cells: pd.Series, conversion: Conversion) -> ColumnMeaning:
    name, unit = conversion.read.get(label, ("", ""))
    examples = as_text(cells[filled(cells)].head(EXAMPLES)).to_pylist()
    if label == SCALE and SCALE in conversion.frame:
        return ColumnMeaning(label, SCALE, SCALE_MEANING, "", examples)
    return ColumnMeaning(label, name, NAMES[name or IGNORE], unit, examples)


def _asked(column: ColumnMeaning, question: ColumnQuestion | None) -> ColumnMeaning:
    return replace(column, meaning="not clear", question=question) if question else column
