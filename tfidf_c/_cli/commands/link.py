"""``link`` and ``resolve``."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import click

import tfidf_c
from tfidf_c._base.display import counted
from tfidf_c._cli import options
from tfidf_c._cli.commands import tables
from tfidf_c._cli.feedback import note
from tfidf_c._cli.reading.documents import InputDocuments, Inputs
from tfidf_c._cli.reading.layout import folded
from tfidf_c._cli.reading.settings import InputOptions
from tfidf_c._cli.writing import Output

SURE = 0.9  # a pair less probable than this is worth a person's look


@click.command(short_help="Decide which rows of two tables are the same thing.")
@options.threshold_option(0.5, "The least probability of a link.")
@click.option(
    "--one-to-one/--many", default=True, help="Give a row one partner at most, or any number."
)
@tables.two_inputs
@options.reading_options
@options.output_options
def link(
    key: tuple[str, ...],
    right_key: tuple[str, ...],
    settings: InputOptions,
    output: Output,
    **chosen: Any,
) -> None:
    """Link the rows of LEFT and RIGHT that are the same thing. Every row of LEFT is given, with
    the probability of its link, each column's similarity, and its partner's columns.

    It learns from the tables which columns belong together, and how much each tells. All but the
    ids are used, unless --column names some.

    \b
    Example:
      tfidf-c link orders.csv customers.xlsx -o linked.xlsx
    """
    both_named = settings.column and chosen["right_column"]
    readers = tables.both_sides(chosen, settings._replace(every_column=True))
    output.spare(readers[0].paths + readers[1].paths)
    sides = readers[0].all(), readers[1].all()
    own, other = map(_compared, sides, (r.settings for r in readers), (key, right_key or key))
    keys = tables.both_keys(sides, key, right_key)
    columns = list(zip(own, other, strict=True)) if both_named and len(own) == len(other) else None
    found = tfidf_c.link(own or [], other or [], columns, keys=keys, **chosen)
    linked = tables.write_matches(output, *sides, found)
    doubtful = counted(int((found.score < SURE).sum()), "link")
    note(
        f"{linked:,} of {counted(found.shape[0], 'row')} linked; {doubtful} below {SURE} to review"
    )
    _note_weights(found.weights)


@click.command(short_help="Group the rows of a table that are the same thing.")
@options.inputs
@options.threshold_option(0.5, "The least probability at which two groups merge.")
@tables.key_option
@tables.show_option
@options.reading_options
@options.output_options
def resolve(
    inputs: tuple[str, ...],
    threshold: float,
    key: tuple[str, ...],
    show: str,
    settings: InputOptions,
    output: Output,
) -> None:
    """Group the rows that are the same thing. Each row gains its group, which is the id of that
    group's first row, and its probability and each column's similarity against that row.

    It learns from the table how much each column tells. All but the ids are used, unless --column
    names some.

    \b
    Example:
      tfidf-c resolve customers.csv --show duplicates -o review.xlsx
    """
    reader = Inputs(inputs, settings._replace(every_column=True))
    output.spare(reader.paths)
    documents = reader.all()
    compared = _compared(documents, settings, key)
    columns = list(compared) if settings.column and compared else None
    keys = tables.keys_of(documents, key)
    found = tfidf_c.resolve(compared or [], columns, keys=keys, threshold=threshold)
    tables.write_groups(output, documents, found, show)
    _note_weights(found.weights)


def _compared(
    documents: InputDocuments, settings: InputOptions, keys: Sequence[str]
) -> dict[str, Any]:
    """Return the columns that were asked for, or else all but the ids and keys."""
    if not documents.ids:
        return {}
    names = tables.named(documents, settings.column, settings.option_prefix + "column")
    others = set(
        map(folded, [*keys, settings.id_column or settings.usual_id_column, "id", "row_id"])
    )
    names = names or [name for name in documents.columns if folded(name) not in others]
    if not names:
        raise ValueError("there is no column to compare, besides the ids and keys")
    return {name: documents.columns[name] for name in names}


def _note_weights(weights: dict[Hashable, float] | None) -> None:
    shown = [
        f"{' with '.join(name) if isinstance(name, tuple) else name} {weight:.1f}"
        for name, weight in sorted((weights or {}).items(), key=lambda item: -item[1])
    ]
    if shown:
        note(f"Weights: {', '.join(shown)}")
