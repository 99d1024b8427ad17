"""Which language a text is in, by its function words."""

from __future__ import annotations

import re
import struct
from functools import cache

from tfidf_c._extract.languages import FUNCTION_WORDS
from tfidf_c._extract.scripts import HAN, HIRAGANA, KATAKANA

_CANDIDATES = list(FUNCTION_WORDS)  # English first, to win ties
_WINDOW = 150  # characters, read at each of a few places in a long text
_WINDOWS = 8
_VOTE_BITS = 16  # each language's votes have a field of their own in one integer
_FIELDS = struct.Struct(f"<{len(_CANDIDATES)}H")

_KANA = re.compile(f"[{HIRAGANA}{KATAKANA}]")
_HAN = re.compile(f"[{HAN}]")
_HAN_PER_KANA = 4  # Japanese has fewer, and Chinese that quotes a Japanese name has more
_POINTS = "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670"  # Hebrew and Arabic vowels
_ANY_OF_THESE = re.compile(f"[{HIRAGANA}{KATAKANA}{_POINTS}а-я]")


def is_latin(language: str) -> bool:
    return FUNCTION_WORDS[language][0].isascii()


@cache
def _votes() -> tuple[dict[str, int], frozenset[str]]:
    """Return each function word's votes, and the words. A capital halves them: it may be a name."""
    votes: dict[str, int] = {}
    for place, language in enumerate(_CANDIDATES):
        # A language of another script stops English words too, so it wins a text that has both.
        vote = (1 if is_latin(language) else 4) << _VOTE_BITS * place
        for word in FUNCTION_WORDS[language]:
            if len(word) > 1 or word in "aeoy" or not word.isascii():
                votes[word.title()] = votes.get(word.title(), 0) + vote
                votes[word] = votes.get(word, 0) + 2 * vote
    return votes, frozenset(votes)


def language_of(text: str) -> str:
    """Return the language whose function words fit the text best. Chinese counts as English."""
    if len(text) > _WINDOW * _WINDOWS:
        starts = range(0, len(text), -(-len(text) // _WINDOWS))
        text = "\0".join([text[start : start + _WINDOW] for start in starts])
    plain = text.isascii()
    default = "english"
    if not plain and _ANY_OF_THESE.search(text):
        if len(_KANA.findall(text)) * _HAN_PER_KANA > len(_HAN.findall(text)):
            return "japanese"
        text = re.sub(f"[{_POINTS}]", "", text)
        default = "russian" if re.search("[а-я]", text) else default
    votes, known = _votes()
    total = sum(map(votes.__getitem__, known.intersection(text.split())))
    if not total:
        return default
    # Plain ASCII is one vote for English, so that "Los Angeles weather" is English.
    counts = _FIELDS.unpack((total + plain).to_bytes(_FIELDS.size, "little"))
    return _CANDIDATES[counts.index(max(counts))]
