"""Reads settings from what a user has typed, with a clear refusal of what is not allowed."""

from sonreb_meter import choices
from sonreb_meter.choices import CHOICES, DEFAULTS, LABELS, RANGES
from sonreb_meter.hints import Any, Values
from sonreb_meter.rules import series
from sonreb_meter.rules.integers import divide, parse_tenths, short_text

MAX_LABEL_BYTES = 40


def changed(settings: Values, changes: Values) -> Values:
    """New settings, or ValueError. A key given outright wins over one that implies it."""
    given = {key: parse(key, str(text)) for key, text in changes.items()}
    new = dict(settings)
    if "standard" in given:
        new.update(zip(choices.SET_BY_STANDARD, choices.STANDARDS[given["standard"]]))
    rule = given.get("series_rule", new["series_rule"])
    if "standard" in given or "series_rule" in given:
        new.update(impacts=series.MIN_IMPACTS[rule], edition=series.EDITIONS[rule][0])
    new.update(given)
    if new["impacts"] < series.MIN_IMPACTS[rule]:
        raise ValueError("impacts, under %s: must be %d or more" % (rule, series.MIN_IMPACTS[rule]))
    if new["edition"] not in series.EDITIONS[rule]:
        editions = ", ".join(series.EDITIONS[rule]) or "no editions"
        raise ValueError("edition: %s has %s, not '%s'" % (rule, editions, new["edition"]))
    return new


def tenths(settings: Values, key: str) -> int | None:
    """One of the DECIMALS, in tenths."""
    text = settings[key]
    return None if text is None else 10 * int(text) if text.isdigit() else parse_tenths(text)


def parse(key: str, text: str) -> Any:
    """One setting's value, or a ValueError that says what is allowed."""
    text = text.strip()
    if key in LABELS:
        return _label(key, text)
    if key in RANGES:
        return _number(key, text)
    if key == "edition":
        return text
    if key not in CHOICES:
        keys = ", ".join(sorted(DEFAULTS))
        raise ValueError("there is no setting '%s'; the settings are %s" % (key, keys))
    for choice in CHOICES[key]:
        if str(choice).lower() == text.lower().lstrip("+"):
            return choice
    allowed = ", ".join(str(choice) for choice in CHOICES[key])
    raise ValueError("%s must be one of %s, not '%s'" % (key, allowed, text))


def _label(key: str, text: str) -> str:
    if not text and key != "region":
        raise ValueError(key + " needs a name")
    if len(text.encode()) > MAX_LABEL_BYTES or min(text.encode() + b" ") < 32:
        raise ValueError("%s must be one line of at most %d bytes" % (key, MAX_LABEL_BYTES))
    return text


def _number(key: str, text: str) -> int | str | None:
    least, most, default = RANGES[key]
    if not text and default is None:
        return None
    try:
        value = parse_tenths(text)
    except ValueError:
        value = 10 * most + 1
    whole = key not in choices.DECIMALS and key != "path_mm"
    if not 10 * least <= value <= 10 * most or (whole and value % 10):
        kind = "whole, " if whole else ""
        raise ValueError("%s cannot be '%s': must be %s%d to %d" % (key, text, kind, least, most))
    return short_text(value) if key in choices.DECIMALS else divide(value, 10)
