"""What can be done with a point: end it early, remark on it, review it, redo it or add to it."""

from sonreb_meter.drafts import HAMMER, UPV, has_test
from sonreb_meter.hints import Row
from sonreb_meter.rules.record import POINT, REMARKS, Record
from sonreb_meter.survey.point import Refused
from sonreb_meter.ui.canvas import Canvas
from sonreb_meter.ui.panel import Panel, Screen
from sonreb_meter.ui.places import ElementEntry
from sonreb_meter.ui.readout import details, draw_check, draw_label, draw_result
from sonreb_meter.ui.widgets import Menu

_STEPS = (-1, 1, -10)  # of the keys A, B and C
_PAST_THE_END = 1 << 29


def open_ending(panel: Panel) -> None:
    """The ways to end a point before its readings are complete."""

    def rows() -> list[Row]:
        point = panel.survey.point
        if point.result:
            return [("The point is complete.", "", None)]
        failures: list[Row] = [
            ("No signal", "", lambda: panel.home().fail(UPV)),
            ("Too soft", "", lambda: panel.home().fail(HAMMER)),
        ]
        remark: Row = ("Remark", point.remark, lambda: _open_remarks(panel, None))
        if point.has_readings() or (point.remark and not point.seq):
            short = "short" if point.impacts and not point.complete(HAMMER) else ""
            save: Row = ("Save as it is", short, lambda: panel.home().save())
            discard: Row = ("Discard the readings", "", lambda: panel.home().discard())
            return [save] + failures + [discard, remark]
        skip: Row = ("Skip this point", "", lambda: panel.home().next())
        back: Row = ("Back to new points", "", lambda: panel.home().come_back())
        return [skip] + failures + [back] * bool(panel.survey.route.left) + [remark]

    panel.open(Menu(panel, "End the point", rows))


def open_in_hand(panel: Panel) -> None:
    """For the result on the home screen."""

    def rows() -> list[Row]:
        point = panel.survey.point
        if not point.result:
            return [("The next point has begun.", "", None)]
        found = _actions(panel, point.result)
        if not point.saved:
            return [found[0], ("Discard this point", "", lambda: panel.home().discard())]
        found.insert(2, ("New element", "", lambda: panel.open(ElementEntry(panel))))
        return found

    panel.open(Menu(panel, "This point", rows))


def _actions(panel: Panel, shown: Record) -> list[Row]:
    def open_details() -> None:
        facts = details(shown, panel.survey.settings)
        panel.open(Menu(panel, shown.element + "/" + shown.point, lambda: facts))

    rows: list[Row] = [("Details", "", open_details)]
    if shown.kind != POINT:
        return rows
    rows.append(("Redo", "", lambda: panel.home().reopen(shown, True)))
    for line, text in ((HAMMER, "Add the rebound"), (UPV, "Add the UPV")):
        if not has_test(shown, line):
            rows.append((text, "", lambda: panel.home().reopen(shown, False)))
    return rows + [("Remark", shown.remark, lambda: _open_remarks(panel, shown))]


def _open_remarks(panel: Panel, shown: Record | None) -> None:
    def row(text: str) -> Row:
        return text or "none", "", lambda: panel.home().remark(text, shown)

    panel.open(Menu(panel, "Remark", lambda: [row(text) for text in REMARKS + ("",)]))


class Review(Screen):
    """One record of the job at a time, from the newest. Superseded ones are passed over.

    Finding one takes as long as drawing it, so the next are found while the operator reads.
    """

    def __init__(self, panel: Panel) -> None:
        super().__init__(panel)
        self._go_to(_PAST_THE_END, Record(), (-1,))

    def open(self) -> None:
        self._move(-1)
        self.panel.open(self)

    def draw(self, canvas: Canvas) -> None:
        shown, settings, in_force = self._record, self.survey.settings, self._near(0)
        number = "no. %d" % self._seq if in_force and in_force[0] == self._seq else "outdated"
        if shown.kind == POINT:
            draw_label(canvas, shown.element, shown.point, number)
            draw_result(canvas, shown, settings)
        else:
            draw_check(canvas, shown, number, settings["units"])
        canvas.keys(7, "[*]Back [A]Prev [B]Next [#]More")

    def press(self, key: str) -> None:
        panel = self.panel
        if key == "*":
            panel.close()
            self._go_to(_PAST_THE_END, Record(), (-1,))
        elif key in "ABC":
            self._move(_STEPS["ABC".index(key)])
        elif key == "#":
            rows = _actions(panel, self._record)
            panel.open(Menu(panel, "Record %d" % self._seq, lambda: rows))

    def _move(self, steps: int) -> None:
        found = self._near(steps)
        if not found or found[0] == self._seq:
            raise Refused("No later record" if steps > 0 else "No earlier record")
        self._go_to(found[0], found[1], _STEPS)

    def _go_to(self, seq: int, shown: Record, likely_steps: tuple[int, ...]) -> None:
        self._seq, self._record = seq, shown
        self._found: dict[tuple, tuple[int, Record] | None] = {self._asking(0): (seq, shown)}
        for steps in likely_steps:
            self.survey.backlog.duties.add(lambda steps=steps: self._near(steps))  # type: ignore[misc]

    def _asking(self, steps: int) -> tuple:
        """A reading may add a record meanwhile, and the laptop erase some."""
        return steps, self.survey.log.first_seq, self.survey.log.last_seq

    def _near(self, steps: int) -> tuple[int, Record] | None:
        asked = self._asking(steps)
        if asked not in self._found:
            found = self.survey.record_near(self._seq + steps, 1 if steps > 0 else -1)
            if not found and steps < -1:
                found = self.survey.record_near(self._seq + steps, 1)  # the first that there is
            self._found[asked] = found
        return self._found[asked]
