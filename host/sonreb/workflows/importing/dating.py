"""Choosing tests by their dates, which a hammer may write with the month or the day first."""

from dataclasses import replace
from datetime import datetime, timedelta

from sonreb.meter_time import to_seconds
from sonreb.notices import note, warn
from sonreb.workflows.importing.decoding import InstrumentTest, Upload

_CLOCK_LEAD = timedelta(days=1)  # An instrument may be on summer time, or another zone's.
_SAY_THE_ORDER = ("set=hammer_dates=month-first", "set=hammer_dates=day-first")


def made_since(upload: Upload, since: datetime | None) -> Upload:
    """The tests that may have been made since then; all of them, given None."""
    latest_s = to_seconds(datetime.now() + _CLOCK_LEAD)
    _rule_out_the_future(upload, latest_s)
    if since is None:
        return upload
    since_s = to_seconds(since)

    def is_recent(test: InstrumentTest) -> bool:
        return test.time is None or test.time >= since_s

    kept = [t for t in upload.tests if is_recent(t) or since_s <= (t.other_time or -1) <= latest_s]
    if unclear := sum(not is_recent(test) for test in kept):
        warn(
            f"{upload.source}: {unclear} tests were kept because their dates read either way. If "
            "the instrument writes the month first, they are older.",
            *_SAY_THE_ORDER,
        )
    note(f"{upload.source}: {len(upload.tests) - len(kept)} older tests left out.")
    return replace(upload, tests=kept)


def _rule_out_the_future(upload: Upload, latest_s: int) -> None:
    either_way = [test for test in upload.tests if test.other_time]
    if max((test.time or 0 for test in either_way), default=0) <= latest_s:
        return
    if all((test.other_time or 0) <= latest_s for test in either_way):
        warn(
            f"{upload.source}: dates are read with the day first, since otherwise some lie in the "
            "future.",
            *_SAY_THE_ORDER,
        )
        for test in either_way:
            test.time, test.other_time = test.other_time, None
