"""Any history of changes leaves an index equal to a fresh build of its live documents."""

import contextlib
import itertools
import pickle
import threading

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from tfidf_c import Index, Query, reference
from tfidf_c._native.strings import Strings
from tfidf_c._search import changes, shard_of, snapshot_of, storage
from tfidf_c._search.segments import building, merging
from tfidf_c._search.store import blobs

WORDS = ["ash", "elm", "fir", "oak", "yew", "sycamore1", "sycamore2", "é"]
texts = st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join)
numbers = st.integers(0, 24)
tags = st.sampled_from([None, {"tag": 0}, {"tag": 1}])


@pytest.fixture
def all_in_miniature(monkeypatch):
    """Make a few short documents take every path that millions do."""
    monkeypatch.setattr(blobs, "SMALL_BLOB", 100)
    monkeypatch.setattr(building, "_SMALL_ROWS", 4)
    monkeypatch.setattr(changes, "_IN_MEMORY", 800)
    monkeypatch.setattr(changes, "_UNTIDY_SEGMENTS", 2)
    monkeypatch.setattr(merging, "LARGEST_SEGMENT", 2000)
    monkeypatch.setattr(merging, "_RANGE_BYTES", 40)
    monkeypatch.setattr(storage, "_SPARE_BYTES", 0)


def test_any_history_scores_like_the_reference(weighting, cpu_path, tmp_path, all_in_miniature):
    kind = str if weighting.norm else int
    documents = st.dictionaries(numbers.map(kind), st.tuples(texts, tags), max_size=12)
    ids = st.lists(numbers.map(kind), max_size=8)
    paths = (tmp_path / str(number) for number in itertools.count())

    class History(RuleBasedStateMachine):
        @initialize(on_disk=st.booleans())
        def start(self, on_disk):
            self.path, settings = next(paths), {"weighting": weighting, "store_text": True}
            self.index = Index.open(self.path, **settings) if on_disk else Index(**settings)
            self.reader = Index.open(self.path, cache_mb=0) if on_disk else None
            self.live = {}  # id: (text, metadata), in order of insertion

        @rule(documents=documents)
        def add(self, documents):
            given = documents.values()
            self.index.add([text for text, _ in given], list(documents), [tag for _, tag in given])
            for id, (text, tag) in documents.items():
                self.live.pop(id, None)
                self.live[id] = text, tag or {}

        @rule(id=numbers.map(kind), text=texts)
        def add_one_without_metadata(self, id, text):
            self.index.add([text], [id])
            self.live.pop(id, None)
            self.live[id] = text, {}

        @rule(ids=ids)
        def delete(self, ids):
            assert self.index.delete(ids) == sum(bool(self.live.pop(id, None)) for id in ids)

        @rule()
        def delete_where(self):
            gone = [id for id, (_, tag) in self.live.items() if tag == {"tag": 1}]
            assert self.index.delete(where={"tag": 1}) == len(gone)
            self.live = {id: each for id, each in self.live.items() if id not in gone}

        @rule(
            steps=st.lists(st.tuples(documents, ids), max_size=4),
            end=st.sampled_from(["commit", "compact", "fail"]),
        )
        def transaction(self, steps, end):
            before = self.live.copy()
            with contextlib.suppress(ZeroDivisionError), self.index.transaction():
                for added, deleted in steps:
                    self.add(added)
                    self.delete(deleted)
                self.check(self.index)
                assert self.reader is None or self.reader.ids() == list(before)
                if end != "commit":
                    self.index.compact()
                if end == "fail":
                    self.live = before
                    raise ZeroDivisionError

        @rule()
        def compact(self):
            self.index.compact()

        @rule(how=st.sampled_from(["open", "load", "pickle"]), saved=st.booleans())
        def reopen(self, how, saved):
            if how == "pickle":
                self.index = pickle.loads(pickle.dumps(self.index))
                return
            if saved or self.reader is None:
                self.index.save(self.path)
            self.index = getattr(Index, how)(self.path)
            self.reader = Index.open(self.path, readonly=True) if how == "open" else None

        @invariant()
        def every_handle_equals_the_reference(self):
            self.check(self.index)
            if self.reader is not None:
                self.check(self.reader)

        def check(self, index):
            ids = list(self.live)
            assert (index.ids(), len(index)) == (ids, len(ids))
            queries = ["oak", "elm elm sycamore2 zinc", " ".join(WORDS)]
            documents = [text.split() for text, _ in self.live.values()]
            found = reference.search(documents, map(str.split, queries), weighting, k=4)
            for query, best in zip(queries, found, strict=True):
                expected = [(ids[row], score, *self.live[ids[row]]) for row, score in best]
                assert list(map(tuple, index.search(query, 4))) == expected

    run_state_machine_as_test(History, settings=settings(max_examples=5, stateful_step_count=16))


def test_single_additions_leave_few_segments():
    index = Index()
    for n in range(500):
        index.add([f"note {n}"])
        assert len(snapshot_of(index).segments) <= 5
    assert [hit.id for hit in index.search("317")] == [317]


def test_searches_beside_writers_see_only_whole_states():
    index = Index(store_text=True)
    index.add(["tea"] * 40)
    finished, seen = threading.Event(), []

    def read():
        while not finished.is_set():
            hits = index.search("tea", 100)
            seen.append((len(hits), len({(hit.text, hit.score) for hit in hits})))

    def write(name):
        for version in range(40):
            index.add([f"tea {name} {version}"] * 40, ids=range(40))
            index.add([name], ids=[1000 * len(name) + version])

    readers = [threading.Thread(target=read) for _ in range(3)]
    writers = [threading.Thread(target=write, args=[name]) for name in ("a", "bb")]
    for thread in readers + writers:
        thread.start()
    for thread in writers:
        thread.join()
    finished.set()
    for thread in readers:
        thread.join()
    assert set(seen) == {(40, 1)}
    assert len(index) == 120


def test_shards_with_the_whole_corpus_statistics_score_like_one_index(weighting, zipf_texts):
    texts = zipf_texts(300)
    whole, shard = Index(weighting=weighting), Index(weighting=weighting)
    whole.add([*texts, "gone"])
    whole.delete([300])
    shard.add(texts[:90])
    shard.add(texts[90:100])
    statistics = snapshot_of(whole).vocabulary()
    assert (statistics.documents, statistics.total_length) == (300, len(" ".join(texts).split()))
    assert statistics.terms.tolist() == sorted(set(" ".join(texts).split()))

    shard = pickle.loads(pickle.dumps(shard_of(shard, corpus=statistics)))
    for query in ("w1 w8 w30", f"w2 {texts[-1]} nowhere"):
        assert shard.search(query) == whole.search(query, ids=range(100))


def test_document_frequencies_are_of_the_live_documents():
    index = Index()
    index.add(["oak elm"] * 9 + ["fir"])
    index.add(["oak"])
    index.delete([0, 9])
    documents, df = snapshot_of(index).frequencies(Strings.of(["oak", "fir", "zinc", "elm"]))
    assert documents == 9
    assert np.array_equal(df, [9, 0, 0, 8])


def test_a_large_build_is_the_same_on_any_number_of_threads(set_threads, zipf_texts):
    texts = [*zipf_texts(300, longest=900, vocabulary=9000), "", "w1 " * 300] * 8
    built = []
    for threads in (1, 2, 7):
        set_threads(threads)
        index = Index()
        index.add(texts)
        built.append([index.search(query, 3000) for query in (texts[0], Query('"w1 w2"'))])
    assert built[0] == built[1] == built[2]
