"""The facts of Unicode that ``unicodedata`` does not state, and the folding of one string."""

from __future__ import annotations

import re
import unicodedata
from functools import cache
from itertools import groupby

# Default_Ignorable_Code_Point, without the zero-width space, which separates words.
IGNORABLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200c-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)

# The blocks of each script whose runs give characters and pairs.
_RUN_SCRIPT = re.compile(
    "(?P<han>[\u3005-\u3007\u3021-\u3029\u3038-\u303b\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
    "\U00020000-\U0003ffff])"
    "|(?P<kana>[\u3031-\u3035\u303c\u3041-\u30ff\u31f0-\u31ff\U0001aff0-\U0001b16f])"
    "|(?P<hangul>[\u1100-\u11ff\u3131-\u318e\ua960-\ua97f\uac00-\ud7ff])"
    "|(?P<thai>[\u0e00-\u0e7f])"
    "|(?P<lao>[\u0e80-\u0eff])"
    "|(?P<khmer>[\u1780-\u17ff])"
    "|(?P<myanmar>[\u1000-\u109f\ua9e0-\ua9ff\uaa60-\uaa7f])"
)
RUN_SCRIPTS = list(_RUN_SCRIPT.groupindex)

_ACCENTED_SCRIPTS = "LATIN", "GREEK", "CYRILLIC"
_STROKED = re.compile("LATIN (SMALL|CAPITAL) LETTER ([A-Z]) WITH STROKE")
_SHORT_I = {"и": "й", "И": "Й"}
_MANY_MARKS = 32  # characters: from here, the time that normalize takes to order marks tells


def run_script(character: str) -> str | None:
    found = _RUN_SCRIPT.match(character)
    return found.lastgroup if found and not character.isdecimal() else None


def is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


def is_word_character(character: str) -> bool:
    return unicodedata.category(character)[0] in "LN" or character == "_"


def is_fraction(character: str) -> bool:
    return unicodedata.decomposition(character).startswith("<fraction>")


def combines_backward(character: str) -> bool:
    """Whether NFKC may join the character to the one before it, or move it past that one."""
    first = unicodedata.normalize("NFKD", character)[0]
    return bool(unicodedata.combining(first)) or composes_backward(first)


def composes_backward(character: str) -> bool:
    """Whether NFKC may join the character to the one before it."""
    if "\u0300" <= character <= "\u036f" or "\u1160" <= character <= "\u11ff":
        return True  # an accent, or a Hangul vowel or tail
    return character in _composing_seconds(ord(character) // 256)


@cache
def _composing_seconds(block: int) -> set[str]:
    """Other characters compose only into characters of their own block."""
    characters = map(chr, range(256 * block, 256 * block + 256))
    parts = map(str.split, map(unicodedata.decomposition, characters))
    return {chr(int(part[1], 16)) for part in parts if len(part) == 2 and part[0][0] != "<"}


def nfkc(text: str) -> str:
    if len(text) > _MANY_MARKS:  # normalize orders a row of marks in quadratic time
        decomposed = "".join(unicodedata.normalize("NFKD", character) for character in text)
        rows = groupby(decomposed, lambda character: unicodedata.combining(character) > 0)
        text = "".join("".join(sorted(row, key=unicodedata.combining)) for _, row in rows)
    return unicodedata.normalize("NFKC", text)


def casefold(text: str) -> str:
    return text.casefold().replace("i\u0307", "i")


def strip_accents(text: str) -> str:
    kept: list[str] = []
    takes_accents, letter = False, ""
    for character in text:
        if not (takes_accents and unicodedata.combining(character)):
            takes_accents = character.isalpha() and unicodedata.name(character, "").startswith(
                _ACCENTED_SCRIPTS
            )
            letter = character
            kept.append(_bare_letter(character) if takes_accents else character)
        elif character == "\u0306":
            kept[-1] = _SHORT_I.get(letter, kept[-1])
    return "".join(kept)


def _bare_letter(letter: str) -> str:
    if letter in _SHORT_I.values():
        return letter
    base = unicodedata.normalize("NFD", letter)[0]
    stroked = _STROKED.fullmatch(unicodedata.name(base, ""))
    if not stroked:
        return base
    return stroked[2].lower() if stroked[1] == "SMALL" else stroked[2]
