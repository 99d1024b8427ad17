"""Opening an index on disk: options, handles, and files from elsewhere."""

import copy
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tfidf_c import BM25, Analyzer, FormatError, Index, Query, TfIdf
from tfidf_c._base import container
from tfidf_c._search import shard_of, snapshot_of
from tfidf_c._search.store import blobs

FIRST_RELEASE = Path(__file__).parent.parent / "fixtures" / "0.1.0"
ENGLISH = Analyzer(stop_words="english", stemmer="english")


def found(index, query):
    return [hit.id for hit in index.search(query, 1000)]


def test_options_come_from_the_file_and_others_are_refused(path):
    options = {"weighting": TfIdf(), "store_text": True, "positions": False, "fields": {"a": 2}}
    Index.open(path, ENGLISH, **options).close()
    index = Index.open(path, store_text=True)
    assert {name: getattr(index, name) for name in options} == options
    assert index.analyzer == ENGLISH
    others = {"weighting": BM25(), "store_text": False, "positions": True, "fields": {"a": 1}}
    for name, value in (others | {"analyzer": Analyzer()}).items():
        with pytest.raises(ValueError, match=f"was made with {name}="):
            Index.open(path, **{name: value})


def test_a_readonly_index_is_neither_made_nor_changed(path):
    with pytest.raises(FileNotFoundError):
        Index.open(path, readonly=True)
    Index.open(path, mode=0o600).add(["tea"])
    assert path.stat().st_mode & 0o777 == 0o600
    with pytest.raises(PermissionError, match="readonly"):
        Index.open(path, readonly=True).add(["jam"])


def test_a_path_that_goes_up_from_a_link_means_what_it_does_to_the_system(tmp_path):
    (tmp_path / "a" / "b").mkdir(parents=True)
    (tmp_path / "link").symlink_to("a/b")
    Index.open(tmp_path / "link" / ".." / "index").add(["tea"])
    assert len(Index.load(tmp_path / "a" / "index")) == 1


@pytest.mark.parametrize("contents", [b"", b"a shopping list\n" * 20])
def test_another_kind_of_file_is_refused_and_left_alone(path, contents):
    path.write_bytes(contents)
    with pytest.raises(FormatError, match=r"index: the file (was not saved by|is empty)"):
        Index.open(path)
    assert path.read_bytes() == contents


def test_a_hit_outlives_its_document_its_file_and_its_index(path, monkeypatch):
    monkeypatch.setattr(blobs, "SMALL_BLOB", 0)
    descriptors = len(os.listdir("/dev/fd"))
    with Index.open(path, store_text=True) as index:
        index.add(["plum jam"], ["jam"], [{"n": 1}])
        [hit] = index.search("plum")
        index.add(["rye"], ["jam"])
        index.compact()
    path.unlink()
    assert (hit.id, hit.text, hit.metadata) == ("jam", "plum jam", {"n": 1})
    with pytest.raises(ValueError, match="closed"):
        index.search("plum")
    del hit
    assert len(os.listdir("/dev/fd")) == descriptors


def test_an_index_that_dies_in_a_reference_cycle_does_not_crash(path):
    program = """
import gc, sys
from tfidf_c import Index
Index.open(sys.argv[1], store_text=True).add(["plum jam"], ["jam"], [{"n": 1}])
for opener in (Index.load, Index.open):
    cycle = [index := opener(sys.argv[1]), *index.search("plum", where={"n": 1})[0]]
    cycle.append(cycle)
    del index, cycle
    gc.collect()
"""
    ended = subprocess.run([sys.executable, "-c", program, path], capture_output=True)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_a_handle_follows_a_save_of_another_index(path):
    index, other = Index.open(path), Index(ENGLISH)
    index.add(["pumps"])
    other.add(["running"], ["run"])
    other.save(path)
    assert (index.analyzer, found(index, "runs")) == (ENGLISH, ["run"])


def test_an_older_copy_written_over_an_open_file_is_damage(path):
    index = Index.open(path)
    index.add(["tea"])
    older = path.read_bytes()
    index.add(["jam"])
    path.write_bytes(older)
    with pytest.raises(FormatError, match="overwritten"):
        len(index)


def test_saving_over_a_file_that_has_changed_since_it_was_loaded_is_refused(path, tmp_path):
    Index().save(path)
    first, second = Index.load(path), Index.load(path)
    for text in ("tea", "jam"):
        first.add([text])
        first.save(path)
    with pytest.raises(ValueError, match=r"Index\.open"):
        second.save(path)
    second.save(tmp_path / "elsewhere")
    assert len(Index.load(path)) == 2


def test_a_copy_or_pickle_of_an_open_index_is_another_handle_on_its_file(path):
    index = Index.open(path)
    copy.copy(index).add(["tea"])
    pickle.loads(pickle.dumps(index)).add(["jam"])
    assert len(index) == 2


@pytest.mark.parametrize("store_text", [False, True])
def test_saved_stems_win_over_another_version_of_the_stemmer(path, store_text):
    with Index.open(path, ENGLISH, store_text=store_text) as index:
        index.add(["the university added an organization", "gone"])
    program = """
import sys, Stemmer
class Other:
    def __init__(self, *arguments): pass
    def stemWords(self, words): return [word[:2] for word in words]
    def stemWord(self, word): return word[:2]
Stemmer.Stemmer = Other
from tfidf_c import Index, Query
index = Index.open(sys.argv[1])
assert index.analyzer("university") == ["un"]
index.add(["university town"])
index.delete([1])
for _ in range(2):
    for word, ids in {"university": [2, 0], "added": [0], "organization": [0]}.items():
        assert [hit.id for hit in index.search(word)] == ids, word
    assert index.search(Query('"university added"'))[0].id == 0
    index.compact()
"""
    subprocess.run([sys.executable, "-c", program, path], check=True)


def test_opening_format_1_changes_nothing_and_the_first_write_migrates_it(path):
    shutil.copy(FIRST_RELEASE / "default-index.tfidf", path)
    before, index = path.read_bytes(), Index.open(path)
    ids = index.ids()
    with index.transaction():
        index.delete([])
    assert path.read_bytes() == before
    index.delete(ids[:1])
    assert path.read_bytes()[8] == 2
    assert Index.load(path).ids() == ids[1:]


def test_format_1_without_texts_keeps_its_stems_apart_from_words(path):
    arrays = {
        "terms": np.frombuffer(b"accidaccident", np.uint8),
        "terms_offsets": np.array([0, 5, 13], np.uint64),
        "starts": np.array([0, 1, 2], np.uint64),
        "rows": np.array([0, 1], np.uint32),
        "counts": np.ones(2, np.uint8),
        "large_counts": np.empty(0, np.uint32),
        "sizes": np.ones(4, np.uint32),
        "numbers": np.arange(2),
    }
    settings = snapshot_of(Index(ENGLISH)).settings.to_json() | {"next_id": 2}
    container.save(path, container.Contents("Index", settings, arrays))
    index = Index.load(path)
    for each in (index, shard_of(index, corpus=snapshot_of(index).vocabulary())):
        assert (found(each, "accident"), found(each, "accidental")) == ([0], [1])
        assert found(each, Query("acci*")) == [0, 1]


def test_a_flipped_byte_among_the_lengths_is_refused_by_the_first_search(path, zipf_texts):
    with Index.open(path) as index:
        index.add(zipf_texts(30_000))
        [segment] = snapshot_of(index).segments
    data = bytearray(path.read_bytes())
    data[segment.blob.offset + segment._sections["lengths"][0] + 15_000] ^= 1
    path.write_bytes(data)
    index = Index.open(path)
    with pytest.raises(FormatError, match="checksum"):
        index.search("w1")


def test_a_search_for_saved_words_does_not_import_snowball(path):
    with Index.open(path, Analyzer(stemmer="english")) as index:
        index.add(["pumps"])
    program = f"""
import sys, tfidf_c
assert tfidf_c.Index.open({str(path)!r}).search("pumps") and "snowballstemmer" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
