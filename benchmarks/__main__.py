"""Time tfidf-c beside its peers, and print the ratios as Markdown tables."""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path

from benchmarks import suites
from benchmarks.harness import HEADER, Inputs


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", default=names, help=f"any of {', '.join(names)}")
    parser.add_argument("--corpora", type=Path, default="corpora", help="built here if missing")
    parser.add_argument("--judged", type=Path, help="the folder of judged sets, for quality")
    parser.add_argument("--only", default="", help="run only the jobs whose name holds this")
    args = parser.parse_args()
    if unknown := set(args.suites) - set(names):
        parser.error(f"no suite named {', '.join(unknown)}")
    inputs = Inputs(args.corpora, args.judged, args.only)
    for name in args.suites:
        print(f"\n### {name}\n\n{HEADER}", flush=True)
        for row in import_module(f"benchmarks.suites.{name}").rows(inputs):
            print(row, flush=True)


if __name__ == "__main__":
    main()
