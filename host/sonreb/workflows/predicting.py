"""Estimating strength for each row of a table."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sonreb.files import PathLike
from sonreb.models.loading import load_model
from sonreb.models.model import Model
from sonreb.notices import workflow
from sonreb_meter.choices import SET_BY_STANDARD, STANDARDS

# One typed reading is answered without pandas, whose import takes longer than all the rest.
if TYPE_CHECKING:
    import pandas as pd


def classes_and_bands(
    standard: str | None, grades: str | None, bands: str | None
) -> tuple[str, str]:
    """Those that are given, and otherwise the standard's."""
    usual = dict(zip(SET_BY_STANDARD, STANDARDS[standard or "paper"], strict=True))
    return grades or str(usual["grades"]), bands or str(usual["bands"])


@workflow
def predict(
    table: pd.DataFrame | PathLike,
    model: Model | None = None,
    *,
    basis: str | None = None,
    standard: str | None = None,
    grades: str | None = None,
    bands: str | None = None,
) -> pd.DataFrame:
    """The table's rows, in order, with estimate, interval, class, quality and flags."""
    from sonreb.formats.canonical import canonical
    from sonreb.models.table_prediction import predict_table

    model = model or load_model()
    rows = canonical(
        table, basis=basis, role="readings", standard=standard, taken=lambda _: model.columns
    )
    return predict_table(model, rows, *classes_and_bands(standard, grades, bands))
