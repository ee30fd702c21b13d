"""The whole way: the window or `ltbias relay`, the real SillyTavern and a real llama-server."""

import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PySide6.QtWidgets import QFileDialog

from ltbias_gui.library.delivery import link_inbox, linking
from ltbias_gui.library.profiles import profiles
from ltbias_gui.profile import BAN, FORCE, Entry, Profile
from tests.gui.conftest import PATIENCE_MS, user  # noqa: F401
from tests.link.conftest import linked_data
from tests.live import free_port, llama_server  # noqa: F401
from tests.sillytavern import sillytavern, wait_for  # noqa: F401

# ruff: noqa: F811

CLICHE = "a shiver ran down her spine"
ECHO = f"The door shut, and {CLICHE}. " * 4
"""A small model that is told this so often says it again."""
APIS = ("text", "chat")
ADDRESSES = (
    "[context.textCompletionSettings.server_urls, context.chatCompletionSettings.custom_url]"
)


def connect(tavern, api, url, tokens=16):
    if api == "text":
        greedy = {"temp": 0, "top_k": 1, "rep_pen": 1, "dry_multiplier": 0}
        tavern.connect_text("llamacpp", url, stream=True, tokens=tokens, **greedy)
    else:
        tavern.connect_chat(f"{url}/v1", "smollm2-135m", stream=True, tokens=tokens, temp_openai=0)
    tavern.run("context.powerUserSettings.auto_connect = true; await script.saveSettings()")


def last_reply(library, act):
    """Do something that asks for a reply, and return what the page then tells of it."""
    known = link_inbox.replies(library)
    act()
    return wait_for(lambda: [r for r in link_inbox.replies(library) if r not in known])[-1]


@pytest.fixture
def tavern(sillytavern, workspace):
    yield sillytavern
    linking.unlink(workspace.library, sillytavern.folder)


@pytest.mark.parametrize("api", APIS)
def test_from_first_start_to_a_clean_reply_and_a_ban_from_the_chat(
    user, tavern, llama_server, api, monkeypatch
):
    page, name, actions = tavern.page, f"Mira of {api}", []
    tavern.reload()
    tavern.add_character(name, ECHO)
    connect(tavern, api, llama_server)
    assert CLICHE in tavern.send(ECHO).lower()
    addresses = tavern.run(f"await script.saveChatConditional(); return {ADDRESSES}")

    def act(what, action, *arguments):
        actions.append(what)
        return action(*arguments)

    def until(look):
        """The window lives on meanwhile."""
        user.qtbot.waitUntil(lambda: bool(look()), timeout=PATIENCE_MS)

    def swipe():
        count = len(link_inbox.replies(library))
        page.click(".last_mes .swipe_right")
        until(lambda: link_inbox.replies(library)[count:])
        return tavern.run("return context.chat.at(-1).mes"), link_inbox.replies(library)[-1]

    folder = str(tavern.folder.parent)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: act("folder", str, folder))
    window = act("start ltbias", user.open)
    library = user.session.library
    act("link", user.click, "Link to SillyTavern")
    act("create", user.click, "Create my profile")
    until(lambda: (link := linked_data(tavern.folder))["profiles"] and link["relay"]["port"])
    act("reload", page.reload)
    act("open the chat", page.click, f".recentChat[data-avatar='{name}.png']")
    page.wait_for_function("SillyTavern.getContext().onlineStatus !== 'no_connection'")
    text, reply = act("swipe", swipe)

    assert len(actions) == 7
    assert len(text.split()) > 5 and not re.search(r"shivers? \w+ down", text, re.IGNORECASE)
    assert (reply.delivery, reply.outcome, reply.through) == ("relay", "answered", ())
    assert tavern.run(f"return {ADDRESSES}") == addresses
    assert "/ltbias/" not in (tavern.folder / "settings.json").read_text("utf-8")
    until(lambda: re.search(r"\b[1-9]\d* \w* ?stopped", window.header.banner.text()))

    words = re.search(r"[a-z]{4,} [a-z]{3,}", text)[0]
    tavern.select(words)
    page.click("#ltbias_ban")
    text, reply = swipe()
    assert words not in text and reply.through == ()
    assert f"Banned “{words}”" in page.text_content(".toast-success")
    assert words in user.texts()
    user.command("undo")
    assert words not in user.texts()
    assert words in swipe()[0]


@contextmanager
def relay(library, folder):
    """`ltbias relay`, once the link's file leads to it. It ends as in a crash."""
    library.settings.set(relay_port=free_port())
    command = [sys.executable, "-m", "ltbias_gui", "relay"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            port = int(re.search(r"127.0.0.1:(\d+)", process.stdout.readline())[1])
            wait_for(lambda: linked_data(folder)["relay"]["port"] == port)
            yield port
        finally:
            process.kill()


@pytest.fixture(params=APIS)
def played(request, tavern, workspace, llama_server):
    """Makes profiles for a linked SillyTavern, whose model writes a few tokens for each reply."""
    linking.link(workspace, tavern.folder)
    if not tavern.run("return Boolean(globalThis.ltbiasBeforePrompt)"):
        tavern.reload()
    connect(tavern, request.param, llama_server, tokens=8)

    def create(name, *entries, **fields):
        profile = Profile(name, tokenizer="smollm2", entries=entries, **fields)
        profiles.create(workspace.library, profile)
        linking.refresh(workspace)

    create.api = request.param
    return create


def test_each_character_has_its_profile_and_a_summary_has_none(played, tavern, workspace):
    ann, bo = f"Ann of {played.api}", f"Bo of {played.api}"
    played("Ann's", Entry("banana", FORCE), characters=(ann,))
    played("Bo's", Entry("apple", FORCE), characters=(bo,))
    played("Everyone's", Entry("lemon", FORCE))

    def fruit(text):
        return set(re.findall("banana|apple|lemon", text.lower()))

    with relay(workspace.library, tavern.folder):
        for name, written in ((ann, "banana"), (bo, "apple")):
            tavern.add_character(name)
            assert fruit(tavern.send()) == {written}
        tavern.new_chat()
        summary = tavern.run("return context.generateQuietPrompt({ quietPrompt: 'In short, the' })")
        assert summary and not fruit(summary)
        tavern.add_group(ann, bo)
        tavern.send()
        replies = wait_for(lambda: link_inbox.replies(workspace.library)[3:])
        said = tavern.run("return context.chat.slice(-2).map(({ name, mes }) => [name, mes])")
        assert [(name, fruit(text)) for name, text in said] == [(ann, {"banana"}), (bo, {"apple"})]
        assert [(each.delivery, each.profile_name) for each in replies] == [("relay", "Bo's")]


class Impostor(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"data": [{"id": "ltbias", "use": "relay", "proof": "0"}]}')

    do_POST = do_GET

    def log_message(self, *_):
        pass


def test_a_new_card_is_named_with_the_relay_and_after_it_is_gone(played, tavern, workspace):
    library, name = workspace.library, {"text": "Elara", "chat": "Lyra"}[played.api]
    echo = f"It was {name} with the tapestry. " * 4
    played("Names", Entry(name, BAN), Entry("tapestry", BAN))

    def written():
        tavern.new_chat()
        reply = last_reply(library, lambda: tavern.send(echo))
        text = tavern.run("return context.chat.at(-1).mes")
        assert (reply.outcome, reply.through, "tapestry" in text) == ("answered", (), False)
        return reply, name in text

    with relay(library, tavern.folder) as port:
        tavern.add_character(f"Cy of {played.api}", echo)
        reply, is_named = written()
        assert (reply.delivery, is_named) == ("relay", False)
        tavern.add_character(name, echo)
        reply, is_named = written()
        assert (reply.delivery, is_named) == ("relay", True)

    reply, is_named = written()
    assert (reply.delivery, is_named, "not running" in reply.bypass) == ("plan", True, True)

    with ThreadingHTTPServer(("127.0.0.1", port), Impostor) as other:
        other.asked = []
        threading.Thread(target=other.serve_forever, args=(0.01,), daemon=True).start()
        reply, _ = written()
        other.shutdown()
    assert (reply.delivery, "Another program" in reply.bypass) == ("plan", True)
    assert other.asked and all(path.startswith("/ltbias/hello/") for path in other.asked)
