"""What an index returns."""

from __future__ import annotations

from typing import NamedTuple

Id = int | str
Value = str | int | float | bool
Metadata = dict[str, Value]


class Document(NamedTuple):
    """A document of an index. ``text`` is None unless the index stores it.

    >>> from tfidf_c import Index
    >>> index = Index(store_text=True)
    >>> index.add(["plum jam"], metadata=[{"year": 2024}])
    [0]
    >>> index.get(0)
    Document(id=0, text='plum jam', metadata={'year': 2024})
    """

    id: Id
    text: str | None
    metadata: Metadata


class TermShare(NamedTuple):
    """What a term adds to a score: ``share``. ``count`` and ``tf`` are the document's."""

    term: str
    count: int  # type: ignore[assignment]
    tf: float
    df: int
    idf: float
    share: float


class Explanation(NamedTuple):
    """A score, the terms that make it up, largest share first, and the query's other terms."""

    score: float
    terms: list[TermShare]
    missing: list[str]


class Snippet(NamedTuple):
    """A passage, the (start, end) of each match in it, and where it starts in the document."""

    text: str
    spans: list[tuple[int, int]]
    start: int
