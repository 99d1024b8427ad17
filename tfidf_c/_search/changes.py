"""A change to an index that is under way, and which only its own thread sees."""

from __future__ import annotations

from itertools import chain
from typing import Any

from tfidf_c._base.threads import Progress
from tfidf_c._search.results import Id
from tfidf_c._search.segments.building import Builder
from tfidf_c._search.segments.ids import given_twice, numbered_ids
from tfidf_c._search.segments.merging import tidied
from tfidf_c._search.segments.reading import Additions
from tfidf_c._search.segments.segment import Segment
from tfidf_c._search.snapshot import Snapshot
from tfidf_c._search.store.blobs import Appender

_IN_MEMORY = 2**22  # bytes: a smaller segment waits there, since it may be merged before the commit
_UNTIDY_SEGMENTS = 16  # that a transaction may add before it merges any


class Change:
    """``out`` is the end of the index's file, if it has one in this format."""

    def __init__(self, snapshot: Snapshot, out: Appender | None = None) -> None:
        self.snapshot, self.out = snapshot, out
        self.purge = False  # whether the commit is to leave no trace of deleted documents
        self._tidy_segments = len(snapshot.segments)

    def place(self, size: int) -> Appender | None:
        return self.out if size > _IN_MEMORY else None

    def add(self, texts: Any, ids: Any, metadata: Any, progress: Progress | None) -> list[Id]:
        settings, pipeline = self.snapshot.settings, self.snapshot.pipeline
        additions = Additions(texts, ids, metadata, settings, pipeline)
        builder = Builder(additions, settings, pipeline, self.snapshot.cache, progress)
        added: list[Any] = []
        built: list[Segment] = []
        while count := builder.read_on():
            first, given = self.snapshot.next_id, additions.take_ids()
            new = numbered_ids(first, count) if given is None else given
            self.snapshot.check_kind(new)
            for earlier in built if given is not None else ():
                for row in earlier.rows_of(new).tolist():
                    raise given_twice(earlier.document(row).id)
            built.append(builder.segment(new, self.place))
            self.snapshot = self.snapshot.with_added(built[-1], new)
            added.append(range(first, first + count) if given is None else given)
        if len(self.snapshot.segments) > self._tidy_segments + _UNTIDY_SEGMENTS:
            self.tidy()
        del builder  # its memory can serve the list
        lists = (each if isinstance(each, range) else each.tolist() for each in added)
        return list(chain.from_iterable(lists))

    def delete(self, ids: Any, where: Any) -> int:
        before = self.snapshot
        self.snapshot = before.without(ids, where)
        return before.documents - self.snapshot.documents

    def tidy(self) -> None:
        self.snapshot = self.snapshot.with_segments(tidied(self.snapshot.segments, self.place))
        self._tidy_segments = len(self.snapshot.segments)
