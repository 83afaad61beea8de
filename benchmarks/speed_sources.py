"""CPU time of each reader, against only unpacking the same file with the same library.

Usage: python benchmarks/speed_sources.py DATA_FOLDER

No whole Wikidata dump is at hand, so one is put together from 100 real items. In nine copies of ten they lose their
English sitelink and their subclass claims. That share is an estimate, so the worst case is measured too.
"""

import bz2
import gzip
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from wikinym.sources.chunks import read_chunks
from wikinym.sources.dbpedia import read_dbpedia
from wikinym.sources.dumps import find_files, plan_shards, read_pages, read_site
from wikinym.sources.sql import read_table
from wikinym.sources.wikidata import plan_wikidata, read_wikidata

Reader = Callable[[Path], Iterable[object]]


def xml_pages(path: Path) -> Iterable[object]:
    files = find_files([path])
    site = read_site(files)
    return (page for shard in plan_shards(files, path.parent) for page in read_pages(shard, site))


def wikidata_items(path: Path) -> Iterable[object]:
    return (batch for shard in plan_wikidata(path) for batch in read_wikidata(shard, "enwiki"))


def cpu_seconds(reader: Reader, path: Path) -> float:
    def once() -> float:
        start = time.process_time()
        for _ in reader(path):
            pass
        return time.process_time() - start

    return min(once() for _ in range(3))


def report(label: str, reader: Reader, path: Path) -> None:
    megabytes = sum(map(len, read_chunks(path))) / 1e6
    unpacking, reading = cpu_seconds(read_chunks, path), cpu_seconds(reader, path)
    print(f"{label:44}{megabytes:6.0f} MB {megabytes / reading:6.0f} MB/s {reading / unpacking:6.2f}x unpacking")


def report_wikidata(data: Path, scratch: Path) -> None:
    lines = bz2.decompress((data / "formats" / "wikidata-items.json.bz2").read_bytes()).splitlines()
    items = [json.loads(line.rstrip(b",")) for line in lines[1:-1]]
    wanted = "".join(json.dumps(item, separators=(",", ":")) + ",\n" for item in items).encode()
    unwanted = wanted.replace(b'"enwiki"', b'"xxwiki"').replace(b'"P279"', b'"P278"')
    for suffix, pack in (("gz", gzip.compress), ("bz2", bz2.compress)):
        first, last = pack(b"[\n"), pack(b'{"type":"item","id":"Q0"}\n]\n')
        packed_wanted, packed_unwanted = pack(wanted), pack(unwanted)
        for label, body in (("1 item in 10", packed_wanted + 9 * packed_unwanted), ("every item", 5 * packed_wanted)):
            path = scratch / f"all.json.{suffix}"
            path.write_bytes(first + body + last)
            report(f"Wikidata, {suffix}, {label} wanted", wikidata_items, path)


def report_sql(data: Path, scratch: Path) -> None:
    lines = gzip.decompress((data / "formats" / "aawiki-20260101-categorylinks.sql.gz").read_bytes()).splitlines(True)
    path = scratch / "categorylinks.sql.gz"
    path.write_bytes(gzip.compress(b"".join(line * 5000 if line.startswith(b"INSERT") else line for line in lines), 1))
    report("SQL, gz, 156 real rows repeated", lambda path: read_table("categorylinks", path), path)


def main(data: Path) -> None:
    sample = data / "enwiki-sample"
    report("XML, bz2, English sample, part 1", xml_pages, sample / "enwiki-sample-1.xml.bz2")
    report("XML, bz2, Latgalian (short pages)", xml_pages, data / "dumps" / "ltgwiki-20170901-pages-articles.xml.bz2")
    report("DBpedia, bz2, English sample", read_dbpedia, sample / "instance-types.nt.bz2")
    report("Wikidata, bz2, English sample (bare items)", wikidata_items, sample / "wikidata.json.bz2")
    with tempfile.TemporaryDirectory() as scratch:
        report_wikidata(data, Path(scratch))
        report_sql(data, Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
