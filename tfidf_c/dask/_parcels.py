"""The shards in a pickle of 0.1's ``ShardedIndex``, which names this module.

Each is a cloudpickle: a copy of 0.1's code, called with a saved index, its analyzer and the
corpus's statistics. Only the index and the analyzer are read.
"""

from __future__ import annotations

import io
import pickle
from typing import Any

from tfidf_c._search import Index


class _Unused:
    """Stands for the code, whose bytes only one version of Python reads, and for the statistics."""

    def __init__(self, *_: Any) -> None:
        pass


class _ShardUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name == "_builtin_type":
            return lambda kind: _method if kind == "MethodType" else _Unused
        is_unused = module.startswith("cloudpickle") or name in ("Vocabulary", "Strings")
        return _Unused if is_unused else super().find_class(module, name)


def _method(code: _Unused, kind: type[Index]) -> Any:
    return lambda data, analyzer, _: kind._unpickle(data, analyzer, None)


def _unpickled(data: bytes) -> Any:
    return _ShardUnpickler(io.BytesIO(data)).load()
