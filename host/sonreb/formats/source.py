"""A table's file, with what the user has said about reading it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sonreb.errors import SonrebError
from sonreb.files import PathLike

IGNORE = "ignore"
# What a table is for. In "cores" and "study" every strength is a measured one. A "survey" asks
# about a strength that nothing declares measured, and "readings" leave it as text.
ROLES = ("survey", "readings", "cores", "study")


@dataclass(frozen=True)
class Source:
    """It stands wherever a path does.

    `columns` gives headers their names, as in {"Rotura": "fc_cyl_mpa (psi)"}. Each header must be
    in this table or in one `beside` it, if the headers were `typed`. Those in the saved `mapping`
    need not be.
    """

    path: PathLike
    columns: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    mapping: PathLike | None = None
    beside: Sequence["Source"] = field(default=(), repr=False, compare=False)
    typed: bool = True

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __str__(self) -> str:
        return os.fspath(self.path)


class ColumnQuestion(SonrebError):
    """A column that could mean several things. `candidates` are the names that would settle it.

    `rivals` are the headers of other columns, any of which could take the first name in its place.
    """

    def __init__(
        self, message: str, header: object, candidates: Sequence[str], rivals: Sequence[object] = ()
    ) -> None:
        self.header, self.candidates = str(header), tuple(candidates)
        self.rivals = tuple(map(str, rivals))
        answers = [f"{self.header}={name}" for name in candidates]
        if rivals:
            answers[1:] = [f"{rival}={candidates[0]}" for rival in self.rivals]
        super().__init__(message, *(f"column={answer}" for answer in answers))
