"""Files to documents, each with an id, a text and the cells of its row."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple

from tfidf_c._cli.cells import Column, as_prose, as_text, as_texts, distinct_names
from tfidf_c._cli.feedback import counted, note, progress_bar
from tfidf_c._cli.reading.files import File, find_files, open_lines, read_text
from tfidf_c._cli.reading.formats import read_table
from tfidf_c._cli.reading.grid import Piece, in_pieces
from tfidf_c._cli.reading.layout import choose_columns, filled, folded
from tfidf_c._cli.reading.settings import Settings

ID_ADVICE = "choose another --id-column, or number the rows with --id-column ''"


class Documents(NamedTuple):
    ids: Sequence[str]
    texts: Sequence[str]
    columns: dict[str, Column]  # the input's own, after one of ids if it had none
    roles: set[str]  # the columns that the ids and texts came from


class Reader:
    """The documents of some inputs, to be read once.

    A line or row without an id gets its number, from 1. With several files, or ``lasting_ids``, it
    is ``path:number``.
    """

    def __init__(
        self, inputs: Iterable[str], settings: Settings, lasting_ids: bool = False
    ) -> None:
        self._settings = settings
        self._files = find_files(inputs, settings)
        self._plain_numbers = len(self._files) == 1 and not lasting_ids
        self.paths = [file.path for file in self._files]
        self._names: dict[str, str] = {}  # each column's first spelling, by its folded one

    def __iter__(self) -> Iterator[Documents]:
        """Yield some documents at a time."""
        for file in self._files:
            try:
                if file.format != "text":
                    yield from self._rows(file)
                elif self._settings.lines:
                    yield from self._lines(file)
                else:
                    yield _plain([file.path], [read_text(file.path, self._settings)])
            except ValueError as error:
                raise ValueError(f"{file.path}: {error}") from None

    def texts(self) -> Iterator[str]:
        return (text for some in self for text in some.texts)

    def all(self) -> Documents:
        """Read everything. A column that only some inputs have is None in the others' rows."""
        ids: list[str] = []
        texts: list[str] = []
        columns: dict[str, list[object]] = {}
        roles: set[str] = set()
        with progress_bar("Reading") as progress:
            for some in self:
                for name, cells in some.columns.items():
                    column = columns.setdefault(name, [])
                    column += [None] * (len(ids) - len(column))
                    column += cells
                ids += some.ids
                texts += some.texts
                roles |= some.roles
                progress(len(ids), None)
        if not ids:
            note("Found no documents in the input.")
        for column in columns.values():
            column += [None] * (len(ids) - len(column))
        return Documents(ids, texts, dict(columns), roles)

    def _numbered(self, file: File, numbers: Iterable[int]) -> list[str]:
        prefix = "" if self._plain_numbers else f"{file.path}:"
        return [f"{prefix}{number}" for number in numbers]

    def _lines(self, file: File) -> Iterator[Documents]:
        with open_lines(file.path, self._settings) as lines:
            first = 1
            for piece in in_pieces(map(str.strip, lines)):
                numbers = compress(range(first, first + len(piece)), piece)
                yield _plain(self._numbered(file, numbers), list(filter(None, piece)))
                first += len(piece)

    def _named_alike(self, piece: Piece) -> Piece:
        """Spell columns as earlier tables did, so that ``Name`` goes on from ``name``."""
        firsts = [self._names.setdefault(folded(name), name) for name in piece]
        return (
            dict(zip(firsts, piece.values(), strict=True))
            if len(set(firsts)) == len(piece)
            else piece
        )

    def _rows(self, file: File) -> Iterator[Documents]:
        chosen = None
        rows = empty = without_text = 0
        for piece in filter(None, read_table(file.path, file.format, self._settings)):
            piece = self._named_alike(piece)
            text_names, id_name = chosen = chosen or choose_columns(
                file.path, piece, self._settings
            )
            texts = _joined(piece, text_names, as_prose)
            if not all(map(str.strip, texts)):
                kept = [
                    bool(text.strip() or filled([column[row] for column in piece.values()]))
                    for row, text in enumerate(texts)
                ]
                piece = {name: list(compress(column, kept)) for name, column in piece.items()}
                texts = list(compress(texts, kept))
                empty += kept.count(False)
                without_text += sum(not text.strip() for text in texts)
            if id_name is None:
                ids = self._numbered(file, range(rows + 1, rows + 1 + len(texts)))
                id_name = distinct_names([*piece, "row_id" if "id" in piece else "id"])[-1]
                piece = {id_name: ids, **piece}
            else:
                ids = list(map(str.strip, _joined(piece, [id_name], as_text)))
            rows += len(texts)
            yield Documents(ids, texts, piece, {id_name, *text_names})
        if empty:
            note(f"{file.path}: skipped {counted(empty, 'empty row')}")
        if without_text:
            note(f"{file.path}: found no text in {counted(without_text, 'row')}")


def _plain(ids: list[str], texts: list[str]) -> Documents:
    return Documents(ids, texts, {"id": ids, "text": texts}, {"id", "text"})


def _joined(piece: Piece, names: list[str], convert: Callable[[Any], str]) -> Sequence[str]:
    size = len(next(iter(piece.values())))
    # Records may lack a field.
    parts = [as_texts(piece.get(name, [""] * size), convert) for name in names]
    if len(parts) == 1:
        return parts[0]
    return ["\n".join(filter(None, cells)) for cells in zip(*parts, strict=True)]
