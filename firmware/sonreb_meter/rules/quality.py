"""Quality bands for pulse velocity and rebound number. They are not strength classes."""

DEFAULT_EDITION = "is13311"

# Each band with its least velocity in m/s, from the top. Both of its limits belong to "good".
EDITIONS = {
    "is13311": ((4510, "excellent"), (3500, "good"), (3000, "medium"), (0, "doubtful")),
    "is516-2018": ((4410, "excellent"), (3750, "good"), (3000, "doubtful"), (0, "poor")),
    "is516-to-m25": ((4510, "excellent"), (3500, "good"), (0, "doubtful")),
    "is516-above-m25": ((4510, "excellent"), (3750, "good"), (0, "doubtful")),
}
REBOUND_CLASSES = ((401, "very good"), (300, "good"), (200, "fair"), (0, "poor"))

_RANKS = {"excellent": 3, "very good": 3, "good": 2, "medium": 1, "fair": 1}


def velocity_band(vp_m_s: int | None, edition: str = DEFAULT_EDITION) -> str:
    """The band of a velocity, first rounded to 0.01 km/s as the tables are; "" without one."""
    return "" if vp_m_s is None else _band((vp_m_s + 5) // 10 * 10, EDITIONS[edition])


def rebound_class(rn_tenths: int | None) -> str:
    """The textbook surface class of an R value; "" without one."""
    return "" if rn_tenths is None else _band(rn_tenths, REBOUND_CLASSES)


def disagree(band: str, surface: str) -> bool:
    """Whether a velocity band and a rebound class are two or more steps apart."""
    return bool(band and surface) and abs(_RANKS.get(band, 0) - _RANKS.get(surface, 0)) >= 2


def _band(value: int, bands: tuple[tuple[int, str], ...]) -> str:
    for least, name in bands:
        if value >= least:
            return name
    return ""
