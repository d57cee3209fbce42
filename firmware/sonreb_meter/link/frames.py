"""Frames: one printable line each, `KIND ID VERB JSON CRC-32`. Both ends use this module."""

import json
from binascii import crc32

from sonreb_meter.hints import Any
from sonreb_meter.storage import files

PROTOCOL = 2
MAX_REQUEST_BYTES = 4096
MAX_REPLY_BYTES = 8192
# The kinds differ so that a device that echoes is not taken for a meter.
REQUEST = "?"
REPLY = "="
_CRC_CHARACTERS = 9


class Written:
    """A body that is JSON already, in pieces."""

    def __init__(self, pieces: list[bytes]) -> None:
        self.pieces = tuple(pieces)


def encode(kind: str, request_id: str, verb: str, body: Any) -> bytes:
    return b"".join(in_pieces(kind, request_id, verb, body))


def in_pieces(kind: str, request_id: str, verb: str, body: Any) -> tuple[bytes, ...]:
    """The leading newline ends whatever a pulled cable left on the line."""
    head = ("%s %s %s " % (kind, request_id, verb)).encode()
    pieces = (head,) + (body.pieces if isinstance(body, Written) else (files.to_json(body),))
    most = MAX_REQUEST_BYTES if kind == REQUEST else MAX_REPLY_BYTES
    if sum(map(len, pieces)) + _CRC_CHARACTERS > most:
        raise ValueError("A message on the link holds at most %d bytes." % most)
    crc = 0
    for piece in pieces:
        crc = crc32(piece, crc)
    return (b"\n",) + pieces + ((" %08x\n" % crc).encode(),)


def decode(line: bytes | None, kind: str) -> tuple[str, str, Any] | None:
    """(id, verb, body), or None unless `line` is a sound frame of this kind."""
    content = files.unsealed(line or b"")
    try:
        found, request_id, verb, body = content.decode().split(" ", 3)
        return (request_id, verb, json.loads(body)) if found == kind else None
    except (ValueError, RuntimeError):  # CPython's RecursionError is a RuntimeError.
        return None
