"""A judged retrieval set, and the nDCG of a ranking on it."""

from __future__ import annotations

import csv
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

from benchmarks.harness import read_jsonl


class JudgedSet:
    """``texts`` and ``ids`` are the documents', and ``queries`` those that have judgements."""

    def __init__(self, folder: Path) -> None:
        documents = read_jsonl(folder / "corpus.jsonl")
        self.texts = [f"{each['title']} {each['text']}" for each in documents]
        self.ids = [str(each["id"]) for each in documents]
        grades: dict[str, dict[str, int]] = defaultdict(dict)
        with (folder / "qrels.tsv").open(encoding="utf-8") as lines:
            for row in csv.DictReader(lines, delimiter="\t"):
                grades[row["query_id"]][row["doc_id"]] = int(row["grade"])
        judged = [each for each in read_jsonl(folder / "queries.jsonl") if each["id"] in grades]
        self.queries = [each["text"] for each in judged]
        self._grades = [grades[each["id"]] for each in judged]

    def ndcg(self, rank: Callable[[str], Iterable[str]]) -> float:
        """Return the mean nDCG@10 of a function from a query to its best ids."""
        scores = [
            _gain(grades.get(id, 0) for id in rank(query))
            / _gain(sorted(grades.values(), reverse=True))
            for query, grades in zip(self.queries, self._grades, strict=True)
        ]
        return sum(scores) / len(scores)


def _gain(grades: Iterable[int]) -> float:
    return sum(grade / math.log2(rank) for rank, grade in enumerate(islice(grades, 10), 2))
