"""What keywords and sentences need to know of scripts: their letters, and their punctuation."""

from __future__ import annotations

import re
import sys
from functools import cache

from tfidf_c._native.extract import CharacterClass

# Each is the inside of a regular expression's class.
HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
HIRAGANA = "\u3041-\u309f"
KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\uff66-\uff9f"
HANGUL = "\u1100-\u11ff\u3131-\u318e\uac00-\ud7ff"
THAI = "\u0e01-\u0e3a\u0e40-\u0e4e"
SOUTHEAST_ASIAN = THAI + "\u0e80-\u0eff\u1000-\u109f\u1780-\u17ff"  # Lao, Myanmar and Khmer too
IDEOGRAPHIC = HAN + HIRAGANA + KATAKANA
UNSPACED = IDEOGRAPHIC + SOUTHEAST_ASIAN

_PUNCTUATION = {
    CharacterClass.SPACE: " \n\r\xa0\u2009\u202f",
    CharacterClass.HYPHEN: "-\u2010\u2011·‧",  # the last two join the halves of a foreign name
    CharacterClass.JOINER: "&_",
    CharacterClass.SLASH: "/",
    CharacterClass.APOSTROPHE: "'’",
    CharacterClass.COMMA: ",",
    CharacterClass.POINT: ".",
    CharacterClass.OPENER: '!?:…"“”„‘«»¿¡—|•*#>\t',
    CharacterClass.PERCENT: "%％",
}
_LAST_CASED_BLOCK = 0x2200  # of the alphabets in common use


@cache
def character_classes() -> bytes:
    """Return the class of every code point."""
    classes = bytearray(sys.maxunicode + 1)
    for character in map(chr, range(_LAST_CASED_BLOCK)):
        if character.isdecimal():
            classes[ord(character)] = CharacterClass.DIGIT
        elif character.isupper() or character.islower():
            is_upper = character.isupper()
            classes[ord(character)] = CharacterClass.UPPER if is_upper else CharacterClass.LOWER
    for first, last in re.findall("(.)-(.)", UNSPACED):
        count = ord(last) + 1 - ord(first)
        classes[ord(first) : ord(last) + 1] = bytes([CharacterClass.UNSPACED]) * count
    for its_class, characters in _PUNCTUATION.items():
        for character in characters:
            classes[ord(character)] = its_class
    return bytes(classes)
