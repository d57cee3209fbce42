"""When two names of a job, a region or an element are one name."""


def key(name: str) -> str:
    """The name without its letter case and spacing."""
    return "".join(name.split()).lower()


def differ(one: str, other: str) -> bool:
    """Whether both are given, and name different things."""
    return bool(one and other) and one != other and key(one) != key(other)
