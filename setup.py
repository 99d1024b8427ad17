from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildForEveryPython(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        """Python 3.15 prefers a suffix with the platform in it, which older ones do not import."""
        stem, abi3, _ = super().get_ext_filename(fullname).partition(".abi3")
        return f"{stem}.abi3.so" if abi3 else stem


# The little C that makes Python objects. The core knows nothing of Python.
modules = [
    Extension(
        f"tfidf_c._native._{name}",
        [f"csrc/{name}_module.c"],
        include_dirs=["csrc"],
        define_macros=[("Py_LIMITED_API", "0x030A0000")],
        py_limited_api=True,
        extra_compile_args=["-std=c11", "-Wall", "-Wextra"],
    )
    for name in ("hit", "objects")
]

setup(
    cffi_modules=["csrc/build_ffi.py:ffi"],
    ext_modules=modules,
    cmdclass={"build_ext": BuildForEveryPython},
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
