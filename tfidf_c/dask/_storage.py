"""A sharded index as a folder: a saved ``Index`` for each shard, and a manifest."""

from __future__ import annotations

from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tfidf_c._base.container import Contents
from tfidf_c._base.errors import FormatError
from tfidf_c._base.files import FilePath
from tfidf_c._search import Index, snapshot_of
from tfidf_c._search.settings import IndexSettings
from tfidf_c.dask._folders import FolderLayout
from tfidf_c.dask._shards import ShardSize, size_of
from tfidf_c.dask._stages import Stage

_LAYOUT = FolderLayout("ShardedIndex", "manifest.tfidf", "shard", "tfidf")


class Manifest(NamedTuple):
    """What the client knows of a sharded index."""

    token: str  # new with each build
    blank: Index  # has the settings, and no documents
    sizes: list[ShardSize]


def save(path: FilePath, manifest: Manifest, shards: Stage) -> None:
    columns = dict(zip(ShardSize._fields, np.array(manifest.sizes, np.uint64).T, strict=True))
    contents = Contents(_LAYOUT.kind, snapshot_of(manifest.blank).settings.to_json(), columns)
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
    if size_of(shard) != size or snapshot_of(shard).settings != snapshot_of(blank).settings:
        raise FormatError(f"{file}: the shard is not the one that the manifest describes")
    return shard


def _described(manifest: Contents) -> tuple[Index, list[ShardSize]]:
    # Shards of format 1 get positions from their texts, if they have them.
    saved = {"positions": manifest.settings["store_text"], "fields": None} | manifest.settings
    settings = IndexSettings.from_json(saved, None)
    blank = Index(**{field.name: getattr(settings, field.name) for field in fields(settings)})
    columns = (manifest.array(name, np.uint64).tolist() for name in ShardSize._fields)
    if not (sizes := [ShardSize(*row) for row in zip(*columns, strict=True)]):
        raise ValueError("the manifest names no shards")
    return blank, sizes
