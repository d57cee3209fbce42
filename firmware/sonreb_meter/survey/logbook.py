"""The log as records: storing a new one, and finding earlier ones without reading the rest."""

import struct
from binascii import crc32

from sonreb_meter.board import Board
from sonreb_meter.drafts import HAMMER, UPV, has_test
from sonreb_meter.hints import Any, Callable, Iterator
from sonreb_meter.rules import flags, names, record, velocity
from sonreb_meter.rules.record import ANVIL, POINT, Record
from sonreb_meter.storage import entries
from sonreb_meter.storage.backlog import Backlog
from sonreb_meter.storage.index import SLOT_BYTES, Index
from sonreb_meter.storage.log import Log

# A record's slot in the index is three keys of three bytes:
# - its point, or _ANVIL_KEY;
# - its element, if no point there had a higher number;
# - its job, whose last byte gives way to the test that it lacks.
_NO_KEY = bytes(3)
_ANVIL_KEY = b"anv"
_LACKS = {HAMMER: b"h", UPV: b"u", None: b"-"}
_UNKNOWN = "9" * 41  # above any label: the record of the element's highest point is damaged
_READ_BYTES = 1024
_BIN_M_S = 50


def number_of(label: str) -> tuple[str, int]:
    """A label's letters and the number that ends it, which is 0 if there is none."""
    stem = label.rstrip("0123456789")
    return stem, int(label[len(stem) :] or "0")


def _number(label: str) -> int:
    return int(label) if label.encode().isdigit() else number_of(label)[1]


def following(label: str) -> str:
    """The label after this one: "P09" gives "P10", and "A" gives "A2"."""
    stem, number = number_of(label)
    if stem == label:
        return label + "2"
    digits = str(number + 1)
    return stem + "0" * (len(label) - len(stem) - len(digits)) + digits


class Logbook:
    """A `place` is any record with the labels of the point that is meant."""

    def __init__(self, board: Board, backlog: Backlog) -> None:
        self._board, self._backlog = board, backlog
        self.log = Log(board, backlog)
        self._top = (b"", "")  # the element asked about last, and its highest point
        self._open_index()

    def save(self, new: Record) -> int:
        """Store a record without a wait for the flash, and return its number. Raises LogFull."""
        self.commit()
        seq = self.stage(new)
        self._or_forget(self.log.secure)
        return seq

    def stage(self, new: Record) -> int:
        """Date a record and number it. It is safe only after `commit`. Raises LogFull."""
        if new.time is None:
            new.time = self._board.now()
        if new.time is None:
            flags.add(new, flags.CLOCK_UNSET)
        slot, parts = self._slot(new), record.repeating_parts(new)
        self._or_forget(lambda: self.log.stage(record.encode(new), new.job, parts))
        self._index.add(slot)
        return self.log.last_seq

    def commit(self) -> None:
        self._or_forget(self.log.commit)

    def erase_through(self, seq: int) -> None:
        self.log.erase_through(seq)
        self._open_index()
        self._index.write()

    def read(self, seq: int) -> Record | None:
        """A record; None if it is erased or damaged."""
        payload = self.log.read(seq)
        return record.decode(payload) if payload else None

    def records(self, seq: int) -> Iterator[tuple[int, Record]]:
        """The sound records from `seq` on."""
        seq = max(seq, self.log.first_seq)
        while seq <= self.log.last_seq:
            self._board.rest(True)  # A whole log outlasts the watchdog.
            payloads = entries.run_from(seq, self.log.stretch(seq, _READ_BYTES), self.log.parts)
            for number, payload in enumerate(payloads, seq):
                yield number, record.decode(payload)
            seq += len(payloads) or 1

    def latest(self, place: Record) -> tuple[int, Record] | None:
        """The point's record in force, with its number."""
        highest = self._highest_point(place)
        if not highest or _number(place.point) > _number(highest):
            return None
        name = _point_name(place)
        for seq, found in self._find(_key(name)):
            if found.kind == POINT and _point_name(found) == name:
                return seq, found
        return None

    def unused_point(self, place: Record) -> str:
        """The label after the highest in the element."""
        highest = self._highest_point(place)
        unused = following(highest if _number(highest) and highest != _UNKNOWN else "0")
        while highest == _UNKNOWN and self.latest(place.copy(point=unused)):
            unused = following(unused)
        return unused

    def job_named(self, job: str) -> str | None:
        """The job's name as its records spell it, if it has any."""
        for _, found in self._find(_key(_name(job))[:2]):
            if not names.differ(found.job, job):
                return found.job
        return None

    def in_force(
        self, job: str, first: int, last: int, step: int, lacking: str | None = None
    ) -> tuple[int, Record] | None:
        """The job's first record in this span that none supersedes, and that is `lacking` a test.

        With `step` -1, its last.
        """
        key = _key(_name(job))[:2] + (_LACKS[lacking] if lacking else b"")
        for seq, found in self._find(key, first, last, step):
            if found.job != job or (lacking and (found.kind != POINT or has_test(found, lacking))):
                continue
            later = self._find(_key(_point_name(found)), seq + 1)
            if found.kind != POINT or not any(other.supersedes == seq for _, other in later):
                return seq, found
        return None

    def anvil_checks(self, first: int) -> Iterator[int]:
        """The numbers of the checks from `first` on, of whatever job."""
        return (seq for seq, found in self._find(_ANVIL_KEY, first, step=1) if found.kind == ANVIL)

    def _or_forget(self, write: Callable[[], Any]) -> None:
        try:
            write()
        except Exception:
            self._index.drop_after(self.log.last_seq)
            self._top = (b"", "")
            raise

    def _find(
        self, key: bytes, first: int = 0, last: int = 1 << 29, step: int = -1
    ) -> Iterator[tuple[int, Record]]:
        """The records whose slots hold `key`."""
        for seq in self._index.find(key, first, last, step):
            self._board.rest(True)  # A walk over a long job outlasts the watchdog.
            if found := self.read(seq):
                yield seq, found

    def _highest_point(self, place: Record) -> str:
        name = _element_name(place)
        if name != self._top[0]:
            marked = map(self.read, self._index.find(_key(name), 0, self.log.last_seq, -1))
            points = (
                one.point if one else _UNKNOWN
                for one in marked
                if not one or _element_name(one) == name
            )
            self._top = (name, next(points, ""))
        return self._top[1]

    def _slot(self, new: Record) -> bytes:
        job_key = _key(_name(new.job))[:2]
        if new.kind != POINT:
            return (_ANVIL_KEY if new.kind == ANVIL else _NO_KEY) + _NO_KEY + job_key + _LACKS[None]
        highest, element_key = self._highest_point(new), _NO_KEY
        if _number(new.point) >= _number(highest):
            self._top = (self._top[0], new.point)
            element_key = _key(self._top[0])
        lacks = UPV if not has_test(new, UPV) else None if has_test(new, HAMMER) else HAMMER
        return _key(_point_name(new)) + element_key + job_key + _LACKS[lacks]

    def _open_index(self) -> None:
        """Add the last few records; or all, after an erase or an update from format 1."""
        index = Index(self._board, self._backlog, self.log.first_seq, self.log.last_seq)
        self._index: Index = index
        self._top = (b"", "")
        for seq, found in self.records(index.next_seq):
            index.add(bytes(SLOT_BYTES * (seq - index.next_seq)) + self._slot(found))
            if seq % 256 == 0:
                index.write()
        index.add(bytes(SLOT_BYTES * (self.log.last_seq + 1 - index.next_seq)))


class Velocities:
    """The median of a job's velocities, in bounded memory."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}
        self._total = 0

    def add(self, found: Record) -> None:
        if found.vp_m_s and velocity.joins_median(found.vp_m_s, found.arrangement):
            at = found.vp_m_s // _BIN_M_S
            self._counts[at] = self._counts.get(at, 0) + 1
            self._total += 1

    def median_m_s(self) -> int:
        """0 until there are enough."""
        below = 0
        for at in sorted(self._counts) if self._total >= velocity.FEWEST_FOR_MEDIAN else ():
            below += self._counts[at]
            if 2 * below > self._total:
                return at * _BIN_M_S + _BIN_M_S // 2
        return 0


def _name(*labels: str) -> bytes:
    """As `names.key`, but in bytes: MicroPython looks each new string up among all its names."""
    return b"\0".join([label.encode() for label in labels]).replace(b" ", b"").lower()


def _element_name(place: Record) -> bytes:
    return _name(place.job, place.region, place.element)


def _point_name(place: Record) -> bytes:
    return _name(place.job, place.region, place.element, place.point)


def _key(name: bytes) -> bytes:
    return struct.pack("<I", crc32(name))[:3]
