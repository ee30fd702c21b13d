import pickle
import socket
import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ltbias_gui.errors import LtbiasError
from ltbias_gui.servers import transport
from ltbias_gui.servers.replies import read_reply
from ltbias_gui.servers.server import connect
from tests.servers.asking import diagnose
from tests.servers.standin import Raw, StandIn, error, send

KEY = "sk-very/secret"


def answering(status, reply):
    return lambda handler, _: send(handler, status, reply)


def drop(handler, _):
    handler.connection.shutdown(socket.SHUT_RDWR)


def cut_short(handler, _):
    send(handler, 200, b'{"data": ', **{"Content-Length": 99})


def endless(handler, server):
    handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
    while not server.closing.is_set():
        handler.wfile.write(b" " * 1_000_000)


def drip_headers(handler, server):
    handler.wfile.write(b"HTTP/1.0 200 OK\r\nX-Slow: ")
    while not server.closing.wait(0.02):
        handler.wfile.write(b"a")


def drip(handler, server):
    handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
    while not server.closing.wait(0.02):
        handler.wfile.write(b" ")


@pytest.mark.parametrize(
    ("behave", "words"),
    [
        (answering(*error(401, f"Bad key {KEY[:9]}***")), "didn't accept the API key"),
        (answering(*error(402, "No credit")), "credit"),
        (answering(*error(429, "Slow down")), "too many requests"),
        (answering(*error(400, f"{'x' * 230} {KEY}")), "refused the request"),
        (answering(422, {"detail": [{"msg": "extra field", "input": KEY}]}), "extra field"),
        (answering(*error(500, "Out of \x1b[2J\nmemory")), "Out of [2J memory"),
        (answering(*error(503, "Loading model")), "isn't ready"),
        (answering(200, {"error": {"code": 429, "message": "Busy"}}), "too many requests"),
        (answering(502, b"<html>Bad gateway</html>"), "ran into an error (HTTP 502). Look"),
        (answering(200, b"<!DOCTYPE html><title>SillyTavern</title>"), "a web page, not JSON"),
        (answering(200, b"\xff\xfe"), "not JSON"),
        (answering(200, b"[" * 100_000), "not JSON"),
        (answering(200, {"hello": 1}), "no list of models"),
        (drop, "dropped the connection"),
        (cut_short, "dropped the connection"),
        (endless, "more than 16 MB"),
        (lambda handler, _: handler.wfile.write(b"220 mail ready\r\n"), "like a web server"),
    ],
)
def test_each_failure_is_told_plainly_and_without_the_key(plan, behave, words):
    with Raw(behave) as server:
        with pytest.raises(LtbiasError) as failure:
            connect(server.url, KEY)
        result = diagnose(server.url, plan, key=KEY)
    assert words in str(failure.value)
    assert str(pickle.loads(pickle.dumps(failure.value))) == str(failure.value)
    assert KEY[:7] not in "".join(traceback.format_exception(failure.value)) + repr(result)
    assert [check.passed for check in result.checks] == [False, None, None, None, None]
    assert result.checks[0].advice


@pytest.mark.parametrize("behave", [drip, drip_headers, lambda _, server: server.closing.wait()])
def test_a_slow_server_times_out(monkeypatch, behave):
    monkeypatch.setattr(transport, "LOOKUP_SECONDS", 0.1)
    with Raw(behave) as server, pytest.raises(LtbiasError, match=r"within 0\.1 seconds"):
        connect(server.url)


def test_nothing_listening(plan):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = diagnose(f"127.0.0.1:{closed.getsockname()[1]}", plan)
    assert result.failed
    assert "127.0.0.1" in result.checks[0].verdict
    assert [check.passed for check in result.checks] == [False, None, None, None, None]


def test_https_to_a_plain_server():
    with Raw(drop) as server, pytest.raises(LtbiasError, match=r"http://|dropped"):
        connect(server.url.replace("http", "https"))


def test_a_redirect_is_not_followed(vocabulary):
    with StandIn(vocabulary) as other:
        moved = Raw(lambda handler, _: send(handler, 307, b"", Location=f"{other.url}/v1/models"))
        with moved, pytest.raises(LtbiasError, match=f"redirects to {other.url}"):
            connect(moved.url, KEY)
    assert not other.requests


def test_a_local_server_is_not_reached_through_the_proxy(vocabulary, monkeypatch):
    with Raw(drop) as proxy, StandIn(vocabulary) as server:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert connect(server.url).backend.id == "llamacpp"
    assert not proxy.requests


@pytest.mark.parametrize("key", ["secret\nHost: other", "secret…"])
def test_a_mangled_key_is_refused_before_any_request(key):
    with Raw(drop) as server, pytest.raises(LtbiasError, match="Paste it again") as failure:
        connect(server.url, key)
    assert "secret" not in str(failure.value)
    assert not server.requests


FIELDS = "message content text reasoning logprobs top_logprobs token logprob id"
REPLIES = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(["word", "\ud83d", "<think>"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(FIELDS.split()), inner),
    max_leaves=12,
)


@given(REPLIES)
def test_a_reply_of_any_form_is_read_as_text_or_not_at_all(choice):
    reply = read_reply({"choices": [choice]})
    assert (reply is not None) == isinstance(choice, dict)
    assert reply is None or reply.text.encode().decode() == reply.text
