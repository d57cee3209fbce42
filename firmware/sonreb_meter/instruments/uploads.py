"""Stored tests that an instrument uploads, held in RAM until its line is quiet.

Saving a record stops the UART's interrupt for longer than its FIFO lasts, so saving in the middle
of an upload would lose the bytes that follow.
"""

import struct
from array import array
from hashlib import sha256

QUIET_MS = 500
# About 13 KB. A longer upload is handed over as it comes; sending it again fills any holes.
MAX_HELD = 400
HANDED_TOGETHER = 25  # They are saved in one write.
# After this many numbers in a row, a skipped one is the line's fault and not the instrument's.
TRUSTED_RUN = 8
MAX_REFUSED = 32
DIGEST_BYTES = 8

_BLOCK_BYTES = 256
_HEADER = "<BIHIbH"  # size, day-first time, number, time, direction, path
_HEADER_BYTES = 14
_DIGESTED_FROM = 5  # A test's digest must not depend on how its date is read.
_NO_DIRECTION = 127
_BEFORE_GAP = 0x80  # shares the size byte


class UploadedTest:
    """One stored test. What the instrument did not say is None."""

    def __init__(self, packed: bytes, before_gap: bool, cell: str, scale: int) -> None:
        _, other_s, number, time_s, direction_deg, path_mm = struct.unpack_from(_HEADER, packed)
        cells = array(cell, packed[_HEADER_BYTES:])
        self.number: int = number
        self.readings: tuple[int, ...] = tuple(value * scale for value in cells)  # tenths
        self.time: int | None = time_s or None  # seconds since 2000-01-01
        # The date read day first, as long as it may be either.
        self.other_time: int | None = other_s or None
        self.direction_deg: int | None = None if direction_deg == _NO_DIRECTION else direction_deg
        self.path_mm: int | None = path_mm or None
        self.digest: bytes = sha256(packed[_DIGESTED_FROM:]).digest()[:DIGEST_BYTES]
        # The next test is absent, so this one's end may really be that one's.
        self.before_gap = before_gap
        # An earlier one may have been lost, so this one's place in the order is in doubt.
        self.after_loss = False

    def settle_date(self, day_first: bool | None) -> None:
        """Keep one reading of the date, if the date itself or the instrument's order tells."""
        if self.time is None or (day_first and self.other_time):
            self.time = self.other_time
        if day_first is not None or self.time == self.other_time:
            self.other_time = None


class HeldTests:
    """A queue of packed tests. `cell` is a reading's array code; `scale` makes tenths of it."""

    def __init__(self, cell: str, scale: int) -> None:
        self.count = 0
        self._cell, self._scale = cell, scale
        self._blocks: list[bytearray] = []  # small, since the heap may have no large hole
        self._newest_size = 0

    def add(
        self,
        number: int,
        readings: list[int],
        times_s: tuple[int, int],
        direction_deg: int | None,
        path_mm: int | None,
    ) -> None:
        cells = bytes(array(self._cell, readings))
        direction = _NO_DIRECTION if direction_deg is None else direction_deg
        size = self._newest_size = _HEADER_BYTES + len(cells)
        header = struct.pack(_HEADER, size, times_s[1], number, times_s[0], direction, path_mm or 0)
        if not self._blocks or len(self._blocks[-1]) + size > _BLOCK_BYTES:
            self._blocks.append(bytearray())
        self._blocks[-1].extend(header + cells)
        self.count += 1

    def doubt_newest(self) -> None:
        """Mark the test added last as standing before a gap."""
        if self.count:
            self._blocks[-1][-self._newest_size] |= _BEFORE_GAP

    def take(self) -> UploadedTest:
        block = self._blocks[0]
        size = block[0] & ~_BEFORE_GAP
        if size == len(block):
            self._blocks.pop(0)
        else:
            self._blocks[0] = block[size:]
        self.count -= 1
        return UploadedTest(bytes(block[:size]), block[0] >= _BEFORE_GAP, self._cell, self._scale)


class UploadDriver:
    """What the uploading drivers share. A subclass parses, and calls `hold`."""

    CELL = "B"  # array code of one reading
    SCALE = 10  # from a reading to tenths

    def __init__(self) -> None:
        self.dropped = 0
        self.missing = 0
        self.day_first: bool | None = None  # the order of its dates, once that is known
        self.queue = HeldTests(self.CELL, self.SCALE)
        self._last_number: int | None = None
        self._run = 0
        self._numbers_trusted = False
        self._refused: list[bytes] = []
        self._handed: UploadedTest | None = None  # the last one of this upload
        self._old_drops = 0  # Any since then may have been this upload's first test.
        self._gaps = 0  # a bit for each number that has come after a gap
        self._silent_ms = 0

    @property
    def held(self) -> int:
        return self.queue.count

    def parse(self, data: bytes, elapsed_ms: int) -> bool:
        """Take bytes, and say whether a test is still half received."""
        raise NotImplementedError

    def feed(self, data: bytes, elapsed_ms: int) -> list:
        self._silent_ms = 0 if data else min(self._silent_ms + elapsed_ms, QUIET_MS)
        quiet = not self.parse(data, elapsed_ms) and self._silent_ms == QUIET_MS
        found: list[UploadedTest] = []
        # While many are held, the heap has room to unpack only a few.
        most = HANDED_TOGETHER if self.held < MAX_HELD // 4 else HANDED_TOGETHER // 3
        while self.held > (0 if quiet and len(found) < most else MAX_HELD):
            test = self.queue.take()
            if not self._refuses(test):
                self._note_order(test)
                test.settle_date(self.day_first)
                found.append(test)
        if quiet and not self.held:
            self._last_number, self._numbers_trusted, self._handed = None, False, None
            self._old_drops = self.dropped
        return found

    def hold(
        self,
        number: int,
        readings: list[int],
        times_s: tuple[int, int],
        direction_deg: int | None = None,
        path_mm: int | None = None,
    ) -> None:
        """Keep a test that has passed every check. Its time is read month first and day first."""
        if self._last_number is not None:
            self.missing += max(0, number - self._last_number - 1)
        self._run = self._run + 1 if self._last_number == number - 1 else 1
        self._numbers_trusted = self._numbers_trusted or self._run >= TRUSTED_RUN
        self._last_number = number
        self.queue.add(number, readings, times_s, direction_deg, path_mm)

    def _note_order(self, test: UploadedTest) -> None:
        """A gap in the numbers is the instrument's own only once it has come twice."""
        before, self._handed = self._handed, test
        test.after_loss = bool(before and before.after_loss)
        bit = 1 << test.number % 1000
        skipped = test.number > before.number + 1 if before else self.dropped > self._old_drops
        if skipped and not self._gaps & bit:
            self._gaps |= bit
            test.after_loss = True

    def _refuses(self, test: UploadedTest) -> bool:
        """A test that may be spliced must come a second time: no line errs twice alike."""
        if not (test.before_gap and self._numbers_trusted) or test.digest in self._refused:
            return False
        self._refused = self._refused[1 - MAX_REFUSED :] + [test.digest]
        self.dropped += 1
        self.missing += 1
        return True
