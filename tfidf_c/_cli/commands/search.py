"""``search`` and ``similar``."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import click

import tfidf_c
from tfidf_c._base.display import shortened
from tfidf_c._cli import options
from tfidf_c._cli.feedback import listed, note
from tfidf_c._cli.indexing.entries import (
    BREAKS,
    DOCUMENT,
    LINE,
    OWN,
    columns_of,
    place_in,
    whole_documents,
)
from tfidf_c._cli.indexing.filters import as_where, comparison, stored_column
from tfidf_c._cli.indexing.opening import open_index
from tfidf_c._cli.indexing.sources import Catalog, html_file_of
from tfidf_c._cli.reading.extraction import line_in_html
from tfidf_c._cli.writing import Highlighted, Output, scores

SNIPPET_CHARACTERS = 160

where_option = click.option(
    "--where",
    metavar="TEST",
    multiple=True,
    type=comparison,
    help="Only rows that pass: city=Hull, or with != < <= > >=. Repeat it for more.",
)
offset_option = click.option(
    "--offset", type=click.IntRange(0), metavar="N", default=0, help="Skip the best N results."
)
distinct_option = click.option(
    "--distinct",
    metavar="COLUMN",
    help="Give only the best result for each value. '' gives all of a document's passages.",
)


@click.command(short_help="Find the documents that best answer a query.")
@options.index_argument
@click.argument("words", metavar="QUERY", nargs=-1)
@options.most_option("-k", "results to give", 10)
@offset_option
@where_option
@distinct_option
@click.option("--all", "require_all", is_flag=True, help="Only documents with every word.")
@click.option("--plain", is_flag=True, help="Read QUERY as plain text, and correct nothing.")
@click.option("--explain", is_flag=True, help="Show each term's share of the score.")
@click.option("--count", is_flag=True, help="Give only the number of documents that match.")
@click.option("--facets", metavar="COLUMN", help="Give its commonest values among the matches.")
@options.output_options
def search(
    path: str,
    words: tuple[str, ...],
    plain: bool,
    explain: bool,
    count: bool,
    facets: str | None,
    output: Output,
    **chosen: Any,
) -> None:
    """Find the documents of INDEX that best answer QUERY. Misspelt words are corrected.

    QUERY may have "a phrase", +required, -excluded, prefix*, AND, OR, NOT and field:word. Put it
    in single quotation marks, so that the shell leaves those alone.

    \b
    Example:
      tfidf-c search notes.index '"rye flour" starter -yeast' -k 5
    """
    if not (words or count or facets):
        raise click.UsageError("Missing argument 'QUERY'.")
    output.spare([path])
    index = open_index(path)
    query: Any = " ".join(words) if plain else _query(index, " ".join(words))
    if count or facets:
        output.write(*_counts(index, query if words else None, None if count else facets, **chosen))
    else:
        hits = index.search(query, **_for_index(index, **chosen))
        shown = [_snippet(index, path, query, hit) for hit in hits]
        terms = {"terms": [_shares(index, query, hit) for hit in hits]} if explain else {}
        output.write(*_results(hits, shown, terms))


@click.command(short_help="Find the documents most like one in an index.")
@options.index_argument
@click.argument("id")
@options.most_option("-k", "results to give", 10)
@offset_option
@where_option
@distinct_option
@options.output_options
def similar(path: str, id: str, output: Output, **chosen: Any) -> None:
    """Find the documents of INDEX that are most like the one with this ID or path.

    \b
    Example:
      tfidf-c similar notes.index notes/sourdough.md
    """
    output.spare([path])
    index = open_index(path)
    ids = Catalog(index, path).ids_meant(id)
    chosen = _for_index(index, **chosen)
    if len(ids) == 1:
        hits = index.similar(ids[0], **chosen)
    else:  # a document's passages, or a file's rows
        text = "\n".join(_text(index.get(one).text) for one in ids)
        k, offset, own = chosen.pop("k"), chosen.pop("offset"), set(ids)
        found = index.search(text, offset + k + len(ids), **chosen)
        hits = [hit for hit in found if hit.id not in own][offset : offset + k]
    shown = [(shortened(_text(hit.text).strip(), SNIPPET_CHARACTERS), hit.metadata) for hit in hits]
    output.write(*_results(hits, shown, {}))


def _query(index: tfidf_c.Index, text: str) -> tfidf_c.Query | str:
    """Read a query as fully as the index can serve it, and say what was made of it."""
    from tfidf_c._search.query import UnsupportedQuery

    query = tfidf_c.Query(text, typos=index.weighting.norm is None)  # a cosine cannot correct
    try:
        corrections = index.corrections(query)
    except UnsupportedQuery as error:
        note(f"Searched for the plain text, since {error}")
        return text
    for word, nearest in corrections.items():
        note(f"No document has '{word}', so it stands for {listed(nearest)}.")
    return query


def _for_index(
    index: tfidf_c.Index, where: Any, distinct: str | None, **rest: Any
) -> dict[str, Any]:
    """Return the options as ``Index.search`` takes them."""
    if distinct:
        distinct = stored_column(index, distinct, "--distinct")
    elif distinct is None and DOCUMENT in index.metadata_fields():
        distinct = DOCUMENT
    return {"where": as_where(index, where), "distinct": distinct or None, **rest}


def _counts(
    index: tfidf_c.Index, query: Any, column: str | None, k: int, offset: int, **chosen: Any
) -> list[Mapping[str, Sequence[Any]]]:
    """Count the documents that match: in all, or by a column's values."""
    from tfidf_c._search.metadata.grouping import merged_facets

    searches = whole_documents(
        index, query, as_where(index, chosen["where"]), chosen["require_all"]
    )
    if column is None:
        return [{"count": [sum(index.count(**search) for search in searches)]}]
    name, most = stored_column(index, column, "--facets"), None if searches[1:] else offset + k
    found = merged_facets((index.facets(name, k=most, **it) for it in searches), offset + k)[
        offset:
    ]
    return [{name: [value for value, _ in found]}, {"count": [count for _, count in found]}]


def _text(text: Any) -> str:
    return "\n".join(text.values()) if isinstance(text, Mapping) else text or ""


def _snippet(
    index: tfidf_c.Index, path: str, query: Any, hit: tfidf_c.Hit
) -> tuple[str, Mapping[str, Any]]:
    """Return a hit's snippet, and the page or line of its first match."""
    if hit.text is None:
        return "", {}
    passage = index.snippet(query, hit.id, SNIPPET_CHARACTERS)
    snippet = Highlighted(passage.text)
    snippet.spans = passage.spans
    first = passage.spans[0][0] if passage.spans else 0
    place = place_in(_text(hit.text), 0, passage.start + first, hit.metadata)
    if not place and (page := html_file_of(hit.metadata, path)):
        with suppress(OSError, ValueError):
            return snippet, {LINE: line_in_html(page, snippet, first)}
    return snippet, place


def _shares(index: tfidf_c.Index, query: Any, hit: tfidf_c.Hit) -> str:
    terms = index.explain(query, hit.id).terms
    return ", ".join(f"{term.term} {term.share:.4f}" for term in terms if term.share)


def _results(
    hits: Sequence[tfidf_c.Hit],
    shown: Sequence[tuple[str, Mapping[str, Any]]],
    terms: dict[str, list[str]],
) -> list[Mapping[str, Sequence[Any]]]:
    found: dict[str, Sequence[Any]] = {
        "id": [hit.metadata.get(DOCUMENT, hit.id) for hit in hits],
        "score": scores([hit.score for hit in hits]),
        "snippet": [snippet for snippet, _ in shown],
        **terms,
    }
    for unit in BREAKS:
        if any(places := [place.get(unit) for _, place in shown]):
            found[unit.removeprefix(OWN)] = places
    stored = [columns_of(hit.metadata) for hit in hits]
    names = dict.fromkeys(name for record in stored for name in record)
    return [found, {name: [record.get(name) for record in stored] for name in names}]
