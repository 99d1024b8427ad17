"""What goes to standard error: notes, progress bars and the lack of an extra."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from tfidf_c._base.display import counted, harmless, shortened

if TYPE_CHECKING:
    from tfidf_c._base.threads import Progress

QUIET_SECONDS = 0.5  # work that ends sooner shows no bar
LONGEST_NAME = 80  # characters of a name that a message quotes


def note(message: str) -> None:
    click.echo(harmless(message), err=True)


def listed(names: Sequence[str], most: int = 3) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(f"'{shortened(name, LONGEST_NAME)}'" for name in names[:most]) + more


def note_skipped(paths_by_kind: dict[str, list[str]]) -> None:
    for kind, paths in paths_by_kind.items():
        note(f"Skipped {counted(len(paths), kind)}: {listed(paths)}")


@contextmanager
def read_by_library(format: str) -> Iterator[None]:
    """Blame the file for whatever a parser raises: on damage, they raise every kind of error."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"it cannot be read as {format}: {error}") from None


def import_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise ValueError(
            f"{purpose} needs the extra '{extra}': pip install 'tfidf-c[{extra}]'"
        ) from None


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """Give a ``progress(done, total)`` that draws a bar if the work is long, on a terminal only."""
    due = time.monotonic() + QUIET_SECONDS
    on_terminal = sys.stderr.isatty()
    bar = None

    def progress(done: int, total: int | None) -> None:
        nonlocal bar
        if bar is None and on_terminal and time.monotonic() >= due:
            bar = drawn.enter_context(_new_bar(description))
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done, total=total)

    with ExitStack() as drawn:
        yield progress


def _new_bar(description: str) -> Any:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        description,
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task(description, total=None)
    return bar
