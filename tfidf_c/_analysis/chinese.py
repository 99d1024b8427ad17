"""Chinese: simplified characters by OpenCC, and words by rjieba."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from itertools import accumulate, pairwise
from typing import Any

_HAN = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]")


# Dictionaries load with no lock, so a fork can leave none held: a race only loads twice.
@cache
def _converter() -> Callable[[str], str]:
    import opencc

    # Given a bare name, OpenCC would prefer any such file in the working folder.
    convert: Callable[[str], str]
    convert = opencc.OpenCC(str(files(opencc) / "clib/share/opencc/t2s.json")).convert
    return convert


@cache
def _jieba() -> Any:
    import rjieba

    return rjieba.Jieba()  # our own, which no other code's ``rjieba.add_word`` can change


def simplified(text: str) -> str:
    """Simplify each character on its own, so that a query folds as its document does."""
    # Twice, since what a character becomes may be traditional too.
    return _HAN.sub(lambda han: _converter()(_converter()(han[0])), text)


def cut(text: str) -> list[str]:
    """Cut runs of Han characters, joined by newlines, into pieces that add up to the text.

    Each newline is a piece. rjieba knows simplified words only, so it reads a simplified copy,
    which has a character for each of the text's, and the text is cut at the same places.
    """
    simplify, jieba = _converter(), _jieba()
    copy = simplify(text)
    if copy == text or len(copy) != len(text):
        words: list[str] = jieba.cut(text)
        return words
    edges = accumulate(map(len, jieba.cut(copy)), initial=0)
    return [text[start:end] for start, end in pairwise(edges)]


def parts_of_speech(words: list[str]) -> list[str]:
    """Return jieba's tag for each Han word, such as "n" or "v"; "x" if it has none."""
    simplify, jieba = _converter(), _jieba()
    tags = [""]
    for piece, tag in jieba.tag(simplify("\n".join(words)), False):
        if piece == "\n":
            tags.append("")
        else:
            tags[-1] = "x" if tags[-1] else tag  # a word that it cuts up has no tag
    return tags
