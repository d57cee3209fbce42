"""The points that the laptop has planned. A line is a row in JSON, a space and its CRC-32."""

import json

from sonreb_meter.board import Board
from sonreb_meter.choices import LABELS
from sonreb_meter.hints import Any, Values
from sonreb_meter.settings import parse
from sonreb_meter.storage import files

COLUMNS = ("region", "element", "point", "path_mm", "direction_deg")
MAX_BYTES = 128 * 1024
_SPARE_BYTES = 24 * 1024
_BLOCK_BYTES = 1024


class PointList:
    """The laptop sends a list in parts, and the old one stands until `adopt`."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._path, self._staged = board.folder + "/points.txt", board.folder + "/points.new"
        self._arriving = False
        self._last: tuple[int, Values | None]  # the row read last
        self._forget()

    def stage(self, rows: list[list[Any]], first: bool) -> None:
        """Take part of a list, or raise ValueError."""
        lines = b"".join(files.sealed(files.to_json(_checked(row))) + b"\n" for row in rows)
        if not (first or self._arriving):  # After a restart, a part might be added twice.
            raise ValueError("Loading the point list was interrupted.")
        if self._board.free_bytes() < _SPARE_BYTES:
            raise ValueError("There is no room for the list. Log the records, then erase them.")
        with open(self._staged, "wb" if first else "ab") as file:
            self._arriving = True
            file.write(lines)
            if file.tell() > MAX_BYTES:
                raise ValueError("The list is over %d KB. Load it in parts." % (MAX_BYTES >> 10))

    def adopt(self) -> None:
        files.replace(self._staged, self._path)
        self._arriving = False
        self._forget()

    def discard(self) -> None:
        files.discard(self._path)
        self._forget()

    def row(self, index: int) -> Values | None:
        """The place that a row gives; None past the end, or if the row is damaged."""
        if self._last[0] != index:
            line = self._line(index)
            self._last = index, self._place(line) if line else None
        return self._last[1] and dict(self._last[1])

    def _forget(self) -> None:
        self._blocks = [(0, 0)]  # the first row and the offset of each block met so far
        self._last = (-1, None)

    def _line(self, index: int) -> bytes:
        first, offset = max(block for block in self._blocks if block[0] <= index)
        block = bytearray(_BLOCK_BYTES)  # one for all, or the heap would fill
        with files.open_to_read(self._path) as file:
            while True:
                file.seek(offset)
                size = file.readinto(block)
                whole_rows = block.count(b"\n", 0, size)
                if not whole_rows:
                    return b""
                if index < first + whole_rows:
                    start = 0
                    for _ in range(index - first):
                        start = block.find(b"\n", start) + 1
                    return bytes(block[start : block.find(b"\n", start)])
                first, offset = first + whole_rows, offset + block.rfind(b"\n") + 1
                if first > self._blocks[-1][0]:
                    self._blocks.append((first, offset))

    def _place(self, line: bytes) -> Values | None:
        if not (text := files.unsealed(line)):
            files.note_crash(self._board, "The point list was damaged. Load it again.")
            return None
        return {key: value for key, value in zip(COLUMNS, json.loads(text)) if value is not None}


def _checked(row: list[Any]) -> list[Any]:
    texts = ["" if cell is None else str(cell) for cell in row]
    try:
        return [
            parse(key, text) if text or key in LABELS else None for key, text in zip(COLUMNS, texts)
        ]
    except ValueError as error:
        raise ValueError("point %s: %s" % ("/".join(texts[1:3]), error))
