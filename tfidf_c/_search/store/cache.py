"""The one bounded cache of what an index has decoded."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from tfidf_c._native.search import PostingsCache
from tfidf_c._native.segment import stamps

Cached = Callable[[Hashable, Callable[[], tuple[Any, int]]], Any]

# An index in memory is allowed this much, and this many times its compressed size: enough for all.
_LEAST_IN_MEMORY = 2**24
_GROWTH_IN_MEMORY = 32
_SHARES = 6  # Python's values get two of these, and postings whatever they leave


class Cache:
    """Threads share it without a lock. Without a ``limit`` in bytes, it follows the index's size.

    Python's values are kept for two generations, and one that is used moves to the younger. C's
    postings all go at once, when the whole is past the limit.
    """

    def __init__(self, limit: int | None = None) -> None:
        self._follows, self._limit = limit is None, limit or 0
        self._young: dict[Hashable, tuple[Any, int]] = {}
        self._old = self._young.copy()
        self._young_size = self._old_size = 0
        self._holders: WeakValueDictionary[int, dict[Any, Any]] = WeakValueDictionary()
        self._postings: PostingsCache | None = None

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
        postings = self._postings
        if postings is None or postings.size[0] + self._young_size + self._old_size > self._limit:
            postings = self._postings = PostingsCache(self._limit)
        return postings

    def forget_postings(self) -> None:
        self._postings = None

    def scope(self) -> Cached:
        """Return a function from a key to its value, with keys of its own."""
        return partial(self._get, next(stamps))

    def lend(self, holder: dict[Any, Any], key: Hashable, value: Any, size: int) -> None:
        """Put a value in another's dict, which is emptied when this generation ends."""
        self._make_room(size)
        self._holders[id(holder)] = holder
        holder[key] = value

    def _get(self, owner: int, key: Hashable, make: Callable[[], tuple[Any, int]]) -> Any:
        """``make`` gives the value and its size, if need be."""
        key = owner, key
        if found := self._young.get(key):
            return found[0]
        if found := self._old.pop(key, None):
            self._old_size -= found[1]
        value, size = found = found or make()
        self._make_room(size)
        self._young[key] = found
        return value

    def _make_room(self, size: int) -> None:
        if self._young_size + size > self.room:
            self._old, self._old_size = self._young, self._young_size
            self._young, self._young_size = {}, 0
            for reference in self._holders.valuerefs():
                dict.clear(reference() or {})
        self._young_size += size
