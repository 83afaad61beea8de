"""Small dumps and side files, written the way Wikimedia writes them."""

import bz2
import gzip
import json
import lzma
from xml.sax.saxutils import escape, quoteattr

PACKERS = {"": bytes, ".bz2": bz2.compress, ".gz": gzip.compress, ".xz": lzma.compress}
PREFIXES = {0: "", 1: "Talk:", 10: "Template:", 14: "Category:"}


def header(wiki="enwiki", code="en", names=None):
    names = names or {key: prefix.rstrip(":") for key, prefix in PREFIXES.items()}
    namespaces = "".join(f'<namespace key="{key}">{name}</namespace>' for key, name in names.items())
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="{code}">\n'
        f"<siteinfo><dbname>{wiki}</dbname><base>https://{code}.wikipedia.org/wiki/Main_Page</base>"
        f"<case>first-letter</case><namespaces>{namespaces}</namespaces></siteinfo>\n"
    )


def page(page_id, title, text, namespace=0, redirect=None):
    return (
        f"  <page>\n<title>{escape(PREFIXES[namespace] + title)}</title><ns>{namespace}</ns><id>{page_id}</id>"
        + (f"<redirect title={quoteattr(redirect)} />" if redirect else "")
        + f"<revision><id>9{page_id}</id><contributor><id>7</id></contributor><text>{escape(text)}</text></revision>"
        + "\n  </page>\n"
    )


def dump(*pages, **site):
    return (header(**site) + "".join(pages) + "</mediawiki>\n").encode()


def write(path, content):
    """Pack the content as the name says."""
    content = content.encode() if isinstance(content, str) else content
    path.write_bytes(PACKERS.get(path.suffix, bytes)(content))
    return path


def sql_value(value):
    if value is None:
        return b"NULL"
    if not isinstance(value, str | bytes):
        return str(value).encode()
    value = value.encode() if isinstance(value, str) else value
    for plain, letter in zip(b"\\'\"\n\r\0\x1a", b"\\'\"nr0Z", strict=True):
        value = value.replace(bytes([plain]), bytes([ord("\\"), letter]))
    return b"'" + value + b"'"


def sql(table, columns, rows, row_per_line=False, rows_per_statement=3):
    definitions = "".join(f"  `{name}` varbinary(255) NOT NULL DEFAULT '',\n" for name in columns.split())
    text = (
        "/*M!999999\\- enable the sandbox mode */\n-- MariaDB dump 10.19\n--\n"
        f"CREATE TABLE `{table}` (\n{definitions}  PRIMARY KEY (`a`,`b`)\n) ENGINE=InnoDB DEFAULT CHARSET=binary;\n"
        f"-- Dumping data for table `{table}`\n/*!40000 ALTER TABLE `{table}` DISABLE KEYS */;\n"
    ).encode()
    tuples = [b"(" + b",".join(map(sql_value, row)) + b")" for row in rows]
    first, between = (b"\n", b",\n") if row_per_line else (b" ", b",")
    statements = [
        f"INSERT INTO `{table}` VALUES".encode() + first + between.join(tuples[start : start + rows_per_statement])
        for start in range(0, len(tuples), rows_per_statement)
    ]
    return text + b"".join(line + b";\n" for line in statements) + b"\n-- Dump completed on 2026-11-02  8:00:00\n"


def statement(value, rank="normal"):
    value = {"entity-type": "item", "id": f"Q{value}"} if isinstance(value, int) else value
    snak = {"snaktype": "value", "datavalue": {"value": value}} if value else {"snaktype": "somevalue"}
    return {"type": "statement", "rank": rank, "mainsnak": snak}


def item(number, sitelinks=None, **claims):
    """Like old dumps, this writes an empty map as a list."""
    claims = {
        name: [value if isinstance(value, dict) else statement(value) for value in values]
        for name, values in claims.items()
    }
    links = {site: {"site": site, "title": title} for site, title in (sitelinks or {}).items()}
    return {"type": "item", "id": f"Q{number}", "claims": claims or [], "sitelinks": links or []}


def wikidata(*items):
    return "[\n" + ",\n".join(json.dumps(one, separators=(",", ":")).replace("/", "\\/") for one in items) + "\n]\n"


def instance_type(name, dbpedia_class, host="dbpedia.org"):
    return (
        f"<http://{host}/resource/{name}> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> "
        f"<http://dbpedia.org/ontology/{dbpedia_class}> .\n"
    )
