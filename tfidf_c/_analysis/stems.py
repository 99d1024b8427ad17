"""Stems: those of the installed Snowball, and saved ones that win over it."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from tfidf_c._analysis.stop_words import STOP_LISTS
from tfidf_c._base.errors import FormatError
from tfidf_c._native.snowball import Snowball
from tfidf_c._native.strings import Strings, decode, encode
from tfidf_c._native.text import SEPARATOR

Stem = Callable[[bytes], bytes]  # words to their stems, both with SEPARATOR between
Lookup = Callable[[list[bytes]], Sequence[bytes | None]]  # None for a word that was not saved

_SURROGATE = re.compile("[\ud800-\udfff]")
_ALWAYS_THERE = [language for language in STOP_LISTS if language != "chinese"]


class StemmerMissing(FormatError):
    """A file was made with a stemmer that the installed Snowball lacks."""


def languages() -> list[str]:
    import snowballstemmer  # which gives PyStemmer's C code, if that is installed

    return list(snowballstemmer.algorithms())


def is_installed(language: object) -> bool:
    """Snowball is slow to import, and a search with saved stems can do without it."""
    return isinstance(language, str) and (language in _ALWAYS_THERE or language in languages())


def check_saved(language: str) -> None:
    if not is_installed(language):
        raise StemmerMissing(
            f"the file needs the stemmer {language!r:.60}, which is not installed: upgrade "
            "PyStemmer and snowballstemmer"
        )


def stems_of(language: str, words: bytes) -> bytes:
    """A word stays as it is if its stem would be empty, or if it has a lone surrogate."""
    import snowballstemmer

    if library := _library_behind(snowballstemmer.stemmer):
        return library.stem(language, words)
    stem = snowballstemmer.stemmer(language).stemWord  # one serves one thread
    spelled = map(decode, words.split(SEPARATOR))
    return SEPARATOR.join(encode(w if _SURROGATE.search(w) else stem(w) or w) for w in spelled)


@cache
def _library_behind(stemmer: Any) -> Snowball | None:
    try:
        return Snowball(str(sys.modules[stemmer.__module__].__file__))
    except (OSError, AttributeError):  # it is written in Python
        return None


def dotted_turkish_stems(words: bytes) -> bytes:
    """The stemmer tells endings by their vowels, so ``ı`` meets ``i`` only afterwards."""
    return stems_of("turkish", words).replace("ı".encode(), b"i")


def saved_first(lookup: Lookup, stem: Stem, joined: bytes) -> bytes:
    words = joined.split(SEPARATOR)
    saved = lookup(words)
    new = [word for word, found in zip(words, saved, strict=True) if not found]
    fresh = iter(stem(SEPARATOR.join(new)).split(SEPARATOR) if new else ())
    return SEPARATOR.join([found or next(fresh) for found in saved])


def lookup_in(words: Strings, stems: Strings) -> Lookup:
    """Return the lookup for distinct words and the stem of each."""

    def lookup(asked: list[bytes]) -> list[bytes | None]:
        places = words.table.find(Strings.of(list(map(decode, asked))))
        found = map(encode, stems.take(places[places >= 0]).tolist())
        return [next(found) if is_saved else None for is_saved in (places >= 0).tolist()]

    return lookup
