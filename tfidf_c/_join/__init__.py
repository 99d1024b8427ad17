"""Similarity joins. ``inputs`` makes rows, ``engine`` searches them, and the rest shape results."""

from tfidf_c._join.best import match, neighbors
from tfidf_c._join.grouping import Groups, groups
from tfidf_c._join.pairing import iter_pairs, pairs

__all__ = ["Groups", "groups", "iter_pairs", "match", "neighbors", "pairs"]
