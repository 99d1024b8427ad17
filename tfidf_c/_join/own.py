"""A join of some items with themselves, which may leave out rows and reorder the rest."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from tfidf_c._base.threads import Progress
from tfidf_c._join import engine, inputs, screening
from tfidf_c._join.sets import term_sets
from tfidf_c._matches import Matches
from tfidf_c._native.join import Components, Join, Nearest, RowNumbers, Scope, Scores


class SelfJoin:
    """``rows`` are the items that ``numbers`` lists. Rows that may pair keep their order."""

    def __init__(self, comparison: inputs.Comparison, items: Any, threshold: float) -> None:
        self._measure, self._threshold = comparison.measure, threshold
        self._components: Components | None = None
        screen, columns, keys = None, comparison.columns, comparison.keys
        plain = columns is None and keys is None and not inputs.is_matrix(items)
        if not plain or self._measure != "jaccard" or threshold < screening.LEAST_THRESHOLD:
            (self.rows,) = comparison.vectors(items=items)
        else:
            held = (pipeline := comparison.analyzer.pipeline).held(items)
            if screen := screening.screen_of(pipeline, held, threshold):
                linked = screening.linked_sets(pipeline, held, screen)
                self.numbers, self.rows, self._components = linked
            else:
                self.rows = term_sets(pipeline, screening.chunks_of(held))
        if not screen:
            self.numbers = np.arange(len(self.rows))
        self.sizes = screen.sizes if screen else self.rows.squares  # by item: 0 if it is empty

    def plan(self, *, rising: bool = True, equal_only: bool = True) -> Join:
        options = {"rising": rising, "equal_only": equal_only or bool(self._components)}
        rows = self.rows
        return engine.plan(rows, rows, self._threshold, self._measure, self._components, **options)

    def reporting(self, progress: Progress | None) -> Progress | None:
        """Return a function that tells ``progress`` of the items, when it is told of the rows."""
        items, rows = len(self.sizes), len(self.rows)
        if progress and items and not rows:
            progress(items, items)
        return progress and (lambda done, _: progress(done * items // rows, items))

    def in_order(self) -> RowNumbers:
        """Return the rows in the items' order."""
        return np.argsort(self.numbers, kind="stable").astype(np.uint32)

    def later(self, join: Join, progress: Progress | None) -> Iterator[Nearest]:
        """Yield each row's pairs with later ones, in the items' order."""
        return engine.stream(join, Scope("later"), self.in_order(), None, self.reporting(progress))

    def matches(self, lefts: RowNumbers, rights: RowNumbers, scores: Scores) -> Matches:
        shape = (len(self.sizes),) * 2
        return Matches(self.numbers[lefts], self.numbers[rights], scores, shape, same_rows=True)
