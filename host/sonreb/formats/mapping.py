"""What the user says that columns are: for one run, or saved for a laboratory's next sheet."""

import json
import re
import unicodedata
from collections.abc import Hashable, Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path

from sonreb.errors import SonrebError
from sonreb.files import PathLike, write_whole
from sonreb.formats import vocabulary
from sonreb.formats.headers import SAID, Header, named_exactly, recognise, unit_in_header
from sonreb.formats.names import NAMES
from sonreb.formats.quantities import QUANTITIES
from sonreb.formats.source import IGNORE, Source
from sonreb.formats.vocabulary import read_toml

_SERIES = ("impacts", "transit_us", "vp_m_s")


class Answers:
    """The names that a source gives to headers."""

    def __init__(self, source: Source | None = None) -> None:
        self.given = dict(source.columns) if source else {}
        saved = read_mapping(source.mapping) if source and source.mapping else {}
        self.names = {**saved, **self.given}
        self._by_key = {_key(header): _parsed(name) for header, name in self.names.items()}
        for header, name in self.names.items():
            if name == "impacts":  # One impact is never alone.
                self._by_key.setdefault(_stem(header), _parsed(name))

    def of(self, label: Hashable) -> Header | None:
        """What was said of a header. A series' name holds for all of `Schlag 1`, `Schlag 2`, ..."""
        if not self._by_key:
            return None
        said, stem = self._by_key.get(_key(label)), self._by_key.get(_stem(label))
        if said is None and stem and stem.name in (*_SERIES, IGNORE):
            said = stem._replace(numbered=True)
        if said is None or said.name not in QUANTITIES:
            return said
        written = recognise(str(label)) or Header(IGNORE)
        in_series = said.name == "impacts" and _stem(label) != _key(label)
        if in_series or (written.name == said.name and written.numbered):
            said = said._replace(numbered=True)
        if said.name == "impacts":  # They may be of either scale, so the header's stands.
            said = said._replace(meanings=vocabulary.meanings(str(label)) & {"q"})
        # A header keeps its unit, as in "Rotura (kg/cm2)=fc_cyl_mpa".
        return said._replace(unit=said.unit or unit_in_header(str(label), said.name))

    def recognise(self, label: str) -> Header | None:
        return self.of(label) or recognise(label)

    def for_labels(self, labels: Iterable[Hashable]) -> dict[Hashable, Header]:
        return {label: said for label in labels if (said := self.of(label))}

    def missing_from(self, labels: Iterable[Hashable]) -> list[str]:
        """The headers given for this run that are none of these."""
        keys = {key for label in labels for key in (_key(label), _stem(label))}
        return [header for header in self.given if _key(header) not in keys]


def read_mapping(path: PathLike) -> dict[str, str]:
    names = read_toml(path)
    if not all(isinstance(name, str) for name in names.values()):
        raise SonrebError(f'{path} is not a mapping. Each of its lines is like "Rebote" = "rn".')
    return names


def save_mapping(path: PathLike, names: Mapping[str, str]) -> None:
    """Write headers and their names to a file that `Source.mapping` takes, or add them to it."""
    if Path(path).suffix.lower() != ".toml":
        raise SonrebError(f"A mapping is a TOML file, so end {path} in .toml.")
    names = {**(read_mapping(path) if Path(path).exists() else {}), **names}
    for name in names.values():
        _parsed(name)
    pairs = ([json.dumps(text, ensure_ascii=False) for text in pair] for pair in names.items())
    lines = ["# Headers, and the names that sonreb reads them by.", *map(" = ".join, pairs), ""]
    write_whole(path, "\n".join(lines).encode())


def _parsed(name: str) -> Header:
    """A name alone leaves the unit to the header and the values."""
    name = name.strip()
    if name.lower() in NAMES:
        return Header(name.lower(), rank=SAID)
    if header := named_exactly(name):
        return header._replace(rank=SAID)
    near = get_close_matches(name.lower(), NAMES, n=1)
    advice = f"Did you mean {near[0]}?" if near else f"The names are {', '.join(NAMES)}."
    raise SonrebError(f"{name!r} is not the name of a column. {advice}")


def _key(header: Hashable) -> str:
    return "".join(unicodedata.normalize("NFKC", str(header)).casefold().split())


def _stem(header: Hashable) -> str:
    return re.sub(r"\d+$", "", _key(header))
