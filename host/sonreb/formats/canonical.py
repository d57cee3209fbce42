"""The table argument of the Python API: a DataFrame or a path."""

import os

import pandas as pd

from sonreb.errors import SonrebError
from sonreb.files import PathLike
from sonreb.formats.conversion import Conversion, Purpose
from sonreb.formats.reading import Taken, read_table, warn_of_unused_readings, what_was_read
from sonreb.notices import note


def canonical(
    table: pd.DataFrame | PathLike,
    *,
    basis: str | None = None,
    role: str = "survey",
    standard: str | None = None,
    taken: Taken | None = None,
) -> pd.DataFrame:
    """The table as `read_table` would give it. A DataFrame keeps its index and is not changed.

    `role` is one of `source.ROLES`. A canonical table comes back the same, but for what follows
    from a cell that was edited.
    """
    if isinstance(table, str | os.PathLike):
        return read_table(table, basis=basis, role=role, standard=standard, taken=taken)
    if not isinstance(table, pd.DataFrame):
        raise SonrebError(f"A table is a DataFrame or a file's path, not {type(table).__name__}.")
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise SonrebError(f"Two columns are headed {twice!r}. Rename or remove one.")
    if role == "survey" and table.attrs.get("undeclared") is not None:
        raise SonrebError(
            f"Nothing says that the strengths under {table.attrs['undeclared']!r} were measured by "
            "crushing cores. Give the table as the cores, or say what that column is.",
            f"column={table.attrs['undeclared']}=fc_mpa",
        )
    conversion = Conversion(table, Purpose(role, basis, standard).checked())
    frame = conversion.run()
    if any(label != name for label, (name, _) in conversion.read.items()):
        note(f"The table: {what_was_read(conversion, taken(frame) if taken else ())}")
    if "details" not in table.attrs:
        warn_of_unused_readings(conversion)
    frame.attrs.setdefault("details", {})
    return frame
