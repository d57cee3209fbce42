"""Uses the meter on MicroPython's real rp2 port, on an emulated RP2040.

It fails on a crash note, a watchdog reset, a wrong record or a missed target. Times are the
emulated chip's, at 125 MHz, with 45 ms for every erase of its flash.
"""

import argparse
import random
import statistics
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import sonreb
from sonreb.errors import SonrebError
from sonreb.link.client import connect
from sonreb.link.flashing import flash
from sonreb.link.install.image import board_files
from sonreb.link.install.installing import install
from sonreb.sim.simulator import Simulator
from sonreb_meter.instruments.uploads import MAX_HELD
from sonreb_meter.rules import record
from tests.benchmarks.pico import meters, speed
from tests.benchmarks.pico.emulator import STACK_BYTES, EmulatedPico
from tests.benchmarks.pico.meters import first_screen_s, healthy_info, records_at
from tests.campaigns.rigs.launch import littlefs
from tests.meter.hands import SERIES, TIMES, lines
from tests.meter.site_visit import Visit

RESULTS = ("estimate_tenths", "lower_tenths", "upper_tenths")
RANDOM_KEYS = 100
LEAST_HEAP_KB = 40
SCRATCH_REGISTER = 0x4005800C
# Takes the place of main.py. It notes what a collection leaves free where the most is in hand.
WATCHING_THE_HEAP = f"""
import gc, machine, micropython
micropython.kbd_intr(-1)
from sonreb_meter.pico import boot
machine.mem32[{SCRATCH_REGISTER}] = 1 << 20
def watch(owner, name):
    plain = getattr(owner, name)
    def watched(*arguments):
        gc.collect()
        machine.mem32[{SCRATCH_REGISTER}] = min(machine.mem32[{SCRATCH_REGISTER}], gc.mem_free())
        return plain(*arguments)
    setattr(owner, name, watched)
gc.threshold(20 * 1024)
from sonreb_meter import link, meter, pico, rules, survey
from sonreb_meter.pico import adapter
watch(pico.adapter.Pico, "show")
watch(link.frames, "in_pieces")
watch(survey.logbook.Logbook, "commit")
watch(rules.strength, "check")
boot.start()
"""


def report(what, figure):
    print(f"  {what:<52}{figure}", flush=True)


class EmulatedVisit(Visit):
    def wait_for_silence(self):
        self.simulator.wait(2)  # the chip's time, which may run slower than ours


def assert_same(found, expected):
    """The Pico has single precision, so a strength may differ in its last digit."""
    for ours, theirs in zip(found, expected, strict=True):
        for name in record.FIELDS:
            value, wanted = getattr(ours, name), getattr(theirs, name)
            rounding = name in RESULTS and value and abs(value - wanted) == 1
            assert value == wanted or rounding or name == "time", (name, value, wanted)


def in_the_simulator(work):
    with tempfile.TemporaryDirectory() as folder, Simulator(Path(folder)) as simulator:
        work(simulator)
        return records_at(simulator.laptop)


def one_point(meter):
    meter.press("300#")
    meter.send("hammer", lines(SERIES))
    meter.send("upv", lines(TIMES))


def smoke():
    """One point through the image, on a new board."""
    with EmulatedPico(meters.image()) as pico:
        first_screen_s(pico)
        assert healthy_info(pico)["model"] == sonreb.load_model().id  # It also sets the clock.
        one_point(pico)
        healthy_info(pico)
        found = records_at(pico.url)
    assert_same(found, in_the_simulator(one_point))
    report("Records that equal the simulator's", len(found))
    assert found[0].estimate_tenths


def visit():
    """The scripted site visit, from both forms of the firmware."""
    expected = in_the_simulator(lambda simulator: Visit(simulator, lambda name: None).whole_day())

    def whole_day(pico, form):
        resets = pico.resets
        healthy_info(pico)  # It also sets the clock.
        EmulatedVisit(pico, lambda name: None).whole_day()
        healthy_info(pico)
        assert_same(records_at(pico.url), expected)
        assert pico.resets == resets
        report(f"Records that equal the simulator's, from {form}", len(expected))

    with EmulatedPico(meters.stock()) as pico:
        pico.wait(1)
        install(pico.url)
        report("Installing on a stock board, until it answers", f"{pico.seconds - 1:.0f} s")
        whole_day(pico, ".mpy")
        before, filesystem = healthy_info(pico), pico.filesystem()
    with EmulatedPico(meters.image(), filesystem) as pico:
        report("First start after copying the image over that", f"{first_screen_s(pico):.0f} s")
        after = healthy_info(pico)
        assert after["meter"] == before["meter"] and after["room"] > before["room"]
        assert_same(records_at(pico.url), expected)
        try:
            install(pico.url)
        except SonrebError as refusal:
            assert "drag-and-drop" in str(refusal)
        else:
            raise AssertionError("It installed under the image.")
    with EmulatedPico(meters.image()) as pico:
        first_screen_s(pico)
        whole_day(pico, "the image")


def timing(frozen):
    with meters.meter_with_long_job(frozen) as pico, meters.twin_with_long_job() as twin:
        rows = list(speed.measure(pico, twin, 1 if frozen else 3))
        assert not pico.resets
    with meters.meter_with_long_job(frozen) as pico:
        rows += speed.measure_transfers(pico)
        assert not pico.resets
    for what, seconds, _ in rows:
        median, worst = (f"{1000 * pick(seconds):.0f} ms" for pick in (statistics.median, max))
        report(what, f"{median}, at worst {worst} of {len(seconds)}" if seconds[1:] else worst)
    missed = [what for what, seconds, limit_s in rows if max(seconds) > limit_s]
    assert not missed, missed


def image():
    """Speed, from the image."""
    timing(frozen=True)


def mpy():
    """Speed, from .mpy files."""
    timing(frozen=False)


def update():
    """The first start without an index, as after an update from storage format 1."""
    files = {path: data for path, data in meters.long_job().items() if path != "meter/index"}
    with EmulatedPico(meters.stock(), littlefs(board_files() | files)) as pico:
        report("Power-on to the first screen", f"{first_screen_s(pico):.0f} s")
        assert healthy_info(pico)["records"] == meters.STORED and not pico.resets


def heap():
    """A full day from .mpy files, on top of a long job."""
    cores = {"rn": [30, 36, 42], "vp_m_s": [3900, 4100, 4400], "fc_cyl_mpa": [21, 29, 40]}
    site_model = sonreb.load_model().calibrate(pd.DataFrame(cores))
    with meters.meter_with_long_job(False, **{"main.py": WATCHING_THE_HEAP.encode()}) as pico:
        first_screen_s(pico)
        pico.wait(3)
        speed.pull_s(pico)
        EmulatedVisit(pico, lambda name: None).whole_day()
        pico.press("#")
        with connect(pico.url) as meter:
            meter.load_points([["R2", "C9", str(point), "300", "0"] for point in range(1, 41)])
            flash(meter, site_model)
            meter.set({"upv": "james"})
        speed.upload_s(pico, MAX_HELD, ["R#"])
        weights = [1] * 10 + [2, 2, 2, 4, 3, 4]
        pico.press(random.Random(1).choices("0123456789ABCD*#", weights, k=RANDOM_KEYS))
        healthy_info(pico)
        assert not pico.resets
        lowest_kb = pico.chip.read_uint32(SCRATCH_REGISTER) // 1024
        report("Free heap at its lowest", f"{lowest_kb} KB")
        report("Deepest stack", f"{pico.stack_bytes()} of {STACK_BYTES} bytes")
        assert lowest_kb >= LEAST_HEAP_KB
        report("Longest time between watchdog feeds", f"{pico.longest_unfed_s:.1f} s")


def large():
    """A model near the size limit."""
    rn, vp_m_s = np.random.default_rng(0).uniform([15, 2500], [60, 5200], (8000, 2)).T
    strength_mpa = 40 + 15 * np.sin(rn / 2) + 15 * np.sin(vp_m_s / 100) + np.sin(rn * vp_m_s)
    table = pd.DataFrame({"rn": rn, "vp_m_s": vp_m_s, "fc_cyl_mpa": strength_mpa})
    model = sonreb.train(table, kind="xgboost")
    for frozen, form in ((True, "the image"), (False, ".mpy")):
        with meters.meter_with_long_job(frozen) as pico:
            first_screen_s(pico)
            with connect(pico.url) as meter:
                try:
                    outcome = f"runs, at {flash(meter, model) // 1024} KB"
                except SonrebError as refusal:
                    outcome = str(refusal)
            report(f"From {form}", outcome)


PARTS = {part.__name__: part for part in (visit, image, mpy, update, heap, large)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m tests.benchmarks.pico", description=__doc__)
    parser.add_argument("--smoke", action="store_true", help=smoke.__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="one part; repeatable")
    arguments = parser.parse_args()
    for part in [smoke] if arguments.smoke else map(PARTS.get, arguments.only or PARTS):
        print(part.__doc__, flush=True)
        part()
