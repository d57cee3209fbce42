"""A model's file: receiving it, checking it and running it. It is named after its SHA-256."""

import gc
from binascii import hexlify
from hashlib import sha256

from sonreb_meter.board import Board
from sonreb_meter.hints import Any, Generator
from sonreb_meter.rules import strength
from sonreb_meter.storage import files

MAX_MODEL_BYTES = 48 * 1024
GENERAL = "general.py"
_UPLOAD = "/model-upload.new"
_SEAL = b"#:"
_SPARE_BYTES = 16 * 1024
_PIECE_BYTES, _PIECES_PER_STEP = 700, 3
_LARGE_PIECE_BYTES = 4096  # Only these need a tidy heap, and collecting is slow.


def file_name(sha256_hex: str) -> str:
    """What the meter calls the model with this hash."""
    return "model-%s.py" % sha256_hex[:16]


def sealed(program: bytes) -> bytes:
    """The program under a first line that gives its hash, as the general model's name cannot."""
    return _SEAL + hexlify(sha256(program).digest()) + b"\n" + program


def loading(board: Board, name: str) -> Generator[Any, None, None]:
    """Yields None after each short step, and at last the tested model. Raises ValueError.

    Code takes many times its size to compile, so it is run a few definitions at a time.
    """
    names: dict = {}
    with files.open_to_read(board.folder + "/" + name) as file:
        _check_hash(file, "" if name == GENERAL else name[6:-3])
        try:
            for number, size in enumerate(_piece_sizes(file), 1):
                if number % _PIECES_PER_STEP == 0:
                    yield
                if size > _LARGE_PIECE_BYTES:
                    gc.collect()
                exec(file.read(size), names)
            model = type("Model", (), names)
            strength.check(model)
        except MemoryError:
            raise ValueError("The model is too large for the meter's memory.")
        except (Exception, SystemExit) as error:  # noqa: BLE001 - it is code from outside
            raise ValueError("The model failed its test: %r." % error)  # %s may not be UTF-8.
    yield model


def _piece_sizes(file: Any) -> list[int]:
    """Each piece is measured and then read whole: growing it by lines would fragment the heap."""
    sizes, offset, start = [], 0, 0
    file.seek(0)
    while block := file.read(1024):
        at = 0
        while (at := block.find(b"\n", max(at, start + _PIECE_BYTES - offset)) + 1) > 0:
            if block[at : at + 1] == b"_" or block[at : at + 4] == b"def ":
                sizes.append(offset + at - start)
                start = offset + at
        offset += len(block)
    file.seek(0)
    return sizes + [offset - start]


def _check_hash(file: Any, start_hex: str) -> None:
    """Raise ValueError unless the file's SHA-256 starts so or, given "", matches its seal."""
    digest, start = sha256(), start_hex.encode()
    if not start and file.read(2) == _SEAL:
        start = file.read(65)[:-1]
    while chunk := file.read(1024):
        digest.update(chunk)
    if not file.tell():
        raise ValueError("The model's file is missing, or it hung and was dropped.")
    if not hexlify(digest.digest()).startswith(start):
        raise ValueError("The model is corrupt: its hash is wrong.")


class Upload:
    """Collects `size` bytes in a file that nothing runs until it is complete and sound."""

    def __init__(self, board: Board, size: int) -> None:
        if not 0 < size <= MAX_MODEL_BYTES:
            raise ValueError("The model has %d bytes; the limit is %d." % (size, MAX_MODEL_BYTES))
        if size + _SPARE_BYTES > board.free_bytes():
            raise ValueError("There is no room for the model. Log the records, then erase them.")
        self._folder = board.folder
        self._received, self._size = 0, size
        # Held open: littlefs copies a block each time that a file is reopened to append.
        self.file = open(self._folder + _UPLOAD, "wb")  # noqa: SIM115

    def receive(self, offset: int, chunk: bytes) -> int:
        """Take the chunk if it is the next one, and return how many bytes have arrived."""
        if offset == self._received and offset + len(chunk) <= self._size:
            self.file.write(chunk)
            self._received += len(chunk)
        return self._received

    def finish(self, sha256_hex: str) -> None:
        """Check the hash, and give the file its name."""
        self.file.close()
        with open(self._folder + _UPLOAD, "rb") as file:
            _check_hash(file, "%64s" % sha256_hex)  # Padded: a part must not pass.
        files.replace(self._folder + _UPLOAD, self._folder + "/" + file_name(sha256_hex))
