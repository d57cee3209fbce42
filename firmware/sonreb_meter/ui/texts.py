"""Values as the operator reads and types them. With psi come inches and feet."""

from sonreb_meter.rules import flags
from sonreb_meter.rules.dates import clock_fields
from sonreb_meter.rules.integers import divide, parse_tenths, short_text, tenths_text
from sonreb_meter.survey.point import Refused

DIRECTIONS = {0: "→ level", 90: "↑ up", -90: "↓ down", 45: "↗ up 45°", -45: "↘ down 45°"}
_SPELLINGS = {"mpa": "MPa", "en": "EN", "is": "IS", "astm": "ASTM", "us": "µs", "": "-"}
_TENTHS_MM_PER_INCH = 254


def setting_text(value: str | int) -> str:
    return _SPELLINGS.get(str(value), str(value))


def flag_text(flag: str) -> str:
    return "low end has no class" if flag == flags.BELOW_CLASSES else flag.replace("-", " ")


def strength_text(tenths_mpa: int | None, units: str) -> str:
    """To 0.1 MPa, or to 10 psi."""
    if tenths_mpa is None:
        return "--"
    if units == "psi":
        return str(10 * divide(tenths_mpa * 14504, 10000))
    return tenths_text(tenths_mpa)


def length_unit(units: str) -> str:
    return "in" if units == "psi" else "mm"


def length_figure(tenths_mm: int, units: str, step_tenths: int = 10) -> str:
    """Inches get the fewest decimals that give the same length back, to `step_tenths` of a mm."""
    if units != "psi":
        return short_text(step_tenths * divide(tenths_mm, step_tenths))
    for scale in (1, 10, 100):
        steps = divide(scale * tenths_mm, _TENTHS_MM_PER_INCH)
        if divide(steps * _TENTHS_MM_PER_INCH, scale * step_tenths) == divide(
            tenths_mm, step_tenths
        ):
            break
    return str(steps // scale) + ("." + str(scale + steps % scale)[1:] if scale > 1 else "")


def length_text(tenths_mm: int, units: str, step_tenths: int = 10) -> str:
    return length_figure(tenths_mm, units, step_tenths) + " " + length_unit(units)


def typed_length(text: str, units: str, least_mm: int, most_mm: int) -> int:
    """In tenths of a mm, or Refused."""
    tenths_mm = parse_tenths(text)
    if units == "psi":
        whole, fraction = (text + ".").split(".")[:2]
        tenths_mm = divide(int(whole + fraction) * _TENTHS_MM_PER_INCH, 10 ** len(fraction))
    if not 10 * least_mm <= tenths_mm <= 10 * most_mm:
        ends = (length_figure(10 * least_mm, units), length_figure(10 * most_mm, units))
        raise Refused("must be %s to %s" % ends)
    return tenths_mm


def time_text(seconds: int | None) -> str:
    return (
        "not set" if seconds is None else "20%02d-%02d-%02d %02d:%02d" % clock_fields(seconds)[:5]
    )
