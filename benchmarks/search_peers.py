"""The search libraries that the index is timed beside, each at its fastest, on one thread."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

WORD = r"(?u)\w+"  # so that they index what the default analyzer does


class Bm25s:
    """bm25s with numba, or its fork bm25q, whose quantised scores are approximate."""

    def __init__(self, library: Any, texts: list[str], pattern: str = WORD, **options: Any) -> None:
        self.library = library
        self.pattern = pattern
        self.model = library.BM25(backend="numba", **options)
        self.model.index(self.tokenize(texts, return_ids=True), show_progress=False)

    def tokenize(self, texts: list[str], return_ids: bool = False) -> Any:
        return self.library.tokenize(
            texts,
            token_pattern=self.pattern,
            stopwords=None,
            return_ids=return_ids,
            show_progress=False,
        )

    def search_many(self, queries: list[str], k: int, mask: Any = None) -> Any:
        tokens = self.tokenize(queries)
        return self.model.retrieve(tokens, k=k, n_threads=1, show_progress=False, weight_mask=mask)

    def search(self, query: str, k: int, mask: Any = None) -> Any:
        return self.search_many([query], k, mask)


class Tantivy:
    """tantivy in memory. Its hits are addresses: the time to look their ids up is left out."""

    def __init__(self, texts: list[str], groups: list[int] | None = None) -> None:
        import tantivy

        builder = tantivy.SchemaBuilder()
        builder.add_text_field("text", index_option="freq")
        builder.add_integer_field("group", indexed=True)
        self.schema = builder.build()
        self.index = tantivy.Index(self.schema)
        writer = self.index.writer(heap_size=512_000_000, num_threads=1 if groups else 0)
        for row, text in enumerate(texts):
            document = tantivy.Document()
            document.add_text("text", text)
            if groups:
                document.add_integer("group", groups[row])
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        self.index.reload()
        self.searcher = self.index.searcher()

    def search(self, query: str, k: int, extra: str = "", require_all: bool = False) -> Any:
        parsed = self.index.parse_query(
            f"+({query}) {extra}" if extra else query, ["text"], conjunction_by_default=require_all
        )
        return self.searcher.search(parsed, k, count=False).hits

    def search_many(self, queries: list[str], k: int) -> Any:
        return [self.search(query, k) for query in queries]


class Pisa:
    def __init__(self, texts: list[str], folder: Path) -> None:
        from pyterrier_pisa import PisaIndex

        self.index = PisaIndex(str(folder), text_field="text", stemmer="none", stops="none")
        with _silenced():
            self.index.index({"docno": str(row), "text": text} for row, text in enumerate(texts))

    def searcher(self, k: int, algorithm: str) -> Any:
        """Return a function from queries to their results."""
        import pandas as pd

        with _silenced():
            retrieve = self.index.bm25(
                1.5, 0.75, k, threads=1, query_algorithm=algorithm, precompute_impact=True
            )
        return lambda queries: retrieve(
            pd.DataFrame({"qid": np.arange(len(queries)).astype(str), "query": queries})
        )


@contextmanager
def _silenced() -> Iterator[None]:
    """Keep what PISA's C++ logs out of the table."""
    sys.stdout.flush()
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    with open(os.devnull, "w") as nowhere:
        for descriptor in saved:
            os.dup2(nowhere.fileno(), descriptor)
    try:
        yield
    finally:
        for descriptor, copy in saved.items():
            os.dup2(copy, descriptor)
            os.close(copy)
