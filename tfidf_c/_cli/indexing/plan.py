"""Before any file is read: what the index has of each, and whether it has changed since."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, NamedTuple

from xxhash import xxh3_64_hexdigest

import tfidf_c
from tfidf_c._base.files import widest_modes
from tfidf_c._cli.indexing.entries import SOURCE, STAMP
from tfidf_c._cli.indexing.sources import Catalog, IndexedSource, Known
from tfidf_c._cli.reading.documents import Inputs
from tfidf_c._cli.reading.files import InputFile
from tfidf_c._cli.reading.opening import STANDARD_INPUT

_READERS = stat.S_IRGRP | stat.S_IROTH
_CHOSEN = IndexedSource._fields.index("readers")  # the fields before it decide what a file gives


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

    file: InputFile
    source: IndexedSource
    known: Known | None
    stamp: str | None  # a pipe has none
    is_current: bool
    # What reading it showed.
    was_read: bool = False
    has_text: bool = False
    is_batch: bool = False  # of rows with ids, which leaves the file's other rows alone
    erases: bool = False


class _State(NamedTuple):
    mark: str  # of its inode, size and time of writing, which it keeps if it is moved
    changed: int  # a time that no program can set back


class UpdatePlan:
    def __init__(self, index: tfidf_c.Index, path: str, inputs: Inputs, choices: Choices) -> None:
        self._index, self._inputs, self._choices = index, inputs, choices
        self._catalog = catalog = Catalog(index, path)
        if not all(isinstance(ids[0], str) for ids in catalog.loose.values()):
            raise ValueError(f"{path} has numbers for ids, and the command line adds only text ids")
        self._stamps = {stamp for stamp, _ in index.facets(STAMP, k=None)}
        self._reading = _digest(
            inputs.settings._replace(include=(), exclude=(), column_is_typed=True)
        )
        kept = {"passages": choices.passages, "store": choices.store}
        self._typed: dict[str, Any] = {name: it for name, it in kept.items() if it is not None}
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
        new = {state.mark: file for file, state in states.items() if state and not found[file]}
        for mark, known in catalog.moved([it for it in self._stamps if it.split()[0] in new]):
            names.discard(known.source.name)
            name = catalog.free_name(new[mark], names)
            names.add(name)
            found[new[mark]] = known._replace(source=known.source._replace(name=name, depth=0))
        self.steps = {
            file.place: self._step(file, states[file], found[file], names) for file in found
        }
        self._by_value: dict[str, Step] = {}
        self._by_loose_id: dict[Any, Step] = {}
        for step in self.steps.values():
            if step.known:
                self._by_value.update(dict.fromkeys(step.known.counts, step))
                self._by_loose_id.update(dict.fromkeys(step.known.loose_ids, step))
        self.changed = [step for step in self.steps.values() if not step.is_current]
        self._check_privacy(path, sources)
        if choices.sync and not choices.force:
            self._check_whole_folders()

    def steps_of(self, files: Iterable[InputFile]) -> list[Step]:
        return [self.steps[file.place] for file in files if file.place in self.steps]

    def missing(self) -> list[str]:
        """Return the names of the indexed files that have left the folders among the inputs."""
        folders = tuple(os.path.join(os.path.realpath(given), "") for given in self._inputs.found)
        return [
            known.source.name
            for place, known in self._catalog.known.items()
            if place not in self.steps
            and place.startswith(folders)
            and self._by_value.keys().isdisjoint(known.counts)
            and not os.path.exists(place)
        ]

    def holder(self, id: Any, value: str | None) -> Step | None:
        """Return the step of the file that a stored entry came from, if it is among the inputs."""
        return self._by_loose_id.get(id) if value is None else self._by_value.get(value)

    def superseded_ids(self) -> list[Any]:
        """Return the stored ids of the files that were read anew, and with --sync, of those that
        are not among the inputs."""
        read = [it.known for it in self.changed if it.known and it.was_read and not it.is_batch]
        ids = [id for known in read for id in known.loose_ids]
        values = [value for known in read for value in known.counts]
        if self._choices.sync:
            ids += (id for some in self._catalog.loose.values() for id in some)
            every = (value for known in self._catalog.known.values() for value in known.counts)
            values += (value for value in every if value not in self._by_value)
        return ids + self._index.ids({SOURCE: values}) if values else ids

    def _step(
        self, file: InputFile, state: _State | None, known: Known | None, names: set[str]
    ) -> Step:
        choices, catalog = self._choices, self._catalog
        if known:
            source = known.source
        else:
            name = catalog.free_name(file, names) if state else choices.name or file.path
            names.add(name)
            source = IndexedSource(name, passages=self._passages)
        if self._typed:
            source = source._replace(**self._typed)
        if not state:
            return Step(file, source, known, None, False)
        source = catalog.located(source, file)
        stamp = (
            f"{state.mark} {_digest(source[:_CHOSEN], file.format, state.changed, self._reading)}"
        )
        # The count differs if some of its entries have been removed.
        is_current = bool(known and f"{stamp}:{sum(known.counts.values())}" in self._stamps)
        return Step(file, source, known, stamp, is_current)

    def _check_privacy(self, path: str, held: list[IndexedSource]) -> None:
        """Refuse a file that the index would show to more people, unless that is on purpose: the
        file was as private before or, if it is new, all the others were."""
        steps = [step for step in self.changed if not self._inputs.is_binary(step.file)]
        paths = ["/dev/stdin" if it.file.path == STANDARD_INPUT else it.file.path for it in steps]
        readers, usual = os.stat(path).st_mode, 0 if held else _READERS
        for before in {source.readers for source in held}:
            usual |= before
        for step, widest in zip(steps, widest_modes(path, paths), strict=True):
            before = step.known.source.readers if step.known else usual
            if readers & before & ~widest and not self._choices.force:
                raise ValueError(
                    f"more people can read {path} than {step.file.path}; make the index private "
                    "with chmod, or pass --force to share the text"
                )
            step.source = step.source._replace(readers=widest & _READERS)

    def _check_whole_folders(self) -> None:
        """Refuse to sync a part of a folder that was indexed, since the rest of it would go."""
        inputs = {given: PurePath(os.path.realpath(given)) for given in self._inputs.found}
        tops = set(inputs.values())
        inside = {folder: given for given, top in inputs.items() for folder in top.parents}
        held = [(place, known.source) for place, known in self._catalog.known.items()]
        for name in self._catalog.loose:  # 0.1 kept no folders, but ids show them
            depth = 1 if os.path.isabs(name) else name.lstrip("./").count("/")
            if depth and os.path.isfile(name):
                held.append((os.path.realpath(name), IndexedSource(name, depth=depth)))
        for place, source in held:
            if source.depth and place not in self.steps and os.path.exists(place):
                folders = list(PurePath(place).parents)
                part = next(filter(None, map(inside.get, folders[: source.depth])), None)
                if part and tops.isdisjoint(folders):
                    raise ValueError(
                        f"{part} is only a part of a folder in the index, so --sync would remove "
                        f"the rest, such as {source.name}; sync the whole folder, or pass --force"
                    )


def _state(file: InputFile) -> _State | None:
    """A pipe has none."""
    if file.path == STANDARD_INPUT or not stat.S_ISREG((status := os.stat(file.path)).st_mode):
        return None
    return _State(_digest(status.st_ino, status.st_size, status.st_mtime_ns), status.st_ctime_ns)


def _digest(*values: Any) -> str:
    return xxh3_64_hexdigest(ascii(values).encode())
