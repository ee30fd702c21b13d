import json
from itertools import permutations

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTextEdit,
    QWidget,
)

from ltbias_gui.gui.entry_model import BIAS, CHATS, PHRASE
from ltbias_gui.gui.tables import Table
from ltbias_gui.library.library import Library
from ltbias_gui.profile import BAN, Entry
from ltbias_gui.vocab import Vocabularies
from tests.servers.standin import StandIn


def drop(user, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    how = (
        Qt.DropAction.CopyAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(user.window, kind(QPointF(400, 300), *how))
    user.wait()
    return user.top


def test_an_import_is_previewed_merged_and_undone_at_once(user):
    user.start(Entry("smirk", BAN), "ozone")
    user.paste("smirk\nozone\nglint\ngleam")
    assert user.cells(3, user.top.table) == [
        "conflict: ban is kept",
        "new",
        "new",
        "duplicate: left out",
    ]
    assert len(user.texts()) == 2
    user.click("On a conflict")
    user.click("Import")
    assert user.cells(BIAS) == ["−5"] * 4
    user.keys("Ctrl+Z")
    assert user.cells(BIAS) == ["ban", "−5"]


def test_ambiguous_numbers_are_asked_about(user):
    user.start()
    user.paste("smirk: 5\nchuckle: 3")
    assert not user.top.confirm.isEnabled()
    user.choose(user.top.numbers, "penalty")
    user.click("Import")
    assert user.cells(BIAS) == ["−5", "−3"]


def test_a_dropped_file_makes_a_profile_or_says_why_not(user, tmp_path):
    user.start("smirk")
    (tmp_path / "bad.json").write_text('[{"text": " a", "value": -1}, {"text": ')
    assert "bad.json" in drop(user, tmp_path / "bad.json").job.banner.text()
    assert not user.top.confirm.isEnabled()
    user.click("Cancel")
    (tmp_path / "Mine.json").write_text('[{"text": " a testament to", "value": -100}]')
    drop(user, tmp_path / "Mine.json")
    user.click("Import")
    assert (user.stored().name, user.stored().model) == ("Mine", "L3-8B-Stheno-v3.2")
    assert user.cells(1, user.command("audit").findChild(Table)) == ["␣a  ␣testament  ␣to"]


def test_bare_ids_are_ranked_and_confirmed(user, home):
    user.start()
    ids = Vocabularies(home).load("qwen2").encode(" tapestry ministrations labyrinthine whisper")
    user.paste(json.dumps(dict.fromkeys(ids, -100), indent=1))
    user.click("Import")
    assert user.cells(0, user.top.findChild(Table))[0].startswith("Qwen")
    user.click("Turn them into")
    assert " whisper" in user.texts()


def test_export_asks_on_a_mismatch(user):
    user.start("smirk", tokenizer="qwen2", destination="logit-bias")
    user.keys("Ctrl+E")
    user.wait()
    QApplication.clipboard().clear()
    user.click("Copy")
    assert not QApplication.clipboard().text()
    user.click("Export anyway")
    assert "85024" in QApplication.clipboard().text()
    user.click("Copy")
    user.click("Use Llama 3")
    user.click("Copy")
    assert json.loads(QApplication.clipboard().text()) == {"logit_bias": {"86124": -5}}


def test_a_merged_export_goes_out_of_date_and_one_key_repeats_it(user, tmp_path):
    window = user.start("smirk")
    preset = tmp_path / "Mine.json"
    preset.write_text(json.dumps({"temp": 1.23, "top_k": 0, "top_p": 1, "rep_pen": 1}))
    user.click("Export…")
    user.will_pick(preset)
    user.click("Merge into")
    user.click("Save as")
    assert "your own preset" in user.top.job.banner.text()
    user.will_pick(tmp_path)
    user.click("Save as")
    user.click("Close")
    assert "up to date" in window.status.exported.text()
    user.type("ozone", into=window.entries.add_line)
    user.keys("Return")
    user.wait()
    assert "out of date" in window.status.exported.text()
    user.keys("F5")
    user.wait()
    assert "up to date" in window.status.exported.text()
    _, second = sorted(tmp_path.glob("Mine + *.json"))
    assert json.loads(second.read_bytes())["temp"] == 1.23


def test_a_destination_without_bias_offers_prompt_text(user):
    user.start("smirk", destination="ollama")
    user.click("Export…")
    assert not user.top.save.isEnabled()
    user.click("Get prompt text")
    user.click("Copy")
    assert '"smirk"' in QApplication.clipboard().text()


def test_a_model_is_identified_by_server_or_taught(user, home):
    window = user.start("smirk", model="my-merge")
    assert "Can't verify" in window.header.banner.text()
    user.click("Identify the model", window.header)
    user.top.tabs.setCurrentIndex(3)
    user.choose(user.top.family, "mistral-v1")
    user.click("Remember")
    assert window.header.tokenizer.currentText() == "Auto: Mistral v1"
    with StandIn(Vocabularies(home).load("smollm2"), model="Cydonia-24B") as server:
        user.command("identify").tabs.setCurrentIndex(1)
        user.type(server.url, into=user.top.url)
        user.click("Ask")
    user.click("Use it")
    assert (user.stored().model, user.stored().model_vocabulary) == ("Cydonia-24B", "smollm2")


def test_a_dropped_model_file_gives_its_tokenizer(user, shared):
    window = user.start("smirk", model="MythoMax-L2-13b")
    assert "Download it" in [each.text() for each in window.header.banner.buttons]
    assert (
        "Exactly Llama 2"
        in drop(user, shared / "vocab" / "ggml-vocab-llama-spm.gguf.xz").job.banner.text()
    )
    user.click("Use it")
    assert "matches the model" in window.header.banner.text()


def test_a_picked_tokenizer_file_is_used(user, shared):
    window = user.start("smirk")
    user.will_pick(shared / "vocab" / "mistral-v1.tokenizer.json.xz")
    user.choose(window.header.tokenizer, "…")
    user.click("Use it")
    assert "not Mistral v1" in window.header.banner.text()


def test_a_profile_is_copied_to_another_model(user, home):
    user.start("smirk")
    user.command("move")
    user.type("Fimbulvetr-11B-v2", into=user.top.model)
    user.wait()
    assert user.cells(2, user.top.table) == ["␣smirk"]
    user.click("Make the copy")
    assert len(Library(home).profiles.listing().profiles) == 2
    assert user.cells(0, user.command("diff").findChild(Table)) == ["Model"]


def test_the_browser_adds_tokens(user):
    user.start()
    dialog = user.command("browse")
    assert len(dialog.table.rows) == 128_256
    user.type("smirk", into=dialog.query)
    user.wait()
    user.click_row(0, dialog.table)
    user.click("Add selected")
    user.type("*", into=dialog.query)
    user.click("Add all")
    assert user.cells(PHRASE) == ["␣smirk", "containing *"]


FILLERS = [" ".join(words) for words in permutations(["go", "on", "then", "now", "well"], 3)]


def write_chats(folder):
    folder.mkdir()
    for chat in range(12):
        lines = [{"chat_metadata": {}}, {"name": "Robin", "is_user": True, "mes": "Hello."}]
        lines += (
            {
                "name": "Mira",
                "is_user": False,
                "send_date": f"2026-{chat + 1:02}-03T10:00:00Z",
                "mes": f"{phrase} {FILLERS[chat * 4 + n]}.",
                "extra": {"model": "stheno"},
            }
            for n, phrase in enumerate(
                ["Her voice was barely above a whisper.", "Then she chuckled darkly and sparkled."]
                * 2
            )
        )
        (folder / f"{chat}.jsonl").write_text("\n".join(map(json.dumps, lines)))


def test_mining_adds_ignores_protects_and_charts(user, tmp_path, home):
    write_chats(tmp_path / "chats")
    user.start("chuckled", model="smollm2")
    user.click("Find clichés")
    user.will_pick(tmp_path / "chats")
    user.click("Choose a folder")
    dialog = user.top
    first, second = dialog.tables[0].rows[:2]
    assert first.examples[0].match in dialog.examples.toPlainText()
    user.keys("A I")
    assert user.texts() == ["chuckled", *first.variants]
    assert list(Library(home).settings.get("ignored", {})) == [second.text]
    user.click("Protect 2 names")
    assert set(user.stored().protected) == {"Mira", "Robin"}
    assert len(dialog.chart.bars) == 12
    user.click("Close")
    assert user.cells(CHATS) == ["24", "24"]


INPUTS = (
    QLineEdit,
    QComboBox,
    QAbstractItemView,
    QSlider,
    QAbstractSpinBox,
    QTextEdit,
    QPlainTextEdit,
)
DIALOGS = [
    "new",
    "export",
    "deleted",
    "move",
    "settings",
    "packs",
    "diff",
    "history",
    "mine",
    "identify",
    "browse",
    "audit",
    "help",
    "about",
    "paste-list",
]


def assert_accessible(top):
    controls = [each for each in top.findChildren(QWidget) if isinstance(each, INPUTS)]
    inner = (QComboBox, QAbstractSpinBox)
    for each in controls:
        if (
            each.window() is top
            and not isinstance(each, QHeaderView)
            and not isinstance(each.parent(), inner)
        ):
            assert each.accessibleName(), each
    for each in top.findChildren(QLabel):
        if "<b>" in each.text():
            assert each.textFormat() == Qt.TextFormat.PlainText


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_part_fits_a_small_screen_and_names_its_controls(user, theme):
    window = user.start("<b>smirk</b> " * 30, model="<b>llama-3</b>" + "x" * 300)
    window.set_theme(theme)
    user.click_row(0)
    for keys in ("Ctrl+2", "Ctrl+3"):
        user.keys(keys)
    for name in (None, *DIALOGS):
        top = user.command(name) if name else window
        assert_accessible(top)
        assert top.minimumSizeHint().width() <= 1280, name
        assert top.minimumSizeHint().height() <= 720, name
        if name:
            user.keys("Escape")
            user.wait()
            assert user.top is window
