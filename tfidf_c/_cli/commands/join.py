"""``dedupe`` and ``match``."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import click

import tfidf_c
from tfidf_c._cli import options
from tfidf_c._cli.cells import Column, repeated
from tfidf_c._cli.feedback import counted, listed, note, progress_bar
from tfidf_c._cli.reading import ID_ADVICE, Reader, Settings
from tfidf_c._cli.writing import Output, scores


@click.command(short_help="Group the rows or files that are near-duplicates.")
@options.inputs
@options.threshold_option(0.8, "The least cosine of a row with its group's first.")
@click.option(
    "--show",
    type=click.Choice(["all", "duplicates", "unique"]),
    default="all",
    help="Give every row, the groups of two or more together, or each group's first row.",
)
@options.reading_options
@options.analysis_options
@options.weighting_option
@options.output_options
def dedupe(
    inputs: tuple[str, ...],
    threshold: float,
    show: str,
    settings: Settings,
    analysis: options.Analysis,
    weighting: tfidf_c.TfIdf | tfidf_c.BM25 | None,
    output: Output,
) -> None:
    """Group near-duplicates. Each row gains its group, which is the id of that group's first row,
    and its score against that row.

    Texts are compared by words. For names and addresses, --by chars forgives typos.

    \b
    Example:
      tfidf-c dedupe customers.csv --column company --by chars -o grouped.csv
    """
    import numpy as np

    reader = Reader(inputs, settings)
    output.spare(reader.paths + analysis.paths)
    analyzer = analysis.applied_to(tfidf_c.Analyzer())
    documents = reader.all()
    with progress_bar("Grouping") as progress:
        found = tfidf_c.groups(
            documents.texts,
            threshold,
            analyzer=analyzer,
            weighting=weighting or tfidf_c.TfIdf(tf="log"),
            progress=progress,
        )

    ids, firsts = _cells(documents.ids), found.representatives
    if shared := repeated(ids[firsts].tolist()):
        raise ValueError(
            f"unlike rows have the same id ({listed(shared)}), so it cannot name their groups; "
            + ID_ADVICE
        )
    own = documents.columns
    added = {"group": ids[found.label].tolist(), "score": scores(found.score)}
    if show != "all":
        sizes = np.bincount(found.label)
        together = np.argsort(found.label, kind="stable")
        rows = firsts if show == "unique" else together[sizes[found.label[together]] > 1]
        own, added = _table_rows(own, rows), _table_rows(added, rows)
    output.write(own, added)
    size = len(documents.ids)
    duplicates = counted(size - len(firsts), "duplicate")
    note(f"{counted(size, 'row')} in {counted(len(firsts), 'group')}: {duplicates}")


@click.command(short_help="Match each row of one list to the closest in another.")
@click.argument("left", type=click.Path(readable=False))
@click.argument("right", type=click.Path(readable=False))
@options.best_option(1, "matches to give for a row")
@options.threshold_option(0.0, "The least cosine of a match.")
@click.option("--one-to-one", is_flag=True, help="Use each row at most once, best pairs first.")
@click.option(
    "--right-column", metavar="NAME", multiple=True, help="RIGHT's --column, if it differs."
)
@click.option("--right-id-column", metavar="NAME", help="RIGHT's --id-column, if it differs.")
@click.option("--right-sheet", metavar="NAME", help="RIGHT's --sheet, if it differs.")
@click.option(
    "--right-encoding",
    metavar="NAME",
    callback=options.check_encoding,
    help="RIGHT's encoding, if it is not UTF-8.",
)
@options.reading_options
@options.analysis_options
@options.weighting_option
@options.output_options
def match(
    left: str,
    right: str,
    k: int,
    threshold: float,
    one_to_one: bool,
    settings: Settings,
    analysis: options.Analysis,
    weighting: tfidf_c.TfIdf | tfidf_c.BM25 | None,
    output: Output,
    **of_right: Any,
) -> None:
    """Match each row of LEFT to the closest in RIGHT. Every row of LEFT is given, with its score
    and the columns of its match, which are empty if it has none.

    Texts are compared by runs of three characters, which suits names. For prose, pass --by words.

    \b
    Example:
      tfidf-c match orders.csv customers.xlsx --column buyer --right-column name --threshold 0.5
    """
    import numpy as np

    if left == right == "-":
        raise click.UsageError("Standard input can be only one of LEFT and RIGHT.")
    readers = Reader([left], settings), Reader([right], _settings_of_right(settings, of_right))
    output.spare(readers[0].paths + readers[1].paths + analysis.paths)
    analyzer = analysis.applied_to(tfidf_c.Analyzer.chars(3))
    queries, reference = readers[0].all(), readers[1].all()
    with progress_bar("Matching") as progress:
        found = tfidf_c.match(
            queries.texts,
            reference.texts,
            k,
            threshold,
            analyzer=analyzer,
            weighting=weighting or tfidf_c.TfIdf(),
            one_to_one=one_to_one,
            progress=progress,
        )

    size = len(queries.ids)
    unmatched = np.setdiff1d(np.arange(size), found.left)
    places = np.searchsorted(found.left, unmatched)
    # An unmatched row is paired with an empty one, put after the last of RIGHT.
    partners = {f"match_{name}": [*column, None] for name, column in reference.columns.items()}
    output.write(
        _table_rows(queries.columns, np.insert(found.left, places, unmatched)),
        {"score": scores(np.insert(found.score, places, np.nan))},
        _table_rows(partners, np.insert(found.right, places, len(reference.ids))),
    )
    note(f"{size - len(unmatched):,} of {counted(size, 'row')} matched")


def _settings_of_right(left: Settings, given: dict[str, Any]) -> Settings:
    """RIGHT is read like LEFT unless told otherwise, but it need not have LEFT's column of ids."""
    inherited = left._replace(
        option_prefix="--right-",
        encoding="utf-8",
        id_column="" if left.id_column == "" else None,
        usual_id_column=left.id_column or left.usual_id_column,
    )
    changes = {
        name.removeprefix("right_"): value
        for name, value in given.items()
        if value not in (None, ())
    }
    return inherited._replace(**changes)


def _cells(column: Column) -> Any:
    """Return an array of the cells as they are: ``np.array`` would look inside a list."""
    import numpy as np

    return np.fromiter(column, object, len(column))


def _table_rows(columns: Mapping[str, Column], rows: Any) -> dict[str, Column]:
    return {name: _cells(column)[rows].tolist() for name, column in columns.items()}
