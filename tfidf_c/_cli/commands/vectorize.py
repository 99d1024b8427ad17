"""``vectorize``."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import click

import tfidf_c
from tfidf_c._base.display import counted
from tfidf_c._cli import options
from tfidf_c._cli.feedback import note, progress_bar
from tfidf_c._cli.reading.documents import Inputs, note_shared_ids
from tfidf_c._cli.reading.settings import InputOptions
from tfidf_c._cli.writing import check_target


def count_or_share(given: str) -> int | float:
    if given.isdecimal():
        return int(given)
    if not 0 <= float(given) <= 1:
        raise ValueError("it must be a whole number of documents, or a share from 0.0 to 1.0")
    return float(given)


@click.command(short_help="Turn texts into a sparse TF-IDF or BM25 matrix.")
@options.inputs
@click.option(
    "-o", "--output", "path", metavar="FILE.npz", required=True, type=options.FILE, help="The file."
)
@click.option(
    "--min-df",
    type=count_or_share,
    metavar="N",
    default="1",
    help="Drop terms in fewer documents than this count (5) or share (0.01).",
)
@click.option(
    "--max-df",
    type=count_or_share,
    metavar="N",
    default="1.0",
    help="Drop terms in more documents than this count or share.",
)
@options.most_option("--max-features", "terms to keep, the commonest first")
@options.reading_options
@options.analysis_options
@options.weighting_option
def vectorize(
    inputs: tuple[str, ...],
    path: str,
    settings: InputOptions,
    analysis: options.Analysis,
    **chosen: Any,
) -> None:
    """Turn texts into a sparse matrix, with a row per document and a column per term.

    scipy.sparse.load_npz(FILE) gives the matrix. The file is a zip archive that also holds the
    columns' terms and the rows' ids: json.loads(numpy.load(FILE)["terms.json"]), and "ids.json".

    \b
    Example:
      tfidf-c vectorize reviews.csv --column body --min-df 2 -o reviews.npz
    """
    vectorizer = tfidf_c.Vectorizer(analysis.applied_to(), **options.typed(**chosen))
    reader = Inputs(inputs, settings)
    widest = check_target(path, reader.paths + analysis.paths)
    if not path.lower().endswith(".npz"):
        raise click.UsageError("The name of the matrix's file must end in .npz.")
    ids: list[str] = []

    def texts() -> Iterator[str]:
        for some in reader:
            ids.extend(some.ids)
            yield from some.texts
        if not ids:
            raise ValueError("there are no documents in the input")

    with progress_bar("Vectorising") as progress:
        matrix = vectorizer.fit_transform(texts(), progress=progress)
    note_shared_ids(ids)
    terms = vectorizer.get_feature_names_out().tolist()
    _save(path, widest, matrix, terms=terms, ids=ids)
    note(f"{path}: {counted(len(ids), 'document')} × {counted(len(terms), 'term')}")


def _save(path: str, widest: int, matrix: Any, **lists: list[str]) -> None:
    """Write SciPy's format, with lists as JSON: NumPy would pad each string to the longest."""
    import zipfile

    import numpy as np

    from tfidf_c._base.files import replacing

    with replacing(path, widest) as file, zipfile.ZipFile(file, "w") as archive:
        for name in ("format", "shape", "data", "indices", "indptr"):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, getattr(matrix, name))
        for name, strings in lists.items():
            archive.writestr(f"{name}.json", json.dumps(strings))
