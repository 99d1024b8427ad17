"""What each character means to each kind of tokens. C asks once, and keeps the answer."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile, filterfalse
from typing import Literal, NamedTuple

from tfidf_c._analysis import chinese, unicode
from tfidf_c._native import text as native
from tfidf_c._native.text import Alphabet, Folding, Letters

# Full stops and apostrophes, with Hebrew's two marks of abbreviation.
_INSIDE_NAMES = ".．﹒․'＇’‘ʼ׳״"
_SHAPES = {"Lu": native.CAPITAL, "Lt": native.CAPITAL, "Ll": native.SMALL, "Nd": native.DIGIT}


@lru_cache(maxsize=64)
def alphabet(folding: Folding) -> Alphabet:
    return Alphabet(folding)


class Spelling(NamedTuple):
    """Which ways to write a word are one."""

    lowercase: bool
    strip_accents: bool
    fold_variants: bool
    simplify: bool
    turkish: bool  # I is the capital of ı, and the two i's stay apart

    def without_points(self, text: str) -> str:
        return unicode.POINTS.sub("", text) if self.fold_variants else text

    def fold(self, text: str) -> str:
        """Fold all but accents, which are taken off once the text is normalised."""
        if self.turkish:
            text = text.replace("I\u0307", "i").replace("I", "ı")
        elif self.lowercase and self.fold_variants:
            text = text.replace("ı", "i")
        if self.lowercase:
            text = unicode.casefold(text)
        if self.fold_variants:
            text = self.without_points(text).translate(unicode.VARIANTS)
        return chinese.simplified(text) if self.simplify else text


@dataclass(frozen=True)
class _SpellingFolding(Folding):
    spelling: Spelling

    @property
    def lowercase(self) -> bool:
        return self.spelling.lowercase

    def shape(self, character: str, vanishes: bool) -> int:
        if vanishes or unicode.is_mark(character):
            return native.CLINGS
        return _SHAPES.get(unicodedata.category(character), native.SHAPELESS)


@dataclass(frozen=True)
class WordFolding(_SpellingFolding):
    """Words are found, then normalised."""

    more_letters: str = ""
    punctuation: Literal["gap", "joint", "none"] = "gap"  # what it leaves between two words
    segment_han: bool = False
    keep_symbols: bool = False  # for finding spellings such as C++

    def fold(self, text: str) -> str:
        if text.isascii() and text.isalpha() and not self.spelling.turkish:  # as most prefixes are
            return text.lower() if self.spelling.lowercase else text
        text = unicode.nfkc(self.spelling.fold(unicode.nfkc(self._visible(text))))
        return unicode.strip_accents(text) if self.spelling.strip_accents else text

    def combining_role(self, character: str) -> int | None:
        if not self._visible(character) or not unicode.combines_backward(character):
            return None
        if unicode.is_mark(character):
            return native.COMBINING_MARK
        return native.COMBINING_LETTER if unicode.is_word_character(character) else None

    def is_inert_alone(self, mark: str) -> bool:
        accent = self.spelling.strip_accents or unicode.is_accent(mark)
        return not accent and self.fold(mark) == mark

    def composes(self, character: str) -> bool:
        return unicode.composes(character)

    def unusual_ascii(self) -> str:
        unusual = self.more_letters + "I" * self.spelling.turkish
        if self.punctuation != "gap" or self.keep_symbols:
            unusual += "".join(filterfalse(str.isalnum, native.ASCII))
        return "".join(filter(str.isascii, unusual))

    def letters(self, cluster: str) -> Letters:
        if len(cluster) == 1 and "\u4e00" <= cluster <= "\u9fff":  # thousands, and all alike
            han = chinese.simplified(cluster) if self.spelling.simplify else cluster
            return [(self._role(han), han)]
        cluster = cluster.translate({ord(c): None for c in set(cluster) if not self._stays(c)})
        if not cluster:
            return []
        first, gap = cluster[0], [(native.GAP, " ")]
        if unicode.is_fraction(first):
            rest = "".join(dropwhile(unicode.is_mark, cluster[1:]))
            return gap + self._roles(self.fold(first)) + gap + self._roles(self.fold(rest))
        if self._is_letter(first) or unicode.is_mark(first):
            return self._roles(self.fold(cluster))
        role = self._role(first)
        parts = self.fold(first) if role == native.SYMBOL else " "
        return [(role, part) for part in parts] + self.letters(cluster[1:])

    def _visible(self, text: str) -> str:
        return self.spelling.without_points(unicode.IGNORABLE.sub("", text))

    def _is_letter(self, character: str) -> bool:
        return unicode.is_word_character(character) or character in self.more_letters

    def _stays(self, character: str) -> bool:
        if self.punctuation == "none" and unicode.is_punctuation(character):
            return False
        if self.punctuation == "joint" and character in _INSIDE_NAMES:
            return character in self.more_letters
        return bool(self._visible(character))

    def _roles(self, folded: str) -> Letters:
        letters = {part: (self._role(part), part) for part in set(folded) if self._stays(part)}
        return [letters[part] for part in folded if part in letters]

    def _role(self, character: str) -> int:
        if unicode.is_mark(character):
            return native.MARK
        if not self._is_letter(character):
            if self.punctuation == "joint" and unicode.is_punctuation(character):
                return native.JOINT
            visible = character.isprintable() and character != " "
            return native.SYMBOL if self.keep_symbols and visible else native.GAP
        script = unicode.run_script(character)
        if script is None:
            return native.WORD
        if script == "han" and self.segment_han:
            return native.SEGMENTED
        if self.punctuation == "joint" and script not in ("han", "kana", "hangul"):
            return native.UNSPACED  # its letters are an alphabet's, too few for pairs to tell much
        return native.RUN + unicode.RUN_SCRIPTS.index("han" if script == "kana" else script)


@dataclass(frozen=True)
class TokenFolding(_SpellingFolding):
    """Tokens come as they are, or split at white space, and are not normalised."""

    split: bool = False

    def fold(self, text: str) -> str:
        text = self.spelling.fold(self.spelling.without_points(text.replace(native.WEIGHTLESS, "")))
        return unicode.strip_accents(text) if self.spelling.strip_accents else text

    def combining_role(self, character: str) -> int | None:
        changes = self.spelling.lowercase or self.spelling.strip_accents
        combines = changes and unicodedata.combining(character)
        stays = self.spelling.without_points(character)
        return native.COMBINING_LETTER if combines and stays else None

    def letters(self, cluster: str) -> Letters:
        return [
            (native.GAP if self.split and part.isspace() else native.WORD, part)
            for part in self.fold(cluster)
        ]
