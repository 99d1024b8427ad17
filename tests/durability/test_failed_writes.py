"""A write that fails, or is cut off, loses no commit that returned and shows no half of one."""

import errno
import itertools
import os
import resource
import shutil

import pytest

from tests.corpus import zipf_texts
from tests.durability.sample import answers, answers_of, filled
from tfidf_c import Index

WRITES = "pwrite", "ftruncate", "fdatasync", "fsync", "replace"


def add_and_delete(index, path):
    with index.transaction():
        index.add(["New water pumps"], ["id0"], [{"tags": ["new"]}])
        index.delete(["id1"])


def save_over(index, path):
    other = Index(store_text=True)
    other.add(["Other pumps"], ["other"])
    other.save(path)


CHANGES = {
    "add": lambda index, path: index.add(["More water pumps", "valves"], ["a", "b"]),
    "delete": lambda index, path: index.delete(["id0", "spare"]),
    "transaction": add_and_delete,
    "compact": lambda index, path: index.compact(),
    "save": save_over,
}


@pytest.fixture
def original(tmp_path):
    with filled(tmp_path / "original"):
        return tmp_path / "original"


def copy_of(original, name):
    (original.parent / name).mkdir()
    return shutil.copy(original, original.parent / name / "index")


def before_and_after(original, change):
    path = copy_of(original, "changed")
    with Index.open(path) as index:
        change(index, path)
    return answers_of(original), answers_of(path)


def intercept(patch, call):
    for name in filter(lambda name: hasattr(os, name), WRITES):
        real = getattr(os, name)
        patch.setattr(os, name, lambda *args, name=name, real=real: call(name, real, args))


@pytest.mark.parametrize("lasting", [False, True], ids=["once", "from then on"])
@pytest.mark.parametrize("name", CHANGES)
def test_a_write_that_fails_at_any_step_is_all_or_nothing(name, lasting, original, monkeypatch):
    before, after = before_and_after(original, CHANGES[name])
    for nth in itertools.count(1):
        path, calls, raised = copy_of(original, str(nth)), itertools.count(1), False

        def failing(kind, real, args, nth=nth, calls=calls):
            if (number := next(calls)) < nth or (number > nth and not lasting):
                return real(*args)
            if kind == "pwrite":
                real(args[0], bytes(args[1])[: len(bytes(args[1])) // 2], args[2])
            raise OSError(errno.ENOSPC, "No space left on device")

        with Index.open(path) as index:
            with monkeypatch.context() as patch:
                intercept(patch, failing)
                try:
                    CHANGES[name](index, path)
                except OSError as error:
                    raised = True
                    assert error.errno == errno.ENOSPC
            assert answers(index) == answers_of(path)
            assert answers(index) in ((before, after) if raised else (after,))
            assert os.listdir(path.parent) == ["index"]
            CHANGES[name](index, path)
            assert answers_of(path) == after
        if next(calls) <= nth:
            break
    assert nth > 2


def test_short_writes_are_carried_on(original, monkeypatch):
    _, after = before_and_after(original, add_and_delete)
    pwrite = os.pwrite
    monkeypatch.setattr(os, "pwrite", lambda file, data, at: pwrite(file, bytes(data)[:7], at))
    with Index.open(original) as index:
        add_and_delete(index, original)
    assert answers_of(original) == after


@pytest.mark.parametrize("name", ["add", "delete", "transaction"])
def test_a_power_cut_keeps_a_whole_commit_whichever_writes_reached_the_disk(
    name, original, monkeypatch
):
    before, after = before_and_after(original, CHANGES[name])
    path, synced, pending, images = copy_of(original, "cut"), original.read_bytes(), [], set()

    def image(writes):
        data = bytearray(synced)
        for piece, at in writes:
            data.extend(bytes(max(0, at - len(data))))
            data[at : at + len(piece)] = piece
        return bytes(data)

    def recording(kind, real, args):
        nonlocal synced
        if kind == "pwrite":
            pending.append((bytes(args[1]), args[2]))
        elif kind.endswith("sync"):
            for some in range(len(pending)):
                images.add(image(pending[:some] + pending[some + 1 :]))
                images.update([image(pending[:some]), image(pending[some : some + 1])])
            synced = image(pending)
            pending.clear()
        return real(*args)

    with Index.open(path) as index, monkeypatch.context() as patch:
        intercept(patch, recording)
        CHANGES[name](index, path)
    assert len(images) > 2
    for data in images:
        path.write_bytes(data)
        assert answers_of(path) in (before, after)
    path.write_bytes(synced)
    assert answers_of(path) == after


def test_a_full_disk_is_a_clean_error_and_gives_its_space_back(original):
    before, size = answers_of(original), original.stat().st_size
    texts = zipf_texts(3000, words=20)
    ids = list(map(str, range(len(texts))))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with Index.open(original) as index:
        resource.setrlimit(resource.RLIMIT_FSIZE, (size + 20_000, limits[1]))
        try:
            with pytest.raises(OSError, match="File too large"):
                index.add(texts, ids)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert answers(index) == answers_of(original) == before
        assert original.stat().st_size == size
        index.add(texts, ids)
        assert len(index) == len(before[0]) + len(texts)
