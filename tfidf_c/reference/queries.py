"""A ``Query`` without an index: each clause is tried on each document's words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

from tfidf_c._native.text import WEIGHTLESS
from tfidf_c._search.query.syntax import Query
from tfidf_c.reference import analysis
from tfidf_c.reference.characters import SCRIPTS
from tfidf_c.reference.joins import cosine_of
from tfidf_c.reference.syntax import Clause, parse
from tfidf_c.reference.weighting import idf, tf

if TYPE_CHECKING:
    from tfidf_c import Analyzer


def search_queries(
    texts: Sequence[Any],
    queries: Iterable[Query],
    analyzer: Analyzer,
    weighting: Any,
    *,
    fields: Mapping[str, int] | None = None,
    require_all: bool = False,
) -> list[list[tuple[int, float]]]:
    """Return all of each query's hits as (row, score). With ``fields``, each text is a mapping.

    >>> from tfidf_c import Analyzer, TfIdf
    >>> texts, counts = ["wine red", "red wine", "red wine vinegar"], TfIdf(idf="none", norm=None)
    >>> search_queries(texts, [Query('"red wine" -vin*')], Analyzer(), counts)
    [[(1, 2.0)]]
    """
    documents = texts if fields else [{"": text} for text in texts]
    corpus, rankings = _Corpus(documents, fields or {"": 1}, analyzer), []
    for query in queries:
        reading = _Matcher(corpus, query.typos)
        met = reading.rows(parse(query.text, tuple(fields or ())), _Surroundings(require_all))
        rows = met.rows & reading.wanted if met else set()
        hits = [(row, corpus.score(row, reading.bag, weighting)) for row in rows]
        rankings.append(sorted(hits, key=lambda hit: (-hit[1], hit[0])))
    return rankings


def edits(a: str, b: str) -> int:
    """Count insertions, deletions, replacements and swaps of neighbours, none over another."""
    table = [[i + j for j in range(len(b) + 1)] for i in range(len(a) + 1)]
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            ways = [table[i - 1][j] + 1, table[i][j - 1] + 1]
            ways.append(table[i - 1][j - 1] + (a[i - 1] != b[j - 1]))
            if i > 1 and j > 1 and a[i - 2 : i] == b[j - 2 : j][::-1]:
                ways.append(table[i - 2][j - 2] + 1)
            table[i][j] = min(ways)
    return table[-1][-1]


# By name, with single terms first: the terms that count as one, and a boost for each mention.
_Bag = dict[tuple[bool, str], tuple[set[str], list[float]]]


class _Corpus:
    def __init__(self, texts: Sequence[Any], fields: Mapping[str, int], analyzer: Analyzer) -> None:
        self.analyzer = analyzer
        self.counts: list[Counter[str]] = [Counter() for _ in texts]
        self.places: dict[tuple[int, str], list[tuple[str, int]]] = {}
        self.term_of: dict[str, str] = {}  # by word
        for row, document in enumerate(texts):
            for field, weight in fields.items():
                text = document.get(field) or ""
                self.counts[row].update(analysis.analyze(text, analyzer) * weight)
                self.places[row, field] = analysis.positions(text, analyzer)
                self.term_of.update(self.words(text))
        self.df = Counter(term for counts in self.counts for term in counts)
        self.mean_length = sum(each.total() for each in self.counts) / max(len(texts), 1)

    def words(self, text: str) -> list[tuple[str, str]]:
        """Return each word with its term. Without a stemmer, every term counts as a word."""
        single = self.analyzer.replace(ngrams=(1, 1))
        words = analysis.analyze(text, single.replace(stemmer=None))
        pairs = zip(words, analysis.analyze(text, single), strict=True)
        return [pair for pair in pairs if not (single.stemmer and _is_unspaced(pair[0]))]

    def holders(self, terms: set[str], field: str | None) -> set[int]:
        return {
            row
            for (row, name), places in self.places.items()
            if field in (None, name) and any(term in terms for term, _ in places)
        }

    def phrase(self, text: str, slop: int | None, field: str | None) -> set[int]:
        terms = analysis.phrase(text, self.analyzer)
        words = analysis.phrase(text, self.analyzer.replace(stemmer=None, stop_words=None))
        # In a document, a stop phrase may have taken a word's weight.
        slots = [
            {
                term,
                WEIGHTLESS + word,
                *(analysis.phrase(word, self.analyzer) if term[0] == WEIGHTLESS else ()),
            }
            for term, word in zip(terms, words, strict=True)
        ]

        def starts_at(start: int, places: list[tuple[str, int]]) -> bool:
            if slop is None:
                return all(
                    any((term, at) in places for term in slot)
                    for at, slot in enumerate(slots, start)
                )
            near = Counter(term for term, at in places if 0 <= at - start < len(terms) + slop)
            return any(
                not Counter(each) - near
                for each in product(*(slot & near.keys() for slot in slots))
            )

        return {
            row
            for (row, name), places in self.places.items()
            if field in (None, name) and any(starts_at(start, places) for _, start in places)
        }

    def score(self, row: int, bag: _Bag, weighting: Any) -> float:
        documents, counts = len(self.counts), self.counts[row]

        def weight(count: int, among: list[int], df: int) -> float:
            part = tf(weighting, count, sum(among), max(count, *among), self.mean_length)
            return part * idf(weighting, documents, df)

        dot = query_square = size = 0.0
        mentions = [len(boosts) for _, boosts in bag.values()]
        for _, (terms, boosts) in sorted(bag.items()):
            df = max((self.df[term] for term in terms), default=0)
            factor = 0.0
            for boost in boosts:
                factor += boost
            if weighting.norm == "l2":
                factor = weight(len(boosts), mentions, df) * (factor / len(boosts))
            query_square += factor * factor
            if count := sum(counts[term] for term in terms):
                dot += factor * weight(count, list(counts.values()), df)
        if weighting.norm is None or not dot:
            return dot
        for term in sorted(counts):
            each = weight(counts[term], list(counts.values()), self.df[term])
            size += abs(each) if weighting.norm == "l1" else each * each
        return dot / size if weighting.norm == "l1" else cosine_of(dot, query_square * size)


class _Surroundings(NamedTuple):
    require_all: bool
    strict: bool = False  # whether text that splits is a phrase
    excluded: bool = False
    field: str | None = None
    boost: float = 1.0


class _Met(NamedTuple):
    rows: set[int]
    required: bool = False
    positive: bool = True  # False if a document may meet it by what it lacks


class _Matcher:
    """Finds the rows that meet each clause, and gathers the terms that score."""

    def __init__(self, corpus: _Corpus, typos: bool) -> None:
        self.corpus, self.analyzer, self.typos = corpus, corpus.analyzer, typos
        self.bag: _Bag = {}
        self.wanted: set[int] = set()  # the rows that match something that is not excluded

    def rows(self, clause: Clause, context: _Surroundings) -> _Met | None:
        """Return None for a clause that has no term."""
        kind = clause.kind
        if kind == "words":
            return self._words(clause.text, context)
        if kind == "phrase":
            self._score_for(clause.text, context)
            return self._phrase(clause.text, clause.number, context)
        if kind in ("prefix", "typo"):
            return self._pattern(clause, context)
        inside = context._replace(
            require_all=context.require_all and kind != "not",
            strict=context.strict or kind in ("must", "not", "field", "all"),
            excluded=context.excluded != (kind == "not"),
            field=clause.text if kind == "field" else context.field,
            boost=context.boost * clause.number if kind == "boost" else context.boost,
        )
        found = [met for each in clause.inner if (met := self.rows(each, inside))]
        if not found:
            return None
        if kind == "not":
            return _Met(set(range(len(self.corpus.counts))) - found[0].rows, True, False)
        if kind in ("group", "boost"):
            return _side_by_side(found, context.require_all)
        return _any(found) if kind == "any" else _all(found)

    def _words(self, text: str, context: _Surroundings) -> _Met | None:
        corrected = self._score_for(text, context, self.typos)

        def holders(term: str) -> _Met:
            return self._leaf(
                self.corpus.holders(corrected.get(term, {term}), context.field), context
            )

        found = []
        if context.strict:
            for word in text.split():
                terms = analysis.phrase(word, self.analyzer)
                if len(terms) > 1 and (met := self._phrase(word, None, context)):
                    found.append(_Met(met.rows))
                else:
                    found += map(holders, analysis.analyze(word, self.analyzer))
        else:
            terms = analysis.analyze(text, self.analyzer)
            if context.require_all:
                terms = [term for term in terms if not _is_pair(term, self.analyzer)]
            found += map(holders, terms)
        met = _side_by_side(found, context.require_all)
        return met and _Met(met.rows)

    def _phrase(self, text: str, slop: int | None, context: _Surroundings) -> _Met | None:
        if not analysis.phrase(text, self.analyzer):
            return None
        return _all([self._leaf(self.corpus.phrase(text, slop, context.field), context)])

    def _pattern(self, clause: Clause, context: _Surroundings) -> _Met | None:
        bare = self.analyzer.replace(
            stemmer=None, stop_words=None, ngrams=(1, 1), identifiers=False
        )
        if not (spans := bare.spans(clause.text)):
            return None
        word, start, _ = spans[-1]
        if _is_unspaced(word) and bare.cjk == "grams":
            return self._words(clause.text, context._replace(strict=True))
        head = clause.text[:start]
        self._score_for(head, context)
        before = self._phrase(head, None, context)
        if clause.kind == "prefix":
            name, reached = (
                f"{word}*",
                [each for each in self.corpus.term_of if each.startswith(word)],
            )
        else:
            name, reached = f"{word}~{clause.number}", self._near(word, clause.number)
        terms = {self.corpus.term_of[each] for each in reached}
        self._add((True, name), terms, context)
        last = self._leaf(self.corpus.holders(terms, context.field), context)
        return _Met(last.rows & before.rows if before else last.rows)

    def _near(self, word: str, most: int) -> list[str]:
        return [each for each in self.corpus.term_of if edits(word, each) <= most]

    def _score_for(
        self, text: str, context: _Surroundings, typos: bool = False
    ) -> dict[str, set[str]]:
        """Put a text's terms in the bag, and return what each that was corrected stands for."""
        corrected: dict[str, set[str]] = {}
        names = {}
        pieces = text.split() if context.strict else [text]
        for piece in pieces if typos and not context.excluded else []:
            if context.strict and len(analysis.phrase(piece, self.analyzer)) > 1:
                continue
            for word, term in self.corpus.words(piece):
                if term in names or self.corpus.df[term] or len(word) < 5 or re.search(r"\d", word):
                    continue
                near = self._near(word, 1) or self._near(word, 2 if len(word) >= 9 else 1)
                if near and not _is_unspaced(word):
                    corrected[term] = {self.corpus.term_of[each] for each in near}
                    names[term] = True, f"{word}~"
        for term in analysis.analyze(text, self.analyzer):
            self._add(names.get(term, (False, term)), corrected.get(term, {term}), context)
        return corrected

    def _add(self, name: tuple[bool, str], terms: set[str], context: _Surroundings) -> None:
        if not context.excluded:
            self.bag.setdefault(name, (terms, []))[1].append(context.boost)

    def _leaf(self, rows: set[int], context: _Surroundings) -> _Met:
        if not context.excluded:
            self.wanted |= rows
        return _Met(rows)


def _any(found: list[_Met]) -> _Met:
    return _Met(set().union(*(met.rows for met in found)), False, all(m.positive for m in found))


def _all(found: list[_Met]) -> _Met:
    rows = set.intersection(*(met.rows for met in found))
    return _Met(rows, True, any(met.positive for met in found))


def _side_by_side(found: list[_Met], require_all: bool) -> _Met | None:
    if len(found) < 2:
        return found[0] if found else None
    required = [met for met in found if met.required or require_all]
    optional = [met for met in found if not (met.required or require_all)]
    if not optional or any(met.positive for met in required):
        return _all(required)
    return _all([*required, _any(optional)])._replace(required=False)


def _is_unspaced(word: str) -> bool:
    return any(ord(word[0]) in block for blocks in SCRIPTS.values() for block in blocks)


def _is_pair(term: str, analyzer: Analyzer) -> bool:
    return _is_unspaced(term) and len(analysis.phrase(term, analyzer)) > 1
