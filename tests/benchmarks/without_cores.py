"""The general model on each study that it has not seen, beside a plain power law.

The power law is fitted to the logarithms of all the other studies' rows, and its interval is from
the 5% and 95% quantiles of its errors there.
"""

import numpy as np
import pandas as pd

from sonreb.models.inputs import INPUTS
from sonreb.research.learners.lesson import Manner
from sonreb.research.training.examples import examples
from sonreb.research.training.train import allowance
from sonreb.research.training.validation import fit_and_validate

NOUNS = {"combined": "Both readings", "rebound": "Rebound alone", "upv": "Velocity alone"}
WEAK_RN = 30


def power_law(others, inputs, x):
    others = others.dropna(subset=inputs)
    design, asked = (np.c_[np.ones(len(rows)), np.log(rows)] for rows in (others[inputs], x))
    logs = np.log(others["fc_cyl_mpa"])
    fitted = np.linalg.lstsq(design, logs)[0]
    ends = np.quantile(logs - design @ fitted, [0.05, 0.95])
    return [np.exp(asked @ fitted + step) for step in (0, *ends)]


def of_specimens(others, name, reference):
    """What `train` makes of cast specimens alone, before and after it allows for structures."""
    data = examples(others[~others["in_situ"]], name)
    own, _ = fit_and_validate("sonreb", data, Manner(), lambda estimator: estimator)
    return own, allowance(data, name, "structures", lambda: reference)(own)


def held_out(studies):
    """A row for each reading, method and measured strength."""
    for study in studies.table["study"].unique():
        rows, model = studies.rows(study), studies.model_without(study)
        others = studies.table[studies.table["study"] != study]
        for name in ("combined", "rebound", "upv"):
            if not set(inputs := list(INPUTS[name])) <= set(rows):
                continue
            x = rows[inputs].to_numpy(float)
            results = {
                "sonreb": model.estimators[name].evaluate(x),
                "Power law": power_law(others, inputs, x),
            }
            if rows["in_situ"].any():
                own, widened = of_specimens(others, name, model)
                results["Its own errors alone"] = own.evaluate(x)
                results["As sonreb trains it"] = widened.evaluate(x)
            measured_mpa = rows["fc_cyl_mpa"]
            for method, (estimate_mpa, lower_mpa, upper_mpa) in results.items():
                yield rows.assign(
                    readings=NOUNS[name],
                    method=method,
                    error=estimate_mpa - measured_mpa,
                    square=(estimate_mpa - measured_mpa) ** 2,
                    below=100 * (measured_mpa < lower_mpa),
                    covered=100 * measured_mpa.between(lower_mpa, upper_mpa),
                )


def scores(rows):
    by_study = rows.groupby("study")[["error", "square", "below", "covered"]].mean()
    return pd.Series(
        {
            "Studies": len(by_study),
            "RMSE, rows": rows["square"].mean() ** 0.5,
            "RMSE, studies": (by_study["square"] ** 0.5).mean(),
            "Bias, rows": rows["error"].mean(),
            "Bias, studies": by_study["error"].mean(),
            "Covered %, studies": by_study["covered"].mean(),
            "Below %, studies": by_study["below"].mean(),
            "Below %, rows": rows["below"].mean(),
        }
    )


def tables(studies):
    rows = pd.concat(held_out(studies), ignore_index=True)
    general, in_situ = rows["method"].isin(["sonreb", "Power law"]), rows["in_situ"]
    weak = (rows["readings"] == NOUNS["rebound"]) & (rows["rn"] <= WEAK_RN)
    for title, chosen in (
        ("Without cores, MPa: all studies", general),
        ("Without cores: structures", general & in_situ),
        (f"Without cores: structures that read {WEAK_RN} or less", general & in_situ & weak),
        ("Trained on cast specimens, used on structures", ~general & in_situ),
    ):
        yield title, rows[chosen].groupby(["readings", "method"], sort=False).apply(scores)
