"""Which file each entry of an index came from, however its path was typed."""

from __future__ import annotations

import json
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import chain, count
from typing import Any, NamedTuple

import tfidf_c
from tfidf_c._base.lazy import cached_property
from tfidf_c._cli.cells import as_whole_number
from tfidf_c._cli.indexing.entries import DOCUMENT, SOURCE, STAMP
from tfidf_c._cli.reading.files import InputFile, suffix_of
from tfidf_c._cli.reading.opening import read_text
from tfidf_c._cli.reading.settings import DOCUMENT_FORMATS, InputOptions

_ROW_NUMBER = re.compile(r":\d+$")


class IndexedSource(NamedTuple):
    """A file or a pipe that an index has read, and the choices that it keeps for it.

    A file is sought from the index's folder, which serves if the two have moved together, and
    then where it was, which serves if the index has moved alone. A pipe has only its name.
    """

    name: str  # what its ids are made of: its path as first typed, unless that was taken
    relative: str | None = None
    absolute: str | None = None
    passages: int = 0
    store: list[str] | None = None
    depth: int = 0  # how far below the folder that was indexed; 0 if the file itself was named
    # As it was last read.
    readers: int = 0  # the permissions to read it that others than its owner had
    id_column: str | None = None  # as in InputDocuments


class Known(NamedTuple):
    """What an index has of one source."""

    source: IndexedSource
    counts: dict[str, int]  # of its entries, by their value of SOURCE
    loose_ids: list[Any]  # of those that have none, since 0.1 or a program added them


class Catalog:
    """The sources of an index."""

    def __init__(self, index: tfidf_c.Index, path: str) -> None:
        self._index = index
        self._home = os.path.dirname(os.path.realpath(path))
        self._real_folder = cache(lambda folder: os.path.realpath(folder + "/").rstrip("/"))
        self._relative_folder = cache(lambda folder: os.path.relpath(folder + "/", self._home))
        self.known: dict[str, Known] = {}  # by place, or by a pipe's name
        sourced = 0
        for value, entries in index.facets(SOURCE, k=None):
            source = IndexedSource(*json.loads(value))
            known = self.known.setdefault(self._place_of(source), Known(source, {}, []))
            known.counts[value] = entries
            sourced += entries
        for place, known in self.known.items():
            if len(known.counts) > 1:  # rows are left from earlier, and the latest choices hold
                latest = index.get(index.ids({SOURCE: list(known.counts)})[-1]).metadata[SOURCE]
                self.known[place] = known._replace(source=IndexedSource(*json.loads(latest)))
        self.loose: dict[str, list[Any]] = {}  # ids, by the path that they may be made of
        if sourced < len(index):
            for id in index.ids({SOURCE: {"exists": False}}):
                self.loose.setdefault(_ROW_NUMBER.sub("", str(id)), []).append(id)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {_caseless(place): place for place in self.known}

    def find(self, file: InputFile) -> Known | None:
        place = file.place
        if place not in self.known and (other := self._spellings.get(_caseless(place))):
            with suppress(OSError):  # some file systems ignore letter case
                place = other if os.path.samefile(place, other) else place
        return self.known.get(place) or self._adopted(file)

    def find_pipe(self, name: str) -> Known | None:
        loose = Known(IndexedSource(name), {}, self.loose.pop(name)) if name in self.loose else None
        return self.known.get(_pipe(name), loose)

    def moved(self, stamps: list[str]) -> Iterator[tuple[str, Known]]:
        """Yield the first word of each of these stamps whose file has left its place."""
        seen = set()
        for id in self._index.ids({STAMP: stamps}) if stamps else ():
            metadata = self._index.get(id).metadata
            place = self._place_of(IndexedSource(*json.loads(metadata[SOURCE])))
            if place not in seen and not os.path.exists(place):
                seen.add(place)
                yield metadata[STAMP].split()[0], self.known[place]

    def ids_meant(self, given: str) -> list[Any]:
        """Return the entries that an argument names: a document's, or else a file's."""
        index = self._index
        spellings = given, as_whole_number(given)  # a program's ids may be numbers
        ids: list[Any] = [id for id in spellings if id in index][:1]
        known = self.find(InputFile(os.path.normpath(given), "text", os.path.realpath(given)))
        if ids:
            metadata = index.get(ids[0]).metadata
            if known and known.counts and metadata.get(SOURCE) not in known.counts:
                raise ValueError(
                    f"'{given}' is the id of one document, but here it is the path of another, "
                    f"'{known.source.name}'; give a full path"
                )
            return index.ids({DOCUMENT: metadata[DOCUMENT]}) if DOCUMENT in metadata else ids
        if known:
            return known.loose_ids + index.ids({SOURCE: list(known.counts)})
        if (tidied := os.path.normpath(given)) != given and tidied in index:
            return self.ids_meant(tidied)
        raise ValueError(f"the index has no document with the id '{given}'")

    def located(self, source: IndexedSource, file: InputFile) -> IndexedSource:
        depth = max(source.depth, file.depth)
        return source._replace(relative=self._relative(file), absolute=file.place, depth=depth)

    def free_name(self, file: InputFile, taken: set[str]) -> str:
        numbered = (f"{file.path} ({number})" for number in count(2))
        names = chain([file.path, self._relative(file), file.place], numbered)
        return next(name for name in names if name not in taken)

    def _relative(self, file: InputFile) -> str:
        folder, _, name = file.place.rpartition("/")
        return f"{self._relative_folder(folder)}/{name}".removeprefix("./")

    def _place_of(self, source: IndexedSource) -> str:
        if source.relative is None or source.absolute is None:
            return _pipe(source.name)
        beside = self._real(f"{self._home}/{source.relative}")
        if beside == source.absolute or os.path.exists(beside):
            return beside
        return self._real(source.absolute) if os.path.exists(source.absolute) else beside

    def _real(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        return f"{self._real_folder(folder)}/{name}"

    def _adopted(self, file: InputFile) -> Known | None:
        """Take the entries without a source whose ids spell this file's path."""
        if not self.loose:
            return None
        typed = [file.path, os.path.relpath(file.place)]
        steps = file.place.split("/")
        endings = ("/".join(steps[start:]) for start in range(len(steps)))
        names = []
        for name in dict.fromkeys([*typed, self._relative(file), *endings]):
            if name in self.loose:
                beside = os.path.realpath(os.path.join(self._home, name))
                unrivalled = name in typed and not os.path.exists(beside)
                if beside == file.place or unrivalled or self._has_text(name, file):
                    names.append(name)
        ids = [id for name in names for id in self.loose.pop(name)]
        return Known(IndexedSource(names[0]), {}, ids) if names else None

    def _has_text(self, id: str, file: InputFile) -> bool:
        with suppress(KeyError, OSError, ValueError):
            return bool(self._index.get(id).text == read_text(file.path, InputOptions()))
        return False


def html_file_of(metadata: Mapping[str, Any], index_path: str) -> str | None:
    """Return the HTML file that an entry came from, if it is still there."""
    source = IndexedSource(*json.loads(metadata.get(SOURCE, '[""]')))
    if source.absolute is None or DOCUMENT_FORMATS.get(suffix_of(source.absolute)) != "html":
        return None
    beside = f"{os.path.dirname(os.path.realpath(index_path))}/{source.relative}"
    return next(filter(os.path.isfile, [beside, source.absolute]), None)


def _pipe(name: str) -> str:
    return f"|{name}"  # which no file's place is


def _caseless(place: str) -> str:
    return unicodedata.normalize("NFC", place).casefold()
