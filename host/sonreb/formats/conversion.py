"""From a table as it was given to canonical names, units and types."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from sonreb.errors import SonrebError
from sonreb.formats import certificates, mixes, raw_readings, words
from sonreb.formats.cells import as_text, filled, numbers_in, sample
from sonreb.formats.column_reader import ColumnReader
from sonreb.formats.headers import FACTOR, Header, recognise
from sonreb.formats.matching import Candidates, low_energy_cell, settle_readings
from sonreb.formats.modulus import MODULUS, add_dynamic_modulus
from sonreb.formats.names import (
    NOT_USED,
    OTHER_MATERIAL,
    OWN_TEXTS,
    REBOUND_COLUMNS,
    SCALE,
    TEXT_COLUMNS,
    UNIT_IN_LINES,
    VELOCITY_COLUMNS,
)
from sonreb.formats.numeric import AT_MOST, shows_decimal_comma
from sonreb.formats.problems import (
    add_flag,
    has_flag,
    remove_flag,
    report,
    set_flag,
)
from sonreb.formats.quantities import (
    INGREDIENT_COLUMNS,
    QUANTITIES,
    STRENGTH_COLUMNS,
    VELOCITY,
)
from sonreb.formats.source import ROLES
from sonreb.formats.specimens import check_basis, name_specimens
from sonreb_meter.choices import STANDARDS
from sonreb_meter.rules import flags

LIKELY_MPA = (2, 150)


class Purpose(NamedTuple):
    """How the caller wants a table read. `canonical` explains each."""

    role: str = "survey"
    basis: str | None = None
    standard: str | None = None

    def checked(self) -> "Purpose":
        check_basis(self.basis)
        for value, choices in ((self.role, ROLES), (self.standard or "paper", STANDARDS)):
            if value not in choices:
                raise SonrebError(f"{value!r} is not one of: {', '.join(choices)}.")
        return self


class Conversion(ColumnReader):
    """One reading of a table: which columns are read, in what order, and what follows from them."""

    def __init__(
        self, table: pd.DataFrame, purpose: Purpose, said: Mapping[Hashable, Header] | None = None
    ) -> None:
        super().__init__(Candidates(table, said or {}))
        self.purpose = purpose
        self.undeclared: str | None = None

    def run(self, overlong: np.ndarray | None = None) -> pd.DataFrame:
        """The canonical table. `overlong` rows have cells that may have slipped sideways."""
        mixes.settle_mix(self.found, self.purpose.role)
        settle_readings(self.found)
        numeric = [
            column.label
            for name, columns in self.found.by_name.items()
            if name == "length" or (name in QUANTITIES and name not in words.CHOICES)
            for column in columns
        ]
        self.decimal_comma = any(shows_decimal_comma(self.table[label]) for label in numeric)
        self._read_words()
        if overlong is not None and overlong.any():
            self._set_aside(overlong, numeric)
        self._read_rebound()
        self._read_velocity()
        self._read_others()
        before = self.frame.copy(deep=False), dict(self.read)
        try:
            self._read_cores()
        except SonrebError:
            if self.purpose.role != "readings":
                raise
            self.frame, self.read = before
            return self._with_unused()
        return name_specimens(self._with_unused(), self.purpose.basis)

    def _with_unused(self) -> pd.DataFrame:
        """Each column in the place of the first that it was read from, and new ones at the end."""
        ignored = self.found.ignored()
        columns: dict[Hashable, pd.Series] = {}
        for label in self.table.columns:
            name = self.read[label][0] if label in self.read else None
            name = label if label in OWN_TEXTS and label in self.frame else name
            if name in self.frame:
                columns[name] = self.frame[name]
            elif name is None or name == OTHER_MATERIAL:
                clashes = label in self.frame or (name is None and label in ("x", "y"))
                aside = clashes or (label in ignored and self._would_be_read(label))
                columns[f"{label}{NOT_USED}" if aside else label] = self.table[label]
        arrays = {name: column.array for name, column in (*columns.items(), *self.frame.items())}
        frame = pd.DataFrame(arrays, self.table.index, copy=False)
        frame.attrs = dict(self.table.attrs)
        if "series_rule" in frame and "series_rule" not in (n for n, _ in self.read.values()):
            frame.attrs["rule_was_chosen"] = True
        if self.undeclared:
            frame.attrs["undeclared"] = self.undeclared
        if materials := self.found.get(OTHER_MATERIAL):
            frame.attrs["materials"] = [column.label for column in materials]
        return frame

    def _would_be_read(self, label: Hashable) -> bool:
        cells = sample(self.table[label])
        lookalike = any(words.share_of(name, cells) for name in ("direction_deg", "arrangement"))
        known = recognise(str(label)) or lookalike or self.found.has("cement")
        known = known or label == SCALE or bool(low_energy_cell(self.table, label))
        return bool(known) and not str(label).endswith(NOT_USED)

    def _read_words(self) -> None:
        for name in TEXT_COLUMNS:
            if columns := self.found.best(name)[:1]:
                text = words.read_labels(self.table[columns[0].label])
                self.put(
                    name, columns, text.where(filled(text), "") if name == "excluded" else text
                )
        self.read_remarks("notes")
        for name in ("direction_deg", "series_rule", "arrangement", "drillable", "in_situ"):
            self.read_choices(name)
        for column in self.found.best("vp_m_s") + self.found.best("transit_us"):
            arrangement = words.arrangement_in(str(column.label))
            if arrangement not in (None, "direct") and "arrangement" not in self.frame:
                self.frame["arrangement"] = arrangement

    def _set_aside(self, rows: np.ndarray, numeric: list[Hashable]) -> None:
        why = "it has more cells than the header (is there a stray comma?), so none is used"
        report(self.frame, rows, flags.BAD_ROW, lambda _: why)
        for label in numeric:
            self.table[label] = self.table[label].mask(rows, "")
        if self.found.has(*STRENGTH_COLUMNS, "core_load_kn"):
            add_flag(self.frame, rows, flags.BAD_STRENGTH)

    def _read_rebound(self) -> None:
        if not self.found.has(*REBOUND_COLUMNS):
            return
        frame = self.frame
        if "direction_deg" in frame:
            # The flag outlives the cell, so that an unreadable direction never passes for level.
            lost = frame["direction_deg"].isna().to_numpy()
            add_flag(frame, lost & self.reported[flags.BAD_REBOUND], flags.CHECK_DIRECTION)
            lost = (
                lost & has_flag(frame, flags.CHECK_DIRECTION) & has_flag(frame, flags.BAD_REBOUND)
            )
            self.reported[flags.BAD_REBOUND] |= lost
        impacts = self.read_repeats("impacts")
        for name in ("rn", "rn_measured", "rn_corrected", "q"):
            self.read_column(name, overruled=impacts.counts > 0 if impacts else None)
        of_q = any("q" in column.header.meanings for column in self.found.best("impacts"))
        if "q" in frame and "rn" not in frame:
            frame["rn"], of_q = frame.pop("q"), True
            self.read |= {column.label: ("rn", "Q") for column in self.found.best("q")}
        if of_q:
            given = frame.filter(["rn"]).notna().any(axis=1).to_numpy()
            add_flag(frame, given | (impacts.counts > 0 if impacts else False), flags.Q_HAMMER)
        for name in self.table.columns.intersection([SCALE, "series_edition"]):
            if name not in self.found.ignored():
                frame[name] = words.read_labels(self.table[name]).array
        if SCALE in frame:
            add_flag(frame, (frame[SCALE] == "q").to_numpy(), flags.Q_HAMMER)
        rule = STANDARDS[self.purpose.standard][0] if self.purpose.standard else None
        raw_readings.work_out_rebound(frame, impacts, self.reported[flags.BAD_REBOUND], rule)

    def _read_velocity(self) -> None:
        times, timed = self.read_repeats("transit_us"), None
        if times is None or not times.values.size:
            self.read_optional("path_mm")
        else:
            time_us = np.median(times.values[times.starts[:-1][times.counts > 0]])
            self.read_column("path_mm", lambda path_mm: VELOCITY.allows(1000 * path_mm / time_us))
            timed = (times.counts > 0) & self.frame.filter(["path_mm"]).notna().any(
                axis=1
            ).to_numpy()
        self.read_column("vp_lowest_m_s")
        if any(column.header.numbered for column in self.found.best("vp_m_s")):
            repeats = self.read_repeats("vp_m_s")
            assert repeats is not None
            slowest = repeats.extremes(np.minimum)
            raw_readings.flag_differing(self.frame, repeats, repeats.counts > 0, slowest)
        elif not self._read_by_arrangement():
            self.read_column("vp_m_s", overruled=timed)
        unreadable = self.reported[flags.BAD_VELOCITY]
        if "vp_m_s" in self.frame:
            # A reading is no better than the path or the arrangement that it rests on.
            self.frame["vp_m_s"] = np.where(unreadable, np.nan, self.frame["vp_m_s"])
            self._unflag_retyped(("vp_m_s",))
        if times is not None:
            raw_readings.work_out_velocity(self.frame, times, unreadable)

    def _read_by_arrangement(self) -> bool:
        """Read columns such as `Direct velocity` and `Indirect velocity`, if each row fills one."""
        columns = self.found.best("vp_m_s")
        named = [words.arrangement_in(str(column.label)) or "" for column in columns]
        if len(columns) < 2 or not all(named):
            return False
        given = np.array([filled(self.table[column.label]) for column in columns])
        if given.sum(axis=0).max(initial=0) > 1:
            return False
        self.put("vp_m_s", columns, np.fmax.reduce([self.numbers(c)[0] for c in columns]))
        self.frame["arrangement"] = pd.array(np.select(list(given), named, ""), dtype="str")
        return True

    def _read_others(self) -> None:
        for name in ("carbonation_mm", "age_days", *INGREDIENT_COLUMNS):
            self.read_column(name)
        self._unflag_retyped(("carbonation_mm",))
        self._mark_bounds()
        for name in ("x", "y"):
            for column in self.found.best(name)[:1]:
                self.put(name, [column], numbers_in(self.table[column.label]))
        self.read_optional("density_kg_m3")
        if MODULUS not in self.table:
            add_dynamic_modulus(self.frame)
        if materials := self.found.get(OTHER_MATERIAL):
            self.read |= {column.label: (OTHER_MATERIAL, "") for column in materials}
            held = np.logical_or.reduce([mixes.holds_any(self.table[c.label]) for c in materials])
            set_flag(self.frame, np.ones(len(held), bool), held, flags.UNKNOWN_MATERIAL)

    def _mark_bounds(self) -> None:
        """`<5` is read as 5 mm, but shows nothing of how deep the carbonation does go."""
        for column in self.found.best("carbonation_mm"):
            cells = as_text(self.table[column.label])
            bounds = np.array(pc.match_substring_regex(cells, AT_MOST.pattern))
            if bounds.any():
                earlier = self.table.get("carbonation_bound", "")
                marks = np.where(bounds, "upper", earlier)
                self.frame["carbonation_bound"] = pd.array(marks, dtype="str")

    def _read_cores(self) -> None:
        try:
            certificates.settle_cores(self.found, self.purpose.role)
        except certificates.Undeclared as question:
            if self.purpose.role != "readings" or self.found.has(
                *REBOUND_COLUMNS, *VELOCITY_COLUMNS
            ):
                raise
            # With no readings, it is read as cores. It still cannot stand for a survey.
            self.undeclared = question.header
        for name in certificates.FIGURES[:-1]:
            self.read_column(name)
        sizes = self.frame.filter(["core_diameter_mm"]).median().to_numpy()

        def fits(load_kn: float) -> bool:
            strengths_mpa = certificates.crushed_mpa(load_kn, sizes)
            return not ((strengths_mpa < LIKELY_MPA[0]) | (strengths_mpa > LIKELY_MPA[1])).any()

        self.read_column("core_load_kn", fits)
        for column in self.found.guessed("fc_mpa") if "core_load_kn" in self.frame else ():
            factors = [self.table[factor.label] for factor in self.found.get(FACTOR)]
            if any(certificates.is_corrected_figure(self.frame, factor) for factor in factors):
                del self.frame["fc_mpa"]
                self.read.pop(column.label, None)
        certificates.complete_cores(self.frame)
        certificates.ask_about_short_cylinders(self.found, self.frame)
        if unit := self.table.attrs.get(UNIT_IN_LINES):
            certificates.ask_about_unit(self.found, self.read, unit)
        self.read_remarks("core_bars", empty_if=("no", "none"))
        self.read_choices("core_moisture")
        self.read_choices("specimen")
        self._unflag_retyped(STRENGTH_COLUMNS)

    def _unflag_retyped(self, names: tuple[str, ...]) -> None:
        """An output is often mended and read again, its `flags` still naming the old fault."""
        if self.found.has("flags"):
            flag = QUANTITIES[names[0]].flag
            given = self.frame.filter(names).notna().any(axis=1).to_numpy()
            if flag == flags.BAD_STRENGTH:
                given = given & certificates.has_sound_sizes(self.frame)
            remove_flag(self.frame, given & ~self.reported[flag], flag)
