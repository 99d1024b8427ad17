"""Metadata columns by themselves: encoding, filtering and merging."""

import contextlib
import random
import sys
from functools import partial
from itertools import compress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.query.strategies import filters, records
from tfidf_c import FormatError
from tfidf_c._search import metadata
from tfidf_c._search.metadata import SegmentMetadata, checked_where, new_metadata
from tfidf_c._search.store import frames
from tfidf_c._search.store.blobs import Blob, BlobWriter
from tfidf_c._search.store.cache import Cache
from tfidf_c.reference.metadata import passes


def written(given=(), sources=()):
    """Return the frames of some records, or of a merge, and their table."""
    out = BlobWriter(None)
    columns = metadata.MetadataWriter(writer := frames.FrameWriter(out))
    columns.add(new_metadata(given))
    for source, live in sources:
        columns.copy(source, live, alone=False)
    columns.finish()
    table = writer.finish()
    return bytes(out.finish().data), table


def columns_of(rows, data, table):
    found = frames.Frames(Blob(data + table), (len(data), len(table)), Cache(2**20))
    return SegmentMetadata(rows, found)


def stored(given):
    return columns_of(len(given), *written(given))


def read(columns):
    return [columns[row] for row in range(columns.rows)]


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(metadata.writing, "CHUNK_ROWS", 5)
    monkeypatch.setattr(frames, "FRAME_BYTES", 8)
    monkeypatch.setattr(metadata.chunk, "_FEW_BYTES", 8)


@pytest.fixture
def uncompressed(monkeypatch):
    monkeypatch.setattr(frames, "compressed", lambda data: data + b" ")
    monkeypatch.setattr(frames, "decompressed", lambda frame: bytes(frame[:-1]))


@settings(max_examples=60)
@given(st.lists(st.lists(st.tuples(records, st.booleans()), max_size=12), max_size=3))
def test_a_merge_keeps_the_live_records_with_their_types_and_order(small_chunks, segments):
    sources, expected = [], []
    for rows in segments:
        given, live = [record for record, _ in rows], [live for _, live in rows]
        assert repr(read(stored(given))) == repr(given)
        sources += [(stored(given), np.array(live, bool)), (stored(given), None)]
        expected += [*compress(given, live), *given]
    assert repr(read(columns_of(len(expected), *written(sources=sources)))) == repr(expected)


@settings(max_examples=120)
@given(st.lists(records, max_size=12), st.lists(filters, min_size=1, max_size=4))
def test_filters_agree_with_the_reference(small_chunks, given, wheres):
    columns = stored(given)
    for where in wheres:
        expected = [passes(record, where) for record in given]
        test = checked_where(where)
        assert (
            [True] * len(given) if test is None else columns.passing(test).mask.tolist()
        ) == expected


@pytest.mark.parametrize("count", [255, 256, 257, 2**16, 2**16 + 1])
def test_filters_tell_many_values_apart(count):
    columns = stored([{"n": n} for n in range(count)])
    assert columns[count - 1] == {"n": count - 1}
    for test, rows in [
        ({">=": 0}, range(count)),
        ({">": 250}, range(251, count)),
        ([7, count - 1], [7, count - 1]),
        (range(0, 200, 2), range(0, 200, 2)),
    ]:
        assert np.flatnonzero(columns.passing(checked_where({"n": test})).mask).tolist() == list(
            rows
        )


def test_sparse_fields_cost_only_what_each_document_has():
    data, table = written([{f"field {n}": n} for n in range(3000)])
    assert len(data + table) < 3000 * 60
    assert columns_of(3000, data, table)[2999] == {"field 2999": 2999}


def test_a_merge_leaves_no_trace_of_dropped_rows(uncompressed):
    columns = stored([{"secret field": "secret"}, {"kept": ["value"]}])
    data, _ = written(sources=[(columns, np.array([False, True]))])
    assert b"value" in data
    assert b"secret" not in data


def test_values_that_look_like_separators_come_back():
    given = [{"a": "\n{}\n", "b": [{}, [[], {}], "\xf8"]}, {"a": {}, "b": {"\n": [1, {}, 2]}}]
    assert read(stored(given)) == given


@pytest.mark.parametrize("python_limit", [4300, 0])
@pytest.mark.parametrize("wrap", [int, lambda n: -n, lambda n: [1.5, n], lambda n: {"in": [n]}])
def test_an_int_with_too_many_digits_is_refused_by_its_field(wrap, python_limit, request):
    request.addfinalizer(partial(sys.set_int_max_str_digits, sys.get_int_max_str_digits()))
    sys.set_int_max_str_digits(python_limit)
    longest = [{"serial": 0}, {"serial": wrap(10**4300 - 1)}]
    assert read(stored(longest)) == longest
    with pytest.raises(ValueError, match="field 'serial' has an int with too many digits"):
        stored([{"a": 1, "serial": 0}, {"serial": wrap(10**4300)}])


def test_damaged_blobs_raise_only_format_error(small_chunks, uncompressed):
    given = [{"a": n % 3, "b": [f"x{n}", {"c": 1}]} if n % 4 else {"a": "y"} for n in range(9)]
    sound, generator = written(given), random.Random(0)
    where = checked_where({"a": {">": 0}, "b": {"!=": "x1"}})
    uses = (
        read,
        lambda columns: columns.passing(where),
        lambda columns: columns.facet("b"),
        SegmentMetadata.sample,
        lambda columns: written(sources=[(columns, np.arange(9) % 2 == 0)]),
    )
    for _ in range(600):
        changed = list(map(bytearray, sound))
        blob = generator.choice(changed)
        blob[generator.randrange(len(blob))] = generator.choice(b'\0\1\2\xf8\xff019"[,')
        for use in uses:
            with contextlib.suppress(FormatError):
                use(columns_of(9, *map(bytes, changed)))
