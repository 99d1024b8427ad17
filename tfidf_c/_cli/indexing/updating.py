"""Bringing an index up to date with its inputs, without losing what they do not speak for."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import tfidf_c
from tfidf_c._cli.feedback import listed, note, progress_bar
from tfidf_c._cli.indexing.entries import (
    DOCUMENT,
    LINE,
    PAGE,
    SOURCE,
    STAMP,
    Entries,
    columns_of,
    entries_of,
    in_passages,
)
from tfidf_c._cli.indexing.plan import Choices, Step, UpdatePlan
from tfidf_c._cli.indexing.stored import Entry, Stored
from tfidf_c._cli.reading.documents import ID_ADVICE, InputDocuments, Inputs
from tfidf_c._cli.reading.extraction import PAGE_BREAK
from tfidf_c._cli.reading.grid import in_pieces
from tfidf_c._cli.reading.layout import column_named

# So much is added at a time: enough to keep the cores busy, in bounded memory.
QUEUED_ENTRIES = 1 << 18
QUEUED_CHARACTERS = 1 << 26


class Update:
    """One run of ``index``, inside a transaction, which any error here undoes."""

    def __init__(self, index: tfidf_c.Index, path: str, inputs: Inputs, choices: Choices) -> None:
        self._index, self._inputs, self._choices = index, inputs, choices
        self._plan = UpdatePlan(index, path, inputs, choices)
        self._stored, self._was_empty = Stored(index), not len(index)
        self._queue, self._queued_characters = Entries([], [], []), 0
        self._given: dict[Any, Step] = {}  # each id that the inputs gave
        self._taken: dict[str, tuple[str | None, bool]] = {}  # its source; is its text the same?
        self._added = self._removed = 0  # documents
        self._replaced: set[str] = set()

    def run(self) -> str:
        """Make the changes, and say how many there were."""
        changed = self._plan.changed
        names = {step.file: step.source.name for step in changed}
        words = {step.file: step.source.passages for step in changed}
        with progress_bar("Indexing") as progress:
            for done, (file, pieces) in enumerate(self._inputs.by_file(names, words=words)):
                for _ in self._read(self._plan.steps[file.place], pieces):
                    progress(*((done, len(names)) if len(names) > 1 else (len(self._given), None)))
            self._flush()
        self._check_taken()
        if not self._was_empty:
            self._remove()
        self._check_inputs()
        if not self._choices.sync and (missing := self._plan.missing()):
            note(f"Kept the text of {listed(missing)}, now moved or deleted; --sync removes it.")
        if any(step.erases for step in changed):
            self._index.compact()
        return f"{self._added:,} added, {len(self._replaced):,} replaced, {self._removed:,} removed"

    def _read(self, step: Step, pieces: Iterator[InputDocuments]) -> Iterator[None]:
        """Queue a file's new entries, and yield after each piece."""
        held = step.known.counts if step.known else {}
        size, unmet, last = 0, sum(held.values()), None
        step.was_read, step.is_batch = True, bool(step.source.id_column) and not self._choices.sync
        for documents in pieces:
            step.has_text = step.has_text or any(map(str.strip, documents.texts))
            if not documents.ids or not (step.has_text or step.stamp or documents.id_column):
                continue  # an empty file is a document, but an empty pipe is not
            if len(self._queue.ids) > QUEUED_ENTRIES or self._queued_characters > QUEUED_CHARACTERS:
                self._flush()
            if not size:
                own = self._begin(step, documents)
            entries = entries_of(documents, own, step.source.store, self._index.fields)
            if step.source.passages:
                entries = in_passages(entries, step.source.passages, documents.passages)
            self._claim(step, entries.ids, size)
            if stored := self._stored.of(entries.ids):
                unmet -= sum(metadata.get(SOURCE) in held for _, metadata in stored.values())
                new = [
                    self._is_change(step, id, stored.get(id), text, metadata)
                    for text, id, metadata in zip(*entries, strict=True)
                ]
                self._queue.extend(entries.chosen(new))
            else:
                self._added += len(documents.ids)
                self._queue.extend(entries)
            self._queued_characters += sum(map(len, documents.texts))
            size, last = size + len(entries.ids), entries.last()
            yield
        # A stamp says that the index has this file's entries, and no others from it.
        if last and step.stamp and step.has_text and not (step.is_batch and unmet):
            last.metadata[0][STAMP] = f"{step.stamp}:{size}"
            if self._queue.ids[-1:] != last.ids:
                self._queue.extend(last)

    def _begin(self, step: Step, documents: InputDocuments) -> dict[str, Any]:
        """Check a file's first documents, and return the metadata that all its entries have."""
        for name in (step.file.is_table and self._choices.store) or ():
            column_named(step.file.path, documents.columns, name, "--store")
        before, now = step.source.id_column, documents.id_column
        is_unnamed = self._is_unnamed(step)
        if now != before and (before or now is None) and not (is_unnamed or self._choices.force):
            how = f"rows with the ids in '{before}'" if before else "numbered rows or lines"
            raise ValueError(
                f"{step.file.path} is in the index as {how}, and would now be read otherwise; "
                "give the options that it was read with, or pass --force to replace them all"
            )
        step.is_batch = bool(now) and (now == before or is_unnamed) and not self._choices.sync
        step.source = step.source._replace(id_column=now)
        is_paged_docx = step.file.format == "docx" and PAGE_BREAK in documents.texts[0]
        own: dict[str, Any] = {SOURCE: json.dumps(step.source)}
        if now is None and step.file.format == "text":
            own[LINE] = 1
        elif now is None and (step.file.format == "pdf" or is_paged_docx):
            own[PAGE] = 1
        return own

    def _is_unnamed(self, step: Step) -> bool:
        return not (step.stamp or self._choices.name)

    def _flush(self) -> None:
        if self._queue.ids:
            self._index.add(*self._queue)
        self._queue, self._queued_characters = Entries([], [], []), 0

    def _claim(self, step: Step, ids: list[str], before: int) -> None:
        path = step.file.path
        if not all(ids):
            raise ValueError(f"{path}: row {before + ids.index('') + 1} has no id; {ID_ADVICE}")
        for id in ids:
            if other := self._given.get(id):
                owners = f"two rows of {path}" if other is step else f"{other.file.path} and {path}"
                raise ValueError(f"{owners} have the same id, '{id}'; {ID_ADVICE}")
            self._given[id] = step

    def _is_change(
        self, step: Step, id: str, stored: Entry | None, text: Any, metadata: dict[str, Any]
    ) -> bool:
        """Return whether an entry differs from the stored one of its id, and record how."""
        if stored == (text, metadata):
            return False
        document = metadata.get(DOCUMENT, id)
        if stored is None:
            if document == id:
                self._added += 1
            elif self._stored.of([document]):
                self._replaced.add(document)
            return True
        old_text, old_metadata = stored
        if self._plan.holder(id, holder := old_metadata.get(SOURCE)) is not step:
            self._taken[id] = holder, old_text == text
        if old_text != text or columns_of(old_metadata) != columns_of(metadata):
            self._erase(step)
            self._replaced.add(document)
        return True

    def _erase(self, step: Step) -> None:
        if self._is_unnamed(step) and not (self._choices.sync or self._inputs.settings.id_column):
            raise ValueError(
                f"this would replace what was piped in earlier as '{step.source.name}'; "
                "name this input with --name, or let its rows replace others with --id-column"
            )
        step.erases = True

    def _check_taken(self) -> None:
        """Refuse an id that another file has, unless the user or that file has given it up."""
        asked = self._choices.sync or self._inputs.settings.id_column
        # An entry without a source is taken for this table's if the table has any that is the same.
        updated = {self._given[id] for id, found in self._taken.items() if found == (None, True)}
        for id, (holder, _) in self._taken.items():
            step, other = self._given[id], self._plan.holder(id, holder)
            if other.was_read if other else (asked or (holder is None and step in updated)):
                step.erases |= holder is not None  # the name of the file that had it
                continue
            earlier = json.loads(holder)[0] if holder else "an earlier input"
            advice = ID_ADVICE if step.source.id_column else "remove that document first"
            if step.source.id_column and not other:
                advice = (
                    "pass --id-column '' to keep both, or name the column with --id-column to "
                    "replace the earlier rows"
                )
            raise ValueError(f"{earlier} and {step.file.path} have the same id, '{id}'; {advice}")

    def _remove(self) -> None:
        """Remove what the files that were read no longer have, and with --sync, other files."""
        index, earlier = self._index, self._plan.superseded_ids()
        if self._given:
            cut = [id for id, _ in index.facets(DOCUMENT, k=None) if id in self._given]
            earlier += index.ids({DOCUMENT: cut}) if cut else []
        gone = [id for id in dict.fromkeys(earlier) if id not in self._given]
        for some in in_pieces(gone):
            for id, (_, metadata) in self._stored.of(some).items():
                document = metadata.get(DOCUMENT, id)
                if step := self._given.get(document) or self._plan.holder(id, metadata.get(SOURCE)):
                    self._erase(step)
                if document in self._given:
                    self._replaced.add(document)
                self._removed += document == id
        if gone:
            index.delete(gone)
            index.compact()

    def _check_inputs(self) -> None:
        """An input that gives nothing is more often a mistake than a wish to empty the index."""
        for given, files in self._inputs.found.items():
            steps = self._plan.steps_of(files)
            if any(step.is_current or step.has_text for step in steps):
                continue
            removes = self._choices.sync or any(step.erases for step in steps)
            if removes and not self._choices.force:
                raise ValueError(
                    f"{given} gives no document, so nothing was changed; --force goes on, and "
                    "removes what the inputs lack"
                )
            note(f"Found no documents in {given}.")
