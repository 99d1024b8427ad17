"""Stems: those of the installed Snowball, and saved ones that win over it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from tfidf_c._base.errors import FormatError
from tfidf_c._native.strings import Strings, decode, encode

Stem = Callable[[list[bytes]], list[bytes]]
Lookup = Callable[[list[bytes]], Sequence[bytes | None]]  # None for a word that was not saved

_SURROGATE = re.compile(rb"\xed[\xa0-\xbf]")


class StemmerMissing(FormatError):
    """A file was made with a stemmer that the installed Snowball lacks."""


def languages() -> list[str]:
    import snowballstemmer  # which gives PyStemmer's C code, if that is installed

    return list(snowballstemmer.algorithms())


def check_saved(language: str) -> None:
    if language not in languages():
        raise StemmerMissing(
            f"the file needs the stemmer {language!r:.60}, which is not installed: upgrade "
            "PyStemmer and snowballstemmer"
        )


def stems_of(language: str, words: list[bytes]) -> list[bytes]:
    import snowballstemmer

    stemmer = snowballstemmer.stemmer(language)  # one serves one thread
    stemmer.maxCacheSize = 0  # C asks about each word once
    valid = words
    if _SURROGATE.search(b"".join(words)):  # a word with a lone surrogate stays as it is
        valid = [b"" if _SURROGATE.search(word) else word for word in words]
    stems = list(map(str.encode, stemmer.stemWords(map(bytes.decode, valid))))
    return stems if all(stems) else [stem or word for stem, word in zip(stems, words, strict=True)]


def dotted_turkish_stems(words: list[bytes]) -> list[bytes]:
    """The stemmer tells endings by their vowels, so ``ı`` meets ``i`` only afterwards."""
    dotless = "ı".encode()
    return [stem.replace(dotless, b"i") for stem in stems_of("turkish", words)]


def saved_first(lookup: Lookup, stem: Stem, words: list[bytes]) -> list[bytes]:
    saved = lookup(words)
    fresh = iter(stem([word for word, found in zip(words, saved, strict=True) if not found]))
    return [found or next(fresh) for found in saved]


def lookup_in(words: Strings, stems: Strings) -> Lookup:
    """Return the lookup for distinct words and the stem of each."""

    def lookup(asked: list[bytes]) -> list[bytes | None]:
        places = words.table.find(Strings.of(list(map(decode, asked))))
        found = map(encode, stems.take(places[places >= 0]).tolist())
        return [next(found) if is_saved else None for is_saved in (places >= 0).tolist()]

    return lookup
