"""Queries, filters and what a hit shows."""

import json

import pytest

TEXTS = ["a glass of red wine", "wine red paint", "running subprocesses", "ssl socket", "socket"]


@pytest.fixture
def found(rows):
    return lambda *arguments: [row["id"] for row in rows("search", "a.index", *arguments)]


@pytest.fixture
def table(write):
    return write("a.csv", "id,text\n" + "".join(f"{n},{text}\n" for n, text in enumerate(TEXTS)))


@pytest.mark.parametrize(
    ("query", "ids"),
    [('"red wine"', "0"), ("socket -ssl", "4"), ("subproc*", "2"), ('error: "paint (x', "1")],
)
def test_a_query_is_read_as_people_type_it(run, found, table, query, ids):
    run("index", "a.index", table, "--language=english")
    assert found(query) == list(ids)


def test_a_correction_is_said_and_plain_makes_none(run, found, table):
    run("index", "a.index", table)
    result = run("search", "a.index", "subproccesses")
    assert "'subprocesses'" in result.stderr
    assert "running subprocesses" in result.stdout
    assert found("subproccesses", "--plain") == []
    assert found("socket -ssl", "--plain") == ["3", "4"]


@pytest.mark.parametrize(
    ("option", "query"), [("--no-positions", '"red wine"'), ("--weighting=tfidf", "wine*")]
)
def test_a_query_that_the_index_cannot_serve_is_plain_text(run, found, table, option, query):
    run("index", "a.index", table, option)
    assert "plain text" in run("search", "a.index", query).stderr
    assert sorted(found(query)) == ["0", "1"]


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@pytest.mark.parametrize(
    ("tests", "ids"),
    [
        ("size>=10", "bc"),
        ("size<10", "a"),
        ("size>9 size<=10", "b"),
        ("size!=10.0", "ac"),
        ("size=9 size=100", "ac"),
        ("day>2020-06-01", "bc"),
        ("day!=2020-01-02 size<100", "b"),
    ],
)
def test_where_compares_numbers_as_numbers(run, found, write, format, tests, ids):
    cells = [("a", 9, "2020-01-02"), ("b", 10, "2020-11-02"), ("c", 100, "2021-01-02")]
    write("a.csv", "id,size,day,text\n" + "".join(f"{a},{b},{c},oak\n" for a, b, c in cells))
    records = ({"id": a, "size": b, "day": c, "text": "oak"} for a, b, c in cells)
    write("a.jsonl", "\n".join(map(json.dumps, records)))
    run("index", "a.index", f"a.{format}")
    assert found("oak", *(f"--where={test}" for test in tests.split())) == list(ids)


def test_stored_values_keep_their_types(run, records, found, write):
    stored = {"tags": ["x", "y"], "year": 2021, "new": True, "by": {"name": "Ada"}}
    write("a.json", json.dumps([{"text": "oak", **stored}, {"text": "oak", "tags": ["z"]}]))
    run("index", "a.index", "a.json")
    assert stored.items() <= records("search", "a.index", "oak")[0].items()
    for test, row in [("tags=x", 1), ("tags!=x", 2), ("new=true", 1)]:
        assert found("oak", "--where", test) == [f"a.json:{row}"]


def test_results_can_be_paged_thinned_and_counted(run, rows, found, write):
    write("a.csv", "id,text,town\n1,oak,Hull\n2,oak,Hull\n3,oak elm,York\n4,elm,York\n")
    run("index", "a.index", "a.csv", "--column=text")
    assert found("oak", "--offset=1", "-k1") == ["2"]
    assert found("oak", "--distinct=TOWN") == ["1", "3"]
    for arguments, count in [([], "4"), (["oak"], "3"), (["oak elm", "--all"], "1")]:
        assert rows("search", "a.index", *arguments, "--count") == [{"count": count}]
    assert rows("search", "a.index", "oak", "--facets=town") == [
        {"town": "Hull", "count": "2"},
        {"town": "York", "count": "1"},
    ]


def test_fields_are_weighted_and_can_be_named(run, found, write):
    write("a.csv", "id,Title,body\n1,valve,pump\n2,pump,valve\n")
    run("index", "a.index", "a.csv", "--field=title=3", "--field=body")
    run("index", "a.index", write("b.md", "a hose"))
    assert found("pump") == ["2", "1"]
    assert found("body:pump") == ["1"]
    assert found("body:hose") == ["b.md"]


@pytest.mark.parametrize("options", [[], ["--passages=3"]])
def test_a_hit_is_a_file_s_best_and_says_its_page_or_line(run, rows, write, pdf, options):
    pdf("n/a.pdf", "One oak here.", "Two words there.", "The oak gall.")
    write("n/b.md", "First line here.\n\nSecond one here.\nAn\noak gall.")
    run("index", "a.index", "n", *options)
    hits = rows("search", "a.index", "gall")
    assert {(hit["id"], hit["page"], hit["line"]) for hit in hits} == {
        ("n/a.pdf", "3", ""),
        ("n/b.md", "", "5"),
    }
    assert len(rows("search", "a.index", "oak")) == 2
    assert rows("search", "a.index", "oak", "--count") == [{"count": "2"}]
    assert [hit["id"] for hit in rows("similar", "a.index", "n/a.pdf")] == ["n/b.md"]


@pytest.mark.parametrize(
    ("options", "text", "query"),
    [
        ("--language=German", "Die Häuser", "haus"),
        ("--language=chinese", "數據庫", "数据库"),
        ("--simplify", "數據庫", "数据库"),
        ("--identifiers", "parseHTTPResponse", "response"),
    ],
)
def test_an_option_on_terms_finds_what_the_default_does_not(run, write, options, text, query):
    for option, hits in [([], []), ([options], ["a.md"])]:
        run("index", f"{len(option)}.index", write("a.md", text), *option)
        shown = run("search", f"{len(option)}.index", query, "--plain", "--format=json").stdout
        assert [hit["id"] for hit in json.loads(shown)] == hits


@pytest.mark.parametrize(
    ("option", "text", "query"),
    [("--letters=_", "MAX_RETRY", "retry"), ("--no-fold-variants", "كتـــاب", "كتاب")],
)
def test_an_index_keeps_a_rule_that_is_not_typed_again(run, found, write, option, text, query):
    run("index", "a.index", write("a.md", "oak"), option, "--language=english")
    run("index", "a.index", write("b.md", text), "--language=english")
    assert found(query, "--plain") == []
    assert "'german'" in run("index", "a.index", "b.md", "--language=klingon", status=2).stderr


@pytest.mark.parametrize("day", ["20/11/2023", "3.1.2020", "Jan 5, 2020"])
def test_a_date_that_is_not_in_iso_form_is_never_put_in_order_in_silence(run, write, day):
    run(
        "index",
        "a.index",
        write("a.csv", f'text,day\noak,2024-03-02\noak,"{day}"\n'),
        "--column=text",
    )
    found = run("search", "a.index", "--count", "--where=day>=2024-03")
    assert (found.stdout, f"'{day}'" in found.stderr) == ("count\n1\n", True)
    assert "as text" in run("search", "a.index", "--count", f"--where=day>{day}").stderr
