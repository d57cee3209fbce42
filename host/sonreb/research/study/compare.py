"""`sonreb.compare`: formulas and learners side by side on one table."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel
from rich.console import Console
from rich.progress import track

from sonreb.errors import SonrebError
from sonreb.files import PathLike, refuse_overwriting
from sonreb.formats.canonical import canonical
from sonreb.formats.problems import has_flag
from sonreb.models.prediction import carbonation_factors
from sonreb.notices import note, warn
from sonreb.reports.plotting import figure_format
from sonreb.research.learners.candidates import PUBLISHED, Candidate, candidates
from sonreb.research.learners.lesson import Lesson, Manner
from sonreb.research.study.report import OUTPUTS, write_report
from sonreb.research.study.results import Study
from sonreb.research.study.selection import asked_for, select_rows
from sonreb.research.study.shap import shap_values_mpa
from sonreb.research.study.trials import Trials, plan_folds, run_trials
from sonreb.research.training.folds import checked_seed
from sonreb.research.training.further import note_unused
from sonreb_meter.rules.flags import BAD_CARBONATION

FOLDS = range(2, 21)


def compare(
    table: pd.DataFrame | PathLike,
    out: PathLike | None = None,
    *,
    basis: str | None = None,
    inputs: str | None = None,
    also: Sequence[str] = (),
    models: Sequence[Any] = (),
    add: Sequence[Any] | Mapping[str, Any] = (),
    group: str | None = None,
    folds: int = 5,
    seed: int = 0,
    tune: bool = False,
    figures: str = "png",
    jobs: int | None = None,
) -> Study:
    """Score every model four ways; the result's `metrics` is a DataFrame, the best model first.

    With `out`, write the report, tables and figures to that folder. `inputs` is "combined",
    "rebound", "upv" or "mix", and `also` names further input columns. `models` are compared in
    place of the usual ones, and those in `add` beside them: names, formulas or scikit-learn
    regressors. `group` names the column whose groups are held out. `tune` chooses the learners'
    settings inside each fold. `jobs` is the number of processes; by default, one for each core.
    """
    path = None if isinstance(table, pd.DataFrame) else Path(table)
    if folds not in FOLDS:
        raise SonrebError(f"Choose {FOLDS[0]} to {FOLDS[-1]} folds, not {folds}.")
    figure_format(f"figure.{figures}")
    for name in OUTPUTS if out else ():
        refuse_overwriting(Path(out or "", name), [path])
    frame = canonical(table, basis=basis, role="study", taken=lambda t: asked_for(t, also, group))
    data, notes = select_rows(frame, basis, inputs, also, group)
    entrants, left_out = candidates(data.inputs, _listed(models), _listed(add))
    sources = {name: entrant.source for name, entrant in entrants.items()}
    manner = Manner(sources, checked_seed(seed), tune)
    if out:
        _make_folder(Path(out))
    for sentence in notes + left_out:
        warn(sentence)
    left_out += note_unused(data.rows, (*data.inputs, data.grouped_by))

    run = partial(_run, jobs or -1)
    trials = run_trials(Lesson.of(data, manner), list(entrants), plan_folds(data, folds, seed), run)
    _allow_for_carbonation(trials, entrants, data.rows)
    shap_mpa = shap_values_mpa(data.x, data.y_mpa, seed)
    study = Study(data, manner, entrants, trials, shap_mpa, notes + left_out)
    if out:
        write_report(study, Path(out), path.name if path else "the table", figures, run)
    return study


def _allow_for_carbonation(
    trials: Trials, entrants: Mapping[str, Candidate], rows: pd.DataFrame
) -> None:
    """A published formula is scored with its carbonation term, as it would be used."""
    if "carbonation_mm" not in rows:
        return
    depths_mm = rows["carbonation_mm"].mask(has_flag(rows, BAD_CARBONATION), np.inf).to_numpy(float)
    for name, entrant in entrants.items():
        if entrant.family == PUBLISHED and (per_mm := entrant.source.carbonation_per_mm):
            kept = carbonation_factors(per_mm, depths_mm)
            for estimates_mpa in trials.estimates.values():
                estimates_mpa[name] *= kept
            term = f" * 10^(-{per_mm:g} * min(carbonation_mm, 6))"
            fit = trials.fits[name]
            trials.fits[name] = fit._replace(equation=fit.equation + term)


def _listed(wanted: Any) -> Any:
    return wanted if isinstance(wanted, list | tuple | Mapping) else [wanted]


def _make_folder(folder: Path) -> None:
    """Before the long work, so that a bad path costs no time."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SonrebError(f"Cannot write to {folder}: {error.strerror}.") from error


def _run(jobs: int, tasks: Sequence[Any], description: str) -> Iterable[Any]:
    results = Parallel(jobs, return_as="generator")(tasks)
    console = Console(stderr=True)
    if console.is_terminal:
        return track(results, description, len(tasks), console=console)
    note(description)
    return results
