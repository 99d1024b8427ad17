"""The libraries that the index on disk is timed beside, each with an index in a folder."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import tantivy


def folder_size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


class Tantivy:
    """Its hits are addresses: the time to look their ids up is left out."""

    def __init__(
        self,
        folder: Path,
        texts: list[str],
        *,
        positions: bool = True,
        store_text: bool = False,
        groups: list[str] | None = None,
    ) -> None:
        builder = tantivy.SchemaBuilder()
        recorded = "position" if positions else "freq"
        builder.add_text_field("text", stored=store_text, index_option=recorded)
        if groups:
            builder.add_text_field("group", fast=True, tokenizer_name="raw", index_option="basic")
        self.folder, self.schema = folder, builder.build()
        self.index = tantivy.Index(self.schema, str(folder))
        writer = self.index.writer(heap_size=1_000_000_000)
        for row, text in enumerate(texts):
            document = tantivy.Document()
            document.add_text("text", text)
            if groups:
                document.add_text("group", groups[row])
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        self.index.reload()
        self.searcher = self.index.searcher()

    def query(self, operator: str, words: str) -> tantivy.Query:
        if operator == "prefix":  # unranked: every hit has the same score
            return tantivy.Query.regex_query(self.schema, "text", f"{words}.*")
        if operator.startswith("fuzzy"):  # unranked too
            return tantivy.Query.fuzzy_term_query(self.schema, "text", words, int(operator[-1]))
        text = f'"{words}"' if operator == "phrase" else words
        return self.index.parse_query(text, ["text"], conjunction_by_default=operator == "and")

    def search(self, operator: str, words: str) -> Any:
        return self.searcher.search(self.query(operator, words), 10, count=False).hits

    def count(self, operator: str, words: str) -> Any:
        return self.searcher.search(self.query(operator, words), 1, count=True).count

    def facets(self, operator: str, words: str) -> Any:
        commonest = {"groups": {"terms": {"field": "group", "size": 10}}}
        return self.searcher.aggregate(self.query(operator, words), commonest)

    def adder(self) -> Callable[[str], Any]:
        """Return a function that commits a one-word document and finds it."""
        writer = self.index.writer(num_threads=1)

        def add_and_find(word: str) -> Any:
            writer.add_document(tantivy.Document(text=word))
            writer.commit()
            self.index.reload()
            return self.index.searcher().search(self.query("or", word), 10, count=False).hits[0]

        return add_and_find


class Infino:
    """It keeps the texts, and has no prefix or fuzzy search."""

    OPERATORS = ("or", "and", "phrase")

    def __init__(self, folder: Path, texts: list[str]) -> None:
        import infino
        import pyarrow as pa

        self.folder = folder / "data"
        database = infino.connect(str(self.folder), cache_dir=str(folder / "cache"))
        schema = pa.schema([pa.field("text", pa.large_utf8(), nullable=False)])
        indexed = infino.IndexSpec().fts("text", positions=True)
        self.table = database.create_table("passages", schema, indexed)
        self.table.append(pa.table([pa.array(texts, pa.large_utf8())], schema=schema))

    def search(self, operator: str, words: str) -> Any:
        text = f'"{words}"' if operator == "phrase" else words
        return self.table.bm25_search("text", text, 10, "and" if operator == "and" else "or")
