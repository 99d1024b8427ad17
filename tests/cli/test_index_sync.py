"""``index --sync`` reads only what has changed, and removes only what is meant."""

import os
from pathlib import Path

import pytest

from tests.cli.indexes import as_0_1_made, held
from tfidf_c._cli.reading import extraction


@pytest.fixture
def files_read(monkeypatch):
    paths, attempt = [], extraction._attempt

    def recorded(file, *rest):
        paths.append(file.path)
        return attempt(file, *rest)

    monkeypatch.setattr(extraction, "_attempt", recorded)
    return paths


@pytest.mark.parametrize("given", ["empty", "-", "- --lines", "no.csv", "blank.txt", "notes empty"])
def test_sync_refuses_an_input_that_gives_no_document(run, write, notes, given):
    os.mkdir("empty")
    write("no.csv", "id,text\n")
    write("blank.txt", "\n")
    error = run("index", "a.index", *given.split(), "--sync", input="", status=1).stderr
    assert "--force" in error
    assert held() == notes


def test_force_lets_sync_empty_an_index(run, notes):
    os.mkdir("empty")
    run("index", "a.index", "empty", "--sync", "--force")
    assert held() == {}


def test_sync_reads_only_the_files_that_changed(run, write, notes, files_read):
    before = Path("a.index").read_bytes()
    run("index", "a.index", "notes", "--sync")
    assert (files_read, Path("a.index").read_bytes()) == ([], before)
    old = os.stat("notes/b.md")
    os.utime(write("notes/b.md", "fir"), ns=(old.st_atime_ns, old.st_mtime_ns))
    assert "(0 added, 1 replaced, 0 removed)" in run("index", "a.index", "notes", "--sync").stderr
    assert files_read == ["notes/b.md"]


@pytest.mark.parametrize("by_0_1", [False, True])
def test_sync_keeps_the_text_of_a_file_that_can_no_longer_be_read(run, write, pdf, notes, by_0_1):
    pdf("notes/c.pdf", "fir")
    run("index", "a.index", "notes")
    if by_0_1:
        as_0_1_made(held())
    write("notes/c.pdf", "%PDF-")
    write("notes/b.md", b"\0\0\0")
    assert "notes/c.pdf" in run("index", "a.index", "notes", "--sync").stderr
    assert held() == notes | {"notes/c.pdf": "fir"}


def test_new_files_and_rows_are_appended_to_the_same_file(run, write, notes):
    run("index", "a.index", write("a.csv", "text\nfir\n"))
    os.link("a.index", "same.index")
    write("notes/c.md", "ash")
    write(".tfidf-c-0123456789abcdef.tmp", "of a killed save")
    run("index", "a.index", "notes", write("a.csv", "text\nfir\nyew\n"), "--sync")
    assert os.path.samefile("a.index", "same.index")
    assert len(held()) == 5
    assert not [name for name in os.listdir() if name.startswith(".")]


@pytest.mark.parametrize("part", ["notes/sub/", "notes/sub/../sub", "notes/a.md"])
@pytest.mark.parametrize("by_0_1", [False, True])
def test_a_part_of_a_folder_is_not_synced_at_the_cost_of_the_rest(run, write, notes, part, by_0_1):
    write("notes/sub/c.md", "fir")
    run("index", "a.index", "notes")
    if by_0_1:
        as_0_1_made(held())
    run("index", "a.index", "notes/sub")
    assert "--force" in run("index", "a.index", part, "--sync", status=1).stderr
    assert len(held()) == 3
    run("index", "a.index", part, "--sync", "--force")
    assert len(held()) == 1


def test_sync_drops_other_folders_and_what_is_excluded(run, write, notes):
    run("index", "a.index", "notes/a.md", "notes", "--sync", "--exclude=b.md")
    assert list(held()) == ["notes/a.md"]
    write("other/c.md", "fir")
    run("index", "a.index", "other", "--sync")
    assert list(held()) == ["other/c.md"]
