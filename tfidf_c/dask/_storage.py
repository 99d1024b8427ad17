"""A sharded index as a folder: a saved ``Index`` for each shard, and a manifest."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tfidf_c._analysis import analyzer_from_json, analyzer_to_json
from tfidf_c._base.container import Contents
from tfidf_c._base.errors import FormatError
from tfidf_c._base.files import FilePath
from tfidf_c._search import Index
from tfidf_c._weighting import weighting_from_json, weighting_to_json
from tfidf_c.dask._folders import Layout
from tfidf_c.dask._shards import ShardSize, size_of
from tfidf_c.dask._stages import Stage

_LAYOUT = Layout("ShardedIndex", "manifest.tfidf", "shard", "tfidf")


class Manifest(NamedTuple):
    """What the client knows of a sharded index."""

    token: str  # new with each build
    blank: Index  # has the settings, and no documents
    sizes: list[ShardSize]


def save(path: FilePath, manifest: Manifest, shards: Stage) -> None:
    columns = dict(zip(ShardSize._fields, np.array(manifest.sizes, np.uint64).T, strict=True))
    contents = Contents(_LAYOUT.kind, _settings(manifest.blank), columns)
    _LAYOUT.save(path, manifest.token, _write, [shards], lambda _: contents)


def load(path: FilePath) -> tuple[Manifest, Stage]:
    """Read the manifest, and return it with the tasks that read the shards."""
    token, (blank, sizes) = _LAYOUT.manifest_in(path, _described)
    shards = _LAYOUT.reading(path, token, [partial(_read, size, blank) for size in sizes])
    return Manifest(token, blank, sizes), shards


def _write(file: Path, shard: Index) -> None:
    shard.save(file)


def _read(size: ShardSize, blank: Index, file: Path) -> Index:
    shard = Index.load(file)
    if size_of(shard) != size or _settings(shard) != _settings(blank):
        raise FormatError(f"{file}: the shard is not the one that the manifest describes")
    return shard


def _settings(index: Index) -> dict[str, object]:
    return {
        "analyzer": analyzer_to_json(index.analyzer),
        "weighting": weighting_to_json(index.weighting),
        "store_text": index.store_text,
    }


def _described(manifest: Contents) -> tuple[Index, list[ShardSize]]:
    saved = manifest.settings
    blank = Index(
        analyzer_from_json(saved["analyzer"]),
        weighting_from_json(saved["weighting"]),
        store_text=saved["store_text"],
    )
    columns = (manifest.array(name, np.uint64).tolist() for name in ShardSize._fields)
    if not (sizes := [ShardSize(*row) for row in zip(*columns, strict=True)]):
        raise ValueError("the manifest names no shards")
    return blank, sizes
