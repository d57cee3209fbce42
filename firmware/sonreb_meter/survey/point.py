"""The point in hand: its readings, in tenths and in the order taken, and which more it takes."""

from sonreb_meter import drafts
from sonreb_meter.drafts import FAILURES, HAMMER, LINES_OF, UPV
from sonreb_meter.hints import Values
from sonreb_meter.rules import series, velocity
from sonreb_meter.rules.integers import divide, short_text, tenths_text
from sonreb_meter.rules.record import Record
from sonreb_meter.settings import tenths

_MAX_SET_ASIDE = 20


class Refused(ValueError):
    """Something was not taken. `line` is what the screen has room to say of it."""

    def __init__(self, message: str, line: str = "") -> None:
        super().__init__(message)
        self.line = line or message


def check_impact(rn_tenths: int) -> None:
    """Refuse a rebound number that no hammer gives."""
    if not series.is_possible(rn_tenths):
        raise Refused("Refused: Rn %s" % short_text(rn_tenths))


def velocity_text(vp_m_s: int, units: str) -> str:
    """With its unit. Those who read strength in psi read lengths in feet."""
    return "%d ft/s" % divide(10000 * vp_m_s, 3048) if units == "psi" else "%d m/s" % vp_m_s


class Point:
    """Measuring while `result` is None. A result is in the log only if `saved`.

    `setup` is the settings and the place together, with no path until one is confirmed.
    """

    def __init__(self, setup: Values) -> None:
        self.seq: int | None = None  # the point's latest record, which the next supersedes
        self.earlier: Record | None = None  # lends the test that is not made anew
        self.adding: str | None = None  # the line whose test an earlier record lacks
        self.remark = ""
        self.clear()
        self.follow(setup)

    def clear(self) -> None:
        """Measure from the beginning."""
        self.impacts: list[int] = []
        self.transits: list[int] = []
        self.set_aside: list[int] = []
        self.failures: list[str] = []
        self._taken: list[list] = []  # the list that each reading went into, for undo
        self.result: Record | None = None
        self.saved = False

    def follow(self, setup: Values) -> None:
        """Take a new setup. A half-made test that it has no place for would void the point."""
        stepped = setup["arrangement"] == "indirect"
        if self.transits and not self.result and stepped != self.stepped:
            self.put_times_aside()
        self.setup = setup
        self.stepped: bool = stepped  # Each time is taken one step further from the transmitter.
        self._zero_tenths = tenths(setup, "zero_us") or 0
        if self.result:
            return
        if UPV not in self.lines() and not self.complete(UPV):
            self.put_times_aside()
        if HAMMER not in self.lines() and not self.complete(HAMMER):
            self._taken = [target for target in self._taken if target is not self.impacts]
            self.impacts = []

    def resume(self, seq: int, earlier: Record, lines: tuple[str, ...]) -> None:
        """Take up a recorded point, to add whichever of these tests it lacks, or just show it."""
        self.seq, self.earlier, self.remark = seq, earlier, earlier.remark
        for line in lines:
            if not drafts.has_test(earlier, line):
                self.adding = line
        if not self.adding:
            self.result, self.saved = earlier, True

    def has_readings(self) -> bool:
        return bool(self._taken)

    def is_unsaved(self) -> bool:
        """Whether leaving the point would lose readings."""
        return not self.saved and bool(self._taken or self.result)

    def lines(self) -> tuple[str, ...]:
        """The tests to make here."""
        return (self.adding,) if self.adding else LINES_OF[self.setup["method"]]

    def needed(self, line: str) -> int:
        """How many readings complete the line's test."""
        if line == HAMMER:
            return self.setup["impacts"]
        return self.setup["indirect_steps" if self.stepped else "upv_readings"]

    def complete(self, line: str) -> bool:
        """Whether the line's test needs no more readings."""
        if FAILURES[line] in self.failures:
            return True
        if line == HAMMER:
            return len(self.impacts) >= self.needed(HAMMER)
        return len(self.transits) >= self.needed(UPV) and not self.times_differ()

    def wants(self, line: str) -> bool:
        """Whether a reading on this line belongs to this point."""
        return not self.result and line in self.lines() and not self.complete(line)

    def needs_path(self) -> bool:
        """Whether the meter must ask for the path before this point can be saved."""
        tested = UPV in self.lines() and FAILURES[UPV] not in self.failures
        return tested and not self.setup["path_mm"]

    def is_ready(self) -> bool:
        """Whether it is time to work out the result."""
        return not (self.result or self.needs_path()) and all(map(self.complete, self.lines()))

    def times_differ(self) -> bool:
        """Whether the transit times need a repeat."""
        if len(self.transits) < 2 or self.stepped:
            return False
        return not velocity.times_agree([time - self._zero_tenths for time in self.transits])

    def why_not(self, line: str) -> str:
        """The reason that a reading is not wanted."""
        if self.result:
            return "Refused: press # first" if self.saved else "Refused: meter is full"
        if line not in self.lines():
            return "Refused: %s not in use" % ("hammer" if line == HAMMER else "UPV")
        if self.needs_path():
            return "Refused: set the path"
        return "Refused: %s complete" % ("series" if line == HAMMER else "times")

    def add(self, line: str, value: int) -> None:
        """Take a reading, or raise Refused."""
        if not self.wants(line):
            raise Refused(self.why_not(line))
        if line == HAMMER:
            check_impact(value)
            self._append(self.impacts, value)
            return
        if value <= self._zero_tenths or (self.stepped and value <= max(self.transits + [0])):
            raise Refused("Refused: %s µs too short" % tenths_text(value))
        self._check_velocity(value, len(self.transits))
        if len(self.transits) >= self.needed(UPV):
            self._put_aside(max(self.transits, key=lambda time: abs(time - value)))
        self._append(self.transits, value)

    def fail(self, line: str) -> None:
        """Note that the concrete gives this test no number."""
        if line == UPV:
            self.put_times_aside()
        if FAILURES[line] not in self.failures:
            self._append(self.failures, FAILURES[line])

    def undo(self) -> None:
        """Take back the last reading, even the one that completed the point."""
        if not self._taken:
            raise Refused("Nothing to undo")
        self._taken.pop().pop()
        self.result, self.saved = None, False

    def put_times_aside(self) -> None:
        """Keep the transit times in the record, but out of the velocity."""
        while self.transits:
            self._put_aside(self.transits[0])

    def recheck_times(self) -> None:
        """After a change of path or zero: if any time is now impossible, refuse them all."""
        for index, time in enumerate(self.transits):
            try:
                self._check_velocity(time, index)
            except Refused:
                self.put_times_aside()
                raise

    def draft(self) -> Record:
        """The readings as a record with no results."""
        record = drafts.blank_record(self.setup)
        if self.impacts:
            drafts.put_impacts(record, self.impacts, self.setup)
            record.direction_deg = record.direction_deg or 0  # the screen showed it
        if self.transits or self.set_aside or FAILURES[UPV] in self.failures:
            drafts.put_transits(record, self.transits, self.setup)
            record.set_aside_tenths = tuple(self.set_aside)
        record.flags = tuple(self.failures)
        return record

    def _append(self, target: list, value: int | str) -> None:
        target.append(value)
        self._taken.append(target)

    def _put_aside(self, time: int) -> None:
        self.transits.remove(time)
        self._taken.pop([target is self.transits for target in self._taken].index(True))
        self.set_aside = self.set_aside[1 - _MAX_SET_ASIDE :] + [time]

    def _check_velocity(self, time: int, index: int) -> None:
        if not self.setup["path_mm"]:
            return
        path_mm = self.setup["path_mm"] * (index + 1 if self.stepped else 1)
        vp_m_s = velocity.direct_velocity(path_mm, (time - self._zero_tenths,))
        if not velocity.is_possible(vp_m_s):
            shown = velocity_text(vp_m_s or 0, self.setup["units"])
            fits = vp_m_s and shown.index(" ") <= 5
            raise Refused("Refused: %s. Path?" % shown if fits else "Refused: too fast")
