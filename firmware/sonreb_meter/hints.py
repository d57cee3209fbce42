"""The names that annotations use. MicroPython has no `typing`, and evaluates no annotation."""

import sys

ON_CPYTHON = sys.implementation.name == "cpython"
TYPE_CHECKING = False
if TYPE_CHECKING or ON_CPYTHON:
    from collections.abc import Callable, Container, Generator, Iterator, Sequence
    from typing import Any, NoReturn

    Values = dict[str, Any]  # settings, or a place, by the keys of choices.DEFAULTS
    Parts = tuple[bytes, bytes]  # what a short log entry leaves out
    Row = tuple[str, str, Callable[[], Any] | None]  # a menu's text, value and action
else:
    Any = Callable = Container = Generator = Iterator = NoReturn = Sequence = object
    Parts = Row = Values = object
