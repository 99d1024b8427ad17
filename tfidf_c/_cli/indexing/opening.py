"""Opening an index for a command."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

import tfidf_c


def open_index(path: str) -> tfidf_c.Index:
    """Open an index to read, until the command ends."""
    from tfidf_c._base.container import MAGIC

    with open(path, "rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            raise ValueError(f"{path} is not an index, and was left as it is")
    return click.get_current_context().with_resource(tfidf_c.Index.open(path, readonly=True))


@contextmanager
def changing(path: str, widest: int = 0o777, **options: Any) -> Iterator[tfidf_c.Index]:
    """Give an index in one transaction. A new one has no permission outside the mode ``widest``,
    and is not left behind if the block fails."""
    from tfidf_c._base.files import clear_drafts

    clear_drafts(os.path.dirname(os.path.realpath(path)))  # since appending would not
    is_new = not os.path.exists(path)
    with tfidf_c.Index.open(path, mode=0o666 & widest, **options) as index, index.transaction():
        is_new = is_new and not len(index)  # another command may have made it first
        try:
            yield index
        except BaseException:
            if is_new:
                os.unlink(os.path.realpath(path))
            raise
