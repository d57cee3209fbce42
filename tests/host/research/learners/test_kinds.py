import numpy as np
import pandas as pd
import pytest

import sonreb
from sonreb.link.client import connect
from sonreb.link.flashing import flash
from sonreb.models.interval import Margins, with_interval
from sonreb.research.learners.candidates import find_candidate
from sonreb.research.learners.kinds import KINDS, ON_COMBINATIONS
from sonreb.research.learners.lesson import Lesson, Manner
from sonreb.research.training.examples import examples
from sonreb.sim.simulator import Simulator
from sonreb_codegen import evaluate

OTHERS = ["rescaled:v_kheder", "fit:a*R^b*exp(c*V)", "sklearn:Ridge(alpha=3)"]


def lesson_of(path, estimator, every):
    data = examples(pd.read_csv(path).iloc[::every], estimator)
    sources = {kind: find_candidate(kind).source for kind in [*OTHERS, "rescaled:c_gasparik"]}
    return Lesson.of(data, Manner(sources, for_meter=True))


def lesson_on(x, y_mpa, **manner):
    rows = np.arange(len(x))
    return Lesson(("rn", "vp_m_s"), x, y_mpa, rows, rows < 0, "cylinder", Manner(**manner))


@pytest.fixture(scope="module")
def of_readings(sample_csv):
    return lesson_of(sample_csv, "combined", 4)


@pytest.fixture(scope="module")
def of_mixes(mixes_csv):
    return lesson_of(mixes_csv, "mix", 5)


@pytest.mark.parametrize("kind", [*KINDS, *OTHERS, *ON_COMBINATIONS])
def test_what_is_stored_is_what_was_compared(of_readings, of_mixes, kind):
    lesson = of_mixes if kind in ON_COMBINATIONS else of_readings
    fitted = lesson.fit(kind)
    x = lesson.x * np.random.default_rng(0).uniform(0.95, 1.05, lesson.x.shape)
    assert evaluate([fitted.expression()], x)[0] == pytest.approx(fitted.predict(x), abs=0.02)
    assert np.corrcoef(fitted.predict(lesson.x), lesson.y_mpa)[0, 1] > 0.5


def test_a_stack_learns_from_out_of_fold_estimates():
    # The trees remember noise. A combiner fitted to their training estimates would trust them.
    generator = np.random.default_rng(0)
    x, y_mpa = generator.uniform(20, 50, (150, 2)), generator.uniform(20, 50, 150)
    lesson = lesson_on(x, y_mpa)
    stack, trees = (lesson.fit(kind).predict(x) for kind in ("stacking", "gradient-boosting"))
    assert stack.std() < 0.5 * trees.std()


def test_tuning_finds_that_noise_wants_stumps_and_a_pattern_deep_trees():
    generator = np.random.default_rng(0)
    x = generator.uniform(20, 50, (300, 2))
    noise_mpa, checks_mpa = generator.uniform(20, 50, 300), 20 + 20.0 * ((x // 10).sum(axis=1) % 2)
    lessons = [lesson_on(x, y_mpa, tune=True) for y_mpa in (noise_mpa, checks_mpa)]
    for lesson in lessons:
        lesson.fit("xgboost")
    shallow, deep = (lesson.settings["xgboost"]["max_depth"] for lesson in lessons)
    assert shallow <= 2 < deep


def test_a_formulas_coefficients_are_found():
    x = np.random.default_rng(0).uniform([20, 3000], [50, 5000], (50, 2))
    y_mpa = 0.05 * x[:, 0] ** 1.2 * np.exp(0.5 * x[:, 1] / 1000)
    equation = lesson_on(x, y_mpa).fit("fit:a*R^b*exp(c*V)").equation
    assert equation == "a*R^b*exp(c*V), with a = 0.05, b = 1.2, c = 0.5"


def test_a_rescaled_formula_has_the_estimators_that_its_readings_allow(sample_csv):
    assert list(sonreb.train(sample_csv, kind="rescaled:c_gasparik").estimators) == ["combined"]


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("adaboost", "AdaBoost cannot be exported"),
        ("svr-m1", "needs cement"),
        ("sklearn:KNeighborsRegressor", "can be compared, but not stored"),
        ("sklearn:Ridge(alpha=print(1))", "Cannot read the settings"),
        ("sklearn:Ridge(alpha=-1)", "cannot be fitted"),
        ("sklearn:LogisticRegression", "no regressor"),
        ("fit:2*R", "no coefficient to fit"),
        ("fit:a*age", "'age' is not one of its variables"),
        ("forest", "Choose from sonreb, power-law"),
        ("rescaled:c_gasparick", "Did you mean c_gasparik"),
    ],
)
def test_a_kind_that_cannot_be_trained_says_why(cli, sample_csv, tmp_path, kind, message):
    refusal = cli("train", sample_csv, "--kind", kind, "--out", tmp_path / "m.json", fails=True)
    assert message in refusal.stderr


@pytest.fixture(scope="module")
def whole_sample(sample_csv):
    return {name: lesson_of(sample_csv, name, 1) for name in ("combined", "rebound", "upv")}


@pytest.fixture(scope="module")
def meter(micropython, tmp_path_factory):
    with Simulator(tmp_path_factory.mktemp("flash")) as simulator:
        yield simulator


def assert_flashes(meter, model):
    with connect(meter.laptop) as client:
        flash(client, model)
        assert client.info()["model"] == model.id


@pytest.mark.parametrize("kind", [*KINDS, "rescaled:c_gasparik"])
def test_every_kind_flashes_to_the_meter(meter, whole_sample, kind):
    # What `train` stores, without its ten validating fits of each estimator.
    estimators = {}
    for name, lesson in whole_sample.items():
        if find_candidate(kind).suits(lesson.inputs):
            ends = zip(lesson.x.min(axis=0).tolist(), lesson.x.max(axis=0).tolist(), strict=True)
            ranges = dict(zip(lesson.inputs, ends, strict=True))
            estimators[name] = with_interval(lesson.fit(kind).expression(), Margins(1, 1), ranges)
    assert_flashes(meter, sonreb.Model(kind, "cylinder", estimators, card={}))


def test_xgboost_flashes_even_from_a_table_that_fills_every_tree(meter):
    rn, vp_m_s = np.random.default_rng(0).uniform([15, 2500], [60, 5200], (8000, 2)).T
    strength_mpa = 40 + 15 * np.sin(rn / 2) + 15 * np.sin(vp_m_s / 100) + np.sin(rn * vp_m_s)
    table = pd.DataFrame({"rn": rn, "vp_m_s": vp_m_s, "fc_cyl_mpa": strength_mpa})
    large = sonreb.train(table, kind="xgboost")
    # Again and again, since a heap in fragments refuses what a fresh one takes.
    with connect(meter.laptop) as client:
        for model in [large, sonreb.load_model()] * 15:
            flash(client, model)
            assert client.info()["model"] == model.id
