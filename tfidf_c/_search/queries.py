"""Running queries against a snapshot: one text, many texts, or a stored document."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Analyzer, Pipeline
from tfidf_c._base import text_input, threads
from tfidf_c._base.text_input import Chunk, Texts
from tfidf_c._base.threads import Progress
from tfidf_c._matches import Matches
from tfidf_c._native.counter import KEEP_ROWS
from tfidf_c._native.planner import RANKING, REQUIRE_ALL
from tfidf_c._native.search import CountedQuery, Hit, Request, Searcher
from tfidf_c._native.strings import Strings
from tfidf_c._search.hits import Found, Gathering, found_by, found_in
from tfidf_c._search.query.planning import Planner
from tfidf_c._search.query.syntax import Query
from tfidf_c._search.snapshot import Snapshot

# A thread's task has at most this many queries and about this many hits: enough to outweigh
# handing it over, few enough that the hits stay in cache and Ctrl-C is noticed soon. Several
# threads take smaller ones, so that they end together.
TASK_QUERIES = 1024
TASK_PLANS = 16  # of a Query, whose length says little about its work
TASK_HITS = 2**14
TASK_WORK = 2**31  # and about this many characters of queries times documents


def check_query(query: object, analyzer: Analyzer) -> None:
    if not (isinstance(query, str) or analyzer.tokens == "given" or text_input.is_missing(query)):
        raise TypeError(
            f"query must be a str or a Query, not {type(query).__name__}; search_many takes a list"
        )


def search_one(snapshot: Snapshot, request: Request, query: Any, require_all: bool) -> list[Hit]:
    pipeline = snapshot.pipeline
    counted = pipeline.borrow([query], KEEP_ROWS)
    required = None
    if require_all:
        is_ascii = type(query) is str and query.isascii()  # and so has no pairs
        strict = None if is_ascii else _required_pipeline(snapshot)
        required = counted if strict is None else strict.borrow([query], KEEP_ROWS)
    searcher = Searcher.take()
    searcher.search(snapshot.scorer, request, counted, required)
    hits = searcher.hits(snapshot.stored)
    searcher.release()
    pipeline.give_back(counted)
    if required is not None and strict is not None:
        strict.give_back(required)
    return hits


def search_query(snapshot: Snapshot, request: Request, query: Any, require_all: bool) -> list[Hit]:
    plan = Planner(snapshot, query, RANKING | REQUIRE_ALL * require_all, request)
    hits = plan.search(request, snapshot.stored)
    plan.release()
    return hits


def search_many(
    snapshot: Snapshot,
    request: Request,
    queries: Texts,
    require_all: bool,
    progress: Progress | None,
    paged: Callable[[Any], list[Hit]] | None,
) -> Matches:
    """``paged`` gives one query's hits, if they are not simply the best of the request."""
    pipeline = snapshot.pipeline
    strict = _required_pipeline(snapshot) if require_all else None
    pipelines = [pipeline] if strict is None else [pipeline, strict]
    total = text_input.known_length(queries)
    gathering = Gathering(snapshot.id_kind, (total or 0) * request[0])

    one = paged or partial(search_query, snapshot, request, require_all=require_all)

    def search(chunk: Chunk) -> list[Found]:
        if paged or _has_query(chunk.rows):
            return [found_in(list(map(one, chunk.rows)), snapshot.id_kind)]
        counted = [each.spare() for each in pipelines]
        for each, counter in zip(pipelines, counted, strict=True):
            each.feed(counter.start(KEEP_ROWS), chunk)
        searcher = Searcher.take()
        searcher.search(snapshot.scorer, request, counted[0], counted[-1] if require_all else None)
        found = found_by(searcher, snapshot, len(chunk.rows))
        searcher.release()
        for each, counter in zip(pipelines, counted, strict=True):
            each.give_back(counter)
        return [found]

    def gather(result: list[Found]) -> None:
        gathering.add(result.pop())  # or the pool would hold it to the end
        if progress is not None:
            progress(gathering.queries, total)

    if callable(snapshot.settings.analyzer.tokens):  # which only the caller's thread may run
        queries = list(text_input.rows_of(queries))
        if paged or _has_query(queries):
            for each in queries:
                gather([found_in([one(each)], snapshot.id_kind)])
            return gathering.matches()
    elif paged:
        queries = text_input.rows_of(queries)  # and not Arrow's buffers
    size = max(1, min(TASK_QUERIES // min(threads.get_threads(), 4), TASK_HITS // request[0]))
    characters = TASK_WORK // (snapshot.documents + 2**12)
    threads.run(search, _split(pipeline.chunks(queries), size, characters), gather)
    return gathering.matches()


def search_similar(snapshot: Snapshot, request: Request, id: Any, require_all: bool) -> list[Hit]:
    number, row = snapshot.place_of(id)
    terms, entries = _terms_of(snapshot, number, row)
    query = CountedQuery(terms, entries)
    required = query if require_all else None
    if require_all and (strict := _required_pipeline(snapshot)):
        spelled = terms.take(entries[:, 0]).tolist()
        pairs = _terms(snapshot.pipeline, spelled) - _terms(strict, spelled)
        required = CountedQuery(
            terms, entries[np.array([term not in pairs for term in spelled], bool)]
        )
    k, *options = request
    searcher = Searcher.take()
    searcher.search(snapshot.scorer, (k + 1, *options), query, required)  # type: ignore[arg-type]
    hits = searcher.hits(snapshot.stored)
    searcher.release()
    return [hit for hit in hits if hit.id != id][:k]


def _terms_of(snapshot: Snapshot, number: int, row: int) -> tuple[Strings, NDArray[np.uint32]]:
    """Return some terms, and a document's (term, count) pairs. Its text is the quicker way."""
    segment, settings = snapshot.segments[number], snapshot.settings
    if segment.texts is None or callable(settings.analyzer.tokens):
        return segment.terms(), segment.row(row)
    text = segment.texts[row]
    listing = snapshot.pipeline.listing(list(text.values()) if settings.fields else [text])
    weights = np.repeat(settings.weights, np.diff(listing.starts))
    counts = np.bincount(listing.ids, weights, len(listing.terms))
    terms = np.flatnonzero(counts)
    return listing.terms, np.column_stack([terms, counts[terms]]).astype(np.uint32)


def _has_query(rows: object) -> bool:
    return type(rows) is list and Query in set(map(type, rows))


def _required_pipeline(snapshot: Snapshot) -> Pipeline | None:
    """Return the pipeline for the terms that ``require_all`` asks for; None if it asks for all."""
    return snapshot.pipeline_without_pairs if snapshot.settings.analyzer.tokens == "word" else None


def _terms(pipeline: Pipeline, texts: list[str]) -> set[str]:
    return set(pipeline.listing(texts).terms.tolist()) if texts else set()


def _split(chunks: Iterator[Chunk], queries: int, characters: int) -> Iterator[Chunk]:
    for first_row, rows, size in chunks:
        most = max(1, min(queries, characters * len(rows) // max(size, 1)))
        most = min(most, TASK_PLANS) if _has_query(rows) else most
        for start in range(0, len(rows), most):
            some = rows[start : start + most]
            yield Chunk(first_row + start, some, size * len(some) // len(rows))
