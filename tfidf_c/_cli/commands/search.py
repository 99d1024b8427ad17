"""``index``, ``remove``, ``search`` and ``similar``."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import click

import tfidf_c
from tfidf_c._base.display import shortened
from tfidf_c._cli import options
from tfidf_c._cli.cells import as_texts, repeated
from tfidf_c._cli.feedback import counted, listed, note, progress_bar
from tfidf_c._cli.reading import ID_ADVICE, Documents, InputOptions, Inputs
from tfidf_c._cli.reading.layout import LISTED_COLUMNS, find_name
from tfidf_c._cli.writing import Highlighted, Output, check_target, scores

SNIPPET_CHARACTERS = 160


def _where(context: click.Context, option: click.Parameter, tests: tuple[str, ...]) -> Any:
    allowed: dict[str, list[Any]] = {}
    for test in tests:
        field, equals, value = test.partition("=")
        if not equals or field.endswith(("<", ">", "!")):
            raise click.BadParameter(f"it must be COLUMN=VALUE, not '{test}'")
        allowed.setdefault(field.strip(), []).extend(_spellings(value.strip()))
    return allowed or None


index_argument = click.argument(
    "path", metavar="INDEX", type=click.Path(dir_okay=False, readable=False)
)
where_option = click.option(
    "--where",
    metavar="COLUMN=VALUE",
    multiple=True,
    callback=_where,
    help="Only rows with this value. Repeat it for other columns, or to allow other values.",
)


@click.command(short_help="Add documents to a search index, or make one.")
@index_argument
@options.inputs
@click.option("--sync", is_flag=True, help="Also remove every document that these inputs lack.")
@options.reading_options
@options.analysis_options
@options.weighting_option
def index(
    path: str,
    inputs: tuple[str, ...],
    sync: bool,
    settings: InputOptions,
    analysis: options.Analysis,
    weighting: tfidf_c.TfIdf | tfidf_c.BM25 | None,
) -> None:
    """Add documents to the file INDEX, making it if need be. A known id is replaced.

    An index keeps the texts, the other columns of a table for --where, and its own options on terms
    and weighting, which is bm25 by default.

    \b
    Example:
      tfidf-c index notes.index notes/ --stemmer english --sync
    """
    if os.path.exists(path):
        _check_is_index(path)
    reader = Inputs(inputs, settings, lasting_ids=True)
    check_target(path, reader.paths)
    documents = reader.all()
    _check_ids(documents.ids)

    with _locked(path):
        if os.path.exists(path):
            built = tfidf_c.Index.load(path)
            asked = analysis.applied_to(built.analyzer), weighting or built.weighting
            if asked != (built.analyzer, built.weighting):
                raise click.UsageError(
                    f"{path} was made with other options on terms or weighting. "
                    "Leave them out, or make a new index."
                )
        else:
            analyzer = analysis.applied_to(tfidf_c.Analyzer())
            built = tfidf_c.Index(analyzer, weighting or tfidf_c.BM25(), store_text=True)
        before = len(built)
        known = built.ids() if before else []
        if known and not isinstance(known[0], str):
            raise ValueError(f"{path} has numbers for ids, and the command line adds only text ids")
        with progress_bar("Indexing") as progress:
            built.add(documents.texts, documents.ids, _metadata(documents), progress=progress)
        added = len(built) - before
        removed = built.delete(list(set(known).difference(documents.ids))) if sync else 0
        built.save(path)
    note(
        f"{path}: {counted(len(built), 'document')} "
        f"({added:,} added, {len(documents.ids) - added:,} replaced, {removed:,} removed)"
    )


@click.command(short_help="Remove documents from an index.")
@index_argument
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def remove(path: str, ids: tuple[str, ...]) -> None:
    """Remove documents from INDEX. If an ID is unknown, nothing is removed.

    \b
    Example:
      tfidf-c remove notes.index notes/old.md
    """
    _check_is_index(path)
    with _locked(path):
        loaded = tfidf_c.Index.load(path)
        removed = loaded.delete(list({_known_id(loaded, path, given) for given in ids}))
        loaded.save(path)
    note(f"{path}: {counted(len(loaded), 'document')} ({removed:,} removed)")


@click.command(short_help="Find the documents that best answer a query.")
@index_argument
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@options.best_option(10, "results to give")
@where_option
@click.option("--all", "require_all", is_flag=True, help="Only documents with every word.")
@click.option("--explain", is_flag=True, help="Show each term's share of the score.")
@options.output_options
def search(
    path: str,
    words: tuple[str, ...],
    k: int,
    where: Any,
    require_all: bool,
    explain: bool,
    output: Output,
) -> None:
    """Find the documents of INDEX that best answer QUERY, which is plain text.

    \b
    Example:
      tfidf-c search notes.index "sourdough starter" -k 5
    """
    output.spare([path])
    loaded, query = tfidf_c.Index.load(path), " ".join(words)
    hits = loaded.search(query, k, require_all=require_all, where=_as_stored(where, loaded, path))
    results = _hits(hits, [_snippet(loaded, query, hit) for hit in hits])
    if explain:
        results["terms"] = [
            ", ".join(
                f"{term.term} {term.share:.4f}"
                for term in loaded.explain(query, hit.id).terms
                if term.share
            )
            for hit in hits
        ]
    output.write(results)


@click.command(short_help="Find the documents most like one in an index.")
@index_argument
@click.argument("id")
@options.best_option(10, "results to give")
@where_option
@options.output_options
def similar(path: str, id: str, k: int, where: Any, output: Output) -> None:
    """Find the documents of INDEX that are most like the one with this ID.

    \b
    Example:
      tfidf-c similar notes.index notes/sourdough.md
    """
    output.spare([path])
    loaded = tfidf_c.Index.load(path)
    hits = loaded.similar(_known_id(loaded, path, id), k, where=_as_stored(where, loaded, path))
    output.write(
        _hits(hits, [shortened((hit.text or "").strip(), SNIPPET_CHARACTERS) for hit in hits])
    )


@contextmanager
def _locked(path: str) -> Iterator[None]:
    """Keep other commands from changing an index. Readers need no lock: a save is atomic."""
    from filelock import FileLock

    folder, name = os.path.split(os.path.realpath(path))
    with FileLock(os.path.join(folder, f".{name}.lock")):
        yield


def _check_is_index(path: str) -> None:
    """Refuse another kind of file before anything is read, or a lock is left beside it."""
    from tfidf_c._base.container import MAGIC

    with open(path, "rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            raise ValueError(
                f"{path} is not an index, and was left as it is; the first argument names the index"
            )


def _check_ids(ids: Sequence[str]) -> None:
    if not all(ids):
        raise ValueError(f"row {ids.index('') + 1} has no id; {ID_ADVICE}")
    if shared := repeated(ids):
        raise ValueError(f"more than one document has the id {listed(shared)}; {ID_ADVICE}")


def _metadata(documents: Documents) -> list[dict[str, Any]] | None:
    names = [name for name in documents.columns if name not in documents.roles]
    if not names:
        return None
    columns = (map(str.strip, as_texts(documents.columns[name])) for name in names)
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _as_stored(where: dict[str, list[Any]] | None, loaded: tfidf_c.Index, path: str) -> Any:
    """Spell the columns of --where as the index does, and refuse one that no document has."""
    if not where or not len(loaded) or all(loaded.ids({name: {"!=": []}}) for name in where):
        return where
    names = list(dict.fromkeys(name for id in loaded.ids() for name in loaded.get(id).metadata))
    stored: dict[str, list[Any]] = {}
    for wanted, values in where.items():
        if (name := find_name(names, wanted)) is None:
            others = f"It has {listed(names, LISTED_COLUMNS)}." if names else "It has none."
            raise click.UsageError(f"{path} has no column '{wanted}' for --where. {others}")
        stored.setdefault(name, []).extend(values)
    return stored


def _spellings(given: str) -> list[str | int]:
    """Return what an argument may stand for: an index made in Python can hold numbers."""
    with suppress(ValueError):
        if str(int(given)) == given and int(given).bit_length() < 64:
            return [given, int(given)]
    return [given]


def _known_id(loaded: tfidf_c.Index, path: str, given: str) -> Any:
    for id in (*_spellings(given), os.path.normpath(given)):
        if id in loaded:
            return id
    raise ValueError(f"{path} has no document with the id '{given}'")


def _snippet(loaded: tfidf_c.Index, query: str, hit: tfidf_c.Hit) -> str:
    if hit.text is None:
        return ""
    passage = loaded.snippet(query, hit.id, SNIPPET_CHARACTERS)
    snippet = Highlighted(passage.text)
    snippet.spans = passage.spans
    return snippet


def _hits(hits: Sequence[tfidf_c.Hit], snippets: list[str]) -> dict[str, Sequence[Any]]:
    return {
        "id": [hit.id for hit in hits],
        "score": scores([hit.score for hit in hits]),
        "snippet": snippets,
    }
