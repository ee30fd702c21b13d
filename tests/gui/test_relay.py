import re
import socket
from contextlib import ExitStack

import pytest
from PySide6.QtWidgets import QApplication, QPushButton, QSystemTrayIcon

from ltbias_gui.library.delivery import relaying
from ltbias_gui.library.library import Library
from ltbias_gui.plan.result import Status
from ltbias_gui.profile import Profile
from tests.gui.conftest import PATIENCE_MS
from tests.live import llama_server  # noqa: F401
from tests.relay.conftest import CLICHE, PLAIN, SHIVER, banned
from tests.relay.frontend import CHAT, ask, request_for
from tests.relay.standin import StandIn, serving
from tests.sillytavern import sillytavern  # noqa: F401

ON_LLAMACPP = {"model": "SmolLM2-135M-Instruct", "destination": "sillytavern-text/llamacpp"}


@pytest.fixture
def server(home):
    """A stand-in, with its address as `url`. The relay takes any free port."""
    library = Library(home)
    library.settings.set(relay_port=0)
    standin = StandIn(library.vocabularies.load("smollm2"), texts=[CLICHE, PLAIN])
    with ExitStack() as stack:
        standin.url = stack.enter_context(serving(standin))
        yield standin


def until(user, condition):
    user.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)
    user.wait()


def turn_on(user, url):
    user.click("Relay")
    user.type(url, into=user.top.server)
    user.keys("Return")
    until(user, lambda: user.window.relay.serving.backend)
    return user.window.caught.address.text()


def ban(user, text):
    user.type(text, into=user.window.entries.add_line)
    user.keys("Return Ctrl+B")
    user.type("ban")
    user.keys("Return")
    user.wait()


def reply(address):
    return ask(address, CHAT, request_for(CHAT, "Go on.")).text


def status(user):
    return user.session.overview.rows[user.session.current.entries[0].key].status


def test_the_switch_stops_a_phrase_and_the_panel_shows_it(user, server):
    window = user.start(*banned(SHIVER), **ON_LLAMACPP)
    assert status(user) is Status.NO_EFFECT
    address = turn_on(user, server.url)
    assert status(user) is Status.WORKS and user.stored().destination == ON_LLAMACPP["destination"]
    user.click("Copy for Chat Completion")
    assert QApplication.clipboard().text() == f"{address}/v1"
    assert reply(address) == PLAIN
    until(user, lambda: window.relay.replies)
    assert user.cells(0, window.caught.table) == [f"…sent a {SHIVER}"]
    assert user.cells(1, window.caught.table)[0].startswith("…sent a cold draught")
    assert window.caught.summary.text().startswith("1 stopped in 1 reply")
    user.click("Relay")
    assert status(user) is Status.NO_EFFECT and not relaying.addresses(user.session.library)
    with pytest.raises(ConnectionError):
        reply(address)


def test_it_follows_edits_and_the_open_profile_and_comes_back_with_the_window(user, server):
    user.start(*banned("tapestry"), **ON_LLAMACPP)
    address = turn_on(user, server.url)
    assert reply(address) == CLICHE
    ban(user, SHIVER)
    assert reply(address) == PLAIN
    user.session.create("New profile", Profile("Empty"))
    user.wait()
    assert reply(address) == CLICHE
    user.window.tray.quit()
    user.close()
    relay = user.open().relay
    until(user, lambda: relay.address)
    assert reply(relay.address) == CLICHE


def test_statuses_go_back_where_the_server_cannot_continue(user, server):
    server.continues = False
    window = user.start(*banned(SHIVER), **ON_LLAMACPP)
    assert reply(turn_on(user, server.url)) == CLICHE
    until(user, lambda: window.relay.replies)
    assert "doesn't continue" in window.caught.banner.text() and status(user) is Status.NO_EFFECT


def test_a_port_in_use_is_said_and_the_switch_goes_off(user, server):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        Library(user.home).settings.set(relay_server=server.url, relay_port=taken.getsockname()[1])
        window = user.start(*banned(SHIVER))
        user.click("Relay")
        until(user, lambda: not window.relay.on)
    assert "another program is using it" in window.caught.banner.text()


def test_a_paid_address_needs_acceptance_of_its_own(user, monkeypatch):
    started = []
    window = user.start(*banned(SHIVER))
    monkeypatch.setattr(window.relay, "_start", started.append)  # nothing may go to these
    for address, accept in ("https://a.example/v1", True), ("https://b.example", False):
        window.relay.set_up()
        user.wait()
        user.type(address, into=user.top.server)
        assert user.top.accept_cost.isVisible() and not user.top.accept_cost.isChecked()
        if accept:
            user.click("I accept")
        user.click("Turn on")
    assert [options.most_rewinds for options in started] == [3, 0]
    assert relaying.remembered(user.session.library, "https://a.example").most_rewinds == 3


@pytest.mark.qt_log_ignore(".*systemTrayWindowChanged", extend=True)  # off screen there is none
@pytest.mark.parametrize("has_tray", [True, False])
def test_closing_keeps_it_in_the_tray_or_asks(user, server, monkeypatch, has_tray):
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda: has_tray)
    monkeypatch.setattr(QSystemTrayIcon, "setVisible", lambda *_: None)
    window = user.start(*banned(SHIVER), **ON_LLAMACPP)
    address = turn_on(user, server.url)
    window.close()
    assert reply(address) == PLAIN
    if has_tray:
        assert not window.isVisible()
        reopen, leave = window.tray.icon.contextMenu().actions()
        reopen.trigger()
        assert window.isVisible()
        leave.trigger()
    else:
        assert user.top.windowTitle() == "The relay is on"
        next(b for b in user.top.findChildren(QPushButton) if b.text() == "Quit").click()
    assert not window.isVisible() and not window.relay.on


@pytest.fixture(scope="module")
def tavern(sillytavern):  # noqa: F811
    """In a chat with a character of few words, since the server reads slowly."""
    sillytavern.run(
        """const greeting = 'I am the keeper of this old castle, and I know all of its stories.';
        const body = JSON.stringify({ch_name: 'Ann', first_mes: greeting});
        const headers = context.getRequestHeaders();
        await fetch('/api/characters/create', {method: 'POST', headers, body});
        await context.getCharacters();
        const {characters} = SillyTavern.getContext();
        await context.selectCharacterById(characters.findIndex(each => each.name === 'Ann'));"""
    )
    return sillytavern


@pytest.mark.parametrize("completion", ["text", "chat"])
def test_a_phrase_added_here_is_gone_from_sillytaverns_next_reply(
    user,
    tavern,
    llama_server,  # noqa: F811
    completion,
):
    Library(user.home).settings.set(relay_port=0)
    window = user.start(**ON_LLAMACPP)
    address = turn_on(user, llama_server)
    if completion == "text":
        tavern.connect_text("llamacpp", address, stream=True, tokens=24, temp=0)
    else:
        tavern.connect_chat(f"{address}/v1", "any", stream=True, tokens=24, temp_openai=0)
    log = tavern.folder.parents[1] / "server.log"
    streams = log.read_bytes().count(b"Streaming request finished")

    def next_reply():
        tavern.new_chat()
        return tavern.send("Tell me a story about a castle.")

    next_reply()  # from here on the prompt is cached, so the same sums give the same text
    before = next_reply()
    phrase = list(re.finditer(r"\b[A-Za-z]+ [a-z]+\b(?!['’])", before))[1]
    ban(user, phrase[0])
    after = next_reply()
    assert after.startswith(before[: phrase.start() - 1]) and len(after) > phrase.start()
    assert not re.search(rf"\b{phrase[0]}\b", after, re.IGNORECASE)
    until(user, lambda: window.relay.replies == 3)
    assert phrase[0] in user.cells(2, window.caught.table)
    until(user, lambda: log.read_bytes().count(b"Streaming request finished") == streams + 3)
