"""What each estimator takes, and the steps that readings are rounded to."""

import numpy as np

from sonreb.formats.quantities import INGREDIENT_COLUMNS

# Stored models take their inputs in this order.
MIX_PROPORTIONS = INGREDIENT_COLUMNS
INPUTS: dict[str, tuple[str, ...]] = {
    "combined": ("rn", "vp_m_s"),
    "rebound": ("rn",),
    "upv": ("vp_m_s",),
    "combined_q": ("q", "vp_m_s"),
    "rebound_q": ("q",),
    "mix": (*MIX_PROPORTIONS, "age_days"),
}
# A table keeps a Q value under `rn`, with a flag. No formula converts it, so it has its own curves.
Q_ESTIMATORS = {"combined": "combined_q", "rebound": "rebound_q"}
MOST_FURTHER_INPUTS = 20
STEPS_PER_UNIT = {"rn": 10, "q": 10, "vp_m_s": 1}
UNITS = {
    "rn": "R units (a level impact)",
    "q": "Q units",
    "vp_m_s": "m/s",
    **dict.fromkeys(MIX_PROPORTIONS, "kg/m3"),
    "age_days": "days",
}


def of_r_hammer(estimator: str) -> str:
    """The estimator that takes a rebound number where this one takes a Q value."""
    return estimator.removesuffix("_q")


def whole_steps(column: str, values: np.ndarray | float) -> np.ndarray:
    """Readings in the meter's steps (0.1 rn, 1 m/s), rounded half up. NaN stays NaN."""
    # The nudge keeps a typed tie such as 38.15 from falling short in binary.
    return np.floor(np.asarray(values, dtype=float) * STEPS_PER_UNIT[column] + (0.5 + 1e-9))


def rounded(column: str, values: np.ndarray | float) -> np.ndarray:
    """An input as a model sees it: readings in the meter's steps, anything else as it is."""
    if column not in STEPS_PER_UNIT:
        return np.asarray(values, dtype=float)
    return whole_steps(column, values) / STEPS_PER_UNIT[column]
