import json
from itertools import permutations

from ltbias_gui.gui.panels.entry_model import CHATS
from ltbias_gui.library.library import Library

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
