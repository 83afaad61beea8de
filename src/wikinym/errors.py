"""The errors that a user can act on."""

import importlib
from types import ModuleType


class WikinymError(Exception):
    """Bad input or a bad state, with a message that names the cause. The command prints it without a traceback."""


class NotFoundError(WikinymError, LookupError):
    """The knowledge base has no such page."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with an optional extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise WikinymError(
            f"This needs {error.name}, which comes with the extra '{extra}'. {_how_to_install(extra)}"
        ) from error


def _how_to_install(extra: str) -> str:
    """The extra's own packages are named, since someone who installed a wheel has no checkout."""
    from importlib import metadata

    try:
        requirements = [line.partition(";") for line in metadata.requires("wikinym") or []]
    except metadata.PackageNotFoundError:
        requirements = []
    packages = " ".join(f'"{package.strip()}"' for package, _, marker in requirements if f'"{extra}"' in marker)
    return f"Run: pip install {packages}" if packages else f'In the wikinym checkout, run: pip install ".[{extra}]"'
