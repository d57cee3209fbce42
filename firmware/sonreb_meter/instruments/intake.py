"""An instrument's line: its port, its driver and the readings that have not been taken yet."""

from sonreb_meter.board import Port
from sonreb_meter.hints import Values
from sonreb_meter.instruments import STALE_MS, open_driver

_WATCH_BYTES = 256
_LINE_SETTINGS = ("", "_baud", "_framing", "_field", "_unit", "_dates")


class Intake:
    """While readings wait, further bytes stay in the port's own buffer."""

    def __init__(self, name: str, port: Port, settings: Values) -> None:
        self.name = name
        self._port = port
        self.waiting: list = []
        self.refused = self._silent_ms = 0
        self._watched: bytes | None = None
        self._settings: Values = {}
        self._setup: list = []
        self._keys = [name + ending for ending in _LINE_SETTINGS]
        self._told = (0, 0, 0)
        self.follow(settings)

    def follow(self, settings: Values) -> None:
        """Take up new settings. An unchanged driver keeps what it has half received."""
        if settings is self._settings:
            return
        self._settings = settings
        setup = [settings.get(key) for key in self._keys]
        if setup != self._setup:
            self._port.configure(settings[self.name + "_baud"], settings[self.name + "_framing"])
            self._setup = setup
            self.restart()

    def restart(self) -> None:
        """Forget what the driver holds."""
        self.driver = open_driver(self.name, self._settings)
        self._told = (0, 0, 0)

    def receive(self, elapsed_ms: int) -> bool:
        """Read the port, and tell whether anything came."""
        if self.waiting:
            return False
        data = self._port.read()
        before_ms = self._silent_ms
        self._silent_ms = 0 if data else min(before_ms + elapsed_ms, STALE_MS)
        if not (data or self.driver.held):
            # Feeding makes garbage, so the driver hears of a silence once, when it is long enough.
            if not before_ms < self._silent_ms == STALE_MS:
                return False
            elapsed_ms = STALE_MS
        if data and self._watched is not None:
            self._watched = (self._watched + data)[-_WATCH_BYTES:]
        self.waiting = self.driver.feed(data, elapsed_ms)
        return bool(data or self.waiting)

    def news(self) -> str:
        """What the operator has not been told about lost input or an upload; else ""."""
        driver, told = self.driver, self._told
        if driver.dropped == told[0] and driver.missing == told[1] and driver.held == told[2]:
            return ""
        self._told = (driver.dropped, driver.missing, driver.held)
        if driver.held:
            self._told = told[:2] + (driver.held,)  # Losses are told once the upload is stored.
            return "Uploading: %d" % driver.held if driver.held != told[2] else ""
        if driver.missing > told[1]:
            return "%d lost: upload again" % (driver.missing - told[1])
        if driver.dropped > told[0]:
            return "Unreadable: %s line" % ("UPV" if self.name == "upv" else self.name)
        return ""

    def watch(self) -> bytes:
        """The last bytes received since the previous call."""
        watched, self._watched = self._watched or b"", b""
        return watched
