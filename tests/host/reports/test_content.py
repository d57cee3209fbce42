"""What the two reports say, read from the document that every format renders."""

import math
import re
from dataclasses import fields, is_dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from sonreb import notices
from sonreb.errors import SonrebError
from sonreb.models.loading import load_model
from sonreb.reports import saving
from sonreb.reports.content.method import BANDS, SERIES_RULES
from sonreb.reports.content.report import report
from sonreb.reports.document import Callout, Chart, Heading, Table
from sonreb.reports.laboratory import Laboratory
from sonreb.survey import flag_meanings
from sonreb.survey.job_file import Amendment, Attachment, JobFile
from sonreb.workflows.assessing import assess
from sonreb.workflows.calibrating import calibrate
from sonreb_meter.rules import flags, quality, series
from tests.host.reports.reading import picture
from tests.host.survey.making import anvil, crack, point, store


def survey(count=20, cores=0, **columns):
    """Two points to a member, each stronger than the last. The cores are spread over them."""
    steps = np.linspace(0, 1, count)
    table = pd.DataFrame(
        {
            "element": [f"C{index // 2 + 1}" for index in range(count)],
            "point": [str(index % 2 + 1) for index in range(count)],
            "rn": (34 + 10 * steps).round(1),
            "vp_m_s": (4000 + 400 * steps).round(),
        }
    )
    if cores:
        rows = np.linspace(0, count - 1, cores).round().astype(int)
        table.loc[rows, "fc_cyl_mpa"] = (30 + 12 * steps[rows] + np.cos(rows)).round(1)
    return table.assign(**columns)


def document(table, attachments=(), **options):
    return report(replace(assess(table, **options).result, attachments=attachments), Laboratory())


def said(part):
    """Every word of a part of a document, those in its figures included."""
    if isinstance(part, Figure):
        return " ".join(text.get_text() for text in part.findobj(Text))
    if is_dataclass(part):
        return said([getattr(part, field.name) for field in fields(part)])
    if isinstance(part, list | tuple):
        return " ".join(map(said, part))
    return part if type(part) is str else ""


def section(whole, title):
    """The blocks under the first heading that holds these words."""
    blocks = whole.blocks
    start = next(n for n, b in enumerate(blocks) if isinstance(b, Heading) and title in b.text)
    for end, block in enumerate(blocks[start + 1 :], start + 1):
        if isinstance(block, Heading) and block.level <= blocks[start].level:
            return blocks[start + 1 : end]
    return blocks[start + 1 :]


def rows(whole, title):
    table = next(block for block in section(whole, title) if isinstance(block, Table))
    return [dict(zip((c.title for c in table.columns), row, strict=True)) for row in table.rows]


def number(text):
    return float(text.split()[0].replace(",", ""))


def test_a_survey_without_cores_is_a_table_of_members_and_no_characteristic_strength():
    table = survey(8, notes="", Floor="GF")
    table.loc[5, ["vp_m_s", "rn", "notes"]] = 3200, 27, "corrosion; spalling"
    whole = document(table, specified="M25")
    assert whole.title == "Concrete condition survey"
    assert not re.search("characteristic|lowest class", said(whole), re.IGNORECASE)
    assert "1 of 4 members reads below good" in said(section(whole, "Summary")[0])
    counts = {tile.label: tile.value for tile in section(whole, "Summary")[1].tiles}
    assert (counts["Good quality"], counts["Medium quality"]) == ("7 points", "1 point")
    member = rows(whole, ". Members")[2]
    assert [member[key] for key in ("Member", "Slowest pulse", "Quality")] == [
        "C3",
        "3,200",
        "Medium",
    ]
    assert member["Remarks"] == "corrosion; spalling"
    low, high = map(float, member["Range"].split(" to "))
    assert low < float(member["Indicative strength"]) < high
    assert rows(whole, "look at first")[0]["Member"] == "C3"
    assert rows(whole, "cores should go next")[0]["Point"] == "C3/2"
    variation = 100 * table["vp_m_s"].std() / table["vp_m_s"].mean()
    assert rows(whole, "Uniformity")[0]["Variation"] == f"{variation:.1f}"
    assert [row["Floor"] for row in rows(whole, "Appendix")] == ["GF"] * 8


def test_q_values_are_not_averaged_with_rebound_numbers():
    whole = document(survey(6, rn=[30, 50] * 3, flags=["", flags.Q_HAMMER] * 3))
    assert rows(whole, ". Members")[0]["Rebound number"] == "30.0"
    assert rows(whole, "Uniformity")[1]["Highest"] == "30.0"


def test_a_failed_test_is_never_headed_as_all_good():
    table = survey(6, flags="")
    table.loc[5, ["vp_m_s", "flags"]] = np.nan, flags.NO_SIGNAL
    whole = document(table)
    assert section(whole, "Summary")[0].title == "1 point is open"
    assert rows(whole, "look at first")[0]["Why"].startswith("No pulse came through")


def test_each_region_has_one_verdict_and_all_that_is_open_or_excluded_is_listed():
    walls = survey(cores=4, region="Walls", flags="", excluded="")
    walls.loc[[1, 2], "flags"], walls.loc[3, "excluded"] = flags.TOO_SOFT, "over a duct"
    table = pd.concat([survey(cores=9, region="Columns"), walls], ignore_index=True)
    whole = document(table, specified="C20/25")
    titles = [block.title for block in whole.blocks if isinstance(block, Callout)]
    assert titles == ["Columns, specified C20/25: met", "Walls, specified C20/25: inconclusive"]
    (item,) = rows(whole, "What is open")
    assert (item["Region"], item["Where"]) == ("Walls", "C1/2, C2/1")
    assert "too soft" in item["Why it is open"] and "Core it" in item["How to close it"]
    assert list(rows(whole, "What is excluded")[0].values()) == ["Walls", "C2/2", "over a duct"]
    assert len(rows(whole, "Columns: readings") + rows(whole, "Walls: readings")) == len(table)


def test_the_standards_result_stands_beside_our_own_and_says_what_is_unconfirmed():
    findings = assess(survey(cores=9)).result
    whole, region = report(findings, Laboratory()), findings.regions[0]
    standards, _, own, _ = section(whole, "Verdict")[1].tiles
    assert standards.value == findings.terms.strength(region.result.cylinder_mpa)
    assert own.value == findings.terms.strength(region.own.cylinder_mpa)
    assert "EN 13791, 8.2" in standards.note
    assert region.unconfirmed and all(rule in said(whole) for rule in region.unconfirmed)


def test_a_region_without_cores_gets_no_strength_to_design_with():
    table = pd.concat([survey(cores=4, region="Columns"), survey(region="Slab")], ignore_index=True)
    whole = document(table)
    assert section(whole, "Verdict")[3].tiles[0].value == "None"
    assert {row["Region"] for row in rows(whole, "cores should go next")} == {"Slab"}


@pytest.mark.parametrize(
    ("acceptance", "specified", "basis"),
    [
        ("en13791-9", "C25/30", "Cylinder"),
        ("is456", "M30", "Cube"),
        ("aci318", "4000psi", "Cylinder"),
        ("ntc", "Rck30", "Cube"),
    ],
)
def test_each_core_can_be_worked_on_a_calculator(acceptance, specified, basis):
    loads_kn = np.array([140.0, 150, 165, 155])
    sizes = {"core_diameter_mm": 75, "core_length_mm": [75, 150, 150, 77], "core_load_kn": loads_kn}
    cores = pd.DataFrame({"element": list("abcd"), "fc_mpa": loads_kn / 4.41786, **sizes})
    units = "us" if acceptance == "aci318" else "si"
    whole = document(cores, specified=specified, acceptance=acceptance, units=units)
    for row in (listed := rows(whole, "Cores")):
        area = math.pi * number(row["d"]) ** 2 / 4 / (1 if units == "us" else 1000)
        assert number(row["Crushed"]) == pytest.approx(number(row["Load"]) / area, rel=0.003)
        factors = map(float, re.findall(r"[\d.]+", row["Factors"]))
        assert number(row[basis]) == pytest.approx(
            number(row["Crushed"]) * math.prod(factors), rel=0.001
        )
    found = {row["Condition"]: number(row["Found"]) for row in rows(whole, "Acceptance by")}
    if acceptance != "ntc":
        assert found["Lowest core"] == min(number(row[basis]) for row in listed)


def evaluated(fact, **symbols):
    """A printed equation's value."""
    equation = re.match(r"f = (.*?), where", fact)[1].replace("\N{MINUS SIGN}", "-")
    equation = re.sub(r"ln (\w)", r"log(\1)", re.sub(r"(\d) ([lRQVx])", r"\1 * \2", equation))
    return eval(equation.replace("²", "**2").replace("^", "**"), {"log": math.log, **symbols})


@pytest.mark.parametrize("kind", ["Q hammer", "power law"])
def test_other_site_curves_are_printed_too(kind):
    if kind == "Q hammer":
        whole = document(survey(cores=4, flags=flags.Q_HAMMER))
    else:
        table = survey(cores=12, vp_m_s=4200 + 100 * np.sin(np.arange(20)).round(2))
        whole = document(table, model=calibrate(load_model(), table, form="power-law").result)
    curve = dict(section(whole, "Correlation")[0].pairs)["Site curve"]
    for row in rows(whole, "Appendix"):
        rebound = number(row["Q value" if kind == "Q hammer" else "Rebound number"])
        value = evaluated(curve, R=rebound, Q=rebound, V=number(row["Velocity"]) / 1000)
        assert value == pytest.approx(number(row["Estimate"]), rel=0.003)
    assert ("^" in curve) == (kind == "power law")


@pytest.mark.parametrize("options", [{}, {"units": "us"}, {"specified": "M30"}], ids=str)
@pytest.mark.parametrize("without", [[], ["rn"], ["vp_m_s"]], ids=str)
def test_the_printed_equations_give_the_printed_figures(options, without):
    whole = document(survey(cores=9).drop(columns=without), **options)
    facts = dict(section(whole, "Correlation")[0].pairs)
    points = rows(whole, "Appendix")

    for row in points:
        given = {
            "R": number(row.get("Rebound number", "0")),
            "V": number(row.get("Velocity", "0")) / 1000,
        }
        assert evaluated(facts["Site curve"], **given) == pytest.approx(
            number(row["Estimate"]), rel=0.003
        )
    mean = next(row for row in rows(whole, "EN 13791, 8.2") if row["Step"] == "Mean on the line")
    on_line = [evaluated(facts["Least-squares line"], x=number(row["x"])) for row in points]
    assert np.mean(on_line) == pytest.approx(number(mean["Result"]), rel=0.001)


def test_no_flag_is_printed_by_its_name():
    names = [name for name in flags.TABLE if name != flags.BAD_STRENGTH]
    text = said(document(survey(len(names), cores=3, flags=names), specified="C20/25"))
    assert [name for name in names if "-" in name and name in text] == []
    assert flag_meanings.meaning(flags.TIMES_DIFFER) in text


@pytest.mark.parametrize(
    ("cores", "specified"), [(0, "C25/30"), (4, "27.5MPa"), (4, "C25/30"), (9, "4000psi")]
)
def test_an_american_report_has_no_metric_unit_or_european_class(cores, specified):
    table = survey(cores=cores, carbonation_mm=8, x=np.arange(20) % 2, y=np.arange(20) // 2)
    table["path_mm"], table["transit_us"] = 300, (3e5 / table["vp_m_s"]).round(1)
    whole = document(table.assign(density_kg_m3=2400), specified=specified, units="us", volume="20")
    assert "149.8 lb/ft³" in said(whole)
    assert re.findall(r"kg|MPa|\bmm\b|m/s|\bkN\b|m³|C\d+/\d\d", said(whole)) == []
    first = rows(whole, "Appendix")[0]
    assert number(first["Velocity"]) == pytest.approx(4000 / 0.3048, abs=5) and whole.letter_paper


def test_the_series_rule_and_the_bands_are_named(tmp_path):
    assert SERIES_RULES.keys() == series.EDITIONS.keys() and BANDS.keys() == quality.EDITIONS.keys()
    job = store(tmp_path / "job", [point(rule="is516", edition="2020")])
    text = said(section(document(job, standard="is"), "Instruments and method"))
    assert "without outliers, by the method of IS 516" in text
    assert (
        "up to M25, in m/s: excellent over 4,500; good 3,500 to 4,500; doubtful under 3,500" in text
    )


def test_a_meters_job_brings_its_checks_cracks_corrections_and_redone_points(tmp_path):
    records = [anvil(80), point(), point(supersedes=2), point(point="2"), crack(), anvil(70)]
    job = store(tmp_path / "job", records)
    with JobFile(job) as file:
        file.amend([Amendment("m1", 4, "path_mm", "300", "305", "measured again")])
        file.amend([Amendment("m1", 4, name, "", "5", "") for name in ("x", "notes")])
    whole = document(job, units="us")
    assert [row["Result"] for row in rows(whole, "Anvil checks")] == ["Passed", "Failed"]
    assert number(rows(whole, "Cracks")[0]["Depth"]) == round(99.6 / 25.4, 2)
    (change,) = rows(whole, "Corrections")
    assert [change[key] for key in ("What", "Was", "Now")] == ["Path", "11.81 in", "12.01 in"]
    assert rows(whole, "Records replaced")[0]["Record"] == "2, replaced by 3"
    assert rows(whole, "aw readings")[0]["Impacts"].startswith("34 36 35")


def test_every_detail_is_printed():
    names = "client site report_number revision date operator engineer hammer upv notes conclusions"
    details = {name: f"<{name}>" for name in names.split()} | {"anvil": "before: 80 79 81 80 80"}
    text = said(document(survey(4), details=details))
    assert [name for name in names.split() if f"<{name}>" not in text] == []
    assert "Before 80 79 81 80 80" in text


def captions(whole):
    return [block.caption for block in section(whole, "Maps") if isinstance(block, Chart)]


def test_points_go_on_the_drawing_that_they_name_and_on_no_other():
    plan = Attachment("drawing", "Plan.png", picture(), "Level 2")
    table = survey(
        6, x=np.arange(6) * 50, y=20, drawing=["plan", "PLAN.png", "", "", "roof", "roof"]
    )
    with notices.collecting() as given:
        whole = document(table, [plan])
    assert [len(chart.figure.axes[0].images) for chart in section(whole, "Maps")] == [1, 0, 0]
    assert "Level 2: quality by pulse velocity" in captions(whole)[0]
    assert any("'roof'" in notice.text for notice in given)


@pytest.mark.parametrize("offset", [0, 0.1])
def test_walls_measured_from_their_own_corners_do_not_cover_each_other(offset):
    index = np.arange(18)
    table = survey(
        18,
        element=[f"W{n}" for n in index // 6],
        point=index,
        x=index % 3 + offset * (index // 6),
        y=index % 6 // 3,
    )
    (chart,) = section(document(table), "Maps")
    corners = [mesh.get_coordinates()[0, 0] for mesh in chart.figure.axes[0].collections]
    assert len(corners) == 3 and all(abs(a - b).max() >= 2 for a, b in combinations(corners, 2))


def test_too_many_points_for_pages_are_refused_with_a_way_forward(monkeypatch):
    monkeypatch.setattr(saving, "MOST_PAGED_POINTS", 5)
    findings = assess(survey(6)).result
    with pytest.raises(SonrebError, match="Save it as HTML"):
        saving.report_bytes(findings, ".pdf")
    assert saving.report_bytes(findings, ".html").lstrip().startswith(b"<!doctype html>")


def test_the_working_says_where_the_line_is_held():
    table = survey(cores=9).drop(columns="vp_m_s")
    table.loc[1, "rn"] = 58
    whole = document(table)
    line = dict(section(whole, "Correlation")[0].pairs)["Least-squares line"]
    most = float(re.search(r"more than ([\d.]+) MPa", line)[1])
    on_line = [evaluated(line, x=number(row["x"])) for row in rows(whole, "Appendix")]
    mean = next(row for row in rows(whole, "EN 13791, 8.2") if row["Step"] == "Mean on the line")
    assert max(on_line) > most + 5
    assert np.minimum(on_line, most).mean() == pytest.approx(number(mean["Result"]), abs=0.01)


def test_steps_in_cylinders_say_so_in_a_report_of_cubes():
    for specified, in_cubes in (("M25", True), ("C20/25", False)):
        text = said(section(document(survey(cores=4), specified=specified), "own estimate"))
        assert ("of cylinders until the last step" in text) == in_cubes


def test_a_reading_with_no_weight_is_left_out_of_the_equation():
    table = survey(cores=12)
    table["vp_m_s"] = 4200 - 150 * np.cos(np.arange(20)).round(2)
    table["fc_cyl_mpa"] += 4 * np.cos(np.arange(20))
    curve = dict(section(document(table), "Correlation")[0].pairs)["Site curve"]
    assert re.match(r"f = \(\S+ \+ \S+ ln R\)²", curve)


def test_a_power_law_is_printed_in_the_reports_units_alone():
    table = survey(cores=12, vp_m_s=4200 + 100 * np.sin(np.arange(20)).round(2))
    model = calibrate(load_model(), table, form="power-law").result
    assert not re.search("MPa|km/s", said(document(table, model=model, units="us")))


def test_a_table_of_cores_alone_keeps_their_particulars():
    cores = pd.DataFrame({"element": list("abc"), "fc_cyl_mpa": [30, 31, 32]})
    whole = document(cores.assign(carbonation_mm=12, density_kg_m3=2300, Storey="2nd"))
    remarks = rows(whole, "Cores")[0]["Remarks"]
    assert remarks == "carbonated to 12 mm; Density: 2,300 kg/m³; Storey: 2nd"


def test_a_standard_is_not_credited_with_our_own_estimate():
    regions = {"Columns": 9, "Walls": 4, "Slab": 0}
    table = pd.concat([survey(cores=n, region=r) for r, n in regions.items()], ignore_index=True)
    whole = document(table, specified="C20/25")
    found_by = [row["Found by"] for row in rows(whole, "Verdict")]
    assert found_by == ["Method of EN 13791, 8.2", "sonreb's own estimate", ""]
    cores = dict(section(whole, "Instruments and method")[0].pairs)["Cores"]
    assert "judged" not in cores and "cores of Walls, so" in cores


@pytest.mark.parametrize(
    ("options", "fewest"),
    [({}, 8), ({"volume": "20"}, 3), ({"volume": "90", "acceptance": "en13791-9"}, 6)],
)
def test_the_fewest_cores_are_those_for_the_regions_volume(options, fewest):
    assert f"at least {fewest} points" in said(section(document(survey(), **options), "go next"))


def test_regions_that_get_no_proposed_core_are_counted():
    whole = document(survey(36, region=[f"L{index // 2}" for index in range(36)]))
    assert "leaves 3 regions without a core" in said(section(whole, "go next"))


def test_a_point_with_no_result_is_not_plotted_as_a_strength():
    table = survey(6, flags="")
    table.loc[5, ["rn", "vp_m_s", "flags"]] = np.nan, np.nan, flags.NO_SIGNAL
    chart = next(b for b in section(document(table), ". Members") if isinstance(b, Chart))
    axes = chart.figure.axes[0]
    assert axes.get_legend_handles_labels()[1] == ["90% range", "Estimate", "No result"]
    assert axes.get_xlim()[0] > 5


def test_a_map_counts_the_points_that_it_lacks_and_invents_no_scale():
    whole = document(survey(4, x=[1, 2, 3, None], y=[1, 3, 2, None]))
    assert section(whole, "Maps")[-1].text == "Not mapped, for lack of x or y: 1 point."
    table = survey(4, x=[1, 2, 3, 4], y=1, flags=flags.Q_HAMMER).drop(columns="vp_m_s")
    assert "MPa" not in said(section(document(table), "Maps"))


def test_the_headline_tells_of_excluded_points():
    some = section(document(survey(4, excluded=["wet surface"] * 2 + [""] * 2)), "Summary")[0]
    assert "2 points on 1 member, and leaves out 2 excluded points" in some.text
    every = section(document(survey(4, excluded="wet surface")), "Summary")[0]
    assert every.title == "Every point is excluded"


def test_troubled_members_beyond_the_first_few_are_all_counted():
    table = survey(7, element=list("abcdefg"), vp_m_s=[3400] * 6 + [3600], rn=[40] * 6 + [15])
    assert "1 further member" in said(section(document(table), "look at first"))


def test_the_appendix_has_readings_that_came_as_bare_figures():
    first = rows(document(survey(3, element=list("abc"))), "Appendix")[0]
    assert (first["Velocity"], first["Rebound number"]) == ("4,000", "34.0")
