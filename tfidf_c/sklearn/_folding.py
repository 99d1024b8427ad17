"""What each character means under scikit-learn's text rules."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from tfidf_c._native.text import BLANK, GAP, WORD, Folding, Letters

_is_word_character = re.compile(r"\w").match


@dataclass(frozen=True)
class SklearnFolding(Folding):
    """``str.lower`` and both accent strippers go a character at a time, capital sigma aside."""

    analyzer: str
    lowercase: bool = False
    strip_accents: Callable[[str], str] | None = None

    def letters(self, cluster: str) -> Letters:
        text = cluster.lower() if self.lowercase else cluster
        if self.strip_accents:
            text = self.strip_accents(text)
        return [(self._role(character), character) for character in text]

    def _role(self, character: str) -> int:
        if self.analyzer == "word":
            return WORD if _is_word_character(character) else GAP
        if character.isspace() and self.analyzer != "given":
            return BLANK if self.analyzer == "char" else GAP
        return WORD


def encode_with_sigmas(text: str, *how: str) -> bytes:
    """Encode a text, lowered here if it has a capital sigma, whose form depends on its word."""
    return str.encode(text.lower() if "Σ" in str.__str__(text) else text, *how)
