"""A small index with every kind of section, and all that it can be asked."""

from tests.corpus import zipf_texts
from tfidf_c import Analyzer, Index, Query

QUERIES = ["pumps", "water valve 牛奶", Query('"water pumps" -oil'), Query("val* pumsp~")]
TEXTS = ["The water pumps leak", "An oil valve", "小猫喜欢牛奶", "Pump water, not oil"]


def filled(path, more=0):
    """Return an open index of several segments and commits, with deletions."""
    index = Index.open(path, analyzer=Analyzer.language("english"), store_text=True)
    texts = [*TEXTS, *zipf_texts(more, words=12)]
    records = [{"year": 2000 + row % 9, "tags": ["x", f"t{row % 3}"]} for row in range(len(texts))]
    index.add(texts, [f"id{row}" for row in range(len(texts))], records)
    index.add(["A spare valve", "Withdrawn"], ["spare", "gone"], [{"year": 1999}, {}])
    index.delete(["gone"])
    return index


def answers(index):
    ids = index.ids()
    return (
        ids,
        [index.get(id) for id in ids[:5] + ids[-5:]],
        [[tuple(hit) for hit in index.search(query)] for query in QUERIES],
        index.ids(where={"year": {"<": 2002}}),
        index.facets("tags"),
    )


def answers_of(path):
    with Index.open(path, readonly=True) as index:
        return answers(index)
