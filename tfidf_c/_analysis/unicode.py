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

# What Hebrew and Arabic writers may leave out: vowel and chant marks, and tatweel. Madda and hamza
# are not here, since they first compose with their letter.
POINTS = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u0652"
    "\u0656-\u065f\u0670\u06d6-\u06dc\u06df-\u06e4\u06e7\u06e8\u06ea-\u06ed\ufb1e"
    "\ufcf2-\ufcf4\ufe71\ufe77\ufe79\ufe7b\ufe7d\ufe7f]"  # these are a tatweel with marks
)
# The forms of alef, Persian kaf and yeh, Arabic and Persian digits, and a madda or hamza left over.
VARIANTS = str.maketrans(
    "آأإٱٲٳکی" + "".join(map(chr, [*range(0x660, 0x66A), *range(0x6F0, 0x6FA)])),
    "ااااااكي" + "0123456789" * 2,
    "\u0653\u0654\u0655",
)

# The blocks of each script whose runs give characters and pairs.
_RUN_SCRIPT = (
    "(?P<han>[\u3005-\u3007\u3021-\u3029\u3038-\u303b\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
    "\U00020000-\U0003ffff])"
    "|(?P<kana>[\u3031-\u3035\u303c\u3041-\u30ff\u31f0-\u31ff\U0001aff0-\U0001b16f])"
    "|(?P<hangul>[\u1100-\u11ff\u3131-\u318e\ua960-\ua97f\uac00-\ud7ff])"
    "|(?P<thai>[\u0e00-\u0e7f])"
    "|(?P<lao>[\u0e80-\u0eff])"
    "|(?P<khmer>[\u1780-\u17ff])"
    "|(?P<myanmar>[\u1000-\u109f\ua9e0-\ua9ff\uaa60-\uaa7f])"
)
RUN_SCRIPTS = re.findall(r"<(\w+)>", _RUN_SCRIPT)

_ACCENTED_SCRIPTS = "LATIN", "GREEK", "CYRILLIC"
_STROKED = re.compile("LATIN (SMALL|CAPITAL) LETTER ([A-Z]) WITH STROKE")
_SHORT_I = {"и": "й", "И": "Й"}
_MANY_MARKS = 32  # characters: from here, the time that normalize takes to order marks tells


def run_script(character: str) -> str | None:
    found = None if character.isascii() else re.match(_RUN_SCRIPT, character)  # slow to compile
    return found.lastgroup if found and not character.isdecimal() else None


def is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


def is_word_character(character: str) -> bool:
    return unicodedata.category(character)[0] in "LN"


def is_punctuation(character: str) -> bool:
    return unicodedata.category(character)[0] == "P"


def is_fraction(character: str) -> bool:
    return unicodedata.decomposition(character).startswith("<fraction>")


def is_accent(character: str) -> bool:
    """Whether it is one of the marks that compose with letters of any block."""
    return "\u0300" <= character <= "\u036f"


def combines_backward(character: str) -> bool:
    """Whether NFKC may join the character to the one before it, or move it past that one."""
    first = unicodedata.normalize("NFKD", character)[0]
    if unicodedata.combining(first) or is_accent(first) or "\u1160" <= first <= "\u11ff":
        return True  # the last are Hangul's vowels and tails
    return first in _compositions(ord(first) // 256)[1::3]


def composes(character: str) -> bool:
    """Whether NFKC makes the character of two in its block, or makes another with it."""
    return character in _compositions(ord(character) // 256)


@cache
def _compositions(block: int) -> str:
    """Return threes of characters, end to end: a pair, and what it composes into in the block."""
    characters = map(chr, range(256 * block, 256 * block + 256))
    parts = ((whole, unicodedata.decomposition(whole).split()) for whole in characters)
    return "".join(
        chr(int(pair[0], 16)) + chr(int(pair[1], 16)) + whole
        for whole, pair in parts
        if len(pair) == 2 and pair[0][0] != "<" and unicodedata.is_normalized("NFC", whole)
    )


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
