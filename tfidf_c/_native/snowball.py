"""Snowball's C library, which PyStemmer's extension holds. Called from C, it needs no GIL."""

from __future__ import annotations

import ctypes

from tfidf_c._native.base import check, ffi, lib

_FUNCTIONS = {"create": "new", "stem": "stem", "length": "length", "destroy": "delete"}


class Snowball:
    """Raises OSError if the file is no shared library, and AttributeError if it is another."""

    def __init__(self, path: str) -> None:
        library = ctypes.CDLL(path)
        self._c = ffi.new("tfidf_snowball *")
        for field, name in _FUNCTIONS.items():
            address = ctypes.cast(getattr(library, f"sb_stemmer_{name}"), ctypes.c_void_p).value
            setattr(self._c, field, ffi.cast("void *", address))

    def stem(self, language: str, words: bytes) -> bytes:
        """Words and stems have ``SEPARATOR`` between them."""
        stems, size = ffi.new("uint8_t **"), ffi.new("uint64_t *")
        try:
            check(
                lib.tfidf_snowball_stem(self._c, language.encode(), words, len(words), stems, size)
            )
            return bytes(ffi.buffer(stems[0], size[0]))
        finally:
            lib.tfidf_free(stems[0])
