"""From documents to segments, in bounded memory.

Each thread turns a stretch of the documents into a run: a small segment in memory. When the runs
add up to the largest segment, or the documents end, they are merged into one. A lone small run
needs no merge.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from tfidf_c._analysis import Analyzer, Pipeline
from tfidf_c._base import threads
from tfidf_c._base.text_input import Chunk
from tfidf_c._base.threads import Progress
from tfidf_c._native.counter import KEEP_STEMS, LIST, LIST_POSITIONS, Counter
from tfidf_c._native.segment import occurrences_in
from tfidf_c._native.sources import Scratch
from tfidf_c._search.segments.ids import Ids
from tfidf_c._search.segments.merging import LARGEST_SEGMENT, Place, merged
from tfidf_c._search.segments.reading import Additions, NewDocuments
from tfidf_c._search.segments.segment import BETWEEN_FIELDS, Segment
from tfidf_c._search.segments.writing import SegmentWriter
from tfidf_c._search.settings import IndexSettings
from tfidf_c._search.store.cache import Cache
from tfidf_c._search.store.frames import BETWEEN_ITEMS

# In characters. Larger tasks leave less to merge, and hold more in memory.
SMALLEST_TASK = 1_000_000
LARGEST_TASK = 6_000_000
_TASKS_FOR_THREAD = 2  # of a small input, so that threads end together
_RUN_OCCURRENCES = 2**21  # past this, a task starts another run
# A run within these is small. None of its terms has skips, whose bounds only a merge makes tight.
_SMALL_ROWS, _SMALL_BYTES = 256, 2**16

Run = Segment | SegmentWriter  # a small one is left unfinished


class Builder:
    def __init__(
        self,
        additions: Additions,
        settings: IndexSettings,
        pipeline: Pipeline,
        cache: Cache,
        progress: Progress | None,
    ) -> None:
        self._additions, self._settings, self._pipeline = additions, settings, pipeline
        self._cache, self._progress = cache, progress
        self._counters = threads.PerThread(lambda: Counter(pipeline.rules))
        self._options = LIST_POSITIONS if settings.positions else LIST
        self._options |= KEEP_STEMS if settings.analyzer.stemmer else 0
        self._runs: list[Run] = []
        self._held = self._done = self._read = 0  # bytes of runs, documents and characters

    def read_on(self) -> int:
        """Read the next segment's documents, and return how many they are: 0 at the end."""
        self._runs, self._held, before = [], 0, self._done
        threads.run(self._runs_of, self._tasks(), self._take)
        return self._done - before

    def segment(self, ids: Ids, place: Place) -> Segment:
        """Return the segment of the documents that were read last."""
        runs, self._runs = self._runs, []
        out, size = runs[0], runs[0].size + self._additions.held
        metadata = self._additions.take_metadata(self._cache)
        if isinstance(out, Segment) or len(runs) > 1 or place(size):
            whole = [run if isinstance(run, Segment) else run.finish() for run in runs]
            return merged(whole, place, ids, metadata)
        out.ids(ids)
        if metadata:
            with out.metadata() as writer:
                writer.copy(metadata, None, alone=True)
        return out.finish()

    def _tasks(self) -> Iterator[list[NewDocuments]]:
        task: list[NewDocuments] = []
        size, wanted = 0, _TASKS_FOR_THREAD * threads.get_threads()
        for documents in self._additions.documents:
            task.append(documents)
            more = documents.chunk.size
            size, self._read = size + more, self._read + more
            expected = more * (self._additions.total or 0) // documents.count or 2 * self._read
            if size >= min(max(expected // wanted, SMALLEST_TASK), LARGEST_TASK):
                yield task
                task, size = [], 0
            if self._held + self._additions.held >= LARGEST_SEGMENT:
                break
        if task:
            yield task

    def _take(self, runs: list[Run]) -> None:
        while runs:  # emptied, or the pool would hold them too
            self._runs.append(run := runs.pop(0))
            self._held += run.size
            self._done += run.rows
        if self._progress:
            self._progress(self._done, self._additions.total)

    def _runs_of(self, task: list[NewDocuments]) -> list[Run]:
        counter, runs = self._counters.get(), []
        while task:
            counter.start(self._options)
            fed: list[NewDocuments] = []
            while task and (not fed or occurrences_in(counter) < _RUN_OCCURRENCES):
                fed.append(task.pop(0))
                self._pipeline.feed(counter, fed[-1].chunk)
            runs.append(self._run_of(counter, fed))
        return runs

    def _run_of(self, counter: Counter, fed: list[NewDocuments]) -> Run:
        settings = self._settings
        out = SegmentWriter(settings, self._cache)
        out.sizes(out.postings("terms", counter))
        if settings.analyzer.stemmer:
            out.words(*counter.stems())
        if settings.store_text:
            with out.frames("texts") as frames:
                for each in fed:
                    frames.add_strings(_joined(each.texts, len(settings.weights)))
        return out if out.rows <= _SMALL_ROWS and out.size <= _SMALL_BYTES else out.finish()


def _joined(texts: Chunk, fields: int) -> Any:
    """Return the texts as they are stored: one string for each document."""
    joined = Analyzer().pipeline.utf8(texts, Scratch())
    if fields == 1:
        return joined
    data = np.frombuffer(joined, np.uint8).copy()
    gaps = np.flatnonzero(data == BETWEEN_ITEMS[0])
    data[gaps] = BETWEEN_FIELDS[0]
    data[gaps[fields - 1 :: fields]] = BETWEEN_ITEMS[0]
    return data
