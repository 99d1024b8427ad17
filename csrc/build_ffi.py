"""Builds the C core as ``tfidf_c._native._core``. The public header is the cffi cdef."""

import re
import sys
import sysconfig
from pathlib import Path

from cffi import FFI

CSRC = Path("csrc")  # setuptools wants paths relative to setup.py

if sys.platform in ("win32", "cygwin"):
    sys.exit("tfidf-c does not build on Windows: it needs Linux or macOS. Use WSL there.")
if sysconfig.get_config_var("Py_GIL_DISABLED"):
    sys.exit("tfidf-c does not build on free-threaded Python: use the standard build of Python.")


def declarations() -> str:
    """Return tfidf.h with its parts spelled out, and no other preprocessor line."""
    parts = re.findall(r'#include "(.+)"', (CSRC / "tfidf.h").read_text("utf-8"))
    return "\n".join((CSRC / part).read_text("utf-8") for part in parts)


ffi = FFI()
ffi.cdef(declarations())
# The core reads an index's file through Python, which checks each page.
ffi.cdef('extern "Python" bool tfidf_read_pages(void *, uint64_t, uint64_t, uint8_t *);')
ffi.cdef('extern "Python" bool tfidf_ask_plan(void *, tfidf_plan_question *);')
ffi.set_source(
    "tfidf_c._native._core",
    '#include "tfidf.h"',
    sources=sorted(map(str, CSRC.glob("*/*.c"))),
    depends=sorted(map(str, CSRC.rglob("*.h"))),
    include_dirs=[str(CSRC)],
    libraries=["m"],
    define_macros=[("_GNU_SOURCE", "1"), ("Py_LIMITED_API", "0x030A0000")],
    py_limited_api=True,
    extra_compile_args=[
        "-std=c11",
        "-O3",
        "-Wall",
        "-Wextra",
        "-ffp-contract=off",  # no fused multiply-add: the same bits on every CPU path
        "-fno-math-errno",
        "-fvisibility=hidden",
    ],
)
