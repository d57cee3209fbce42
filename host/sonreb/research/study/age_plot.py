"""Strength against age, for each mix of a table."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sonreb.errors import SonrebError
from sonreb.files import PathLike
from sonreb.models.inputs import MIX_PROPORTIONS
from sonreb.models.model import Model
from sonreb.notices import warn
from sonreb.reports.plotting import BLUE, INK, RED, panels, save_figure, styled
from sonreb.research.strengths import measured_strength
from sonreb_meter.rules.flags import OUT_OF_RANGE

MOST_MIXES = 12
AGE_TICKS_DAYS: tuple[float, ...] = (1, 3, 7, 14, 28, 90, 365, 1000)


def plot_strength_against_age(model: Model, table: pd.DataFrame, path: PathLike) -> None:
    """Save a panel for each mix of a canonical table, over the ages that the model knows."""
    save_figure(age_figure(model, table), path)


@styled()
def age_figure(model: Model, table: pd.DataFrame) -> Figure:
    """The estimate and its interval, with the table's own strengths if it has any."""
    if model.further_inputs:
        raise SonrebError(f"The age plot cannot vary {', '.join(model.further_inputs)}.")
    proportions = table.reindex(columns=list(MIX_PROPORTIONS))
    mixes = proportions.dropna().drop_duplicates()
    if mixes.empty:
        raise SonrebError(f"There is no mix to draw: a row needs {', '.join(MIX_PROPORTIONS)}.")
    if len(mixes) > MOST_MIXES:
        warn(f"The plot shows the first {MOST_MIXES} of {len(mixes)} mixes.")
        mixes = mixes.head(MOST_MIXES)
    try:
        measured_mpa = measured_strength(table, to=model.basis)[0]
    except SonrebError:
        measured_mpa = pd.Series(np.nan, table.index)
    columns = min(len(mixes), 2 if len(mixes) <= 4 else 3)
    figure, cells = panels(len(mixes), columns, 1.3 + 2 / columns, sharex=True, sharey=True)
    for axes, (_, mix) in zip(cells, mixes.iterrows(), strict=True):
        _draw_curve(axes, model, mix)
        tested = ((proportions == mix).all(axis=1) & measured_mpa.notna()).to_numpy()
        if tested.any():
            ages_days = table["age_days"][tested]
            axes.plot(ages_days, measured_mpa[tested], "o", color=INK, label="Measured")
    cells[0].set_ylim(bottom=0)
    keys = {
        line.get_label(): line for axes in cells for line in axes.get_legend_handles_labels()[0]
    }
    figure.legend(handles=keys.values(), loc="outside upper center", ncols=len(keys))
    figure.supxlabel("Age, days")
    figure.supylabel(f"{model.basis.capitalize()} strength, MPa")
    return figure


def _draw_curve(axes: Axes, model: Model, mix: pd.Series) -> None:
    youngest, oldest = model.estimators["mix"].ranges["age_days"]
    if youngest == oldest:
        raise SonrebError(f"This model knows one age, {oldest:g} days, so it has no curve to draw.")
    ages_days = np.geomspace(max(youngest, oldest / 10_000), oldest, 120)
    curve = model.predict(pd.DataFrame({**mix.to_dict(), "age_days": ages_days}))
    outside = curve["flags"].str.contains(OUT_OF_RANGE).all()
    colour, label = (RED, "Outside the training ranges") if outside else (BLUE, "Estimate")
    axes.plot(ages_days, curve["estimate_mpa"], color=colour, label=label)
    label = "" if outside else "90% interval"
    axes.fill_between(
        ages_days, curve["lower_mpa"], curve["upper_mpa"], label=label, facecolor=(colour, 0.18)
    )
    ticks = [days for days in AGE_TICKS_DAYS if youngest <= days <= oldest] or [youngest, oldest]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{days:g}" for days in ticks])
    axes.minorticks_off()
    axes.set_title(
        "Cement {:.0f}, slag {:.0f}, fly ash {:.0f}\nwater {:.0f}, superplasticizer {:.3g}\n"
        "coarse {:.0f}, fine {:.0f} kg/m³".format(*mix),
        fontsize=7.5,
        fontweight="normal",
    )
