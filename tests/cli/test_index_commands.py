from pathlib import Path

import pytest

from tfidf_c import Index

pytestmark = pytest.mark.usefixtures("samples")


def ids(found):
    return [row["id"] for row in found]


def test_search_gives_ids_scores_and_snippets(run, rows, write):
    run("index", "a.index", write("a.csv", "id,text\n007,plum jam\n008,rye bread\n"))
    assert rows("search", "a.index", "plum") == [
        {"id": "007", "score": "0.277259", "snippet": "plum jam"}
    ]
    assert run("search", "a.index", "zinc").stdout == "id,score,snippet\n"


def test_explain_gives_each_term_s_share(run, rows, write):
    run("index", "a.index", "--lines", write("a.txt", "plum jam\nrye bread\n"))
    [hit] = rows("search", "a.index", "plum", "zinc", "--explain")
    assert (hit["id"], hit["terms"]) == ("a.txt:1", "plum 0.2773")


def test_an_index_remembers_its_options_and_refuses_others(run, rows):
    run("index", "a.index", "notes/puncture.md", "--stemmer", "english")
    run("index", "a.index", "notes/tomatoes.md")
    run("index", "a.index", "notes/绿茶.md", "--stemmer", "english", "--weighting", "bm25")
    assert ids(rows("search", "a.index", "tomato")) == ["notes/tomatoes.md"]
    assert ids(rows("search", "a.index", "茶")) == ["notes/绿茶.md"]
    for option in ("--stemmer=german", "--weighting=tfidf"):
        assert "other options" in run("index", "a.index", "notes", option, status=2).stderr


def test_where_and_all_narrow_a_search(run, rows):
    run("index", "a.index", "customers.csv", "--column", "company")
    search = ["search", "a.index", "maple garage"]
    assert ids(rows(*search, "--where", "city=Hull")) == ["002", "006"]
    assert len(rows(*search, "--where", "city=Hull", "--where", "city=Leeds")) == 4
    assert ids(rows("search", "a.index", "the garage", "--all")) == ["006"]
    run(*search, "--where", "city", status=2)


def test_similar_leaves_the_document_itself_out(run, rows):
    run("index", "a.index", "notes", "--stop-words", "english")
    found = ids(rows("similar", "a.index", "./notes/rye-bread.md"))
    assert found[0] == "notes/sourdough.md"
    assert "notes/rye-bread.md" not in found


def test_remove_takes_all_its_ids_or_none(run):
    run("index", "a.index", "customers.csv", "--column", "company")
    assert "'7'" in run("remove", "a.index", "001", "7", status=1).stderr
    assert "8 documents (2 removed)" in run("remove", "a.index", "001", "007").stderr
    assert "007" not in Index.load("a.index")


def test_index_counts_what_it_changed(run):
    run("index", "a.index", "notes/puncture.md", "pets.txt")
    Path("notes/puncture.md").write_text("Patch it.")
    assert "(4 added, 1 replaced, 1 removed)" in run("index", "a.index", "notes", "--sync").stderr


def test_an_index_may_lie_in_the_folder_that_it_covers(run):
    for _ in range(2):
        run("index", "notes/a.index", "notes", "--sync")
    assert len(Index.load("notes/a.index")) == 5


@pytest.mark.parametrize("table", ["id,text\n1,oak\n1,elm\n", "id,text\n1,oak\n,elm\n"])
def test_repeated_or_empty_ids_leave_the_index_as_it_was(run, write, table):
    run("index", "a.index", "pets.txt")
    before = Path("a.index").read_bytes()
    assert "--id-column" in run("index", "a.index", write("a.csv", table), status=1).stderr
    assert Path("a.index").read_bytes() == before


def test_an_index_made_in_python_can_be_searched(run, rows):
    index = Index()
    index.add(["plum jam", "plum tart"], metadata=[{"year": 2020}, {"year": 2021}])
    index.save("a.index")
    assert ids(rows("search", "a.index", "plum", "--where", "year=2021")) == ["1"]
    assert ids(rows("similar", "a.index", "1")) == ["0"]
    assert "numbers for ids" in run("index", "a.index", "pets.txt", status=1).stderr


def test_where_takes_a_column_in_any_case_and_refuses_an_unknown_one(run, rows):
    run("index", "a.index", "customers.csv", "--column", "company")
    assert ids(rows("search", "a.index", "garage", "--where", "CITY=Hull")) == ["002", "006"]
    for command in ["search", "a.index", "garage"], ["similar", "a.index", "002"]:
        assert "Its columns are 'city'" in run(*command, "--where", "town=Hull", status=2).stderr
