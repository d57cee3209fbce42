"""Records and readings, as the screen shows them."""

from sonreb_meter.board import WIDTH
from sonreb_meter.choices import bars_classes
from sonreb_meter.hints import Row, Values
from sonreb_meter.rules import flags, quality, record, reduction
from sonreb_meter.rules.integers import short_text, tenths_text
from sonreb_meter.rules.record import Record
from sonreb_meter.survey.point import velocity_text
from sonreb_meter.ui import texts
from sonreb_meter.ui.canvas import LARGE, MEDIUM, TEXT, Canvas, fitted

_LABEL_WIDTH = WIDTH - 20  # beside the battery gauge
# These need nothing of the operator at this point, so they wait in the record's details.
_QUIET_FLAGS = (flags.INDICATIVE, flags.CLOCK_UNSET, flags.UPLOADED)


def draw_label(canvas: Canvas, element: str, point: str, state: str, aside: str = "") -> None:
    """The top row. A long element gives way to the point, and `aside` shows only if it fits."""
    point = fitted("/" + point, _LABEL_WIDTH // 2)[0]
    if not state and aside and TEXT.width(element + point + aside) < _LABEL_WIDTH:
        state = aside
    canvas.title(fitted(element, _LABEL_WIDTH - TEXT.width(point + state))[0] + point, state)


def draw_count(canvas: Canvas, row: int, name: str, done: int, needed: int, last: str) -> None:
    """One test's progress and its last value, over two rows."""
    canvas.figure(row, "%d/%d" % (done, needed), MEDIUM)
    canvas.figure(row, last, MEDIUM, 112)
    canvas.text(row + 1, name, 116)


def draw_result(canvas: Canvas, point: Record, settings: Values) -> None:
    """Fill rows 1 to 6."""
    point, units = _as_shown(point, settings), settings["units"]
    figure = texts.strength_text(point.estimate_tenths, units)
    if point.estimate_tenths is None:
        beside = ["", "No estimate", ""]
    else:
        ends = (texts.strength_text(end, units) for end in (point.lower_tenths, point.upper_tenths))
        beside = [texts.setting_text(units) + " " + point.basis, "90% range", "-".join(ends)]
    fits = LARGE.width(figure) + max(map(TEXT.width, beside)) < WIDTH - 2
    canvas.figure(1, figure, LARGE if fits else MEDIUM)
    for row, text in enumerate(beside, 1):
        canvas.right(row, text)
    grade = "Class " + point.grade if point.grade else "No class"
    canvas.pair(4, grade if point.grades else "", _standing(point))
    _draw_readings(canvas, point, units)


def draw_check(canvas: Canvas, shown: Record, state: str, units: str) -> None:
    """An anvil check or a crack, in rows 0 to 6."""
    if shown.kind == record.CRACK:
        canvas.title("Crack depth", state)
        depth = shown.depth_tenths
        figure = "--" if depth is None else texts.length_figure(depth, units)
        canvas.text(4, texts.length_unit(units), canvas.figure(2, figure, LARGE) + 2)
        if depth is None:
            canvas.bar(6, "! times give no depth")
        return
    canvas.title("Anvil check", state)
    nominal, tolerance = (shown.anvil_tenths or 0) // 10, (shown.tolerance_tenths or 0) // 10
    canvas.pair(2, "Allowed", "%d to %d" % (nominal - tolerance, nominal + tolerance))
    canvas.pair(3, "Read", " ".join(map(short_text, shown.impacts_tenths)))
    if reduction.anvil_passed(shown):
        canvas.text(5, "Passed")
    else:
        canvas.bar(5, "! FAILED: points flagged")


def details(shown: Record, settings: Values) -> list[Row]:
    """Every flag and raw reading."""
    shown, units = _as_shown(shown, settings), settings["units"]
    rows = [("! " + texts.flag_text(flag), "") for flag in shown.flags]
    if shown.rn_tenths:
        rows.append(("Q" if shown.scale == "q" else "Rn", tenths_text(shown.rn_tenths)))
    if shown.rule:
        rows.append((shown.rule + " " + shown.edition, texts.DIRECTIONS[shown.direction_deg or 0]))
    rows += _flowed("%g ", shown.impacts_tenths, 6)
    if shown.vp_m_s:
        rows.append(("V", velocity_text(shown.vp_m_s, units)))
    if shown.path_mm:
        rows.append(("Path " + texts.length_text(10 * shown.path_mm, units), shown.arrangement))
    rows += _flowed("%.1f µs  ", shown.transits_tenths, 2)
    if shown.carbonation_tenths is not None:
        rows.append(("Carbonation", texts.length_text(shown.carbonation_tenths, units, 1)))
    rows.append(("Time", texts.time_text(shown.time)))
    named = (("Remark", shown.remark), ("Region", shown.region), ("Model", shown.model))
    rows += [row for row in named if row[1]]
    if shown.supersedes:
        rows.append(("Supersedes", "no. %d" % shown.supersedes))
    return [(text, value, None) for text, value in rows]


def _as_shown(point: Record, settings: Values) -> Record:
    """Under ASTM no class is shown, even of a record that has one."""
    if not bars_classes(settings, point.grades):
        return point
    return point.copy(grades="", flags=[one for one in point.flags if one != flags.BELOW_CLASSES])


def _flowed(form: str, readings_tenths: tuple[int, ...], per_row: int) -> list[tuple[str, str]]:
    """Each row is made at one stroke: MicroPython is slow to make a string."""
    values = tuple([tenths / 10 for tenths in readings_tenths])
    rows = [values[at : at + per_row] for at in range(0, len(values), per_row)]
    return [(form * len(row) % row, "") for row in rows]


def _standing(point: Record) -> str:
    if not point.model:
        return "no model"
    if point.estimate_tenths is None:
        return ""
    if not point.cores:
        return "indicative"
    return "on %d core%s" % (point.cores, "s" * (point.cores > 1))


def _draw_readings(canvas: Canvas, point: Record, units: str) -> None:
    name = "Q" if point.scale == "q" else "Rn"
    surface = "" if point.scale == "q" else quality.rebound_class(point.rn_tenths)
    band = quality.velocity_band(point.vp_m_s, point.bands or quality.DEFAULT_EDITION)
    warnings = [flag for flag in point.flags if flag not in _QUIET_FLAGS]
    mendable = [flag for flag in warnings if flag not in flags.FROM_MODEL]
    if warnings:
        canvas.pair(5, surface and "Rn " + surface, band and "V " + band)
        more = " +%d" % (len(warnings) - 1) if len(warnings) > 1 else ""
        canvas.bar(6, "! " + texts.flag_text((mendable or warnings)[0]) + more)
        return
    if point.rn_tenths:
        canvas.pair(5, "%s %s" % (name, tenths_text(point.rn_tenths)), surface)
    if point.vp_m_s:
        canvas.pair(6, "V " + velocity_text(point.vp_m_s, units), band)
