"""Step 2: readings from a file, the keyboard or the meter."""

import csv
import io
from collections import defaultdict
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

import pandas as pd
from flask import Response, request

from sonreb.app import web
from sonreb.app.fields import FIELDS, typed_fields
from sonreb.app.open_job import OpenJob, current_job, job_page
from sonreb.app.pages import dropped, meter
from sonreb.assessment.findings import PointFinding
from sonreb.errors import SonrebError
from sonreb.formats.cells import parse_number
from sonreb.formats.source import Source
from sonreb.reports.content import measures
from sonreb.standards.working import Units
from sonreb.survey.labels import loose_key
from sonreb.workflows import jobs
from sonreb.workflows.amending import Selection, amend
from sonreb.workflows.columns import describe_columns
from sonreb.workflows.template import write_template
from sonreb_meter.choices import STANDARDS
from sonreb_meter.rules.series import MIN_IMPACTS

TYPED = (
    *("region", "element", "point", "impacts", "direction_deg"),
    *("transit_us", "path_mm", "vp_m_s", "notes"),
)
PLACE = TYPED[:3]
NEWEST = 10
SOURCE_WORDS = {"typed": "Typed rows", "Meter import": "Instruments' files"}


@web.view
def show() -> str:
    job = current_job()
    usual = "meter" if web.desk().meter.job_path == job.path else "file"
    way = request.args.get("way") or usual
    return job_page(
        "readings.html",
        job,
        way=way,
        typed=TYPED,
        newest=_newest(job, way == "meter"),
        sources={name: len(ids) for name, ids in _sources(job).items()},
        **meter.panel(job),
    )


@web.action
def add_row() -> None:
    job = current_job()
    row = {name: text for name, text in typed_fields(request.form, job.terms.units).items() if text}
    for name in ("element", "point"):
        if name not in row:
            raise web.FieldError(name, f"Name the {name}, so that it can be found again.")
    place = [loose_key(row.get(label, "")) for label in PLACE]
    for each in job.points.values():
        point = each.point
        if not point.excluded and place == [loose_key(getattr(point, label)) for label in PLACE]:
            raise web.FieldError("point", f"{point.place} is in the job. Correct it under Review.")
    if not row.keys() & {"impacts", "transit_us", "vp_m_s"}:
        raise web.FieldError("impacts", "Type a rebound reading, a transit time or a velocity.")
    if "transit_us" in row and "path_mm" not in row:
        raise web.FieldError("path_mm", "A transit time needs its path length.")
    if "impacts" not in row:
        row.pop("direction_deg", None)
    elif len(row["impacts"].split()) == 1:
        row["rn"] = row.pop("impacts")
    else:
        _refuse_short_series(len(row["impacts"].split()), job.terms.test_standard)
    if not jobs.add_tables(job.path, pd.DataFrame([row], index=[""])).result:
        raise web.FieldError(
            "point",
            "This very row was typed before, and then excluded or corrected. Change that one under "
            "Review, or add a remark here to make this a new point.",
        )


@web.action
def paste() -> str:
    """Rows without headings take those of the typing grid, from the cell that they went into."""
    path, text = web.scratch_file("Pasted rows.tsv"), request.form["text"].replace("\r\n", "\n")
    path.write_text(text, encoding="utf-8")
    if not _has_headings(path, text):
        names = TYPED[TYPED.index(request.form.get("column") or "element") :]
        rows = _under_headings(text, names, current_job().terms.units)
        rows.to_csv(path, sep="\t", index=False)
    return dropped.address(path, "survey")


@web.action
def exclude_source() -> None:
    """The way back from a wrong file, as nothing is ever removed from a job."""
    job, reason = current_job(), request.form["reason"].strip()
    if ids := _sources(job).get(request.args["source"]):
        amend(job.path, Selection(ids=ids), {"excluded": reason}, reason)


@web.view
def template() -> Response:
    path = web.scratch_file("Field sheet.xlsx")
    terms = current_job().terms
    write_template(path, terms.units.value, terms.test_standard or None)
    return web.download(path.read_bytes(), path.name)


def _refuse_short_series(count: int, standard: str) -> None:
    """Alone in its table, a short series would be reduced by another standard's laxer rule."""
    least = MIN_IMPACTS[STANDARDS[standard][0]] if standard else min(MIN_IMPACTS.values())
    if count < least:
        message = f"This job's series need {least} impacts, not {count}. Type all, or their mean."
        raise web.FieldError("impacts", message)


def _newest(job: OpenJob, from_the_meter: bool) -> list[PointFinding]:
    points = list(job.points.values())
    if from_the_meter:
        entries = sorted(job.stored.entries, key=lambda entry: entry.record.time or 0)
        points = [job.points[entry.id] for entry in entries if entry.id in job.points]
    return points[: -NEWEST - 1 : -1]


def _sources(job: OpenJob) -> dict[str, list[str]]:
    """The ids of the points that are not excluded, by the name of what brought them."""
    found = defaultdict(list)
    for point_id, each in job.points.items():
        if not each.point.excluded:
            source = job.stored.items[point_id].meter
            name = job.stored.sheet_names.get(source, f"Meter {source}")
            found[SOURCE_WORDS.get(name, name)].append(point_id)
    return found


def _has_headings(path: Path, text: str) -> bool:
    """A row with numbers is readings, though its element, as "V1" or "Beam", could be a heading."""
    cells = text.strip().partition("\n")[0].split("\t")
    numbers = [each[0] for cell in cells if (each := parse_number(cell).meanings())]
    numbers_the_impacts = numbers[:3] == [1, 2, 3]
    if numbers and not numbers_the_impacts:
        return False
    with suppress(SonrebError):
        return any(column.name for column in describe_columns(Source(path)).result.columns)
    return False


def _under_headings(text: str, names: tuple[str, ...], units: Units) -> pd.DataFrame:
    try:
        lines = list(csv.reader(io.StringIO(text), delimiter="\t"))
    except csv.Error as error:
        raise SonrebError(f"What was pasted is not rows of cells: {error}.") from error
    columns = enumerate(zip_longest(*lines, fillvalue=""))
    rows = pd.DataFrame(
        {names[n] if n < len(names) else f"column {n + 1}": cells for n, cells in columns}
    )
    if "impacts" in rows:
        # As in a typed row, one number is the mean and several are the series.
        is_series = rows["impacts"].str.contains(r"\S\s+\S")
        if is_series.any():
            rows["rn"] = rows["impacts"].mask(is_series, "")
            rows["impacts"] = rows["impacts"].where(is_series, "")
        else:
            rows = rows.rename(columns={"impacts": "rn"})
    with_units = {
        "vp_m_s": f"velocity ({measures.velocity(units).unit})",
        "path_mm": FIELDS["path_mm"].title(units),
    }
    return rows.rename(columns=with_units)
