"""What six kinds of user do from the very first start, by clicks and keys.

The real SillyTavern's part in the first is in `test_relay.py` and `tests/link`.
"""

import json

import pytest
from PySide6.QtWidgets import QApplication

from ltbias_gui.gui.panels.entry_model import Column
from ltbias_gui.gui.theme import Tone
from ltbias_gui.library.delivery import relaying
from ltbias_gui.library.library import Library
from ltbias_gui.plan.statuses import Status
from ltbias_gui.plan.views import Mark
from ltbias_gui.vocab import Vocabularies
from tests.gui.conftest import PATIENCE_MS, drop
from tests.link.conftest import make_install, text_settings
from tests.relay.conftest import CLICHE
from tests.relay.standin import StandIn, serving
from tests.relay.test_jobs import Linked
from tests.sillytavern import biases, round_trip  # noqa: F401
from tests.vocab.online import online  # noqa: F401


def first_start(user, model, server=None):
    """With the default packs."""
    form = user.open().pages.currentWidget().form
    user.type(model)
    if server:
        user.choose(form.destination.server, server)
    user.click("Create my profile")
    return user.window


def new_profile(user, model):
    """Without any."""
    user.command("new")
    user.type(model)
    user.click("Create")


def works(user):
    return user.session.overview.counts[Status.WORKS]


def test_a_llamacpp_player_gets_a_reply_without_the_cliche(user, home, tmp_path):
    Library(home).settings.set(relay_port=0)
    plain = "It sent her out of the room."
    with serving(StandIn(Vocabularies(home).load("smollm2"), texts=[CLICHE, plain])) as url:
        tavern = make_install(tmp_path / "st", text_settings("llamacpp", url), "SmolLM2-135M")
        user.will_pick(tavern)
        window = user.open()
        user.click("Link to SillyTavern")
        user.click("Create my profile")
        user.qtbot.waitUntil(lambda: bool(window.live.activity.listening), timeout=PATIENCE_MS)
        user.wait()
        assert "Forecast" in window.header.banner.text()
        assert works(user) == len(user.texts())
        link = Linked(user.session.library, None, None)
        link.url = relaying.addresses(link.library)[0]
        assert link.send(url, profile=user.stored().key).text == plain


def test_the_same_list_on_a_second_model(user, home):
    first_start(user, "Cydonia-24B-v4.1")
    first = user.stored()
    user.command("move")
    user.type("L3-8B-Stheno-v3.2", into=user.top.model)
    user.wait()
    user.click("Add this profile")
    assert user.window.header.setup.tokenizer.text() == "Llama 3"
    user.type("marmalade")
    user.keys("Return")
    assert [entry.text for entry in Library(home).profiles.get(first.key).entries] == user.texts()
    assert user.texts() == [*(entry.text for entry in first.entries), "marmalade"]


def test_an_openrouter_player_without_the_tokenizer(user, online):  # noqa: F811
    window = first_start(user, "z-ai/glm-4.6")
    assert user.stored().destination == "sillytavern-chat/openrouter"
    assert (window.header.banner.tone, works(user)) == (Tone.WARNING, 0)
    user.click("Download it")
    assert user.top is window
    assert window.header.setup.tokenizer.text().startswith("GLM")
    assert user.session.overview.planned
    user.click("Export…")
    assert user.top.main.isEnabled()


def test_a_curator_tidies_the_community_list(user, shared):
    window = first_start(user, "Cydonia-24B-v4.1")
    new_profile(user, "Cydonia-24B-v4.1")
    drop(user, shared / "files" / "st-banned-strings-community.filtered.txt")
    user.click("Import")
    before, worked = len(user.texts()), works(user)
    user.command("tidy")
    user.click("Tidy up")
    assert len(user.texts()) < before - 100
    assert before - worked >= len(user.texts()) - works(user)
    assert not [b for b in window.problems.banners if "Tidy" in b.buttons[-1].text()]


def test_a_chinese_player(user):
    window = first_start(user, "Qwen2.5-32B-Instruct", "sillytavern-text/llamacpp")
    user.type("仿佛，不易察觉、指节泛白")
    user.keys("Return")
    user.wait()
    assert user.texts()[-3:] == ["仿佛", "不易察觉", "指节泛白"]
    assert user.session.overview.rows[user.stored().entries[-3].key].status is Status.WORKS
    user.keys("Ctrl+2")
    user.type("她仿佛没有听见，指节泛白。佛像很安静。", into=window.trial.text)
    user.wait()
    marked = [each.cursor.selectedText() for each in window.trial.text.extraSelections()]
    assert marked == ["仿佛", "指节泛白"]
    assert window.trial.text.spans[0].mark is Mark.MEANT


def test_three_forced_labels(user, home):
    window = first_start(user, "gpt-4o-mini")
    new_profile(user, "gpt-4o-mini")
    user.choose(user.setup.destination.frontend, "PLAIN_JSON")
    user.choose(window.inspector.bias.words, "forced")
    labels = ["positive", "negative", "neutral"]
    user.keys("Ctrl+L")
    for label in labels:
        user.type(label)
        user.keys("Return")
    user.wait()
    assert (works(user), window.header.banner.tone) == (3, Tone.OK)
    user.click("Export…")
    user.click("Copy")
    sent = json.loads(QApplication.clipboard().text())["logit_bias"]
    vocabulary = Vocabularies(home).load("o200k")
    assert set(labels) <= {vocabulary.decode([int(token)]) for token in sent}
    assert set(sent.values()) == {100}


def previewed(user):
    """The ids and values that the inspector shows, entry by entry."""
    shown = {}
    user.click_row(0)
    for _ in user.cells(Column.PHRASE):
        user.qtbot.waitUntil(lambda: user.session.settled)
        (entry,) = user.window.entries.selected()
        forms = user.window.inspector.explanation.view.forms
        shown |= {chip.token: entry.bias for form in forms for chip in form.chips if chip.biased}
        user.keys("Down")
    return shown


def export(user, destination, folder):
    folder.mkdir()
    user.session.set_profile("", destination=destination)
    user.wait()
    shown = previewed(user)
    user.will_pick(folder)
    for text in ("Export…", "File", "Save as", "Close"):
        user.click(text)
    (path,) = folder.iterdir()
    assert "llama3" in path.name
    return path, shown


@pytest.fixture
def imported(user, shared):
    window = user.start(destination="sillytavern-chat")
    user.paste((shared / "lists" / "words.txt").read_text("utf-8"))
    user.click("Import")
    row = user.cells(Column.PHRASE).index("tapestry")
    assert user.cells(Column.TOKENS)[row] == "␣tape stry"
    assert "tape" in user.cells(Column.COLLATERAL)[row]
    user.choose(user.setup.tokenizer, "qwen2")
    assert window.header.banner.tone is Tone.ERROR
    user.click("Use Llama 3", window.header)
    assert window.header.banner.tone is not Tone.ERROR
    return user


def test_the_file_holds_what_the_preview_showed(imported, tmp_path):
    path, shown = export(imported, "sillytavern-chat", tmp_path / "chat")
    rows = json.loads(path.read_bytes())
    assert len(shown) > 200
    assert {token: row["value"] for row in rows for token in json.loads(row["text"])} == shown


def test_the_real_sillytavern_sends_what_the_preview_showed(round_trip, imported, tmp_path):  # noqa: F811
    path, shown = export(imported, "sillytavern-chat", tmp_path / "chat")
    assert biases(round_trip(path, "chat", "--model", "L3-8B-Stheno-v3.2")) == shown
    path, shown = export(imported, "sillytavern-text/llamacpp", tmp_path / "text")
    assert biases(round_trip(path, "text", "--backend", "llamacpp")) == shown
