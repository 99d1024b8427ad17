"""``Query``. csrc/query/parse.c has its grammar."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tfidf_c._base import checks
from tfidf_c._base.naming import public
from tfidf_c._native.planner import check_limits

LONGEST_QUERY = 100_000  # characters


class UnsupportedQuery(ValueError):
    """A query has a clause that the index cannot serve."""


@public
@dataclass(frozen=True, init=False, repr=False)
class Query:
    """What people type in a search box: phrases, exclusions, prefixes, typos and fields.

    Whatever is not such syntax is plain text, so only a query past the size limits is an error.

    Args:
        text: such as ``"red wine" -cheap title:bordeaux vint*``.
        typos: whether a word that the index lacks stands for its nearest words.

    >>> from tfidf_c import Index
    >>> index = Index()
    >>> index.add(["wine red paint", "a glass of red wine", "red wine vinegar"])
    [0, 1, 2]
    >>> [hit.id for hit in index.search(Query('"red wine" -vinegar'))]
    [1]
    """

    text: str
    typos: bool

    def __init__(self, text: str, *, typos: bool = False) -> None:
        if not isinstance(text, str):
            raise TypeError(f"a Query's text must be a str, not {type(text).__name__}")
        typos = typos is not False and checks.flag("typos", typos)
        if len(text) > LONGEST_QUERY:
            raise ValueError(
                f"a Query has at most {LONGEST_QUERY:,} characters: search for longer text as a str"
            )
        check_limits(text)
        vars(self).update(text=text, typos=typos)

    def __repr__(self) -> str:
        return f"Query({self.text!r}{', typos=True' if self.typos else ''})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Query, (self.text,), {"typos": self.typos}


def places_of_fields(text: str, fields: tuple[str, ...]) -> list[int]:
    """Return where a text has a field's name and a colon, as ``tfidf_parse`` takes it."""
    pattern, names = _pattern_of(fields)
    places: list[int] = []
    for found in pattern.finditer(text):
        typed = found[group := found.lastindex or 0]
        name = typed if typed in fields else names[group - 1]
        places += found.start(), found.end(group) + 1, fields.index(name)
    return [*places, 2**32 - 1]


@lru_cache(maxsize=32)
def _pattern_of(fields: tuple[str, ...]) -> tuple[re.Pattern[str], list[str]]:
    names = sorted(fields, key=len, reverse=True)
    either = "|".join(f"({re.escape(name)})" for name in names) or "(?!)"
    return re.compile(f"(?=(?i:{either}):)"), names
