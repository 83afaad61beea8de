"""The time and memory of `wikinym corpus` on a knowledge base, against `bzcat` on its dump."""

import argparse
import sys
import tempfile
from pathlib import Path

from resources import measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kb", type=Path)
    parser.add_argument("dumps", type=Path, nargs="+", help="the .bz2 files that it was built from")
    arguments = parser.parse_args()
    unpacking = measure(["bzcat", *map(str, arguments.dumps)])
    print(f"bzcat: {unpacking.seconds:.1f} s")
    for format in ("conll", "parquet"):
        with tempfile.TemporaryDirectory() as folder:
            run = measure(
                [sys.executable, "-m", "wikinym", "corpus", str(arguments.kb), "-o", f"{folder}/c", "--format", format]
            )
        print(
            f"{format}: {run.seconds:.1f} s ({run.seconds / unpacking.seconds:.2f} x bzcat), {run.cpu:.1f} CPU-s, "
            f"{run.peak_memory / 1e6:,.0f} MB"
        )


if __name__ == "__main__":
    main()
