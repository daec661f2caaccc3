"""Fetching dumps, from a server that each test runs on loopback."""

import bz2
import hashlib
import json
import random
import socket
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from support import SAMPLE

import kbindex
from kbengine.interfaces.cli import main
from kbindex.errors import DumpError, FetchError
from kbindex.fetch import download, fetch_dumps, remotes
from kbindex.util.files import locked

NAME = "xxwiki-20260101-pages-articles-multistream.xml.bz2"
PATH = f"/xxwiki/20260101/{NAME}"
OLD, NEW = random.Random(1).randbytes(50_000), random.Random(2).randbytes(60_000)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host = self.server
        if self.path not in host.files:
            return self.send_error(404)
        if host.errors:
            return self.send_error(host.errors.pop())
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
        host.starts += [start] * (self.path == PATH)
        self.wfile.write(body[start:][: host.cut])

    def log_message(self, *_):
        pass


@pytest.fixture
def host(monkeypatch, tmp_path):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "PAUSES", ())
    monkeypatch.chdir(tmp_path)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        vars(server).update(files={PATH: OLD}, starts=[], errors=[], cut=None, content_type="binary/dump")
        server.ranges = server.heeds_if_range = server.tags = True
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.fetch = lambda source="xxwiki-20260101": fetch_dumps(source, "to", mirror=server.url)
        Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


def publish_sum(host, content, date="20260101"):
    line = f"{hashlib.sha1(content).hexdigest()}  {NAME}\n"
    host.files[f"/xxwiki/{date}/xxwiki-{date}-sha1sums.txt"] = line.encode()


def interrupt(host):
    host.cut = 20_000
    with pytest.raises(FetchError, match="again to resume"):
        host.fetch()
    host.cut = None


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_release_is_fetched_and_builds(host, tmp_path):
    for file in remotes("dbpedia-2016-10"):
        if (plain := SAMPLE / file.name.removesuffix(".bz2")).exists():
            host.files[urlsplit(file.url).path] = bz2.compress(plain.read_bytes())
    result = CliRunner().invoke(main, ["fetch", "dbpedia-2016-10", "--mirror", host.url])
    assert result.exit_code == 0
    assert result.stdout.count("length: no checksum was found") == 10
    assert "left out" in result.stderr and "dbpedia_2016-10.nt" in result.stderr
    assert len(kbindex.build("dumps/dbpedia-2016-10", "kb", pipeline="blank:en").inputs) == 10


@pytest.mark.parametrize(
    ("habit", "content", "starts"),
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
def test_an_interrupted_download_ends_with_the_hosts_file(host, tmp_path, habit, content, starts):
    vars(host).update(habit)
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


def test_passing_faults_are_retried(host, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "PAUSES", (0, 0, 0))
    host.cut, host.errors = 20_000, [503]
    host.fetch()
    assert contents(tmp_path / "to") == {NAME: OLD}
    assert host.starts == [0, 20_000, 40_000]


def test_a_wrong_checksum_leaves_nothing(host, tmp_path):
    publish_sum(host, NEW)
    with pytest.raises(FetchError, match="published checksum"):
        host.fetch()
    assert not (tmp_path / "to").exists()


def test_only_damaged_bytes_are_fetched_again(host, tmp_path):
    publish_sum(host, OLD)
    interrupt(host)
    (tmp_path / "to" / f".{NAME}.part").write_bytes(NEW[:20_000])
    assert host.fetch().checked_by == host.fetch().checked_by == {NAME: "sha1"}
    (tmp_path / "to" / NAME).write_bytes(NEW)
    host.fetch()
    assert contents(tmp_path / "to") == {NAME: OLD}
    assert host.starts == [0, 20_000, 0, 0]


def test_latest_becomes_one_date_and_is_never_mixed_with_another(host, tmp_path):
    publish_sum(host, OLD, "latest")
    assert host.fetch("xxwiki").checked_by == {NAME: "sha1"}
    with pytest.raises(FetchError, match="holds the dump of 20260101"):
        host.fetch("xxwiki-20260201")


def test_databus_checksums_are_used(host):
    links = remotes("dbpedia-2022.12")[0]
    part = {"dcat:downloadURL": links.url, "dataid:sha256sum": hashlib.sha256(OLD).hexdigest()}
    host.files[urlsplit(links.checksums).path] = json.dumps({"@graph": [part]}).encode()
    host.files[urlsplit(links.url).path] = OLD
    assert host.fetch("dbpedia-2022.12").checked_by == {"wikilinks_lang=en.ttl.bz2": "sha256"}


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
        ("dbpedia-3.9", 10, "dbpedia.org/3.9/en/page_links_en.ttl.bz2"),
        ("dbpedia-2014-de --basic", 5, "/2014/de/page_links_de.ttl.bz2"),
        ("dbpedia-2015-10-fr", 11, "/2015-10/core-i18n/fr/page_links_fr.ttl.bz2"),
        ("dbpedia-2022.12", 11, "/repo/dbpedia/generic/wikilinks/2022.12.01/wikilinks_lang=en.ttl.bz2"),
        ("zh_min_nanwiki", 1, "/latest/zh_min_nanwiki-latest-pages-articles-multistream.xml.bz2"),
        ("frwiki-20260101 --sql", 6, "wikimedia.org/frwiki/20260101/frwiki-20260101-page.sql.gz"),
    ],
)
def test_printing_addresses_opens_no_connection(monkeypatch, arguments, count, ending):
    for name in ("socket", "getaddrinfo"):
        monkeypatch.setattr(socket, name, lambda *_: pytest.fail("the network was used"))
    urls = CliRunner().invoke(main, ["fetch", *arguments.split(), "--print-urls"]).stdout.splitlines()
    assert len(urls) == count
    assert urls[0].endswith(ending)
