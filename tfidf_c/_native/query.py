"""The terms that a prefix or a typo reaches, as csrc/query/api.h finds and merges them."""

from __future__ import annotations

from collections.abc import Sequence

from tfidf_c._base.lazy import cached_property
from tfidf_c._native.base import CData, ffi, lib, owned
from tfidf_c._native.counter import KEY_END as KEY_END
from tfidf_c._native.search import Scorer, Searcher
from tfidf_c._native.segment import check
from tfidf_c._native.strings import PADDING, Strings, encode

PREFIX = lib.TFIDF_PREFIX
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
