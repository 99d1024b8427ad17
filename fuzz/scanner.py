"""The text scanner under every kind of rules: the vector path, the portable one and plain Python.

An input is ``SETTINGS`` bytes that choose the rules, then UTF-8 texts with U+001E between them. A
byte that is not UTF-8 stands for an odd character, which mutation would seldom spell out.
"""

import collections
import random
import zlib
from functools import cache

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from tests.strategies import KEPT, PIECES, STOP_WORDS, in_one_page
from tfidf_c import Analyzer, reference
from tfidf_c._base.text_input import Chunk
from tfidf_c._native.base import use_vectors
from tfidf_c._native.counter import KEEP_ROWS, LIST, LIST_PLACES, Counter, RowFormat
from tfidf_c.sklearn._reading import ReadingCache

LONGEST_INPUT = 600
SETTINGS = 3
PLAIN_ONE_IN = 16  # inputs are also checked against plain Python, which is much slower

_ODD = [piece for piece in PIECES if not piece.isascii()]
_ESCAPES = {0xDC80 + byte: _ODD[byte % len(_ODD)] for byte in range(128)}
_NGRAMS = (1, 1), (1, 2), (3, 3), (2, 5), (32, 32)
_OWN = {
    "tokens": ("word", "char", "shingle", "whitespace", "given"),
    "ngrams": _NGRAMS,
    "lowercase": (True, False),
    "strip_accents": (False, True),
    "stop_words": (None, STOP_WORDS),
    "stemmer": (None, "english", "turkish"),
    "cjk": ("grams", "words"),
    "keep": ((), KEPT),
    "letters": ("", "_-"),
    "fold_variants": (True, False),
    "simplify": (False, True),
    "identifiers": (False, True),
    "split_chars": (True, False),
}
_SKLEARN = {
    "analyzer": ("word", "char", "char_wb", lambda text: text.split(" ")),
    "ngram_range": _NGRAMS,
    "lowercase": (True, False),
    "strip_accents": (None, "ascii", "unicode"),
    "stop_words": (None, "english"),
}


def seeds():
    draw = random.Random(0)
    for _ in range(200):
        text = "".join(draw.choices([*PIECES, "\x1e", "Plain ASCII, long enough. " * 2], k=30))
        yield draw.randbytes(SETTINGS) + text.encode(errors="ignore")
    for page in range(1, 65):
        yield draw.randbytes(SETTINGS) + in_one_page(draw, page, 150).encode()


def run(data):
    settings = int.from_bytes(data[:SETTINGS], "little")
    texts = data[SETTINGS:].decode(errors="surrogateescape").translate(_ESCAPES).split("\x1e")
    if own := settings % 4:
        analyzer = _analyzer(options := _chosen(_OWN, settings // 4))
        rows = [text.split(" ") for text in texts] if analyzer.tokens == "given" else texts
        pipeline = analyzer.pipeline
    else:
        reading, analyze = _sklearn(options := _chosen(_SKLEARN, settings // 4))
        rows, pipeline = list(reading.rows(texts)), reading.pipeline

    use_vectors(False)
    listing = _fed(pipeline, rows, LIST_PLACES if own and len(data) % 2 else LIST).listing(False)
    use_vectors(True)
    quick = _fed(pipeline, rows, LIST, size=len(data))  # with a size, texts may go as UTF-32
    assert _spelled(quick.listing(False)) == _spelled(listing), options
    if zlib.crc32(data) % PLAIN_ONE_IN:
        return

    found = _by_row(listing.starts, np.array(listing.terms.tolist(), object)[listing.ids])
    _check_counts(pipeline, rows, found)
    if not own:
        assert list(map(sorted, found)) == [sorted(analyze(text)) for text in texts], options
        return
    _check_places(pipeline, rows, texts)
    assert found == list(reference.analysis.analyze_all(rows, analyzer)), (options, rows)


def _chosen(options, number):
    chosen = {}
    for name, values in options.items():
        number, choice = divmod(number, len(values))
        chosen[name] = values[choice]
    return tuple(chosen.items())


@cache
def _analyzer(options):
    return Analyzer(**dict(options))


@cache
def _sklearn(options):
    estimator = CountVectorizer(**dict(options))
    return ReadingCache().reading(estimator), estimator.build_analyzer()


def _fed(pipeline, rows, options, size=0):
    """A new counter has the least spare room, and all its questions still to ask."""
    counter = Counter(pipeline.rules).start(options)
    pipeline.feed(counter, Chunk(0, rows, size))
    return counter


def _spelled(listing):
    """Ids may differ: stems are numbered in the order in which they were asked for."""
    return listing.spelled_out(), sorted(listing.terms.tolist()), listing.starts.tolist()


def _by_row(starts, values):
    return [part.tolist() for part in np.split(values, starts[1:-1])]


def _check_counts(pipeline, rows, found):
    counter = _fed(pipeline, rows, KEEP_ROWS)
    terms, ids = counter.sorted_terms()
    starts, columns, counts = counter.all_rows(RowFormat(np.uint32), ids.argsort().astype(np.int32))
    names = np.array(terms.tolist(), object)[columns]
    for row, *counted in zip(found, _by_row(starts, names), _by_row(starts, counts), strict=True):
        assert list(zip(*counted, strict=True)) == sorted(collections.Counter(row).items())


def _check_places(pipeline, rows, texts):
    listing = _fed(pipeline, rows, LIST_PLACES).listing(places=True)
    for text, places in zip(texts, _by_row(listing.starts, listing.places), strict=True):
        assert all(start <= end <= len(text) for start, end in places)
