"""An analyzer's options: checked, and each in one form, so that equal analyzers compare equal."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from tfidf_c._analysis import stems, unicode
from tfidf_c._analysis.foldings import Spelling, TokenFolding, WordFolding
from tfidf_c._analysis.stop_words import STOP_LISTS
from tfidf_c._base import checks
from tfidf_c._base.lazy import cached_property

TOKENS = "word", "whitespace", "char", "shingle", "given"
LONGEST_NGRAM = 32
LONGEST_KEPT = 256  # characters

_FLAGS = "lowercase strip_accents fold_variants simplify identifiers split_chars".split()
_LIST_NAMES = {frozenset(entries): name for name, entries in STOP_LISTS.items()}


@dataclass(frozen=True, repr=False)
class Options:
    """``Analyzer`` says what each means."""

    tokens: str | Callable[[str], Iterable[str]] = "word"
    ngrams: tuple[int, int] = (1, 1)
    lowercase: bool = True
    strip_accents: bool = False
    stop_words: str | Iterable[str] | None = None
    stemmer: str | None = None
    cjk: str = "grams"
    keep: Iterable[str] = ()
    letters: str = ""
    fold_variants: bool = True
    simplify: bool = False
    identifiers: bool = False
    split_chars: bool = True

    def __post_init__(self) -> None:
        if not callable(self.tokens):
            checks.one_of("tokens", self.tokens, TOKENS)
        if self.stemmer is not None and not stems.is_installed(self.stemmer):
            checks.one_of("stemmer", self.stemmer, stems.languages())
        checks.one_of("cjk", self.cjk, ("grams", "words"))
        checked = {
            "ngrams": _ngram_range(self.ngrams),
            "stop_words": _stop_words(self.stop_words),
            "keep": _words("keep", self.keep),
            "letters": _letters(self.letters),
            **{name: checks.flag(name, getattr(self, name)) for name in _FLAGS},
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        for entry in self.keep:
            if len(entry) > LONGEST_KEPT or not self._folding.fold(entry).strip():
                raise ValueError(
                    f"keep takes 1 to {LONGEST_KEPT} visible characters: {entry!r:.60}"
                )

    @property
    def stop_list(self) -> tuple[str, ...]:
        """The stop words, spelled out."""
        if isinstance(self.stop_words, str):
            return STOP_LISTS[self.stop_words]
        return tuple(self.stop_words or ())

    @cached_property
    def _folding(self) -> WordFolding | TokenFolding:
        turkish = self.stemmer == "turkish" and self.lowercase and self.fold_variants
        spelling = Spelling(
            self.lowercase, self.strip_accents, self.fold_variants, self.simplify, turkish
        )
        if self.tokens not in ("word", "char", "shingle"):
            return TokenFolding(spelling, split=self.tokens == "whitespace")
        return WordFolding(
            spelling,
            more_letters=self.letters + unicodedata.normalize("NFKC", self.letters),
            punctuation="gap" if self.tokens != "char" else "joint" if self.split_chars else "none",
            segment_han=self.cjk == "words",
        )


def _ngram_range(ngrams: Any) -> tuple[int, int]:
    if not isinstance(ngrams, list | tuple) or len(ngrams) != 2:
        raise TypeError(f"ngrams must be (shortest, longest), such as (1, 2), not {ngrams!r}")
    shortest = checks.whole_number("the shortest of ngrams", ngrams[0], 1, LONGEST_NGRAM)
    return shortest, checks.whole_number(
        "the longest of ngrams", ngrams[1], shortest, LONGEST_NGRAM
    )


def _words(name: str, words: Any) -> tuple[str, ...]:
    return tuple(sorted(set(map(str, checks.strings(name, words)))))


def _stop_words(words: Any) -> str | tuple[str, ...] | None:
    if isinstance(words, str):
        return checks.one_of("stop_words, if not a list of words,", words, STOP_LISTS)
    listed = () if words is None else _words("stop_words", words)
    if listed and set(listed) <= set(STOP_LISTS):
        raise ValueError(
            f"stop_words={list(listed)} would stop only those very words: pass a list's name "
            "alone, or join lists through Analyzer(stop_words=name).stop_list"
        )
    return _LIST_NAMES.get(frozenset(listed), listed or None)


def _letters(letters: Any) -> str:
    if not isinstance(letters, str):
        raise TypeError(f'letters must be a str, such as "_-", not {letters!r:.200}')
    more = sorted(c for c in set(letters) if not unicode.is_word_character(c))
    for character in more:
        if any(unicodedata.category(part)[0] in "CMZ" for part in unicode.nfkc(character)):
            raise ValueError(f"letters takes punctuation and symbols, not {character!r}")
    return "".join(more)
