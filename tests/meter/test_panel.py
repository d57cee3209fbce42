"""The display and the keys."""

import random
import re
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonreb_meter import meter
from sonreb_meter.board import KEY_ROWS
from sonreb_meter.rules import record
from sonreb_meter.storage import files
from sonreb_meter.ui import fonts
from sonreb_meter.ui.texts import length_figure, time_text, typed_length
from tests.meter.hands import SERIES, TIMES, Board, Hands, lines
from tools.fonts import pack


@pytest.fixture
def hands(tmp_path):
    return Hands(tmp_path, path_mm=300)


def test_the_packed_fonts_are_those_drawn():
    assert pack.TARGET.read_text(encoding="utf-8") == pack.source()


def test_the_screen_sleeps_and_a_command_key_only_wakes_it(hands):
    hands.set(sleep_s=1)
    hands.hammer(35)
    hands.wait(1.1)
    assert not hands.board.awake
    hands.press("*")
    assert hands.board.awake
    assert "1/12" in hands.screen
    for wake in (lambda: hands.press("36"), lambda: hands.hammer(37)):
        hands.wait(1.1)
        wake()
        assert hands.board.awake
    assert "3/12" in hands.screen


def test_a_time_or_a_path_typed_in_the_dark_is_no_rebound_number(hands):
    hands.set(sleep_s=1)
    for keys in ("B310#", "A70D5#"):
        hands.wait(1.1)
        assert not hands.board.awake
        hands.press(keys)
    point = hands.meter.survey.point
    assert (point.impacts, point.transits, point.setup["path_mm"]) == ([], [705], 310)


def test_the_gauge_follows_the_battery_and_warns_when_it_is_low(hands):
    for percent, words in ((60, "E1/1 60%"), (9, "Battery low")):
        hands.board.battery = percent
        hands.wait(5.1)
        assert words in hands.screen


def test_psi_changes_the_screen_and_not_the_record(hands):
    hands.point()
    hands.press("D5 12 **")
    assert f"{round(hands.last.estimate_tenths * 1.4504) * 10} psi cylinder" in hands.screen


def test_a_setting_out_of_range_is_refused_on_the_screen(hands):
    hands.press("B5#")
    assert "must be 20 to 15000" in hands.screen
    assert hands.meter.survey.place["path_mm"] == 300


def test_long_names_never_hide_the_point(hands):
    hands.set(region="Level 2 columns", element="North transfer beam, grid 14", point=12)
    assert hands.screen.startswith("North transfer beam")
    assert "…/12\n" in hands.screen
    hands.press("#")
    hands.point()
    assert "…/12 saved" in hands.screen


def test_junk_on_a_line_is_told(hands):
    hands.hammer("ERR")
    assert "Unreadable: hammer line" in hands.screen


def test_readings_reach_the_point_while_a_menu_is_open_but_not_from_the_anvil(hands):
    hands.press("D3")
    hands.hammer(35)
    hands.press("1")
    hands.hammer(80, 80, 81, 79, 80)
    assert "Passed" in hands.screen
    hands.press("#")
    assert "1/12 35" in hands.screen


@given(st.integers(0, 99 * 365 * 86400))
def test_dates_are_the_calendars(seconds):
    assert (
        time_text(seconds) == f"{datetime(2000, 1, 1) + timedelta(seconds=seconds):%Y-%m-%d %H:%M}"
    )


@pytest.mark.parametrize("seed", [2, 18])
def test_no_run_of_keys_and_readings_breaks_the_meter_or_doubles_a_point(hands, seed):
    chance = random.Random(seed)
    actions = [
        lambda: hands.press(chance.choice("".join(KEY_ROWS))),
        lambda: hands.press(chance.choice(["#", "#", "*", "D", "A", "1", "2", "3", "D2#", "300#"])),
        lambda: hands.hammer(*SERIES[: chance.choice([1, 12])]),
        lambda: hands.upv(*chance.choice([TIMES, (80,), (120, 160, 200)])),
        lambda: hands.meter.poll() if chance.random() < 0.9 else hands.power_on(),
    ]
    for action in chance.choices(actions, [8, 8, 2, 2, 1], k=1500):
        action()
        assert set(hands.screen) <= {*map(chr, fonts.TEXT[1][0]), *"[]\n"}
        assert "…" not in hands.screen.split("\n", 1)[1]
    points = dict(enumerate(hands.records, 1))
    for found in hands.records:
        points.pop(found.supersedes, None)
    places = [
        (r.job, r.region, r.element, r.point) for r in points.values() if r.kind == record.POINT
    ]
    assert len(places) == len(set(places)) > 3


class Stop(BaseException):
    pass


class ShortLived(Board):
    """Stops the main loop after a few turns."""

    turns = 0

    def rest(self, busy):
        self.turns += 1
        if self.turns > 60:
            raise Stop


def test_after_a_fault_the_meter_leaves_a_note_and_measures_on(hands, tmp_path):
    class Faulty(ShortLived):
        def key(self):
            if not files.read_crash(self):
                raise OSError("keypad")
            return super().key()

    board = Faulty(tmp_path)
    board.hammer.incoming = lines(SERIES)
    board.keys += "#A70D5#A70D7#"
    with pytest.raises(Stop):
        meter.run(board)
    assert "keypad" in files.read_crash(board)["text"]
    hands.power_on()
    assert hands.last.vp_m_s == 4249


def test_settings_from_newer_firmware_halt_the_meter_untouched(tmp_path):
    newer = '{"format":3,"crc":"00000000","data":{}}\n'
    (tmp_path / "settings.json").write_text(newer)
    board = ShortLived(tmp_path)
    with pytest.raises(Stop):
        meter.run(board)
    assert "Install newer firmware" in files.read_crash(board)["text"]
    assert (tmp_path / "settings.json").read_text() == newer


def test_astm_shows_psi_inches_and_feet_and_no_class(tmp_path):
    hands = Hands(tmp_path, standard="astm")
    shown = []

    def look(keys):
        hands.press(keys)
        shown.append(hands.screen)
        return hands.screen

    assert "12 in direct" in look("12#")
    assert "must be 0.8 to 590.55" in look("B600#")
    assert "0.25 in" in look("* D14 D25#")
    hands.press("**")
    hands.upv(7)
    assert "too fast" in look("")
    hands.upv(40)
    assert "25016 ft/s" in look("")
    hands.point(SERIES[:10], (76.25, 76.25))
    assert "psi cylinder" in look("")
    assert hands.last.lower_tenths and not hands.last.grade  # so the laptop shows none either
    assert "13114 ft/s" in look("A1") + look("B")
    hands.press("** D33#")
    assert "Probes 6 in each side" in look("")
    hands.upv(90, 158)
    assert "\n3.97\n\nin" in look("")
    assert (hands.records[0].path_mm, hands.records[0].carbonation_tenths) == (305, 64)
    assert not re.search(r"mm|m/s|MPa|[Cc]lass|C\d+/", "\n".join(shown))


@given(st.integers(20, 15000))
def test_a_path_shown_in_inches_and_confirmed_stays_as_it_was(path_mm):
    typed = typed_length(length_figure(10 * path_mm, "psi"), "psi", 0, 20000)
    assert (typed + 5) // 10 == path_mm


def test_under_astm_an_earlier_records_class_is_not_shown(tmp_path):
    hands = Hands(tmp_path, path_mm=300)
    hands.point()
    assert "Class C" in hands.screen
    hands.set(standard="astm")
    assert "psi" in hands.screen and "lass" not in hands.screen


def test_an_added_series_that_runs_over_gives_the_next_point_no_transit_time(tmp_path):
    hands = Hands(tmp_path, method="upv", advance="auto", path_mm=150)
    hands.upv(36, 36.1)
    hands.press("D2#3" + "35" * 12 + "36 37")
    assert hands.last.rn_tenths == 350 and "Series done" in hands.screen
    hands.press("#* 38#")
    assert hands.meter.survey.point.transits == [380]


def test_a_rebound_number_typed_while_the_upv_is_being_added_is_no_transit_time(tmp_path):
    hands = Hands(tmp_path, method="rebound", path_mm=150)
    hands.hammer(*SERIES)
    hands.press("A4 35")
    assert "adding" in hands.screen and "Series done" in hands.screen
    hands.press("A35# A35#")
    assert hands.last.vp_m_s == 4286
