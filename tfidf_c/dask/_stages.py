"""Task graphs, built a stage at a time. Dask schedules, moves and retries the tasks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any
from uuid import uuid4

import dask.base
import dask.threaded
from dask._task_spec import TaskRef, convert_legacy_graph, cull, fuse_linear_task_spec
from dask.core import flatten
from dask.typing import Key

from tfidf_c._base import threads
from tfidf_c.dask._wrapping import Wrapped, unwrapped

# Results that one task of a tree combines. More means fewer tasks and copies, but more in memory.
FAN_IN = 8

Call = tuple[Callable[..., Any], Sequence[Key]]  # a function, and the keys of its arguments


def fuse_chains(graph: Any, keys: Any, **_: Any) -> dict[Key, Any]:
    """Make one task of each chain, so that a partition is used where it is read.

    Bag's optimiser does this too, but it rebuilds every task, which breaks those of a shuffle.
    """
    keys = list(flatten(keys))
    return dict(fuse_linear_task_spec(cull(convert_legacy_graph(graph), keys), keys))


class Stage:
    """A lazy list of values, one for each task. It is a Dask collection."""

    # Without a cluster, threads: C releases the GIL, and nothing is then pickled.
    __dask_scheduler__ = staticmethod(dask.threaded.get)
    __dask_optimize__ = staticmethod(fuse_chains)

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
    def shared(cls, name: str, *values: Any) -> Stage:
        """Hold values, which go to each worker that needs them rather than with each task."""
        graph: dict[Key, Any] = {unique_name(name): Wrapped(value) for value in values}
        return cls(graph, list(graph))

    @classmethod
    def of(cls, collection: Any) -> Stage:
        """Return the partitions or blocks of a Dask collection."""
        return cls(dict(collection.__dask_graph__()), list(flatten(collection.__dask_keys__())))

    def __len__(self) -> int:
        return len(self.keys)

    def map(
        self, name: str, function: Callable[..., Any], *others: Stage, wrap: bool = True
    ) -> Stage:
        """Call a function on each value and the matching ones of ``others``, or their only one."""
        calls = ((function, keys) for keys in self.zip(*others))
        return Stage.of_calls(name, calls, self, *others, wrap=wrap)

    def map_with(
        self,
        name: str,
        function: Callable[..., Any],
        values: Iterable[Any],
        *others: Stage,
        wrap: bool = True,
    ) -> Stage:
        """Do as ``map``, with the matching one of the client's ``values`` as the first argument."""
        given = zip(values, self.zip(*others), strict=True)
        calls = ((partial(function, value), keys) for value, keys in given)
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
        return list(map(unwrapped, dask.base.compute(self)[0]))

    def persist(self) -> Stage:
        """Start the tasks, and keep their values where they are made."""
        persisted: Stage = dask.base.persist(self)[0]
        return persisted

    def optimised(self, optimise: Callable[..., Any] = fuse_chains) -> Stage:
        """Optimise the graph now. It keeps its futures, or the cluster would forget their data."""
        futures = {key: task for key, task in self.graph.items() if isinstance(task, TaskRef)}
        return Stage(optimise(self.graph, self.keys) | futures, self.keys)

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
        result = function(*map(unwrapped, arguments))
    return Wrapped(result) if wrap else result


def _persisted(graph: Any, keys: list[Key], rename: object = None) -> Stage:
    return Stage(dict(graph), keys)
