"""Lines, fields and decimal numbers out of a stream of bytes, in bounded memory, with no floats."""

# Silence after which an unfinished line or packet will not be finished.
STALE_MS = 2000
MAX_LINE_BYTES = 160
MAX_DIGITS = 15


class LineSplitter:
    """Splits at CR or LF. None stands for a line that was too long or never finished."""

    def __init__(self, most_bytes: int = MAX_LINE_BYTES) -> None:
        self._most_bytes, self.pending = most_bytes, b""
        self._silent_ms = 0

    def feed(self, data: bytes, elapsed_ms: int = 0) -> list[bytes | None]:
        if not data:
            return self._wait(elapsed_ms)
        self._silent_ms = 0
        lines = (self.pending + data).replace(b"\r", b"\n").split(b"\n")
        # One byte past the limit is enough to remember that the line is too long.
        self.pending = lines.pop()[: self._most_bytes + 1]
        return [line if len(line) <= self._most_bytes else None for line in lines if line]

    def _wait(self, elapsed_ms: int) -> list[bytes | None]:
        if not self.pending:
            return []
        self._silent_ms += elapsed_ms
        if self._silent_ms < STALE_MS:
            return []
        # Left in place, a stub would become the first digits of the next reading.
        stub, self.pending = self.pending, b""
        return [None] if stub.strip() else []


def scaled(number: bytes, power: int) -> int | None:
    """An unsigned decimal times 10**power, halves rounded up; None if it is not one."""
    parts = number.split(b".")
    digits = b"".join(parts)
    if len(parts) > 2 or not (all(parts) and digits.isdigit()) or len(digits) > MAX_DIGITS:
        return None
    power -= len(digits) - len(parts[0])
    if power >= 0:
        return int(digits) * 10**power
    return (int(digits) // 10 ** (-power - 1) + 5) // 10


def split_fields(line: bytes) -> list[bytes]:
    """Fields at semicolons, else tabs, else commas, else spaces. Empty ones keep their place."""
    for separator in (b";", b"\t"):
        if separator in line:
            return line.split(separator)
    fields = line.split(b",")
    decimal_commas = b" " in line.strip() and all(
        rest[:1].isdigit() and rest[1:2] in b" um" for rest in fields[1:]
    )
    return line.split() if len(fields) == 1 or decimal_commas else fields


def field_of(line: bytes, number: int) -> bytes:
    """The value in a field, counted from 1; empty if the line has too few."""
    fields = split_fields(line)
    return _without_label(fields[number - 1]) if number <= len(fields) else b""


def _without_label(field: bytes) -> bytes:
    """The value of "T=72.5" or "R:38". A time of day keeps its colon and stays unreadable."""
    if not field.lstrip()[:1].isalpha():
        return field
    return field.replace(b":", b"=").split(b"=", 1)[-1]
