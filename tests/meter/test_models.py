"""Which model serves a point, and for how long."""

import pytest

from sonreb_meter.meter import Meter
from sonreb_meter.storage import files
from sonreb_meter.storage.models import MAX_MODELS
from sonreb_meter.ui.panel import WARNING_MS
from tests.campaigns.rigs.launch import site_program
from tests.meter.hands import SERIES, Hands, general_program
from tests.meter.instrument_bytes import hammer_packet

TRYING = files.BUSY + "/trying.txt"


@pytest.fixture
def hands(tmp_path):
    return Hands(tmp_path, job="Quay", advance="auto")


def model_in(hands, region):
    """The model of a point measured there: a site model's id is its region."""
    hands.set(region=region, path_mm=300)
    hands.point()
    return hands.last.model if hands.last.cores else "general"


def test_each_region_has_its_own_model_and_any_other_the_general_one(hands):
    regions = [f"Level {number}" for number in range(8)]
    for region in regions:
        hands.flash(site_program(region, "Quay"))
    hands.power_on()
    assert [model_in(hands, region) for region in regions] == regions
    assert [model_in(hands, other) for other in ("Columns", "", "level  3")] == [
        *("general", "general", "Level 3")
    ]


def test_a_model_replaces_its_own_regions_and_can_be_rolled_back(hands):
    for program in (site_program("A"), site_program("B"), site_program("a")):
        hands.flash(program)
    assert [model_in(hands, region) for region in "AB"] == ["a", "B"]
    hands.meter.survey.models.roll_back()
    assert [model_in(hands, region) for region in "AB"] == ["A", "B"]


def test_a_regions_model_goes_before_the_whole_jobs_and_a_general_one_replaces_both(hands):
    hands.flash(site_program("A"))
    hands.flash(site_program("") + b"ID = 'whole'\n")
    assert [model_in(hands, region) for region in "AB"] == ["A", "whole"]
    hands.flash(general_program())
    assert [model_in(hands, region) for region in "AB"] == ["general"] * 2


def test_one_model_too_many_is_refused_and_the_rest_stay(hands):
    for number in range(MAX_MODELS):
        hands.flash(site_program(f"R{number}"))
    with pytest.raises(ValueError, match="16 models at most"):
        hands.flash(site_program("more"))
    assert model_in(hands, "R0") == "R0"


@pytest.mark.parametrize("measured", [False, True])
@pytest.mark.parametrize(
    "leave",
    [
        lambda hands: hands.set(job="Mill"),
        lambda hands: hands.press("D61"),
        lambda hands: hands.meter.survey.new_job("Mill"),
    ],
    ids=["setting", "keys", "new-job"],
)
def test_a_model_with_no_job_name_ends_with_the_job(hands, leave, measured):
    hands.flash(site_program("A"))
    if measured:
        assert model_in(hands, "A") == "A"
    leave(hands)
    assert model_in(hands, "A") == "general"
    hands.meter.survey.models.roll_back()
    assert model_in(hands, "A") == "general"
    hands.set(job="Quay")
    hands.power_on()
    assert model_in(hands, "A") == "general"


def test_a_named_model_waits_for_its_job(hands):
    hands.flash(site_program("A", "Mill"))
    assert model_in(hands, "A") == "general"
    hands.set(job="mill")
    assert model_in(hands, "A") == "A"


def test_falling_back_from_a_damaged_model_is_said_on_the_screen(hands, tmp_path):
    hands.flash(site_program("A"))
    hands.set(region="A")
    (stored,) = tmp_path.glob("model-*.py")
    stored.write_bytes(stored.read_bytes().replace(b"3, ", b"4, "))
    hands.power_on()
    assert "Bad model: on general" in hands.screen and WARNING_MS in hands.board.beeps
    hands.set(path_mm=300)
    assert "BAD MODEL" in hands.screen  # which outlasts the notice
    assert model_in(hands, "A") == "general"


def test_an_upload_leaves_the_fallback_on_the_screen_until_the_model_is_mended(hands, tmp_path):
    hands.flash(site_program("B"))
    (stored,) = tmp_path.glob("model-*.py")
    stored.write_bytes(stored.read_bytes() + b" ")
    hands.set(hammer="james")
    hands.meter.survey.load_points([[region, "E1", "1", "", ""] for region in "AB"], True, True)
    hands.upload("hammer", hammer_packet(1, SERIES) + hammer_packet(2, SERIES))
    assert "Bad model: on general" in hands.screen
    hands.flash(site_program("B"))
    hands.upload("hammer", hammer_packet(3, SERIES))
    assert hands.last.model == "B" and "Bad model" not in hands.screen


def test_a_power_cut_while_a_model_loads_does_not_drop_it(hands, tmp_path):
    hands.flash(site_program("A"))
    hands.set(region="A")
    left_behind = Meter(hands.board)
    assert any(left_behind.poll() and (tmp_path / TRYING).exists() for _ in range(20))
    hands.power_on()
    assert model_in(hands, "A") == "A"


@pytest.mark.parametrize("after_a_reset", [False, True])
def test_switching_off_and_installing_is_not_taken_for_a_hang(hands, after_a_reset):
    hands.flash(site_program("R1") + b"_filler = 0  # %s\n" % (b"-" * 700) * 20)
    hands.board.hung = after_a_reset
    hands.power_on()
    hands.press("D13 1# D*")
    left_behind, hands.board.hung = hands.meter, True
    hands.power_on()
    assert model_in(hands, "R1") == "R1" and left_behind is not hands.meter


def test_a_damaged_list_of_models_is_said_until_the_region_has_its_model_again(hands, tmp_path):
    hands.flash(site_program("A"))
    hands.set(region="A")
    (tmp_path / "models.json").write_bytes((tmp_path / "models.json").read_bytes() + b" ")
    for _ in range(2):
        hands.power_on()
        assert "Bad model: on general" in hands.screen
        assert "models.json" in files.read_crash(hands.board)["text"]
    hands.flash(site_program("A"))
    assert model_in(hands, "A") == "A" and not hands.meter.survey.models.fallback


def test_a_new_job_is_on_the_general_model_even_if_switched_off_at_once(hands):
    general = hands.meter.survey.models.active.ID
    hands.flash(general_program() + b"ID = 'other'\n")
    hands.board.elapsed_ms = lambda: 50  # too slow a turn for any chore
    hands.press("D61")
    hands.power_on()
    assert (hands.meter.survey.job, hands.meter.survey.models.active.ID) == ("job-2", general)
    hands.meter.requests("model-use", {"file": hands.meter.survey.models.previous_file})
    hands.power_on()
    assert hands.meter.survey.models.active.ID == "other"


def test_a_site_model_outlasts_a_change_of_case_in_its_jobs_name(hands):
    hands.flash(site_program("A"))
    hands.set(job="QUAY")
    assert model_in(hands, "A") == "A"


@pytest.mark.parametrize("turns", range(1, 6))
def test_a_power_cut_in_starting_a_job_leaves_the_old_job_its_model(hands, turns):
    hands.flash(site_program("A"))
    assert model_in(hands, "A") == "A"
    hands.press("D6")
    hands.board.keys.append("1")
    for _ in range(turns):
        hands.meter.poll()
    hands.power_on()
    assert model_in(hands, "A") == ("A" if hands.meter.survey.job == "Quay" else "general")


def test_a_site_model_of_format_1_goes_to_its_region_of_the_open_job(hands, tmp_path):
    hands.flash(site_program("A"))
    (stored,) = tmp_path.glob("model-*.py")
    files.save(hands.board, "models.json", {"active": stored.name, "previous": "general.py"})
    hands.power_on()
    assert [model_in(hands, region) for region in "AB"] == ["A", "general"]
    hands.set(job="Mill")
    assert model_in(hands, "A") == "general"
