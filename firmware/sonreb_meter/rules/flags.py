"""Every flag that a point can carry, and what it does to the point."""

from sonreb_meter.rules.record import Record

# A NOTE is only reported. A DOUBT keeps the point from counting towards a pass. After a FAILURE
# there is no estimate either, since the other test alone would flatter the concrete.
NOTE, DOUBT, FAILURE = range(3)

TABLE: dict[str, int] = {}


def _flag(name: str, effect: int) -> str:
    TABLE[name] = effect
    return name


# What happened on site, or on the way to the laptop.
NO_SIGNAL = _flag("no-signal", FAILURE)
TOO_SOFT = _flag("too-soft", FAILURE)
DAMAGED = _flag("damaged", FAILURE)
BAD_ROW = _flag("bad-row", FAILURE)
ANVIL_FAILED = _flag("anvil-failed", DOUBT)
CHECK_UPLOAD = _flag("check-upload", DOUBT)
CHECK_PATH = _flag("check-path", NOTE)
CLOCK_UNSET = _flag("clock-unset", NOTE)
UPLOADED = _flag("uploaded", NOTE)
AMENDED = _flag("amended", NOTE)
EXCLUDED = _flag("excluded", NOTE)

# What the readings show.
VOID = _flag("void", FAILURE)
BAD_REBOUND = _flag("bad-rn", FAILURE)
BAD_VELOCITY = _flag("bad-vp", FAILURE)
SCATTERED = _flag("scattered", DOUBT)
CONTRADICTED = _flag("contradicted", DOUBT)
CHECK_DIRECTION = _flag("check-direction", DOUBT)
TIMES_DIFFER = _flag("times-differ", NOTE)
IMPOSSIBLE = _flag("impossible-reading", NOTE)
ANGLE_EXTRAPOLATED = _flag("angle-extrapolated", NOTE)
Q_HAMMER = _flag("q-hammer", NOTE)
DISAGREE = _flag("readings-disagree", NOTE)

# A table's other cells.
BAD_STRENGTH = _flag("bad-strength", DOUBT)
BAD_CARBONATION = _flag("bad-carbonation", NOTE)
BAD_DENSITY = _flag("bad-density", NOTE)
BAD_DRILLABLE = _flag("bad-drillable", NOTE)
BAD_IN_SITU = _flag("bad-in-situ", NOTE)
BAD_MIX = _flag("bad-mix", DOUBT)
UNKNOWN_MATERIAL = _flag("unknown-material", DOUBT)

# What a model adds.
INDICATIVE = _flag("indicative", NOTE)
OUT_OF_RANGE = _flag("out-of-range", NOTE)
BELOW_RANGE = _flag("below-range", DOUBT)
BELOW_CLASSES = _flag("below-lowest-class", NOTE)
MISSING_READING = _flag("missing-reading", DOUBT)
CARBONATED = _flag("carbonated", NOTE)
OTHER_JOB = _flag("other-job", DOUBT)
OTHER_REGION = _flag("other-region", DOUBT)
OTHER_ARRANGEMENT = _flag("other-arrangement", NOTE)

FAILURES = tuple(name for name in TABLE if TABLE[name] == FAILURE)

# These two kinds are made anew whenever the readings are reduced, or a model is applied.
# fmt: off
FROM_READINGS = (
    VOID, SCATTERED, Q_HAMMER, ANGLE_EXTRAPOLATED, TIMES_DIFFER, IMPOSSIBLE, BAD_VELOCITY,
    CHECK_DIRECTION,
)
FROM_MODEL = (
    INDICATIVE, OUT_OF_RANGE, BELOW_RANGE, BELOW_CLASSES, MISSING_READING, CARBONATED,
    OTHER_JOB, OTHER_REGION, OTHER_ARRANGEMENT,
)
# fmt: on


def effect(flag: str) -> int:
    """A flag that nobody has declared harmless is a doubt."""
    return TABLE.get(flag, DOUBT)


def add(record: Record, flag: str) -> None:
    """Flag a record, once."""
    if flag not in record.flags:
        record.flags += (flag,)
