"""The parts that short entries leave out. Many records need them, so there are two copies."""

from binascii import hexlify, unhexlify

from sonreb_meter.board import Board
from sonreb_meter.hints import Parts
from sonreb_meter.storage import files
from sonreb_meter.storage.backlog import Backlog

_COPIES = ("names-a.json", "names-b.json")
_MOST = 64  # Further names are spelled out in every record, as are those too short to matter.
_SHORTEST_BYTES = 24


class SharedParts:
    def __init__(self, board: Board, backlog: Backlog) -> None:
        self._board, self._backlog = board, backlog
        copies = [files.load(board, name, []) for name in _COPIES]
        rows = copies[0] or copies[1]
        self.spelled = {row[0]: (unhexlify(row[2]), unhexlify(row[3])) for row in rows}
        self._last_segment = {row[0]: row[1] for row in rows}
        self._wanted = ((b"", b""), 0)
        if copies[0] != copies[1]:
            self._save()

    def number(self, names: Parts, segment: int) -> int | None:
        """What stands for `names` in this segment; None until the flash has them."""
        for number in self.spelled:
            if self.spelled[number] == names and self._last_segment[number] == segment:
                return number
        if len(names[0]) + len(names[1]) >= _SHORTEST_BYTES:
            self._wanted = (names, segment)
            self._backlog.chores.add(self._add_wanted)
        return None

    def forget_before(self, segment: int) -> None:
        unused = [number for number, last in self._last_segment.items() if last < segment]
        for number in unused:
            del self.spelled[number], self._last_segment[number]
        if unused:
            self._save()

    def _add_wanted(self) -> None:
        names, segment = self._wanted
        known = [number for number in self.spelled if self.spelled[number] == names]
        for number in (known or [n for n in range(_MOST) if n not in self.spelled])[:1]:
            self.spelled[number], self._last_segment[number] = names, segment
            try:
                self._save(_COPIES[0])
            except Exception:
                self._last_segment[number] = segment - 1  # No entry may rely on it yet.
                raise
            self._backlog.chores.add(lambda: self._save(_COPIES[1]))

    def _save(self, *copies: str) -> None:
        rows = [
            [number, self._last_segment[number]] + [hexlify(part).decode() for part in parts]
            for number, parts in self.spelled.items()
        ]
        for name in copies or _COPIES:
            files.save(self._board, name, rows)
