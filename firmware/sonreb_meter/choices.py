"""Every setting: its default, and the values that it may take."""

from sonreb_meter.hints import Any, Values
from sonreb_meter.rules import angle, grading, quality, series, velocity

LABELS = ("job", "region", "element", "point")

# These say where the survey is, so a new job clears them. The others are the device's.
PLACE = LABELS + ("path_mm", "direction_deg", "arrangement", "carbonation_mm")

# These are kept as text, so that no float touches them.
DECIMALS = ("zero_us", "carbonation_mm")

# What a standard sets: these keys, to its values.
SET_BY_STANDARD = ("series_rule", "bands", "grades", "units", "anvil_tolerance")
STANDARDS = {
    "paper": ("trimmed12", "is13311", "en206", "mpa", 2),
    "en": ("en12504", "is13311", "en206", "mpa", 3),
    "is": ("is516", "is516-to-m25", "is456", "mpa", 2),
    "astm": ("astm-c805", "is13311", "en206", "psi", 2),
}
_DRIVERS = ("text", "james")
_BAUDS = (9600, 19200, 38400, 57600, 115200, 300, 600, 1200, 2400, 4800)
_FRAMINGS = ("8N1", "8E1", "8O1", "8N2", "7E1", "7O1", "7E2", "7O2", "7N2")

# The first value of each is its default.
CHOICES: dict[str, tuple] = {
    "method": ("combined", "rebound", "upv"),
    "advance": ("key", "auto"),
    "standard": ("paper", "en", "is", "astm"),
    "series_rule": ("trimmed12", "astm-c805", "en12504", "jgj23", "is516"),
    "grades": grading.SYSTEMS,
    "bands": tuple(sorted(quality.EDITIONS)),
    "units": ("mpa", "psi"),
    "direction_deg": angle.DIRECTIONS_DEG,
    "arrangement": velocity.ARRANGEMENTS,
    "hammer_scale": ("r", "r-corrected", "q"),
    "hammer_dates": ("auto", "month-first", "day-first"),
    "hammer": _DRIVERS,
    "hammer_baud": _BAUDS,
    "hammer_framing": _FRAMINGS,
    "upv": _DRIVERS,
    "upv_baud": _BAUDS,
    "upv_framing": _FRAMINGS,
    "upv_unit": ("us", "ns", "ms", "s"),
    "beep": ("on", "off"),
}

# The least, the most and the default.
RANGES: dict[str, tuple[int, int, Any]] = {
    "impacts": (6, series.MAX_IMPACTS, 12),
    "upv_readings": (1, 10, 2),
    "indirect_steps": (4, 10, 5),
    "path_mm": (20, 15000, None),
    "zero_us": (-velocity.MAX_ZERO_US, velocity.MAX_ZERO_US, "0"),
    "carbonation_mm": (0, 200, None),
    "anvil_rn": (10, 100, 80),
    "anvil_tolerance": (1, 10, 2),
    "hammer_field": (0, 40, 0),
    "upv_field": (0, 40, 0),
    "sleep_s": (0, 3600, 120),
}

DEFAULTS: Values = {"job": "job-1", "region": "", "element": "E1", "point": "1", "edition": ""}
DEFAULTS.update({key: values[0] for key, values in CHOICES.items()})
DEFAULTS.update({key: values[2] for key, values in RANGES.items()})
DEFAULTS["direction_deg"] = None  # shown and measured as level, but not trusted for an upload


def bars_classes(settings: Values, grades: str) -> bool:
    """American practice specifies a strength, and knows no European classes."""
    return settings["standard"] == "astm" and grades == "en206"
