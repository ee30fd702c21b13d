"""Asking for a reply on each route and reading the answer, as a frontend would."""

import http.client
import json
import os
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

CHAT, COMPLETIONS, LLAMA = "/v1/chat/completions", "/v1/completions", "/completion"
GENERATE, OLLAMA_CHAT = "/api/generate", "/api/chat"


@dataclass
class Answer:
    status: int
    frames: list = field(default_factory=list)
    pieces: list = field(default_factory=list)
    times: list = field(default_factory=list)
    """Seconds from the request to each piece of text."""
    seconds: float = 0.0
    reasons: list = field(default_factory=list)
    usage: tuple | None = None
    error: object = None

    @property
    def text(self):
        return "".join(self.pieces)


@contextmanager
def opened(url, path, body=None, headers=None, method=None):
    """`path` is sent as it stands, but always to `url`."""
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=600)
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    sent = {"Content-Type": "application/json", **(headers or {})}
    with closing(connection):
        connection.request(method or ("GET" if body is None else "POST"), path, data, sent)
        with connection.getresponse() as response:
            yield response


def request_for(route, prompt, *, stream=True, tokens=None, **samplers):
    body = {"messages": [{"role": "user", "content": prompt}]}
    body = (body if "chat" in route else {"prompt": prompt}) | {"stream": stream}
    if route.startswith("/api/"):
        limit = {} if tokens is None else {"num_predict": tokens}
        return body | {"options": samplers | limit, "raw": route == GENERATE}
    limit = {} if tokens is None else {"n_predict" if route == LLAMA else "max_tokens": tokens}
    usage = {"stream_options": {"include_usage": True}} if stream and route != LLAMA else {}
    return body | samplers | limit | usage


def ask(url, route, body, headers=None):
    began = time.perf_counter()
    with opened(url, route, body, headers) as response:
        answer = Answer(response.status)
        for line in response:
            if (line := line.removeprefix(b"data: ").strip()) and line != b"[DONE]":
                _read(answer, json.loads(line), time.perf_counter() - began)
    answer.seconds = time.perf_counter() - began
    return answer


def _read(answer, frame, seconds):
    answer.frames.append(frame)
    answer.error = frame.get("error", answer.error)
    choice = (frame.get("choices") or [frame])[0]
    message = choice.get("delta") or choice.get("message") or choice
    if text := message.get("content") or message.get("text") or message.get("response"):
        answer.pieces.append(text)
        answer.times.append(seconds)
    if reason := choice.get("finish_reason") or frame.get("done_reason") or frame.get("stop_type"):
        answer.reasons.append(
            {"limit": "length", "eos": "stop", "word": "stop"}.get(reason, reason)
        )
    counts = frame.get("usage") or frame
    for names in (
        ("prompt_tokens", "completion_tokens"),
        ("tokens_evaluated", "tokens_predicted"),
        ("prompt_eval_count", "eval_count"),
    ):
        if names[1] in counts:
            answer.usage = counts.get(names[0]), counts[names[1]]


@contextmanager
def relay_process(home, source, server, *flags, log=subprocess.DEVNULL):
    """Run `ltbias relay`, and yield its address and process id."""
    command = [sys.executable, "-m", "ltbias_gui", "relay", source, "--server", server, *flags]
    with subprocess.Popen(
        [*map(str, command), "--port", "0"],
        env=os.environ | {"LTBIAS_HOME": str(home)},
        stdout=subprocess.PIPE,
        stderr=log,
        text=True,
    ) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:"), "the relay did not start"
            yield address, process.pid
        finally:
            process.terminate()
