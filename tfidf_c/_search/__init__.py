"""The updatable inverted index."""

from tfidf_c._native.search import Hit
from tfidf_c._search.access import shard_of, snapshot_of
from tfidf_c._search.index import Index
from tfidf_c._search.query import Query
from tfidf_c._search.results import Document, Explanation, Snippet, TermShare

__all__ = [
    "Document",
    "Explanation",
    "Hit",
    "Index",
    "Query",
    "Snippet",
    "TermShare",
    "shard_of",
    "snapshot_of",
]
