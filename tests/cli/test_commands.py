import json
import os
import re
import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse

import tfidf_c
from tfidf_c import BM25, Analyzer, TfIdf, Vectorizer
from tfidf_c._cli import COMMANDS

pytestmark = pytest.mark.usefixtures("samples")

PETS = ["the cat sat on mat", "the dog sat on log", "cat dog ate food"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_s_help_has_an_example(run, command):
    assert f"Example:\n    tfidf-c {command} " in run(command, "--help").stdout


def test_the_manual_s_commands_run(run):
    manual = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text("utf-8")
    commands = re.findall(r"^tfidf-c (.+)", manual, re.MULTILINE)
    assert commands
    for command in commands:
        run(*shlex.split(command))


def test_report_prints_the_library_s_report(run):
    assert run("report", "--lines", "pets.txt").stdout == tfidf_c.report(PETS)
    assert run("report", "--lines", "-", input="\n".join(PETS)).stdout == tfidf_c.report(PETS)


def test_report_analyses_texts_when_asked(run):
    shown = run("report", "--lines", "-", "--by", "words", input="小猫\n猫咪\n狗").stdout
    assert "D0-D1: share only '猫'" in shown


@pytest.mark.filterwarnings("error")
def test_a_plot_takes_any_text_as_a_label(run, write):
    write("a.txt", "$\\frac{$ 小猫 \U0010fffd\n\x1b<b> $x$\n")
    run("report", "--lines", "a.txt", "--plot", "a.svg")
    assert "<!-- $x$ -->" in Path("a.svg").read_text("utf-8")


def test_a_plot_of_no_terms_is_still_a_picture(run, write):
    run("report", write("a.txt", ""), "--plot", "a.PNG")
    assert Path("a.PNG").read_bytes().startswith(b"\x89PNG")


def test_verify_gives_each_stage_s_difference(records):
    found = records("verify", "notes", "--stemmer", "english", "--weighting", "bm25")
    assert found
    assert all(record["difference"] < 1e-9 for record in found)


def test_verify_fails_when_the_two_sides_differ(run, monkeypatch):
    result = SimpleNamespace(ok=False, differences={"idf": 0.5})
    monkeypatch.setattr(tfidf_c, "verify", lambda *arguments, **options: result)
    assert run("verify", "notes", status=1).stdout == "stage,difference\nidf,0.5\n"


@pytest.mark.parametrize(
    ("options", "vectorizer"),
    [
        ("", Vectorizer()),
        (
            "--min-df 2 --max-df 0.9 --max-features 4",
            Vectorizer(min_df=2, max_df=0.9, max_features=4),
        ),
        ("--by shingles --ngrams 2", Vectorizer(Analyzer.shingles(2))),
        ("--by chars --no-split-chars", Vectorizer(Analyzer.chars().replace(split_chars=False))),
        ("--by chars --ngrams 2-3", Vectorizer(Analyzer.chars(3).replace(ngrams=(2, 3)))),
        (
            "--stop-words english --weighting bm25:k1=1.2",
            Vectorizer(Analyzer(stop_words="english"), BM25(1.2)),
        ),
        (
            "--weighting tfidf:tf=log,idf=none,norm=none",
            Vectorizer(weighting=TfIdf("log", "none", None)),
        ),
        ("--stop-words stop.txt", Vectorizer(Analyzer(stop_words=["cat", "dog"]))),
    ],
)
def test_vectorize_saves_the_library_s_matrix_with_terms_and_ids(run, write, options, vectorizer):
    write("stop.txt", "\ufeffCat\r\ndog\r\n")
    run("vectorize", "--lines", "pets.txt", "-o", "a.npz", *options.split())
    expected = vectorizer.fit_transform(PETS)
    assert np.array_equal(scipy.sparse.load_npz("a.npz").toarray(), expected.toarray())
    with np.load("a.npz") as saved:
        assert json.loads(saved["terms.json"]) == list(vectorizer.get_feature_names_out())
        assert json.loads(saved["ids.json"]) == ["1", "2", "3"]


def test_dedupe_gives_every_row_with_its_columns_group_and_score(rows):
    found = rows("dedupe", "customers.csv", "--column", "company")
    assert [row["id"] for row in found] == [f"{number:03}" for number in range(1, 11)]
    assert found[2] == {
        "id": "003",
        "company": "Maple Leaf Bakery Ltd.",
        "city": "Leeds",
        "group": "001",
        "score": "1.0",
    }
    assert found[3]["group"] == "004"


@pytest.mark.parametrize(("show", "ids"), [("duplicates", "1425"), ("unique", "123")])
def test_dedupe_can_give_only_duplicates_or_only_first_rows(rows, show, ids):
    found = rows(
        "dedupe", "-", "--column", "name", "--show", show, input="name\noak\nelm\nfir\nOAK\nelm\n"
    )
    assert [row["id"] for row in found] == list(ids)


def test_dedupe_takes_a_repeated_id_unless_it_would_name_two_groups(run, write):
    run("dedupe", write("a.csv", "id,text\n1,oak\n1,oak\n"))
    assert (
        "--id-column" in run("dedupe", write("a.csv", "id,text\n1,oak\n1,elm\n"), status=1).stderr
    )


def test_match_gives_every_left_row_matched_or_not(rows, write):
    write("left.csv", "buyer\nxq\nHarbor Garage\nzz\n青松茶叶\nqq\n")
    found = rows(
        "match",
        "left.csv",
        "customers.csv",
        "--right-column",
        "company",
        "-k",
        "2",
        "--threshold",
        "0.2",
    )
    assert [(row["id"], row["match_id"]) for row in found] == [
        ("1", ""), ("2", "002"), ("2", "006"), ("3", ""), ("4", "004"), ("4", "010"), ("5", ""),
    ]  # fmt: skip
    assert list(found[0]) == ["id", "buyer", "score", "match_id", "match_company", "match_city"]
    assert found[0]["score"] == ""


def test_match_reads_each_side_its_own_way(rows, run, write):
    write("left.csv", "key,name\nk,青松茶叶\nl,青松茶叶店\n")
    write("right.csv", "名称,城市\n青松茶叶,杭州\n".encode("gbk"))
    command = ["match", "left.csv", "right.csv", "--id-column", "key", "--one-to-one"]
    assert "--right-encoding" in run(*command, status=1).stderr
    command += ["--right-encoding", "gbk"]
    assert "--right-column" in run(*command, status=2).stderr
    found = rows(*command, "--right-column", "名称")
    assert [(row["key"], row["match_城市"]) for row in found] == [("k", "杭州"), ("l", "")]


def test_keywords_are_the_library_s_and_an_empty_document_keeps_a_row(records, write):
    paths = ["notes/sourdough.md", "notes/绿茶.md", write("empty.md", "")]
    expected = tfidf_c.keywords([Path(path).read_text("utf-8") for path in paths], 2)
    found = records("keywords", *paths, "-k", "2")
    assert [record["keyword"] for record in found] == [
        *(word.term for some in expected for word in some),
        None,
    ]
    assert [record["id"] for record in found] == [paths[0], paths[0], paths[1], paths[1], paths[2]]


def test_stop_words_change_the_keywords(records, write):
    command = ["keywords", write("a.txt", "der Hund und der Garten")]
    found = records(*command, "--stop-words", write("stop.txt", "der und"))
    assert {record["keyword"].lower() for record in found} == {"hund", "garten"}


def test_keywords_find_the_language_and_keep_adds_to_it(records, write):
    write("a.txt", "Der Preis von C++ ist der Preis der Werkzeuge, und er ist nicht zu hoch.")
    found = {record["keyword"] for record in records("keywords", "a.txt", "--keep=C++")}
    assert {"Preis", "C++"} <= found
    assert not {"der", "ist", "und"} & set(" ".join(found).lower().split())
    english = records("keywords", "a.txt", "--language=english", "-k99")
    assert "der" in " ".join(record["keyword"] for record in english).lower().split()


def test_summaries_are_the_library_s_with_an_index_as_the_model(run, records):
    run("index", "a.index", "notes")
    text = Path("notes/sourdough.md").read_text("utf-8")
    expected = tfidf_c.summarize(text, 2, model=tfidf_c.Index.load("a.index"))
    found = records("summarize", "notes/sourdough.md", "--sentences", "2", "--index", "a.index")
    assert [(record["sentence"], record["score"]) for record in found] == [
        (sentence.text, pytest.approx(sentence.score, abs=1e-6)) for sentence in expected
    ]


@pytest.mark.parametrize(
    "command", ["dedupe a.csv", "match a.csv a.csv", "keywords a.csv", "summarize a.csv"]
)
def test_no_documents_give_no_results(rows, write, command):
    write("a.csv", "")
    assert rows(*command.split()) == []


@pytest.mark.parametrize(
    "command",
    [
        "dedupe orders.csv -o ./orders.csv",
        "dedupe orders.csv -o link.csv",
        "dedupe . -o orders.csv",
        "keywords pets.txt --stop-words orders.csv -o orders.csv",
        "match pets.txt orders.csv -o orders.csv",
        "vectorize orders.csv -o link.npz",
        "report orders.csv --plot link.png",
    ],
)
def test_no_command_overwrites_an_input(run, command):
    for link in ("link.csv", "link.npz", "link.png"):
        os.symlink("orders.csv", link)
    before = Path("orders.csv").read_bytes()
    assert "one of the inputs" in run(*command.split(), status=2).stderr
    assert Path("orders.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("dedupe customers.csv", 2, "'id', 'company', 'city'"),
        ("dedupe pets.txt --threshold 2", 2, "--threshold"),
        ("dedupe pets.txt --stemmer klingon", 2, "klingon"),
        ("dedupe pets.txt --stop-words klingon", 2, "klingon"),
        ("dedupe pets.txt --encoding base64", 2, "--encoding"),
        ("dedupe pets.txt --ngrams x", 2, "--ngrams"),
        ("dedupe pets.txt --separator ab", 2, "--separator"),
        ("dedupe pets.txt --weighting bm25:k2=1", 2, "k1, b"),
        ("dedupe pets.txt --weighting tfidf:tf=sqrt", 2, "'raw'"),
        ("vectorize pets.txt -o a.npz --max-df 1.5", 2, "--max-df"),
        ("search a.index socket -ssl", 2, "quotation marks"),
        ("dedupe pets.txt --format table -o a.txt", 2, "leave out -o"),
        ("keywords pets.txt --by chars", 2, "whole words"),
        ("match - -", 2, "only one"),
        ("report pets.txt --plot a.bmp", 2, "png"),
        ("vectorize pets.txt -o a.csv", 2, ".npz"),
        ("dedupe missing\x1b.txt", 1, r"missing\x1b.txt: No such file"),
        ("dedupe pets.txt -o missing/a.csv", 1, "no folder missing"),
        ("vectorize pets.txt -o a.npz --min-df 9", 1, "min_df"),
        ("search pets.txt cat", 1, "not an index"),
    ],
)
def test_a_mistake_gets_a_message_and_its_exit_status(run, command, status, message):
    result = run(*command.split(), status=status)
    assert message in result.stderr
    assert not result.stdout


@pytest.mark.parametrize(
    ("module", "command", "extra"),
    [
        ("matplotlib", "report pets.txt --plot a.png", "plot"),
        ("pyarrow.parquet", "dedupe a.parquet", "tables"),
        ("openpyxl", "dedupe a.xlsx", "tables"),
        ("xlsxwriter", "dedupe pets.txt -o b.xlsx", "tables"),
    ],
)
def test_a_missing_extra_is_named_with_its_install_command(
    run, write, monkeypatch, module, command, extra
):
    write("a.parquet", "")
    write("a.xlsx", "")
    monkeypatch.setitem(sys.modules, module, None)
    assert f"pip install 'tfidf-c[{extra}]'" in run(*command.split(), status=1).stderr


def test_vectorize_says_when_the_input_is_empty(run, write):
    assert "no documents" in run("vectorize", write("a.csv", ""), "-o", "a.npz", status=1).stderr


def test_an_option_on_terms_leaves_keywords_to_find_the_language(rows, write):
    write("a.txt", "Die Stadt baut eine Schule. Sie ist für die Kinder und die Eltern der Stadt.")
    assert rows("keywords", "a.txt", "--letters=_") == rows("keywords", "a.txt")


@pytest.mark.parametrize("command", ["keywords", "summarize", "vectorize -o a.npz"])
def test_results_whose_ids_are_shared_say_so(run, write, command):
    tables = write("jan.csv", "id,text\n1,oak\n"), write("feb.csv", "id,text\n1,elm\n")
    assert "the same id ('1')" in run(*command.split(), *tables).stderr
