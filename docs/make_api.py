"""Writes api.md from the public docstrings. Run ``python docs/make_api.py`` after changing one."""

import inspect
import os
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from tfidf_c import BM25, TfIdf

PAGE = Path(__file__).with_name("api.md")
ADAPTERS = "sklearn", "langchain", "llama_index", "haystack"  # their signatures are not ours
MODULES = "tfidf_c", *(f"tfidf_c.{name}" for name in (*ADAPTERS, "dask", "reference"))
INTRODUCTION = """# API reference

Made from the docstrings by `python docs/make_api.py`.
`help()` shows the same with types and examples.
"""


def signature(item: object) -> str:
    parameters = [
        parameter.replace(annotation=inspect.Parameter.empty)
        for parameter in inspect.signature(item).parameters.values()
        if parameter.name not in ("self", "cls")
    ]
    text = re.sub(r"<class '([\w.]+)'>", r"\1", str(inspect.Signature(parameters)))
    return text.replace(repr(TfIdf()), "TfIdf()").replace(repr(BM25()), "BM25()")


def prose(item: object) -> str:
    """Return a docstring as Markdown, without its examples."""
    text = inspect.cleandoc(item.__doc__ or "").split(">>>")[0].replace("``", "`")
    text = re.sub(r"^Args:\n", "", text, flags=re.M)
    text = re.sub(r"^    ([\w, ]+): ", r"- `\1`: ", text, flags=re.M)
    return re.sub(r"^ {8}", "  ", text, flags=re.M).strip()


def members(kind: type) -> Iterator[str]:
    for name, member in vars(kind).items():
        own = inspect.isroutine(member) or isinstance(member, property)
        if own and not name.startswith("_") and member.__doc__ and "own use" not in member.__doc__:
            value = getattr(kind, name)
            call = signature(value) if inspect.isroutine(value) and callable(value) else ""
            yield f"#### `{kind.__name__}.{name}{call}`\n\n{prose(member)}\n"


def sections() -> Iterator[str]:
    for module in map(import_module, MODULES):
        yield f"## `{module.__name__}`\n\n{prose(module)}\n"
        for name in sorted(getattr(module, "__all__", None) or vars(module)):
            item = getattr(module, name)
            if not callable(item) or not item.__module__.startswith("tfidf_c"):
                continue
            adapts = inspect.isclass(item) and module.__name__.endswith(ADAPTERS)
            bare = adapts or name.endswith("Error") or name == "Hit"
            yield f"### `{name}{'' if bare else signature(item)}`\n\n{prose(item)}\n"
            if inspect.isclass(item) and not adapts:
                yield from members(item)


def page() -> str:
    return "\n".join([INTRODUCTION, *sections()])


if __name__ == "__main__":
    os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "false"
    PAGE.write_text(page(), "utf-8")
