"""Keeping what was made of a source, and noticing if Dask makes it again from other rows."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from types import SimpleNamespace
from typing import Any

import xxhash

from tfidf_c._base import text_input
from tfidf_c.dask._inputs import Partitions, as_tuple
from tfidf_c.dask._stages import Stage


def pinned(source: Partitions, name: str, function: Callable[..., Any], *others: Stage) -> Stage:
    """Do as ``source.read`` now, and keep the values. A lost one comes back the same, or raises."""
    call = partial(_with_fingerprint, function, len(others))
    kept = source.read(name, call, *others).persist()
    fingerprints = kept.map("fingerprint", itemgetter(1)).compute()
    return kept.map_with("pinned", _unchanged, enumerate(fingerprints))


def pinned_rows(source: Partitions) -> Partitions:
    return Partitions(pinned(source, "keep", as_tuple), shuffled=False)


def _with_fingerprint(function: Callable[..., Any], others: int, *arguments: Any) -> Any:
    value, digest = function(*arguments), xxhash.xxh3_128()
    pickler = pickle.Pickler(SimpleNamespace(write=digest.update))
    pickler.fast = True  # no memo, so the bytes depend on the values and not on which are shared
    for column in arguments[: len(arguments) - others]:
        pickler.dump(_plain(column))
    return value, digest.digest()


def _plain(column: Any) -> Any:
    if hasattr(column, "columns"):
        return [_plain(each) for _, each in column.items()]
    return column if column is None else list(text_input.rows_of(column))


def _unchanged(expected: tuple[int, bytes], made: tuple[Any, bytes]) -> Any:
    number, fingerprint = expected
    if made[1] != fingerprint:
        raise RuntimeError(
            f"partition {number} was lost with its worker, and now reads otherwise: its source has "
            "changed, or a shuffle has put its rows in another order. Start again from the "
            "source, or load what you saved"
        )
    return made[0]
