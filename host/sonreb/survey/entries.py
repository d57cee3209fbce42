"""A job's records and rows as they now stand, and the fields that an amendment can change."""

from dataclasses import dataclass, field
from typing import Any

from sonreb.survey.job_file import Amendment
from sonreb.survey.labels import LABELS
from sonreb_meter.rules import flags, series
from sonreb_meter.rules.integers import parse_tenths, short_text
from sonreb_meter.rules.record import ANVIL, Record

# The names are those of the meter's settings, and each maps to its field of the record.
REBOUND_FIELDS = {"direction_deg": "direction_deg", "series_rule": "rule", "hammer_scale": "scale"}
VELOCITY_FIELDS = {"path_mm": "path_mm", "arrangement": "arrangement", "zero_us": "zero_tenths"}
RECORD_FIELDS = {
    **{label: label for label in LABELS},
    **REBOUND_FIELDS,
    **VELOCITY_FIELDS,
    "carbonation_mm": "carbonation_tenths",
}
_IN_TENTHS = ("zero_us", "carbonation_mm")
# What only the laptop knows about a record.
REMARKS = ("excluded", "notes", "drillable", "density_kg_m3", "x", "y", "drawing")
# A sheet was typed, so its figures can be mistyped too. Each gives way to its raw readings.
TYPED_FIELDS = {"rn": "impacts", "vp_m_s": "transit_us", "impacts": "", "transit_us": ""}
CORE_FIELDS = (
    *("fc_mpa", "fc_cyl_mpa", "fc_cube_mpa", "core_load_kn", "core_length_mm"),
    *("core_diameter_mm", "core_moisture", "core_bars", "core_id"),
)
_STRENGTHS = ("fc_mpa", "fc_cyl_mpa", "fc_cube_mpa", "fc_corrected_mpa")
# Figures that were worked out earlier: (from this cell, stale once one of these changes, figures).
_DERIVED = (
    ("transit_us", ("transit_us", "path_mm", "arrangement", "vp_m_s"), ("vp_m_s",)),
    ("impacts", ("impacts", "direction_deg", "series_rule", "rn"), ("rn", "rn_measured")),
    ("rn", ("rn", "impacts"), ("rn_measured", "rn_corrected")),
    ("carbonation_bound", ("carbonation_mm",), ("carbonation_bound",)),
    ("core_load_kn", ("core_load_kn", "core_diameter_mm"), ("fc_mpa",)),
    ("core_ld", ("core_length_mm", "core_diameter_mm"), ("core_ld",)),
    *((given, _STRENGTHS, (*_STRENGTHS, "core_load_kn")) for given in _STRENGTHS),
)
FIELDS = (*RECORD_FIELDS, *REMARKS, *TYPED_FIELDS, *CORE_FIELDS)


def stable_id(source: str, seq: int) -> str:
    """The id of a meter's record, or of a stored sheet's row."""
    return f"{source}:{seq}"


def is_from_a_meter(point_id: str) -> bool:
    """Such an id is unique in the world. Those of sheets and imports recur in every job."""
    return ":" in point_id and not point_id.startswith(("sheet-", "import:"))


@dataclass(slots=True)
class Entry:
    """One record of a job: `original` as the meter stored it, `record` with its amendments."""

    meter: str
    seq: int
    original: Record
    record: Record
    remarks: dict[str, str] = field(default_factory=dict)
    amendments: list[Amendment] = field(default_factory=list)
    superseded_by: int | None = None
    anvil_failed: bool = False

    @property
    def id(self) -> str:
        return stable_id(self.meter, self.seq)

    def value(self, name: str) -> str:
        """A field as an amendment spells it."""
        if name not in RECORD_FIELDS:
            return self.remarks.get(name, "")
        value = getattr(self.record, RECORD_FIELDS[name])
        if value is None:
            return ""
        return short_text(value) if name in _IN_TENTHS else str(value)

    def takes(self, name: str) -> bool:
        """Whether the record holds a reading that the field could bear on."""
        if name in REBOUND_FIELDS:
            return bool(self.record.impacts_tenths) and self.record.kind != ANVIL
        if name in VELOCITY_FIELDS:
            return bool(self.record.transits_tenths)
        return name in RECORD_FIELDS or name in REMARKS

    def apply(self, amendment: Amendment) -> None:
        name, text = amendment.field, amendment.new
        self.amendments.append(amendment)
        if name in REMARKS:
            self.remarks[name] = text
            return
        changes = {RECORD_FIELDS[name]: _stored(name, text)}
        if name == "series_rule":
            changes["edition"] = series.EDITIONS[text][0]
        self.record = self.record.copy(**changes)

    def changed(self, name: str) -> bool:
        """Whether the field now differs from what the meter stored."""
        attribute = RECORD_FIELDS[name]
        return getattr(self.record, attribute) != getattr(self.original, attribute)


@dataclass(slots=True)
class Row:
    """One row of a stored sheet: its cells as they were read, then as amended, in text."""

    meter: str
    seq: int
    is_core: bool
    cells: dict[str, Any]
    amendments: list[Amendment] = field(default_factory=list)
    superseded_by: None = None

    @property
    def id(self) -> str:
        return stable_id(self.meter, self.seq)

    @property
    def is_excluded(self) -> bool:
        """By an amendment, and not by a word in the sheet."""
        return bool(self.value("excluded")) and any(a.field == "excluded" for a in self.amendments)

    @property
    def is_contradicted(self) -> bool:
        """Such a row is put right by an amendment, even one that only confirms a figure."""
        return flags.CONTRADICTED in self.value("flags").split()

    def value(self, name: str) -> str:
        cell = self.cells.get(name, "")
        if isinstance(cell, bool):
            return "yes" if cell else "no"
        return f"{cell:.10g}" if isinstance(cell, float) else str(cell)

    def takes(self, name: str) -> bool:
        if self.is_core or name in CORE_FIELDS:
            return name in (*CORE_FIELDS, "excluded", "notes")
        if name in TYPED_FIELDS:
            return not self.cells.get(TYPED_FIELDS[name]) or self.is_contradicted
        return name not in ("zero_us", "hammer_scale")

    def apply(self, amendment: Amendment) -> None:
        self.amendments.append(amendment)
        name, cells = amendment.field, dict(self.cells)
        for source, causes, stale in _DERIVED:
            if name in causes and amendment.new and self.cells.get(source):
                cells = {key: cell for key, cell in cells.items() if key not in stale}
                judged_again = (flags.CONTRADICTED, flags.CHECK_PATH)
                kept = (flag for flag in self.value("flags").split() if flag not in judged_again)
                cells["flags"] = " ".join(kept)
        self.cells = cells | {name: amendment.new}


def _stored(name: str, text: str) -> str | int | None:
    if name in _IN_TENTHS:
        return parse_tenths(text) if text else None
    if name in ("path_mm", "direction_deg"):
        return int(text) if text else None
    return text
