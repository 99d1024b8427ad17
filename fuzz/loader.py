"""The file loader behind its checksum, and then whatever loads, put to use.

An input is a file's JSON and its arrays, with ``BETWEEN`` between them, so that an array can grow
without moving the others. With no ``BETWEEN``, it is the file's body as it is.
"""

import contextlib
import dataclasses
import json
import math
import pickle
import random
import tempfile
import zlib
from pathlib import Path
from unittest import mock

import numpy as np

from tfidf_c import BM25, Analyzer, FormatError, Index, TfIdf, Vectorizer, match
from tfidf_c._base import container
from tfidf_c._native.base import use_vectors

LONGEST_INPUT = 20_000
BETWEEN = b"<next>"

_WORDS = "a b c d e f 猫 é internationalisation".split()
_QUERIES = ["a", "b c", " ".join(_WORDS)]
_folder = tempfile.TemporaryDirectory()
_path = Path(_folder.name, "file")
_parse = container._parse


def seeds():
    draw = random.Random(0)
    analyzers = Analyzer(), Analyzer(ngrams=(1, 2), stop_words=["f"], keep=["C++"])
    for count in (1, 5, 300):
        texts = [" ".join(draw.choices(_WORDS, k=draw.randint(1, 5))) for _ in range(count)]
        texts[0] = "a " * 300
        for weighting in (BM25(), BM25(variant="bm25l", norm="l1"), TfIdf(), TfIdf("augmented")):
            analyzer, full = analyzers[count == 5], count == 5 and draw.random() < 0.8
            index = Index(analyzer, weighting, store_text=full)
            extras = [list("vwxyz"), [{"n": n, "tag": "x"} for n in range(5)]] if full else []
            index.add(texts, *extras)
            pruning = draw.choice([{}, {"max_features": 4}, {"vocabulary": ["b", "a"]}])
            for model in (index, Vectorizer(analyzer, weighting, **pruning).fit(texts)):
                model.save(_path)
                saved = _path.read_bytes()
                start, size = container._PREFIX.size, container._PREFIX.unpack_from(saved)[2]
                arrays = _parse(np.frombuffer(saved[:-4], np.uint8), size).arrays
                yield BETWEEN.join([saved[start : start + size], *map(bytes, arrays.values())])
    yield saved[start:-4]


def run(data):
    _path.write_bytes(_file(data))
    kind, use = (Index, _use_index) if b'"Index"' in data else (Vectorizer, _use_vectorizer)
    # Metadata is decoded when it is needed, so its damage shows then.
    with contextlib.suppress(FormatError), mock.patch.object(container, "_parse", _parse_apart):
        use(kind.load(_path))


def _parse_apart(data, header_size):
    """Give each array a block of its own, so that reading past one is an error."""
    contents = _parse(data, header_size)
    arrays = {name: array.copy() for name, array in contents.arrays.items()}
    return dataclasses.replace(contents, arrays=arrays)


def _file(data):
    header, *pieces = data.split(BETWEEN)
    try:
        head = json.loads(header)
        arrays = {
            name: np.frombuffer(piece, dtype, len(piece) // np.dtype(dtype).itemsize)
            for (name, dtype, _), piece in zip(head["arrays"], pieces, strict=True)
            if dtype in container._DTYPES
        }
        return container.dumps(container.Contents(head["kind"], head["settings"], arrays))
    except (ValueError, TypeError, LookupError, RecursionError):
        size = container._PREFIX.size + len(data) + 4
        file = container._PREFIX.pack(container.MAGIC, 1, data.find(b"]]}") + 3, size) + data
        return file + zlib.crc32(file).to_bytes(4, "little")


def _as_texts(model, texts):
    return [text.split() for text in texts] if model.analyzer.tokens == "given" else texts


def _use_vectorizer(vectorizer):
    texts = _as_texts(vectorizer, [*_QUERIES, " ".join(vectorizer.get_feature_names_out())])
    assert np.isfinite(vectorizer.transform(texts).data).all()
    vectorizer.explain(texts[-1])
    try:
        vectorizer.partial_fit(texts).transform(texts)
    except ValueError as error:
        assert "partial_fit cannot go on" in str(error) or "vocabulary is empty" in str(error)
    else:
        pickle.dumps(vectorizer)


def _use_index(index):
    queries = _as_texts(index, _QUERIES)
    ids = index.ids()
    for query in queries:
        use_vectors(False)
        everything = [(hit.id, hit.score) for hit in index.search(query, len(ids))]
        use_vectors(True)
        assert all(math.isfinite(score) for _, score in everything)
        assert [(hit.id, hit.score) for hit in index.search(query, 2)] == everything[:2]
    index.search_many(queries, require_all=True, where={"n": {">": 0}})
    for id in ids[:1] + ids[-1:]:
        index.get(id), index.similar(id), index.explain(queries[-1], id)
        if index.store_text:
            index.snippet(queries[-1], id)
    if index.weighting.norm == "l2":
        match(queries, index)
    index.delete(ids[::2])
    index.add(queries[:1], ["new" if ids and isinstance(ids[0], str) else 0])
    assert len(pickle.loads(pickle.dumps(index)).search(queries[0])) <= len(index)
