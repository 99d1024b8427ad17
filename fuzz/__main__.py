"""Run a target under libFuzzer: python -m fuzz TARGET CORPUS_FOLDER [libFuzzer's options]."""

import os
import sys
import traceback
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

import atheris

name, corpus, *options = sys.argv[1:]
# Files and queries are read partly in Python, so its branches guide the search too.
guided = atheris.instrument_imports(include=["tfidf_c"], exclude=["tfidf_c.reference"])
with guided if name != "scanner" else nullcontext():
    target = import_module(f"fuzz.{name}")
    for number, seed in enumerate(target.seeds()):
        Path(corpus, f"seed-{number}").write_bytes(seed)


def run(data):
    """Keep a failing input here: libFuzzer can hang on Python's exit before it has saved one."""
    try:
        target.run(data)
    except Exception:
        traceback.print_exc()
        failing = Path(f"{corpus}-failure")
        failing.write_bytes(data)
        print(f"The input is in {failing.resolve()}", file=sys.stderr, flush=True)
        os._exit(1)


atheris.Setup([name, corpus, f"-max_len={target.LONGEST_INPUT}", "-timeout=60", *options], run)
atheris.Fuzz()
