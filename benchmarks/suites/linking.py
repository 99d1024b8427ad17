"""``link`` and ``resolve`` beside Splink, and exact Jaccard groups beside rensa's MinHash."""

from __future__ import annotations

import csv
import logging
import random
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rensa
import splink
from splink import comparison_library

from benchmarks import dirty_tables
from benchmarks.dirty_tables import Pairs, Record
from benchmarks.harness import Inputs, Row, best_time, duration, quality, versus
from tfidf_c import Analyzer, groups, link, match, pairs, resolve

TARGETS = {
    "abt_buy": 0.97,
    "dblp_acm": 0.99,
    "amazon_google": 0.75,
    "imdb_tmdb": 0.93,
    "imdb_dbpedia": 0.85,
}
SPLINK = "Splink, at its best threshold,"
FEW, LARGE = 200, 200_000
WORDS = re.compile(r"[^\W_]+").findall
once = partial(best_time, repeats=1, warm_up=False)


def rows(inputs: Inputs) -> Iterator[Row]:
    for name, target in TARGETS.items() if inputs.judged else ():
        yield from link_rows(inputs, name, *judged(inputs.judged / "matching" / name), target)
    for kind in dirty_tables.KINDS:
        yield from link_rows(inputs, f"made-up {kind}", *dirty_tables.two_tables(kind, 2000, 0.5))
    if inputs.wants("`resolve`: F1"):
        yield from resolve_rows(inputs)
    if inputs.wants("`groups` by Jaccard"):
        yield from jaccard_rows(inputs)
    if inputs.wants(job := f"`link`: two tables of {LARGE:,} rows"):
        left, right, true = dirty_tables.two_tables("companies", LARGE, 0.5)
        found: list[Any] = []
        ours = once(lambda: found.append(link(left, right)))
        texts = ([" ".join(row.values()) for row in side] for side in (left, right))
        theirs = once(partial(match, *texts, k=10))
        took = f"{duration(ours)}, F1 {f1(pairs_of(found[0]), true):.3f}"
        peer, ratio = f"our `match`, k=10, {duration(theirs)}", f"{ours / theirs:.1f} times as long"
        yield Row(job, "made-up companies", took, peer, ratio, "at most 4", ours <= 4 * theirs)


def read(path: Path) -> list[Record]:
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def judged(folder: Path, sides: Any = ("left", "right")) -> tuple[Any, Any, Pairs]:
    left, right = (read(folder / f"{side}.csv") for side in sides)
    lefts, rights = ({row["id"]: at for at, row in enumerate(side)} for side in (left, right))
    true = {(lefts[m["left_id"]], rights[m["right_id"]]) for m in read(folder / "matches.csv")}
    return left, right, true


def pairs_of(found: Any, least: float = 0) -> Pairs:
    return {(left, right) for left, right, score in found if score >= least}


def f1(found: Pairs, true: Pairs) -> float:
    return 2 * len(found & true) / (len(found) + len(true))


def link_rows(
    inputs: Inputs, name: str, left: Any, right: Any, true: Pairs, target: float | None = None
) -> Iterator[Row]:
    found = cache(lambda: link(left, right))
    if inputs.wants(job := "`link`: F1"):
        score = f1(pairs_of(found()), true)
        if target:
            yield quality(
                job, name, score, {SPLINK: best_f1(splink_pairs(left, right), true)}, target
            )
        else:
            yield Row(job, name, f"{score:.4f}")
    if inputs.wants(job := "`link`: true, of the pairs at 0.9 or more"):
        sure = pairs_of(found(), 0.9)
        yield Row(job, name, f"{len(sure & true):,} of {len(sure):,}")
    if inputs.wants(job := "`link`: rows accepted once each true pair has lost a row"):
        lost = sorted(true)
        sides = without(left, [a for a, _ in lost[::2]]), without(right, [b for _, b in lost[1::2]])
        yield accepted(job, name, *sides)
    if inputs.wants(job := f"`link`: rows accepted of {FEW} whose partners are gone"):
        lost = random.Random(0).sample(sorted(true), FEW)
        yield accepted(job, name, [left[a] for a, _ in lost], without(right, [b for _, b in lost]))


def without(table: list[Record], rows: list[int]) -> list[Record]:
    return [table[at] for at in np.delete(np.arange(len(table)), rows)]


def accepted(job: str, name: str, left: list[Record], right: list[Record]) -> Row:
    """The public sets leave true pairs unlisted, so also count the pairs that have one name."""
    found = link(left, right)
    share, equal = len(found) / min(len(left), len(right)), 0
    for one, other, _ in found:
        names = left[one].get("name", "").lower(), right[other].get("name", "").lower()
        equal += names[0] == names[1] != ""
    shown = f"{share:.1%}" + (f" ({equal} of the {len(found)} have one name)" if equal else "")
    return Row(job, name, shown, target="under 2%", met=share < 0.02)


def best_f1(ranked: list[tuple[int, int]], true: Pairs) -> float:
    right = np.cumsum([0, *(pair in true for pair in ranked)])
    return float((2 * right / (np.arange(len(right)) + len(true))).max())


def splink_pairs(left: list[Record], right: list[Record]) -> list[tuple[int, int]]:
    """Run a quick set-up, and return the best pairs that use no row twice, best first.

    Columns of one name are compared by Jaro-Winkler, and whole rows by their six rarest words. Rows
    are blocked by their rarest word, and by the starts of the two most varied columns.
    """
    logging.getLogger("splink").setLevel(logging.ERROR)
    shared = [name for name in left[0] if name in right[0] and name != "id"]
    names = [f"c{number}" for number in range(len(shared))]
    frames = [
        pd.DataFrame(
            [[row[name].lower()[:100] or None for name in shared] for row in side], columns=names
        )
        .rename_axis("unique_id")
        .reset_index()
        for side in (left, right)
    ]
    words = [
        [
            set(WORDS(" ".join(row[name][:100] for name in row if name != "id").lower()))
            for row in side
        ]
        for side in (left, right)
    ]
    counts = [Counter(chain(*side)) for side in words]
    for frame, side in zip(frames, words, strict=True):
        known = [[w for w in row if w in counts[0] and w in counts[1]] for row in side]
        known = [sorted(row, key=lambda w: (counts[0][w] * counts[1][w], w)) for row in known]
        frame["words"] = [row[:6] or None for row in known]
        frame["rarest"] = [row[0] if row else None for row in known]
    varied = frames[0][names].nunique().nlargest(2).index
    blocks = [splink.block_on(f"substr({name}, 1, 6)") for name in varied]
    settings = splink.SettingsCreator(
        link_type="link_only",
        comparisons=[comparison_library.JaroWinklerAtThresholds(n, [0.92, 0.8]) for n in names]
        + [comparison_library.ArrayIntersectAtSizes("words", [5, 4, 3, 2, 1])],
        blocking_rules_to_generate_predictions=[*blocks, splink.block_on("rarest")],
        probability_two_random_records_match=0.5 / max(len(left), len(right)),
    )
    database = splink.DuckDBAPI()
    tables = [
        database.register(frame, dataset_display_name=side)
        for frame, side in zip(frames, "ab", strict=True)
    ]
    linker = splink.Linker(tables, settings, log_level=logging.ERROR)
    linker.training.estimate_u_using_random_sampling(max_pairs=2e5, seed=0)
    for block in splink.block_on("rarest"), blocks[0]:
        linker.training.estimate_parameters_using_expectation_maximisation(block)
    scored = linker.inference.predict(threshold_match_probability=1e-4).as_pandas_dataframe()
    scored = scored.sort_values("match_weight", ascending=False)
    best = scored.drop_duplicates("unique_id_l").drop_duplicates("unique_id_r")
    return list(zip(best["unique_id_l"], best["unique_id_r"], strict=True))


def resolve_rows(inputs: Inputs) -> Iterator[Row]:
    def within(labels: Any) -> Pairs:
        return set(zip(*np.nonzero(np.triu(np.equal.outer(labels, labels), 1)), strict=True))

    if inputs.judged:
        table, _, listed = judged(inputs.judged / "matching" / "cora", ("table", "table"))
        true, found = {(min(pair), max(pair)) for pair in listed}, resolve(table)
        yield quality("`resolve`: F1", "cora", f1(within(found.label), true), {}, 0.85)
        sure = [(found.label[row], row) for row in np.flatnonzero(found.score >= 0.9)]
        sure = [pair for pair in sure if pair[0] != pair[1]]
        right = f"{len(true.intersection(sure)):,} of {len(sure):,}"
        yield Row("`resolve`: true, of the rows at 0.9 or more", "cora", right)
    for kind in dirty_tables.KINDS:
        table, things = dirty_tables.one_table(kind, 3000, 0.2)
        score = f1(within(resolve(table).label), within(things))
        yield Row("`resolve`: F1", f"made-up {kind}", f"{score:.4f}")


def jaccard_rows(inputs: Inputs) -> Iterator[Row]:
    """rensa takes terms, which Python must make; we always make ours.

    Its quickest way samples each row's terms, and flags the rows whose sketches meet another's. Its
    deduplicator is the one that picks rows to keep, as ``groups`` does.
    """
    texts = inputs.texts("en_passages")

    def shingles(text: str) -> list[str]:
        own = WORDS(text.lower())
        runs = zip(own, own[1:], own[2:], own[3:], own[4:], strict=False)
        return list(map(" ".join, runs)) or [" ".join(own)]

    def minhash(terms: list[list[str]]) -> Any:
        matrix = rensa.RMinHash.digest_matrix_from_token_sets_rho(terms, 128, 0)
        return rensa.RMinHashLSH(0.8, 128, 8).query_duplicate_flags_matrix_one_shot(matrix)

    def deduplicate(terms: list[list[str]]) -> Any:
        deduplicator = rensa.RMinHashDeduplicator(threshold=0.8, num_perm=128, use_lsh=True)
        return deduplicator.add_pairs(zip(map(str, range(len(terms))), terms, strict=True))

    for name, analyzer, terms_of in (
        ("words", Analyzer(), lambda text: WORDS(text.lower())),
        ("5-word shingles", Analyzer.shingles(5), shingles),
    ):
        terms: list[list[str]] = []
        making = once(partial(terms.extend, map(terms_of, texts)))
        ours = best_time(partial(groups, texts, 0.8, measure="jaccard", analyzer=analyzer))
        flagging, keeping = best_time(partial(minhash, terms)), once(partial(deduplicate, terms))
        job = f"`groups` by Jaccard at 0.8, {name}"
        yield versus(job, "en_passages", ours, {"rensa": making + flagging}, 2)
        job += "; rensa is handed its terms"
        yield versus(job, "en_passages", ours, {"rensa's deduplicator": keeping}, 2)
        yield versus(f"{job}, and only flags rows", "en_passages", ours, {"rensa": flagging}, 2)

        exact = pairs(terms, 0.8, measure="jaccard", analyzer=Analyzer(tokens="given"))
        paired, flags = np.union1d(exact.left, exact.right), np.array(minhash(terms))
        theirs = f"rensa {flags[paired].sum():,}, and {np.delete(flags, paired).sum():,} with none"
        yield Row(f"rows with a partner at 0.8, {name}", "en_passages", f"{len(paired):,}", theirs)
