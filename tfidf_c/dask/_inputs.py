"""Users' Bags and Series, read together as one stage of partitions."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import dask.bag.core
from dask.bag.core import Bag, reify

from tfidf_c.dask._stages import Stage

# The names of Dask's tasks after which the order of rows depends on timing, or on the plan.
_SHUFFLE = re.compile(
    "(shuffle-barrier|groupby-barrier|(disk|task|simple)shuffle|broadcastjoin|blockwisemerge"
    "|sample)-[0-9a-f]{32}"
)

SHUFFLED = (
    "texts has been through a shuffle (such as merge, drop_duplicates, sort_values, set_index or "
    "sample), after which Dask may order the rows otherwise in each computation, so their places "
    "cannot be matched to the table's: pass ids, such as ids=table['id'], or persist it first"
)


class Partitions(NamedTuple):
    """``stage`` has a tuple for each partition: its texts, then its part of each other column."""

    stage: Stage
    shuffled: bool

    def read(
        self, name: str, function: Callable[..., Any], *others: Stage, wrap: bool = True
    ) -> Stage:
        """Call a function with each partition's columns, then the values of ``others``."""
        call, numbers = partial(_naming_partition, function), range(len(self.stage))
        return self.stage.map_with(name, call, numbers, *others, wrap=wrap)


def partitions(texts: Any, *, table: bool = False, **beside: Any) -> Partitions:
    """Read the texts and the columns beside them through one graph, so that rows stay together.

    ``table`` lets the texts be a DataFrame. A column that is None is None in each partition.
    """
    given = {"texts": texts} | {name: each for name, each in beside.items() if each is not None}
    for name, collection in given.items():
        _check(name, collection, table=name == "metadata" or (table and name == "texts"))
        _check_alike(name, collection.npartitions, texts.npartitions)
    bags = any(isinstance(each, Bag) for each in given.values())
    columns, shuffles = (_of_bags if bags else _of_table)(*given.values())
    for name, own in zip(given, shuffles, strict=True):
        if own != shuffles[0]:
            raise ValueError(
                f"{name} and texts do not come through the same shuffles, so their rows would not "
                "be in one order: take both as columns of one DataFrame, or persist it first"
            )
    row = partial(_in_step, ["texts", *beside], list(given))
    return Partitions(columns.map_with("rows", row, range(len(columns))), bool(shuffles[0]))


def is_table(collection: Any, kind: str) -> bool:
    frames = sys.modules.get("dask.dataframe")  # slow to import, and a Bag does not need it
    return frames is not None and isinstance(collection, getattr(frames, kind))


def _check(name: str, collection: Any, table: bool) -> None:
    if is_table(collection, "DataFrame"):
        if not table:
            raise TypeError(f"{name} is a DataFrame: pass one column, such as table[{name[:-1]!r}]")
    elif not isinstance(collection, Bag) and not is_table(collection, "Series"):
        kind = f"{type(collection).__module__}.{type(collection).__name__}"
        raise TypeError(
            f"{name} must be a Dask Bag or Series, not {kind.removeprefix('builtins.')}: "
            "make one with dask.bag.from_sequence or dask.dataframe.from_pandas"
        )


def _check_alike(name: str, found: int, wanted: int) -> None:
    if found != wanted:
        raise ValueError(
            f"{name} has {found} partitions and texts has {wanted}: take both from one Bag or "
            "DataFrame"
        )


def _of_table(*columns: Any) -> tuple[Stage, list[set[str]]]:
    """Return the partitions of some Series, and the shuffles that each has been through."""
    from dask.dataframe.dask_expr._expr import optimize_blockwise_fusion

    options = {"meta": (None, object), "enforce_metadata": False, "align_dataframes": False}
    together = columns[0].map_partitions(as_tuple, *columns[1:], **options).expr
    # The optimiser may give each column a shuffle of its own. The plan as written shares them.
    for plan in _optimised(together), together.lower_completely():
        shuffles = [_shuffles(Stage.of(column)) for column in plan.dependencies()]
        if all(each == shuffles[0] for each in shuffles):
            break
    return Stage.of(optimize_blockwise_fusion(plan)), shuffles


def _of_bags(*columns: Any) -> tuple[Stage, list[set[str]]]:
    """Do the same where at least one is a Bag."""
    stages = [
        Stage.of(each if isinstance(each, Bag) else _optimised(each.expr)) for each in columns
    ]
    shuffles = list(map(_shuffles, stages))
    if not any(shuffles) and all(isinstance(each, Bag) for each in columns):
        # This lets rows flow through the steps one by one. What Bags share is still read once.
        graph = {key: task for stage in stages for key, task in stage.graph.items()}
        whole = Stage(graph, [key for stage in stages for key in stage.keys])
        graph = whole.optimised(dask.bag.core.optimize).graph
        stages = [Stage(graph, stage.keys) for stage in stages]
    # A Bag's partition may be an iterator, which cannot be moved or read twice.
    first, *others = (stage.map("read", reify) for stage in stages)
    return first.map("columns", as_tuple, *others), shuffles


def _optimised(expression: Any) -> Any:
    """Plan as Dask does, but without the step that joins the partitions of narrow reads."""
    return expression.simplify().lower_completely().simplify()


def _shuffles(stage: Stage) -> set[str]:
    names = {key[0] if isinstance(key, tuple) else key for key in stage.graph}
    return {name for name in names if isinstance(name, str) and _SHUFFLE.fullmatch(name)}


def as_tuple(*columns: Any) -> tuple[Any, ...]:
    return columns


def _in_step(names: list[str], given: list[str], number: int, columns: Any) -> tuple[Any, ...]:
    by_name = dict(zip(given, columns, strict=True))
    for name, column in by_name.items():
        if len(column) != len(columns[0]):
            raise ValueError(
                f"in partition {number}, there are {len(columns[0]):,} texts, but {name} for "
                f"{len(column):,}"
            )
    return tuple(map(by_name.get, names))


def _naming_partition(
    function: Callable[..., Any], number: int, columns: tuple[Any, ...], *others: Any
) -> Any:
    try:
        return function(*columns, *others)
    except (TypeError, ValueError) as error:
        if type(error) not in (TypeError, ValueError):
            raise
        raise type(error)(f"in partition {number}, {error}") from error
