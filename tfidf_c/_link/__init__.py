"""Deciding which rows of tables are one thing, with no labels.

``columns`` reads the cells, ``evidence`` finds and describes the likely pairs, and ``model`` learns
what that evidence is worth. ``linking`` and ``resolving`` choose what it learns from, and decide.
"""

from tfidf_c._link.linking import link
from tfidf_c._link.resolving import resolve

__all__ = ["link", "resolve"]
