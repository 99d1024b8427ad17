"""Past a limit, a refusal is quick and small. Below one, nothing wraps. See docs/limits.md."""

import multiprocessing
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat

import numpy as np
import psutil
import pytest
from scipy.sparse import csr_matrix

import tfidf_c
from tfidf_c import BM25, Analyzer, Index, TfIdf, Vectorizer
from tfidf_c._analysis import pipeline
from tfidf_c._base import text_input

MORE_MEMORY = 2**30
CPU_SECONDS = 20
PAST_16_BITS = 2**16 + 5
COUNTS = TfIdf(idf="none", norm=None)


def endless_column():
    return np.broadcast_to(np.array("tea", object), 2**31)


def wide_matrix(width):
    return csr_matrix(([1.0, 1.0], [width - 1] * 2, [0, 1, 2]), shape=(2, width))


REFUSED = {
    "fit": (lambda: Vectorizer().fit(endless_column()), "2,147,483,647 texts"),
    "add": (lambda: Index().add(endless_column()), "2,147,483,647 texts"),
    "stored": (lambda: Index(store_text=True).add(endless_column()), "2,147,483,647 texts"),
    "groups": (lambda: tfidf_c.groups(endless_column(), 0.5), "2,147,483,647 texts"),
    "similarity": (lambda: tfidf_c.similarity(["tea"] * (2**15 + 1)), "cells"),
    "distance": (lambda: tfidf_c.distance(["tea"] * 2**16, ["tea"] * 2**16), "cells"),
    "pairs": (lambda: tfidf_c.pairs(["tea"] * 100_000, 0.5), "100,000,000 pairs"),
    "neighbors": (lambda: tfidf_c.neighbors(["tea"] * 100_000, 2**40), "100,000,000 pairs"),
    "match": (lambda: tfidf_c.match(*[["tea"] * 100_000] * 2, 2**32), "100,000,000 pairs"),
    "report": (lambda: tfidf_c.report(repeat("tea")), "500 documents"),
    "report cells": (lambda: tfidf_c.report(["a"] * 500, map(str, range(10_001))), "5,000,000"),
    "ngrams": (lambda: Analyzer(ngrams=(1, 2**32 + 1)), "to 32"),
    "keep": (lambda: Analyzer(keep=["x" * 257]), "256"),
    "max_words": (lambda: tfidf_c.keywords("tea", max_words=2**32 + 1), "to 16"),
    "threads": (lambda: tfidf_c.set_threads(257), "to 256"),
    "k1": (lambda: BM25(k1=1e300), "k1"),
    "log_base": (lambda: TfIdf(log_base=10**400), "log_base"),
    "precision": (lambda: tfidf_c.print_matrix("", "a", None, [[1.0]], precision=2**31), "100"),
    "ids": (lambda: Index().add(["tea"], [2**63]), "64 bits"),
}


def _searched(k):
    index = Index()
    index.add(["tea", "tea pot"])
    return len(index.search("tea", k)), len(index.search_many(["tea"], k)), len(index.similar(0, k))


# A huge number that only says "at most" costs nothing.
ANSWERED = {
    "search": (_searched, (2, 2, 1)),
    "neighbors": (lambda k: len(tfidf_c.neighbors(["tea", "tea pot"], k)), 2),
    "match": (lambda k: len(tfidf_c.match(["tea"], ["tea", "tea pot"], k)), 2),
    "batch": (lambda k: len(next(tfidf_c.iter_pairs(["tea"] * 3, 0.5, batch_size=k))), 3),
    "keywords": (lambda k: len(tfidf_c.keywords("tea, pot", k)), 2),
    "summarize": (lambda k: len(tfidf_c.summarize("Tea is hot. Ice melts.", k, words=k)), 2),
    "max_features": (lambda k: len(Vectorizer(max_features=k).fit(["tea pot"]).idf_), 2),
    "columns": (lambda k: len(tfidf_c.pairs(wide_matrix(min(k, 2**62)), 0.5)), 1),
}


def _cap():
    tfidf_c.set_threads(2)
    memory = psutil.Process().memory_info().vms + MORE_MEMORY
    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def _refusal(name):
    with pytest.raises(ValueError) as raised:
        REFUSED[name][0]()
    return str(raised.value)


def _answers(name):
    return {ANSWERED[name][0](k) for k in (2**16, 2**31 - 1, 2**31, 2**32, 2**64)}


def under_caps(function, name):
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a cap on memory")
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), _cap) as child:
        return child.submit(function, name).result()


@pytest.mark.unsanitized
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")
class TestUnderCapsOnMemoryAndTime:
    @pytest.mark.parametrize("name", REFUSED)
    def test_what_is_past_a_limit_is_refused(self, name):
        assert REFUSED[name][1] in under_caps(_refusal, name)

    @pytest.mark.parametrize("name", ANSWERED)
    def test_a_huge_upper_bound_is_harmless(self, name):
        assert under_caps(_answers, name) == {ANSWERED[name][1]}


@pytest.mark.parametrize(
    "call",
    [Vectorizer().fit, Index().add, lambda texts: tfidf_c.groups(texts, 0.5), tfidf_c.keywords],
)
def test_a_text_past_the_limit_is_refused_by_its_row(call, monkeypatch):
    monkeypatch.setattr(pipeline, "LONGEST_TEXT", 100_000)
    call(["tea"] * 30_000 + ["x" * 100_000])
    with pytest.raises(ValueError, match="row 30000 is past the limit"):
        call(["tea"] * 30_000 + ["é" * 50_001])


@pytest.mark.parametrize("call", [tfidf_c.keywords, tfidf_c.summarize])
def test_a_text_past_the_limit_is_refused_before_its_sentences_are_sought(call, monkeypatch):
    monkeypatch.setattr(pipeline, "LONGEST_TEXT", 1000)
    monkeypatch.setattr("tfidf_c._extract.sentences.line_breaks", pytest.fail)
    with pytest.raises(ValueError, match="past the limit"):
        call("Ça va. " * 126)


def test_a_stream_past_the_limit_is_refused_before_a_frequency_can_wrap(monkeypatch):
    monkeypatch.setattr(text_input, "MOST_TEXTS", 10_000)
    Vectorizer().fit(repeat("tea", 10_000))
    with pytest.raises(ValueError, match="10,000 texts"):
        Vectorizer().fit(repeat("tea"))


def test_counts_lengths_and_places_do_not_wrap_at_16_bits(cpu_path, tmp_path):
    word = "x" * PAST_16_BITS
    texts = ["a " * PAST_16_BITS + word, word[:5]]
    matrix = Vectorizer(weighting=COUNTS).fit_transform(texts)
    assert matrix.toarray().tolist() == [[PAST_16_BITS, 0, 1], [0, 1, 0]]
    assert Analyzer().spans(texts[0])[-1] == (word, 2 * PAST_16_BITS, 3 * PAST_16_BITS)
    index = Index(weighting=COUNTS)
    index.add(texts)
    index.save(tmp_path / "index")
    hits = Index.load(tmp_path / "index").search(texts[0])
    assert [(hit.id, hit.score) for hit in hits] == [(0, PAST_16_BITS**2 + 1)]


def test_rows_and_terms_do_not_wrap_at_16_bits(cpu_path):
    words = [f"w{number}" for number in range(PAST_16_BITS)]
    whole, last = " ".join(words), PAST_16_BITS - 1
    texts = [*words, whole, f"{whole} more"]
    index = Index()
    index.add(texts)
    assert [hit.id for hit in index.search(words[last])] == [last, last + 1, last + 2]
    assert [hit.id for hit in index.search(whole, 2)] == [last + 1, last + 2]
    found = tfidf_c.pairs(texts, 0.9)
    assert (found.left.tolist(), found.right.tolist()) == ([last + 1], [last + 2])
    assert tfidf_c.match([whole], texts, analyzer=Analyzer()).right.tolist() == [last + 1]
    assert set(tfidf_c.groups(["tea"] * PAST_16_BITS, 1).label.tolist()) == {0}
