"""The self-test. Every step ends by itself, so a dead display or keypad cannot stall it."""

from sonreb_meter.board import KEY_ROWS, Port
from sonreb_meter.hints import Generator
from sonreb_meter.survey.survey import CHANGE
from sonreb_meter.ui.canvas import ROWS, Canvas
from sonreb_meter.ui.panel import Panel, Screen

OK, FAULT, UNTESTED = "ok", "FAULT", "not tested"
KEYS = "".join(KEY_ROWS)
_ANSWER_MS, _KEY_MS, _PATTERN_MS, _CLOCK_MS, _ECHO_MS = 20000, 6000, 1200, 2200, 500
_BEEP_MS, _REDRAW_MS = 200, 500
_FLAT_PERCENT = 10
_NO_ANSWER = "No sure answer came from the keypad."
_PROBE = b"UU*jzA"  # no digit, and seven bits, so that it suits any framing


class SelfTest(Screen):
    """A step yields at each turn of the main loop, and adds its verdict and reason to `results`."""

    def __init__(self, panel: Panel) -> None:
        super().__init__(panel)
        self.results: list[tuple[str, str, str]] = []
        self.prompt, self.done = "", False
        self._board = panel.survey.board
        self._part = self._key = self._legends = ""
        self._pattern = b""
        self._false_answers = False  # the keys for yes and no are swapped
        self._now_ms = self._drawn_ms = 0
        self._steps = self._run()
        self.tick(0)

    def tick(self, elapsed_ms: int) -> None:
        if self.done:
            return
        self._now_ms += elapsed_ms
        for _ in self._steps:
            break
        self._key = ""
        if self._now_ms - self._drawn_ms >= _REDRAW_MS:  # keeps the display awake
            self._show(self.prompt, self._legends)

    def press(self, key: str) -> None:
        if not self.done:
            self._key = key
        elif key == "*" and self.prompt:
            self._show("", "[*]Back")
        elif key == "*":
            self.panel.close()
        elif key in "1234567":
            self._part, _, reason = self.results[int(key) - 1]
            self._show(reason, "[*]Back")

    def draw(self, canvas: Canvas) -> None:
        if self._pattern:
            canvas.pixels[:] = self._pattern * len(canvas.pixels)
            return
        if self.prompt:
            canvas.title("Self-test", self._part)
            canvas.paragraph(self.prompt)
        else:
            for row, (part, verdict, _) in enumerate(self.results):
                canvas.pair(row, " %d  %s" % (row + 1, part), verdict)
        if self._legends:
            canvas.keys(ROWS - 1, self._legends)

    def _run(self) -> Generator[None, None, None]:
        board = self._board
        for part, step in (
            ("Display", self._display()),
            ("Keypad", self._keypad()),
            ("Beeper", self._beeper()),
            ("Clock", self._clock()),
            ("Cells", self._cells()),
            ("Hammer port", self._port(board.hammer, "J1", "R1, R2, D2, D3, R5")),
            ("UPV port", self._port(board.upv, "J2", "R3, R4, D4, D5, R6")),
        ):
            self._part = part
            verdict, reason = yield from step
            self.results.append((part, verdict, reason))
        if self._false_answers:
            for index, (part, _, _) in enumerate(self.results):
                if part in ("Display", "Beeper"):
                    self.results[index] = (part, UNTESTED, _NO_ANSWER)
        self.done = True
        self._show("", "[*]Back")

    def _display(self) -> Generator[None, None, tuple[str, str]]:
        # The words come first, for an operator who has just started it from the laptop.
        for self._pattern in (b"", b"\xff", b"\x00"):
            self._show("Watch the display.")
            yield from self._wait(_PATTERN_MS if self._pattern else 2 * _PATTERN_MS)
        self._pattern = b""
        question = "Did the whole display go dark, then clear, with its light on?"
        return (yield from self._ask(question, "Check J5's wires, and R13, R14, Q1 for the light."))

    def _keypad(self) -> Generator[None, None, tuple[str, str]]:
        """Asks for each key in turn, since keys in any order would hide swapped wires."""
        silent, wrong = "", ""
        for key in KEYS:
            self._show("Press " + key)
            got = yield from self._wait(_KEY_MS, KEYS)
            if got and got != key:  # a slip of the finger gets a second chance
                self._show("That was %s. Press %s" % (got, key))
                got = (yield from self._wait(_KEY_MS, KEYS)) or got
            if not got:
                silent += key
            elif got != key:
                wrong = wrong or "%s gave %s" % (key, got)
                self._false_answers |= got in "*#" and key in "*#"
        if wrong:
            return FAULT, wrong + ". Check the order of the wires on J6."
        return (FAULT, _silent_keys(silent)) if silent else (OK, "All 16 keys answer.")

    def _beeper(self) -> Generator[None, None, tuple[str, str]]:
        return (yield from self._ask("Do you hear beeps?", "Check BZ1 and R15.", _BEEP_MS))

    def _clock(self) -> Generator[None, None, tuple[str, str]]:
        self._show("Timing the clock.")
        first, began_ms = self._board.now(), self._now_ms
        yield from self._wait(_CLOCK_MS)
        last = self._board.now()
        if first is None or last is None:
            return FAULT, "No time. If a laptop has set it, check the module on J7, R11 and R12."
        if last == first or abs(1000 * (last - first) - (self._now_ms - began_ms)) > 1500:
            return FAULT, "It does not keep time. Replace the module on J7."
        return OK, "It has a time, and runs."

    def _cells(self) -> Generator[None, None, tuple[str, str]]:
        yield
        percent = self._board.battery_percent()
        if percent is None:
            return UNTESTED, "USB power hides them. Unplug it, and run the test from the menu."
        if percent <= _FLAT_PERCENT:
            return FAULT, "%d%% left. If they are new, check J8, F1 and D1." % percent
        return OK, "%d%% left." % percent

    def _port(self, port: Port, plug: str, suspects: str) -> Generator[None, None, tuple[str, str]]:
        self._show("Listening for an echo.")
        self.owns_lines = True
        for _ in range(16):  # what came before, as much as a port can hold
            port.read()
        unsent, echo, until_ms = _PROBE, b"", self._now_ms + _ECHO_MS
        while self._now_ms < until_ms:
            if unsent:
                unsent = unsent[port.write(unsent) :]
            yield
            echo = (echo + port.read())[: 2 * len(_PROBE)]
        self.owns_lines = False
        if echo == _PROBE:
            return OK, "What it sends comes back."
        symptom = "A garbled echo" if echo else "No echo"
        advice = "If %s's pins 2 and 3 are joined, check %s and U2." % (plug, suspects)
        return FAULT, symptom + ". " + advice

    def _ask(
        self, question: str, remedy: str, beep_ms: int = 0
    ) -> Generator[None, None, tuple[str, str]]:
        self._show(question, "[*]No [#]Yes")
        for _ in range(_ANSWER_MS // 1000):
            if beep_ms:
                self._board.beep(beep_ms)
            key = yield from self._wait(1000, "*#")
            if key:
                return (OK, "You answered yes.") if key == "#" else (FAULT, remedy)
        return UNTESTED, _NO_ANSWER

    def _wait(self, duration_ms: int, keys: str = "") -> Generator[None, None, str]:
        """Returns the first of `keys` to be pressed, or "" when the time is up."""
        until_ms = self._now_ms + duration_ms
        while self._now_ms < until_ms:
            yield
            if self._key and self._key in keys:
                return self._key
        return ""

    def _show(self, prompt: str, legends: str = "") -> None:
        self.prompt, self._legends, self._drawn_ms = prompt, legends, self._now_ms
        self.panel.signal(CHANGE, "")

    def state(self) -> dict:
        prompt = self.prompt + (" Press # for yes, * for no." if "Yes" in self._legends else "")
        return {"prompt": prompt, "results": self.results, "done": self.done}


def request(panel: Panel, start: bool) -> dict:
    """For the laptop: start a test if it asks, and tell how the one on the screen stands."""
    if start:
        panel.home()
        panel.open(SelfTest(panel))
    shown = panel.screens[-1]
    if not isinstance(shown, SelfTest):
        raise ValueError("No self-test is on the meter's screen.")
    return shown.state()


def _silent_keys(silent: str) -> str:
    """A whole row or column of silent keys names its wire."""
    if silent == KEYS:
        return "No key answers. Check that the tail is on J6."
    lines = [("ROW%d" % (n + 1), KEY_ROWS[n]) for n in range(4)]
    lines += [("COL%d" % (n + 1), "".join([row[n] for row in KEY_ROWS])) for n in range(4)]
    wires = [name for name, keys in lines if all(key in silent for key in keys)]
    advice = "Check %s on J6." % ", ".join(wires) if wires else "Replace the keypad."
    return "Silent: %s. %s" % (" ".join(silent), advice)
