"""The `james` driver for the V-Meter MK IV's text report.

No capture of this format exists: it is known from the maker's PC programs and one screenshot.
"""

from sonreb_meter.instruments.lines import STALE_MS, LineSplitter, scaled
from sonreb_meter.instruments.uploads import UploadDriver
from sonreb_meter.rules.dates import clock_seconds

TITLE = b"v-meter"
# A report's lines in order, by how they begin. The others, and the waveform, are not needed.
LABELS = (b"test:", b"transit time:", b"set ", b"measured ", b"wave type:")
MAX_TRANSIT_TENTHS = 9999999
MAX_PATH_MM = 65535
# Micrometres in a unit of length, by how its name begins; the metric names are a guess.
LENGTHS_UM = (
    (b"in", 25400),
    (b"f", 304800),
    (b"mm", 1000),
    (b"mil", 1000),
    (b"c", 10000),
    (b"m", 1000000),
)


class JamesVMeter(UploadDriver):
    """Each report of a compression wave becomes one test with one transit time."""

    CELL = "I"
    SCALE = 1

    def __init__(self) -> None:
        super().__init__()
        self._lines = LineSplitter()
        self._report: list[bytes] | None = None  # the labelled lines so far
        self._in_junk = False
        self._waited_ms = 0

    def parse(self, data: bytes, elapsed_ms: int) -> bool:
        self._waited_ms = 0 if data else min(self._waited_ms + elapsed_ms, STALE_MS)
        if self._waited_ms == STALE_MS and self._lines.pending.strip() == b"End":
            data = b"\n"  # the last line of an upload may have no ending
        for line in self._lines.feed(data, elapsed_ms):
            self._take(b"?" if line is None else line.strip().lower())
        if self._waited_ms == STALE_MS:
            if self._report is not None:
                self._drop()
            self._in_junk = False
        return self._report is not None

    def _take(self, line: bytes) -> None:
        report = self._report
        if TITLE in line:
            if report is not None:
                self._drop()
            self._report, self._in_junk = [], False
        elif report is None:
            if line:
                self._drop()
        elif line == b"end":
            self._finish(report)
        elif line[:1].isalpha() and any(line.startswith(label) for label in LABELS):
            if len(report) < len(LABELS) and line.startswith(LABELS[len(report)]):
                report.append(line)
            else:
                self._drop()

    def _finish(self, report: list[bytes]) -> None:
        try:
            number, transit_tenths, time_s, path_mm = _decode(report)
        except (ValueError, IndexError):
            self._drop()
        else:
            self.hold(number, [transit_tenths], (time_s, 0), None, path_mm)
            self._report = None

    def _drop(self) -> None:
        if not self._in_junk:
            self.dropped += 1
        self._report, self._in_junk = None, True


def _decode(report: list[bytes]) -> tuple[int, int, int, int | None]:
    """Number, transit time, clock time and entered path from a report's labelled lines."""
    test, transit, entered, derived, wave = (line.split(b":", 1)[1].split() for line in report)
    transit_tenths = _number_in(transit[0], 1)
    number = _number_in(test[0], 0)
    if wave != [b"'p'"] or transit[0][-2:-1] != b"." or not transit[1].startswith(b"micro"):
        raise ValueError("not a compression wave's transit time")
    if transit_tenths > MAX_TRANSIT_TENTHS or number > 0xFFFF:
        raise ValueError("damaged number")
    path_entered = b"distance" in report[2]
    distance, velocity = (entered, derived) if path_entered else (derived, entered)
    path_mm = _checked_path_mm(distance, velocity, transit_tenths, path_entered)
    # A distance worked out from an assumed velocity is no measurement of the path.
    return number, transit_tenths, _time_s(test), path_mm if path_entered else None


def _time_s(words: list[bytes]) -> int:
    """From a line that ends "06/29/18 09:09:54 am". Damage would disguise a test as a new one."""
    date, clock, half = words[-3][-8:], words[-2], words[-1]
    if len(date + clock) != 16 or half not in (b"am", b"pm"):
        raise ValueError("damaged time")
    month, day, year = (_number_in(part, 0) for part in date.split(b"/"))
    hour, minute, second = (_number_in(part, 0) for part in clock.split(b":"))
    return clock_seconds(year, month, day, hour % 12 + (12 if half == b"pm" else 0), minute, second)


def _checked_path_mm(
    distance: list[bytes], velocity: list[bytes], transit_tenths: int, exact: bool
) -> int:
    """Distance = velocity x time is the only check there is on the digits of a report."""
    length_um, speed_um_s = _unit_um(distance[1]), _unit_um(velocity[1])
    path_um = _number_in(distance[0], 4) * length_um // 10000
    speed = _number_in(velocity[0], 0)
    travelled_um = speed * speed_um_s * transit_tenths // 10000000
    rounding_um = (speed + transit_tenths) * speed_um_s // 10000000 + 1
    if not exact:
        rounding_um += length_um // 10 ** len((distance[0] + b".").split(b".")[1])
    if abs(travelled_um - path_um) > rounding_um or path_um > MAX_PATH_MM * 1000:
        raise ValueError("distance, time and velocity disagree")
    return (path_um + 500) // 1000


def _unit_um(name: bytes) -> int:
    for start, micrometres in LENGTHS_UM:
        if name.startswith(start):
            return micrometres
    raise ValueError("unknown unit")


def _number_in(text: bytes, power: int) -> int:
    value = scaled(text, power)
    if value is None:
        raise ValueError("not a number")
    return value
