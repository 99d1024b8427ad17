"""What the commands that compare rows share: their options, columns and results."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

import tfidf_c
from tfidf_c._base.display import counted
from tfidf_c._cli import options
from tfidf_c._cli.cells import Cells, repeated
from tfidf_c._cli.feedback import listed, note
from tfidf_c._cli.reading.documents import ID_ADVICE, InputDocuments, Inputs
from tfidf_c._cli.reading.layout import column_named
from tfidf_c._cli.reading.settings import InputOptions
from tfidf_c._cli.writing import Output, scores

key_option = click.option(
    "--key",
    metavar="COLUMN",
    multiple=True,
    help="Compare only rows that are equal in this column. Repeat it for more.",
)

show_option = click.option(
    "--show",
    type=click.Choice(["all", "duplicates", "unique"]),
    default="all",
    help="Give every row, the groups of two or more together, or each group's first row.",
)


def two_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Add LEFT, RIGHT and the options that read RIGHT its own way, which start ``right_``."""

    def right(name: str, **more: Any) -> options.Decorator:
        more.setdefault("help", f"RIGHT's --{name}, if it differs.")
        return click.option(f"--right-{name}", metavar="NAME", **more)

    decorators = [
        click.argument("left", type=click.Path(readable=False)),
        click.argument("right", type=click.Path(readable=False)),
        key_option,
        right("key", multiple=True),
        right("column", multiple=True),
        right("id-column"),
        right("sheet"),
        right("encoding", callback=options.check_encoding, help="RIGHT's, if it is not UTF-8."),
    ]
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


def both_sides(given: dict[str, Any], settings: InputOptions) -> tuple[Inputs, Inputs]:
    """Take the two inputs, and the options for reading RIGHT, out of those ``given``.

    RIGHT is read like LEFT unless told otherwise, but has its own encoding and may lack ids.
    """
    left, right = given.pop("left"), given.pop("right")
    if left == right == "-":
        raise click.UsageError("Standard input can be only one of LEFT and RIGHT.")
    inherited = settings._replace(
        option_prefix="--right-",
        encoding="utf-8",
        id_column="" if settings.id_column == "" else None,
        usual_id_column=settings.id_column or settings.usual_id_column,
    )
    own = {
        name: given.pop(f"right_{name}") for name in ("column", "id_column", "sheet", "encoding")
    }
    return Inputs([left], settings), Inputs([right], inherited._replace(**options.typed(**own)))


def named(documents: InputDocuments, wanted: Sequence[str], option: str) -> list[str]:
    """Return the columns' names as their table spells them."""
    if not documents.ids:
        return list(wanted)
    return [column_named("The input", documents.columns, name, option) for name in wanted]


def paired(left: list[str], right: list[str], option: str) -> list[tuple[str, str]]:
    if len(left) != len(right):
        raise click.UsageError(f"Give one --right-{option} for each --{option}, in the same order.")
    return list(zip(left, right, strict=True))


def table_of(documents: InputDocuments) -> Any:
    return documents.columns if documents.ids else []


def keys_of(documents: InputDocuments, wanted: Sequence[str], option: str = "--key") -> Any:
    """Return each row's key, or None if no column is wanted."""
    from tfidf_c._join import tables

    if not wanted:
        return None
    table = tables.InputTable("the input", table_of(documents))
    return table.keys(named(documents, wanted, option))


def both_keys(sides: Sequence[InputDocuments], key: Sequence[str], right_key: Sequence[str]) -> Any:
    paired(list(key), list(right_key or key), "key")
    if not key:
        return None
    return keys_of(sides[0], key), keys_of(sides[1], right_key or key, "--right-key")


def write_groups(
    output: Output, documents: InputDocuments, found: tfidf_c.Groups, show: str
) -> None:
    """Write the rows, each with the id of its group's first row, and its scores against that."""
    import numpy as np

    ids, firsts = _cells(documents.ids), found.representatives
    if shared := repeated(ids[firsts].tolist()):
        raise ValueError(
            f"unlike rows have the same id ({listed(shared)}), so it cannot name their groups; "
            + ID_ADVICE
        )
    own = documents.columns
    added = {"group": ids[found.label].tolist()}
    added |= {name: scores(values) for name, values in _measures(found).items()}
    if show != "all":
        sizes = np.bincount(found.label)
        together = np.argsort(found.label, kind="stable")
        rows = firsts if show == "unique" else together[sizes[found.label[together]] > 1]
        own, added = _rows(own, rows), _rows(added, rows)
    output.write(own, added)
    size = len(documents.ids)
    duplicates = counted(size - len(firsts), "duplicate")
    note(f"{counted(size, 'row')} in {counted(len(firsts), 'group')}: {duplicates}")


def write_matches(
    output: Output, left: InputDocuments, right: InputDocuments, found: tfidf_c.Matches
) -> int:
    """Write every left row, with its scores and its partners. Return how many have one."""
    import numpy as np

    unmatched = np.setdiff1d(np.arange(len(left.ids)), found.left)
    places = np.searchsorted(found.left, unmatched)
    # An unmatched row is paired with an empty one, put after the last of RIGHT.
    partners = {f"match_{name}": [*column, None] for name, column in right.columns.items()}
    output.write(
        _rows(left.columns, np.insert(found.left, places, unmatched)),
        {name: scores(np.insert(each, places, np.nan)) for name, each in _measures(found).items()},
        _rows(partners, np.insert(found.right, places, len(right.ids))),
    )
    return len(left.ids) - len(unmatched)


def _measures(found: tfidf_c.Matches | tfidf_c.Groups) -> dict[str, Any]:
    from tfidf_c._matches import similarity_columns

    name = "score" if found.similarity is None else "probability"
    return {name: found.score} | similarity_columns(found.similarity)


def _cells(column: Cells) -> Any:
    """Return an array of the cells as they are: ``np.array`` would look inside a list."""
    import numpy as np

    return np.fromiter(column, object, len(column))


def _rows(columns: Mapping[str, Cells], rows: Any) -> dict[str, Cells]:
    return {name: _cells(column)[rows].tolist() for name, column in columns.items()}
