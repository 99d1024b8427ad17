"""Batches of documents, and which of them are still live."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native.search import Profiles
from tfidf_c._native.segment import RowSet, Segment
from tfidf_c._search import ids as id_lists
from tfidf_c._search.columns import Column, Mask
from tfidf_c._search.ids import Ids, WantedIds
from tfidf_c._search.metadata import METADATA, Condition, Field, conditions
from tfidf_c._search.results import Document

# Profiles serve until the mean length is this share away from theirs. A larger share renews them
# less often, and prunes less sharply.
MEAN_LENGTH_DRIFT = 0.005
# Each part is kept this many times as large as all later ones together. A larger ratio leaves a
# search fewer parts to visit, and rewrites each document more often.
MERGE_RATIO = 4


class Choice(NamedTuple):
    """The documents that have one of the ids, if those are given, and meet every condition."""

    ids: WantedIds | None
    conditions: list[Condition]


def checked_choice(ids: Any, where: Any) -> Choice:
    return Choice(
        None if ids is None else WantedIds(ids), [] if where is None else conditions(where)
    )


@dataclass(eq=False)
class Batch:
    """A segment and what is stored with its documents. Only its caches ever change."""

    segment: Segment
    ids: Ids
    texts: Column | None
    metadata: Column | None
    stamps: Iterator[int] = field(default_factory=lambda: count(1))
    _fields: dict[str, Field] = field(default_factory=dict)
    _profiles: Profiles | None = None

    def document(self, row: int) -> Document:
        text = self.texts.by_row[row] if self.texts else None
        metadata = self.metadata.by_row[row].copy() if self.metadata else {}
        return Document(self.ids.by_row[row], text, metadata)

    def profiles(self, mean_length: float) -> Profiles:
        """Return profiles for a weighting without a norm."""
        known = self._profiles
        if known is None or abs(known.mean_length - mean_length) > MEAN_LENGTH_DRIFT * mean_length:
            known = self._profiles = Profiles(self.segment, mean_length)
        return known

    def passing(self, condition: Condition) -> NDArray[np.bool_]:
        if self.metadata is None:
            return np.zeros(len(self.ids), bool)
        if condition.field not in self._fields:
            self._fields[condition.field] = Field(condition.field, self.metadata.tolist())
        return self._fields[condition.field].passing(condition)


@dataclass(frozen=True, eq=False)
class Part:
    """A batch as one state of the index sees it. The counts are of its live documents."""

    batch: Batch
    live: RowSet | None  # None: all
    documents: int
    total_length: int
    stamp: int = 0  # tells ``live`` from the batch's other sets of live rows

    @classmethod
    def whole(cls, batch: Batch) -> Part:
        return cls(batch, None, len(batch.ids), int(batch.segment.sizes[:, 0].sum(dtype=np.uint64)))

    @property
    def mask(self) -> Mask:
        return None if self.live is None else self.live.mask

    @property
    def deleted(self) -> int:
        return self.batch.segment.documents - self.documents

    @property
    def size(self) -> int:
        """About the work of rewriting it."""
        return self.documents + self.total_length

    def rows_of(self, ids: Ids) -> NDArray[Any]:
        """Return the live rows of those of some ids that are here."""
        rows = self.batch.ids.rows_of(ids)
        return rows if self.live is None else rows[self.live.mask[rows]]

    def chosen(self, choice: Choice) -> NDArray[np.bool_]:
        """Return a new mask of the live rows that are chosen."""
        if choice.ids is None:
            mask = np.ones(self.documents, bool) if self.live is None else self.live.mask.copy()
        else:
            mask = np.zeros(len(self.batch.ids), bool)
            mask[self.rows_of(choice.ids.of_kind(self.batch.ids.kind))] = True
        for condition in choice.conditions:
            mask &= self.batch.passing(condition)
        return mask

    def without(self, rows: NDArray[Any]) -> Part:
        """Return the part less some distinct live rows."""
        if not len(rows):
            return self
        mask = self.chosen(Choice(None, []))
        mask[rows] = False
        length = int(self.batch.segment.sizes[rows, 0].sum(dtype=np.uint64))
        left = self.documents - len(rows), self.total_length - length
        return Part(self.batch, RowSet(mask), *left, next(self.batch.stamps))


def merged_segment(parts: Sequence[Part]) -> Segment:
    """Return one segment of the parts' live documents."""
    if len(parts) == 1 and parts[0].live is None:
        return parts[0].batch.segment
    return Segment.merged([(part.batch.segment, part.live) for part in parts])


def merged(parts: Sequence[Part]) -> Batch:
    """Return one batch of the parts' live documents."""
    if len(parts) == 1 and parts[0].live is None:
        return parts[0].batch
    ids = id_lists.joined([(part.batch.ids, part.mask) for part in parts])
    stored = [(part.batch.texts, part.mask) for part in parts if part.batch.texts]
    metadata = None
    if any(part.batch.metadata for part in parts):
        records = [
            (part.batch.metadata or Column([{}] * len(part.batch.ids), METADATA), part.mask)
            for part in parts
        ]
        metadata = Column.joined(records, METADATA)
    return Batch(merged_segment(parts), ids, Column.joined(stored) if stored else None, metadata)


def tidied(parts: Sequence[Part]) -> tuple[Part, ...]:
    """Drop empty parts, merge those that have piled up, and rewrite the mostly deleted."""
    groups: list[list[Part]] = []  # the newest first; each becomes one part
    later = 0
    for part in reversed(parts):
        if not part.documents:
            continue
        if groups and part.size <= MERGE_RATIO * later:
            groups = [[part, *(each for group in reversed(groups) for each in group)]]
        else:
            groups.append([part])
        later += part.size
    return tuple(
        first
        if not rest and first.deleted <= first.documents
        else Part.whole(merged([first, *rest]))
        for first, *rest in reversed(groups)
    )
