"""The points that imported tests go to: those of the job file, and those of a point list."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sonreb.errors import SonrebError
from sonreb.files import PathLike
from sonreb.survey.entries import Entry
from sonreb_meter import drafts
from sonreb_meter.rules import flags
from sonreb_meter.rules.record import Record
from sonreb_meter.settings import changed

LISTED_SETTINGS = (
    *("region", "element", "point"),
    *("path_mm", "direction_deg", "arrangement", "carbonation_mm"),
)
LINES = (drafts.HAMMER, drafts.UPV)


@dataclass
class Point:
    """A place to be measured. `entry` is its record in the job file, `record` what it now has."""

    settings: Mapping[str, Any]
    entry: Entry | None = None
    record: Record | None = None
    test_numbers: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.record = self.entry.record if self.entry else None

    def __str__(self) -> str:
        return f"{self.settings['element']}/{self.settings['point']}"

    @property
    def is_changed(self) -> bool:
        return self.record is not (self.entry.record if self.entry else None)

    @property
    def is_excluded(self) -> bool:
        return self.entry is not None and not in_use(self.entry)

    @property
    def is_doubted(self) -> bool:
        """Whether its series may be spliced from two, so that a later upload should replace it."""
        return self.record is not None and flags.CHECK_UPLOAD in self.record.flags

    def has(self, line: str) -> bool:
        return self.record is not None and drafts.has_test(self.record, line)


def in_use(entry: Entry) -> bool:
    return not entry.remarks.get("excluded")


def stored_points(entries: Iterable[Entry], settings: Mapping[str, Any]) -> list[Point]:
    """The points of the element that `settings` name."""
    return [
        Point({**settings, "point": entry.record.point}, entry)
        for entry in entries
        if entry.record.element == settings["element"]
        and settings["region"] in ("", entry.record.region)
    ]


def listed_points(
    path: PathLike, entries: Iterable[Entry], settings: Mapping[str, Any]
) -> list[Point]:
    """A point for each row of a table, joined to its record if the job has one."""
    stored = defaultdict(list)
    for entry in filter(in_use, entries):
        stored[entry.record.element, entry.record.point].append(entry)
    points: dict[tuple[str, ...], Point] = {}
    for index, row in enumerate(_rows(path), 1):
        try:
            point = _listed_point(row, stored, settings)
        except ValueError as error:
            raise SonrebError(f"{path}, row {index} below the header: {error}.") from error
        place = tuple(point.settings[label] for label in LISTED_SETTINGS[:3])
        if points.setdefault(place, point) is not point:
            raise SonrebError(f"{path} lists the point {point} twice.")
    return list(points.values())


def _listed_point(
    row: Mapping[str, str], stored: Mapping[tuple[str, str], list[Entry]], defaults: Mapping
) -> Point:
    if any(flag.startswith("bad-") for flag in row.get("flags", "").split()):
        raise ValueError("a cell cannot be read; the warning above names it")
    if row.get("carbonation_bound"):
        raise ValueError("a record holds a measured carbonation depth, and no bound")
    given = {key: row[key] for key in LISTED_SETTINGS if row.get(key)}
    settings = changed(dict(defaults), {**given, "point": row["point"]})
    found = [
        entry
        for entry in stored.get((settings["element"], settings["point"]), ())
        if settings["region"] in ("", entry.record.region)
    ]
    if len(found) > 1:
        raise ValueError("the job has several such points; give a region, or exclude the others")
    numbers = {line: row[f"{line}_test"] for line in LINES if row.get(f"{line}_test")}
    numbers = {line: re.sub(r"[.,]0$", "", text) for line, text in numbers.items()}
    for line, text in numbers.items():
        if not text.isdecimal():
            raise ValueError(f"{line}_test must be one test's number, not {text!r}")
    entry = found[0] if found else None
    return Point(settings, entry, test_numbers={line: int(n) for line, n in numbers.items()})


def _rows(path: PathLike) -> list[dict[str, str]]:
    from sonreb.formats.reading import read_table

    table = read_table(path)
    if "point" not in table:
        raise SonrebError(f"{path} needs the column point, and should have element too.")
    names = [re.sub(r"\W+", "_", str(name).strip().lower()) for name in table.columns]
    cells = table.astype(object).fillna("").to_numpy().tolist()
    return [dict(zip(names, map(_text, row), strict=True)) for row in cells]


def _text(cell: object) -> str:
    return f"{cell:.1f}".removesuffix(".0") if isinstance(cell, float) else str(cell).strip()
