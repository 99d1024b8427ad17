"""Any text as a ``Query``: only the size limits may raise, and the hits are the reference's."""

import zlib
from functools import cache

from tfidf_c import BM25, Analyzer, Index, Query
from tfidf_c.reference.queries import search_queries

LONGEST_INPUT = 200
PLAIN_ONE_IN = 16  # inputs are also checked against the reference, which is much slower
ANALYZER = Analyzer(stop_words=["a", "of", "out", "the"], stemmer="english")
FIELDS = {"t": 2, "b": 1}
PAGES = [
    {"t": "red wine", "b": "a glass of the red wines"},
    {"t": "蜜蜂养殖", "b": "wine red x 1"},
    {"t": "x y", "b": "running out of memory"},
]


def seeds():
    texts = [
        '"red wine"~2^3 -x +y',
        "t:(wi* OR glas~) AND NOT 蜜蜂",
        'memroy b: "of the" (1',
        "“a”^.5",
    ]
    return [text.encode() for text in texts]


@cache
def _index():
    index = Index(ANALYZER, fields=FIELDS, store_text=True)
    index.add(PAGES)
    return index


def run(data):
    index, text = _index(), data.decode("utf-8", "surrogateescape")
    try:
        query = Query(text, typos=len(data) % 2 > 0)
        hits = index.search(query)
    except ValueError as error:
        assert "a Query nests at most" in str(error)
        return
    if zlib.crc32(data) % PLAIN_ONE_IN == 0:
        (expected,) = search_queries(PAGES, [query], ANALYZER, BM25(), fields=FIELDS)
        assert [(hit.id, hit.score) for hit in hits] == expected
    assert index.count(query) == len(hits)
    for hit in hits[:1]:
        assert index.explain(query, hit.id).score == hit.score
        assert index.snippet(query, hit.id).spans
