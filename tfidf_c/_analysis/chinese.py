"""Chinese words, by rjieba."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import accumulate, pairwise
from typing import Any


@cache
def _tools() -> tuple[Callable[[str], str], Any]:
    """Load the dictionaries. No lock, so a fork can leave none held: a race only loads twice."""
    import opencc
    import rjieba

    # An instance of our own, which no other code's ``rjieba.add_word`` can change.
    return opencc.OpenCC("t2s").convert, rjieba.Jieba()


def cut(text: str) -> list[str]:
    """Cut runs of Han characters, joined by newlines, into pieces that add up to the text.

    Each newline is a piece. rjieba knows simplified words only, so it reads a simplified copy,
    which has a character for each of the text's, and the text is cut at the same places.
    """
    simplify, jieba = _tools()
    simplified = simplify(text)
    if simplified == text or len(simplified) != len(text):
        words: list[str] = jieba.cut(text)
        return words
    edges = accumulate(map(len, jieba.cut(simplified)), initial=0)
    return [text[start:end] for start, end in pairwise(edges)]


def parts_of_speech(words: list[str]) -> list[str]:
    """Return jieba's tag for each Han word, such as "n" or "v"; "x" if it has none."""
    simplify, jieba = _tools()
    tagged = (jieba.tag(word, False) for word in simplify("\n".join(words)).split("\n"))
    return [parts[0][1] if len(parts) == 1 else "x" for parts in tagged]
