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
    tags = [""]
    for piece, tag in jieba.tag(simplify("\n".join(words)), False):
        if piece == "\n":
            tags.append("")
        else:
            tags[-1] = "x" if tags[-1] else tag  # a word that it cuts up has no tag
    return tags
