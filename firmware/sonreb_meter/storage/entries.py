"""A log entry: one record with its number, its job's tag and a CRC-32.

An entry may be stored short, with a number in place of two parts that repeat. The laptop receives
entries as they are stored, so the checksum made on saving guards a record into the job file.
"""

import io
import struct
from binascii import crc32

from sonreb_meter.hints import Any, Parts

MAX_PAYLOAD_BYTES = 1024
SEQ_AT = 3
CRC_OF_SOUND = 0x2144DF1C  # of any text that is followed by its own CRC-32
_WHOLE, _SHORT = 0xA5, 0xA6
_HEADER = "<BHIH"  # mark, whole payload's length, sequence number, job tag
_HEADER_AND_CUTS = _HEADER + "BBB"
_HEADER_BYTES = 9
_CRC_BYTES = 4


def job_tag(job: str) -> int:
    """Lets the meter pass over another job's record without decoding it."""
    return crc32(job.encode()) & 0xFFFF


def pack(seq: int, job: str, payload: bytes) -> bytes:
    if len(payload) > MAX_PAYLOAD_BYTES:
        raise ValueError("A record holds at most %d bytes." % MAX_PAYLOAD_BYTES)
    body = struct.pack(_HEADER, _WHOLE, len(payload), seq, job_tag(job)) + payload
    return body + struct.pack("<I", crc32(body))


def shortened(entry: bytes, parts: Parts, number: int) -> bytes:
    """The entry with `parts` cut out. After its header come their number and their two offsets."""
    body = entry[_HEADER_BYTES:]
    one = body.index(parts[0])
    body = body[:one] + body[one + len(parts[0]) :]
    two = body.index(parts[1], one)
    body = body[:two] + body[two + len(parts[1]) :]
    return bytes((_SHORT,)) + entry[1:_HEADER_BYTES] + bytes((number, one, two)) + body


def tag_of(stored: bytes) -> int:
    return stored[7] | stored[8] << 8


def read(file: Any, known: dict[int, Parts]) -> tuple[int, bytes]:
    """The number and the payload of the file's next entry; (-1, b"") unless it is sound."""
    head = file.read(_HEADER_BYTES + 3)
    if len(head) < _HEADER_BYTES + 3:
        return -1, b""
    mark, length, seq, _, number, one, two = struct.unpack(_HEADER_AND_CUTS, head)
    if mark == _WHOLE and length <= MAX_PAYLOAD_BYTES:
        entry = head + file.read(length + _CRC_BYTES - 3)
    elif mark == _SHORT and length <= MAX_PAYLOAD_BYTES and number in known:
        first, second = known[number]
        body = file.read(max(0, length - len(first) - len(second)) + _CRC_BYTES)
        header = b"\xa5" + head[1:_HEADER_BYTES]
        entry = b"".join((header, body[:one], first, body[one:two], second, body[two:]))
    else:
        return -1, b""
    return (seq, entry[_HEADER_BYTES:-_CRC_BYTES]) if crc32(entry) == CRC_OF_SOUND else (-1, b"")


def run_from(seq: int, stored: bytes, known: dict[int, Parts]) -> list[bytes]:
    """The payloads of `seq` and those after it, up to the first that is not whole and sound."""
    file = io.BytesIO(stored)
    payloads: list[bytes] = []
    while (found := read(file, known))[0] == seq + len(payloads):
        payloads.append(found[1])
    return payloads


def parts_number(stored: bytes) -> int | None:
    """What the first entry needs of `known`."""
    return stored[_HEADER_BYTES] if stored and stored[0] == _SHORT else None
