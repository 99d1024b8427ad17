"""The one bounded cache of what an index has decoded."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakValueDictionary

from tfidf_c._base.lazy import cached_property
from tfidf_c._native.search import PostingsCache

# An index in memory is allowed this much, and this many times its compressed size: enough for all.
_LEAST_IN_MEMORY = 2**24
_GROWTH_IN_MEMORY = 32
OBJECT_BYTES = 80  # about what Python needs for a small value, beyond its text
_ENTRY_BYTES = 200  # that a shelf needs for each value
_SHARES = 6  # Python's values get two of these, and postings whatever they leave


class Cache:
    """Threads share it without a lock. Without a ``limit`` in bytes, it follows the index's size.

    Python's values are kept for two generations, and one that is used moves to the younger. C's
    postings all go at once, when the whole is past the limit.
    """

    def __init__(self, limit: int | None = None) -> None:
        self._follows, self._limit = limit is None, limit or 0
        self._young_size = self._old_size = 0
        self._postings: PostingsCache | None = None

    @cached_property
    def _shelves(self) -> WeakValueDictionary[int, Shelf]:
        return WeakValueDictionary()

    def allow_for(self, index_size: int) -> None:
        limit = _LEAST_IN_MEMORY + _GROWTH_IN_MEMORY * index_size
        if self._follows and limit > self._limit:
            self._limit, self._postings = 2 * limit, None  # whose table was made for the old one

    @property
    def room(self) -> int:
        """The size of a generation, and so of the largest value that is worth making."""
        return self._limit // _SHARES

    def postings(self) -> PostingsCache:
        """Return the cache for one search to use."""
        postings, held = self._postings, self._young_size + self._old_size
        if postings is None or postings.size[0] + held > self._limit:
            postings = self._postings = PostingsCache(max(self._limit - held, 0))
        return postings

    def forget_postings(self) -> None:
        self._postings = None

    def make_room(self, size: int) -> None:
        if self._young_size + size > self.room:
            self._old_size, self._young_size = self._young_size, 0
            for reference in self._shelves.valuerefs():
                if (shelf := reference()) is not None:
                    shelf.age()
        self._young_size += size


class Shelf(dict[Hashable, Any]):
    """One owner's values in a cache. As a dict it has the younger ones, found without a call."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._young: dict[Hashable, tuple[Any, int]] = {}
        self._old = self._young.copy()

    def __call__(self, key: Hashable, make: Callable[..., tuple[Any, int]], *arguments: Any) -> Any:
        """Return a key's value. If need be, ``make(*arguments)`` gives it and its size in bytes."""
        if found := self._young.get(key):
            return found[0]
        return self.keep(key, self._old.get(key) or make(*arguments))

    def keep(self, key: Hashable, found: tuple[Any, int]) -> Any:
        value, size = found
        if self._old.pop(key, None):
            self._cache._old_size -= size + _ENTRY_BYTES
        self._cache.make_room(size + _ENTRY_BYTES)
        if not self._young:
            self._cache._shelves[id(self)] = self
        self._young[key], self[key] = found, value
        return value

    def age(self) -> None:
        self._old, self._young = self._young, {}
        self.clear()
