"""Saying where the meter is, with a keypad that has only digits."""

from sonreb_meter.choices import RANGES
from sonreb_meter.hints import Row
from sonreb_meter.rules import velocity
from sonreb_meter.rules.integers import tenths_text
from sonreb_meter.settings import tenths
from sonreb_meter.survey.logbook import following, number_of
from sonreb_meter.survey.point import Refused
from sonreb_meter.ui import texts
from sonreb_meter.ui.canvas import Canvas
from sonreb_meter.ui.panel import Panel, Screen
from sonreb_meter.ui.widgets import Entry, Menu

_LETTERS = ("E", "C", "B", "S", "W", "F")
_KINDS = ("element", "column", "beam", "slab", "wall", "footing")


def open_menu(panel: Panel) -> None:
    def rows() -> list[Row]:
        place, units = panel.survey.place, panel.survey.settings["units"]
        depth = tenths(place, "carbonation_mm")
        depth_text = "-" if depth is None else texts.length_text(depth, units, 1)
        return [
            ("New element", place["element"], lambda: panel.open(ElementEntry(panel))),
            ("Go to point", place["point"], lambda: _ask_label(panel, "point", "")),
            ("Region", place["region"], lambda: _ask_label(panel, "region", "R")),
            ("Carbonation", depth_text, lambda: _ask_carbonation(panel)),
            ("Point list", "", lambda: panel.open(ListBrowser(panel))),
        ]

    panel.open(Menu(panel, "Element and point", rows))


def _ask_label(panel: Panel, key: str, first_letters: str) -> None:
    """A new number, behind the letters that the label has now."""
    letters = number_of(panel.survey.place[key])[0] or first_letters

    def accept(text: str) -> None:
        panel.home().change({key: letters + text})

    panel.open(Entry(panel, "Number of the " + key, "", accept))


def _ask_carbonation(panel: Panel) -> None:
    depth, units = tenths(panel.survey.place, "carbonation_mm"), panel.survey.settings["units"]

    def accept(text: str) -> None:
        typed = texts.typed_length(text, units, *RANGES["carbonation_mm"][:2])
        panel.survey.change({"carbonation_mm": tenths_text(typed)})

    offered = "" if depth is None else texts.length_figure(depth, units, 1)
    panel.open(Entry(panel, "Carbonation", texts.length_unit(units), accept, offered))


class ElementEntry(Entry):
    """An element's name is a letter and a number. It offers the next number."""

    def __init__(self, panel: Panel) -> None:
        name = following(panel.survey.place["element"])
        self.choice, self.choices = number_of(name)[0], _LETTERS
        super().__init__(panel, "New element", "", self._start, name[len(self.choice) :])

    def draw(self, canvas: Canvas) -> None:
        super().draw(canvas)
        canvas.text(5, "Name: " + self.choice + (self.typed or self.offered))
        canvas.keys(6, "[A]Kind: " + dict(zip(_LETTERS, _KINDS)).get(self.choice, "other"))

    def _start(self, number: str) -> None:
        self.panel.home().change({"element": self.choice + number})


class PathEntry(Entry):
    """The path length, with the arrangement of the probes."""

    def __init__(self, panel: Panel, first_digit: str = "") -> None:
        place, self._units = panel.survey.place, panel.survey.settings["units"]
        self.choice, self.choices = place["arrangement"], velocity.ARRANGEMENTS
        path_mm = place["path_mm"]
        offered = texts.length_figure(10 * path_mm, self._units) if path_mm else ""
        super().__init__(panel, "", texts.length_unit(self._units), self._set, offered, first_digit)

    def draw(self, canvas: Canvas) -> None:
        self.title = "Step length" if self.choice == "indirect" else "Path length"
        super().draw(canvas)
        canvas.keys(6, "[A]Probes: " + self.choice)

    def _set(self, text: str) -> None:
        path = tenths_text(texts.typed_length(text, self._units, *RANGES["path_mm"][:2]))
        self.survey.change({"path_mm": path, "arrangement": self.choice})


class ListBrowser(Screen):
    """Steps through the laptop's point list, to go to any of its points."""

    def __init__(self, panel: Panel) -> None:
        super().__init__(panel)
        self._show(self.survey.route.list_row or 0, "No list: load it from a PC")

    def draw(self, canvas: Canvas) -> None:
        row, units = self._row, self.survey.settings["units"]
        canvas.title("Point list", "row %d" % (self._index + 1))
        canvas.pair(1, "  Region", row["region"])
        canvas.pair(2, "  Element", row["element"])
        canvas.pair(3, "  Point", row["point"])
        path = texts.length_text(10 * row["path_mm"], units) if "path_mm" in row else ""
        canvas.pair(4, "  Path", path)
        canvas.pair(5, "  Direction", texts.DIRECTIONS.get(row.get("direction_deg", 1), ""))
        canvas.keys(6, "[A]Prev [B]Next [C]+10")
        canvas.keys(7, "[*]Back [#]Go there")

    def press(self, key: str) -> None:
        if key == "*":
            self.panel.close()
        elif key == "#":
            self.panel.home().go_to_row(self._index)
        elif key in "ABC":
            self._show(max(0, self._index + (-1, 1, 10)["ABC".index(key)]), "The list ends sooner")

    def _show(self, index: int, refusal: str) -> None:
        row = self.survey.point_list.row(index)
        if not row:
            raise Refused(refusal)
        self._index, self._row = index, row
