"""A sharded index as a folder: a saved ``Index`` for each shard, and a manifest."""

from __future__ import annotations

import os
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock

from tfidf_c._analysis import analyzer_from_json, analyzer_to_json
from tfidf_c._base import container
from tfidf_c._base.container import Contents
from tfidf_c._base.errors import FormatError
from tfidf_c._base.files import FilePath
from tfidf_c._search import Index
from tfidf_c._weighting import weighting_from_json, weighting_to_json
from tfidf_c.dask._shards import Summary, summary_of
from tfidf_c.dask._stages import Call, Stage

KIND = "ShardedIndex"
MANIFEST = "manifest.tfidf"
_TOKEN = "[0-9a-f]{32}"
_SHARD_NAME = re.compile(rf"shard-\d+-{_TOKEN}\.tfidf")


class Manifest(NamedTuple):
    """What the client knows of a sharded index.

    ``token`` is new with each build and is in the shards' names. So a save never replaces a file
    of the earlier index with other contents.
    """

    token: str
    blank: Index  # has the settings, and no documents
    summaries: list[Summary]

    def paths(self, folder: Path) -> list[Path]:
        numbers = range(len(self.summaries))
        return [folder / f"shard-{number:05}-{self.token}.tfidf" for number in numbers]


def save(path: FilePath, manifest: Manifest, shards: Stage) -> None:
    folder, contents = _folder(path), _to_contents(manifest)
    paths = manifest.paths(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):  # or one save could clear away another's shards
        calls = [
            (partial(_write, file), [key]) for file, key in zip(paths, shards.keys, strict=True)
        ]
        Stage.of_calls("save", calls, shards).compute()
        for file in paths:
            if not file.exists():
                raise FileNotFoundError(
                    f"{file} was written where the client cannot see it; {_SHARE}"
                )
        container.save(folder / MANIFEST, contents)
        for file in set(folder.iterdir()) - set(paths):
            if _SHARD_NAME.fullmatch(file.name):
                file.unlink(missing_ok=True)


def load(path: FilePath) -> tuple[Manifest, Stage]:
    """Read the manifest, and return it with the tasks that read the shards."""
    folder = _folder(path)
    if folder.exists() and not (folder / MANIFEST).exists():
        raise FormatError(f"{folder} is not a saved ShardedIndex, a folder that has {MANIFEST}")
    manifest = container.load(folder / MANIFEST, KIND, _from_contents)
    calls: list[Call] = [
        (partial(_read, file, summary, manifest.blank), [])
        for file, summary in zip(manifest.paths(folder), manifest.summaries, strict=True)
    ]
    return manifest, Stage.of_calls("load", calls)


_SHARE = "the client and the workers must share the folder"


def _folder(path: FilePath) -> Path:
    if "://" in os.fspath(path):
        raise ValueError(f"{path} is a URL, not a path: mount it, since {_SHARE}")
    return Path(path).absolute()  # workers have their own working directories


def _write(file: Path, shard: Index) -> None:
    if not file.parent.is_dir():
        raise FileNotFoundError(f"a worker cannot see {file.parent}; {_SHARE}")
    shard.save(file)


def _read(file: Path, summary: Summary, blank: Index) -> Index:
    try:
        shard = Index.load(file)
    except (FileNotFoundError, IsADirectoryError):
        raise FormatError(f"{file}: the shard is missing") from None
    if summary_of(shard) != summary or _settings(shard) != _settings(blank):
        raise FormatError(f"{file}: the shard is not the one that the manifest describes")
    return shard


def _settings(index: Index) -> dict[str, object]:
    return {
        "analyzer": analyzer_to_json(index.analyzer),
        "weighting": weighting_to_json(index.weighting),
        "store_text": index.store_text,
    }


def _to_contents(manifest: Manifest) -> Contents:
    columns = np.array(manifest.summaries, np.uint64).T
    arrays = dict(zip(Summary._fields, columns, strict=True))
    return Contents(KIND, _settings(manifest.blank) | {"token": manifest.token}, arrays)


def _from_contents(contents: Contents) -> Manifest:
    saved = contents.settings
    blank = Index(
        analyzer_from_json(saved["analyzer"]),
        weighting_from_json(saved["weighting"]),
        store_text=saved["store_text"],
    )
    columns = (contents.array(name, np.uint64).tolist() for name in Summary._fields)
    summaries = [Summary(*row) for row in zip(*columns, strict=True)]
    if not summaries or not re.fullmatch(_TOKEN, saved["token"]):
        raise ValueError("the manifest names no shards")
    return Manifest(saved["token"], blank, summaries)
