"""Bad rows: naming them to the user, and marking them in the `flags` column."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from sonreb.notices import warn

MOST_NAMED = 20
LONGEST_QUOTE = 60


def has_flag(frame: pd.DataFrame, *flags: str) -> np.ndarray:
    """Which rows carry any of these flags."""
    if "flags" not in frame:
        return np.zeros(len(frame), bool)
    codes, distinct = pd.factorize(frame["flags"])
    return np.array([not set(flags).isdisjoint(text.split()) for text in distinct], bool)[codes]


def add_flag(frame: pd.DataFrame, rows: np.ndarray, flag: str) -> np.ndarray:
    """Mark rows with a flag, and tell which of them did not have it yet."""
    if not rows.any():
        return rows
    new = rows & ~has_flag(frame, flag)
    if "flags" not in frame:
        frame["flags"] = ""
    frame.loc[new, "flags"] = (frame.loc[new, "flags"] + f" {flag}").str.lstrip().array
    return new


def remove_flag(frame: pd.DataFrame, rows: np.ndarray, flag: str) -> None:
    stale = rows & has_flag(frame, flag) if rows.any() else rows
    if stale.any():
        kept = frame.loc[stale, "flags"].str.replace(rf"(^| ){flag}\b", "", regex=True)
        frame.loc[stale, "flags"] = kept.str.lstrip().array


def set_flag(frame: pd.DataFrame, among: np.ndarray, rows: np.ndarray, flag: str) -> None:
    """Judge some rows anew: of those `among`, just `rows` carry the flag."""
    remove_flag(frame, among & ~rows, flag)
    add_flag(frame, among & rows, flag)


def report(frame: pd.DataFrame, rows: np.ndarray, flag: str, why: Callable[[int], str]) -> None:
    """Flag rows and warn of each, once. `why` explains the row at a position."""
    positions = np.flatnonzero(add_flag(frame, rows, flag))
    for position in positions[:MOST_NAMED].tolist():
        warn(f"{name_row(frame, position)}: {why(position)}. Flagged {flag}.")
    if len(positions) > MOST_NAMED:
        warn(f"{len(positions) - MOST_NAMED:,} more rows are flagged {flag}.")


def name_row(frame: pd.DataFrame, position: int, numbered: str = "Row") -> str:
    """A row's number and labels: `Row 7 (element 'B1', point '3')`. Its index may be blank."""
    cells = [(name, frame[name].iloc[position]) for name in ("element", "point") if name in frame]
    labels = ", ".join(f"{name} {quoted(cell)}" for name, cell in cells if cell)
    number = str(frame.index[position])
    row = f"{numbered} {number}" if number else "The point"
    return f"{row} ({labels})" if labels else row


def listed(headers: Sequence[object]) -> str:
    more = f" and {len(headers) - MOST_NAMED} more" if len(headers) > MOST_NAMED else ""
    return ", ".join(map(quoted, headers[:MOST_NAMED])) + more


def quoted(cell: object) -> str:
    text = str(cell)
    return repr(text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "...")
