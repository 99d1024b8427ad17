"""A folder with a file for each partition, and a manifest that makes them appear all at once.

The files' names have a token, which is new for new contents. So a save never overwrites a file
that the earlier manifest names with anything else.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from tfidf_c._base import container, files
from tfidf_c._base.container import Contents
from tfidf_c._base.errors import FormatError
from tfidf_c._base.files import FilePath
from tfidf_c._search.store.locks import locked
from tfidf_c.dask._stages import Call, Stage

T = TypeVar("T")

_TOKEN = "[0-9a-f]{32}"
_SHARE = "the client and the workers must share the folder"


@dataclass(frozen=True)
class FolderLayout:
    """The names in one kind of folder. A file is ``NOUN-NUMBER-TOKEN.SUFFIX``."""

    kind: str
    manifest: str
    noun: str
    suffix: str

    def save(
        self,
        path: FilePath,
        token: str,
        write: Callable[..., T],
        stages: list[Stage],
        describe: Callable[[list[T]], Contents],
    ) -> None:
        """Call ``write(file, *values)`` on the workers, and ``describe`` what the calls return."""
        folder = _folder(path)
        folder.mkdir(parents=True, exist_ok=True)
        files.sync_folder(folder.parent)
        paths = self._paths(folder, token, len(stages[0]))
        if not (lock := folder / ".lock").exists():  # NFS shares the locks of files only
            lock.touch()
            lock.chmod(0o666)  # for anyone who may save here
        with locked(str(lock)):  # or one save clears away another's files
            earlier = self._found(folder)
            for file in (folder / self.manifest, *earlier):
                files.check_writable(file)
            like = min(earlier, key=lambda file: file.stat().st_mode & 0o077, default=None)
            try:
                writing = stages[0].map_with(
                    "save", partial(_write, write, like), paths, *stages[1:]
                )
                contents = describe(writing.compute())
                if unseen := [file for file in paths if not file.exists()]:
                    raise FileNotFoundError(
                        f"{unseen[0]} was written where the client cannot see it; {_SHARE}"
                    )
                contents.settings["token"] = token
                container.save(folder / self.manifest, contents)
            finally:
                saved = self._token_in(folder) == token
                for file in self._found(folder) - (set(paths) if saved else earlier):
                    file.unlink(missing_ok=True)

    def manifest_in(self, path: FilePath, build: Callable[[Contents], T]) -> tuple[str, T]:
        """Return a folder's token, and what ``build`` makes of its manifest."""
        folder = _folder(path)
        if folder.exists() and not (folder / self.manifest).exists():
            raise FormatError(
                f"{folder} is not a saved {self.kind}, a folder that has {self.manifest}"
            )
        return container.load(
            folder / self.manifest, self.kind, lambda found: (_token(found), build(found))
        )

    def reading(self, path: FilePath, token: str, readers: list[Callable[[Path], Any]]) -> Stage:
        """Return the tasks that call each reader with its file."""
        paths = self._paths(_folder(path), token, len(readers))
        calls: list[Call] = [
            (partial(self._read, token, read, file), [])
            for read, file in zip(readers, paths, strict=True)
        ]
        return Stage.of_calls("load", calls)

    def _read(self, token: str, read: Callable[[Path], T], file: Path) -> T:
        try:
            return read(file)
        except (FileNotFoundError, IsADirectoryError):
            if self._token_in(file.parent) in (token, None):
                raise FormatError(f"{file}: the {self.noun} is missing") from None
            raise FormatError(
                f"{file.parent}: another {self.kind} has been saved here since this one was "
                "loaded, so load it again"
            ) from None

    def _paths(self, folder: Path, token: str, count: int) -> list[Path]:
        return [folder / f"{self.noun}-{at:05}-{token}.{self.suffix}" for at in range(count)]

    def _found(self, folder: Path) -> set[Path]:
        name = re.compile(rf"{self.noun}-\d+-{_TOKEN}\.{self.suffix}")
        return {file for file in folder.iterdir() if name.fullmatch(file.name)}

    def _token_in(self, folder: Path) -> str | None:
        try:
            return container.load(folder / self.manifest, self.kind, _token)
        except (OSError, FormatError):
            return None


def _folder(path: FilePath) -> Path:
    if "://" in os.fspath(path):
        raise ValueError(f"{path} is a URL, not a path: mount it, since {_SHARE}")
    return Path(path).absolute()  # workers have their own working directories


def _token(manifest: Contents) -> str:
    token: str = manifest.settings["token"]
    if not re.fullmatch(_TOKEN, token):
        raise ValueError("the manifest names no files")
    return token


def _write(write: Callable[..., T], like: Path | None, file: Path, *values: Any) -> T:
    if not file.parent.is_dir():
        raise FileNotFoundError(f"a worker cannot see {file.parent}; {_SHARE}")
    if like is not None and not file.exists():
        with files.replacing(file, like=like):  # an empty file, whose permissions a save keeps
            pass
    return write(file, *values)
