import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.vocab import FAMILIES, hub
from tests.vocab import builders

FILES = {
    "toy/json": ("tokenizer.json", builders.tokenizer_json()),
    "toy/tekken": ("tekken.json", builders.tekken()),
    "toy/page": ("tokenizer.json", b"<html>Sign in to this network</html>"),
    "toy/weights": ("model.gguf", b"GGUF"),
    FAMILIES["gemma3"].repo: ("tokenizer.json", builders.tokenizer_json()),
    FAMILIES["glm4"].repo: ("tokenizer.json", builders.tokenizer_json()),
}
ERRORS = {"toy/gated": (401, "GatedRepo"), "toy/blocked": (403, "")}


class StandIn(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.seen.append((self.path, self.headers["User-Agent"]))
        repo, _, wanted = self.path[1:].partition("/resolve/main/")
        name, content = FILES.get(repo, ("", b""))
        status, code = ERRORS.get(repo) or (404, "EntryNotFound" if name else "RepoNotFound")
        if name and name == wanted:
            status, code = 200, ""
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
def stand_in(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.seen = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        # Patched after the import, which would keep this address for the whole run.
        from huggingface_hub import constants

        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


@pytest.mark.parametrize("repo", ["toy/json", " https://huggingface.co/toy/json/tree/main "])
def test_only_the_tokenizer_is_fetched(vocabularies, stand_in, capfd, repo):
    shares = []
    identity = vocabularies.download(repo, lambda done, step: shares.append(done))
    assert identity.name == "toy/json"
    assert vocabularies.load(identity.vocabulary).encode(" smirk") == builders.SMIRK
    assert 1 in shares
    assert {path for path, _ in stand_in.seen} == {"/toy/json/resolve/main/tokenizer.json"}
    assert all(agent.count(";") == 2 for _, agent in stand_in.seen)  # versions, no telemetry
    assert capfd.readouterr() == ("", "")


def test_other_tokenizer_files_are_tried(vocabularies, stand_in):
    assert len(vocabularies.load(vocabularies.download("toy/tekken").vocabulary)) == 269


def test_a_family_without_a_fingerprint_is_unverified(vocabularies, stand_in):
    identity = vocabularies.download("glm4")
    assert (identity.vocabulary, identity.verified) == ("glm4", False)
    assert vocabularies.available("glm4")


@pytest.mark.parametrize(
    ("repo", "words"),
    [
        ("toy/gated", "is gated"),
        ("toy/missing", "no public repository"),
        ("toy/blocked", "HTTP 403"),
        ("toy/weights", "no tokenizer file"),
        ("toy/page", "tokenizer.json from toy/page is not a tokenizer"),
        ("gemma3", "is not the Gemma"),
        ("../x", "owner/model"),
        ("llama3", "already comes with"),
    ],
)
def test_refusals(vocabularies, stand_in, repo, words):
    with pytest.raises(LtbiasError, match=words):
        vocabularies.download(repo)
    assert vocabularies.storage.added() == []


def test_an_oversized_file_is_not_downloaded(vocabularies, stand_in, monkeypatch):
    monkeypatch.setattr(hub, "MAX_FILE", 100)
    with pytest.raises(LtbiasError, match="larger than any"):
        vocabularies.download("toy/json")


def test_offline(vocabularies, stand_in):
    stand_in.shutdown()
    stand_in.server_close()
    with pytest.raises(LtbiasError, match="internet connection"):
        vocabularies.download("toy/json")


@pytest.mark.skipif(os.environ.get("LTBIAS_TEST_HUB") != "1", reason="set LTBIAS_TEST_HUB=1")
def test_a_real_download(vocabularies):
    identity = vocabularies.download("HuggingFaceTB/SmolLM2-135M-Instruct")
    assert (identity.family, identity.vocabulary, identity.verified) == ("smollm2", "smollm2", True)
