"""The real SillyTavern, linked, before a stand-in server that has a real tokenizer."""

import json
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ltbias_gui.files import Home
from ltbias_gui.library.delivery import link_inbox, linking
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import profiles
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.profile import BAN, Entry, Profile
from tests.sillytavern import wait_for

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
        server.headers.append(str(self.headers))
        if path == TOKENIZE.get(server.kind):
            text = body.get("content") or body.get("prompt") or ""
            answer = {
                "tokens": server.vocabulary.encode(" " * server.vocabulary.dummy_space + text)
            }
        elif path.endswith(("/completion", "/completions", "/generate")):
            server.requests.append(body)
            choice = {"text": server.reply, "message": {"content": server.reply}}
            answer = {"choices": [choice], "response": server.reply}
            if path.endswith("/completion"):
                answer = {"content": server.reply}
            if server.reply is None:
                status, answer = 500, {"error": {"message": "Out of memory."}}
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
        self.library = workspace.library
        server.reply, server.requests, server.headers = "Yes.", [], []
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
        self.server.requests.clear()
        assert self.tavern.send() == self.server.reply
        (request,) = self.server.requests
        return request

    def last_reply(self, count):
        """As the window is told of it, once it has been told of so many."""
        return wait_for(lambda: link_inbox.replies(self.library)[count - 1 :])[-1]

    def panel(self, control, value):
        self.tavern.run("$(argument[0]).prop(argument[1])[0].onchange()", [control, value])

    @property
    def report(self):
        return self.tavern.page.text_content("#ltbias_report")


def ids(request):
    return {int(token): bias for token, bias in dict(request.get("logit_bias") or {}).items()}


@pytest.fixture
def table(sillytavern, tmp_path, warm_cache):
    with ThreadingHTTPServer(("127.0.0.1", 0), Backend) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        made = Table(sillytavern, server, Workspace(Library(Home(tmp_path / "home", warm_cache))))
        sillytavern.run("localStorage.removeItem('ltbias-link')")
        yield made
        if linking.links(made.library):
            linking.unlink(made.library, sillytavern.folder)
        server.shutdown()
