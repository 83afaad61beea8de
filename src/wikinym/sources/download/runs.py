"""Finding a complete run among the content file exports and the legacy dumps."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import msgspec

from wikinym.errors import WikinymError
from wikinym.sources.download.server import Server
from wikinym.sources.dumps.names import is_export

_EXPORTS = "other/mediawiki_content_current"
# Each of these jobs gives all the articles. Parts come first, since two can be fetched at once.
_PAGE_JOBS = ("articlesmultistreamdump", "articlesdump", "articlesmultistreamdumprecombine", "articlesdumprecombine")
_TABLE_JOBS = {
    "pagepropstable": "page_props",
    "redirecttable": "redirect",
    "langlinkstable": "langlinks",
    "categorylinkstable": "categorylinks",
    "linktargettable": "linktarget",
    "pagetable": "page",
}
# Page ids last, so tables of a run this close still fit an export.
_TABLE_DISTANCE = timedelta(days=35)
# Tables are not worth articles that are older by more than this.
_LONGEST_STEP_BACK = timedelta(days=100)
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
    # Each holds all the articles. The legacy files come first: an export is twice their size, and lacks redirects.
    page_sets: list[list[RemoteFile]] = []
    # By name. Only those that are done have files.
    tables: dict[str, list[RemoteFile]] = {}
    siteinfo: list[RemoteFile] = []

    def table_files(self, pages: list[str]) -> list[RemoteFile]:
        """The tables that go with the XML files of these names."""
        return [file for files in self._tables_for(pages).values() for file in files]

    def lacks(self, pages: list[str]) -> list[str]:
        """The tables that are unfinished or have failed. The one with the Wikidata ids must be there in any case."""
        tables = self._tables_for(pages)
        return [name for name in dict.fromkeys(["page_props", *tables]) if not tables.get(name)]

    def _tables_for(self, pages: list[str]) -> dict[str, list[RemoteFile]]:
        # The large table of pages only gives titles to the redirects that an export has lost.
        return {name: files for name, files in self.tables.items() if name != "page" or is_export(pages[0])}


class _BadListError(WikinymError):
    """The server has answered, but not with a list of files."""


class _StatusFile(msgspec.Struct):
    size: int | None = None
    sha1: str = ""
    md5: str = ""


class _Job(msgspec.Struct):
    status: str = ""
    files: dict[str, _StatusFile] = {}


class _Status(msgspec.Struct):
    jobs: dict[str, _Job]


def find_run(server: Server, wiki: str, day: date | None, tables: bool, say: Callable[[str], None]) -> Run:
    """The run of that day, or the newest whose articles and tables are all done, or else the newest with articles."""
    runs = _Runs(server, wiki, day)
    newest = None
    for candidate in [day] if day else sorted(runs.export_days | runs.legacy_days, reverse=True):
        if newest and newest.day - candidate > _LONGEST_STEP_BACK:
            break
        if not (run := runs.of(candidate)).page_sets:
            continue
        if not (tables and _lacks(run)):
            if newest:
                say(f"The run of {newest.day} has no finished {', '.join(_lacks(newest))}. Taking that of {run.day}.")
            newest = run
            break
        newest = newest or run
    if newest:
        for fault in runs.faults:
            say(f"{fault} Its files are passed over.")
        return newest
    if runs.faults:
        raise runs.faults[0]
    advice = "Check the name of the wiki" + (" and the date." if day else ".")
    if server.has_refused:
        advice += " The server answered 403 Forbidden: it may want your e-mail address, set in WIKINYM_CONTACT."
    raise WikinymError(f"{server.url} has no complete dump of {wiki}{f' for {day}' if day else ''}. {advice}")


def _lacks(run: Run) -> list[str]:
    return run.lacks([file.name for file in run.page_sets[0]])


class _Runs:
    """What a server has of one wiki. Each list of files is read at most once."""

    def __init__(self, server: Server, wiki: str, day: date | None) -> None:
        self._server, self._wiki, self._is_pinned = server, wiki, bool(day)
        self.export_days = _days(server, f"{_EXPORTS}/{wiki}/", usual=(1,)) | ({day} if day else set())
        self.legacy_days = _days(server, f"{wiki}/", usual=(1, 20)) | ({day} if day else set())
        self.faults: list[WikinymError] = []
        self._legacy_runs: dict[date, Run] = {}

    def of(self, day: date) -> Run:
        """The legacy run and the export of a day as one. An export without a legacy run borrows another's tables."""
        run = self._legacy(day)
        try:
            export = _export_files(self._server, self._wiki, day) if day in self.export_days else []
        except _BadListError as fault:
            self.faults.append(fault)
            return run
        if not export:
            return run
        page_sets = [*run.page_sets, export]
        if not run.tables or (self._is_pinned and not run.page_sets):
            nearby = [other for other in self.legacy_days if abs(other - day) <= _TABLE_DISTANCE]
            lenders = map(self._legacy, sorted(nearby, key=lambda other: (abs(other - day), other)))
            run = next((lender for lender in lenders if not lender.lacks([export[0].name])), run)
        return Run(day, page_sets, run.tables, run.siteinfo)

    def _legacy(self, day: date) -> Run:
        if day in self.legacy_days and day not in self._legacy_runs:
            try:
                self._legacy_runs[day] = _legacy_run(self._server, self._wiki, day)
            except _BadListError as fault:
                self.faults.append(fault)
        return self._legacy_runs.setdefault(day, Run(day))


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
            raise _BadListError(f"{server.url}{folder}SHA256SUMS is not a list of checksums: it has {line[:80]!r}.")
        if match[2].endswith(".bz2"):
            files.append(_remote_file(server, folder, match[2], "sha256", match[1]))
    return files


def _legacy_run(server: Server, wiki: str, day: date) -> Run:
    folder = f"{wiki}/{day:%Y%m%d}/"
    if (status := server.text(f"{folder}dumpstatus.json")) is None:
        return Run(day)
    try:
        jobs = msgspec.json.decode(status, type=_Status).jobs
    except msgspec.DecodeError as error:
        raise _BadListError(f"{server.url}{folder}dumpstatus.json is not a dump's status file: {error}.") from error

    def files_of(job: str) -> list[RemoteFile]:
        files = jobs[job].files if job in jobs and jobs[job].status == "done" else {}
        return [
            _remote_file(server, folder, name, "sha1" if file.sha1 else "md5", file.sha1 or file.md5, file.size)
            for name, file in files.items()
            if "-multistream-index" not in name
        ]

    # A job that the run does not have, or has skipped, will never be done.
    planned = {job: name for job, name in _TABLE_JOBS.items() if job in jobs and jobs[job].status != "skipped"}
    tables = {name: files_of(job) for job, name in planned.items()}
    return Run(day, list(filter(None, map(files_of, _PAGE_JOBS))), tables, files_of("namespaces"))


def _remote_file(
    server: Server, folder: str, name: str, algorithm: str, checksum: str, size: int | None = None
) -> RemoteFile:
    # The name becomes a path on this machine.
    if not _SAFE_NAME.fullmatch(name):
        raise WikinymError(f"{server.url}{folder} lists {name!r}, which is not a plain file name.")
    return RemoteFile(folder, name, algorithm if checksum else "", checksum.lower(), size)
