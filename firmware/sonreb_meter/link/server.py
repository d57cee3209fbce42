"""Answers the laptop. It speaks only in reply, and never waits for the line."""

from sonreb_meter.board import Board
from sonreb_meter.hints import Any, Callable
from sonreb_meter.instruments.lines import LineSplitter
from sonreb_meter.link import frames
from sonreb_meter.storage import files

_READS_PER_POLL = 8  # The instruments get their turn even while the laptop floods the line.
_HARMLESS_TWICE = ("hello", "clock", "status", "records", "anvil-checks", "info", "screen")


class Server:
    """Carries out each sound request once. Those that need only the board, it answers."""

    def __init__(self, board: Board, carry_out: Callable[[str, Any], Any]) -> None:
        self._board, self._port = board, board.laptop
        self._carry_out = carry_out
        self._lines = LineSplitter(frames.MAX_REQUEST_BYTES)
        self._done: tuple[str, tuple] = ("", ())  # the last change's id and reply
        self._unsent: list[bytes | memoryview] = []  # Joined, a reply would be on the heap twice.

    def poll(self) -> bool:
        """Take what has arrived and send what the line takes. True if any byte moved."""
        busy = self._send()
        for _ in range(_READS_PER_POLL):
            data = self._port.read()
            if not data:
                break
            busy = True
            try:
                for line in self._lines.feed(data):
                    self._take(line)
            except MemoryError:  # Kept, the part would block the link. The laptop asks again.
                self._lines.pending = b""
        return busy

    def _take(self, line: bytes | None) -> None:
        request = frames.decode(line, frames.REQUEST)
        if request is None:
            return
        request_id, verb, body = request
        self._unsent = []
        # A repeat gets the same reply and is not carried out again.
        repeat = request_id == self._done[0]
        reply = self._done[1] if repeat else self._answer(request_id[:32], verb, body)
        if verb not in _HARMLESS_TWICE:
            self._done = request_id, reply
        self._unsent = list(filter(None, reply))
        self._send()
        if verb == "maintenance":
            self._board.restart(True)

    def _answer(self, request_id: str, verb: str, body: Any) -> tuple:
        try:
            return frames.in_pieces(frames.REPLY, request_id, "ok", self._result(verb, body))
        except ValueError as error:
            reason = str(error)
        except Exception as error:  # noqa: BLE001 - the laptop is owed an answer
            if isinstance(error, MemoryError) and verb == "records" and body["bytes"] > 0:
                # However broken up the heap is, the records must get out: in smaller pieces.
                return self._answer(request_id, verb, dict(body, bytes=body["bytes"] // 3))
            files.note_crash(self._board, error)
            reason = "The meter failed: %r" % error
        return frames.in_pieces(frames.REPLY, request_id, "error", reason[:500])

    def _result(self, verb: str, body: Any) -> Any:
        if verb == "hello":
            return {"protocol": frames.PROTOCOL, "board": self._board.name}
        if verb == "clock":
            return self._board.set_clock(body)
        return None if verb == "maintenance" else self._carry_out(verb, body)

    def _send(self) -> bool:
        unsent, moved = self._unsent, False
        while unsent and (taken := self._port.write(unsent[0])):
            unsent[0], moved = memoryview(unsent[0])[taken:], True
            if not unsent[0]:
                unsent.pop(0)
        return moved
