"""One point: which readings it takes, and when it is saved."""

import random

import pytest

from sonreb_meter.ui.panel import READING_MS, SAVED_MS, WARNING_MS
from tests.meter.hands import SERIES, TIMES, Hands, lines


@pytest.fixture
def hands(tmp_path):
    return Hands(tmp_path, path_mm=300)


def test_the_screen_counts_and_each_reading_beeps(hands):
    for impact in SERIES[:7]:
        hands.hammer(impact)
    assert "E1/1\n7/12 35" in hands.screen
    assert "300 mm direct → level" in hands.screen
    assert hands.board.beeps == [READING_MS] * 7
    hands.point(SERIES[7:])
    assert hands.board.beeps[-1] == SAVED_MS
    assert (hands.last.rn_tenths, hands.last.vp_m_s) == (353, 4249)
    for words in ("saved", "MPa cylinder", f"{hands.last.grade} indicative", "4249 m/s good"):
        assert words in hands.screen


def test_a_saved_point_is_held_until_next(hands):
    hands.point()
    hands.point()
    assert "press # first" in hands.screen
    assert hands.board.beeps[-1] == WARNING_MS
    hands.press("#")
    assert "E1/2\n0/12" in hands.screen
    assert len(hands.records) == 1


@pytest.mark.parametrize("advance", ["key", "auto"])
def test_a_thirteenth_impact_joins_no_point(hands, advance):
    hands.set(advance=advance)
    hands.hammer(*SERIES, 60)
    hands.wait(2)
    assert "series complete" in hands.screen
    hands.upv(*TIMES)
    hands.press("#")
    assert hands.last.impacts_tenths == tuple(10 * rn for rn in SERIES)
    assert "0/12" in hands.screen


def test_bursts_pair_as_they_were_sent(hands):
    hands.set(advance="auto")
    chance, sent = random.Random(1), []
    for _ in range(60):
        impacts, time_us = [chance.randint(30, 40) for _ in range(12)], chance.randint(68, 75)
        sent.append((tuple(10 * rn for rn in impacts), (10 * time_us,) * 2))
        halves = [(hands.board.hammer, impacts), (hands.board.upv, [time_us] * 2)]
        for port, values in chance.sample(halves, 2):
            port.incoming += lines(values)
            hands.wait(chance.choice([0, 0, 0, 0.01, 0.05]))
    hands.settle()
    assert [(found.impacts_tenths, found.transits_tenths) for found in hands.records] == sent
    assert hands.labels == [f"E1/{number}" for number in range(1, 61)]


def test_impossible_readings_are_refused_and_not_averaged(hands):
    hands.hammer(5)
    assert "Refused: Rn 5" in hands.screen
    hands.upv(7.1)
    assert "Refused: 42254 m/s" in hands.screen
    hands.point((101, *SERIES), (0, 706, *TIMES))
    assert (hands.last.rn_tenths, hands.last.vp_m_s) == (353, 4249)
    assert hands.meter.requests("info", None)["upv_refused"] == 3


@pytest.mark.parametrize("times", [(70.5, 80, 70.7), (80, 70.5, 70.7)])
def test_times_that_differ_ask_for_a_repeat(hands, times):
    hands.point(times=times[:2])
    assert "repeat" in hands.screen
    assert not hands.records
    hands.upv(times[2])
    assert (hands.last.vp_m_s, hands.last.set_aside_tenths) == (4249, (800,))


def test_nothing_is_saved_on_a_path_that_nobody_confirmed(tmp_path):
    hands = Hands(tmp_path)
    hands.point()
    assert "Type the path" in hands.screen
    assert not hands.records
    hands.press("300#")
    assert hands.last.vp_m_s == 4249
    hands.power_on()
    hands.point()
    assert "E1/2\nIs the path still\n300" in hands.screen
    assert len(hands.records) == 1
    hands.press("#")
    assert hands.labels == ["E1/1", "E1/2"]


def test_a_corrected_path_can_rule_out_the_times_in_hand(hands):
    hands.upv(*TIMES)
    hands.press("B30#")
    assert "Refused: 426 m/s" in hands.screen
    assert "0/2" in hands.screen


def test_typing_takes_two_presses_an_impact(hands):
    hands.press("3")
    assert "0/12 3_" in hands.screen
    hands.press("* 99 *" + "".join(map(str, SERIES)) + "A70D5# A70D7#")
    assert (hands.last.rn_tenths, hands.last.vp_m_s) == (353, 4249)


def test_undo_reaches_the_impact_that_completed_the_point(hands):
    hands.upv(*TIMES)
    hands.hammer(*SERIES[:11], 83)
    hands.press("*")
    hands.hammer(SERIES[11])
    assert (hands.last.supersedes, hands.last.rn_tenths, hands.last.point) == (1, 353, "1")


@pytest.mark.parametrize(
    ("keys", "impacts", "times", "flag"),
    [
        ("#2", SERIES, (), "no-signal"),
        ("#3", (), TIMES, "too-soft"),
        ("#1", SERIES[:5], TIMES, "void"),
    ],
)
def test_a_failed_test_is_stored_with_no_estimate(hands, keys, impacts, times, flag):
    hands.point(impacts, times)
    hands.press(keys)
    assert (hands.last.flags, hands.last.estimate_tenths, hands.last.grade) == ((flag,), None, "")
    assert "No estimate" in hands.screen


def test_a_half_made_test_does_not_void_a_point_whose_method_drops_it(hands):
    hands.hammer(35, 36)
    hands.set(method="upv")
    hands.upv(*TIMES)
    assert hands.last.flags == ("indicative",)
    assert hands.last.estimate_tenths


def test_a_velocity_far_from_the_median_is_saved_and_flagged(hands):
    hands.set(method="upv", advance="auto")
    hands.upv(70, 70, 72, 72, 71, 71)
    hands.power_on()
    hands.press("#")
    hands.upv(78, 78, 90, 90)
    assert ["check-path" in found.flags for found in hands.records] == [False] * 4 + [True]


def test_an_unset_clock_is_flagged(hands):
    hands.board.clock = None
    hands.point()
    assert (hands.last.time, "clock-unset" in hands.last.flags) == (None, True)


def test_a_full_meter_says_so_and_keeps_the_point_until_there_is_room(hands):
    hands.point()
    hands.board.free = 0
    hands.power_on()
    hands.press("#")
    assert "E1/2 FULL" in hands.screen
    hands.point()
    assert "NOT SAVED" in hands.screen
    assert "saved" not in hands.screen.splitlines()[0]
    hands.hammer(35)
    assert "meter is full" in hands.screen
    with pytest.raises(ValueError, match="Full"):
        hands.meter.survey.new_job()
    hands.board.free = 1 << 20
    hands.meter.survey.erase_through(1)
    hands.settle()
    assert hands.labels == ["E1/2"]
    assert "E1/2 saved" in hands.screen


def test_with_no_model_the_readings_are_still_saved(hands, tmp_path):
    (tmp_path / "general.py").unlink()
    hands.power_on()
    hands.press("#")
    hands.point()
    assert (hands.last.rn_tenths, hands.last.estimate_tenths) == (353, None)
    assert "no model" in hands.screen


def test_a_typed_impact_too_many_is_never_a_transit_time(hands):
    hands.set(path_mm=150)  # 38 us would be a likely time
    hands.press("".join(map(str, SERIES)) + "38")
    assert "Series done" in hands.screen
    hands.press("#* A36# 38 #* A36#")
    assert (hands.last.transits_tenths, hands.last.set_aside_tenths) == ((360, 360), ())


def test_a_remark_is_taken_before_or_after_saving_and_outlasts_a_redo(hands):
    hands.press("#4 2")
    hands.point()
    hands.press("#")
    hands.point()
    hands.press("A4 5 A2")
    hands.point()
    hands.press("D2A #3 6")
    assert [(r.point, r.remark, r.supersedes) for r in hands.records] == [
        ("1", "honeycombed", None),
        ("2", "", None),
        ("2", "over a bar", 2),
        ("2", "over a bar", 3),
        ("1", "", 1),
    ]
    assert len({(r.rn_tenths, r.estimate_tenths) for r in hands.records}) == 1


def test_a_remark_alone_can_be_saved(hands):
    hands.press("#4 3 #1")
    assert (hands.last.remark, hands.last.estimate_tenths) == ("spalled", None)


def test_a_time_that_follows_a_change_of_unit_at_once_is_read_in_the_new_unit(hands):
    hands.meter.requests("set", {"upv_unit": "ns"})
    hands.upv(70500)
    assert hands.meter.survey.point.transits == [705]
