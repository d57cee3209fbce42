"""The front of the meter: which screen is up, where keys go, beeps, warnings and sleep."""

from sonreb_meter.instruments.intake import Intake
from sonreb_meter.survey.survey import CHANGE, READING, RESTART, SAVED, WARNING, Survey
from sonreb_meter.ui.canvas import Canvas

READING_MS, SAVED_MS, WARNING_MS = 30, 200, 700
NOTICE_ROW = 6
LOW_BATTERY_PERCENT = 10
_BEEPS_MS = {READING: READING_MS, SAVED: SAVED_MS, WARNING: WARNING_MS}
_BATTERY_EVERY_MS = 5000
_FAULT = "Fault: check the count"


class Screen:
    """One with a `line` will `take` that line's readings for itself."""

    line = ""
    owns_lines = False  # while it reads the instruments' ports itself

    def __init__(self, panel: "Panel") -> None:
        self.panel, self.survey = panel, panel.survey

    def draw(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def press(self, key: str) -> None:
        raise NotImplementedError

    def take(self, tenths: int) -> None:
        raise NotImplementedError

    def tick(self, elapsed_ms: int) -> None:
        """Called at each turn of the main loop."""


class Panel:
    """`screens` is a stack, with the point in hand at the bottom."""

    def __init__(self, survey: Survey, intakes: dict[str, Intake], home: type[Screen]) -> None:
        self.survey, self.intakes, self._board = survey, intakes, survey.board
        self._canvas = Canvas()
        self._home = home
        self.screens = [home(self)]
        self._notice = ""
        self._beep_ms = self._idle_ms = 0
        self._battery_ms = _BATTERY_EVERY_MS
        self._awake = True
        self._stale = self._unshown = True
        survey.listener = self.signal

    def open(self, screen: Screen) -> None:
        self.screens.append(screen)

    def close(self) -> None:
        """Go back one screen."""
        self.screens = self.screens[:-1] or self.screens

    def home(self) -> Survey:
        """Leave the menus, to act on the survey: a refusal then shows beside the point in hand."""
        self.screens = [self._home(self)]
        return self.survey

    def signal(self, event: int, notice: str | None) -> None:
        """Something happened: wake, redraw and beep. A notice stays until it is replaced."""
        if event == RESTART:
            self.home()
        self._beep_ms = max(self._beep_ms, _BEEPS_MS.get(event, 0))
        self._notice = self._notice if notice is None else notice
        self._idle_ms, self._stale = 0, True

    def recover(self) -> None:
        """After a fault: leave any screen that may have caused it, and tell the operator."""
        if self._notice != _FAULT:
            self.home()
            self.signal(WARNING, _FAULT)

    def take(self, line: str, tenths: int) -> None:
        """Use a reading, from an instrument or typed."""
        if self.screens[-1].line == line:
            self.signal(READING, "")
            self.screens[-1].take(tenths)
        else:
            self.survey.take(line, tenths)

    def take_key(self) -> bool:
        """Act on a key, if any. In the dark only those that begin a number do more than wake."""
        key = self._board.key()
        if key:
            self.signal(CHANGE, "")
            if self._awake or key not in "*#CD":
                self.survey.attempt(self.screens[-1].press, key)
        return bool(key)

    def refresh(self, elapsed_ms: int) -> None:
        """Bring the beeper and the display up to date."""
        settings = self.survey.settings
        self.screens[-1].tick(elapsed_ms)
        self._watch_battery(elapsed_ms)
        if self._beep_ms and settings["beep"] == "on":
            self._board.beep(self._beep_ms)
        self._beep_ms = 0
        awake = not settings["sleep_s"] or self._idle_ms < 1000 * settings["sleep_s"]
        self._idle_ms += elapsed_ms if awake and settings["sleep_s"] else 0
        if awake != self._awake:
            self._awake = awake
            self._board.set_display(awake)
        if awake and (self._stale or self._unshown):
            self._draw()
            self._unshown = False
            self._board.show(self._canvas.pixels)

    def text(self) -> list[str]:
        """The words on the display, a line for each of its eight rows."""
        self._draw()
        return self._canvas.words()

    def _watch_battery(self, elapsed_ms: int) -> None:
        self._battery_ms += elapsed_ms
        if self._battery_ms >= _BATTERY_EVERY_MS:
            before, now = self._canvas.battery_percent, self._board.battery_percent()
            self._battery_ms, self._canvas.battery_percent = 0, now
            self._stale = self._stale or now != before
            was_enough = before is None or before > LOW_BATTERY_PERCENT
            if now is not None and now <= LOW_BATTERY_PERCENT and was_enough:
                self.signal(WARNING, "Battery low")

    def _draw(self) -> None:
        if self._stale:
            self._stale, self._unshown = False, True
            self._canvas.clear()
            self.screens[-1].draw(self._canvas)
            if self._notice:
                self._canvas.bar(NOTICE_ROW, self._notice)
