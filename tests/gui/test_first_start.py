import json
import lzma

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from ltbias_gui.files import Home
from ltbias_gui.plan.views import Mark
from ltbias_gui.vocab import FAMILIES, Vocabularies
from tests.link.conftest import make_install, planned, text_settings
from tests.servers.standin import StandIn
from tests.vocab import builders
from tests.vocab.online import online  # noqa: F401

NOWHERE = "http://server.invalid:5001"
SAMPLE = (
    "She waited under the tapestry with a smirk, a mischievous glint in her eyes. “You came,” "
    "she said, her voice barely above a whisper. A shiver ran down his spine. Dust motes danced "
    "in the lamplight, and the silence was palpable. He put the kettle on."
)
CHINESE_SAMPLE = "她嘴角勾起一抹笑意，眼中闪过一丝不易察觉的光。他深吸一口气，空气仿佛凝固了。"


def marks_in(user, text):
    user.keys("Ctrl+2")
    user.paste(text)
    return [span.mark for span in user.window.trial.text.spans]


@pytest.fixture
def actions(user, monkeypatch):
    """What the user has done so far: each click, and each folder dialog answered."""
    done, click = [], user.click
    monkeypatch.setattr(user, "click", lambda text: (done.append(text), click(text)))
    return done


def test_a_working_set_up_takes_four_actions(user, actions, tmp_path, monkeypatch):
    tavern = tmp_path / "SillyTavern"
    settings = text_settings("koboldcpp", NOWHERE)
    folder = make_install(tavern, settings, "koboldcpp/Cydonia-24B-v4.1-Q4_K_M", ["Elara Voss"])
    monkeypatch.setattr(
        QFileDialog, "getExistingDirectory", lambda *_: actions.append("folder") or str(tavern)
    )
    window = user.open()
    user.click("Link to SillyTavern")
    user.click("Create my profile")
    assert user.top is window
    marks = marks_in(user, SAMPLE)
    assert marks.count(Mark.MEANT) >= 4
    assert Mark.COLLATERAL not in marks
    assert "Reload" in window.alerts.notice.text()
    assert len([*actions, "reload SillyTavern's page"]) == 4

    user.qtbot.waitUntil(lambda: window.live.keeper.is_current, timeout=60_000)
    sent = planned(folder, "text/koboldcpp")
    assert sent["ids"] and any("shiver" in string for string in sent["strings"])
    profile, library = user.stored(), user.session.library
    assert library.target(profile).vocabulary == "tekken"
    assert profile.destination == "sillytavern-text/koboldcpp"
    assert profile.protected == ("Elara Voss", "Robin")
    assert "Elara" not in user.texts()
    assert library.settings.get("chats", list[str]) == [str(folder)]
    assert library.settings.get("server", str) == NOWHERE


def test_the_server_is_asked_where_the_folder_names_no_model(user, tmp_path, home):
    with StandIn(Vocabularies(home).load("smollm2"), model="my-merge") as server:
        user.will_pick(make_install(tmp_path / "st", text_settings("llamacpp", server.url)))
        user.open()
        user.click("Link to SillyTavern")
        user.click("Ask my server")
    user.click("Create my profile")
    assert (user.stored().model, user.stored().model_vocabulary) == ("my-merge", "smollm2")


def test_a_missing_tokenizer_is_fixed_on_the_page(user, online, tmp_path):  # noqa: F811
    form = user.open().pages.currentWidget().form
    user.type("Toy/Odd-9B-GGUF")
    user.click("Look it up")
    assert "made from toy/json" in form.identity.text()
    user.type("Other-9B", into=form.model)
    (tmp_path / "tokenizer.json").write_bytes(builders.tekken())
    user.will_pick(tmp_path / "tokenizer.json")
    user.click("Pick its file")
    user.click("Create my profile")
    assert user.stored().model == "Other-9B"
    assert len(user.session.library.vocabularies.load(user.stored().model_vocabulary)) == 269


def test_the_servers_word_outlasts_the_download_of_its_tokenizer(user, online, tmp_path, shared):  # noqa: F811
    file = shared / "vocab" / "llama2.tokenizer.model.xz"
    elsewhere = Vocabularies(Home.at(tmp_path / "elsewhere"))
    online.files[FAMILIES["llama2"].repo] = ("tokenizer.model", lzma.decompress(file.read_bytes()))
    with StandIn(elsewhere.load(elsewhere.add_file(file).vocabulary), model="my-merge") as server:
        user.will_pick(make_install(tmp_path / "st", text_settings("llamacpp", server.url)))
        form = user.open().pages.currentWidget().form
        user.click("Link to SillyTavern")
        user.click("Ask my server")
    assert form.first_step.property("primary")
    user.click("Download it")
    user.click("Create my profile")
    assert (user.stored().model, user.stored().model_vocabulary) == ("my-merge", "llama2")


def test_chats_in_chinese_get_the_chinese_pack(user, tmp_path):
    settings = text_settings("koboldcpp", NOWHERE)
    user.will_pick(make_install(tmp_path / "st", settings, "Qwen3-32B", reply="她推开门，笑了。"))
    user.open()
    user.click("Link to SillyTavern")
    user.click("Create my profile")
    assert {entry.source for entry in user.stored().entries} == {"chinese-cliches"}
    assert marks_in(user, CHINESE_SAMPLE).count(Mark.MEANT) >= 4


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"main_api": "koboldhorde"}, "once SillyTavern's API is"),
        ({"main_api": "openai", "oai_settings": {"chat_completion_source": "xai"}}, "the prompt"),
    ],
)
def test_an_api_that_gets_no_bias_is_said(user, tmp_path, settings, words):
    user.will_pick(make_install(tmp_path / "st", settings))
    welcome = user.open().pages.currentWidget()
    user.click("Link to SillyTavern")
    assert words in welcome.linked.text()


def test_the_models_name_suggests_the_destination(user):
    form = user.open().pages.currentWidget().form
    user.type("gpt-4o")
    assert form.destination.key == "sillytavern-chat/openai"
    user.type("Cydonia-24B", into=form.model)
    assert form.destination.key == "sillytavern-text"


def test_without_the_link_the_stopping_string_is_there_to_copy(user):
    packs = user.open().pages.currentWidget().form.packs
    user.type("Cydonia-24B-v4")
    user.click("Start with")
    packs.list.setCurrentItem(packs.list.findItems("Don't", Qt.MatchFlag.MatchStartsWith)[0])
    packs.list.setFocus()
    user.keys("Space")
    user.type("Robin", into=packs.persona)
    user.click("Create my profile")
    user.click("Copy")
    assert json.loads(QApplication.clipboard().text()) == ["\nRobin:"]
    assert user.stored().persona == "Robin"


def test_enter_on_a_suggested_model_picks_it_without_leaving_the_form(user):
    form = user.open().pages.currentWidget().form
    QTest.keyClicks(form.model, "mag-mell")
    user.keys("Down Return")
    assert form.model.text() == "MN-12B-Mag-Mell"
    assert user.session.profile is None
    user.keys("Return")
    assert user.stored().model == "MN-12B-Mag-Mell"
