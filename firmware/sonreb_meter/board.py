"""What the meter needs from the hardware. The Pico adapter and the simulator both provide it."""

WIDTH = 128
HEIGHT = 64
KEY_ROWS = ("123A", "456B", "789C", "*0#D")

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    class Port(Protocol):
        """A serial line. No call waits."""

        def read(self) -> bytes:
            """Up to 256 of the bytes that have arrived; empty if there are none."""

        def write(self, data: bytes | memoryview) -> int:
            """Send as much as the line takes now, and return how many bytes that was."""

        def configure(self, baud: int, framing: str) -> None:
            """Set the speed, and the framing as in "8N1"."""

    class Board(Protocol):
        """Ports, clock, storage, keys and display."""

        name: str  # tells this meter from every other, for as long as it exists
        folder: str  # where the meter keeps its files; no trailing slash
        built_in_model: Any  # the general model, if it is frozen in with the firmware; else None
        hung: bool  # whether the watchdog may have caused this start
        laptop: Port
        hammer: Port
        upv: Port

        def elapsed_ms(self) -> int:
            """Milliseconds since the previous call, so that no caller meets a tick wrap."""

        def now(self) -> int | None:
            """Local time in seconds since 2000-01-01, or None while the clock is unset."""

        def set_clock(self, seconds: int) -> None:
            """Set the local time, in seconds since 2000-01-01."""

        def key(self) -> str | None:
            """The next debounced key press, a character of KEY_ROWS."""

        def show(self, pixels: bytearray) -> None:
            """Draw 8 pages of 128 columns, a byte each, the lowest bit at the top."""

        def set_display(self, awake: bool) -> None:
            """Wake the display or put it to sleep."""

        def beep(self, duration_ms: int) -> None:
            """Start a beep, without waiting for its end."""

        def battery_percent(self) -> int | None:
            """Charge left, or None on external power."""

        def free_bytes(self) -> int:
            """Room left in `folder`."""

        def rest(self, busy: bool) -> None:
            """End one turn of the main loop: feed the watchdog, and idle briefly unless busy."""

        def restart(self, maintenance: bool) -> None:
            """Reset the board; for maintenance, into the REPL with no watchdog."""
else:
    Board = Port = object
