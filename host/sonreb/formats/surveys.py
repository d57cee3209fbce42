"""From canonical tables to typed points and cores. No row is dropped on the way."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from sonreb.errors import SonrebError
from sonreb.formats.job_tables import RESULTS
from sonreb.formats.names import OWN_TEXTS
from sonreb.formats.problems import has_flag
from sonreb.formats.quantities import STRENGTH_COLUMNS
from sonreb.survey.entries import CORE_FIELDS, stable_id
from sonreb.survey.labels import LABELS, locate
from sonreb.survey.points import IN_OWN_ROW, Core, Extras, Point, Survey, name_places
from sonreb.survey.reasons import is_reason, says_keep
from sonreb_meter.rules import flags, names

OWN_COLUMN, CORES_TABLE = "the survey's strength column", "the table of cores"

_POINT_FIELDS = [field.name for field in fields(Point)]
_NUMBERS = (
    *("rn", "vp_m_s", "carbonation_mm", "direction_deg", "rn_measured", "path_mm"),
    *("vp_lowest_m_s", "x", "y"),
)
# Columns that are ours, though no point or core has a field for them.
_OURS = {
    *_POINT_FIELDS[1:],
    *CORE_FIELDS,
    *STRENGTH_COLUMNS,
    *OWN_TEXTS,
    *("meter", "seq", "zero_us", "set_aside_us", "in_situ", "rn_corrected", "core_ld", "specimen"),
}


def survey_of(table: pd.DataFrame) -> Survey:
    """The table's points, in its order, and the cores whose strengths stand in their rows."""
    points = points_of(table)
    return Survey(points, _own_cores(table, points))


def points_of(table: pd.DataFrame, unnamed: str = "row") -> list[Point]:
    """A point for each row. A row that is no job's record has its number for an id."""
    reasons = list(zip(_texts(table, "excluded"), has_flag(table, flags.EXCLUDED), strict=True))
    judged = {said: _exclusion(*said) for said in set(reasons)}
    given = _texts(table, "flags")
    split = {text: tuple(text.split()) for text in set(given)}
    columns: dict[str, Any] = {
        "id": _ids(table, unnamed),
        **{name: _one_spelling(_texts(table, name)) for name in LABELS[:3]},
        **{name: _numbers(table, name) for name in _NUMBERS},
        "arrangement": [text or "direct" for text in _texts(table, "arrangement")],
        "flags": [split[text] for text in given],
        "excluded": [judged[said][0] for said in reasons],
        "exclusion_mark": [judged[said][1] for said in reasons],
        "extras": _extras(table),
        "drillable": table.reindex(columns=["drillable"])["drillable"].ne(False).tolist(),
    }
    return list(map(Point, *(columns.get(name) or _texts(table, name) for name in _POINT_FIELDS)))


def listed_cores(table: pd.DataFrame, points: Sequence[Point]) -> list[Core]:
    """The cores of a table that lists nothing else. One with no strength may have crumbled."""
    if len(table) and not {*STRENGTH_COLUMNS, "point_id"} & set(table.columns):
        raise SonrebError(
            "The table of cores has no measured strength. Name its column fc_cyl_mpa or "
            "fc_cube_mpa, or fc_mpa for cores that give core_length_mm and core_diameter_mm."
        )
    places = points_of(table, "core")
    by_id = {point.id: point for point in points}
    homes = [by_id.get(point_id) for point_id in _texts(table, "point_id")]
    # A plan names a row by its number, and the survey may have been sorted since.
    homes = [
        home
        if home and place.rn in (None, home.rn) and place.vp_m_s in (None, home.vp_m_s)
        else None
        for home, place in zip(homes, places, strict=True)
    ]
    # A point that was excluded may since have been measured again, under a new id.
    lost = [index for index, home in enumerate(homes) if home is None]
    found = dict(zip(lost, locate(points, [places[index] for index in lost]), strict=True))
    again = {_labels(point): point for point in points if point.point and not point.excluded}
    ids = [
        (
            found[index]
            if home is None
            else again.get(_labels(home), home)
            if home.excluded
            else home
        ).id
        for index, home in enumerate(homes)
    ]
    sources = [source or CORES_TABLE for source in _texts(table, "meter")]
    return _cores(table, places, ids, sources)


def _exclusion(text: str, by_amendment: bool) -> tuple[str, str]:
    """The reason, or else the mark that is none. An amendment leaves no doubt of the intent."""
    if says_keep(text):
        return "", ""
    return (text, "") if by_amendment or is_reason(text) else ("", text)


def _labels(point: Point) -> tuple[str, ...]:
    return tuple(names.key(getattr(point, label)) for label in LABELS)


def _own_cores(table: pd.DataFrame, points: list[Point]) -> list[Core]:
    """Rows with a strength, or with a core's particulars that the other rows do not share."""
    cored = table.filter(STRENGTH_COLUMNS).notna().any(axis=1).to_numpy()
    cored = cored | has_flag(table, flags.BAD_STRENGTH)
    if any(name in table for name in STRENGTH_COLUMNS):
        for name in ("core_length_mm", "core_diameter_mm", "core_load_kn", "core_id"):
            given = np.array(_texts(table, name)) != ""
            cored = cored | (given & ~given.all())
    rows = np.flatnonzero(cored).tolist()
    places = [points[row] for row in rows]
    first_at: dict[tuple, Point] = {}
    ids = []
    for point in places:
        # A second core is often written as a second row of its point.
        first = first_at.setdefault(_labels(point), point) if not point.excluded else point
        same = (point.rn, point.vp_m_s) in ((first.rn, first.vp_m_s), (None, None))
        ids.append(first.id if point.point and same else point.id)
    cores = _cores(table.iloc[rows], places, ids, [OWN_COLUMN] * len(rows))
    return [replace(core, id=core.id + IN_OWN_ROW) for core in cores]


def _cores(
    table: pd.DataFrame, places: list[Point], point_ids: list[str], sources: list[str]
) -> list[Core]:
    # The unreadable core might be the lowest one, so it cannot just be left out.
    if bad := [p for p in places if flags.BAD_STRENGTH in p.flags and not p.excluded]:
        raise SonrebError(
            f"The strength of the core at {name_places(bad)} cannot be read. "
            "Correct it, or give a reason in a column headed 'excluded'."
        )
    numbers = ("core_length_mm", "core_diameter_mm", "core_load_kn", *STRENGTH_COLUMNS)
    columns = {name: _numbers(table, name) for name in numbers}
    columns |= {name: _texts(table, name) for name in ("core_moisture", "core_bars", "core_id")}
    cores = []
    for index, place in enumerate(places):
        row = {name: column[index] for name, column in columns.items()}
        strength_mpa, given_as = _strength(row, place)
        cores.append(
            Core(
                place.id,
                point_ids[index],
                strength_mpa,
                given_as,
                length_mm=row["core_length_mm"],
                diameter_mm=row["core_diameter_mm"],
                load_kn=row["core_load_kn"],
                moisture=row["core_moisture"],
                bars=row["core_bars"],
                carbonation_mm=place.carbonation_found_mm,
                contradicted=bool(row["core_load_kn"]) and flags.CONTRADICTED in place.flags,
                name=row["core_id"],
                excluded=place.excluded,
                exclusion_mark=place.exclusion_mark,
                notes=place.notes,
                extras=place.extras,
                source=sources[index],
            )
        )
    return cores


def _strength(row: dict[str, Any], place: Point) -> tuple[float | None, Any]:
    """The strength that counts, and what it is of."""
    for name, given_as in (("fc_cyl_mpa", "cylinder"), ("fc_cube_mpa", "cube")):
        if row[name] is not None:
            return row[name], given_as
    sizes = [row["core_length_mm"], row["core_diameter_mm"]]
    unnamed = row["fc_mpa"] or row["fc_corrected_mpa"]
    if unnamed and not (row["fc_mpa"] and any(sizes)) and not place.excluded:
        raise SonrebError(
            f"The strength at {place.place} does not say whether it is of a cylinder or a cube, "
            "which differ by a whole class. Say which, name the column fc_cyl_mpa or fc_cube_mpa, "
            "or add core_length_mm and core_diameter_mm.",
            *("basis=cylinder", "basis=cube"),
        )
    return row["fc_mpa"], "crushed"


def _ids(table: pd.DataFrame, unnamed: str) -> list[str]:
    ids: dict[str, None] = {}
    sources = zip(_texts(table, "meter"), _texts(table, "seq"), strict=True)
    for number, (source, seq) in enumerate(sources, 1):
        stored = stable_id(source, int(seq)) if source and seq.isdecimal() else ""
        ids[stored if stored and stored not in ids else f"{unnamed} {number}"] = None
    return list(ids)


def _texts(table: pd.DataFrame, name: str) -> list[str]:
    if name not in table:
        return [""] * len(table)
    column = table[name]
    if column.dtype.kind == "f":
        return [f"{value:.10g}" if value == value else "" for value in column.tolist()]
    return column.astype("str").fillna("").tolist()


def _numbers(table: pd.DataFrame, name: str) -> list[Any]:
    if name not in table:
        return [None] * len(table)
    values = pd.to_numeric(table[name], errors="coerce").astype(float).tolist()
    return [value if value == value else None for value in values]


def _one_spelling(labels: list[str]) -> list[str]:
    """ "Columns" and "columns " are one region, or a weak point would be judged apart from it."""
    first: dict[str, str] = {}
    spelling = {label: first.setdefault(names.key(label), label) for label in dict.fromkeys(labels)}
    return [spelling[label] for label in labels]


def _extras(table: pd.DataFrame) -> list[Extras]:
    ours = _OURS | ({*RESULTS, "model", "rebound_class"} if "estimate_mpa" in table else set())
    headers = [name for name in table.columns if name not in ours]
    cells = zip(*(_texts(table, name) for name in headers), strict=True)
    return [
        tuple((str(header), text) for header, text in zip(headers, row, strict=True) if text)
        for row in cells
    ] or [()] * len(table)
