"""What passes through, what is refused, and what failures look like. All servers are stand-ins."""

import json
import socket
import struct
import sys
from urllib.parse import urlsplit

import pytest
from aiohttp import web

from ltbias_gui import log
from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.delivery import relay_service, relaying
from ltbias_gui.profile import Profile
from ltbias_gui.relay.options import MAX_REQUEST_BYTES, Options
from ltbias_gui.servers.address import Address
from tests.live import free_port
from tests.relay.conftest import PLAIN, banned
from tests.relay.frontend import CHAT, GENERATE, LLAMA, ask, opened, request_for
from tests.relay.standin import StandIn, serving


def fetch(url, path, body=None, headers=None, method=None):
    with opened(url, path, body, headers, method) as response:
        return response.status, response.headers, response.read()


@pytest.fixture
def other(vocabulary, stack):
    """A second server, which no request may reach; and the list of those that did."""
    server, reached = StandIn(vocabulary), []
    server.intercept = lambda request, body: reached.append(request.path)
    return stack.enter_context(serving(server)), reached


def test_other_routes_pass_untouched(relay):
    running, seen = relay(), []

    def echo(request, body):
        if request.path.startswith("/any"):
            seen.append((request.method, request.raw_path, request.headers["X-Api-Key"]))
            return web.Response(status=207, body=b"\xff\x00", headers={"X-Own": "1"})
        return None

    running.server.intercept = echo
    status, headers, content = fetch(
        running.url, "/any%2Fx?a=%20", b"\x01", {"X-Api-Key": "k"}, "PUT"
    )
    assert (status, headers["X-Own"], content) == (207, "1", b"\xff\x00")
    assert seen == [("PUT", "/any%2Fx?a=%20", "k")]
    assert json.loads(fetch(running.url, "/tokenize", {"content": " a"})[2])["tokens"] == [253]


@pytest.mark.parametrize("body", [b" {", b"[1]", b'{"messages": 3}', b"\xff"])
def test_a_malformed_request_gets_the_servers_own_answer(relay, body):
    running = relay()
    running.server.intercept = lambda request, _: web.Response(status=400, text="bad")
    assert fetch(running.url, CHAT, body)[::2] == (400, b"bad")


def test_the_key_passes_through_and_reaches_no_file(relay, home):
    running = relay()
    running.server.intercept = lambda request, _: (
        web.json_response({"error": "who?"}, status=401)
        if request.headers.get("Authorization") != "Bearer sk-secret"
        else None
    )
    assert (running.ask().status, running.ask().error) == (401, "who?")
    assert running.ask(headers={"Authorization": "Bearer sk-secret"}).text == PLAIN
    stored = b"".join(path.read_bytes() for path in home.data.rglob("*") if path.is_file())
    assert b"sk-secret" not in stored and b"draught" not in stored
    assert "sk-secret" not in repr(running.events)


@pytest.mark.parametrize("stream", [True, False])
def test_the_servers_errors_pass_as_they_are(relay, stream):
    running = relay()
    running.server.intercept = lambda request, _: (
        web.Response(status=429, text="slow down", headers={"Retry-After": "7"})
        if request.method == "POST"
        else None
    )
    status, headers, content = fetch(running.url, CHAT, request_for(CHAT, "Hi", stream=stream))
    assert (status, headers["Retry-After"], content) == (429, "7", b"slow down")


def test_an_error_within_a_stream_follows_the_text_so_far(relay):
    running = relay()
    events = 'data: {"content": "A shiver"}\n\ndata: {"error": {"message": "out of memory"}}\n\n'
    running.server.intercept = lambda request, _: (
        web.Response(text=events) if request.path == LLAMA else None
    )
    answer = running.ask(LLAMA)
    assert (answer.text, answer.error) == ("A shiver", {"message": "out of memory"})


def test_a_dead_server_gets_a_clear_message(relay_to, vocabulary):
    with serving(StandIn(vocabulary)) as url:
        running = relay_to(url)
    for route in CHAT, GENERATE:
        answer = ask(running.url, route, request_for(route, "Hi"))
        assert answer.status == 502 and f"Nothing answers at {url}" in str(answer.error)
    assert fetch(running.url, "/v1/models")[0] == 502
    assert "Start the server" in running.serving.problems[0]


def test_a_port_in_use_gets_a_clear_message(library, other):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        options = Options(other[0], taken.getsockname()[1])
        running = relay_service.running(library, options, print, lambda: Profile("Mine"))
        with pytest.raises(LtbiasError, match=f"port {options.port}: another program"), running:
            pass
    assert not relaying.addresses(library)


def test_a_foreign_host_or_origin_is_refused(relay):
    running = relay(origins=("Mine.example/chat", "tauri://localhost/"))
    assert fetch(running.url, "/v1/models", headers={"Origin": "tauri://localhost"})[0] == 200
    for headers in (
        {"Host": "other.example"},
        {"Origin": "https://other.example"},
        {"Origin": "null"},
    ):
        assert running.ask(headers=headers).status == 403
        status, returned, _ = fetch(running.url, "/v1/models", headers=headers)
        assert status == 403 and "Access-Control-Allow-Origin" not in returned
    assert not running.server.requests
    allowed = {"Origin": "https://mine.example", "Access-Control-Request-Headers": "authorization"}
    status, headers, _ = fetch(running.url, CHAT, None, allowed, "OPTIONS")
    assert (status, headers["Access-Control-Allow-Headers"]) == (204, "authorization")
    status, headers, _ = fetch(running.url, CHAT, request_for(CHAT, "Hi"), allowed)
    assert (status, headers["Access-Control-Allow-Origin"]) == (200, "https://mine.example")


def test_no_request_target_leads_to_another_server(relay, other):
    running, (url, reached) = relay(), other
    own, host = {"Host": running.url.removeprefix("http://")}, url.removeprefix("http://")
    assert fetch(running.url, f"{url}/v1/models", headers=own)[0] == 400
    for path in f"//{host}/v1/models", f"/@{host}/v1/models":
        assert fetch(running.url, path)[0] == 404
    assert not reached


def test_a_redirect_to_another_server_is_neither_followed_nor_passed_on(relay, other):
    running, (url, reached) = relay(), other
    running.server.intercept = lambda request, _: web.Response(
        status=307, headers={"Location": "/new" if request.path == "/old" else url + request.path}
    )
    assert running.ask().status == fetch(running.url, "/props")[0] == 502
    assert fetch(running.url, "/old")[1]["Location"] == "/new"
    assert not reached


def test_no_proxy_from_the_environment_is_used(relay, other, monkeypatch):
    url, reached = other
    monkeypatch.setattr(Address, "local", False)  # proxies are meant for addresses like that
    for name in "http_proxy", "all_proxy":
        monkeypatch.setenv(name, url)
    for name in "no_proxy", "NO_PROXY":
        monkeypatch.delenv(name, raising=False)
    assert relay(accept_cost=True, max_rewinds=1).ask().status == 200
    assert not reached


def test_the_size_limit_is_above_a_chat_with_pictures(relay):
    running = relay()
    assert running.ask(more={"picture": "x" * 20_000_000}).text == PLAIN
    status, _, content = fetch(running.url, CHAT, b"", {"Content-Length": MAX_REQUEST_BYTES + 1})
    assert status == 413 and b"100 MB" in content


@pytest.mark.parametrize(
    "key", [b"sk-secret\x01", b"sk-secret\xff", b"sk-secret\r\n x", b"sk-secret\x7f"]
)
def test_a_malformed_key_is_never_printed(relay, home, caplog, capfd, key):
    log.start(home)
    running = relay()
    body = json.dumps(request_for(CHAT, "Hi")).encode()
    head = b"POST %b HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: %d\r\n"
    with socket.create_connection(("127.0.0.1", urlsplit(running.url).port)) as line:
        line.sendall(
            head % (CHAT.encode(), len(body)) + b"Authorization: Bearer %b\r\n\r\n" % key + body
        )
        with line.makefile("rb") as answer:
            assert answer.read().startswith(b"HTTP/1.")
    logged = "".join(r.getMessage() + str(r.exc_info) for r in caplog.records)
    logged += "".join(file.read_text() for file in home.data.glob("errors.log"))
    assert "sk-secret" not in logged + "".join(capfd.readouterr()) + repr(running.events)


def test_two_relays_that_point_at_each_other_say_so(library, stack):
    ports = free_port(), free_port()
    for port, other in ports, ports[::-1]:
        options, mine = Options(f"127.0.0.1:{other}", port), Profile("Mine", entries=banned("a b"))
        url, _ = stack.enter_context(
            relay_service.running(library, options, print, lambda p=mine: p)
        )
    answer = ask(url, CHAT, request_for(CHAT, "Hi"))
    assert answer.status == 508 and "leads back" in answer.error["message"]


def test_a_relay_behind_another_applies_nothing_twice(relay, relay_to):
    inner = relay()
    assert ask(relay_to(inner.url).url, CHAT, request_for(CHAT, "Hi")).text == PLAIN
    assert not inner.caught


def test_a_client_that_resets_its_connection_does_no_harm(relay):
    running = relay()
    for _ in range(20):
        with socket.create_connection(("127.0.0.1", urlsplit(running.url).port)) as line:
            at_once = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)
            line.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, at_once)
    assert running.ask().text == PLAIN
