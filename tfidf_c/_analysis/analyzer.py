"""The ``Analyzer``: an immutable description of how a text becomes terms."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import Stemmer

from tfidf_c._analysis.compiling import compile_analyzer, folding_of
from tfidf_c._analysis.pipeline import Pipeline, tokens_of
from tfidf_c._analysis.stop_words import STOP_LISTS
from tfidf_c._base import checks, text_input
from tfidf_c._base.lazy import cached_property
from tfidf_c._native.counter import Listing

TOKENS = "word", "whitespace", "char", "given"
LONGEST_NGRAM = 32
LONGEST_KEPT = 256  # characters

_compiled = lru_cache(maxsize=32)(compile_analyzer)


@dataclass(frozen=True, repr=False)
class Analyzer:
    """Turns a text into terms. The default is right for any script.

    Args:
        tokens: "word" (letters, digits and ``_``), "whitespace", "char" (n-grams of characters
            inside words), "given" (each text is already a list of tokens), or a function from a
            text to its tokens.
        ngrams: the shortest and longest n-gram, of words or of characters.
        lowercase: whether to fold case.
        strip_accents: whether to take accents off Latin, Greek and Cyrillic letters.
        stop_words: "english", "chinese", or the words to leave out.
        stemmer: a Snowball language, such as "english".
        cjk: "grams" for each character and adjacent pair, or "words" to cut Chinese into words.
        keep: spellings that stay one term, unstemmed, such as "C++".

    >>> Analyzer()("Some text")
    ['some', 'text']
    >>> Analyzer(stop_words="english", stemmer="english", keep=["C++"])("The joys of C++")
    ['joy', 'c++']
    """

    tokens: str | Callable[[str], Iterable[str]] = "word"
    ngrams: tuple[int, int] = (1, 1)
    lowercase: bool = True
    strip_accents: bool = False
    stop_words: str | Iterable[str] | None = None
    stemmer: str | None = None
    cjk: str = "grams"
    keep: Iterable[str] = ()

    def __post_init__(self) -> None:
        if not callable(self.tokens):
            checks.one_of("tokens", self.tokens, TOKENS)
        if self.stemmer is not None:
            checks.one_of("stemmer", self.stemmer, Stemmer.algorithms())
        checks.one_of("cjk", self.cjk, ("grams", "words"))
        checked = {
            "ngrams": _ngram_range(self.ngrams),
            "lowercase": checks.flag("lowercase", self.lowercase),
            "strip_accents": checks.flag("strip_accents", self.strip_accents),
            "stop_words": _stop_words(self.stop_words),
            "keep": _words("keep", self.keep),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        for entry in self.keep:
            if len(entry) > LONGEST_KEPT or not self.fold(entry).strip():
                raise ValueError(
                    f"keep takes 1 to {LONGEST_KEPT} visible characters: {entry!r:.60}"
                )

    @classmethod
    def chars(cls, n: int = 3) -> Analyzer:
        """Character n-grams without accents, for names and for tolerating typos.

        >>> Analyzer.chars(3)("I.B.M.")
        [' ib', 'ibm', 'bm ']
        """
        return cls(tokens="char", ngrams=(n, n), strip_accents=True)

    def replace(self, **changes: Any) -> Analyzer:
        """Return a copy with some settings changed."""
        return dataclasses.replace(self, **changes)

    def __call__(self, text: Any) -> list[str]:
        """Return the text's terms, in order."""
        return _terms(self.pipeline.listing([text]))

    def spans(self, text: Any) -> list[tuple[str, int, int]]:
        """Return each term with the start and end of what gave it in ``text``.

        Given tokens count as joined by spaces. A function's tokens are sought in the text, and
        one that is not there gets an empty span.

        >>> Analyzer().spans("Ｃａｆé, 牛奶")
        [('café', 0, 4), ('牛', 6, 7), ('牛奶', 6, 8), ('奶', 7, 8)]
        """
        if callable(self.tokens):
            text = text_input.text_of(text, 0)
            tokens = tokens_of(self.tokens(text), 0) if text else []
            spans = self.replace(tokens="given").spans(tokens)
            starts, ends = _places_in(text, tokens)
            return [(term, starts[start], ends[end]) for term, start, end in spans]
        listing = self.pipeline.listing([text], places=True)
        return list(zip(_terms(listing), *listing.places.T.tolist(), strict=True))

    def fold(self, text: str) -> str:
        """Return a string normalised as the terms are, but neither split nor stemmed."""
        return folding_of(self).fold(text)

    @property
    def stop_list(self) -> tuple[str, ...]:
        """The stop words, spelled out."""
        if isinstance(self.stop_words, str):
            return STOP_LISTS[self.stop_words]
        return tuple(self.stop_words or ())

    @cached_property
    def pipeline(self) -> Pipeline:
        """For the package's own use."""
        return self._compile(run_pairs=True)

    @cached_property
    def pipeline_without_pairs(self) -> Pipeline:
        """For the package's own use: the same terms, less the pairs of a run's characters."""
        return self._compile(run_pairs=False)

    def _compile(self, run_pairs: bool) -> Pipeline:
        # A function may be unhashable, and the cache should not keep it alive.
        return (compile_analyzer if callable(self.tokens) else _compiled)(self, run_pairs)

    def _settings(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def __reduce__(self) -> tuple[Any, ...]:
        settings = self._settings() | {"stop_words": self.stop_list}
        return Analyzer, tuple(settings.values())

    def __repr__(self) -> str:
        changed = [
            f"{name}={value!r}"
            for name, value in self._settings().items()
            if value != getattr(Analyzer, name)
        ]
        return f"Analyzer({', '.join(changed)})"


def analyzer_to_json(analyzer: Analyzer) -> dict[str, Any]:
    if callable(analyzer.tokens):
        raise ValueError(
            "an analyzer whose tokens is a function cannot be saved, since a file holds no code: "
            'tokenize first and use tokens="given", or use pickle'
        )
    return analyzer._settings() | {"stop_words": analyzer.stop_list}


def analyzer_from_json(saved: dict[str, Any]) -> Analyzer:
    return Analyzer(**saved)


def _terms(listing: Listing) -> list[str]:
    return list(map(listing.terms.tolist().__getitem__, listing.ids.tolist()))


def _places_in(text: str, tokens: Sequence[str]) -> tuple[dict[int, int], dict[int, int]]:
    """Map the tokens' starts and ends, as joined by spaces, to where they stand in the text."""
    starts, ends = {}, {}
    joined_at = at = 0
    lowered = _lowered(text)  # many tokenizers change the case
    for token in tokens:
        found = lowered.find(_lowered(token), at, at + len(token) + _TOKEN_SEARCH)
        starts[joined_at] = at if found < 0 else found
        joined_at += len(token)
        ends[joined_at] = at = at if found < 0 else found + len(token)
        joined_at += 1
    return starts, ends


def _lowered(text: str) -> str:
    """Lower a text so that each character keeps its place, whatever its neighbours."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


_TOKEN_SEARCH = 1000  # characters ahead; with no bound, tokens that are not there cost N²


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
    """Return one form for each list, so that equal analyzers compare equal."""
    if isinstance(words, str):
        return checks.one_of("stop_words, if not a list of words,", words, STOP_LISTS)
    listed = () if words is None else _words("stop_words", words)
    if listed and set(listed) <= set(STOP_LISTS):
        raise ValueError(
            f"stop_words={list(listed)} would stop only those very words: pass a list's name "
            "alone, or join lists through Analyzer(stop_words=name).stop_list"
        )
    names = [name for name, entries in STOP_LISTS.items() if set(entries) == set(listed)]
    return names[0] if names else listed or None
