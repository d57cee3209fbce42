"""Correcting or excluding a job's records and rows. The original and the reason are kept."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from sonreb.errors import SonrebError
from sonreb.files import PathLike
from sonreb.formats.quantities import QUANTITIES
from sonreb.notices import workflow
from sonreb.survey.entries import FIELDS, RECORD_FIELDS, Entry, Row, stable_id
from sonreb.survey.job import Job, read_job
from sonreb.survey.job_file import Amendment, JobFile
from sonreb.survey.labels import LABELS, loose_key
from sonreb.survey.points import IN_OWN_ROW
from sonreb.survey.reasons import is_reason, says_keep
from sonreb_meter import settings
from sonreb_meter.rules import names
from sonreb_meter.rules.record import ANVIL, POINT

Item = Entry | Row
Place = tuple[str, ...]
_WORDS = {"drillable": ("yes", "no"), "core_moisture": ("as-received", "soaked", "air-dried", "")}
_LISTS = ("impacts", "transit_us")
# These are no measurements, so changing them needs no reason.
UNEXPLAINED = ("notes", "drillable", "x", "y", "drawing")


@dataclass(frozen=True)
class Selection:
    """The items that have one of the given values of every label, and one of the numbers or ids.

    Labels choose among the points, or with `cores` among the cores drilled at them.
    """

    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    seqs: Sequence[range] = ()
    ids: Collection[str] = ()
    cores: bool = False


@workflow
def amend(
    path: PathLike, selection: Selection, changes: Mapping[str, str], reason: str
) -> list[Amendment]:
    """Change fields of the selected items, all or none, and return what changed.

    To exclude them, give `excluded` the reason; to take them back, "".
    """
    changes = {name: checked(name, text) for name, text in changes.items()}
    unexplained = not reason.strip() and not set(changes) <= set(UNEXPLAINED)
    if unexplained or (changes.get("excluded") and says_keep(changes["excluded"])):
        raise SonrebError(
            "Say why in words. The reason is kept, and shown in the report.", "reason"
        )
    with JobFile(path) as file, file.transaction():
        job = read_job(file)
        chosen = _Chooser(job.items, selection).chosen()
        for name in changes:
            if not any(item.takes(name) for item in chosen):
                raise SonrebError(f"None of the chosen records has anything that {name} bears on.")
        amendments = [
            Amendment(item.meter, item.seq, name, item.value(name), new, reason.strip())
            for item in chosen
            for name, new in changes.items()
            if item.takes(name) and (item.value(name) != new or _confirms(item, name))
        ]
        if any(each.field in LABELS or each.field == "excluded" for each in amendments):
            _refuse_namesakes(job, amendments)
        file.amend(amendments)
        if any(isinstance(item, Row) for item in chosen) and not set(changes) <= set(UNEXPLAINED):
            _refuse_unreadable(file)
    return amendments


def checked(name: str, text: str) -> str:
    """A field's new value in its plain spelling, or an error that says what is allowed."""
    text = text.strip()
    if name not in FIELDS:
        raise SonrebError(f"There is no field {name!r} to amend. Choose from {', '.join(FIELDS)}.")
    if name in ("job", "element", "point", "path_mm") and not text:
        raise SonrebError(f"{name} cannot be left blank.")
    if name in _WORDS:
        if text.lower() not in _WORDS[name]:
            allowed = " or ".join(filter(None, _WORDS[name]))
            raise SonrebError(f"{name} must be {allowed}, not {text!r}.")
        return text.lower()
    if name in RECORD_FIELDS and name not in LABELS:
        try:
            value = settings.parse(name, text)
        except ValueError as error:
            raise SonrebError(f"{error}.") from error
        return "" if value is None else str(value)
    if text and (name in QUANTITIES or name in ("x", "y")):
        return " ".join(
            _number(name, each) for each in (text.split() if name in _LISTS else [text])
        )
    return text


def _confirms(item: Item, name: str) -> bool:
    if name == "carbonation_mm" and item.value("carbonation_bound"):
        return True
    return isinstance(item, Row) and item.is_contradicted and name in QUANTITIES


def _number(name: str, text: str) -> str:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    quantity = None if name in ("x", "y") else QUANTITIES[name]
    if not (quantity.allows(value) if quantity else math.isfinite(value)):
        span = f" from {quantity.least:g} to {quantity.most:g}" if quantity else ""
        raise SonrebError(f"{name} must be a number{span}, not {text!r}.")
    return f"{value:.10g}"


def _refuse_namesakes(job: Job, amendments: Sequence[Amendment]) -> None:
    """Two points in force may share a name only if they do already, or were recorded so.

    The last keeps every amendment undoable. This applies the amendments to `job`.
    """
    points: list[Item] = [*job.of_kind(POINT), *(row for row in job.rows if not row.is_core)]
    before = {item.id: _place(item) for item in points if _in_force(item)}
    for amendment in amendments:
        job.items[stable_id(amendment.meter, amendment.seq)].apply(amendment)
    namesakes: dict[Place, dict[tuple[Place | None, Place], Item]] = defaultdict(dict)
    for item in filter(_in_force, points):
        if (now := _place(item))[-1]:
            namesakes[now[1:]][before.get(item.id), _place(item, as_recorded=True)] = item
    for group in namesakes.values():
        for (pasts, one), (others, other) in combinations(group.items(), 2):
            if _same(_place(one), _place(other)) and not any(map(_same, pasts, others)):
                name = "/".join(filter(None, map(one.value, LABELS[1:])))
                raise SonrebError(
                    f"Two points would be called {name} ({one.id} and {other.id}), so nothing was "
                    "changed. Rename or exclude one of them first."
                )


def _in_force(item: Item) -> bool:
    reason = item.value("excluded")
    by_amendment = isinstance(item, Entry) or item.is_excluded
    return not (reason and (by_amendment or is_reason(reason)))


def _place(item: Item, as_recorded: bool = False) -> Place:
    first = {each.field: each.old for each in reversed(item.amendments)} if as_recorded else {}
    return tuple(loose_key(first.get(label, item.value(label))) for label in LABELS)


def _same(one: Place | None, other: Place | None) -> bool:
    """A point that names no job may be of any."""
    return bool(one and other and one[1:] == other[1:] and not names.differ(one[0], other[0]))


def _refuse_unreadable(file: JobFile) -> None:
    """A change that left the job unable to open could not be undone from the app."""
    from sonreb.assessment.cores import distinct_cores
    from sonreb.workflows.loading import load

    survey = load(read_job(file)).survey
    distinct_cores(survey.cores, {point.id: point for point in survey.points})


class _Chooser:
    def __init__(self, by_id: Mapping[str, Item], selection: Selection) -> None:
        self.selection, self.by_id = selection, by_id
        self.ids = {each.removesuffix(IN_OWN_ROW) for each in selection.ids}

    def chosen(self) -> list[Item]:
        selection = self.selection
        chosen = list(filter(self._holds, self.by_id.values()))
        for name, values in selection.labels.items():
            found = {names.key(self._label(item, name)) for item in chosen}
            for value in [value for value in values if names.key(value) not in found]:
                raise SonrebError(f"No chosen record has {name} {value!r}.")
        for span in selection.seqs:
            if not any(item.seq in span for item in chosen):
                raise SonrebError(f"No chosen record has seq {span.start}.")
        for item_id in self.ids - self.by_id.keys():
            raise SonrebError(f"The job has no record {item_id!r}.")
        if not chosen:
            raise SonrebError(
                f"The job has no {'cores' if selection.cores else 'records'} to amend."
            )
        self._refuse_ambiguity(chosen)
        for item in chosen:
            named = range(item.seq, item.seq + 1) in selection.seqs or item.id in self.ids
            if item.superseded_by is not None and named:
                raise SonrebError(
                    f"Record {item.seq} is superseded by record {item.superseded_by}. Amend that."
                )
        return [item for item in chosen if item.superseded_by is None]

    def _holds(self, item: Item) -> bool:
        selection = self.selection
        if selection.ids:
            return item.id in self.ids
        is_core = isinstance(item, Row) and item.is_core
        if is_core != selection.cores and item.meter not in selection.labels.get("meter", ()):
            return False
        if selection.seqs:
            if not any(item.seq in span for span in selection.seqs):
                return False
        elif isinstance(item, Entry) and (item.record.kind == ANVIL or item.superseded_by):
            return False
        return all(
            names.key(self._label(item, name)) in map(names.key, values)
            for name, values in selection.labels.items()
        )

    def _refuse_ambiguity(self, chosen: list[Item]) -> None:
        """Meters each count from 1, and every element has a point 1."""
        given = self.selection.labels
        if self.selection.seqs:
            telling = ["meter"]
        elif "point" in given:
            telling = ["job", "element"]
        else:
            telling = ["job"] if "element" in given else []
        for name in telling:
            found = {
                names.key(label): label for item in chosen if (label := self._label(item, name))
            }
            if name not in given and len(found) > 1:
                listed = ", ".join(sorted(found.values())[:8])
                raise SonrebError(
                    f"That matches records of more than one {name} ({listed}). Say which.", name
                )

    def _label(self, item: Item, name: str) -> str:
        if name == "meter":
            return item.meter
        return self.by_id.get(item.value("point_id"), item).value(name)
