"""`wikinym download`"""

from argparse import ArgumentParser, Namespace

from wikinym.cli.options import add_server, say


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("wiki", metavar="WIKI", help="The name of a Wikipedia, such as simplewiki or dewiki.")
    add("-o", "--output", dest="folder", metavar="DIR", help="The folder for the files. Default: one in the cache.")
    add_server(parser)
    add("--no-tables", dest="tables", action="store_false", help="Leave out the SQL tables that a build can use.")


def run(options: Namespace) -> None:
    from wikinym.sources.download import download

    print(download(**vars(options), progress=True, say=say))
