"""Columns of labels and remarks, and of words that stand for a choice."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sonreb.formats import vocabulary
from sonreb.formats.cells import BLANKS, as_text, filled, text_column
from sonreb_meter.rules import angle, flags, series, velocity

MOISTURES = ("as-received", "soaked", "air-dried")
FAILED_TESTS = (flags.VOID, flags.NO_SIGNAL, flags.TOO_SOFT)
_SIGNS = {"up": 1, "down": -1, "level": 0}
_DEGREES = re.compile(r"([+-]?) ?(\d+)(?:[.,]0+(?!\d))?")
# These may stand beside a choice, as in `Direct transmission` and `Hammer up`.
_IDLE = frozenset(
    ("filler", "test", "method", "transmission", "arrangement", "reading", "hammer", "impact")
)
_LOW_ENERGY_TYPES = ("l", "lr", "ld")
# As in l'essai, the marks L2 and LR1, L&T, L-shaped, L/R, a length and an initial.
_OTHER_L = re.compile(
    r"\b(?i:l['\u2019&]|l[rd]?\d|l[ -]shape|l/r\b|l ?[(=] ?\d* ?[cm]m)"
    r"|(?<![Tt]ype )(?<!Schmidt )\bL\. ?[A-Z][a-z]+$"
)
_RULES = {rule.replace("-", ""): rule for rule in series.MIN_IMPACTS}


def _said(cell: str) -> frozenset[str]:
    """What a cell's words mean; nothing, if one of them is not known."""
    for term in vocabulary.terms(cell, "cells"):
        idle = term.text.isdecimal() or vocabulary.meanings(term.text) & _IDLE
        if not (term.meanings or idle):
            return frozenset()
    return vocabulary.meanings(cell, "cells")


def direction(cell: str) -> float | None:
    """Degrees above level, from a number, words or both: `-90°`, `vertically up`, `45° down`."""
    cell = re.sub(r"[\u2212\u2013]", "-", cell.replace("º", "°"))
    words = _DEGREES.sub(" ", cell)
    numbers, said = _DEGREES.findall(cell), _said(words)
    signs = [sign for word, sign in _SIGNS.items() if word in said]
    if len(numbers) > 1 or len(signs) > 1 or (vocabulary.tokens(words) and not said):
        return None
    if not numbers:
        return 90.0 * signs[0] if signs and "inclined" not in said else None
    mark, size = numbers[0][0], float(numbers[0][1])
    degrees = -size if mark == "-" else size
    if signs:
        # A sign that belies its word follows another convention, and 90° horizontal does too.
        if signs[0] * size != degrees and (mark or not signs[0]):
            return None
        degrees = signs[0] * size
    return degrees + 0.0 if degrees in angle.DIRECTIONS_DEG else None


def _one_of(choices: Sequence[str], cell: str) -> str | None:
    said = _said(cell).intersection(choices)
    return next(iter(said)) if len(said) == 1 else None


def _yes_or_no(cell: str) -> bool | None:
    return {"yes": True, "no": False, None: None}[_one_of(("yes", "no"), cell)]


def _specimen(cell: str) -> str | None:
    shapes = vocabulary.meanings(cell) & {"cube", "cylinder"}
    return next(iter(shapes)) if len(shapes) == 1 else None


class Choice(NamedTuple):
    """What a cell means, what a blank means, and the flag for a cell that means nothing."""

    meaning: Callable[[str], Any]
    blank: Any
    flag: str
    allowed: str


CHOICES = {
    "direction_deg": Choice(
        direction, np.nan, flags.BAD_REBOUND, "0, 90 (up), -90 (down), 45 or -45"
    ),
    "series_rule": Choice(
        lambda cell: _RULES.get("".join(vocabulary.tokens(cell))),
        "",
        flags.BAD_REBOUND,
        " or ".join(series.MIN_IMPACTS),
    ),
    "arrangement": Choice(
        partial(_one_of, velocity.ARRANGEMENTS),
        "",
        flags.BAD_VELOCITY,
        " or ".join(velocity.ARRANGEMENTS),
    ),
    "drillable": Choice(_yes_or_no, True, flags.BAD_DRILLABLE, "yes or no"),
    "in_situ": Choice(_yes_or_no, False, flags.BAD_IN_SITU, "yes or no"),
    "core_moisture": Choice(partial(_one_of, MOISTURES), "", "", " or ".join(MOISTURES)),
    "specimen": Choice(_specimen, "", "", "cube or cylinder"),
}


def read_choices(name: str, column: pd.Series) -> tuple[pd.Series, np.ndarray]:
    """What each cell of one of the CHOICES means, and which cells mean nothing."""
    choice = CHOICES[name]
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    cells = [cell.strip() for cell in as_text(pd.Series(distinct)).to_pylist()]
    chosen = [choice.blank if c.lower() in BLANKS else choice.meaning(c) for c in cells]
    bad = np.array([meaning is None for meaning in chosen], bool)
    otherwise = [False if choice.blank is True else choice.blank] * len(cells)
    if name in ("arrangement", "series_rule", "specimen"):
        otherwise = cells  # As typed, so that reading the table again finds the same fault.
    values = [o if m is None else m for m, o in zip(chosen, otherwise, strict=True)]
    array = pa.array(values, pa.scalar(choice.blank).type).take(codes)
    return pd.Series(array.to_pandas().array, column.index), bad[codes]


def share_of(name: str, cells: Sequence[str]) -> float:
    """How many of the cells, from 0 to 1, speak of this choice. `Vertical` does, if unclearly."""
    meaning = CHOICES[name].meaning
    vague = {"vertical", "inclined"} if name == "direction_deg" else set()
    known = sum(meaning(cell) is not None or bool(_said(cell) & vague) for cell in cells)
    return known / max(len(cells), 1)


def mentions(text: str, *meanings: str) -> list[str]:
    """The words with one of these meanings, in a text that may say much else."""
    terms = vocabulary.terms(text, "cells")
    return [
        term.text
        for term in terms
        if term.meanings.intersection(meanings)
        and (len(term.text) > 2 or term.text == "up" or not term.text.isascii())
    ]


def names_low_energy_hammer(text: str) -> bool:
    """Whether it says `Type L` and no more, or says the like of a hammer or an instrument."""
    terms = vocabulary.terms(_OTHER_L.sub(" ", text))
    typed = any(
        letter.text in _LOW_ENERGY_TYPES and word.meanings & {"type", "hammer"}
        for pair in pairwise(terms)
        for letter, word in (pair, pair[::-1])
    )
    said = vocabulary.meanings(text) | vocabulary.meanings(text, "details")
    of_hammer = len(terms) == 2 or not said.isdisjoint(("hammer", "rebound", "instrument"))
    return of_hammer and (typed or "low-energy" in vocabulary.meanings(text, "cells"))


def arrangement_in(header: str) -> str | None:
    """The arrangement that a header names, as `Indirect velocity` does."""
    words = [term for term in vocabulary.terms(header, "cells") if len(term.text) > 2]
    named = [name for term in words for name in term.meanings if name in velocity.ARRANGEMENTS]
    return named[0] if named else None


def read_labels(column: pd.Series) -> pd.Series:
    """Text in which two labels that look alike are equal."""
    text = as_text(column)
    if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        distinct = text.dictionary_encode()
        composed = [unicodedata.normalize("NFC", cell) for cell in distinct.dictionary.to_pylist()]
        text = pa.array(composed, text.type).take(distinct.indices)
    return text_column(pc.utf8_trim_whitespace(text), column.index)


def read_remarks(columns: Sequence[pd.Series], empty_if: Sequence[str] = ()) -> pd.Series:
    """The columns' text, joined. A cell that has one of the meanings `empty_if` adds nothing."""
    joined = None
    for column in columns:
        text = read_labels(column)
        if empty_if or len(columns) > 1:
            text = text.where(filled(text) & ~says(text, empty_if), "")
        if joined is not None:
            text = joined + text.where((joined == "") | (text == ""), "; " + text)
        joined = text
    assert joined is not None
    return joined


def says(column: pd.Series, meanings: Sequence[str]) -> np.ndarray:
    """Which cells are a word with one of these meanings, and nothing more."""
    codes, distinct = pd.factorize(text_column(as_text(column), column.index))
    found = [not vocabulary.whole(cell, "cells").isdisjoint(meanings) for cell in distinct]
    return np.array(found, bool)[codes]
