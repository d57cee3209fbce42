"""`sonreb.train`: a table of readings or mixes with measured strengths in, a model out."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sonreb.errors import SonrebError
from sonreb.files import PathLike
from sonreb.formats.canonical import canonical
from sonreb.models.calibration.prior import learn_prior
from sonreb.models.formulas import typical_margins
from sonreb.models.inputs import INPUTS
from sonreb.models.interval import FEW_GROUPS, stretched, with_interval
from sonreb.models.loading import load_model
from sonreb.models.model import Estimator, Model
from sonreb.notices import note as say
from sonreb.notices import warn
from sonreb.research.learners.candidates import Candidate, find_candidate
from sonreb.research.learners.kinds import FIT, NOT_EXPORTABLE, OWN
from sonreb.research.learners.lesson import Manner
from sonreb.research.training.examples import (
    Examples,
    examples,
    trainable,
    with_groups_named,
    with_one_strength,
)
from sonreb.research.training.folds import checked_seed
from sonreb.research.training.further import further_inputs, note_unused
from sonreb.research.training.validation import fit_and_validate
from sonreb_meter.rules.grading import factor

# What a model may be for -> the built-in model whose interval it starts from.
SPECIMENS = {"structures": "general", "laboratory": "laboratory"}
# With fewer studies than this, a table's own errors do not show how far concretes differ.
ENOUGH_STUDIES = 8


def train(
    table: pd.DataFrame | PathLike,
    *,
    basis: str | None = None,
    kind: Any = None,
    name: str = "trained",
    note: str = "",
    also: Sequence[str] = (),
    specimens: str = "structures",
    seed: int = 0,
    tune: bool = False,
) -> Model:
    """Fit an estimator for each set of inputs in the table. Its scores are in the model's `card`.

    `kind` is another learner's name, a formula, or a scikit-learn regressor. `also` names further
    input columns. `specimens="laboratory"` learns from, and is for, cast specimens alone. `tune`
    chooses the learner's settings inside each fold. `note` is kept in the card.
    """
    candidate = find_candidate(OWN if kind is None or kind == "" else kind)
    if candidate.name in NOT_EXPORTABLE:
        raise SonrebError(
            f"{NOT_EXPORTABLE[candidate.name]} cannot be exported, so it can only be compared. "
            "The nearest kind that can is gradient-boosting."
        )
    frame = canonical(table, basis=basis, role="study", taken=lambda t: further_inputs(t, also))
    frame = with_one_strength(_of_specimens(with_groups_named(frame), specimens), basis)
    further = further_inputs(frame, also)
    data = {which: examples(frame, which, further=further) for which in trainable(frame, further)}
    data = _suited(data, candidate)
    first = next(iter(data.values()))
    _warn_about(first, len(frame))
    note_unused(frame, first.inputs)
    manner = Manner({candidate.name: candidate.source}, checked_seed(seed), tune, for_meter=True)
    estimators, scores = {}, {}
    for which, rows in data.items():
        say(f"Fitting and validating {which} on {len(rows.y_mpa)} rows")
        widen = allowance(rows, which, specimens, lambda: load_model(SPECIMENS[specimens]))
        estimators[which], scores[which] = fit_and_validate(candidate.name, rows, manner, widen)
    card: dict[str, Any] = {"kind": candidate.name, "note": note, "scores": scores}
    by_study = {which: rows for which, rows in data.items() if rows.grouped_by == "study"}
    if by_study:
        card["studies"] = sorted(
            {study for rows in by_study.values() for study in rows.group_names}
        )
    return Model(name, first.basis, estimators, card, _prior(by_study))


def allowance(
    data: Examples, estimator: str, specimens: str, reference: Callable[[], Model]
) -> Callable[[Estimator], Estimator]:
    """What widens an interval to the reference's, where the table holds too few concretes."""
    studies = data.groups if data.grouped_by == "study" else np.zeros(len(data.groups))
    alike = studies[data.in_situ] if specimens == "structures" else studies
    if estimator == "mix" or len(np.unique(alike)) >= ENOUGH_STUDIES:
        return lambda fitted: fitted
    noun = "structures (in_situ)" if specimens == "structures" else "cast specimens"
    model, upward = reference(), len(np.unique(studies)) < ENOUGH_STUDIES
    say(
        f"The table has fewer than {ENOUGH_STUDIES} studies of {noun}, so the interval of "
        f"{estimator} is widened to allow for others."
    )

    def widen(fitted: Estimator) -> Estimator:
        # No built-in model takes Q values, so those get the margins of a published formula.
        other = model.estimators.get(estimator)
        if other is None:
            other = with_interval(fitted.estimate, typical_margins(estimator), {})
            return stretched(fitted, other, 1, upward)
        return stretched(fitted, other, factor(model.basis, data.basis), upward)

    return widen


def _of_specimens(frame: pd.DataFrame, specimens: str) -> pd.DataFrame:
    if specimens not in SPECIMENS:
        raise SonrebError(f"A model is for {' or '.join(SPECIMENS)}, not {specimens!r}.")
    if specimens == "structures" or "in_situ" not in frame:
        return frame
    return frame[~frame["in_situ"].eq(True).to_numpy(bool, na_value=False)]


def _suited(data: dict[str, Examples], candidate: Candidate) -> dict[str, Examples]:
    """The estimators that the candidate can be fitted for. A formula to fit takes the fullest."""
    suited = {which: rows for which, rows in data.items() if candidate.suits(rows.inputs)}
    if not suited or candidate.name.startswith(FIT):
        fullest = max(data, key=lambda which: len(data[which].inputs))
        candidate.require(data[fullest].inputs)
        return {fullest: data[fullest]}
    return suited


def _prior(by_study: dict[str, Examples]) -> dict[str, Any] | None:
    """Each estimator's prior, from the rows that it could use."""
    learned = {
        which: learn_prior(
            INPUTS[which],
            data.x[:, : len(INPUTS[which])],
            data.y_mpa * factor(data.basis, "cylinder"),
            data.groups,
        )
        for which, data in by_study.items()
    }
    return {which: prior for which, prior in learned.items() if prior} or None


def _warn_about(data: Examples, rows_in_table: int) -> None:
    """Refuse what cannot be learned from, and say where the scores will mislead."""
    if data.y_mpa.min() == data.y_mpa.max():
        raise SonrebError("Every row has the same strength, so there is nothing to learn from.")
    if missing := rows_in_table - len(data.y_mpa):
        why = (
            "repeated, incomplete or of another material"
            if data.grouped_by == "mix"
            else "incomplete or set aside"
        )
        warn(f"Left out {missing} of {rows_in_table} rows: {why}.")
    if data.grouped_by == "row":
        warn(
            "The table names no two studies, elements or mixes, so only random rows could be held "
            "out. That score flatters."
        )
    elif data.grouped_by == "element":
        warn(
            "Whole elements were held out, as the table names no two studies. The score holds for "
            "this concrete, and flatters for any other."
        )
    elif data.grouped_by == "mix" and data.laboratories is None:
        say(
            "The interval holds for mixes of these materials. For other laboratories' it must be "
            "sized on several, named in a study column."
        )
    if data.grouped_by in ("study", "mix") and len(data.group_names) < FEW_GROUPS:
        warn(f"Only {len(data.group_names)} groups could be held out, so the score is rough.")
