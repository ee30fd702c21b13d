"""What speaks for and against each entry, and narrowing one by what it catches."""

import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from ltbias_gui.gui.panels.entry_model import Column
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library.library import Library
from ltbias_gui.mining.packs import earlier_versions
from ltbias_gui.profile import BAN, Entry, Profile

SHIVER = "a shiver ran down her spine"
FILLER = "The ferry was late again, so they walked along the quay and counted the gulls. " * 700
REPLIES = (
    f"A shiver ran down her spine. {FILLER}",
    f"Cold shivers run down Mara's spine. She gave a <b>smirk</b>. {FILLER}",
    "“That smirk again,” he said. A shiver ran down his spine.",
)


def write_chat(folder, replies):
    folder.mkdir(exist_ok=True)
    lines = [{"user_name": "Robin", "character_name": "Mara", "chat_metadata": {}}]
    lines += [{"name": "Mara", "is_user": False, "mes": text} for text in ("Hello.", *replies)]
    (folder / "Mara.jsonl").write_text("\n".join(map(json.dumps, lines)), "utf-8")


@pytest.fixture
def window(user, tmp_path):
    write_chat(tmp_path / "chats", REPLIES)
    window = user.start("ozone", "smirk", Entry(SHIVER, BAN, inflect=True))
    user.wait_for_counts()
    assert window.entries.table.isColumnHidden(Column.CHATS)
    user.click("My chats")
    user.will_pick(tmp_path / "chats")
    user.click("Choose my chats")
    user.wait_for_counts()
    return window


def test_rows_are_counted_sorted_and_kept_current(user, window, tmp_path):
    assert user.cells(Column.CHATS) == ["0", "2", "3"]
    assert 0 < float(user.cells(Column.FICTION)[1]) < 1
    header = window.entries.table.horizontalHeader()
    place = QPoint(header.sectionViewportPosition(Column.CHATS) + 20, 8)
    QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert user.cells(Column.PHRASE) == [SHIVER, "smirk", "ozone"]

    assert "1 entry never occurs" in window.chats.unused.text()
    user.click("Switch them off")
    assert [entry.enabled for entry in user.stored().entries] == [False, True, True]

    write_chat(tmp_path / "chats", (*REPLIES, "It smelled of ozone."))
    window.returned.emit()
    user.wait_for_counts()
    assert user.cells(Column.CHATS) == ["3", "2", "1"]


def test_an_entry_is_narrowed_by_the_sentences_that_it_catches(user, window):
    uses = window.inspector.uses
    user.click_row(2)
    user.wait_for_counts()
    assert uses.counts.text().startswith("3 times in your chats")
    user.click("Allow", uses)
    user.wait_for_counts()
    (spared,) = user.stored().entries[2].spared
    assert spared.lower() != SHIVER
    assert user.cells(Column.CHATS)[2] == "2"
    user.click(spared[:10], uses)
    user.wait_for_counts()
    assert (user.stored().entries[2].spared, user.cells(Column.CHATS)[2]) == ((), "3")

    user.click_row(1)
    user.wait_for_counts()
    assert any("&lt;b&gt;" in each.text() for each in uses.findChildren(QLabel))
    user.click("Only in narration")
    user.wait_for_counts()
    assert (user.stored().entries[1].narration_only, user.cells(Column.CHATS)[1]) == (True, "1")


def test_one_tick_gives_a_selection_its_wordings(user):
    user.start("her mind raced", Entry("smirk", inflect=True), "ozone")
    user.keys("Down Ctrl+A")
    user.click("Any wording")
    assert all(entry.inflect for entry in user.stored().entries)


def test_an_everyday_word_is_flagged_as_it_is_typed(user):
    explanation = user.start().inspector.explanation
    user.type("more")
    user.wait()
    assert "“more”" in explanation.warning.text()
    user.keys("Return")
    user.type("ozone")
    user.wait()
    assert not explanation.warning.isVisible()
    assert user.cells(Column.COLLATERAL) == ["everyday language"]


def test_one_entry_is_shown_on_all_models(user, home):
    Library(home).profiles.create(Profile("Zed", "Fimbulvetr-11B-v2"))
    user.start("smirk")
    user.open_profile("Noir")
    user.wait()
    user.click_row(0)
    user.click("On all my models")
    table = user.top.findChild(Table)
    assert user.cells(0, table) == ["L3-8B-Stheno-v3.2", "Fimbulvetr-11B-v2"]
    assert user.cells(2, table) == ["␣smirk", "␣sm irk"]


def test_a_hosted_models_rows_say_what_becomes_of_them(user):
    window = user.start("smirk", model="claude-opus-4", destination="sillytavern-chat/claude")
    assert user.cells(Column.STATUS) == ["asked for in the prompt"]
    assert window.header.setup.tokenizer.text() == "Takes no bias"
    assert not window.header.setup.verdict.isVisible()


def test_a_packs_update_is_offered_above_the_list(user):
    offer = user.start(*earlier_versions("roleplay-cliches")[-1]).entries.pack_update
    assert "for a long moment" not in user.texts()
    user.click(offer.buttons[0].text(), offer)
    assert "for a long moment" in user.texts()
    assert not offer.isVisible()
