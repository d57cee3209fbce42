"""The `text` driver: one reading a line, alone or as one field of a longer line."""

from sonreb_meter.instruments.lines import LineSplitter, field_of, scaled

# Powers of ten from each unit of transit time to microseconds.
TIME_UNITS = {"us": 0, "ns": -3, "ms": 3, "s": 6}
# Framing bytes and plug-in glitches. None is a digit with one bit flipped, so taking them off
# the ends of a line cannot shorten a number.
STRAY = b"\x00\x01\x02\x03\x04\x05\x06\x07\x08\xff"
MICRO_SIGNS = (b"\xc2\xb5", b"\xce\xbc", b"\xb5", b"\xe6")  # UTF-8 twice, Latin-1, DOS
MAX_TENTHS = 9999999


class TextDriver:
    """`field` counts from 1, and 0 takes the whole line. `unit` is None for a hammer."""

    missing = 0
    held = 0

    def __init__(self, field: int, unit: str | None) -> None:
        self.dropped = 0
        self._field = field
        self._unit = unit
        self._lines = LineSplitter()

    def feed(self, data: bytes, elapsed_ms: int) -> list:
        readings = []
        for line in self._lines.feed(data, elapsed_ms):
            if line is not None and line.isspace():
                continue
            bare = line.strip(STRAY) if line else b""
            tenths = self._read(bare)
            if tenths is not None:
                readings.append(tenths)
            if tenths is None or bare != line:
                self.dropped += 1
        return readings

    def _read(self, line: bytes) -> int | None:
        if self._unit:
            for sign in MICRO_SIGNS:
                line = line.replace(sign + b"s", b"us")
        if not line or max(line) > 126 or min(line.replace(b"\t", b" ")) < 32:
            return None
        if self._field:
            line = field_of(line, self._field)
        return self._tenths(line.strip().lower())

    def _tenths(self, text: bytes) -> int | None:
        power = 1
        if self._unit:
            power += TIME_UNITS[self._unit]
            if text.endswith(self._unit.encode()):
                text = text[: -len(self._unit)].rstrip()
        if text.startswith(b"+"):
            text = text[1:]
        if text[-4:-2] in (b"e+", b"e-") and text[-2:].isdigit():
            power += int(text[-3:])
            text = text[:-4]
        comma = text.find(b",")
        # "12,38" from a hammer is two fields, and "1,234" may be a thousands separator.
        if text.startswith(b"0,") or len(text) - comma <= (3 if self._unit else 2):
            text = text.replace(b",", b".")
        tenths = scaled(text, power)
        return tenths if tenths is not None and tenths <= MAX_TENTHS else None
