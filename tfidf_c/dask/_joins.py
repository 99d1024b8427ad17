"""Similar pairs and groups: the join over every two partitions."""

from __future__ import annotations

from functools import partial
from itertools import accumulate, combinations
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Analyzer
from tfidf_c._base import text_input
from tfidf_c._join import inputs
from tfidf_c._join.blocks import block_labels, block_pairs, connected
from tfidf_c._vectorize import Vectorizer
from tfidf_c._vectorize.fitting import Settings
from tfidf_c._vectorize.model import Model
from tfidf_c._weighting import Weighting
from tfidf_c.dask._inputs import SHUFFLED, Partitions, partitions
from tfidf_c.dask._order import best_first
from tfidf_c.dask._pinning import pinned_rows
from tfidf_c.dask._stages import Call, Stage, unique_name
from tfidf_c.dask._vectorize import counted, merged

if TYPE_CHECKING:
    import dask.dataframe
    import pandas as pd
    from scipy.sparse import csr_matrix

MOST_PARTITIONS = 2000  # two million tasks, which is about all that a scheduler holds


class Block(NamedTuple):
    """A partition, weighted."""

    weights: csr_matrix
    keys: list[Any] | None
    ids: pd.Series  # the user's, or else the rows' numbers
    rows: NDArray[np.int64]  # numbered through all partitions


def pairs(
    texts: Any,
    threshold: float,
    *,
    ids: Any = None,
    measure: str = "cosine",
    analyzer: Analyzer = Analyzer(),
    weighting: Weighting = inputs.DEFAULT_WEIGHTING,
    keys: Any = None,
) -> dask.dataframe.DataFrame:
    """Find what ``tfidf_c.pairs`` does, as a lazy DataFrame of ``left``, ``right`` and ``score``.

    ``ids`` and ``keys`` are partitioned like the texts. Without ids, rows are numbered through all
    partitions. Every two partitions are a task, so prefer a few large ones.

    >>> import dask.bag
    >>> texts = dask.bag.from_sequence(["green tea", "black coffee", "Tea, green"], npartitions=3)
    >>> pairs(texts, 0.8, ids=dask.bag.from_sequence("abc", npartitions=3)).compute()
      left right  score
    0    a     c    1.0
    """
    threshold = inputs.checked(threshold, analyzer, weighting, None, measure)
    weighting = inputs.weighting_for(measure, weighting)
    blocks = _blocks(_checked_partitions(texts, ids, keys), ids, analyzer, weighting)
    count, join = len(blocks), partial(_pairs_between, threshold, measure)
    calls: list[Call] = []
    for at, left in enumerate(blocks.keys):
        calls += [(join, [left]), *((join, [left, right]) for right in blocks.keys[at + 1 :])]
    found = Stage.of_calls("join", calls, blocks)
    ends = enumerate(accumulate(range(count, 0, -1)))
    by_left = [(_ordered, found.keys[end - (count - at) : end]) for at, end in ends]
    tables = Stage.of_calls("order", by_left, found, wrap=False)
    return _frame(tables, left=_id_type(ids), right=_id_type(ids), score=float)


def groups(
    texts: Any,
    threshold: float,
    *,
    ids: Any = None,
    measure: str = "cosine",
    analyzer: Analyzer = Analyzer(),
    weighting: Weighting = inputs.DEFAULT_WEIGHTING,
    keys: Any = None,
) -> dask.dataframe.DataFrame:
    """Group the texts that any chain of pairs connects. The arguments are those of ``pairs``.

    The lazy DataFrame has a row for each text: its ``id``, and as ``label`` the id of its group's
    first row. The groups are those of ``tfidf_c.groups`` with ``linkage="connected"``.

    >>> import dask.bag
    >>> texts = dask.bag.from_sequence(["green tea", "black coffee", "Tea, green"], npartitions=3)
    >>> groups(texts, 0.8).label.compute().tolist()
    [0, 1, 0]
    """
    threshold = inputs.checked(threshold, analyzer, weighting, None, measure)
    weighting = inputs.weighting_for(measure, weighting)
    source = _checked_partitions(texts, ids, keys)
    if source.shuffled:  # links name rows by number, so a row must not move
        source = pinned_rows(source)
    blocks = _blocks(source, ids, analyzer, weighting)
    link = partial(_links_within, threshold, measure)
    calls = ((link, some) for some in combinations(blocks.keys, min(len(blocks), 2)))
    links = Stage.of_calls("link", calls, blocks).reduce("connect", _connected)
    tables = blocks.map("label", _labelled, links, wrap=False)
    return _frame(tables, id=_id_type(ids), label=_id_type(ids))


def _checked_partitions(texts: Any, ids: Any, keys: Any) -> Partitions:
    source = partitions(texts, keys=keys, ids=ids)
    if source.shuffled and ids is None:
        raise ValueError(SHUFFLED)
    if len(source.stage) > MOST_PARTITIONS:
        raise ValueError(
            f"a join takes at most {MOST_PARTITIONS:,} partitions, since each two are a task, and "
            f"texts has {len(source.stage):,}: repartition it"
        )
    return source


def _id_type(ids: Any) -> Any:
    if ids is None:
        return np.int64
    dtype = getattr(ids, "dtype", object)
    return object if dtype == "category" else dtype  # each partition may have its own categories


def _blocks(source: Partitions, ids: Any, analyzer: Analyzer, weighting: Weighting) -> Stage:
    settings = Stage.shared("settings", Vectorizer(analyzer, weighting)._settings())
    counts = source.read("count", _counted, settings)
    model = settings.map("model", Settings.unpruned_model, counts.reduce("merge", merged))
    heights = counts.map("height", attrgetter("documents"))
    starts = Stage.of_calls("starts", [(_starts, heights.keys)], heights)
    own_starts = Stage.of_calls(
        "start", ((itemgetter(at), starts.keys) for at in range(len(heights))), starts
    )
    return source.read("transform", partial(_block, _id_type(ids)), model, own_starts)


def _frame(tables: Stage, **types: Any) -> dask.dataframe.DataFrame:
    import pandas as pd
    from dask.dataframe import from_graph

    meta = pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in types.items()})
    graph, divisions = tables.optimised().graph, (None,) * (len(tables) + 1)
    return from_graph(graph, meta, divisions, tables.keys, unique_name("table"))  # type: ignore[no-any-return]


def _counted(texts: Any, keys: Any, ids: Any, settings: Settings) -> Any:
    return counted(texts, settings)


def _starts(*heights: int) -> list[int]:
    return [0, *accumulate(heights)]


def _block(id_type: Any, texts: Any, keys: Any, ids: Any, model: Model, start: int) -> Block:
    import pandas as pd

    rows = np.arange(start, start + len(texts))
    ids = pd.Series(rows if ids is None else ids, dtype=id_type).reset_index(drop=True)
    keys = None if keys is None else list(text_input.rows_of(keys))
    return Block(model.transform(texts), keys, ids, rows)


def _pairs_between(
    threshold: float, measure: str, left: Block, right: Block | None = None
) -> pd.DataFrame:
    """Return the pairs of two blocks, or within one, with the left row's number as the index."""
    import pandas as pd

    if right is None:
        right, found = left, block_pairs(left.weights, None, threshold, left.keys, None, measure)
    else:
        found = block_pairs(left.weights, right.weights, threshold, left.keys, right.keys, measure)
    sides = {"left": left.ids.take(found.left), "right": right.ids.take(found.right)}
    columns = {name: ids.set_axis(found.left) for name, ids in sides.items()}
    return pd.DataFrame(columns).assign(score=found.score)


def _ordered(*found: pd.DataFrame) -> pd.DataFrame:
    """Order the pairs of one block with itself and each later one. Ties stay in order of right."""
    import pandas as pd

    table = pd.concat(found)
    order = best_first(table.index.to_numpy(), table["score"].to_numpy())
    return table.take(order).reset_index(drop=True)


class Links(NamedTuple):
    """The rows that are not first in their groups, in order, with the first one's number and id."""

    rows: NDArray[np.int64]
    firsts: NDArray[np.int64]
    labels: pd.Series


def _links_within(threshold: float, measure: str, *blocks: Block) -> Links:
    """Group two blocks as one. That repeats some work, but never lists a large group's pairs."""
    import pandas as pd
    from scipy.sparse import vstack

    keys = None if blocks[0].keys is None else [key for each in blocks for key in each.keys or ()]
    weights = vstack([each.weights for each in blocks], "csr")
    firsts = block_labels(weights, threshold, keys, measure)
    rows = np.concatenate([each.rows for each in blocks])
    later = np.flatnonzero(firsts != np.arange(len(rows)))
    ids = pd.concat([each.ids for each in blocks])
    return Links(rows[later], rows[firsts[later]], ids.take(firsts[later]))


def _connected(*found: Links) -> Links:
    import pandas as pd

    ends = np.concatenate([each.firsts for each in found] + [each.rows for each in found])
    rows, seen_at, places = np.unique(ends, return_index=True, return_inverse=True)
    firsts = connected(len(rows), *places.reshape(2, -1))
    later = np.flatnonzero(firsts != np.arange(len(rows)))
    # A group's first row is later than no other, so it was seen among the firsts.
    labels = pd.concat([each.labels for each in found]).take(seen_at[firsts[later]])
    return Links(rows[later], rows[firsts[later]], labels)


def _labelled(block: Block, links: Links) -> pd.DataFrame:
    import pandas as pd

    start = block.rows[0] if len(block.rows) else 0
    low, high = links.rows.searchsorted([start, start + len(block.rows)])
    places = np.arange(len(block.rows))
    places[links.rows[low:high] - start] = np.arange(high - low) + len(places)
    labels = pd.concat([block.ids, links.labels.iloc[low:high]]).take(places)
    return pd.DataFrame({"id": block.ids, "label": labels.reset_index(drop=True)})
