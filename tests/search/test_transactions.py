"""Transactions, and writers that share a file."""

import multiprocessing
import os
import threading

import pytest

from tfidf_c import FormatError, Index
from tfidf_c._search import changes


def found(index, query):
    return [hit.id for hit in index.search(query, 1000)]


def add_one_at_a_time(index, name):
    for number in range(100):
        index.add([f"{name} {number}"])


def test_two_processes_that_add_one_at_a_time_lose_nothing(path):
    index, context = Index.open(path), multiprocessing.get_context("fork")
    writers = [context.Process(target=add_one_at_a_time, args=(index, name)) for name in "ab"]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert index.ids() == list(range(200))
    assert len(found(index, "a")) == len(found(index, "b")) == 100


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_transaction_is_unseen_by_other_threads_and_survives_a_failed_step(path, on_disk):
    index, seen = Index.open(path) if on_disk else Index(), []
    with index.transaction():
        index.add(["tea"])
        with pytest.raises(ZeroDivisionError), index.transaction():
            index.add(["jam"])
            index.add(str(1 / n) for n in (1, 0))
        reader = threading.Thread(target=lambda: seen.append(len(index)))
        reader.start()
        reader.join()
    assert (seen, index.ids()) == ([0], [0])


def test_closing_inside_a_transaction_does_not_report_its_commit_as_failed(path):
    index = Index.open(os.fsencode(path))
    with index.transaction():
        index.add(["tea"])
        index.close()
    assert Index.open(path).ids() == [0]


def test_a_hit_of_a_large_transaction_that_failed_says_so(path, monkeypatch):
    monkeypatch.setattr(changes, "_IN_MEMORY", 0)
    index = Index.open(path, store_text=True)
    with pytest.raises(ZeroDivisionError), index.transaction():
        index.add(["tea"])
        [hit] = index.search("tea")
        raise ZeroDivisionError
    with pytest.raises(ValueError, match="transaction that failed"):
        tuple(hit)


def test_a_second_handle_does_not_wait_for_its_own_threads_transaction(path):
    with Index.open(path).transaction(), pytest.raises(RuntimeError, match="wait for itself"):
        Index.open(path).add(["tea"])


def test_a_writer_does_not_commit_to_a_file_that_has_been_removed(path):
    index = Index.open(path)
    with pytest.raises(FileNotFoundError), index.transaction():
        index.add(["tea"])
        path.unlink()
    assert not path.exists()


@pytest.mark.parametrize("compacts", [False, True])
@pytest.mark.parametrize("harm", ["cut short", "copied over"])
def test_a_transaction_does_not_commit_to_a_file_that_was_harmed_meanwhile(path, harm, compacts):
    index, other = Index.open(path), Index.open(path.with_name("other"))
    index.add(["tea"])
    other.add([f"jam{n}" for n in range(99)])
    left = path.read_bytes()[:-9] if harm == "cut short" else path.with_name("other").read_bytes()
    with pytest.raises(FormatError, match="while it was open"), index.transaction():
        index.compact() if compacts else index.add(["rye"])
        path.write_bytes(left)
    assert path.read_bytes() == left
