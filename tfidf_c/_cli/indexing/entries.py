"""Documents as an index holds them: whole or in passages, with their columns as metadata."""

from __future__ import annotations

import datetime
import math
from collections.abc import Collection, Iterator, Mapping
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

import tfidf_c
from tfidf_c._cli.cells import as_prose, as_record, as_text, as_texts
from tfidf_c._cli.reading.extraction import PAGE_BREAK, Spans, passages_of
from tfidf_c._cli.reading.layout import find_name, folded

if TYPE_CHECKING:
    from tfidf_c._cli.reading.documents import InputDocuments

# The command line's own metadata.
OWN = "tfidf-c."
SOURCE = OWN + "source"  # a IndexedSource, as JSON
STAMP = OWN + "stamp"  # on a file's last entry: tells whether the file has changed
DOCUMENT = OWN + "document"  # on each passage of a document that has several: the document's id
LATER = OWN + "later"  # on each such passage but the first
PAGE = OWN + "page"  # on which the entry starts
LINE = OWN + "line"

BREAKS = {PAGE: PAGE_BREAK, LINE: "\n"}


class Entries(NamedTuple):
    """The arguments of ``Index.add``."""

    texts: list[Any]
    ids: list[str]
    metadata: list[dict[str, Any]]

    def extend(self, more: Entries) -> None:
        self.texts.extend(more.texts)
        self.ids.extend(more.ids)
        self.metadata.extend(more.metadata)

    def chosen(self, flags: list[bool]) -> Entries:
        return Entries._make(list(compress(column, flags)) for column in self)

    def last(self) -> Entries:
        return Entries._make(column[-1:] for column in self)


def columns_of(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Return the user's part of an entry's metadata."""
    return {name: value for name, value in metadata.items() if not name.startswith(OWN)}


def whole_documents(index: tfidf_c.Index, query: Any, where: Any, require_all: bool) -> Any:
    """Return the arguments of some searches that find one entry of each matching document."""
    search = {"query": query, "where": where, "require_all": require_all}
    if not (cut := index.facets(DOCUMENT, k=None, **search)):
        return [search]
    uncut = {"$and": [{DOCUMENT: {"exists": False}}, *filter(None, [where])]}
    firsts = {DOCUMENT: [id for id, _ in cut], LATER: {"exists": False}}
    return [search | {"where": uncut}, {"where": firsts}]


def count_documents(index: tfidf_c.Index) -> int:
    return len(index) - sum(count for _, count in index.facets(LATER))


def entries_of(
    documents: InputDocuments,
    own: dict[str, Any],
    store: Collection[str] | None,
    fields: Collection[str] | None,
) -> Entries:
    """``own`` goes into each entry's metadata, with the columns in ``store``, or else all."""
    wanted = None if store is None else set(map(folded, store))
    names = [
        name
        for name in documents.columns
        if (name not in documents.roles if wanted is None else folded(name) in wanted)
    ]
    if reserved := [name for name in names if name.startswith(OWN)]:
        raise ValueError(f"the index keeps the name '{reserved[0]}' for itself; rename that column")
    columns = [documents.columns[name] for name in names]
    if all(set(map(type, column)) <= {str} for column in columns):  # the usual case, and quicker
        metadata = [own.copy() for _ in documents.ids]
        for name, column in zip(names, columns, strict=True):
            for record, cell in zip(metadata, column, strict=True):
                record[name] = cell.strip()
    else:
        records = (_stored(as_record(names, row)) for row in zip(*columns, strict=True))
        metadata = [{k: v for k, v in record.items() if v is not None} | own for record in records]
    texts = list(_in_fields(documents, fields) if fields else documents.texts)
    return Entries(texts, list(documents.ids), metadata)


def in_passages(entries: Entries, words: int, found: Spans | None) -> Entries:
    """Cut each entry up, where it was ``found`` to divide if it is alone. The first passage keeps
    the id, and the next are ``id#2`` and so on."""
    cut = Entries([], [], [])
    for text, id, metadata in zip(*entries, strict=True):
        passages = passages_of(text, words) if found is None else found
        shared = metadata | {DOCUMENT: id} if len(passages) > 1 else metadata
        done = 0
        for number, (start, end) in enumerate(passages or [(0, 0)], 1):
            shared = shared | place_in(text, done, start, shared)
            done = start
            cut.texts.append(text[start:end])
            cut.ids.append(f"{id}#{number}" if number > 1 else id)
            cut.metadata.append(shared | {LATER: True} if number > 1 else shared)
    return cut


def place_in(text: str, start: int, end: int, metadata: Mapping[str, Any]) -> dict[str, int]:
    """Return the page or line of ``text[end]``, given that of ``text[start]`` in ``metadata``."""
    return {
        unit: metadata[unit] + text.count(mark, start, end)
        for unit, mark in BREAKS.items()
        if unit in metadata
    }


def _in_fields(documents: InputDocuments, fields: Collection[str]) -> Iterator[dict[str, str]]:
    """A document that has none of the fields, such as a text file, goes into the last."""
    columns = {
        field: as_texts(documents.columns[name], as_prose)
        for field in fields
        if (name := find_name(documents.columns, field))
    } or {list(fields)[-1]: documents.texts}
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _stored(cell: Any) -> Any:
    """Keep a cell's type if metadata can hold it, and otherwise its text."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, dict):
        return {name: _stored(item) for name, item in cell.items()}
    if isinstance(cell, list | tuple):
        return list(map(_stored, cell))
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else as_text(cell) or None
    return cell if cell is None or isinstance(cell, int | datetime.date) else as_text(cell)
