import gc
import pickle

import pytest

from tests.corpus import zipf_texts
from tests.safety.operations import OBJECTS, OF_TEXTS, plain
from tfidf_c import Vectorizer
from tfidf_c._native.base import lib

TEXTS = ["The joys of C++, e\u0301te\u0301 ½ 我们喝牛奶 run0 猫0", *zipf_texts(40, words=8)]

CHANGES = {
    "fit": ("Vectorizer", lambda vectorizer: vectorizer.fit(TEXTS[:9])),
    "fit_transform": ("Vectorizer", lambda vectorizer: vectorizer.fit_transform(TEXTS[:9])),
    "partial_fit": ("Vectorizer", lambda vectorizer: vectorizer.partial_fit(["new", *TEXTS])),
    "add": ("cosine Index", lambda index: index.add(TEXTS, [f"id{2 * n}" for n in range(41)])),
    "delete": ("BM25 Index", lambda index: index.delete([f"id{n}" for n in range(30)])),
}


# link makes thousands of allocations, all in kernels that resolve and match call too.
@pytest.mark.parametrize("name", [name for name in OF_TEXTS if name != "link"])
def test_a_function_survives_each_failed_allocation(fail_each_allocation, name):
    fail_each_allocation(lambda: TEXTS, OF_TEXTS[name])


def test_text_far_from_ascii_survives_each_failed_allocation(fail_each_allocation):
    fail_each_allocation(lambda: ["फ़ल और पानी " * 9] * 3, OF_TEXTS["fit_transform"])


@pytest.mark.parametrize(
    ("kind", "name"), [(kind, name) for kind in OBJECTS for name in OBJECTS[kind][1]]
)
def test_reading_an_object_survives_each_failed_allocation(fail_each_allocation, kind, name):
    make, operations = OBJECTS[kind]
    fail_each_allocation(lambda: make(TEXTS), lambda made: operations[name](made, TEXTS))


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_that_runs_out_of_memory_changes_nothing(fail_each_allocation, name):
    kind, change = CHANGES[name]

    def operation(made):
        change(made)
        allocations_left = lib.tfidf_fail_allocation(0)
        changed = pickle.dumps(made)
        lib.tfidf_fail_allocation(allocations_left)
        return changed

    fail_each_allocation(lambda: OBJECTS[kind][0](TEXTS), operation)


def test_a_failure_on_any_thread_is_a_memory_error_and_leaks_nothing(nothing_kept, set_threads):
    set_threads(4)
    texts = zipf_texts(1000, words=20)
    expected = plain(Vectorizer().fit_transform(texts))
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
