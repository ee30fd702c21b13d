"""What comes out is what the server sent, in every format, however the stream is cut."""

import asyncio
import json
import random

import pytest
from aiohttp import web

from tests.relay import dialects
from tests.relay.conftest import CLICHE, PLAIN, QUESTION, SHIVER
from tests.relay.frontend import (
    CHAT,
    COMPLETIONS,
    GENERATE,
    KOBOLD,
    KOBOLD_STREAM,
    LLAMA,
    MESSAGES,
    OLLAMA_CHAT,
    RESPONSES,
    opened,
    request_for,
)
from tests.relay.standin import encoded

FORMATS = {
    CHAT: lambda reply, whole: dialects.openai(reply, whole, chat=True, counted=True),
    COMPLETIONS: lambda reply, whole: dialects.openai(reply, whole, chat=False, counted=True),
    LLAMA: dialects.llamacpp,
    GENERATE: lambda reply, whole: dialects.ollama(reply, whole, chat=False),
    OLLAMA_CHAT: lambda reply, whole: dialects.ollama(reply, whole, chat=True),
    KOBOLD_STREAM: dialects.koboldcpp,
    MESSAGES: dialects.messages,
    RESPONSES: dialects.responses,
}
PIECES = (
    "A",
    " shiver",
    " down",
    " her",
    " back",
    ".",
    "\n\n",
    " *é*",
    "🦊",
    "微笑",
    '"',
    " \\",
    " ",
)
ROUNDS = 15


def random_reply(rng):
    tokens = [
        (piece, rng.choice([None, [piece, " x"]]))
        for piece in rng.choices(PIECES, k=rng.randint(0, 25))
    ]
    thoughts = rng.choices(PIECES, k=rng.choice([0, 0, 3]))
    return dialects.Written("r", tokens, rng.choice(["stop", "length"]), 7, len(tokens), thoughts)


def with_unknown_fields(value, rng):
    if isinstance(value, list):
        return [with_unknown_fields(item, rng) for item in value]
    if not isinstance(value, dict):
        return value
    unknown = {f"x_{rng.randrange(9)}": rng.choice([0, 1.5, "é", None, [1, {"a": []}], {}])}
    inner = {name: with_unknown_fields(item, rng) for name, item in value.items()}
    return inner | (unknown if rng.random() < 0.4 else {})


def random_stream(route, rng, *, comments):
    stream, ending = b"", rng.choice([b"\n", b"\r\n"])
    for event in with_unknown_fields(FORMATS[route](random_reply(rng), False), rng):
        if comments and route not in (GENERATE, OLLAMA_CHAT) and rng.random() < 0.2:
            stream += rng.choice([b": keep-alive\n\n", b":\n", b"event: news\ndata: 1\n\n"])
        stream += encoded(route, event)
    return stream.replace(b"\n", ending)


async def in_pieces(request, content, kind, rng):
    response = web.StreamResponse(headers={"Content-Type": kind, "X-Request-Id": "r-1"})
    await response.prepare(request)
    while content:
        size = rng.choice([1, 7, 60, 400, 5000])
        await response.write(content[:size])
        content = content[size:]
        await asyncio.sleep(0)
    return response


def relayed(running, route, content, rng, *, stream=True, kind="text/event-stream"):
    """What the frontend gets, if the server answers its question with `content`."""
    running.server.intercept = lambda request, body: (
        in_pieces(request, content, kind, rng) if QUESTION in json.dumps(body) else None
    )
    with opened(running.url, route, request_for(route, QUESTION, stream=stream)) as response:
        assert (response.status, response.headers["X-Request-Id"]) == (200, "r-1")
        return response.read()


def server_for(route):
    return {GENERATE: "ollama", OLLAMA_CHAT: "ollama", KOBOLD_STREAM: "koboldcpp"}.get(
        route, "llamacpp"
    )


@pytest.mark.parametrize("route", FORMATS)
def test_with_nothing_listed_every_byte_passes(relay, route):
    running, rng = relay(server_for(route), entries=()), random.Random(route)
    for _ in range(ROUNDS):
        stream = random_stream(route, rng, comments=True)
        assert relayed(running, route, stream, rng) == stream
        answer = with_unknown_fields(FORMATS[route](random_reply(rng), True), rng)
        whole = json.dumps(answer, indent=rng.choice([None, 1])).encode()
        plain = KOBOLD if route == KOBOLD_STREAM else route
        assert relayed(running, plain, whole, rng, stream=False, kind="application/json") == whole


@pytest.mark.parametrize("route", FORMATS)
def test_text_that_is_held_back_and_let_go_passes_byte_for_byte(relay, route):
    running, rng = relay(server_for(route), entries=[SHIVER]), random.Random(route)
    for _ in range(ROUNDS):
        stream = random_stream(route, rng, comments=False)
        assert relayed(running, route, stream, rng) == stream
    assert running.replied.rewindable and not running.caught


def test_a_comment_goes_ahead_of_text_that_is_held_back(relay):
    running, rng = relay(), random.Random(0)
    held, rest = (
        encoded(LLAMA, {"content": " shiver"}),
        encoded(LLAMA, {"content": "", "stop": True}),
    )
    assert relayed(running, LLAMA, held + b": ping\n\n" + rest, rng) == b": ping\n\n" + held + rest


@pytest.mark.parametrize("stream", [True, False])
def test_headers_and_unknown_fields_outlast_a_rewind(relay, stream):
    running = relay()
    running.server.more = lambda body: {"citations": ["https://a.example"]}
    with opened(running.url, CHAT, request_for(CHAT, QUESTION, stream=stream)) as response:
        assert response.headers["X-Request-Id"].startswith("reply-")
    answer = running.ask(stream=stream)
    assert answer.text == PLAIN and answer.frames[0]["citations"] == ["https://a.example"]


@pytest.mark.parametrize("stream", [True, False])
def test_content_in_parts_is_read_and_kept(relay, stream):
    running = relay()
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    deltas = [[thought], *([{"type": "text", "text": text}] for text in ("It sent", CLICHE[7:]))]
    events = b"".join(encoded(CHAT, {"choices": [{"delta": {"content": d}}]}) for d in deltas)
    running.server.intercept = lambda _, body: (
        web.Response(body=events)
        if body.get("messages", [{}])[-1].get("content") == QUESTION
        else None
    )
    answer = running.ask(stream=stream)
    first = answer.frames[0]["choices"][0]
    assert (
        answer.text == PLAIN and (first.get("delta") or first["message"])["content"][0] == thought
    )


@pytest.mark.parametrize("route", FORMATS)
def test_a_stream_that_breaks_off_is_an_error(relay, route):
    running = relay(server_for(route))
    reply = dialects.Written("r", [(" word", None)] * 9, "stop", 7, 9)
    begun = b"".join(encoded(route, event) for event in FORMATS[route](reply, False)[:4])
    running.server.intercept = lambda _, body: (
        web.Response(body=begun) if QUESTION in json.dumps(body) else None
    )
    answer = running.ask(route)
    assert "word" in answer.text and not answer.reasons and "broke off" in str(answer.error)
    assert "broke off" in running.replied.error
    if route != KOBOLD_STREAM:
        assert running.ask(route, stream=False).status == 502


def test_the_blocks_of_a_message_stay_in_order_through_a_rewind(relay):
    running = relay()
    running.server.thought = "Hm."
    frames = running.ask(MESSAGES).frames
    steps = [(frame["type"], frame.get("index")) for frame in frames]
    assert list(dict.fromkeys(steps)) == [
        ("message_start", None),
        *(
            (f"content_block_{step}", index)
            for index in (0, 1)
            for step in ("start", "delta", "stop")
        ),
        ("message_delta", None),
        ("message_stop", None),
    ]
    assert running.bodies[-1]["messages"][-1]["reasoning_content"] == "Hm. "


def test_the_closing_events_of_a_response_say_the_text_as_it_went_out(relay):
    frames = relay().ask(RESPONSES).frames
    assert [frame["sequence_number"] for frame in frames] == list(range(len(frames)))
    assert len({frame["item_id"] for frame in frames if "item_id" in frame}) == 1
    assert all(PLAIN in json.dumps(frame) for frame in frames[-4:])
    assert "shiver" not in json.dumps(frames)
