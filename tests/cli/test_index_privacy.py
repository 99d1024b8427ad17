"""An index shows nobody what they could not read, and keeps nothing that was removed."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.indexes import held
from tfidf_c import Index


@pytest.mark.parametrize("command", ["remove a.index n/a", "index a.index n/b --sync", "edit"])
def test_what_is_removed_or_replaced_leaves_no_trace(run, write, command):
    run("index", "a.index", write("n/a", "zqxjkvw"), write("n/b", "oak"))
    assert b"zqxjkvw" in Path("a.index").read_bytes()
    write(".tfidf-c-0123456789abcdef.tmp", "zqxjkvw")
    if command == "edit":
        command = f"index a.index {write('n/a', 'elm')}"
    run(*command.split())
    assert not any(b"zqxjkvw" in it.read_bytes() for it in Path().iterdir() if it.is_file())


def test_a_new_index_is_as_private_as_its_input_and_shows_what_it_stores(run, rows, write):
    os.chmod(write("hr.csv", "name,salary,team\nAda,90,red\n"), 0o600)
    run("index", "a.index", "hr.csv", "--column=name")
    assert stat.S_IMODE(os.stat("a.index").st_mode) == 0o600
    assert rows("search", "a.index", "ada")[0]["salary"] == "90"
    assert (
        "'team'" in run("index", "a.index", "hr.csv", "--column=name", "--store=x", status=2).stderr
    )
    for store in ["--store=TEAM"], []:  # the choice is kept
        run("index", "a.index", "hr.csv", "--column=name", *store)
        assert list(rows("search", "a.index", "ada")[0]) == ["id", "score", "snippet", "team"]


def test_a_private_file_enters_a_public_index_only_by_force(run, write, notes):
    os.chmod("a.index", 0o644)
    os.chmod(write("notes/c.md", "fir"), 0o600)
    assert "notes/c.md" in run("index", "a.index", "notes", status=1).stderr
    run("index", "a.index", "notes", "--force")
    write("notes/c.md", "ash")
    run("index", "a.index", "notes")
    os.chmod(write("notes/d.md", "yew"), 0o600)
    assert "notes/d.md" in run("index", "a.index", "notes", status=1).stderr
    assert held() == notes | {"notes/c.md": "ash"}


def test_a_file_that_became_private_does_not_renew_a_public_index(run, write, notes):
    os.chmod("a.index", 0o644)
    os.chmod(write("notes/a.md", "secret"), 0o600)
    assert "notes/a.md" in run("index", "a.index", "notes", status=1).stderr
    assert held() == notes


def test_a_private_file_does_not_enter_a_public_index_as_standard_input(write, notes):
    os.chmod("a.index", 0o644)
    os.chmod(write("c.md", "secret"), 0o600)
    with open("c.md") as file:
        done = subprocess.run(
            [sys.executable, "-m", "tfidf_c", "index", "a.index", "-"], stdin=file
        )
    assert (done.returncode, held()) == (1, notes)


def test_an_index_of_private_files_that_was_shared_takes_more_of_them(run, write):
    for name in "a.md", "b.md":
        os.chmod(write(name, "oak"), 0o600)
        run("index", "a.index", name)
        os.chmod("a.index", 0o644)
    assert len(held()) == 2


def test_rows_left_from_earlier_do_not_bring_back_a_stored_column(run, write):
    run("index", "a.index", write("a.csv", "id,text,pay\n1,oak,5\n2,elm,6\n"))
    run("index", "a.index", write("a.csv", "id,text,pay\n3,fir,7\n"), "--store=")
    run("index", "a.index", write("a.csv", "id,text,pay\n4,yew,8\n"))
    assert "pay" not in Index.load("a.index").get("4").metadata


@pytest.mark.parametrize("command", ["index a.index notes", "remove a.index notes/a.md"])
def test_a_read_only_index_is_not_changed(run, write, notes, command):
    write("notes/c.md", "fir")
    os.chmod("a.index", 0o444)
    assert "read-only" in run(*command.split(), status=1).stderr
    assert held() == notes
