"""The meter: one polled loop over the instruments, the keys, the laptop and the display."""

from sonreb_meter.board import Board
from sonreb_meter.drafts import HAMMER, UPV
from sonreb_meter.hints import NoReturn
from sonreb_meter.instruments.intake import Intake
from sonreb_meter.link.requests import Requests
from sonreb_meter.link.server import Server
from sonreb_meter.storage import files
from sonreb_meter.survey.survey import CHANGE, Survey
from sonreb_meter.ui.canvas import Canvas
from sonreb_meter.ui.home import Home
from sonreb_meter.ui.panel import Panel

# With advance=auto, how long a reading for the next point waits for this one's last readings.
EARLY_MS = 1500
# Chores hold a key up. They are begun before the first screen, just after an answer, while the
# operator's hand is still moving, and in a pause.
_START_MS, _AFTER_ANSWER_MS, PAUSE_MS = 700, 45, 3000
_LONGEST_TURN_MS = 100  # A slow turn is no silence on the lines.


class Meter:
    """Call `poll` for ever."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.survey = survey = Survey(board)
        self.intakes = {
            HAMMER: Intake(HAMMER, board.hammer, survey.settings),
            UPV: Intake(UPV, board.upv, survey.settings),
        }
        self._lines = tuple(self.intakes.values())
        self.panel = Panel(survey, self.intakes, Home)
        self.requests = Requests(survey, self.intakes, self.panel.text)
        self.requests.handlers["selftest"] = self._self_test
        self._server = Server(board, self.requests)
        self._stalled_ms = self._quiet_ms = 0
        self._starting_ms, self._answered = _START_MS, False

    def poll(self) -> bool:
        """One turn of the loop. True if the next should follow at once."""
        elapsed_ms, backlog = self.board.elapsed_ms(), self.survey.backlog
        # The laptop comes first, so that no fault elsewhere can shut it out.
        linked = self._server.poll()
        if self._starting_ms > 0:
            self._starting_ms -= elapsed_ms
            if backlog.duties.work() or backlog.chores.work():
                return True
            self._starting_ms = 0
        # Setting up a slow line takes 80 ms, so a key's change is drawn first, and followed here.
        for intake in self._lines:
            intake.follow(self.survey.settings)
        pressed = self.panel.take_key()
        # Both lines are read before either is taken from, so that a burst pairs as it was sent.
        heard = used = False
        for intake in () if self.panel.screens[-1].owns_lines else self._lines:
            heard |= intake.receive(elapsed_ms)
        for intake in self._lines:
            used |= self._use_waiting(intake)
            if news := intake.news():
                self.panel.signal(CHANGE, news)
        waiting = self.intakes[HAMMER].waiting or self.intakes[UPV].waiting
        self._stalled_ms = self._stalled_ms + min(elapsed_ms, _LONGEST_TURN_MS) if waiting else 0
        self.panel.refresh(elapsed_ms)
        # Writing to the flash stops the lines' interrupts, so it waits for a quiet turn.
        if pressed or heard or used:
            self._quiet_ms, self._answered = 0, pressed or used
            return True
        self._quiet_ms = min(self._quiet_ms + elapsed_ms, PAUSE_MS)
        free = (self._answered and self._quiet_ms < _AFTER_ANSWER_MS) or self._quiet_ms == PAUSE_MS
        return backlog.duties.work() or (free and backlog.chores.work()) or linked

    def _self_test(self, start: bool) -> dict:
        from sonreb_meter.ui import selftest  # It takes more heap than a day's work can spare.

        return selftest.request(self.panel, start)

    def _use_waiting(self, intake: Intake) -> bool:
        waiting, log = intake.waiting, self.survey.log
        if waiting and not isinstance(waiting[0], int):
            intake.waiting = []
            try:
                intake.refused += self.survey.store_tests(intake.name, waiting)
            except Exception:
                intake.restart()  # The rest of the upload would take these tests' points.
                raise
            return True
        used, last_seq = False, log.last_seq
        # One record a turn: each takes a flash write, and the watchdog is waiting.
        while waiting and log.last_seq == last_seq and not self._is_early(intake.name):
            used = True
            if self.survey.attempt(self.panel.take, intake.name, waiting.pop(0)):
                self._stalled_ms = 0
            else:
                intake.refused += 1
        return used

    def _is_early(self, line: str) -> bool:
        point = self.survey.point
        if self.survey.settings["advance"] != "auto" or self._stalled_ms >= EARLY_MS:
            return False
        if point.result or self.panel.screens[-1].line == line:
            return False
        return line in point.lines() and not point.wants(line)


def run(board: Board) -> None:
    """Run for ever. An unexpected failure leaves a crash note, and the meter carries on."""
    try:
        meter = Meter(board)
    except Exception as error:  # noqa: BLE001 - the laptop must still be able to reinstall
        _halt(board, error)
    while True:
        busy = False
        try:
            busy = meter.poll()
        except Exception as error:  # noqa: BLE001 - the readings in hand outlive any one fault
            files.note_crash(board, error)
            meter.panel.recover()
        board.rest(busy)


def _halt(board: Board, error: Exception) -> NoReturn:
    """Say why the meter cannot start, on the screen and to the laptop, and touch no record."""
    files.note_crash(board, error)
    reason = str(error) or repr(error)
    canvas = Canvas()
    canvas.bar(0, "Cannot start")
    canvas.paragraph(reason + " The records are kept.")
    board.show(canvas.pixels)

    def refuse(verb: str, body: object) -> NoReturn:
        raise ValueError("The meter cannot start: " + reason)

    server = Server(board, refuse)
    while True:
        board.rest(server.poll())
