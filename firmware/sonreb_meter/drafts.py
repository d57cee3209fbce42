"""Makes records out of raw readings and the settings in force. Results are added afterwards."""

from binascii import hexlify

from sonreb_meter.choices import LABELS
from sonreb_meter.hints import Any, Sequence, Values
from sonreb_meter.rules import flags, velocity
from sonreb_meter.rules.record import POINT, Record
from sonreb_meter.settings import tenths

HAMMER, UPV = "hammer", "upv"
LINES_OF = {"combined": (HAMMER, UPV), "rebound": (HAMMER,), "upv": (UPV,)}
FAILURES = {HAMMER: flags.TOO_SOFT, UPV: flags.NO_SIGNAL}

# What belongs to each test; the first field holds its readings.
_FIELDS = {
    HAMMER: ("impacts_tenths", "rule", "edition", "scale", "direction_deg"),
    UPV: ("transits_tenths", "set_aside_tenths", "path_mm", "arrangement", "zero_tenths"),
}
_FLAGS = {
    HAMMER: (flags.TOO_SOFT, flags.ANVIL_FAILED, flags.CHECK_UPLOAD),
    UPV: (flags.NO_SIGNAL, flags.CHECK_PATH),
}


def blank_record(settings: Values, kind: str = POINT) -> Record:
    """A record of the current place, with no readings."""
    record = Record(kind, **{key: settings[key] for key in LABELS})
    if kind == POINT:
        record.grades, record.bands = settings["grades"], settings["bands"]
        record.carbonation_tenths = tenths(settings, "carbonation_mm")
    return record


def put_impacts(record: Record, impacts: Sequence[int], settings: Values) -> None:
    """Give the record a series, and how to reduce it."""
    record.impacts_tenths = tuple(impacts)
    record.rule, record.edition = settings["series_rule"], settings["edition"]
    record.scale, record.direction_deg = settings["hammer_scale"], settings["direction_deg"]


def put_transits(record: Record, transits: Sequence[int], settings: Values) -> None:
    """Give the record transit times, and how they were taken."""
    record.transits_tenths = tuple(transits)
    record.path_mm, record.arrangement = settings["path_mm"], settings["arrangement"]
    record.zero_tenths = tenths(settings, "zero_us") or None


def uploaded_record(line: str, test: Any, settings: Values) -> Record:
    """An instrument's stored test, whole. What it does not say comes from the settings."""
    record = blank_record(settings)
    record.time, record.digest = test.time, hexlify(test.digest).decode()
    record.flags = (flags.UPLOADED, flags.CHECK_UPLOAD) if test.before_gap else (flags.UPLOADED,)
    if line == HAMMER:
        put_impacts(record, test.readings, settings)
        if test.direction_deg is not None:
            record.direction_deg = test.direction_deg
        return record
    put_transits(record, test.readings, settings)
    # An instrument left at its smallest distance has not been told the path.
    told = velocity.is_possible(velocity.direct_velocity(test.path_mm or 0, test.readings))
    if told and record.path_mm and 50 * abs(test.path_mm - record.path_mm) > record.path_mm:
        flags.add(record, flags.CHECK_PATH)  # Either path may be stale.
    if told or not record.path_mm:
        record.path_mm = test.path_mm
    return record


def has_test(record: Record, line: str) -> bool:
    """Whether the line's test was made, even if it gave no number."""
    return bool(getattr(record, _FIELDS[line][0])) or FAILURES[line] in record.flags


def with_readings(record: Record, other: Record) -> Record:
    """A copy of `record` that takes from `other` the test that it lacks."""
    merged = record.copy()
    for line in (HAMMER, UPV):
        if has_test(other, line) and not has_test(record, line):
            for name in _FIELDS[line]:
                setattr(merged, name, getattr(other, name))
            merged.flags += tuple(flag for flag in other.flags if flag in _FLAGS[line])
            merged.digest = (record.digest + " " + other.digest).strip()
    if merged.carbonation_tenths is None:
        merged.carbonation_tenths = other.carbonation_tenths
    merged.remark = merged.remark or other.remark
    return merged
