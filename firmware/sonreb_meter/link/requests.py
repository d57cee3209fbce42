"""What each request of the laptop does. A ValueError becomes its error message."""

from binascii import a2b_base64, b2a_base64

from sonreb_meter.hints import Any, Callable
from sonreb_meter.instruments.intake import Intake
from sonreb_meter.link import frames
from sonreb_meter.storage import entries, files
from sonreb_meter.storage.models import ID, JOB, REGION
from sonreb_meter.survey.survey import SAVED, Survey

_BATCH_BYTES = 4096
_MOST_CHECKS = 100
_WHILE_MEASURING = ("status", "records", "anvil-checks")  # what a following laptop keeps asking


class Requests:
    """Call it with a verb and its body."""

    def __init__(
        self, survey: Survey, intakes: dict[str, Intake], screen_text: Callable[[], list[str]]
    ) -> None:
        self._survey, self._intakes = survey, intakes
        board, models = survey.board, survey.models
        self.handlers: dict[str, Callable[[Any], Any]] = {
            "status": self._status,
            "info": self._info,
            "records": self._records,
            "anvil-checks": self._anvil_checks,
            "erase": self._erase,
            "set": survey.change,
            "new-job": lambda body: survey.new_job(body["name"], body["standard"]),
            "points": lambda body: survey.load_points(body["rows"], body["first"], body["last"]),
            "screen": lambda _: screen_text(),
            "watch": lambda line: _base64(intakes[line].watch()),
            "clear-crash": lambda _: files.clear_crash(board),
            "model-begin": lambda body: models.begin_upload(body["size"]),
            "model-data": lambda body: models.receive(body["at"], a2b_base64(body["data"])),
            "model-end": self._model_end,
            "model-use": self._model_use,
        }

    def __call__(self, verb: str, body: Any) -> Any:
        """The laptop hears only of what is on the flash."""
        if verb not in self.handlers:
            raise ValueError("This firmware has no request '%s'. Run `sonreb install`." % verb[:20])
        self._catch_up(verb)
        try:
            return self.handlers[verb](body)
        finally:
            self._catch_up(verb)

    def _catch_up(self, verb: str) -> None:
        self._survey.backlog.duties.finish()
        if verb not in _WHILE_MEASURING:
            self._survey.backlog.chores.finish()

    def _status(self, _: None) -> dict:
        log, job = self._survey.log, self._survey.job
        return {"meter": log.meter, "job": job, "first": log.first_seq, "last": log.last_seq}

    def _info(self, _: None) -> dict:
        survey = self._survey
        board, models, point = survey.board, survey.models, survey.point
        info = {
            "meter": survey.log.meter,
            "job": survey.job,
            "records": survey.log.count,
            "room": survey.log.count_room(),
            "model": models.active and models.active.ID,
            "model_name": models.active and models.active.NAME,
            "model_cores": models.active and models.active.CORES,
            "model_file": models.active_file,
            "previous_model_file": models.previous_file,
            "site_models": [[one[JOB], one[REGION], one[ID]] for one in models.slots if one[JOB]],
            "clock": board.now(),
            "crash": files.read_crash(board),
            "settings": dict(survey.settings, **survey.place),
            "path_confirmed": survey.route.path_confirmed,
            "state": "saved" if point.saved else "unsaved" if point.result else "measuring",
            "impacts": len(point.impacts),
            "transit_times": len(point.transits),
            "battery_percent": board.battery_percent(),
        }
        for line, intake in self._intakes.items():
            info[line + "_dropped"] = intake.driver.dropped
            info[line + "_missing"] = intake.driver.missing
            info[line + "_refused"] = intake.refused
        return info

    def _records(self, body: dict) -> frames.Written | dict:
        """The entries are the bulk of a pull, and need none of JSON's slow escaping."""
        log = self._survey.log
        pieces = log.pieces(body["from"], min(body["bytes"], _BATCH_BYTES))
        start = pieces[0] if pieces else b""
        if start and body.get("only") and entries.tag_of(start) != entries.job_tag(body["only"]):
            return {"meter": log.meter, "other": True}
        number = entries.parts_number(start)
        parts = [] if number is None else [[number] + [_base64(part) for part in log.parts[number]]]
        head = files.to_json({"meter": log.meter, "first": log.first_seq, "parts": parts})
        pieces = [b2a_base64(piece, newline=False) for piece in pieces]
        return frames.Written([head[:-1], b',"entries":"'] + pieces + [b'"}'])

    def _anvil_checks(self, first: int) -> list[int]:
        return [
            seq for _, seq in zip(range(_MOST_CHECKS), self._survey.logbook.anvil_checks(first))
        ]

    def _erase(self, body: dict) -> None:
        if body["meter"] != self._survey.log.meter:
            raise ValueError("Those records were confirmed for another meter.")
        self._survey.erase_through(body["through"])

    def _model_end(self, body: dict) -> str:
        slot = self._survey.models.finish_upload(body["sha256"])
        self._tell_model()
        return slot[ID]

    def _model_use(self, body: dict) -> str | None:
        models = self._survey.models
        if body["file"] != models.previous_file:
            raise ValueError("The meter no longer has that model.")
        models.roll_back()
        self._tell_model()
        return models.active and models.active.ID

    def _tell_model(self) -> None:
        model = self._survey.models.active
        self._survey.listener(SAVED, "Model: " + (model.NAME if model else "none"))


def _base64(data: bytes) -> str:
    return b2a_base64(data, newline=False).decode()
