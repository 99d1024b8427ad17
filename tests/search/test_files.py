import contextlib
import copy
import pickle
import random
import signal
import subprocess
import sys

import numpy as np
import pytest

from tfidf_c import BM25, Analyzer, FormatError, Index, TfIdf
from tfidf_c._search.store import blobs


def small(ids=("a", "b", "c"), **settings):
    index = Index(**settings, store_text=True)
    index.add(["plum jam", "rye 猫 jam", "echo " * 300], ids, [{"n": 1}, None, {"tag": "x"}])
    return index


def test_a_loaded_index_has_its_settings_documents_and_next_id(tmp_path):
    index = Index(Analyzer(stemmer="english"), TfIdf(tf="log"), store_text=True)
    metadata = {"s": "\ud83d\ude00\0", "i": 2**70, "f": float("inf"), "b": True}
    index.add(["running \0 \ud800 dogs", "cats"], [-5, 41], [metadata, None])
    index.delete([41])
    index.save(tmp_path / "index")
    loaded = Index.load(tmp_path / "index")
    assert (loaded.analyzer, loaded.weighting) == (index.analyzer, index.weighting)
    assert loaded.store_text
    assert loaded.get(-5) == (-5, "running \0 \ud800 dogs", metadata)
    assert loaded.search("dog run") == index.search("dog run") != []
    assert loaded.add(["more"]) == [42]


def test_deleted_documents_leave_no_trace(tmp_path):
    index, never = small(), small()
    index.add(["secretword jam"], ["secretid"], [{"secretfield": "secretvalue"}])
    index.delete(["secretid"])
    index.save(tmp_path / "index")
    never.save(tmp_path / "never")
    assert (tmp_path / "index").read_bytes() == (tmp_path / "never").read_bytes()


def test_every_truncation_and_flipped_byte_is_refused_or_harmless(tmp_path):
    path = tmp_path / "index"
    small().save(path)
    whole, pickled, unharmed = path.read_bytes(), pickle.dumps(Index.load(path)), []
    with path.open("r+b", buffering=0) as file:
        for at in reversed(range(len(whole))):
            for damage in (bytes([whole[at] ^ 1 << at % 8]), whole[at : at + 1]):
                file.seek(at)
                file.write(damage)
                if damage[0] != whole[at]:
                    with contextlib.suppress(FormatError):
                        assert pickle.dumps(Index.load(path)) == pickled
                        unharmed.append(at)
        assert len(unharmed) == 96  # the header is there twice
        for size in reversed(range(len(whole))):
            file.truncate(size)
            with pytest.raises(FormatError):
                Index.load(path)


@pytest.mark.parametrize("weighting", [BM25(b=1, variant="bm25l"), TfIdf(tf="augmented")])
@pytest.mark.parametrize("ids", [[30, 1, 2], "abc"])
def test_any_bytes_under_valid_checksums_are_refused_or_can_be_used(
    weighting, ids, cpu_path, tmp_path, monkeypatch
):
    monkeypatch.setattr(blobs, "checksum", lambda data: 0)
    generator, path = random.Random(0), tmp_path / "index"
    small(list(ids), weighting=weighting, analyzer=Analyzer(stemmer="english")).save(path)
    whole, used = path.read_bytes(), 0
    for _ in range(150):
        data = bytearray(whole)
        data[generator.randrange(len(data))] = generator.choice([0, 1, 2, 49, 128, 255])
        path.write_bytes(data)
        with contextlib.suppress(FormatError, KeyError):
            index = Index.load(path)
            hits = index.search("plum jam echo 猫") + index.similar(index.ids()[0])
            assert np.isfinite([score for _, score, _, _ in hits]).all()
            index.delete(index.ids()[:1])
            index.compact()
            index.search("plum", where={"n": {">": 5}})
            used += 1
    assert 10 < used < 140


@pytest.mark.parametrize("killed", [True, False], ids=["killed", "no room"])
def test_a_save_that_stops_half_way_leaves_the_old_file(killed, tmp_path):
    path = tmp_path / "index"
    small().save(path)
    old = path.read_bytes()
    program = f"""
import resource, signal, sys
from tfidf_c import Index
index = Index()
index.add([f"word{{n}}" for n in range(5000)])
signal.signal(signal.SIGXFSZ, signal.{"SIG_DFL" if killed else "SIG_IGN"})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
index.save(sys.argv[1])
"""
    ended = subprocess.run([sys.executable, "-B", "-c", program, path], capture_output=True)
    assert path.read_bytes() == old
    if killed:
        assert ended.returncode == -signal.SIGXFSZ
    else:
        assert b"OSError" in ended.stderr
        assert list(tmp_path.iterdir()) == [path]


def test_loading_and_searching_do_not_import_scipy(tmp_path):
    small().save(tmp_path / "index")
    program = """
import sys, tfidf_c
assert tfidf_c.Index.load(sys.argv[1]).search("plum")[0].id == "a"
assert "scipy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program, tmp_path / "index"], check=True)


def test_an_index_with_a_callable_pickles_but_is_not_saved(tmp_path):
    index = Index(Analyzer(tokens=str.split))
    index.add(["c++ rules"])
    assert pickle.loads(pickle.dumps(index)).search("c++") == index.search("c++") != []
    with pytest.raises((TypeError, ValueError), match=r"callable|function"):
        index.save(tmp_path / "index")
    assert not list(tmp_path.iterdir())


def test_a_copy_changes_on_its_own():
    index = small()
    for twin in (copy.copy(index), copy.deepcopy(index)):
        twin.delete(["a"])
        assert (len(index), len(twin)) == (3, 2)


def test_copies_that_delete_different_documents_keep_their_own_statistics():
    index = Index()
    index.add(["tea", "tea", "tea", "jam"])
    index.search("tea")
    first, second = copy.copy(index), copy.copy(index)
    first.delete([0])
    second.delete([3])
    assert [each.explain("tea", 1).terms[0].df for each in (first, second, index)] == [2, 3, 3]
