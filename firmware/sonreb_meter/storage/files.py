"""Small JSON documents in the meter's folder, and the crash note."""

import errno
import io
import json
import os
import sys
from binascii import crc32

from sonreb_meter.board import Board
from sonreb_meter.hints import ON_CPYTHON, Any

FORMAT = 2
_OPENING = '{"format":%d,"crc":"%08x","data":'
_DATA_START = len(_OPENING % (FORMAT, 0))
# What changes with every point is kept apart, because littlefs tidies a folder after a few
# changes, and that takes 100 ms longer in one with many files.
BUSY = "now"
SETTINGS = BUSY + "/settings.json"
_CRASH = "crash.json"
_CRASH_CHARACTERS = 400

if ON_CPYTHON:
    import traceback  # type: ignore[import-not-found, unused-ignore]

# MicroPython has only rename, which replaces its target; on Windows, CPython's does not.
replace = getattr(os, "replace", os.rename)
# CPython would escape an emoji as two halves, which MicroPython reads as text that is no UTF-8.
_UNESCAPED: dict = {"ensure_ascii": False} if ON_CPYTHON else {}


class NewerFormat(Exception):
    """Later firmware wrote this file. It is left as it is."""

    def __init__(self, name: str, version: int) -> None:
        super().__init__(
            "%s has format %d, and this firmware reads %d. Install newer firmware."
            % (name, version, FORMAT)
        )


def prepare(board: Board) -> str:
    """Make the folders, and return where the settings are: format 1 did not keep them apart."""
    present = os.listdir(board.folder)
    for name in {"log", BUSY} - set(present):
        os.mkdir(board.folder + "/" + name)
    return "settings.json" if "settings.json" in present else SETTINGS


def to_json(value: Any) -> bytes:
    """UTF-8 that both Pythons read alike."""
    return json.dumps(value, separators=(",", ":"), **_UNESCAPED).encode()


def sealed(text: bytes) -> bytes:
    return text + (" %08x" % crc32(text)).encode()


def unsealed(line: bytes) -> bytes:
    """What `sealed` was given; b"" if the line is damaged."""
    return line[:-9] if line[-9:] == (" %08x" % crc32(line[:-9])).encode() else b""


def save(board: Board, name: str, data: Any) -> None:
    """Replace the document `name`, whole or not at all."""
    path = board.folder + "/" + name
    body = to_json(data) + b"}\n"
    with open(path + ".new", "wb") as file:
        file.write((_OPENING % (FORMAT, crc32(body))).encode() + body)
    replace(path + ".new", path)


def load(board: Board, name: str, default: Any = None) -> Any:
    """The document's data; `default` if it is missing or damaged. Raises NewerFormat."""
    with open_to_read(board.folder + "/" + name) as file:
        content = file.read()
    if not content:
        return default
    digits = content[len(b'{"format":') :].split(b",")[0]
    version = int(digits) if digits.isdigit() else 0
    if version > FORMAT and name != _CRASH:
        raise NewerFormat(name, version)
    if content.startswith((_OPENING % (version, crc32(content[_DATA_START:]))).encode()):
        return json.loads(content)["data"]
    if name != _CRASH:
        note_crash(board, name + " was damaged, and its defaults are in use.")
    return default


def open_to_read(path: str) -> Any:
    """A file that was never written reads as empty. One that cannot be read must not."""
    try:
        return open(path, "rb")
    except OSError as error:
        if error.errno != errno.ENOENT:
            raise
        return io.BytesIO()


def discard(path: str) -> None:
    """Remove a file that may not be there."""
    try:
        os.remove(path)
    except OSError as error:
        if error.errno != errno.ENOENT:
            raise


def note_crash(board: Board, problem: BaseException | str) -> None:
    """Keep the latest problem. Never raises, and a repeating one does not wear the flash."""
    try:
        text = (problem if isinstance(problem, str) else _traceback(problem))[-_CRASH_CHARACTERS:]
        last = read_crash(board)
        if last is None or last["text"] != text:
            save(board, _CRASH, {"time": board.now(), "text": text})
    except (OSError, MemoryError, UnicodeError):
        pass  # There is nowhere left to report it, and the meter must carry on.


def read_crash(board: Board) -> dict | None:
    """The note's `time` and `text`, for `sonreb meter info`."""
    return load(board, _CRASH)


def clear_crash(board: Board) -> None:
    discard(board.folder + "/" + _CRASH)


def _traceback(error: BaseException) -> str:
    text = io.StringIO()
    if ON_CPYTHON:
        traceback.print_exception(error, file=text)
    else:
        sys.print_exception(error, text)
    return text.getvalue().strip()
