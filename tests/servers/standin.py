"""Servers on loopback that stand in for each kind, and for each way that one goes wrong.

    with StandIn(vocabulary, "koboldcpp") as server:
        diagnose(server.url, plan)

The routes and fields are written out here apart from `ltbias_gui.backends`, so that a slip
in either shows.
"""

import json
import math
import threading
import urllib.error
import urllib.request
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from ltbias_gui.vocab.vocabulary import Vocabulary

STORY = (
    "Her voice was barely above a whisper|murmur|whistle as she spoke of the tapestry|tapstry|rug "
    "on the wall. A smirk|grin|smile crossed his face, and a shiver|chill|tremor ran through her."
)
"""What the model writes, whatever it is asked. It prefers the first of `a|b|c`."""
SPARE_WORDS = ("then", "still", "soon")
RARE_LOGIT = -20

TOKENIZE = {  # route, field of the text, switch for the start token, field of the ids
    "llamacpp": ("/tokenize", "content", "add_special", "tokens"),
    "ik-llamacpp": ("/tokenize", "content", "add_special", "tokens"),
    "koboldcpp": ("/api/extra/tokencount", "prompt", "special", "ids"),
    "tabby": ("/v1/token/encode", "text", "add_bos_token", "tokens"),
    "ooba": ("/v1/internal/encode", "text", None, "tokens"),
    "vllm": ("/tokenize", "prompt", "add_special_tokens", "tokens"),
    "sglang": ("/tokenize", "prompt", "add_special_tokens", "tokens"),
}
STRINGS = {
    "ik-llamacpp": "banned_strings",
    "koboldcpp": "banned_tokens",
    "tabby": "banned_strings",
    "vllm": "bad_words",
}
OWNERS = {
    "llamacpp": "llamacpp",
    "ik-llamacpp": "llamacpp",
    "koboldcpp": "koboldcpp",
    "tabby": "tabbyAPI",
    "ooba": "user",
    "vllm": "vllm",
    "sglang": "sglang",
    "ollama": "library",
    "generic": "someone",
}
KINDS = tuple(OWNERS)


class Loopback:
    """Serves `answer(path, body, headers) -> (status, reply)` while it is entered."""

    def __enter__(self):
        self.requests = []
        """(path, JSON body or None, headers) of each request so far."""
        self.closing = threading.Event()
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                request = self.path, json.loads(sent) if sent else None, self.headers
                outer.requests.append(request)
                with suppress(ConnectionError):
                    outer.respond(self, *request)

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def respond(self, handler, *request):
        send(handler, *self.answer(*request))


def send(handler, status, reply, **headers):
    content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
    handler.send_response(status)
    for name, value in {"Content-Length": len(content), **headers}.items():
        handler.send_header(name, value)
    handler.end_headers()
    handler.wfile.write(content)


def error(status, message):
    return status, {"error": {"message": message}}


class Raw(Loopback):
    """`behave(handler, server)` answers every request, however badly."""

    def __init__(self, behave):
        self._behave = behave

    def respond(self, handler, *_):
        self._behave(handler, self)


class Proxy(Loopback):
    """Passes requests on to `target`, with `change(logit_bias)` in place of their bias."""

    def __init__(self, target, change):
        self._target, self._change = target, change

    def answer(self, path, body, headers):
        if body and "logit_bias" in body:
            body = {**body, "logit_bias": self._change(body["logit_bias"])}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self._target + path, data)
        try:
            response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.read()


def first(count):
    return lambda biases: dict(list(biases.items())[:count])


@dataclass
class StandIn(Loopback):
    vocabulary: Vocabulary
    kind: str = "llamacpp"
    model: str = "stand-in-7b"
    other_models: tuple = ()
    key: str = ""
    story: str = STORY
    dummy_space: bool = False
    """Its tokenize route puts a space first, as SentencePiece does."""
    ignores_bias: bool = False
    ignores_bans: bool = False
    """Obeys only positive biases."""
    ignores_strings: bool = False
    keeps: int | None = None
    """Silently uses only so many biases. KoboldCpp's 512 goes without saying."""
    keeps_strings: int | None = None
    refuses_over: int | None = None
    """Answers 400 to more biases. So does vLLM, over 1024."""
    refuses: tuple = ()
    """Fields that get a 400."""
    missing: tuple = ()
    """Routes that get a 404."""
    top_k_first: bool = False
    """Cuts off unlikely tokens before it adds the bias."""
    reasoning: str = ""
    """In chat it thinks for 20 words first: in a "field", in "tags" or "hidden"."""
    wanders: bool = False
    """Starts somewhere else in the story each time, even at temperature 0."""
    logprobs: bool = True
    fails_after: int | None = None
    """Answers 429 after so many replies."""
    delay: float = 0.0
    """Seconds before each reply that it writes."""
    replies: int = field(default=0, init=False)

    def answer(self, path, body, headers):
        is_public = path == "/v1/models" and self.kind in ("llamacpp", "koboldcpp", "generic")
        if self.key and not is_public and headers["Authorization"] != f"Bearer {self.key}":
            return error(401, f"Incorrect key: {headers['Authorization']}")
        if path in self.missing:
            return error(404, "Not found")
        if body is None:
            return (200, page) if (page := self._pages().get(path)) else error(404, "Not found")
        if path in ("/v1/completions", "/v1/chat/completions"):
            self.closing.wait(self.delay)
            return self._refusal(body) or (200, self._complete(body, chat="chat" in path))
        route, text, switch, ids = TOKENIZE.get(self.kind, [None] * 4)
        if path != route:
            return error(404, "Not found")
        start = [min(self.vocabulary.special)] if body.get(switch, True) else []
        return 200, {ids: start + self.vocabulary.encode(" " * self.dummy_space + body[text])}

    def _pages(self):
        names = (*self.other_models, self.model)
        cards = [{"id": name, "owned_by": OWNERS[self.kind]} for name in names]
        return {"/v1/models": {"object": "list", "data": cards}} | {
            "llamacpp": {"/props": {"model_path": self.model}},
            "ik-llamacpp": {"/props": {"model_path": self.model, "model_name": self.model}},
            "koboldcpp": {"/api/version": {"version": "0.7.0"}},  # it also poses as Ollama
            "tabby": {"/v1/model": {"id": self.model}},
            "ooba": {"/v1/internal/model/info": {"model_name": self.model}},
            "ollama": {"/api/version": {"version": "0.12.0"}},
        }.get(self.kind, {})

    def _refusal(self, body):
        if self.fails_after is not None and self.replies >= self.fails_after:
            return error(429, "Slow down")
        for name in self.refuses:
            if name in body:
                instead = " Use 'max_completion_tokens'." * (name == "max_tokens")
                return error(400, f"Unsupported parameter: '{name}'.{instead}")
        limit = self.refuses_over or (1024 if self.kind == "vllm" else math.inf)
        if len(body.get("logit_bias", ())) > limit:
            return error(400, "Invalid 'logit_bias': too many properties.")
        if self.kind in ("vllm", "ollama") and body.get("model") != self.model:
            return error(404, "The model does not exist.")
        return None

    def _complete(self, body, *, chat):
        self.replies += 1
        length = body.get("max_tokens") or body["max_completion_tokens"]
        thinking = 20 if chat and self.reasoning else 0
        words = self._write(body, length)
        thought, text = "".join(words[:thinking]), "".join(words[thinking:])
        if not chat:
            choice = {"text": text}
        elif self.reasoning == "tags":
            choice = {"message": {"content": f"<think>{thought}{text and '</think>'}{text}"}}
        else:
            shown = thought if self.reasoning == "field" else None
            choice = {"message": {"content": text.strip() or None, "reasoning_content": shown}}
        if body.get("logprobs") and self.logprobs:
            choice["logprobs"] = self._logprobs(chat)
        return {"choices": [choice]}

    def _write(self, body, length):
        sent = {} if self.ignores_bias or self.kind == "ollama" else body.get("logit_bias", {})
        kept = first(self.keeps or (512 if self.kind == "koboldcpp" else None))(dict(sent))
        biases = {int(token): bias for token, bias in kept.items()}
        if self.ignores_bans:
            biases = {token: bias for token, bias in biases.items() if bias > 0}
        strings = [] if self.ignores_strings else body.get(STRINGS.get(self.kind), [])
        strings = [string.lower() for string in strings[: self.keeps_strings]]
        rare = {
            self.vocabulary.decode([token]): RARE_LOGIT + bias
            for token, bias in biases.items()
            if bias > 0 and self.vocabulary.bytes_of(token) and not self.top_k_first
        }
        slots = self.story.split()
        start = self.replies if self.wanders else 0
        words = []
        for place in range(start, start + min(length, 2 * len(slots))):
            choices = [*slots[place % len(slots)].split("|"), *SPARE_WORDS]
            scores = rare | {
                f" {word}": biases.get(self.vocabulary.encode(f" {word}")[0], 0) - 2 * rank
                for rank, word in enumerate(choices)
                if not any(ban in f"{''.join(words)} {word}".lower() for ban in strings)
            }
            words.append(max(scores, key=scores.get))
        return words

    def _logprobs(self, chat):
        chances = {" whisper": 0.7, " breath": 0.15, " sound": 0.05, " sigh": 0.02}
        top = {text: math.log(chance) for text, chance in chances.items()}
        if chat or "llamacpp" in self.kind:
            rows = [{"token": text, "logprob": logprob} for text, logprob in top.items()]
            return {"content": [{"top_logprobs": rows}]}
        return {"top_logprobs": [top]}
