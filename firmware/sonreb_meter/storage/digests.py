"""Remembers which uploaded tests are stored, even once the log is erased."""

from sonreb_meter.board import Board
from sonreb_meter.storage import files

_FILE = "/uploads.txt"
_OLDER = "/uploads.old"
_LINE_BYTES = 17
# Two files of this many digests outlast any instrument's memory, and bound the flash they take.
_PER_FILE = 2000


def unknown(board: Board, digests: list[str]) -> list[str]:
    """Those that `remember` has not been told of."""
    wanted = [digest.encode() for digest in digests]
    for name in (_FILE, _OLDER):
        with files.open_to_read(board.folder + name) as file:
            while wanted and (block := file.read(60 * _LINE_BYTES)):
                lines = block.split(b"\n")
                wanted = [digest for digest in wanted if digest not in lines]
    return [digest.decode() for digest in wanted]


def remember(board: Board, digests: list[str]) -> None:
    """Note tests that the log now has."""
    if not digests:
        return
    with open(board.folder + _FILE, "ab") as file:
        file.write("\n".join(digests).encode() + b"\n")
        full = file.tell() >= _PER_FILE * _LINE_BYTES
    if full:
        files.replace(board.folder + _FILE, board.folder + _OLDER)
