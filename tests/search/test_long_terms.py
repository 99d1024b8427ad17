"""Terms of many blocks give the reference's hits while packed, once unpacked, and in between."""

import random
from functools import cache

import pytest

from tests.query.strategies import typed_query
from tfidf_c import BM25, Index, Query, TfIdf, reference
from tfidf_c.reference.queries import search_queries

WORDS = [f"w{number}" for number in (1, 2, 3, 4, 6, 9, 14, 20, 30, 45, 70, 110, 250, 590)]
WEIGHTINGS = [
    BM25(),
    BM25(b=1, k1=20),
    BM25(k1=0, variant="robertson"),
    BM25(variant="bm25l"),
    TfIdf(tf="frequency", idf="df_plus_one", norm=None),
    TfIdf(tf="augmented", norm=None),
    TfIdf(tf="log", norm=None),
]
# With no cache, every query finds its terms packed, and keeps nothing that it unpacks.
CACHES = pytest.mark.parametrize("cache_mb", [0, 128])


@pytest.fixture(scope="module")
def batches(zipf_texts):
    """Two segments, whose mean lengths are on either side of the index's."""
    return zipf_texts(7000, longest=12), zipf_texts(500, seed=1, longest=50)


def opened(path, batches, deleted, **options):
    index = Index.open(path, **options)
    for batch in batches:
        index.add(batch)
    index.delete(deleted)
    return index


def ranked(hits):
    return [(hit.id, hit.score) for hit in hits]


@pytest.fixture(scope="module")
def plain_cases(batches):
    generator, texts = random.Random(0), [text.split() for batch in batches for text in batch]
    queries = [[word] for word in WORDS[:9]]
    queries += [generator.sample(WORDS, generator.randint(2, 4)) for _ in range(30)]

    @cache
    def cases(weighting, deleted):
        live = [id for id in range(len(texts)) if id not in deleted]
        found = reference.search([texts[id] for id in live], queries, weighting, k=None)
        for words, hits in zip(queries, found, strict=True):
            hits[:] = [(live[row], score, {*words} <= {*texts[live[row]]}) for row, score in hits]
        return list(zip(map(" ".join, queries), found, strict=True))

    return cases


@CACHES
@pytest.mark.parametrize("number", range(len(WEIGHTINGS)))
def test_plain_queries_find_the_same_hits(
    number, cache_mb, batches, plain_cases, cpu_path, tmp_path
):
    weighting, deleted = WEIGHTINGS[number], range(0, 7500 * (number % 2), 9)
    some = range(1, 7500, 4)
    options = {"weighting": weighting, "cache_mb": cache_mb}
    with opened(tmp_path / "index", batches, deleted, **options) as index:
        for query, full in plain_cases(weighting, deleted):
            hits, complete = [hit[:2] for hit in full], [hit[:2] for hit in full if hit[2]]
            assert index.explain(query, hits[0][0]).score == hits[0][1]
            assert ranked(index.search(query, 5, require_all=True)) == complete[:5]
            for k in (1, 4, 30):
                assert ranked(index.search(query, k)) == hits[:k]
            allowed = [hit for hit in hits if hit[0] in some]
            assert ranked(index.search(query, 3, ids=some)) == allowed[:3]


@pytest.mark.parametrize("filler", [0, 300], ids=["shorter", "longer"])
def test_a_block_is_bounded_whatever_the_mean_length_has_become(filler, tmp_path):
    """Which posting of a block is the best changes as the mean moves."""
    generator = random.Random(filler)
    sizes = [(generator.randint(1, 6), generator.randint(0, 40)) for _ in range(3000)]
    texts = ["tea " * count**2 + "x " * more * count for count, more in sizes]
    batches = texts, ["x " * filler] * 400
    terms = [text.split() for batch in batches for text in batch]
    (hits,) = reference.search(terms, [["tea"]], BM25(), k=None)
    with opened(tmp_path / "index", batches, [], cache_mb=0) as index:
        for k in range(1, 60):
            assert ranked(index.search("tea", k)) == hits[:k]


@pytest.fixture(scope="module")
def many_rows():
    """Too many rows for a byte each, sparse terms in thousands, and large counts that come late."""
    generator = random.Random(2)
    shares = {"tea": 0.048, "milk": 0.047, "mint": 0.004, "cup": 0.3, "pot": 0.07}
    terms = [["x"] * generator.randint(0, 9) for _ in range(90_000)]
    for word, share in shares.items():
        for own in generator.sample(terms, int(share * len(terms))):
            own += [word] * generator.choice([1, 1, 1, 2, 5])
    terms[-300] += ["milk"] * 256 + ["pot"] * 70_000
    queries = [["tea", "milk"], ["mint", "tea", "cup"], ["cup", "pot"], list(shares)]
    found = reference.search(terms, queries, BM25(), k=None)
    complete = [
        [hit for hit in hits if {*words} <= {*terms[hit[0]]}]
        for words, hits in zip(queries, found, strict=True)
    ]
    cases = zip(map(" ".join, queries), found, complete, strict=True)
    return list(map(" ".join, terms)), list(cases)


@CACHES
def test_the_longest_terms_find_the_same_hits(many_rows, cache_mb, cpu_path, tmp_path):
    texts, cases = many_rows
    with opened(tmp_path / "index", [texts], [], cache_mb=cache_mb) as index:
        for query, hits, complete in cases:
            for k in (1, 10, 31, 32, 33, 300, 20_000):
                assert ranked(index.search(query, k)) == hits[:k]
                assert ranked(index.search(query, k, require_all=True)) == complete[:k]


@pytest.fixture(scope="module", params=[None, {"title": 2, "body": 1}], ids=["plain", "fields"])
def typed_cases(request, zipf_texts):
    fields, generator, texts = request.param, random.Random(1), zipf_texts(1500, longest=20)
    if fields:
        titles = zipf_texts(len(texts), seed=2, longest=3)
        texts = [{"title": a, "body": b} for a, b in zip(titles, texts, strict=True)]
    typed = [typed_query(generator, WORDS, at % 3) for at in range(30)]
    typed += [f'"{rare} {common}"' for rare in WORDS[8:12] for common in WORDS[:2]]
    queries = list(map(Query, [*typed, "w1*", "w2*", "w1~"]))
    deleted = range(0, len(texts), 50)
    live = [id for id in range(len(texts)) if id not in deleted]
    found = search_queries(
        [texts[id] for id in live], queries, Index().analyzer, BM25(), fields=fields
    )
    hits = [[(live[row], score) for row, score in each] for each in found]
    return texts, fields, deleted, list(zip(queries, hits, strict=True))


@CACHES
def test_typed_queries_find_the_same_hits(typed_cases, cache_mb, cpu_path, tmp_path):
    texts, fields, deleted, cases = typed_cases
    with opened(tmp_path / "index", [texts], deleted, fields=fields, cache_mb=cache_mb) as index:
        for query, hits in cases:
            for k in (2, 32, 100):
                assert ranked(index.search(query, k)) == hits[:k], query
            assert index.count(query) == len(hits), query
