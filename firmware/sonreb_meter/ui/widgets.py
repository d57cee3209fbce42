"""Two kinds of screen: a menu, and a number being typed. On every screen, * goes back."""

from sonreb_meter.board import WIDTH
from sonreb_meter.drafts import HAMMER, UPV
from sonreb_meter.hints import Any, Callable, Row
from sonreb_meter.rules.integers import parse_tenths, short_text
from sonreb_meter.ui.canvas import LARGE, Canvas
from sonreb_meter.ui.panel import Panel, Screen

PAGE_ROWS = 6
_MAX_TYPED = 6


class Menu(Screen):
    """Six rows to a page, and a digit chooses. `rows` is asked each time, so it is never stale."""

    def __init__(self, panel: Panel, title: str, rows: Callable[[], list[Row]]) -> None:
        super().__init__(panel)
        self._title, self._rows = title, rows
        self._page = 0

    def draw(self, canvas: Canvas) -> None:
        rows, pages = self._shown()
        canvas.title(self._title, "%d/%d" % (self._page + 1, pages) if pages > 1 else "")
        for number, (text, value, action) in enumerate(rows, 1):
            canvas.pair(number, " %d  %s" % (number, text) if action else text, value)
        canvas.keys(7, "[*]Back [A]Prev [B]More" if pages > 1 else "[*]Back")

    def press(self, key: str) -> None:
        if key == "*":
            self.panel.close()
        elif key in "AB":
            self._page += 1 if key == "B" else -1
        elif key in "123456":
            for _, _, action in self._shown()[0][int(key) - 1 : int(key)]:
                if action:
                    action()

    def _shown(self) -> tuple[list[Row], int]:
        rows = self._rows()
        pages = max(1, (len(rows) + PAGE_ROWS - 1) // PAGE_ROWS)
        self._page %= pages
        return rows[self._page * PAGE_ROWS :][:PAGE_ROWS], pages


class Entry(Screen):
    """Passes the text to `accept`, which may refuse it. # alone accepts `offered`.

    A number with no unit is a count or a label, and takes no decimals.
    """

    choice = ""
    choices: tuple[str, ...] = ()  # what A steps `choice` through

    def __init__(
        self,
        panel: Panel,
        title: str,
        unit: str,
        accept: Callable[[str], Any],
        offered: str = "",
        typed: str = "",
    ) -> None:
        super().__init__(panel)
        self.title, self._unit, self._accept = title, unit, accept
        self.offered, self.typed = offered, typed

    def draw(self, canvas: Canvas) -> None:
        canvas.title(self.title)
        figure = self.typed + "_" if self.typed or not self.offered else self.offered
        canvas.figure(2, figure, LARGE, WIDTH - 24)
        canvas.text(4, self._unit, WIDTH - 20)
        back = "[*]Delete" if self.typed else "[*]Back"
        canvas.keys(7, back + (" [D]Decimal [#]OK" if self._unit else " [#]OK"))

    def press(self, key: str) -> None:
        if key == "*" and not self.typed:
            self.panel.close()
        elif key == "*":
            self.typed = self.typed[:-1]
        elif key == "#" and (self.typed or self.offered):
            text, self.typed = self.typed or self.offered, ""
            self._accept(text)
            if self.panel.screens[-1] is self:
                self.panel.close()
        elif key == "A" and self.choices:
            at = self.choices.index(self.choice) if self.choice in self.choices else -1
            self.choice = self.choices[(at + 1) % len(self.choices)]
        elif key.isdigit() or (key == "D" and self._unit and "." not in self.typed):
            self.typed += key if key != "D" else "." if self.typed else "0."
            self.typed = self.typed[:_MAX_TYPED]


def ask_transit_time(panel: Panel, first_digit: str = "") -> None:
    def accept(text: str) -> None:
        panel.close()
        panel.take(UPV, parse_tenths(text))

    panel.open(Entry(panel, "Transit time", "µs", accept, "", first_digit))


class TypedImpact:
    """Two presses make a rebound number."""

    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self.tens = ""

    def press(self, digit: str) -> None:
        tens, self.tens = self.tens, "" if self.tens else digit
        if tens:
            self._panel.take(HAMMER, 10 * int(tens + digit))

    def shown(self, impacts: list[int]) -> str:
        """The half-typed number, or else the last one."""
        if self.tens:
            return self.tens + "_"
        return short_text(impacts[-1]) if impacts else "--"
