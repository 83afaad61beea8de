"""Compiles every module that starts with a `# cython:` line. All else is declared in pyproject.toml."""

import os
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# "fast" is what users get. The tests run on "checked", which turns a wrong index into an IndexError, and on
# "sanitized", in which AddressSanitizer watches the raw pointers too.
VARIANT = os.environ.get("WIKINYM_BUILD", "fast")
FLAGS = {
    # Nothing reads errno or traps on floats. Saying so changes no value, and lets more loops be vectorised.
    "fast": ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math"],
    "checked": ["-O1", "-g0"],
    "sanitized": ["-O0", "-g0", "-fsanitize=address"],
}[VARIANT]
CHECKED = VARIANT == "checked"
# The sanitizer compiles the very C that users get.
C_FOLDER = f"build/{'checked' if CHECKED else 'fast'}"
# An editable install would else compile into a temporary folder, and so all over again.
MODULE_FOLDER = f"build/{VARIANT}/lib.{sysconfig.get_platform()}-{sys.implementation.cache_tag}"
# Cython's own helpers, compiled once in place of once a module. That halves the time to build and to import.
SHARED_HELPERS = "wikinym._cython_helpers"
# Microsoft's compiler has no such hint. GCC takes a function that only prefetches for one that does nothing, and drops
# the calls to it, unless it holds a statement that counts as an effect.
PREFETCH = "(void)(address)" if sys.platform == "win32" else '({ __builtin_prefetch(address); __asm__ volatile(""); })'
# A compiler takes some 300 MB, and a container may see far more cores than it has memory for.
JOBS = min(os.cpu_count() or 1, 4)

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
        extra_compile_args=[] if sys.platform == "win32" else FLAGS,
    )
    for name, source in (sources | {SHARED_HELPERS: f"{C_FOLDER}/_cython_helpers.c"}).items()
]

# Cython's worker processes may import this file again.
if __name__ == "__main__":
    setup(
        ext_modules=cythonize(
            extensions,
            build_dir=C_FOLDER,
            include_path=["src"],
            nthreads=JOBS,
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
        options={
            "build": {"build_base": f"build/{VARIANT}", "build_lib": MODULE_FOLDER},
            "build_ext": {"build_lib": MODULE_FOLDER, "parallel": JOBS},
        },
    )
