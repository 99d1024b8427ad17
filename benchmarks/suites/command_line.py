"""What the command line costs beyond the library. Both sides are timed as whole processes."""

from __future__ import annotations

import csv
import html
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import tfidf_c
from benchmarks.harness import Inputs, Row, best_time, duration

COMMAND = Path(sys.executable).with_name("tfidf-c")
HELP_SECONDS = 0.1
MOST_OVERHEAD = 2
INDEXED_DOCUMENTS = 100_000
CSV_ROWS = 200_000
FOLDER_FILES = 5_000
FILE_PARAGRAPHS = 100
MOST_RESYNC = 0.1  # of the first sync's time

# The least that a script could do: read the file with the csv module and make the call.
SCRIPT = """
import csv, gc, sys, tfidf_c
gc.disable()
with open(sys.argv[1], encoding="utf-8", newline="") as file:
    _, *rows = csv.reader(file)
ids, texts = [row[0] for row in rows], [row[1] for row in rows]
"""
CALLS = {
    "index": "tfidf_c.Index.open(sys.argv[2], store_text=True).add(texts, ids)",
    "dedupe": "tfidf_c.groups(texts, 0.8)",
}


def rows(inputs: Inputs) -> Iterator[Row]:
    if inputs.wants("--help"):
        ours = process_time(COMMAND, "--help")
        target = f"≤ {duration(HELP_SECONDS)}"
        yield Row("`--help`", "", duration(ours), target=target, met=ours <= HELP_SECONDS)
    with tempfile.TemporaryDirectory() as scratch:
        if inputs.wants("search"):
            yield search(inputs, Path(scratch))
        for command in filter(inputs.wants, CALLS):
            yield on_csv(command, inputs, Path(scratch))
        if inputs.wants("--sync"):
            yield from (second_sync(suffix, inputs, Path(scratch)) for suffix in ("html", "txt"))


def search(inputs: Inputs, scratch: Path) -> Row:
    texts, path = inputs.texts("en_short_gcide")[:INDEXED_DOCUMENTS], scratch / "search.index"
    index = tfidf_c.Index(store_text=True)
    index.add(texts, [f"d{number}" for number in range(len(texts))])
    index.save(path)
    floor = process_time(sys.executable, "-c", "import numpy")
    ours = process_time(COMMAND, "search", path, "a small wading bird")
    return overhead("`search`", f"{len(texts):,} of en_short_gcide", ours, "NumPy's import", floor)


def on_csv(command: str, inputs: Inputs, scratch: Path) -> Row:
    table, made = scratch / "names.csv", scratch / f"{command}.out"
    with table.open("w", encoding="utf-8", newline="") as file:
        names = islice(cycle(inputs.texts("names_orgs")), CSV_ROWS)
        csv.writer(file).writerows([("id", "name"), *enumerate(names)])
    floor = process_time(sys.executable, "-c", SCRIPT + CALLS[command], table, made, fresh=made)
    arguments = [made, table] if command == "index" else [table]
    ours = process_time(COMMAND, command, *arguments, fresh=made)
    return overhead(
        f"`{command}`", f"{CSV_ROWS:,} rows of names_orgs", ours, "csv and the library", floor
    )


def second_sync(suffix: str, inputs: Inputs, scratch: Path) -> Row:
    folder, made = scratch / suffix, scratch / f"{suffix}.index"
    folder.mkdir()
    paragraphs = cycle(inputs.texts("en_short_gcide"))
    for number in range(FOLDER_FILES):
        some = islice(paragraphs, FILE_PARAGRAPHS)
        lines = (f"<p>{html.escape(text)}</p>" if suffix == "html" else text for text in some)
        (folder / f"{number}.{suffix}").write_text("\n\n".join(lines), "utf-8")
    command = COMMAND, "index", made, folder, "--sync", "--language", "english"
    first, second = process_time(*command, fresh=made), process_time(*command)
    return Row(
        "`index --sync`, with nothing changed",
        f"{FOLDER_FILES:,} .{suffix} files of en_short_gcide",
        duration(second),
        f"the first time {duration(first)}",
        f"{second / first:.2f}× as long",
        f"< {MOST_RESYNC}× as long",
        second < MOST_RESYNC * first,
    )


def process_time(*command: object, fresh: Path | None = None) -> float:
    def job() -> None:
        if fresh:
            fresh.unlink(missing_ok=True)
        subprocess.run(list(map(str, command)), check=True, capture_output=True)

    return best_time(job)


def overhead(job: str, input: str, ours: float, baseline: str, floor: float) -> Row:
    ratio, target = f"{ours / floor:.2f}× as long", f"≤ {MOST_OVERHEAD}× as long"
    met = ours <= MOST_OVERHEAD * floor
    return Row(job, input, duration(ours), f"{baseline} {duration(floor)}", ratio, target, met)
