"""Ordinary use of ``index`` and ``remove`` loses no document, doubles none and exposes none."""

import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tfidf_c import Index
from tfidf_c._cli.indexing import plan
from tfidf_c._cli.reading import extraction


def held(path="a.index"):
    index = Index.load(path)
    return {id: index.get(id).text for id in index.ids()}


def as_0_1_made(texts, path="a.index"):
    index = Index(store_text=True)
    index.add(list(texts.values()), list(texts))
    index.save(path)


@pytest.fixture
def notes(run, write):
    write("notes/a.md", "oak")
    write("notes/b.md", "elm")
    run("index", "a.index", "notes")
    return {"notes/a.md": "oak", "notes/b.md": "elm"}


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


def test_a_table_that_was_cut_to_nothing_does_not_take_its_rows_along(run, write):
    run("index", "a.index", write("a.csv", "text\noak\n"))
    run("index", "a.index", write("a.csv", ""), status=1)
    assert held() == {"a.csv:1": "oak"}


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


def test_a_new_file_is_not_taken_for_one_that_was_deleted(run, write):
    run("index", "a.index", write("jan.md", "oak"))
    os.remove("jan.md")
    run("index", "a.index", write("feb.md", "elms"))
    assert len(held()) == 2


def test_the_copies_that_0_1_made_of_a_file_become_one(run, write, tmp_path):
    as_0_1_made(dict.fromkeys(["notes/a.md", f"{tmp_path}/notes/a.md", "a.md"], "oak"))
    run("index", "a.index", write("notes/a.md", "oak"))
    assert held() == {"notes/a.md": "oak"}


@pytest.mark.parametrize("by_0_1", [False, True])
def test_two_tables_with_the_same_ids_replace_only_when_asked(run, write, by_0_1):
    run("index", "a.index", write("jan.csv", "id,text\n1,oak\n2,elm\n"))
    if by_0_1:
        as_0_1_made(held())
    error = run("index", "a.index", write("feb.csv", "id,text\n1,fir\n2,yew\n"), status=1).stderr
    assert "feb.csv" in error
    assert by_0_1 or "jan.csv" in error
    assert held() == {"1": "oak", "2": "elm"}
    run("index", "a.index", "feb.csv", "--id-column=id")
    assert held() == {"1": "fir", "2": "yew"}


def test_tables_given_together_may_not_share_an_id(run, write):
    tables = write("jan.csv", "id,text\n1,oak\n"), write("feb.csv", "id,text\n1,fir\n")
    for _ in ("both are new", "one is unchanged"):
        error = run("index", "a.index", *tables, "--id-column=id", status=1).stderr
        assert "jan.csv and feb.csv" in error
        run("index", "a.index", "jan.csv", "--id-column=id")


@pytest.mark.parametrize("sync", [[], ["--sync"]])
def test_a_row_may_move_from_one_table_to_another(run, write, sync):
    tables = write("a.csv", "id,text\n1,oak\n"), write("b.csv", "id,text\n2,elm\n3,fir\n")
    run("index", "a.index", *tables)
    tables = write("a.csv", "id,text\n1,oak\n2,elm\n"), write("b.csv", "id,text\n3,fir\n")
    run("index", "a.index", *tables, *sync)
    assert held() == {"1": "oak", "2": "elm", "3": "fir"}


def test_a_table_with_ids_loses_rows_only_by_sync(run, write):
    run("index", "a.index", write("a.csv", "id,text\n1,oak\n2,elm\n"))
    run("index", "a.index", write("a.csv", "id,text\n2,fir\n"))
    assert held() == {"1": "oak", "2": "fir"}
    run("index", "a.index", "a.csv", "--sync")
    assert held() == {"2": "fir"}


@pytest.mark.parametrize("by_0_1", [False, True])
@pytest.mark.parametrize(("header", "options"), [("text\n", []), ("", ["--lines"])])
def test_rows_without_ids_are_the_file_s_once_each(run, write, by_0_1, header, options):
    run("index", "a.index", write("a.csv", header + "oak\nelm\nfir\n"), *options)
    if by_0_1:
        as_0_1_made(held())
    run("index", "a.index", write("a.csv", header + "elm\nfir\n"), *options)
    assert held() == {"a.csv:1": "elm", "a.csv:2": "fir"}


@pytest.mark.parametrize(
    ("form", "options"), [("{}", []), ("{}", ["--lines"]), ("id,text\n1,{}", ["--column=text"])]
)
def test_a_second_pipe_does_not_replace_the_first(run, form, options):
    run("index", "a.index", "-", *options, input=form.format("oak"))
    error = run("index", "a.index", "-", *options, input=form.format("elm"), status=1).stderr
    assert "--name" in error
    assert list(held().values()) == ["oak"]


def test_an_empty_pipe_adds_nothing_and_removes_nothing(run):
    run("index", "a.index", "-", input="\n")
    run("index", "a.index", "-", "--name=a", input="oak")
    run("index", "a.index", "-", "--name=a", input="", status=1)
    assert held() == {"a": "oak"}


def test_a_table_that_was_cut_to_its_header_keeps_its_rows(run, write):
    run("index", "a.index", write("a.csv", "id,text\n1,oak\n"))
    run("index", "a.index", write("a.csv", "id,text\n"))
    run("index", "a.index", "a.csv", "--sync", status=1)
    assert held() == {"1": "oak"}


def test_a_named_pipe_replaces_only_its_own(run):
    for name, text in [("a", "oak"), ("b", "elm"), ("a", "fir")]:
        run("index", "a.index", "-", "--name", name, input=text)
    assert held() == {"b": "elm", "a": "fir"}


def test_sync_reads_only_the_files_that_changed(run, write, notes, files_read):
    before = Path("a.index").read_bytes()
    run("index", "a.index", "notes", "--sync")
    assert (files_read, Path("a.index").read_bytes()) == ([], before)
    old = os.stat("notes/b.md")
    os.utime(write("notes/b.md", "fir"), ns=(old.st_atime_ns, old.st_mtime_ns))
    assert "(0 added, 1 replaced, 0 removed)" in run("index", "a.index", "notes", "--sync").stderr
    assert files_read == ["notes/b.md"]


def test_an_unchanged_table_is_read_again_for_other_options_or_a_removed_row(run, write):
    write("a.csv", "one,two\noak,elm\nfir,yew\n")
    for column, first in [("one", "oak"), ("two", "elm"), ("one", "oak")]:
        run("index", "a.index", "a.csv", "--column", column)
        assert held()["a.csv:1"] == first
    run("remove", "a.index", "a.csv:1")
    run("index", "a.index", "a.csv", "--column", "one")
    assert len(held()) == 2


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


@pytest.mark.parametrize("command", ["remove a.index n/a", "index a.index n/b --sync", "edit"])
def test_what_is_removed_or_replaced_leaves_no_trace(run, write, command):
    run("index", "a.index", write("n/a", "zqxjkvw"), write("n/b", "oak"))
    assert b"zqxjkvw" in Path("a.index").read_bytes()
    write(".tfidf-c-0123456789abcdef.tmp", "zqxjkvw")
    if command == "edit":
        command = f"index a.index {write('n/a', 'elm')}"
    run(*command.split())
    assert not any(b"zqxjkvw" in it.read_bytes() for it in Path().iterdir() if it.is_file())


def test_a_failed_command_leaves_no_new_index(run, write):
    run("index", "a.index", write("a.csv", "id,text\n1,oak\n1,elm\n"), status=1)
    assert os.listdir() == ["a.csv"]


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


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("n/a.csv --id-column=sku", "n/a.csv"),
        ("n/a.csv", "n/a.csv --id-column="),
        ("n/a.csv --store=", "n --sync"),
        ("n/a.csv --id-column=", "n"),
        ("n/a.csv --lines", "n"),
    ],
)
def test_a_file_s_rows_are_given_other_ids_only_by_force(run, write, first, second):
    write("n/a.csv", "id,sku,text\n1,7,oak\n")
    run("index", "a.index", *first.split())
    before = held()
    assert "--force" in run("index", "a.index", *second.split(), status=1).stderr
    assert held() == before
    run("index", "a.index", *second.split(), "--force")
    run("index", "fresh.index", *second.split())
    assert held() == held("fresh.index")


def test_a_table_that_was_a_text_becomes_its_rows_alone(run, write):
    write("n/a.csv", "id,text\n1,oak\n")
    run("index", "a.index", "n")
    run("index", "a.index", "n", "--column=text")
    assert held() == {"1": "oak"}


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


def test_rows_left_from_earlier_do_not_hide_a_removed_row(run, write):
    run("index", "a.index", write("a.csv", "id,text\n1,oak\n"))
    run("index", "a.index", write("a.csv", "id,text\n2,elm\n3,fir\n"))
    run("remove", "a.index", "2")
    run("index", "a.index", "a.csv", "--sync")
    assert held() == {"2": "elm", "3": "fir"}


def test_rows_left_from_earlier_do_not_bring_back_a_stored_column(run, write):
    run("index", "a.index", write("a.csv", "id,text,pay\n1,oak,5\n2,elm,6\n"))
    run("index", "a.index", write("a.csv", "id,text,pay\n3,fir,7\n"), "--store=")
    run("index", "a.index", write("a.csv", "id,text,pay\n4,yew,8\n"))
    assert "pay" not in Index.load("a.index").get("4").metadata


def test_a_column_cannot_pass_for_the_index_s_own(run, write):
    table = write("a.csv", "text,tfidf-c.source\noak,1\n")
    assert "rename" in run("index", "a.index", table, status=1).stderr


def test_a_passage_s_id_removes_its_document(run, write):
    run("index", "a.index", write("a.md", "Oak one. Elm two."), "--passages=2")
    run("remove", "a.index", "a.md#2")
    assert held() == {}


def test_counts_and_facets_take_a_document_s_passages_as_one(run, rows, write):
    write("a.csv", "text,year\nOak one. Oak two.,1\nElm one. Oak two.,1\nOak.,2\nElm a. Elm b.,2\n")
    run("index", "a.index", "a.csv", "--passages=2")
    for query, counts in (["oak"], "21"), ([], "22"), (["oak", "--where=year=1"], "2"):
        found = rows("search", "a.index", *query, "--facets=year")
        assert "".join(row["count"] for row in found) == counts
        assert rows("search", "a.index", *query, "--count") == [
            {"count": str(sum(map(int, counts)))}
        ]


@pytest.mark.parametrize("command", ["index a.index notes", "remove a.index notes/a.md"])
def test_a_read_only_index_is_not_changed(run, write, notes, command):
    write("notes/c.md", "fir")
    os.chmod("a.index", 0o444)
    assert "read-only" in run(*command.split(), status=1).stderr
    assert held() == notes


def test_passages_follow_their_document(run, write):
    write("n/b.md", "Yew.")
    run("index", "a.index", write("n/a.md", "Oak one. Elm two. Fir three."), "--passages=2")
    write("n/a.md", "Oak one. Ash two.")
    summary = run("index", "a.index", "n").stderr
    assert "2 documents in 3 passages (1 added, 1 replaced, 0 removed)" in summary
    assert held() == {"n/a.md": "Oak one.", "n/a.md#2": "Ash two.", "n/b.md": "Yew."}
    run("remove", "a.index", "n/a.md")
    assert held() == {"n/b.md": "Yew."}
