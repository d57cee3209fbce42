"""A board whose lines are buffers, for running the real meter in a test's own process."""

from sonreb_meter.storage import entries, files
from sonreb_meter.storage.backlog import Backlog
from sonreb_meter.storage.log import Log


class MemoryPort:
    """`incoming` is what the meter will read; `outgoing` is what it wrote, up to `room` bytes."""

    def __init__(self):
        self.incoming = self.outgoing = b""
        self.room = 1 << 20

    def read(self):
        data, self.incoming = self.incoming[:256], self.incoming[256:]
        return data

    def write(self, data):
        taken = bytes(data[: max(0, self.room - len(self.outgoing))])
        self.outgoing += taken
        return len(taken)

    def configure(self, baud, framing):
        pass


class MemoryBoard:
    def __init__(self, folder, free_bytes=lambda: 1 << 20, name="rig"):
        self.name, self.folder, self.free_bytes = name, str(folder), free_bytes
        self.laptop, self.hammer, self.upv = MemoryPort(), MemoryPort(), MemoryPort()
        self.built_in_model, self.hung = None, False
        self.keys = []
        self.beeps = []
        self.restarts = []
        self.clock = 850000000

    def elapsed_ms(self):
        return 10

    def now(self):
        return self.clock

    def set_clock(self, seconds):
        self.clock = seconds

    def key(self):
        return self.keys.pop(0) if self.keys else None

    def show(self, pixels):
        pass

    def set_display(self, awake):
        pass

    def beep(self, duration_ms):
        self.beeps.append(duration_ms)

    def battery_percent(self):
        return None

    def rest(self, busy):
        pass

    def restart(self, maintenance):
        self.restarts.append(maintenance)


def readings(number):
    """What the hammer and the UPV instrument send for a point; each number gives other ones."""
    impacts = "".join(f"{30 + (number * 7 + index * 5) % 11}\r\n" for index in range(12))
    tenths = 700 + number % 50
    return impacts.encode(), (f"{tenths // 10}.{tenths % 10}\r\n" * 2).encode()


def measure(meter, number):
    """Send one point's readings, and let the meter take them."""
    hammer, upv = readings(number)
    meter.board.hammer.incoming += hammer
    meter.board.upv.incoming += upv
    settle(meter)


def settle(meter):
    while meter.poll():
        pass


def add_record(meter, record):
    """Put a record in the log without measuring it."""
    meter.survey.logbook.save(record)
    finish(meter.survey.backlog)


def finish(backlog):
    backlog.duties.finish()
    backlog.chores.finish()


def open_log(board):
    """A log alone, for payloads that are no records."""
    files.prepare(board)
    backlog = Backlog()
    log = Log(board, backlog)
    log.finish = lambda: finish(backlog)
    log.finish()
    return log


def append(log, payload, job, *parts):
    seq = log.stage(payload, job, *parts)
    log.secure()
    log.finish()
    return seq


def stored(log):
    """(seq, payload) of each sound record."""
    found, seq = [], log.first_seq
    while seq <= log.last_seq:
        payloads = entries.run_from(seq, log.stretch(seq, 1 << 16), log.parts)
        found += enumerate(payloads, seq)
        seq += len(payloads) or 1
    return found
