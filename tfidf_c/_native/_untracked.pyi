from collections.abc import Iterable
from typing import TypeVar

_Record = TypeVar("_Record", bound=tuple[str | float, ...])

def untracked_list(records: Iterable[_Record], /) -> list[_Record]: ...
