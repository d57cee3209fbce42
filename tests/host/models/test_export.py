"""`sonreb export`: the code gives the laptop's estimate, interval and class."""

import dataclasses
import io
import re
import runpy
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import xgboost

import sonreb
from sonreb.models.exporting import export_model
from sonreb.models.inputs import INPUTS
from sonreb_meter.rules import grading

C_MAIN = """
#include <stdio.h>
#include "model.h"
int main(void) {
    float x[WIDTH], ends[2];
    for (;;) {
        for (int i = 0; i < WIDTH; i++) if (scanf("%f", &x[i]) != 1) return 0;
        model_interval(x, ends);
        printf("%f %f %f %d\\n", model_predict(x), ends[0], ends[1], model_strength_class(x));
    }
}
"""
PYTHON_MAIN = """
import model
for line in open("rows.txt"):
    x = [float(word) for word in line.split()]
    print(model.predict(x), *model.interval(x), end=" ")
    print(model.strength_class(x))
"""


@pytest.fixture
def run_export(run_micropython, tmp_path):
    """Estimate, ends and class index from the code exported into `tmp_path`."""

    def run(lang, x):
        np.savetxt(tmp_path / "rows.txt", x, "%.6g")
        if lang != "c":
            return np.loadtxt(io.StringIO(run_micropython(PYTHON_MAIN, cwd=tmp_path)))
        compiler = shutil.which("cc") or pytest.skip("needs a C compiler on PATH")
        (tmp_path / "main.c").write_text(C_MAIN, encoding="utf-8")
        strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", f"-DWIDTH={x.shape[1]}"]
        subprocess.run([compiler, *strict, "main.c", "model.c", "-lm"], cwd=tmp_path, check=True)
        with (tmp_path / "rows.txt").open() as rows:
            printed = subprocess.check_output([tmp_path / "a.out"], stdin=rows, text=True)
        return np.loadtxt(io.StringIO(printed))

    return run


@pytest.mark.parametrize(
    ("name", "estimator", "lang", "optimize", "grades"),
    [
        ("general", "combined", "c", "size", "en206"),
        ("general", "combined", "c", "speed", "is456"),
        ("general", "combined", "micropython", "speed", "en206"),
        ("general", "rebound", "python", "size", "is456"),
        ("general", "upv", "micropython", "size", "en206"),
        ("formula:c_aij", "combined", "c", "size", "en206"),
        ("mix", "mix", "c", "size", "en206"),
    ],
)
def test_exported_code_agrees_with_predict(
    cli, run_export, tmp_path, sample_csv, mixes_csv, name, estimator, lang, optimize, grades
):
    # On and beyond the ends of the ranges, and a velocity in ft/s.
    ranges = sonreb.load_model(name).estimators[estimator].ranges
    (_, rn), (_, vp_m_s) = ranges.get("rn", (0, 60)), ranges.get("vp_m_s", (0, 5000))
    edges = [(8, 5000), (rn, 4000), (rn + 0.1, 4000), (40, vp_m_s), (40, vp_m_s + 1), (38, 13780)]
    edges = pd.DataFrame(edges, columns=["rn", "vp_m_s"])
    rows = pd.read_csv(mixes_csv) if name == "mix" else pd.concat([edges, pd.read_csv(sample_csv)])
    rows = rows[list(INPUTS[estimator])].head(400)
    choices = ["--inputs", estimator, "--optimize", optimize, "--grades", grades]
    printed = cli("export", name, "--lang", lang, *choices, "--out", tmp_path).stdout
    assert all(f"{path.stat().st_size:,} bytes" in printed for path in tmp_path.iterdir())

    got = run_export(lang, rows.to_numpy())
    expected = sonreb.load_model(name).predict(rows, grades)
    strengths_mpa = expected[["estimate_mpa", "lower_mpa", "upper_mpa"]]
    outside = expected["flags"].str.contains("out-of-range|bad-").to_numpy()
    assert np.isnan(got[outside, :3]).all() and (outside.any() or name == "mix")
    np.testing.assert_allclose(got[~outside, :3], strengths_mpa[~outside], atol=0.06)
    classes = [grading.class_name(grades, int(i) - 1) if i else "" for i in got[:, 3]]
    assert classes == list(expected["grade"])


def test_the_header_gives_units_ranges_and_standing(cli, general, tmp_path):
    cli("export", "general", "--lang", "c", "--name", "fc", "--out", tmp_path)
    header = (tmp_path / "fc.h").read_text(encoding="utf-8")
    for expected in (
        "float fc_predict(const float *x)",
        general.id,
        "m/s",
        "gives NaN",
        "indicative",
    ):
        assert expected in header


@pytest.mark.parametrize("lang", ["c", "python"])
def test_names_and_notes_cannot_become_code(cli, general, run_export, tmp_path, lang):
    text = "*/ ??/\n#error out\n\"\"\" '''\rraise SystemExit(1) \\"
    model = dataclasses.replace(general, name=text, card={"note": text, "citation": [text]})
    model.save(tmp_path / "odd.json")
    cli("export", tmp_path / "odd.json", "--lang", lang, "--out", tmp_path)
    x = np.array([[38.0, 4200.0]])
    expected_mpa = general.estimators["combined"].evaluate(x)[0][0]
    assert run_export(lang, x)[0] == pytest.approx(expected_mpa, abs=0.01)


@pytest.mark.parametrize("suffix", [".json", ".ubj"])
def test_xgboosts_own_files_export(cli, tmp_path, suffix):
    x = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32)
    forest = xgboost.XGBRegressor(n_estimators=10).fit(x, x @ [1, 2, 3])
    saved = tmp_path / f"forest{suffix}"
    forest.save_model(saved)
    cli("export", saved, "--lang", "python", "--out", tmp_path)
    predict = runpy.run_path(str(tmp_path / "model.py"))["predict"]
    np.testing.assert_allclose([predict(row) for row in x.tolist()], forest.predict(x), atol=0.005)
    cli("export", saved, "--lang", "python", "--precision", 1e-5, "--out", tmp_path)
    predict = runpy.run_path(str(tmp_path / "model.py"))["predict"]
    np.testing.assert_allclose([predict(row) for row in x.tolist()], forest.predict(x), atol=1e-5)
    assert "Only `sonreb export`" in cli("predict", "--rn", 38, "--model", saved, fails=True).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["formula:c_gasparik", "--inputs", "upv"], "Choose from: combined"),
        (["general", "--precision", "0.1"], "precision was set when it was fitted"),
        (["general", "--name", "../up"], "name"),
        (["absent.ubj"], "Cannot read"),
    ],
)
def test_a_refused_export_writes_nothing(cli, tmp_path, arguments, message):
    result = cli("export", *arguments, "--lang", "c", "--out", tmp_path / "out", fails=True)
    assert message in result.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "name",
    ["general", "mix", "formula:v_lim_kang", "formula:v_elvery_ibrahim", "formula:v_qasrawi"],
)
def test_a_sketchs_example_is_within_the_models_range(name):
    model = sonreb.load_model(name)
    for which, estimator in model.estimators.items():
        sketch = export_model(model, "arduino", inputs=which)["model/examples/Predict/Predict.ino"]
        numbers = re.search(r"x\[INPUT_COUNT\] = \{(.*)\}", sketch.decode())[1].split(",")
        example = pd.DataFrame([[float(x.strip(" f")) for x in numbers]], columns=estimator.inputs)
        [row] = model.predict(example).itertuples()
        assert row.estimate_mpa > 0 and "out-of-range" not in row.flags
