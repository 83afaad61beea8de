"""Finding a complete run among the content file exports and the legacy dumps."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import msgspec

from wikinym.errors import WikinymError
from wikinym.sources.download.server import Server

_EXPORTS = "other/mediawiki_content_current"
# Each of these jobs gives all the articles. Parts come first, since two can be fetched at once.
_PAGE_JOBS = ("articlesmultistreamdump", "articlesdump", "articlesmultistreamdumprecombine", "articlesdumprecombine")
_SIDE_JOBS = (
    "namespaces",
    "pagepropstable",
    "redirecttable",
    "langlinkstable",
    "categorylinkstable",
    "linktargettable",
)
# Page ids last, so tables of a run this close still fit an export.
_SIDE_FILE_DISTANCE = timedelta(days=35)
_DAYS_WITHOUT_LISTING = 125
_SAFE_NAME = re.compile(r"\w[\w.-]*", re.ASCII)


class RemoteFile(msgspec.Struct, frozen=True):
    folder: str
    name: str
    # A name that hashlib knows. Empty if the server publishes no checksum.
    algorithm: str
    checksum: str
    size: int | None = None


class Run(msgspec.Struct, frozen=True):
    day: date
    pages: list[RemoteFile]
    side_files: list[RemoteFile]


class _StatusFile(msgspec.Struct):
    size: int | None = None
    sha1: str = ""
    md5: str = ""


class _Job(msgspec.Struct):
    status: str = ""
    files: dict[str, _StatusFile] = {}


class _Status(msgspec.Struct):
    jobs: dict[str, _Job]


def find_run(server: Server, wiki: str, day: date | None) -> Run:
    """The run of that day, or the newest whose pages are complete. Of two on one day, the export is taken."""
    export_days = _days(server, f"{_EXPORTS}/{wiki}/", usual=(1,))
    legacy_days = _days(server, f"{wiki}/", usual=(1, 20))
    for candidate in [day] if day else sorted(export_days | legacy_days, reverse=True):
        if (day or candidate in export_days) and (pages := _export_files(server, wiki, candidate)):
            nearby = [other for other in legacy_days | {candidate} if abs(other - candidate) <= _SIDE_FILE_DISTANCE]
            nearby.sort(key=lambda other: (abs(other - candidate), other))
            side_files = (_legacy_run(server, wiki, other).side_files for other in nearby)
            return Run(candidate, pages, next(filter(None, side_files), []))
        if (day or candidate in legacy_days) and (run := _legacy_run(server, wiki, candidate)).pages:
            return run
    advice = "Check the name of the wiki" + (" and the date." if day else ".")
    if server.has_refused:
        advice += " The server answered 403 Forbidden: it may want your e-mail address, set in WIKINYM_CONTACT."
    raise WikinymError(f"{server.url} has no complete dump of {wiki}{f' for {day}' if day else ''}. {advice}")


def _days(server: Server, folder: str, usual: tuple[int, ...]) -> set[date]:
    """The dates in a folder's listing. Without one, the recent days of the month on which runs usually start."""
    days = set()
    for digits in re.findall(r"""href=["'](?:[^"']*/)?(\d{8}|\d{4}-\d\d-\d\d)/?["']""", server.text(folder) or ""):
        with suppress(ValueError):
            days.add(date.fromisoformat(digits))
    recent = (datetime.now(UTC).date() - timedelta(days=back) for back in range(_DAYS_WITHOUT_LISTING))
    return days or {day for day in recent if day.day in usual}


def _export_files(server: Server, wiki: str, day: date) -> list[RemoteFile]:
    """An export is complete once its list of checksums exists."""
    folder = f"{_EXPORTS}/{wiki}/{day}/xml/bzip2/"
    lines = [line.strip() for line in (server.text(f"{folder}SHA256SUMS") or "").splitlines()]
    files = []
    for line in filter(None, lines):
        if not (match := re.fullmatch(r"([0-9a-fA-F]{64})\s+\*?(?:\./)?(.+)", line)):
            raise WikinymError(f"{server.url}{folder}SHA256SUMS is not a list of checksums: it has {line[:80]!r}.")
        if match[2].endswith(".bz2"):
            files.append(_remote_file(server, folder, match[2], "sha256", match[1]))
    return files


def _legacy_run(server: Server, wiki: str, day: date) -> Run:
    folder = f"{wiki}/{day:%Y%m%d}/"
    if (status := server.text(f"{folder}dumpstatus.json")) is None:
        return Run(day, [], [])
    try:
        jobs = msgspec.json.decode(status, type=_Status).jobs
    except msgspec.DecodeError as error:
        raise WikinymError(f"{server.url}{folder}dumpstatus.json is not a dump's status file: {error}") from error

    def files_of(job: str) -> list[RemoteFile]:
        files = jobs[job].files if job in jobs and jobs[job].status == "done" else {}
        return [
            _remote_file(server, folder, name, "sha1" if file.sha1 else "md5", file.sha1 or file.md5, file.size)
            for name, file in files.items()
            if "-multistream-index" not in name
        ]

    pages = next(filter(None, map(files_of, _PAGE_JOBS)), [])
    return Run(day, pages, [file for job in _SIDE_JOBS for file in files_of(job)])


def _remote_file(
    server: Server, folder: str, name: str, algorithm: str, checksum: str, size: int | None = None
) -> RemoteFile:
    # The name becomes a path on this machine.
    if not _SAFE_NAME.fullmatch(name):
        raise WikinymError(f"{server.url}{folder} lists {name!r}, which is not a plain file name.")
    return RemoteFile(folder, name, algorithm if checksum else "", checksum.lower(), size)
