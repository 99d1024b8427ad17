"""What each character means to each kind of tokens. C asks once, and keeps the answer."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import dropwhile

from tfidf_c._analysis import unicode
from tfidf_c._native import text as native
from tfidf_c._native.text import Alphabet, Folding, Letters


@cache
def alphabet(folding: Folding) -> Alphabet:
    return Alphabet(folding)


@dataclass(frozen=True)
class WordFolding:
    """Words are found, then normalised."""

    lowercase: bool
    strip_accents: bool
    delete_punctuation: bool = False
    segment_han: bool = False
    keep_symbols: bool = False  # for finding spellings such as C++

    def fold(self, text: str) -> str:
        text = unicode.nfkc(unicode.IGNORABLE.sub("", text))
        if self.lowercase:
            text = unicode.nfkc(unicode.casefold(text))
        return unicode.strip_accents(text) if self.strip_accents else text

    def combining_role(self, character: str) -> int | None:
        if unicode.IGNORABLE.match(character) or not unicode.combines_backward(character):
            return None
        if unicode.is_mark(character):
            return native.COMBINING_MARK
        return native.COMBINING_LETTER if unicode.is_word_character(character) else None

    def is_inert_alone(self, mark: str) -> bool:
        return not (self.strip_accents or unicode.is_accent(mark)) and self.fold(mark) == mark

    def composes(self, character: str) -> bool:
        return unicode.composes(character)

    def letters(self, cluster: str) -> Letters:
        cluster = cluster.translate({ord(c): None for c in set(cluster) if not self._stays(c)})
        if not cluster:
            return []
        first, gap = cluster[0], [(native.GAP, " ")]
        if unicode.is_fraction(first):
            rest = "".join(dropwhile(unicode.is_mark, cluster[1:]))
            return gap + self._roles(self.fold(first)) + gap + self._roles(self.fold(rest))
        if unicode.is_word_character(first) or unicode.is_mark(first):
            return self._roles(self.fold(cluster))
        if self._role(first) == native.GAP:
            return gap
        return [(native.SYMBOL, part) for part in self.fold(first)] + self.letters(cluster[1:])

    def _stays(self, character: str) -> bool:
        if self.delete_punctuation and unicodedata.category(character)[0] == "P":
            return False
        return not unicode.IGNORABLE.match(character)

    def _roles(self, folded: str) -> Letters:
        letters = {part: (self._role(part), part) for part in set(folded) if self._stays(part)}
        return [letters[part] for part in folded if part in letters]

    def _role(self, character: str) -> int:
        if unicode.is_mark(character):
            return native.MARK
        if not unicode.is_word_character(character):
            visible = character.isprintable() and character != " "
            return native.SYMBOL if self.keep_symbols and visible else native.GAP
        script = unicode.run_script(character)
        if script is None:
            return native.WORD
        if script == "han" and self.segment_han:
            return native.SEGMENTED
        return native.RUN + unicode.RUN_SCRIPTS.index("han" if script == "kana" else script)


@dataclass(frozen=True)
class TokenFolding:
    """Tokens come as they are, or split at white space, and are not normalised."""

    lowercase: bool
    strip_accents: bool
    split: bool = False

    def fold(self, text: str) -> str:
        text = unicode.casefold(text) if self.lowercase else text
        return unicode.strip_accents(text) if self.strip_accents else text

    def combining_role(self, character: str) -> int | None:
        changes = self.lowercase or self.strip_accents
        return native.COMBINING_LETTER if changes and unicodedata.combining(character) else None

    def is_inert_alone(self, mark: str) -> bool:
        return False

    def composes(self, character: str) -> bool:
        return False

    def letters(self, cluster: str) -> Letters:
        return [
            (native.GAP if self.split and part.isspace() else native.WORD, part)
            for part in self.fold(cluster)
        ]
