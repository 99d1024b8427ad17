"""The two ways in which the rest of the package reaches into an index."""

from __future__ import annotations

import dataclasses

from tfidf_c._counts.vocabulary import Vocabulary
from tfidf_c._search.index import Index
from tfidf_c._search.segments.ids import numbered_ids
from tfidf_c._search.segments.merging import merged
from tfidf_c._search.snapshot import Snapshot
from tfidf_c._search.storage import Storage


def snapshot_of(index: Index) -> Snapshot:
    """Return one fixed state, with its vocabulary, counts and pipeline."""
    return index._storage.snapshot()


def shard_of(
    index: Index, *, corpus: Vocabulary | None = None, first_id: int | None = None
) -> Index:
    """Return a copy that scores as a shard of a ``corpus``, or whose ids count from ``first_id``.

    Pickles keep the corpus; files do not.
    """
    snapshot = snapshot_of(index)
    if first_id is not None and snapshot.segments:
        ids = numbered_ids(first_id, snapshot.documents)
        segment = merged(snapshot.segments, lambda _: None, ids)
        snapshot = Snapshot(snapshot.settings, snapshot.cache).with_added(segment, ids)
    return Index._in(Storage(dataclasses.replace(snapshot, corpus=corpus)))
