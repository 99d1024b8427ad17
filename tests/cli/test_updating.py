"""Indexing a table, a pipe or passages again loses no document and doubles none."""

import os

import pytest

from tests.cli.indexes import as_0_1_made, held


def test_a_table_that_was_cut_to_nothing_does_not_take_its_rows_along(run, write):
    run("index", "a.index", write("a.csv", "text\noak\n"))
    run("index", "a.index", write("a.csv", ""), status=1)
    assert held() == {"a.csv:1": "oak"}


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


def test_an_unchanged_table_is_read_again_for_other_options_or_a_removed_row(run, write):
    write("a.csv", "one,two\noak,elm\nfir,yew\n")
    for column, first in [("one", "oak"), ("two", "elm"), ("one", "oak")]:
        run("index", "a.index", "a.csv", "--column", column)
        assert held()["a.csv:1"] == first
    run("remove", "a.index", "a.csv:1")
    run("index", "a.index", "a.csv", "--column", "one")
    assert len(held()) == 2


def test_a_failed_command_leaves_no_new_index(run, write):
    run("index", "a.index", write("a.csv", "id,text\n1,oak\n1,elm\n"), status=1)
    assert os.listdir() == ["a.csv"]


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


def test_rows_left_from_earlier_do_not_hide_a_removed_row(run, write):
    run("index", "a.index", write("a.csv", "id,text\n1,oak\n"))
    run("index", "a.index", write("a.csv", "id,text\n2,elm\n3,fir\n"))
    run("remove", "a.index", "2")
    run("index", "a.index", "a.csv", "--sync")
    assert held() == {"2": "elm", "3": "fir"}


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


def test_passages_follow_their_document(run, write):
    write("n/b.md", "Yew.")
    run("index", "a.index", write("n/a.md", "Oak one. Elm two. Fir three."), "--passages=2")
    write("n/a.md", "Oak one. Ash two.")
    summary = run("index", "a.index", "n").stderr
    assert "2 documents in 3 passages (1 added, 1 replaced, 0 removed)" in summary
    assert held() == {"n/a.md": "Oak one.", "n/a.md#2": "Ash two.", "n/b.md": "Yew."}
    run("remove", "a.index", "n/a.md")
    assert held() == {"n/b.md": "Yew."}
