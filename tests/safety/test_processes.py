"""Forks, joblib and Ctrl-C."""

import _thread
import itertools
import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest

import tfidf_c
from tests.corpus import zipf_texts
from tests.safety.operations import OBJECTS, plain
from tfidf_c import Index, Vectorizer
from tfidf_c._analysis import Pipeline

TEXTS = zipf_texts(1200, words=20)
TIMEOUT = 60  # seconds: only a hang takes this long

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")


def use(kind, made):
    return [plain(operation(made, TEXTS)) for operation in OBJECTS[kind][1].values()]


def holds_in_a_fork(claim):
    child = multiprocessing.get_context("fork").Process(target=lambda: exit(not claim()))
    child.start()
    child.join(TIMEOUT)
    child.kill()
    return child.exitcode == 0


@pytest.mark.parametrize("kind", OBJECTS)
def test_an_object_works_in_a_fork_of_a_process_that_has_used_threads(kind, set_threads):
    set_threads(4)
    made = OBJECTS[kind][0](TEXTS)
    expected = use(kind, made)
    assert holds_in_a_fork(lambda: use(kind, made) == expected)


@pytest.mark.parametrize(
    ("kind", "busy"),
    [
        ("Vectorizer", lambda vectorizer: vectorizer.transform(["tea"])),
        ("cosine Index", lambda index: index.search("tea")),
        ("BM25 Index", lambda index: index.delete(index.add(["tea"], ["new"]))),
    ],
)
def test_a_fork_does_not_wait_for_a_thread_that_was_inside_the_library(kind, busy, monkeypatch):
    expected, made = use(kind, OBJECTS[kind][0](TEXTS)), OBJECTS[kind][0](TEXTS)
    inside, forked = threading.Event(), threading.Event()

    def stalling(method):
        def stall(*arguments):
            if not inside.is_set():
                inside.set()
                forked.wait()
            return method(*arguments)

        return stall

    def claim():
        return use(kind, made) == expected and busy(made) is not None

    monkeypatch.setattr(Pipeline, "feed", stalling(Pipeline.feed))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(busy, made)
        try:
            assert inside.wait(TIMEOUT)
            assert holds_in_a_fork(claim)
        finally:
            forked.set()


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_joblib_workers_get_the_same_results(backend):
    made = {kind: make(TEXTS) for kind, (make, _) in OBJECTS.items()}
    jobs = [joblib.delayed(use)(*item) for item in made.items()]
    assert joblib.Parallel(2, backend=backend)(jobs) == list(itertools.starmap(use, made.items()))


def _index(texts):
    index = Index()
    index.add(texts)
    return index


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize(
    ("make", "long_call"),
    [
        (lambda texts: Vectorizer().fit(texts), Vectorizer.fit),
        (lambda texts: Vectorizer().fit(texts), Vectorizer.transform),
        (_index, Index.add),
        (_index, Index.search_many),
        (list, lambda _, texts, progress: tfidf_c.keywords(texts, progress=progress)),
        (list, lambda _, texts, progress: tfidf_c.neighbors(zipf_texts(9000), progress=progress)),
    ],
)
def test_ctrl_c_stops_a_long_call_soon_and_changes_nothing(make, long_call, threads, set_threads):
    set_threads(threads)
    made, reports = make(TEXTS), []
    before = joblib.hash(made)

    def progress(done, total):
        reports.append(done)
        if len(reports) == 2:
            interrupter = threading.Thread(target=_thread.interrupt_main)
            interrupter.start()
            interrupter.join()

    with pytest.raises(KeyboardInterrupt):
        long_call(made, TEXTS * 300, progress=progress)
    assert len(reports) == 2
    assert joblib.hash(made) == before
