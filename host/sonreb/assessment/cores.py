"""Each core once, converted by the standard, and whether it can count."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from sonreb.assessment.findings import CoreFinding, Doubt
from sonreb.assessment.plausibility import plausible
from sonreb.assessment.terms import Terms
from sonreb.errors import SonrebError
from sonreb.notices import note
from sonreb.standards.catalogue import DEFAULT
from sonreb.standards.standard import NotCovered
from sonreb.survey import flag_meanings
from sonreb.survey.points import Core, Point, name_places
from sonreb.survey.remarks import holds_a_bar
from sonreb_meter.rules import flags

# A result that was converted or retyped is still the same result.
SAME_MPA = 0.06
# Cores from one point that are further apart than this share of their mean are not averaged away.
TWINS_APART = 0.4

NO_STRENGTH = Doubt(
    "it has no strength, and a core that breaks up may be the weakest concrete of all",
    "Enter the laboratory's result, or drill again and exclude this core with the reason.",
)


def distinct_cores(cores: Sequence[Core], points: Mapping[str, Point]) -> list[Core]:
    """Each core once. A later source may restate, complete or exclude an earlier one's core."""
    at_point: dict[str, dict[str, list[Core]]] = defaultdict(lambda: defaultdict(list))
    repeated = []
    for core in cores:
        of_source = at_point[core.point_id][core.source]
        results = list(map(_result, of_source))
        if _result(core) in results:
            first = of_source[index := results.index(_result(core))]
            notes = "; ".join(dict.fromkeys(filter(None, (first.notes, core.notes))))
            of_source[index] = replace(first, notes=notes, bars=first.bars or core.bars)
            repeated.append(points[core.point_id])
        else:
            of_source.append(core)
    if repeated:
        note(f"The core at {name_places(repeated)} is listed twice, and counts once.")
    kept = []
    for point_id, sources in at_point.items():
        earlier, *later = sources.values()
        for cores_of_source in later:
            earlier = _restated(earlier, cores_of_source, points[point_id])
        kept += earlier
    return kept


def judge_cores(
    cores: Sequence[Core], points: Mapping[str, Point], terms: Terms
) -> list[CoreFinding]:
    """One region's cores. Those too thin for the standard count only if there are no others."""
    converted = [_converted(core, points[core.point_id], terms) for core in cores]
    found = plausible(converted, points.values(), terms)
    if any(each.counts and not is_thin(each.core, terms) for each in found):
        least = terms.units.length(terms.standard.least_diameter_mm)
        aside = f"It is under {least} across, so it is not in the result."
        found = [
            replace(each, counts=False, note=aside)
            if each.counts and is_thin(each.core, terms)
            else each
            for each in found
        ]
    return list(_with_twins_compared(found))


def against_the_result(core: CoreFinding, result_mpa: float | None, terms: Terms) -> CoreFinding:
    """A thin core is left out of the result, but not if it says that the result is too high."""
    if core.note and terms.shown(core.cylinder_mpa or 0) < terms.shown(result_mpa or 0):
        doubt = Doubt(
            "it is too thin to count, but is weaker than the result",
            "Drill a full-size core there, and exclude this one with the reason.",
        )
        return replace(core, doubts=(*core.doubts, doubt))
    return core


def is_thin(core: Core, terms: Terms) -> bool:
    """A core of unknown diameter is taken as full size."""
    return (core.diameter_mm or math.inf) < terms.standard.least_diameter_mm


def no_reason(mark: str) -> Doubt:
    """For a row whose `excluded` cell is neither blank nor a reason."""
    return Doubt(
        f"it is marked {mark!r} for exclusion, which gives no reason, so it still counts",
        "Write in a few words why it is excluded, or clear the mark.",
    )


def _result(core: Core) -> tuple:
    """Two cores of one point that agree in all this are one core."""
    sizes = (core.length_mm, core.diameter_mm)
    return core.strength_mpa, core.given_as, sizes, core.excluded, core.exclusion_mark


def _restated(earlier: list[Core], later: list[Core], point: Point) -> list[Core]:
    """One point's cores from two sources."""

    def is_blank(core: Core) -> bool:
        return core.strength_mpa is None and not (core.excluded or core.notes)

    if all(map(is_blank, later)):
        return earlier if any(not core.excluded for core in earlier) else earlier + later
    strengths_mpa = [_comparable_mpa(core) for core in later if core.strength_mpa]
    restated_mpa = [*strengths_mpa, fmean(strengths_mpa or [math.nan])]
    withdrawn = any(core.excluded and not core.strength_mpa for core in later)
    left = [
        core
        for core in earlier
        if not (is_blank(core) or withdrawn or _result(core) in map(_result, later))
        and not any(abs(_comparable_mpa(core) - mpa) < SAME_MPA for mpa in restated_mpa)
    ]
    if strengths_mpa and any(core.strength_mpa and not core.excluded for core in left):
        raise SonrebError(
            f"The core at {point.place} has another strength in {earlier[0].source}. Correct the "
            "wrong one or, if there were two cores, list both in one table of cores."
        )
    return left + later


def _comparable_mpa(core: Core) -> float:
    try:
        return DEFAULT.convert(core).cylinder_mpa
    except NotCovered:
        return core.strength_mpa or math.nan


def _converted(core: Core, point: Point, terms: Terms) -> CoreFinding:
    doubts = [no_reason(core.exclusion_mark)] if core.exclusion_mark else []
    if core.contradicted:
        doubts.append(
            Doubt(flag_meanings.meaning(flags.CONTRADICTED), "Correct whichever figure is wrong.")
        )
    if holds_a_bar(core.bars, core.notes):
        why = f"it holds reinforcement ({core.bars or core.notes})"
        doubts.append(Doubt(why, "Exclude it with that reason, and drill clear of the bars."))
    try:
        cylinder_mpa, steps = terms.standard.convert(core, terms.units)
    except NotCovered as cause:
        to_close = "Correct its size, give the laboratory's converted strength, or exclude it."
        unconverted = Doubt(f"{terms.standard.title} cannot convert it: {cause}", to_close)
        doubts.insert(0, unconverted if core.strength_mpa else NO_STRENGTH)
        return CoreFinding(core, point, None, [], False, doubts=() if core.excluded else (*doubts,))
    counts = not core.excluded
    return CoreFinding(core, point, cylinder_mpa, steps, counts, doubts=(*doubts,) * counts)


def _with_twins_compared(found: list[CoreFinding]) -> Iterator[CoreFinding]:
    at_point = defaultdict(list)
    for each in found:
        if each.counts:
            at_point[each.point.id].append(each.cylinder_mpa or 0)
    doubt = Doubt(
        "it is far weaker than another core from the same point",
        "Find out which is right, and exclude the other with the reason.",
    )
    for each in found:
        twins_mpa = at_point[each.point.id] if each.counts else [0]
        apart = max(twins_mpa) - (each.cylinder_mpa or 0) > TWINS_APART * fmean(twins_mpa)
        yield replace(each, doubts=(*each.doubts, doubt)) if apart else each
