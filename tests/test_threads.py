import os
import threading
from functools import partial

import pytest

from tfidf_c._base import threads


@pytest.mark.parametrize("n", [1, 2, 5])
def test_results_come_in_order_and_tasks_are_read_on_the_callers_thread(set_threads, n):
    set_threads(n)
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


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/pod/job", {"pod/cpu.max": "250000 100000", "pod/job/cpu.max": "max 100000"}, 3),
        (
            "5:memory:/docker/1\n2:cpu,cpuacct:/docker/1",
            {"cpu,cpuacct/cpu.cfs_quota_us": "200000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            2,
        ),
        ("2:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
        ("", {}, 64),
    ],
)
def test_a_containers_quota_bounds_the_threads(membership, files, expected, tmp_path, monkeypatch):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {"proc/self/cgroup": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(threads, "_cpu_quota", partial(threads._cpu_quota, tmp_path))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.delenv("TFIDF_C_THREADS", raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert threads.get_threads() == expected


def test_helpers_end_when_the_number_of_threads_changes(set_threads):
    set_threads(3)
    all_here = threading.Barrier(3)
    used = threads.run(lambda _: (all_here.wait(60), threading.current_thread())[1], range(3))
    set_threads(2)
    threads.run(abs, range(8))
    for helper in set(used) - {threading.current_thread()}:
        helper.join(60)
        assert not helper.is_alive()


def test_the_caller_works_alone_where_no_thread_can_start(set_threads, monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    set_threads(11)
    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert threads.run(abs, range(-99, 0)) == list(range(99, 0, -1))
