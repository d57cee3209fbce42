"""Applies a model to a point's readings: strength, interval, class, and when to give none.

The laptop calls `choose` and `cautions` too, so both hold a result back for the same reasons.
"""

import struct

from sonreb_meter.hints import Any, Container, Sequence
from sonreb_meter.rules import flags as flag
from sonreb_meter.rules import grading, names

MODEL_FORMAT = 1
MAX_STRENGTH_MPA = 200
MAX_CARBONATION_MM = 5

# A test vector: rn in tenths and velocity in m/s (0 if unused), then three results in tenths.
VECTOR = "<5H"


class Strength:
    """A point's result. The strengths are tenths of a MPa on `basis`, or None."""

    def __init__(
        self, tenths: Sequence[int | None], basis: str, grade: str, flags: Sequence[str]
    ) -> None:
        self.estimate_tenths, self.lower_tenths, self.upper_tenths = tenths
        self.basis = basis
        self.grade = grade
        self.flags = tuple(flags)


def estimate(
    model: Any,
    rn_tenths: int | None,
    vp_m_s: int | None,
    grades: str = "en206",
    arrangement: str = "direct",
    *,
    job: str = "",
    region: str = "",
    carbonation_mm: float | None = None,
    flags: Container[str] = (),
) -> Strength:
    """The result of a model module for readings that came with `flags`. `grades` may be ""."""
    basis = grading.shown_basis(model.BASIS, grades)
    name = choose(model.RANGES, rn_tenths is not None, vp_m_s is not None, flags)
    if not name:
        return Strength((None, None, None), basis, "", why_no_estimate(flags))
    readings = _readings(name, rn_tenths or 0, vp_m_s or 0)
    weakening = carbonation_factor(getattr(model, "CARBONATION_PER_MM", 0), carbonation_mm)
    strengths_mpa = [mpa * weakening for mpa in _run(model, name, readings)]
    scale = grading.factor(model.BASIS, basis)
    tenths = [grading.to_tenths(mpa * scale) for mpa in strengths_mpa]
    below = above = False
    checked = readings + [grading.to_tenths(strengths_mpa[0])]
    for value, (least, most) in zip(checked, model.RANGES[name]):
        below = below or value < least
        above = above or value > most
    calibration = (model.CORES, model.JOB, model.REGION, model.ARRANGEMENT)
    place, carbonated = (job, region, arrangement), (carbonation_mm or 0) > MAX_CARBONATION_MM
    added, classed = cautions(calibration, name, place, carbonated, below, above)
    grade = grading.grade(tenths[1], basis, grades) if classed and grades else ""
    if classed and grades and not grade:
        added.append(flag.BELOW_CLASSES)
    return Strength(tenths, basis, grade, added)


def carbonation_factor(per_mm: float, depth_mm: float | None) -> float:
    """JGJ/T 23's term: the depth counts to the nearest 0.5 mm, and up to 6 mm."""
    return 10 ** (-per_mm * int(2 * min(depth_mm or 0, 6) + 0.5) / 2)


def choose(estimators: Container[str], has_rn: bool, has_vp: bool, flags: Container[str]) -> str:
    """The estimator for the readings at hand, or "".

    Where one test failed, the other reading alone would flatter the concrete.
    """
    if _failed(flags):
        return ""
    scale = "_q" if flag.Q_HAMMER in flags else ""
    if has_rn and has_vp and "combined" + scale in estimators:
        return "combined" + scale
    if has_rn and "rebound" + scale in estimators:
        return "rebound" + scale
    return "upv" if has_vp and "upv" in estimators else ""


def why_no_estimate(flags: Container[str]) -> list[str]:
    """The flag for a point without an estimator, unless its own flags already explain."""
    return [] if _failed(flags) or flag.Q_HAMMER in flags else [flag.MISSING_READING]


def cautions(
    calibration: tuple[int, str, str, str],
    estimator: str,
    place: tuple[str, str, str],
    carbonated: bool,
    below: bool,
    above: bool,
) -> tuple[list[str], bool]:
    """An estimate's flags, and whether it may have a class.

    `calibration` is the model's (cores, job, region, arrangement), `place` the point's
    (job, region, arrangement). A blank job or region, on either side, is no mismatch.
    """
    cores, own_job, own_region, own_arrangement = calibration
    job, region, arrangement = place
    flags = []
    if below or above:
        flags.append(flag.OUT_OF_RANGE)
    if below:
        flags.append(flag.BELOW_RANGE)
    if names.differ(job, own_job):
        flags.append(flag.OTHER_JOB)
    if names.differ(region, own_region):
        flags.append(flag.OTHER_REGION)
    uses_pulse = not estimator.startswith("rebound")
    if uses_pulse and own_arrangement and own_arrangement != (arrangement or "direct"):
        flags.append(flag.OTHER_ARRANGEMENT)
    classed = not flags
    if carbonated and estimator not in ("upv", "mix"):
        flags.append(flag.CARBONATED)
        classed = classed and cores > 0
    return (flags if cores else [flag.INDICATIVE] + flags), classed


def check(model: Any) -> None:
    """Raise ValueError unless this firmware can run the module and it gives its test vectors."""
    found = getattr(model, "FORMAT", None)
    if found != MODEL_FORMAT:
        raise ValueError("model format %s, but this firmware reads %d" % (found, MODEL_FORMAT))
    try:
        texts = (model.ID, model.NAME, model.JOB, model.REGION, model.ARRANGEMENT)
        sound = all(isinstance(text, str) for text in texts) and model.BASIS in grading.BASES
        if not (sound and model.CORES >= 0 and model.RANGES):
            raise ValueError("the model's description is damaged")
        for name in model.RANGES:
            _check_vectors(model, name)
    except (AttributeError, LookupError, TypeError, ArithmeticError, NameError) as error:
        raise ValueError("the model does not run: %r" % error)


def _check_vectors(model: Any, name: str) -> None:
    vectors = model.VECTORS[name]
    size = struct.calcsize(VECTOR)
    if not vectors or len(vectors) % size:
        raise ValueError("the model lacks test vectors for " + name)
    for offset in range(0, len(vectors), size):
        vector = struct.unpack_from(VECTOR, vectors, offset)
        results_mpa = _run(model, name, _readings(name, vector[0], vector[1]))
        for index in range(3):
            if abs(grading.to_tenths(results_mpa[index]) - vector[2 + index]) > 1:
                raise ValueError("the model fails a test vector for " + name)


def _failed(flags: Container[str]) -> bool:
    return any(failure in flags for failure in flag.FAILURES)


def _readings(name: str, rn_tenths: int, vp_m_s: int) -> list[int]:
    if name.startswith("combined"):
        return [rn_tenths, vp_m_s]
    return [vp_m_s if name == "upv" else rn_tenths]


def _run(model: Any, name: str, readings: list[int]) -> list[float]:
    """Estimate, lower and upper end in MPa, held between 0 and the most that is shown."""
    inputs = [float(reading) for reading in readings]
    if name != "upv":
        inputs[0] /= 10
    return [min(mpa, MAX_STRENGTH_MPA) if mpa > 0 else 0 for mpa in getattr(model, name)(inputs)]
