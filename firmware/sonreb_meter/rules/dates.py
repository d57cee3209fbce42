"""Dates as seconds since 2000-01-01, until 2100. MicroPython's own calendar overflows in 2038."""

_DAYS_BEFORE_MONTH = (0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334)


def clock_seconds(year: int, month: int, day: int, hour: int, minute: int, second: int = 0) -> int:
    """The year has two digits. 0 if there is no such date."""
    if not (year < 100 and 1 <= month <= 12 and 1 <= day <= 31 and hour < 24 and minute < 60):
        return 0
    return (((_days_before(year, month) + day - 1) * 24 + hour) * 60 + minute) * 60 + second


def clock_fields(seconds: int) -> tuple[int, ...]:
    """What `clock_seconds` was given."""
    days, rest = divmod(seconds, 86400)
    year, month = 4 * days // 1461, 12
    while _days_before(year, month) > days:
        month -= 1
    day = days - _days_before(year, month) + 1
    return year, month, day, rest // 3600, rest // 60 % 60, rest % 60


def _days_before(year: int, month: int) -> int:
    return year * 365 + (year + (4 if month > 2 else 3)) // 4 + _DAYS_BEFORE_MONTH[month - 1]
