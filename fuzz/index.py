"""The reader of an index's file behind its checksums, and then whatever opens, put to use.

An input is a whole file. Every checksum is 0, and the seeds' frames are not compressed, so that a
change reaches what is in them.
"""

import contextlib
import datetime
import math
import os
import pickle
import random
import struct
import tempfile
from pathlib import Path
from unittest import mock

from tfidf_c import BM25, Analyzer, FormatError, Index, Query, TfIdf, match
from tfidf_c._native.base import use_vectors
from tfidf_c._search.query.syntax import UnsupportedQuery
from tfidf_c._search.store import blobs, frames

LONGEST_INPUT = 30_000
WORDS = "a b c d e f 猫 é internationalisation pumps".split()
QUERIES = ["a", "b c", " ".join(WORDS)]

_TYPED = '"a b" c', '"b a"~2 -d', "inter* pumsp~", "(a OR 猫) AND b^2", "title:a"
_FILTERS = {"n": {">": 0}}, {"tags": "x"}, {"$not": {"day": {"exists": True}}}
_folder = tempfile.TemporaryDirectory()
_path = Path(_folder.name, "file")


@contextlib.contextmanager
def _unchecked():
    with (
        mock.patch.object(blobs, "checksum", lambda data: 0),
        mock.patch.object(os, "fsync"),
        mock.patch.object(os, "fdatasync", create=True),
    ):
        yield


def _plain_frame(data):
    """Return a zstd frame of one raw block."""
    data = bytes(data)
    start = struct.pack("<IBI", 0xFD2FB528, 0xA0, len(data))
    return start + (len(data) << 3 | 1).to_bytes(3, "little") + data


def seeds():
    draw, made = random.Random(0), []
    stemmed = Analyzer(stop_words=["f"], stemmer="english")
    options = [
        {},
        {"analyzer": stemmed, "store_text": True},
        {"weighting": TfIdf("augmented"), "positions": False},
        {"weighting": BM25(variant="bm25l"), "fields": {"title": 2, "body": 1}, "store_text": True},
    ]
    for count, chosen in ((count, each) for count in (5, 300) for each in options):
        texts = [" ".join(draw.choices(WORDS, k=draw.randint(1, 5))) for _ in range(count)]
        texts[0] = "a " * 300
        ids = [f"id{row}" for row in range(count)] if count == 5 else None
        ids = draw.sample(range(999), count) if "positions" in chosen else ids
        records = [
            {"n": row / 2, "tags": ["x", row], "day": datetime.date(2020, 1, 1), "s": f"{row % 9}"}
            if row % 2
            else {"n": row}
            for row in range(count)
        ]
        _path.unlink(missing_ok=True)
        with _unchecked(), mock.patch.object(frames._codecs, "compress", _plain_frame):
            with Index.open(_path, **chosen) as index:
                added = index.add(_documents(index, texts), ids, records if chosen else None)
                index.add(_documents(index, texts[1:2]), added[1:2])
            made.append(_path.read_bytes())
    return made


def run(data):
    _path.write_bytes(data)
    held = mock.patch.object(blobs, "SMALL_BLOB", 0)  # so that pages are read as they are needed
    with contextlib.suppress(FormatError), _unchecked(), held:
        use_index(Index.load(_path) if sum(data) % 4 == 0 else Index.open(_path))


def as_texts(model, texts):
    return [text.split() for text in texts] if model.analyzer.tokens == "given" else texts


def _documents(index, texts):
    texts = as_texts(index, texts)
    return [dict.fromkeys(index.fields, text) for text in texts] if index.fields else texts


def use_index(index):
    queries, ids = as_texts(index, QUERIES), index.ids()
    for vectors in (False, True):
        use_vectors(vectors)
        for query in queries:
            assert all(math.isfinite(hit.score) for hit in index.search(query, 2))
            [tuple(hit) for hit in index.search(query, 20, require_all=vectors)]
        for text in _TYPED:
            with contextlib.suppress(UnsupportedQuery):  # without positions, or with a norm
                index.search(Query(text, typos=True), 3), index.count(Query(text))
    for where in _FILTERS:
        index.search_many(queries, where=where)
    index.facets("tags"), index.facets("s", queries[0]), index.search(queries[0], distinct="s")
    for id in ids[:1] + ids[-1:]:
        with contextlib.suppress(KeyError):  # a damaged dictionary may lack it
            index.get(id), index.similar(id), index.explain(queries[-1], id)
    if index.weighting.norm == "l2":
        match(queries, index)
    index.delete(ids[::2])
    index.add(_documents(index, QUERIES[:1]), ["new" if ids and isinstance(ids[0], str) else 0])
    index.compact()
    assert len(pickle.loads(pickle.dumps(index)).search(queries[0])) <= len(index)
