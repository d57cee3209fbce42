"""Finds records without reading them. It holds nothing that the log cannot give again.

The file is the first record's number, a slot of keys for each record, and a CRC-32. A search is one
`bytes.find` for each block, so what it gives is only a candidate, to be read and checked.
"""

from binascii import crc32

from sonreb_meter.board import Board
from sonreb_meter.hints import Iterator
from sonreb_meter.storage import entries, files
from sonreb_meter.storage.backlog import Backlog

SLOT_BYTES = 9
_BLOCK_SLOTS = 112
_WRITTEN_TOGETHER = 20  # A write costs an erase, and what is not written is remade at power-on.
_WORD_BYTES = 4


class Index:
    """Has a slot for each record before `next_seq`."""

    def __init__(self, board: Board, backlog: Backlog, first: int, last: int) -> None:
        """`first` and `last` are the log's. After an erase or damage, the index starts afresh."""
        self._path, self._backlog = board.folder + "/index", backlog
        self._first, self._written, self._unwritten = first, 0, bytearray()
        self._crc, block = 0, bytearray(_BLOCK_SLOTS * SLOT_BYTES)
        with files.open_to_read(self._path) as file:
            crc = 0
            while size := file.readinto(block):
                crc = crc32(memoryview(block)[:size], crc)
            written = (file.tell() - 2 * _WORD_BYTES) // SLOT_BYTES
            file.seek(0)
            whole = crc == entries.CRC_OF_SOUND and file.read(_WORD_BYTES) == _word(first)
            if whole and 0 < written <= last + 1 - first:
                file.seek(-_WORD_BYTES, 2)
                self._written, self._crc = written, int.from_bytes(file.read(), "little")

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
        added = (b"" if self._written else _word(self._first)) + self._unwritten
        crc = crc32(added, self._crc if self._written else 0)
        with open(self._path, "r+b" if self._written else "wb") as file:
            file.seek(self._written and _WORD_BYTES + self._written * SLOT_BYTES)
            file.write(added + _word(crc))
        self._written += len(self._unwritten) // SLOT_BYTES
        self._crc, self._unwritten = crc, bytearray()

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
                    file.seek(_WORD_BYTES + start * SLOT_BYTES)
                    end = min(file.readinto(block), (high - start) * SLOT_BYTES)
                    if (at := search(block, key, 0, end)) >= 0:
                        return start + at // SLOT_BYTES
        return written + unwritten_at // SLOT_BYTES if unwritten_at >= 0 else -1


def _word(number: int) -> bytes:
    return number.to_bytes(_WORD_BYTES, "little")
