"""The wrapper in which Dask holds, weighs and moves the results of our tasks."""

from __future__ import annotations

import pickle
from typing import Any

import cloudpickle
from dask.sizeof import sizeof

from tfidf_c._counts.vocabulary import Vocabulary
from tfidf_c._matches import Matches
from tfidf_c._search import Index, snapshot_of


class Wrapped:
    """Keeps Dask from reading a list or tuple as a task, and arrays aligned for C."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __reduce__(self) -> tuple[Any, ...]:
        # An array that travels apart from its pickle arrives at any offset in a message.
        return _unpickled, (cloudpickle.dumps(self.value),)

    def __sizeof__(self) -> int:
        return _size(self.value)


def unwrapped(value: Any) -> Any:
    return value.value if isinstance(value, Wrapped) else value


def _unpickled(data: bytes) -> Wrapped:
    return Wrapped(pickle.loads(data))


def _size(value: Any) -> int:
    """A model is left looking small: it moves once a worker, so tasks should follow their texts."""
    if isinstance(value, tuple):
        return sum(map(_size, value))
    if isinstance(value, Vocabulary):
        return _size([value.terms.data, value.terms.offsets, value.df, value.totals])
    if isinstance(value, Matches):
        return _size([value.left, value.right, value.score])
    if isinstance(value, Index):
        return snapshot_of(value).nbytes
    return int(sizeof(value))
