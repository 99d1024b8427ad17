"""Run a target under libFuzzer: python -m fuzz TARGET CORPUS_FOLDER [libFuzzer's options]."""

import sys
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

import atheris

name, corpus, *options = sys.argv[1:]
# Files are checked partly in Python, so its branches guide the search too. Text is scanned in C.
with atheris.instrument_imports(include=["tfidf_c"]) if name == "loader" else nullcontext():
    target = import_module(f"fuzz.{name}")
    for number, seed in enumerate(target.seeds()):
        Path(corpus, f"seed-{number}").write_bytes(seed)
atheris.Setup(
    [name, corpus, f"-max_len={target.LONGEST_INPUT}", "-timeout=60", *options], target.run
)
atheris.Fuzz()
