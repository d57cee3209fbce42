"""Finding records through the index, and records that are stored short."""

from random import Random

import pytest

from sonreb_meter.rules import record
from sonreb_meter.rules.record import Record, encode
from sonreb_meter.storage import digests, files
from sonreb_meter.storage.log import Log, LogFull
from tests.campaigns.rigs.board import add_record, stored
from tests.meter.hands import SERIES, Hands
from tests.meter.instrument_bytes import driver_for, hammer_packet, play

JOB = "Riverside car park, east stair"


@pytest.fixture
def hands(tmp_path):
    return Hands(tmp_path, job=JOB, method="rebound", advance="auto")


def fill(hands, count):
    """Points of two jobs, many of them made again. Returns each place's last number."""
    chance, latest = Random(1), {}
    for seq in range(1, count + 1):
        place = (
            chance.choice([JOB, "Mill"]),
            f"C{chance.randrange(20)}",
            str(chance.randrange(20)),
        )
        made = Record(job=place[0], element=place[1], point=place[2], model="abcdef123456")
        add_record(hands.meter, made.copy(supersedes=latest.get(place), impacts_tenths=(350,)))
        latest[place] = seq
    return latest


@pytest.mark.parametrize("index", ["kept", "lost", "cut short", "damaged", "after erasing"])
def test_every_point_is_found_as_a_search_of_all_records_finds_it(hands, tmp_path, index):
    latest, first = fill(hands, 700), 1
    if index == "lost":
        (tmp_path / "index").unlink()
    elif index == "cut short":
        (tmp_path / "index").write_bytes((tmp_path / "index").read_bytes()[:1000])
    elif index == "damaged":
        sound = (tmp_path / "index").read_bytes()
        (tmp_path / "index").write_bytes(sound[:1000] + bytes(900) + sound[1900:])
    elif index == "after erasing":
        hands.meter.survey.erase_through(400)
        first = 401
    hands.power_on()
    logbook = hands.meter.survey.logbook
    for (job, element, point), seq in latest.items():
        found = logbook.latest(Record(job=job, element=element.lower(), point=point))
        assert (found and found[0]) == (seq if seq >= first else None)
    in_force, seq = [], 0
    while found := logbook.in_force("Mill", seq + 1, 700, 1):
        in_force.append(seq := found[0])
    assert in_force == sorted(n for place, n in latest.items() if place[0] == "Mill" and n >= first)


def test_starting_an_element_reads_a_record_or_two_however_long_the_job(hands, monkeypatch):
    fill(hands, 700)
    log, asked = hands.meter.survey.log, []
    monkeypatch.setattr(log, "read", lambda seq, read=log.read: asked.append(seq) or read(seq))
    for element in ("C3", "new", "C11"):
        hands.set(element=element)
    assert len(asked) < 8


@pytest.mark.parametrize("lost", ["names-a.json", "names-b.json"])
def test_short_records_come_back_whole_with_either_copy_of_their_names(hands, tmp_path, lost):
    made = [
        Record(job=JOB, region=f"R{n % 3}", point=str(n), time=n, model="ab") for n in range(300)
    ]
    for each in made:
        add_record(hands.meter, each)
    assert (tmp_path / "log" / "0").read_bytes().count(JOB.encode()) == 3
    (tmp_path / lost).write_bytes(b"damaged")
    hands.power_on()
    assert [payload for _, payload in stored(hands.meter.survey.log)] == list(map(encode, made))
    assert (tmp_path / "names-a.json").read_bytes() == (tmp_path / "names-b.json").read_bytes()


def test_an_upload_whose_write_fails_can_be_sent_again_to_the_same_points(hands, monkeypatch):
    hands.set(hammer="james")
    upload = b"".join(hammer_packet(number, SERIES) for number in range(30))

    def no_room(path, mode="r", plain=open):
        if mode == "ab" and "/log/" in path:
            raise OSError(28, "full")
        return plain(path, mode)

    with monkeypatch.context() as patch, pytest.raises(LogFull):
        patch.setattr("builtins.open", no_room)
        hands.upload("hammer", upload)
    hands.wait(1)
    hands.upload("hammer", upload)
    sent = play(driver_for("hammer", hammer="james"), upload)
    assert [(found.point, found.digest) for found in hands.records] == [
        (str(test.number + 1), test.digest.hex()) for test in sent
    ]


def test_a_power_cut_before_the_place_is_stored_doubles_no_point(hands, tmp_path):
    before = (tmp_path / files.SETTINGS).read_bytes()
    hands.hammer(*SERIES * 3)
    (tmp_path / files.SETTINGS).write_bytes(before)
    hands.power_on()
    hands.hammer(*SERIES)
    assert hands.labels == ["E1/1", "E1/2", "E1/3", "E1/4"]


@pytest.mark.parametrize("walk", ["for a point that lacks a test", "at power-on"])
def test_a_walk_over_many_records_feeds_the_watchdog(hands, tmp_path, monkeypatch, walk):
    before = (tmp_path / files.SETTINGS).read_bytes()
    for again in (0, 1):
        for number in range(1, 101):
            made = Record(job=JOB, element="E1", point=str(number), impacts_tenths=(350,))
            added = made.copy(supersedes=number, transits_tenths=(705,))
            add_record(hands.meter, added if again else made)
    reads, read = [0], Log.read

    def counted(log, seq):
        reads[-1] += 1
        return read(log, seq)

    monkeypatch.setattr(Log, "read", counted)
    hands.board.rest = lambda busy: reads.append(0)
    if walk == "at power-on":
        (tmp_path / files.SETTINGS).write_bytes(before)
        hands.power_on()
        assert hands.screen.startswith("E1/101")
    else:
        assert hands.meter.survey.logbook.in_force(JOB, 1, 200, 1, "upv") is None
    assert sum(reads) >= 100 and max(reads) < 5


def test_review_keeps_to_the_job_and_finds_the_records_of_one_taken_up_again(hands):
    hands.hammer(*SERIES * 30)
    hands.set(job="Mill")
    hands.hammer(*SERIES)
    hands.press("D2A")
    assert "no. 31" in hands.screen and "No earlier record" in hands.screen
    hands.set(job=JOB)
    hands.press("D2CCC")
    assert "no. 1\n" in hands.screen


def test_a_sound_index_is_not_made_again(hands, monkeypatch):
    fill(hands, 700)
    decoded = []
    monkeypatch.setattr(
        record, "decode", lambda it, plain=record.decode: decoded.append(1) or plain(it)
    )
    hands.power_on()
    assert len(decoded) < 60


def test_damage_to_an_elements_highest_point_does_not_hide_its_others(hands, tmp_path):
    for point in ("5", "1", "2", "3"):
        hands.set(point=point)
        hands.hammer(*SERIES)
    hands.set(element="E2")
    hands.hammer(*SERIES * 20)
    segment = bytearray((tmp_path / "log" / "0").read_bytes())
    segment[30] ^= 1
    (tmp_path / "log" / "0").write_bytes(segment)
    for expected in ("E1/4", "E1/5", "E1/6"):
        hands.power_on()
        hands.set(element="E2")
        hands.set(element="E1")
        hands.hammer(*SERIES)
        assert hands.labels[-1] == expected and hands.labels.count(expected) == 1


@pytest.mark.parametrize("meanwhile", ["redone", "erased"])
def test_review_says_when_its_record_no_longer_counts(hands, meanwhile):
    hands.hammer(*SERIES * 2)
    hands.press("A2 D2")
    assert "no. 2" in hands.screen
    if meanwhile == "redone":
        hands.hammer(*SERIES)
    else:
        hands.meter.survey.erase_through(2)
    assert "outdated" in hands.screen
    hands.press("A")
    assert ("no. 1" if meanwhile == "redone" else "No earlier record") in hands.screen


def test_uploaded_tests_are_known_among_thousands_that_end_alike(hands):
    chance = Random(2)
    made = [f"{chance.getrandbits(64):016x}" for _ in range(3000)]
    for at in range(0, 2900, 100):
        digests.remember(hands.board, made[at : at + 100])
    lookalike = "0" * 13 + made[7][13:]
    asked = [*made[::97], lookalike, *made[2890:2910]]
    assert digests.unknown(hands.board, asked) == [one for one in asked if one not in made[:2900]]
