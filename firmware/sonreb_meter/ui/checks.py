"""Measurements that are not points: the anvil, the probes' zero, a crack, and the meter itself."""

from sonreb_meter.drafts import HAMMER, UPV
from sonreb_meter.hints import Callable, Row
from sonreb_meter.rules.integers import divide, parse_tenths, tenths_text
from sonreb_meter.rules.record import Record
from sonreb_meter.survey.point import Refused, check_impact
from sonreb_meter.ui import texts
from sonreb_meter.ui.canvas import Canvas
from sonreb_meter.ui.panel import Panel, Screen
from sonreb_meter.ui.readout import draw_check, draw_count
from sonreb_meter.ui.widgets import Entry, Menu, TypedImpact, ask_transit_time

PREPARE = "Unplug instruments. Join pins 2 and 3 of each port."
_ANVIL_BLOWS = 5
_BAR_READINGS = 2
_CRACK_DISTANCES_MM = (20, 2000)


def open_menu(panel: Panel) -> None:
    survey = panel.survey

    def anvil() -> None:
        steps = ["Strike the anvil: expect %d" % survey.settings["anvil_rn"]] * _ANVIL_BLOWS
        panel.open(Check(panel, "Anvil check", HAMMER, steps, survey.check_anvil))

    def zero(marked_us: str) -> None:
        def conclude(times: list[int]) -> None:
            survey.zero_probes(times, parse_tenths(marked_us))

        steps = ["Probes on the %s µs bar" % marked_us] * _BAR_READINGS
        panel.open(Check(panel, "Zero the probes", UPV, steps, conclude))

    def crack(text: str) -> None:
        units = survey.settings["units"]
        near_mm = divide(texts.typed_length(text, units, *_CRACK_DISTANCES_MM), 10)
        steps = ["Probes %s each side" % texts.length_text(n * near_mm, units) for n in (10, 20)]

        def conclude(times: list[int]) -> Record:
            return survey.measure_crack(near_mm, times)

        panel.open(Check(panel, "Crack depth", UPV, steps, conclude))

    def rows() -> list[Row]:
        unit = texts.length_unit(survey.settings["units"])
        bar = Entry(panel, "Time marked on bar", "µs", zero)
        distance = Entry(panel, "Probe to crack", unit, crack, "150" if unit == "mm" else "6")
        return [
            ("Anvil check", "FAILED" * survey.anvil_failed, anvil),
            ("Zero the probes", survey.settings["zero_us"] + " µs", lambda: panel.open(bar)),
            ("Crack depth", "", lambda: panel.open(distance)),
        ]

    panel.open(Menu(panel, "Anvil, zero, crack", rows))


class Check(Screen):
    """Takes a reading of `line` for each instruction, and keeps them out of the point in hand.

    `conclude` is given them all. It returns the record to show, if any, and may raise Refused.
    """

    def __init__(
        self,
        panel: Panel,
        title: str,
        line: str,
        instructions: list[str],
        conclude: Callable[[list[int]], Record | None],
    ) -> None:
        super().__init__(panel)
        self._title, self.line = title, line
        self._instructions, self._conclude = instructions, conclude
        self._values: list[int] = []
        self._result: Record | None = None
        self._typed = TypedImpact(panel)

    def take(self, tenths: int) -> None:
        if self._result:
            raise Refused("Refused: press # first")
        if self.line == HAMMER:
            check_impact(tenths)
        self._values.append(tenths)
        if len(self._values) == len(self._instructions):
            values, self._values = self._values, []
            self._result = self._conclude(values)

    def draw(self, canvas: Canvas) -> None:
        if self._result:
            draw_check(canvas, self._result, "saved", self.survey.settings["units"])
            canvas.keys(7, "[#]OK")
            return
        values, needed = self._values, len(self._instructions)
        canvas.title(self._title)
        if self.line == HAMMER:
            draw_count(canvas, 2, "Rn", len(values), needed, self._typed.shown(values))
        else:
            last = tenths_text(values[-1]) if values else "--"
            draw_count(canvas, 2, "µs", len(values), needed, last)
        canvas.text(5, self._instructions[len(values)])
        canvas.keys(7, "[*]Undo" if values else "[*]Back")

    def press(self, key: str) -> None:
        if self._result:
            if key in "*#":
                self.panel.home()
        elif key.isdigit() and self.line == HAMMER:
            self._typed.press(key)
        elif key.isdigit():
            ask_transit_time(self.panel, key)
        elif key == "*" and self._typed.tens:
            self._typed.tens = ""
        elif key == "*" and self._values:
            self._values.pop()
        elif key == "*":
            self.panel.close()


def _load_self_test() -> type[Screen]:
    from sonreb_meter.ui.selftest import SelfTest  # It takes more heap than a day's work can spare.

    return SelfTest


class BeforeSelfTest(Screen):
    def draw(self, canvas: Canvas) -> None:
        canvas.title("Self-test")
        canvas.paragraph(PREPARE)
        canvas.keys(7, "[*]Back [#]Start")
        self.survey.backlog.duties.add(_load_self_test)  # while the operator reads

    def press(self, key: str) -> None:
        if key in "*#":
            self.panel.close()
        if key == "#":
            self.panel.open(_load_self_test()(self.panel))
