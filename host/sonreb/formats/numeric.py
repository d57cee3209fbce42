"""A column of numbers as people write them, in the canonical unit."""

import re
import statistics
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sonreb.formats.cells import (
    BLANKS,
    PLAIN_NUMBER,
    SAMPLE_CELLS,
    Written,
    as_text,
    parse_number,
    spread,
)
from sonreb.formats.quantities import QUANTITIES, Quantity
from sonreb.formats.source import IGNORE, ColumnQuestion

DISTINCT_CELLS = 1000
AT_MOST = re.compile("(?i)^ *(?:<=?|[\u2264\u2a7d\uff1c]|less than|up to)")


class Reading(NamedTuple):
    """How to read one column. `fits` may rule out a unit, given the median that it would mean."""

    header: str
    name: str
    unit: str | None
    decimal_comma: bool = False
    fits: Callable[[float], bool] | None = None

    @property
    def quantity(self) -> Quantity:
        return QUANTITIES[self.name]


class Numbers(NamedTuple):
    """Values are NaN where blank or `bad`: unreadable or impossible. `unit` is as written."""

    values: np.ndarray
    bad: np.ndarray
    unit: str


def read_numbers(column: pd.Series, how: Reading) -> Numbers:
    if column.dtype.kind in "fiu":
        values = column.to_numpy(float, na_value=np.nan)
        given = ~np.isnan(values)
        sample = [Written(value, None) for value in spread(values[given]).tolist()]
        unit = _unit(how, sample)
        values = _converted(values, how.quantity.units[unit].factor)
        bad = given & ~how.quantity.allows(values)
        return Numbers(np.where(bad, np.nan, values) if bad.any() else values, bad, unit)
    cells, codes = _distinct(column)
    values, bad, unit = _read_distinct(cells, codes, how)
    return Numbers(values[codes], bad[codes], unit)


def could_be(cells: list[str], name: str, unit: str | None = None) -> bool:
    """Whether most of these cells are possible values of a column, in its unit or a usual one."""
    quantity = QUANTITIES[name]
    usual = [own.factor for own in quantity.units.values() if own.medians[0] < own.medians[1]]
    factors = [quantity.units[unit].factor] if unit in quantity.units else usual
    values = [parse_number(cell).meanings() for cell in cells]
    return any(
        2 * sum(any(quantity.allows(x * factor) for x in either) for either in values) > len(cells)
        for factor in factors
    )


def shows_decimal_comma(column: pd.Series) -> bool:
    """Whether the first cells hold a number that only a decimal comma explains."""
    cells = (cell for cell in column.iloc[:SAMPLE_CELLS] if isinstance(cell, str) and "," in cell)
    return any(w.with_point is None and w.with_comma is not None for w in map(parse_number, cells))


def _distinct(column: pd.Series) -> tuple[pa.Array, np.ndarray]:
    """The cells to parse, and each row's index into them. Readings repeat unless unrounded."""
    if isinstance(column.dtype, pd.CategoricalDtype) and not column.hasnans:
        return as_text(column.cat.categories.to_series()), column.cat.codes.to_numpy()
    text = as_text(column)
    if len(text[:DISTINCT_CELLS].unique()) == DISTINCT_CELLS:
        return text, np.arange(len(text))
    encoded = text.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def _read_distinct(cells: pa.Array, codes: np.ndarray, how: Reading) -> Numbers:
    plain = pc.match_substring_regex(cells, r"^\d+$" if how.decimal_comma else PLAIN_NUMBER)
    values = np.array(pc.if_else(plain, cells, None).cast(pa.float64()))
    numeric = ~np.isnan(values)
    numeric[~numeric] = np.array(pc.match_substring_regex(cells.filter(~numeric), r"\pN"))
    sample = cells.take(spread(codes[numeric[codes]])).to_pylist()
    unit = _unit(how, [parse_number(cell) for cell in sample])
    factor = how.quantity.units[unit].factor
    values = _converted(values, factor)
    bad = np.zeros(len(cells), bool)
    doubtful = np.flatnonzero(~how.quantity.allows(values))
    for index, cell in zip(doubtful, cells.take(doubtful).to_pylist(), strict=True):
        values[index] = _read_cell(cell, how, factor)
        bad[index] = np.isnan(values[index]) and cell.strip().lower() not in BLANKS
    return Numbers(values, bad, unit)


def _read_cell(cell: str, how: Reading, factor: float) -> float:
    """The cell's likeliest meaning among those that are physically possible."""
    if how.name == "carbonation_mm":  # Deeper is the cautious side.
        cell = AT_MOST.sub("", cell)
    written = parse_number(cell)
    if written.unit:
        own = how.quantity.units.get(written.unit)
        factor = own.factor if own else np.nan
    meanings = (round(value * factor, 6) for value in written.meanings(how.decimal_comma))
    return next(filter(how.quantity.allows, meanings), np.nan)


def _converted(values: np.ndarray, factor: float) -> np.ndarray:
    with np.errstate(over="ignore"):
        return values if factor == 1 else np.round(values * factor, 6)


def _unit(how: Reading, sample: list[Written]) -> str:
    """The column's unit: from the header, else from the values where they tell."""
    units, stated = how.quantity.units, how.unit
    if stated and stated not in units:
        raise ColumnQuestion(
            f"Column {how.header!r} is in {stated}, which is not a unit of {how.quantity.noun} "
            f"that sonreb reads ({', '.join(units) or 'it has none'}). Convert or ignore it.",
            how.header,
            [IGNORE],
        )
    bare = [written for written in sample if written.meanings() and not written.unit]
    if not bare or len(units) == 1:
        return stated or how.quantity.unit
    medians = _medians(bare, how.decimal_comma)
    if not stated:
        return _only_possible_unit(how, medians)
    factor = units[stated].factor
    if not any(how.quantity.allows(median * factor) for median in medians):
        _refuse_other_unit(how, medians[0])
    return stated


def _medians(sample: list[Written], decimal_comma: bool) -> list[float]:
    """The median under each decimal mark that suits every cell, the likelier first."""
    suited = [
        comma
        for comma in (decimal_comma, not decimal_comma)
        if all((w.with_comma if comma else w.with_point) is not None for w in sample)
    ]
    return [
        statistics.median_low(written.meanings(comma)[0] for written in sample)
        for comma in suited or (decimal_comma, not decimal_comma)
    ]


def _units_fitting(how: Reading, median: float) -> list[str]:
    return [
        name
        for name, (factor, (least, most)) in how.quantity.units.items()
        if least <= median <= most and (how.fits is None or how.fits(median * factor))
    ]


def _only_possible_unit(how: Reading, medians: list[float]) -> str:
    # 4.200 km/s and 4,200 m/s are one answer, so units are told apart by what they make of it.
    answers: dict[float, str] = {}
    for median in medians:
        for name in _units_fitting(how, median):
            answers.setdefault(round(median * how.quantity.units[name].factor, 6), name)
    fitting = list(dict.fromkeys(answers.values()))
    if len(fitting) != 1:
        choices = fitting or list(how.quantity.units)
        raise ColumnQuestion(
            f"Column {how.header!r} names no unit, and its values (about {medians[0]:g}) do not "
            f"settle it. Is it in {' or '.join(choices)}?",
            how.header,
            [*(f"{how.name} ({unit})" for unit in choices), IGNORE],
        )
    return fitting[0]


def _refuse_other_unit(how: Reading, median: float) -> None:
    if others := _units_fitting(how, median):
        raise ColumnQuestion(
            f"Column {how.header!r} is headed as {how.unit}, but {median:g} {how.unit} is not a "
            f"possible {how.quantity.noun}: the values look like {' or '.join(others)}. "
            "Correct them, or give their unit.",
            how.header,
            [f"{how.name} ({unit})" for unit in others],
        )
