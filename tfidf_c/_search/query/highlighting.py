"""Finding where a document's text matches a query, for a snippet."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tfidf_c._base import checks, text_input
from tfidf_c._native.planner import ANY_FIELD, IN_ORDER
from tfidf_c._native.query import split_keys
from tfidf_c._native.strings import Strings, decode
from tfidf_c._native.text import WEIGHTLESS
from tfidf_c._search.query.passage import Span, best_passage
from tfidf_c._search.query.planning import Outline
from tfidf_c._search.results import Snippet
from tfidf_c._search.snapshot import Snapshot
from tfidf_c._weighting import BM25, formula


def snippet(snapshot: Snapshot, query: Any, id: Any, width: int, text: Any) -> Snippet:
    if snapshot.settings.analyzer.tokens == "given":
        raise ValueError("a snippet needs texts, and this analyzer takes lists of tokens")
    planner, width = Outline(snapshot, query), checks.whole_number("width", width, 1)
    stored = snapshot.document(*snapshot.place_of(id)).text
    text = stored if text is None else text
    if text is None:
        raise ValueError("a snippet needs the text: use Index(store_text=True), or pass text")
    if not (planner.fields and isinstance(text, Mapping)):
        return best_passage(text, *_matches(planner, text, ANY_FIELD), width)[1]

    if text.keys().isdisjoint(planner.fields):
        raise ValueError(f"text has none of the index's fields: {', '.join(planner.fields)}")
    passages = []
    for field, name in enumerate(planner.fields):
        each = "" if text_input.is_missing(text.get(name)) else text[name]
        worth, passage = best_passage(each, *_matches(planner, each, field), width)
        passage.field = name
        passages.append(((worth, len(passage.text)), passage))
    return max(passages, key=lambda pair: pair[0])[1]


def _matches(planner: Outline, text: Any, field: int) -> tuple[set[Span], dict[Any, float]]:
    """Return where a text has each term or phrase of the query, and what each is worth."""
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {type(text).__name__}")
    snapshot = planner.snapshot
    places_of = defaultdict(list)
    for term, start, end in snapshot.pipeline.spans(text):
        places_of[term].append((start, end))
    words: list[Span] = []
    matches: set[Span] = set()
    terms_of = {}  # by match: the terms that give it its worth
    for keys, slop, its_field, excluded, *_ in planner.leaves:
        if excluded or (field != ANY_FIELD and its_field not in (field, ANY_FIELD)):
            continue
        found = planner.expansions.get(keys[0])
        terms = split_keys(found.terms) if found else list(map(decode, keys))
        if found or (len(terms) == 1 and terms[0] < WEIGHTLESS):
            terms = [term for term in terms if term in places_of]
            places = [place for term in terms for place in places_of[term]]
            del terms[1:]
        else:
            words = words or snapshot.pipeline.phrase_spans(text)
            in_order = slop == IN_ORDER
            places = list(_in_order(terms, words) if in_order else _near(terms, slop, words))
        name = b" ".join(keys)
        matches.update((name, start, end) for start, end in places)
        terms_of[name] = [term for term in terms if term < WEIGHTLESS]

    every = list({term for terms in terms_of.values() for term in terms})
    documents, df = snapshot.frequencies(Strings.of(every))
    idf = formula(BM25()).idf(documents, df)  # always positive, unlike some weightings'
    worth = dict(zip(every, idf.tolist(), strict=True))
    return matches, {name: sum(map(worth.__getitem__, terms)) for name, terms in terms_of.items()}


def _in_order(terms: list[str], words: Sequence[Span]) -> Iterator[tuple[int, int]]:
    said = [word[0] for word in words]
    for at, term in enumerate(said):
        if term == terms[0] and said[at : at + len(terms)] == terms:
            yield words[at][1], words[at + len(terms) - 1][2]


def _near(terms: list[str], slop: int, words: Sequence[Span]) -> Iterator[tuple[int, int]]:
    """Yield the shortest stretch that has the terms and ends at each of them, if it is in reach."""
    lacking = Counter(terms)
    held = [at for at, word in enumerate(words) if word[0] in lacking]
    first, short = 0, len(terms)
    for last in held:
        short -= lacking[words[last][0]] > 0
        lacking[words[last][0]] -= 1
        while lacking[words[held[first]][0]] < 0:
            lacking[words[held[first]][0]] += 1
            first += 1
        if not short and last - held[first] < len(terms) + slop:
            yield words[held[first]][1], words[last][2]
