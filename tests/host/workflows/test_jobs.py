"""One job, one file: what goes into it gives the same findings as loose tables."""

import io
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import sonreb
from sonreb import SonrebError, assess
from sonreb.survey.job import read_job
from sonreb.survey.job_file import Attachment, JobFile
from sonreb.workflows import assessing, jobs, planning
from sonreb.workflows.amending import Selection, amend
from tests.host.assessment.surveys import case, only, open_places, sound
from tests.host.survey.making import IMPACTS, anvil, point, store

SAMPLES = Path(__file__).parents[2] / "formats"
CORES = pd.DataFrame({"element": "C1", "point": list("123"), "fc_cyl_mpa": [30, 31, 32]})


@pytest.fixture
def job(cli, tmp_path):
    path = tmp_path / "mill.sonreb"
    cli("add", path, case("hard_face"), "--cores", case("crumbled_cores"))
    cli("amend", path, "specified=C25/30", "client=Harbour Board")
    return path


@pytest.fixture
def logged(tmp_path):
    records = [point(point=str(number), region="Piers") for number in range(1, 7)]
    path = store(tmp_path / "quay.sonreb", records)
    jobs.add_tables(path, cores=CORES)
    jobs.set_region(path, "piers", {"specified": "C16/20"})
    assert only(path).verdict.answer == "met"
    return path


def test_a_job_gives_what_its_tables_gave(job):
    loose = assess(case("hard_face"), case("crumbled_cores"), specified="C25/30")
    pd.testing.assert_frame_equal(assess(job).summary(), loose.summary())
    assert assess(job).findings.details["client"] == "Harbour Board"
    assert only(job, specified="C50/60").verdict.answer == "not met"


def test_each_open_item_can_be_closed_by_the_id_that_is_shown(job, cli, tmp_path):
    told = cli("assess", job, "--out", tmp_path / "report.html").stderr
    assert "[cores-2:6]" in told and "[sheet-1:24]" in told
    cli("amend", job, "--id", "cores-2:6", "fc_cyl_mpa=41", "--reason", "Drilled again")
    cli(
        "amend", job, "--element", "c8", "--point", "3", "vp_m_s=4200", "--reason", "Digits swapped"
    )
    assert only(job).verdict.answer == "met"
    cli("amend", job, "--core", "--element", "C5", "--exclude", "--reason", "Dropped in transit")
    assert assess(job).summary()[["points", "cores"]].values.tolist() == [[24, 5]]
    assert len(pd.read_csv(io.StringIO(cli("records", job, "--show", "amendments").stdout))) == 3


def test_a_core_stays_with_its_point_when_the_labels_change(job, cli):
    cli("amend", job, "--element", "C5", "element=Z9", "region=Slab", "--reason", "Misread plan")
    cli("amend", job, "--element", "Z9", "--core", "notes=Sealed")
    cores = pd.read_csv(io.StringIO(cli("records", job, "--show", "cores").stdout))
    assert cores.query("element == 'Z9'")[["fc_cyl_mpa", "notes"]].values.tolist() == [
        [34.9, "Sealed"]
    ]
    slab = next(region for region in assess(job).regions if region.name == "Slab")
    assert [core.cylinder_mpa for core in slab.cores] == [34.9]


def amended(path, seq, **changes):
    return amend(path, Selection(seqs=[range(seq, seq + 1)]), changes, "Misread plan").result


def test_no_amendment_gives_two_points_one_name(tmp_path):
    places = [("C1", "1"), ("C1", "2"), ("C2", "1")]
    path = store(tmp_path / "quay.sonreb", [point(element=e, point=p) for e, p in places])
    for seq, changes in ((2, {"point": "01"}), (3, {"element": "c1"})):
        with pytest.raises(SonrebError, match="Two points would be called C1/1 "):
            amended(path, seq, **changes)
    assert not read_job(path).amendments
    assert amended(path, 3, element="C1", job="Another")
    assert amended(path, 1, excluded="Over a bar") and amended(path, 2, point="1")
    with pytest.raises(SonrebError, match="Two points would be called"):
        amended(path, 1, excluded="")


def test_points_that_were_recorded_under_one_name_can_be_put_back(tmp_path):
    path = store(tmp_path / "quay.sonreb", [point(point="1"), point(point="1")])
    for changes in ({"point": "2"}, {"point": "1"}, {"excluded": "Over a bar"}, {"excluded": ""}):
        assert amended(path, 2, **changes)
    assert amend(path, Selection(), {"element": "C9"}, "Misread plan").result


def test_a_bound_on_carbonation_is_kept_until_a_depth_is_given(tmp_path):
    path, depths = tmp_path / "quay.sonreb", ["<0.5 cm", ">10"]
    jobs.add_tables(path, pd.DataFrame({"point": ["1", "2"], "rn": 38, "Carbonation": depths}))

    def found():
        points = [each.point for each in only(path).points]
        return [
            (p.carbonation_mm, p.carbonation_bound, "bad-carbonation" in p.flags) for p in points
        ]

    amended(path, 1, rn="39")
    assert found() == [(5, "upper", False), (None, "", True)]
    amend(path, Selection(), {"carbonation_mm": "5"}, "Measured")
    assert found() == [(5, "", False)] * 2


def test_a_core_follows_its_point_when_that_is_tested_again(logged):
    store(
        logged,
        [point(supersedes=2, point="2", region="Piers", impacts_tenths=(370,) * 12)],
        first_seq=7,
    )
    assert sorted(core.point.id for core in only(logged).cores) == ["m1:1", "m1:3", "m1:7"]


def test_an_amended_row_is_reduced_anew_and_keeps_its_other_columns(cli, tmp_path):
    path = tmp_path / "job.sonreb"
    row = {"point": ["1"], "impacts": "30 " * 12, "path_mm": 300, "transit_us": 75, "Floor": "2nd"}
    jobs.add_tables(path, pd.DataFrame(row))
    cli("amend", path, "--all", "direction_deg=90", "path_mm=330", "--reason", "Soffit")
    [found] = sonreb.read_table(path).to_dict("records")
    assert (found["rn"], found["vp_m_s"], found["Floor"]) == (25.3, 4400, "2nd")
    assert "amended" in found["flags"] and "contradicted" not in found["flags"]
    assert found["estimate_mpa"] > 0


@pytest.mark.parametrize(("change", "vp_m_s"), [("path_mm=409", 4225), ("vp_m_s=3099", 3099)])
def test_a_contradiction_is_closed_by_correcting_or_confirming(cli, tmp_path, change, vp_m_s):
    cli("add", path := tmp_path / "job.sonreb", case("two_velocities"))
    cli("amend", path, "--element", "C8", change, "--reason", "By the notebook")
    assert not only(path).open_items and only(path).points[-1].point.vp_m_s == vp_m_s


def test_a_cores_figures_follow_the_one_that_is_corrected(cli, tmp_path):
    sizes = {"core_diameter_mm": 100, "core_length_mm": 200}
    table = pd.DataFrame({"point": ["1"], "core_load_kn": 235.6, "fc_mpa": 40, **sizes})
    jobs.add_tables(path := tmp_path / "job.sonreb", table)
    assert open_places(only(path)) == ["Core at 1", "1"]
    for change, expected_mpa in (("core_load_kn=314.2", 40), ("fc_cube_mpa=45", 36)):
        cli("amend", path, "--all", change, "--reason", "By the certificate")
        assert only(path).cores[0].cylinder_mpa == pytest.approx(expected_mpa, abs=0.02)
        assert not only(path).open_items


def test_a_core_is_awaited_once_and_again_after_one_is_excluded(logged, cli):
    for _ in range(2):
        jobs.await_cores(logged, ["m1:4", "m1:4"])
    assert open_places(only(logged)) == ["Core at C1/4"]
    cli("amend", logged, "--core", "--point", 4, "--exclude", "--reason", "Hit a duct")
    jobs.await_cores(logged, ["m1:4"])
    assert open_places(only(logged)) == ["Core at C1/4"]
    jobs.add_tables(logged, cores=CORES[:1].assign(point="4"))
    assert (only(logged).verdict.answer, len(only(logged).cores)) == ("met", 5)


def test_a_job_takes_its_terms_before_it_has_any_points(tmp_path):
    jobs.set_details(path := tmp_path / "job.sonreb", {"standard": "IS"}, create=True)
    jobs.set_region(path, "", {"specified": "m25"})
    jobs.add_tables(path, case("short_cores_is"))
    assert only(path).verdict.answer == "met"
    assert assessing.points_table(assess(path).findings)["core_mpa"].tolist() == [21.7, 22.3, 22.8]


def test_a_workbook_brings_its_sheet_of_cores(tmp_path):
    with pd.ExcelWriter(book := tmp_path / "sheets.xlsx") as writer:
        for name, sheet in (("sound", "Readings"), ("sound_cores", "Cores")):
            pd.read_csv(case(name)).to_excel(writer, sheet_name=sheet, index=False)
    jobs.add_tables(tmp_path / "job.sonreb", book)
    assert len(only(book).cores) == len(only(tmp_path / "job.sonreb").cores) == 5


def test_a_standard_that_is_chosen_later_still_picks_the_series_rule(tmp_path):
    table = pd.DataFrame({"point": ["1"], "impacts": "30 30 30 30 30 30 33 33 33 35"})
    jobs.add_tables(path := tmp_path / "job.sonreb", table)
    jobs.add_tables(path, table.assign(point="2", series_rule="is516"))
    jobs.set_details(path, {"standard": "en"})
    for options, expected in (({}, [30, 31.4]), ({"standard": "astm"}, [31, 31.4])):
        assert [each.point.rn for each in only(path, **options).points] == expected


def test_a_corrected_core_outranks_the_site_model_made_before(job, cli):
    site = sonreb.load_model().calibrate(job)
    cli("amend", job, "--core", "--element", "C2", "fc_cyl_mpa=30", "--reason", "Misread")
    assert min(core.cylinder_mpa for core in only(job, model=site).cores if core.counts) == 30


def test_adding_twice_adds_nothing_and_a_refused_table_adds_nothing(job):
    assert jobs.add_tables(job, case("hard_face"), case("crumbled_cores")).result == 0
    before = job.read_bytes()
    more = pd.DataFrame({"element": ["N"], "point": "1", "rn": 40})
    with pytest.raises(SonrebError, match="no point for the core at Q/1"):
        jobs.add_tables(job, more, CORES.assign(element="Q")[:1])
    with pytest.raises(SonrebError, match="C1/1 has another strength"):
        jobs.add_tables(job, cores=CORES)
    assert job.read_bytes() == before


def test_the_sheet_itself_is_kept(job):
    with JobFile(job) as file:
        assert file.attachments("original")[0].content == case("hard_face").read_bytes()


@pytest.mark.parametrize("labels", [["element", "point"], ["element"], []])
@pytest.mark.parametrize("in_job", [False, True])
def test_a_plan_reads_back_once_it_is_filled_in(cli, tmp_path, labels, in_job):
    survey, plan = tmp_path / "survey.csv", tmp_path / "plan.csv"
    sound()[[*labels, "rn", "vp_m_s"]].assign(Design="30 MPa").to_csv(survey, index=False)
    if in_job:
        cli("add", tmp_path / "job.sonreb", survey, "--column", "Design=ignore")
        survey = tmp_path / "job.sonreb"
    cli("plan-cores", survey, "--count", 4, "--out", plan)
    if in_job:
        cli("add", survey, "--cores", plan)
        assert len(only(survey).open_items) == 4
    filled = pd.read_csv(plan)
    filled.assign(fc_mpa=filled["rn"] - 4, core_length_mm=200, core_diameter_mm=100).to_csv(
        plan, index=False
    )
    if in_job:
        cli("add", survey, "--cores", plan)
    region = only(survey) if in_job else only(survey, plan, column={"Design": "ignore"})
    assert [core.point.rn - core.cylinder_mpa for core in region.cores] == [4] * 4
    assert not region.open_items


def test_a_plan_knows_the_standards_minimum():
    table = pd.concat([sound(0).assign(region=name) for name in ("Beams", "Walls")])

    def told(count, **settings):
        return [
            n.text
            for n in planning.plan_cores(table, count, **settings).notices
            if "takes" in n.text
        ]

    assert not told(6, acceptance="is456") and not told(16, acceptance="en13791")
    [short] = told(5, acceptance="aci318")
    assert "2 cores, and ACI 318 with ASTM C42 takes 3" in short
    assert len(told(6)) == 2


def test_a_site_model_is_kept_with_its_cores(cli, tmp_path):
    path, site = tmp_path / "job.sonreb", tmp_path / "site.json"
    cli(
        "calibrate",
        case("sound"),
        "--cores",
        case("sound_cores"),
        "--model",
        "laboratory",
        "--out",
        site,
    )
    cli("add", path, case("sound"), "--model", site)
    assert only(path).model.id == sonreb.load_model(site).id and len(only(path).cores) == 5
    refusal = cli("add", tmp_path / "b.sonreb", case("other_building"), "--model", site, fails=True)
    assert "another survey" in refusal.stderr


def test_a_site_models_core_follows_its_record_through_any_amendment(cli, tmp_path):
    path = store(tmp_path / "job.sonreb", [point(point=str(number)) for number in range(1, 7)])
    site = sonreb.load_model().calibrate(CORES, survey=path)
    cli(
        "amend", path, "--all", "element=P", "path_mm=310", "direction_deg=-90", "--reason", "Slips"
    )
    assert len(only(path, model=site).cores) == 3


def test_one_flipped_bit_in_a_stored_record_leaves_it_open(logged):
    with closing(sqlite3.connect(logged)) as database, database:
        [(payload,)] = database.execute("SELECT payload FROM records WHERE seq = 5")
        flipped = payload[:-3] + bytes([payload[-3] ^ 2]) + payload[-2:]
        database.execute("UPDATE records SET payload = ? WHERE seq = 5", (flipped,))
    region = only(logged)
    assert (region.verdict.answer, open_places(region)) == ("inconclusive", ["m1:5"])
    with JobFile(logged) as file:
        assert 5 not in file.held("m1") and file.add("m1", [(5, payload)]) == 1
    assert only(logged).verdict.answer == "met"


def test_a_placeholder_is_open_until_it_is_excluded_and_never_replaces_a_record(logged, cli):
    with JobFile(logged) as file:
        assert file.add("m1", [(6, b""), (7, b""), (7, b"")]) == 1
    assert open_places(only(logged)) == ["m1:7"]
    cli("records", logged, "--out", logged.with_suffix(".xlsx"))
    assert open_places(only(logged.with_suffix(".xlsx"), CORES)) == ["m1:7"]
    cli("amend", logged, "--id", "m1:7", "--exclude", "--reason", "An anvil check, by the notebook")
    assert only(logged).verdict.answer == "met"


def test_a_record_that_has_gone_from_the_file_is_open(logged):
    with closing(sqlite3.connect(logged)) as database, database:
        database.execute("DELETE FROM records WHERE seq = 6")
    assert open_places(only(logged)) == ["m1:6"]


def test_a_redo_that_leaves_out_a_failed_test_does_not_close_it(logged):
    hammer_only = {"point": "7", "region": "Piers", "transits_tenths": ()}
    records = [point(**hammer_only, flags=("no-signal",)), point(**hammer_only, supersedes=7)]
    assert open_places(only(store(logged, records, first_seq=7))) == ["C1/7"]
    store(logged, [point(point="7", region="Piers", supersedes=8)], first_seq=9)
    assert only(logged).verdict.answer == "met"


def test_a_failed_anvil_check_in_the_next_job_opens_this_ones_series(logged):
    store(logged, [anvil(70).copy(job="next")], first_seq=7)
    assert len(only(logged).open_items) == 6 and only(logged).flags == ["anvil-failed"]


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"impacts_tenths": (200, 210, 220, *IMPACTS[3:])}, "scatter"),
        ({"direction_deg": None}, "direction"),
        ({"path_mm": None}, "no velocity"),
    ],
)
def test_a_records_doubts_reach_the_verdict(logged, fields, why):
    store(logged, [point(point="7", region="Piers", **fields)], first_seq=7)
    [item] = only(logged).open_items
    assert why in item.why


def test_the_meters_standard_and_remarks_carry_through(tmp_path):
    slow = point(transits_tenths=(940,), bands="is516-to-m25", grades="is456", remark="damp")
    found = assess(store(tmp_path / "job.sonreb", [slow]))
    [each] = found.regions[0].points
    assert (each.band, each.point.notes, found.summary()["basis"][0]) == (
        "doubtful",
        "damp",
        "cube",
    )


def test_amending_an_indirect_path_raises_no_doubt(logged, cli):
    steps = point(point="7", arrangement="indirect", path_mm=150, transits_tenths=(500, 1000, 1500))
    store(logged, [steps], first_seq=7)
    cli("amend", logged, "--seq", 7, "path_mm=151", "--reason", "Measured again")
    assert "check-path" not in sonreb.read_table(logged)["flags"].iloc[-1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["standard=din"], "Choose one of"),
        (["--region", "Roof", "specified=C25/30"], "no region 'Roof'"),
        (["grades=is456"], "not a class of is456"),
        (["anvil=fine"], "cannot be read"),
        (["--core", "--all", "fc_cyl_mpa=900", "--reason", "Slip"], "from 0.3 to 250"),
        (["--all", "--exclude", "--reason", "keep"], "Say why"),
    ],
)
def test_a_bad_change_leaves_the_job_as_it_was(job, cli, words, message):
    before = job.read_bytes()
    assert message in cli("amend", job, *words, fails=True).stderr
    assert job.read_bytes() == before


def test_an_attachment_is_withdrawn_but_never_lost(job):
    for _ in range(2):
        jobs.attach(job, Attachment("photograph", "a.jpg", b"pixels", "Spalling", "sheet-1:3"))
    with JobFile(job) as file:
        [held] = file.attachments("photograph")
        file.withdraw(held.id)
        assert not file.attachments("photograph") and b"pixels" in job.read_bytes()


def test_a_file_of_format_1_is_read_as_it_is_and_migrates_whole_on_its_first_change(tmp_path):
    path = Path(shutil.copy(SAMPLES / "job-v1.sonreb", tmp_path))
    content, records, old = path.read_bytes(), sonreb.read_table(path), read_job(path)
    assessing.assess(path)
    assert path.read_bytes() == content
    jobs.set_region(path, "", {"specified": "C20/25"})
    pd.testing.assert_frame_equal(sonreb.read_table(path), records)
    new = read_job(path)
    assert (new.amendments, new.details, len(new.entries)) == (
        old.amendments,
        old.details,
        len(old.entries),
    )
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA user_version").fetchall() == [(2,)]
