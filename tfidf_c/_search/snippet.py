"""Choosing the passage of a text that best shows why it matches a query."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from tfidf_c._search.results import Snippet

Span = tuple[str, int, int]  # term, start, end

REPEAT_WORTH = 0.05  # of a term's first match in a passage: more terms beat more of one term
LONGEST_WORD = 20  # characters that an edge of the passage gives up, to fall between words


def best_passage(
    text: str, spans: Sequence[Span], weights: Mapping[str, float], width: int
) -> Snippet:
    """Return at most ``width`` characters, around the weightiest run of the weighted terms."""
    matches = sorted((span for span in spans if span[0] in weights), key=lambda span: span[1:])
    whole = {term: 1 + round(1000 * weight) for term, weight in weights.items()}
    first, last = _best_run(matches, whole, width)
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
    return Snippet(text[start:end], marked, start)


def _best_run(matches: Sequence[Span], weights: Mapping[str, int], width: int) -> tuple[int, int]:
    """Return where the earliest of the best runs of matches that fit ``width`` starts and ends."""
    held: Counter[str] = Counter()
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
    return best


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
