"""Training on other columns than a rebound number and a velocity."""

import numpy as np
import pandas as pd
import pytest

import sonreb


@pytest.fixture
def few(sample_csv):
    return pd.read_csv(sample_csv).iloc[::20].reset_index(drop=True)


def test_further_inputs_are_learned_stored_and_required(few, tmp_path, caplog):
    random = np.random.default_rng(0)
    table = few[["study", "rn"]].assign(age_days=random.choice([3, 28, 90], len(few)))
    table["w/c"] = random.uniform(0.4, 0.7, len(few))
    table["fc_cyl_mpa"] = table["rn"] * table["age_days"] ** 0.1 * np.exp(0.5 - table["w/c"])
    with caplog.at_level("INFO", "sonreb"):
        sonreb.train(table, also=["age", "W/C"]).save(tmp_path / "model.json")
        assert "Not taken" not in caplog.text
        sonreb.train(table, also=["Age (days)"])
        assert "Not taken as inputs: w/c" in caplog.text
    model = sonreb.load_model(tmp_path / "model.json")
    assert model.further_inputs == ("age_days", "w/c")
    rows = table.head(3).assign(age_days=[28, None, 1])
    results = model.predict(rows)
    expected_mpa = rows["rn"][0] * 28**0.1 * np.exp(0.5 - rows["w/c"][0])
    assert results["estimate_mpa"][0] == pytest.approx(expected_mpa, abs=0.1)
    assert results["flags"][1:].tolist() == ["missing-reading", "indicative out-of-range"]


def test_a_column_that_is_asked_for_is_not_called_unused(few, tmp_path, cli):
    path, model = tmp_path / "cubes.csv", tmp_path / "model.json"
    others = {"W/C": np.resize([0.4, 0.5, 0.6], len(few)), "Crew": np.resize(list("AB"), len(few))}
    few[["rn"]].assign(fc_cyl_mpa=few["rn"] / others["W/C"] / 2, **others).to_csv(path, index=False)
    assert "Not used: 'Crew'." in cli("train", path, "--also", "w/c", "--out", model).stderr
    assert "Not used: 'Crew'." in cli("predict", path, "--model", model).stderr
    asked = ("--also", "w/c", "--group", "crew", "--models", "mlr", "--jobs", "1")
    assert "Not used" not in cli("compare", path, *asked, "--out", tmp_path / "study").stderr


@pytest.mark.parametrize("column", ["fc_cyl_mpa", "study", "density"])
def test_only_another_column_of_numbers_can_be_a_further_input(few, column):
    with pytest.raises(sonreb.SonrebError, match="no one column of numbers"):
        sonreb.train(few, also=[column])


def test_q_values_train_estimators_of_their_own(few):
    table = few.rename(columns={"rn": "q"})
    model = sonreb.train(table)
    weak = sonreb.train(table[table["in_situ"]].drop(columns="study")).predict(table)
    assert (weak["upper_mpa"] > weak["estimate_mpa"] + 10).all()
    assert set(model.estimators) == {"combined_q", "rebound_q", "upv"}
    assert model.predict(few[["rn"]].assign(vp_m_s=None))["estimate_mpa"].isna().all()


def test_mixes_with_another_material_are_left_out_unless_it_is_an_input(mixes_csv):
    table = pd.read_csv(mixes_csv).iloc[::12].reset_index(drop=True)
    table["Silica fume"] = np.resize([0, 0, 20, 40], len(table))
    table["fc_cyl_mpa"] += table["Silica fume"] / 2
    without, knowing = sonreb.train(table), sonreb.train(table, also=["silica fume"])
    assert without.card["scores"]["mix"]["rows"] == (table["Silica fume"] == 0).sum()
    plain, dosed = (knowing.predict(table.assign(**{"Silica fume": kg})) for kg in (0, 40))
    assert (dosed["estimate_mpa"] - plain["estimate_mpa"]).mean() == pytest.approx(20, abs=8)
    assert (dosed["grade"] != "").any()


def test_a_formula_to_fit_reads_w_c_and_e_as_an_engineer_does(few):
    table = few[["study", "rn"]].assign(**{"w/c": np.resize([0.4, 0.5, 0.6, 0.7], len(few))})
    table["fc_cyl_mpa"] = 4 * np.exp(0.04 * table["rn"]) / table["w/c"]
    kind = "fit:a*e^(b*R)*(w/c)^d"
    equation = sonreb.train(table, kind=kind, also=["w/c"]).card["scores"]["rebound"]["equation"]
    fitted = dict(each.split(" = ") for each in equation.partition("with ")[2].split(", "))
    assert {k: float(v) for k, v in fitted.items()} == pytest.approx(
        {"a": 4, "b": 0.04, "d": -1}, rel=0.01
    )
    with pytest.raises(sonreb.SonrebError, match="takes w/c, which is no input"):
        sonreb.train(table, kind=kind)


def test_compare_scores_a_formula_with_its_carbonation_term(few):
    table = few[["study"]].assign(rn=np.linspace(25, 45, len(few)).round())
    table["carbonation_mm"] = np.resize(["0", "2", "8", ">6"], len(few))
    name = "formula:r_jgj23_pumped"
    table["fc_cube_mpa"] = sonreb.load_model(name).predict(table)["estimate_mpa"]
    assert sonreb.compare(table, models=[name], jobs=1).scores()["rmse_mpa"][name] < 0.05
