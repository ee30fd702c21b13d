"""A stand-in for Hugging Face and OpenRouter, written from their clients' source."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from huggingface_hub import constants

from ltbias_gui.vocab import FAMILIES
from tests.vocab import builders

TOKENIZER = ("tokenizer.json", builders.tokenizer_json())
WEIGHTS = ("model.gguf", b"GGUF")
FILES = {
    "toy/json": TOKENIZER,
    "toy/tekken": ("tekken.json", builders.tekken()),
    "toy/page": ("tokenizer.json", b"<html>Sign in to this network</html>"),
    "toy/weights": WEIGHTS,
    "Toy/Odd-9B-GGUF": WEIGHTS,
    "Toy/Odd-LoRA": WEIGHTS,
    "Toy/Plain-GGUF": WEIGHTS,
    "Toy/Loop-GGUF": WEIGHTS,
    "moonshotai/Kimi-K2-Instruct": ("tiktoken.model", builders.tiktoken()),
    "zai-org/GLM-5": TOKENIZER,
    FAMILIES["gemma3"].repo: TOKENIZER,
    FAMILIES["glm4"].repo: TOKENIZER,
    FAMILIES["qwen35"].repo: TOKENIZER,
}
ERRORS = {
    "toy/gated": (401, "GatedRepo"),
    "meta-llama/Llama-3.1-8B": (401, "GatedRepo"),
    "toy/blocked": (403, ""),
}
BASES = {
    "Toy/Odd-9B-GGUF": "Toy/Odd-LoRA",
    "Toy/Odd-LoRA": ["toy/json", "toy/tekken"],
    "Toy/Plain-GGUF": "meta-llama/Llama-3.1-8B",
    "Toy/Loop-GGUF": "Toy/Loop-GGUF",
}
PROVIDERS = {
    "maker/open": {"Alpha": ["logit_bias"], "Beta": ["seed"], "Gamma": ["seed", "logit_bias"]},
    "google/gemma-4-31b-it": {"Beta": ["logit_bias"]},
    "maker/unbiased": {"Beta": ["seed"]},
}


def answer(path):
    if path == "/api/v1/models":
        return {"data": [{"id": slug, "hugging_face_id": "toy/json"} for slug in PROVIDERS]}
    if hosts := PROVIDERS.get(path.removeprefix("/api/v1/models/").removesuffix("/endpoints")):
        rows = [{"provider_name": n, "supported_parameters": p} for n, p in hosts.items()]
        return {"data": {"endpoints": rows}}
    if path == "/api/models":
        return [{"id": repo} for repo in BASES]
    if (repo := path.removeprefix("/api/models/")) in BASES:
        return {"id": repo, "cardData": {"base_model": BASES[repo]}}
    return None


class StandIn(BaseHTTPRequestHandler):
    def do_HEAD(self):
        path = urlsplit(self.path).path
        self.server.seen.append((path, self.headers["User-Agent"]))
        repo, _, wanted = path[1:].partition("/resolve/main/")
        name, content = self.server.files.get(repo, ("", b""))
        status, code = ERRORS.get(repo) or (404, "EntryNotFound" if name else "RepoNotFound")
        if name and name == wanted:
            status, code = 200, ""
        if (data := answer(path)) is not None:
            status, code, content = 200, "", json.dumps(data).encode()
        for start, failure in self.server.failing.items():
            if path.startswith(start):
                status, code = failure, ""
        self.send_response(status)
        self.send_header("X-Error-Code", code)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", f'"{"b" * 40}"')
        self.send_header("Content-Length", str(len(content) if status == 200 else 0))
        self.end_headers()
        if self.command == "GET" and status == 200:
            self.wfile.write(content)

    do_GET = do_HEAD

    def log_message(self, *_):
        pass


@pytest.fixture
def online(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.seen, server.files, server.failing = [], dict(FILES), {}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        monkeypatch.setenv("HF_ENDPOINT", address)
        monkeypatch.setenv("LTBIAS_OPENROUTER", address)
        yield server
        server.shutdown()
