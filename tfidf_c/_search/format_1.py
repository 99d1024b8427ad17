"""The index that version 0.1 saved, indexed again in memory. See docs/index-format.md."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from tfidf_c._analysis import Analyzer
from tfidf_c._base import checks, container
from tfidf_c._base.container import Contents
from tfidf_c._base.errors import FormatError
from tfidf_c._counts.counting import count
from tfidf_c._native.segment import Listed
from tfidf_c._native.strings import Strings
from tfidf_c._search.changes import Change
from tfidf_c._search.metadata import new_metadata
from tfidf_c._search.segments.ids import NUMBERS, Ids, new_ids
from tfidf_c._search.segments.segment import Segment
from tfidf_c._search.segments.writing import SegmentWriter
from tfidf_c._search.settings import IndexSettings
from tfidf_c._search.snapshot import Snapshot
from tfidf_c._search.store.blobs import Bytes, OpenFile
from tfidf_c._search.store.cache import Cache

_LARGE_COUNT = 255


def migrated(file: OpenFile | Bytes, cache: Cache, analyzer: Analyzer | None) -> Snapshot:
    """Raise the fitting ``FormatError`` if the file is anything else."""
    if not file.size:
        raise FormatError("the file is empty: remove it, if a new index is to be made there")
    data = file.peek(0, len(container.MAGIC))
    if data == container.MAGIC:
        file.read_into(0, whole := memoryview(bytearray(file.size)))
        data = bytes(whole)
    return container.loads(data, "Index", lambda contents: _snapshot(contents, cache, analyzer))


def _snapshot(contents: Contents, cache: Cache, analyzer: Analyzer | None) -> Snapshot:
    saved = contents.settings
    settings = IndexSettings.from_json(
        saved | {"positions": saved["store_text"], "fields": None}, analyzer
    )
    next_id = checks.whole_number("next_id", saved["next_id"], 0, NUMBERS.stop)
    empty = Snapshot(settings, cache, next_id=next_id)
    rows = len(contents.array("sizes", np.uint32)) // 2
    if not rows:
        return empty
    has_numbers = "numbers" in contents.arrays
    given = (
        contents.array("numbers", np.int64, rows)
        if has_numbers
        else _strings(contents, "ids", rows).tolist()
    )
    records = None
    if "metadata" in contents.arrays:
        records = list(map(json.loads, _strings(contents, "metadata", rows).tolist()))
    if not settings.store_text:
        ids = new_ids(given)
        return empty.with_added(_from_counts(contents, empty, ids, records), ids)
    change = Change(empty)
    change.add(_strings(contents, "texts", rows).tolist(), given, records, None)
    return change.snapshot


def _from_counts(contents: Contents, empty: Snapshot, ids: Ids, records: Any) -> Segment:
    terms = _strings(contents, "terms")
    starts = contents.array("starts", np.uint64, len(terms) + 1).astype(np.int64)
    rows = contents.array("rows", np.uint32, int(starts[-1]))
    counts = contents.array("counts", np.uint8, len(rows)).astype(np.int64)
    counts[counts == _LARGE_COUNT] = contents.array("large_counts", np.uint32)
    lengths = contents.array("sizes", np.uint32)[::2]
    if rows.max(initial=0) >= len(ids) or not terms.are_ascending():
        raise ValueError("the postings are out of order")
    if not np.array_equal(np.bincount(rows, counts, len(ids)), lengths):
        raise ValueError("the counts do not add up to the lengths")
    order = rows.argsort(kind="stable")
    by_posting = np.arange(len(terms), dtype=np.uint32).repeat(np.diff(starts))
    row_starts = np.append(0, lengths.cumsum(dtype=np.int64))

    out = SegmentWriter(empty.settings, empty.cache)
    out.sizes(
        out.postings("terms", Listed(terms, row_starts, by_posting[order].repeat(counts[order])))
    )
    if empty.settings.analyzer.stemmer and empty.settings.stems_are_terms:
        out.words(*_stand_ins(terms, empty.settings.analyzer))
    out.ids(ids)
    with out.metadata() as writer:
        writer.add(new_metadata(records or []))
    return out.finish()


def _stand_ins(terms: Strings, analyzer: Analyzer) -> tuple[Strings, Strings]:
    """Return words by which prefixes and typos reach the terms, whose own words were not saved.

    A term that is not its own stem is marked, or it would change what that word finds.
    """
    spelled = terms.tolist()
    texts = [[term] for term in spelled] if analyzer.tokens == "given" else spelled
    stems = count(texts, analyzer.pipeline, rows=False, stems=True).vocabulary.stems
    stem_of = dict(zip(*map(Strings.tolist, stems.pairs), strict=True)) if stems.lists else {}
    stemmed = [term for term in spelled if term in stem_of]
    words = [term if stem_of[term] == term else f"{term}…" for term in stemmed]
    return Strings.of(words), Strings.of(stemmed)


def _strings(contents: Contents, name: str, rows: int | None = None) -> Strings:
    offsets = contents.array(f"{name}_offsets", np.uint64, None if rows is None else rows + 1)
    return Strings.checked(contents.array(name, np.uint8), offsets)
