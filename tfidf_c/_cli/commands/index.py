"""``index`` and ``remove``."""

from __future__ import annotations

import os
from typing import Any

import click

import tfidf_c
from tfidf_c._base.display import counted
from tfidf_c._cli import options
from tfidf_c._cli.feedback import note
from tfidf_c._cli.indexing.entries import count_documents
from tfidf_c._cli.indexing.opening import changing, open_index
from tfidf_c._cli.indexing.sources import Catalog
from tfidf_c._cli.reading.documents import Inputs
from tfidf_c._cli.reading.settings import InputOptions
from tfidf_c._cli.writing import check_target


def _fields(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    fields = {}
    for field in given:
        name, equals, weight = field.partition("=")
        if equals and not weight.isdecimal():
            raise click.BadParameter(f"it must be a column and a count, like title=3, not {field}")
        fields[name] = int(weight or 1)
    return fields or None


@click.command(short_help="Add documents to a search index, or make one.")
@options.index_argument
@options.inputs
@click.option("--sync", is_flag=True, help="Also remove every document that these inputs lack.")
@click.option("--force", is_flag=True, help="Go on at the risk of losing or exposing documents.")
@click.option("--name", metavar="NAME", help="The id of what is piped in.")
@click.option(
    "--passages",
    type=click.IntRange(0),
    metavar="WORDS",
    help="Index passages of about this length, so that a search gives each document's best.",
)
@click.option(
    "--store",
    metavar="COLUMN",
    multiple=True,
    callback=lambda context, option, given: list(filter(None, given)) if given else None,
    help="Keep only this other column of a table. Repeat it for more; '' keeps none.",
)
@click.option(
    "--field",
    "fields",
    metavar="COLUMN[=N]",
    multiple=True,
    callback=_fields,
    help="Like --column, but searchable as COLUMN:word, and counted N times.",
)
@click.option("--positions/--no-positions", default=None, help="Without: smaller, but no phrases.")
@options.reading_options
@options.analysis_options
@options.weighting_option
def index(
    path: str,
    inputs: tuple[str, ...],
    settings: InputOptions,
    analysis: options.Analysis,
    **given: Any,
) -> None:
    """Add documents to the file INDEX, making it if need be. Only files that are new or have
    changed are read.

    An index keeps the texts, the other columns of a table, and its own options on terms and
    weighting, which is bm25 by default.

    \b
    Example:
      tfidf-c index notes.index notes/ --language english --sync
    """
    from tfidf_c._cli.indexing.plan import Choices
    from tfidf_c._cli.indexing.updating import Update

    choices = Choices._make(map(given.pop, Choices._fields))
    typed = options.typed(**given)
    if exists := os.path.exists(path):
        old = open_index(path)
        _check_options(old, path, typed | {"analyzer": analysis.applied_to(old.analyzer)})
        fields, made_with = old.fields, {}
    else:
        analyzer = analysis.applied_to()
        fields, made_with = typed.get("fields"), typed | {"analyzer": analyzer, "store_text": True}
    if fields:
        if choices.passages or settings.column:
            raise click.UsageError("An index with --field takes neither --column nor --passages.")
        settings = settings._replace(column=tuple(fields), column_is_typed="fields" in typed)
    if choices.name and all(map(os.path.isfile, inputs)):
        raise click.UsageError("--name is for what is piped in, as the input -.")

    reader = Inputs(inputs, settings)
    widest = check_target(path, inputs if exists else reader.paths)
    with changing(path, widest, **made_with) as opened:
        changes = Update(opened, path, reader, choices).run()
        summary = f"{_size(opened)} ({changes})"
    note(f"{path}: {summary}")


@click.command(short_help="Remove documents from an index.")
@options.index_argument
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def remove(path: str, ids: tuple[str, ...]) -> None:
    """Remove documents from INDEX, leaving no trace. An ID may also be any path to a file that was
    indexed. If one is unknown, nothing is removed.

    \b
    Example:
      tfidf-c remove notes.index notes/old.md
    """
    open_index(path)
    with changing(path) as opened:
        before, catalog = count_documents(opened), Catalog(opened, path)
        opened.delete(list({id for given in ids for id in catalog.ids_meant(given)}))
        summary = f"{_size(opened)} ({before - count_documents(opened):,} removed)"
        opened.compact()
    note(f"{path}: {summary}")


def _check_options(index: tfidf_c.Index, path: str, typed: dict[str, Any]) -> None:
    if any(getattr(index, option) != value for option, value in typed.items()):
        raise click.UsageError(
            f"{path} was made with other options on terms, weighting, fields or positions. "
            "Leave them out, or make a new index."
        )


def _size(index: tfidf_c.Index) -> str:
    documents = count_documents(index)
    passages = f" in {counted(len(index), 'passage')}" if len(index) > documents else ""
    return counted(documents, "document") + passages
