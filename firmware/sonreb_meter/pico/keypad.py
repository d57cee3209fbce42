"""The 4 x 4 keypad, scanned from the board's timer so that a press during a save is kept."""

from time import sleep_us

from machine import Pin

from sonreb_meter.board import KEY_ROWS
from sonreb_meter.pico import pins

SCAN_MS = 3
STEADY_SCANS = 3  # longer than the 5 ms for which the keys bounce
QUEUE_LENGTH = 16
SETTLE_US = 20  # for a column's pull-up to charge the membrane and its cable
KEYS = "".join(KEY_ROWS)
NO_KEY = -1
SEVERAL_KEYS = -2


class Keypad:
    """A press counts when one key alone is steadily down, after all were steadily up.

    A glove that catches a neighbouring key therefore never types a second digit.
    """

    def __init__(self) -> None:
        # Open drain, so that two keys down together cannot short one row to another.
        self._rows = [Pin(number, Pin.OPEN_DRAIN, value=0) for number in pins.KEYPAD_ROWS]
        self._columns = [Pin(number, Pin.IN, Pin.PULL_UP) for number in pins.KEYPAD_COLUMNS]
        self._seen = NO_KEY
        self._scans = 0
        self._released = True
        # The timer moves only the head and `next_key` only the tail, so they need no lock.
        self._queue = bytearray(QUEUE_LENGTH)
        self._head = self._tail = 0

    def key_down(self) -> int:
        """The index in KEYS of a new press, NO_KEY, or SEVERAL_KEYS until a release."""
        one, two, three, four = self._columns
        if one.value() and two.value() and three.value() and four.value():
            return NO_KEY  # Between scans every row is low, so this is all that it takes to tell.
        return self._search() if self._released else SEVERAL_KEYS

    def _search(self) -> int:
        for row in self._rows:
            row.value(1)
        found = NO_KEY
        index = 0
        for row in self._rows:
            row.value(0)
            sleep_us(SETTLE_US)
            for column in self._columns:
                if not column.value():
                    found = index if found == NO_KEY else SEVERAL_KEYS
                index += 1
            row.value(1)
        for row in self._rows:
            row.value(0)
        return found

    def next_key(self) -> str | None:
        """The oldest press not yet taken."""
        if self._tail == self._head:
            return None
        key = KEYS[self._queue[self._tail]]
        self._tail = (self._tail + 1) % QUEUE_LENGTH
        return key

    def scan(self) -> None:
        """Call it every SCAN_MS. It allocates nothing, so a short heap cannot make it fail."""
        key = self.key_down()
        self._scans = min(self._scans + 1, STEADY_SCANS) if key == self._seen else 1
        self._seen = key
        if self._scans < STEADY_SCANS:
            return
        head = (self._head + 1) % QUEUE_LENGTH
        if key >= 0 and self._released and head != self._tail:
            self._queue[self._head] = key
            self._head = head
        self._released = key == NO_KEY
