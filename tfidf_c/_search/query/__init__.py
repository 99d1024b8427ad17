"""Queries as people type them."""

from tfidf_c._search.query.syntax import Query, UnsupportedQuery

__all__ = ["Query", "UnsupportedQuery"]
