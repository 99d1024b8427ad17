"""What the suites share: the inputs, the stopwatch and the rows of the table."""

from __future__ import annotations

import gc
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tfidf_c


def read_jsonl(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@dataclass(frozen=True)
class Inputs:
    corpora: Path
    judged: Path | None  # without it, suites skip what needs the judged sets
    only: str

    def wants(self, job: str) -> bool:
        return self.only.lower() in job.lower()

    def path(self, corpus: str) -> Path:
        """Return the corpus's file, building it from Debian's packages if it is not there."""
        path = self.corpora / f"{corpus}.jsonl"
        if not path.exists():
            builder = [sys.executable, "-m", "benchmarks.build_corpora", self.corpora, corpus]
            subprocess.run(builder, check=True, stdout=sys.stderr)
        return path

    def texts(self, corpus: str) -> list[str]:
        return [record["text"] for record in read_jsonl(self.path(corpus))]


@dataclass(frozen=True)
class Row:
    job: str
    input: str
    ours: str
    peer: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = {True: "", False: " **missed**", None: ""}[self.met]
        cells = self.job, self.input, self.ours, self.peer, self.ratio, self.target + verdict
        return f"| {' | '.join(cells)} |"


HEADER = "| Job | Input | tfidf-c | Best peer | Ratio | Target |\n|---|---|---|---|---|---|"


def duration(seconds: float) -> str:
    for unit, scale in (("s", 1), ("ms", 1e3)):
        if seconds * scale >= 1:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.{int(size < 1e8)}f} MB"


def versus(
    job: str,
    input: str,
    ours: float,
    peers: dict[str, float],
    target: float = 1,
    show: Callable[[float], str] = duration,
) -> Row:
    """Compare a cost, in time or space, with the lowest of the peers'."""
    name = min(peers, key=peers.__getitem__)
    ratio = peers[name] / ours
    peer = f"{name} {show(peers[name])}"
    return Row(job, input, show(ours), peer, f"{ratio:.1f}×", f"{target:g}×", ratio >= target)


def quality(job: str, input: str, ours: float, peers: dict[str, float], target: float) -> Row:
    """Compare a score, where higher is better, with its target."""
    others = ", ".join(f"{name} {score:.4f}" for name, score in peers.items())
    return Row(job, input, f"{ours:.4f}", others, "", f"{target:g}", ours >= target)


def best_time(job: Callable[[], object], repeats: int = 3, warm_up: bool = True) -> float:
    """Return the best of some timings, each to the finished result and without freeing it."""
    times = []
    gc.collect()
    for _ in range(warm_up + repeats):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
        del result
    return min(times[warm_up:])


@contextmanager
def threads(n: int) -> Iterator[None]:
    tfidf_c.set_threads(n)
    try:
        yield
    finally:
        tfidf_c.set_threads(None)


_PROBE = """
import ctypes, gc, re, time
def _status(field):
    return 1024 * int(re.search(field + r":\\s+(\\d+)", open("/proc/self/status").read())[1])
{setup}
gc.collect()
ctypes.CDLL(None).malloc_trim(0)
with open("/proc/self/clear_refs", "w") as _peak:
    _peak.write("5")
_before, _start = _status({before!r}), time.perf_counter()
{job}
print(time.perf_counter() - _start, _status({after!r}) - _before)
"""


def in_new_process(setup: str, job: str, peak: bool = False) -> tuple[float, int]:
    """Return the seconds that ``job`` takes after ``setup``, and the bytes that it adds (Linux).

    These are the private memory that it leaves in use, or else the rise in the ``peak``.
    """
    before, after = ("VmRSS", "VmHWM") if peak else ("RssAnon", "RssAnon")
    program = [
        sys.executable,
        "-c",
        _PROBE.format(setup=setup, job=job, before=before, after=after),
    ]
    *_, seconds, size = subprocess.run(program, check=True, stdout=subprocess.PIPE).stdout.split()
    return float(seconds), int(size)


def added_memory(setup: str, job: str) -> int:
    return in_new_process(setup, job, peak=True)[1]
