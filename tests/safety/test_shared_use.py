"""Eight threads at once. ``make sanitize`` also runs these under ThreadSanitizer."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.corpus import zipf_texts
from tests.safety.operations import EVERY_STEP, OBJECTS, OF_TEXTS, plain
from tfidf_c import Analyzer, Index, Query, reference

THREADS = 8
TEXTS = zipf_texts(1200, words=20)


@pytest.fixture(autouse=True)
def eager_switching(set_threads):
    set_threads(4)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def together(job):
    start = threading.Barrier(THREADS)

    def run(number):
        start.wait()
        return job(number)

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(run, range(THREADS)))


@pytest.mark.parametrize("kind", OBJECTS)
def test_threads_that_share_a_new_object_get_what_one_thread_does(kind):
    make, operations = OBJECTS[kind]

    def use(made):
        return [plain(operation(made, TEXTS)) for operation in operations.values()]

    shared = make(TEXTS)
    assert together(lambda _: use(shared)) == [use(make(TEXTS))] * THREADS


@pytest.mark.parametrize("name", [name for name in OF_TEXTS if not name.endswith("Vectorizer")])
def test_a_function_gives_on_eight_threads_what_it_does_on_one(name, set_threads):
    set_threads(THREADS)
    threaded = plain(OF_TEXTS[name](TEXTS))
    set_threads(1)
    assert threaded == plain(OF_TEXTS[name](TEXTS))


def test_a_large_index_is_built_on_eight_threads_as_on_one(set_threads):
    def built(threads):
        set_threads(threads)
        index = Index()
        index.add(TEXTS * 12)
        return plain(index.search_many(TEXTS[:50]))

    assert built(THREADS) == built(1)


def test_threads_that_keep_filling_a_small_cache_get_what_one_thread_does(tmp_path):
    texts = TEXTS * 8
    words = [text.split()[:2] for text in TEXTS[:40]]
    queries = [form.format(" ".join(some)) for some in words for form in ("{}", '"{}"')]

    def search(index, first):
        found = {text: index.search(Query(text), 3) for text in queries[first:] + queries[:first]}
        return [[(hit.id, hit.score) for hit in found[text]] for text in queries]

    with Index.open(tmp_path / "index", cache_mb=0.25) as index:
        index.add(texts), index.add(texts[:1500])
        expected = search(Index.load(tmp_path / "index"), 0)
        assert together(lambda number: search(index, 10 * number)) == [expected] * THREADS


@pytest.mark.parametrize("analyzer", [Analyzer(strip_accents=True), EVERY_STEP])
def test_threads_that_meet_the_same_new_characters_agree(analyzer):
    analyzer = analyzer.replace(lowercase=False, cjk="grams")
    texts = [f"a{chr(code)}\u0301{chr(code + 1)} " * 9 for code in range(0x900, 0xE00, 4)]
    found = together(lambda _: list(map(analyzer, texts)))
    assert found == [list(reference.analysis.analyze_all(texts, analyzer))] * THREADS


def test_searches_see_whole_changes_and_no_change_is_lost():
    index = Index()
    index.add(TEXTS)

    def work(number):
        for step in range(30):
            if number % 2:
                added = index.add(["marker", "marker"])
                assert step % 2 or index.delete(added) == 2
            else:
                assert len(index.search("marker", 1000)) % 2 == 0
                assert index.search(TEXTS[step])

    together(work)
    assert len(index) == len(TEXTS) + THREADS // 2 * 30
