"""The window with its real relay, before a stand-in server."""

import socket
from contextlib import ExitStack

import pytest
from PySide6.QtWidgets import QApplication, QPushButton, QSystemTrayIcon

from ltbias_gui.gui.theme import Tone
from ltbias_gui.library.delivery import linking, relaying
from ltbias_gui.library.library import Library
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan.statuses import Status
from ltbias_gui.profile import BAN, Profile
from tests.gui.conftest import PATIENCE_MS
from tests.link.conftest import make_install, text_settings
from tests.relay.conftest import CLICHE, PLAIN, SHIVER, banned
from tests.relay.frontend import CHAT, ask, request_for
from tests.relay.standin import StandIn, serving

ON_LLAMACPP = {"model": "SmolLM2-135M-Instruct", "destination": "sillytavern-text/llamacpp"}


@pytest.fixture
def server(home):
    """A stand-in, with its address as `url`. The relay takes any free port."""
    library = Library(home)
    library.settings.set(relay_port=0)
    standin = StandIn(library.vocabularies.load("smollm2"), texts=[CLICHE, PLAIN])
    with ExitStack() as standin.stack:
        standin.url = standin.stack.enter_context(serving(standin))
        yield standin


def until(user, condition):
    user.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)
    user.wait()


def headline(user, part):
    banner = user.window.header.banner
    until(user, lambda: part in banner.text())
    return banner


def point_by_hand(user, url):
    user.command("relay")
    user.click("Another frontend")
    user.type(url, into=user.top.server)
    user.keys("Return")
    until(user, lambda: user.window.caught.address)
    return user.window.caught.address


def reply(address, headers=None):
    return ask(address, CHAT, request_for(CHAT, "Go on."), headers).text


def status(user):
    return user.session.overview.rows[user.session.current.entries[0].key].status


def copied(user, place):
    user.click("Copy address")
    user.keys(" ".join(["Down"] * (place + 1)) + " Return")
    return QApplication.clipboard().text()


def test_a_frontend_pointed_at_the_relay_gets_its_phrase_stopped_and_the_window_tells(user, server):
    window = user.start(*banned(SHIVER), **ON_LLAMACPP)
    assert status(user) is Status.NO_EFFECT and window.live.relay.process is None
    address = point_by_hand(user, server.url)
    assert status(user) is Status.WORKS and user.stored().destination == ON_LLAMACPP["destination"]
    assert headline(user, "Forecast").tone is not Tone.OK
    assert copied(user, 1) == f"{address}/v1"
    assert reply(address) == PLAIN
    assert headline(user, "through the relay with “Noir”: 1 stopped, 0 got through").tone is Tone.OK
    assert user.cells(0, window.caught.table) == [f"…sent a {SHIVER}"]
    assert user.cells(1, window.caught.table)[0].startswith("…sent a cold draught")

    route = copied(user, 2).removeprefix(address) + CHAT
    assert ask(address, route, request_for(CHAT, "Go on."), {"Origin": "null"}).text == PLAIN
    headline(user, "Last 2 replies: 2 stopped, 0 got through")
    server.stack.close()
    assert headline(user, "is down").tone is Tone.ERROR

    user.command("relay")
    user.click("Another frontend")
    user.click("Save")
    assert status(user) is Status.NO_EFFECT and not relaying.addresses(user.session.library)
    with pytest.raises(ConnectionError):
        reply(address)


def test_a_relay_left_on_by_the_last_release_keeps_its_profile_whichever_is_open(user, server):
    library = Library(user.home)
    noir = library.profiles.create(Profile("Noir", entries=banned(SHIVER), **ON_LLAMACPP))
    empty = library.profiles.create(Profile("Empty"))
    library.settings.set(relay_on=True, relay_server=server.url, profile=noir.key)
    user.open()
    user.open_profile("Empty")
    until(user, lambda: user.window.caught.address)
    assert reply(user.window.caught.address) == PLAIN
    assert "with “Noir”" in headline(user, "Your last message").text()
    user.window.tray.quit()
    user.close()
    user.open()
    until(user, lambda: user.window.caught.address)
    assert user.session.current.key == empty.key and reply(user.window.caught.address) == PLAIN


def test_linking_starts_it_a_death_is_shown_and_mended_and_unlinking_ends_it(
    user, server, tmp_path
):
    folder = make_install(tmp_path / "st", text_settings("llamacpp", server.url))
    live = user.start(*banned(SHIVER), **ON_LLAMACPP).live
    linking.link(Workspace(Library(user.home)), folder)  # as the command would
    until(user, lambda: live.activity.listening)
    assert status(user) is Status.WORKS
    live.relay.process.kill()
    user.qtbot.waitUntil(lambda: "stopped unexpectedly" in user.window.header.banner.text())
    assert user.window.header.banner.tone is Tone.ERROR
    until(user, lambda: live.activity.listening)
    assert "stopped unexpectedly" not in user.window.header.banner.text()
    user.click("Linked")
    user.click("Remove the link")
    until(user, lambda: live.relay.process is None)
    assert status(user) is Status.NO_EFFECT


def test_what_was_caught_can_be_covered_banned_softened_and_switched_off(user, server):
    server.texts = [f"It was {w} above a whisper." for w in ("barely", "hardly")] + ["It was mute."]
    window = user.start(*banned("barely above a whisper"), **ON_LLAMACPP)
    address = point_by_hand(user, server.url)
    assert "hardly" in reply(address)
    assert headline(user, "wrote “hardly above a whisper” instead").tone is not Tone.OK
    user.click("Cover that too")
    assert user.texts() == ["(barely|hardly) above a whisper"]
    assert reply(address) == "It was mute."

    until(user, lambda: len(window.live.activity.exchanges) == 2)
    noir = user.session.current.key
    user.session.create("New profile", Profile("Other"))
    user.click_row(0, window.caught.table)
    for button in ("Ban the replacement", "Soften", "Switch off"):
        user.click(button, window.caught)
    stored = Library(user.home).profiles.get(noir).entries
    assert [(e.text, e.bias, e.enabled) for e in stored[::-1]] == [
        ("mute", BAN, True),
        ("(barely|hardly) above a whisper", -5, False),
    ]
    assert user.texts() == []
    user.command("undo")
    assert Library(user.home).profiles.get(noir).entries[0].enabled


def test_nothing_is_green_where_the_server_cannot_continue(user, server):
    server.continues = False
    user.start(*banned(SHIVER), **ON_LLAMACPP)
    assert reply(point_by_hand(user, server.url)) == CLICHE
    banner = headline(user, "1 got through")
    assert banner.tone is Tone.WARNING and "continue" in banner.text()
    assert status(user) is Status.NO_EFFECT


def test_a_port_in_use_is_said(user, server):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        Library(user.home).settings.set(relay_on=True, relay_server=server.url, relay_port=port)
        user.start(*banned(SHIVER))
        assert headline(user, str(port)).tone is Tone.ERROR


def test_a_paid_model_is_rewound_only_after_consent_which_can_be_taken_back(user, server):
    server.kind, server.model = "gateway", "claude-sonnet-4-5"
    user.start(*banned(SHIVER), **ON_LLAMACPP)
    address, key = point_by_hand(user, server.url), {"Authorization": "Bearer a-test"}
    assert reply(address, key) == CLICHE and len(server.requests) == 1
    assert headline(user, "1 got through").tone is Tone.WARNING
    user.click("Allow rewinds")
    user.keys("Return")  # a slip of the finger accepts nothing
    assert relaying.cap(user.session.library, server.url) == 0
    user.click("Accept the cost")
    assert relaying.cap(user.session.library, server.url) == 3
    server.wanders = True  # a paid rewind only samples again
    assert reply(address, key) == PLAIN
    user.command("relay").caps[server.url].setValue(0)
    user.click("Save")
    assert reply(address, key) == CLICHE


@pytest.mark.qt_log_ignore(".*systemTrayWindowChanged", extend=True)  # off screen there is none
@pytest.mark.parametrize("has_tray", [True, False])
def test_closing_keeps_it_in_the_tray_or_asks(user, server, monkeypatch, has_tray):
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda: has_tray)
    monkeypatch.setattr(QSystemTrayIcon, "setVisible", lambda *_: None)
    window = user.start(*banned(SHIVER), **ON_LLAMACPP)
    address = point_by_hand(user, server.url)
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
    assert not window.isVisible() and window.live.relay.process is None
