"""A stand-in for model servers: their routes and formats, around a model that knows a few texts.

It shares no code with the relay. Its model goes on with the first of its texts that fits what has
been written and whose next token isn't banned.
"""

import asyncio
import json
import threading
from contextlib import contextmanager

from aiohttp import web

OWNERS = {"llamacpp": "llamacpp", "koboldcpp": "koboldcpp", "vllm": "vllm"}
CUE = "\n"
"""In a plain prompt, the reply begins after this."""
PROMPT_TOKENS = 7


class StandIn:
    def __init__(self, vocabulary, kind="llamacpp", texts=("Hello there.",)):
        self.vocabulary, self.kind, self.texts = vocabulary, kind, list(texts)
        self.model = "some-model"
        self.continues = kind != "ollama"
        self.renders = kind == "ollama"
        self.trims = False
        """Its template takes the white space off a message's end."""
        self.obeys_bias = kind != "ollama"
        self.gives_alternatives = True
        self.wanders = False
        """Each request prefers the next of the texts, as sampling might."""
        self.thought = ""
        self.call = None
        self.pause = 0.0
        self.intercept = lambda request, body: None
        """May give a response in place of the usual one."""
        self.requests = []
        """Path, headers and body of each request for text, probes aside."""
        self.written = 0
        self.writing = 0

    @property
    def bodies(self):
        return [body for _, _, body in self.requests]

    async def handle(self, request):
        data = await request.read()
        body = json.loads(data) if data.startswith(b"{") else {}
        if (response := self.intercept(request, body)) is not None:
            return response
        path, ollama = request.path, self.kind == "ollama"
        if path == "/v1/models":
            row = {"id": self.model, "owned_by": OWNERS.get(self.kind, "someone")}
            return web.json_response({"data": [row]})
        if path == "/api/version" and ollama:
            return web.json_response({"version": "0.24.0"})
        if path in ("/tokenize", "/api/extra/tokencount") and self.kind in OWNERS:
            ids = self.vocabulary.encode(body.get("content") or body["prompt"])
            return web.json_response({"tokens": ids, "ids": ids})
        if body.get("_debug_render_only") and self.renders:
            asked = body["prompt"] if "prompt" in body else body["messages"][0]["content"]
            return web.json_response({"_debug_info": {"rendered_template": asked.strip() + CUE}})
        if path.endswith(("/completions", "/completion", "/api/generate", "/api/chat")):
            self.writing += 1
            try:
                return await self._write(request, body)
            finally:
                self.writing -= 1
        return web.json_response({"error": "no such route"}, status=404)

    def _begun(self, body):
        if "prompt" in body:
            raw = self.kind != "ollama" or body.get("raw")
            return body["prompt"].partition(CUE)[2] if raw else ""
        last = body["messages"][-1]
        asked = body.get("continue_final_message") or self.kind != "vllm"
        begun = last["content"] if last["role"] == "assistant" and self.continues and asked else ""
        return begun.rstrip() if self.trims else begun

    def _choices(self, texts, written):
        """The next tokens in the order of preference, each as its text and ids."""
        found = {}
        for text in texts:
            if text == written:
                found.setdefault("", [])
            elif text.startswith(written):
                ids = self.vocabulary.encode(text[len(written) :])
                size = next(
                    n for n in range(1, 5) if "\ufffd" not in self.vocabulary.decode(ids[:n])
                )
                found.setdefault(self.vocabulary.decode(ids[:size]), ids[:size])
        return found

    def _steps(self, body, texts):
        """Each token's text, its alternatives and the tokens so far; last, why it ended."""
        samplers = body.get("options", body)
        names = ("n_predict", "max_tokens", "num_predict")
        limit = next((samplers[name] for name in names if name in samplers), 10_000)
        given = dict(body.get("logit_bias") or {}) if self.obeys_bias else {}
        banned = {int(token) for token, bias in given.items() if bias is False or bias <= -100}
        begun, new, count = self._begun(body), "", 0
        while count < limit:
            choices = self._choices(texts, begun + new)
            text = next((t for t, ids in choices.items() if not banned & set(ids[:1])), "")
            count += len(choices.get(text, ()))
            if count > limit:
                break
            if not text or any(stop in new + text for stop in samplers.get("stop") or ()):
                yield None, "stop", count
                return
            new += text
            yield text, list(choices), count
        yield None, "length", limit

    async def _write(self, request, body):
        probing = "quick brown" in json.dumps(body)
        turn = len(self.requests) % len(self.texts) if self.wanders else 0
        texts = self.texts[turn:] + self.texts[:turn]
        if probing:
            texts = ["The quick brown fox jumps over the lazy dog."]
        else:
            self.requests.append((request.path, request.headers.copy(), body))
        path, begun = request.path, self._begun(body)
        lines = path.startswith("/api/")
        kind = "application/x-ndjson" if lines else "text/event-stream"
        response = web.StreamResponse(headers={"Content-Type": kind})
        await response.prepare(request)
        name = f"reply-{len(self.requests)}"

        async def send(frame):
            line = json.dumps(frame, ensure_ascii=False)
            data = (f"{line}\n" if lines else f"data: {line}\n\n").encode()
            await response.write(data[:-4])  # a network may cut anywhere, even in a character
            await response.write(data[-4:])

        async def send_delta(delta, **more):
            await send({"id": name, "choices": [{"index": 0, "delta": delta, **more}]})

        if path.endswith("/chat/completions"):
            await send_delta({"role": "assistant"})
            for word in self.thought.split() if not begun and not probing else ():
                await send_delta({"reasoning_content": f"{word} "})
        prompt = PROMPT_TOKENS + len(self.vocabulary.encode(begun))
        for text, more, count in self._steps(body, texts):
            if text is None:
                if self.call and not probing:
                    function = {"name": "note", "arguments": self.call[:5]}
                    await send_delta(
                        {"tool_calls": [{"index": 0, "id": "c", "function": function}]}
                    )
                    rest = {"index": 0, "function": {"arguments": self.call[5:]}}
                    await send_delta({"tool_calls": [rest]})
                reason = "tool_calls" if self.call else more
                for frame in _closing(path, body, name, reason, prompt, count):
                    await send(frame)
            else:
                wanted = self.gives_alternatives and (body.get("logprobs") or body.get("n_probs"))
                await send(_frame(path, name, text, more if wanted else None))
                self.written += not probing
                await asyncio.sleep(0 if probing else self.pause)
        if "/completions" in path:
            await response.write(b"data: [DONE]\n\n")
        return response


def _frame(path, name, text, others):
    top = [{"token": token, "logprob": -1.0 - 4 * rank} for rank, token in enumerate(others or ())]
    odds = [{"token": text, "logprob": -1.0, "top_logprobs": top}] if others else None
    if path == "/completion":
        return {"content": text, "stop": False, "completion_probabilities": odds}
    if path.startswith("/api/"):
        said = {"message": {"role": "assistant", "content": text}}
        return (said if "chat" in path else {"response": text}) | {"done": False, "logprobs": odds}
    said = {"delta": {"content": text}} if "chat" in path else {"text": text}
    return {"id": name, "choices": [{"index": 0, "logprobs": odds and {"content": odds}} | said]}


def _closing(path, body, name, reason, prompt, count):
    if path == "/completion":
        kind = {"length": "limit", "stop": "eos"}[reason]
        counts = {"tokens_evaluated": prompt, "tokens_predicted": count}
        return [{"content": "", "stop": True, "stop_type": kind} | counts]
    last = _frame(path, name, "", None)
    if path.startswith("/api/"):
        counts = {"prompt_eval_count": prompt, "eval_count": count}
        return [last | {"done": True, "done_reason": reason} | counts]
    last["choices"][0]["finish_reason"] = reason
    usage = {"prompt_tokens": prompt, "completion_tokens": count, "total_tokens": prompt + count}
    counted = {"id": name, "choices": [], "usage": usage}
    return [last, counted] if body.get("stream_options") else [last]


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
