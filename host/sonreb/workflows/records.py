"""Listing what a job file holds."""

from collections import defaultdict

import pandas as pd

from sonreb.assessment.terms import terms_for
from sonreb.files import PathLike
from sonreb.formats import report_tables
from sonreb.formats.job_tables import RESULTS, cores_table, records_table
from sonreb.formats.modulus import add_dynamic_modulus
from sonreb.formats.problems import remove_flag
from sonreb.models.loading import load_model
from sonreb.models.model import Model
from sonreb.models.table_prediction import predict_table
from sonreb.notices import workflow
from sonreb.survey.job import Job, read_job
from sonreb_meter.rules.flags import BELOW_CLASSES
from sonreb_meter.rules.record import POINT

OTHER_TABLES = {
    "cores": cores_table,
    "regions": report_tables.regions,
    "anvil-checks": report_tables.anvil_checks,
    "crack-depths": report_tables.crack_depths,
    "amendments": report_tables.amendments,
    "details": report_tables.details,
}


@workflow
def list_records(
    path: PathLike,
    show: str = "points",
    *,
    model: Model | None = None,
    superseded: bool = False,
    density: float | None = None,
    poisson: float | None = None,
) -> pd.DataFrame:
    """One of the job's tables, with amendments applied.

    Results are the meter's own unless `model` is given. Where there are none, or an amendment has
    overtaken them, they are the general model's, and the `model` column says so.
    """
    job = read_job(path)
    if show != "points":
        return OTHER_TABLES[show](job)
    table = records_table(job, superseded)
    _evaluate(table, job, model)
    add_dynamic_modulus(table, density, poisson)
    return table


def _evaluate(table: pd.DataFrame, job: Job, model: Model | None) -> None:
    """Give rows their results, in the classes, if any, and bands that each was measured under."""
    stale = table if model else table[table["model"] == ""]
    if stale.empty:
        return
    model, terms = model or load_model(), terms_for(job.settings, {}, [])
    alike = defaultdict(list)
    measured_under = stale.reindex(columns=["grades", "bands"], fill_value="").astype(object)
    for row, grades, bands in measured_under.fillna("").itertuples():
        alike[grades or terms.grades, bands or terms.bands].append(row)
    for (grades, bands), rows in alike.items():
        results = predict_table(model, table.loc[rows], grades, bands)
        for name in RESULTS:
            table.loc[rows, name] = results[name]
        table.loc[rows, "model"] = model.id
    without = {(one.meter, one.seq) for one in job.of_kind(POINT, True) if not one.record.grades}
    classless = pd.MultiIndex.from_frame(table[["meter", "seq"]]).isin(without)
    table.loc[classless, "grade"] = ""
    remove_flag(table, classless, BELOW_CLASSES)
