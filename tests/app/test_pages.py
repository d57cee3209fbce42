"""The app's server, asked as its own pages ask it. tests/app/browser.py has the browser."""

import html
import io
import re
import time
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import pytest
from PIL import Image

from sonreb.app.desk import Desk
from sonreb.app.server import create_app
from sonreb.formats.reading import read_table
from sonreb.sim.simulator import Simulator
from sonreb.survey.job import read_job
from sonreb.workflows import desktop, jobs
from sonreb.workflows.assessing import assess
from sonreb_meter.rules.record import ANVIL, Record
from tests.app.sheets import survey_sheet
from tests.host.survey import making
from tests.meter.instrument_bytes import hammer_packet

PAGES = (
    *("start/", "start/browse", "job/", "readings/", "review/", "review/photographs", "drawing/"),
    *("cores/", "cores/drilling_list", "verdict/", "verdict/report", "meter/"),
)
MARKUP = "<b onclick=x>\"'{{7*7}}"


class User:
    def __init__(self, folder):
        (folder / "scratch").mkdir()
        self.desk = Desk(folder / "scratch", port=4321)
        self.client = create_app(self.desk).test_client()
        self.folder, self.job = folder, folder / "tower.sonreb"

    def ask(self, address, /, method="GET", form=None, headers=(), **arguments):
        parts = urlsplit(address)
        query = {"key": self.desk.key, "job": str(self.job), **dict(parse_qsl(parts.query))}
        return self.client.open(
            "/" + parts.path.lstrip("/"),
            f"http://{self.desk.host}",
            method=method,
            query_string=query | arguments,
            data=form,
            headers=dict(headers),
        )

    def see(self, address, /, **arguments):
        reply = self.ask(address, **arguments)
        assert reply.status_code == 200, reply.text
        return html.unescape(re.sub(r"\s+", " ", re.sub(r"<[^>]*>", " ", reply.text)))

    def post(self, address, form, arguments, status):
        reply = self.ask(address, "POST", form, {"Accept": "application/json"}, **arguments)
        assert reply.status_code == status, reply.text
        return reply.json

    def do(self, address, form=None, /, **arguments):
        return self.post(address, form, arguments, 200)["go"]

    def refused(self, address, form=None, /, **arguments):
        reply = self.post(address, form, arguments, 422)
        return reply["field"], reply["error"]

    def drop(self, content, name, role="survey"):
        return self.do("dropped/receive", {"file": (io.BytesIO(content), name)}, role=role)

    def confirm(self, preview, **answers):
        self.do(preview.replace("/dropped/", "/dropped/add"), **answers)

    def points(self):
        return [each.point for region in assess(self.job).result.regions for each in region.points]

    def cores(self):
        return [each for region in assess(self.job).result.regions for each in region.cores]


@pytest.fixture
def user(tmp_path, monkeypatch):
    monkeypatch.setattr(desktop, "state_folder", lambda: tmp_path / "state")
    monkeypatch.setattr(desktop, "jobs_folder", lambda: tmp_path / "jobs")
    user = User(tmp_path)
    jobs.set_details(user.job, {"standard": "en"}, create=True)
    yield user
    user.desk.meter.disconnect()


@pytest.fixture
def surveyed(user):
    jobs.add_tables(user.job, survey_sheet(user.folder / "survey.csv"))
    return user


def picture(name="plan.png"):
    content = io.BytesIO()
    Image.new("RGB", (400, 200), "white").save(content, "PNG")
    return {"file": (io.BytesIO(content.getvalue()), name)}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    "wrong",
    [
        {"key": ""},
        {"key": "é"},
        {"headers": {"Host": "localhost:4321"}},
        {"headers": {"Host": "example.test:4321"}},
        {"headers": {"Origin": "http://127.0.0.1:4322"}},
        {"headers": {"Origin": "null"}},
    ],
)
def test_only_its_own_address_with_the_key_is_answered(user, wrong):
    for address in ("", "review/", "static/page.js", "start/pulse", "nowhere"):
        assert user.ask(address, **wrong).status_code == 403
    assert user.ask("job/details", "POST", {"client": "x"}, **wrong).status_code == 403
    assert "client" not in read_job(user.job).details


def test_looking_changes_nothing(user):
    assert user.ask("start/leave").status_code == 404
    assert not user.desk.quit.is_set()


def test_every_page_shows_with_no_data_and_with_the_demo(user):
    demo = dict(parse_qsl(urlsplit(user.do("job/demo")).query))["job"]
    for page in PAGES:
        user.see(page)
        user.see(page, job=demo)
    findings = assess(demo).result
    strength = findings.terms.strength(findings.regions[0].characteristic_mpa)
    assert f"For checking the structure {strength}" in user.see("verdict/", job=demo)
    assert "Demo building" in user.see("start/")
    assert user.ask("cores/plot", job=demo).mimetype == "image/svg+xml"


def test_a_new_job_never_takes_the_place_of_another(user):
    form = {"name": "tower", "folder": user.folder, "standard": "is", "units": "", "specified": ""}
    form["folder"] = str(form["folder"])
    assert user.refused("job/create", form)[0] == "name"
    assert user.refused("job/create", form | {"name": "a/b"})[0] == "name"
    assert user.refused("job/create", form | {"name": "b", "specified": "good"})[0] == "specified"
    user.do("job/create", form | {"name": "b", "specified": "M25"})
    assert read_job(user.folder / "b.sonreb").settings == {"standard": "is"}
    assert read_job(user.job).settings == {"standard": "en"}


def test_a_file_that_is_no_job_is_said_so(user):
    reply = user.ask("job/resume", job=str(survey_sheet(user.folder / "sheet.csv")))
    assert reply.status_code == 422 and "is not a job file" in reply.text


def test_an_unclear_column_waits_for_its_answer(user):
    preview = user.drop(b"Member,Point,Rebound,Strength\nC1,1,38,31\nC1,2,36,\n", "site.csv")
    assert "First say what the marked column is" in user.see(preview)
    assert "Strength" in user.refused(preview.replace("/dropped/", "/dropped/add"))[1]
    user.confirm(preview, **{"name:Strength": "fc_cube_mpa", "unit:Strength": "MPa"})
    assert [(each.core.given_as, each.core.strength_mpa) for each in user.cores()] == [("cube", 31)]


def form_of(user, preview):
    """Every answer that the page of columns shows."""
    selects = re.findall(r'(?s)<select name="(.*?)"(.*?)</select>', user.ask(preview).text)
    chosen = r'<option (?:value="([^"]*)" selected>|selected>([^<]*))'
    return {html.unescape(name): "".join(re.search(chosen, x).groups("")) for name, x in selects}


def nine(stem):
    return f"Point,{','.join(f'{stem}{n}' for n in range(1, 10))}\n1,54{',50' * 8}\n"


SILVER = "Instrument: SilverSchmidt\n\nPoint,Rebound,Path,Time (us)\n1,50,30,75\n"
TIMES = "Point,Path (mm),T1 (us),T2 (us)\n1,300,75,76\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SILVER, {"rn": 50, "vp_m_s": 4000, "flags": "q-hammer"}),
        (f"SilverSchmidt\n\n{nine('R')}", {"flags": "q-hammer"}),
        (nine("Q"), {"flags": "q-hammer"}),
        ("Point,Q\n1,50\n", {"rn": 50, "flags": "q-hammer"}),
        ("Direction: up\n\nPoint,Rebound\n1,40\n", {"rn": 36.1}),
        ("Path length (cm): 30\n\nPoint,Transit time\n1,75\n", {"vp_m_s": 4000}),
        ("Point,Indirect velocity (km/s)\n1,4\n", {"vp_m_s": 4000, "arrangement": "indirect"}),
        ("Point,V1,V2,Age\n1,4.0,4.02,28\n", {"vp_m_s": 4010}),
        (TIMES, {"transit_us": "75 76"}),
    ],
)
def test_a_page_of_columns_left_as_it_is_gives_what_the_command_does(user, cli, text, expected):
    preview = user.drop(text.encode(), "site.csv")
    user.confirm(preview, **form_of(user, preview))
    (sheet := user.folder / "site.csv").write_text(text)
    jobs.set_details(other := user.folder / "other.sonreb", {"standard": "en"}, create=True)
    cli("add", other, sheet)
    table = read_table(user.job)
    pd.testing.assert_frame_equal(table, read_table(other))
    assert table.iloc[0][list(expected)].to_dict() == expected


@pytest.mark.parametrize("whole_form", [False, True])
@pytest.mark.parametrize(
    ("text", "change", "expected"),
    [
        (SILVER, {"name:Rebound": "rn_corrected"}, {"rn": 50, "flags": "q-hammer"}),
        (SILVER, {"name:Path": "ignore", "name:Time (us)": "ignore"}, {"flags": "q-hammer"}),
        (SILVER, {"name:hammer_scale": "ignore"}, {"rn": 50, "vp_m_s": 4000, "flags": ""}),
        (SILVER, {"name:hammer_scale": "ignore", "name:Rebound": "ignore"}, {"vp_m_s": 4000}),
        (SILVER, {"name:Path": "path_mm", "unit:Path": "in"}, {"path_mm": 762}),
        ("Point,Q\n1,50\n", {"name:Q": "rn"}, {"rn": 50, "flags": ""}),
        ("Direction: up\n\nPoint,R\n1,40\n", {"name:Direction": "ignore"}, {"rn": 40}),
        (
            "Point,Rebound (upward)\n1,40\n",
            {"name:Direction named in the header": "direction_deg"},
            {"rn": 36.1},
        ),
        (
            "Point,Rebound (upward)\n1,40\n",
            {
                "name:Direction named in the header": "direction_deg",
                "name:Rebound (upward)": "rn_corrected",
            },
            {"rn": 40},
        ),
        (
            "Point,V1 (m/s),V2 (ft/s)\n1,7000,7000\n",
            {"name:V1 (m/s)": "vp_m_s", "unit:V1 (m/s)": "ft/s"},
            {"vp_m_s": 2134},
        ),
        (
            "Point,R,Core cylinder strength (MPa),Core cube strength (MPa)\n1,40,4,35\n",
            {
                "name:Core cylinder strength (MPa)": "fc_cyl_mpa",
                "unit:Core cylinder strength (MPa)": "ksi",
            },
            {"fc_cube_mpa": 35},
        ),
    ],
)
def test_an_answer_changes_only_what_it_is_about(user, text, change, expected, whole_form):
    preview = user.drop(text.encode(), "site.csv")
    user.confirm(preview, **(form_of(user, preview) if whole_form else {}) | change)
    assert read_table(user.job).iloc[0][list(expected)].to_dict() == expected


def test_readings_that_are_said_to_be_no_q_values_are_not_warned_of(user, caplog):
    user.confirm(user.drop(SILVER.encode(), "site.csv"), **{"name:hammer_scale": "ignore"})
    assert "Q values" not in caplog.text


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Type L hammer\n\nPoint,Rebound\n1,40\n", "low-energy"),
        ("Hammer tests on the soffit\n\nPoint,Rebound\n1,40\n", "direction of the blows"),
        ("In kg/cm2\n\nPoint,Rebound,Core strength\n1,40,70\n", "names no unit"),
    ],
)
def test_a_page_of_columns_left_as_it_is_settles_no_question(user, text, question):
    preview = user.drop(text.encode(), "site.csv")
    add = preview.replace("/dropped/", "/dropped/add")
    assert question in user.refused(add, **form_of(user, preview))[1]


def test_an_unreadable_file_is_named_without_our_folder(user):
    text = user.see(user.drop(b"PK\x03\x04 broken", "site.xlsx"))
    assert "site.xlsx" in text and "scratch" not in text


def test_an_instruments_upload_becomes_points(user):
    packets = b"".join(hammer_packet(number, [38] * 10) for number in (1, 2))
    preview = user.drop(packets, "hammer.bin")
    assert "Add an instrument's tests" in user.see(preview)
    user.do(preview.replace("/instrument?", "/add_tests?"), {"line": "hammer", "element": "B2"})
    assert [(point.place, point.rn) for point in user.points()] == [("B2/1", 38), ("B2/2", 38)]


def test_typed_rows_are_read_in_the_jobs_units(user):
    user.do("job/details", {"units": "us"})
    row = {"element": "W1", "point": "1", "impacts": "38", "transit_us": "76,2", "path_mm": "12"}
    assert user.refused("readings/add_row", row | {"path_mm": ""})[0] == "path_mm"
    assert user.refused("readings/add_row", row | {"impacts": "38 4O"})[0] == "impacts"
    assert "ft/s" in user.refused("readings/add_row", row | {"vp_m_s": "4"})[1]
    user.do("readings/add_row", row)
    assert user.refused("readings/add_row", row)[0] == "point"
    assert [(point.rn, round(point.vp_m_s)) for point in user.points()] == [(38, 4000)]


@pytest.mark.parametrize("headings", ["", "Member\tPoint\tRebound\r\n"])
def test_pasted_rows_need_no_headings(user, headings):
    text = f"{headings}C1\t1\t38\r\nC1\t2\t36,5\r\n"
    user.confirm(user.do("readings/paste", {"text": text, "column": "element"}))
    assert [(point.place, point.rn) for point in user.points()] == [("C1/1", 38), ("C1/2", 36.5)]


@pytest.mark.parametrize("element", ["V1", "R1", "Column"])
def test_a_pasted_row_is_not_taken_for_headings(user, element):
    text = f"{element}\t1\t38\n{element}\t2\t36\n"
    user.confirm(user.do("readings/paste", {"text": text, "column": "element"}))
    assert [(each.element, each.rn) for each in user.points()] == [(element, 38), (element, 36)]


def test_pasted_headings_may_number_the_impacts(user):
    numbered = "\t".join(map(str, range(1, 10)))
    text = f"Element\tPoint\t{numbered}\nC1\t1" + "\t38" * 9
    assert "has 1 row" in user.see(user.do("readings/paste", {"text": text}))


def test_pasted_rows_may_mix_means_and_series(user):
    text = f"C1\t1\t\t\t75\t300\nC1\t2\t{'38 ' * 9}\nC1\t3\t36\n"
    user.confirm(user.do("readings/paste", {"text": text, "column": "element"}))
    assert [point.rn for point in user.points()] == [None, 38, 36]


def test_a_comma_marks_thousands_or_decimals_and_is_never_guessed(user):
    user.do("readings/add_row", {"element": "W1", "point": "1", "vp_m_s": "4,200"})
    assert user.points()[0].vp_m_s == 4200
    assert "1.2 or 1200" in user.refused("verdict/set_region", {"volume_m3": "1,200"})[1]
    user.do("job/details", {"units": "us"})
    user.do("cores/add", {"id": user.points()[0].id})
    result = {"strength": "4,000", "given_as": "cylinder", "reason": ""}
    user.do("cores/enter", result, id=user.cores()[0].core.id)
    assert user.cores()[0].core.strength_mpa == pytest.approx(27.58, abs=0.01)


def test_a_typed_series_is_never_reduced_by_another_standards_rule(user):
    row = {"element": "W1", "point": "1", "impacts": "38 " * 8}
    field, message = user.refused("readings/add_row", row)
    assert field == "impacts" and "need 9 impacts, not 8" in message
    user.do("readings/add_row", row | {"impacts": "38 " * 9})
    assert user.points()[0].series_rule == "en12504"


def test_a_warning_gives_a_typed_point_no_row_number(user, caplog):
    user.do("readings/add_row", {"element": "W1", "point": "1", "impacts": "20 35 50 " * 3})
    assert "The point (element 'W1', point '1'): its 9 impacts" in caplog.text


def test_a_row_typed_again_is_never_dropped_in_silence(user):
    row = {"element": "W1", "point": "1", "impacts": "38"}
    user.do("readings/add_row", row)
    user.do("review/correct", {"element": "W2", "reason": "Wrong wall"}, id=user.points()[0].id)
    assert "typed before" in user.refused("readings/add_row", row)[1]
    user.do("readings/add_row", row | {"notes": "North face"})
    assert [point.place for point in user.points()] == ["W2/1", "W1/1"]


def test_a_point_is_not_given_anothers_name(surveyed):
    first, second, *_ = surveyed.points()
    change = {"point": first.point, "reason": "Misread"}
    assert "Two points would be" in surveyed.refused("review/correct", change, id=second.id)[1]


def test_one_points_reading_is_not_given_to_its_whole_element(surveyed):
    change = {"rn": "45", "scope": "element", "reason": "Misread"}
    assert surveyed.refused("review/correct", change, id=surveyed.points()[0].id)[0] == "rn"
    assert not read_job(surveyed.job).amendments


def test_a_point_keeps_its_own_exclusion_when_its_element_goes_and_comes_back(surveyed):
    first, second, *_ = surveyed.points()
    own, whole = "Plaster not removed", {"reason": "Wrong member", "scope": "element"}
    surveyed.do("review/exclude", {"reason": own}, id=first.id)
    surveyed.do("review/exclude", whole, id=second.id)
    assert [each.excluded for each in surveyed.points()[:5]] == [own, *["Wrong member"] * 3, ""]
    surveyed.do("review/exclude", whole, id=second.id, back="1")
    assert [each.excluded for each in surveyed.points()[:4]] == [own, "", "", ""]


def test_points_are_sorted_filtered_and_saved_for_excel(surveyed):
    points = surveyed.points()
    hardest = max(points, key=lambda point: point.rn)
    assert f"Standing {hardest.place} " in surveyed.see("review/", sort="rn", down="1")
    assert re.findall(r"C\d/\d", surveyed.see("review/", find="c2/")) == [
        f"C2/{number}" for number in range(1, 5)
    ]
    table = pd.read_excel(io.BytesIO(surveyed.ask("review/table").data), engine="openpyxl")
    assert table["rn"].tolist() == [point.rn for point in points]


def test_a_correction_needs_its_reason_and_can_cover_an_element(surveyed):
    first = surveyed.points()[0].id
    change = {"direction_deg": "90", "scope": "element", "reason": ""}
    assert surveyed.refused("review/correct", change, id=first)[0] == "reason"
    surveyed.do("review/correct", change | {"reason": "Soffit"}, id=first)
    assert [point.direction_deg for point in surveyed.points()[:5]] == [90] * 4 + [None]
    surveyed.do("review/exclude", {"reason": "Honeycombed patch"}, id=first)
    assert "Excluded: Honeycombed patch" in surveyed.see("review/", point=first)
    surveyed.do("review/exclude", {"reason": "Wrong point"}, id=first, back="1")
    assert not surveyed.points()[0].excluded


def test_a_wrong_sheet_is_excluded_whole(surveyed):
    surveyed.do("readings/add_row", {"element": "W1", "point": "1", "impacts": "38"})
    surveyed.do("readings/exclude_source", {"reason": "Another building"}, source="survey.csv")
    assert [point.place for point in surveyed.points() if not point.excluded] == ["W1/1"]


def test_a_failed_anvil_check_can_be_excluded(user):
    failed = Record(kind=ANVIL, impacts_tenths=(700,) * 5, anvil_tenths=800, tolerance_tenths=20)
    making.store(user.job, [making.point(), failed])
    assert "To do: 1 open" in user.see("review/") and "Failed" in user.see("job/")
    user.do("review/exclude", {"reason": "Another hammer's anvil"}, id="m1:2")
    assert "Nothing is open" in user.see("review/")


def test_a_click_gives_a_point_the_drawings_pixels(surveyed):
    first, second, *_ = surveyed.points()
    assert surveyed.refused("drawing/add", {"file": (io.BytesIO(b"x"), "a.png")})[0] == "file"
    surveyed.do("drawing/add", picture())
    drawing = re.search(r"drawing=(\d+)", surveyed.ask("drawing/").text)[1]
    onward = surveyed.do(
        "drawing/place", {"across": 0.25, "down": 0.9}, id=first.id, drawing=drawing
    )
    placed = surveyed.points()[0]
    assert (placed.x, placed.y, placed.drawing) == (100, 180, "plan.png")
    assert f"Click where {second.place} is" in surveyed.see(onward)


def test_a_cores_first_result_needs_no_reason_and_a_change_does(surveyed):
    surveyed.do("cores/add", {"id": [point.id for point in surveyed.points()[:2]]})
    first, second = surveyed.cores()
    result = {"core_diameter_mm": "100", "core_length_mm": "200", "strength": "31,5", "reason": ""}
    assert (
        surveyed.refused("cores/enter", result | {"strength": "x"}, id=first.core.id)[0]
        == "strength"
    )
    field, message = surveyed.refused("cores/enter", {"strength": "31"}, id=first.core.id)
    assert field == "strength" and "Give the core's size" in message
    surveyed.do("cores/enter", result, id=first.core.id)
    assert surveyed.cores()[0].cylinder_mpa == 31.5
    change = {"given_as": "cube", "reason": ""}
    assert surveyed.refused("cores/enter", change, id=first.core.id)[0] == "reason"
    surveyed.do("cores/enter", change | {"reason": "See the certificate"}, id=first.core.id)
    assert (surveyed.cores()[0].core.given_as, surveyed.cores()[0].core.strength_mpa) == (
        "cube",
        31.5,
    )
    surveyed.do("cores/cannot_drill", id=second.point.id)
    assert surveyed.cores()[1].core.excluded and not surveyed.points()[1].drillable


@pytest.mark.parametrize("units", ["si", "us"])
def test_the_laboratorys_sheet_comes_back_onto_the_list(surveyed, units):
    surveyed.do("job/details", {"units": units})
    surveyed.do("cores/add", {"id": [point.id for point in surveyed.points()[:3]]})
    sheet = pd.read_excel(io.BytesIO(surveyed.ask("cores/sheet").data), engine="openpyxl")
    figures = {"si": (101.6, 203.2, 27.58), "us": (4, 8, 4000)}[units]
    sheet[list(sheet.filter(regex="^(core_|fc_)"))] = figures
    surveyed.confirm(surveyed.drop(sheet.to_csv(index=False).encode(), "lab.csv", "cores"))
    assert [each.cylinder_mpa for each in surveyed.cores()] == pytest.approx([27.58] * 3, abs=0.01)


def test_users_text_stays_text(user):
    quoted = '"' + MARKUP.replace('"', '""') + '"'
    sheet = f"region,element,point,rn,notes,{quoted}\n{quoted},{quoted},1,38,{quoted},{quoted}\n"
    preview = user.drop(sheet.encode(), "site.csv")
    user.confirm(preview)
    user.do("job/details", dict.fromkeys(("client", "site", "notes", "conclusions"), MARKUP))
    [point] = user.points()
    user.do("review/add_photographs", picture() | {"caption": MARKUP}, id=point.id)
    user.do("drawing/add", picture())
    user.do("cores/add", {"id": point.id})
    for page in (*PAGES, preview, "verdict/preview"):
        assert "<b onclick" not in user.ask(page, point=point.id, find=MARKUP).text, page
    assert user.see("review/", point=point.id).count(MARKUP) >= 4


def test_a_commands_change_is_seen_at_once(surveyed, cli):
    before = surveyed.ask("start/pulse").json["state"]
    assert "Excluded:" not in surveyed.see("review/", point=surveyed.points()[0].id)
    cli("amend", surveyed.job, "--id", surveyed.points()[0].id, "--exclude", "--reason", "Spalled")
    assert surveyed.ask("start/pulse").json["state"] != before
    assert "Excluded: Spalled" in surveyed.see("review/", point=surveyed.points()[0].id)


def test_a_meter_is_logged_only_when_asked_and_through_a_power_cut(user, cli):
    def measure(simulator):
        simulator.send("hammer", b"38\r\n" * 12)

    with Simulator(user.folder / "flash") as simulator:
        cli("meter", "set", "method=rebound", "advance=auto", "--port", simulator.laptop)
        measure(simulator)
        user.do("meter/connect", {"port": simulator.laptop})
        assert "Log “job-1”: 1 record" in user.see("meter/")
        assert not read_job(user.job).entries
        user.do("meter/log", {"name": "job-1"})
        simulator.stop()
        eventually(lambda: "The meter does not answer" in user.see("readings/"))
        simulator.start()
        measure(simulator)
        eventually(lambda: len(read_job(user.job).entries) == 2)
        eventually(lambda: "The meter does not answer" not in user.see("readings/"))
        assert user.refused("meter/settings", {"path_mm": "3"})[0] == "path_mm"
        user.do("meter/points", {"file": (io.BytesIO(b"element,point\nK7,1\n"), "list.csv")})
        user.do("meter/erase")
        assert user.desk.meter.sight.info["records"] == 0
        assert user.desk.meter.sight.info["settings"]["element"] == "K7"
    assert len(read_table(user.job)) == 2
