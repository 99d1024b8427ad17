"""A segment: some documents in one blob, in memory or in a file, and which of them are live."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base import checks, container
from tfidf_c._base.lazy import cached_property
from tfidf_c._native import segment as native
from tfidf_c._native.query import Lexicon
from tfidf_c._native.segment import IDS, TERMS, WORDS, RowSet, View, Views
from tfidf_c._native.strings import Strings, decode
from tfidf_c._search.metadata import Filter, SegmentMetadata
from tfidf_c._search.results import Document, Id
from tfidf_c._search.segments.ids import NUMBERS, Ids, as_keys
from tfidf_c._search.segments.weighing import sample_of
from tfidf_c._search.settings import IndexSettings
from tfidf_c._search.store.blobs import Blob, Reference, damaged, json_in
from tfidf_c._search.store.cache import Cache, Shelf
from tfidf_c._search.store.frames import Frames, StoredStrings, compressed, decompressed

BETWEEN_FIELDS = b"\xf9"  # UTF-8 never holds it

# Impacts serve until the mean length is this share away from theirs. A larger share renews them
# less often, and prunes less sharply.
MEAN_LENGTH_DRIFT = 0.005
_ROW_BYTES = 16  # of memory that a merge or a search takes for each row

Mask = NDArray[np.bool_] | None  # None: every row


class Segment:
    """Immutable. ``documents`` and ``total_length`` are those of its ``live`` rows (None: all).

    ``described`` is the JSON that is at ``description`` in the blob.
    """

    def __init__(
        self,
        blob: Blob,
        description: Reference,
        settings: IndexSettings,
        cache: Cache,
        described: Any,
    ) -> None:
        self.blob, self.description, self.settings, self.cache = blob, description, settings, cache
        self.rows: int = described["rows"]
        self.first_id: int | None = described["first_id"]
        self.stale_words: bool = described["stale_words"]
        self._sections: dict[str, tuple[int, int]] = described["sections"]
        self._held = Reference(*map(index, described["held"]))
        self.live: RowSet | None = None
        self.deletions: Blob | None = None
        self.documents: int = self.rows
        self.total_length: int = described["length"]
        self._whole_length = self.total_length
        self._impacts = [(0, -1.0)]  # their stamp and mean length, shared with copies

        self._cached = Shelf(cache)
        self.names = self._strings("names", decode) if self.first_id is None else None
        fields = settings.fields and partial(_text_by_field, settings.fields)
        self.texts = self._strings("texts", fields or decode) if settings.store_text else None
        self.metadata = SegmentMetadata(self.rows, self._frames("metadata"))

    @classmethod
    def read(
        cls, blob: Blob, description: Reference, settings: IndexSettings, cache: Cache
    ) -> Segment:
        """Return a file's segment, which ``as_saved`` then completes."""
        with container.malformed():
            saved = json_in(blob.read_part(description))
            checks.whole_number("rows", saved["rows"], 1, min(blob.size, native.MOST_DOCUMENTS))
            checks.whole_number("length", saved["length"], 0, 2**63)
            if saved["first_id"] is not None:
                checks.whole_number("first_id", saved["first_id"], NUMBERS[0], NUMBERS[-1])
            for offset, size in saved["sections"].values():
                if not 0 <= index(offset) <= offset + index(size) <= blob.size:
                    raise ValueError("a section is outside its segment")
            if ("largest_counts" in saved["sections"]) != settings.needs_largest_counts:
                raise ValueError("a segment does not fit its weighting")
            return cls(blob, description, settings, cache, saved)

    @property
    def live_share(self) -> float:
        """Of its rows, their words or their bytes, whichever is least."""
        if self.live is None:
            return 1
        rows, shares = self._cached("sample", lambda: (sample_of(self), 2**13))
        words = (self.total_length + 1) / (self._whole_length + 1)
        share = min(self.documents / self.rows, words)
        sampled = shares[self.live.has(rows)].sum() + (1 - shares.sum()) * share
        return max(min(share, float(sampled)), 0)

    @property
    def size(self) -> int:
        """About the bytes that its live rows take, and so the work of rewriting it."""
        return int(self.blob.size * self.live_share) + _ROW_BYTES * self.documents

    @property
    def mask(self) -> Mask:
        return None if self.live is None else self.live.mask

    @cached_property
    def view(self) -> View:
        held, mean_length = self.blob.read_part(self._held), self._whole_length / self.rows
        place = held, self._held.offset, self._sections
        return View(self.blob, *place, self.settings.layout, self.rows, mean_length)

    def sizes(self) -> NDArray[np.uint32]:
        """Return each live row's length, and its largest count if the weighting reads that."""
        return self.view.sizes(None if self.live is None else np.flatnonzero(self.live.mask))

    def impacts(self, mean_length: float) -> tuple[int, float]:
        """Return a stamp for cached postings without norms, and the mean length that it is for."""
        known = self._impacts[0]
        if abs(known[1] - mean_length) > MEAN_LENGTH_DRIFT * mean_length:
            if known[0]:
                self.cache.forget_postings()  # or the old ones would lie there
            known = self._impacts[0] = next(native.stamps), mean_length
        return known

    def without(self, rows: NDArray[Any]) -> Segment:
        """Return the segment less some distinct live rows."""
        if not len(rows):
            return self
        mask = np.ones(self.rows, bool) if self.live is None else self.live.mask
        mask[rows] = False
        live = RowSet.of(mask)
        length = int(self.view.sizes(rows)[:, 0].sum(dtype=np.uint64))
        deletions = Blob(compressed(live.bits[: -(-self.rows // 8)]))
        left = self.documents - len(rows), max(self.total_length - length, 0)
        return self._with(live, deletions, *left)

    def as_saved(self, deletions: Blob | None, documents: int, total_length: int) -> Segment:
        """Return the segment with the deletions and the statistics that a commit gives it."""
        checks.whole_number("a length", total_length, 0, self._whole_length)
        live, counted = None, self.rows
        if deletions and deletions is self.deletions:
            live, counted = self.live, self.documents
        elif deletions:
            bits = np.frombuffer(decompressed(deletions.read(0, deletions.size)), np.uint8)
            live = RowSet(bits, self.rows)
            counted = int(np.count_nonzero(live.mask))
        if not counted or counted != documents:
            raise damaged("a segment's count of documents is wrong")
        return self._with(live, deletions, counted, total_length)

    def _with(
        self, live: RowSet | None, deletions: Blob | None, documents: int, length: int
    ) -> Segment:
        other = object.__new__(Segment)
        vars(other).update(vars(self))
        other.live, other.deletions = live, deletions
        other.documents, other.total_length = documents, length
        return other

    @cached_property
    def numbers(self) -> NDArray[Any] | None:
        """Each int id less the first, unless that is its row."""
        if "numbers" not in self._sections:
            return None
        data = self.blob.read(*self._sections["numbers"])
        width, odd = divmod(len(data), self.rows)
        if odd or width not in (1, 2, 4, 8):
            raise damaged("a segment's ids do not fit its rows")
        return np.require(np.frombuffer(data, f"<u{width}"), requirements="A")

    def ids(self, mask: Mask) -> Any:
        """Return the ids of some rows (None: all), as ``Ids``."""
        if self.names:
            return self.names.undecoded(mask)
        return self._numbers_at(np.arange(self.rows) if mask is None else np.flatnonzero(mask))

    def ids_at(self, rows: NDArray[Any]) -> NDArray[Any]:
        names = self.names
        if names is None:
            return self._numbers_at(rows)
        return np.fromiter(names.take(rows), object, len(rows))

    def _numbers_at(self, rows: NDArray[Any]) -> NDArray[np.int64]:
        offsets = rows if self.numbers is None else self.numbers[rows]
        return offsets.astype(np.int64) + np.int64(self.first_id or 0)  # it wraps, as it should

    def rows_of(self, ids: Ids) -> NDArray[Any]:
        """Return the live rows of those of some ids, of its kind, that are here."""
        if isinstance(ids, Strings) or "ids" in self._sections:
            found = np.empty(len(ids), np.uint32)
            return found[views_of([self]).find(IDS, as_keys(ids), found) > 0]
        rows = (ids - np.int64(self.first_id or 0)).view(np.uint64)
        numbers = self.numbers
        if numbers is None:
            rows = rows[rows < self.rows].astype(np.intp)
        else:
            wanted = rows[rows <= numbers[-1]].astype(numbers.dtype)
            rows = numbers.searchsorted(wanted).clip(max=self.rows - 1)
            rows = rows[numbers[rows] == wanted]
        return rows if self.live is None else rows[self.live.has(rows)]

    def chosen(self, ids: Ids | None, test: Filter | None) -> RowSet:
        """Return the live rows with one of ``ids`` (None: any) that pass a test."""
        rows = self.live
        if ids is not None:
            mask = np.zeros(self.rows, bool)
            mask[self.rows_of(ids)] = True
            rows = RowSet.of(mask)
        if test is None:
            return rows or RowSet(255, self.rows)
        passing = self.metadata.passing(test)
        return passing if rows is None else rows & passing

    def document(self, row: int) -> Document:
        id: Id = self.names[row] if self.names else self._numbers_at(np.array([row])).item()
        return Document(id, self.texts[row] if self.texts else None, self.metadata[row])

    def terms(self) -> Strings:
        """Return its terms in order, those of deleted rows included."""
        return self._keys(TERMS)[0]

    def words(self) -> tuple[Strings, Strings | None]:
        """Return its words in order, and the stem of each; without a stemmer, its terms."""
        return self._keys(WORDS) if self.settings.analyzer.stemmer else (self.terms(), None)

    def lexicon(self) -> Lexicon:
        """Return ``words``, ready for prefixes and typos."""

        def read() -> tuple[Lexicon, int]:
            stemmed = self.settings.analyzer.stemmer
            words, stems = native.keys_of(self.view, WORDS if stemmed else TERMS)
            lexicon = Lexicon(words, stems if stemmed else None)
            return lexicon, lexicon.nbytes

        return self._cached("lexicon", read)  # type: ignore[no-any-return]

    def _keys(self, kind: int) -> tuple[Strings, Strings]:
        def read() -> tuple[tuple[Strings, Strings], int]:
            lists = native.keys_of(self.view, kind)
            return lists, sum(each.padded.nbytes + each.offsets.nbytes for each in lists)

        return self._cached(kind, read)  # type: ignore[no-any-return]

    def row(self, row: int) -> NDArray[np.uint32]:
        """Return a row's (term, count) pairs. It reads every posting, so keeps its neighbours'."""
        row_size = 8 * (self.total_length // self.documents + 2)
        window = max(self.cache.room // row_size, 1)
        window = 1 << window.bit_length() - 1  # so that small changes do not move the windows
        first = row - row % window

        def read() -> tuple[Any, int]:
            starts, entries = native.rows_of(self.view, first, min(window, self.rows - first))
            return (starts, entries), starts.nbytes + entries.nbytes

        starts, entries = self._cached((first, window), read)
        return entries[starts[row - first] : starts[row - first + 1]]  # type: ignore[no-any-return]

    def _frames(self, name: str) -> Frames:
        return Frames(self.blob, self._sections.get(name, (0, 0)), self.cache)

    def _strings(self, name: str, decode: Any) -> StoredStrings:
        return StoredStrings(self._frames(name), self.rows, decode, name == "names")


def views_of(segments: Iterable[Segment]) -> Views:
    return Views((segment.view, segment.live) for segment in segments)


def _text_by_field(fields: Iterable[str], stored: bytes) -> dict[str, str]:
    return dict(zip(fields, map(decode, stored.split(BETWEEN_FIELDS)), strict=True))
