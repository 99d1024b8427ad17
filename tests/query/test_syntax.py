"""The parser."""

import pickle
import random

import pytest

from tfidf_c import Query
from tfidf_c._native.base import ffi, lib, owned
from tfidf_c._native.planner import DEEPEST, IN_ORDER, MOST_CLAUSES, MOST_PATTERNS
from tfidf_c._native.query import PREFIX
from tfidf_c._search.query.syntax import LONGEST_QUERY, places_of_fields
from tfidf_c.reference import syntax

KINDS = "words phrase typo group any all must not field boost".split()
PIECES = [*'aé ()"“+-*~^.,023:\n', " AND ", " OR ", " NOT ", "t:", "T:", " a ", "^1.5"]


def parse(text, fields):
    """Return the tree that C finds, which must be the reference's."""
    found = ffi.new("tfidf_syntax **")
    assert not lib.tfidf_parse(text, len(text), places_of_fields(text, fields), found)
    tree = owned(found[0], lib.tfidf_free)

    def clause_at(at):
        node, inner, end = tree[at], [], at + 1
        while end < at + node.size:
            inner.append(clause_at(end))
            end += tree[end].size
        kind = KINDS[node.kind]
        kind = "prefix" if (kind, node.number) == ("typo", PREFIX) else kind
        slop = None if node.number == IN_ORDER else node.number
        number = {"phrase": slop, "typo": node.number, "boost": node.boost}.get(kind)
        typed = fields[node.number] if kind == "field" else text[node.start : node.end]
        return syntax.Clause(kind, typed, number, tuple(inner))

    assert clause_at(0) == syntax.parse(text, fields), text
    return clause_at(0)


def shown(clause):
    if clause.kind == "words":
        return f"<{clause.text}>"
    parts = [clause.text, *map(shown, clause.inner), "" if clause.number is None else clause.number]
    return f"{clause.kind}({' '.join(str(part) for part in parts if part != '')})"


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("red  wine", "<red  wine>"),
        ("a b OR c AND NOT d e f", "group(<a> any(<b> all(<c> not(<d>))) <e f>)"),
        ("(a OR b) AND c", "all(any(<a> <b>) <c>)"),
        ("+a -b covid-19", "group(must(<a>) not(<b>) <covid-19>)"),
        ("NOT -a", "must(<a>)"),
        ('"a b" "a b"~3 "a b"~0^2', "group(phrase(a b) phrase(a b 3) boost(phrase(a b 0) 2.0))"),
        ("关于“蜜蜂”的书", "group(<关于> phrase(蜜蜂) <的书>)"),
        ("a* b~ c~2 d~^.5", "group(prefix(a) typo(b 1) typo(c 2) boost(typo(d 1) 0.5))"),
        ("a*, b~3? c^2. d!", "group(prefix(a) typo(b 2) boost(<c> 2.0) <d!>)"),
        ('"a b"-style', "group(phrase(a b) <-style>)"),
        ("a^2 (b c)^0.5 d*^3", "group(boost(<a> 2.0) boost(<b c> 0.5) boost(prefix(d) 3.0))"),
        ('-title:a Title: "b c"', "group(not(field(title <a>)) field(title phrase(b c)))"),
        ("title:(a b) c", "group(field(title <a b>) <c>)"),
        ("()", "group()"),
    ],
)
def test_clauses_bind_as_documented(text, tree):
    assert shown(parse(text, ("title", "body"))) == tree


@pytest.mark.parametrize(
    "text",
    [
        *('error: "pump (valve', "a) b (c", "http://example.org/a", "a - b + c", "ls --all"),
        *("AND a OR", "a and b or not c", "NOT", "title:", "* ~ ^2", "C++", "3~5"),
        'a 12" pipe and a 6" valve',
    ],
)
def test_what_is_not_syntax_is_text(text):
    assert shown(parse(text, ("title",))) == f"<{text}>"


def test_a_field_is_named_in_any_case_and_as_typed_if_that_is_a_name():
    tree = "group(field(été <a>) field(t <b>) field(T <c>) field(t:u <d>))"
    assert shown(parse("ÉTÉ:a t:b T:c t:U:d", ("t", "T", "été", "t:u"))) == tree


def test_spaces_are_those_of_python():
    characters = list(map(chr, range(2**16)))
    assert list(filter(lib.tfidf_is_space, characters)) == list(filter(str.isspace, characters))


def test_any_short_text_has_the_tree_of_the_reference():
    generator = random.Random(0)
    texts = ("".join(generator.choices(PIECES, k=at % 25)) for at in range(10_000))
    assert {parse(text, ("t",)).kind for text in texts} == {*KINDS, "prefix"}


@pytest.mark.parametrize(
    ("make", "most", "words"),
    [
        (lambda n: "(" * n + "a" + ")" * n, DEEPEST, "deep"),
        (lambda n: "NOT " * n + "a", DEEPEST, "deep"),
        (lambda n: "+a " * n, MOST_CLAUSES, "clauses"),
        (lambda n: "a*^2 " * n, MOST_PATTERNS, "prefixes"),
        (lambda n: "(" * n, LONGEST_QUERY, "characters"),
    ],
)
def test_only_a_query_past_a_limit_is_refused(make, most, words):
    Query(make(most))
    with pytest.raises(ValueError, match=words):
        Query(make(most + 1))


def test_a_query_is_a_value():
    query = Query("a b*", typos=True)
    assert {pickle.loads(pickle.dumps(query))} == {query} != {Query("a b*")}
    assert repr(query) == "Query('a b*', typos=True)"
    with pytest.raises(AttributeError):
        query.text = "c"
    with pytest.raises(TypeError, match="must be a str"):
        Query(["a"])
