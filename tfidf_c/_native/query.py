"""Queries with syntax, as csrc/query/api.h takes them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from tfidf_c._base.lazy import cached_property
from tfidf_c._native.base import CData, ffi, lib, owned, pointer
from tfidf_c._native.counter import KEY_END as KEY_END
from tfidf_c._native.search import Request, Scorer, Searcher
from tfidf_c._native.segment import check, numbers_in_c
from tfidf_c._native.strings import PADDING, Strings, encode

TERM, PHRASE, NEAR = lib.TFIDF_TERM, lib.TFIDF_PHRASE, lib.TFIDF_NEAR
ALL, ANY, NOT = lib.TFIDF_ALL, lib.TFIDF_ANY, lib.TFIDF_NOT
ANY_FIELD, PREFIX = lib.TFIDF_ANY_FIELD, lib.TFIDF_PREFIX
CHAMPIONS = lib.TFIDF_CHAMPIONS
MERGED = bytes([lib.TFIDF_MERGED])
_KEY_LIST, _NUMBER = ffi.typeof("tfidf_key_list *"), ffi.typeof("uint64_t *")
_TRIE_BYTES = 16  # about, for each word


class Lexicon:
    """Distinct words in byte order, and the term of each (None: the word itself)."""

    def __init__(self, words: Strings, terms: Strings | None) -> None:
        self.words, self.terms = words, words if terms is None else terms

    @property
    def nbytes(self) -> int:
        lists = {self.words, self.terms}
        text = sum(each.padded.nbytes + each.offsets.nbytes for each in lists)
        return text + _TRIE_BYTES * len(self.words)

    @cached_property
    def trie(self) -> CData:
        return owned(lib.tfidf_trie_new(self.words.c), lib.tfidf_trie_free)


def expand(lexicons: Sequence[Lexicon], word: str, edits: int, as_words: bool = False) -> bytes:
    """List the terms of the words within some edits of a word, or for PREFIX, that start so."""
    listed = [
        (
            each.words.c,
            (each.words if as_words else each.terms).c,
            each.trie if edits > 0 else ffi.NULL,
        )
        for each in lexicons
    ]
    spelled, found = encode(word), ffi.new(_KEY_LIST)
    try:
        check(lib.tfidf_expand(listed, len(listed), spelled + PADDING, len(spelled), edits, found))
        return ffi.unpack(found.keys, found.size)  # type: ignore[no-any-return]
    finally:
        lib.tfidf_free(found.keys)


def split_keys(keys: bytes) -> list[str]:
    return [key.decode("utf-8", "surrogatepass") for key in keys.split(KEY_END)[:-1]]


def merge_terms(scorer: Scorer, name: str, terms: bytes, champions: bool) -> tuple[bytes, int]:
    """Make listed terms count as one. Return its key, which sorts by its name, and its df."""
    # A segment outlasts changes to what the name reaches, and to which of its rows are the best.
    key = b"%b%b\0%x %d" % (MERGED, encode(name), hash(terms), champions and scorer.c.stamp)
    keys, df, searcher = key + KEY_END + terms, ffi.new(_NUMBER), Searcher.take()
    check(lib.tfidf_merge_terms(searcher.c, scorer.c, keys + PADDING, len(keys), champions, df))
    searcher.release()
    return key, df[0]


def merge_in_field(scorer: Scorer, key: bytes, terms: bytes, field: int) -> bytes:
    """Return a key for the rows that have, in a field, some terms that were merged under a key."""
    key += b" in %d" % field
    keys, searcher = key + KEY_END + terms, Searcher.take()
    check(lib.tfidf_merge_in_field(searcher.c, scorer.c, keys + PADDING, len(keys), field))
    searcher.release()
    return key


class Node(NamedTuple):
    """A clause of the filter. ``value`` is a TERM's key, or a phrase's keys and its window."""

    kind: int
    value: Any = None
    field: int = 0  # of a phrase
    inner: tuple[Node, ...] = ()
    positive: bool = True  # False if a row may meet it by what it lacks


Bag = dict[bytes, list[float]]  # by key: how often it is named, and the sum of its boosts


class Plan:
    """Clauses that a hit must all meet, and the terms that score. Keys belong to one ``scorer``."""

    def __init__(
        self, scorer: Scorer, clauses: Sequence[Node], bag: Bag, may_score_nothing: bool = False
    ) -> None:
        self._scorer = scorer
        self.scoring = sorted(bag)
        keys, numbers = self.scoring.copy(), [ALL, 0, 0, 0]
        _flatten(clauses, numbers, keys)
        numbers[1] = len(numbers) // 4
        listed = KEY_END.join([*keys, PADDING])
        weights: list[float] = []
        for key in self.scoring:
            weights += bag[key]
        self._borrowed = text, tree, boosts = (
            ffi.from_buffer(listed),
            ffi.new(_INTS, numbers),
            ffi.new(_DOUBLES, weights),
        )
        fields = text, len(listed) - len(PADDING), tree, boosts, len(bag), may_score_nothing
        self._c = ffi.new(_PLAN, fields)

    def search(self, searcher: Searcher, request: Request) -> None:
        k, least, allowed = request
        rows = ffi.NULL if allowed is None else allowed.c
        check(lib.tfidf_plan_search(searcher.c, self._scorer.c, self._c, k, least, rows))

    def count(self, allowed: Any, facets: Sequence[Sequence[NDArray[Any] | None]] = ()) -> int:
        """Count the rows that pass. ``facets`` has the arrays of a tfidf_facet for each segment."""
        rows = ffi.NULL if allowed is None else allowed.c
        tallies = [(numbers_in_c(codes), *map(pointer, others)) for codes, *others in facets]
        count, searcher = ffi.new("uint64_t *"), Searcher.take()
        check(
            lib.tfidf_plan_count(
                searcher.c, self._scorer.c, self._c, rows, tallies or ffi.NULL, count
            )
        )
        searcher.release()
        return count[0]  # type: ignore[no-any-return]

    def explain(self, segment: int, row: int) -> tuple[float, list[tuple[Any, ...]]]:
        """Return a row's score, and (count, tf, df, idf, share) for each of ``scoring``."""
        shares, score = ffi.new("tfidf_share[]", len(self.scoring)), ffi.new("double *")
        searcher = Searcher.take()
        place = segment, row
        check(lib.tfidf_plan_explain(searcher.c, self._scorer.c, self._c, *place, shares, score))
        searcher.release()
        return score[0], [(each.count, each.tf, each.df, each.idf, each.share) for each in shares]


_INTS, _DOUBLES, _PLAN = map(ffi.typeof, ("int32_t[]", "double[]", "tfidf_plan *"))


def _flatten(nodes: Sequence[Node], numbers: list[int], keys: list[bytes]) -> None:
    for kind, value, field, inner, _ in nodes:
        if kind == TERM:
            numbers += TERM, 1, len(keys), 0
            keys.append(value)
        elif value:
            terms, window = value
            if window:
                terms = Counter(terms)
            numbers += kind, 1 + len(terms), window, field
            for key in terms:
                numbers += TERM, 1, len(keys), window and terms[key]
                keys.append(key)
        else:
            start = len(numbers)
            numbers += kind, 0, 0, 0
            _flatten(inner, numbers, keys)
            numbers[start + 1] = (len(numbers) - start) // 4
