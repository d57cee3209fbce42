"""The meter's self-test, followed from the laptop."""

import time
from collections.abc import Callable
from typing import NamedTuple

from sonreb.link.client import connect
from sonreb.notices import workflow
from sonreb_meter.ui.checks import PREPARE
from sonreb_meter.ui.selftest import FAULT, UNTESTED

_POLL_S = 0.1


class Check(NamedTuple):
    part: str
    verdict: str
    reason: str

    @property
    def failed(self) -> bool:
        return self.verdict == FAULT

    @property
    def untested(self) -> bool:
        return self.verdict == UNTESTED


@workflow
def run_self_test(
    port: str | None = None, start: bool = True, instruct: Callable[[str], None] = lambda text: None
) -> list[Check]:
    """Start a test, or else follow the one on the meter's screen, until it ends.

    `instruct` is told what the meter asks, since its display may be the part at fault.
    """
    with connect(port) as client:
        if start:
            instruct(PREPARE)
        state, told = client.channel.request("selftest", start), ""
        while not state["done"]:
            if state["prompt"] != told:
                instruct(told := state["prompt"])
            time.sleep(_POLL_S)
            state = client.channel.request("selftest", False)
    return [Check(*result) for result in state["results"]]
