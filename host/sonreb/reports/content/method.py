"""How the survey was made, and which rules were applied to it."""

from collections.abc import Iterator
from importlib.metadata import version

from sonreb.assessment.findings import AnvilCheck, Findings, RegionFinding
from sonreb.assessment.terms import Terms
from sonreb.models.calibration.summary import counted
from sonreb.reports.content import measures, words
from sonreb.reports.content.tables import Columns
from sonreb.reports.document import Block, Facts, Heading, Paragraph, Tone
from sonreb.survey.points import Point
from sonreb_meter.rules import quality

NOT_RECORDED = "Not recorded"
SERIES_RULES = {
    "trimmed12": "the mean of 12 or more impacts without the highest and the lowest, which is "
    "no standard's rule",
    "astm-c805": "the mean of 10 or more impacts without those over 6 from it, by the method of "
    "ASTM C805",
    "en12504": "the median of 9 or more impacts, by the method of EN 12504-2",
    "jgj23": "the mean of 16 impacts without the 3 highest and the 3 lowest, by the method of "
    "JGJ/T 23",
    "is516": "the mean of 6 or more impacts without outliers, by the method of IS 516 (Part 5)",
}
BANDS = {
    "is13311": "IS 13311 (Part 1)",
    "is516-2018": "IS 516 (Part 5), 2018",
    "is516-to-m25": "IS 516 (Part 5) as amended, for concrete up to M25",
    "is516-above-m25": "IS 516 (Part 5) as amended, for concrete above M25",
}
CLASSES = {"en206": "EN 206", "is456": "IS 456"}


def band_limits(terms: Terms) -> dict[str, str]:
    """Each band's velocities in words without their unit, from the best."""
    velocity, limits, above_m_s = measures.velocity(terms.units), {}, 0
    for index, (least_m_s, band) in enumerate(quality.EDITIONS[terms.bands]):
        if not index:
            above_m_s = least_m_s - 10  # velocities are banded in steps of 10 m/s
            limits[band] = f"over {velocity.number(above_m_s)}"
            continue
        span = velocity.span(least_m_s, above_m_s)
        limits[band] = span if least_m_s else f"under {velocity.number(above_m_s)}"
        above_m_s = least_m_s
    return limits


def method(findings: Findings) -> Iterator[Block]:
    points = [each.point for region in findings.regions for each in region.points]
    facts = [*_rebound(findings, points), *_pulse(findings, points), *_strength(findings)]
    yield Facts([*facts, *([("Notes", notes)] if (notes := findings.details.get("notes")) else [])])
    if findings.anvil_checks:
        yield Heading("Anvil checks of the hammer", 2)
        columns = Columns(findings.anvil_checks).words(
            "When", lambda c: words.capital(when(c.when))
        )
        columns.words("Impacts", lambda check: check.impacts)
        columns.words("Required", lambda check: f"{check.nominal_rn:g} ± {check.tolerance_rn:g}")
        yield from columns.words(
            "Result", _anvil_result, tone=lambda check: Tone.GOOD if check.passed else Tone.BAD
        ).table()
    cored = [region for region in findings.regions if region.cores]
    unconfirmed = [rule for region in cored for rule in region.unconfirmed]
    unconfirmed += findings.terms.standard.unconfirmed if cored else ()
    if unconfirmed:
        rules = words.joined(map(words.sentence, unconfirmed), " ")
        yield Paragraph(rules, "Rules applied here that are unconfirmed.")
    yield Paragraph(
        "Where this report follows the method of a standard, it does so from published accounts, "
        "which have not been checked against the standard's full text. It makes no claim of "
        f"conformity. Worked out by sonreb {version('sonreb')}.",
        small=True,
    )


def when(time: str) -> str:
    """A stored time to the minute; other words as they are."""
    return time[:16].replace("T", " ") if time[:4].isdecimal() and time[10:11] in "T " else time


def _anvil_result(check: AnvilCheck) -> str:
    excluded = check.excluded and f"excluded: {check.excluded}"
    return words.joined(("Passed" if check.passed else "Failed", excluded))


def _rebound(findings: Findings, points: list[Point]) -> Iterator[tuple[str, str]]:
    details = findings.details
    if not (struck := [point for point in points if point.rn or point.impacts]) and not details.get(
        "hammer"
    ):
        return
    yield "Rebound hammer", details.get("hammer") or NOT_RECORDED
    if not findings.anvil_checks:
        yield "Anvil checks", details.get("anvil") or "None recorded"
    rules = [
        SERIES_RULES.get(point.series_rule, "reduced from the single impacts")
        if point.impacts
        else ""
        for point in struck
    ]
    said = [words.sentence(rule) for rule in dict.fromkeys(rules)]
    if not all(rules):
        said.append(f"{'Elsewhere as' if any(rules) else 'As'} written, without single impacts.")
    if any(point.direction_deg for point in struck):
        said.append("Corrected to a level blow.")
    if struck:
        yield "Rebound number", words.joined(said, " ")
    length = measures.length(findings.terms.units)
    depths_mm = [point.carbonation_mm for point in points if point.carbonation_mm is not None]
    bounds = sum(bool(point.carbonation_bound) for point in points)
    bounded = f"; at {bounds} the figure is only an upper bound" if bounds else ""
    yield (
        "Carbonation",
        f"{length.span(min(depths_mm), max(depths_mm))} {length.unit} deep, at "
        f"{counted(len(depths_mm), 'point')}{bounded}"
        if depths_mm
        else "Not measured. A carbonated surface makes the hammer read high.",
    )


def _pulse(findings: Findings, points: list[Point]) -> Iterator[tuple[str, str]]:
    timed = [point for point in points if point.vp_m_s]
    if timed or findings.details.get("upv"):
        yield "Pulse velocity instrument", findings.details.get("upv") or NOT_RECORDED
    if timed:
        placed = list(dict.fromkeys(point.arrangement for point in timed))
        slower = " A pulse along the surface reads slower, and is not corrected."
        yield "Transmission", words.sentence(words.listed(placed)) + slower * ("indirect" in placed)
        unit = measures.velocity(findings.terms.units).unit
        bands = "; ".join(
            f"{band} {limits}" for band, limits in band_limits(findings.terms).items()
        )
        yield (
            "Quality bands",
            f"{BANDS.get(findings.terms.bands, findings.terms.bands)}, in {unit}: {bands}.",
        )
    if findings.job and (meters := words.joined(entry.meter for entry in findings.job.entries)):
        yield "Logged by meter", meters


def _strength(findings: Findings) -> Iterator[tuple[str, str]]:
    terms = findings.terms
    if cored := [region for region in findings.regions if region.cores]:
        yield "Cores", _how_judged(cored, findings)
    if any(region.grade and not region.indicative for region in findings.regions):
        factor = "A class counts as reached at 85% of its strength." * terms.in_situ_factor
        yield "Classes", f"Those of {CLASSES[terms.grades]}. {factor}".strip()
    volume = measures.volume(terms.units)
    if volumes := [
        words.joined(
            (words.region_name(region, findings), volume.text(region.terms.volume_m3)), ": "
        )
        for region in findings.regions
        if region.terms.volume_m3
    ]:
        yield "Volume of concrete", "; ".join(volumes)
    estimated = [region for region in findings.regions if any(p.estimate for p in region.points)]
    if estimated:
        yield "Estimates", words.joined((_model(each, findings) for each in estimated), "\n")


def _how_judged(cored: list[RegionFinding], findings: Findings) -> str:
    """A standard is not credited with a result for which it has too few cores."""
    standard = findings.terms.standard
    short = [region for region in cored if not (standard.accept or region.result)]
    if not short:
        return f"Converted and judged by the method of {standard.title}."
    where = words.listed([words.among_regions(region, findings) for region in short])
    return (
        f"Converted by the method of {standard.title}. It gives no strength from the cores"
        f"{where and ' of '}{where}, so the result there rests on sonreb's own estimate."
    )


def _model(region: RegionFinding, findings: Findings) -> str:
    model = region.model
    if not model.calibration:
        return f"The model “{model.name}” ({model.id}), which no core from here has calibrated."
    start = model.card.get("calibrated_from")
    origin = f", from the model “{start.get('name')}”" if isinstance(start, dict) else ""
    return words.titled(words.among_regions(region, findings), f"site curve {model.id}{origin}.")
