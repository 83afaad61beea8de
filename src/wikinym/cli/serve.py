"""`wikinym serve`"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wikinym.errors import import_extra


def serve(
    kb: Annotated[list[Path], Argument(metavar="KB...", help="Knowledge bases. The first is the default.")],
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 opens the server to the network.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8000,
    entities: Annotated[Path | None, Option(metavar="FILE", help="A list of your own entities.")] = None,
    dictionary_only: Annotated[
        bool, Option("--dictionary-only", help="Use no model: link each name to its commonest sense.")
    ] = False,
    workers: Annotated[int, Option(metavar="N", min=1, help="Processes, which share the knowledge bases.")] = 1,
    max_body: Annotated[str, Option(metavar="SIZE", help="The largest request.")] = "10MB",
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A name that requests may use for this server. May be repeated.")
    ] = None,
) -> None:
    """Serve a web page, a JSON API, NIF for GERBIL, and DBpedia Spotlight's API."""
    for module in ("fastapi", "uvicorn"):
        import_extra(module, "serve")
    from wikinym.runner.resources import parse_size
    from wikinym.serving import server
    from wikinym.serving.service import open_all

    server.serve(
        open_all(kb, entities, dictionary_only),
        host=host,
        port=port,
        workers=workers,
        max_body=parse_size(max_body),
        allowed_hosts=allow_host or [],
        entities=entities,
        say=lambda message: print(message, file=sys.stderr, flush=True),
    )
