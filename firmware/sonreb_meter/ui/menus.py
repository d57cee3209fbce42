"""The main menu, the settings, and starting a job."""

from sonreb_meter.choices import CHOICES, RANGES, STANDARDS
from sonreb_meter.drafts import HAMMER, UPV
from sonreb_meter.hints import Any, Row
from sonreb_meter.rules import series
from sonreb_meter.survey.survey import CHANGE
from sonreb_meter.ui import checks, places
from sonreb_meter.ui.panel import Panel
from sonreb_meter.ui.points import Review
from sonreb_meter.ui.texts import DIRECTIONS, setting_text, time_text
from sonreb_meter.ui.widgets import Entry, Menu

_METHOD = (
    ("method", "Tests"),
    ("advance", "Next point by"),
    ("standard", "Standard"),
    ("series_rule", "Series"),
    ("edition", "Series edition"),
    ("impacts", "Impacts"),
    ("upv_readings", "Times per point"),
    ("indirect_steps", "Indirect steps"),
    ("bands", "Bands"),
    ("grades", "Classes"),
    ("anvil_rn", "Anvil value"),
    ("anvil_tolerance", "Anvil tolerance"),
)
_SETTINGS = (("units", "Units"), ("beep", "Beep"), ("sleep_s", "Screen off, s"))
_LINE = (("", "Driver"), ("_baud", "Baud"), ("_framing", "Framing"), ("_field", "Field of line"))
_HAMMER = _LINE + (("_scale", "Scale"), ("_dates", "Dates"))
_UPV = _LINE + (("_unit", "Unit"),)


def open_main(panel: Panel) -> None:
    rows: list[Row] = [
        ("Element and point", "", lambda: places.open_menu(panel)),
        ("Review records", "", Review(panel).open),
        ("Anvil, zero, crack", "", lambda: checks.open_menu(panel)),
        ("Method", "", lambda: _open_settings(panel, "Method", _METHOD, [])),
        ("Settings", "", lambda: _open_device(panel)),
        ("New job", "", lambda: _open_new_job(panel)),
    ]
    panel.open(Menu(panel, panel.survey.job, lambda: rows))


def open_choice(panel: Panel, key: str, title: str) -> None:
    """Choose one of a setting's values."""
    survey = panel.survey

    def row(value: Any) -> Row:
        def choose() -> None:
            panel.close()
            survey.change({key: value})

        text = DIRECTIONS[value] if key == "direction_deg" else setting_text(value)
        return text, "now" * (value == survey.point.setup[key]), choose

    values = series.EDITIONS[survey.settings["series_rule"]] if key == "edition" else CHOICES[key]
    panel.open(Menu(panel, title, lambda: [row(value) for value in values]))


def _open_device(panel: Panel) -> None:
    more: list[Row] = [
        ("Hammer line", "", lambda: _open_settings(panel, "Hammer line", _HAMMER, [], HAMMER)),
        ("UPV line", "", lambda: _open_settings(panel, "UPV line", _UPV, [], UPV)),
        ("This meter", "", lambda: _open_about(panel)),
        ("Self-test", "", lambda: panel.open(checks.BeforeSelfTest(panel))),
    ]
    panel.survey.backlog.duties.add(lambda: panel.survey.models.active)  # for "This meter"
    _open_settings(panel, "Settings", _SETTINGS, more)


def _open_settings(panel: Panel, title: str, keys: tuple, more: list[Row], line: str = "") -> None:
    survey = panel.survey

    def row(key: str, name: str) -> Row:
        def ask() -> None:
            if key in RANGES:
                panel.open(Entry(panel, name, "", lambda text: survey.change({key: text}), now))
            else:
                open_choice(panel, key, name)

        now = setting_text(survey.settings[key])
        return name, now, ask

    panel.open(Menu(panel, title, lambda: [row(line + key, name) for key, name in keys] + more))


def _open_new_job(panel: Panel) -> None:
    """Having to choose the standard also guards against a slip of the glove."""

    def row(standard: str) -> Row:
        def start() -> None:
            panel.signal(CHANGE, "%s: check the anvil" % panel.survey.new_job(None, standard))

        impacts = series.MIN_IMPACTS[STANDARDS[standard][0]]
        return setting_text(standard), "%d impacts" % impacts, start

    rows = [row(standard) for standard in CHOICES["standard"]]
    rows += [("", "", None), ("Last anvil check done?", "", None)]
    panel.open(Menu(panel, "New job: standard?", lambda: rows))


def _open_about(panel: Panel) -> None:
    survey = panel.survey
    model, battery = survey.models.active, survey.board.battery_percent()
    facts = (
        ("Job", survey.job),
        ("Records", survey.log.count),
        ("Room for", survey.log.room),
        ("Model", model.NAME if model else "none"),
        ("Cores", model.CORES if model else ""),
        ("Clock", time_text(survey.board.now())),
        ("Battery", "external" if battery is None else "%d%%" % battery),
        ("Unreadable, hammer", panel.intakes[HAMMER].driver.dropped),
        ("Unreadable, UPV", panel.intakes[UPV].driver.dropped),
        ("Id", survey.log.meter),
    )
    panel.open(Menu(panel, "This meter", lambda: [(name, str(it), None) for name, it in facts]))
