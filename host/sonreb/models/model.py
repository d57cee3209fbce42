"""A strength model: an estimator for each set of inputs, and what is known about it."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

import sonreb_codegen
from sonreb.files import PathLike, write_whole
from sonreb.models.inputs import INPUTS
from sonreb_meter.rules.quality import DEFAULT_EDITION
from sonreb_meter.rules.strength import MAX_STRENGTH_MPA

if TYPE_CHECKING:
    import pandas as pd
    from m2cgen.ast import Expr

Range = tuple[float, float]


def limited(strength_mpa: np.ndarray) -> np.ndarray:
    """Strengths held between 0 and the most that the meter shows. NaN becomes 0."""
    return np.fmin(np.fmax(strength_mpa, 0), MAX_STRENGTH_MPA)


@dataclass(frozen=True, eq=False)
class Estimator:
    """Strength and its 90% interval in MPa, as expressions of `inputs` in that order.

    It answers for inputs within `ranges` and estimates within `strength_range_mpa`. A mix's
    proportions must also add up to a mass within `mass_range_kg_m3`.
    """

    inputs: tuple[str, ...]
    estimate: Expr = field(repr=False)
    lower: Expr = field(repr=False)
    upper: Expr = field(repr=False)
    ranges: dict[str, Range]
    strength_range_mpa: Range = (0.1, MAX_STRENGTH_MPA - 0.1)
    mass_range_kg_m3: Range | None = None

    @property
    def outputs(self) -> dict[str, Expr]:
        return {"estimate": self.estimate, "lower": self.lower, "upper": self.upper}

    def evaluate(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Estimate, lower and upper end for each row of `x`, limited as on the meter."""
        with np.errstate(all="ignore"):
            results = sonreb_codegen.evaluate(list(self.outputs.values()), np.asarray(x, float))
        estimate, lower, upper = map(limited, results)
        return estimate, lower, upper


@dataclass(frozen=True)
class Calibration:
    """The cores behind a site model, and where it holds. Blank text ties it to nothing."""

    cores: int
    job: str
    region: str
    arrangement: str
    details: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Model:
    """What `load_model`, `train` and `calibrate` return."""

    name: str
    basis: str
    estimators: dict[str, Estimator] = field(repr=False)
    card: dict[str, Any] = field(repr=False)
    prior: dict[str, Any] | None = field(default=None, repr=False)
    calibration: Calibration | None = field(default=None, repr=False)
    carbonation_per_mm: float = field(default=0.0, repr=False)  # see strength.carbonation_factor

    @cached_property
    def id(self) -> str:
        """A hash of everything that the model's file holds."""
        from sonreb.models.model_file import model_id

        return model_id(self)

    @property
    def further_inputs(self) -> tuple[str, ...]:
        """The columns that it was trained to take besides readings or a mix design."""
        further = (each.inputs[len(INPUTS[name]) :] for name, each in self.estimators.items())
        return tuple(dict.fromkeys(column for columns in further for column in columns))

    @property
    def columns(self) -> tuple[str, ...]:
        """The numeric columns of a table that bear on its results."""
        usual = INPUTS["mix" if "mix" in self.estimators else "combined"]
        carbonation = ("carbonation_mm",) if self.carbonation_per_mm else ()
        return (*usual, *carbonation, *self.further_inputs)

    @property
    def belongs_to(self) -> tuple[int, str, str, str]:
        """Cores, job, region and arrangement, as the firmware's `strength.cautions` takes them."""
        site = self.calibration
        return (site.cores, site.job, site.region, site.arrangement) if site else (0, "", "", "")

    def predict(
        self,
        readings: pd.DataFrame | PathLike,
        grades: str = "en206",
        quality_bands: str = DEFAULT_EDITION,
    ) -> pd.DataFrame:
        """The table's rows, in order, plus estimate, interval, class, quality and flags."""
        from sonreb.formats.canonical import canonical
        from sonreb.models.table_prediction import predict_table

        rows = canonical(readings, role="readings", taken=lambda _: self.columns)
        return predict_table(self, rows, grades, quality_bands)

    def save(self, path: PathLike) -> None:
        """Write the model file, whole or not at all."""
        from sonreb.formats.replacing import refuse_replacing_measurements
        from sonreb.models.model_file import encode

        refuse_replacing_measurements(path)
        write_whole(path, encode(self))
