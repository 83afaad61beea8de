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
            f"This needs {error.name}, which comes with the extra '{extra}'. "
            f'In the wikinym checkout, run: pip install ".[{extra}]"'
        ) from error
