"""Files to documents, each with an id, a text and the cells of its row."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import compress
from typing import Any, NamedTuple

from tfidf_c._base.display import counted
from tfidf_c._cli.cells import Cells, as_prose, as_text, as_texts, distinct_names, repeated
from tfidf_c._cli.feedback import listed, note, note_skipped, progress_bar
from tfidf_c._cli.reading.extraction import Spans, extracted
from tfidf_c._cli.reading.files import InputFile, find_files
from tfidf_c._cli.reading.grid import Piece, in_pieces
from tfidf_c._cli.reading.layout import choose_columns, filled, folded
from tfidf_c._cli.reading.opening import is_binary, open_lines
from tfidf_c._cli.reading.parquet import read_parquet
from tfidf_c._cli.reading.records import read_records
from tfidf_c._cli.reading.separated import SEPARATORS, read_separated
from tfidf_c._cli.reading.settings import InputOptions
from tfidf_c._cli.reading.workbook import read_workbook

ID_ADVICE = "choose another --id-column, or number the rows with --id-column ''"
NAMED_FAILURES = 50  # of one cause


class InputDocuments(NamedTuple):
    ids: Sequence[str]
    texts: Sequence[str]
    columns: dict[str, Cells]  # the input's own, after one of ids if it had none
    roles: set[str]  # the columns that the ids and texts came from
    id_column: str | None = None  # folded; "" for numbered rows or lines, None for a whole file
    passages: Spans | None = None  # of a lone document, if they were asked for


class Inputs:
    """The documents of some inputs, to be read once.

    A line or row without an id gets its number, from 1. With several files it is ``path:number``.
    """

    def __init__(self, inputs: Iterable[str], settings: InputOptions) -> None:
        self.settings = settings
        self.found = find_files(inputs, settings)
        distinct: dict[str, InputFile] = {}
        for files in self.found.values():
            for file in files:
                if file.place not in distinct or not file.folder:  # one that is named is not a note
                    distinct[file.place] = file
        self.files = list(distinct.values())
        self._names: dict[str, str] = {}  # each column's first spelling, by its folded one
        self._fields: set[str] = set()  # those of JSON records that have a column
        self._binary: dict[InputFile, bool] = {}

    @property
    def paths(self) -> list[str]:
        """The files that will be read."""
        return [file.path for file in self.files if not self.is_binary(file)]

    def __iter__(self) -> Iterator[InputDocuments]:
        """Yield some documents at a time."""
        alone = len(self.paths) == 1
        for _, pieces in self.by_file({file: file.path for file in self.files}, alone):
            yield from pieces

    def by_file(
        self,
        names: dict[InputFile, str],
        alone: bool = False,
        words: Mapping[InputFile, int] | None = None,
    ) -> Iterator[tuple[InputFile, Iterator[InputDocuments]]]:
        """Read some of the files, making ids of these names. Of a folder's files, skip the binary
        ones, and name those whose text cannot be had. ``words`` asks for a file's passages."""
        binary = [file.path for file in names if self.is_binary(file)]
        note_skipped({"binary file": binary} if binary else {})
        files = [file for file in names if not self.is_binary(file)]
        whole = {file: words[file] if words else 0 for file in files if self._is_whole(file)}
        failures: dict[str, list[str]] = {}
        with closing(extracted(whole, self.settings)) as texts:
            for file in files:
                prefix = "" if alone else f"{names[file]}:"
                if file.is_table:
                    yield file, _blamed(file, self._rows(file, prefix))
                elif not self._is_whole(file):
                    yield file, _blamed(file, self._lines(file, prefix))
                elif isinstance(text := next(texts), Exception):
                    cause = getattr(text, "strerror", None) or str(text)
                    if not file.folder:
                        raise ValueError(f"{file.path}: {cause}")
                    failures.setdefault(cause, []).append(file.path)
                elif self.settings.lines:
                    yield file, _numbered_lines(text.whole.splitlines(), prefix)
                else:
                    yield file, iter([_plain([names[file]], [text.whole], None, text.passages)])
        for cause, paths in failures.items():
            note(f"Skipped {listed(paths, NAMED_FAILURES)}: {cause}")
        if failures and sum(map(len, failures.values())) + len(binary) == len(self.files):
            raise ValueError("none of the files could be read")

    def texts(self) -> Iterator[str]:
        return (text for some in self for text in some.texts)

    def all(self) -> InputDocuments:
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
        return InputDocuments(ids, texts, dict(columns), roles)

    def _is_whole(self, file: InputFile) -> bool:
        return not (file.is_table or (self.settings.lines and file.format == "text"))

    def is_binary(self, file: InputFile) -> bool:
        if file not in self._binary:
            self._binary[file] = False
            if file.folder and file.format == "text":
                with suppress(OSError, ValueError):  # reading it will say what is wrong
                    self._binary[file] = is_binary(file.path, self.settings)
        return self._binary[file]

    def _lines(self, file: InputFile, prefix: str) -> Iterator[InputDocuments]:
        with open_lines(file.path, self.settings) as lines:
            yield from _numbered_lines(lines, prefix)

    def _pieces(self, file: InputFile) -> Iterator[Piece]:
        if file.format in SEPARATORS:
            return read_separated(file.path, file.format, self.settings)
        if file.format == "xlsx":
            return read_workbook(file.path, self.settings)
        if file.format == "parquet":
            return read_parquet(file)
        return read_records(file.path, file.format, self.settings, self._fields)

    def _named_alike(self, piece: Piece) -> Piece:
        """Spell columns as earlier tables did, so that ``Name`` goes on from ``name``."""
        firsts = [self._names.setdefault(folded(name), name) for name in piece]
        renamed = dict(zip(firsts, piece.values(), strict=True))
        return renamed if len(renamed) == len(piece) else piece

    def _rows(self, file: InputFile, prefix: str) -> Iterator[InputDocuments]:
        chosen = None
        rows = empty = without_text = 0
        for piece in filter(None, self._pieces(file)):
            piece = self._named_alike(piece)
            text_names, id_name = chosen = chosen or choose_columns(file.path, piece, self.settings)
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
            id_column = "" if id_name is None else folded(id_name)
            if id_name is None:
                ids = [f"{prefix}{number}" for number in range(rows + 1, rows + 1 + len(texts))]
                id_name = distinct_names([*piece, "row_id" if "id" in piece else "id"])[-1]
                piece = {id_name: ids, **piece}
            else:
                ids = list(map(str.strip, _joined(piece, [id_name], as_text)))
            rows += len(texts)
            yield InputDocuments(ids, texts, piece, {id_name, *text_names}, id_column)
        if empty:
            note(f"{file.path}: skipped {counted(empty, 'empty row')}")
        if without_text:
            note(f"{file.path}: found no text in {counted(without_text, 'row')}")


def note_shared_ids(ids: Sequence[str]) -> None:
    """For results that have nothing but an id to say whose they are."""
    if shared := repeated(ids):
        note(f"Some rows have the same id ({listed(shared)}); {ID_ADVICE}")


def _blamed(file: InputFile, pieces: Iterator[InputDocuments]) -> Iterator[InputDocuments]:
    try:
        yield from pieces
    except ValueError as error:
        raise ValueError(f"{file.path}: {error}") from None


def _numbered_lines(lines: Iterable[str], prefix: str) -> Iterator[InputDocuments]:
    first = 1
    for piece in in_pieces(map(str.strip, lines)):
        numbers = compress(range(first, first + len(piece)), piece)
        yield _plain([f"{prefix}{number}" for number in numbers], list(filter(None, piece)), "")
        first += len(piece)


def _plain(ids: list[str], texts: list[str], *more: Any) -> InputDocuments:
    return InputDocuments(ids, texts, {"id": ids, "text": texts}, {"id", "text"}, *more)


def _joined(piece: Piece, names: list[str], convert: Callable[[Any], str]) -> Sequence[str]:
    size = len(next(iter(piece.values())))
    # Records may lack a field.
    parts = [as_texts(piece.get(name, [""] * size), convert) for name in names]
    if len(parts) == 1:
        return parts[0]
    return ["\n".join(filter(None, cells)) for cells in zip(*parts, strict=True)]
