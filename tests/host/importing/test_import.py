import socket
import threading
from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import sonreb
from sonreb.formats.job_tables import records_table
from sonreb.link.client import connect
from sonreb.link.pulling import pull
from sonreb.sim.simulator import Simulator
from sonreb.survey.job_file import JobFile
from sonreb.workflows.importing import capturing, dating
from tests.host.formats.punditlink_export import export
from tests.meter.instrument_bytes import MORNING, hammer_packet, vmeter_report

RNS = [34, 38, 42]
TIMES_US = [75.0, 72.5, 70.0]
VELOCITIES = [4000, 4138, 4286]
PACKETS = [
    hammer_packet(number, [rn - 1, rn + 1] * 6, when=MORNING + timedelta(minutes=number))
    for number, rn in enumerate(RNS)
]
REPORTS = [vmeter_report(number, time_us) for number, time_us in enumerate(TIMES_US, 11)]


@pytest.fixture
def job(tmp_path):
    return tmp_path / "bridge.sonreb"


@pytest.fixture
def run(cli, job, tmp_path):
    """Import the given contents of each option's file, and return the messages."""

    def run_import(*arguments, fails=False, **contents):
        for option, parts in contents.items():
            (tmp_path / f"{option}.txt").write_bytes(b"".join(parts))
            arguments += (f"--{option}", tmp_path / f"{option}.txt")
        return cli("import", job, *arguments, fails=fails).stderr

    return run_import


def columns(job, *names):
    return [records_table(job)[name].tolist() for name in names]


def test_both_uploads_are_paired_and_agree_with_the_laptop(run, job):
    run(hammer=PACKETS, upv=REPORTS)
    table = records_table(job)
    assert columns(job, "point", "rn", "vp_m_s") == [["0", "1", "2"], RNS, VELOCITIES]
    expected = sonreb.load_model().predict(pd.DataFrame({"rn": RNS, "vp_m_s": VELOCITIES}))
    assert table["estimate_mpa"].tolist() == expected["estimate_mpa"].tolist()
    first = table.iloc[0]
    assert (first["job"], first["meter"], first["time"]) == ("bridge", "import", str(MORNING))
    assert first["impacts"] == " ".join(["33 35"] * 6)


@pytest.mark.parametrize("first", ["hammer", "upv"])
def test_uploads_on_different_days_pair_too_and_nothing_is_added_twice(run, job, first):
    uploads = {"hammer": PACKETS * 2, "upv": REPORTS}
    run(**{first: uploads[first]})
    run(**uploads)
    stored = job.read_bytes()
    assert "0 tests added, 3 already stored" in run(**uploads)
    assert columns(job, "rn", "vp_m_s") == [RNS, VELOCITIES]
    assert job.read_bytes() == stored


def test_a_void_series_is_kept_whole(run, job):
    run(hammer=[hammer_packet(0, [40, 17, 41], "R#")])
    [row] = records_table(job).itertuples()
    assert row.impacts == "40 17 41"
    assert "void" in row.flags and pd.isna(row.estimate_mpa)


def test_a_packet_without_a_direction_takes_the_one_given(run, job):
    upload = [hammer_packet(0, [40] * 12, "R#"), hammer_packet(1, [40] * 12, angle="F")]
    run("--set", "direction_deg=90", hammer=upload)
    assert columns(job, "direction_deg") == [[90, -90]]


def test_a_lost_test_is_reported_never_mispaired_and_filled_by_a_second_upload(run, job):
    messages = run(hammer=[PACKETS[0], PACKETS[1][:50], PACKETS[2]])
    assert "dropped: 1" in messages and "missing from the numbering: 1" in messages
    assert "cannot be paired in order" in run(upv=REPORTS, fails=True)
    run(hammer=PACKETS)
    run(upv=REPORTS)
    rows = records_table(job).sort_values("point")
    assert (rows["rn"].tolist(), rows["vp_m_s"].tolist()) == (RNS, VELOCITIES)


def test_equal_counts_do_not_hide_a_gap_in_each_upload(run, job):
    assert "Both uploads have gaps" in run(hammer=PACKETS[::2], upv=REPORTS[::2], fails=True)
    assert not job.exists()


def test_a_second_upload_replaces_a_spliced_test(run, job):
    run(hammer=[PACKETS[0][:178], PACKETS[1][178:], PACKETS[2]])
    assert "check-upload" in records_table(job)["flags"][0]
    run(hammer=PACKETS)
    table = records_table(job).sort_values("point")
    assert (table["rn"].tolist(), table["time"].iloc[0]) == (RNS, str(MORNING))
    assert not table["flags"].str.contains("check-upload").any()


def test_a_cleared_instrument_reuses_numbers_but_not_points(run, job):
    run(hammer=PACKETS[:2])
    run(hammer=[hammer_packet(0, [45] * 12, when=MORNING + timedelta(1))])
    assert columns(job, "point") == [["0", "1", "0-2"]]
    assert "not tested in the order" in run(upv=REPORTS, fails=True)


def test_a_list_gives_labels_and_paths_in_order(run, job):
    plan = b"Region;Element;Point;Path (mm)\nDeck;B1;a;300\nDeck;B1;b;290\nPiers;P1;a;280\n"
    run(hammer=PACKETS, upv=REPORTS, points=[plan])
    assert columns(job, "region", "element", "point", "rn", "vp_m_s") == [
        *(["Deck", "Deck", "Piers"], ["B1", "B1", "P1"], ["a", "b", "a"]),
        *(RNS, [4000] * 3),
    ]


def test_a_list_may_name_the_tests(run, job):
    plan = b"element,point,Hammer test,UPV test\nC1,1,2.0,11\nC1,2,0,\nC1,3,9,12\n"
    messages = run(hammer=PACKETS, upv=REPORTS, points=[plan])
    table = records_table(job).fillna({"rn": 0, "vp_m_s": 0})
    assert table[["rn", "vp_m_s"]].to_numpy().tolist() == [[42, 4000], [34, 0], [0, 4138]]
    assert "C1/3: no new hammer test 9" in messages and "no point names them: 1" in messages


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (b"element,point\nA,1\nA,2\n", "3 new hammer tests, but the list has 2 points"),
        (b"element,point\nA,1\nA,1\nA,2\n", "lists the point A/1 twice"),
        (b"element,point\nA,1\nA,\nA,2\n", "row 2 below the header: point needs a name"),
        (b"element,path_mm\nA,300\n", "needs the column point"),
        (b"point,path_mm\n1,300\n2,long\n3,300\n", "row 2 below the header"),
        (b"point,hammer_test\n1,0\n2,0\n", "gives hammer test 0 to 2 points"),
        (b"point,hammer_test\n1,first\n", "hammer_test must be one test's number"),
    ],
)
def test_a_doubtful_list_imports_nothing(run, job, plan, message):
    assert message in run(hammer=PACKETS, points=[plan], fails=True)
    assert not job.exists()


def test_older_tests_can_be_left_out(run, job):
    run("--since", "2026-03-09 08:31", "--set", "hammer_dates=month-first", hammer=PACKETS)
    assert columns(job, "rn") == [RNS[1:]]


def test_a_test_that_may_be_recent_is_kept(run, job):
    # 3 and 10 September, from a hammer that writes the day first.
    packets = [
        hammer_packet(n, [30 + n] * 12, when=MORNING.replace(month=day, day=9))
        for n, day in enumerate((3, 10))
    ]
    assert "1 tests were kept" in run("--since", "2026-09-01", hammer=packets)
    assert columns(job, "rn") == [[30, 31]]


@pytest.mark.parametrize(
    ("now", "days", "dated"),
    [
        (datetime(2026, 11, 3, 7, 30), (2, 3), "2026-03-11"),  # an hour behind the hammer
        (datetime(2027, 1, 4, 12), (2, 4), "2027-01-04"),  # month first, both are yet to come
    ],
)
def test_since_today_takes_just_todays_test_of_a_day_first_hammer(
    run, job, monkeypatch, now, days, dated
):
    monkeypatch.setattr(dating, "datetime", SimpleNamespace(now=lambda: now))
    stamps = [MORNING.replace(year=now.year, month=day, day=now.month) for day in days]
    packets = [hammer_packet(n, [30 + n] * 12, when=when) for n, when in enumerate(stamps)]
    run("--since", now.date().isoformat(), hammer=packets)
    assert columns(job, "rn", "time") == [[31], [dated + " 08:30:00"]]


def test_text_captures_with_equal_points_and_one_that_grows(run, job):
    series, times = b"38\r\n" * 12, b"\xef\xbb\xbf72.5\n72.5\n72.5\n0.0"
    run("--set", "path_mm=300", hammer=[series, b"ERR\r\n3\r\n", series], upv=[times])
    assert columns(job, "rn", "vp_m_s") == [[38, 38], [4138, 4138]]
    assert "1 tests added, 2 already stored" in run(hammer=[series] * 3)
    run(hammer=[series, b"40\n" * 12, series, series])
    assert columns(job, "point", "rn") == [list("1234567"), [38, 38, 38, 38, 40, 38, 38]]


def test_a_velocity_far_from_the_others_is_flagged(run, job):
    run(upv=[*REPORTS, vmeter_report(14, 110)])
    assert ["check-path" in flags for flags in columns(job, "flags")[0]] == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("arguments", "contents", "message"),
    [
        ((), {}, "--hammer, --upv or both"),
        (("--hammer", "absent.bin"), {}, "Cannot read absent.bin"),
        (("--set", "path=3"), {"upv": REPORTS}, "there is no setting 'path'"),
        ((), {"hammer": [b"38\n" * 13]}, "13 readings, which is no whole number of points"),
        ((), {"hammer": REPORTS}, "gave no hammer readings"),
        ((), {"upv": [b"72.5\n72.5\n"]}, "has no path length"),
        ((), {"upv": [vmeter_report(1, 25.8, inches=0.1)]}, "has no path length"),
    ],
)
def test_bad_input_is_named_and_imports_nothing(run, job, arguments, contents, message):
    assert message in run(*arguments, fails=True, **contents)
    assert not job.exists()


def test_imports_join_the_meters_own_records(run, cli, job, tmp_path):
    with Simulator(tmp_path / "flash") as sim, connect(sim.laptop) as client:
        client.set({"method": "rebound", "hammer": "james", "direction_deg": 0})
        sim.send("hammer", b"".join(PACKETS))
        while client.info()["records"] < len(PACKETS):
            sim.display()
        with JobFile(job, create=True) as file:
            pull(client, file)
    cli("amend", job, "--point", "2", "notes=honeycombed", "--reason", "seen on site")
    assert "0 tests added, 3 already stored" in run(hammer=PACKETS, upv=REPORTS)
    table = records_table(job)
    in_use = table[table["excluded"] == ""]
    assert in_use["point"].tolist() == ["1", "2", "3"]
    assert (in_use["rn"].tolist(), in_use["vp_m_s"].tolist()) == (RNS, VELOCITIES)
    assert in_use["notes"].tolist() == ["", "honeycombed", ""]


def test_a_port_is_read_until_it_falls_silent_and_its_bytes_are_kept(run, job, monkeypatch):
    monkeypatch.setattr(capturing, "UPLOAD_OVER_S", 0.3)
    opened, finished = threading.Event(), threading.Event()
    monkeypatch.setattr(capturing, "note", lambda _: opened.set())

    def upload():
        with server.accept()[0] as cable:
            opened.wait(30)
            cable.sendall(b"".join(PACKETS))
            finished.wait(30)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=upload, daemon=True).start()
        run("--hammer", f"socket://127.0.0.1:{server.getsockname()[1]}")
        finished.set()
    assert columns(job, "rn") == [RNS]
    assert [path.read_bytes() for path in job.parent.glob("*.capture")] == [b"".join(PACKETS)]


def test_watching_shows_control_bytes_and_numbers_the_fields(cli, tmp_path):
    (tmp_path / "upv.txt").write_bytes(b"\x1b12;72,5\r\n")
    shown = cli("import", "--watch", "--upv", tmp_path / "upv.txt").stdout
    assert shown.splitlines()[:2] == [r"\x1b12;72,5\r\n", r"    fields: [1] \x1b12  [2] 72,5"]


def test_the_series_rule_fits_the_tests(run, job):
    said = run("--hammer", Path(__file__).parent / "ten_impacts.bin")
    assert "6 tests added" in said and "Void" not in said
    assert columns(job, "rn", "series_rule") == [[37, 38, 39, 40, 41, 42], ["astm-c805"] * 6]


def test_void_tests_are_counted_with_their_cause(run):
    said = run("--hammer", Path(__file__).parent / "ten_impacts.bin", "--set", "standard=paper")
    assert "Void tests: 6 (6 with 10 usable impacts, and trimmed12 needs 12)" in said


def test_a_punditlink_export_is_imported_once(run, job):
    run(upv=[export()])
    assert "0 tests added, 2 already stored" in run(upv=[export(";", "utf-8")])
    assert columns(job, "point", "vp_m_s") == [["2251", "2252"], [3759, 3623]]
    assert columns(job, "time")[0][0] == "2023-07-18 11:05:54"
