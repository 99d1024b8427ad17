"""Pickles name a class by its public path, so that the module behind it is free to move."""

from typing import TypeVar

Class = TypeVar("Class", bound=type)


def public(kind: Class) -> Class:
    """Mark a class that ``tfidf_c`` exports."""
    kind.__module__ = "tfidf_c"
    return kind
