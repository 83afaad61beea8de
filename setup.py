"""Compiles every module that starts with a `# cython:` line. All else is declared in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# The tests run on a build that turns a wrong index into an IndexError.
CHECKED = os.environ.get("WIKINYM_CHECKED") == "1"
BUILD_FOLDER = f"build/{'checked' if CHECKED else 'fast'}"
# Cython's own helpers, compiled once in place of once a module. That halves the time to build and to import.
SHARED_HELPERS = "wikinym._cython_helpers"
# Microsoft's compiler has no such hint. GCC takes a function that only prefetches for one that does nothing, and drops
# the calls to it, unless it holds a statement that counts as an effect.
PREFETCH = "(void)(address)" if sys.platform == "win32" else '({ __builtin_prefetch(address); __asm__ volatile(""); })'

sources = {
    ".".join(path.relative_to("src").with_suffix("").parts): path.as_posix()
    for path in sorted(Path("src").rglob("*.py"))
    if path.read_bytes().startswith(b"# cython:")
}
extensions = [
    Extension(
        name,
        [source],
        define_macros=[("__builtin_prefetch(address)", PREFETCH)],
        extra_compile_args=[] if sys.platform == "win32" else ["-O1" if CHECKED else "-O3", "-g0"],
    )
    for name, source in (sources | {SHARED_HELPERS: f"{BUILD_FOLDER}/_cython_helpers.c"}).items()
]

setup(
    ext_modules=cythonize(
        extensions,
        build_dir=BUILD_FOLDER,
        include_path=["src"],
        quiet=True,
        shared_utility_qualified_name=SHARED_HELPERS,
        compiler_directives={
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "binding": False,
            # With bounds checks on, every hint would be to turn them off.
            "show_performance_hints": not CHECKED,
        },
    ),
    options={"build": {"build_base": BUILD_FOLDER}, "build_ext": {"parallel": os.cpu_count()}},
)
