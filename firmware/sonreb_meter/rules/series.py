"""Reduces a series of impacts to one rebound number. All readings are in tenths."""

from sonreb_meter.hints import Sequence
from sonreb_meter.rules.integers import divide, twice_median

DEFAULT_RULE = "trimmed12"
MIN_IMPACTS = {"trimmed12": 12, "astm-c805": 10, "en12504": 9, "jgj23": 16, "is516": 6}
MAX_IMPACTS = 32
MIN_RN_TENTHS = 100
MAX_RN_TENTHS = 1000

# The first edition of a rule is its default.
EDITIONS = {
    "trimmed12": ("",),
    "astm-c805": ("2008",),
    "en12504": ("2021", "2012", "2001"),
    "jgj23": ("2011",),
    "is516": ("2020", "1992"),
}

# Grubbs's two-sided 5% limits for 6 to 32 readings, in hundredths above 1.
_GRUBBS = bytes(
    (89, 102, 113, 122, 129, 135, 141, 146, 151, 155, 159, 162, 165, 168)
    + (171, 173, 176, 178, 180, 182, 184, 186, 188, 189, 191, 192, 194)
)


def is_possible(rn_tenths: int) -> bool:
    """Whether a hammer can give this reading."""
    return MIN_RN_TENTHS <= rn_tenths <= MAX_RN_TENTHS


def reduce_series(
    impacts_tenths: Sequence[int], rule: str = DEFAULT_RULE, edition: str = ""
) -> int | None:
    """The series' result, or None if the rule voids it or it is shorter than the rule asks."""
    if rule not in EDITIONS or (edition and edition not in EDITIONS[rule]):
        raise ValueError("unknown series rule: %s %s" % (rule, edition))
    if len(impacts_tenths) < MIN_IMPACTS[rule]:
        return None
    if rule == "astm-c805":
        return _mean_within_six(impacts_tenths)
    if rule == "en12504":
        return _median(impacts_tenths, edition)
    if rule == "is516":
        return _mean_without_outliers(impacts_tenths)
    return _trimmed_mean(impacts_tenths, 3 if rule == "jgj23" else 1)


def _trimmed_mean(impacts: Sequence[int], dropped_each_end: int) -> int:
    kept = sorted(impacts)[dropped_each_end:-dropped_each_end]
    return divide(sum(kept), len(kept))


def _mean_within_six(impacts: Sequence[int]) -> int | None:
    count, total = len(impacts), sum(impacts)
    kept = [rn for rn in impacts if abs(count * rn - total) <= 60 * count]
    return None if count - len(kept) > 2 else 10 * divide(sum(kept), 10 * len(kept))


def _median(impacts: Sequence[int], edition: str) -> int | None:
    return None if scattered(impacts, edition) else 10 * divide(twice_median(impacts), 20)


def scattered(impacts: Sequence[int], edition: str = "") -> bool:
    """Whether EN 12504-2 rejects the series. No mean, however trimmed, speaks for such a spot."""
    doubled = twice_median(impacts)
    if edition == "2001":
        strays = sum(abs(2 * rn - doubled) > 120 for rn in impacts)
    else:
        percent = 30 if edition == "2012" else 25
        strays = sum(100 * abs(2 * rn - doubled) > percent * doubled for rn in impacts)
    return 5 * strays > len(impacts)


def _mean_without_outliers(impacts: Sequence[int]) -> int:
    """One pass of Grubbs's test stands in for the outlier procedure that IS 516 cites."""
    count, total = len(impacts), sum(impacts)
    limit = 100 + _GRUBBS[min(count, MAX_IMPACTS) - MIN_IMPACTS["is516"]]
    allowed = limit * limit * count * (count * sum(rn * rn for rn in impacts) - total * total)
    kept = [rn for rn in impacts if 10000 * (count - 1) * (count * rn - total) ** 2 <= allowed]
    return divide(sum(kept), len(kept))
