"""Plain words for what the product knows by a name or a flag."""

from collections.abc import Iterable, Sequence

from sonreb.assessment.findings import INCONCLUSIVE, MET, NOT_MET, Findings, RegionFinding
from sonreb.assessment.terms import Terms
from sonreb.formats.names import NAMES
from sonreb.reports.content import measures
from sonreb.reports.document import Tone
from sonreb.standards.working import Units
from sonreb.survey import flag_meanings
from sonreb.survey.points import Core, Point
from sonreb_meter.rules import flags
from sonreb_meter.rules.strength import MAX_CARBONATION_MM

VERDICT_TONES = {MET: Tone.GOOD, NOT_MET: Tone.BAD, INCONCLUSIVE: Tone.WARNING}
BAND_TONES = {"medium": Tone.WARNING, "doubtful": Tone.BAD, "poor": Tone.BAD}
DIRECTIONS = {0: "level", 90: "up", -90: "down"}
# The report says these in other ways, or they tell its reader nothing.
UNSAID = {flags.INDICATIVE, flags.EXCLUDED, flags.UPLOADED, flags.BELOW_CLASSES}
FIELDS = {
    "rn": "rebound number",
    "vp_m_s": "velocity",
    "transit_us": "transit time, µs",
    "zero_us": "zero time, µs",
    "direction_deg": "direction, degrees up",
    "age_days": "age, days",
    "element": "member",
    "fc_mpa": "crushed strength",
    "fc_cyl_mpa": "cylinder strength",
    "fc_cube_mpa": "cube strength",
}
MEASURES = {
    "_mm": measures.length,
    "_m_s": measures.velocity,
    "_mpa": measures.working,
    "_kn": measures.load,
    "_kg_m3": measures.density,
}


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(clause: str) -> str:
    return capital(clause).removesuffix(".") + "." if clause else ""


def joined(parts: Iterable[str], separator: str = "; ") -> str:
    """Those that say something, once each."""
    return separator.join(dict.fromkeys(filter(None, parts)))


def listed(parts: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def flag_words(flag: str, units: Units) -> str:
    if flag in UNSAID:
        return ""
    depth = measures.length(units).text(MAX_CARBONATION_MM)
    return flag_meanings.meaning(flag).replace(f"{MAX_CARBONATION_MM} mm", depth)


def specified(region: RegionFinding, terms: Terms) -> str:
    """As it was typed, but an American report has neither classes nor megapascals."""
    if not (asked := region.terms.specified):
        return ""
    if terms.units is Units.US:
        return terms.units.exactly(terms.cylinder_mpa(asked) * terms.scale)
    return asked.name


def extras(of: Point | Core, units: Units) -> dict[str, str]:
    """Its further columns. Those that the product knows get plain names and the reader's units."""
    return dict(
        (field_name(header), field_value(header, text, units))
        if header in NAMES
        else (header, text)
        for header, text in of.extras
    )


def field_name(name: str) -> str:
    suffix = next(filter(name.endswith, MEASURES), "")
    return capital(FIELDS.get(name) or name.removesuffix(suffix).replace("_", " "))


def field_value(name: str, text: str, units: Units) -> str:
    for suffix, measure in MEASURES.items():
        if name.endswith(suffix) and text.replace(".", "", 1).isdecimal():
            return measure(units).text(float(text))
    return text


def direction(degrees: float | None) -> str:
    if degrees is None:
        return ""
    return DIRECTIONS.get(round(degrees)) or f"{abs(degrees):g}° {'up' if degrees > 0 else 'down'}"


def region_name(region: RegionFinding, findings: Findings) -> str:
    """Blank only where the whole survey is one region without a name."""
    return region.name or ("No region" if len(findings.regions) > 1 else "")


def among_regions(region: RegionFinding, findings: Findings) -> str:
    """The region's name where there are others to tell it from."""
    return region_name(region, findings) if len(findings.regions) > 1 else ""


def titled(name: str, topic: str) -> str:
    """Such as "Columns: cores", or "Cores" without a name."""
    return f"{name}: {topic}" if name else topic if topic.startswith("sonreb") else capital(topic)
