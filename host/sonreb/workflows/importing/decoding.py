"""From a capture's bytes to its tests, through the meter's drivers."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from sonreb.errors import SonrebError
from sonreb.formats.series_rules import rule_for
from sonreb.notices import warn
from sonreb_meter.choices import DEFAULTS
from sonreb_meter.drafts import HAMMER
from sonreb_meter.instruments import STALE_MS, open_driver
from sonreb_meter.instruments.uploads import DIGEST_BYTES
from sonreb_meter.rules import series
from sonreb_meter.settings import changed

CHUNK_BYTES = 4096
CHOOSE_A_RULE = ("standard", "series_rule")
# The end of a hammer packet, or a line that every V-Meter report has.
UPLOAD_SIGN = re.compile(rb"\d{10}X\x03|V-METER|WAVE TYPE:")


@dataclass
class InstrumentTest:
    """One point's readings from one instrument, shaped as a driver's UploadedTest."""

    number: int
    readings: tuple[int, ...]
    digest: bytes
    time: int | None = None
    direction_deg: int | None = None
    path_mm: int | None = None
    before_gap: bool = False
    after_loss: bool = False
    other_time: int | None = None


@dataclass
class Upload:
    """The tests of one capture that the job file lacks."""

    line: str
    source: str
    tests: list[InstrumentTest]
    known_count: int
    missing: int
    numbered: bool  # by the instrument, and not by their place in the capture


def settings_from(changes: Mapping[str, str]) -> dict[str, Any]:
    """The meter's default settings with these changes."""
    if changes.get("impacts", "").isdecimal() and changes.keys().isdisjoint(CHOOSE_A_RULE):
        rule = rule_for(int(changes["impacts"]), series.DEFAULT_RULE)
        changes = {**changes, "series_rule": rule or series.DEFAULT_RULE}
    try:
        return changed(DEFAULTS, dict(changes))
    except ValueError as error:
        raise SonrebError(f"{error}.") from error


def is_upload(data: bytes) -> bool:
    return UPLOAD_SIGN.search(data) is not None


def decode(
    line: str, source: str, data: bytes, settings: Mapping[str, Any], digests: Set[str]
) -> Upload:
    """Read a capture with the driver in `settings`, and warn of whatever was lost."""
    numbered = settings[line] != "text"
    driver = open_driver(line, settings)
    found = []
    for start in range(0, len(data), CHUNK_BYTES):
        found += driver.feed(data[start : start + CHUNK_BYTES], 0)
    while more := driver.feed(b"", STALE_MS):
        found += more
    if not found:
        raise SonrebError(
            f"{source} gave no {line} readings to the `{settings[line]}` driver ({len(data)} "
            "bytes). Look at what it sends, and check the baud rate and field.",
            "watch",
        )
    _report_losses(source, driver.dropped, driver.missing)
    if numbered:
        tests = list({each.digest: InstrumentTest(**vars(each)) for each in found}.values())
        new = [test for test in tests if test.digest.hex() not in digests]
    else:
        tests, new = _text_tests(_groups(line, source, found, settings), line, digests)
    return Upload(line, source, new, len(tests) - len(new), driver.missing, numbered)


def _report_losses(source: str, dropped: int, missing: int) -> None:
    if dropped:
        warn(f"{source}: damaged or unreadable pieces dropped: {dropped}.")
    if missing:
        warn(
            f"{source}: tests missing from the numbering: {missing}. Upload again to fill the "
            "gaps; nothing is added twice."
        )


def _groups(
    line: str, source: str, readings: list[int], settings: Mapping[str, Any]
) -> list[tuple[int, ...]]:
    """Live readings, as many to a point as the meter would take."""
    key = "indirect_steps" if settings["arrangement"] == "indirect" else "upv_readings"
    if line == HAMMER:
        key, possible = "impacts", [rn for rn in readings if series.is_possible(rn)]
        if refused := len(readings) - len(possible):
            warn(f"{source}: impossible rebound numbers refused: {refused}.")
        readings = possible
    size = settings[key]
    if len(readings) % size or not readings:
        # One reading too few or too many would shift every later point's.
        raise SonrebError(
            f"{source} has {len(readings)} readings, which is no whole number of points at {size} "
            "a point. Mend the capture file, or change the count.",
            f"set={key}=N",
        )
    return [tuple(readings[start : start + size]) for start in range(0, len(readings), size)]


def _text_tests(
    groups: Sequence[tuple[int, ...]], line: str, digests: Set[str]
) -> tuple[list[InstrumentTest], list[InstrumentTest]]:
    """All the tests, and those of them that are new.

    Two points may well have equal readings, so a test is known by its place and by all the
    readings of its capture. A capture that has grown since it was imported begins with known ones.
    """
    running, known_count = sha256(line.encode()), 0
    for count, group in enumerate(groups, 1):
        running.update(repr(group).encode())
        if _digest(running.digest(), count).hex() in digests:
            known_count = count
    whole = running.digest()
    tests = [InstrumentTest(n, group, _digest(whole, n)) for n, group in enumerate(groups, 1)]
    return tests, tests[known_count:]


def _digest(capture_hash: bytes, number: int) -> bytes:
    return sha256(capture_hash + b"%d" % number).digest()[:DIGEST_BYTES]
