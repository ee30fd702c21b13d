"""From first start to what SillyTavern sends, by clicks and keys."""

import json

import pytest

from ltbias_gui.gui.panels.entry_model import COLLATERAL, HITS, PHRASE
from tests.sillytavern import biases, round_trip  # noqa: F401


def previewed(user):
    """The ids and values that the inspector shows, entry by entry."""
    shown = {}
    user.click_row(0)
    for _ in user.cells(PHRASE):
        user.qtbot.waitUntil(lambda: user.session.settled)
        (entry,) = user.window.entries.selected()
        forms = user.window.inspector.forms.forms
        assert forms[0].text.strip() == entry.text
        shown |= {chip.token: entry.bias for form in forms for chip in form.chips if chip.biased}
        user.keys("Down")
    return shown


def export(user, destination, folder):
    folder.mkdir()
    user.choose(user.window.header.destination, destination)
    shown = previewed(user)
    user.will_pick(folder)
    user.click("Export…")
    user.click("Save as")
    user.click("Close")
    (path,) = folder.iterdir()
    assert "llama3" in path.name
    return path, shown


@pytest.fixture
def journey(user, shared):
    window = user.open()
    user.type("L3-8B-Stheno-v3.2")
    for pack in ("Roleplay", "Stock names", "Assistant"):
        user.click(pack)
    user.click("Create my profile")
    user.paste((shared / "lists" / "words.txt").read_text("utf-8"))
    assert "300 new" in user.top.heading.text()
    user.click("Import")
    row = user.cells(PHRASE).index("tapestry")
    assert user.cells(HITS)[row] == "␣tape"
    assert "tape" in user.cells(COLLATERAL)[row]

    user.choose(window.header.tokenizer, "qwen2")
    assert "Wrong tokenizer" in window.header.banner.text()
    assert "is meant for" in window.header.banner.text()
    user.click("Use Llama 3", window.header)
    assert "matches" in window.header.banner.text()
    return user


def test_the_files_hold_what_the_preview_showed(journey, tmp_path):
    path, shown = export(journey, "sillytavern-chat", tmp_path / "chat")
    rows = json.loads(path.read_bytes())
    assert len(shown) > 200
    assert {token: row["value"] for row in rows for token in json.loads(row["text"])} == shown


def test_the_real_sillytavern_sends_what_the_preview_showed(round_trip, journey, tmp_path):  # noqa: F811
    path, shown = export(journey, "sillytavern-chat", tmp_path / "chat")
    assert biases(round_trip(path, "chat", "--model", "L3-8B-Stheno-v3.2")) == shown
    path, shown = export(journey, "sillytavern-text/llamacpp", tmp_path / "text")
    assert biases(round_trip(path, "text", "--backend", "llamacpp")) == shown
