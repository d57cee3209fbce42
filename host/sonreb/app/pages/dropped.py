"""A file that was dropped in, before it joins the job: what its columns or its tests mean."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from flask import request

from sonreb.app import web
from sonreb.app.fields import typed_fields
from sonreb.app.open_job import current_job, job_page
from sonreb.errors import SonrebError
from sonreb.formats.names import SCALE
from sonreb.formats.quantities import QUANTITIES, STRENGTH_COLUMNS
from sonreb.formats.source import IGNORE, Source
from sonreb.models.loading import load_model
from sonreb.notices import Outcome, silenced
from sonreb.reports.content.words import capital
from sonreb.survey.job_file import is_job_file
from sonreb.workflows import jobs
from sonreb.workflows.columns import (
    NAMES,
    SCALE_MEANING,
    ColumnMeaning,
    Description,
    describe_columns,
)
from sonreb.workflows.importing.decoding import is_upload
from sonreb.workflows.importing.importer import import_tests

PREVIEW_BYTES = 1500
# The names after these are for mix designs.
OFFERED = [IGNORE, *list(NAMES)[list(NAMES).index("job") : list(NAMES).index("cement")]]


def address(path: Path, role: str, view: str = "dropped") -> str:
    return web.at(view, file=path.parent.name, role=role)


@web.action
def receive() -> str:
    path, *others = web.uploads()
    if others:
        raise web.FieldError("file", "Add one file at a time, so that you can check each.")
    if is_job_file(path):
        raise web.FieldError("file", "That is a job file. Open it from “All jobs”.")
    role = request.args["role"]
    with path.open("rb") as file:
        is_tests = role == "survey" and is_upload(file.read(2**16))
    return address(path, role, "dropped.instrument" if is_tests else "dropped")


@web.view
def show() -> str:
    job, path, role = current_job(), _file(), request.args["role"]
    context: dict[str, object] = {"name": path.name, "role": role}
    try:
        outcome = _described(_source(request.args))
        context |= {"table": outcome.result, "said": outcome.notices}
    except SonrebError as error:
        context["problem"] = web.plain(str(error))
    return job_page(
        "columns.html",
        job,
        offered=_offered,
        shown=_shown,
        meaning=_meaning,
        quantities=QUANTITIES,
        **context,
    )


@web.action
def add() -> str:
    source, is_cores = _source(request.args), request.args["role"] == "cores"
    jobs.add_tables(web.job_path(), None if is_cores else source, source if is_cores else None)
    return web.at("cores" if is_cores else "review")


@web.view
def instrument() -> str:
    path = _file()
    with path.open("rb") as file:
        start = file.read(PREVIEW_BYTES).decode("ascii", "replace")
    preview = "".join(c if c.isprintable() or c == "\n" else " " for c in start)
    return job_page("instrument.html", current_job(), name=path.name, preview=preview)


@web.action
def add_tests() -> str:
    job = current_job()
    if (line := request.form.get("line")) not in ("hammer", "upv"):
        raise web.FieldError("line", "Say which instrument the file is from.")
    changes = {
        name: text for name, text in typed_fields(request.form, job.terms.units).items() if text
    }
    if job.terms.test_standard:
        changes["standard"] = job.terms.test_standard
    import_tests(job.path, {line: str(_file())}, changes, load_model())
    return web.at("review")


def _meaning(answer: str) -> str:
    """An answer may end in a unit, as in "fc_mpa (psi)"."""
    name, _, unit = answer.partition(" ")
    meaning = SCALE_MEANING if name == SCALE else NAMES.get(name, name)
    return f"{capital(meaning)} {unit}".strip()


def _shown(column: ColumnMeaning) -> str:
    """The name that the page has chosen for a column. It is blank for one that is asked about."""
    return "" if column.question else "q" if column.unit == "Q" else column.name or IGNORE


def _offered(column: ColumnMeaning) -> list[str]:
    if column.header == SCALE:
        return [IGNORE, SCALE]
    return list(dict.fromkeys([*OFFERED, column.name or IGNORE]))


def _file() -> Path:
    for folder in web.desk().scratch.iterdir():
        if folder.name == request.args["file"]:
            return next(folder.iterdir())
    raise SonrebError("That file is no longer waiting to be added. Drop it in again.")


def _described(source: Source) -> Outcome[Description]:
    standard = current_job().terms.test_standard or None
    return describe_columns(source, request.args["role"], standard)


def _source(answers: Mapping[str, str]) -> Source:
    """The file with the user's answers, which the address holds as "name:HEADER", "unit:HEADER".

    A name that is given outranks the other columns and silences questions. So an answer counts
    only if it differs from what the page would show without it.
    """
    # One answer may do away with a column that a title added, and that has an answer itself.
    source = Source(_file(), sheet=answers.get("sheet") or None, typed=False)
    while any(key.startswith("name:") for key in answers):
        with silenced():
            changes = _changes(_described(source).result.columns, answers)
        if changes.keys() <= source.columns.keys():
            break
        source = replace(source, columns={**changes, **source.columns})
    return source


def _changes(columns: list[ColumnMeaning], answers: Mapping[str, str]) -> dict[str, str]:
    changes = {}
    for column in columns:
        name = answers.get(f"name:{column.header}", "")
        unit = answers.get(f"unit:{column.header}")
        fits = unit and name in QUANTITIES and unit in QUANTITIES[name].units
        if name not in ("", _shown(column), SCALE):
            changes[column.header] = f"{name} ({unit})" if fits else name
        elif fits and unit != column.unit:
            changes[column.header] = f"{name} ({unit})"
            # A new unit must not put out the rest of a series, or the other strengths.
            kin = STRENGTH_COLUMNS if name in STRENGTH_COLUMNS else (name,)
            for each in (each for each in columns if each.name in kin):
                changes.setdefault(each.header, f"{each.name} ({each.unit})")
    return changes
