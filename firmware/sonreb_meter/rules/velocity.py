"""Pulse velocity and crack depth. Times are tenths of a microsecond, less the probes' zero."""

from sonreb_meter.hints import Sequence
from sonreb_meter.rules.integers import divide, square_root

ARRANGEMENTS = ("direct", "semi-direct", "indirect")
MIN_VP_M_S = 1000
MAX_VP_M_S = 6500
MAX_ZERO_US = 50
AGREEMENT_PERCENT = 5
FAR_FROM_MEDIAN_PERCENT = 15
FEWEST_FOR_MEDIAN = 3


def direct_velocity(path_mm: int, times_tenths: Sequence[int]) -> int | None:
    """Path over mean time, in m/s; None unless there are times and all are positive."""
    if not times_tenths or min(times_tenths) <= 0:
        return None
    return divide(10000 * path_mm * len(times_tenths), sum(times_tenths))


def indirect_velocity(step_mm: int, times_tenths: Sequence[int]) -> int | None:
    """The slope of distance on time, for a receiver at one step, two steps and so on."""
    count, total = len(times_tenths), sum(times_tenths)
    spread = count * sum(time * time for time in times_tenths) - total * total
    weighted = sum((index + 1) * time for index, time in enumerate(times_tenths))
    covariance = count * weighted - total * count * (count + 1) // 2
    return divide(10000 * step_mm * covariance, spread) if covariance > 0 else None


def is_possible(vp_m_s: int | None) -> bool:
    """Whether concrete can have this velocity."""
    return vp_m_s is not None and MIN_VP_M_S <= vp_m_s <= MAX_VP_M_S


def times_agree(times_tenths: Sequence[int]) -> bool:
    """Whether the longest time is within 5% of the shortest."""
    shortest = min(times_tenths)
    return 100 * (max(times_tenths) - shortest) <= AGREEMENT_PERCENT * shortest


def joins_median(vp_m_s: int | None, arrangement: str) -> bool:
    """Whether a velocity is compared with the job's others. One along the surface runs slower."""
    return bool(vp_m_s) and arrangement != "indirect"


def path_in_doubt(vp_m_s: int | None, arrangement: str, median_m_s: int) -> bool:
    """The rule of `check-path`. The median is 0 until FEWEST_FOR_MEDIAN have joined it."""
    if not (vp_m_s and median_m_s and joins_median(vp_m_s, arrangement)):
        return False
    return 100 * abs(vp_m_s - median_m_s) > FAR_FROM_MEDIAN_PERCENT * median_m_s


def crack_depth_tenths(distance_mm: int, near_tenths: int, far_tenths: int) -> int | None:
    """Depth in tenths of a mm, from probes at a distance each side and then at twice that."""
    if not 0 < near_tenths < far_tenths < 2 * near_tenths:
        return None
    near, far = near_tenths * near_tenths, far_tenths * far_tenths
    doubled = square_root(400 * distance_mm * distance_mm * (4 * near - far) // (far - near))
    return (doubled + 1) // 2
