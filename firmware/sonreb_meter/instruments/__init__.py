"""Drivers that turn an instrument's bytes into readings, on the meter and on the laptop."""

from sonreb_meter.hints import Any
from sonreb_meter.instruments.james_hammer import JamesHammer
from sonreb_meter.instruments.james_vmeter import JamesVMeter
from sonreb_meter.instruments.lines import STALE_MS as STALE_MS
from sonreb_meter.instruments.text import TextDriver
from sonreb_meter.instruments.uploads import UploadDriver


def open_driver(line: str, settings: Any) -> TextDriver | UploadDriver:
    """The driver that `settings` choose for the "hammer" or the "upv" line.

    Its `feed` takes what arrived in `elapsed_ms`, even if that is nothing. It returns live
    readings in tenths of rn or of us, or a few UploadedTests. It counts the lines and packets
    that it `dropped`, the tests that an upload's numbering shows `missing`, and those still `held`.
    """
    if settings[line] == "text":
        unit = settings["upv_unit"] if line == "upv" else None
        return TextDriver(settings[line + "_field"], unit)
    return JamesHammer(settings["hammer_dates"]) if line == "hammer" else JamesVMeter()
