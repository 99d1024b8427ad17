"""Checks on users' arguments. Each returns the value in its plain Python type.

Plain types are named before their abstract class, which is slow to ask.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any, TypeVar

T = TypeVar("T")


def one_of(name: str, value: T, choices: Collection[T]) -> T:
    if not (value is None or isinstance(value, str)) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool) and getattr(value, "dtype", None) != "bool":
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def whole_number(name: str, value: object, least: int = 0, most: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, Integral)):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    _within(name, int(value), least, most)
    return int(value)


def number(name: str, value: object, least: float = -math.inf, most: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, (int, float, Real)):
        raise TypeError(f"{name} must be a number, not {value!r}")
    _within(name, value if isinstance(value, int) else float(value), least, most)
    return float(value)


def strings(name: str, value: Any) -> list[str]:
    if isinstance(value, str | bytes) or not isinstance(value, (list, tuple, Iterable)):
        raise TypeError(f"{name} must be a list of str, not {value!r:.200}")
    items = list(value)
    for item in items:
        if not isinstance(item, str):
            raise TypeError(f"{name} must hold only str, not {item!r:.200}")
    return items


def progress(value: object) -> None:
    if value is not None and not callable(value):
        raise TypeError(f"progress must be a function of (done, total), not {value!r}")


def instance(name: str, value: object, *kinds: type) -> None:
    if not isinstance(value, kinds):
        expected = " or ".join(f"{kind.__name__}(...)" for kind in kinds)
        raise TypeError(f"{name} must be {expected}, not {value!r}")


def _within(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        bounds = f"at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        raise ValueError(f"{name} must be {bounds}, not {value!r}")
