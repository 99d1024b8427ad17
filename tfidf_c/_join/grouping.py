"""Groups of similar rows, found without holding all their pairs."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Analyzer
from tfidf_c._base import checks
from tfidf_c._base.display import html_table
from tfidf_c._base.naming import public
from tfidf_c._base.threads import Progress
from tfidf_c._join import engine, inputs
from tfidf_c._join.own import SelfJoin
from tfidf_c._matches import rows_beside, similarity_columns
from tfidf_c._native.join import (
    Join,
    RowNumbers,
    Scope,
    choose_centers,
    flatten_components,
    merge_components,
)
from tfidf_c._weighting import Weighting


@public
@dataclass(frozen=True, eq=False)
class Groups:
    """For each row, ``label``, the row of its group's representative, and its ``score`` against it.

    A representative is its own label and scores 1, unless it is empty: then it scores 0.
    ``resolve`` also gives ``weights`` and ``similarity``, as ``link`` does in ``Matches``.
    """

    label: NDArray[np.int64]
    score: NDArray[np.float64]
    weights: dict[Hashable, float] | None = field(default=None, repr=False)
    similarity: dict[Hashable, NDArray[np.float64]] | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.label)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Groups):
            return NotImplemented
        return np.array_equal(self.label, other.label) and np.array_equal(self.score, other.score)

    @property
    def representatives(self) -> NDArray[np.int64]:
        """One row for each group, in order: the rows to keep when de-duplicating."""
        return np.flatnonzero(self.label == np.arange(len(self)))

    def to_pandas(self, table: Any = None) -> Any:
        """Return a ``pandas.DataFrame`` of each row's ``label``, ``score`` and any similarities.

        Pass the table, column or list to set its rows beside them, in columns prefixed ``row_``.
        """
        import pandas as pd

        frame = pd.DataFrame(self._columns())
        if table is None:
            return frame
        return frame.join(rows_beside(table, "row", np.arange(len(self)), len(self)))

    def _columns(self) -> dict[str, NDArray[Any]]:
        return {"label": self.label, "score": self.score} | similarity_columns(self.similarity)

    def _repr_html_(self) -> str:
        """Show the groups of two or more, each together."""
        shared = np.flatnonzero(np.bincount(self.label)[self.label] > 1)
        rows = shared[np.argsort(self.label[shared], kind="stable")]
        columns = {"row": rows} | {name: each[rows] for name, each in self._columns().items()}
        caption = f"{len(self):,} rows in {len(self.representatives):,} groups"
        return html_table(columns, zip(*columns.values(), strict=True), caption)


def groups(
    items: Any,
    threshold: float,
    *,
    linkage: str = "center",
    analyzer: Analyzer = Analyzer(),
    weighting: Weighting = inputs.DEFAULT_WEIGHTING,
    measure: str = "cosine",
    columns: Any = None,
    keys: Any = None,
    progress: Progress | None = None,
) -> Groups:
    """Put each row in a group with the rows like it. The other arguments are those of ``pairs``.

    With ``linkage="center"``, rows are taken in order. Each joins the representative most like it
    that reaches the threshold, or becomes one. With ``"connected"``, any chain of pairs makes one
    group, which its first row represents; a row may then score below the threshold against it.

    >>> groups(["green tea", "black coffee", "Tea, green"], 0.8).label.tolist()
    [0, 1, 0]
    """
    label = _LINKAGES[checks.one_of("linkage", linkage, _LINKAGES)]
    threshold = inputs.checked(threshold, analyzer, weighting, progress, measure)
    own = SelfJoin(inputs.Comparison(measure, analyzer, weighting, columns, keys), items, threshold)
    rows, labels = own.rows, label(own.plan(), own.reporting(progress))
    found = Groups(np.arange(len(own.sizes), dtype=np.int64), (own.sizes > 0).astype(np.float64))
    moved = np.flatnonzero(labels != engine.every_row(rows)).astype(np.uint32)
    found.label[own.numbers[moved]] = own.numbers[labels[moved]]
    found.score[own.numbers[moved]] = rows.scores(rows, moved, labels[moved], measure)
    return found


def _around_centers(join: Join, progress: Progress | None) -> RowNumbers:
    # A row that has not been placed yet is found, in case it becomes a center. Only
    # the first of equal rows can represent a group: the others reach it, or whatever it reached.
    labels, standings = engine.every_row(join.left), np.zeros(len(join.left), np.uint8)
    scope = Scope("representatives", standings=standings)
    for found in engine.stream(join, scope, labels.copy(), None, progress):
        choose_centers(labels, standings, found)
    return labels


def connected_labels(join: Join, progress: Progress | None) -> RowNumbers:
    labels, distinct = join.chains.heads.copy(), join.chains.distinct()
    for found in engine.stream(join, Scope("unlinked", labels), distinct, None, progress):
        merge_components(labels, found.left(), found.right)
    flatten_components(labels)
    return labels


_LINKAGES = {"center": _around_centers, "connected": connected_labels}
