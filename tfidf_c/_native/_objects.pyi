from collections.abc import Callable, Iterable
from typing import Any, TypeVar

_Record = TypeVar("_Record", bound=tuple[str | float | list[int] | list[float], ...])

def untracked_list(records: Iterable[_Record], /) -> list[_Record]:
    """List tuples of strings, numbers and new lists of numbers, hidden from the cycle collector."""

def string_sources(
    rows: Iterable[Any],
    first_row: int,
    text_of: Callable[[Any, int], str],
    room_for: Callable[[int], tuple[int, object]],
    /,
) -> tuple[bytearray, object]:
    """Return a ``tfidf_source`` for each row, and what keeps their texts alive.

    ``text_of`` is asked about any row that is not a str. ``room_for`` gives the address of so many
    bytes, and their owner.
    """

def items_at(items: list[Any], places: bytes, /) -> list[Any]:
    """Return a list's items at some places, which are int64."""

def columns_in(vocabulary: dict[Any, Any], address: int, /) -> bytearray:
    """Look up the ``tfidf_strings`` at an address, and return an int32 for each: -1 if absent."""

def capsule_address(capsule: object, name: str, /) -> int: ...
