"""Users' Bags and Series, as stages of partitions."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

from dask.bag.core import Bag, reify

from tfidf_c.dask._stages import Stage


def partitions(texts: Any, **beside: Any) -> list[Stage]:
    """Return the partitions of the texts, then of each collection that has a value for each."""
    given = {"texts": texts} | {name: each for name, each in beside.items() if each is not None}
    for name, collection in given.items():
        _check(name, collection)
        _check_alike(name, collection.npartitions, texts.npartitions)
    if len(given) > 1 and not any(isinstance(each, Bag) for each in given.values()):
        # Dask would merge the partitions of each column of a file differently, if read apart.
        options = {"meta": (None, object), "enforce_metadata": False, "align_dataframes": False}
        together = _stage(texts.map_partitions(_tuple, *list(given.values())[1:], **options))
        stages = [together.map("column", itemgetter(at)) for at in range(len(given))]
    else:
        stages = [_stage(each, optimize=len(given) == 1) for each in given.values()]
    named = dict(zip(given, stages, strict=True))
    return [named.get(name) or Stage.shared("none", None) for name in ("texts", *beside)]


def read(
    name: str, function: Callable[..., Any], first: Stage, *others: Stage, wrap: bool = True
) -> Stage:
    """Do as ``first.map``, for a function whose errors give a row within its partition."""
    calls = (
        (partial(_naming_partition, function, number), keys)
        for number, keys in enumerate(first.zip(*others))
    )
    return Stage.of_calls(name, calls, first, *others, wrap=wrap)


def is_table(collection: Any, kind: str) -> bool:
    frames = sys.modules.get("dask.dataframe")  # slow to import, and a Bag does not need it
    return frames is not None and isinstance(collection, getattr(frames, kind))


def _check(name: str, collection: Any) -> None:
    if is_table(collection, "DataFrame"):
        if name != "metadata":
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


def _stage(collection: Any, optimize: bool = True) -> Stage:
    if isinstance(collection, Bag):  # its partitions may be iterators, which cannot be moved
        keys = [(collection.name, number) for number in range(collection.npartitions)]
        return Stage(dict(collection.dask), keys).map("read", reify)
    parts = collection.to_delayed(optimize_graph=optimize)
    return Stage(dict(parts[0].dask), [part.key for part in parts])


def _tuple(*columns: Any) -> tuple[Any, ...]:
    return columns


def _naming_partition(function: Callable[..., Any], number: int, *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except (TypeError, ValueError) as error:
        if type(error) not in (TypeError, ValueError):
            raise
        raise type(error)(f"in partition {number}, {error}") from error
