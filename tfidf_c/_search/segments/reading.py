"""What ``add`` is given, read once and in step: texts, their fields, ids and metadata."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import islice
from operator import length_hint
from typing import Any, NamedTuple

from tfidf_c._analysis import Pipeline
from tfidf_c._base import text_input
from tfidf_c._base.text_input import Chunk
from tfidf_c._native.arrow import arrow_chunks
from tfidf_c._search.metadata import MetadataWriter, SegmentMetadata, new_metadata
from tfidf_c._search.segments.ids import Ids, new_ids, ordered_ids
from tfidf_c._search.settings import IndexSettings
from tfidf_c._search.store.blobs import BlobWriter
from tfidf_c._search.store.cache import Cache
from tfidf_c._search.store.frames import Frames, FrameWriter


class NewDocuments(NamedTuple):
    """A few documents. Each is one row of a chunk for each field."""

    count: int  # type: ignore[assignment]
    chunk: Chunk
    texts: Chunk  # before a function has made tokens of them


class _Beside:
    """The values that go with the texts, one for each."""

    def __init__(self, name: str, values: Iterable[Any], texts: int | None) -> None:
        self._name, self._values, self.taken = name, iter(values), 0
        if texts is not None and isinstance(values, Sized) and len(values) != texts:
            raise self._mismatch(f"{texts:,}", f"{len(values):,}")

    def take(self, count: int) -> list[Any]:
        values = list(islice(self._values, count))
        self.taken += len(values)
        if len(values) < count:
            raise self._mismatch("more", f"{self.taken:,}")
        return values

    def end(self) -> None:
        for _ in self._values:
            raise self._mismatch(f"{self.taken:,}", "more")

    def _mismatch(self, texts: str, values: str) -> ValueError:
        return ValueError(f"there are {texts} texts, but {self._name} for {values}")


class _NewMetadata:
    """A segment's metadata, encoded in memory as it is read."""

    def __init__(self) -> None:
        self.out, self._rows = BlobWriter(None), 0
        self._frames = FrameWriter(self.out)
        self._writer = MetadataWriter(self._frames)

    def read(self, records: _Beside, count: int) -> None:
        self._rows += count
        end = records.taken + count
        while (first := records.taken) < end:
            batch = records.take(min(end - first, self._writer.batch))
            self._writer.add(new_metadata(batch, first))

    def finish(self, cache: Cache) -> SegmentMetadata:
        self._writer.finish()
        self.out.write(table := self._frames.finish())
        place = self.out.size - len(table), len(table)
        return SegmentMetadata(self._rows, Frames(self.out.finish(), place, cache))


class Additions:
    """An iterator of ``NewDocuments``, which gathers their ids and metadata."""

    def __init__(
        self, texts: Any, ids: Any, metadata: Any, settings: IndexSettings, pipeline: Pipeline
    ) -> None:
        self._settings, self._pipeline = settings, pipeline
        if settings.fields is None:
            text_input.check_collection(texts)
        elif isinstance(texts, Mapping) or hasattr(texts, "columns"):
            texts = _columns_of(texts, list(settings.fields))
        is_table = isinstance(texts, Mapping)
        self.total = text_input.known_length(next(iter(texts.values())) if is_table else texts)
        self._ids = None if ids is None else _Beside("ids", ordered_ids(ids), self.total)
        self._metadata = None
        if metadata is not None:
            # A plain stream is checked as it comes. Anything else is converted or refused now.
            is_stream = isinstance(metadata, list | tuple | Iterator)
            records = metadata if is_stream else new_metadata(metadata)
            self._metadata = _Beside("metadata", records, self.total)
        self._gathered: list[Any] = []
        self._encoded = _NewMetadata()
        self.documents = self._documents(texts)

    def take_ids(self) -> Ids | None:
        """Return the ids of the documents that have been read since the last call, if given."""
        if self._ids is None:
            return None
        gathered, self._gathered = self._gathered, []
        return new_ids(gathered, self._ids.taken - len(gathered))

    @property
    def held(self) -> int:
        """The bytes of the metadata that has not been taken."""
        return self._encoded.out.size

    def take_metadata(self, cache: Cache) -> SegmentMetadata | None:
        if self._metadata is None:
            return None
        encoded, self._encoded = self._encoded, _NewMetadata()
        return encoded.finish(cache)

    def _documents(self, texts: Any) -> Iterator[NewDocuments]:
        fields, pipeline = self._settings.fields, self._pipeline
        is_function = callable(self._settings.analyzer.tokens)
        chunks_of = text_input.chunks if is_function else pipeline.chunks
        for chunk in _by_field(texts, self._settings) if fields else chunks_of(texts):
            count = len(chunk.rows) // len(self._settings.weights)
            if self._ids:
                self._gathered += self._ids.take(count)
            if self._metadata:
                self._encoded.read(self._metadata, count)
            yield NewDocuments(count, pipeline.tokenized(chunk), chunk)
        for beside in filter(None, [self._ids, self._metadata]):
            beside.end()


def _by_field(texts: Any, settings: IndexSettings) -> Iterator[Chunk]:
    """Yield the texts of each field of each document, some documents at a time."""
    names, given = list(settings.fields or ()), settings.analyzer.tokens == "given"
    is_read_by_c = isinstance(texts, Mapping) and not (given or callable(settings.analyzer.tokens))
    if is_read_by_c and (in_place := arrow_chunks(*texts.values())):
        yield from in_place
        return
    rows: list[Any] = []
    first = size = 0
    for row, values in enumerate(_field_values(texts, names)):
        for value in values:
            rows.append(value if given or type(value) is str else text_input.text_of(value, row))
            size += length_hint(value) + text_input.ROW_COST
        if size >= text_input.LARGEST_CHUNK:
            yield Chunk(first, rows, size)
            rows, first, size = [], first + len(rows), 0
    if rows:
        yield Chunk(first, rows, size)


def _columns_of(table: Any, names: list[str]) -> dict[str, Any]:
    has = list(getattr(table, "column_names", None) or getattr(table, "columns", table))
    if missing := [name for name in names if name not in has]:
        raise ValueError(f"the table has no column {missing[0]!r}, only {has!r:.200}")
    columns = {name: table[name] for name in names}
    if any(isinstance(column, str) for column in columns.values()):
        raise TypeError("texts must be a table, or a list of dicts: for one document, pass [text]")
    if len(set(map(text_input.known_length, columns.values())) - {None}) > 1:
        raise ValueError("the table's columns differ in length")
    return columns


def _field_values(texts: Any, names: list[str]) -> Iterator[Iterable[Any]]:
    if isinstance(texts, Mapping):
        yield from zip(*map(text_input.rows_of, texts.values()), strict=True)
        return
    for row, record in enumerate(text_input.rows_of(texts)):
        if not isinstance(record, Mapping):
            if not text_input.is_missing(record):
                kind = type(record).__name__
                raise TypeError(f"row {row} is of type {kind}, not a dict with the fields {names}")
            record = {}
        if record and record.keys().isdisjoint(names):
            raise ValueError(
                f"row {row} has none of the fields {names}, only {list(record)!r:.200}"
            )
        yield map(record.get, names)
