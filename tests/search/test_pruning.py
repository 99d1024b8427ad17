"""Corpora large enough to have sparse and dense terms, against the exhaustive reference."""

import copy
import random

import pytest

from tfidf_c import BM25, Analyzer, Index, TfIdf, reference


def ranking(hits):
    return [(hit.id, hit.score) for hit in hits]


def exhaustive(documents, queries, weighting):
    """Rank {id: text} in full for each query."""
    ids, terms = list(documents), [text.split() for text in documents.values()]
    found = reference.search(terms, [query.split() for query in queries], weighting, k=None)
    return [[(ids[row], score) for row, score in each] for each in found]


@pytest.fixture(scope="module")
def queries(zipf_texts):
    made = zipf_texts(14, seed=1, longest=4) + zipf_texts(8, seed=2, longest=16)
    return [*made, "w1", "w1 w2 w3", "w400 w25", "w2 nowhere", " ".join(zipf_texts(20, seed=3))]


@pytest.mark.parametrize("changed", [False, True], ids=["fresh", "changed"])
def test_pruning_never_changes_a_result(weighting, changed, cpu_path, zipf_texts, queries):
    documents = dict(enumerate(zipf_texts(1100)))
    index = Index(weighting=weighting)
    index.add(iter(documents.values()))
    if changed:
        index.search_many(queries)  # so that the estimates date from another mean length
        for size in (100, 12):
            texts = zipf_texts(size, seed=size, longest=25)
            documents |= zip(index.add(texts), texts, strict=True)
        gone = random.Random(0).sample(list(documents), 9)
        index.delete(gone)
        documents = {id: text for id, text in documents.items() if id not in gone}
    some = set(list(documents)[::3])

    for query, full in zip(queries, exhaustive(documents, queries, weighting), strict=True):
        for k in (1, 10, 70, 5000):
            assert ranking(index.search(query, k)) == full[:k]
        assert ranking(index.search(query, 5, ids=some)) == [h for h in full if h[0] in some][:5]
        words = set(query.split())
        complete = [hit for hit in full if words <= set(documents[hit[0]].split())]
        assert ranking(index.search(query, 7, require_all=True)) == complete[:7]
        both = [hit for hit in complete if hit[0] in some]
        assert ranking(index.search(query, 7, require_all=True, ids=some)) == both[:7]
        if full:
            least = full[len(full) // 20][1]
            reaching = [hit for hit in full if hit[1] >= least]
            assert ranking(index.search(query, 5000, min_score=least)) == reaching


@pytest.mark.parametrize("rows", [15, 16, 17, 31, 32, 33, 63, 64, 65, 1023, 1024, 1025])
def test_the_last_rows_of_a_block_are_found(rows, cpu_path):
    documents = dict(enumerate(["tea cup cup"] * (rows - 1) + ["tea tea"]))
    index = Index()
    index.add(list(documents.values()))
    (full,) = exhaustive(documents, ["tea"], BM25())
    assert ranking(index.search("tea", 1)) == full[:1]
    assert ranking(index.search("tea", rows + 1)) == full


@pytest.mark.parametrize("filler", [0, 90], ids=["falling", "rising"])
def test_a_drifting_mean_length_reorders_near_ties(filler, cpu_path):
    """The weights of these documents cross as the mean length moves."""
    pairs = [(count, length) for count in range(1, 9) for length in range(count, 90)]
    texts = ["tea " * count + "x " * (length - count) for count, length in pairs]
    documents = dict(enumerate(texts))
    index = Index()
    index.add(texts)
    for _ in range(8):
        documents[index.add(["x " * filler])[0]] = "x " * filler
        (full,) = exhaustive(documents, ["tea"], BM25())
        for k in range(1, 400, 3):
            assert ranking(index.search("tea", k)) == full[:k]
            assert len(index.search("tea", 999, min_score=full[k][1])) > k


def test_more_ties_than_16_bits_count_come_in_order_of_insertion(cpu_path):
    index = Index()
    index.add(["green tea"] * 70_000 + ["rare tea"] * 3)
    assert [hit.id for hit in index.search("green rare", 5)] == [70_000, 70_001, 70_002, 0, 1]
    found = index.search_many(["tea rare"], 100_000)
    assert found.right.tolist() == [70_000, 70_001, 70_002, *range(70_000)]


@pytest.mark.parametrize("unknown", [0, 9000], ids=["pruned", "not pruned"])
def test_sparse_terms_score_more_rows_than_16_bits_count(unknown, cpu_path):
    rows = range(140_000)
    index = Index(weighting=TfIdf(idf="none", norm=None))
    index.add([f"a{row % 41} " * (1 + row % 3) + f"b{row % 43}" for row in rows])
    index.delete([65_535])
    words = [f"a{n}" for n in range(41)] + ["b0"] + [f"c{n}" for n in range(unknown)]
    found = index.search_many([" ".join(words)], len(rows))
    expected = [(0, row, 1 + row % 3 + (row % 43 == 0)) for row in rows if row != 65_535]
    assert list(found) == sorted(expected, key=lambda hit: -hit[2])


@pytest.mark.parametrize("terms", [3000, 10_000])
@pytest.mark.parametrize("weighting", [BM25(), TfIdf()], ids=["bm25", "cosine"])
def test_a_query_of_thousands_of_terms_is_exact(terms, weighting, zipf_texts):
    documents = dict(enumerate(zipf_texts(400, longest=60, vocabulary=terms)))
    index = Index(weighting=weighting)
    index.add(list(documents.values()))
    query = " ".join(f"w{n}" for n in range(terms))
    assert ranking(index.search(query)) == exhaustive(documents, [query], weighting)[0][:10]


def test_similar_is_a_search_for_the_document_without_it(weighting, zipf_texts):
    texts = zipf_texts(300) + ["w5 w9"] * 6
    index = Index(weighting=weighting)
    index.add(texts[:280])
    index.add(texts[280:])
    for id in (0, 1, 2, 279, 280, 305):
        expected = [hit for hit in index.search(texts[id], 5) if hit.id != id]
        assert index.similar(id, 4) == expected[:4]
        strict = index.search(texts[id], 5, require_all=True)
        assert index.similar(id, 4, require_all=True) == [h for h in strict if h.id != id][:4]


def test_explain_gives_the_hits_score_and_shares_that_sum_to_it(weighting, zipf_texts):
    texts = zipf_texts(200)
    index = Index(weighting=weighting)
    index.add(texts)
    query = "w7 w1 w1 w40 nowhere"
    for hit in index.search(query):
        why = index.explain(query, hit.id)
        words = texts[hit.id].split()
        assert why.score == hit.score
        assert sum(term.share for term in why.terms) == pytest.approx(hit.score, abs=1e-11)
        assert set(why.missing) == set(query.split()) - set(words)
        for term in why.terms:
            assert term.count == words.count(term.term) > 0
            assert term.df == sum(term.term in text.split() for text in texts)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("kind", [int, str])
def test_search_many_equals_one_search_at_a_time(threads, kind, set_threads, zipf_texts):
    set_threads(threads)
    index = Index(Analyzer())
    index.add(zipf_texts(500), ids=[kind(n) for n in range(500, 0, -1)])
    index.add(zipf_texts(20, seed=1), ids=[kind(n) for n in range(20)])
    queries = [*zipf_texts(700, seed=2, longest=3), None]
    for options in ({}, {"require_all": True, "ids": [kind(n) for n in range(300)]}):
        expected = [
            (row, hit.id, hit.score)
            for row, query in enumerate(queries)
            for hit in index.search(query, 3, **options)
        ]
        assert list(index.search_many(iter(queries), 3, **options)) == expected


@pytest.fixture(scope="module")
def large_index(zipf_texts):
    """Large enough that every way of pruning is chosen for some query."""
    index = Index()
    index.add(zipf_texts(30_000, longest=12, vocabulary=3000))
    return index


@pytest.mark.parametrize("deleted", [(), range(0, 30_000, 7)], ids=["whole", "with deletions"])
def test_the_best_k_of_a_large_index_start_its_whole_ranking(
    large_index, deleted, cpu_path, zipf_texts
):
    index = copy.copy(large_index)
    index.delete(deleted)
    for query in ["w1", "w1 w2", "w3 w2000", *zipf_texts(25, seed=1, longest=4, vocabulary=200)]:
        whole = [(id, score) for _, id, score in index.search_many([query], len(index))]
        each = [set(index.search_many([word], len(index)).right.tolist()) for word in query.split()]
        with_all = [hit for hit in whole if all(hit[0] in holders for holders in each)]
        for k in (1, 10, 40):
            assert ranking(index.search(query, k)) == whole[:k]
            assert ranking(index.search(query, k, require_all=True)) == with_all[:k]


@pytest.mark.parametrize("variant", ["lucene", "robertson", "atire"])
def test_scores_equal_those_of_bm25s(zipf_texts, variant):
    import bm25s

    texts = zipf_texts(300)
    theirs = bm25s.BM25(method=variant, dtype="float64")
    theirs.index([text.split() for text in texts], show_progress=False)
    index = Index(weighting=BM25(variant=variant))
    index.add(texts)
    for query in ("w1 w30", "w2 w2 w9 w100"):
        ours = dict(ranking(index.search(query, 300)))
        scores = [ours.get(row, 0) for row in range(len(texts))]
        assert scores == pytest.approx(theirs.get_scores(query.split()), rel=1e-6)


@pytest.mark.parametrize("k", [47, 48, 300, 2500, 20_000])
@pytest.mark.parametrize("spread", [1.0, 1.1, 1.5], ids=["equal", "even", "bunched"])
def test_many_hits_come_in_order_however_their_scores_lie(k, spread):
    generator = random.Random(k)
    counts = [
        min(int(3 * spread ** generator.randrange(20)), 40 + row % 300) for row in range(3000)
    ]
    terms = [f"t{generator.randrange(99)} " for _ in counts]  # so rows are not met in order
    index = Index(weighting=TfIdf(idf="none", norm=None))
    index.add([term * count for term, count in zip(terms, counts, strict=True)])
    hits = ranking(index.search(" ".join(set(terms)), k))
    assert hits == sorted(enumerate(counts), key=lambda hit: -hit[1])[:k]


def test_terms_that_share_long_prefixes_or_hold_nul_are_told_apart():
    ends = ["", "\0", "\0\0", "é", *map(str, range(70))]
    terms = [start + end for start in ("a", "a" * 7, "a" * 8, "a" * 40, "猫") for end in ends]
    index = Index(Analyzer(tokens="given"))
    index.add([[term] for term in terms[::2]])
    found = index.search_many([[term] for term in terms])
    assert [pair[:2] for pair in found] == [(n, n // 2) for n in range(0, len(terms), 2)]
    assert len(index.search(["\0", *terms, "\U0010ffff"], 999)) == len(index)
