"""Task graphs, built a stage at a time. Dask schedules, moves and retries the tasks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any
from uuid import uuid4

import dask.bag
import dask.base
import dask.threaded
from dask.typing import Key

from tfidf_c._base import threads
from tfidf_c.dask._parcels import Parcel, opened

# Results that one task of a tree combines. More means fewer tasks and copies, but more in memory.
FAN_IN = 8

Call = tuple[Callable[..., Any], Sequence[Key]]  # a function, and the keys of its arguments


class Stage:
    """A lazy list of values, one for each task. It is a Dask collection."""

    # Without a cluster, threads: C releases the GIL, and nothing is then pickled.
    __dask_scheduler__ = staticmethod(dask.threaded.get)
    __dask_optimize__ = staticmethod(dask.bag.core.optimize)

    def __init__(self, graph: dict[Key, Any], keys: Sequence[Key]) -> None:
        self.graph = graph
        self.keys = list(keys)

    @classmethod
    def of_calls(
        cls, name: str, calls: Iterable[Call], *sources: Stage, wrap: bool = True
    ) -> Stage:
        """Make a task of each call. Without ``wrap``, results are fit for a user's collection."""
        name = unique_name(name)
        tasks: dict[Key, Any] = {
            (name, number): (partial(_run, function, wrap), *keys)
            for number, (function, keys) in enumerate(calls)
        }
        graph: dict[Key, Any] = {}
        for source in sources:
            graph |= source.graph
        return cls(graph | tasks, list(tasks))

    @classmethod
    def shared(cls, name: str, value: Any) -> Stage:
        """Hold one value, which goes to each worker that needs it rather than with each task."""
        key = unique_name(name)
        return cls({key: Parcel(value)}, [key])

    def __len__(self) -> int:
        return len(self.keys)

    def map(
        self, name: str, function: Callable[..., Any], *others: Stage, wrap: bool = True
    ) -> Stage:
        """Call a function on each value and the matching ones of ``others``, or their only one."""
        calls = ((function, keys) for keys in self.zip(*others))
        return Stage.of_calls(name, calls, self, *others, wrap=wrap)

    def zip(self, *others: Stage) -> Iterable[Sequence[Key]]:
        columns = (other.keys * len(self) if len(other) == 1 else other.keys for other in others)
        return zip(self.keys, *columns, strict=True)

    def reduce(self, name: str, combine: Callable[..., Any]) -> Stage:
        """Combine neighbours in a tree, so that their order is kept."""
        stage = self
        while len(stage) > 1:
            groups = (stage.keys[at : at + FAN_IN] for at in range(0, len(stage), FAN_IN))
            stage = Stage.of_calls(name, ((combine, keys) for keys in groups), stage)
        return stage

    def compute(self) -> list[Any]:
        return list(map(opened, dask.base.compute(self)[0]))

    def persist(self) -> Stage:
        """Start the tasks, and keep their values where they are made."""
        persisted: Stage = dask.base.persist(self)[0]
        return persisted

    def __dask_graph__(self) -> dict[Key, Any]:
        return self.graph

    def __dask_keys__(self) -> list[Key]:
        return self.keys

    def __dask_tokenize__(self) -> list[Key]:
        return self.keys

    def __dask_postcompute__(self) -> tuple[Any, ...]:
        return list, ()

    def __dask_postpersist__(self) -> tuple[Any, ...]:
        return _persisted, (self.keys,)


def unique_name(name: str) -> str:
    return f"tfidf-{name}-{uuid4().hex}"


def _run(function: Callable[..., Any], wrap: bool, *arguments: Any) -> Any:
    with threads.alone():
        result = function(*map(opened, arguments))
    return Parcel(result) if wrap else result


def _persisted(graph: Any, keys: list[Key], rename: object = None) -> Stage:
    return Stage(dict(graph), keys)
