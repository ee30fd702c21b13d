"""The set-up line follows the linked SillyTavern."""

import json

import pytest

from ltbias_gui.library.delivery import linking
from ltbias_gui.library.delivery.following import Played, followers
from ltbias_gui.library.library import Library
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.profile import Profile
from tests.link.conftest import make_install, text_settings

NOWHERE = "http://server.invalid:5001"
KOBOLD, LLAMA = "sillytavern-text/koboldcpp", "sillytavern-text/llamacpp"
STHENO, CYDONIA = "L3-8B-Stheno-v3.2", "Cydonia-24B-v4.1"


def test_the_line_follows_the_settings_and_the_last_message_once_each(user, home, tmp_path):
    folder = make_install(tmp_path / "st", text_settings("llamacpp", NOWHERE))
    linking.link(Workspace(Library(home)), folder)
    window = user.start("smirk", model=STHENO, destination=KOBOLD)
    line = window.header.setup
    user.qtbot.waitUntil(lambda: line.destination.text() == "SillyTavern + llama.cpp")

    report = {"id": "1", "time": 1, "delivery": "plan", "outcome": "answered"}
    report |= {"connection": "text/koboldcpp", "model": f"koboldcpp/{CYDONIA}"}
    (folder / "user" / "files" / "ltbias-replies.json").write_text(json.dumps([report]))
    user.qtbot.waitUntil(lambda: line.tokenizer.text() == "Mistral Tekken")
    assert (user.stored().model, user.stored().destination) == (report["model"], KOBOLD)
    assert "follows SillyTavern" in window.toast.text()

    user.keys("Ctrl+Z")
    window.follower.look()
    assert (user.stored().model, user.stored().destination) == (STHENO, LLAMA)


@pytest.mark.parametrize(
    ("models", "played", "after"),
    [
        ([STHENO], Played("text/llamacpp", "model.gguf"), [(STHENO, LLAMA)]),
        (
            [STHENO],
            Played("chat/claude", "claude-opus-4"),
            [("claude-opus-4", "sillytavern-chat/claude")],
        ),
        ([STHENO], Played("text/koboldcpp", f"{STHENO}-Q4_K_M.gguf"), []),
        ([STHENO], Played("", ""), []),
        ([STHENO, CYDONIA], Played("text/llamacpp", CYDONIA), [(CYDONIA, LLAMA)]),
        ([STHENO, CYDONIA], Played("text/llamacpp", "Qwen3-32B", "0"), []),
        ([STHENO, CYDONIA], Played("text/llamacpp", "", "0"), [(STHENO, LLAMA)]),
        ([STHENO, CYDONIA], Played("text/llamacpp", ""), []),
    ],
)
def test_a_model_is_followed_only_where_that_loses_nothing(home, models, played, after):
    library = Library(home)
    keys = [library.profiles.create(Profile(m, m, destination=KOBOLD)).key for m in models]
    played = played._replace(profile=keys[0] if played.profile else "")
    assert [(each.model, each.destination) for each in followers(library, played)] == after
