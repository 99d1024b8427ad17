"""What the workers do to make an ``Index`` of each partition a shard of one corpus."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from copy import copy
from functools import partial
from itertools import accumulate, chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from tfidf_c._base import text_input
from tfidf_c._counts.vocabulary import Vocabulary
from tfidf_c._search import Index, shard_of, snapshot_of
from tfidf_c._search.results import Id
from tfidf_c._search.segments.ids import new_ids
from tfidf_c._vectorize.model import Model
from tfidf_c.dask._stages import Stage
from tfidf_c.dask._vectorize import merged

# Ids that one task checks for repeats. More means fewer tasks, each with more in memory.
IDS_PER_CHECK = 2_000_000


class ShardSize(NamedTuple):
    """All that the client learns of a shard."""

    documents: int
    total_length: int
    postings: int


Summary = ShardSize  # as the pickles of 0.1 name it


def built(texts: Any, ids: Any, metadata: Any, blank: Index) -> Index:
    if hasattr(metadata, "columns"):
        metadata = [
            {name: value for name, value in row.items() if not text_input.is_missing(value)}
            for row in metadata.to_dict("records")
        ]
    shard = copy(blank)
    shard.add(texts, ids, metadata)
    return shard


def size_of(shard: Index) -> ShardSize:
    own = _vocabulary_of(shard)
    return ShardSize(own.documents, own.total_length, int(own.df.sum()))


def numbered(shards: Stage, sizes: Sequence[ShardSize]) -> Stage:
    """Number the documents through all the shards."""
    firsts = accumulate((size.documents for size in sizes[:-1]), initial=0)
    return shards.map_with("number", _numbered, firsts)


def check_ids(shards: Stage, documents: int) -> None:
    """Refuse the ids that one index would: a repeat, or a mixture of str and int."""
    new_ids(list(chain.from_iterable(shards.map("id", _one_id).compute())))
    count = documents // IDS_PER_CHECK + 1
    split = shards.map("buckets", partial(_ids_by_hash, count))
    buckets = [(itemgetter(number), [key]) for number in range(count) for key in split.keys]
    taken = Stage.of_calls("bucket", buckets, split)
    checks = (
        (_check_distinct, taken.keys[at : at + len(shards)])
        for at in range(0, len(taken), len(shards))
    )
    Stage.of_calls("check", checks, taken).compute()


def scored(shards: Stage, blank: Index) -> Stage:
    """Give each shard the statistics of them all."""
    corpus = shards.map("statistics", _vocabulary_of).reduce("merge", merged)
    return shards.map("shard", _scored, corpus.map("model", partial(_model, blank=blank)))


def scored_here(shards: list[Index]) -> Stage:
    """Do the same for shards that are in this process, without Dask, which may be the caller."""
    corpus = merged(*map(_vocabulary_of, shards))
    return Stage.shared("shard", *(shard_of(shard, corpus=corpus) for shard in shards))


def _vocabulary_of(shard: Index) -> Vocabulary:
    return snapshot_of(shard).vocabulary()


def _numbered(first: int, shard: Index) -> Index:
    return shard_of(shard, first_id=first)


def _one_id(shard: Index) -> list[Id]:
    return shard.ids()[:1]


def _ids_by_hash(count: int, shard: Index) -> list[list[Id]]:
    if count == 1:
        return [shard.ids()]
    buckets: list[list[Id]] = [[] for _ in range(count)]
    for id in shard.ids():
        buckets[zlib.crc32(ascii(id).encode()) % count].append(id)  # hash() differs by process
    return buckets


def _check_distinct(*buckets: list[Id]) -> None:
    new_ids(list(chain.from_iterable(buckets)))


def _model(corpus: Vocabulary, blank: Index) -> Model:
    """Dask takes a model to be small, so it brings this to the shards and not them to it."""
    return Model(blank.analyzer, blank.weighting, np.dtype(float), corpus)


def _scored(shard: Index, model: Model) -> Index:
    return shard_of(shard, corpus=model.vocabulary)
