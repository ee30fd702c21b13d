"""The extension in the real SillyTavern, before a stand-in server that has a real tokenizer."""

import json
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ltbias_gui.files import Home
from ltbias_gui.library.delivery import linking
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import profiles
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.link import installation
from ltbias_gui.profile import BAN, Entry, Profile
from tests.live import llama_server  # noqa: F401
from tests.sillytavern import sillytavern  # noqa: F401

STHENO, CYDONIA = "L3-8B-Stheno-v3.2", "Cydonia-22B-v1.3"
ENTRIES = (Entry("smirk", -7), Entry("ozone", -2), Entry("barely above a whisper", BAN))
SMIRK = 86124
TOKENIZE = {"koboldcpp": "/api/extra/tokencount", "llamacpp": "/tokenize"}


class Backend(BaseHTTPRequestHandler):
    def do_POST(self):
        server, path = self.server, self.path
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        model = {"id": server.model, "name": server.model}
        status, answer = 200, {"data": [model], "models": [model]}
        if path == TOKENIZE.get(server.kind):
            text = body.get("content") or body.get("prompt") or ""
            answer = {
                "tokens": server.vocabulary.encode(" " * server.vocabulary.dummy_space + text)
            }
        elif path.endswith(("/completion", "/completions", "/generate")):
            server.request = body
            choice = {"text": "Yes.", "message": {"content": "Yes."}}
            answer = {"choices": [choice], "response": "Yes."}
            if path.endswith("/completion"):
                answer = {"content": "Yes."}
        elif not path.endswith(("/models", "/tags")):
            status = 404
        content = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        pass


class Table:
    """SillyTavern, the server behind it, and ltbias with one linked profile."""

    def __init__(self, tavern, server, workspace):
        self.tavern, self.server, self.workspace = tavern, server, workspace
        self.profile = self.add(Profile("Noir <b>", STHENO, entries=ENTRIES))

    def add(self, profile):
        created = profiles.create(self.workspace.library, profile)
        linking.link(self.workspace, self.tavern.folder)
        return created

    def edit(self, **fields):
        edited = replace(self.profile, **fields)
        self.profile = profiles.save(self.workspace.library, self.profile, edited)
        linking.refresh(self.workspace)

    def plan(self, destination, profile=None):
        return self.workspace.plan(replace(profile or self.profile, destination=destination))

    def serve(self, kind, model=STHENO, vocabulary="llama3"):
        self.server.kind, self.server.model = kind, model
        self.server.vocabulary = self.workspace.library.vocabularies.load(vocabulary)
        return f"http://127.0.0.1:{self.server.server_port}"

    def text(self, kind, model=STHENO, vocabulary="llama3", **settings):
        settings = {"logit_bias": [], "banned_tokens": ""} | settings
        self.tavern.connect_text(kind, self.serve(kind, model, vocabulary), model, **settings)
        return self.send()

    def chat(self, model, kind="", vocabulary="llama3", body=""):
        url = f"{self.serve(kind, model, vocabulary)}/v1"
        self.tavern.connect_chat(url, model, custom_include_body=body)
        return self.send()

    def hosted(self, source, model):
        """Answered in the browser, so that SillyTavern's server asks no service."""
        page, seen = self.tavern.page, []

        def answer(route):
            seen.append(route.request.post_data_json)
            route.fulfill(json={"choices": [{"message": {"content": "Yes."}}]})

        self.tavern.connect_chat(f"{self.serve('')}/v1")
        self.tavern.run(
            "Object.assign(context.chatCompletionSettings, argument)",
            {"chat_completion_source": source, f"{source}_model": model},
        )
        with page.route("**/api/backends/chat-completions/*", answer):
            self.tavern.send()
            self.tavern.run("context.chatCompletionSettings.chat_completion_source = 'custom'")
        return seen[-1]

    def send(self):
        self.server.request = None
        assert self.tavern.send() == "Yes."
        return self.server.request

    def panel(self, control, value):
        self.tavern.run("$(argument[0]).prop(argument[1])[0].onchange()", [control, value])

    @property
    def report(self):
        return self.tavern.page.text_content("#ltbias_report")


def ids(request):
    return {int(token): bias for token, bias in dict(request.get("logit_bias") or {}).items()}


@pytest.fixture
def table(sillytavern, tmp_path, warm_cache):  # noqa: F811
    with ThreadingHTTPServer(("127.0.0.1", 0), Backend) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        made = Table(sillytavern, server, Workspace(Library(Home(tmp_path / "home", warm_cache))))
        sillytavern.run("localStorage.removeItem('ltbias-link')")
        yield made
        server.shutdown()


def test_the_request_holds_the_plan_and_follows_an_edit(table):
    plan = table.plan("sillytavern-text/koboldcpp")
    request = table.text("koboldcpp")
    assert (ids(request), request["banned_strings"]) == (plan.biases, list(plan.strings))
    assert ids(request)[SMIRK] == -7
    assert "barely above a whisper" in request["banned_strings"]
    assert "“Noir <b>” added" in table.report
    assert f"␣smirk ({SMIRK}): -7" in table.report

    settings = "return JSON.stringify([context.textCompletionSettings, context.extensionSettings])"
    before = table.tavern.run(settings)
    table.edit(entries=(Entry("glint", -3), Entry("said {{char}} softly", BAN)), persona="Robin")
    request = table.send()
    assert ids(request) == table.plan("sillytavern-text/koboldcpp").biases
    assert SMIRK not in ids(request)
    assert "said seraphina softly" in map(str.lower, request["banned_strings"])
    assert "\nRobin:" in request["stop"]
    assert table.tavern.run(settings) == before


def test_another_model_is_spared_until_it_has_a_profile(table):
    request = table.text("koboldcpp", STHENO, "mistral-v3")  # whatever its name says
    assert ids(request) == {}
    assert request["banned_strings"] == list(table.plan("sillytavern-text/koboldcpp").strings)
    assert "Wrong tokenizer" in table.tavern.page.text_content(".toast-warning")
    other = table.add(Profile("Other", CYDONIA, entries=ENTRIES))
    assert ids(table.text("llamacpp", "model.gguf", "mistral-v3")) == (
        table.plan("sillytavern-text/llamacpp", other).biases
    )


def test_the_users_rows_stay_and_count_towards_the_cap(table):
    rows = [{"id": "own", "text": str([SMIRK, *range(1, 510)]), "value": 2}]
    table.edit(entries=(*ENTRIES, Entry("glint", -2), Entry("gleam", -2)))
    request = table.text("koboldcpp", logit_bias=rows, banned_tokens='[600]\n"mine"')
    assert (len(ids(request)), ids(request)[SMIRK]) == (511, 2), table.report
    assert (request["custom_token_bans"], request["banned_strings"][0]) == ("600", "mine")
    assert "no room" in table.report
    pairs = table.text("llamacpp", logit_bias=rows)["logit_bias"]
    assert len(pairs) == len(dict(pairs))
    assert dict(pairs) == table.plan("sillytavern-text/llamacpp").biases | dict.fromkeys(
        [SMIRK, *range(1, 510)], 2
    )


def test_chat_completion_goes_by_name_where_nothing_tokenizes(table):
    planned = table.plan("sillytavern-chat").biases
    assert ids(table.chat("Meta-Llama-3.1-70B-Instruct")) == planned
    assert ids(table.chat("gpt-4o")) == {}
    assert "Wrong tokenizer" in table.report
    table.panel("#ltbias_profile", {"value": table.profile.key})
    assert ids(table.send()) == {}
    assert ids(table.chat("my-own-merge")) == {}
    assert "Unknown model" in table.report
    table.panel("#ltbias_profile", {"value": table.profile.key})
    assert ids(table.send()) == planned
    table.edit(model="", tokenizer="llama3")
    assert ids(table.chat("")) == {}


def test_chat_completion_asks_a_local_server_and_keeps_extra_fields(table):
    plan = table.plan("sillytavern-text/koboldcpp")
    request = table.chat("anything", "koboldcpp", body="top_a: 0.5\nlogit_bias: {'5': 1}")
    assert (ids(request), request["top_a"]) == (plan.biases | {5: 1}, 0.5)
    assert request["banned_tokens"] == list(plan.strings)


def test_prompt_text_where_no_bias_is_taken(table):
    request = table.chat("claude-sonnet-4-5")
    assert (ids(request), json.dumps(request).count("barely above a whisper")) == ({}, 1)
    assert "barely above a whisper" in table.text("ollama")["prompt"]
    table.panel("#ltbias_prompt", {"checked": False})
    assert "barely above a whisper" not in table.send()["prompt"]


@pytest.mark.parametrize(
    ("source", "model", "takes_bias"),
    [
        ("openrouter", "sao10k/l3.3-euryale-70b", True),
        ("openrouter", "google/gemini-2.5-pro", False),
        ("claude", "claude-sonnet-4-5", False),
        ("deepseek", "deepseek-chat", False),
    ],
)
def test_hosted_sources_get_ids_or_else_prompt_text(table, source, model, takes_bias):
    table.edit(persona="Robin")
    request = table.hosted(source, model)
    planned = table.plan("sillytavern-chat/openrouter").biases
    assert ids(request) == (planned if takes_bias else {})
    assert json.dumps(request).count("barely above a whisper") == (not takes_bias)
    assert request["stop"] == ["\nRobin:"]


def test_a_real_llama_server_obeys_in_text_and_chat_completion(table, llama_server):  # noqa: F811
    table.edit(model="unheard-of", tokenizer="smollm2", entries=(Entry("banana", 100),))
    table.tavern.new_chat()
    table.tavern.connect_text("llamacpp", llama_server, tokens=4, stream=True, logit_bias=[])
    assert "banana" in table.tavern.send().lower()
    table.tavern.connect_chat(f"{llama_server}/v1", "any-name", tokens=4, custom_include_body="")
    assert "banana" in table.tavern.send().lower()


def test_a_characters_own_profile(table):
    table.add(Profile("A", STHENO, entries=(Entry("smirk", -1),), characters=("Nobody",)))
    assert ids(table.text("llamacpp"))[SMIRK] == -7
    table.add(Profile("Z", STHENO, entries=(Entry("smirk", -2),), characters=("Seraphina",)))
    assert ids(table.send())[SMIRK] == -2


def test_nothing_is_added_before_the_relay(table):
    table.workspace.library.settings.set(relays={table.serve("koboldcpp"): True})
    linking.refresh(table.workspace)
    request = table.text("koboldcpp")
    assert (ids(request), request["banned_strings"]) == ({}, [])
    assert "relay" in table.report


def test_switched_off_or_without_its_file_the_message_still_goes(table):
    table.panel("#ltbias_on", {"checked": False})
    assert ids(table.text("llamacpp")) == {}
    table.panel("#ltbias_on", {"checked": True})
    assert ids(table.send())
    file = table.tavern.folder / installation.DATA_FILE
    for content, words in (
        ("{", "damaged"),
        ('{"format": 2}', "newer"),
        ('{"format": 1}', "without"),
    ):
        file.write_text(content)
        assert ids(table.send()) == {}
        assert words in table.report
    linking.unlink(table.workspace.library, table.tavern.folder)
    assert ids(table.send()) == {}
    assert table.tavern.run("return localStorage.getItem('ltbias-link')") is None
    assert list(table.tavern.folder.rglob("*ltbias*")) == []
