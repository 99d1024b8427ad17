"""Similarity joins beside sp_matmul_rs, sparse_dot_topn and string_grouper.

The peers keep a fixed number of results for each row, while ``pairs`` keeps them all. From a
matrix, both sides start from the same CSR rows, so a peer's time includes its transposition.
"""

from __future__ import annotations

import csv
import json
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
import sp_matmul_rs
import sparse_dot_topn
import string_grouper

from benchmarks.harness import (
    Inputs,
    Row,
    added_memory,
    best_time,
    duration,
    megabytes,
    quality,
    versus,
)
from tfidf_c import Analyzer, Vectorizer, get_threads, groups, match, neighbors, pairs

NAMES = "names_orgs"
CHARS = Analyzer.chars(3)
PEER_RESULTS = 20  # string_grouper's usual cap
TIMED_ONCE_FROM = 2  # seconds
FAST_PEER = {"sp_matmul_rs": sp_matmul_rs}
BOTH_PEERS = {**FAST_PEER, "sparse_dot_topn": sparse_dot_topn}


def seconds(job: Callable[[], object]) -> float:
    first = best_time(job, repeats=1, warm_up=False)
    return first if first > TIMED_ONCE_FROM else best_time(job, warm_up=False)


def products(
    left: Any, right: Any, k: int, threshold: float | None = None, peers: dict[str, Any] = FAST_PEER
) -> dict[str, float]:
    options = {"top_n": k, "threshold": threshold, "sort": True, "n_threads": get_threads()}
    return {
        name: seconds(partial(peer.sp_matmul_topn, left, right.T, **options))
        for name, peer in peers.items()
    }


def grouper(*sides: list[str], **options: Any) -> Any:
    columns = map(pd.Series, sides)
    return string_grouper.match_strings(*columns, number_of_processes=get_threads(), **options)


def rows(inputs: Inputs) -> Iterator[Row]:
    yield from name_rows(inputs)
    yield from document_rows(inputs, "en_long_linux", step=1)
    yield from document_rows(inputs, "en_short_gcide", step=3)  # the peer takes minutes on all
    if inputs.wants("a million names"):
        yield from million_rows(inputs)
    if inputs.judged and inputs.wants("right first match"):
        for name, target in (("abt_buy", 0.87), ("dblp_acm", 0.975)):
            yield from first_matches(inputs.judged / "matching" / name, target)


def name_rows(inputs: Inputs) -> Iterator[Row]:
    names = cache(lambda: list(dict.fromkeys(inputs.texts(NAMES))))
    matrix = cache(lambda: Vectorizer(CHARS).fit_transform(names()))
    label = f"{NAMES}, distinct"

    for threshold, peers, target in ((0.8, BOTH_PEERS, 15), (0.5, FAST_PEER, 2)):
        if inputs.wants(job := f"names: `pairs` at {threshold}, from a matrix"):
            ours = seconds(partial(pairs, matrix(), threshold))
            theirs = products(matrix(), matrix(), PEER_RESULTS, threshold, peers)
            yield versus(job, label, ours, theirs, target)
    if inputs.wants(job := "names: `pairs` at 0.8, from strings"):
        ours = seconds(partial(pairs, names(), 0.8, analyzer=CHARS))
        peer = seconds(partial(grouper, names(), min_similarity=0.8, max_n_matches=PEER_RESULTS))
        yield versus(job, label, ours, {"string_grouper": peer}, 12)
    if inputs.wants(job := "names: `neighbors`, k=10"):
        ours = seconds(partial(neighbors, matrix(), 10))
        yield versus(job, label, ours, products(matrix(), matrix(), 11), 2)
    if inputs.wants(job := "names: `match`, k=1, half against half"):
        sides = matrix()[::2], matrix()[1::2]
        yield versus(job, label, seconds(partial(match, *sides)), products(*sides, 1), 2)
    for queries in (1, 10, 100, 1000):
        if inputs.wants(job := f"few queries: `match`, {queries:,} against all"):
            step = len(names()) // queries
            sides = matrix()[step // 2 :: step][:queries], matrix()
            theirs = products(*sides, 1, peers=BOTH_PEERS)
            yield versus(job, label, seconds(partial(match, *sides)), theirs)
    if inputs.wants(job := "small: `pairs` at 0.8, from a matrix"):
        small = Vectorizer(CHARS).fit_transform(names()[:: len(names()) // 2000][:2000])
        theirs = products(small, small, PEER_RESULTS, 0.8, BOTH_PEERS)
        yield versus(job, "2,000 names", seconds(partial(pairs, small, 0.8)), theirs)


def document_rows(inputs: Inputs, corpus: str, step: int) -> Iterator[Row]:
    matrix = cache(lambda: Vectorizer().fit_transform(inputs.texts(corpus)[::step]))
    label = corpus if step == 1 else f"{corpus}, one in {step}"
    for threshold in (0.8, 0.3):
        if inputs.wants(job := f"documents: `pairs` at {threshold}"):
            ours = seconds(partial(pairs, matrix(), threshold))
            yield versus(job, label, ours, products(matrix(), matrix(), PEER_RESULTS, threshold))
    if inputs.wants(job := "documents: `neighbors`, k=10"):
        ours = seconds(partial(neighbors, matrix(), 10))
        yield versus(job, label, ours, products(matrix(), matrix(), 11))
    if inputs.wants(job := "few queries: `match`, 100 documents against all"):
        sides = matrix()[:: matrix().shape[0] // 100][:100], matrix()
        theirs = products(*sides, 1, peers=BOTH_PEERS)
        yield versus(job, label, seconds(partial(match, *sides)), theirs)


def million_names(names: list[str]) -> list[str]:
    """Make distinct names from the first word of one real name and the rest of another."""
    generator, made = random.Random(0), dict.fromkeys(names)
    parts = [name.partition(" ") for name in made]
    while len(made) < 1_000_000:
        made[f"{generator.choice(parts)[0]} {generator.choice(parts)[2]}".strip()] = None
    return list(made)


def million_rows(inputs: Inputs) -> Iterator[Row]:
    names = million_names(inputs.texts(NAMES))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "names.json")
        path.write_text(json.dumps(names), "ascii")
        setup = f"import json\nfrom tfidf_c import *\nnames = json.load(open({str(path)!r}))"
        for join in (pairs, groups):
            start = time.perf_counter()
            join(names, 0.8, analyzer=CHARS)
            taken = duration(time.perf_counter() - start)
            call = f"{join.__name__}(names, 0.8, analyzer=Analyzer.chars(3))"
            ours = f"{taken}, {megabytes(added_memory(setup, call))} added"
            yield Row(f"a million names: `{join.__name__}` at 0.8", f"{NAMES}, recombined", ours)


def first_matches(folder: Path, target: float) -> Iterator[Row]:
    def table(name: str) -> list[dict[str, str]]:
        with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as lines:
            return list(csv.DictReader(lines))

    left, right = table("left"), table("right")
    truth = {(pair["left_id"], pair["right_id"]) for pair in table("matches")}

    def accuracy(queries: Any, found: Any) -> float:
        chosen = {(left[i]["id"], right[j]["id"]) for i, j in zip(queries, found, strict=True)}
        return len(chosen & truth) / len({left_id for left_id, _ in truth})

    queries, names = ([row["name"] for row in side] for side in (left, right))
    everything = grouper(queries, names, min_similarity=0.01, max_n_matches=len(names))
    closest = everything.loc[everything.groupby("left_index")["similarity"].idxmax()]
    # This call keeps only each name's best query. Queries thus compete for names, which helps where
    # each has one partner, as here. So it stands beside our one_to_one too.
    competing = string_grouper.match_most_similar(
        *map(pd.Series, (names, queries)), min_similarity=0.01
    )
    chosen = competing["most_similar_index"].dropna().astype(int)
    peers = {
        "string_grouper": accuracy(closest["left_index"], closest["right_index"]),
        "its `match_most_similar`": accuracy(chosen.index, chosen),
    }
    for job, one_to_one in (("right first match", False), ("right first match, one to one", True)):
        ours = match(queries, names, one_to_one=one_to_one)
        yield quality(job, folder.name, accuracy(ours.left, ours.right), peers, target)
