"""An index on disk, of a million passages, beside tantivy and infino. Queries use one thread."""

from __future__ import annotations

import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from benchmarks.disk_peers import Infino, Tantivy, folder_size
from benchmarks.harness import (
    Inputs,
    Row,
    best_time,
    duration,
    in_new_process,
    megabytes,
    threads,
    versus,
)
from benchmarks.queries import KINDS, Kind, draw
from tfidf_c import BM25, Index, Query

CORPUS = "en_passages"
GROUPS = 100
CACHE_MB, SMALL_CACHE_MB = 128, 24
SYNTAX = {"phrase": '"{}"', "prefix": "{}*", "fuzzy1": "{}~", "fuzzy2": "{}~2"}


def search(index: Index, operator: str, words: str) -> Any:
    if operator in SYNTAX:
        return index.search(Query(SYNTAX[operator].format(words)))
    return index.search(words, require_all=operator == "and")


def once(job: Callable[[], object]) -> float:
    return best_time(job, 1, warm_up=False)


def each(call: Callable[[str], object], queries: list[str], timer: Any = best_time) -> float:
    def run() -> None:
        for query in queries:
            call(query)

    with threads(1):
        return timer(run) / len(queries)


class Passages:
    """The texts, and each library's indexes of them, made when first asked for."""

    def __init__(self, inputs: Inputs, scratch: Path) -> None:
        self.inputs, self.scratch = inputs, scratch

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def build(self, metadata: Any = None, **options: Any) -> Path:
        path = self.folder() / "passages.index"
        with Index.open(path, weighting=BM25(k1=1.2), **options) as index:
            index.add(self.texts, metadata=metadata)
        return path

    @cached_property
    def texts(self) -> list[str]:
        return self.inputs.texts(CORPUS)

    @cached_property
    def groups(self) -> list[str]:
        generator = random.Random(0)
        return [f"group {generator.randrange(GROUPS)}" for _ in self.texts]

    @cached_property
    def ours(self) -> Path:
        return self.build()

    @cached_property
    def ours_with_everything(self) -> Path:
        records = [
            {"group": group, "year": 1900 + row * 7919 % 125, "url": f"/page/{row}"}
            for row, group in enumerate(self.groups)
        ]
        return self.build(records, store_text=True)

    @cached_property
    def tantivy(self) -> Tantivy:
        return Tantivy(self.folder(), self.texts)

    @cached_property
    def infino(self) -> Infino:
        return Infino(self.folder(), self.texts)


def builds(passages: Passages, job: str) -> Iterator[Row]:
    for positions, target in ((True, 2.5), (False, 4)):
        ours = best_time(lambda p=positions: passages.build(positions=p))
        theirs = best_time(
            lambda p=positions: Tantivy(passages.folder(), passages.texts, positions=p), 2, False
        )
        name = f"{job}, {'with' if positions else 'without'} positions"
        yield versus(name, CORPUS, ours, {"tantivy": theirs}, target)


def sizes(passages: Passages, job: str) -> Iterator[Row]:
    theirs = {"tantivy": folder_size(passages.tantivy.folder)}
    ours = passages.ours.stat().st_size
    yield versus(f"{job}, with positions", CORPUS, ours, theirs, show=megabytes)
    ours = passages.build(store_text=True).stat().st_size
    stored = Tantivy(passages.folder(), passages.texts, store_text=True)
    for peer, folder in (("tantivy", stored.folder), ("infino", passages.infino.folder)):
        theirs = {peer: folder_size(folder)}
        yield versus(f"{job}, with positions and text", CORPUS, ours, theirs, show=megabytes)


def first_hit(passages: Passages, job: str) -> Iterator[Row]:
    ours = f"index = Index.open({str(passages.ours)!r}); index.search('water pump')[0].id"
    theirs = (
        f"index = Index.open({str(passages.tantivy.folder)!r}); "
        "index.searcher().search(index.parse_query('water pump', ['text']), 10, False).hits[0]"
    )
    seconds, private = min(in_new_process("from tfidf_c import Index", ours) for _ in range(5))
    peer, _ = min(in_new_process("from tantivy import Index", theirs) for _ in range(5))
    yield versus(job, CORPUS, seconds, {"tantivy": peer})
    yield at_most("private memory after that", private, 20e6, megabytes)


_SERVING = """
index = Index.open({path!r}, cache_mb={cache_mb})
for number, query in enumerate(queries):
    where = {{"group": f"group {{number % 100}}"}} if number % 2 else {{"year": {{">": 1960}}}}
    for id, score, text, metadata in index.search(query, where=where):
        pass
"""


def serving_memory(passages: Passages, job: str) -> Iterator[Row]:
    listed = passages.folder() / "queries.txt"
    listed.write_text("\n".join(draw(passages.texts, Kind("or", 1, 4), 100_000)), "utf-8")
    setup = f"from tfidf_c import Index; queries = open({str(listed)!r}).read().splitlines()"
    serving = _SERVING.format(path=str(passages.ours_with_everything), cache_mb=CACHE_MB)
    seconds, private = in_new_process(setup, serving)
    yield at_most(job, private, (CACHE_MB + 40) * 2**20, megabytes)
    yield Row("one of those queries, with its ten hits read", CORPUS, duration(seconds / 100_000))


def at_most(job: str, ours: float, most: float, show: Callable[[float], str]) -> Row:
    return Row(job, CORPUS, show(ours), target=f"≤ {show(most)}", met=ours <= most)


def durable_add(passages: Passages, job: str) -> Iterator[Row]:
    def mean(add_and_find: Callable[[str], object]) -> float:
        words = [f"unheard{number}" for number in range(200)]
        return each(add_and_find, words, once)

    with Index.open(shutil.copy(passages.ours, passages.folder())) as index:
        ours = mean(lambda word: (index.add([word]), index.search(word)[0]))
    theirs = mean(Tantivy(passages.folder(), passages.texts).adder())
    yield versus(job, CORPUS, ours, {"tantivy": theirs}, 4)


def first_filter(passages: Passages, job: str) -> Iterator[Row]:
    fields = {"100 strings": {"group": "group 7"}, "numbers": {"year": {">": 1960}}}
    for name, where in (fields | {"a million strings": {"url": "/page/777"}}).items():
        times = []
        for _ in range(3):
            with Index.open(passages.ours_with_everything) as index:
                times.append(once(partial(index.search, "water pump", where=where)))
        yield at_most(f"{job} of {name}", statistics.median(times), 0.03, duration)


def queries(name: str, passages: Passages, job: str) -> Iterator[Row]:
    operator, drawn = KINDS[name].operator, draw(passages.texts, KINDS[name])
    firsts = []
    for _ in range(3):
        with Index.open(passages.ours) as index:
            firsts.append(each(partial(search, index, operator), drawn, once))
    with Index.open(passages.ours) as index:
        warm = each(partial(search, index, operator), drawn)
    peers: dict[str, Any] = {"tantivy": passages.tantivy}
    if operator in Infino.OPERATORS:
        peers["infino"] = passages.infino
    timer = partial(best_time, repeats=1)
    theirs = {
        key: each(partial(peer.search, operator), drawn, timer) for key, peer in peers.items()
    }
    yield versus(job, CORPUS, warm, theirs)
    cold = versus(f"{job}, cold: the first 1,000 after opening", CORPUS, min(firsts), theirs)
    yield replace(cold, ours=f"{cold.ours} (at worst {duration(max(firsts))})")


def aggregates(passages: Passages, job: str) -> Iterator[Row]:
    peer = Tantivy(passages.folder(), passages.texts, groups=passages.groups)
    with Index.open(passages.ours_with_everything) as index:
        for name in ("one word", "any of 2-4 words", "all of 2-4 words"):
            operator, drawn = KINDS[name].operator, draw(passages.texts, KINDS[name], 300)
            typed = drawn if operator == "or" else [" AND ".join(q.split()) for q in drawn]
            for call, ours in (("count", index.count), ("facets", partial(index.facets, "group"))):
                seconds = each(lambda query, ours=ours: ours(Query(query)), typed)
                theirs = each(partial(getattr(peer, call), operator), drawn)
                yield versus(f"`{call}`, {name}", CORPUS, seconds, {"tantivy": theirs}, 2)


def worst_cases(passages: Passages, job: str) -> Iterator[Row]:
    cases = {
        "a phrase of stop words": ("phrase", ["of the", "to be or not to be", "the of a"]),
        "a one-letter prefix": ("prefix", ["a", "s", "t"]),
    }
    with Index.open(passages.ours_with_everything) as index:
        for name, (operator, drawn) in cases.items():
            ours = each(partial(search, index, operator), drawn)
            theirs = {"tantivy": each(partial(passages.tantivy.search, operator), drawn)}
            yield versus(f"{job}: {name}", CORPUS, ours, theirs)
        rare = partial(index.search, where={"url": "/page/777"})
        seconds = each(rare, draw(passages.texts, KINDS["any of 2-4 words"]))
        yield Row(f"{job}: a filter that passes one document", CORPUS, duration(seconds))
    for name in ("one word", "any of 2-4 words", "a phrase of 3 words"):
        operator, drawn = KINDS[name].operator, draw(passages.texts, KINDS[name])
        with Index.open(passages.ours, cache_mb=SMALL_CACHE_MB) as index:
            ours = each(partial(search, index, operator), drawn)
        theirs = {"tantivy": each(partial(passages.tantivy.search, operator), drawn)}
        yield versus(f"{job}: a cache of {SMALL_CACHE_MB} MB, {name}", CORPUS, ours, theirs)


_TEN_MILLION = """
resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
with Index.open({path!r}, weighting=BM25(k1=1.2)) as index:
    index.add(line for _ in range({copies}) for line in open({lines!r}, encoding="utf-8"))
    assert len(index) == {copies} * 10**6 and index.search(Query('"water pump" valv*'))
"""


def ten_million(passages: Passages, job: str) -> Iterator[Row]:
    lines = passages.folder() / "passages.txt"
    lines.write_text("\n".join(passages.texts), "utf-8")

    def build(copies: int) -> tuple[float, int]:
        path = str(lines.with_name(f"{copies}.index"))
        code = _TEN_MILLION.format(path=path, copies=copies, lines=str(lines))
        return in_new_process("import resource; from tfidf_c import BM25, Index, Query", code, True)

    (one, _), (ten, peak) = build(1), build(10)
    name, times = f"{CORPUS}, ten times", f"{duration(one)} → {duration(ten)}"
    yield Row(f"{job}: time", name, times, "", f"{ten / one:.1f}×", "≤ 12×", ten <= 12 * one)
    yield at_most(f"{job}: peak memory, under a cap of 1 GB", peak, 600e6, megabytes)
    with Index.open(lines.with_name("10.index")) as index:
        seconds = each(index.search, draw(passages.texts, KINDS["any of 2-4 words"]), once)
    yield Row(f"{job}: any of 2-4 words, the first 1,000", name, duration(seconds))


def many_commits(passages: Passages, job: str) -> Iterator[Row]:
    texts, path, tenths = passages.texts[:100_000], passages.folder() / "growing.index", []
    with Index.open(path) as index:
        for first in range(0, len(texts), 10_000):
            start = time.perf_counter()
            for text in texts[first : first + 10_000]:
                index.add([text])
            tenths.append((time.perf_counter() - start) / 10_000)
        grown = path.stat().st_size
        index.compact()
    times = f"{duration(tenths[0])} → {duration(tenths[-1])}"
    yield Row(f"{job}: one in the first tenth → in the last", CORPUS, times)
    yield Row(
        f"{job}: file size", CORPUS, megabytes(grown), f"compacted {megabytes(path.stat().st_size)}"
    )


JOBS: dict[str, Callable[[Passages, str], Iterator[Row]]] = {
    "build to a synced file": builds,
    "size": sizes,
    "open to first hit": first_hit,
    "private memory after 100,000 filtered queries": serving_memory,
    "add one document durably, and find it": durable_add,
    "the first `where` on a field": first_filter,
    **{f"search, {name}": partial(queries, name) for name in KINDS},
    "count and facets": aggregates,
    "worst case": worst_cases,
    "ten million from a generator": ten_million,
    "100,000 single commits": many_commits,
}


def rows(inputs: Inputs) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        passages = Passages(inputs, Path(scratch))
        for job, measure in JOBS.items():
            if inputs.wants(job):
                yield from measure(passages, job)
