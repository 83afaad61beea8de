"""Find, type and link names in text with a knowledge base built from any Wikipedia."""

import importlib
from typing import TYPE_CHECKING, Any

from wikinym.version import __version__ as __version__

if TYPE_CHECKING:
    from wikinym.building.pipeline import build
    from wikinym.building.upgrading.pipeline import upgrade
    from wikinym.corpus.pipeline import make_corpus
    from wikinym.documents import Document, Mention
    from wikinym.errors import NotFoundError, WikinymError
    from wikinym.exports.api import export
    from wikinym.formats.arrow import to_arrow
    from wikinym.linking.linker import Linker, load
    from wikinym.training.teaching.pipeline import train
    from wikinym.wiki.wiki import Wiki

__all__ = [
    "Document",
    "Linker",
    "Mention",
    "NotFoundError",
    "Wiki",
    "WikinymError",
    "build",
    "export",
    "load",
    "make_corpus",
    "to_arrow",
    "train",
    "upgrade",
]

# Each name is imported on first use, so that linking never pays for what building needs.
_MODULES = {
    "Document": "documents",
    "Linker": "linking.linker",
    "Mention": "documents",
    "NotFoundError": "errors",
    "Wiki": "wiki.wiki",
    "WikinymError": "errors",
    "build": "building.pipeline",
    "export": "exports.api",
    "load": "linking.linker",
    "make_corpus": "corpus.pipeline",
    "to_arrow": "formats.arrow",
    "train": "training.teaching.pipeline",
    "upgrade": "building.upgrading.pipeline",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'wikinym' has no attribute {name!r}")
    return getattr(importlib.import_module(f"wikinym.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
