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
from functools import partial
from pathlib import Path
from unittest import mock

from tfidf_c import BM25, Analyzer, FormatError, Index, Query, TfIdf, match
from tfidf_c._native.base import use_vectors
from tfidf_c._search.query.syntax import UnsupportedQuery
from tfidf_c._search.segments import weighing
from tfidf_c._search.store import blobs, frames

LONGEST_INPUT = 40_000
WORDS = "a b c d e f 猫 é internationalisation pumps".split()
QUERIES = ["a", "b c", " ".join(WORDS)]

_RATES = 40, 16, 8, 4, 2, 1, 0.5, 0.2, 0.1, 0.03  # of the words, in a seed of many documents
_REPEATS = 3  # a query's first run reads the file, and later ones what it has left in the cache
_TYPED = '"a b" c', '"a a c"', '"b a"~2 -d', "inter* pumsp~", "(a OR 猫) AND b^2", "title:a"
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


def _append_anew(out, blob, reference_to=blobs.Appender.reference_to):
    """With every checksum 0, a new blob would pass for any other of its size."""
    with mock.patch.dict(out.references, clear=blob.data is not None):
        return reference_to(out, blob)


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
        made.append(_file(chosen, texts, ids, records if chosen else None))
    # Terms with from one block of postings to dozens, over several pages.
    for chosen in ({}, {"positions": False}, {"fields": {"title": 2, "body": 1}}):
        texts = [" ".join(draw.choices(WORDS, _RATES, k=draw.randint(1, 5))) for _ in range(5000)]
        texts[7] = "b " * 260  # a long row
        made += [_file(chosen, texts, replaced=replaced) for replaced in (0, 1)]
    return made


def _file(options, texts, ids=None, records=None, replaced=1):
    _path.unlink(missing_ok=True)
    plain = mock.patch.object(frames._codecs, "compress", _plain_frame)
    with _unchecked(), plain, Index.open(_path, **options) as index:
        added = index.add(_documents(index, texts), ids, records)
        index.add(_documents(index, texts[1 : 1 + replaced]), added[1 : 1 + replaced])
    assert _path.stat().st_size <= LONGEST_INPUT, "libFuzzer would cut the seed short"
    return _path.read_bytes()


def run(data):
    _path.write_bytes(data)
    choice = sum(data)
    with (
        contextlib.suppress(FormatError),
        _unchecked(),
        mock.patch.object(blobs, "SMALL_BLOB", 0),  # so that pages are read as they are needed
        mock.patch.object(blobs.Appender, "reference_to", _append_anew),
        mock.patch.object(weighing, "_LEAST_BYTES", 0),
    ):
        cache_mb = 0.01 if choice % 4 == 1 else 128
        index = Index.open(_path, cache_mb=cache_mb) if choice % 4 else Index.load(_path)
        use_index(index, choice // 4)


def as_texts(model, texts):
    return [text.split() for text in texts] if model.analyzer.tokens == "given" else texts


def _documents(index, texts):
    texts = as_texts(index, texts)
    return [dict.fromkeys(index.fields, text) for text in texts] if index.fields else texts


def _search(index, query, require_all):
    for k in (2, 20):
        hits = index.search(query, k, require_all=require_all)
        assert all(math.isfinite(hit.score) for hit in hits)
    tuple(map(tuple, hits[::7]))


def _search_typed(index, text):
    with contextlib.suppress(UnsupportedQuery):  # without positions, or with a norm
        index.search(Query(text, typos=True), 3), index.count(Query(text))


def use_index(index, choice):
    """``choice`` picks the CPU path, and the query that is the first to meet its terms."""
    queries, ids = as_texts(index, QUERIES), index.ids()
    use_vectors(choice % 2 == 0)
    searches = [
        partial(_search, index, query, strict) for query in queries for strict in (False, True)
    ]
    searches += [partial(_search_typed, index, text) for text in _TYPED]
    first = choice // 2 % len(searches)
    try:
        for search in (searches[first:] + searches[:first]) * _REPEATS:
            search()
    finally:
        use_vectors(True)
    for where in _FILTERS:
        index.search_many(queries, where=where)
    index.facets("tags"), index.facets("s", queries[0]), index.search(queries[0], distinct="s")
    for id in ids[:1] + ids[-1:]:
        with contextlib.suppress(KeyError):  # a damaged dictionary may lack it
            index.get(id), index.similar(id), index.explain(queries[-1], id)
    if index.weighting.norm == "l2":
        match(queries, index)
    index.delete(ids[:1])
    index.delete(ids[::2])
    index.add(_documents(index, QUERIES[:1]), ["new" if ids and isinstance(ids[0], str) else 0])
    index.compact()
    assert len(pickle.loads(pickle.dumps(index)).search(queries[0])) <= len(index)
