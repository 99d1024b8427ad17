"""What an ``Index`` calls when it is read from a cloudpickle of 0.1, which holds that code."""

from collections.abc import Callable
from typing import Any


def loads(data: bytes, kind: str, build: Callable[[bytes], Any]) -> Any:
    return build(data)
