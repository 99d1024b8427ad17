"""The terms that a prefix or a typo reaches, as csrc/query/api.h finds and merges them."""

from __future__ import annotations

from collections.abc import Sequence

from tfidf_c._base.lazy import cached_property
from tfidf_c._native.base import CData, ffi, lib, owned
from tfidf_c._native.counter import KEY_END as KEY_END
from tfidf_c._native.counter import taken_keys
from tfidf_c._native.search import Scorer, Searcher
from tfidf_c._native.segment import check
from tfidf_c._native.strings import PADDING, Strings, encode

PREFIX = lib.TFIDF_PREFIX
CHAMPIONS = lib.TFIDF_CHAMPIONS
MERGED = bytes([lib.TFIDF_MERGED])
_TRIE_BYTES = 16  # about, for each word


class Lexicon:
    """Distinct words in byte order, and the term of each (None: the word itself)."""

    def __init__(self, words: Strings, terms: Strings | None) -> None:
        self.words, self.terms = words, words if terms is None else terms
        self.c: CData = ffi.new("tfidf_lexicon *", [words.c, self.terms.c])

    @property
    def nbytes(self) -> int:
        lists = {self.words, self.terms}
        text = sum(each.padded.nbytes + each.offsets.nbytes for each in lists)
        return text + _TRIE_BYTES * len(self.words)

    @cached_property
    def with_trie(self) -> tuple[CData, CData]:
        """Another ``c``, which serves for edits too, and the trie that it borrows."""
        trie = owned(lib.tfidf_trie_new(self.words.c), lib.tfidf_trie_free)
        return ffi.new("tfidf_lexicon *", [self.words.c, self.terms.c, trie]), trie


def expand(lexicons: Sequence[Lexicon], word: str, edits: int, as_words: bool = False) -> bytes:
    """List the terms of the words within some edits of a word, or for PREFIX, that start so."""
    listed, spelled = (
        [each.with_trie[0] if edits > 0 else each.c for each in lexicons],
        encode(word),
    )
    return taken_keys(
        lib.tfidf_expand(listed, len(listed), spelled + PADDING, len(spelled), edits, as_words)
    )


def split_keys(keys: bytes) -> list[str]:
    return [key.decode("utf-8", "surrogatepass") for key in keys.split(KEY_END)[:-1]]


def merge_terms(scorer: Scorer, name: str, terms: bytes, champions: bool) -> tuple[bytes, int]:
    """Make listed terms count as one. Return its key, which sorts by its name, and its df."""
    # A segment outlasts changes to what the name reaches, and to which of its rows are the best.
    key = b"%b%b\0%x %d" % (MERGED, encode(name), hash(terms), champions and scorer.c.stamp)
    keys, searcher = key + KEY_END + terms, Searcher.take()
    if (
        df := lib.tfidf_merge_terms(searcher.c, scorer.c, keys + PADDING, len(keys), champions)
    ) < 0:
        check(-df)
    searcher.release()
    return key, df


def merge_in_field(scorer: Scorer, key: bytes, terms: bytes, field: int) -> bytes:
    """Return a key for the rows that have, in a field, some terms that were merged under a key."""
    key += b" in %d" % field
    keys, searcher = key + KEY_END + terms, Searcher.take()
    check(lib.tfidf_merge_in_field(searcher.c, scorer.c, keys + PADDING, len(keys), field))
    searcher.release()
    return key
