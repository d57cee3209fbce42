import csv
import io

import pandas as pd
import pytest

from sonreb import load_model, read_table
from sonreb.survey.job_file import JobFile
from tests.host.survey.making import IMPACTS, anvil, crack, point, store

RESULTS = ["rn", "vp_m_s", "estimate_mpa", "lower_mpa", "upper_mpa", "grade", "quality"]
HAMMER_ONLY = {"transits_tenths": (), "path_mm": None, "arrangement": ""}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "job.sonreb"


@pytest.fixture
def records(cli, path):
    return lambda *options: list(csv.DictReader(io.StringIO(cli("records", path, *options).stdout)))


@pytest.fixture
def amend(cli, path):
    return lambda *words, fails=False: cli("amend", path, *words, "--reason", "why", fails=fails)


def flagged(rows, flag):
    return [int(row["seq"]) for row in rows if flag in row["flags"].split()]


def test_a_record_shows_its_raw_readings_and_the_meters_results(path, records):
    stored = point(element="007", point="1.10")
    store(path, [stored])
    [row] = records()
    assert (row["element"], row["point"], row["time"]) == ("007", "1.10", "2025-12-25 17:46:40")
    assert row["impacts"] == "34 36 35 38 33 37 35 29 36 34 44 35"
    assert (row["transit_us"], row["rn"], row["vp_m_s"]) == ("71.2 71.6", "35.3", "4202")
    assert float(row["estimate_mpa"]) == stored.estimate_tenths / 10
    assert (row["grade"], row["model"]) == (stored.grade, load_model().id)


def test_a_job_without_records_gives_a_header(cli, path):
    store(path, [])
    assert cli("records", path).stdout.startswith("meter,seq,time,model,job,region,element,point")


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
def test_an_exported_job_predicts_as_the_job_does(cli, path, suffix):
    kinds = [
        point(direction_deg=90, zero_tenths=16),
        point(direction_deg=-90, scale="r-corrected"),
        point(direction_deg=90, scale="q"),
        point(impacts_tenths=IMPACTS[:7]),
        point(impacts_tenths=(*IMPACTS, 0)),
        point(transits_tenths=(), flags=("no-signal",)),
        point(transits_tenths=(410, 775, 1170, 1535, 1925), path_mm=150, arrangement="indirect"),
        point(**HAMMER_ONLY, carbonation_tenths=80),
    ]
    store(path, kinds)
    cli("records", path, "--out", path.with_suffix(f".{suffix}"))
    exported = load_model().predict(path.with_suffix(f".{suffix}"))
    pd.testing.assert_frame_equal(exported[RESULTS], read_table(path)[RESULTS], atol=0.11)
    assert list(map(set, exported["flags"].str.split())) == [set(kind.flags) for kind in kinds]


@pytest.mark.parametrize(
    ("change", "as_if"),
    [
        ("path_mm=280", {"path_mm": 280}),
        ("direction_deg=+90", {"direction_deg": 90}),
        ("carbonation_mm=6.5", {"carbonation_tenths": 65}),
        ("zero_us=1.6", {"zero_tenths": 16}),
        ("series_rule=en12504", {"rule": "en12504"}),
        ("hammer_scale=q", {"scale": "q"}),
    ],
)
def test_an_amended_record_reads_as_if_it_had_been_right(path, amend, change, as_if):
    store(path, [point(grades="is456"), point(grades="is456", **as_if), point(grades="is456")])
    amend("--seq", 1, change)
    amended, right, wrong = read_table(path)[RESULTS].itertuples(index=False)
    assert amended == pytest.approx(right, abs=0.11)
    assert amended != wrong


def test_a_record_made_without_classes_gains_none_by_an_amendment(path, amend, records):
    store(path, [point(grades=""), point()])
    for seq in (1, 2):
        amend("--seq", seq, "path_mm=310")
    astm, european = records()
    assert astm["estimate_mpa"] == european["estimate_mpa"]
    assert not astm["grade"] and european["grade"].startswith("C")


def test_the_original_and_the_reason_are_kept(path, amend, records):
    store(path, [point()])
    with JobFile(path) as file:
        before = file.records()
        amend("--seq", 1, "path_mm=250")
        amend("--seq", 1, "path_mm=280")
        assert file.records() == before
    history = [(a["old"], a["new"], a["reason"]) for a in records("--show", "amendments")]
    assert history == [("300", "250", "why"), ("250", "280", "why")]
    assert flagged(records(), "amended") == [1]


def test_a_corrected_path_clears_the_doubt_and_a_wrong_one_raises_it(path, amend, records):
    store(path, [point(), point(), point(), point(path_mm=200, flags=("check-path",))])
    amend("--seq", 4, "path_mm=300")
    amend("--seq", 1, "path_mm=400")
    assert flagged(records(), "check-path") == [1]


@pytest.mark.parametrize(
    ("selection", "seqs"),
    [
        (["--seq", "1,3-4"], [1, 3, 4]),
        (["--element", "007"], [1, 2]),
        (["--element", "7", "--point", "2"], [4]),
        (["--all"], [1, 2, 3, 4]),
    ],
)
def test_records_are_chosen_by_number_or_label(path, amend, records, selection, seqs):
    store(path, [point(element=e, point=p) for e in ("007", "7") for p in "12"])
    amend(*selection, "--exclude")
    assert [int(row["seq"]) for row in records() if row["excluded"] == "why"] == seqs
    amend("--all", "--include")
    assert not any(row["excluded"] for row in records())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--seq", "1", "--exclude"], "Use --meter"),
        (["--point", "1", "--exclude"], "Use --element"),
        (["--seq", "2,9", "--exclude"], "seq 9"),
        (["--element", "C1", "--element", "C9", "--exclude"], "element 'C9'"),
        (["path_mm=250"], "Say which records"),
        (["--all", "path_mm=0.3"], "20 to 15000"),
        (["--all", "element=B", "direction_deg=30"], "must be one of"),
        (["--all", "rn=50"], "anything that rn bears on"),
        (["--all", "colour=grey"], "no field 'colour'"),
    ],
)
def test_a_doubtful_amendment_changes_nothing(path, amend, words, message):
    store(path, [point(), point(element="C2")])
    before = store(path, [point()], meter="m2").read_bytes()
    assert message in amend(*words, fails=True).stderr
    assert path.read_bytes() == before


def test_an_amendment_needs_a_reason_and_a_detail_does_not(cli, path, records):
    store(path, [point()])
    assert "--reason" in cli("amend", path, "--seq", 1, "--exclude", fails=True).stderr
    cli("amend", path, "client=O'Neil & Sons", "operator=Crew 2")
    cli("amend", path, "operator=")
    assert records("--show", "details") == [{"detail": "client", "value": "O'Neil & Sons"}]


def test_only_the_last_record_of_a_redone_point_counts(path, amend, records):
    store(path, [point(), point(supersedes=1), point(supersedes=2)])
    store(path, [point()], meter="m2")
    assert [(row["meter"], row["seq"]) for row in records()] == [("m1", "3"), ("m2", "1")]
    assert [row["superseded_by"] for row in records("--superseded")] == ["2", "3", "", ""]
    assert "superseded by record 3" in amend("--seq", 2, "--exclude", fails=True).stderr


def test_amendments_follow_a_reopened_point_but_not_a_new_series(path, amend, records):
    store(path, [point(**HAMMER_ONLY), point(**HAMMER_ONLY, point="2")])
    amend("--all", "direction_deg=-90", "element=Slab", "--exclude")
    redone = point(supersedes=2, point="2", impacts_tenths=(400,) * 12)
    store(path, [point(supersedes=1), redone], first_seq=3)
    assert [(row["element"], row["rn"], row["excluded"]) for row in records()] == [
        ("Slab", "38.2", "why"),
        ("Slab", "40.0", ""),
    ]


def test_a_failed_anvil_check_flags_back_to_the_last_good_one(path, amend, records):
    upv_only = point(impacts_tenths=())
    after = point(flags=("anvil-failed",))
    store(path, [point(), anvil(80), point(), upv_only, anvil(75), after, anvil(81), point()])
    store(path, [point()], meter="m2")
    assert flagged(records(), "anvil-failed") == [3, 6]
    assert [row["passed"] for row in records("--show", "anvil-checks")] == ["True", "False", "True"]
    amend("--seq", 5, "--exclude")
    assert flagged(records(), "anvil-failed") == []


def test_a_reopened_point_answers_to_the_checks_around_its_impacts(path, records):
    early, late = point(**HAMMER_ONLY), point(**HAMMER_ONLY, point="2")
    checks = [early, anvil(80), late, anvil(70), anvil(80)]
    store(path, [*checks, point(supersedes=1), point(supersedes=3), anvil(70)])
    assert flagged(records(), "anvil-failed") == [7]


def test_crack_depth_follows_an_amended_distance(path, amend, records):
    store(path, [crack()])
    assert records("--show", "crack-depths")[0]["depth_mm"] == "99.6"
    amend("--seq", 1, "path_mm=75")
    assert records("--show", "crack-depths")[0]["depth_mm"] == "49.8"


def test_a_density_gives_the_dynamic_modulus(path, amend, records):
    store(path, [point(transits_tenths=(750,))] * 2)
    amend("--seq", 2, "density_kg_m3=1200")
    assert [row["dynamic_modulus_gpa"] for row in records()] == ["", "16.29"]
    assert records("--density", 2400)[0]["dynamic_modulus_gpa"] == "32.58"
    assert records("--density", 2400, "--poisson", 0.2)[0]["dynamic_modulus_gpa"] == "34.56"


def test_a_damaged_record_is_flagged_and_a_newer_one_refused(cli, path, records):
    store(path, [point()])
    with JobFile(path) as file:
        file.add("m1", [(2, b"\x01\xff")])
        assert flagged(records(), "damaged") == [2]
        file.add("m1", [(3, b"\x02\x00")])
    assert "Upgrade sonreb" in cli("records", path, fails=True).stderr


def test_the_table_is_never_written_over_its_job(cli, tmp_path):
    path = store(tmp_path / "job.csv", [point()])
    assert "also an input" in cli("records", path, "--out", path, fails=True).stderr
    assert len(read_table(path)) == 1


@pytest.mark.parametrize("reason", ["n/a", "-", "No"])
def test_an_exclusion_needs_a_reason_that_a_table_reads_as_one(cli, path, records, reason):
    store(path, [point()])
    refusal = cli("amend", path, "--seq", 1, "--exclude", "--reason", reason, fails=True)
    assert "Say why in words" in refusal.stderr
    assert records()[0]["excluded"] == ""


def test_a_span_of_records_may_be_given_backwards(path, records, amend):
    store(path, [point(point=str(number)) for number in range(4)])
    amend("--seq", "3-2", "--exclude")
    assert flagged(records(), "excluded") == [2, 3]
