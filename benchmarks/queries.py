"""Queries of each kind, drawn from runs of words in the texts."""

from __future__ import annotations

import random
import re
import string
from collections.abc import Callable
from typing import NamedTuple

QUERIES = 1000
WORD = re.compile(r"[^\W_]+")


class Kind(NamedTuple):
    """``operator`` is or, and, phrase, prefix, fuzzy1 or fuzzy2."""

    operator: str
    least: int = 1
    most: int = 1


KINDS = {
    "one word": Kind("or"),
    "any of 2-4 words": Kind("or", 2, 4),
    "any of 8-16 words": Kind("or", 8, 16),
    "all of 2-4 words": Kind("and", 2, 4),
    "a phrase of 2 words": Kind("phrase", 2, 2),
    "a phrase of 3 words": Kind("phrase", 3, 3),
    "a prefix of 3-5 letters": Kind("prefix"),
    "a word with 1 edit": Kind("fuzzy1"),
    "a word with 2 edits": Kind("fuzzy2"),
}


def draw(texts: list[str], kind: Kind, count: int = QUERIES) -> list[str]:
    """Return the bare words of each query, with no operator."""
    generator = random.Random(repr(kind))
    change = _CHANGES.get(kind.operator)
    drawn: list[str] = []
    while len(drawn) < count:
        words = WORD.findall(generator.choice(texts).lower())
        length = generator.randint(kind.least, kind.most)
        if len(words) < length:
            continue
        start = generator.randrange(len(words) - length + 1)
        run = " ".join(words[start : start + length])
        if change is None:
            drawn.append(run)
        elif len(run) >= 5 and run.isascii() and run.isalpha():
            drawn.append(change(run, generator))
    return drawn


def _misspelt(word: str, generator: random.Random) -> str:
    at, letter = generator.randrange(len(word)), generator.choice(string.ascii_lowercase)
    return word[:at] + generator.choice(["", letter, letter + word[at]]) + word[at + 1 :]


_CHANGES: dict[str, Callable[[str, random.Random], str]] = {
    "prefix": lambda word, generator: word[: generator.randint(3, 5)],
    "fuzzy1": _misspelt,
    "fuzzy2": lambda word, generator: _misspelt(_misspelt(word, generator), generator),
}
