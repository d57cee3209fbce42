import json
from datetime import datetime, timedelta
from random import Random

import pytest

from sonreb_meter.instruments.uploads import MAX_HELD, QUIET_MS
from sonreb_meter.rules.dates import clock_seconds
from tests.meter.instrument_bytes import (
    MORNING,
    driver_for,
    hammer_packet,
    hammer_upload,
    play,
    vmeter_report,
)

READINGS = [38, 41, 17, 40, 39, 44, 36, 40]


def seconds(when):
    return (when - datetime(2000, 1, 1)).total_seconds()


@pytest.fixture
def hammer():
    return driver_for("hammer", hammer="james")


@pytest.fixture
def vmeter():
    return driver_for("upv", upv="james")


@pytest.mark.parametrize(
    ("kind", "angle", "size", "direction_deg"),
    [("SP", "W", 190, 0), ("SM", "F", 190, -90), ("SP", "C", 190, 90), ("R#", "W", 70, None)],
)
def test_a_packet_gives_every_reading_in_order(hammer, kind, angle, size, direction_deg):
    packet = hammer_packet(7, READINGS, kind, angle)
    [test] = play(hammer, packet, chunk=1)
    assert len(packet) == size
    assert test.readings == tuple(10 * rn for rn in READINGS)
    assert (test.number, test.direction_deg, test.time) == (7, direction_deg, seconds(MORNING))
    assert (hammer.dropped, hammer.missing, test.before_gap) == (0, 0, False)


def test_an_upload_is_held_until_the_line_is_quiet(hammer):
    for packet in hammer_upload(Random(1), 50):
        assert hammer.feed(packet, 2 * QUIET_MS) + hammer.feed(b"", QUIET_MS - 1) == []
    assert hammer.held == 50
    assert [test.number for _ in range(3) for test in hammer.feed(b"", 1)] == list(range(50))


def test_an_upload_too_long_to_hold_still_arrives_whole(hammer):
    packets = hammer_upload(Random(2), MAX_HELD + 30)
    early = [test for packet in packets for test in hammer.feed(packet, 1)]
    assert hammer.held == MAX_HELD
    assert [test.number for test in early + play(hammer, b"")] == list(range(MAX_HELD + 30))


def test_the_digest_follows_the_content(hammer):
    packets = [
        hammer_packet(0, READINGS),
        hammer_packet(0, READINGS),
        hammer_packet(1, READINGS),
        hammer_packet(0, READINGS[::-1]),
        hammer_packet(0, READINGS, angle="F"),
        hammer_packet(0, READINGS, when=MORNING + timedelta(days=1)),
    ]
    digests = [test.digest for test in play(hammer, b"".join(packets))]
    assert digests[0] == digests[1]
    assert len(set(digests)) == 5


@pytest.mark.parametrize("kind", ["SP", "R#"])
def test_losing_any_one_byte_loses_that_packet_alone(kind):
    first, second, third = (hammer_packet(number, READINGS, kind) for number in range(3))
    for at in range(len(second)):
        hammer = driver_for("hammer", hammer="james")
        tests = play(hammer, first + second[:at] + second[at + 1 :] + third)
        assert [test.number for test in tests] == [0, 2]
        assert (hammer.dropped, hammer.missing) == (1, 1)


def test_a_splice_of_the_right_length_fails_the_hammers_own_arithmetic(hammer):
    first, second = hammer_packet(0, [30] * 6 + [34] * 6), hammer_packet(1, [40] * 6 + [44] * 6)
    assert play(hammer, first[:50] + second[50:]) == []
    assert hammer.dropped == 1


def test_the_test_before_a_skipped_number_is_doubted(hammer):
    first, second, third = hammer_upload(Random(3), 3, kinds=["SP"])
    tests = play(hammer, first[:178] + second[178:] + third)
    assert [(test.number, test.before_gap) for test in tests] == [(0, True), (2, False)]
    assert hammer.missing == 1


def test_among_consecutive_numbers_it_is_refused_until_it_comes_again(hammer):
    packets = hammer_upload(Random(3), 12, kinds=["SP"])
    upload = b"".join([packets[0], packets[1][:178], packets[2][178:], *packets[3:]])
    assert [test.number for test in play(hammer, upload)] == [0, *range(3, 12)]
    assert (hammer.dropped, hammer.missing) == (1, 2)
    assert [test.number for test in play(hammer, upload) if test.before_gap] == [1]


def test_an_upload_cut_short_is_reported_and_spoils_no_other(hammer):
    first, second = hammer_upload(Random(4), 2, kinds=["SP"])
    assert len(play(hammer, first + second[:100])) == 1
    assert hammer.dropped == 1
    assert play(hammer, second[100:]) == []
    assert len(play(hammer, b"\x02" + b"7" * 100_000 + first + second)) == 2


def test_a_hammer_whose_clock_was_never_set_loses_only_the_time(hammer):
    [test] = play(hammer, hammer_packet(0, READINGS)[:178] + b"0000000000X\x03")
    assert test.time is None


def test_clock_seconds_on_every_day_of_the_century():
    for days in range(36525):
        when = datetime(2000, 1, 1, 23, 59) + timedelta(days)
        assert clock_seconds(when.year - 2000, when.month, when.day, 23, 59) == seconds(when)


@pytest.mark.parametrize("ending", ["\r", "\n", "\r\n"])
def test_vmeter_reports(vmeter, ending):
    noon = datetime(2026, 3, 9, 12, 5, 54)
    data = vmeter_report(4, 72.5, ending=ending) + vmeter_report(6, 131, 20, when=noon).rstrip()
    tests = play(vmeter, data, chunk=7)
    assert [(test.number, test.readings, test.path_mm, test.time) for test in tests] == [
        (4, (725,), 300, seconds(MORNING)),
        (6, (1310,), 508, seconds(noon)),
    ]
    assert (vmeter.dropped, vmeter.missing) == (0, 1)


@pytest.mark.parametrize(
    ("entered", "derived", "path_mm"),
    [
        (b"DISTANCE: 300 mm", b"VELOCITY: 4138 meters/second", 300),
        (b"DISTANCE: 0.300 meters", b"VELOCITY: 4138 m/s", 300),
        (b"VELOCITY: 13000 feet/second", b"DISTANCE: 11.3 inches", None),
    ],
)
def test_vmeter_in_other_modes(vmeter, entered, derived, path_mm):
    data = vmeter_report(1, 72.5).replace(b"DISTANCE:   11.8 inches", entered)
    [test] = play(vmeter, data.replace(b"VELOCITY:   13563 feet/second", derived))
    assert (test.readings, test.path_mm) == ((725,), path_mm)


@pytest.mark.parametrize(
    "bad",
    [
        vmeter_report(1, 120.0, wave="S"),
        vmeter_report(1, 172.5).replace(b"172.5", b"72.5"),
        vmeter_report(1, 72.5).replace(b"Transit", b"Trnsit"),
        vmeter_report(1, 72.5)[:200],
        b"\x00\xffjunk\r\nmore\r\n" + b"x" * 5000,
    ],
    ids=["shear wave", "digit lost", "label damaged", "cut short", "junk"],
)
def test_a_bad_vmeter_report_is_counted_and_the_next_read(vmeter, bad):
    assert [test.readings for test in play(vmeter, bad + vmeter_report(2, 80.1))] == [(801,)]
    assert vmeter.dropped == 1


REPLAY = """
import json, sys
from sonreb_meter.instruments import open_driver
from sonreb_meter.choices import DEFAULTS
from sonreb_meter.settings import changed
driver = open_driver(sys.argv[1], changed(DEFAULTS, json.loads(sys.argv[2])))
with open("capture", "rb") as file:
    while True:
        data = file.read(256)
        found = driver.feed(data, 9000)
        for each in found:
            print(each if isinstance(each, int) else each.digest.hex())
        if not data and not found:
            break
print(driver.dropped, driver.missing)
"""
TEXT = b"38\n1 2,5 us\n1;72,5\nT=7.25e+01 R:3\n\x0240\x03\n\xb5\n1,,2\n9,99\n 72.5 \xb5s\n1 2,5\n"


@pytest.mark.parametrize(
    ("line", "settings", "data"),
    [
        ("hammer", {"hammer": "james"}, b"".join(hammer_upload(Random(5), MAX_HELD))),
        ("upv", {"upv": "james"}, b"".join(vmeter_report(n, 60 + n / 10) for n in range(60))),
        ("hammer", {}, TEXT * 200),
        ("upv", {}, TEXT * 200),
        ("upv", {"upv_field": 2}, TEXT * 200),
    ],
    ids=["hammer", "vmeter", "text", "times", "fields"],
)
def test_micropython_reads_the_same(run_micropython, tmp_path, line, settings, data):
    random, damaged = Random(6), bytearray(data)
    for _ in range(len(data) // 1000):
        damaged[random.randrange(len(data))] = random.randrange(256)
    (tmp_path / "capture").write_bytes(damaged)
    driver = driver_for(line, **settings)
    found = play(driver, bytes(damaged))
    expected = [each if isinstance(each, int) else each.digest.hex() for each in found]
    printed = run_micropython(REPLAY, line, json.dumps(settings), cwd=tmp_path, heap_kb=96)
    assert len(found) > 40
    assert printed.split() == [*map(str, [*expected, driver.dropped, driver.missing])]


def day_first(number, day, month):
    """A packet from a hammer that writes the day before the month."""
    stamp = f"{MORNING:%m%d%y}X".encode()
    return hammer_packet(number, READINGS).replace(stamp, b"%02d%02d26X" % (day, month))


def test_a_date_that_reads_either_way_keeps_both_readings(hammer):
    [test] = play(hammer, day_first(0, 3, 9))
    assert (test.time, test.other_time) == (seconds(MORNING), seconds(datetime(2026, 9, 3, 8, 30)))


@pytest.mark.parametrize(("dates", "second_day"), [("auto", 14), ("day-first", 4)])
def test_one_clear_date_or_the_setting_settles_the_order(hammer, dates, second_day):
    upload = day_first(0, 3, 9) + day_first(1, second_day, 9)
    tests = play(driver_for("hammer", hammer="james", hammer_dates=dates), upload)
    assert [(test.time, test.other_time) for test in tests] == [
        (seconds(datetime(2026, 9, day, 8, 30)), None) for day in (3, second_day)
    ]
    assert tests[0].digest == play(hammer, day_first(0, 3, 9))[0].digest
