"""The records, numbered for ever upwards, in files of SEGMENT_RECORDS each.

Adding to a segment takes up to three erases. So a record is first made safe alone, in a journal so
small that littlefs writes it in place. The journal, and the name of an empty marker file,
`log-FORMAT-ID-FIRST-LAST`, tell which numbers are used, whatever damage the segments suffer.
"""

import io
import os
import struct
from binascii import hexlify

from sonreb_meter.board import Board
from sonreb_meter.hints import Any, Parts
from sonreb_meter.storage import entries, files
from sonreb_meter.storage.backlog import Backlog
from sonreb_meter.storage.shared_parts import SharedParts

SEGMENT_RECORDS = 256  # More would slow a search; fewer would waste more of each last block.
RESERVE_BYTES = 32 * 1024  # A full meter can still save settings, and littlefs can still erase.
_TYPICAL_RECORD_BYTES = 150
_SEARCH_BYTES = 1000
_PIECE_BYTES = 768  # finds room on a broken-up heap, and is a multiple of 3, for base64
_MARKED_EVERY = 32  # bounds the count at power-on, should the journal be damaged
_ENOSPC = 28  # MicroPython's errno lacks the name.
_MARKER = "log-%d-%s-%d-%d"


class LogFull(Exception):
    """There is no room for the record. Nothing was overwritten."""


class Log:
    """Holds records `first_seq` to `last_seq`. Opening it takes no longer when it is long."""

    def __init__(self, board: Board, backlog: Backlog) -> None:
        self._board, self._backlog = board, backlog
        self._folder = board.folder + "/log"
        self._room_bytes = self._count_again_at = 0
        self._marker = self._find_marker()
        self._id, first, last = self._marker.split("-")[2:]
        self._journal = "%s/%s/log-%s" % (board.folder, files.BUSY, self._id)
        self._shared = SharedParts(board, backlog)
        self.parts = self._shared.spelled
        with files.open_to_read(self._journal) as file:
            entry = file.read()
        journaled = entries.read(io.BytesIO(entry), self.parts)[0]
        self.first_seq, self.last_seq = int(first), max(int(last), journaled)
        while self._stored(self.last_seq + 1, 0):  # The power failed before they were counted.
            self.last_seq += 1
            board.rest(True)
        self._safe_seq = self.last_seq
        missing = self.count and journaled == self.last_seq and not self._stored(journaled, 0)
        self._staged = [entry] if missing else []  # the last entries, until a segment has them
        backlog.duties.add(self.commit)
        backlog.duties.add(self._mark)
        self.count_room()

    @property
    def meter(self) -> str:
        """The name that these numbers belong to. A wiped flash gets a new one."""
        return self._board.name + "-" + self._id

    @property
    def count(self) -> int:
        return self.last_seq - self.first_seq + 1

    @property
    def room(self) -> int:
        """About how many more records fit."""
        return max(0, self._room_bytes) // _TYPICAL_RECORD_BYTES

    def count_room(self) -> int:
        """Bring `room` up to date. It is slow: littlefs walks every file."""
        self._room_bytes = self._board.free_bytes() - RESERVE_BYTES
        self._count_again_at = self._room_bytes // 2 if self._room_bytes > 4096 else 0
        return self.room

    def stage(self, payload: bytes, job: str, parts: Parts = (b"", b"")) -> int:
        """Number a record for `commit`. The next is likely to repeat these `parts` of it."""
        if not (self.room or self.count_room()):
            raise LogFull
        seq = self.last_seq + 1
        entry = entries.pack(seq, job, payload)
        number = self._shared.number(parts, _segment_of(seq))
        self._staged.append(entry if number is None else entries.shortened(entry, parts, number))
        self.last_seq = seq
        return seq

    def secure(self) -> None:
        """Make the one staged record safe, as `commit` would, and leave that for later."""
        try:
            _write(self._journal, "wb", self._staged)
            self._safe_seq = self.last_seq
        finally:
            self._drop_unsafe()
        self._backlog.duties.add(self.commit)
        if self.last_seq % _MARKED_EVERY == 0:
            self._backlog.chores.add(self._mark)

    def commit(self) -> None:
        """Put the staged records in their segments. If it raises, those not safe are dropped."""
        try:
            while self._staged:
                before = self.last_seq - len(self._staged)
                part = self._staged[: SEGMENT_RECORDS - before % SEGMENT_RECORDS]
                self._room_bytes -= _write(self._path(_segment_of(before + 1)), "ab", part)
                del self._staged[: len(part)]
                if self._safe_seq < before + len(part):
                    self._safe_seq = before + len(part)
                    self._backlog.duties.add(self._mark)
                if self._room_bytes < self._count_again_at + _TYPICAL_RECORD_BYTES:
                    self._backlog.chores.add(self.count_room)
        finally:
            self._drop_unsafe()

    def read(self, seq: int) -> bytes | None:
        """A record's payload; None if it is damaged, erased or not yet made."""
        payloads = entries.run_from(seq, self.stretch(seq, 0), self.parts)
        return payloads[0] if payloads else None

    def stretch(self, seq: int, size_bytes: int) -> bytes:
        return b"".join(self.pieces(seq, size_bytes))

    def pieces(self, seq: int, size_bytes: int) -> list[bytes]:
        """The stored entry `seq`, and what follows it up to that size; none unless it is sound."""
        if not self.first_seq <= seq <= self.last_seq:
            return []
        at = seq - self.last_seq - 1
        return [self._staged[at]] if -at <= len(self._staged) else self._stored(seq, size_bytes)

    def erase_through(self, seq: int) -> None:
        """Forget the records up to `seq`, and free each segment that holds no other."""
        self.first_seq = max(self.first_seq, min(seq, self.last_seq) + 1)
        self._mark()
        oldest_kept = _segment_of(self.first_seq) + (not self.count)
        for segment in self._segments():
            if segment < oldest_kept:
                os.remove(self._path(segment))
                self._board.rest(True)
        self._shared.forget_before(oldest_kept)
        self.count_room()

    def _drop_unsafe(self) -> None:
        while self.last_seq > self._safe_seq:
            self._staged.pop()
            self.last_seq -= 1

    def _stored(self, seq: int, size_bytes: int) -> list[bytes]:
        """Look for the entry all round its segment, starting where it is likely to be."""
        wanted, slot = struct.pack("<I", seq), (seq - 1) % SEGMENT_RECORDS
        in_file = min(SEGMENT_RECORDS, max(self.last_seq, seq) - (seq - 1 - slot))
        with files.open_to_read(self._path(_segment_of(seq))) as file:
            size = file.seek(0, 2)
            likely = max(0, size * slot // in_file - _SEARCH_BYTES // 2)
            for start, end in ((likely, size), (0, likely)):
                for offset in range(start, end, _SEARCH_BYTES):
                    file.seek(offset)
                    block = file.read(_SEARCH_BYTES + entries.SEQ_AT + len(wanted))
                    at = entries.SEQ_AT - 1
                    while (at := block.find(wanted, at + 1)) >= 0:
                        begins = file.seek(offset + at - entries.SEQ_AT)
                        if entries.read(file, self.parts)[0] == seq:
                            ends = max(file.tell(), min(begins + size_bytes, size))
                            return _read_pieces(file, begins, ends)
        return []

    def _path(self, segment: int) -> str:
        return "%s/%d" % (self._folder, segment)

    def _segments(self) -> list[int]:
        return [int(name) for name in os.listdir(self._folder) if name.isdigit()]

    def _find_marker(self) -> str:
        """Without one, start a log under a new id, keeping any records that are there."""
        for name in os.listdir(self._board.folder):
            parts = name.split("-")
            if parts[0] == "log" and len(parts) > 2 and parts[1].isdigit():
                if int(parts[1]) > files.FORMAT:
                    raise files.NewerFormat("The log", int(parts[1]))
                return name
        first, last = (SEGMENT_RECORDS * end(self._segments() or [0]) for end in (min, max))
        name = _MARKER % (files.FORMAT, hexlify(os.urandom(4)).decode(), first + 1, last)
        open(self._board.folder + "/" + name, "wb").close()
        return name

    def _mark(self) -> None:
        name = _MARKER % (files.FORMAT, self._id, self.first_seq, self.last_seq)
        if name != self._marker:
            files.replace(self._board.folder + "/" + self._marker, self._board.folder + "/" + name)
            self._marker = name


def _read_pieces(file: Any, begins: int, ends: int) -> list[bytes]:
    file.seek(begins)
    return [file.read(min(_PIECE_BYTES, ends - at)) for at in range(begins, ends, _PIECE_BYTES)]


def _write(path: str, mode: str, pieces: list[bytes]) -> int:
    try:
        with open(path, mode) as file:
            return sum(map(file.write, pieces))  # Joined, they might find no room on the heap.
    except OSError as error:
        raise LogFull if error.errno == _ENOSPC else error


def _segment_of(seq: int) -> int:
    return (seq - 1) // SEGMENT_RECORDS
