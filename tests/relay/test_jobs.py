"""The relay that serves the link: its proof, its jobs, and who pays."""

import base64
import hashlib
import hmac
import json
import socket
import subprocess
import sys
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from aiohttp import web

from ltbias_gui.library.delivery import linking, relay_service, relaying
from ltbias_gui.library.profiles import profiles
from ltbias_gui.mining.packs import pack_entries
from ltbias_gui.profile import BAN, Entry, Profile
from ltbias_gui.relay.events import Listening, Replied, Serving
from ltbias_gui.relay.options import Options
from ltbias_gui.servers import cost
from tests.relay.conftest import CLICHE, PLAIN, QUESTION, SHIVER, banned, wait_until
from tests.relay.frontend import CHAT, LLAMA, ask, opened, request_for
from tests.relay.standin import CUE, StandIn, serving


class Linked:
    """A running relay, and a SillyTavern that has saved some addresses."""

    def __init__(self, library, vocabulary, stack):
        self.library, self.saved, self.events = library, [], []
        self._vocabulary, self._stack = vocabulary, stack
        self.mine = self.profile("Mine", SHIVER)

    def start(self, options=None, read=None):
        running = relay_service.running(
            self.library, options or Options(port=0), self.events.append, read
        )
        self.url, _ = self._stack.enter_context(running)
        return self

    def profile(self, name, *entries, **more):
        return profiles.create(self.library, Profile(name, entries=banned(*entries), **more)).key

    def server(self, kind="llamacpp", texts=(CLICHE, PLAIN), path=""):
        server = StandIn(self._vocabulary, kind, texts)
        server.url = self._stack.enter_context(serving(server)) + path
        self.saved.append(server.url)
        return server

    def signed(self, *lines):
        secret = relaying.contact(self.library).secret.encode()
        return hmac.new(secret, "\n".join(lines).encode(), hashlib.sha256).hexdigest()

    def ticket(self, address, **job):
        job = {"server": self.signed("server", address)[:16], "profile": self.mine} | job
        return base64.urlsafe_b64encode(json.dumps(job).encode()).decode().rstrip("=")

    def hello(self, address, **job):
        ticket = self.ticket(address, **job)
        with opened(self.url, f"/ltbias/hello/{ticket}/v1/models") as response:
            [row] = json.load(response)["data"]
        assert row["proof"] == self.signed(
            "hello", str(urlsplit(self.url).port), ticket, row["use"]
        )
        return row["use"]

    def send(self, address, route=CHAT, more=None, headers=None, **job):
        body = request_for(route, QUESTION + (CUE if route == LLAMA else "")) | (more or {})
        return ask(self.url, f"/ltbias/job/{self.ticket(address, **job)}{route}", body, headers)

    def last(self, kind):
        wait_until(lambda: any(isinstance(event, kind) for event in self.events))
        return [event for event in self.events if isinstance(event, kind)][-1]


@pytest.fixture
def unstarted(library, vocabulary, stack, monkeypatch):
    linked = Linked(library, vocabulary, stack)
    monkeypatch.setattr(linking, "saved_addresses", lambda library: linked.saved)
    return linked


@pytest.fixture
def linked(unstarted):
    return unstarted.start()


def test_each_request_brings_its_server_and_profile(linked):
    first, second = linked.server(), linked.server("ollama", ["A tapestry.", "A rug."])
    other = linked.profile("Other", "tapestry")
    assert linked.hello(first.url) == linked.hello(second.url) == "relay"
    assert linked.send(first.url, message="m-1").text == PLAIN
    replied = linked.last(Replied)
    assert (replied.server, replied.profile, replied.message) == (first.url, linked.mine, "m-1")
    assert (replied.stopped, replied.let_through, replied.error) == (1, 0, "")
    assert linked.send(second.url, profile=other).text == "A rug."
    assert linked.send(first.url, profile=other).text == CLICHE
    assert linked.send(first.url, profile="").text == CLICHE


def test_the_prefix_stands_for_the_saved_address_with_its_path(linked):
    server = linked.server(path="/v1")
    assert linked.send(server.url, "/chat/completions", chat=True).text == PLAIN
    assert linked.send(server.url, LLAMA).text == PLAIN
    assert {path for path, _, _ in server.requests} == {CHAT, LLAMA}


def test_only_saved_addresses_and_stored_profiles_are_served(linked):
    server = linked.server()
    linked.saved.clear()
    assert linked.hello(server.url) == "direct" and linked.send(server.url).status == 403
    assert linked.send("", server=server.url).status == 403
    assert ask(linked.url, f"/ltbias/job/%%%{CHAT}", {}).status == 403
    assert ask(linked.url, CHAT, request_for(CHAT, QUESTION)).status == 403
    assert not server.requests
    linked.saved.append(server.url)
    assert linked.hello(server.url) == "relay"
    assert linked.hello(server.url, profile="../settings") == "direct"


def test_a_server_that_does_not_continue_is_left_to_the_extension_from_then_on(linked):
    server = linked.server()
    server.continues = False
    assert linked.send(server.url, chat=True).text == CLICHE
    assert (linked.hello(server.url, chat=True), linked.hello(server.url)) == ("direct", "relay")


def test_the_cast_can_always_be_named(linked, vocabulary):
    server = linked.server("koboldcpp", ["Then Sarah met Lyra.", "Then she met him."])
    listed = linked.profile("Names", "Sarah", "Lyra")
    assert linked.send(server.url, profile=listed).text == server.texts[1]
    assert str(vocabulary.encode(" Sarah")[0]) in server.bodies[-1]["logit_bias"]
    cast = {"char": "Sarah Voss", "user": "Tom", "cast": ["Lyra"]}
    assert linked.send(server.url, profile=listed, **cast).text == server.texts[0]
    assert not any(
        n in str(server.bodies[-1].get("banned_tokens")).lower() for n in ("sarah", "lyra")
    )


def test_macros_stand_for_the_cast_and_the_persona_pack_still_counts(linked):
    server = linked.server(texts=["Mara smirks.", "She nods to Tom.", "She nods to Mara."])
    entries = (
        Entry("{{char}} smirks", BAN),
        *(replace(e, bias=BAN) for e in pack_entries("dont-speak-for-me", "Tom")),
    )
    listed = linked.profile("Macros", *entries, persona="Tom")
    assert linked.send(server.url, profile=listed, char="Mara", user="Tom").text == server.texts[2]


@pytest.mark.parametrize(
    ("kind", "model", "headers"),
    [
        ("generic", "anthropic/claude-sonnet-4.5", {}),
        ("generic", "some-model", {"Authorization": "Bearer sk-1"}),
        ("generic", "some-model", {"X-Api-Key": "sk-1"}),
        ("ollama", "gpt-oss:120b-cloud", {}),
        ("ollama", "renamed", {}),
    ],
)
def test_a_paid_service_behind_a_local_address_needs_consent(linked, kind, model, headers):
    server = linked.server(kind)
    tags = {"models": [{"name": "renamed:latest", "remote_host": "https://cloud.example"}]}
    server.intercept = lambda request, _: (
        web.json_response(tags) if "tags" in request.path else None
    )
    server.wanders = True

    def send():
        return linked.send(server.url, more={"model": model}, headers=headers, model=model).text

    assert send() == CLICHE and len(server.requests) == 1
    assert linked.hello(server.url, model=model) == "direct"
    assert "may cost money" in linked.last(Serving).paid
    relaying.consent(linked.library, server.url, 2)
    assert linked.hello(server.url, model=model) == "relay"
    server.texts, server.wanders = [CLICHE], False
    assert send() == CLICHE
    own = [body for body in server.bodies if QUESTION in json.dumps(body) and "_debug" not in body]
    assert len(own) == 1 + 1 + 2


def test_a_hosted_name_is_declined_at_once_unless_the_server_runs_its_own(linked):
    gateway, local = linked.server("generic"), linked.server()
    assert linked.hello(gateway.url, model="gpt-4o") == "direct"
    assert linked.hello(local.url, model="gpt-4o") == "relay"
    keyed = linked.send(local.url, more={"model": "gpt-4o"}, headers={"Authorization": "Bearer k"})
    assert keyed.text == PLAIN
    assert linked.send(gateway.url, headers={"Authorization": "Bearer "}).text == PLAIN


def test_which_names_are_hosted():
    hosted = "gpt-5.1 o3-mini claude-opus-4-6 models/gemini-3-pro deepseek-chat x-ai/grok-4"
    hosted += " openrouter/meta-llama/llama-3.3-70b z-ai/glm-5 mistral-large-latest kimi-k2"
    own = "gpt-oss-20b Qwen3-14B-Claude-Opus-Distill Cydonia-24B-v4.1 llama3.1:latest olmo-2"
    own += " DeepSeek-V4-Flash-Q4_K_M.gguf gemma-3-27b-it deepseek-r1:8b orca-mini"
    assert all(map(cost.is_hosted, hosted.split())) and not any(map(cost.is_hosted, own.split()))


def test_the_link_learns_the_port_also_if_the_usual_one_is_taken(unstarted, stack):
    library = unstarted.library
    taken = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
    relaying.set_by_hand(library, relaying.ByHand(unstarted.server().url, unstarted.mine, taken))
    with relay_service.running(library, Options(), unstarted.events.append) as (url, _):
        assert relaying.contact(library).port == urlsplit(url).port != taken
        assert f"port {taken}" in unstarted.last(Listening).problem
        with relay_service.running(library, Options(), print) as (second, _):
            assert relaying.contact(library).port == urlsplit(second).port
        assert relaying.contact(library).port == urlsplit(url).port
    assert not relaying.contact(library).port


def test_an_address_pasted_under_the_last_release_keeps_working(unstarted):
    server = unstarted.server(texts=[CLICHE, PLAIN, "It sent a chill."])
    other = unstarted.profile("Other", SHIVER, "cold draught")
    released = {"relay_on": True, "relay_server": server.url, "profile": unstarted.mine}
    unstarted.library.settings.set(**released)
    linked = unstarted.start()
    linked.saved[:] = [linked.url]
    linked.library.settings.set(profile=other)  # looking at another profile changes nothing
    assert ask(linked.url, CHAT, request_for(CHAT, QUESTION)).text == PLAIN
    assert linked.hello(linked.url) == "relay"
    assert linked.send(linked.url, profile=other).text == "It sent a chill."
    relaying.set_by_hand(linked.library, relaying.ByHand())
    assert ask(linked.url, CHAT, request_for(CHAT, QUESTION)).text == CLICHE


def test_a_relay_with_its_own_list_is_left_to_it(unstarted):
    server = unstarted.server()
    linked = unstarted.start(Options(server.url, 0), lambda: Profile("Own", entries=banned(SHIVER)))
    linked.saved.append(linked.url)
    assert (linked.hello(linked.url), linked.hello(server.url)) == ("leave", "direct")
    assert not relaying.contact(linked.library).port


def test_a_page_that_is_a_file_gets_in_by_its_own_address_alone(linked):
    relaying.set_by_hand(linked.library, relaying.ByHand(linked.server().url, linked.mine))
    prefix = urlsplit(relaying.address_for_files(linked.library, linked.url)).path
    body, from_file = request_for(LLAMA, QUESTION + CUE), {"Origin": "null"}
    with opened(linked.url, prefix + LLAMA, None, from_file, "OPTIONS") as response:
        assert response.headers["Access-Control-Allow-Origin"] == "null"
    assert ask(linked.url, prefix + LLAMA, body, from_file).text == PLAIN
    for path in LLAMA, prefix[:-1] + LLAMA:
        assert "address for files" in ask(linked.url, path, body, from_file).error["message"]


def test_the_windows_process_serves_until_its_input_closes(unstarted):
    server = unstarted.server()
    relaying.set_by_hand(unstarted.library, relaying.ByHand(server.url, unstarted.mine, 0))
    command = [sys.executable, "-m", "ltbias_gui", "relay", "--for-window"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        url = json.loads(process.stdout.readline())["address"]
        assert ask(url, CHAT, request_for(CHAT, QUESTION)).text == PLAIN
        process.stdin.close()
        caught = next(e for e in map(json.loads, process.stdout) if e["event"] == "caught")
    assert (caught["written"], caught["instead"]) == (SHIVER, "cold draught through the hall")
    assert process.returncode == 0
