"""What the retrievers for LangChain, LlamaIndex and Haystack share.

A framework's document is a text, an id and metadata in an ``Index``. What the index would not give
back as it went in, such as a None, a tuple or the framework's other attributes, is kept as JSON in
one more field. Our own fields' names start with ``$``.
"""

from __future__ import annotations

import json
import os
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import Path, PurePath
from typing import Any
from uuid import UUID

import numpy as np

from tfidf_c._analysis import Analyzer
from tfidf_c._base import checks, text_input
from tfidf_c._base.files import FilePath
from tfidf_c._search import Document, Index, snapshot_of
from tfidf_c._weighting import Weighting

Fields = dict[str, Any]
Where = dict[str, Any]

_REST = "$rest"
_JSON = {str, int, float, bool, type(None)}
_COMPARABLE = {str, int, float, bool, date, datetime}


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Name the extra that has what the block imports."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ImportError(f'{error}: pip install "tfidf-c[{extra}]"') from error


def opened(
    index: Index | None,
    path: FilePath | None,
    language: str | None,
    analyzer: Analyzer | None,
    weighting: Weighting | None,
) -> Index:
    """Return the index that these options ask for. Those left out come from its file, if any."""
    if index is not None:
        checks.instance("index", index, Index)
        if any(each is not None for each in (path, language, analyzer, weighting)):
            raise ValueError("an index has its own path, language, analyzer and weighting")
        if not index.store_text:
            raise ValueError("a retriever needs the texts: use Index(store_text=True)")
        return index
    if language is not None and analyzer is not None:
        raise ValueError("pass language or analyzer, not both")
    if analyzer is None and (language or path is None or not os.path.exists(path)):
        analyzer = Analyzer.language(language or "english")
    given = {"analyzer": analyzer, "weighting": weighting, "store_text": True}
    options: Fields = {name: value for name, value in given.items() if value is not None}
    return Index(**options) if path is None else Index.open(path, **options)


def documents(index: Index, where: Where | None = None) -> Iterator[Document]:
    """Yield the documents that pass, in order of insertion."""
    snapshot = snapshot_of(index)
    for segment, chosen in zip(snapshot.segments, snapshot.chosen(None, where), strict=True):
        yield from map(segment.document, np.flatnonzero(chosen).tolist())


def stored(metadata: Mapping[Any, Any], rest: Fields) -> Fields:
    """Return the fields that can be filtered by, and from which ``restored`` gives both back."""
    fields = {
        name: field
        for name, value in metadata.items()
        if type(name) is str and name[:1] != "$" and (field := _field(value)) is not None
    }
    if len(fields) < len(metadata) or any(fields[name] is not metadata[name] for name in fields):
        rest = {**rest, "metadata": metadata}
    if rest:
        fields[_REST] = _encode(_tagged(rest))
    return fields


def restored(fields: Fields) -> tuple[Fields, Fields]:
    """Return the metadata and the rest."""
    rest: Fields = _decode(fields[_REST]) if _REST in fields else {}
    if "metadata" in rest:
        return rest.pop("metadata"), rest
    return {name: value for name, value in fields.items() if name[:1] != "$"}, rest


def compared(field: str, operator: str, value: Any) -> Where:
    """Return a test in which, as the frameworks have it, a missing field equals None."""
    if operator in ("!=", "not in"):
        return {"$not": compared(field, "==" if operator == "!=" else "in", value)}
    if operator == "in":
        values = list(value) if isinstance(value, list | tuple | set) else [value]
        found = {field: [each for each in values if each is not None]}
        return {"$or": [found, compared(field, "==", None)]} if None in values else found
    if value is None:
        return {field: {"exists": False} if operator == "==" else []}
    return {field: {operator: value}}


def passing(index: Index, field: str, test: Callable[[Any], bool]) -> Where:
    """Return a test that ``where`` lacks, by trying it on each of the field's distinct values."""
    return {field: [value for value, _ in index.facets(field, k=None) if test(value)]}


def _field(value: Any) -> Any:
    """Return the value itself if an index gives it back unchanged, or else what filters see."""
    if type(value) in _COMPARABLE or value is None:
        return value
    if isinstance(value, list | tuple | set | frozenset):
        if type(value) is list and value and _COMPARABLE.issuperset(map(type, value)):
            return value
        return list(map(_field, value)) or None
    if isinstance(value, Mapping):
        return {}
    if isinstance(value, UUID | PurePath):
        return str(value)
    if type(plain := _tagged(value)) in _JSON:
        return plain
    return _untagged(plain) if isinstance(value, date | np.datetime64) else {}


# For each type that JSON lacks: its tag, how it is written, and how it is read. Reading makes
# nothing but these, so a file runs no code.
_TYPES: dict[type, tuple[str, Callable[[Any], Any], Callable[[Any], Any]]] = {
    Mapping: ("dict", lambda value: list(map(list, value.items())), dict),
    tuple: ("tuple", list, tuple),
    set: ("set", list, set),
    frozenset: ("frozenset", list, frozenset),
    bytes: ("bytes", lambda value: b64encode(value).decode(), b64decode),
    datetime: ("datetime", datetime.isoformat, datetime.fromisoformat),
    date: ("date", date.isoformat, date.fromisoformat),
    time: ("time", time.isoformat, time.fromisoformat),
    timedelta: (
        "timedelta",
        lambda value: [value.days, value.seconds, value.microseconds],
        lambda parts: timedelta(*parts),
    ),
    Decimal: ("decimal", str, Decimal),
    UUID: ("uuid", str, UUID),
    PurePath: ("path", str, Path),
    np.ndarray: (
        "array",
        lambda value: [value.tolist(), value.dtype.str],
        lambda it: np.array(*it),
    ),
}
_READERS = {tag: read for tag, _, read in _TYPES.values()}


def _tagged(value: Any) -> Any:
    """Return JSON, in which ``{"$": [tag, written]}`` stands for a value of another type."""
    kind = type(value)
    if kind in _JSON:
        return value
    if kind is dict and "$" not in value and {str}.issuperset(map(type, value)):
        if _JSON.issuperset(map(type, value.values())):
            return value
        return {name: _tagged(item) for name, item in value.items()}
    if isinstance(value, list):
        return value if _JSON.issuperset(map(type, value)) else list(map(_tagged, value))
    if text_input.is_missing(value) and not isinstance(value, float | np.floating):
        return None  # pandas' NA and NaT
    if isinstance(value, np.datetime64 | np.timedelta64):  # or nanoseconds would become an int
        value = value.astype(f"{value.dtype.char}8[us]")
    if isinstance(value, Enum | np.generic):
        return _tagged(value.value if isinstance(value, Enum) else value.item())
    for base in (str, int, float):
        if isinstance(value, base):
            return base(value)
    for known, (tag, write, _) in _TYPES.items():
        if isinstance(value, known):
            return {"$": [tag, _tagged(write(value))]}
    raise TypeError(
        f"metadata holds an object of type {kind.__name__}, which an index cannot store: "
        "turn it into a str, a list or a dict"
    )


def _untagged(found: Fields) -> Any:
    return _READERS[found["$"][0]](found["$"][1]) if "$" in found else found


_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
_decode = json.JSONDecoder(object_hook=_untagged).decode
