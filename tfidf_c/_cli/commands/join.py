"""``dedupe`` and ``match``."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import click

import tfidf_c
from tfidf_c._base.display import counted
from tfidf_c._cli import options
from tfidf_c._cli.commands import tables
from tfidf_c._cli.feedback import note, progress_bar
from tfidf_c._cli.reading.documents import Inputs
from tfidf_c._cli.reading.layout import folded
from tfidf_c._cli.reading.settings import InputOptions
from tfidf_c._cli.writing import Output

BANDS = 1, 0.9, 0.7, 0.5, 0.3, 0  # of the scores that match reports without a threshold


def _weights(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, float]:
    weights = {}
    for each in given:
        name, _, weight = each.rpartition("=")
        if not name:
            raise click.BadParameter("it must be a column and its weight, as in name=3")
        weights[name] = click.FloatRange(0)(weight, option, context)
    return weights


_weight_option = click.option(
    "--weight",
    metavar="COLUMN=N",
    multiple=True,
    callback=_weights,
    help="Compare each column on its own, with this weight. Any other --column has 1.",
)

_measure_option = click.option(
    "--measure",
    type=click.Choice(["cosine", "jaccard", "containment"]),
    default="cosine",
    help="The cosine of the weights, or the share of all terms, or of one row's, that both have.",
)


def _with_weighted(settings: InputOptions, weights: dict[str, float]) -> InputOptions:
    """Add the weighted columns to those of --column."""
    typed = set(map(folded, settings.column))
    added = (name for name in weights if folded(name) not in typed)
    return settings._replace(column=(*settings.column, *added))


def _each_weight(settings: InputOptions, weights: dict[str, float]) -> list[float]:
    by_name = {folded(name): weight for name, weight in weights.items()}
    return [by_name.get(folded(name), 1) for name in settings.column]


@click.command(short_help="Group the rows or files that are near-duplicates.")
@options.inputs
@options.threshold_option(0.8, "The least score of a row with its group's first.")
@_measure_option
@click.option(
    "--linkage",
    type=click.Choice(["center", "connected"]),
    default="center",
    help="Group rows around a first row, or let any chain of like rows make one group.",
)
@_weight_option
@tables.key_option
@tables.show_option
@options.reading_options
@options.analysis_options
@options.weighting_option
@options.output_options
def dedupe(
    inputs: tuple[str, ...],
    weight: dict[str, float],
    key: tuple[str, ...],
    show: str,
    settings: InputOptions,
    analysis: options.Analysis,
    output: Output,
    **chosen: Any,
) -> None:
    """Group near-duplicates. Each row gains its group, which is the id of that group's first row,
    and its score against that row.

    Texts are compared by words. For names and addresses, --by chars forgives typos, and the
    command resolve needs no threshold.

    \b
    Example:
      tfidf-c dedupe customers.csv --column company --by chars -o grouped.csv
    """
    settings = _with_weighted(settings, weight)
    reader = Inputs(inputs, settings)
    output.spare(reader.paths + analysis.paths)
    chosen = options.typed(**chosen, analyzer=analysis.applied_to())
    documents = reader.all()
    items = documents.texts
    if weight:
        names = tables.named(documents, settings.column, "--weight")
        items = tables.table_of(documents)
        chosen["columns"] = dict(zip(names, _each_weight(settings, weight), strict=True))
    with progress_bar("Grouping") as progress:
        found = tfidf_c.groups(
            items, keys=tables.keys_of(documents, key), progress=progress, **chosen
        )
    tables.write_groups(output, documents, found, show)


@click.command(short_help="Find each row's closest in another list.")
@options.most_option("-k", "matches to give for a row", 1)
@options.threshold_option(None, "The least score of a match.")
@click.option("--one-to-one", is_flag=True, help="Use each row at most once, best pairs first.")
@_measure_option
@_weight_option
@tables.two_inputs
@options.reading_options
@options.analysis_options
@options.weighting_option
@options.output_options
def match(
    weight: dict[str, float],
    key: tuple[str, ...],
    right_key: tuple[str, ...],
    settings: InputOptions,
    analysis: options.Analysis,
    output: Output,
    **chosen: Any,
) -> None:
    """Find the closest row of RIGHT to each row of LEFT. Every row of LEFT is given, with its score
    and that row's columns, which are empty if none reaches the threshold.

    The closest row need not be the same thing: the command link decides that. Texts are compared
    by runs of three characters, which suits names. For prose, pass --by words.

    \b
    Example:
      tfidf-c match orders.csv customers.xlsx --column buyer --right-column name --threshold 0.5
    """
    settings = _with_weighted(settings, weight)
    readers = tables.both_sides(chosen, settings)
    output.spare(readers[0].paths + readers[1].paths + analysis.paths)
    chosen = options.typed(**chosen, analyzer=analysis.applied_to(tfidf_c.Analyzer.chars(3)))
    sides = readers[0].all(), readers[1].all()
    items = [side.texts for side in sides]
    if weight:
        own = tables.named(sides[0], settings.column, "--weight")
        other = tables.named(sides[1], readers[1].settings.column, "--right-column")
        items = list(map(tables.table_of, sides))
        names = tables.paired(own, other, "column")
        chosen["columns"] = dict(zip(names, _each_weight(settings, weight), strict=True))
    keys = tables.both_keys(sides, key, right_key)
    with progress_bar("Matching") as progress:
        found = tfidf_c.match(items[0], items[1], keys=keys, progress=progress, **chosen)
    matched = tables.write_matches(output, *sides, found)
    if "threshold" not in chosen:
        _note_bands(found)
    else:
        note(f"{matched:,} of {counted(found.shape[0], 'row')} matched")


def _note_bands(found: tfidf_c.Matches) -> None:
    import numpy as np

    best = found.score[np.unique(found.left, return_index=True)[1]]
    counts = np.histogram(best, BANDS[::-1])[0][::-1]
    note(f"{counted(found.shape[0], 'row')}, by the score of the closest row:")
    for (high, low), rows in zip(pairwise(BANDS), counts, strict=True):
        note(f"  {low:.1f} to {high:.1f} {rows:>10,}")
    note(f"  none found {found.shape[0] - len(best):>10,}")
    note("A closest row may be another thing. Choose a --threshold, or let tfidf-c link decide.")
