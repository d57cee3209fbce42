"""Whole-number arithmetic and text, alike on CPython and on single-precision MicroPython."""

from sonreb_meter.hints import Sequence


def divide(numerator: int, denominator: int) -> int:
    """The nearest whole quotient, halves going up. The denominator is positive."""
    return (2 * numerator + denominator) // (2 * denominator)


def twice_median(values: Sequence[int]) -> int:
    """Doubled, so that the median of an even count stays whole."""
    ordered = sorted(values)
    return ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]


def square_root(value: int) -> int:
    """The square root, rounded down."""
    root = value
    while root * root > value:
        root = (root + value // root) // 2
    return root


def parse_tenths(text: str) -> int:
    """A decimal number such as "-70.25" or "70,3" in tenths, rounded; else ValueError."""
    negative = text[:1] == "-"
    unsigned = text[1:] if text[:1] in ("-", "+") else text
    whole, fraction = (unsigned.replace(",", ".").split(".", 1) + [""])[:2]
    digits = whole + fraction
    # "1,200" may be a thousands separator or a decimal comma.
    if not digits.isdigit() or len(digits) > 20 or ("," in text and len(fraction) == 3):
        raise ValueError("not a number: " + text)
    tenths = divide(int(digits) * 10, 10 ** len(fraction))
    return -tenths if negative else tenths


def tenths_text(tenths: int) -> str:
    """353 as "35.3"."""
    return "%s%d.%d" % ("-" if tenths < 0 else "", abs(tenths) // 10, abs(tenths) % 10)


def short_text(tenths: int) -> str:
    """353 as "35.3", and 350 as "35"."""
    return tenths_text(tenths) if tenths % 10 else str(tenths // 10)
