import threading

import pytest

from tfidf_c._base import threads


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_results_come_in_order_and_tasks_are_read_on_the_callers_thread(set_threads, threads):
    set_threads(threads)
    readers, told = set(), []

    def tasks():
        for number in range(200):
            readers.add(threading.get_ident())
            yield number

    squares = [number * number for number in range(200)]
    assert threads.run(lambda number: number * number, tasks(), told.append) == squares
    assert told == squares
    assert readers == {threading.get_ident()}


def test_the_first_failing_task_gives_the_error(set_threads):
    set_threads(4)

    def work(number):
        if number >= 50:
            raise ValueError(f"task {number}")

    with pytest.raises(ValueError, match=r"task 50$"):
        threads.run(work, range(200))


def test_the_environment_sets_the_number_of_threads(set_threads, monkeypatch):
    monkeypatch.delenv("TFIDF_C_THREADS", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "7,2")
    assert threads.get_threads() == 7
    monkeypatch.setenv("TFIDF_C_THREADS", "5")
    assert threads.get_threads() == 5
    set_threads(3)
    assert threads.get_threads() == 3


def test_many_short_calls_share_the_same_few_threads(set_threads):
    set_threads(3)
    used = set()
    for _ in range(500):
        used.update(threads.run(lambda _: threading.current_thread(), range(8)))
    assert len(used) <= 3
