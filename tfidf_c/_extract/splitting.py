"""A long text as passages of whole sentences."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from tfidf_c._base import checks
from tfidf_c._base.naming import public
from tfidf_c._extract.lines import is_heading
from tfidf_c._extract.sentences import WORD, one_text, sentence_spans, word_count


@public
class Passage(NamedTuple):
    """A piece of a text. It stands from ``start`` to ``end`` in the whole.

    >>> passages("  It rained. ")
    [Passage(text='It rained.', start=2, end=12)]
    """

    text: str
    start: int
    end: int


def passages(text: str, words: int = 200, *, overlap: int = 0) -> list[Passage]:
    """Cut a text into passages at the ends of its sentences. No word is left out.

    Args:
        text: one text.
        words: the most words in a passage. Only a sentence longer than that is cut inside. Two
            characters of Chinese or Japanese count as a word.
        overlap: the most words that a passage repeats from the one before, in whole sentences.

    >>> [passage.text for passage in passages("Bees fly. Wasps sting. Ants dig.", 4, overlap=2)]
    ['Bees fly. Wasps sting.', 'Wasps sting. Ants dig.']
    """
    text = one_text("passages", text)
    words = checks.whole_number("words", words, 1)
    overlap = checks.whole_number("overlap", overlap)
    if overlap >= words:
        raise ValueError(f"overlap must be less than words, which is {words}, not {overlap}")
    return [Passage(text[start:end], start, end) for start, end in _spans(text, words, overlap)]


def _spans(text: str, words: int, overlap: int) -> Iterator[tuple[int, int]]:
    spans = sentence_spans(text)
    sentences = [text[start:end] for start, end in spans]
    before = [0, *accumulate(map(word_count, sentences))]
    done = 0
    while done < len(spans):
        if before[done + 1] - before[done] > words:
            yield from _pieces(text, *spans[done], words, overlap)
            done += 1
            continue
        # Repeat what overlap allows, as far as the next new sentence still fits.
        first = bisect_left(before, max(before[done] - overlap, before[done + 1] - words), 0, done)
        end = full = bisect_right(before, before[first] + words) - 1
        while done < end < len(spans) and is_heading(*sentences[end - 1 : end + 1]):
            end -= 1  # a heading goes with what it heads
        done = end if end > done else full
        yield spans[first][0], spans[done - 1][1]


def _pieces(text: str, start: int, end: int, words: int, overlap: int) -> Iterator[tuple[int, int]]:
    """Cut one sentence between its words."""
    spans = [word.span() for word in WORD.finditer(text, start, end)]
    for first in range(0, len(spans) - overlap, words - overlap):
        yield spans[first][0], spans[min(first + words, len(spans)) - 1][1]
