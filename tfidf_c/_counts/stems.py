"""The stem that each word was given. Another version of the stemmer may give it another."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Pipeline
from tfidf_c._analysis.stems import lookup_in
from tfidf_c._base.lazy import cached_property
from tfidf_c._native.strings import Strings, Table
from tfidf_c._native.text import SEPARATOR

Pairs = tuple[Strings, Strings]  # words, and the stem of each


@dataclass(frozen=True)
class Stems:
    """Lists of pairs, united and pruned only when they are read, which many fits never are."""

    lists: tuple[Pairs, ...] = ()
    stays: Callable[[Strings], NDArray[np.bool_]] | None = None  # asked about the stems
    local: bool = False  # whether this process gave them all, and so would give them again

    @classmethod
    def of(cls, words: Strings, stems: Strings) -> Stems:
        return cls(((words, stems),)) if len(words) else cls()

    def __reduce__(self) -> tuple[Any, ...]:
        return Stems.of, self.pairs

    @cached_property
    def pairs(self) -> Pairs:
        """The distinct words in code-point order, each with its first stem."""
        words, stems = (Strings.joined([pairs[side] for pairs in self.lists]) for side in (0, 1))
        order = words.order()
        ids = Table().add(words)[order]
        order = order[np.diff(ids, prepend=-1) != 0]
        if self.stays:
            order = order[self.stays(stems.take(order))]
        return words.take(order), stems.take(order)

    def united(self) -> Stems:
        """Return the same stems, in no more memory than they need."""
        return Stems((self.pairs,), local=self.local) if self.lists else self

    def merged(self, later: Stems) -> Stems:
        first, second = (each.united() if each.stays else each for each in (self, later))
        return Stems(first.lists + second.lists, local=first.local and second.local)

    def applied_to(self, pipeline: Pipeline) -> Pipeline:
        """Return the pipeline in which these stems win over the installed stemmer's."""
        if self.local or not self.lists or pipeline.rules.stem is None:
            return pipeline
        words, stems = map(_separated, self.pairs)
        if pipeline.rules.stem(words) == stems:  # which spares every later call the lookups
            return pipeline
        return pipeline.with_stems(lookup_in(*self.pairs))


def _separated(strings: Strings) -> bytes:
    return np.insert(strings.data, strings.offsets[1:-1].view(np.int64), SEPARATOR[0]).tobytes()
