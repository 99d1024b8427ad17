"""The index beside PISA, bm25s, bm25q and tantivy. Query times are per query, on one thread."""

from __future__ import annotations

import random
import re
import tempfile
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import (
    Inputs,
    Row,
    added_memory,
    best_time,
    duration,
    megabytes,
    quality,
    threads,
    versus,
)
from benchmarks.judged import JudgedSet
from benchmarks.search_peers import Bm25s, Pisa, Tantivy
from tfidf_c import Analyzer, Index, TfIdf

MAIN = "en_short_gcide"
QUERIES = 1000
LENGTHS = {"2-4 words": (2, 4), "8-16 words": (8, 16)}
GROUPS = 10  # a filter passes one of them


def built(texts: list[str], *settings: Any, **options: Any) -> Index:
    index = Index(*settings)
    index.add(texts, **options)
    return index


class Corpus:
    """Some texts, with queries and each library's index, made when first asked for."""

    def __init__(self, name: str, read: Callable[[], list[str]], folder: Path) -> None:
        self.name = name
        self.read = read
        self.folder = folder

    @cached_property
    def texts(self) -> list[str]:
        return self.read()

    def queries(self, least: int, most: int, unit: str = r"[^\W_]+", gap: str = " ") -> list[str]:
        """Draw runs of consecutive words from the documents."""
        generator, drawn = random.Random(0), []
        while len(drawn) < QUERIES:
            words = re.findall(unit, generator.choice(self.texts).lower())
            if len(words) >= (length := generator.randint(least, most)):
                start = generator.randrange(len(words) - length + 1)
                drawn.append(gap.join(words[start : start + length]))
        return drawn

    @cached_property
    def ours(self) -> Index:
        return built(self.texts)

    @cached_property
    def bm25s(self) -> Bm25s:
        import bm25s

        return Bm25s(bm25s, self.texts)

    @cached_property
    def bm25q(self) -> Bm25s:
        import bm25q

        return Bm25s(bm25q, self.texts, quantize=True)

    @cached_property
    def tantivy(self) -> Tantivy:
        return Tantivy(self.texts, [row % GROUPS for row in range(len(self.texts))])

    @cached_property
    def pisa(self) -> Pisa:
        return Pisa(self.texts, self.folder / f"pisa {self.name}")


def per_query(search_many: Callable[[list[Any]], object], queries: list[Any]) -> float:
    """Time a batch on one thread; only once if that takes over half a second."""
    with threads(1):
        search_many(queries[:20])
        job = partial(search_many, queries)
        first = best_time(job, 1, warm_up=False)
        return (first if first > 0.5 else best_time(job, warm_up=False)) / len(queries)


def per_call(search: Callable[[Any], object], queries: list[Any]) -> float:
    def one_by_one(some: list[Any]) -> None:
        for query in some:
            search(query)

    return per_query(one_by_one, queries)


def batches(corpus: Corpus, job: str, ks: tuple[int, ...], target: float) -> Iterator[Row]:
    for k in ks:
        peers = {
            "PISA MaxScore": corpus.pisa.searcher(k, "maxscore"),
            "PISA block-max": corpus.pisa.searcher(k, "block_max_maxscore"),
            "bm25s": partial(corpus.bm25s.search_many, k=k),
            "tantivy": partial(corpus.tantivy.search_many, k=k),
        }
        for label, lengths in LENGTHS.items():
            queries = corpus.queries(*lengths)
            ours = per_query(partial(corpus.ours.search_many, k=k), queries)
            times = {name: per_query(search, queries) for name, search in peers.items()}
            yield versus(f"{job}, {label}, k={k}", corpus.name, ours, times, target)


def approximate(corpus: Corpus, job: str) -> Iterator[Row]:
    for k in (10, 1000):
        for label, lengths in LENGTHS.items():
            queries = corpus.queries(*lengths)
            ours = per_query(partial(corpus.ours.search_many, k=k), queries)
            theirs = per_query(partial(corpus.bm25q.search_many, k=k), queries)
            yield versus(f"{job}, {label}, k={k}", corpus.name, ours, {"bm25q": theirs})


def single_calls(corpus: Corpus, job: str) -> Iterator[Row]:
    for k in (10, 1000):
        for label, lengths in LENGTHS.items():
            queries = corpus.queries(*lengths)
            ours = per_call(partial(corpus.ours.search, k=k), queries)
            peers = {"bm25s": corpus.bm25s, "tantivy": corpus.tantivy}
            times = {name: per_call(partial(p.search, k=k), queries) for name, p in peers.items()}
            yield versus(f"{job}, {label}, k={k}", corpus.name, ours, times, 3)


def all_cores(corpus: Corpus, job: str) -> Iterator[Row]:
    queries = corpus.queries(*LENGTHS["8-16 words"]) * 10
    ours = best_time(lambda: corpus.ours.search_many(queries)) / len(queries)
    alone = per_query(corpus.ours.search_many, queries)
    yield versus(f"{job}, 8-16 words, k=10", corpus.name, ours, {"one thread": alone})


def build(corpus: Corpus, job: str) -> Iterator[Row]:
    ours = best_time(lambda: built(corpus.texts).search("first query"))  # with positions, unlike it
    yield versus(job, corpus.name, ours, {"tantivy": best_time(lambda: Tantivy(corpus.texts))}, 3)


def changes(corpus: Corpus, job: str) -> Iterator[Row]:
    queries, numbers = corpus.queries(2, 4), count()
    rebuild = {"our rebuild": best_time(lambda: built(corpus.texts).search(queries[0]))}
    index = built(corpus.texts)
    steps = {
        "add one document": lambda n: index.add([corpus.texts[n]]),
        "delete one document": lambda n: index.delete([n]),
    }
    rounds = 200  # enough to include the merges that additions cause
    for label, step in steps.items():

        def run(step: Any = step) -> None:
            for query in queries[:rounds]:
                step(next(numbers))
                index.search(query)

        yield versus(f"{job}: {label}, search", corpus.name, best_time(run) / rounds, rebuild, 50)
    path = corpus.folder / "index"
    corpus.ours.save(path)
    loading = best_time(lambda: Index.load(path).search(queries[0]))
    yield versus(f"{job}: load, search", corpus.name, loading, rebuild, 3)


def cosine_change(corpus: Corpus, job: str) -> Iterator[Row]:
    query = corpus.queries(2, 4)[0]
    rebuild = best_time(lambda: built(corpus.texts, Analyzer(), TfIdf()).search(query))
    index = built(corpus.texts, Analyzer(), TfIdf())
    ours = best_time(lambda: (index.add(corpus.texts[:1]), index.search(query)))
    yield versus(f"{job}: add one document, search", corpus.name, ours, {"our rebuild": rebuild})


def filters(corpus: Corpus, job: str) -> Iterator[Row]:
    groups = np.arange(len(corpus.texts)) % GROUPS
    index = built(corpus.texts, metadata=[{"group": group} for group in groups.tolist()])
    queries, mask = corpus.queries(2, 4), (groups == 3).astype(np.float32)
    peers = {
        "bm25s": per_call(partial(corpus.bm25s.search, k=10, mask=mask), queries),
        "tantivy": per_call(partial(corpus.tantivy.search, k=10, extra="+group:3"), queries),
    }
    ours = per_call(partial(index.search, where={"group": 3}), queries)
    yield versus(f"{job}: `where` passing a tenth, per call", corpus.name, ours, peers)
    theirs = per_call(partial(corpus.tantivy.search, k=10, require_all=True), queries)
    ours = per_call(partial(corpus.ours.search, require_all=True), queries)
    yield versus(f"{job}: `require_all`, per call", corpus.name, ours, {"tantivy": theirs})


def cosine(corpus: Corpus, job: str) -> Iterator[Row]:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sp_matmul_rs import sp_matmul_topn

    vectorizer = TfidfVectorizer(token_pattern=r"\w+")
    by_term = vectorizer.fit_transform(corpus.texts).T.tocsr()
    index = built(corpus.texts, Analyzer(), TfIdf())
    for label, lengths in LENGTHS.items():
        queries = corpus.queries(*lengths)
        theirs = per_query(
            lambda some: sp_matmul_topn(vectorizer.transform(some), by_term, 10, n_threads=1),
            queries,
        )
        ours = per_query(index.search_many, queries)
        yield versus(f"{job}, {label}, k=10", corpus.name, ours, {"sp_matmul_rs": theirs})


def similar(corpus: Corpus, job: str) -> Iterator[Row]:
    rows = random.Random(0).sample(range(len(corpus.texts)), QUERIES // 4)
    theirs = per_call(lambda row: corpus.bm25s.search(corpus.texts[row], 11), rows)
    yield versus(job, corpus.name, per_call(corpus.ours.similar, rows), {"bm25s": theirs})


def chinese(corpus: Corpus, job: str) -> Iterator[Row]:
    import bm25s
    import rjieba

    def words(texts: list[str]) -> list[str]:
        return [" ".join(rjieba.cut(text)) for text in texts]

    peer, queries = Bm25s(bm25s, words(corpus.texts)), corpus.queries(4, 12, "[一-鿿]", "")
    theirs = per_query(lambda some: peer.search_many(words(some), 10), queries)
    ours = per_query(corpus.ours.search_many, queries)
    peers = {"bm25s with rjieba": theirs}
    yield versus(f"{job}, 4-12 characters, k=10", corpus.name, ours, peers, 3)


def sizes(corpus: Corpus, job: str, source: Path) -> Iterator[Row]:
    ours, theirs = corpus.folder / "index", corpus.folder / "bm25s"
    corpus.ours.save(ours)
    corpus.bm25s.model.save(theirs, show_progress=False)
    on_disk = {"bm25s": float(sum(file.stat().st_size for file in theirs.iterdir()))}
    yield versus(f"{job}: file", corpus.name, ours.stat().st_size, on_disk, show=megabytes)

    setup = f"""
import pathlib, bm25s, tfidf_c
from benchmarks.harness import read_jsonl
texts = [record["text"] for record in read_jsonl(pathlib.Path({str(source)!r}))]
queries = {corpus.queries(8, 16)!r}
quiet = dict(show_progress=False)
def tokens(texts): return bm25s.tokenize(texts, token_pattern=r"\\w+", stopwords=None, **quiet)
tfidf_c.Index().add(["warm"])
"""
    programs = {
        "peak of a build": (
            "tfidf_c.Index().add(texts)",
            "bm25s.BM25().index(tokens(texts), **quiet)",
        ),
        "memory to load and search": (
            f"tfidf_c.Index.load({str(ours)!r}).search_many(queries)",
            f"bm25s.BM25.load({str(theirs)!r}, override_params=dict(backend='numpy'))"
            ".retrieve(tokens(queries), backend_selection='numpy', **quiet)",
        ),
    }
    for label, (our_job, their_job) in programs.items():
        used = {"bm25s": float(added_memory(setup, their_job))}
        our_use = added_memory(setup, our_job)
        yield versus(f"{job}: {label}", corpus.name, our_use, used, show=megabytes)


def million(corpus: Corpus, job: str) -> Iterator[Row]:
    yield Row(f"{job}: build", corpus.name, duration(best_time(lambda: built(corpus.texts))))
    yield from batches(corpus, job, (10,), 1)


def ndcg(folder: Path, analyzer: Analyzer) -> float:
    judged = JudgedSet(folder)
    index = built(judged.texts, analyzer, ids=judged.ids)
    return judged.ndcg(lambda query: [hit.id for hit in index.search(query)])


def rankings(judged: Path | None, job: str) -> Iterator[Row]:
    english = Analyzer(stop_words="english", stemmer="english")
    for name, analyzer, target in (("scifact", english, 0.685), ("cmrc2018", Analyzer(), 0.983)):
        if judged:
            yield quality(job, name, ndcg(judged / "retrieval" / name, analyzer), {}, target)


def rows(inputs: Inputs) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:

        def corpus(name: str) -> Corpus:
            return Corpus(name, partial(inputs.texts, name), Path(scratch))

        main = corpus(MAIN)
        jobs: dict[str, Callable[[str], Iterator[Row]]] = {
            "index build": partial(build, main),
            "batch search": lambda job: batches(main, job, (10, 1000), 3),
            "one call at a time": partial(single_calls, main),
            "beside approximate search": partial(approximate, main),
            "search on all cores": partial(all_cores, main),
            "change": partial(changes, main),
            "change to a cosine index": partial(cosine_change, main),
            "filtered search": partial(filters, main),
            "cosine search": partial(cosine, main),
            "`similar`": partial(similar, main),
            "size": lambda job: sizes(main, job, inputs.path(MAIN)),
            "long documents": lambda job: batches(corpus("en_long_linux"), job, (10,), 3),
            "Chinese queries": lambda job: chinese(corpus("zh_docs"), job),
            "a million documents": lambda job: million(corpus("en_passages"), job),
            "nDCG@10": partial(rankings, inputs.judged),
        }
        for job, measure in jobs.items():
            if inputs.wants(job):
                yield from measure(job)
