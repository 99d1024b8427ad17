"""The container behind its checksum: a vectorizer, or an index of format 1, put to use.

An input is a file's JSON and its arrays, with ``BETWEEN`` between them, so that an array can grow
without moving the others. With no ``BETWEEN``, it is the file's body as it is.
"""

import contextlib
import dataclasses
import itertools
import json
import pickle
import tempfile
import zlib
from pathlib import Path
from unittest import mock

import numpy as np

from fuzz.index import QUERIES, as_texts, use_index
from tfidf_c import BM25, Analyzer, FormatError, Index, TfIdf, Vectorizer
from tfidf_c._base import container

LONGEST_INPUT = 20_000
BETWEEN = b"<next>"

_FIXTURES = Path(__file__).parent.parent / "tests" / "fixtures"
_folder = tempfile.TemporaryDirectory()
_path = Path(_folder.name, "file")
_parse = container._parse


def seeds():
    files = [path.read_bytes() for path in sorted(_FIXTURES.glob("*/*.index"))]
    files += [path.read_bytes() for path in sorted(_FIXTURES.glob("0.1.0/*-index.tfidf"))]
    analyzers = Analyzer(), Analyzer(ngrams=(1, 2), stop_words=["f"], stemmer="english")
    for analyzer, weighting in itertools.product(analyzers, (BM25(), TfIdf("augmented"))):
        for pruning in ({}, {"max_features": 4}, {"vocabulary": ["b", "a"]}):
            Vectorizer(analyzer, weighting, **pruning).fit(QUERIES).save(_path)
            files.append(_path.read_bytes())
    for saved in files:
        start, size = container._PREFIX.size, container._PREFIX.unpack_from(saved)[2]
        arrays = _parse(np.frombuffer(saved[:-4], np.uint8), size).arrays
        yield BETWEEN.join([saved[start : start + size], *map(bytes, arrays.values())])
    yield saved[start:-4]


def run(data):
    _path.write_bytes(_file(data))
    with contextlib.suppress(FormatError), mock.patch.object(container, "_parse", _parse_apart):
        if b'"Index"' in data:
            use_index(Index.load(_path), sum(data))
        else:
            _use_vectorizer(Vectorizer.load(_path))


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


def _use_vectorizer(vectorizer):
    texts = as_texts(vectorizer, [*QUERIES, " ".join(vectorizer.get_feature_names_out())])
    assert np.isfinite(vectorizer.transform(texts).data).all()
    vectorizer.explain(texts[-1])
    try:
        vectorizer.partial_fit(texts).transform(texts)
    except ValueError as error:
        assert "partial_fit cannot go on" in str(error) or "vocabulary is empty" in str(error)
    else:
        pickle.dumps(vectorizer)
