import re
import shutil

import dask
import pytest

from tests.dask.partitioning import split
from tfidf_c import Analyzer, FormatError, Index, TfIdf
from tfidf_c.dask import ShardedIndex


def build(texts, **options):
    return ShardedIndex.build(split(texts, [0, 100], "bag"), **options)


def shards_in(folder):
    return sorted(folder.glob("shard-*"))


def test_a_moved_folder_loads_with_the_same_hits(scheduler, texts, tmp_path, monkeypatch):
    options = {"analyzer": Analyzer(stop_words="english"), "weighting": TfIdf(), "store_text": True}
    index = Index(**options)
    index.add(texts)
    monkeypatch.chdir(tmp_path)
    build(texts, **options).save("first")
    loaded = ShardedIndex.load(shutil.move("first", "second"))
    assert (loaded.analyzer, loaded.weighting, len(loaded)) == (index.analyzer, TfIdf(), len(index))
    assert loaded.search(texts[0], 500) == index.search(texts[0], 500)
    assert [len(Index.load(file)) for file in shards_in(tmp_path / "second")] == [0, 100, 130]


@pytest.mark.parametrize("harm", ["missing", "damaged", "swapped"])
def test_a_bad_shard_is_named(scheduler, texts, tmp_path, harm):
    build(texts).save(tmp_path)
    _, file, other = shards_in(tmp_path)
    if harm == "missing":
        file.unlink()
    else:
        file.write_bytes(other.read_bytes() if harm == "swapped" else file.read_bytes()[:-9])
    with pytest.raises(FormatError, match=re.escape(str(file))):
        ShardedIndex.load(tmp_path)


def test_an_interrupted_save_leaves_the_earlier_one(texts, tmp_path, monkeypatch):
    earlier, later, save = build(texts), build(texts[::-1]), Index.save
    earlier.save(tmp_path)

    def fill_the_disk(shard, file):
        if len(shard) == 130:
            raise OSError("no space left")
        save(shard, file)

    with monkeypatch.context() as patch, dask.config.set(scheduler="synchronous"):
        patch.setattr(Index, "save", fill_the_disk)
        with pytest.raises(OSError, match="no space left"):
            later.save(tmp_path)
    assert ShardedIndex.load(tmp_path).search(texts[0]) == earlier.search(texts[0])
    assert earlier.search(texts[0]) != later.search(texts[0])
    assert len(shards_in(tmp_path)) == 3


def test_new_shards_are_as_private_as_those_that_they_replace(scheduler, texts, tmp_path):
    build(texts).save(tmp_path)
    for file in shards_in(tmp_path):
        file.chmod(0o640)
    ShardedIndex.build(split(texts, [1, 2, 3, 4], "bag")).save(tmp_path)
    assert [file.stat().st_mode & 0o777 for file in shards_in(tmp_path)] == [0o640] * 5


def test_a_read_only_save_is_not_replaced(texts, tmp_path):
    build(texts).save(tmp_path)
    shards_in(tmp_path)[1].chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        build(texts[:120]).save(tmp_path)
    assert (len(ShardedIndex.load(tmp_path)), len(shards_in(tmp_path))) == (len(texts), 3)


def test_a_save_clears_away_earlier_shards_and_nothing_else(texts, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / ".tfidf-c-0123.tmp").write_text("what a killed worker was writing")
    build(texts).save(tmp_path)
    build(texts[:120]).save(tmp_path)
    files = shards_in(tmp_path)
    ShardedIndex.load(tmp_path).save(tmp_path)
    assert (len(files), shards_in(tmp_path)) == (3, files)
    assert len(ShardedIndex.load(tmp_path)) == 120
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert not list(tmp_path.glob("*.tmp"))


def test_other_paths_are_refused(tmp_path):
    Index().save(tmp_path / "index")
    for path in tmp_path, tmp_path / "index":
        with pytest.raises(FormatError, match="not a saved ShardedIndex"):
            ShardedIndex.load(path)
    with pytest.raises(FileNotFoundError):
        ShardedIndex.load(tmp_path / "absent")
    with pytest.raises(ValueError, match="is a URL"):
        build(["a"]).save("memory://index")
    with pytest.raises(ValueError, match="cannot be saved"):
        build(["a"], analyzer=Analyzer(str.split)).save(tmp_path / "function")
    assert [path.name for path in tmp_path.iterdir()] == ["index"]
