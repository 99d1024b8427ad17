"""Many texts in chunks that each have one tagger, and which threads may work on them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, TypeVar

from tfidf_c._analysis import Analyzer
from tfidf_c._base import text_input, threads
from tfidf_c._extract.tagger import Tagger

Result = TypeVar("Result")

# Characters. Only the caller's thread notices Ctrl-C, so any longer text is left to it.
HUGE = 1_000_000


class Batch:
    def __init__(
        self, texts: list[str], tagger_of: Callable[[str], Tagger], *analyzers: Analyzer | None
    ) -> None:
        rows: dict[Tagger, list[int]] = defaultdict(list)
        huge: list[int] = []
        for row, text in enumerate(texts):
            (huge if len(text) > HUGE else rows[tagger_of(text)]).append(row)
        self.rows: list[int] = [*chain(*rows.values()), *huge]  # as the chunks hold them
        self.chunks: list[tuple[Tagger, list[str]]] = [
            (tagger, chunk.rows)
            for tagger, own in rows.items()
            for chunk in text_input.chunks([texts[row] for row in own])
        ]
        # Users' tokenizers run on the caller's thread alone.
        has_function = any(it and callable(it.tokens) for it in analyzers)
        self._pooled = 0 if has_function else len(self.chunks)
        self.chunks += [(tagger_of(texts[row]), [texts[row]]) for row in huge]

    def run(
        self,
        work: Callable[[Any], Result],
        tasks: Sequence[Any],
        finished: Callable[[Result], object] | None = None,
    ) -> list[Result]:
        """Do a task for each chunk, as ``threads.run`` does."""
        groups = [tasks[: self._pooled], *([task] for task in tasks[self._pooled :])]
        return [result for group in groups for result in threads.run(work, group, finished)]
