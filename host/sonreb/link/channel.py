"""Gets one reply to one request over a line that may garble bytes or vanish."""

import os
import time
from collections.abc import Callable, Container
from itertools import count
from typing import Any

import serial

from sonreb.errors import SonrebError
from sonreb.link.errors import LinkError, Refused
from sonreb.link.ports import close_port
from sonreb_meter.instruments.lines import LineSplitter
from sonreb_meter.link import frames

PATIENCE_S = 6.0
_SHORTEST_WAIT_S = 0.03
_LONGEST_WAIT_S = 1.0
_AFTER_JUNK_S = 0.005
_REOPEN_S = 0.1
_IDLE_S = 0.0002
_SMALLEST_CHUNK_BYTES = 64
_FIRST_CHUNK_BYTES = 700
_LARGEST_CHUNK_BYTES = 4096

_Reply = tuple[str, str, Any]  # id, "ok" or "error", body


class Silence(LinkError):
    """No sound reply came in time."""


class Channel:
    """Repeats a request until it is answered, and reopens the line when it breaks.

    `open_line` is given the seconds that it may take. `clock` has `monotonic` and `sleep`.
    """

    def __init__(
        self, name: str, open_line: Callable[[float], serial.SerialBase], clock: Any = time
    ) -> None:
        self.name = name
        self.clock = clock
        self.bytes_sent = self.bytes_received = 0
        self._open_line = open_line
        self._line: serial.SerialBase | None = open_line(PATIENCE_S)
        self._lines = LineSplitter(frames.MAX_REPLY_BYTES)
        # A random start, or the meter might take a request for a repeat of another program's.
        self._ids = count(int.from_bytes(os.urandom(5)))
        self._chunk_bytes = _FIRST_CHUNK_BYTES
        self._round_trip_s = 0.05  # a guess, until replies have been timed

    def close(self) -> None:
        line, self._line = self._line, None
        if line:
            close_port(line)

    def request(self, verb: str, body: Any = None, patience_s: float = PATIENCE_S) -> Any:
        """The meter's answer. Every attempt has the same id, so the meter acts only once."""
        request_id = self._new_id()
        return self._exchange(verb, lambda: (request_id, body), patience_s)

    def transfer(self, verb: str, body_for: Callable[[int], Any]) -> Any:
        """A request that is harmless to repeat, sized by `body_for(bytes)` to suit the line."""
        return self._exchange(
            verb, lambda: (self._new_id(), body_for(self._chunk_bytes)), PATIENCE_S
        )

    def _new_id(self) -> str:
        return f"{next(self._ids):x}"

    def _exchange(
        self, verb: str, attempt: Callable[[], tuple[str, Any]], patience_s: float
    ) -> Any:
        deadline = self.clock.monotonic() + patience_s
        wait_s = min(max(3 * self._round_trip_s, _SHORTEST_WAIT_S), _LONGEST_WAIT_S)
        asked_at: dict[str, float] = {}
        while self.clock.monotonic() < deadline:
            request_id, body = attempt()
            asked_at[request_id] = self.clock.monotonic()
            reply = self._try(_request_frame(request_id, verb, body), asked_at, wait_s, deadline)
            if reply:
                request_id, outcome, answer = reply
                taken_s = self.clock.monotonic() - asked_at[request_id]
                self._round_trip_s += (taken_s - self._round_trip_s) / 4
                self._chunk_bytes = min(self._chunk_bytes * 5 // 4, _LARGEST_CHUNK_BYTES)
                if outcome != "ok":
                    raise Refused(str(answer))
                return answer
            self._chunk_bytes = max(self._chunk_bytes * 2 // 3, _SMALLEST_CHUNK_BYTES)
            wait_s = min(wait_s * 1.1, _LONGEST_WAIT_S)
        raise Silence(f"The meter on {self.name} stopped answering. Check the cable and try again.")

    def _try(
        self, frame: bytes, asked: Container[str], wait_s: float, deadline: float
    ) -> _Reply | None:
        try:
            self._line = self._line or self._open_line(deadline - self.clock.monotonic())
            self._line.write(frame)
            self.bytes_sent += len(frame)
            return self._listen(self._line, asked, wait_s, deadline)
        except (OSError, LinkError):
            self.close()
            self.clock.sleep(_REOPEN_S)
            return None

    def _listen(
        self, line: serial.SerialBase, asked: Container[str], wait_s: float, deadline: float
    ) -> _Reply | None:
        """The reply to any id in `asked`, or None once the line has gone quiet without one."""
        until = self.clock.monotonic() + wait_s
        while self.clock.monotonic() < min(until, deadline):
            data = line.read(frames.MAX_REPLY_BYTES)
            if not data:
                self.clock.sleep(_IDLE_S)
                continue
            self.bytes_received += len(data)
            garbled = False
            for text in self._lines.feed(data):
                reply = frames.decode(text, frames.REPLY)
                if reply and reply[0] in asked:
                    return reply
                garbled = reply is None
            until = self.clock.monotonic() + (_AFTER_JUNK_S if garbled else wait_s)
        return None


def _request_frame(request_id: str, verb: str, body: Any) -> bytes:
    try:
        return frames.encode(frames.REQUEST, request_id, verb, body)
    except UnicodeError as error:
        raise SonrebError("Cannot send that to the meter: it is not valid text.") from error
    except ValueError as error:
        raise SonrebError(f"Cannot send that to the meter. {error}") from error
