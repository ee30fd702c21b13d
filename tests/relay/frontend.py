"""Asking for a reply on each route and reading the answer, as a frontend would."""

import http.client
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

CHAT, COMPLETIONS, LLAMA = "/v1/chat/completions", "/v1/completions", "/completion"
GENERATE, OLLAMA_CHAT = "/api/generate", "/api/chat"
KOBOLD, KOBOLD_STREAM = "/api/v1/generate", "/api/extra/generate/stream"
MESSAGES, RESPONSES = "/v1/messages", "/v1/responses"

_REASONS = dict.fromkeys(("limit", "max_tokens", "incomplete"), "length")
_REASONS |= dict.fromkeys(("eos", "word", "end_turn", "completed"), "stop")
_COUNTS = (
    ("prompt_tokens", "completion_tokens"),
    ("tokens_evaluated", "tokens_predicted"),
    ("prompt_eval_count", "eval_count"),
    ("input_tokens", "output_tokens"),
)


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
    if route in (KOBOLD, KOBOLD_STREAM):
        return {"prompt": prompt, "max_length": tokens or 200} | samplers
    if route == MESSAGES:
        return body | {"stream": stream, "max_tokens": tokens or 200} | samplers
    if route == RESPONSES:
        return {"input": prompt, "stream": stream, "max_output_tokens": tokens or 200} | samplers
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
            if (line := line.removeprefix(b"data: ").strip()).startswith(b"{"):
                _read(answer, json.loads(line), time.perf_counter() - began)
    answer.seconds = time.perf_counter() - began
    return answer


def _read(answer, frame, seconds):
    answer.frames.append(frame)
    answer.error = frame.get("error", answer.error)
    kind = frame.get("type", "")
    if kind.startswith("response.") and kind != "response.output_text.delta":
        frame = frame.get("response", {}) | {"output": None}
    choice = (frame.get("choices") or frame.get("results") or frame.get("output") or [frame])[0]
    message = choice.get("delta") or choice.get("message") or choice
    text = (
        message
        if isinstance(message, str)
        else _first(message, "content", "text", "response", "token")
    )
    if text := "".join(part.get("text", "") for part in text) if type(text) is list else text:
        answer.pieces.append(text)
        answer.times.append(seconds)
    holders = [each for each in (choice, frame, message) if isinstance(each, dict)]
    names = "finish_reason", "done_reason", "stop_type", "stop_reason"
    reason = next(filter(None, (_first(each, *names) for each in holders)), frame.get("status"))
    if reason and reason != "in_progress":
        answer.reasons.append(_REASONS.get(reason, reason))
    counts = frame.get("usage") or (kind == "message_start" and message["usage"]) or frame | choice
    for prompt, completion in _COUNTS:
        if completion in counts:
            answer.usage = counts.get(prompt, answer.usage and answer.usage[0]), counts[completion]


def _first(holder, *names):
    return next(filter(None, map(holder.get, names)), None)


@contextmanager
def relay_process(home, source, server, *flags, log=subprocess.DEVNULL, events=None):
    """Run `ltbias relay`, and yield its address and process id. `events` is a file for its JSON."""
    command = [sys.executable, "-m", "ltbias_gui", "relay", source, "--server", server, *flags]
    with subprocess.Popen(
        [*map(str, command), "--port", "0", *(["--json"] if events else [])],
        env=os.environ | {"LTBIAS_HOME": str(home)},
        stdout=subprocess.PIPE,
        stderr=log,
        text=True,
    ) as process:
        try:
            address = process.stdout.readline().strip()
            if events:
                address = json.loads(address)["address"]
                threading.Thread(target=_copy, args=(process.stdout, events), daemon=True).start()
            assert address.startswith("http://127.0.0.1:"), "the relay did not start"
            yield address, process.pid
        finally:
            process.terminate()


def _copy(lines, path):
    with path.open("w", encoding="utf-8", buffering=1) as file:
        file.writelines(lines)
