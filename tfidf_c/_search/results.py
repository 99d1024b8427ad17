"""What an index returns."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import Any, NamedTuple

from tfidf_c._base.display import escaped, html_table
from tfidf_c._base.naming import public

Id = int | str


@public
class Document(NamedTuple):
    """A document of an index. ``text`` is None unless it is stored, and with fields a dict.

    >>> from tfidf_c import Index
    >>> index = Index(store_text=True)
    >>> index.add(["plum jam"], metadata=[{"year": 2024}])
    [0]
    >>> index.get(0)
    Document(id=0, text='plum jam', metadata={'year': 2024})
    """

    id: Id
    text: Any
    metadata: dict[str, Any]


@public
class TermShare(NamedTuple):
    """What a term adds to a score: ``share``. ``count`` and ``tf`` are the document's."""

    term: str
    count: int  # type: ignore[assignment]
    tf: float
    df: int
    idf: float
    share: float


@public
class Explanation(NamedTuple):
    """A score, the terms that make it up, largest share first, and what the document lacks.

    ``missing`` has the query's other terms, the phrases that the document does not have, and with a
    ``-``, the exclusions that it does. A document that fails a ``Query`` scores 0.
    """

    score: float
    terms: list[TermShare]
    missing: list[str]

    def _repr_html_(self) -> str:
        missing = f"; missing: {', '.join(self.missing)}" if self.missing else ""
        return html_table(TermShare._fields, self.terms, f"score {self.score:.4g}{missing}")


class _SnippetFields(NamedTuple):
    text: str
    spans: list[tuple[int, int]]
    start: int


@public
class Snippet(_SnippetFields):
    """A passage, the (start, end) of each match in it, and where it starts in the document.

    In an index with fields, ``field`` names the one that it is from.
    """

    field: str | None = None

    def _repr_html_(self) -> str:
        edges = [0, *(edge for span in self.spans for edge in span), len(self.text)]
        text = re.sub(r"\s", " ", self.text)
        pieces = (escaped(text[start:end]) for start, end in pairwise(edges))
        marked = (f"<mark>{piece}</mark>" if at % 2 else piece for at, piece in enumerate(pieces))
        return f'<p class="tex2jax_ignore mathjax_ignore">{"".join(marked)}</p>'
