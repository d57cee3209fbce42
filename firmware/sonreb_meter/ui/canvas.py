"""Draws text in eight rows of eight pixels, and remembers the words for the laptop."""

from sonreb_meter.board import HEIGHT, WIDTH
from sonreb_meter.hints import Any
from sonreb_meter.ui import fonts

ROWS = HEIGHT // 8
_BLANK, _DARK = bytes(WIDTH), b"\xff" * WIDTH


class Font:
    """Text becomes pixels in one `join`: a loop over columns would take a key press too long."""

    def __init__(self, gap: int, pages: tuple[dict[int, bytes], ...]) -> None:
        self.gap, self.pages = gap, pages

    def columns(self, text: str | bytes, page: int = 0) -> bytes:
        """A byte for each, with the gap after the last character. Bytes must be ASCII."""
        codes: Any = text.encode() if isinstance(text, str) else text
        if len(codes) != len(text):
            codes = _code_points(codes)
        glyphs = self.pages[page]
        try:
            return b"".join(map(glyphs.__getitem__, codes))
        except KeyError:
            return b"".join([glyphs.get(code) or glyphs.get(ord("?"), b"") for code in codes])

    def width(self, text: str) -> int:
        return len(self.columns(text)) - self.gap


def _code_points(encoded: bytes) -> list[int]:
    """As `map(ord, text)`, for which MicroPython would look each character up among its names."""
    codes: list[int] = []
    for byte in encoded:
        if byte >> 6 == 2:
            codes[-1] = codes[-1] << 6 | byte & 63
        else:
            codes.append(byte if byte < 128 else byte & (31 if byte < 224 else 15))
    return codes


TEXT, KEYS = Font(*fonts.TEXT), Font(*fonts.KEYS)
MEDIUM, LARGE = Font(*fonts.MEDIUM), Font(*fonts.LARGE)


def fitted(text: str, room: int) -> tuple[str, bytes]:
    """The text, ending in dots if it is wider than `room`, and its columns."""
    columns = TEXT.columns(text)
    if len(columns) <= room + TEXT.gap:
        return text, columns
    dots = TEXT.columns("…")
    while text and len(columns) + len(dots) > room + TEXT.gap:
        text = text[: min(len(text) - 1, len(text) * room // len(columns))]
        columns = TEXT.columns(text)
    return text + "…", columns + dots


def wrap(text: str) -> list[str]:
    """Rows no wider than the display."""
    rows: list[str] = []
    width = WIDTH
    for word in text.split():
        width += len(TEXT.columns(" " + word))
        if width <= WIDTH:
            rows[-1] += " " + word
        else:
            rows.append(word)
            width = TEXT.width(word)
    return rows


class Canvas:
    """`pixels` is in the form that Board.show takes."""

    def __init__(self) -> None:
        self.pixels = bytearray(WIDTH * ROWS)
        self.battery_percent: int | None = None
        self.clear()

    def clear(self) -> None:
        self.pixels[:] = _BLANK * ROWS
        self._words: list[list[str]] = [[] for _ in range(ROWS)]

    def words(self) -> list[str]:
        """A line for each row."""
        return [" ".join(word.strip() for word in row if word).strip() for row in self._words]

    def text(self, row: int, text: str, left: int = 0) -> None:
        self._put(row, left, fitted(text, WIDTH - left))

    def paragraph(self, text: str) -> None:
        """From the second row down."""
        for row, line in enumerate(wrap(text)[: ROWS - 1], 1):
            self.text(row, line)

    def right(self, row: int, text: str) -> None:
        shown = fitted(text, WIDTH)
        self._put(row, WIDTH + TEXT.gap - len(shown[1]), shown)

    def pair(self, row: int, left_text: str, right_text: str, edge: int = WIDTH) -> None:
        """Draw against both sides. The left one gives way."""
        if not right_text:
            self._put(row, 0, fitted(left_text, edge))
            return
        right = fitted(right_text, edge - 30)
        start = edge + TEXT.gap - len(right[1])
        self._put(row, 0, fitted(left_text, start - 3))
        self._put(row, start, right)

    def figure(self, row: int, text: str, font: Font, edge: int | None = None) -> int:
        """Draw large digits from the left, or up to `edge`. Returns where more text would go."""
        for page in range(len(font.pages)):
            columns = font.columns(text, page)
            left = 0 if edge is None else max(0, edge + font.gap - len(columns))
            self._put(row + page, left, ("" if page else text, columns))
        return left + len(columns)

    def bar(self, row: int, text: str) -> None:
        """Light text on a dark row, in place of what was there."""
        text, columns = fitted(text, WIDTH - 2)
        self._words[row] = []
        light = bytes([255 - each for each in _BLANK[:2] + columns])
        self._put(row, 0, (text, light + _DARK))
        if row:  # a margin above the capitals
            above = self.pixels[(row - 1) * WIDTH : row * WIDTH]
            self._put(row - 1, 0, ("", bytes([each | 0x80 for each in above])))

    def title(self, left_text: str, right_text: str = "") -> None:
        """The top row, with the battery gauge unless power is external."""
        percent = self.battery_percent
        self.pair(0, left_text, right_text, WIDTH if percent is None else WIDTH - 16)
        if percent is not None:
            filled = (percent + 5) // 10
            gauge = b"\x3f" + b"\x3f" * filled + b"\x21" * (10 - filled) + b"\x3f\x0c"
            self._put(0, WIDTH - len(gauge), ("%d%%" % percent, gauge))

    def keys(self, row: int, legends: str) -> None:
        """What the keys do, spread along a row: "[*]Back [#]Next"."""
        parts = [
            KEYS.columns(one[:1]) + _BLANK[:1] + TEXT.columns(one[2:].rstrip())[:-1]
            for one in legends.encode().split(b"[")[1:]
        ]
        gap = (WIDTH - sum(map(len, parts))) // max(1, len(parts) - 1)
        self._put(row, 0, (legends, _BLANK[: max(gap, 0)].join(parts)))

    def _put(self, row: int, left: int, shown: tuple[str, bytes]) -> None:
        columns, at = shown[1][: WIDTH - left], row * WIDTH + left
        self.pixels[at : at + len(columns)] = columns
        self._words[row].append(shown[0])
