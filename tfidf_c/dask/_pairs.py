"""Similar pairs: the join over every pair of partitions."""

from __future__ import annotations

from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np

from tfidf_c._analysis import Analyzer
from tfidf_c._base import text_input
from tfidf_c._join import inputs
from tfidf_c._join.blocks import block_pairs
from tfidf_c._matches import Matches
from tfidf_c._vectorize import Vectorizer
from tfidf_c._vectorize.fitting import Settings
from tfidf_c._vectorize.model import Model
from tfidf_c._weighting import TfIdf, Weighting
from tfidf_c.dask._inputs import partitions, read
from tfidf_c.dask._order import best_first
from tfidf_c.dask._stages import Call, Stage, unique_name
from tfidf_c.dask._vectorize import counted, merged

if TYPE_CHECKING:
    from dask.dataframe import DataFrame
    from scipy.sparse import csr_matrix

MOST_PARTITIONS = 2000  # two million tasks, which is about all that a scheduler holds

Block = tuple["csr_matrix", list[Any] | None]  # a partition's weights, and its keys


def pairs(
    texts: Any,
    threshold: float,
    *,
    analyzer: Analyzer = Analyzer(),
    weighting: Weighting = TfIdf(),
    keys: Any = None,
) -> DataFrame:
    """Find what ``tfidf_c.pairs`` does, as a lazy DataFrame of ``left``, ``right`` and ``score``.

    Rows are numbered through all partitions. ``keys`` is partitioned like the texts. Every pair
    of partitions is a task, so prefer a few large ones.

    >>> import dask.bag
    >>> texts = dask.bag.from_sequence(["green tea", "black coffee", "Tea, green"], npartitions=3)
    >>> pairs(texts, 0.8).compute()
       left  right  score
    0     0      2    1.0
    """
    from dask.dataframe import from_graph

    threshold = inputs.checked(threshold, analyzer, weighting, None)
    settings = Stage.shared("settings", Vectorizer(analyzer, weighting)._settings())
    parts, key_parts = partitions(texts, keys=keys)
    if len(parts) > MOST_PARTITIONS:
        raise ValueError(
            f"pairs takes at most {MOST_PARTITIONS:,} partitions, since each two are a task, and "
            f"texts has {len(parts):,}: repartition it"
        )
    seen = read("count", counted, parts, settings).reduce("merge", merged)
    model = settings.map("model", Settings.unpruned_model, seen)
    blocks = read("transform", _block, parts, key_parts, model)
    heights = blocks.map("height", _height)
    starts = Stage.of_calls("starts", [(_starts, heights.keys)], heights)

    count, join = len(blocks), partial(_joined, threshold)
    calls: list[Call] = []
    for at, left in enumerate(blocks.keys):
        calls += [(join, [left]), *((join, [left, right]) for right in blocks.keys[at + 1 :])]
    found = Stage.of_calls("join", calls, blocks)
    ends = accumulate(range(count, 0, -1))
    by_left = [
        (partial(_table, at), [*starts.keys, *found.keys[end - (count - at) : end]])
        for at, end in enumerate(ends)
    ]
    tables = Stage.of_calls("order", by_left, found, starts, wrap=False)
    none = np.empty(0, np.int64)
    meta = Matches(none, none, np.empty(0), (0, 0)).to_pandas()
    divisions = (None,) * (count + 1)
    frame: DataFrame = from_graph(tables.graph, meta, divisions, tables.keys, unique_name("pairs"))
    return frame


def _block(texts: Any, keys: Any, model: Model) -> Block:
    return model.transform(texts), None if keys is None else list(text_input.rows_of(keys))


def _height(block: Block) -> int:
    return int(block[0].shape[0])


def _starts(*heights: int) -> list[int]:
    return [0, *accumulate(heights)]


def _joined(
    threshold: float, left: Block, right: Block | tuple[None, None] = (None, None)
) -> Matches:
    return block_pairs(left[0], right[0], threshold, left[1], right[1])


def _table(number: int, starts: list[int], *found: Matches) -> Any:
    """Order the pairs of one block with itself and each later one, under their global rows."""
    left = np.concatenate([each.left for each in found]) + starts[number]
    right = np.concatenate([each.right + starts[at] for at, each in enumerate(found, number)])
    score = np.concatenate([each.score for each in found])
    order = best_first(left, score)  # ties stay in order of right
    return Matches(left[order], right[order], score[order], (starts[-1], starts[-1])).to_pandas()
