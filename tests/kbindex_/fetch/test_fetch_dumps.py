"""Fetching dumps, from a server that each test runs on loopback."""

import bz2
import hashlib
import json
import random
import shutil
import socket
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from support import SAMPLE
from xml_dumps import write_xml

import kbindex
from kbengine.interfaces.cli import main
from kbindex.errors import DumpError, FetchError
from kbindex.fetch import download, fetch_dumps, remotes
from kbindex.util.files import locked

NAME = "xxwiki-20260101-pages-articles-multistream.xml.bz2"
PATH = f"/xxwiki/20260101/{NAME}"
OLD, NEW = random.Random(1).randbytes(50_000), random.Random(2).randbytes(60_000)
TABLES = ("page.sql.gz", "page_props.sql.gz")
XML = "pages-articles-multistream.xml.bz2"
RETRY = download.RETRY


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host = self.server
        host.agents.add(self.headers["User-Agent"])
        if self.path in host.broken:
            return self.send_error(host.broken[self.path])
        if self.path not in host.files:
            return self.send_error(404)
        if host.errors:
            self.send_response(host.errors.pop())
            self.send_header("Retry-After", "7")
            return self.end_headers()
        body = host.files[self.path]
        size, tag = len(body), f'"{hashlib.sha1(body).hexdigest()}"'
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        if not host.ranges or (host.heeds_if_range and self.headers["If-Range"] != tag):
            start = 0
        if start >= size:
            return self.send_error(416)
        self.send_response(206 if start else 200)
        headers = {"Content-Length": size - start, "Content-Type": host.content_type}
        headers |= {"ETag": tag} if host.tags else {}
        headers |= {"Content-Range": f"bytes {start}-{size - 1}/{size}"} if start else {}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            host.starts += [start] * (self.path == PATH)
            self.wfile.write(body[start:][: host.cut])

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def host(monkeypatch, tmp_path):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("KBINDEX_CONTACT", raising=False)
    monkeypatch.setattr(download, "RETRY", RETRY.new(total=0))
    monkeypatch.chdir(tmp_path)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        vars(server).update(files={PATH: OLD}, starts=[], errors=[], cut=None, content_type="binary/dump")
        vars(server).update(broken={}, agents=set())
        server.files |= {f"/xxwiki/20260101/xxwiki-20260101-{table}": b"rows" for table in TABLES}
        server.ranges = server.heeds_if_range = server.tags = True
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.fetch = lambda source="xxwiki-20260101", **more: fetch_dumps(
            source, "to", mirror=server.url, **more
        )
        Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def pauses(host, monkeypatch):
    """Turns the retries on, and notes their pauses in place of waiting."""
    noted = []
    monkeypatch.setattr(download, "RETRY", RETRY)
    monkeypatch.setattr(time, "sleep", noted.append)
    return noted


def publish(host, folder, names, sums=None):
    """Put files in a folder, with the list of their checksums, and list the folder in its parent."""
    digest = hashlib.sha256 if sums == "SHA256SUMS" else hashlib.sha1
    files = {name: name.encode() for name in names}
    if sums:
        files[sums] = "".join(f"{digest(name.encode()).hexdigest()}  {name}\n" for name in names).encode()
    host.files |= {f"{folder}/{name}": body for name, body in files.items()}
    host.files[f"{folder}/"] = "".join(f'<a href="{name}">' for name in files).encode()
    parent, _, own = folder.rpartition("/")
    host.files[f"{parent}/"] = host.files.get(f"{parent}/", b"") + f'<a href="{own}/">'.encode()
    return list(names)


def publish_run(host, date, kinds):
    names = [f"yywiki-{date}-{kind}" for kind in kinds]
    publish(host, f"/yywiki/{date}", names, sums := f"yywiki-{date}-sha1sums.txt")
    host.files["/yywiki/latest/yywiki-latest-sha1sums.txt"] = host.files[f"/yywiki/{date}/{sums}"]
    return names


def publish_export(host, day, sums="SHA256SUMS"):
    names = [f"yywiki-{day}-{pages}.xml.bz2" for pages in ("p1p2", "p3p4")]
    return publish(host, f"/other/mediawiki_content_current/yywiki/{day}/xml/bzip2", names, sums)


def publish_sum(host, content, date="20260101"):
    line = f"{hashlib.sha1(content).hexdigest()}  {NAME}\n"
    host.files[f"/xxwiki/{date}/xxwiki-{date}-sha1sums.txt"] = line.encode()


def interrupt(host):
    host.cut = 20_000
    with pytest.raises(FetchError, match="again to resume"):
        host.fetch()
    host.cut = None


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if ".sql" not in path.name}


def test_a_release_is_fetched_and_builds(host, tmp_path):
    for file in remotes("dbpedia-2016-10"):
        if (plain := SAMPLE / file.name.removesuffix(".bz2")).exists():
            host.files[urlsplit(file.url).path] = bz2.compress(plain.read_bytes())
    command = ["fetch", "dbpedia-2016-10", "--mirror", host.url]
    refused = CliRunner().invoke(main, command)
    assert refused.exit_code == 1
    assert "dbpedia_2016-10.nt" in refused.stderr and "--allow-missing" in refused.stderr
    shutil.rmtree("dumps")
    result = CliRunner().invoke(main, [*command, "--allow-missing"])
    assert result.exit_code == 0
    assert result.stdout.count("length: no checksum was found") == 10
    assert "left out" in result.stderr and "dbpedia_2016-10.nt" in result.stderr
    assert len(kbindex.build("dumps/dbpedia-2016-10", "kb", pipeline="blank:en").inputs) == 10


@pytest.mark.parametrize(
    ("behaviour", "content", "starts"),
    [
        ({}, OLD, [0, 20_000]),
        ({"ranges": False}, OLD, [0, 0]),
        ({"tags": False}, NEW, [0, 0]),
        ({}, NEW, [0, 0]),
        ({"heeds_if_range": False}, NEW, [0, 20_000, 0]),
        ({"heeds_if_range": False}, NEW[:100], [0, 0]),
    ],
    ids=["resumed", "no ranges", "no version", "changed", "changed, If-Range ignored", "shrunk"],
)
def test_an_interrupted_download_ends_with_the_hosts_file(host, tmp_path, behaviour, content, starts):
    vars(host).update(behaviour)
    interrupt(host)
    assert not (tmp_path / "to" / NAME).exists()
    host.files[PATH] = content
    host.fetch()
    assert contents(tmp_path / "to") == {NAME: content}
    assert host.starts == starts


def test_a_build_refuses_a_folder_with_an_unfinished_download(host, tmp_path):
    interrupt(host)
    with pytest.raises(DumpError, match="unfinished download"):
        kbindex.build([SAMPLE, "to"], "kb", pipeline="blank:en")


def test_retries_start_afresh_after_progress(host, tmp_path, pauses):
    host.cut = 5_000
    host.fetch()
    assert contents(tmp_path / "to") == {NAME: OLD}
    assert host.starts == list(range(0, 50_000, 5_000))


def test_breaking_at_the_same_place_is_no_progress(host, pauses):
    host.cut, host.ranges = 5_000, False
    with pytest.raises(FetchError, match="again to resume"):
        host.fetch()
    assert (len(host.starts), pauses) == (5, [4, 8, 16])


def test_retry_after_is_heeded(host, pauses):
    host.errors = [429, 503]
    assert NAME in host.fetch().checked_by
    assert pauses == [7, 7]


@pytest.mark.parametrize("status", [403, 500])
def test_a_failing_checksum_page_blocks_nothing_and_is_reported(host, status):
    names = publish_run(host, "20260101", [XML, *TABLES])
    publish_run(host, "20260120", TABLES)
    host.broken = {path: status for path in host.files if "sha1sums" in path}
    assert host.fetch("yywiki").checked_by == dict.fromkeys(names, "length: its checksum could not be read")
    host.broken = {}
    assert host.fetch("yywiki").checked_by == dict.fromkeys(names, "sha1")


def test_the_contact_goes_to_wikimedia_alone(host, monkeypatch):
    host.fetch()
    assert host.agents.pop().startswith("kbindex/")
    monkeypatch.setenv("KBINDEX_CONTACT", "me@example.org")
    host.fetch()
    assert " (me@example.org) " in host.agents.pop()
    with pytest.raises(FetchError, match="not on the host"):
        host.fetch("dbpedia-3.9")
    assert "@" not in host.agents.pop()
    for wrong in ("me", "me@example.org\nX: y"):
        with pytest.raises(FetchError, match="email or web address"):
            host.fetch(contact=wrong)


@pytest.mark.parametrize("sql", [False, True])
def test_a_run_that_is_under_way_is_passed_over(host, sql):
    tables = [*TABLES, "pagelinks.sql.gz", "redirect.sql.gz", "linktarget.sql.gz", "categorylinks.sql.gz"]
    publish_run(host, "20251220", [XML, *tables])
    names = publish_run(host, "20260101", [XML, *tables])
    publish_run(host, "20260120", tables[:-1])
    assert host.fetch("yywiki", sql=sql).checked_by == dict.fromkeys(names[1:] if sql else names[:3], "sha1")


def test_no_finished_run_is_a_failure(host):
    publish_run(host, "20260101", [XML, TABLES[0]])
    with pytest.raises(FetchError, match="no run on the host has all its files"):
        host.fetch("yywiki")
    with pytest.raises(FetchError, match=r"not on the host: .*page_props"):
        host.fetch("yywiki-20260101")


@pytest.mark.parametrize("source", ["yywiki", "yywiki-20260101", "yywiki-2026-01-01"])
def test_a_finished_export_stands_in_for_the_classic_xml(host, source):
    tables, shards = publish_run(host, "20260101", TABLES), publish_export(host, "2026-01-01")
    publish_run(host, "20260201", TABLES)
    publish_export(host, "2026-02-01", sums=None)
    expected = dict.fromkeys(shards, "sha256") | dict.fromkeys(tables, "sha1")
    assert host.fetch(source).checked_by == expected
    publish_run(host, "20260101", [XML, *TABLES])
    assert host.fetch(source).checked_by == expected  # the folder does not get a second form
    with pytest.raises(FetchError, match="unfinished or gone"):
        host.fetch("yywiki-2026-02-01")


def test_wikidata_is_the_newest_json_dump_unless_one_was_begun(host, tmp_path):
    def publish_dump(folder, date, kind="all.json.gz"):
        name = f"wikidata-{date}-{kind}"
        return publish(host, f"/wikidatawiki/entities/{folder}", [name], f"wikidata-{folder}-sha1sums.txt")[0]

    begun, newest = publish_dump("20260105", "20260105"), publish_dump("20260112", "20260113")
    publish_dump("20260114", "20260114", "lexemes.json.gz")
    assert host.fetch("wikidata").checked_by == host.fetch("wikidata-20260112").checked_by == {newest: "sha1"}
    (tmp_path / "to" / newest).rename(tmp_path / "to" / f".{begun}.part")
    assert host.fetch("wikidata").checked_by == {begun: "sha1"}


def test_the_shards_of_a_fetched_export_are_built(host, tmp_path):
    folder, sums = "/other/mediawiki_content_current/yywiki/2026-01-01/xml/bzip2", ""
    for pages, rows in {
        "p1p2": {"Oslo": "[[Rome]]", "Rome": "[[Bern]]"},
        "p3p3": {"Bern": "[[Oslo]]"},
    }.items():
        name = f"yywiki-2026-01-01-{pages}.xml.bz2"
        body = write_xml(tmp_path / name, rows).read_bytes()
        host.files[f"{folder}/{name}"] = body
        sums += f"{hashlib.sha256(body).hexdigest()}  {name}\n"
    host.files[f"{folder}/SHA256SUMS"] = sums.encode()
    fetched = host.fetch("yywiki-2026-01-01", allow_missing=True)
    assert len(kbindex.build(fetched.folder, "kb", pipeline="blank:en").inputs) == 2


def test_the_abstracts_of_2022_are_in_the_group_of_texts(host):
    host.files["/repo/dbpedia/generic/wikilinks/2022.12.01/wikilinks_lang=en.ttl.bz2"] = OLD
    host.files["/repo/dbpedia/text/long-abstracts/2022.12.01/long-abstracts_lang=en.ttl.bz2"] = NEW
    assert "long-abstracts_lang=en.ttl.bz2" in host.fetch("dbpedia-2022.12", allow_missing=True).checked_by


def test_a_wrong_checksum_leaves_nothing(host, tmp_path):
    publish_sum(host, NEW)
    with pytest.raises(FetchError, match="published checksum"):
        host.fetch()
    assert not (tmp_path / "to").exists()


def test_only_damaged_bytes_are_fetched_again(host, tmp_path):
    publish_sum(host, OLD)
    interrupt(host)
    (tmp_path / "to" / f".{NAME}.part").write_bytes(NEW[:20_000])
    assert host.fetch().checked_by[NAME] == host.fetch().checked_by[NAME] == "sha1"
    (tmp_path / "to" / NAME).write_bytes(NEW)
    host.fetch()
    assert contents(tmp_path / "to") == {NAME: OLD}
    assert host.starts == [0, 20_000, 0, 0]


def test_latest_becomes_one_date_and_is_never_mixed_with_another(host, tmp_path):
    publish_sum(host, OLD, "latest")
    assert host.fetch("xxwiki").checked_by[NAME] == "sha1"
    with pytest.raises(FetchError, match="holds the dump of 20260101"):
        host.fetch("xxwiki-20260201")


def test_databus_checksums_are_used(host):
    links = remotes("dbpedia-2022.12")[0]
    part = {"dcat:downloadURL": links.url, "dataid:sha256sum": hashlib.sha256(OLD).hexdigest()}
    host.files[urlsplit(links.checksums).path] = json.dumps({"@graph": [part]}).encode()
    host.files[urlsplit(links.url).path] = OLD
    assert host.fetch("dbpedia-2022.12", allow_missing=True).checked_by == {
        "wikilinks_lang=en.ttl.bz2": "sha256"
    }


def test_refusals(host, tmp_path, monkeypatch):
    with pytest.raises(FetchError, match="not on the host"):
        host.fetch("yywiki")
    with pytest.raises(FetchError, match="not in the catalogue"):
        host.fetch("dbpedia-1999")
    with locked(tmp_path / "to", None), pytest.raises(FetchError, match="another fetch"):
        host.fetch()
    host.content_type = "text/html"
    with pytest.raises(FetchError, match="a web page"):
        host.fetch()
    assert not (tmp_path / "to").exists()


@pytest.mark.parametrize(
    ("arguments", "count", "ending"),
    [
        ("dbpedia-3.9", 13, "dbpedia.org/3.9/en/page_links_en.ttl.bz2"),
        ("dbpedia-2014-de --basic", 5, "/2014/de/page_links_de.ttl.bz2"),
        ("dbpedia-2015-10-fr", 15, "/2015-10/core-i18n/fr/page_links_fr.ttl.bz2"),
        ("dbpedia-2022.12", 14, "/repo/dbpedia/generic/wikilinks/2022.12.01/wikilinks_lang=en.ttl.bz2"),
        ("zh_min_nanwiki", 3, "/latest/zh_min_nanwiki-latest-pages-articles-multistream.xml.bz2"),
        ("wikidata", 1, "/wikidatawiki/entities/latest-all.json.gz"),
        ("frwiki-20200101 --sql", 5, "frwiki-20200101-page.sql.gz"),
        ("frwiki-20260101 --sql", 6, "wikimedia.org/frwiki/20260101/frwiki-20260101-page.sql.gz"),
    ],
)
def test_printing_addresses_opens_no_connection(monkeypatch, arguments, count, ending):
    for name in ("socket", "getaddrinfo"):
        monkeypatch.setattr(socket, name, lambda *_: pytest.fail("the network was used"))
    urls = CliRunner().invoke(main, ["fetch", *arguments.split(), "--print-urls"]).stdout.splitlines()
    assert len(urls) == count
    assert urls[0].endswith(ending)
