"""A knowledge base while it is being written."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from wikinym.kb.manifest import Manifest
from wikinym.kb.store import KnowledgeBase
from wikinym.runner import Runner


@dataclass
class Draft:
    """All that training needs: the folder, the workers and a way to report. Its manifest is not yet on disk."""

    folder: Path
    manifest: Manifest
    runner: Runner
    notify: Callable[[str], None]

    def kb(self) -> KnowledgeBase:
        """What has been written so far. It can be sent to workers."""
        # Every task carries the manifest, and its list of the dump's files can be thousands long.
        return KnowledgeBase(self.folder, msgspec.structs.replace(self.manifest, sources={}))

    def say(self, message: str) -> None:
        """Tell the user now, and keep the message for `info`."""
        self.manifest.notices.append(message)
        self.notify(message)

    def report(self, name: str, value: Any) -> None:
        self.manifest.reports[name] = value
