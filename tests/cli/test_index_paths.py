"""One file is one document, however it is spelt or moved, and two files are two."""

import os
import shutil
from types import SimpleNamespace

import pytest

from tests.cli.indexes import as_0_1_made, held
from tfidf_c import Index
from tfidf_c._cli.indexing import plan


@pytest.mark.parametrize(("name", "header"), [("README.md", ""), ("a.csv", "text\n")])
def test_two_files_of_one_name_are_two_documents(run, write, monkeypatch, tmp_path, name, header):
    for folder, text in [("p", "oak"), ("q", "elm"), ("p", "fir"), ("q", "yew")]:
        write(tmp_path / folder / name, header + text)
        monkeypatch.chdir(tmp_path / folder)
        run("index", "../d.index", name)
    assert sorted(held("../d.index").values()) == ["fir", "yew"]


def test_an_id_that_is_another_file_s_path_removes_neither(run, write, monkeypatch, tmp_path):
    for folder in "pq":
        write(tmp_path / folder / "README.md", folder)
        monkeypatch.chdir(tmp_path / folder)
        run("index", "../d.index", ".")
    assert "q/README.md" in run("remove", "../d.index", "README.md", status=1).stderr
    run("remove", "../d.index", "../p/README.md")
    assert held("../d.index") == {"q/README.md": "q"}


@pytest.mark.parametrize("by_0_1", [False, True])
@pytest.mark.parametrize("sync", [[], ["--sync"]])
@pytest.mark.parametrize(
    ("folder", "given"), [(".", "{}/notes"), ("notes", "."), (".", "link"), (".", "notes/../notes")]
)
def test_a_file_is_one_document_however_it_is_spelt(
    run, write, notes, monkeypatch, tmp_path, by_0_1, sync, folder, given
):
    if by_0_1:
        as_0_1_made(notes)
    os.symlink("notes", "link")
    write("notes/b.md", "fir")
    monkeypatch.chdir(folder)
    run("index", str(tmp_path / "a.index"), given.format(tmp_path), *sync)
    assert held(tmp_path / "a.index") == notes | {"notes/b.md": "fir"}


@pytest.mark.parametrize("moved", [["a.index", "notes"], ["a.index"]])
def test_a_file_is_known_after_the_index_moves_with_it_or_alone(run, write, notes, moved):
    os.mkdir("new")
    for name in moved:
        shutil.move(name, "new")
    folder = "new/notes" if "notes" in moved else "notes"
    write(f"{folder}/b.md", "fir")
    run("index", "new/a.index", folder)
    assert held("new/a.index") == notes | {"notes/b.md": "fir"}


def test_a_file_that_was_moved_alone_takes_its_new_name_and_keeps_its_choices(run, write, notes):
    run("index", "a.index", write("notes/hr.csv", "id,text,pay\n1,Ada,9\n"), "--store=")
    os.rename("notes", "docs")
    run("index", "a.index", "docs", "docs/hr.csv")
    assert held() == {"docs/a.md": "oak", "docs/b.md": "elm", "1": "Ada"}
    assert "pay" not in Index.load("a.index").get("1").metadata


def test_a_folder_that_was_moved_alone_keeps_the_ids_typed_inside_it(run, write, tmp_path):
    write("p/a.md", "oak")
    for before, after in ("p", "p"), ("p", "q"):
        os.rename(tmp_path / before, tmp_path / after)
        os.chdir(tmp_path / after)
        run("index", "../a.index", ".")
    assert held("../a.index") == {"a.md": "oak"}


def test_a_file_that_was_moved_and_changed_is_named_and_kept_until_sync(run, write, notes):
    os.rename("notes/a.md", "notes/c.md")
    os.rename("notes/b.md", "notes/d.md")
    write("notes/c.md", "oaks")
    assert "of 'notes/a.md', now moved" in run("index", "a.index", "notes").stderr
    assert list(held().values()).count("oak") == 1
    assert "Kept" not in run("index", "a.index", write("other/e.md", "fir")).stderr
    assert "Kept" not in run("index", "a.index", "notes", "--sync").stderr
    assert held() == {"notes/c.md": "oaks", "notes/d.md": "elm"}


def test_a_new_file_is_not_taken_for_one_that_was_deleted(run, write):
    run("index", "a.index", write("jan.md", "oak"))
    os.remove("jan.md")
    run("index", "a.index", write("feb.md", "elms"))
    assert len(held()) == 2


def test_the_copies_that_0_1_made_of_a_file_become_one(run, write, tmp_path):
    as_0_1_made(dict.fromkeys(["notes/a.md", f"{tmp_path}/notes/a.md", "a.md"], "oak"))
    run("index", "a.index", write("notes/a.md", "oak"))
    assert held() == {"notes/a.md": "oak"}


def test_a_file_that_takes_another_s_place_is_read_though_its_size_and_times_match(
    run, write, monkeypatch
):
    def timeless(path, stat=os.stat, **options):
        return os.stat_result(stat(path, **options), {"st_mtime_ns": 0, "st_ctime_ns": 0})

    monkeypatch.setattr(plan, "os", SimpleNamespace(path=os.path, stat=timeless))
    run("index", "a.index", write("a.md", "oak"))
    os.replace(write("b.md", "elm"), "a.md")
    run("index", "a.index", "a.md")
    assert held() == {"a.md": "elm"}
