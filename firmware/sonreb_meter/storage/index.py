"""Finds records without reading them. It holds nothing that the log cannot give again.

The file is the first record's number and then a slot of keys for each record. A search is one
`bytes.find` for each block, so what it gives is only a candidate, to be read and checked.
"""

import struct

from sonreb_meter.board import Board
from sonreb_meter.hints import Iterator
from sonreb_meter.storage import files
from sonreb_meter.storage.backlog import Backlog

SLOT_BYTES = 9
_BLOCK_SLOTS = 112
_WRITTEN_TOGETHER = 20  # A write costs an erase, and what is not written is remade at power-on.
_START = "<I"
_START_BYTES = 4


class Index:
    """Has a slot for each record before `next_seq`."""

    def __init__(self, board: Board, backlog: Backlog, first: int, last: int) -> None:
        """`first` and `last` are the log's. After an erase, the index starts afresh."""
        self._path, self._backlog = board.folder + "/index", backlog
        with files.open_to_read(self._path) as file:
            start, size = file.read(_START_BYTES), file.seek(0, 2) - _START_BYTES
        self._first = struct.unpack(_START, start)[0] if size > 0 else 0
        self._written = size // SLOT_BYTES
        self._unwritten = bytearray()
        if size % SLOT_BYTES or self._first != first or self.next_seq > last + 1:
            self._first, self._written = first, 0

    @property
    def next_seq(self) -> int:
        return self._first + self._written + len(self._unwritten) // SLOT_BYTES

    def add(self, slots: bytes) -> None:
        self._unwritten.extend(slots)
        if len(self._unwritten) >= _WRITTEN_TOGETHER * SLOT_BYTES:
            self._backlog.chores.add(self.write)

    def drop_after(self, seq: int) -> None:
        """Take back the slots of records that could not be stored."""
        self._unwritten = self._unwritten[: (seq + 1 - self._first - self._written) * SLOT_BYTES]

    def write(self) -> None:
        with open(self._path, "ab" if self._written else "wb") as file:
            file.write(b"" if self._written else struct.pack(_START, self._first))
            file.write(self._unwritten)
        self._written += len(self._unwritten) // SLOT_BYTES
        self._unwritten = bytearray()

    def find(self, key: bytes, first: int, last: int, step: int) -> Iterator[int]:
        """The numbers from `first` to `last` whose slots hold `key`; with `step` -1, last first."""
        low, high = max(first - self._first, 0), min(last + 1, self.next_seq) - self._first
        while low < high and (slot := self._nearest(key, low, high, step)) >= 0:
            yield self._first + slot
            low, high = (slot + 1, high) if step > 0 else (low, slot)

    def _nearest(self, key: bytes, low: int, high: int, step: int) -> int:
        search, written = bytearray.find if step > 0 else bytearray.rfind, self._written
        start, end = max(low - written, 0) * SLOT_BYTES, max(high - written, 0) * SLOT_BYTES
        unwritten_at = search(self._unwritten, key, start, end)
        if low < written and (unwritten_at < 0 or step > 0):
            starts = range(low, min(high, written), _BLOCK_SLOTS)
            block = bytearray(_BLOCK_SLOTS * SLOT_BYTES)  # one for all, or the heap would fill
            with open(self._path, "rb") as file:
                for start in starts if step > 0 else reversed(starts):
                    file.seek(_START_BYTES + start * SLOT_BYTES)
                    end = min(file.readinto(block), (high - start) * SLOT_BYTES)
                    if (at := search(block, key, 0, end)) >= 0:
                        return start + at // SLOT_BYTES
        return written + unwritten_at // SLOT_BYTES if unwritten_at >= 0 else -1
