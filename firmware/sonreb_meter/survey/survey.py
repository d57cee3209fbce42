"""The job, the place and the point in hand, and all that an operator or a laptop can do to them."""

from binascii import hexlify

from sonreb_meter import drafts
from sonreb_meter.board import Board
from sonreb_meter.choices import DEFAULTS, LABELS, PLACE, bars_classes
from sonreb_meter.drafts import HAMMER, LINES_OF, UPV
from sonreb_meter.hints import Any, Callable, Values
from sonreb_meter.instruments.uploads import UploadedTest
from sonreb_meter.rules import flags, names, record, reduction, velocity
from sonreb_meter.rules.integers import divide, short_text
from sonreb_meter.rules.record import Record
from sonreb_meter.settings import changed
from sonreb_meter.storage import digests, files
from sonreb_meter.storage.backlog import Backlog
from sonreb_meter.storage.log import LogFull
from sonreb_meter.storage.models import Models
from sonreb_meter.storage.point_list import PointList
from sonreb_meter.survey.logbook import Logbook, Velocities
from sonreb_meter.survey.point import Point, Refused
from sonreb_meter.survey.route import START, Route, labels_of

# What the listener is told of. After a RESTART, whatever a screen was about is gone.
CHANGE, READING, SAVED, WARNING, RESTART = range(5)
FULL = "Meter full: NOT saved"
_RECALLED = 25  # records read at power-on, however long the log is


class Survey:
    """`settings` are the device's own, and outlast the job. A method that cannot act raises
    ValueError. Only records are on the flash when it returns: the rest is left in `backlog`.
    """

    def __init__(self, board: Board) -> None:
        self.board = board
        self.backlog = Backlog()
        # Given an event and a line for the screen, or None to leave the last one there.
        self.listener: Callable[[int, str | None], None] = lambda event, notice: None
        document = files.prepare(board)
        self._stored = files.load(board, document, {"settings": {}, "progress": {}})
        self.settings, place = _apart(dict(DEFAULTS, **self._stored["settings"]))
        self.anvil_failed: bool = self._stored["progress"].get("anvil_failed", False)
        job_number = self._stored["progress"].get("job_number", 1)
        self.models = Models(board, self.backlog, place["job"], job_number, self._warn)
        self.logbook = Logbook(board, self.backlog)
        self.log = self.logbook.log
        if document != files.SETTINGS:  # only now, since a newer format must be left as it is
            files.replace(board.folder + "/" + document, board.folder + "/" + files.SETTINGS)
        self.point_list = PointList(board)
        self._second_pass: tuple[str, int] | None = None  # the test being added, and to what
        self._velocities: Velocities | None = None
        self.route: Route
        self.point: Point
        self._resume()

    @property
    def place(self) -> Values:
        return self.route.place

    @property
    def job(self) -> str:
        return self.route.place["job"]

    def attempt(self, action: Callable[..., None], *arguments: Any) -> bool:
        """Carry out an action; if it is refused, tell the listener why and return False."""
        try:
            action(*arguments)
        except Refused as refusal:
            self._warn(refusal.line)
            return False
        return True

    # The point in hand

    def take(self, line: str, tenths: int) -> None:
        """Add a reading, and save the point if that completes it."""
        if line in self.point.lines():
            self.leave_saved_point()
        self.point.add(line, tenths)
        self.listener(READING, "")
        if line == UPV and self.point.times_differ():
            self._warn("Times differ: repeat one")
        self._settle()

    def fail(self, line: str) -> None:
        """The concrete gives this test no number."""
        self.point.fail(line)
        self._settle()

    def undo(self) -> None:
        self.point.undo()

    def discard(self) -> None:
        """Measure again. The point's record stands until a new one supersedes it."""
        if self.point.saved:
            self.point.earlier = self.point.result
        self.point.clear()

    def save(self) -> None:
        """Store the point as it is. On a full meter its result stays in hand."""
        point = self.point
        if not point.saved:
            point.result = point.result or self._evaluated(point.draft())
            point.seq, point.saved = self._store(point.result), True

    def remark(self, text: str, shown: Record | None = None) -> None:
        """Note what the point in hand looks like, or else the recorded point `shown`."""
        point = self.point
        if shown or point.seq:
            seq, earlier = self._record_of(shown or labels_of(self.place))
            new_seq = seq
            if earlier.remark != text:
                new_seq = self._store(earlier.copy(remark=text, supersedes=seq))
            if seq == point.seq:
                point.seq = new_seq
            elif shown:
                return
        point.remark = text
        for held in (point.result, point.earlier):
            if held:
                held.remark = text

    def store_tests(self, line: str, tests: list[UploadedTest]) -> int:
        """Save uploaded tests as the next points, in one write. Returns how many were refused."""
        given = [hexlify(test.digest).decode() for test in tests]
        self.backlog.duties.finish()  # A long upload leaves the backlog no quiet turn.
        self.backlog.chores.work()
        fresh = digests.unknown(self.board, given)
        stored, refused = [], 0
        if fresh:
            self.log.count_room()
        try:
            for test, digest in zip(tests, given):
                if digest in stored or digest not in fresh:
                    self.listener(READING, "Test %d: already stored" % test.number)
                elif self.attempt(self._stage_test, line, test):
                    stored.append(digest)
                else:
                    refused += 1
            self.logbook.commit()
        except Exception:  # As after a power cut: the instrument still has the tests.
            self.logbook.commit()
            self._resume()
            raise
        self.backlog.duties.add(lambda: digests.remember(self.board, stored))
        if stored:
            self.listener(SAVED, None if refused else self.models.fallback)
        return refused

    # Moving

    def next(self) -> None:
        """Go on: to the next point, or the next that lacks the test being added, or back."""
        if not self.route.left:
            self.route.step()
            self._arrive()
            return
        line, after = self._second_pass or ("", 0)
        found = line and self.logbook.in_force(self.job, after + 1, self.log.last_seq, 1, line)
        if found:
            self._visit(found[0], found[1], (line,))
        else:
            self.come_back()

    def leave_saved_point(self) -> None:
        """With advance=auto, go on to the first point that is still to be measured."""
        while self.point.saved and self.settings["advance"] == "auto":
            self.next()

    def record_near(self, seq: int, step: int) -> tuple[int, Record] | None:
        """The job's nearest record in force, from `seq` on in the direction of `step`."""
        first, last = (seq, self.log.last_seq) if step > 0 else (0, seq)
        return self.logbook.in_force(self.job, max(first, self.route.job_first_seq), last, step)

    def reopen(self, shown: Record, redo: bool) -> None:
        """Visit a recorded point, to measure it again or to add its other test."""
        self._require_saved()
        seq, earlier = self._record_of(shown)
        if self.point.seq and not self.route.left:
            self.route.step()
        self._visit(seq, earlier, () if redo else (HAMMER, UPV))
        if redo:
            self.discard()

    def come_back(self) -> None:
        """Return from earlier points to the one that was next."""
        self.route.come_back()
        self._arrive()

    def go_to_row(self, index: int) -> None:
        """Take the points from the list, starting at this row."""
        self._require_saved()
        self.route.left = None
        self.route.take_row(index)
        self._arrive()

    def load_points(self, rows: list[list[Any]], first: bool, last: bool) -> None:
        """Take part of a point list. With the last part, go to its first point."""
        if self.point.is_unsaved():
            raise ValueError("Finish or discard the point that the meter is measuring.")
        self.point_list.stage(rows, first)
        if last:
            self.route.list_row = None
            self._save_state()  # so that no power cut leaves an old row's number on the new list
            self.point_list.adopt()
            self.go_to_row(0)
        self.listener(RESTART, "")

    # Settings and jobs

    def change(self, changes: Values) -> None:
        """Change all of these settings, or none. Readings in hand stay, and take any new labels."""
        settings, place = _changed(dict(self.settings, **self.place), changes)
        given = {key: place[key] for key in changes if key in PLACE}
        if names.differ(place["job"], self.job):
            known = self.logbook.job_named(place["job"])
            if known or not self.route.job_is_empty():  # Otherwise it is only being renamed.
                self._start_job(settings, given, known)
                return
        elif not self.route.job_is_empty():
            given.pop("job", None)  # Its records have settled its spelling.
        if any(given.get(key, self.place[key]) != self.place[key] for key in LABELS[1:]):
            self._relabel(settings, given)
        else:
            self.settings = settings
            self.route.correct(given)
        self._follow()

    def new_job(self, name: str | None = None, standard: str | None = None) -> str:
        """Start a job on the general model, and return its name."""
        number = self.route.job_number + 1
        while not name and (
            "job-%d" % number == self.job or self.logbook.job_named("job-%d" % number)
        ):
            number += 1
        changes = {"job": name or "job-%d" % number}
        if standard:
            changes["standard"] = standard
        settings, place = _changed(dict(self.settings, **START), changes)
        self._keep_point()
        self.models.clear(number)
        self.route.job_number = number
        self._start_job(settings, {"job": place["job"]}, name and self.logbook.job_named(name))
        return self.job

    def confirm_path(self) -> None:
        self.route.path_confirmed = True
        self._follow()

    def erase_through(self, seq: int) -> None:
        """Make room, and save the result that had found none."""
        self.backlog.chores.finish()  # One may be for the index that is about to go.
        self.logbook.erase_through(seq)
        self.listener(CHANGE, "")
        if self.point.saved and (self.point.seq or 0) < self.log.first_seq:
            self.next()  # After a power cut, nothing would show that it was done.
        if self.point.result:
            self.attempt(self.save)

    # Checks

    def check_anvil(self, impacts: list[int]) -> Record:
        check = drafts.blank_record(self.point.setup, record.ANVIL)
        check.impacts_tenths = tuple(impacts)
        check.anvil_tenths = 10 * self.settings["anvil_rn"]
        check.tolerance_tenths = 10 * self.settings["anvil_tolerance"]
        # In this order, a power cut can leave the hammer in doubt but never wrongly trusted.
        if not reduction.anvil_passed(check):
            self.anvil_failed = True
            self._save_state()
        self._store(check)
        self.anvil_failed = not reduction.anvil_passed(check)
        self.backlog.duties.add(self._save_state)
        return check

    def zero_probes(self, times: list[int], marked_tenths: int) -> None:
        """From times on a reference bar."""
        if not velocity.times_agree(times):
            raise Refused("Times differ: start again")
        zero_tenths = divide(sum(times), len(times)) - marked_tenths
        if abs(zero_tenths) > 10 * velocity.MAX_ZERO_US:
            raise Refused("Too far from the mark")
        self.point.put_times_aside()  # They were taken before the zero was known.
        self.change({"zero_us": short_text(zero_tenths)})
        self.listener(RESTART, "Zero is now %s µs" % self.settings["zero_us"])

    def measure_crack(self, distance_mm: int, times: list[int]) -> Record:
        """From probes at this distance on each side, and then at twice that."""
        crack = drafts.blank_record(self.point.setup, record.CRACK)
        drafts.put_transits(crack, times, self.point.setup)
        crack.path_mm, crack.arrangement = distance_mm, ""
        near, far = reduction.net_times(crack)
        crack.depth_tenths = velocity.crack_depth_tenths(distance_mm, near, far)
        self._store(crack)
        return crack

    # The workings

    def _warn(self, notice: str) -> None:
        self.listener(WARNING, notice)

    def _require_saved(self) -> None:
        if self.point.is_unsaved():
            raise Refused("Finish this point first")

    def _keep_point(self) -> None:
        """Save whatever would otherwise be lost."""
        try:
            if self.point.is_unsaved():
                self.save()
        except Refused:
            raise Refused("Full: log, then erase")

    def _settle(self) -> None:
        if self.point.is_ready():
            self.save()

    def _evaluated(self, new: Record) -> Record:
        """The record of the point in hand, with its results and flags."""
        point, model = self.point, self.models.active
        if new.impacts_tenths and self.anvil_failed:
            flags.add(new, flags.ANVIL_FAILED)
        if point.earlier:
            new = drafts.with_readings(new, point.earlier)
        new.supersedes = point.seq
        if point.remark:
            new.remark = point.remark
        if bars_classes(self.settings, new.grades):
            new.grades = ""
        if model:
            reduction.add_results(new, model)
        else:
            new.rn_tenths, new.vp_m_s, found = reduction.reduce_readings(new)
            new.flags = tuple(found)
        velocities = self._job_velocities()
        if velocity.path_in_doubt(new.vp_m_s, new.arrangement, velocities.median_m_s()):
            flags.add(new, flags.CHECK_PATH)
        velocities.add(new)
        return new

    def _store(self, new: Record) -> int:
        try:
            seq = self.logbook.save(new)
        except LogFull:
            raise Refused(FULL)
        self.listener(SAVED, None)
        return seq

    def _stage_test(self, line: str, test: UploadedTest) -> None:
        self.board.rest(True)
        if not self.log.room:
            raise Refused(FULL)
        if test.after_loss and (self.route.list_row is not None or self.route.left):
            raise Refused("Test lost: upload again")  # This one would take the lost one's point.
        self._keep_point()
        while self.point.saved or self.point.adding not in (None, line):
            self.next()
        point = self.point
        new = self._evaluated(drafts.uploaded_record(line, test, point.setup))
        point.seq, point.result, point.saved = self.logbook.stage(new), new, True

    def _start_job(self, settings: dict, given: Values, known: str | None) -> None:
        self._keep_point()
        self.settings = settings
        self.route.start_job(dict(given, job=known or given["job"]), bool(known))
        self._velocities = None if known else Velocities()
        self._arrive()
        self.backlog.duties.add(self.point_list.discard)
        self.backlog.chores.add(self._job_velocities)
        self.listener(RESTART, "")

    def _relabel(self, settings: dict, given: Values) -> None:
        """A point that has a record is taken up again, never doubled."""
        point, target = self.point, labels_of(dict(self.place, **given))
        if "point" not in given:
            given["point"] = target.point = self.logbook.unused_point(target)
        carried = point.is_unsaved()
        if carried and (point.seq or point.result or self.logbook.latest(target)):
            raise Refused("Finish point %s first" % self.place["point"])
        self.settings, self.route.left = settings, None
        self.route.move(given)
        self._arrive()
        if carried:
            self.point = point

    def _record_of(self, shown: Record) -> tuple[int, Record]:
        """A reading that came while a record was on the screen may have superseded it."""
        found = self.logbook.latest(shown)
        if not found:
            raise Refused("That record is gone")
        return found

    def _visit(self, seq: int, earlier: Record, lines: tuple[str, ...]) -> None:
        self.route.visit(earlier)
        self._start_point()
        self.point.resume(seq, earlier, lines)
        if self.point.adding:
            self._second_pass = (self.point.adding, seq)

    def _resume(self) -> None:
        """From the stored place, which may be behind the records."""
        place = _apart(dict(DEFAULTS, **self._stored["settings"]))[1]
        self.route = Route(self.logbook, self.point_list, place, self._stored["progress"])
        self.backlog.duties.add(self._catch_up)
        while (self.logbook.latest(labels_of(self.place)) or (0,))[0] > self.route.arrived_seq:
            self.route.step()
            self.route.path_confirmed = False
        self._arrive()

    def _arrive(self) -> None:
        """Take the place's point in hand. If it has a record, make the test that it lacks."""
        found = self.logbook.latest(labels_of(self.place))
        self._start_point()
        if found:
            self.point.resume(found[0], found[1], LINES_OF[self.settings["method"]])

    def _start_point(self) -> None:
        self.route.arrived_seq, self._second_pass = self.log.last_seq, None
        self.point = Point(self._setup())

    def _follow(self) -> None:
        """Bring the point in hand into step with settings that have changed."""
        self.point.follow(self._setup())
        self.listener(CHANGE, "")
        if not self.point.result:
            self.attempt(self.point.recheck_times)
            self.attempt(self._settle)

    def _setup(self) -> Values:
        """What the point is now measured by. The model and the flash follow it."""
        setup = self.settings.copy()
        setup.update(self.place)
        if not self.route.path_confirmed:
            setup["path_mm"] = None
        self.backlog.duties.add(self._save_state)
        self.models.select(self.job, self.place["region"])
        return setup

    def _save_state(self) -> None:
        """Only what differs from the defaults: littlefs keeps so small a file without an erase."""
        now = dict(self.settings, **(self.route.left or self.place))
        document = {
            "settings": {key: value for key, value in now.items() if value != DEFAULTS.get(key)},
            "progress": dict(self.route.progress(), anvil_failed=self.anvil_failed),
        }
        if document != self._stored:
            files.save(self.board, files.SETTINGS, document)
            self._stored = document

    def _job_velocities(self) -> Velocities:
        """After power-on, those of the job's last records."""
        if not self._velocities:
            self._velocities = Velocities()
            for _, found in self.logbook.records(self.log.last_seq - _RECALLED + 1):
                if found.job == self.job:
                    self._velocities.add(found)
        return self._velocities

    def _catch_up(self) -> None:
        """At power-on. The power may have failed between saving tests and remembering them."""
        self.backlog.chores.add(self._job_velocities)
        self.backlog.chores.add(self.route.look_ahead)
        newest = self.logbook.read(self.log.last_seq)
        if newest and digests.unknown(self.board, newest.digest.split()[:1]):
            recent = self.logbook.records(self.log.last_seq - _RECALLED + 1)
            made = [digest for _, found in recent for digest in found.digest.split()[:1]]
            digests.remember(self.board, digests.unknown(self.board, made))


def _changed(old: dict, changes: dict) -> tuple[Values, Values]:
    try:
        return _apart(changed(old, changes))
    except ValueError as error:
        raise Refused(str(error), str(error).split(": ")[-1])


def _apart(values: Values) -> tuple[Values, Values]:
    """The device's settings, and the place."""
    settings = values.copy()
    return settings, {key: settings.pop(key) for key in PLACE}
