"""Before any file is read: what the index has of each, and whether it has changed since."""

from __future__ import annotations

import json
import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import tfidf_c
from tfidf_c._cli.feedback import listed
from tfidf_c._cli.indexing.entries import SOURCE, STAMP
from tfidf_c._cli.indexing.sources import Catalog, Known, Source
from tfidf_c._cli.reading import Documents, Inputs
from tfidf_c._cli.reading.files import File
from tfidf_c._cli.reading.layout import LISTED_COLUMNS, ColumnError, find_name
from tfidf_c._cli.reading.opening import STANDARD_INPUT


class Choices(NamedTuple):
    """The options of ``index`` that are not about reading or terms. None: as before."""

    sync: bool
    force: bool
    name: str | None
    passages: int | None
    store: list[str] | None


@dataclass(eq=False)
class Step:
    """One file's part in an update."""

    file: File
    source: Source
    value: str  # the source as its entries hold it
    known: Known | None
    stamp: str | None  # a pipe has none
    is_current: bool
    is_unnamed: bool
    # What reading it showed.
    was_read: bool = False
    has_text: bool = False
    has_own_ids: bool = False
    erases: bool = False


class Plan:
    def __init__(self, index: tfidf_c.Index, path: str, inputs: Inputs, choices: Choices) -> None:
        self._index, self._inputs, self._choices = index, inputs, choices
        self._catalog = catalog = Catalog(index, path)
        if not all(isinstance(ids[0], str) for ids in catalog.loose.values()):
            raise ValueError(f"{path} has numbers for ids, and the command line adds only text ids")
        self._stamps = {stamp for stamp, _ in index.facets(STAMP, k=None)}
        self._reading = repr(inputs.settings._replace(include=(), exclude=(), column_is_typed=True))
        sources = [known.source for known in catalog.known.values()]
        self._passages = max((source.passages for source in sources), default=0)

        itself = os.path.realpath(path)
        states = {file: _state(file) for file in inputs.files if file.place != itself}
        found = {
            file: catalog.find(file) if state else catalog.find_pipe(choices.name or file.path)
            for file, state in states.items()
        }
        names = {known.source.name for known in found.values() if known}
        if not choices.sync:
            names.update((source.name for source in sources), catalog.loose)
        self.steps = {file: self._step(file, states[file], found[file], names) for file in found}
        self._by_place = {file.place: step for file, step in self.steps.items()}
        self._by_value: dict[str, Step] = {}
        self._by_loose_id: dict[Any, Step] = {}
        for step in self.steps.values():
            self._by_value[step.value] = step
            if step.known:
                self._by_value.update(dict.fromkeys(step.known.counts, step))
                self._by_loose_id.update(dict.fromkeys(step.known.loose_ids, step))
        if not choices.force:
            self._check_privacy(path)

    def steps_of(self, files: Iterable[File]) -> list[Step]:
        return [self._by_place[file.place] for file in files if file.place in self._by_place]

    def holder(self, id: Any, value: str | None) -> Step | None:
        """Return the step of the file that a stored entry came from, if it is among the inputs."""
        return self._by_loose_id.get(id) if value is None else self._by_value.get(value)

    def superseded_ids(self) -> list[Any]:
        """Return the stored ids of the files that were read, and with --sync, of all other files
        but those that are unchanged or could not be read."""
        read = [step.known for step in self.steps.values() if step.was_read and step.known]
        ids = [id for known in read for id in known.loose_ids]
        values = [value for known in read for value in known.counts]
        if self._choices.sync:
            ids += (id for some in self._catalog.loose.values() for id in some)
            every = (value for known in self._catalog.known.values() for value in known.counts)
            values += (value for value in every if value not in self._by_value)
        return ids + self._index.ids({SOURCE: values}) if values else ids

    def check_store(self, step: Step, documents: Documents) -> None:
        for name in (step.file.is_table and self._choices.store) or ():
            if find_name(documents.columns, name) is None:
                columns = listed(list(documents.columns), LISTED_COLUMNS)
                raise ColumnError(
                    f"{step.file.path} has no column '{name}' for --store. It has {columns}."
                )

    def _step(self, file: File, state: str | None, known: Known | None, names: set[str]) -> Step:
        from hashlib import blake2b

        choices, catalog = self._choices, self._catalog
        if known:
            source = known.source
        else:
            name = catalog.free_name(file, names) if state else choices.name or file.path
            names.add(name)
            source = Source(name, passages=self._passages)
        if choices.passages is not None:
            source = source._replace(passages=choices.passages)
        if choices.store is not None:
            source = source._replace(store=choices.store)
        if not state:
            return Step(file, source, json.dumps(source), known, None, False, not choices.name)
        value = json.dumps(source := catalog.located(source, file))
        stamp = blake2b(f"{value} {state} {self._reading}".encode(), digest_size=12).hexdigest()
        # The count differs if some of its entries have been removed, or are left from earlier.
        is_current = bool(known and f"{stamp}:{sum(known.counts.values())}" in self._stamps)
        return Step(file, source, value, known, stamp, is_current, False)

    def _check_privacy(self, path: str) -> None:
        """Refuse a new file that the index would show to more people, unless it is shared on
        purpose: it already holds one that is as private."""
        from tfidf_c._base.files import widest_mode

        new = [file for file, step in self.steps.items() if not step.known]
        paths = [file.path for file in new if not self._inputs.is_binary(file)]
        readers = os.stat(path).st_mode & (stat.S_IRGRP | stat.S_IROTH)
        if exposed := readers & ~widest_mode(path, paths):
            held = (source.absolute or "" for source, *_ in self._catalog.known.values())
            known = (file.path for file, step in self.steps.items() if step.known)
            if exposed := exposed & widest_mode(path, [*held, *known]):
                private = next(it for it in paths if exposed & ~widest_mode(path, [it]))
                raise ValueError(
                    f"more people can read {path} than {private}; make the index private with "
                    "chmod, or pass --force to share the text"
                )


def _state(file: File) -> str | None:
    """Return what changes whenever a file does, or None for a pipe."""
    if file.path == STANDARD_INPUT or not stat.S_ISREG((status := os.stat(file.path)).st_mode):
        return None
    return f"{file.format} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
