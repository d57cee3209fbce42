"""What is written before the screen answers, what straight after, and what can wait."""

import builtins
import shutil

import pytest

from sonreb_meter.meter import PAUSE_MS
from sonreb_meter.storage import files
from sonreb_meter.storage.log import LogFull
from tests.campaigns.rigs.launch import site_program
from tests.meter.hands import SERIES, Hands, lines


@pytest.fixture
def hands(tmp_path):
    return Hands(tmp_path, method="rebound", advance="auto")


@pytest.fixture
def written(monkeypatch, tmp_path):
    """The files opened for writing. Appending to those in `written.failing` finds no room."""

    class Written(list):
        failing = ()

    def watched(path, mode="r", *more, plain=open, **named):
        if mode[0] != "r":
            name = str(path).removeprefix(f"{tmp_path}/")
            if name in names.failing:
                raise OSError(28, "full")
            names.append(name)
        return plain(path, mode, *more, **named)

    names = Written()
    monkeypatch.setattr(builtins, "open", watched)
    return names


def save_and_stop(hands):
    """Up to the turn that shows `saved`."""
    hands.board.hammer.incoming += lines(SERIES)
    hands.meter.poll()
    assert "saved" in hands.screen


def journal(tmp_path):
    return next((tmp_path / files.BUSY).glob("log-*"))


def test_only_the_journal_is_written_before_saved_and_it_is_enough(hands, written, tmp_path):
    save_and_stop(hands)
    assert [tmp_path / name for name in written] == [journal(tmp_path)]
    hands.power_on()
    hands.hammer(*SERIES)
    journal(tmp_path).unlink()
    hands.power_on()
    assert hands.labels == ["E1/1", "E1/2"]


def test_a_damaged_journal_costs_no_record_and_no_number(hands, tmp_path):
    hands.hammer(*SERIES * 40)
    journal(tmp_path).write_bytes(journal(tmp_path).read_bytes()[:-1])
    hands.power_on()
    hands.hammer(*SERIES)
    assert hands.labels == [f"E1/{number}" for number in range(1, 42)]


def test_a_saved_record_that_its_segment_cannot_take_is_kept_and_holds_up_the_next(hands, written):
    written.failing = ["log/0"]
    save_and_stop(hands)
    with pytest.raises(LogFull):
        hands.settle()
    hands.hammer(*SERIES)
    assert "NOT SAVED" in hands.screen and hands.labels == ["E1/1"]
    written.failing = []
    hands.press("#")
    hands.power_on()
    assert hands.labels == ["E1/1", "E1/2"]


def test_an_erased_record_does_not_come_back_from_the_journal(hands):
    hands.hammer(*SERIES)
    hands.meter.survey.erase_through(1)
    hands.power_on()
    assert hands.records == [] and hands.meter.survey.log.last_seq == 1


def test_another_logs_journal_is_not_taken_up(hands, tmp_path):
    hands.hammer(*SERIES)
    shutil.rmtree(tmp_path / "log")
    next(tmp_path.glob("log-*")).unlink()
    hands.power_on()
    assert hands.meter.survey.log.last_seq == 0


def test_a_setting_is_stored_at_once_and_a_chore_waits_for_an_answer_or_a_pause(hands, written):
    hands.press("D13 1#")
    assert written == [files.SETTINGS + ".new"]
    done, chores = [], hands.meter.survey.backlog.chores
    hands.wait(1)
    chores.add(lambda: done.append("in the pause"))
    hands.wait(PAUSE_MS / 1000 - 1.2)
    hands.board.hammer.incoming = b"3"  # Half a reading: the rest is about to come.
    hands.wait(1)
    assert not done
    hands.wait(PAUSE_MS / 1000)
    hands.press("D")
    hands.wait(1)
    chores.add(lambda: done.append("after the answer"))
    hands.press("*")
    assert done == ["in the pause", "after the answer"]


def test_a_point_that_is_saved_before_its_model_has_loaded_still_gets_it(hands):
    hands.flash(site_program("R1"))
    hands.press("D13 1#")
    hands.hammer(*SERIES)
    assert hands.last.model == "R1"
