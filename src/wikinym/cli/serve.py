"""`wikinym serve`"""

from argparse import ArgumentParser, Namespace

from wikinym.cli.options import add_dictionary_only, add_entities, add_model, say, whole_number
from wikinym.errors import import_extra


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("kbs", metavar="KB", nargs="+", help="Knowledge bases. The first is the default.")
    add("--host", metavar="ADDRESS", default="127.0.0.1", help="0.0.0.0 opens the server to the network.")
    add("--port", metavar="N", type=whole_number(0, 65535), default=8000, help="0 takes any. Default: %(default)s.")
    add_entities(parser)
    add_model(parser)
    add_dictionary_only(parser)
    add("--workers", metavar="N", type=whole_number(1), default=1, help="Processes. Default: %(default)s.")
    add("--max-body", metavar="SIZE", default="10MB", help="The largest request. Default: %(default)s.")
    add(
        "--memory",
        metavar="SIZE",
        help="For all requests together. Default: 1.6GB a worker, if there is room.",
    )
    add("--timeout", metavar="SECONDS", type=whole_number(1), default=30, help="For a silent client. Default: 30.")
    add("--allow-origin", metavar="URL", action="append", default=[], help="A site that may call. May be repeated.")
    add("--allow-host", metavar="NAME", action="append", default=[], help="A name for this server. May be repeated.")


def run(options: Namespace) -> None:
    for module in ("starlette", "uvicorn"):
        import_extra(module, "serve")
    from wikinym.runner.resources import parse_size
    from wikinym.serving import server
    from wikinym.serving.limits import choose_limits
    from wikinym.serving.service import open_all

    memory = parse_size(options.memory) if options.memory else None
    server.serve(
        open_all(options.kbs, options.entities, options.dictionary_only, options.model),
        host=options.host,
        port=options.port,
        workers=options.workers,
        limits=choose_limits(parse_size(options.max_body), memory, options.workers, options.timeout),
        allowed_hosts=options.allow_host,
        allowed_origins=options.allow_origin,
        entities=options.entities,
        say=say,
    )
