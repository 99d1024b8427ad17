"""Keywords and summaries, from one text's tokens and the positions where its sentences start."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from tfidf_c.reference.extract_words import KEYWORD_KINDS, Word, words_of
from tfidf_c.reference.extract_words import Token as Token
from tfidf_c.reference.joins import cosine_of


def _idf(token: Token, sentences: int, holding: int) -> float:
    return math.log((1 + sentences) / (1 + holding)) + 1 if token.idf is None else token.idf


def _word_weights(words: list[Word]) -> list[float]:
    places = defaultdict(list)
    for word in words:
        for term in word.terms:
            places[term].append(word.sentence)
    sentences = len({word.sentence for word in words})
    weights = [0.0] * len(words)
    for i, word in enumerate(words):
        content = [token for token in word.tokens if token.kind in KEYWORD_KINDS]
        for token in content or word.tokens if word.kind in KEYWORD_KINDS else ():
            idf = _idf(token, sentences, len(set(places[token.term])))
            if token.idf is not None:
                idf *= idf
            weights[i] += idf * (1 + math.log(len(places[token.term])))
    return weights


def _edge_worth(inside: Word, outside: Word, later: Word) -> float:
    """The worth of a cut between two words. The later one holds their link."""
    if later.link == "name":
        return 1 / 16
    apart = later.link == "broken" or inside.unspaced != outside.unspaced
    if apart or outside.kind not in KEYWORD_KINDS or (later is outside and inside.kind == "number"):
        return 1
    if inside.unspaced or outside.kind != "content":
        return 1 / 2 if later.recurs else 1
    return 1 / 2 if (inside.capitalised or inside.link == "name") and not later.recurs else 1 / 8


def _joint_worth(before: Word, word: Word, after: Word | None) -> float:
    """The worth of two neighbours in a phrase, and of the word after them in it."""
    if before.kind == "number" and word.link != "name":
        return 0
    if word.recurs:
        return 1
    if "weak" in (before.kind, word.kind) or (word.kind == "modifier" and not after):
        return 0
    is_verb = (before.kind, word.kind) == ("content", "modifier")
    if is_verb and word.link == "space" and before.capitals:
        return 0
    beside_name = before.link == "name" or (after and after.link == "name")
    return 1 / 4 if word.link == "space" and (is_verb or beside_name) else 1


def _worth(words: list[Word], place: range, max_words: int) -> float:
    """How much an occurrence looks like a whole noun phrase."""
    own, following = words[place.start : place.stop], words[place.stop : place.stop + 1]
    first, last = own[0], own[-1]
    if first.kind not in KEYWORD_KINDS or last.kind == "stop":
        return 0
    worth = 1 / 4 if last.kind == "modifier" else 1
    if len(own) == 1:
        if "bound" in first.traits or first.kind == "modifier":
            return 0
        worth = 1 / 8 if first.kind == "weak" else 1
    for before, word, after in zip(own, own[1:], [*own[2:], None], strict=False):
        worth *= _joint_worth(before, word, after)
    left = _edge_worth(first, words[place.start - 1], first) if place.start else 1
    right = _edge_worth(last, following[0], following[0]) if following else 1
    worth *= 1 / 2 if left == right == 1 / 2 else left * right
    is_long = len(own) > max_words
    if any(word.link == "name" for word in [first, *following]) and (is_long or not _is_name(own)):
        return 0
    return worth * max_words / len(own) if is_long else worth


def _is_name(words: list[Word]) -> bool:
    return all(word.link == "name" for word in words[1:])


def _runs(words: list[Word], max_words: int) -> list[range]:
    """Return every run of words that is a phrase, or may be inside one."""
    runs = []
    for first in range(len(words)):
        for end in range(first + 1, len(words) + 1):
            own = words[first:end]
            fits = len(own) <= max_words or (max_words >= 3 and len(own) <= 6 and _is_name(own))
            joined = all(word.link != "broken" for word in own[1:])
            if not (fits and joined and (own[-1].kind in KEYWORD_KINDS or own[-1].link == "name")):
                break
            runs.append(range(first, end))
    return runs


def keywords(
    shape: str, tokens: Sequence[Token], breaks: Sequence[int], k: int, max_words: int
) -> list[tuple[int, int, float]]:
    """Return the start, end and score of the best phrases, best first. See ``words_of``."""
    words = words_of(shape, tokens, breaks)
    weights = _word_weights(words)

    def key(first: int, end: int) -> tuple[str, ...]:
        return tuple(term for word in words[first:end] for term in word.terms)

    phrases = defaultdict(list)
    for place in _runs(words, max_words):
        phrases[key(place.start, place.stop)].append(place)

    counts = {place: len(places) for places in phrases.values() for place in places}

    def worth_of(place: range) -> float:
        worth, count, i = _worth(words, place, max_words), counts[place], place.start
        if len(place) > 1:
            return worth
        if count == 1:
            return 0 if words[i].kind == "weak" else worth
        in_pair = any(counts.get(range(first, first + 2), 0) >= count for first in (i - 1, i))
        return worth / 4 if in_pair else worth

    scored = []
    for places in phrases.values():
        worths = {place: worth for place in places if (worth := worth_of(place))}
        if not worths:
            continue
        shown = max(worths, key=worths.__getitem__)
        characters = sum(words[i].end - words[i].start for i in shown)
        weight = occurrences = 0.0
        for i in shown:
            weight += weights[i]
        for worth in worths.values():
            occurrences += worth
        first = next(iter(worths)).start
        score = occurrences * math.sqrt(characters * weight / (1 + first / 50))
        scored.append((score, shown, len(places)))

    found = []
    uses: Counter[tuple[str, ...]] = Counter()
    covered: Counter[tuple[str, ...]] = Counter()
    for score, shown, count in sorted(scored, key=lambda item: -item[0]):
        singles = [key(i, i + 1) for i in shown]
        cuts_name = any(
            word.link == "name" for word in words[shown.start : shown.stop + 1 : len(shown)]
        )
        shared = [
            key(i, i + 2)
            for i in shown[:-1]
            if cuts_name or {"number", "stop"}.isdisjoint((words[i].kind, words[i + 1].kind))
        ]
        is_covered = any(covered[it] >= count for it in (shared if len(shown) > 1 else singles))
        if is_covered or any(uses[it] >= 3 for it in singles):
            continue
        found.append((words[shown[0]].start, words[shown[-1]].end, score))
        for i, single in zip(shown, singles, strict=True):
            uses[single] += words[i].kind in KEYWORD_KINDS
            if any(words[j].link == "name" for j in (i, i + 1) if j in shown):
                covered[single] = max(covered[single], count)
            if i + 1 in shown:
                covered[key(i, i + 2)] = count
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


def top_terms(
    rows: Sequence[Sequence[str]], labels: Sequence[Hashable], k: int
) -> dict[Hashable, list[tuple[str, float]]]:
    """Return each label's best terms with their scores. Rows are lists of terms.

    Of equal scores, the term that the rows have first comes first.
    """
    counts: dict[Hashable, Counter[str]] = {label: Counter() for label in labels}
    for row, label in zip(rows, labels, strict=True):
        counts[label].update(row)
    overall = sum(counts.values(), Counter())
    df = Counter(term for row in rows for term in dict.fromkeys(row))
    sizes, totals = Counter(labels), {label: own.total() for label, own in counts.items()}
    total = overall.total()

    def score(label: Hashable, term: str) -> float:
        count, own = counts[label][term], totals[label]
        if len(counts) == 1:
            return count * math.log((len(rows) + 1) / df[term])
        per_text = [counts[it][term] / sizes[it] for it in counts]
        like_the_rest = count * (total - own) < 1.5 * (overall[term] - count) * own
        if like_the_rest or max(per_text) < 1.5 * min(per_text):
            return 0
        return count * math.log(count * total / (own * overall[term]))

    found = {}
    for label, own in counts.items():
        scored = [(term, it) for term in df if own[term] and (it := score(label, term)) > 0]
        found[label] = sorted(scored, key=lambda item: -item[1])[:k]
    return found
