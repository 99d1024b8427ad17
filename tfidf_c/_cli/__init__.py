"""The ``tfidf-c`` command: ``reading`` gives documents, ``commands`` call the library on them,
and ``writing`` shows the results.

Until a command runs, only click and the standard library are imported, so ``--help`` is quick.
"""

from __future__ import annotations

import gc
import os
import signal
import sys
from importlib import import_module
from typing import Any

import click

from tfidf_c._base.display import harmless

# Each command, with its module in ``commands``.
COMMANDS = {
    "vectorize": "vectorize",
    **dict.fromkeys(["index", "remove"], "index"),
    **dict.fromkeys(["search", "similar"], "search"),
    **dict.fromkeys(["dedupe", "match"], "join"),
    **dict.fromkeys(["link", "resolve"], "link"),
    **dict.fromkeys(["keywords", "summarize"], "extract"),
    **dict.fromkeys(["report", "verify"], "textbook"),
}
INTERRUPTED = 130  # what a shell reports after Ctrl-C

# Rows are many small objects and no cycles. Looking for cycles less often reads them twice as fast.
OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        """Import only the command that is run, or else all, for click to suggest one."""
        for each in [name] if name in COMMANDS else COMMANDS:
            self.add_command(getattr(import_module(f"{__name__}.commands.{COMMANDS[each]}"), each))
        return self.commands.get(name)

    def invoke(self, ctx: click.Context) -> Any:
        """Turn a user's mistake into a message. Misuse exits with 2, and failure with 1."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except click.UsageError as error:
            message = harmless(error.format_message())
            if isinstance(error, click.NoSuchOption) and ctx.invoked_subcommand == "search":
                message += " To exclude a word, put the query in quotation marks: 'socket -ssl'."
            raise click.UsageError(message, error.ctx) from None
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        except MemoryError:
            cause = "out of memory"
        except ValueError as error:
            cause = str(error)
        raise click.ClickException(harmless(cause))


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="tfidf-c")
def cli() -> None:
    """Vectorise, search, de-duplicate, match and summarise text in any script.

    An INPUT is a text, PDF, docx or HTML file, a folder, - for standard input, or a table: CSV,
    TSV, JSON, JSON Lines, Parquet or xlsx. Any may be gzipped. Every command has its own --help.

    \b
    Example:
      tfidf-c index notes.index notes/
      tfidf-c search notes.index "sourdough starter"
    """


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # unused here, and they spin as they start
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) == signal.SIG_DFL:  # and not ignored, as by nohup
            signal.signal(ending, lambda number, _: sys.exit(128 + number))  # clearing any draft
    try:
        cli(prog_name="tfidf-c")
    finally:
        gc.freeze()  # or Python looks through every object for cycles as it exits
