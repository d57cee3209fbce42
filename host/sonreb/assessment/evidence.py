"""Which points count towards a pass.

A point counts only if the result speaks for it: it has an estimate, all that is noted of it is
known to be harmless, and on each instrument it is like the points that were cored. Whatever else
it is, it stays open until a core settles it or the engineer excludes it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sonreb.assessment import general
from sonreb.assessment.cores import no_reason
from sonreb.assessment.estimates import is_carbonated
from sonreb.assessment.findings import Doubt, PointFinding
from sonreb.assessment.terms import Terms
from sonreb.survey import flag_meanings
from sonreb.survey.points import Point
from sonreb.survey.remarks import explains_a_gap, tells_of_a_defect, tells_of_failure
from sonreb_meter.rules import flags

CORE_IT = "Core it, or exclude it with a reason, such as a later test of the same point."
# Carbonation is like that at the cores up to this much deeper, or half as deep again.
CARBONATION_LEEWAY_MM = 5
# A strength inferred from one odd reading may well be as low as this share of it.
DOUBTED_SHARE = 0.8
# A cored point vouches for readings like its own, unless its strength is this many times what the
# other cores would give for them: then the reading is the likelier to be wrong.
ODD_RATIO = 2.0
# No core can settle these: they are about the instrument or the record, and not the concrete.
TO_CLOSE = {
    flags.ANVIL_FAILED: "Test it again with a hammer that passes, and exclude this record.",
    flags.CONTRADICTED: "Correct whichever figure is wrong.",
    flags.DAMAGED: "Log the meter again. Failing that, retest the point and exclude this.",
}
TO_CORRECT = {
    flags.CHECK_DIRECTION: "Enter the direction of the blows.",
    flags.CHECK_UPLOAD: "Upload the instrument again.",
    **dict.fromkeys(
        (flags.BAD_REBOUND, flags.BAD_VELOCITY, flags.BAD_ROW),
        f"Correct it if it is a slip. {CORE_IT}",
    ),
}


@dataclass(frozen=True)
class Instrument:
    """`scatter` is how far sound concrete's readings ordinarily fall below the cores' lowest.

    `sound` stands in for the cores where none has this reading: the foot of the "good" band.
    """

    noun: str
    estimator: str
    reading: Callable[[Point], float | None]
    scatter: float
    sound: float


def _velocity_m_s(point: Point) -> float | None:
    return general.as_direct_m_s(point.vp_lowest_m_s or point.vp_m_s, point.arrangement)


INSTRUMENTS = (
    Instrument(
        "rebound number", "rebound", lambda p: None if flags.Q_HAMMER in p.flags else p.rn, 4, 30
    ),
    Instrument("Q value", "rebound", lambda p: p.rn if flags.Q_HAMMER in p.flags else None, 5, 40),
    Instrument("pulse velocity", "upv", _velocity_m_s, 250, 3500),
)


@dataclass(frozen=True)
class Bar:
    """What a point must not put in doubt, as cylinders: the class, and the least for one place.

    `beyond_line` are the ids of points that a standard's regression does not reach.
    """

    required_mpa: float
    least_mpa: float
    beyond_line: frozenset[str] = frozenset()


def judge_points(
    points: Sequence[PointFinding], bar: Bar | None, terms: Terms
) -> list[PointFinding]:
    """The points of one region, each with its doubts."""
    in_use = [each for each in points if not each.point.excluded]
    doubts: dict[str, list[Doubt]] = {each.point.id: [] for each in in_use}
    unlike = _unlike_the_cores(points, bar, terms) if bar else ()
    for each, doubt in (*_of_their_own(in_use), *unlike):
        doubts[each.point.id].append(doubt)
    return [
        replace(each, doubts=(*found,)) if (found := doubts.get(each.point.id)) else each
        for each in points
    ]


def _of_their_own(points: Sequence[PointFinding]) -> Iterator[tuple[PointFinding, Doubt]]:
    """Doubts that a point's own row or record raises. A core settles most of them."""
    gaps = _remarked_gaps([each.point for each in points])
    cored_as = Counter(each.point.place for each in points if each.core_mpa and each.point.point)
    for each in points:
        point = each.point
        for flag in filter(TO_CLOSE.__contains__, each.flags):
            yield each, Doubt(flag_meanings.meaning(flag), TO_CLOSE[flag])
        if each.core_mpa and cored_as[point.place] > 1:
            why = "another cored row has the same label and other readings"
            yield each, Doubt(why, "Give each point its own label.")
        # A row that is only its core leaves the core to answer for itself.
        only_a_core = each.drilled and not (point.rn or point.vp_m_s or point.failed)
        if not (each.core_mpa or only_a_core):
            yield from ((each, doubt) for doubt in _of_its_readings(each, gaps.get(point.id)))


def _of_its_readings(each: PointFinding, beside_a_gap: str | None) -> Iterator[Doubt]:
    point = each.point
    raised = [flag for flag in each.flags if flags.effect(flag) != flags.NOTE]
    for flag in raised:
        if flag not in TO_CLOSE:
            yield Doubt(flag_meanings.meaning(flag), TO_CORRECT.get(flag, CORE_IT))
    if point.exclusion_mark:
        yield no_reason(point.exclusion_mark)
    if failure := next(filter(tells_of_failure, _remarks(point).values()), None):
        yield Doubt(f"a test seems to have failed ({failure!r})", CORE_IT)
    elif beside_a_gap:
        why = f"a reading is missing, and its remark may tell of a failed test ({beside_a_gap!r})"
        yield Doubt(why, f"If the member was out of reach, write 'no access' instead. {CORE_IT}")
    if not raised and point.transit_us and not point.vp_m_s:
        yield Doubt("its transit times give no velocity", "Enter its path length.")
    elif not raised and not each.estimate and flags.Q_HAMMER in point.flags:
        yield Doubt("Q values give a strength only once cores calibrate them", "Plan some cores.")
    elif not raised and not each.estimate:
        yield Doubt("it has no reading that gives a strength", CORE_IT)


def _remarks(point: Point) -> dict[str, str]:
    """Its notes and the cells of its other columns, by header."""
    return {"": point.notes, **dict(point.extras)} if point.notes else dict(point.extras)


def _remarked_gaps(points: Sequence[Point]) -> dict[str, str]:
    """By point id, a remark that stands in place of a reading. So a test fails in any language.

    Where few points have that reading, only a remark about a defect counts.
    """
    found = {}
    for reading in ("rn", "vp_m_s"):
        having = [_remarks(point) for point in points if getattr(point, reading)]
        ordinary = {text for remarks in having for text in remarks.values()}
        filled = Counter(header for remarks in having for header in remarks)
        for point in [point for point in points if having and not getattr(point, reading)]:
            for header, text in _remarks(point).items():
                # A column that most rows fill describes the place.
                is_remark = text not in ordinary and (
                    not header or 2 * filled[header] < len(having)
                )
                expected = 2 * len(having) > len(points) and not explains_a_gap(text)
                if is_remark and (expected or tells_of_a_defect(text)):
                    found[point.id] = text
    return found


def _unlike_the_cores(
    points: Sequence[PointFinding], bar: Bar, terms: Terms
) -> Iterator[tuple[PointFinding, Doubt]]:
    """Doubts about concrete that the cores did not sample."""
    cored = [each for each in points if each.core_mpa]
    others = [each for each in points if not (each.core_mpa or each.point.excluded)]
    if not cored or not others:
        return
    # A reading that is itself in doubt cannot vouch for another like it.
    vouching = [
        e
        for e in cored
        if not e.point.excluded and all(flags.effect(f) == flags.NOTE for f in e.point.flags)
    ]
    lowest_core_mpa = min(each.core_mpa or 0 for each in cored)
    low = defaultdict(list)
    for instrument in INSTRUMENTS:
        for each in _reading_weaker(instrument, others, vouching, lowest_core_mpa, bar):
            low[each.point.id].append(instrument.noun)
    for each in others:
        weak = each.estimate and each.estimate.mpa < min(bar.least_mpa, lowest_core_mpa)
        if nouns := low.get(each.point.id):
            reading = f"{' and '.join(nouns)} {'are' if nouns[1:] else 'is'}"
            why = f"its {reading} well below those at the cores, enough to doubt the strength"
            yield each, Doubt(why, CORE_IT)
        elif weak or each.point.id in bar.beyond_line:
            yield each, Doubt("it reads weaker than the cores can speak for", CORE_IT)
    deepest_mm = max((each.point.carbonation_found_mm or 0 for each in vouching), default=0)
    most_mm = deepest_mm + max(CARBONATION_LEEWAY_MM, deepest_mm / 2)
    measured = any(each.point.carbonation_found_mm is not None for each in vouching)
    beside = f"well beyond the cores' {terms.units.length(deepest_mm)}"
    why = f"it is carbonated {beside if measured else 'and no depth is given at the cores'}"
    doubt = Doubt(
        f"{why}, so the hammer may read high there",
        f"Enter the depth at the cores, if it is as deep. {CORE_IT}",
    )
    for each in others:
        point = each.point
        if point.rn and is_carbonated(point) and (point.carbonation_mm or np.inf) > most_mm:
            yield each, doubt


def _reading_weaker(
    instrument: Instrument,
    others: Sequence[PointFinding],
    vouching: Sequence[PointFinding],
    lowest_core_mpa: float,
    bar: Bar,
) -> list[PointFinding]:
    """Those that read lower than scatter explains, and low enough to put the class in doubt.

    How much strength falls with the reading is taken from the general model. A few cores of sound
    concrete say little about that, and a hard skin can hide it from the site's own curve.
    """
    readings = np.array([instrument.reading(each.point) for each in others], float)
    if np.isnan(readings).all():
        return []
    estimator = general.estimator(instrument.estimator)

    def general_mpa(values: np.ndarray) -> np.ndarray:
        return np.maximum(estimator.evaluate(np.nan_to_num(values, nan=1).reshape(-1, 1))[0], 0.1)

    pairs = np.array([(instrument.reading(e.point), e.core_mpa) for e in vouching], float)
    at_cores, cores_mpa = pairs.reshape(-1, 2)[~np.isnan(pairs).reshape(-1, 2).any(axis=1)].T
    if len(at_cores):
        scales = cores_mpa / general_mpa(at_cores)
        sound = scales <= ODD_RATIO * np.median(scales)
        lowest = at_cores[sound].min() - instrument.scatter
        scale = min(scales[at_cores.argmin()], np.median(scales))
    else:
        typical = np.nanmedian(readings)
        lowest = max(instrument.sound, typical - 2 * instrument.scatter)
        scale = min(1, lowest_core_mpa / general_mpa(np.array([typical]))[0])
    weaker = (readings < lowest) & (
        DOUBTED_SHARE * scale * general_mpa(readings) < bar.required_mpa
    )
    return [others[index] for index in np.flatnonzero(weaker).tolist()]
