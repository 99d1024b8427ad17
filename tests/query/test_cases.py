"""Queries with known answers, what they show, and what an index cannot serve."""

import pickle
import random

import pytest

from tfidf_c import Analyzer, Index, Query, TfIdf
from tfidf_c._native.planner import Plan
from tfidf_c._search import snapshot_of
from tfidf_c._search.query.planning import Outline

ENGLISH = Analyzer.language("english")


def index_of(texts, *settings, **options):
    index = Index(*settings, store_text=True, **options)
    index.add(texts)
    return index


def found(index, text, **options):
    return [hit.id for hit in index.search(Query(text, **options))]


def marked(snippet):
    return [snippet.text[start:end] for start, end in snippet.spans]


@pytest.mark.parametrize(
    ("analyzer", "texts", "text", "expected"),
    [
        (Analyzer(), ["wine red paint", "a glass of red wine"], '"red wine"', [1]),
        (ENGLISH, ["out of memory", "memory of out", "out in memory"], '"out of memory"', [0]),
        (ENGLISH, ["to be or not", "or not to be", "be to"], '"to be"', [0, 1]),
        (ENGLISH, ["the pump", "a pump"], "+the pump -a", [0, 1]),
        (ENGLISH, ["leaking pumps", "pumps leak"], '"leaks pump"', [0]),
        (Analyzer(), ["socket options", "ssl socket"], "socket -ssl", [0]),
        (Analyzer(), ["socket options", "ssl socket"], "-ssl", []),
        (Analyzer(), ["a", "b", "c", "c b", "c b a"], "c AND (a OR NOT b)", [4, 2]),
        (ENGLISH, ["running subprocesses"], "runni*", [0]),
        (ENGLISH, ["running subprocesses"], "subproccesses~", [0]),
        (Analyzer(), ["form", "from", "farms"], "form~", [0, 1]),
        (Analyzer(), ["pump error valve"], 'error: "pump (valve', [0]),
        (Analyzer(), ["wine a b c red", "wine a b c d red", "red"], '"red wine"~3', [0]),
        (Analyzer(), ["养殖蜜蜂", "蜜蜂养殖技术", "蜂蜜"], '"蜜蜂养殖"', [1]),
        (Analyzer(), ["养殖蜜蜂", "养殖蜂蜜"], "养殖 -蜜蜂", [1]),
        (Analyzer(), ["covid 19", "19 covid"], "+covid-19", [0]),
        (Analyzer(), ["pump", "valve"], "pump valve^2", [1, 0]),
        (Analyzer.language("turkish"), ["Kızlarımız", "kuşlar"], "kızları*", [0]),
        (ENGLISH.replace(keep=["node.js"]), ["Node.js", "Deno"], "nod*", [0]),
        (Analyzer.language("turkish"), ["ırmak", "irade", "iri", "arı"], "IR*", [0, 1, 2]),
        (Analyzer(stop_words=["new york"]), ["new york city", "york city"], '"york city"', [1, 0]),
        (Analyzer(stop_words=["new york"]), ["in new york", "new in"], '"in new"', [0]),
        (Analyzer(stop_words=["new york"]), ["pizza in new york", "york"], '"york pizza"~2', [0]),
        (
            Analyzer(stop_words=["new york"]),
            ["york is new", "new", "new york"],
            '"new york"~1',
            [0, 2],
        ),
        (Analyzer(keep=["C++"]), ["C++ tools", "C tools"], "tools -C++", [1]),
        (
            Analyzer(identifiers=True),
            ["parseHTTPResponse", "response http"],
            '"http response"',
            [0],
        ),
    ],
)
def test_a_query_finds_what_it_says(analyzer, texts, text, expected):
    assert found(index_of(texts, analyzer), text) == expected


@pytest.mark.parametrize(
    ("text", "corrections"),
    [
        ("subproccesses", {"subproccesses": ["subprocesses"]}),
        ("subprosesses +runnign", {"subprosesses": ["subprocesses"], "runnign": ["running"]}),
        ("sbuprosesses", {"sbuprosesses": ["subprocesses"]}),
        ("Wafter", {"wafter": ["water", "wafer"]}),
        *((text, {}) for text in ("watr", "runnxxg", "water1", '"wafter"', "-wafter", "waters")),
    ],
)
def test_typos_corrects_only_long_words_that_the_index_lacks(text, corrections):
    index = index_of(["running subprocesses", "water", "water", "wafer"], ENGLISH)
    assert index.corrections(Query(text, typos=True)) == corrections
    assert index.corrections(Query(text)) == {}
    assert (found(index, text, typos=True) != found(index, text)) == bool(corrections)


def test_a_deleted_word_does_not_hide_the_nearest_live_one():
    index = index_of(["pressures", "pressured", "x", "y", "z"])
    index.delete([0])
    assert found(index, "pressuresx", typos=True) == [1]


def test_a_prefix_reaches_a_stem_in_documents_added_before_the_word():
    index = index_of(["runs"] + ["other"] * 50, ENGLISH)
    assert found(index, "runni*") == []
    assert index.add(["running"]) == [51]
    assert found(index, "runni*") == [0, 51]


def test_the_terms_of_a_prefix_count_as_one_however_many_and_however_often():
    counts = TfIdf(idf="none", norm=None)
    index = index_of([" ".join(f"a{n}" for n in range(3000)), "ab ac " * 40_000], weighting=counts)
    assert [(hit.id, hit.score) for hit in index.search(Query("a*"))] == [(1, 80_000), (0, 3000)]


def test_a_phrase_does_not_cross_fields_and_a_field_counts_as_if_repeated():
    pages = [{"title": "red", "body": "wine list"}, {"title": "list", "body": "red wine"}]
    index = index_of(pages, fields={"title": 3, "body": 1})
    assert found(index, '"red wine"') == found(index, '"wine red"~9') == [1]
    assert found(index, "title:red") == found(index, "body:li*") == [0]
    repeated = index_of([f"{page['title']} " * 3 + page["body"] for page in pages])
    assert list(index.search_many(["red list"])) == list(repeated.search_many(["red list"]))
    snippet = pickle.loads(pickle.dumps(index.snippet(Query("body:red"), 1)))
    assert (snippet.field, snippet.text, marked(snippet)) == ("body", "red wine", ["red"])
    with pytest.raises(ValueError, match="title, body"):
        index.snippet("red", 1, text={"other": "red"})


@pytest.mark.parametrize(
    ("options", "text", "cause"),
    [
        ({"positions": False}, '"red wine"', "positions=False"),
        ({"analyzer": Analyzer.chars(3)}, '"red wine"', "n-grams"),
        ({"analyzer": Analyzer.chars(3)}, "re*", "words"),
        ({"weighting": TfIdf()}, "re*", "norm"),
    ],
)
def test_a_clause_that_an_index_cannot_serve_names_the_cause(options, text, cause):
    index = index_of(["red wine"], **options)
    assert found(index, "red OR wine") == [0]
    with pytest.raises(ValueError, match=cause):
        found(index, text)


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ('"out of memory"', ["Out of  memory"]),
        ('"ran memory"~2', ["ran Out of  memory"]),
        ('"of the"', ["of the"]),
        ("subproc* -memory", ["subprocesses"]),
        ("subproccesses", ["subprocesses"]),
        ('"蜜蜂养殖"', ["蜜蜂养殖"]),
    ],
)
def test_a_snippet_marks_what_matched(text, marks):
    index = index_of(
        ["Memory: one of the subprocesses ran Out of  memory. 蜂蜜，蜜蜂养殖"], ENGLISH
    )
    assert marked(index.snippet(Query(text, typos=True), 0)) == marks


def test_an_explanation_names_what_matched_and_what_failed():
    index = index_of(["red wine subprocess subproject", "wine red ssl"])
    query = Query('"red wine" subprocces~2 subpro* -ssl')
    hit, other = index.explain(query, 0), index.explain(query, 1)
    assert [term.term for term in hit.terms] == [
        "subprocess|subproject",
        "subprocess",
        "red",
        "wine",
    ]
    assert hit.score == pytest.approx(sum(term.share for term in hit.terms))
    assert (other.score, other.missing) == (0, ["subpro*", "subprocces~2", '"red wine"', "-ssl"])


def test_a_batch_of_queries_works_with_a_tokenizer_and_with_an_offset():
    index = index_of(["red wine", "wine red", "red red"], Analyzer(tokens=str.split))
    assert index.search_many(["wine", Query('"wine red" wi*')]).right.tolist() == [0, 1, 1]
    assert index.search_many(["red"], offset=2).right.tolist() == [1]


def test_what_a_tokenizer_raises_reaches_the_caller_of_a_query():
    index = Index(Analyzer(tokens=lambda text: [str(int(word)) for word in text.split()]))
    index.add(["1 2", "2 1"])
    with pytest.raises(ValueError, match="invalid literal"):
        index.search(Query("1 -x"))
    assert [hit.id for hit in index.search(Query('"02 1"'))] == [1]


def test_count_takes_what_search_takes():
    texts, lists = Index(), Index(Analyzer(tokens="given"))
    texts.add(["蜜蜂 pump", "蜂 蜜", "valve"])
    lists.add([["a", "b"], ["b"]])
    assert [texts.count("蜜蜂" + " " * size, require_all=True) for size in (0, 200_000)] == [2, 2]
    assert (texts.count(), texts.count(float("nan")), texts.count("-valve")) == (3, 0, 1)
    assert (lists.count(["a", "b"]), lists.count(["a", "b"], require_all=True)) == (2, 1)
    assert lists.count(iter(["a", "b"]), require_all=True) == 1


def test_a_subclass_of_str_is_read_as_its_characters():
    class Padded(str):
        def __getitem__(self, at):
            return "re-" * 50_000 + "pump"

    assert found(index_of(["re-pumping", "pump"]), Padded("re-pum*")) == [0]


def test_a_word_that_is_repeated_is_looked_for_once():
    outline = Outline(snapshot_of(index_of(["red wine"])), Query("wine " * 99 + "-wine -wine"))
    assert [leaf.excluded for leaf in outline.leaves] == [False, True]


@pytest.mark.parametrize(
    "query", ["a " * 100_000, Query("-(" + "a " * 40_000 + ")")], ids=["str", "Query"]
)
def test_a_long_query_of_few_terms_leaves_no_large_planner_behind(query, monkeypatch):
    index = index_of(["a"])
    monkeypatch.setattr(Plan, "_idle", idle := [])
    index.count(Query('"a b" c* -d'))
    assert len(idle) == 1
    index.count(query)
    assert not idle


def test_a_tokenizer_may_run_a_query_of_its_own():
    other = index_of(["red wine", "wine red", "rose"])

    def tokens(text):
        return [str(other.count(Query(f"{word}* -rose"))) for word in text.split()]

    index = index_of(["red x", "x red", "x"], Analyzer(tokens=tokens))
    assert found(index, '+"wine y" (z OR re)') == [0]


def test_notebook_displays_keep_text_as_text():
    index = index_of(["<b>jam</b> & $x$"], Analyzer(tokens="whitespace"))
    snippet, why = index.snippet("<b>jam</b>", 0), index.explain("<b>jam</b> <i>", 0)
    assert "<mark>&lt;b&gt;jam&lt;/b&gt;</mark> &amp; <span>$</span>" in snippet._repr_html_()
    assert "&lt;b&gt;jam" in why._repr_html_()
    assert "missing: &lt;i&gt;" in why._repr_html_()


def test_a_phrase_in_any_order_has_a_limited_number_of_words_of_stop_phrases():
    index = Index(Analyzer(stop_words=["new york"]))
    index.add(["new york " * 6])
    assert index.count(Query('"' + "york new " * 5 + '"~1')) == 1
    with pytest.raises(ValueError, match="at most 10 words of stop phrases"):
        index.count(Query('"' + "york new " * 6 + '"~1'))


@pytest.mark.parametrize("seed", range(12))
def test_a_phrase_has_the_same_hits_whatever_the_stop_words_and_phrases(seed):
    generator = random.Random(seed)

    def words(most):
        pool = ["new", "york", "city", "in", "the", "pizza"]
        return " ".join(generator.choices(pool, k=generator.randint(1, most)))

    analyzer = Analyzer(stop_words=[words(3) for _ in range(3)], stemmer="english")
    stopped, plain, texts = Index(analyzer), Index(), [words(9) for _ in range(60)]
    stopped.add(texts)
    plain.add(texts)
    for _ in range(20):
        query = Query(f'"{words(4)}"{generator.choice(["", "~0", "~2"])}')
        found, expected = ({hit.id for hit in each.search(query, 60)} for each in (stopped, plain))
        assert found == expected, query
