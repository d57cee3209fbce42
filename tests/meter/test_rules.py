"""Every row of the tables in `rules/`, and every limit on both of its sides."""

from types import SimpleNamespace

import pytest
from scipy import stats

from sonreb.survey import flag_meanings
from sonreb_meter.rules import (
    angle,
    flags,
    grading,
    integers,
    names,
    quality,
    series,
    strength,
    velocity,
)
from sonreb_meter.rules.record import Record
from sonreb_meter.rules.reduction import add_results, anvil_passed, reduce_readings

EN206 = (
    "8/10 12/15 16/20 20/25 25/30 30/37 35/45 40/50 45/55 50/60 55/67 60/75 70/85 80/95 90/105 "
    "100/115"
)
# At R = 20, 30, 40, 50 and 60.
CORRECTIONS = {
    90: (-5.4, -4.7, -3.9, -3.1, -2.3),
    45: (-3.5, -3.1, -2.6, -2.1, -1.6),
    0: (0, 0, 0, 0, 0),
    -45: (2.5, 2.3, 2.0, 1.6, 1.3),
    -90: (3.4, 3.1, 2.7, 2.2, 1.7),
}


@pytest.mark.parametrize(("basis", "side"), [("cylinder", 0), ("cube", 1)])
def test_every_en206_class_begins_at_its_strength(basis, side):
    classes = EN206.split()
    for below, name in zip(["", *(f"C{name}" for name in classes)], classes, strict=False):
        tenths = 10 * int(name.split("/")[side])
        assert [grading.grade(t, basis, "en206") for t in (tenths - 1, tenths)] == [
            below,
            f"C{name}",
        ]


def test_every_is456_grade_begins_at_its_strength():
    for mpa in range(10, 85, 5):
        found = [grading.grade(tenths, "cube", "is456") for tenths in (10 * mpa - 1, 10 * mpa)]
        assert found == [f"M{mpa - 5}" * (mpa > 10), f"M{mpa}"]


@pytest.mark.parametrize("direction_deg", CORRECTIONS)
def test_every_correction_for_direction(direction_deg):
    found = [angle.to_horizontal(rn, direction_deg) - rn for rn in range(200, 700, 100)]
    assert found == [round(10 * each) for each in CORRECTIONS[direction_deg]]
    assert direction_deg in angle.DIRECTIONS_DEG
    beyond = [angle.beyond_table(rn, direction_deg) for rn in (199, 200, 600, 601)]
    assert beyond == [bool(direction_deg), False, False, bool(direction_deg)]


def test_a_correction_is_interpolated():
    for rn in range(200, 600):
        row, part = divmod(rn - 200, 100)
        low, high = CORRECTIONS[90][row : row + 2]
        exact = 10 * (low + (high - low) * part / 100)
        assert angle.to_horizontal(rn, 90) - rn == (exact + 0.5 + 1e-9) // 1


@pytest.mark.parametrize(
    ("edition", "bands"),
    [
        ("is13311", "doubtful 3000 medium 3500 good 4510 excellent"),
        ("is516-2018", "poor 3000 doubtful 3750 good 4410 excellent"),
        ("is516-to-m25", "doubtful 3500 good 4510 excellent"),
        ("is516-above-m25", "doubtful 3750 good 4510 excellent"),
    ],
)
def test_every_band_begins_at_its_velocity(edition, bands):
    words = bands.split()
    for below, least, above in zip(words[::2], map(int, words[1::2]), words[2::2], strict=False):
        assert [quality.velocity_band(least - short, edition) for short in (6, 5)] == [below, above]


def test_readings_disagree_two_steps_apart():
    bands, surfaces = (
        ("doubtful", "medium", "good", "excellent"),
        ("poor", "fair", "good", "very good"),
    )
    for one, band in enumerate(bands):
        assert [quality.disagree(band, s) for s in surfaces] == [
            abs(one - n) >= 2 for n in range(4)
        ]


@pytest.mark.parametrize(
    ("rule", "count"),
    [("trimmed12", 12), ("astm-c805", 10), ("en12504", 9), ("jgj23", 16), ("is516", 6)],
)
def test_every_rule_has_its_fewest_impacts(rule, count):
    assert [series.reduce_series([350] * n, rule) for n in (count - 1, count)] == [None, 350]


@pytest.mark.parametrize(("edition", "apart"), [("2001", 60), ("2012", 120), ("2021", 100)])
@pytest.mark.parametrize("side", [-1, 1])
def test_en12504_rejects_more_than_a_fifth_beyond_its_limit(edition, apart, side):
    def scattered(strays, beyond, count=9):
        return series.scattered(
            [400 + side * (apart + beyond)] * strays + [400] * (count - strays), edition
        )

    assert [scattered(2, 0), scattered(2, 1), scattered(1, 1), scattered(2, 1, 10)] == [0, 1, 0, 0]


def test_astm_drops_what_is_more_than_six_from_the_mean():
    assert series.reduce_series([300] * 9 + [366], "astm-c805") == 310
    assert series.reduce_series([300] * 9 + [367], "astm-c805") == 300


def test_astm_keeps_a_reading_exactly_six_away():
    assert series.reduce_series([303] * 8 + [306, 370], "astm-c805") == 310


def test_an_even_count_has_its_median_between_the_middle_two():
    assert series.reduce_series([300] * 5 + [340] * 5, "en12504") == 320


def test_every_outlier_limit_is_that_of_grubbs():
    for count, hundredths in enumerate(series._GRUBBS, 6):
        t = stats.t.ppf(1 - 0.025 / count, count - 2)
        limit = (count - 1) * t / (count * (count - 2 + t * t)) ** 0.5
        assert 100 + hundredths == round(100 * limit)
    assert count == series.MAX_IMPACTS


def test_trimmed_means_drop_one_or_three_from_each_end():
    assert series.reduce_series([100, 200, *[300] * 9, 900], "trimmed12") == 290
    assert series.reduce_series([100] * 3 + [200] + [300] * 9 + [900] * 3, "jgj23") == 290


def test_what_an_instrument_can_read():
    assert [series.is_possible(rn) for rn in (99, 100, 1000, 1001)] == [0, 1, 1, 0]
    assert [velocity.is_possible(v) for v in (None, 999, 1000, 6500, 6501)] == [0, 0, 1, 1, 0]
    assert [velocity.direct_velocity(1, times) for times in ([], [0], [5, -1], [1])] == [
        None
    ] * 3 + [10000]


def test_times_agree_within_five_percent_of_the_shortest():
    assert [velocity.times_agree([10000, other]) for other in (10500, 10501)] == [True, False]


def test_a_path_is_doubted_fifteen_percent_from_the_median_unless_it_is_indirect():
    doubted = [velocity.path_in_doubt(v, "direct", 4000) for v in (3399, 3400, 4600, 4601, None)]
    assert doubted == [1, 0, 0, 1, 0]
    assert not velocity.path_in_doubt(2000, "indirect", 4000)
    assert not velocity.path_in_doubt(2000, "direct", 0)


def test_an_anvil_check_needs_every_blow_within_its_tolerance():
    check = Record(anvil_tenths=800, tolerance_tenths=20)
    blows = [(780, 820), (779, 800), (800, 821)]
    assert [anvil_passed(check.copy(impacts_tenths=each)) for each in blows] == [1, 0, 0]


def test_scatter_is_flagged_under_any_rule_and_a_void_series_only_as_void():
    wild = Record(impacts_tenths=(200,) * 4 + (450,) * 8, direction_deg=0)
    assert reduce_readings(wild) == (375, None, ["scattered"])
    assert reduce_readings(wild.copy(rule="en12504")) == (None, None, ["void"])
    assert reduce_readings(wild.copy(rule="en12504", flags=("too-soft",)))[2] == ["too-soft"]


def test_two_indirect_times_give_a_slope_and_one_gives_a_plain_velocity():
    steps = Record(path_mm=150, arrangement="indirect")
    assert reduce_readings(steps.copy(transits_tenths=(500, 875)))[1:] == (4000, [])
    assert reduce_readings(steps.copy(transits_tenths=(500,)))[1:] == (3000, [])


def test_names_that_differ_in_case_or_spacing_are_one():
    assert not names.differ("Level 2", " level2") and not names.differ("", "Roof")
    assert names.differ("Level 2", "Level 3")


def test_an_unknown_flag_is_a_doubt_and_a_record_takes_each_flag_once():
    effects = [flags.effect(flag) for flag in ("uploaded", "scattered", "void", "never-seen")]
    assert effects == [flags.NOTE, flags.DOUBT, flags.FAILURE, flags.DOUBT]
    assert flag_meanings.MEANINGS.keys() == flags.TABLE.keys()
    assert "pulse" in flag_meanings.meaning("no-signal") and "never-seen" in flag_meanings.meaning(
        "never-seen"
    )
    record = Record()
    for _ in range(2):
        flags.add(record, "uploaded")
    assert record.flags == ("uploaded",)


def test_whole_number_helpers():
    assert [integers.square_root(n) for n in (0, 1, 15, 16, 17)] == [0, 1, 3, 4, 4]
    assert [integers.short_text(n) for n in (-353, 0, 350, 5)] == ["-35.3", "0", "35", "0.5"]


def model(**changes):
    """Its estimate in MPa is the rebound number, or a hundredth of the velocity, give or take 5."""

    def around(mpa):
        return mpa, mpa - 5, mpa + 5

    of_rn, of_vp, of_mpa = (200, 500), (2000, 5000), (100, 600)
    fields = {
        **{"ID": "id", "BASIS": "cylinder", "CORES": 0, "JOB": "", "REGION": "", "ARRANGEMENT": ""},
        "RANGES": {
            "combined": (of_rn, of_vp, of_mpa),
            "rebound": (of_rn, of_mpa),
            "upv": (of_vp, of_mpa),
        },
        "combined": lambda x: around((x[0] + x[1] / 100) / 2),
        "rebound": lambda x: around(x[0]),
        "upv": lambda x: around(x[0] / 100),
    }
    return SimpleNamespace(**fields | changes)


SITE = model(CORES=5, JOB="mill", REGION="Piers", ARRANGEMENT="direct")


@pytest.mark.parametrize(
    ("given", "rn", "vp", "circumstances", "estimate", "grade", "raised"),
    [
        (model(), 300, 4000, {}, 350, "C30/37", "indicative"),
        (model(), 300, None, {}, 300, "C25/30", "indicative"),
        (model(), None, 4000, {}, 400, "C35/45", "indicative"),
        (model(), None, None, {}, None, "", "missing-reading"),
        (model(), 300, None, {"grades": "is456"}, 375, "M30", "indicative"),
        (model(), 300, 4000, {"flags": ["no-signal"]}, None, "", ""),
        (model(), 300, 4000, {"flags": ["q-hammer"]}, 400, "C35/45", "indicative"),
        (model(), 300, None, {"flags": ["q-hammer"]}, None, "", ""),
        (model(), 200, 5000, {}, 350, "C30/37", "indicative"),
        (model(), 199, None, {}, 199, "", "indicative out-of-range below-range"),
        (model(), 300, 5001, {}, 400, "", "indicative out-of-range"),
        (model(), 300, None, {"carbonation_mm": 5}, 300, "C25/30", "indicative"),
        (model(), 300, None, {"carbonation_mm": 5.1}, 300, "", "indicative carbonated"),
        (model(), None, 4000, {"carbonation_mm": 30}, 400, "C35/45", "indicative"),
        (
            model(rebound=lambda x: (12, 7.9, 15)),
            300,
            None,
            {},
            120,
            "",
            "indicative below-lowest-class",
        ),
        (
            model(rebound=lambda x: (9.9, 9, 15)),
            300,
            None,
            {},
            99,
            "",
            "indicative out-of-range below-range",
        ),
        (
            model(rebound=lambda x: (900, -1, 999)),
            300,
            None,
            {},
            2000,
            "",
            "indicative out-of-range",
        ),
        (
            model(CARBONATION_PER_MM=0.0173),
            350,
            None,
            {"carbonation_mm": 1.8},
            323,
            "C25/30",
            "indicative",
        ),
        (
            model(CARBONATION_PER_MM=0.0173, CORES=1),
            350,
            None,
            {"carbonation_mm": 9},
            276,
            "C20/25",
            "carbonated",
        ),
        (SITE, 300, 4000, {"job": "Mill", "region": "piers", "arrangement": ""}, 350, "C30/37", ""),
        (model(CARBONATION_PER_MM=0.0173), 350, None, {}, 350, "C30/37", "indicative"),
        (
            model(CARBONATION_PER_MM=0.02),
            350,
            None,
            {"carbonation_mm": 0.25},
            342,
            "C25/30",
            "indicative",
        ),
        (SITE, 300, 4000, {"job": "barn"}, 350, "", "other-job"),
        (SITE, 300, 4000, {"region": "Deck"}, 350, "", "other-region"),
        (SITE, 300, 4000, {"arrangement": "indirect"}, 350, "", "other-arrangement"),
        (SITE, 300, None, {"arrangement": "indirect"}, 300, "C25/30", ""),
    ],
)
def test_when_a_model_gives_a_class(given, rn, vp, circumstances, estimate, grade, raised):
    found = strength.estimate(given, rn, vp, **circumstances)
    assert (found.estimate_tenths, found.grade, " ".join(found.flags)) == (estimate, grade, raised)


@pytest.mark.parametrize(("depth_tenths", "grade"), [(None, "C25/30"), (50, "C25/30"), (51, "")])
def test_a_record_gets_the_class_of_its_readings(depth_tenths, grade):
    record = Record(impacts_tenths=(300,) * 12, direction_deg=0, carbonation_tenths=depth_tenths)
    record.grades = "en206"
    add_results(record, model())
    assert (record.lower_tenths, record.grade) == (250, grade)
