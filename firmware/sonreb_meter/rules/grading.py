"""Strength classes, and the step between cylinder and cube strength."""

BASES = ("cylinder", "cube")
SYSTEMS = ("en206", "is456")
CUBE_PER_CYLINDER = 1.25

# Characteristic strengths in MPa. EN 206 pairs are looked up: they are not 1.25 apart.
EN206_CYLINDER_MPA = (8, 12, 16, 20, 25, 30, 35, 40, 45, 50, 55, 60, 70, 80, 90, 100)
EN206_CUBE_MPA = (10, 15, 20, 25, 30, 37, 45, 50, 55, 60, 67, 75, 85, 95, 105, 115)
IS456_CUBE_MPA = (10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80)


def factor(basis: str, to: str) -> float:
    """What a strength on `basis` is multiplied by to put it on the basis `to`."""
    if basis == to:
        return 1.0
    return CUBE_PER_CYLINDER if to == "cube" else 1 / CUBE_PER_CYLINDER


def to_tenths(strength_mpa: float) -> int:
    """A strength that is not negative, in tenths of a MPa, rounded half up."""
    return int(strength_mpa * 10 + 0.5)


def shown_basis(model_basis: str, grades: str) -> str:
    """The basis of a result. IS 456 knows only cubes."""
    return "cube" if grades == "is456" else model_basis


def limits_mpa(grades: str, basis: str) -> tuple[int, ...]:
    """The least strength of each class, rising, on a basis that `shown_basis` gave."""
    if grades == "is456":
        return IS456_CUBE_MPA
    return EN206_CUBE_MPA if basis == "cube" else EN206_CYLINDER_MPA


def class_name(grades: str, index: int) -> str:
    """The name of the class at `index` in `limits_mpa`."""
    if grades == "is456":
        return "M%d" % IS456_CUBE_MPA[index]
    return "C%d/%d" % (EN206_CYLINDER_MPA[index], EN206_CUBE_MPA[index])


def grade(characteristic_tenths: int, basis: str, grades: str) -> str:
    """The highest class that a 5% fractile reaches, or "" if it reaches none."""
    reached = 0
    for limit_mpa in limits_mpa(grades, basis):
        if characteristic_tenths < 10 * limit_mpa:
            break
        reached += 1
    return class_name(grades, reached - 1) if reached else ""
