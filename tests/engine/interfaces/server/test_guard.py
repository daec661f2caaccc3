"""The guard stands before the workers, so these apps have none. Nothing here listens on an address."""

import asyncio

import httpx
import pytest

from kbengine.interfaces.server.app import create_app
from kbengine.interfaces.server.pool import QueryPool
from kbengine.interfaces.server.settings import RefusedError, ServerError, Settings

TOKEN = "a-long+enough/secret"
PASSED = 404  # the path below has no route


def send(method="GET", path="/nothing", *, settings=None, **request):
    async def exchange():
        transport = httpx.ASGITransport(create_app(QueryPool(Settings(workers=0, **settings or {}))))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost:2222") as client:
            return await client.request(method, path, **request)

    return asyncio.run(exchange())


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "kb.example"])
def test_other_addresses_need_a_token(host):
    with pytest.raises(ServerError, match="KBINDEX_TOKEN"):
        Settings(host=host)
    assert TOKEN not in repr(Settings(host=host, token=TOKEN))


@pytest.mark.parametrize("settings", [{"token": "short"}, {"token": "é" * 20}, {"origins": ("*",)}])
def test_unsafe_settings_are_refused(settings):
    with pytest.raises(ServerError):
        Settings(**settings)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:80"}, PASSED),
        ({"Host": "[::1]:2222"}, PASSED),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "localhost:1@other.example"}, 403),
        ({"Origin": "http://localhost:2222"}, PASSED),
        ({"Origin": "http://localhost:8000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, PASSED),
    ],
)
def test_other_hosts_and_sites_are_refused(headers, status):
    reply = send(headers=headers)
    assert reply.status_code == status
    assert "access-control-allow-origin" not in reply.headers


def test_an_allowed_site_may_read_answers():
    settings = {"origins": ("https://app.example",)}
    reply = send(settings=settings, headers={"Origin": "https://app.example"})
    assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (
        PASSED,
        "https://app.example",
    )
    assert send(settings=settings, headers={"Origin": "https://other.example"}).status_code == 403


@pytest.mark.parametrize(("token", "status"), [(TOKEN, PASSED), (TOKEN[:-1], 401), ("", 401), ("é", 401)])
def test_a_token_may_come_in_four_ways(token, status):
    for request in (
        {"headers": {"Authorization": f"Bearer {token}".encode()}},
        {"params": {"token": token}},
        {"params": {"gcube-token": token}},
        {"data": {"text": "Elbe", "gcube-token": token}},
    ):
        assert send("POST", settings={"host": "kb.example", "token": TOKEN}, **request).status_code == status


def test_only_the_health_check_needs_no_token():
    assert send(path="/health", settings={"token": TOKEN}).status_code == 200
    assert send(path="/api/info", settings={"token": TOKEN}).status_code == 401


def test_a_large_body_is_refused_even_in_endless_chunks():
    async def chunks():
        while True:
            yield b" " * 100_000

    assert send("POST", content=chunks()).status_code == 413
    assert send("POST", content=b" " * (Settings().max_body + 1)).status_code == 413


def test_a_body_that_stalls_is_refused():
    async def chunks():
        yield b"{"
        await asyncio.sleep(60)

    assert send("POST", settings={"time_limit": 0.05}, content=chunks()).status_code == 408


def test_a_full_queue_says_to_come_back():
    for settings in ({"max_waiting": 0}, {"time_limit": 0.05}):
        reply = send(path="/api/info", settings=settings)
        assert (reply.status_code, reply.headers["retry-after"]) == (429, "1")


def test_sparql_leaves_half_of_the_queue_to_other_routes():
    async def crowd():
        pool = QueryPool(Settings(workers=0, max_waiting=4))
        calls = [asyncio.create_task(pool.run(id, unbounded=slow)) for slow in (True, True, True, False)]
        await asyncio.sleep(0)
        assert [call.done() for call in calls] == [False, False, True, False]
        assert isinstance(calls[2].exception(), RefusedError)

    asyncio.run(crowd())


def test_search_without_a_corpus_names_the_option():
    assert "--corpus" in send("POST", "/api/search", json={"text": "Elbe"}).json()["error"]
