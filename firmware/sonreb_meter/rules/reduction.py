"""From a record's raw readings to its results. The laptop calls this after an amendment."""

from sonreb_meter.hints import Any
from sonreb_meter.rules import angle, flags, quality, series, strength, velocity
from sonreb_meter.rules.record import Record


def reduce_readings(record: Record) -> tuple[int | None, int | None, list[str]]:
    """A point's rebound number in tenths, its velocity in m/s, and its flags without a model's.

    Flags that record what happened on site, such as no-signal, are carried over.
    """
    remade = flags.FROM_READINGS + flags.FROM_MODEL + (flags.DISAGREE,)
    found = [flag for flag in record.flags if flag not in remade]
    rn_tenths = _rebound_number(record, found) if record.impacts_tenths else None
    vp_m_s = _velocity(record, found) if record.transits_tenths else None
    if record.scale != "q":
        band = quality.velocity_band(vp_m_s, record.bands or quality.DEFAULT_EDITION)
        if quality.disagree(band, quality.rebound_class(rn_tenths)):
            found.append(flags.DISAGREE)
    return rn_tenths, vp_m_s, found


def add_results(record: Record, model: Any) -> None:
    """Fill in a point's readings, strength, class and flags from its raw readings."""
    record.rn_tenths, record.vp_m_s, found = reduce_readings(record)
    result = strength.estimate(
        model,
        record.rn_tenths,
        record.vp_m_s,
        record.grades,
        record.arrangement,
        job=record.job,
        region=record.region,
        carbonation_mm=(record.carbonation_tenths or 0) / 10,
        flags=found,
    )
    record.model, record.cores = model.ID, model.CORES
    record.estimate_tenths = result.estimate_tenths
    record.lower_tenths, record.upper_tenths = result.lower_tenths, result.upper_tenths
    record.basis, record.grade = result.basis, result.grade
    record.flags = result.flags + tuple(found)


def net_times(record: Record) -> list[int]:
    """The transit times less the probes' zero."""
    return [time - (record.zero_tenths or 0) for time in record.transits_tenths]


def anvil_passed(check: Record) -> bool:
    """Whether every blow on the anvil lay within the tolerance of the maker's value."""
    nominal, tolerance = check.anvil_tenths or 0, check.tolerance_tenths or 0
    return all(abs(rn - nominal) <= tolerance for rn in check.impacts_tenths)


def _rebound_number(record: Record, found: list[str]) -> int | None:
    impacts = [rn for rn in record.impacts_tenths if series.is_possible(rn)]
    if len(impacts) < len(record.impacts_tenths):
        found.append(flags.IMPOSSIBLE)
    rn_tenths = series.reduce_series(impacts, record.rule or series.DEFAULT_RULE, record.edition)
    if record.scale == "q":
        found.append(flags.Q_HAMMER)
    if rn_tenths is None and flags.TOO_SOFT not in found:
        found.append(flags.VOID)
    if rn_tenths is not None and series.scattered(impacts):
        found.append(flags.SCATTERED)
    if rn_tenths is None or record.scale in ("q", "r-corrected"):
        return rn_tenths
    if record.direction_deg is None:
        found.append(flags.CHECK_DIRECTION)
        return rn_tenths
    if angle.beyond_table(rn_tenths, record.direction_deg):
        found.append(flags.ANGLE_EXTRAPOLATED)
    return angle.to_horizontal(rn_tenths, record.direction_deg)


def _velocity(record: Record, found: list[str]) -> int | None:
    if not record.path_mm:
        if flags.CHECK_PATH not in found:
            found.append(flags.CHECK_PATH)
        return None
    times = net_times(record)
    if record.arrangement == "indirect" and len(times) > 1:
        vp_m_s = velocity.indirect_velocity(record.path_mm, times)
    else:
        vp_m_s = velocity.direct_velocity(record.path_mm, times)
        if not velocity.times_agree(times):
            found.append(flags.TIMES_DIFFER)
    if velocity.is_possible(vp_m_s):
        return vp_m_s
    if flags.IMPOSSIBLE not in found:
        found.append(flags.IMPOSSIBLE)
    found.append(flags.BAD_VELOCITY)  # The rebound number alone would flatter the concrete.
    return None
