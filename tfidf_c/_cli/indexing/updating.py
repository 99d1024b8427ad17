"""Bringing an index up to date with its inputs, without losing what they do not speak for."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

import tfidf_c
from tfidf_c._cli.feedback import note, progress_bar
from tfidf_c._cli.indexing.entries import (
    DOCUMENT,
    PLACE_OF_FORMAT,
    SOURCE,
    STAMP,
    Entries,
    columns_of,
    entries_of,
    in_passages,
)
from tfidf_c._cli.indexing.plan import Choices, Plan, Step
from tfidf_c._cli.reading import ID_ADVICE, Documents, Inputs
from tfidf_c._search import snapshot_of

# So much is added at a time: enough to keep the cores busy, in bounded memory.
QUEUED_ENTRIES = 1 << 18
QUEUED_CHARACTERS = 1 << 26


class Update:
    """One run of ``index``, inside a transaction, which any error here undoes."""

    def __init__(self, index: tfidf_c.Index, path: str, inputs: Inputs, choices: Choices) -> None:
        self._index, self._inputs, self._choices = index, inputs, choices
        self._plan = Plan(index, path, inputs, choices)
        self._before = snapshot_of(index).segments
        self._queue, self._queued_characters = Entries([], [], []), 0
        self._given: dict[Any, Step] = {}  # each id that the inputs gave
        self._taken: dict[str, tuple[str | None, bool]] = {}  # its source; is its text the same?
        self._erases = False
        self._counted: str | None = None
        self.counts = Counter[str]()  # of documents

    def run(self) -> None:
        steps = self._plan.steps
        changed = {file: step.source.name for file, step in steps.items() if not step.is_current}
        words = {file: steps[file].source.passages for file in changed}
        with progress_bar("Indexing") as progress:
            for done, (file, pieces) in enumerate(self._inputs.by_file(changed, words=words)):
                for _ in self._read(steps[file], pieces):
                    if len(changed) > 1:
                        progress(done, len(changed))
                    else:
                        progress(len(self._given), None)
            self._flush()
        self._check_taken()
        self._remove()
        self._check_inputs()
        if self._erases:
            self._index.compact()

    def _read(self, step: Step, pieces: Iterator[Documents]) -> Iterator[None]:
        """Queue a file's new entries, and yield after each piece."""
        source, own = step.source, dict[str, Any]({SOURCE: step.value})
        if (unit := PLACE_OF_FORMAT.get(step.file.format)) and not self._inputs.settings.lines:
            own[unit] = 1
        size, last = 0, None
        step.was_read = True
        for documents in pieces:
            step.has_text = step.has_text or any(map(str.strip, documents.texts))
            if not documents.ids or not (step.has_text or step.stamp or documents.own_ids):
                continue  # an empty file is a document, but an empty pipe is not
            if len(self._queue.ids) > QUEUED_ENTRIES or self._queued_characters > QUEUED_CHARACTERS:
                self._flush()
            if not size:
                self._plan.check_store(step, documents)
            step.has_own_ids = documents.own_ids
            entries = entries_of(documents, own, source.store, self._index.fields)
            if source.passages:
                entries = in_passages(entries, source.passages, documents.passages)
            self._claim(step, entries.ids, size)
            if not self._before:
                self.counts["added"] += len(documents.ids)
                self._queue.extend(entries)
            else:
                stored = {entry.id: entry for entry in self._stored(entries.ids)}
                new = [
                    self._is_new(step, stored.get(id), text, id, metadata)
                    for text, id, metadata in zip(*entries, strict=True)
                ]
                self._queue.extend(entries.chosen(new))
            self._queued_characters += sum(map(len, documents.texts))
            size, last = size + len(entries.ids), entries.last()
            yield
        if last and step.stamp and step.has_text:
            last.metadata[0][STAMP] = f"{step.stamp}:{size}"
            if self._queue.ids[-1:] != last.ids:
                self._queue.extend(last)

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

    def _stored(self, ids: list[str]) -> Iterator[tfidf_c.Document]:
        """Yield what the index held under these ids. It is far quicker than a ``get`` for each."""
        for segment in self._before:
            yield from map(segment.document, sorted(segment.rows_of(ids).tolist()))

    def _is_new(
        self,
        step: Step,
        stored: tfidf_c.Document | None,
        text: Any,
        id: str,
        metadata: dict[str, Any],
    ) -> bool:
        """Compare an entry with the stored one of its id, and record what it would replace."""
        document = metadata.get(DOCUMENT, id)
        if stored is None:
            self._count(document, "added" if document == id else "replaced")
            return True
        holder = stored.metadata.get(SOURCE)
        if self._plan.holder(id, holder) is not step:
            self._taken[id] = holder, stored.text == text
        if stored.text == text and stored.metadata == metadata:
            return False
        if stored.text != text or columns_of(stored.metadata) != columns_of(metadata):
            self._erase(step)
            self._count(document, "replaced")
        return True

    def _count(self, document: str, change: str) -> None:
        """Count a change once for all of a document's passages, which come together."""
        self.counts[change] += document != self._counted
        self._counted = document

    def _erase(self, step: Step) -> None:
        if step.is_unnamed and not (self._choices.sync or self._inputs.settings.id_column):
            raise ValueError(
                f"this would replace what was piped in earlier as '{step.source.name}'; "
                "name this input with --name, or let its rows replace others with --id-column"
            )
        self._erases = step.erases = True

    def _check_taken(self) -> None:
        """Refuse an id that another file has, unless the user or that file has given it up."""
        asked = self._choices.sync or self._inputs.settings.id_column
        # An entry without a source is taken for this table's if the table has any that is the same.
        updated = {self._given[id] for id, found in self._taken.items() if found == (None, True)}
        for id, (holder, _) in self._taken.items():
            step, other = self._given[id], self._plan.holder(id, holder)
            if other.was_read if other else (asked or (holder is None and step in updated)):
                continue
            earlier = json.loads(holder)[0] if holder else "an earlier input"
            advice = ID_ADVICE if step.has_own_ids else "remove that document first"
            if step.has_own_ids and not other:
                advice = (
                    "pass --id-column '' to keep both, or name the column with --id-column to "
                    "replace the earlier rows"
                )
            raise ValueError(f"{earlier} and {step.file.path} have the same id, '{id}'; {advice}")

    def _remove(self) -> None:
        """Remove what the files that were read no longer have, and with --sync, other files."""
        if not self._before:
            return
        index, sync = self._index, self._choices.sync
        earlier = self._plan.superseded_ids()
        if self._taken:
            earlier += index.ids({DOCUMENT: list(self._taken)})
        gone = []
        for id, _, metadata in self._stored(list(set(earlier).difference(self._given))):
            step, document = self._plan.holder(id, metadata.get(SOURCE)), metadata.get(DOCUMENT, id)
            if step and document not in self._given:
                # A table with ids may be a batch of updates, which speaks only for its own rows.
                if step.has_own_ids and not sync and not str(id).startswith(f"{step.source.name}:"):
                    continue
                self._erase(step)
            gone.append(id)
            self.counts["removed"] += document == id
        if gone:
            index.delete(gone)
            self._erases = True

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
