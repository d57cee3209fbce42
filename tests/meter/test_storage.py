import shutil

import pytest

from sonreb_meter.storage import entries, files
from sonreb_meter.storage.log import RESERVE_BYTES, SEGMENT_RECORDS, LogFull
from tests.campaigns.rigs.board import MemoryBoard, append, open_log, stored


@pytest.fixture
def board(tmp_path):
    return MemoryBoard(tmp_path)


def filled(board, count):
    log = open_log(board)
    for seq in range(1, count + 1):
        assert append(log, b"record %d" % seq, "odd" if seq % 2 else "even") == seq
    return log


def test_records_come_back_in_either_order_and_in_stretches(board):
    filled(board, 300)
    log = open_log(board)
    expected = [(seq, b"record %d" % seq) for seq in range(1, 301)]
    assert stored(log) == expected
    assert [(seq, log.read(seq)) for seq in range(300, 0, -1)] == expected[::-1]
    for size_bytes, last in ((0, 251), (50, 252), (1000, 256)):
        found = entries.run_from(251, log.stretch(251, size_bytes), {})
        assert found == [payload for _, payload in expected[250:last]]
    assert (log.read(0), log.read(257), log.read(301)) == (None, b"record 257", None)


@pytest.mark.parametrize("through", [1, SEGMENT_RECORDS, SEGMENT_RECORDS + 1, 400, 999])
def test_numbers_go_on_after_erasing(board, tmp_path, through):
    name = filled(board, 400).meter
    open_log(board).erase_through(through)
    assert (tmp_path / "log" / "0").exists() == (through < SEGMENT_RECORDS)
    log = open_log(board)
    assert append(log, b"next", "odd") == 401
    assert [seq for seq, _ in stored(log)] == list(range(min(through, 400) + 1, 402))
    assert log.meter == name


def test_numbers_go_on_when_a_whole_segment_is_lost(board, tmp_path):
    filled(board, 258)
    (tmp_path / "log" / "1").unlink()
    log = open_log(board)
    # The last one is still in the journal.
    assert [log.read(seq) for seq in (256, 257, 258)] == [b"record 256", None, b"record 258"]
    assert append(log, b"next", "odd") == 259


def test_a_wiped_flash_is_another_meter(board, tmp_path):
    name = filled(board, 1).meter
    shutil.rmtree(tmp_path)
    tmp_path.mkdir()
    assert open_log(board).meter != name


def test_records_outlive_their_marker(board, tmp_path):
    filled(board, 270)
    next(tmp_path.glob("log-*")).unlink()
    assert len(stored(open_log(board))) == 270


def test_a_full_log_and_an_oversized_record_change_nothing(board):
    filled(board, 2)
    log = open_log(board)
    with pytest.raises(ValueError, match="at most 1024 bytes"):
        append(log, bytes(entries.MAX_PAYLOAD_BYTES + 1), "odd")
    board.free_bytes = lambda: RESERVE_BYTES
    log.count_room()
    with pytest.raises(LogFull):
        append(log, b"one more", "odd")
    assert (open_log(board).count, log.count_room()) == (2, 0)


def test_a_damaged_document_gives_the_default_and_leaves_a_note(board, tmp_path):
    files.save(board, "settings.json", {"path_mm": 300, "element": "Süd"})
    assert files.load(board, "settings.json") == {"path_mm": 300, "element": "Süd"}
    path = tmp_path / "settings.json"
    path.write_bytes(path.read_bytes().replace(b"300", b"700"))
    assert files.load(board, "settings.json", "default") == "default"
    assert "settings.json was damaged" in files.read_crash(board)["text"]


def test_a_repeating_crash_is_written_once(board):
    files.note_crash(board, ZeroDivisionError("first"))
    first_time = board.clock
    board.clock += 60
    files.note_crash(board, ZeroDivisionError("first"))
    assert files.read_crash(board) == {"time": first_time, "text": "ZeroDivisionError: first"}
