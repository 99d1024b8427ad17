"""Dask: a gigabyte through two small workers, beside dask-ml and beside one machine."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import dask.bag
import numpy as np
from distributed import Client, LocalCluster

import tfidf_c
from benchmarks.harness import Inputs, Row, best_time, duration, megabytes, threads, versus
from tfidf_c import Index, Vectorizer
from tfidf_c.dask import ShardedIndex, fit, groups, pairs, transform

CORPUS = "en_short_gcide"
FILES, FILE_SIZE = 64, 16_000_000  # the corpus over and over, a line for each text
WORKER_MEMORY = 500_000_000
DASK_ML_FILES = 2  # its fit alone takes minutes on all, mostly in moving sets of terms
SCIKIT_LEARN_FILES = 16  # it takes over a minute for each job on all
SHARDS = 4
SLOWEST = 2  # times one machine's time

Times = dict[str, float]


def rows(inputs: Inputs) -> Iterator[Row]:
    jobs = {"fit and transform": _vectorizing, "sharded search": _search, "pairs": _pairs}
    if not (wanted := [job for name, job in jobs.items() if inputs.wants(name)]):
        return
    lines = [" ".join(text.split()) + "\n" for text in inputs.texts(CORPUS)]
    for job in wanted:
        with TemporaryDirectory() as folder, threads(2):
            yield from job(Path(folder), lines)


@contextmanager
def _cluster(memory_limit: int | None = None) -> Iterator[Client]:
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit=memory_limit,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def _vectorizing(folder: Path, lines: list[str]) -> Iterator[Row]:
    files = _write(folder, _filled(lines))
    few, more = files[:DASK_ML_FILES], files[:SCIKIT_LEARN_FILES]
    with _cluster(WORKER_MEMORY) as client:
        _ours(few)  # the workers import what they need
        ours_on_few, added_for_few = _ours(few)
        ours_on_more, _ = _ours(more)
        ours, added = _ours(files)
        peak = max(client.run(_resident, "VmHWM").values())
    corpus, limit = _described(files), f"below {megabytes(WORKER_MEMORY)}"
    yield Row("a worker's peak", corpus, megabytes(peak), "", "", limit, peak < WORKER_MEMORY)
    growth = f"{megabytes(added)} ({megabytes(added_for_few)} for {len(few)} files)"
    yield Row("memory added to the client and scheduler", corpus, growth)
    for job, time in _one_machine(files).items():
        yield _beside_one_machine(f"{job} on Dask", corpus, ours[job], time, SLOWEST)

    with _cluster():  # the peers get no memory limit
        for name, peer, some, times in (
            ("dask-ml", _dask_ml, few, ours_on_few),
            ("scikit-learn on each partition", _scikit_learn, more, ours_on_more),
        ):
            peer(dask.bag.from_sequence(lines[:8]))
            for job, time in peer(dask.bag.read_text(some)).items():
                yield versus(f"{job} on Dask", _described(some), times[job], {name: time}, 10)


def _ours(files: list[Path]) -> tuple[Times, int]:
    """Also return what the two jobs add to this process's memory."""
    texts, vectorizer, before = dask.bag.read_text(files), Vectorizer(), _reset_peak()
    times = _times(lambda: fit(vectorizer, texts), lambda: _entries(transform(vectorizer, texts)))
    return times, _resident("VmHWM") - before


def _one_machine(files: list[Path]) -> Times:
    vectorizer = Vectorizer()
    return _times(
        lambda: vectorizer.fit(chain.from_iterable(map(_read, files))),
        lambda: sum(vectorizer.transform(_read(file)).nnz for file in files),
    )


def _dask_ml(texts: Any) -> Times:
    from dask_ml.feature_extraction.text import CountVectorizer

    theirs = CountVectorizer()
    return _times(lambda: theirs.fit(texts), lambda: _entries(theirs.transform(texts)))


def _scikit_learn(texts: Any) -> Times:
    """Do dask-ml's work, but move each vocabulary as one object, which Dask does far quicker."""
    from sklearn.feature_extraction.text import CountVectorizer

    theirs = CountVectorizer()

    def learn() -> None:
        terms = texts.reduction(
            lambda part: " ".join(CountVectorizer().fit(part).vocabulary_),
            lambda parts: " ".join(set(chain.from_iterable(map(str.split, parts)))),
        )
        theirs.set_params(vocabulary=sorted(terms.compute().split()))

    def count() -> int:
        shared = dask.delayed(theirs, traverse=False)
        sizes = texts.map_partitions(lambda part, model: [model.transform(part).nnz], shared)
        return sum(sizes.compute())

    return _times(learn, count)


def _times(fitting: Callable[[], object], transforming: Callable[[], object]) -> Times:
    jobs = {"fit": fitting, "transform": transforming}
    return {name: best_time(job, 1, warm_up=False) for name, job in jobs.items()}


def _described(files: list[Path]) -> str:
    size = sum(file.stat().st_size for file in files)
    return f"{CORPUS} as lines, {megabytes(size)} in {len(files)} files"


def _search(folder: Path, lines: list[str]) -> Iterator[Row]:
    files = _write(folder, _shared_out(lines))
    texts, corpus = dask.bag.read_text(files), f"{CORPUS}, {SHARDS} shards"
    queries = [" ".join(line.split()[3:9]) for line in lines[::10]]

    def one_index() -> Index:
        index = Index()
        index.add(chain.from_iterable(map(_read, files)))
        return index

    with _cluster():
        times = best_time(lambda: ShardedIndex.build(texts)), best_time(one_index)
        yield _beside_one_machine("sharded search: build", corpus, *times)
        sharded, index = ShardedIndex.build(texts), one_index()
        assert sharded.search_many(queries) == index.search_many(queries)
        times = (
            best_time(lambda: sharded.search_many(queries)),
            best_time(lambda: index.search_many(queries)),
        )
        yield _beside_one_machine(f"sharded search: {len(queries):,} queries", corpus, *times)
        one = best_time(lambda: sharded.search(queries[0]))
        yield Row("sharded search: one query", corpus, duration(one))


def _pairs(folder: Path, lines: list[str]) -> Iterator[Row]:
    files = _write(folder, _shared_out(lines))
    texts = dask.bag.read_text(files)
    jobs = {
        "pairs": (pairs, tfidf_c.pairs),
        "groups": (groups, partial(tfidf_c.groups, linkage="connected")),
    }
    with _cluster():
        for name, (spread, alone) in jobs.items():
            times = (
                best_time(lambda call=spread: call(texts, 0.8).compute(), 1),
                best_time(lambda call=alone: call(chain.from_iterable(map(_read, files)), 0.8), 1),
            )
            corpus = f"{CORPUS}, {SHARDS} partitions"
            yield _beside_one_machine(f"{name} at 0.8 on Dask", corpus, *times)


def _beside_one_machine(
    job: str, corpus: str, time: float, alone: float, slowest: float | None = None
) -> Row:
    cells = duration(time), f"our two threads {duration(alone)}", f"{time / alone:.1f}× the time"
    if slowest is None:
        return Row(job, corpus, *cells)
    return Row(job, corpus, *cells, f"at most {slowest:g}×", time <= slowest * alone)


def _entries(matrix: Any) -> int:
    """Compute every block, and bring back only its size."""
    sizes = matrix.map_blocks(
        lambda block: np.array([[block.nnz]]), chunks=(1, 1), meta=np.empty((0, 0), int)
    )
    return int(sizes.compute().sum())


def _filled(lines: list[str]) -> Iterator[list[str]]:
    endless = cycle(lines)
    for _ in range(FILES):
        part, size = [], 0
        while size < FILE_SIZE:
            part.append(next(endless))
            size += len(part[-1])
        yield part


def _shared_out(lines: list[str]) -> Iterator[list[str]]:
    size = len(lines) // SHARDS + 1
    return (lines[start : start + size] for start in range(0, len(lines), size))


def _write(folder: Path, parts: Iterator[list[str]]) -> list[Path]:
    files = []
    for number, part in enumerate(parts):
        files.append(folder / f"{number:03}.txt")
        files[-1].write_text("".join(part), "utf-8")
    return files


def _read(file: Path) -> list[str]:
    with file.open(encoding="utf-8") as lines:
        return list(lines)


def _resident(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0])


def _reset_peak() -> int:
    Path("/proc/self/clear_refs").write_text("5")
    return _resident("VmRSS")
