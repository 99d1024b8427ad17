import gc
import itertools
import pickle

import pytest

from tests.corpus import zipf_texts
from tests.safety.allocating import CASES
from tests.safety.operations import plain
from tfidf_c import Vectorizer
from tfidf_c._analysis import Pipeline
from tfidf_c._native.base import lib
from tfidf_c._native.planner import Plan
from tfidf_c._native.search import Searcher


@pytest.fixture(autouse=True)
def nothing_kept(monkeypatch):
    """Working memory kept between calls would spare allocations, and look like a leak."""
    monkeypatch.setattr(Pipeline, "give_back", lambda self, counter: None)
    for pooled in (Searcher, Plan):
        monkeypatch.setattr(pooled, "release", lambda self: None)
        monkeypatch.setattr(pooled, "_idle", [])
    yield
    gc.unfreeze()


@pytest.mark.parametrize("name", CASES)
def test_a_failed_allocation_is_a_memory_error_that_changes_and_leaks_nothing(
    name, monkeypatch, tmp_path
):
    make, operation, constants = CASES[name]
    monkeypatch.chdir(tmp_path)
    for constant in constants:
        monkeypatch.setattr(*constant)
    expected, unchanged = plain(operation(make())), pickle.dumps(make())
    gc.collect()
    gc.freeze()  # which makes each later collection quick
    live = lib.tfidf_live_allocations()
    for nth in itertools.count(1):
        made = make()
        lib.tfidf_fail_allocation(nth)
        try:
            operation(made)
        except MemoryError:
            pass
        else:
            assert lib.tfidf_fail_allocation(0), f"the failure of allocation {nth} went unnoticed"
            assert nth > 1
            return
        finally:
            lib.tfidf_fail_allocation(0)
        assert pickle.dumps(made) == unchanged
        assert plain(operation(made)) == expected
        del made
        gc.collect()
        assert lib.tfidf_live_allocations() <= live


def test_a_failure_on_any_thread_is_a_memory_error_and_leaks_nothing(set_threads):
    set_threads(4)
    texts = zipf_texts(1000, words=20)
    expected = plain(Vectorizer().fit_transform(texts))
    gc.collect()
    live, failures = lib.tfidf_live_allocations(), 0
    for nth in range(1, 150):  # how many there are depends on which threads get work
        lib.tfidf_fail_allocation(nth)
        try:
            assert plain(Vectorizer().fit_transform(texts)) == expected
        except MemoryError:
            failures += 1
        finally:
            lib.tfidf_fail_allocation(0)
    gc.collect()
    assert failures > 20
    assert lib.tfidf_live_allocations() <= live
