"""Showing why a document matches a query, and which words were corrected."""

from __future__ import annotations

from typing import Any

from tfidf_c._native.planner import ANY_FIELD, IN_ORDER
from tfidf_c._native.query import expand, split_keys
from tfidf_c._native.strings import Strings, decode
from tfidf_c._search.query.expanding import lexicons
from tfidf_c._search.query.planning import Leaf, Outline, Planner
from tfidf_c._search.query.syntax import Query
from tfidf_c._search.results import Explanation, TermShare
from tfidf_c._search.snapshot import Snapshot


def explain(snapshot: Snapshot, query: Any, id: Any) -> Explanation:
    planner, place = Outline(snapshot, query), snapshot.place_of(id)
    score, shares = planner.explain(place)
    terms, missing = [], []
    for key, share in shares.items():
        if share[0]:
            terms.append(TermShare(_held(planner, key, place), *share))
        else:
            missing.append(planner.name_of(key))
    terms.sort(key=lambda term: -term.share)
    if not isinstance(query, Query):
        return Explanation(score, terms, missing)

    only = snapshot.request(1, None, [id], None)[2]

    def meets(node: int) -> bool:
        planner.keep_only(node)
        return bool(planner.count(only))

    missing += [
        _shown(planner, leaf)
        for leaf in planner.leaves
        if (leaf.excluded or not leaf.is_term) and meets(leaf.node) == leaf.excluded
    ]
    return Explanation(score if meets(planner.root) else 0.0, terms, list(dict.fromkeys(missing)))


def corrections(snapshot: Snapshot, query: Any) -> dict[str, list[str]]:
    corrected = {}
    for found in Planner(snapshot, query, 0).expansions.values():
        if found.corrects:
            words = split_keys(expand(lexicons(snapshot), found.word, found.edits, as_words=True))
            terms = [split_keys(expand(lexicons(snapshot), word, 0))[0] for word in words]
            df = dict(zip(words, snapshot.df(Strings.of(terms)).tolist(), strict=True))
            corrected[found.word] = sorted(filter(df.get, words), key=lambda word: -df[word])
    return corrected


def _held(planner: Outline, key: bytes, place: tuple[int, int]) -> str:
    """Name a term, or those that a document has of the terms that count as one."""
    if (found := planner.expansions.get(key)) is None:
        return decode(key)
    shares = planner.explain(place, found.terms)[1].items()
    return "|".join(decode(term) for term, share in shares if share[0])


def _shown(planner: Outline, leaf: Leaf) -> str:
    shown = " ".join(map(planner.name_of, leaf.keys))
    if len(leaf.keys) > 1:
        shown = f'"{shown}"' + ("" if leaf.slop == IN_ORDER else f"~{leaf.slop}")
    if leaf.field != ANY_FIELD:
        shown = f"{planner.fields[leaf.field]}:{shown}"
    return "-" * leaf.excluded + shown
