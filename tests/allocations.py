"""Failing each of the core's allocations in turn."""

import gc
import itertools
import pickle

import pytest

from tests.safety.operations import plain
from tfidf_c._analysis import Pipeline
from tfidf_c._native.base import lib
from tfidf_c._native.search import Searcher


@pytest.fixture
def nothing_kept(monkeypatch):
    """Working memory kept between calls would spare allocations, and look like a leak."""
    monkeypatch.setattr(Pipeline, "give_back", lambda self, counter: None)
    monkeypatch.setattr(Searcher, "release", lambda self: None)
    monkeypatch.setattr(Searcher, "_idle", [])
    gc.collect()
    gc.freeze()  # which makes each later collection quick
    yield
    gc.unfreeze()


@pytest.fixture
def fail_each_allocation(nothing_kept):
    return _fail_each_allocation


def _fail_each_allocation(make, operation):
    """Check that each failure is a MemoryError, leaks nothing and leaves ``make()`` as it was."""
    expected, unchanged = plain(operation(make())), pickle.dumps(make())
    gc.collect()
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
