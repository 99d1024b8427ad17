"""Chinese words, by rjieba."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import accumulate, pairwise


@cache
def _tools() -> tuple[Callable[[str], str], Callable[[str], list[str]]]:
    """Load the dictionaries. No lock, so a fork can leave none held: a race only loads twice."""
    import opencc
    import rjieba

    # An instance of our own, which no other code's ``rjieba.add_word`` can change.
    return opencc.OpenCC("t2s").convert, rjieba.Jieba().cut


def cut(text: str) -> list[str]:
    """Cut runs of Han characters, joined by newlines, into pieces that add up to the text.

    Each newline is a piece. rjieba knows simplified words only, so it reads a simplified copy,
    which has a character for each of the text's, and the text is cut at the same places.
    """
    simplify, words_of = _tools()
    simplified = simplify(text)
    if simplified == text or len(simplified) != len(text):
        return words_of(text)
    edges = accumulate(map(len, words_of(simplified)), initial=0)
    return [text[start:end] for start, end in pairwise(edges)]
