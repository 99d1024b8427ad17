"""Adding from generators, and what a process holds in memory."""

import random
import sys
import tracemalloc

import pytest

from tfidf_c import Analyzer, Index, Query
from tfidf_c._search import changes, metadata, snapshot_of
from tfidf_c._search.segments import building, merging
from tfidf_c._search.store import cache


@pytest.fixture
def many_segments(monkeypatch):
    monkeypatch.setattr(building, "LARGEST_TASK", 1)
    monkeypatch.setattr(building, "_RUN_OCCURRENCES", 1000)
    monkeypatch.setattr(building, "LARGEST_SEGMENT", 100_000)
    monkeypatch.setattr(merging, "LARGEST_SEGMENT", 100_000)
    monkeypatch.setattr(merging, "_RANGE_BYTES", 3000)


@pytest.mark.parametrize("id_of", [lambda n: n * 7919 % 20011 - 2**63, "id {}".format, None])
def test_a_stream_of_many_segments_equals_one_list(path, zipf_texts, request, id_of, set_threads):
    texts = zipf_texts(9000, vocabulary=5000)
    ids = id_of and list(map(id_of, range(len(texts))))
    records = [{"n": n % 7} for n in range(len(texts))]
    whole = Index(store_text=True)
    added = whole.add(texts, ids, records)
    request.getfixturevalue("many_segments")
    set_threads(1)
    streamed = Index.open(path, store_text=True, cache_mb=0.1)
    assert streamed.add(iter(texts), ids and iter(ids), iter(records)) == added
    assert len(snapshot_of(streamed).segments) > 2
    assert streamed.delete(added[::3]) == whole.delete(added[::3])
    for _ in range(2):
        for query in ("w1 w2 w77", Query('"w1 w2"'), Query("w12*")):
            assert streamed.search(query, 50, where={"n": 3}) == whole.search(
                query, 50, where={"n": 3}
            )
        assert streamed.similar(added[-1]) == whole.similar(added[-1])
        streamed.compact()


@pytest.mark.parametrize(
    ("ids", "message"),
    [([*range(8999), 5], "id 5 is given twice"), (range(8999), "for 8,999"), (range(9001), "more")],
)
def test_a_stream_that_fails_at_its_end_adds_nothing(
    path, zipf_texts, many_segments, set_threads, ids, message
):
    set_threads(1)
    index = Index.open(path)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        index.add(iter(zipf_texts(9000)), iter(ids))
    assert (len(index), path.read_bytes()) == (0, before)


@pytest.mark.parametrize("wrap", [str, lambda value: {"inner": [value]}], ids=["flat", "nested"])
def test_large_metadata_beside_short_texts_streams_too(path, wrap, many_segments, monkeypatch):
    monkeypatch.setattr(metadata.writing, "CHUNK_BYTES", 2**18)
    monkeypatch.setattr(changes, "_IN_MEMORY", 0)
    index, generator = Index.open(path, cache_mb=1), random.Random(0)
    index.add(["first"], metadata=[{"value": 0}])  # which imports what is needed
    records = ({"value": wrap(generator.randbytes(2000).hex())} for _ in range(10_000))
    tracemalloc.start()
    try:
        index.add(("tea " * 20 for _ in range(10_000)), metadata=records)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 2
    assert index.get(1).metadata == {"value": wrap(random.Random(0).randbytes(2000).hex())}


def test_the_cache_stays_within_its_limit(path, zipf_texts):
    index = Index.open(path, store_text=True, cache_mb=0.25)
    texts = zipf_texts(5000, vocabulary=5000)
    index.add(texts)
    snapshot, seen = snapshot_of(index), set()
    for text in texts[:500]:
        seen.update(hit.text for hit in index.search(text))
        assert snapshot.cache.postings().size[0] <= 2**18
        assert sum(map(sys.getsizeof, snapshot.segments[0].texts.values())) <= 2**18 / 6
    assert sum(map(sys.getsizeof, seen)) > 2**18


def test_a_batch_of_queries_starts_a_new_cache_whenever_one_is_full(path, zipf_texts, monkeypatch):
    index, texts = Index.open(path, cache_mb=0.02), zipf_texts(2000, longest=4, vocabulary=5000)
    index.add(texts)
    made, make = [], cache.PostingsCache
    monkeypatch.setattr(cache, "PostingsCache", lambda limit: made.append(make(limit)) or made[-1])
    hits = list(index.search_many(texts[:250], 3))
    assert len(made) > 2
    assert max(each.size[0] for each in made) < 0.04 * 2**20
    assert hits == list(Index.load(path).search_many(texts[:250], 3))


@pytest.mark.parametrize("ids", [None, [9, 2, 4], ["c", "a", "b"]])
def test_a_small_run_makes_the_same_file_as_its_merge(ids, tmp_path, monkeypatch):
    def saved():
        index = Index(Analyzer(stemmer="english"), store_text=True)
        index.add(["plum jams", "", "rye bread"], ids, [{"n": 1}, None, {"tags": ["a"]}])
        index.save(tmp_path / "index")
        return (tmp_path / "index").read_bytes()

    unmerged = saved()
    monkeypatch.setattr(building, "_SMALL_ROWS", 0)
    assert saved() == unmerged
