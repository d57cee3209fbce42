"""A table of points to survey, as the rows that the meter takes."""

from sonreb.errors import SonrebError
from sonreb.files import PathLike
from sonreb.formats.problems import has_flag, name_row
from sonreb.formats.reading import read_table
from sonreb_meter.rules.flags import BAD_REBOUND, BAD_VELOCITY

_LABELS = ("region", "element", "point")
_NUMBERS = ("path_mm", "direction_deg")


def read_points(path: PathLike) -> list[list[str]]:
    """Region, element, point, path_mm and direction_deg of each row, blank where not given."""
    table = read_table(path)
    if not {"element", "point"} <= set(table.columns) or table.empty:
        raise SonrebError(f"{path} needs the columns element and point, and at least one row.")
    # The meter would carry the previous point's path or direction over to such a row.
    if has_flag(table, BAD_REBOUND, BAD_VELOCITY).any():
        raise SonrebError(f"Correct the rows of {path} that are named above. Nothing was loaded.")
    repeated = table.duplicated(table.columns.intersection(list(_LABELS))).to_numpy()
    if repeated.any():
        raise SonrebError(f"{path}: {name_row(table, int(repeated.argmax()))} is listed twice.")
    table = table.reindex(columns=[*_LABELS, *_NUMBERS])
    labels = table[list(_LABELS)].astype(object).fillna("").astype(str)
    numbers = table[list(_NUMBERS)].map("{:g}".format, na_action="ignore").astype(object).fillna("")
    return labels.join(numbers).to_numpy().tolist()
