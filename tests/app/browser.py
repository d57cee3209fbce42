"""The app's main paths in Chromium: `make test-app`."""

import io
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

from sonreb.formats.reading import read_table
from sonreb.survey.job import read_job
from sonreb.workflows import jobs
from tests.app import driving
from tests.app.driving import follow, go_to, press, settle, type_keys
from tests.app.sheets import survey_sheet
from tests.host.install.test_install import plug_in as plug_in

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with driving.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Any fault of a script, or any request that leaves this computer, fails the test."""
    faults = []
    with browser.new_context(viewport=driving.WINDOW) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("dialog", lambda dialog: dialog.accept())
        context.on(
            "request",
            lambda r: (
                re.match(r"(blob:)?http://127\.0\.0\.1:|data:", r.url) or faults.append(r.url)
            ),
        )
        context.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        yield context.new_page()
    assert faults == []


@pytest.fixture
def job(tmp_path):
    path = tmp_path / "tower.sonreb"
    jobs.add_tables(path, survey_sheet(tmp_path / "survey.csv"))
    return path


def assert_gives_the_commands_figures(page, cli, job, folder):
    settle(page)
    printed = cli("assess", job, "--out", folder / "command.html").stdout
    [region] = pd.read_csv(io.StringIO(printed)).itertuples()
    strength = f"{region.characteristic_mpa:.1f} MPa"
    expect(page.locator(".tiles strong").first).to_have_text(strength)
    expect(page.locator(".callout h2")).to_contain_text(f": {region.verdict}")
    first_page = PdfReader(driving.saved(page, "Save as PDF", folder)).pages[0].extract_text()
    assert strength in first_page and f": {region.verdict}" in first_page
    return region


def test_a_spreadsheet_job_from_nothing_to_a_pdf(page, cli, tmp_path):
    sheet = survey_sheet(tmp_path / "site.csv", extra="Columns,C9,1,soft,\n")
    with driving.started(tmp_path) as (address, _):
        page.goto(address)
        press(page, "Start the job")
        expect(page.get_by_label("Name")).to_have_attribute("aria-invalid", "true")
        driving.start_job(page, "Tower", specified="C16/20")
        driving.add_sheet(page, sheet)

        page.locator(".to-do").get_by_role("link", name="C9/1").click()
        page.get_by_text("Exclude it", exact=True).click()
        page.get_by_label("Reason to exclude it").fill("Struck on render")
        page.keyboard.press("Enter")
        follow(page, "Plan cores")

        press(page, "Propose points")
        weakest = page.locator("#proposal tbody td").first.inner_text()
        press(page, "Cannot be drilled")
        expect(page.locator("#proposal")).not_to_contain_text(weakest)
        press(page, "Put these on the drilling list")
        driving.enter_results(page, [33, 41, 36, 38, 35, 39, 37, 34])
        expect(page.locator(".range.now")).to_be_visible()
        page.wait_for_function("() => document.querySelector('img.plot').naturalWidth > 0")

        follow(page, "Go to the report")
        job = tmp_path / "Documents" / "sonreb" / "Tower.sonreb"
        region = assert_gives_the_commands_figures(page, cli, job, tmp_path)
        assert (region.cores, region.unresolved, region.verdict) == (8, 0, "met")
        assert driving.saved(page, "Save as Word", tmp_path).read_bytes().startswith(b"PK")
        follow(page, "Preview of the report")
        expect(page.frame_locator("iframe").get_by_text("C16/20: met")).to_be_visible()


def test_a_simulated_meter_job_from_nothing_to_a_pdf(page, cli, tmp_path):
    job = tmp_path / "deck.sonreb"
    with driving.started(tmp_path, job) as (address, _):
        page.goto(address)
        page.get_by_role("link", name="From the meter").click()
        press(page, "Use the simulator")
        press(page, "B path")
        page.keyboard.type("300#")
        page.get_by_text("Send readings of your own").click()
        page.get_by_label("Impacts, from").fill("38 " * 12)
        page.get_by_label("Transit times").fill("75 75")
        press(page, "Send")
        expect(page.locator("#newest tbody tr")).to_contain_text([re.compile(r"38\.0\s*4,000")])
        for count in range(2, 7):
            press(page, "Measure an example point")
            expect(page.locator("#newest tbody tr")).to_have_count(count)
            settle(page)

        go_to(page, "Cores")
        page.get_by_label("How many").fill("4")
        press(page, "Propose points")
        press(page, "Put these on the drilling list")
        driving.enter_results(page, [14, 33, 22, 26])
        go_to(page, "Verdict and report")
        page.get_by_label("Specified strength").fill("C30/37")
        page.keyboard.press("Enter")
        assert assert_gives_the_commands_figures(page, cli, job, tmp_path).cores == 4

        go_to(page, "Meter")
        press(page, "Send the site models")
        expect(page.locator("#state")).to_contain_text("From 4 cores")
        press(page, "Erase what is logged")
        expect(page.locator("#toasts")).to_contain_text("Erased 6 records")
    assert len(read_table(job)) == 6


def test_rows_are_typed_and_pasted_with_the_keyboard_alone(page, tmp_path):
    job = tmp_path / "typed.sonreb"
    with driving.started(tmp_path, job) as (address, _):
        page.goto(address)
        page.get_by_role("link", name="Type or paste").press("Enter")
        expect(page.get_by_label("Element")).to_be_focused()
        type_keys(page, "B1\t1\t35\t\t75\t300\n36\n3x\n")
        expect(page.get_by_role("alert")).to_contain_text("not “3x”")
        type_keys(page, "\n")
        settle(page)
        page.keyboard.press("Control+a")
        type_keys(page, "37\n")
        expect(page.locator("#newest tbody tr")).to_have_count(3)

        page.context.grant_permissions(["clipboard-write"])
        page.evaluate("navigator.clipboard.writeText('B2\\t1\\t40\\nB2\\t2\\t41\\n')")
        page.get_by_label("Element").focus()
        with page.expect_navigation():
            page.keyboard.press("Control+v")
        with page.expect_navigation():
            page.get_by_role("button", name="Add 2 rows").press("Enter")
    table = read_table(job)
    assert (table["element"] + "/" + table["point"]).tolist() == [
        "B1/1",
        "B1/2",
        "B1/3",
        "B2/1",
        "B2/2",
    ]
    assert table["rn"].tolist() == [35, 36, 37, 40, 41]


def test_a_titles_q_hammer_is_changed_only_by_its_own_answer(page, tmp_path):
    job, sheet = tmp_path / "q.sonreb", tmp_path / "site.csv"
    with driving.started(tmp_path, job) as (address, _):
        for point, scales in enumerate([[], ["ignore"], ["ignore", "hammer_scale"]]):
            sheet.write_text(f"Instrument: SilverSchmidt\n\nPoint,Rebound\n{point},50\n")
            page.goto(address)
            go_to(page, "Readings")
            driving.drop(page, sheet)
            for name in scales:
                page.get_by_label("What hammer_scale is").select_option(name)
                settle(page)
            page.get_by_label("What Rebound is").select_option("rn_corrected")
            settle(page)
            with page.expect_navigation():
                press(page, "to the job")
    assert read_table(job)["flags"].tolist() == ["q-hammer", "", "q-hammer"]


def test_a_second_tab_a_reload_and_a_kill_lose_nothing(page, job, tmp_path):
    with driving.started(tmp_path, job) as (address, process):
        other = page.context.new_page()
        for tab in (page, other):
            tab.goto(address)
            go_to(tab, "Review")
            tab.get_by_role("link", name="C1/1").click()
            tab.get_by_text("Correct it", exact=True).click()
        page.get_by_label("Rebound number").fill("41")
        page.get_by_label("Reason for the correction").fill("Misread")
        other.get_by_label("Velocity").fill("4321")
        other.get_by_label("Reason for the correction").fill("Mistyped")
        press(other, "Save the correction")
        expect(page.get_by_label("Velocity")).to_have_value("4321")
        page.reload()
        press(page, "Save the correction")
        expect(other.get_by_label("Rebound number")).to_have_value("41")

        page.get_by_label("Remark", exact=True).fill("Damp")
        expect(other.get_by_label("Remark", exact=True)).to_have_value("Damp")
        process.kill()
        expect(page.get_by_text("sonreb is not running")).to_be_visible()
    changes = [(each.field, each.new) for each in read_job(job).amendments]
    assert changes == [("vp_m_s", "4321"), ("rn", "41"), ("notes", "Damp")]


def test_points_go_onto_a_drawing_by_mouse_and_by_keyboard(page, job, tmp_path):
    Image.new("RGB", (2000, 1000), "white").save(plan := tmp_path / "plan.png")
    with driving.started(tmp_path, job) as (address, process):
        page.goto(address)
        go_to(page, "Review")
        follow(page, "Drawings")
        page.locator("input[type=file]").set_input_files(plan)
        box = page.locator("#sheet image").bounding_box()
        page.mouse.click(box["x"] + box["width"] / 4, box["y"] + box["height"] / 4)
        for key in ("ArrowRight", "Enter"):
            page.locator("#sheet").press(key)
        expect(page.locator(".mark")).to_have_count(2)
        press(page, "Quit")
        assert process.wait(60) == 0
    placed = read_table(job)[["x", "y"]].head(2).to_numpy().ravel()
    assert placed == pytest.approx([500, 250, 1020, 500], abs=4)


def test_a_stock_board_gets_its_firmware_and_shows_its_display(page, plug_in, tmp_path_factory):
    with plug_in() as port, driving.started(tmp_path_factory.mktemp("home")) as (address, _):
        page.goto(address)
        go_to(page, "Meter")
        page.get_by_label("Board's port").fill(port)
        press(page, "Install the firmware")
        expect(page.locator("#toasts")).to_contain_text("The firmware is installed")
        page.get_by_text("Place", exact=True).click()
        page.get_by_label("Element").fill("K7")
        page.keyboard.press("Enter")
        expect(page.locator("pre.display")).to_contain_text("K7/1")


def test_the_launcher_opens_the_app_that_is_already_running(page, job, tmp_path):
    reading, writing = os.pipe()
    own = driving.environment(tmp_path) | {"BROWSER": "echo"}
    command = [sys.executable, "-c", "from sonreb.app.launcher import main; main()"]
    with open(reading) as opened, subprocess.Popen(command, env=own, stdout=writing) as first:
        try:
            address = opened.readline().strip()
            subprocess.run([*command, job], env=own, stdout=writing, check=True, timeout=60)
            again = opened.readline().strip()
            assert again.startswith(address.partition("?")[0])
            page.goto(again)
            expect(page.locator(".top strong")).to_have_text("tower")
            press(page, "Quit")
            assert first.wait(60) == 0
        finally:
            first.kill()
            os.close(writing)


def test_the_desktop_icon_starts_the_launcher_with_no_terminal(page, tmp_path, monkeypatch):
    (home := tmp_path / "Ana Lima").mkdir()
    (home / "sonreb-app").touch(0o755)  # for a checkout that was not installed
    monkeypatch.setenv("PATH", str(home), prepend=os.pathsep)
    with driving.started(home) as (address, _):
        page.goto(address)
        press(page, "Put sonreb on the desktop")
        expect(page.locator("#toasts")).to_contain_text("now on your desktop")
    entry = (home / "Desktop" / "sonreb.desktop").read_text()
    program = Path(shlex.split(re.search("Exec=(.*)", entry)[1])[0])
    assert program.name == "sonreb-app" and program.exists() and "Terminal=false" in entry
