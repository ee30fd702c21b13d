import json
from itertools import permutations

from ltbias_gui.gui.dialogs.packs import PackChoice
from ltbias_gui.gui.panels.entry_model import Column
from ltbias_gui.library.library import Library
from ltbias_gui.profile import BAN, Entry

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


def test_mining_adds_ignores_protects_and_tunes(user, tmp_path, home):
    write_chats(tmp_path / "chats")
    user.start("sparkling", model="smollm2")
    user.command("mine")
    user.will_pick(tmp_path / "chats")
    user.click("Choose a folder")
    dialog = user.top
    first, second = dialog.tables[0].rows[:2]
    assert first.examples[0].match in dialog.examples.toPlainText()
    user.keys("A I")
    assert user.texts() == ["sparkling", first.text]
    assert list(Library(home).settings.get("ignored", dict)) == [second.text]
    user.click("Protect 2 names")
    assert set(user.stored().protected) == {"Mira", "Robin"}
    assert not user.stored().chat_counts
    user.click("Tune my plan")
    assert user.stored().chat_counts
    user.click("Close")
    user.wait_for_counts()
    assert user.cells(Column.CHATS) == ["0", "24"]


def test_what_the_list_already_catches_is_left_out(user, tmp_path):
    write_chats(tmp_path / "chats")
    user.start(Entry("chuckled", BAN), model="smollm2")
    user.session.remember(chats=[str(tmp_path / "chats")])
    user.command("mine")
    assert user.top.tables[0].model().index(0, 3).data() == "works"
    assert not any("chuckled" in found.text for found in user.top.tables[0].rows)


def test_a_pack_is_shown_before_it_is_ticked(user):
    user.start(model="smollm2")
    choice = user.command("packs").findChild(PackChoice)
    choice.list.setFocus()
    user.keys("Down")
    assert "Elara" in user.cells(0, choice.contents)
    assert "keep inventing" in choice.description.text()
    assert choice.ticked == []
    user.keys("Space End Space")
    user.click("Add")
    assert "name of your persona" in user.top.job.banner.text()
    user.type("Tam", into=choice.persona)
    user.click("Add")
    stored = user.stored()
    assert {entry.source for entry in stored.entries} == {"stock-names", "dont-speak-for-me"}
    assert (stored.persona, user.top.windowTitle()) == ("Tam", "Don't speak for me")
