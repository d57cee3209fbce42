"""How long the operator and the laptop wait for a meter that holds a long job."""

import random
from bisect import bisect
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from sonreb.link.client import connect
from sonreb.link.flashing import flash_program
from sonreb.link.pulling import pull
from sonreb.survey.job_file import JobFile
from sonreb_meter.instruments.uploads import QUIET_MS
from sonreb_meter.ui.checks import BeforeSelfTest
from tests.benchmarks.pico.meters import JOB, REGIONS, STORED, first_screen_s, healthy_info
from tests.campaigns.rigs.launch import site_program
from tests.meter.hands import SERIES
from tests.meter.instrument_bytes import hammer_upload

PACE_S = (0.3, 0.4)  # from one key or impact to the next
POINTS = 40  # enough for every periodic write to come round
UPLOADED = 50
RANDOM_KEYS = 400
KEY_WEIGHTS = dict.fromkeys("0789", 1) | dict.fromkeys("123456ABCD#*", 3)
# Every menu and entry, each left again.
BROWSING = "A1B** B12*** C1 D 1 1A* 2* 3* 4* 5BAC* * 2AAC#1B*** 31 80*** 4B*54B* 6B* B1* **"
KEY, READING = "A key to the redrawn screen", "A reading to the redrawn screen"
SAVED, MOVED = 'The last reading or key to "saved"', "Going to a point or an element"
LIMITS_S = {KEY: 0.05, READING: 0.05, SAVED: 0.15, MOVED: 0.2}


class Operator:
    """Presses and strikes at its own pace, whatever the meter is doing, and times each answer.

    A twin in this process is given the same, to tell which inputs save or move.
    """

    def __init__(self, pico, twin):
        self.pico, self.twin, self.chance = pico, twin, random.Random(1)
        self.answers_s = {what: [] for what in LIMITS_S}

    def press(self, keys):
        for key in keys.replace(" ", ""):
            self._time(KEY, partial(self.twin.press, key), partial(self.pico.tap, key))

    def send(self, line, *readings):
        for each in readings:
            play = partial(self.pico.play, line, b"%g\r" % each)
            self._time(READING, partial(getattr(self.twin, line), each), play)

    def wander(self, count):
        for key in self.chance.choices(list(KEY_WEIGHTS), KEY_WEIGHTS.values(), k=count):
            # A running self-test draws by itself, which would pass for an answer.
            self.press(
                "*" if isinstance(self.twin.meter.panel.screens[-1], BeforeSelfTest) else key
            )

    def _time(self, what, on_twin, on_pico):
        survey = self.twin.meter.survey
        last_seq, point = survey.log.last_seq, survey.point
        on_twin()
        if survey.log.last_seq != last_seq:
            what = SAVED
        elif survey.point is not point:
            what = MOVED
        on_pico()
        self.answers_s[what].append(self._answer_s())

    def _answer_s(self):
        pico = self.pico
        while (drawn := bisect(pico.drawn_s, pico.input_s)) == len(pico.drawn_s):
            assert pico.seconds - pico.input_s < 5, "The screen did not change."
            pico.wait(0.005)
        pico.wait(pico.input_s + self.chance.uniform(*PACE_S) - pico.seconds)
        return pico.drawn_s[drawn] - pico.input_s


def measure(pico, twin, start_limit_s):
    """(what, the times in seconds, their limit) for a meter that was just switched on."""
    yield "Power-on to the first screen", [first_screen_s(pico)], start_limit_s
    pico.wait(PACE_S[0])
    operator = Operator(pico, twin)
    operator.press("#")
    for number in range(POINTS):
        operator.send("hammer", *SERIES)
        operator.send("upv", 70.5, 70.7)
        operator.press((BROWSING if number == 0 else "") + "#")
    assert len(operator.answers_s[SAVED]) == POINTS
    # A point that fails, with a remark and a redo; a review, a redo from there; an anvil check.
    operator.press("#3#2 A41 A2 #3#2 #  D2 AAA CCCCC BB #1B** CA #2 #3#2 #  D2 AAAA **")
    operator.press("D31 8080808080 #")
    # A new element; an old region, element and point; a new element there; a row of the list.
    operator.press("D11 AAA 9#  D13 1#  D11 1#  D12 3#  D11 250#  D15#")
    # The shortest way from a new region, whose model must load, to a result and to its name.
    operator.press("D41 3 **  D13 4# #")
    operator.send("upv", 70.5, 70.7)
    operator.press("D13 5# D56 ***  D41 1 **")
    operator.press("D62 D2* 300# #3#2 D2AB**")  # a new job, and its review
    operator.wander(RANDOM_KEYS)
    info = healthy_info(pico)
    assert info["records"] == twin.meter.survey.log.count
    assert twin.meter.survey.place.items() <= info["settings"].items()
    for what, seconds in operator.answers_s.items():
        yield what, seconds, LIMITS_S[what]


def measure_transfers(pico):
    """As `measure`."""
    first_screen_s(pico)
    yield f"Saving an upload of {UPLOADED} tests", [upload_s(pico, UPLOADED)], 3
    yield f"Pulling {STORED} records", [pull_s(pico)], 10
    with connect(pico.url) as meter:  # An upload leaves the heap broken up.
        flash_program(meter, site_program(REGIONS[0], JOB))
    healthy_info(pico)


def upload_s(pico, count, kinds=("SP", "SM", "R#")):
    """From its last byte, so with the silence that ends it."""
    with connect(pico.url) as meter:
        meter.set({"hammer": "james", "element": "upload"})
        before = meter.info()["records"]
        pico.play("hammer", b"".join(hammer_upload(random.Random(count), count, kinds)))
        pico.wait(QUIET_MS / 1000 + 0.1)
        pico.wait_until_idle()
        taken_s = pico.drawn_s[-1] - pico.input_s
        assert (info := meter.info())["records"] == before + count, info
        meter.set({"hammer": "text"})
    return taken_s


def pull_s(pico):
    with TemporaryDirectory() as folder, JobFile(Path(folder, "job"), create=True) as job_file:
        start = pico.seconds
        with connect(pico.url) as meter:
            assert len(pull(meter, job_file).added) >= STORED
        return pico.seconds - start
