"""What the name of a file says about it, by Wikimedia's conventions."""

import re
from pathlib import Path

from wikinym.files.compression import SUFFIX_PATTERN

# Marks a file that is still being downloaded.
PARTIAL_SUFFIX = ".part"

# What browsers and file managers add to the name of a second download or a copy, before one of its dots.
_COPY_MARK = re.compile(r"(?: ?\(\d+\)| (?:- )?copy(?: \d+)?)+(?=\.|$)", re.IGNORECASE)
_RUN = re.compile(r"(?P<wiki>[a-z0-9_]+)-(?P<date>\d{8}|\d{4}-\d\d-\d\d|latest)-")
_XML = re.compile(rf"(?P<stem>.+\.xml(?:-p\d+p\d+)?){SUFFIX_PATTERN}", re.IGNORECASE)
_TABLE = re.compile(rf"(?:.*-)?(?P<table>\w+)\.sql{SUFFIX_PATTERN}")
_SITEINFO = re.compile(rf".*siteinfo.*\.json{SUFFIX_PATTERN}")
_FILE_LIST = re.compile(r"(?:^|-)(?:md5|sha1)sums\.|^SHA256SUMS(?:\.txt)?$|^dumpstatus\.json$")
_WITHOUT_PAGES = re.compile(r"-multistream-index|-rss\.xml$")
_WITHOUT_TEXT = re.compile(r"-(?:stub-|abstract|pages-logging)")
_REVISION_RANGE = re.compile(r"(?<=\d)r\d+r\d+(?=\.xml)")
_PAGE_RANGE = re.compile(r"-p(\d+)(?:p(\d+)|r\d+r\d+)(?:\.|$)")
_PART = re.compile(r"-pages-[a-z-]+(\d+)\.xml")
_EXPORT = r"p\d+[pr]\d+(?:r\d+)?\.xml"
# A run publishes the same pages several times over. These are its sets of files, the best first: a single file
# cannot lack a part, and fewer namespaces and revisions are cheaper to read.
_PAGE_SETS = [
    re.compile(pattern)
    for pattern in (
        r"pages-articles-multistream\.xml",
        r"pages-articles\.xml",
        r"pages-meta-current\.xml",
        r"pages-articles-multistream\d+\.xml",
        r"pages-articles\d+\.xml",
        _EXPORT,
        r"pages-meta-current\d+\.xml",
        r"pages-meta-history\.xml",
        r"pages-meta-history\d+\.xml",
    )
]


def run_of(path: Path) -> tuple[str, str]:
    """The wiki and the date (as YYYY-MM-DD) in a file's name. Either is empty if the name does not give it."""
    if not (match := _RUN.match(path.name)):
        return "", ""
    digits = match["date"].replace("-", "")
    return match["wiki"], f"{digits[:4]}-{digits[4:6]}-{digits[6:]}" if digits.isdigit() else ""


def are_of_one_run(first: Path, second: Path) -> bool:
    """Whether the names say so. Two files named "latest" may have been fetched months apart."""
    return run_of(first) == run_of(second) and all(run_of(first))


def without_run(name: str) -> str:
    return _RUN.sub("", _original(name), 1)


def is_xml_dump(name: str) -> bool:
    return bool(_XML.fullmatch(_original(name))) and not (_WITHOUT_TEXT.search(name) or has_no_pages(name))


def has_no_pages(name: str) -> bool:
    return is_file_list(name) or bool(_WITHOUT_PAGES.search(name))


def is_file_list(name: str) -> bool:
    """True for a list of checksums, and for a run's status file."""
    return bool(_FILE_LIST.search(_original(name)))


def is_siteinfo(name: str) -> bool:
    return bool(_SITEINFO.fullmatch(_original(name)))


def table_of(name: str) -> str | None:
    return match["table"] if (match := _TABLE.fullmatch(_original(name))) else None


def is_export(name: str) -> bool:
    """True for a file of a content file export."""
    return bool(_RUN.match(name) and re.match(_EXPORT, without_run(name)))


def has_all_namespaces(name: str) -> bool:
    return is_export(name) or "-pages-meta-" in name


def page_set(name: str) -> int | None:
    """The rank of the file's set among those of its run."""
    ranks = (rank for rank, pattern in enumerate(_PAGE_SETS) if pattern.match(without_run(name)))
    return next(ranks, None) if _RUN.match(name) else None


def part_number(name: str) -> int:
    """That of a part of a legacy run, else 0."""
    return int(match[1]) if (match := _PART.search(name)) else 0


def page_range(name: str) -> tuple[int, int] | None:
    """The first and the last page id of a part."""
    return (int(match[1]), int(match[2] or match[1])) if (match := _PAGE_RANGE.search(_original(name))) else None


def content_name(name: str) -> str:
    """The same for a file and its unpacked copy, and for the files over which one page's history is spread."""
    return _REVISION_RANGE.sub("", match["stem"] if (match := _XML.fullmatch(name)) else name)


def _original(name: str) -> str:
    return _COPY_MARK.sub("", name)
