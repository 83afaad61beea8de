import bz2
import contextlib
import datetime
import gzip
import threading

import filelock
import pytest
from sources.dump_server import DumpServer
from sources.samples import dump, page, sql

import wikinym
from wikinym.errors import WikinymError
from wikinym.kb.store import KnowledgeBase
from wikinym.sources.download import download
from wikinym.sources.dumps import find_files

PAGES = bz2.compress(dump(page(1, "Oslo", "'''Oslo''' is a city."), wiki="xxwiki"))
PROPERTIES = gzip.compress(sql("page_props", "pp_page pp_propname pp_value", [(1, "wikibase_item", "Q585")]))
JOBS = {
    "articlesmultistreamdump": {
        "pages-articles-multistream.xml.bz2": PAGES,
        "pages-articles-multistream-index.txt.bz2": b"index",
    },
    "articlesdump": {"pages-articles.xml.bz2": PAGES},
    "pagepropstable": {"page_props.sql.gz": PROPERTIES},
    "pagelinkstable": {"pagelinks.sql.gz": b"large"},
}
LEGACY_PAGES = "xxwiki-20261101-pages-articles-multistream.xml.bz2"


@pytest.fixture
def server(monkeypatch, tmp_path):
    with DumpServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("WIKINYM_MIRROR", server.url)
        monkeypatch.setenv("WIKINYM_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.shutdown()


@pytest.fixture
def legacy(server):
    server.add_legacy("xxwiki", "20261101", JOBS)
    return server


def fetch(*folder, **options):
    folder = download("xxwiki", *folder, backoff_seconds=0.001, **options)
    return {path.name: path.read_bytes() for path in folder.glob("xxwiki*")}


def test_the_newest_complete_legacy_run_is_fetched_with_its_side_tables(legacy):
    legacy.add_legacy("xxwiki", "20261020", JOBS)
    legacy.add_legacy("xxwiki", "20261120", JOBS, unfinished=["articlesmultistreamdump", "articlesdump"])
    legacy.add_export("xxwiki", "2026-10-01", {"p1p9.xml.bz2": PAGES})
    legacy.add_export("xxwiki", "2026-12-01", {"p1p9.xml.bz2": PAGES}, complete=False)
    assert fetch() == {LEGACY_PAGES: PAGES, "xxwiki-20261101-page_props.sql.gz": PROPERTIES}


def test_a_cache_that_cannot_be_made_says_how_to_move_it(legacy, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(WikinymError, match="WIKINYM_CACHE"):
        fetch()


def test_an_export_without_a_legacy_run_takes_the_tables_of_the_nearest(legacy, tmp_path):
    day = "2026-12-01"
    legacy.add_export("xxwiki", day, {"p10p19.xml.bz2": PAGES, "p1p9.xml.bz2": PAGES})
    files = find_files([download("xxwiki", tmp_path / "dump")])
    assert [path.name for path in files.xml] == [f"xxwiki-{day}-p1p9.xml.bz2", f"xxwiki-{day}-p10p19.xml.bz2"]
    assert files.tables == {"page_props": tmp_path / "dump" / "xxwiki-20261101-page_props.sql.gz"}


def fetched(server):
    return sorted(path.rpartition("/")[2] for path, _ in server.requests if path.endswith((".bz2", ".gz")))


def publish(server, state):
    """The run of November, as far as it has come."""
    jobs = {"articles": "articlesdump", "multistream": "articlesmultistreamdump"}
    server.files.clear()
    server.add_legacy("xxwiki", "20261101", JOBS, unfinished=[job for name, job in jobs.items() if name not in state])
    if "export" in state:
        server.add_export("xxwiki", "2026-11-01", {"p1p9.xml.bz2": PAGES})


def test_legacy_files_are_preferred_and_only_an_export_brings_the_table_of_pages(server, tmp_path):
    jobs = JOBS | {"pagetable": {"page.sql.gz": b"titles"}}
    server.add_export("xxwiki", "2026-11-01", {"p1p9.xml.bz2": PAGES})
    server.add_legacy("xxwiki", "20261101", jobs)
    assert set(fetch(tmp_path / "a")) == {LEGACY_PAGES, "xxwiki-20261101-page_props.sql.gz"}
    server.add_legacy("xxwiki", "20261101", jobs, ["articlesdump", "articlesmultistreamdump"], "failed")
    assert {"xxwiki-2026-11-01-p1p9.xml.bz2", "xxwiki-20261101-page.sql.gz"} < set(fetch(tmp_path / "b"))


@pytest.mark.parametrize("own_folder", [False, True])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("articles multistream", "articles multistream export"),
        ("articles", "articles multistream"),
        ("export", "articles multistream export"),
        ("articles", "export"),
    ],
)
def test_the_same_command_works_a_week_later_and_fetches_nothing_twice(server, tmp_path, before, after, own_folder):
    folder = [tmp_path / "dump"] if own_folder else []
    publish(server, before)
    files = fetch(*folder)
    publish(server, after)
    assert fetch(*folder) == files
    assert fetched(server) == sorted(files)


@pytest.mark.parametrize("after", ["articles multistream export", "export"])
def test_a_download_that_stopped_is_finished_a_week_later(server, after):
    publish(server, "articles")
    server.faults["pages-articles.xml.bz2"] = ["cut", (404, {})]
    with pytest.raises(WikinymError, match="404"):
        fetch()
    publish(server, after)
    [pages] = find_files([download("xxwiki")]).xml
    assert pages.read_bytes() == PAGES
    assert server.ranges_asked(pages.name)[-1] == ("bytes=10-" if "articles" in after else None)


@pytest.mark.parametrize("faults", [[], [(404, {})]])
def test_a_folder_keeps_its_run_when_a_newer_one_is_out(legacy, tmp_path, faults):
    legacy.faults[LEGACY_PAGES] = faults
    with contextlib.suppress(WikinymError):
        fetch(tmp_path)
    legacy.add_legacy("xxwiki", "20261201", JOBS)
    notices = []
    assert fetch(tmp_path, say=notices.append)[LEGACY_PAGES] == PAGES
    assert "For that of 2026-12-01, name another folder" in notices[0]


@pytest.mark.parametrize("state", ["in-progress", "waiting", "failed"])
@pytest.mark.parametrize("table", ["pagepropstable", "redirecttable"])
def test_a_run_with_an_unfinished_table_gives_way_to_the_newest_complete_one(legacy, table, state):
    legacy.add_legacy("xxwiki", "20261201", JOBS | {"redirecttable": {"redirect.sql.gz": b"rows"}}, [table], state)
    legacy.add_export("xxwiki", "2026-12-01", {"p1p9.xml.bz2": PAGES})
    notices = []
    assert LEGACY_PAGES in fetch(say=notices.append)
    assert notices[0].startswith("The run of 2026-12-01 has no finished ") and "2026-11-01" in notices[0]
    assert LEGACY_PAGES not in fetch(tables=False)


@pytest.mark.parametrize("options", [{}, {"date": "20261201"}])
def test_a_dump_without_wikidata_ids_is_never_taken_in_silence(server, options):
    server.add_legacy("xxwiki", "20260601", JOBS)
    server.add_legacy("xxwiki", "20261201", JOBS | {"redirecttable": {"redirect.sql.gz": b"rows"}}, ["pagepropstable"])
    notices = []
    assert "xxwiki-20261201-redirect.sql.gz" in fetch(say=notices.append, **options)
    server.files.clear()
    download("xxwiki", or_cached=True, say=notices.append)
    assert len([notice for notice in notices if "Wikidata ids" in notice]) == 2


def test_a_run_whose_status_file_is_an_error_page_is_passed_over(legacy):
    legacy.files["/xxwiki/20261201/dumpstatus.json"] = b"<html>Oops</html>"
    notices = []
    assert LEGACY_PAGES in fetch(say=notices.append)
    assert "20261201/dumpstatus.json is not a dump's status file" in notices[0]


def test_an_export_alone_is_enough_and_is_found_without_listings(server):
    day = (datetime.date.today() - datetime.timedelta(days=40)).replace(day=1)
    server.add_export("xxwiki", str(day), {"p1p9.xml.bz2": PAGES})
    server.listings = False
    notices = []
    assert fetch(say=notices.append) == {f"xxwiki-{day}-p1p9.xml.bz2": PAGES}
    assert "no SQL tables" in notices[-1]


@pytest.mark.parametrize("date", ["20261101", "2026-11-01"])
def test_a_date_picks_its_run(legacy, date):
    legacy.add_legacy("xxwiki", "20261201", JOBS)
    assert fetch(date=date, tables=False) == {LEGACY_PAGES: PAGES}


def test_a_real_status_file_gives_each_part_once(server, shared_data, tmp_path):
    status = bz2.decompress((shared_data / "formats" / "enwiki-20240801-dumpstatus.json.bz2").read_bytes())
    server.files["/enwiki/20240801/dumpstatus.json"] = status
    with pytest.raises(WikinymError, match=r"404|GB free"):
        download("enwiki", tmp_path)
    assert len(list(tmp_path.glob("*-pages-articles-multistream*.xml-*"))) == 67
    assert len(list(tmp_path.glob("enwiki*"))) == 67 + 6


def test_manners(server, monkeypatch):
    monkeypatch.setenv("WIKINYM_CONTACT", "ada@example.org\r\nX-Other: 1")
    server.add_export("xxwiki", "2026-11-01", {f"p{part}p{part}.xml.bz2": PAGES * 500 for part in range(12)})
    assert len(fetch()) == 12
    assert server.most_connections <= 2
    (agent,) = {headers["User-Agent"] for _, headers in server.requests}
    assert agent.startswith("wikinym/")
    assert "(ada@example.org X-Other: 1) httpx/" in agent


def test_the_user_agent_gives_the_url_in_the_packages_metadata(legacy, monkeypatch, tmp_path):
    metadata = "Name: wikinym\nVersion: 7.0\nProject-URL: Source, https://example.org/wikinym\n"
    (tmp_path / "wikinym-7.0.dist-info").mkdir()
    (tmp_path / "wikinym-7.0.dist-info" / "METADATA").write_text(metadata)
    monkeypatch.syspath_prepend(tmp_path)
    fetch()
    assert legacy.requests[0][1]["User-Agent"].startswith("wikinym/7.0 (https://example.org/wikinym) httpx/")


@pytest.mark.parametrize(
    ("faults", "ranges"),
    [
        (["cut"] * 12, [None] + [f"bytes={10 * done}-" for done in range(1, 13)]),
        (["cut", "ignore range"], [None, "bytes=10-"]),
        (["cut", "wrong range"], [None, "bytes=10-", None]),
        (["cut", (503, {}), (429, {"Retry-After": "Thu, 01 Jan 2026 00:00:00 GMT"})], [None] + ["bytes=10-"] * 3),
        (["corrupt"], [None, None]),
        (["too long"], [None, None]),
        (["label as gzip"], [None]),
        ([(302, {"Location": "/xxwiki/20261101/xxwiki-20261101-pages-articles.xml.bz2"})], [None]),
    ],
)
def test_passing_faults_are_overcome(legacy, faults, ranges):
    legacy.faults[LEGACY_PAGES] = list(faults)
    assert fetch()[LEGACY_PAGES] == PAGES
    assert legacy.ranges_asked(LEGACY_PAGES) == ranges


def test_waits_double_and_follow_the_servers_wish(legacy, monkeypatch):
    legacy.faults["dumpstatus.json"] = [(503, {}), (503, {}), (429, {"Retry-After": "30"}), (500, {})]
    waits = []
    wait = threading.Event.wait

    def record(event, timeout=None):
        return waits.append(timeout) if timeout else wait(event)

    monkeypatch.setattr(threading.Event, "wait", record)
    download("xxwiki")
    assert waits == [1, 2, 30, 8]


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        (["corrupt"] * 2, "does not match its published checksum"),
        (["cut"] + [(503, {})] * 7, "after 8 attempts.*503"),
        ([(404, {})], "404"),
        ([(429, {"Retry-After": "7200"})], "wait 120 minutes"),
    ],
)
def test_a_failed_download_cannot_be_built_from_until_it_is_run_again(legacy, tmp_path, faults, message):
    legacy.faults[LEGACY_PAGES] = list(faults)
    with pytest.raises(WikinymError, match=message):
        fetch(tmp_path)
    with pytest.raises(WikinymError, match=r"xxwiki-20261101-.*\.part is a download that stopped early"):
        find_files([tmp_path])
    assert fetch(tmp_path)[LEGACY_PAGES] == PAGES
    assert find_files([tmp_path]).xml == [tmp_path / LEGACY_PAGES]


@pytest.mark.parametrize(
    ("suffix", "content", "ranges"),
    [
        ("", PAGES, []),
        ("", PAGES[:50], ["bytes=50-"]),
        (".part", PAGES[:50], ["bytes=50-"]),
        (".part", PAGES, [f"bytes={len(PAGES)}-"]),
        (".part", b"x" * 50, ["bytes=50-", None]),
    ],
)
def test_what_is_already_there_is_checked_and_not_fetched_again(legacy, tmp_path, suffix, content, ranges):
    (tmp_path / (LEGACY_PAGES + suffix)).write_bytes(content)
    assert fetch(tmp_path, tables=False) == {LEGACY_PAGES: PAGES}
    assert legacy.ranges_asked(LEGACY_PAGES) == ranges


def test_a_folder_in_other_use_is_refused(legacy, tmp_path):
    with filelock.FileLock(tmp_path / ".download.lock"), pytest.raises(WikinymError, match="Another download"):
        fetch(tmp_path)
    (tmp_path / "xxwiki-20250101-pages-articles.xml.bz2").touch()
    with pytest.raises(WikinymError, match="holds another dump"):
        fetch(tmp_path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"0" * 64 + b"  ../escape.xml.bz2", "not a plain file name"),
        (b"<html>Log in</html>", "not a list of checksums"),
    ],
)
def test_a_bad_list_of_files_is_refused(server, content, message):
    server.files["/other/mediawiki_content_current/xxwiki/2026-11-01/xml/bzip2/SHA256SUMS"] = content
    with pytest.raises(WikinymError, match=message):
        fetch()


@pytest.mark.parametrize(
    ("wiki", "options", "message"),
    [
        ("yywiki", {}, "no complete dump of yywiki"),
        ("xxwiki", {"date": "20250101"}, "no complete dump of xxwiki for 2025-01-01"),
        ("xxwiki", {"date": "1 May"}, "not a date"),
        ("../xxwiki", {}, "not the name of a Wikipedia"),
        ("xxwiki", {"mirror": "/some/folder"}, "not an http"),
    ],
)
def test_bad_requests_are_refused(legacy, wiki, options, message):
    with pytest.raises(WikinymError, match=message):
        download(wiki, **options)


def test_the_command_prints_the_folder(legacy, tmp_path, run_cli):
    result = run_cli("download", "xxwiki", "-o", tmp_path / "dump", "--mirror", legacy.url)
    assert (result.returncode, result.stdout.strip()) == (0, str(tmp_path / "dump"))
    assert (tmp_path / "dump" / LEGACY_PAGES).read_bytes() == PAGES


def test_a_build_by_name_falls_back_on_the_newest_whole_dump_in_the_cache(legacy, tmp_path):
    for day in ("20261001", "20261201"):
        legacy.add_legacy("xxwiki", day, JOBS)
    folders = [download("xxwiki", date=day) for day in ("20261001", "20261101", "20261201")]
    next(folders[2].glob("*.xml.bz2")).unlink()
    legacy.files.clear()
    notices = []
    kb = KnowledgeBase(wikinym.build("xxwiki", tmp_path / "kb", workers=1, notify=notices.append))
    assert (kb.titles[kb.find_wikidata("Q585")], kb.manifest.dump_date) == ("Oslo", "2026-11-01")
    assert notices[0].endswith(f"Using the dump in {folders[1]}.")

    legacy.faults["/"] = [(503, {})] * 8
    assert download("xxwiki", date="20261001", or_cached=True, backoff_seconds=0.001) == folders[0]
    for options in ({"date": "20261201", "or_cached": True}, {}):
        with pytest.raises(WikinymError, match="no complete dump"):
            download("xxwiki", **options)


@pytest.mark.parametrize(
    ("lost", "missing"),
    [("none", None), ("p10p4990", "1 to 5,000"), ("p5001p9000", "4,991 to 9,000"), ("p9001p12000", "9,001 to 12,000")],
)
def test_a_build_says_that_a_part_is_missing(server, tmp_path, lost, missing):
    firsts = {"p10p4990": 10, "p5001p9000": 5001, "p9001p12000": 9001}
    parts = {f"{name}.xml.bz2": dump(page(id, name, "A page."), wiki="xxwiki") for name, id in firsts.items()}
    server.add_export("xxwiki", "2026-11-01", {name: bz2.compress(xml) for name, xml in parts.items()})
    folder = download("xxwiki")
    (folder / f"xxwiki-2026-11-01-{lost}.xml.bz2").unlink(missing_ok=True)
    notices = []
    kb = KnowledgeBase(wikinym.build(folder, tmp_path / "kb", workers=1, notify=notices.append))
    assert notices == kb.manifest.notices
    assert [notice.split(".")[0] for notice in notices if "lacks" in notice] == (
        [f"This dump lacks the part with the page ids {missing}"] if missing else []
    )


def test_a_build_by_name_downloads_once_into_the_cache(legacy, tmp_path):
    for _ in range(2):
        kb = KnowledgeBase(wikinym.build("xxwiki", tmp_path / "kb", workers=1))
        legacy.add_export("xxwiki", "2026-11-01", {"p1p9.xml.bz2": PAGES})
    assert (kb.titles[kb.find_wikidata("Q585")], kb.manifest.dump_date) == ("Oslo", "2026-11-01")
    assert (tmp_path / "cache" / "xxwiki-2026-11-01" / LEGACY_PAGES).exists()
    assert legacy.ranges_asked(LEGACY_PAGES) == [None]
