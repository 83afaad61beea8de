"""On the PYTHONPATH, this notes each rename or removal that Windows would refuse: of an open or mapped file, or of a
folder with one. It watches the command's workers too, and has every array mapped, as those of a large wiki are."""

import contextlib
import os
import sys
import traceback
from pathlib import Path

import psutil

from wikinym.kb import arrays
from wikinym.runner import worker

arrays._MAPPED_FROM = 0
worker._MAPS_LOCK_FILES = True
LOG = Path(os.environ["WINDOWS_RULES_LOG"])
COMMAND = psutil.Process(int(os.environ.setdefault("WINDOWS_RULES_COMMAND", str(os.getpid()))))


def files_in_use():
    children = Path(f"/proc/{COMMAND.pid}/task/{COMMAND.pid}/children").read_text().split()
    for pid in (COMMAND.pid, *children):
        with contextlib.suppress(OSError):
            maps = Path(f"/proc/{pid}/maps").read_text()
            yield from (line[line.index("/") :] for line in maps.splitlines() if str(LOG.parent) in line)
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with contextlib.suppress(OSError):
                    yield str(descriptor.readlink())


def watch(event, arguments):
    count = {"os.rename": 2, "os.remove": 1, "shutil.rmtree": 1}.get(event)
    paths = [str(path) for path in arguments[:count] if Path(path).is_relative_to(LOG.parent)] if count else []
    for file in files_in_use() if paths else ():
        if any(f"{file}/".startswith(f"{path}/") for path in paths):
            with LOG.open("a") as log:
                print(f"{event} with {file} in use, by", *traceback.format_stack(limit=5)[:-1], file=log)
            return


sys.addaudithook(watch)
