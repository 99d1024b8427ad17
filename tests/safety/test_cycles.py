import gc
import sys

import pytest

from tests.safety.operations import EVERY_STEP, OF_TEXTS
from tfidf_c import Index, Vectorizer
from tfidf_c._native.base import lib

pytestmark = pytest.mark.unsanitized  # Python counts only the blocks of its own allocator


def vectorizer_cycle(texts):
    Vectorizer(EVERY_STEP).fit(texts).transform(texts)


def index_cycle(texts):
    index = Index()
    index.add(texts)
    index.search(texts[0])


def function_cycle(texts):
    for name in ("neighbors", "match", "keywords", "summarize", "similarity"):
        OF_TEXTS[name](texts)


@pytest.mark.parametrize(
    ("cycle", "count"), [(vectorizer_cycle, 10_000), (index_cycle, 10_000), (function_cycle, 300)]
)
def test_making_using_and_dropping_keeps_memory_flat(cycle, count):
    def blocks_after(cycles):
        for number in range(cycles):
            cycle([f"green tea {number % 50}", "green tea pot"])
        in_c = lib.tfidf_live_allocations()  # which must not wait for the collector
        gc.collect()
        return in_c, sys.getallocatedblocks()

    gc.collect()
    gc.disable()
    try:
        in_c, in_python = blocks_after(100)
        later_in_c, later_in_python = blocks_after(count)
    finally:
        gc.enable()
    assert later_in_c <= in_c
    assert later_in_python - in_python < 2000  # the interpreter's own caches fill up meanwhile
