"""Importing instruments' tests into a job file, as the records that the meter would make."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from sonreb.errors import SonrebError
from sonreb.files import PathLike
from sonreb.formats.series_rules import rule_for, usual_count
from sonreb.models.model import Model
from sonreb.notices import note, workflow
from sonreb.survey.job import Job, read_job
from sonreb.workflows.importing import pairing
from sonreb.workflows.importing.capturing import capture, is_port
from sonreb.workflows.importing.dating import made_since
from sonreb.workflows.importing.decoding import (
    CHOOSE_A_RULE,
    InstrumentTest,
    Upload,
    decode,
    is_upload,
    settings_from,
)
from sonreb.workflows.importing.exports import is_export, read_export
from sonreb.workflows.importing.points import Point, in_use, listed_points, stored_points
from sonreb.workflows.importing.results import add_results, warn_of_void
from sonreb.workflows.importing.storing import store
from sonreb_meter import drafts
from sonreb_meter.choices import LABELS, STANDARDS
from sonreb_meter.rules import flags, reduction, series, velocity
from sonreb_meter.rules.record import POINT, Record
from sonreb_meter.settings import MAX_LABEL_BYTES


@workflow
def import_tests(
    job_path: Path,
    sources: Mapping[str, str],
    changes: Mapping[str, str],
    model: Model,
    point_list: PathLike | None = None,
    since: datetime | None = None,
) -> None:
    """Add the new tests of each line's port or capture file: all of them, or none."""
    job = read_job(job_path) if job_path.exists() and job_path.stat().st_size else Job()
    settings = settings_from(changes)
    if "job" not in changes:
        settings["job"] = _job_name(job, job_path)
    entries = [entry for entry in job.of_kind(POINT) if entry.record.job == settings["job"]]
    if point_list:
        points = listed_points(point_list, entries, settings)
    else:
        points = stored_points(entries, settings)
    if "mix" in model.estimators or model.further_inputs:
        raise SonrebError(f"The model {model.name!r} needs more than an instrument's readings.")
    digests = {digest for entry in job.entries for digest in entry.original.digest.split()}
    captured = capture(sources, settings, job_path)
    uploads = [
        _upload(line, source, captured[line], settings, line in changes, digests)
        for line, source in sources.items()
    ]
    uploads = [made_since(upload, since) for upload in uploads]
    for upload in uploads if changes.keys().isdisjoint(CHOOSE_A_RULE) else ():
        fitting = _fitting_rule(upload, job.settings.get("standard"))
        settings |= fitting
        for point in points:
            point.settings = {**point.settings, **fitting}
    _refuse_pairing_across_gaps(uploads, points)
    added = [_place(upload, points, settings, point_list is not None) for upload in uploads]
    done = [point for point in points if point.is_changed]
    records = [point.record for point in done if point.record]
    add_results(records, [entry.record for entry in entries if in_use(entry)], model)
    store(job_path, done)
    for upload, count in zip(uploads, added, strict=True):
        note(f"{upload.source}: {count} tests added, {upload.known_count} already stored.")
    warn_of_void(records)
    paired = sum(point.has(drafts.HAMMER) and point.has(drafts.UPV) for point in done)
    note(f"{job_path}: {len(done)} points written, {paired} of them with both readings.")


def _job_name(job: Job, path: Path) -> str:
    """The job of the file's newest record, or else the file's own name."""
    if points := job.of_kind(POINT):
        return max(reversed(points), key=lambda entry: entry.record.time or 0).record.job
    return path.stem.encode(errors="replace")[:MAX_LABEL_BYTES].decode(errors="ignore")


def _upload(
    line: str, source: str, data: bytes, settings: Mapping[str, Any], named: bool, digests: set[str]
) -> Upload:
    """A capture's tests, by the driver that was `named` or else by what it looks like."""
    if not is_port(source) and is_export(data):
        return read_export(line, source, digests)
    driver = settings[line] if named or not is_upload(data) else "james"
    return decode(line, source, data, {**settings, line: driver}, digests)


def _fitting_rule(upload: Upload, standard: str | None) -> dict[str, str]:
    """Settings for the series rule that suits an instrument's tests: the job's, if it can."""
    if upload.line != drafts.HAMMER or not upload.tests:
        return {}
    count = usual_count(np.array([len(test.readings) for test in upload.tests]))
    usual = STANDARDS[standard or "paper"][0]
    rule = rule_for(count, usual) or usual
    if rule != usual:
        note(f"{upload.source}: series of {count} impacts are reduced by {rule}.")
    return {"series_rule": rule, "edition": series.EDITIONS[rule][0]}


def _refuse_pairing_across_gaps(uploads: list[Upload], points: list[Point]) -> None:
    """A test lost from each upload leaves the counts equal and the order wrong."""
    blind = [
        u for u in uploads if u.tests and u.missing and not pairing.is_numbered(points, u.line)
    ]
    if len(blind) > 1:
        raise SonrebError(
            "Both uploads have gaps, so they cannot be paired in order. Nothing was imported. "
            f"Upload again, or {pairing.BY_NUMBER}.",
            pairing.LIST,
        )


def _place(upload: Upload, points: list[Point], settings: Mapping[str, Any], listed: bool) -> int:
    """Give each test to its point, and count them."""
    if not upload.tests:
        return 0
    if listed:
        pairs = pairing.to_listed_points(upload, points)
    else:
        pairs = pairing.to_element(upload, points, settings)
    for point, test in pairs:
        new = _record(upload.line, test, point)
        if old := point.record:
            if point.entry and point.entry.anvil_failed:
                old = old.copy(flags=(*old.flags, flags.ANVIL_FAILED))
            new = drafts.with_readings(new, old).copy(
                **{label: getattr(old, label) for label in LABELS},
                time=min(filter(None, (old.time, new.time)), default=None),
            )
        point.record = new
    return len(pairs)


def _record(line: str, test: InstrumentTest, point: Point) -> Record:
    settings = dict(point.settings)
    if line == drafts.HAMMER:
        return drafts.uploaded_record(line, test, settings)
    if not (path_mm := settings["path_mm"]):
        if not velocity.is_possible(velocity.direct_velocity(test.path_mm or 0, test.readings)):
            raise SonrebError(
                f"Point {point} has no path length. Nothing was imported. Give one for all "
                "points, or in the column path_mm of a list.",
                *("set=path_mm=N", pairing.LIST),
            )
        return drafts.uploaded_record(line, test, settings)
    # A path given here was measured; the instrument's may be left over from another member.
    record = drafts.uploaded_record(line, replace(test, path_mm=None), settings)
    if record.arrangement != "indirect":
        _set_aside_impossible_times(record, path_mm)
    return record


def _set_aside_impossible_times(record: Record, path_mm: int) -> None:
    """The meter would have refused them, so they are never averaged in."""
    impossible = tuple(
        shown
        for shown, net in zip(record.transits_tenths, reduction.net_times(record), strict=True)
        if not velocity.is_possible(velocity.direct_velocity(path_mm, [net]))
    )
    if possible := tuple(time for time in record.transits_tenths if time not in impossible):
        record.transits_tenths, record.set_aside_tenths = possible, impossible
