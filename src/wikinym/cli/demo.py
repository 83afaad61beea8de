"""`wikinym demo`"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from wikinym.errors import WikinymError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="KB", help="Keep the knowledge base in this folder.")


def run(options: Namespace) -> None:
    import shlex
    import tempfile

    import wikinym
    from wikinym.demo import ENGLISH_WIKI, PARAGRAPH
    from wikinym.demo.miniature import MiniatureWiki
    from wikinym.formats import terminal

    wiki = MiniatureWiki.read(ENGLISH_WIKI)
    # Windows cannot remove a file that is still mapped.
    with tempfile.TemporaryDirectory(prefix="wikinym-demo-", ignore_cleanup_errors=True) as scratch:
        folder, dump = Path(options.output or Path(scratch, "kb")), wiki.write_dump(Path(scratch))
        _protect_real_knowledge_base(folder, dump)
        print(f"Building from a miniature, model-written wiki of {len(wiki.pages)} pages.")
        print("That is too little to train the models on, so the dictionary alone does the linking.\n", flush=True)
        wikinym.build(dump, folder, workers=1, notify=lambda _: None)
        document = wikinym.load(folder)(PARAGRAPH, references=True)
        print(terminal.writer(sys.stdout.isatty()).encode(document).decode())
        for entity in document.entities:
            if entity.title:
                print(f"  {entity.title:<22}{entity.type or '':<6}{entity.id:<12}{entity.url}")
    if options.output:
        print(f'\nTry your own text:     wikinym link {shlex.quote(options.output)} --text "Einstein lived in Berlin."')
    print("\nFor a real Wikipedia:  wikinym build simplewiki -o kb")


def _protect_real_knowledge_base(folder: Path, dump: Path) -> None:
    """The docs call every knowledge base `kb`, and a real one may have taken an hour to build."""
    from wikinym.kb.manifest import MANIFEST_FILE, read_manifest

    if (folder / MANIFEST_FILE).is_file() and read_manifest(folder).sources.get(dump.name) != dump.stat().st_size:
        raise WikinymError(f"{folder} is another knowledge base, so the demo does not replace it. Give -o a new name.")
