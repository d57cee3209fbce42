"""The `james` driver for the James Instruments digital rebound hammer: STX...ETX packets.

There is no checksum, so a packet counts only if its length, every character and the hammer's own
summary of the readings are all right.
"""

from sonreb_meter.instruments.lines import STALE_MS
from sonreb_meter.instruments.uploads import UploadDriver
from sonreb_meter.rules.dates import clock_seconds

STX = b"\x02"
ETX = b"\x03"
MAX_BODY_BYTES = 188
# Offsets count from the byte after STX.
CELLS_AT = 7
READING_CELLS = 20
SUMMARY_CELLS = 4
TRAILER_BYTES = 13
CELL_BYTES = {b"R#": 2, b"SP": 7, b"SM": 7}
UNUSED_CELL = b"  xxxxx"
DIRECTIONS_DEG = {b"W": 0, b"F": -90, b"C": 90, b" ": None}


class JamesHammer(UploadDriver):
    """Each packet becomes one test, with the readings that the hammer discarded too."""

    def __init__(self, dates: str) -> None:
        super().__init__()
        self._learns_order = dates == "auto"
        self.day_first = None if self._learns_order else dates == "day-first"
        self._body: bytes | None = None  # None between packets
        self._in_junk = False
        self._just_held: int | None = None  # the number of the packet that ended last
        self._waited_ms = 0

    def parse(self, data: bytes, elapsed_ms: int) -> bool:
        if data:
            self._waited_ms = 0
            for index, piece in enumerate(data.split(STX)):
                if index:
                    self._abandon()
                    self._body, self._in_junk = b"", False
                self._extend(piece)
        elif self._waited_ms < STALE_MS:
            self._waited_ms += elapsed_ms
            if self._waited_ms >= STALE_MS:
                self._abandon()
                self._in_junk, self._just_held = False, None
        return self._body is not None

    def _extend(self, piece: bytes) -> None:
        if self._body is not None:
            parts = piece.split(ETX, 1)
            self._body = (self._body + parts[0])[: MAX_BODY_BYTES + 1]
            if len(parts) == 1:
                return
            self._finish(self._body)
            piece = parts[1]
        if piece.strip(b"\r\n"):
            self._count_junk()

    def _finish(self, body: bytes) -> None:
        try:
            number, readings, times_s, direction_deg = _decode(body)
        except ValueError:
            self._abandon()
            return
        self._check_succession(body)
        if self._learns_order and bool(times_s[0]) != bool(times_s[1]):
            self.day_first = bool(times_s[1])
        self.hold(number, readings, times_s, direction_deg)
        self._body, self._just_held = None, number

    def _abandon(self) -> None:
        if self._body is not None:
            self._check_succession(self._body)
            self._body = None
            self._count_junk()

    def _count_junk(self) -> None:
        if not self._in_junk:
            self.dropped += 1
        self._in_junk, self._just_held = True, None

    def _check_succession(self, body: bytes) -> None:
        """Losing exactly a packet's length joins two packets, and shows as a skipped number."""
        number = body[:3].strip()
        if self._just_held is not None and number.isdigit() and int(number) > self._just_held + 1:
            self.queue.doubt_newest()


def _decode(body: bytes) -> tuple[int, list[int], tuple[int, int], int | None]:
    """Number, readings, times and direction from the bytes between STX and ETX, or ValueError."""
    width = CELL_BYTES.get(body[3:5], 0)
    end = CELLS_AT + (READING_CELLS + SUMMARY_CELLS) * width
    _require(width > 0 and len(body) == end + TRAILER_BYTES)
    cells = [body[at : at + width] for at in range(CELLS_AT, end, width)]
    summary = cells[READING_CELLS:]
    count = READING_CELLS - cells[:READING_CELLS].count(UNUSED_CELL[:width])
    readings = [_whole(cell[:2]) for cell in cells[:count]]
    _require(count > 0)
    _check_summary(readings, _whole(body[5:7]), summary)
    if width > 2:
        _check_strengths(cells[:count] + summary, body[4:5] == b"M")
    angle, specimen, stamp = body[end : end + 1], body[end + 1 : end + 2], body[end + 2 : -1]
    _require(angle in DIRECTIONS_DEG and specimen in b"UY " and body.endswith(b"X"))
    _require(stamp.isdigit() and (width == 2 or b" " not in angle + specimen))
    hour, minute, month, day, year = (int(stamp[at : at + 2]) for at in range(0, 10, 2))
    month_first = clock_seconds(year, month, day, hour, minute)
    day_first = clock_seconds(year, day, month, hour, minute)
    return _whole(body[:3]), readings, (month_first, day_first), DIRECTIONS_DEG[angle]


def _check_summary(readings: list[int], discard_limit: int, summary: list[bytes]) -> None:
    """The hammer sends the mean, mid-range and extremes of the readings near the plain mean."""
    count, total = len(readings), sum(readings)
    kept = [value for value in readings if abs(value * count - total) <= discard_limit * count]
    _require(len(kept) > 0)
    mean = (2 * sum(kept) + len(kept)) // (2 * len(kept))
    low, high = min(kept), max(kept)
    _require([_whole(cell[:2]) for cell in summary] == [mean, (low + high) // 2, low, high])


def _check_strengths(cells: list[bytes], in_mpa: bool) -> None:
    """Within a packet, strength is a function of the rebound number that never falls."""
    previous_cell, previous_strength = b"", 0
    for cell in sorted(cells):
        _require(cell[2:3] in b" <>" and (not in_mpa or cell[5:] == b"xx"))
        strength = _whole(cell[3:5] if in_mpa else cell[3:])
        _require(strength >= previous_strength)
        _require(cell[:2] != previous_cell[:2] or cell == previous_cell)
        previous_cell, previous_strength = cell, strength


def _whole(text: bytes) -> int:
    digits = text.lstrip(b" ")
    _require(digits.isdigit())
    return int(digits)


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("damaged packet")
