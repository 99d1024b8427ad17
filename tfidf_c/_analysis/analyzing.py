"""The ``Analyzer``: an immutable description of how a text becomes terms."""

from __future__ import annotations

import dataclasses
from functools import lru_cache
from typing import Any

from tfidf_c._analysis.compiling import compile_options
from tfidf_c._analysis.options import Options
from tfidf_c._analysis.pipeline import Pipeline
from tfidf_c._analysis.stop_words import STOP_LISTS
from tfidf_c._base import checks
from tfidf_c._base.lazy import cached_property
from tfidf_c._base.naming import public

_compiled = lru_cache(maxsize=32)(compile_options)


@public
@dataclasses.dataclass(frozen=True, repr=False)
class Analyzer(Options):
    """Turns a text into terms. The default is right for any script.

    Args:
        tokens: "word" (letters and digits), "whitespace", "char" (n-grams of characters inside
            words), "shingle" (see ``shingles``), "given" (each text is already a list of tokens),
            or a function from a text to its tokens.
        ngrams: the shortest and longest n-gram, of words or of characters.
        lowercase: whether to fold case.
        strip_accents: whether to take accents off Latin, Greek and Cyrillic letters.
        stop_words: a language, such as "english", or the words and phrases to leave out.
        stemmer: a Snowball language, such as "english".
        cjk: "grams" for each character and adjacent pair, or "words" to cut Chinese into words.
        keep: spellings that stay one term, unstemmed, such as "C++".
        letters: more characters that count as letters, such as "_".
        fold_variants: whether spellings that readers take for one word are one term: Arabic and
            Hebrew with and without vowel marks, the forms of alef, kaf, yeh and the Arabic
            digits, and ı and i.
        simplify: whether traditional Chinese meets simplified.
        identifiers: whether ``parseHTTPResponse`` also gives parse, http and response.
        split_chars: for "char", whether punctuation separates words that have no digit, and Han,
            kana and Hangul give characters and pairs.

    >>> Analyzer()("Some text")
    ['some', 'text']
    >>> Analyzer(stop_words="english", stemmer="english", keep=["C++"])("The joys of C++")
    ['joy', 'c++']
    """

    @classmethod
    def language(cls, name: str, **changes: Any) -> Analyzer:
        """A language's stop words, stemmer and casing. ``changes`` are any other options.

        >>> Analyzer.language("german")("Die Häuser der Stadt")
        ['haus', 'stadt']
        """
        checks.one_of("language", name, STOP_LISTS)
        preset: dict[str, Any] = {"simplify": True} if name == "chinese" else {"stemmer": name}
        return cls(**{"stop_words": name, **preset, **changes})

    @classmethod
    def chars(cls, n: int = 3) -> Analyzer:
        """Character n-grams without accents, for names and for tolerating typos.

        >>> Analyzer.chars(3)("I.B.M.")
        [' ib', 'ibm', 'bm ']
        """
        return cls(tokens="char", ngrams=(n, n), strip_accents=True, simplify=True)

    @classmethod
    def shingles(cls, n: int = 5) -> Analyzer:
        """Runs of n words, for near-duplicates. A shorter text is one term.

        In a script without spaces, each character counts as a word.

        >>> Analyzer.shingles(3)("One, two, three, four"), Analyzer.shingles(3)("蜜蜂养殖")
        (['one two three', 'two three four'], ['蜜蜂养', '蜂养殖'])
        """
        return cls(tokens="shingle", ngrams=(n, n))

    def replace(self, **changes: Any) -> Analyzer:
        """Return a copy with some options changed."""
        return dataclasses.replace(self, **changes)

    def __call__(self, text: Any) -> list[str]:
        """Return the text's terms, in order."""
        return self.pipeline.listing([text]).spelled_out()

    def spans(self, text: Any) -> list[tuple[str, int, int]]:
        """Return each term with the start and end of what gave it in ``text``.

        Given tokens count as joined by spaces. A function's tokens are sought in the text, and
        one that is not there gets an empty span.

        >>> Analyzer().spans("Ｃａｆé, 牛奶")
        [('café', 0, 4), ('牛', 6, 7), ('牛奶', 6, 8), ('奶', 7, 8)]
        """
        return self.pipeline.spans(text)

    def fold(self, text: str) -> str:
        """Return a string normalised as the terms are, but neither split nor stemmed."""
        return self._folding.fold(text)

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
        return (compile_options if callable(self.tokens) else _compiled)(self, run_pairs)

    def _options(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def _spelled_out(self) -> dict[str, Any]:
        """Return the options to save: a later version may have other words in a named list."""
        return self._options() | {"stop_words": self.stop_list}

    def __reduce__(self) -> tuple[Any, ...]:
        return Analyzer, tuple(self._spelled_out().values())

    def __repr__(self) -> str:
        changed = [
            f"{name}={value!r}"
            for name, value in self._options().items()
            if value != getattr(Analyzer, name)
        ]
        return f"Analyzer({', '.join(changed)})"
