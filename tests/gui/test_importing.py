from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from ltbias_gui.gui.dialogs.import_rows import OUTCOME, PHRASE, STRENGTH
from ltbias_gui.profile import BAN, Entry, Mode
from tests.gui.conftest import LEFT, drop

GUIDE = """# Words I avoid
## Verbs
- smirk
- purr
## Rules
1. Read the list first
2. Pick another word
"""


def tick(user, number):
    table = user.top.table
    box = table.visualRect(table.model().index(number, PHRASE))
    QTest.mouseClick(table.viewport(), LEFT, pos=QPoint(box.left() + 10, box.center().y()))


def retype(user, number, column, text):
    user.click_row(number, user.top.table, column=column)
    user.keys("F2 Ctrl+A")
    user.type(text)
    user.keys("Return")


def biases(user):
    return [entry.bias for entry in user.stored().entries]


def test_an_import_is_previewed_merged_and_undone_at_once(user):
    user.start(Entry("smirk", BAN), "ozone")
    user.paste("smirk\nozone\nglint\ngleam")
    assert user.cells(OUTCOME, user.top.table) == ["stays never", "listed already", "new", "new"]
    assert len(user.texts()) == 2
    user.click("Use the imported")
    user.click("Import")
    assert biases(user) == [-5] * 4
    user.keys("Ctrl+Z")
    assert biases(user) == [BAN, -5]


def test_a_strength_is_asked_for_only_where_a_row_lacks_one(user):
    user.start()
    user.paste("smirk: -2\npurr: -3")
    assert not user.top.bias.isVisible()
    user.click("Cancel")
    user.paste("smirk: -2\npurr")
    assert user.top.bias.isVisible()


def test_groups_and_rows_are_ticked_and_edited(user, tmp_path):
    user.start()
    (tmp_path / "guide.md").write_text(GUIDE)
    table = drop(user, tmp_path / "guide.md").table
    assert user.cells(PHRASE, table) == ["Verbs", "smirk", "purr", "Rules"]
    tick(user, 2)
    user.click_row(3, table, column=STRENGTH)
    assert user.cells(STRENGTH, table)[::3] == ["1 of 2", "0 of 2"]
    tick(user, 3)
    tick(user, 4)
    retype(user, 1, PHRASE, "smirk(s)")
    retype(user, 5, STRENGTH, "ban")
    user.click("Import")
    assert [(e.text, e.mode, e.bias, e.tags, e.source) for e in user.stored().entries] == [
        ("smirk(s)", Mode.PATTERN, -5, ("Verbs",), ""),
        ("Pick another word", Mode.WORD, BAN, ("Rules",), "guide.md"),
    ]


def test_ambiguous_numbers_are_asked_about_and_ticks_outlast_the_answer(user):
    user.start()
    user.paste("smirk: 5\nchuckle: 3\npurr: 2")
    assert "What do the numbers" in user.top.banner.text()
    tick(user, 2)
    user.choose(user.top.numbers, "penalty")
    assert not user.top.banner.isVisible()
    user.click("Import")
    assert biases(user) == [-5, -3]


def test_commas_and_the_encoding_can_be_answered(user, tmp_path):
    user.start()
    (tmp_path / "list.txt").write_bytes("širdis, šypsena, sušnibždėjo".encode("cp1257"))
    dialog = drop(user, tmp_path / "list.txt")
    assert dialog.encoding.isVisible()
    assert len(user.cells(PHRASE, dialog.table)) == 3
    user.choose(dialog.encoding, "cp1257")
    user.choose(dialog.commas, "keep")
    user.click("Import")
    assert user.texts() == ["širdis, šypsena, sušnibždėjo"]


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


def test_a_new_profile_keeps_what_the_models_file_proved(user, tmp_path):
    user.start("smirk", model_architecture="recurrent", max_ids=50)
    (tmp_path / "Mine.txt").write_text("her mind raced\n/ozone/i")
    drop(user, tmp_path / "Mine.txt")
    user.click("Other wordings")
    user.click("Import")
    made = user.stored()
    assert (made.name, made.model_architecture, made.max_ids) == ("Mine", "recurrent", 50)
    assert [entry.inflect for entry in made.entries] == [True, False]


def test_a_row_in_doubt_is_shown_beside_its_line_and_taken_with_a_click(user):
    user.start()
    user.paste("Ban:\nozone\n\nDon't ban:\nrain")
    dialog = user.top
    user.click_row(2, dialog.table, column=STRENGTH)
    assert dialog.text.textCursor().block().text() == "rain"
    tick(user, 3)
    user.click("Import")
    assert user.texts() == ["ozone", "rain"]


def test_everyday_rows_are_named_and_unticked_at_once(user):
    user.start()
    user.paste("smirk\nmore\nBut")
    assert "everyday language" in user.top.common.text()
    assert user.cells(OUTCOME, user.top.table) == ["new", *["new · everyday language"] * 2]
    user.click("Untick them")
    assert not user.top.common.isVisible()
    user.click("Import")
    assert user.texts() == ["smirk"]


def test_a_list_that_comes_again_is_shown_by_its_changes(user, tmp_path):
    user.start()
    path = tmp_path / "slop.txt"
    path.write_text("smirk: -2\npurr: -2\norbs: -2\nmaw: -2")
    drop(user, path)
    tick(user, 2)
    user.click("Import")
    path.write_text("smirk: -2\npurr: -3\norbs: -2\nthrum: -2")
    dialog = drop(user, path)
    assert "1 new, 1 changed, 1 gone, 1 left out before, 1 listed" in dialog.heading.text()
    assert user.cells(PHRASE, dialog.table) == [
        *("New", "thrum", "Changed", "purr", "Gone", "maw", "Left out before", "Listed already")
    ]
    tick(user, 5)
    assert user.cells(OUTCOME, dialog.table)[1:6:2] == [
        "new",
        "replaces rarer −2",
        "will be removed",
    ]
    user.click("Import")
    assert (user.texts(), biases(user)) == (["smirk", "purr", "thrum"], [-2, -3, -2])
