"""Random trees of clauses, against brute force: the same ids, order and scores."""

import random
from functools import cache

import pytest

from tests.query.strategies import typed_query
from tfidf_c import BM25, Analyzer, Index, Query, TfIdf
from tfidf_c.reference.metadata import facets, items, passes
from tfidf_c.reference.queries import search_queries

WORDS = (
    "the of pump pumps pumping valve valves water waters wafer 蜜蜂 养殖 蜂 pressures x1".split()
)
STOPS = "the", "of"
SETTINGS = {
    "plain": (Analyzer(), BM25(), None),
    "english": (Analyzer(stop_words=STOPS, stemmer="english"), BM25(), None),
    "fields": (Analyzer(stop_words=STOPS), BM25(variant="bm25l"), {"title": 3, "body": 1}),
    "even fields": (Analyzer(stemmer="english"), BM25(), {"body": 1, "x": 1, "title": 1}),
    "negative idf": (Analyzer(), TfIdf(tf="augmented", idf="df_plus_one", norm=None), None),
    "cosine of pairs": (Analyzer(ngrams=(1, 2), stop_words=STOPS), TfIdf(tf="log"), None),
}


def random_text(generator, longest):
    chosen = generator.choices(WORDS, [0.7**at for at in range(len(WORDS))], k=longest)
    return " ".join(chosen[: generator.randint(0, longest)])


@cache
def history(name):
    """Return some adds and deletes, the documents that they leave, and queries with their hits."""
    analyzer, weighting, fields = SETTINGS[name]
    generator, steps, live = random.Random(name), [], {}
    for size in (150, 25, 4):
        added = {
            id: (
                {field: random_text(generator, 5) for field in fields}
                if fields
                else random_text(generator, 9),
                {"tags": generator.sample("abcde", id % 3), "n": id % 7} if id % 5 else {},
            )
            for id in generator.sample(range(200), size)
        }
        deleted = generator.sample(range(200), 8)
        steps.append((added, deleted))
        live = {id: live[id] for id in live if id not in added} | added
        live = {id: live[id] for id in live if id not in deleted}
    # A word of a deleted document may reach its stem, so one that stays has every word.
    every = " ".join(WORDS)
    steps.append(({200: ({"body": every} if fields else every, {})}, []))
    live |= steps[-1][0]

    texts, patterns, cases = [text for text, _ in live.values()], not weighting.norm, []
    for require_all, count in ((False, 90), (True, 30)):
        queries = [
            Query(
                typed_query(generator, WORDS, 1 + at % 3, patterns), typos=patterns and at % 2 > 0
            )
            for at in range(count)
        ]
        found = search_queries(
            texts, queries, analyzer, weighting, fields=fields, require_all=require_all
        )
        for query, hits in zip(queries, found, strict=True):
            cases.append((query, require_all, [(list(live)[row], score) for row, score in hits]))
    return steps, live, cases


def changed(index, steps):
    for added, deleted in steps:
        texts, metadata = zip(*added.values(), strict=True)
        index.add(list(texts), list(added), metadata)
        index.delete(deleted)
    return index


def built(name):
    analyzer, weighting, fields = SETTINGS[name]
    return changed(Index(analyzer, weighting, fields=fields), history(name)[0])


def ranked(hits):
    return [(hit.id, hit.score) for hit in hits]


@pytest.mark.parametrize("name", SETTINGS)
def test_hits_and_counts_agree_with_the_reference(name, cpu_path):
    index = built(name)
    for query, require_all, expected in history(name)[2]:
        for k in (1, 3, 500):
            assert ranked(index.search(query, k, require_all=require_all)) == expected[:k], query
        assert index.count(query, require_all=require_all) == len(expected), query


def test_a_reopened_file_and_a_batch_give_the_same_hits(tmp_path):
    (analyzer, weighting, fields), (steps, _, cases) = SETTINGS["fields"], history("fields")
    with Index.open(tmp_path / "i", analyzer=analyzer, weighting=weighting, fields=fields) as index:
        changed(index, steps)
    loose = [(query, hits[:5]) for query, require_all, hits in cases if not require_all]
    with Index.open(tmp_path / "i", readonly=True) as index:
        loose.append(("water pump", ranked(index.search("water pump", 5))))
        found = index.search_many((query for query, _ in loose), 5)
    assert list(found) == [(at, *hit) for at, (_, hits) in enumerate(loose) for hit in hits]


def test_filters_pages_and_facets_agree_with_the_reference(cpu_path):
    index, (_, live, cases) = built("english"), history("english")
    where = {"$or": [{"tags": {"!=": "a"}}, {"n": {"exists": False}}]}
    for query, require_all, every in cases:
        options = {"where": where, "require_all": require_all}
        hits = [hit for hit in every if passes(live[hit[0]][1], where)]
        assert ranked(index.search(query, 3, offset=2, **options)) == hits[2:5]
        assert ranked(index.search(query, 4, min_score=0.5, **options)) == [
            hit for hit in hits[:4] if hit[1] >= 0.5
        ]
        assert index.count(query, **options) == len(hits)
        for field in ("tags", "n"):
            expected = facets((live[id][1] for id, _ in hits), field)
            assert index.facets(field, query, k=3, **options) == expected[:3]
            best, seen = [], set()
            for hit in hits:
                if seen.isdisjoint(keys := items(live[hit[0]][1].get(field))):
                    best.append(hit)
                    seen.update(keys)
            assert ranked(index.search(query, 6, offset=1, distinct=field, **options)) == best[1:7]


@pytest.mark.parametrize("name", ["english", "fields", "cosine of pairs"])
def test_an_explanation_has_the_score_of_a_hit_and_none_for_another_document(name):
    index, (_, live, cases) = built(name), history(name)
    for query, require_all, expected in cases:
        for id in () if require_all else list(live)[::45]:
            why = index.explain(query, id)
            assert why.score == dict(expected).get(id, 0), query


def test_the_best_of_many_are_the_start_of_all_the_hits(cpu_path):
    generator, index = random.Random(0), Index(Analyzer(stop_words=["the"]))
    index.add(random_text(generator, 8) + " common" * (at % 21 == 0) for at in range(50_000))
    index.delete(range(0, 50_000, 7))
    for text in (
        *('"of pump"', '"pump pumps of valve"', '"the the the the"', '"common of"', '"of common"'),
        *('"water of"~1 -"the of"', '"the the" OR "of wafer"', "+common pump*", "common -of"),
        *("pump*", "wa*", "valve~", '"of pump" OR "water of"'),
    ):
        every = index.search(Query(text), 50_000)
        assert len(every) == index.count(Query(text))
        for k in (1, 10, 100, 101):
            assert ranked(index.search(Query(text), k)) == ranked(every[:k]), text
