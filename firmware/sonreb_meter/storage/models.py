"""The meter's models, and which of them serves a place. The heap holds one at a time.

A new model is loaded and tested before `models.json` names it, so one that fails, or hangs until
the watchdog bites, changes nothing.
"""

import os

from sonreb_meter.board import Board
from sonreb_meter.hints import Any, Callable, Generator
from sonreb_meter.rules import names
from sonreb_meter.storage import files, model_files
from sonreb_meter.storage.backlog import Backlog
from sonreb_meter.storage.model_files import GENERAL

MAX_MODELS = 16
_DOCUMENT = "models.json"
_TRYING = "/" + files.BUSY + "/trying.txt"  # names the model being loaded, in case it hangs
_UNLISTED = "model-lost.py"  # stands for the models of a damaged list
_INTERRUPTED = "The meter restarted: it lost power, or the model hung."

# A slot is a list of these. A blank job or region serves every one. A site model that names no job
# is LENT to the one that was open, and ends with it.
Slot = list
FILE, ID, JOB, REGION, LENT, JOB_KEY, REGION_KEY = range(7)


class Models:
    """`on_fallback` is told, in a line for the screen, when a model gives way."""

    def __init__(
        self,
        board: Board,
        backlog: Backlog,
        job: str,
        job_number: int,
        on_fallback: Callable[[str], None],
    ) -> None:
        self._board, self._backlog, self._on_fallback = board, backlog, on_fallback
        self._upload: model_files.Upload | None = None
        self._steps: Generator[Any, None, None] | None = None
        self._active: Any = None
        self._job, self._job_number, self._region = job, job_number, ""
        self._wanted = self.active_file = ""  # They differ after a fallback.
        self.fallback = ""  # what `on_fallback` was told of the selected place's model
        document = files.load(board, _DOCUMENT)
        self._stored = document or {"slots": [], "previous": None, "job_number": 0}
        self._try, self._wary = "", True
        if board.hung:
            self._drop_hanging()
        files.discard(board.folder + _TRYING)
        present = () if document else os.listdir(board.folder)
        if _DOCUMENT in present and any(map(_is_model, present)):  # The list is damaged.
            self._keep([self._lost(_UNLISTED)], None)
        elif "active" in self._stored:  # format 1
            active, previous = self._stored["active"], self._stored["previous"]
            self._keep(self._released(active), previous and self._released(previous))
            backlog.duties.add(self._tidy)  # before another job can be lent its site model
        else:
            slots, previous = self._stored["slots"], self._stored["previous"]
            for at, slot in enumerate(previous or ()):  # The heap need not hold a slot twice.
                previous[at] = slots[slots.index(slot)] if slot in slots else slot
            if slots and self._stored.get("job_number", job_number) < job_number:
                slots, previous = [], slots  # The power failed before `clear` was stored.
            self._keep(slots, previous)

    @property
    def active(self) -> Any:
        """The model of the selected place; None if not even the general one loads."""
        while self._steps:
            self._load_more()
            self._board.rest(True)
        return self._active

    @property
    def previous_file(self) -> str | None:
        """What would serve this place after `roll_back`."""
        return None if self._previous is None else self._file_in(self._previous)

    def select(self, job: str, region: str) -> None:
        """Start loading the model of this place."""
        if self._wanted and (job, region) == (self._job, self._region):
            return
        self._region = region
        if job != self._job:
            self._job = job
            self._keep(self.slots, self._previous)
        wanted = self._file_in(self.slots)
        if wanted != self._wanted:
            self._wanted, self.fallback = wanted, ""
            self._start_loading(wanted)

    def clear(self, job_number: int) -> None:
        """Leave only the general model, for a new job."""
        self._job_number = job_number
        if self.slots:
            self._change([], self.slots)

    def roll_back(self) -> None:
        """Undo the last change of models."""
        if self._previous is None:
            raise ValueError("The meter has no earlier model to go back to.")
        self._change(self._previous, self.slots)

    def begin_upload(self, size: int) -> None:
        self._tidy()
        self._upload = model_files.Upload(self._board, size)

    def receive(self, offset: int, chunk: bytes) -> int:
        if not self._upload:
            raise ValueError(_INTERRUPTED)
        return self._upload.receive(offset, chunk)

    def finish_upload(self, sha256_hex: str) -> Slot:
        """Test the upload, give it its slot and return that. Raises ValueError."""
        name = model_files.file_name(sha256_hex)
        if not self._upload:
            for slot in self.slots:
                if slot[FILE] == name:  # Only the reply was lost in the restart.
                    return slot
            raise ValueError(_INTERRUPTED)
        self._upload.finish(sha256_hex)
        self._upload, self._active = None, None
        self._wanted = self.fallback = ""
        try:
            model = self._test(name)
            slot = self._slot(name, model)
            self._keep(self._joined(slot), self.slots if slot not in self.slots else self._previous)
            if self._file_in(self.slots) == name:
                self._active, self._wanted, self.active_file = model, name, name
            return slot
        finally:
            self._backlog.chores.add(self._tidy)
            self.select(self._job, self._region)

    def _slot(self, name: str, model: Any) -> Slot:
        lent = bool(model.CORES and not model.JOB)
        job, region = self._job if lent else model.JOB, model.REGION
        return [name, model.ID, job, region, lent, names.key(job), names.key(region)]

    def _joined(self, new: Slot) -> list[Slot]:
        """A site model replaces its own region's. Any other model replaces them all."""
        jobs = ("", new[JOB_KEY], names.key(self._job))  # Any other job has had its day.
        kept = [
            slot
            for slot in self.slots
            if new[JOB] and slot[JOB_KEY] in jobs and slot[JOB_KEY:] != new[JOB_KEY:]
        ]
        if len(kept) >= MAX_MODELS:
            raise ValueError("The meter holds %d models at most." % MAX_MODELS)
        return kept + [new]

    def _file_in(self, slots: list[Slot]) -> str:
        """The region's own model, else the job's, else one for any job, else the general one."""
        jobs, regions = ("", names.key(self._job)), ("", names.key(self._region))
        serving = [
            (slot[REGION_KEY], slot[JOB_KEY], slot[FILE])
            for slot in slots
            if slot[JOB_KEY] in jobs and slot[REGION_KEY] in regions
        ]
        return max(serving)[2] if serving else GENERAL

    def _change(self, slots: list[Slot], previous: list[Slot]) -> None:
        self._keep(slots, previous)
        self._wanted = ""
        self.select(self._job, self._region)

    def _keep(self, slots: list[Slot], previous: list[Slot] | None) -> None:
        def lasting(some: list[Slot]) -> list[Slot]:
            return [slot for slot in some if not slot[LENT] or slot[JOB_KEY] == job_key]

        job_key = names.key(self._job)
        self.slots = lasting(slots)
        self._previous = previous and lasting(previous)
        self._backlog.chores.add(self._tidy)

    def _tidy(self) -> None:
        """Store the slots. Then remove an unfinished upload, and models that no slot names."""
        number = self._job_number if self.slots else 0  # A job without models needs no write.
        document = {"slots": self.slots, "previous": self._previous, "job_number": number}
        if document != self._stored:
            files.save(self._board, _DOCUMENT, document)
            self._stored = document
        upload, self._upload = self._upload, None
        if upload:
            upload.file.close()
        kept = [slot[FILE] for slot in self.slots + (self._previous or [])]
        for name in os.listdir(self._board.folder):
            if _is_model(name) and name not in kept:
                os.remove(self._board.folder + "/" + name)

    def _drop_hanging(self) -> None:
        """Nothing on site could replace the general model, so that one is tried twice."""
        with files.open_to_read(self._board.folder + _TRYING) as file:
            note = file.read().decode()
        if note == GENERAL:
            self._try = " again"
        elif note:
            files.discard(self._board.folder + "/" + note.split()[0])

    def _released(self, name: str) -> list[Slot]:
        """Format 1 had one model at a time, and kept only its file's name."""
        if name == GENERAL:
            return []
        try:
            return [self._slot(name, self._test(name))]
        except ValueError:
            return [self._lost(name)]

    def _lost(self, name: str) -> Slot:
        """For a model that may have served any region of this job, so that its fallback is told."""
        return [name, "", self._job, "", True, names.key(self._job), ""]

    def _start_loading(self, name: str) -> None:
        if self._steps:
            self._steps.close()
        self.active_file = name
        self._active = self._board.built_in_model if name == GENERAL else None
        # The note of a guarded load must not be left lying while the operator works.
        self._queue = self._backlog.duties if self._wary else self._backlog.chores
        load = self._guarded(name) if self._wary else model_files.loading(self._board, name)
        self._steps, self._wary = None if self._active else load, self._board.hung
        self._queue.add(self._load_more)

    def _load_more(self) -> None:
        """One short step. A model that fails gives way to the general one, never another site's."""
        if not self._steps:
            return
        try:
            self._active = next(self._steps)
        except StopIteration:
            self._steps = None
        except ValueError as error:
            self._steps, failed = None, self.active_file
            if failed != _UNLISTED:
                files.note_crash(self._board, "%s: %s" % (failed, error))
            self.fallback = (
                "No model: no strength" if failed == GENERAL else "Bad model: on general"
            )
            self._on_fallback(self.fallback)
            if failed != GENERAL:
                self._start_loading(GENERAL)
        self._queue.add(self._load_more)

    def _test(self, name: str) -> Any:
        return list(self._guarded(name))[-1]

    def _guarded(self, name: str) -> Generator[Any, None, None]:
        """The steps of loading, with a note on the flash that a hang leaves behind.

        That takes time, so it is for the first model of a start, and for all after a hang.
        """
        with open(self._board.folder + _TRYING, "w") as file:
            file.write(name + self._try)
        try:
            yield from model_files.loading(self._board, name)
        except (ValueError, GeneratorExit):
            files.discard(self._board.folder + _TRYING)
            raise
        files.discard(self._board.folder + _TRYING)


def _is_model(name: str) -> bool:
    return name.startswith("model-")
