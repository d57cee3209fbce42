"""Remembers which uploaded tests are stored, even once the log is erased."""

import struct

from sonreb_meter.board import Board
from sonreb_meter.storage import files

_FILE = "/uploads.txt"
_OLDER = "/uploads.old"
_LINE_BYTES = 17
_BLOCK_LINES = 60
_ENDING = "13xI"  # Lines are sifted by their last bytes, as numbers: that makes no garbage.
# Two files of this many digests outlast any instrument's memory, and bound the flash they take.
_PER_FILE = 2000


def unknown(board: Board, digests: list[str]) -> list[str]:
    """Those that `remember` has not been told of."""
    lines = [digest.encode() + b"\n" for digest in digests]
    wanted = [(int.from_bytes(line[-4:], "little"), line) for line in lines]
    endings, block = {ending for ending, _ in wanted}, bytearray(_BLOCK_LINES * _LINE_BYTES)
    form = "<" + _ENDING * _BLOCK_LINES
    for name in (_FILE, _OLDER):
        with files.open_to_read(board.folder + name) as file:
            while wanted and file.readinto(block):
                if met := endings.intersection(struct.unpack(form, block)):
                    wanted = [one for one in wanted if one[0] not in met or block.find(one[1]) < 0]
    return [line[:-1].decode() for _, line in wanted]


def remember(board: Board, digests: list[str]) -> None:
    """Note tests that the log now has."""
    if not digests:
        return
    with open(board.folder + _FILE, "ab") as file:
        file.write("\n".join(digests).encode() + b"\n")
        full = file.tell() >= _PER_FILE * _LINE_BYTES
    if full:
        files.replace(board.folder + _FILE, board.folder + _OLDER)
