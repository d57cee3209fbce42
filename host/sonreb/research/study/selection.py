"""Which rows and inputs of a table are compared, and how its rows are grouped."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sonreb.errors import SonrebError
from sonreb.models.inputs import INPUTS, Q_ESTIMATORS
from sonreb.research.training.examples import (
    FEWEST_ROWS,
    Examples,
    examples,
    missing_columns,
    numbered,
    trainable,
    with_groups_named,
    with_one_strength,
)
from sonreb.research.training.further import further_inputs

# Support vector regression takes time in the square of the rows.
MOST_ROWS = 20_000


def select_rows(
    table: pd.DataFrame,
    basis: str | None,
    asked: str | None,
    also: Sequence[str],
    group: str | None,
) -> tuple[Examples, list[str]]:
    """The rows that every model is scored on, and what was left out."""
    if len(table) > MOST_ROWS:
        raise SonrebError(
            f"The table has {len(table):,} rows, and compare takes {MOST_ROWS:,}. Compare on a "
            "part of it, then train on the whole."
        )
    table = with_one_strength(table, basis)
    group = group and _column_called(table, group)
    table = with_groups_named(table, group or "study")
    estimator, data = _chosen(table, asked, further_inputs(table, also))
    if not np.ptp(data.y_mpa):
        raise SonrebError("Every row has the same strength, so there is nothing to compare.")
    if not np.ptp(data.x, axis=0).any():
        raise SonrebError("Every row has the same inputs, so there is nothing to compare.")
    notes = []
    if missing := len(table) - len(data.y_mpa):
        why = (
            "repeated, incomplete or of another material"
            if estimator == "mix"
            else "incomplete, flagged or excluded"
        )
        notes.append(f"{missing:,} of {len(table):,} rows are left out: {why}.")
    if not asked and estimator in ("rebound", "upv") and set(INPUTS["combined"]) <= set(table):
        notes.append(f"Most rows lack a reading, so {INPUTS[estimator][0]} alone is compared.")
    return _grouped_by(data, group) if group else data, notes


def _chosen(
    table: pd.DataFrame, estimator: str | None, further: Sequence[str]
) -> tuple[str, Examples]:
    """Both readings, unless that would lose more than half of the rows that one alone gives."""
    if estimator is None:
        choices = {
            name: examples(table, name, further=further) for name in trainable(table, further)
        }
        fullest = max(choices, key=lambda name: len(choices[name].y_mpa))
        for name in ("combined", "combined_q"):
            if name in choices and 2 * len(choices[name].y_mpa) >= len(choices[fullest].y_mpa):
                return name, choices[name]
        return fullest, choices[fullest]
    if estimator not in INPUTS:
        raise SonrebError(f"Choose the inputs from {', '.join(INPUTS)}, not {estimator!r}.")
    if missing := missing_columns(table, estimator):
        raise SonrebError(f"The {estimator} inputs need {', '.join(missing)}: add that column.")
    of_each_hammer = dict.fromkeys((estimator, Q_ESTIMATORS.get(estimator, estimator)))
    choices = {name: examples(table, name, further=further) for name in of_each_hammer}
    data = max(choices.values(), key=lambda each: len(each.y_mpa))
    if len(data.y_mpa) < FEWEST_ROWS:
        raise SonrebError(
            f"Only {len(data.y_mpa)} rows have the {estimator} inputs and a measured strength, "
            f"and fitting needs {FEWEST_ROWS}."
        )
    return estimator, data


def asked_for(table: pd.DataFrame, also: Sequence[str], group: str | None) -> list[str]:
    """The columns that the user has named."""
    return [*further_inputs(table, also), *([_column_called(table, group)] if group else [])]


def _column_called(table: pd.DataFrame, group: str) -> str:
    columns = {str(column).strip().casefold(): column for column in table.columns}
    column = columns.get(group.strip().casefold())
    if column is None:
        known = ", ".join(map(str, table.columns[:20]))
        raise SonrebError(f"There is no column {group!r} to group by. The columns are {known}.")
    return column


def _grouped_by(data: Examples, column: str) -> Examples:
    groups, names = numbered(data.rows[column])
    if len(names) < 2:
        raise SonrebError(f"Every row has the same {column}, so no group can be held out.")
    return replace(data, groups=groups, grouped_by=str(column), group_names=names)
