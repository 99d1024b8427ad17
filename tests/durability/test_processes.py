"""Processes that share one file, and die at any moment."""

import itertools
import multiprocessing
import os
import random
import shutil
import time

import pytest

from tfidf_c import Index

TIMEOUT = 120  # seconds: only a hang takes this long
fork = multiprocessing.get_context("fork")

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")


def started(target, *arguments):
    process = fork.Process(target=target, args=arguments, daemon=True)
    process.start()
    return process


def commit_pair(index, name):
    """Make one commit of two halves, and now and then rewrite the file."""
    with index.transaction():
        index.add([f"left {name}"], [f"left {name}"])
        index.add([f"right {name}"], [f"right {name}"])
    if name.endswith("7"):
        index.compact()


def whole_pairs(index):
    """Return the names of the commits that one search sees, and check that none is half there."""
    found = [hit.text.split() for hit in index.search("left right", k=10**6)]
    names = {name for side, name in found if side == "left"}
    assert names == {name for side, name in found if side == "right"}
    return names


def test_writers_killed_at_random_lose_no_commit_that_returned(tmp_path):
    path, draw, returned = tmp_path / "index", random.Random(0), set()

    def write(run, report):
        with Index.open(path) as index:
            for number in itertools.count():
                commit_pair(index, f"{run}x{number}")
                os.write(report, f"{run}x{number}\n".encode())

    with Index.open(path, store_text=True) as watcher:
        for run in range(40):
            heard, report = os.pipe()
            writer = started(write, run, report)
            os.close(report)
            with open(heard) as reports:
                returned.add(reports.readline().strip())
                time.sleep(draw.random() / 50)
                writer.kill()
                writer.join()
                returned.update(reports.read().split())
            with Index.open(path) as fresh:
                assert whole_pairs(fresh) == whole_pairs(watcher) >= returned
        watcher.compact()
    assert os.listdir(tmp_path) == ["index"]


@pytest.mark.parametrize("inherited", [False, True], ids=["own handles", "one forked handle"])
def test_four_writers_and_four_readers_lose_nothing(inherited, tmp_path):
    path, done = tmp_path / "index", fork.Event()
    shared = Index.open(path, store_text=True) if inherited else None

    def opened():
        return shared if inherited else Index.open(path, store_text=True)

    def write(writer):
        index = opened()
        for number in range(30):
            commit_pair(index, f"{writer}x{number}")
            assert f"left {writer}x{number}" in index

    def read(reader):
        index, seen = opened(), set()
        while not done.wait(0.002):
            if reader % 2:
                with Index.open(shutil.copy(path, tmp_path / f"copy {reader}")) as copy:
                    now = whole_pairs(copy)
            else:
                now = whole_pairs(index)
            assert now >= seen
            seen = now
        assert len(whole_pairs(index)) == 120

    writers = [started(write, number) for number in range(4)]
    readers = [started(read, number) for number in range(4)]
    for writer in writers:
        writer.join(TIMEOUT)
    done.set()
    for reader in readers:
        reader.join(TIMEOUT)
    assert [process.exitcode for process in writers + readers] == [0] * 8
    assert len(whole_pairs(Index.load(path))) == 120


@pytest.mark.parametrize("has_child", [False, True])
def test_a_writer_that_dies_in_a_transaction_blocks_no_one(has_child, tmp_path):
    path, inside = tmp_path / "index", fork.Event()
    wait_end, release_end = os.pipe()

    def stall():
        index = Index.open(path)
        with index.transaction():
            index.add(["half"], ["half"])
            if has_child and os.fork() == 0:  # a child that outlives it must not keep its lock
                os.close(release_end)
                os.read(wait_end, 1)
                os._exit(0)
            inside.set()
            time.sleep(TIMEOUT)

    with Index.open(path) as index:
        index.add(["first"], ["first"])
        writer = started(stall)
        try:
            assert inside.wait(TIMEOUT)
            assert index.ids() == ["first"]
            writer.kill()
            follower = started(index.add, ["next"], ["next"])
            follower.join(TIMEOUT / 10)
            follower.kill()
            assert index.ids() == ["first", "next"]
        finally:
            os.close(release_end)
            os.close(wait_end)
