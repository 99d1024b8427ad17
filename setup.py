from setuptools import Extension, setup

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
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
