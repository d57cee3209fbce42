"""What the meter stores for a point, an anvil check or a crack, and its binary form.

A record is a version byte, a number whose bits say which of FIELDS follow, then those fields.
FIELDS and WORDS may only ever grow at their ends: stored records depend on their order.
"""

from sonreb_meter.hints import Any, Parts

FORMAT = 1
POINT, ANVIL, CRACK = "point", "anvil", "crack"
REMARKS = ("cracked", "honeycombed", "spalled", "damp", "over a bar")


class Record:
    """One stored measurement. A field that is not given is None, "" or ()."""

    kind = job = region = element = point = ""
    supersedes: int | None = None  # sequence number, on the same meter
    time: int | None = None  # local seconds since 2000
    flags: tuple[str, ...] = ()
    remark = ""  # what the operator saw: on the meter, one of REMARKS
    digest = ""  # of each uploaded test's content, with a space between
    carbonation_tenths: int | None = None

    impacts_tenths: tuple[int, ...] = ()
    rule = edition = scale = ""
    direction_deg: int | None = None

    transits_tenths: tuple[int, ...] = ()  # as the instrument showed them, zero included
    set_aside_tenths: tuple[int, ...] = ()  # transit times that were repeated
    zero_tenths: int | None = None
    path_mm: int | None = None  # the step, if indirect; the nearer distance, for a crack
    arrangement = ""

    rn_tenths: int | None = None  # horizontal equivalent
    vp_m_s: int | None = None
    model = basis = grade = bands = ""
    grades = ""  # the system of classes, if the job's standard has any
    cores: int | None = None
    estimate_tenths: int | None = None
    lower_tenths: int | None = None
    upper_tenths: int | None = None

    anvil_tenths: int | None = None
    tolerance_tenths: int | None = None
    depth_tenths: int | None = None

    def __init__(self, kind: str = POINT, **fields: Any) -> None:
        self.kind = kind
        for name, value in fields.items():
            getattr(Record, name)
            setattr(self, name, value)

    def copy(self, **changes: Any) -> "Record":
        """The same record with some fields changed."""
        return Record(**dict(self.__dict__, **changes))


LABEL_FIELDS = 6
# fmt: off
FIELDS = (
    "kind", "supersedes", "job", "region", "element", "point", "time", "model",
    "impacts_tenths", "rule", "edition", "scale", "direction_deg",
    "transits_tenths", "path_mm", "arrangement", "rn_tenths", "vp_m_s",
    "estimate_tenths", "lower_tenths", "upper_tenths", "basis", "grades", "grade", "bands", "cores",
    "flags", "zero_tenths", "set_aside_tenths", "carbonation_tenths", "digest",
    "anvil_tenths", "tolerance_tenths", "depth_tenths", "remark",
)
# Each of these is stored as one byte. Any other text is spelled out.
WORDS = (
    "point", "anvil", "crack", "trimmed12", "astm-c805", "en12504", "jgj23", "is516",
    "1992", "2001", "2008", "2011", "2012", "2020", "2021", "r", "r-corrected", "q",
    "direct", "semi-direct", "indirect", "cylinder", "cube", "en206", "is456",
    "is13311", "is516-2018", "is516-to-m25", "is516-above-m25",
    "indicative", "out-of-range", "below-range", "below-lowest-class", "missing-reading",
    "carbonated", "other-job", "other-region", "other-arrangement", "readings-disagree",
    "void", "no-signal", "too-soft", "q-hammer", "angle-extrapolated", "times-differ",
    "impossible-reading", "check-path", "check-direction", "clock-unset", "anvil-failed",
    "uploaded", "check-upload", "bad-vp", "scattered",
    "cracked", "honeycombed", "spalled", "damp", "over a bar",
)
# fmt: on
_CODES = {word: 2 * index + 1 for index, word in enumerate(WORDS)}


def encode(record: Record) -> bytes:
    """The record's stored form."""
    present, head, body = 0, bytearray((FORMAT,)), bytearray()
    for index, name in enumerate(FIELDS):
        value = getattr(record, name)
        if value or value == 0:
            present |= 1 << index
            _put_field(body, value)
    _put(head, present)
    return bytes(head + body)


def repeating_parts(record: Record) -> Parts:
    """Two stretches of the stored form that a region's records share: its names, and its model."""
    names = bytearray()
    for name in filter(None, (record.job, record.region)):
        _put_text(names, name)
    return bytes(names), record.model.encode()


def decode(payload: bytes, field_count: int = len(FIELDS)) -> Record:
    """The record in `payload`, or ValueError. LABEL_FIELDS reads just enough to tell whose."""
    if not payload or payload[0] != FORMAT:
        raise ValueError("the record is not of format %d: a newer sonreb may read it" % FORMAT)
    reader, record = _Reader(payload), Record()
    try:
        present = reader.unsigned()
        for name in FIELDS[:field_count]:
            if present & 1:
                setattr(record, name, reader.field(name))
            present >>= 1
        if field_count < len(FIELDS) or (not present and reader.offset == len(payload)):
            return record
    except (IndexError, UnicodeError):
        pass
    raise ValueError("the record is damaged")


def _put(out: bytearray, unsigned: int) -> None:
    while unsigned > 127:
        out.append(unsigned & 127 | 128)
        unsigned >>= 7
    out.append(unsigned)


def _put_field(out: bytearray, value: Any) -> None:
    if isinstance(value, str):
        _put_text(out, value)
    elif isinstance(value, (tuple, list)):
        _put(out, len(value))
        previous = 0
        for item in value:
            if isinstance(item, str):
                _put_text(out, item)
            else:  # Neighbouring readings are close, so most differences fit one byte.
                _put_number(out, item - previous)
                previous = item
    else:
        _put_number(out, value)


def _put_number(out: bytearray, number: int) -> None:
    _put(out, 2 * number if number >= 0 else -2 * number - 1)


def _put_text(out: bytearray, text: str) -> None:
    if text in _CODES:
        _put(out, _CODES[text])
    else:
        spelled = text.encode()
        _put(out, 2 * len(spelled))
        out.extend(spelled)


class _Reader:
    """Its methods are small because MicroPython calls a larger one through the heap."""

    def __init__(self, payload: bytes) -> None:
        self.payload, self.offset = payload, 1

    def unsigned(self, most_bytes: int = 9) -> int:
        if not most_bytes:
            raise IndexError
        byte = self.payload[self.offset]
        self.offset += 1
        return byte if byte < 128 else byte & 127 | self.unsigned(most_bytes - 1) << 7

    def number(self) -> int:
        lead = self.unsigned()
        return -(lead + 1) // 2 if lead & 1 else lead // 2

    def text(self) -> str:
        lead = self.unsigned()
        if lead & 1:
            return WORDS[lead // 2]
        self.offset += lead // 2
        if self.offset > len(self.payload):
            raise IndexError
        return self.payload[self.offset - lead // 2 : self.offset].decode()

    def field(self, name: str) -> Any:
        empty = getattr(Record, name)
        return self.number() if empty is None else self.text() if empty == "" else self.items(name)

    def items(self, name: str) -> tuple:
        items: list = [0]
        for _ in range(min(self.unsigned(), len(self.payload))):
            items.append(self.text() if name == "flags" else items[-1] + self.number())
        return tuple(items[1:])
