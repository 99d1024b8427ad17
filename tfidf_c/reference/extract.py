"""Keywords and summaries, from one text's tokens and the positions where its sentences start."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from tfidf_c.reference.joins import cosine_of

_NOT_KEYWORDS = ("number", "stop")


class Token(NamedTuple):
    start: int
    end: int
    term: str
    kind: str  # "content", "modifier", "weak", "number" or "stop"
    idf: float | None = None  # None: by the text's own sentences


@dataclass
class _Word:
    start: int
    end: int
    kind: str
    link: str  # to the word before: "broken", "space" or "touching"
    sentence: int
    tokens: list[Token] = field(default_factory=list)

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(token.term for token in self.tokens)


def _is_wide(character: str) -> bool:
    return "\u3000" < character < "\ua000" or "\U00020000" <= character <= "\U0003ffff"


def _glues(left: str, mark: str, right: str) -> bool:
    if mark in "-\u2010\u2011":
        return True
    if _is_wide(left) or _is_wide(right):
        return False
    if mark == ".":
        return not ("a" <= left <= "z" and "A" <= right <= "Z")
    if mark == ",":
        return "0" <= left <= "9" and "0" <= right <= "9"
    return mark in "&'’"


def _link(text: str, start: int, end: int) -> str:
    if start >= end:
        return "touching"
    spaced = not _is_wide(text[start - 1]) and not _is_wide(text[end])
    return "space" if spaced and not text[start:end].strip(" \n\r\xa0\u2009\u202f") else "broken"


def _words(text: str, tokens: Sequence[Token], breaks: Sequence[int]) -> list[_Word]:
    words: list[_Word] = []
    reached = 0
    clitics: list[Token] = []  # left out, unless the word goes on after them
    for token in tokens:
        sentence = bisect_right(breaks, token.start)
        goes_on = bool(words) and words[-1].sentence == sentence
        glued = goes_on and token.start == reached + 1 and _glues(*text[reached - 1 : reached + 2])
        if glued and text[reached] in "'’" and token.end - token.start <= 2:
            reached = token.end
            clitics.append(token)
            continue
        counts = token.kind not in _NOT_KEYWORDS
        overlaps = goes_on and token.start < reached and words[-1].kind not in _NOT_KEYWORDS
        if not glued and not (overlaps and counts):
            link = _link(text, reached, token.start) if goes_on else "broken"
            words.append(_Word(token.start, token.end, token.kind, link, sentence))
            clitics = []
        words[-1].tokens += [*clitics, token]
        clitics = []
        words[-1].end = max(words[-1].end, token.end)
        if counts:
            words[-1].kind = token.kind
        reached = max(reached, token.end)
    for word in words:
        parts = len(word.tokens)
        if parts > 1 and word.end - word.start == 2 * parts - 1 and text[word.start + 1] == ".":
            word.kind = "stop"
    for before, word in pairwise(words):
        if before.terms == word.terms:
            word.link = "broken"
    return words


def _idf(token: Token, sentences: int, holding: int) -> float:
    return math.log((1 + sentences) / (1 + holding)) + 1 if token.idf is None else token.idf


def _word_weights(words: list[_Word]) -> list[float]:
    places = defaultdict(list)
    for word in words:
        for term in word.terms:
            places[term].append(word.sentence)
    sentences = len({word.sentence for word in words})
    weights = [0.0] * len(words)
    for i, word in enumerate(words):
        for token in word.tokens:
            if token.kind not in _NOT_KEYWORDS:
                idf = _idf(token, sentences, len(set(places[token.term])))
                if token.idf is not None:
                    idf *= idf
                weights[i] += idf * (1 + math.log(len(places[token.term])))
    return weights


def _worth(words: list[_Word], place: range) -> float:
    """How much an occurrence looks like a whole noun phrase."""
    worth = 0.625 ** sum(words[i].kind == "weak" for i in place)
    if words[place[-1]].kind == "modifier":
        worth /= 4
    for edge, outside in ((place.start, place.start - 1), (place.stop, place.stop)):
        if edge < len(words) and words[edge].link == "space" and words[outside].kind == "content":
            worth /= 8
    return worth


def keywords(
    text: str, tokens: Sequence[Token], breaks: Sequence[int], k: int, max_words: int
) -> list[tuple[int, int, float]]:
    """Return the start, end and score of the best phrases, best first."""
    words = _words(text, tokens, breaks)
    weights = _word_weights(words)

    def key(first: int, end: int) -> tuple[str, ...]:
        return tuple(term for word in words[first:end] for term in word.terms)

    phrases = defaultdict(list)
    for first in range(len(words)):
        for last in range(first, min(first + max_words, len(words))):
            if words[last].kind in _NOT_KEYWORDS or (last > first and words[last].link == "broken"):
                break
            phrases[key(first, last + 1)].append(range(first, last + 1))

    scored = []
    for places in phrases.values():
        shown = max(places, key=lambda place: _worth(words, place))
        characters = sum(words[i].end - words[i].start for i in shown)
        weight = 0.0
        for i in shown:
            weight += weights[i]
        occurrences = sum(_worth(words, place) for place in places)
        score = occurrences * math.sqrt(characters * weight / (1 + places[0].start / 50))
        scored.append((score, shown, len(places)))

    found = []
    uses: Counter[tuple[str, ...]] = Counter()
    covered: Counter[tuple[str, ...]] = Counter()
    for score, shown, count in sorted(scored, key=lambda item: -item[0]):
        singles = [key(i, i + 1) for i in shown]
        pairs = [key(i, i + 2) for i in shown[:-1]]
        if all(uses[word] < 3 for word in singles) and all(covered[pair] < count for pair in pairs):
            found.append((words[shown[0]].start, words[shown[-1]].end, score))
            uses.update(singles)
            for pair in pairs:
                covered[pair] = count
    return found[:k]


def _cosine(a: dict[str, float], b: dict[str, float]) -> float:
    squares = sum(x * x for x in a.values()) * sum(x * x for x in b.values())
    dot = sum(weight * b.get(term, 0) for term, weight in a.items())
    return cosine_of(dot, squares)


def summarize(
    tokens: Sequence[Token],
    breaks: Sequence[int],
    most: int,
    lengths: Sequence[int],
    most_length: int,
) -> list[tuple[int, float]]:
    """Return the number and score of each chosen sentence, in order."""
    placed = [(bisect_right(breaks, t.start) - 1, t) for t in tokens if t.kind != "stop"]
    holding = Counter(term for _, term in {(i, token.term) for i, token in placed})
    vectors: list[dict[str, float]] = [defaultdict(float) for _ in breaks]
    whole: dict[str, float] = defaultdict(float)
    for i, token in placed:
        idf = _idf(token, len(breaks), holding[token.term])
        vectors[i][token.term] += idf
        whole[token.term] += idf
    scores = []
    for i, vector in enumerate(vectors):
        rest = {term: weight - vector.get(term, 0) for term, weight in whole.items()}
        scores.append(_cosine(vector, rest) / math.sqrt(1 + i / max(2, len(breaks) / 20)))

    chosen: list[int] = []
    for i in sorted(range(len(breaks)), key=lambda i: -scores[i]):
        fits = len(chosen) < most and sum(lengths[j] for j in [*chosen, i]) <= most_length
        if fits and all(_cosine(vectors[i], vectors[j]) < 0.65 for j in chosen):
            chosen.append(i)
    return [(i, scores[i]) for i in sorted(chosen)]
