"""Choosing the passage of a text that best shows why it matches a query."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tfidf_c._search.results import Snippet

Span = tuple[Any, int, int]  # what matches, its start and its end

REPEAT_WORTH = 0.05  # of a term's first match in a passage: more terms beat more of one term
LONGEST_WORD = 20  # characters that an edge of the passage gives up, to fall between words


def best_passage(
    text: str, spans: Iterable[Span], weights: Mapping[Any, float], width: int
) -> tuple[float, Snippet]:
    """Return the worth of the weightiest run of matches, and ``width`` characters around it."""
    matches = sorted(spans, key=lambda span: (span[1], span[2], span[0]))
    whole = {term: 1 + round(1000 * weight) for term, weight in weights.items()}
    worth, (first, last) = _best_run(matches, whole, width)
    start = max(0, min(first - max(0, width - (last - first)) // 2, len(text) - width))
    end = min(len(text), start + width)
    start, end = _between_words(text, start, end, first, min(last, end))

    marked: list[tuple[int, int]] = []
    for _, low, high in matches:
        low, high = max(low, start) - start, min(high, end) - start
        if low >= high:
            continue
        if marked and low <= marked[-1][1]:
            marked[-1] = marked[-1][0], max(high, marked[-1][1])
        else:
            marked.append((low, high))
    return worth, Snippet(text[start:end], marked, start)


def _best_run(
    matches: Sequence[Span], weights: Mapping[Any, int], width: int
) -> tuple[float, tuple[int, int]]:
    """Return the worth, start and end of the earliest of the best runs that fit ``width``."""
    held: Counter[Any] = Counter()
    best, best_worth = (0, 0), 0.0
    oldest = distinct = total = reach = 0  # whole numbers, so equal runs are exactly equal
    for newest, (term, _, end) in enumerate(matches):
        distinct += weights[term] * (not held[term])
        total += weights[term]
        held[term] += 1
        reach = max(reach, end)
        while oldest < newest and reach - matches[oldest][1] > width:
            dropped = matches[oldest][0]
            held[dropped] -= 1
            distinct -= weights[dropped] * (not held[dropped])
            total -= weights[dropped]
            oldest += 1
        if (worth := distinct + REPEAT_WORTH * (total - distinct)) > best_worth:
            best, best_worth = (matches[oldest][1], reach), worth
    return best_worth, best


def _between_words(text: str, start: int, end: int, first: int, last: int) -> tuple[int, int]:
    """Move the edges inwards, but not past ``first`` and ``last``, off cut words and spaces."""
    if start:
        starts = range(start, min(start + LONGEST_WORD, first) + 1)
        start = next((at for at in starts if text[at - 1].isspace()), start)
    if end < len(text):
        ends = range(end, max(end - LONGEST_WORD, last, start + 1) - 1, -1)
        end = next((at for at in ends if text[at].isspace()), end)
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return start, end
