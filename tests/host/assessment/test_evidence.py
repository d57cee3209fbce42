"""What is open, what closes it, and what blocks nothing."""

import numpy as np
import pandas as pd
import pytest

import sonreb
from sonreb import SonrebError, assess
from sonreb.standards.catalogue import STANDARDS
from sonreb_meter.rules import flags, grading
from tests.host.assessment.surveys import (
    answer,
    case,
    crushed,
    only,
    open_places,
    sound,
    with_core,
    with_point,
)

GENERAL = sonreb.load_model()
SURVEY = sound().drop(columns="fc_cyl_mpa")
CORES = sound().dropna()[["element", "point", "fc_cyl_mpa"]]
SITE = GENERAL.calibrate(sound())
LIKE, WEAK = {"rn": 40, "vp_m_s": 4300}, {"rn": 20, "vp_m_s": 3000}
EIGHT = [27, 29, 32, 34, 35, 37, 39, 43]
HARMLESS = (
    "check-path clock-unset uploaded amended excluded times-differ impossible-reading "
    "angle-extrapolated q-hammer readings-disagree bad-carbonation bad-density bad-drillable "
    "bad-in-situ indicative out-of-range below-lowest-class carbonated other-arrangement"
)
BLOCKING = (
    "no-signal too-soft damaged bad-row anvil-failed contradicted check-upload a-new-kind-of-oddity"
)


def is_open(table=None, specified="C25/30", **point):
    """Whether one more point is open; it must then be the one thing between it and a pass."""
    table = with_point(sound() if table is None else table, **point)
    region = only(table, specified=specified)
    assert open_places(region) in ([], ["E/1"])
    assert not (region.open_items and region.verdict.answer == "met")
    return bool(region.open_items)


@pytest.mark.parametrize("flag", BLOCKING.split())
def test_a_flag_blocks_unless_it_is_known_to_be_harmless(flag):
    assert is_open(**LIKE, flags=flag)
    assert not is_open(**LIKE, flags=flag, excluded="Tested again as E/2")
    lasting = flag in (flags.DAMAGED, flags.ANVIL_FAILED, flags.CONTRADICTED)
    assert is_open(**LIKE, flags=flag, fc_cyl_mpa=36) == lasting


def test_only_these_flags_are_harmless():
    harmless = {flag for flag in flags.TABLE if flags.effect(flag) == flags.NOTE}
    assert harmless == set(HARMLESS.split())
    assert not is_open(**LIKE, flags="uploaded clock-unset")


@pytest.mark.parametrize("point", [{}, {"rn": 40, "vp_m_s": "4x00"}, {"rn": 40, "vp_m_s": 1200}])
def test_a_point_without_a_usable_number_is_open(point):
    assert is_open(**point)


@pytest.mark.parametrize("acceptance", STANDARDS)
def test_an_open_item_blocks_a_pass_under_every_rule(acceptance):
    assert answer(sound(), specified="C20/25", acceptance=acceptance) == "met"
    for point in (WEAK, {"rn": 40, "flags": "no-signal"}):
        table = with_point(sound(), **point)
        assert answer(table, specified="C20/25", acceptance=acceptance) != "met"


@pytest.mark.parametrize(
    ("point", "specified", "expected"),
    [
        # The cores' lowest readings are 38 and 4,200 m/s.
        ({"rn": 44, "vp_m_s": 3950}, "C35/45", False),
        ({"rn": 44, "vp_m_s": 3949}, "C35/45", True),
        ({"rn": 44, "vp_m_s": 3900}, "C20/25", False),
        ({"rn": 44, "vp_m_s": 2900}, "C20/25", True),
        ({"rn": 34, "vp_m_s": 4700}, "C35/45", False),
        ({"rn": 33.9, "vp_m_s": 4700}, "C35/45", True),
        ({"rn": 33, "vp_m_s": 4700}, "C20/25", False),
        ({"rn": 24, "vp_m_s": 4900}, "C20/25", True),
        ({"rn": 40, "vp_m_s": 3560, "arrangement": "indirect"}, "C35/45", False),
        ({"rn": 40, "vp_m_s": 3550, "arrangement": "indirect"}, "C35/45", True),
        ({"rn": 40, "vp_m_s": 3900, "arrangement": "semi-direct"}, "C35/45", True),
        ({"rn": 40, "path_mm": 300, "transit_us": "65 75"}, "C25/30", False),
        ({"rn": 44, "path_mm": 300, "transit_us": "55 100"}, "C25/30", True),
    ],
)
def test_a_low_reading_is_open_if_beyond_scatter_and_enough_to_doubt_the_class(
    point, specified, expected
):
    assert is_open(specified=specified, **point) == expected


@pytest.mark.parametrize(
    ("reading", "typical", "value", "expected"),
    [
        ("vp_m_s", None, 3500, False),
        ("vp_m_s", None, 3490, True),
        ("vp_m_s", 4300, 3800, False),
        ("vp_m_s", 4300, 3790, True),
        ("rn", None, 30, False),
        ("rn", None, 29, True),
    ],
)
def test_a_reading_that_no_core_has_blocks_only_if_it_looks_weak(reading, typical, value, expected):
    table = sound().assign(**{reading: [np.nan] * 5 + [typical or np.nan] * 15})
    assert is_open(table, "C30/37", **LIKE | {reading: value}) == expected


def test_a_low_q_value_is_open_like_a_low_rebound_number():
    table = sound().assign(rn=sound()["rn"] + 10, flags="q-hammer")
    point = {"vp_m_s": 4600, "flags": "q-hammer"}
    assert not is_open(table, "C35/45", rn=43, **point)
    assert is_open(table, "C35/45", rn=42.9, **point)


def test_a_core_vouches_for_readings_like_its_own_unless_they_are_in_doubt():
    slow = {"rn": 42, "vp_m_s": 3750}
    assert is_open(specified="C30/37", **slow)
    table = with_point(sound(), **slow, point="2", fc_cyl_mpa=35)
    assert not is_open(table, "C30/37", **slow)
    assert is_open(table.assign(flags=[""] * 20 + ["check-upload"]), "C30/37", **slow)
    odd = with_point(sound(), rn=42, vp_m_s=2500, point="2", fc_cyl_mpa=36)
    assert is_open(odd, "C20/25", rn=42, vp_m_s=2500)


def test_with_no_class_specified_the_class_given_is_the_one_in_doubt():
    assert open_places(only(with_point(sound(), rn=48, vp_m_s=2800))) == ["E/1"]
    assert not only(with_point(sound(), rn=42, vp_m_s=4000)).open_items


def test_a_point_below_what_a_rule_allows_of_any_one_core_is_open():
    table = sound(3).assign(fc_cyl_mpa=[23, 27, 25] + [np.nan] * 17)
    asked = {"specified": "29MPa", "acceptance": "aci318"}
    assert answer(table, **asked) == "met"
    assert open_places(only(with_point(table, rn=34.5, vp_m_s=3980), **asked)) == ["E/1"]


@pytest.mark.parametrize(
    ("at_cores_mm", "depth_mm", "expected"),
    [
        (0, 5, False),
        (0, 6, True),
        (None, 12, True),
        (4, 9, False),
        (4, 10, True),
        (20, 30, False),
        (20, 31, True),
        (20, "deep?", True),
    ],
)
def test_carbonation_well_beyond_the_cores_is_open(at_cores_mm, depth_mm, expected):
    table = sound().assign(carbonation_mm=at_cores_mm or 0.0 if at_cores_mm is not None else np.nan)
    assert is_open(table, **LIKE, carbonation_mm=depth_mm) == expected
    assert not is_open(table, vp_m_s=4300, carbonation_mm=depth_mm)


@pytest.mark.parametrize(
    ("at_cores", "depth", "expected"),
    [
        ("0", "<5", False),
        ("0", "< 6 mm", True),
        ("<5", "≤5", False),
        ("<5", "6", True),
        ("<20", "<20", True),
        ("20", "<20", False),
        ("20", ">10", True),
        (">10", "6", True),
    ],
)
def test_a_bound_on_carbonation_is_read_on_its_cautious_side(at_cores, depth, expected):
    table = sound()
    table["carbonation_mm"] = np.where(table["fc_cyl_mpa"].notna(), at_cores, "0")
    assert is_open(table, **LIKE, carbonation_mm=depth) == expected


@pytest.mark.parametrize(
    "remark",
    ["No signal", "pulse not received", "too soft", "sin señal", "无信号", "damp; test failed",
     "Couldn't get a reading", "core crumbled", "kein Signal", "UPV not possible", "нет сигнала",
     "signal too low", "didn't read", "nicht messbar", "core not recovered", "Bohrkern zerfallen"],
)  # fmt: skip
@pytest.mark.parametrize("column", ["notes", "What the operator saw"])
def test_a_failed_test_written_as_a_remark_is_open(remark, column):
    assert is_open(**LIKE, **{column: remark})


@pytest.mark.parametrize(
    "remark",
    [
        "corrosion; spalling",
        "no cracks",
        "good signal",
        "no voids, reading repeated",
        "Rebar not detected",
        "Cover not measured",
        "No anomalous readings",
        "no signal loss",
        "no crumbling",
        "plaster crumbling, removed before test",
        "next to core hole",
    ],
)
def test_an_ordinary_remark_blocks_nothing(remark):
    assert not is_open(**LIKE, notes=remark)


def test_a_remark_in_place_of_a_reading_is_a_failed_test_in_any_language():
    assert is_open(rn=40, notes="ei signaalia")
    assert not is_open(rn=40)
    assert not is_open(rn=40, notes="No access to the far face")
    assert not is_open(sound().assign(notes="dry"), rn=40, notes="dry")
    seldom = sound().assign(vp_m_s=sound()["vp_m_s"].where(sound().index < 10))
    assert not is_open(seldom, rn=40, notes="stained, no cracks")
    assert is_open(seldom, rn=40, notes="honeycombed")
    assert is_open(rn=40, notes="honeycombed behind plaster")
    assert is_open(rn=40, Opmerkingen="signaal ontbreekt")
    assert not is_open(sound().assign(Grid=list("ABCDEFGHIJKLMNOPQRST")), rn=40, Grid="Z")


@pytest.mark.parametrize(
    "word",
    [
        "keep",
        "Keep it",
        "OK",
        "do not exclude",
        "no",
        "0",
        "n/a",
        "FALSO",
        "нет",
        "ne pas exclure",
        "still valid",
        "keep, the crack is old",
        "不排除",
    ],
)
def test_a_word_that_keeps_a_row_excludes_nothing(word):
    assert is_open(**WEAK, excluded=word) and not is_open(**LIKE, excluded=word)


@pytest.mark.parametrize(
    "word", ["yes", "x", "1", "?", "exclude", "check", "WAHR", "ask engineer", "#REF!", "bewaren"]
)
def test_a_mark_without_a_reason_is_open(word):
    assert is_open(**LIKE, excluded=word)
    cores = CORES.assign(excluded=[word, "", "", "", ""])
    assert open_places(only(SURVEY, cores)) == ["Core at A/1"]


@pytest.mark.parametrize(
    "reason",
    [
        "Over a bar",
        "no access",
        "Plaster",
        "钢筋",
        "rebar",
        "Plaster not removed",
        "OK to exclude: over a bar",
        "kept slipping",
    ],
)
def test_a_reason_excludes(reason):
    assert answer(with_point(sound(), **WEAK, excluded=reason)) == "met"


@pytest.mark.parametrize("region", ["Colums", "Column", "Roof", ""])
def test_a_weak_point_cannot_hide_in_a_stray_region(region):
    table = with_point(sound().assign(region="Columns"), **WEAK, region=region)
    assert open_places(assess(table, specified="C25/30").regions[0]) == ["E/1"]


def test_a_region_is_a_stray_only_if_it_looks_like_one():
    def first_passes(name, elements, count=3, here="Columns", specified=None, **readings):
        points = [str(7 + n) for n in range(count)]
        other = pd.DataFrame(
            {"region": name, "element": elements, "point": points} | WEAK | readings
        )
        table = pd.concat([sound().assign(region=here), other])
        found = assess(table, specified=specified or "C25/30")
        return found.regions[0].verdict.answer == "met"

    for slip in ("-", "?", "n/a", "TBC", "Col."):
        assert not first_passes(slip, "R")
    assert not first_passes("Level 01", "R", here="Level 1")
    assert first_passes("Roof", "R") and not first_passes("Roof", "R", 2)
    assert first_passes("Roof", "R", 1, **LIKE)
    assert not first_passes("Colums", "R") and first_passes("Colums", "R", 11)
    assert not first_passes("Roof", "D")
    assert first_passes("Level 2", "R", here="Level 1") and first_passes(
        "Pier B", "R", here="Pier A"
    )
    assert first_passes("Colums", "R", specified={"": "C25/30", "Colums": "C8/10"})


def test_rows_without_a_job_among_several_jobs_block_them_all():
    table = pd.concat([sound().assign(job="a"), sound().assign(job="b")])
    assert list(assess(table, specified="C25/30").summary()["verdict"]) == ["met", "met"]
    found = assess(with_point(table, **LIKE, job=""), specified="C25/30").summary()
    assert list(found["unresolved"]) == [1, 1, 1]


def test_an_excluded_row_needs_no_region():
    table = with_point(sound().assign(region="Columns"), **WEAK, region="", excluded="A trial")
    found = assess(table, specified="C25/30")
    assert list(found.summary()["verdict"]) == ["met"]
    assert found.evidence().query("standing == 'excluded'")["why"].tolist() == ["A trial"]


def test_a_core_with_no_strength_is_open_until_it_is_excluded():
    cores = with_point(CORES, element="C")
    site = GENERAL.calibrate(cores, survey=SURVEY)
    for region in (only(SURVEY, cores), only(SURVEY, model=site)):
        assert open_places(region) == ["Core at C/1"]
    assert answer(SURVEY, cores.assign(excluded=[""] * 5 + ["Never drilled"])) == "met"
    sized = sound().assign(core_diameter_mm=np.where(sound().index < 6, 100, np.nan))
    assert open_places(only(sized)) == ["Core at B/1"]
    assert open_places(only(sound().assign(core_id=[*"123456", *[""] * 14]))) == ["Core at B/1"]
    assert not only(sound().assign(core_diameter_mm=100)).open_items


@pytest.mark.parametrize(("mpa", "counts"), [(150, False), (0.5, True)])
def test_a_core_that_cannot_belong_to_its_readings_is_open_and_never_helps(mpa, counts):
    region = only(with_core(mpa))
    assert open_places(region)[0] == "Core at A/3" and region.cores[2].counts == counts


WEAK_SURVEY = pd.read_csv(case("weak"))
IN_KN = pd.read_csv(case("weak_cores_kn"))[:5]
IN_KGF = pd.read_csv(case("weak_cores_kgf"))[:5]


@pytest.mark.parametrize(
    ("survey", "cores"),
    [
        (WEAK_SURVEY.drop(columns="rn").assign(arrangement="indirect"), IN_KN),
        (WEAK_SURVEY.drop(columns="vp_m_s").assign(flags="q-hammer"), IN_KGF),
        (WEAK_SURVEY.drop(columns="vp_m_s"), IN_KGF),
        (WEAK_SURVEY, IN_KN.assign(fc_mpa=IN_KN["fc_mpa"] * 0.34)),
        (WEAK_SURVEY.assign(excluded=np.where(WEAK_SURVEY["point"] == 1, "Over a bar", "")), IN_KN),
        (crushed([120, 131, 142]), None),
    ],
)
def test_a_wrong_unit_gives_no_pass_and_no_class_on_any_instrument(survey, cores):
    region = only(survey, cores, specified="C16/20", acceptance="aci318")
    assert (region.verdict.answer, region.grade) == ("inconclusive", "")


def test_cores_twice_their_estimates_are_believed_and_no_more():
    assert answer(SURVEY, CORES.assign(fc_cyl_mpa=CORES["fc_cyl_mpa"] * 2)) == "met"
    assert answer(SURVEY, CORES.assign(fc_cyl_mpa=CORES["fc_cyl_mpa"] * 2.1)) == "inconclusive"


@pytest.mark.parametrize(("mpa", "expected"), [(36, []), (200, ["Core at E/1"])])
def test_a_core_with_no_readings_is_held_against_its_region(mpa, expected):
    table = with_point(sound(), fc_cyl_mpa=mpa)
    assert [place for place in open_places(only(table)) if "Core" in place] == expected
    region = only(table, specified="C60/75")
    assert [core.counts for core in region.cores] == [True] * 5 + [not expected]
    assert bool(region.grade) == (not expected)


def test_unusual_cores_are_confirmed_by_their_loads_and_high_ones_by_their_class():
    loads = IN_KN.drop(columns="fc_mpa").assign(core_load_kn=IN_KN["fc_mpa"] * 0.34 * 7.854)
    assert not only(WEAK_SURVEY, loads, specified="C16/20").open_items
    assert answer(crushed([105, 110, 119]), specified="C60/75", acceptance="aci318") == "met"
    assert answer(crushed([95, 98, 100]), acceptance="aci318") == "met"


@pytest.mark.parametrize("acceptance", STANDARDS)
def test_a_core_that_may_be_a_slip_fails_no_region(acceptance):
    in_ksi = CORES.assign(fc_cyl_mpa=CORES["fc_cyl_mpa"] / 6.895)
    assert answer(SURVEY, in_ksi, acceptance=acceptance) == "inconclusive"
    assert answer(with_core(0.5), acceptance=acceptance) == "inconclusive"


@pytest.mark.parametrize(
    ("cells", "holds"),
    [
        ({"core_bars": "2x16 mm"}, True),
        ({"notes": "Sound; one bar at 40 mm"}, True),
        ({"core_bars": "None seen"}, False),
        ({"notes": "No visible reinforcement"}, False),
        ({"notes": "drilled between bars"}, False),
    ],
)
def test_a_core_with_a_bar_is_open(cells, holds):
    assert bool(only(crushed([30], **cells)).open_items) == holds


def test_carbonation_may_be_written_beside_the_cores():
    survey = SURVEY.assign(carbonation_mm=np.where(SURVEY.index < 5, np.nan, 30))
    assert answer(survey, CORES) == "inconclusive"
    assert answer(survey, CORES.assign(carbonation_mm=30)) == "met"
    assert answer(survey, CORES.assign(carbonation_mm="<30")) == "inconclusive"


def test_a_slip_of_region_or_job_does_not_hide_a_weak_core():
    table = with_point(sound().assign(region="Columns"), **WEAK, fc_cyl_mpa=12, region="Colums")
    assert open_places(assess(table, specified="C25/30").regions[0]) == ["E/1"]
    by_job = table.rename(columns={"region": "job"})
    assert open_places(assess(by_job, specified="C25/30", job="Columns").regions[0]) == ["E/1"]
    sound_core = with_point(sound().assign(region="Columns"), **LIKE, fc_cyl_mpa=25, region="Roof")
    assert not assess(sound_core, specified="C25/30").regions[0].open_items


def test_a_core_that_the_standard_cannot_convert_is_open():
    table = crushed([30, 31, 32, 33], [200, 200, 200, 150])
    assert not only(table).open_items
    assert open_places(only(table, acceptance="ntc")) == ["Core at row 4"]


@pytest.mark.parametrize(
    ("thin_mpa", "expected"), [(60, "met"), (24, "met"), (23.9, "inconclusive")]
)
def test_a_thin_core_stays_out_of_the_result_but_can_put_it_in_doubt(thin_mpa, expected):
    table = crushed([*EIGHT, thin_mpa], [200] * 8 + [98], [100] * 8 + [49])
    region = only(table, specified="C20/25")
    assert (round(region.characteristic_mpa, 1), region.verdict.answer) == (24, expected)


@pytest.mark.parametrize(("diameter_mm", "expected"), [(49, "inconclusive"), (50, "met")])
def test_thin_cores_alone_calibrate_but_give_no_pass(diameter_mm, expected):
    region = only(SURVEY, CORES.assign(core_diameter_mm=diameter_mm), specified="C16/20")
    assert region.verdict.answer == expected and region.model.calibration


def test_cores_from_one_point_count_as_one():
    cores = pd.DataFrame({"element": "A", "point": "3", "fc_cyl_mpa": np.linspace(35, 37, 8)})
    region = only(SURVEY, cores, specified="C16/20", small_region=True)
    assert (region.verdict.answer, region.points[2].core_mpa) == ("inconclusive", 36)
    rows = pd.DataFrame({"point": ["1", "1", "2", "2"], "fc_cyl_mpa": [30, 31, 32, 33]})
    assert [each.core_mpa for each in only(rows).points] == [30.5, 32.5]
    twins = only(with_point(sound(), element="A", fc_cyl_mpa=36))
    assert (twins.points[0].core_mpa, len(twins.points), twins.open_items) == (35, 20, [])
    again = pd.DataFrame(
        {"element": "A", "point": "1", "fc_cyl_mpa": [34, 30, 34], "notes": [*"abc"]}
    )
    assert only(SURVEY, again).points[0].core_mpa == 32


@pytest.mark.parametrize(("twin_mpa", "expected"), [(24.1, []), (23.9, ["Core at A/3"])])
def test_a_weak_core_is_not_averaged_away_by_its_twin(twin_mpa, expected):
    cores = with_point(CORES, element="A", point="3", fc_cyl_mpa=twin_mpa)
    assert open_places(only(SURVEY, cores, specified="C12/15")) == expected


def test_two_cored_rows_cannot_share_a_label():
    table = with_point(sound(), element="A", **LIKE, fc_cyl_mpa=36)
    assert open_places(only(table)) == ["A/1", "A/1"]


def test_a_table_of_cores_adds_to_the_surveys_own():
    further = pd.DataFrame({"element": ["B", "C", "D"], "point": "3.0", "fc_cyl_mpa": 36})
    region = only(with_core(13, 4), further)
    assert (len(region.cores), region.characteristic_mpa) == (7, 15)


def test_a_second_strength_does_not_silently_replace_a_low_one():
    with pytest.raises(SonrebError, match="A/3 has another strength in the survey"):
        assess(with_core(35.9), CORES)
    with pytest.raises(SonrebError, match="A/3 has another strength in the site model"):
        assess(SURVEY, CORES, model=GENERAL.calibrate(with_core(13)))


def test_a_blank_row_beside_a_second_strength_does_not_hide_it():
    cores = pd.concat([CORES, CORES[:1]]).assign(fc_cyl_mpa=[12, 38, 36, 35, 37, np.nan])
    with pytest.raises(SonrebError, match="A/1 has another strength"):
        assess(sound(), cores)


def test_a_later_table_may_restate_exclude_or_leave_blank_an_earlier_core():
    at = {"element": ["A"], "point": "3"}
    for later, lowest_mpa, count in (
        ({"fc_cube_mpa": 16.3}, 13.04, 5),
        ({"fc_cyl_mpa": np.nan}, 13, 5),
        ({"fc_cyl_mpa": np.nan, "excluded": "Cracked in the saw"}, 34, 5),
        ({"fc_cyl_mpa": [12, 14], "element": "A"}, 12, 6),
    ):
        cores = only(with_core(13), pd.DataFrame(at | later)).cores
        assert min(core.cylinder_mpa for core in cores if core.counts) == pytest.approx(lowest_mpa)
        assert len(cores) == count


def test_a_low_core_outlives_the_exclusion_of_its_readings():
    survey = SURVEY.assign(excluded=np.where(SURVEY.index == 2, "over a bar", ""))
    assert only(survey, with_core(13).dropna()).characteristic_mpa == 15


def test_one_job_of_two_that_share_a_table_of_cores():
    survey, cores = (pd.concat([t.assign(job="a"), t.assign(job="b")]) for t in (SURVEY, CORES))
    assert len(only(survey, cores, job="B").cores) == 5


def test_a_site_model_that_still_holds_is_used_as_it_is():
    site = sonreb.load_model("laboratory").calibrate(sound())
    for region in (only(SURVEY, model=site), only(sound(), CORES, model=site)):
        assert (region.model.id, len(region.cores)) == (site.id, 5)


def test_a_site_models_cores_count_only_in_their_own_region():
    survey = SURVEY.assign(region=np.repeat(["columns", "slabs"], 10))
    found = assess(survey, model=SITE, specified="C25/30").summary()
    assert found[["cores", "verdict"]].values.tolist() == [[5, "met"], [0, "inconclusive"]]
    twice = pd.concat([SURVEY.assign(region="a"), SURVEY.assign(region="b")])
    site = GENERAL.calibrate(sound().assign(region="b"))
    assert list(assess(twice, model=site).summary()["cores"]) == [0, 5]


@pytest.mark.parametrize(
    "other",
    [
        SURVEY.assign(element=SURVEY["element"] + "x"),
        SURVEY.assign(rn=SURVEY["rn"] + 1, vp_m_s=SURVEY["vp_m_s"] + 10),
        SURVEY.assign(job="barn"),
    ],
)
def test_a_site_model_vouches_only_for_its_own_survey(other):
    region = only(other, model=GENERAL.calibrate(sound(), job="mill"), specified="C8/10")
    assert (region.verdict.answer, region.cores, region.model.id) == (
        "inconclusive",
        [],
        GENERAL.id,
    )


def test_one_coincidence_does_not_make_a_site_model_at_home():
    one_reading = sound().drop(columns="vp_m_s").assign(rn=[38] + [np.nan] * 4 + [40] * 15)
    site = GENERAL.calibrate(one_reading)
    assert len(only(one_reading.drop(columns="fc_cyl_mpa"), model=site).cores) == 5
    with pytest.raises(SonrebError, match="may be of another survey"):
        assess(SURVEY, model=site)


def test_dropping_a_low_cores_point_does_not_drop_the_core():
    with pytest.raises(SonrebError, match="no point 'A/3'"):
        assess(SURVEY.drop(2), model=GENERAL.calibrate(with_core(13)))


def test_further_cores_or_corrected_readings_move_a_site_models_curve():
    further = pd.DataFrame({"element": "B", "point": ["1", "2"], "fc_cyl_mpa": [24, 25]})
    expected_mpa = only(SURVEY, pd.concat([CORES, further])).characteristic_mpa
    assert only(SURVEY, further, model=SITE).characteristic_mpa == expected_mpa < 28
    corrected = SURVEY.assign(vp_m_s=SURVEY["vp_m_s"] * 1.15)
    assert only(corrected, model=SITE).model.id == only(corrected, CORES).model.id


def test_a_core_with_no_readings_calibrates_nothing():
    assert only(with_point(SURVEY, fc_cyl_mpa=40)).flags == ["indicative"]


@pytest.mark.parametrize(
    ("anvil", "expected"),
    [("before: 78 80 82; after: 80", "met"), ("before: 80 80; after: 80, 77.9", "inconclusive")],
)
def test_a_sheets_failed_anvil_check_opens_its_series(anvil, expected):
    region = only(sound(), specified="C25/30", details={"anvil": anvil})
    assert region.verdict.answer == expected
    assert ("anvil-failed" in region.flags) == (expected != "met")


def test_a_formulas_carbonation_term_applies_as_in_predict():
    model = sonreb.load_model("formula:r_jgj23_pumped")
    survey = SURVEY.assign(rn=38, carbonation_mm=np.resize([0, 2, 4, np.nan], 20))
    found_mpa = [each.estimate.mpa for each in only(survey, model=model).points]
    predicted_mpa = model.predict(survey)["estimate_mpa"] * grading.factor(model.basis, "cylinder")
    assert found_mpa == pytest.approx(list(predicted_mpa), abs=0.11)
    assert found_mpa[0] > found_mpa[1] > found_mpa[2]
