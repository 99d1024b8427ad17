"""Phrases and Boolean queries find what SQLite's FTS5 does, in the project's own docs."""

import random
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from tfidf_c import Index, Query


def compare(texts, queries):
    """Each text is split into a title and a body. Return how many queries had a hit."""
    # The tokenizers differ only outside ASCII.
    texts = [text.encode("ascii", "replace").decode() for text in texts]
    documents = [
        {"title": text[: len(text) // 4], "body": text[len(text) // 4 :]} for text in texts
    ]
    index, generator = Index(fields={"title": 2, "body": 1}), random.Random(0)
    index.add(documents)

    def run(length):
        while len(words := re.findall("[a-z0-9]+", generator.choice(texts).lower())) < length:
            pass
        start = generator.randrange(len(words) - length + 1)
        return words[start : start + length]

    def clause(depth):
        """Return one in our syntax, and in FTS5's."""
        kind = generator.choice(
            ["word", "phrase", "near", "prefix", "field", *["tree"] * 4 * depth]
        )
        if kind == "tree":
            (a, theirs_a), (b, theirs_b) = clause(depth - 1), clause(depth - 1)
            ours, theirs = generator.choice([("AND", "AND"), ("OR", "OR"), ("AND NOT", "NOT")])
            return f"({a} {ours} {b})", f"({theirs_a} {theirs} {theirs_b})"
        if kind == "near":
            a, *_, b = run(4)
            slop = generator.randrange(5)
            return (f'"{b} {a}"~{slop}', f"NEAR({b} {a}, {slop})") if a != b else (a, a)
        words = " ".join(run(1 if kind in ("word", "prefix") else generator.randint(1, 4)))
        text = {"word": words, "prefix": f"{words[:3]}*", "field": f'title:"{words}"'}
        return (text.get(kind, f'"{words}"'),) * 2

    found = 0
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("create virtual table texts using fts5(title, body)")
        database.executemany("insert into texts values (:title, :body)", documents)
        for number in range(queries):
            ours, theirs = clause(number % 3)
            rows = database.execute("select rowid - 1 from texts(?) order by rowid", [theirs])
            expected = [row for (row,) in rows]
            assert sorted(index.search_many([Query(ours)], len(texts)).right) == expected, ours
            assert index.count(Query(ours)) == len(expected), ours
            found += bool(expected)
    return found


def test_hit_sets_are_those_of_fts5():
    pages = sorted((Path(__file__).parents[2] / "docs").glob("*.md"))
    lines = [line for page in pages for line in page.read_text("utf-8").splitlines() if line]
    assert compare(lines, 400) > 200
