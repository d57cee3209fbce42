"""What was measured: points, and the cores drilled at them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, NamedTuple

from sonreb_meter.rules import flags

MOST_NAMED = 8
# A core that is written in a point's row has that row's id with this after it.
IN_OWN_ROW = " core"

# A row's cells in columns that sonreb does not use, as (header, text).
Extras = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Point:
    """One place that was tested. Its id outlasts any change to its labels or readings.

    `rn` is for a level blow. `excluded` is a reason that counts as one; any other text from that
    column is in `exclusion_mark`. `carbonation_bound` is "upper" if the depth may be less.
    """

    id: str
    job: str = ""
    region: str = ""
    element: str = ""
    point: str = ""
    rn: float | None = None
    vp_m_s: float | None = None
    arrangement: str = "direct"
    flags: tuple[str, ...] = ()
    excluded: str = ""
    exclusion_mark: str = ""
    notes: str = ""
    extras: Extras = ()
    carbonation_mm: float | None = None
    carbonation_bound: str = ""
    drillable: bool = True
    time: str = ""
    impacts: str = ""
    series_rule: str = ""
    direction_deg: float | None = None
    rn_measured: float | None = None
    transit_us: str = ""
    path_mm: float | None = None
    vp_lowest_m_s: float | None = None
    bands: str = ""
    grades: str = ""
    x: float | None = None
    y: float | None = None
    drawing: str = ""

    @property
    def place(self) -> str:
        """What to call it."""
        return f"{self.element}/{self.point}".strip("/") or self.id

    @property
    def carbonation_found_mm(self) -> float | None:
        """The depth that carbonation is known to reach."""
        return None if self.carbonation_bound else self.carbonation_mm

    @property
    def failed(self) -> bool:
        """Whether one of its tests gave no number."""
        return any(flag in flags.FAILURES for flag in self.flags)

    def readings(self, arrangement: str = "") -> tuple[float, float]:
        """Rebound number and velocity as a model for that arrangement may take them, else NaN."""
        if self.excluded or self.failed:
            return math.nan, math.nan
        rn = None if flags.Q_HAMMER in self.flags else self.rn
        vp_m_s = self.vp_m_s if arrangement in ("", self.arrangement) else None
        return rn or math.nan, vp_m_s or math.nan


@dataclass(frozen=True, slots=True)
class Core:
    """A core as the laboratory reported it. `given_as` says what `strength_mpa` is."""

    id: str
    point_id: str
    strength_mpa: float | None = None
    given_as: Literal["crushed", "cylinder", "cube"] = "crushed"
    length_mm: float | None = None
    diameter_mm: float | None = None
    load_kn: float | None = None
    moisture: str = ""
    bars: str = ""
    carbonation_mm: float | None = None
    contradicted: bool = False
    name: str = ""
    excluded: str = ""
    exclusion_mark: str = ""
    notes: str = ""
    extras: Extras = ()
    source: str = ""


@dataclass(frozen=True)
class Survey:
    """Points in the order given, and cores in the order of their sources."""

    points: list[Point]
    cores: list[Core]


class CoreResult(NamedTuple):
    """A core on the one basis of all calculation, the 2:1 cylinder. NaN if it has no strength."""

    core: Core
    point: Point
    cylinder_mpa: float
    counts: bool


class Location(NamedTuple):
    """A point with the mean of its cores, and the thickest one's diameter (NaN if not given)."""

    point: Point
    cylinder_mpa: float
    diameter_mm: float


def locations(results: Iterable[CoreResult]) -> list[Location]:
    """The cores that count, by point: several at one place say no more of the region than one."""
    at_point = defaultdict(list)
    for result in results:
        if result.counts:
            at_point[result.point.id].append(result)
    return [
        Location(
            twins[0].point,
            fmean(twin.cylinder_mpa for twin in twins),
            max(filter(None, (twin.core.diameter_mm for twin in twins)), default=math.nan),
        )
        for twins in at_point.values()
    ]


def usual_arrangement(points: Iterable[Point]) -> str:
    """The arrangement of most velocities, or "". Direct wins a tie."""
    counts = Counter(point.arrangement for point in points if point.vp_m_s)
    return max(sorted(counts), key=counts.__getitem__, default="")


def name_places(points: Sequence[Point]) -> str:
    """The first few, for a message."""
    more = f" and {len(points) - MOST_NAMED} more" if len(points) > MOST_NAMED else ""
    return ", ".join(point.place for point in points[:MOST_NAMED]) + more
