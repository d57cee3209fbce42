"""The screen of the point in hand: the path to confirm, the readings so far, or the result."""

from sonreb_meter.drafts import FAILURES, HAMMER, UPV
from sonreb_meter.rules.integers import tenths_text
from sonreb_meter.survey.point import Refused
from sonreb_meter.ui import menus, places, points, texts
from sonreb_meter.ui.canvas import LARGE, Canvas
from sonreb_meter.ui.panel import Panel, Screen
from sonreb_meter.ui.readout import draw_count, draw_label, draw_result
from sonreb_meter.ui.widgets import TypedImpact, ask_transit_time


class Home(Screen):
    """Keys B, C and D do the same in every state."""

    def __init__(self, panel: Panel) -> None:
        super().__init__(panel)
        self._typed = TypedImpact(panel)
        self._in_series = False  # whether the last key was a digit of a rebound number

    def draw(self, canvas: Canvas) -> None:
        point, place = self.survey.point, self.survey.place
        draw_label(canvas, place["element"], place["point"], self._state(), place["region"])
        if not point.result:
            (self._draw_path_question if point.needs_path() else self._draw_readings)(canvas)
            return
        draw_result(canvas, point.result, self.survey.settings)
        if point.saved:
            canvas.keys(7, "[*]Undo " * point.has_readings() + "[A]More [D]Menu [#]Next")
        else:
            canvas.bar(6, "Save failed" if self.survey.log.room else "Meter full: log, then erase")
            canvas.keys(7, "[A]Discard [D]Menu [#]Retry")

    def press(self, key: str) -> None:
        panel = self.panel
        if key.isdigit():
            self._press_digit(key)
            return
        tens, self._typed.tens, self._in_series = self._typed.tens, "", False
        if key == "*":
            if not tens:
                self.survey.undo()
        elif key == "#":
            self._go_on()
        elif key == "A":
            points.open_in_hand(panel) if self.survey.point.result else ask_transit_time(panel)
        elif key == "B":
            panel.open(places.PathEntry(panel))
        elif key == "C":
            menus.open_choice(panel, "direction_deg", "The hammer points")
        else:
            menus.open_main(panel)

    def _go_on(self) -> None:
        survey = self.survey
        if survey.point.saved:
            survey.next()
        elif survey.point.result:
            survey.save()
        elif not survey.point.needs_path():
            points.open_ending(self.panel)
        elif survey.place["path_mm"]:
            survey.confirm_path()
        else:
            self.panel.open(places.PathEntry(self.panel))

    def _press_digit(self, digit: str) -> None:
        self.survey.leave_saved_point()
        point = self.survey.point
        if point.result:
            raise Refused(point.why_not(HAMMER))
        if point.needs_path():
            self.panel.open(places.PathEntry(self.panel, digit))
        elif point.wants(HAMMER):
            self._in_series = True
            self._typed.press(digit)
        elif self._in_series or point.setup["method"] != "upv":  # One too many is no time.
            self._typed.tens = ""
            raise Refused("Series done. A: a time")
        else:
            ask_transit_time(self.panel, digit)

    def _state(self) -> str:
        point = self.survey.point
        if point.result:
            return "saved" if point.saved else "NOT SAVED"
        if not self.survey.log.room:
            return "FULL"
        if self.survey.models.fallback:
            return "BAD MODEL"
        if point.seq:
            return "adding" if point.adding else "redo"
        return point.remark

    def _draw_path_question(self, canvas: Canvas) -> None:
        point, place, units = self.survey.point, self.survey.place, self.survey.settings["units"]
        name, known = "step" if point.stepped else "path", place["path_mm"]
        canvas.text(1, "Is the %s still" % name if known else "Type the %s length" % name)
        figure = texts.length_figure(10 * known, units) if known else "---"
        canvas.text(4, texts.length_unit(units), canvas.figure(2, figure, LARGE) + 2)
        if point.has_readings():
            canvas.right(2, "Rn %d/%d" % (len(point.impacts), point.needed(HAMMER)))
            canvas.right(3, "µs %d/%d" % (len(point.transits), point.needed(UPV)))
        canvas.pair(5, place["arrangement"], texts.DIRECTIONS[place["direction_deg"] or 0])
        canvas.keys(6, "[B]Change [C]Direction")
        canvas.keys(7, "[D]Menu [#]Confirm" if known else "[D]Menu")

    def _draw_readings(self, canvas: Canvas) -> None:
        point = self.survey.point
        row = 1 if len(point.lines()) > 1 else 2
        for line in point.lines():
            if line == HAMMER:
                name = "Q" if point.setup["hammer_scale"] == "q" else "Rn"
                values, last = point.impacts, self._typed.shown(point.impacts)
            else:
                name, values = "µs", point.transits
                last = tenths_text(values[-1]) if values else "--"
            if FAILURES[line] in point.failures:
                canvas.pair(row + 1, texts.flag_text(FAILURES[line]), name)
            else:
                draw_count(canvas, row, name, len(values), point.needed(line), last)
            row += 2
        canvas.pair(5, self._path_text(), texts.DIRECTIONS[point.setup["direction_deg"] or 0])
        canvas.keys(6, "[A]Time [B]Path [C]Direction")
        canvas.keys(7, "[*]Undo [D]Menu [#]End")

    def _path_text(self) -> str:
        point = self.survey.point
        path_mm, units = point.setup["path_mm"], point.setup["units"]
        if not path_mm:
            return "rebound only" if UPV not in point.lines() else "no path"
        if point.stepped:
            steps = min(len(point.transits) + 1, point.needed(UPV))
            return "probe at " + texts.length_text(10 * steps * path_mm, units)
        arrangement = point.setup["arrangement"].replace("-direct", "")
        return texts.length_text(10 * path_mm, units) + " " + arrangement
