"""A stand-in for model servers: their routes and habits, around a model that knows a few texts.

It shares no code with the relay, and can't tell a probe from any other request. Whatever it is
asked, its model goes on with the first of its texts that fits what has been written and whose next
token isn't banned.
"""

import asyncio
import json
import re
import threading
from contextlib import contextmanager
from itertools import count, islice

from aiohttp import web

from tests.relay import dialects

OWNERS = {kind: kind for kind in ("llamacpp", "koboldcpp", "vllm", "sglang", "aphrodite")}
OWNERS["tabby"] = "tabbyAPI"
ASKED_TO_CONTINUE = {
    "vllm": {"continue_final_message": True, "add_generation_prompt": False},
    "aphrodite": {"continue_final_message": True, "add_generation_prompt": False},
    "tabby": {"continue_final_message": True, "add_generation_prompt": False},
    "sglang": {"continue_final_message": True},
    "ooba": {"continue_": True},
}
ASKED_IN_MESSAGE = {"mistral": "prefix", "moonshot": "partial"}
TOKENIZING = ("/tokenize", "/api/extra/tokencount", "/v1/token/encode", "/v1/internal/encode")
WRITING = re.compile(
    r"/(completions?|api/generate|api/chat|v1/generate|generate/stream|messages|responses)$"
)
CUE = "\n"
"""In a plain prompt, the reply begins after this."""
PROMPT_TOKENS = 7
END_OF_TURN = 2


class StandIn:
    def __init__(self, vocabulary, kind="llamacpp", texts=("Hello there.",)):
        self.vocabulary, self.kind, self.texts = vocabulary, kind, list(texts)
        self.model = "some-model"
        self.continues = kind != "ollama"
        self.unasked = kind not in (*ASKED_TO_CONTINUE, *ASKED_IN_MESSAGE)
        """It continues a last message of the assistant's without a flag."""
        self.renders = kind == "ollama"
        self.trims = False
        """Its template takes the white space off a message's end."""
        self.obeys_bias = kind != "ollama"
        self.gives_alternatives = True
        self.wanders = False
        """Above temperature 0, each request prefers the next of the texts, as sampling might."""
        self.thought = ""
        self.call = None
        self.more = lambda body: {}
        """What else the frames of a reply hold."""
        self.pause = 0.0
        self.intercept = lambda request, body: None
        """May give a response in place of the usual one."""
        self.requests = []
        """Path, headers and body of each request for text."""
        self.written = 0
        self.writing = 0
        self._turns = count()

    @property
    def bodies(self):
        return [body for _, _, body in self.requests]

    async def handle(self, request):
        data = await request.read()
        body = json.loads(data) if data.startswith(b"{") else {}
        if (response := self.intercept(request, body)) is not None:
            return await response if asyncio.iscoroutine(response) else response
        path, ollama = request.path, self.kind == "ollama"
        if path.endswith("/v1/models") and (path == "/v1/models" or "/upstream/" in path):
            row = {"id": self.model, "owned_by": OWNERS.get(self.kind, "someone")}
            return web.json_response({"data": [row]})
        if path == "/api/version" and ollama:
            return web.json_response({"version": "0.24.0"})
        if (self.kind, path) in (("ooba", "/v1/internal/model/info"), ("tabby", "/v1/model")):
            return web.json_response({"model_name": self.model, "id": self.model})
        if path.endswith(TOKENIZING) and self.kind in (*OWNERS, "ooba"):
            ids = self.vocabulary.encode(body.get("content") or body.get("text") or body["prompt"])
            return web.json_response({"tokens": ids, "ids": ids})
        if body.get("_debug_render_only") and self.renders:
            asked = body["prompt"] if "prompt" in body else _text(body["messages"][0]["content"])
            return web.json_response({"_debug_info": {"rendered_template": asked.strip() + CUE}})
        if WRITING.search(path):
            self.requests.append((path, request.headers.copy(), body))
            self.writing += 1
            try:
                return await self._answer(request, body)
            finally:
                self.writing -= 1
        return web.json_response({"error": "no such route"}, status=404)

    def _begun(self, path, body):
        if "prompt" in body:
            as_it_is = body.get("raw") or body.get("template") == "{{ .Prompt }}"
            raw = as_it_is if self.kind == "ollama" else path != "/api/generate"
            return body["prompt"].partition(CUE)[2] if raw else ""
        last = (body.get("messages") or body["input"])[-1]
        if isinstance(last, str) or last["role"] != "assistant" or not self._is_asked(body, last):
            return ""
        if self.kind in ("koboldcpp", "sglang") and not isinstance(last["content"], str):
            return ""
        begun = _text(last["content"])
        if self.thought:
            begun = begun.rpartition("</think>\n\n")[2]
        return begun.rstrip() if self.trims else begun

    def _is_asked(self, body, last):
        if not self.continues or body.get("continue_assistant_turn") is False:
            return False
        if self.kind in ASKED_IN_MESSAGE:
            return last.get(ASKED_IN_MESSAGE[self.kind])
        flags = ASKED_TO_CONTINUE.get(self.kind, ASKED_TO_CONTINUE["vllm"])
        return self.unasked or flags.items() <= body.items()

    def _choices(self, texts, written):
        """The next tokens in the order of preference, each as its text and ids."""
        found = {}
        for text in texts:
            if text == written:
                found.setdefault("", [END_OF_TURN])
            elif text.startswith(written):
                ids = self.vocabulary.encode(text[len(written) :])
                size = next(
                    n for n in range(1, 5) if "\ufffd" not in self.vocabulary.decode(ids[:n])
                )
                found.setdefault(self.vocabulary.decode(ids[:size]), ids[:size])
        return found

    def _banned(self, path, body):
        if not self.obeys_bias or (self.kind, path) == ("llamacpp", "/v1/messages"):
            return set()
        rows = list(dict(body.get("logit_bias") or {}).items())
        if self.kind == "koboldcpp":
            own = re.findall(r"\d+", body.get("custom_token_bans", ""))
            rows = islice([*rows, *((token, -100) for token in own)], 512)
        return {int(token) for token, bias in rows if bias is False or bias <= -100}

    def write(self, path, body, begun):
        """Each token's text and alternatives, why it ended, and the tokens that it took."""
        samplers = body.get("options", body)
        names = ["n_predict", "max_tokens", "num_predict", "max_length", "max_output_tokens"]
        names += [] if self.kind == "ollama" else ["max_completion_tokens"]
        limit = next((samplers[name] for name in names if name in samplers), 10_000)
        stops = samplers.get("stop") or body.get("stop_sequence") or body.get("stop_sequences")
        wanders = self.wanders and samplers.get("temperature") != 0
        turn = next(self._turns) % len(self.texts) if wanders else 0
        texts, banned = self.texts[turn:] + self.texts[:turn], self._banned(path, body)
        wanted = self.gives_alternatives and (body.get("logprobs") or body.get("n_probs"))
        tokens, new, spent = [], "", 0
        while spent < limit:
            choices = self._choices(texts, begun + new)
            text = next((t for t, ids in choices.items() if ids[0] not in banned), "")
            if text and (spent := spent + len(choices[text])) > limit:
                break
            if not text or any(stop in new + text for stop in stops or ()):
                return tokens, "stop", spent
            new += text
            tokens.append((text, list(choices) if wanted else None))
        return tokens, "length", limit

    async def _answer(self, request, body):
        path, begun = request.path, self._begun(request.path, body)
        tokens, reason, spent = self.write(path, body, begun)
        lines = path in ("/api/generate", "/api/chat")
        whole = not (body.get("stream", lines) or path.endswith("/stream"))
        repeats = self.kind in ("ooba", "mistral") or (self.kind == "llamacpp" and whole)
        if (echo := body.get("echo") and body["prompt"]) or (
            repeats and "prompt" not in body and begun
        ):
            tokens.insert(0, (echo or begun, None))
        prompt = PROMPT_TOKENS + len(self.vocabulary.encode(begun))
        reply = dialects.Written(f"reply-{len(self.requests)}", tokens, reason, prompt, spent)
        reply.more = self.more(body)
        if "prompt" not in body and not begun:
            reply.thoughts = [f"{word} " for word in self.thought.split()]
        reply.call = self.call if body.get("tools") else None
        if self.kind == "ollama" and path == "/api/generate" and not body.get("raw"):
            reply.more = {"context": self.vocabulary.encode(begun + reply.text)}
        said = self._said(path, body, reply, whole)
        headers = {"X-Request-Id": reply.name}
        if whole:
            return web.json_response(said, headers=headers)
        headers["Content-Type"] = "application/x-ndjson" if lines else "text/event-stream"
        response = web.StreamResponse(headers=headers)
        await response.prepare(request)
        for event in said:
            data = encoded(path, event)
            await response.write(data[:-4])  # a network may cut anywhere, even in a character
            await response.write(data[-4:])
            self.written += 1
            await asyncio.sleep(self.pause)
        return response

    def _said(self, path, body, reply, whole):
        if path == "/completion" or (self.kind, path) == ("llamacpp", "/completions"):
            return dialects.llamacpp(reply, whole)
        if path.endswith("/completions"):
            counted, last = bool(body.get("stream_options")), self.kind == "koboldcpp"
            return dialects.openai(
                reply, whole, chat="messages" in body, counted=counted, odds_last=last
            )
        if path in ("/api/generate", "/api/chat"):
            return dialects.ollama(reply, whole, chat="messages" in body)
        named = {"/v1/messages": dialects.messages, "/v1/responses": dialects.responses}
        return named.get(path, dialects.koboldcpp)(reply, whole)


def encoded(path, event):
    line = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
    if path in ("/api/generate", "/api/chat"):
        return f"{line}\n".encode()
    name = "message" if path.startswith("/api/") else "type" in event and event["type"]
    return (f"event: {name}\ndata: {line}\n\n" if name else f"data: {line}\n\n").encode()


def _text(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


@contextmanager
def serving(standin):
    """Yield its address on a free loopback port."""
    loop = asyncio.new_event_loop()
    app = web.Application(client_max_size=0)
    app.router.add_route("*", "/{path:.*}", standin.handle)
    runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.05)
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0).start())
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
