"""The updatable inverted index."""

from tfidf_c._native.search import Hit
from tfidf_c._search.index import Index, shard_of, snapshot_of
from tfidf_c._search.query import Query
from tfidf_c._search.results import Document

__all__ = ["Document", "Hit", "Index", "Query", "shard_of", "snapshot_of"]
