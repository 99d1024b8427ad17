from setuptools import Extension, setup

hit = Extension(
    "tfidf_c._native._hit",
    ["csrc/hit_module.c"],
    include_dirs=["csrc"],
    define_macros=[("Py_LIMITED_API", "0x030A0000")],
    py_limited_api=True,
    extra_compile_args=["-std=c11", "-Wall", "-Wextra"],
)

setup(
    cffi_modules=["csrc/build_ffi.py:ffi"],
    ext_modules=[hit],
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
