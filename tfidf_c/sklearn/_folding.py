"""What each character means under scikit-learn's text rules."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from tfidf_c._native import text as native
from tfidf_c._native.text import Folding, Letters

_ONE_CLASS = re.compile(
    r"""
    (?P<flags> (?:\(\?[aisu]+\))? )
    (?P<edge> (?:\\b)? )
    (?P<group> \((?:\?:)? )?
    (?P<class> \\[dDsSwW] | \. | \[ (?:\^|(?!\^)) (?:[^\\]|\\.) (?:[^]\\]|\\.)* \] )
    (?P<again> (?P=class)* )
    (?P<repeat> \+ | \* | \{ (?P<fewest>[0-9]{1,4}) ,\} )
    (?(group) \) )
    (?P=edge)
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Tokens:
    """Tokens that are rows of characters from one class. ``re`` says which those are."""

    member: re.Pattern[str]
    fewest: int
    # With ``\\b`` at both ends, a row is no token if one of these that is no member touches it.
    word_character: re.Pattern[str] | None


def tokens_of(estimator: Any) -> Tokens | None:
    """Return the estimator's tokens, if C can find them."""
    if estimator.tokenizer is not None:
        return _tokens_by(r"\S+") if estimator.tokenizer is str.split else None
    return _tokens_by(estimator.token_pattern) if type(estimator.token_pattern) is str else None


@lru_cache(maxsize=32)
def _tokens_by(pattern: str) -> Tokens | None:
    if not (found := _ONE_CLASS.fullmatch(pattern)):
        return None
    flags, one = found["flags"], found["class"]
    fewest = len(found["again"]) // len(one) + int(found["fewest"] or found["repeat"] == "+")
    has_edges = found["edge"] and one != r"\w"
    # \b goes by \w as it is without (?i).
    if not fewest or (has_edges and re.search(rf"{flags}{one}(?<!(?-i:\w))", _every_character())):
        return None
    word_character = re.compile(rf"{flags}(?-i:\w)") if has_edges else None
    return Tokens(re.compile(flags + one), fewest, word_character)


def _every_character() -> str:
    return str(np.arange(sys.maxunicode + 1, dtype="<u4").data, "utf-32-le", "surrogatepass")


@dataclass(frozen=True)
class SklearnFolding(Folding):
    """``str.lower`` and both accent strippers go a character at a time, capital sigma aside."""

    analyzer: str  # one of scikit-learn's, or "given" for features that stay as they are
    lowercase: bool = False
    strip_accents: Callable[[str], str] | None = None
    tokens: Tokens | None = None  # for "word"

    def letters(self, cluster: str) -> Letters:
        text = cluster.lower() if self.lowercase else cluster
        if self.strip_accents:
            text = self.strip_accents(text)
        return [(self._role(character), character) for character in text]

    def two_forms(self, character: str) -> str | None:
        return "σς" if character == "Σ" and self.lowercase else None

    def shape(self, character: str, vanishes: bool) -> int:
        """Let ``str.lower`` say what the character is to a sigma before it."""
        if f"aΣ{character}".lower()[1] == "σ":
            return native.SMALL
        return native.CLINGS if f"aΣ{character}a".lower()[1] == "σ" else native.SHAPELESS

    def _role(self, character: str) -> int:
        if tokens := self.tokens:
            if tokens.member.match(character):
                return native.WORD
            spoils = tokens.word_character and tokens.word_character.match(character)
            return native.JOINT if spoils else native.GAP
        if character.isspace() and self.analyzer != "given":
            return native.BLANK if self.analyzer == "char" else native.GAP
        return native.WORD
