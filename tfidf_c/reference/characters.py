"""What kind each character is, and how a string is folded."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from tfidf_c._analysis import chinese  # OpenCC's characters are the definition

if TYPE_CHECKING:
    from tfidf_c import Analyzer


def _ranges(ranges: str) -> list[range]:
    bounds = (part.split("-") for part in ranges.split())
    return [range(int(ends[0], 16), int(ends[-1], 16) + 1) for ends in bounds]


IGNORABLE = _ranges(
    "AD 34F 61C 115F-1160 17B4-17B5 180B-180F 200C-200F 202A-202E 2060-206F 3164 FE00-FE0F FEFF "
    "FFA0 FFF0-FFF8 1BCA0-1BCA3 1D173-1D17A E0000-E0FFF"
)
SCRIPTS = {
    "han": _ranges("3005-3007 3021-3029 3038-303B 3400-4DBF 4E00-9FFF F900-FAFF 20000-3FFFF"),
    "kana": _ranges("3031-3035 303C 3041-30FF 31F0-31FF 1AFF0-1B16F"),
    "hangul": _ranges("1100-11FF 3131-318E A960-A97F AC00-D7FF"),
    "thai": _ranges("E00-E7F"),
    "lao": _ranges("E80-EFF"),
    "khmer": _ranges("1780-17FF"),
    "myanmar": _ranges("1000-109F A9E0-A9FF AA60-AA7F"),
}
_HEBREW_AND_ARABIC = _ranges("590-6FF FB1E")
_TATWEEL, _HAMZAS = "\u0640", "\u0653\u0654\u0655"
_VARIANTS = dict.fromkeys("آأإٱٲٳ", "ا") | {"ک": "ك", "ی": "ي"} | dict.fromkeys(_HAMZAS, "")
_VARIANTS |= {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0) for digit in range(10)}


def finds_words(analyzer: Analyzer) -> bool:
    return analyzer.tokens in ("word", "char", "shingle")


def fold(text: str, analyzer: Analyzer) -> str:
    """Return a string normalised as terms are."""
    text = visible(text, analyzer)
    if finds_words(analyzer):
        text = unicodedata.normalize("NFKC", text)
    if analyzer.lowercase and analyzer.fold_variants:
        turkish = analyzer.stemmer == "turkish"
        text = re.sub("I(?!\u0307)", "ı", text) if turkish else text.replace("ı", "i")
    if analyzer.lowercase:
        text = text.casefold().replace("i\u0307", "i")
    if analyzer.fold_variants:
        text = "".join(_VARIANTS.get(c, c) for c in text if not _is_point(c))
    if analyzer.simplify:
        text = chinese.simplified(text)
    if finds_words(analyzer):
        text = unicodedata.normalize("NFKC", text)
    return _without_accents(text) if analyzer.strip_accents else text


def visible(text: str, analyzer: Analyzer) -> str:
    """Return the text without the characters that vanish."""
    if text.isascii():
        return text
    if analyzer.fold_variants:
        text = "".join(character for character in text if not _is_point(character))
    if not finds_words(analyzer):
        return text.replace("\U0010ffff", "")
    return "".join(character for character in text if not _is_ignorable(character))


def is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


def is_fraction(character: str) -> bool:
    return unicodedata.decomposition(character).startswith("<fraction>")


def is_letter(character: str, analyzer: Analyzer) -> bool:
    more = analyzer.letters + unicodedata.normalize("NFKC", analyzer.letters)
    return unicodedata.category(character)[0] in "LN" or character in more


@cache
def script_of(letter: str) -> str:
    """Return the script of a letter that forms runs, and otherwise "word"."""
    scripts = (name for name in SCRIPTS if _among(letter, SCRIPTS[name]))
    return "word" if letter.isdecimal() else next(scripts, "word")


def with_marks(text: str, clings: Callable[[str], Any] = is_mark) -> list[str]:
    """Split into characters, each with the marks that follow it."""
    starts = [at for at, character in enumerate(text) if not at or not clings(character)]
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]


def _among(character: str, ranges: list[range]) -> bool:
    return not character.isascii() and any(ord(character) in block for block in ranges)


@cache
def _is_point(character: str) -> bool:
    is_point = _among(character, _HEBREW_AND_ARABIC) and is_mark(character)
    return (is_point and character not in _HAMZAS) or unicodedata.normalize("NFKC", character)[
        0
    ] == _TATWEEL


@cache
def _is_ignorable(character: str) -> bool:
    return _among(character, IGNORABLE)


def _without_accents(text: str) -> str:
    letters = []
    for letter in with_marks(text, unicodedata.combining):
        script = unicodedata.name(letter[0], "").partition(" ")[0]
        if letter[0].isalpha() and script in ("LATIN", "GREEK", "CYRILLIC"):
            base, *accents = list(unicodedata.normalize("NFD", letter))
            plain, _, rest = unicodedata.name(base).partition(" WITH ")
            if letter[0] in "иИйЙ" and "\u0306" in accents:
                base = unicodedata.normalize("NFC", base + "\u0306")
            elif rest == "STROKE" and re.fullmatch(r"LATIN \w+ LETTER .", plain):
                base = unicodedata.lookup(plain)
            letter = base
        letters.append(letter)
    return "".join(letters)
