import random

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from ltbias_gui.gui.panels.entry_model import BIAS, HITS, PHRASE, TAGS
from ltbias_gui.gui.panels.trial import TrialPanel
from ltbias_gui.library.library import Library
from ltbias_gui.plan.views import Mark
from ltbias_gui.profile import BAN, Entry, Mode, Profile

SHIFT = Qt.KeyboardModifier.ShiftModifier


def test_the_preview_follows_typing_and_enter_adds(user):
    forms = user.start(model="Fimbulvetr-11B-v2").inspector.forms
    user.type("smirk")
    user.wait()
    assert [(chip.shown, chip.token) for chip in forms.forms[0].chips] == [
        ("␣sm", 991),
        ("irk", 7316),
    ]
    _, also, safe = (line.text for line in forms.lines[0])
    assert "smug" in also
    assert "smile" in safe
    assert not user.texts()
    user.keys("Return")
    assert user.stored().entries[0].inflect
    assert user.texts() == ["smirk"]


def test_a_pattern_expands_and_is_one_undo(user):
    user.start()
    user.type("(eye|eyes) (glint|gleam)")
    user.keys("Return")
    assert user.texts() == ["eye glint", "eye gleam", "eyes glint", "eyes gleam"]
    user.keys("Ctrl+Z")
    assert user.texts() == []
    user.keys("Ctrl+Shift+Z")
    assert len(user.texts()) == 4


def test_bad_input_is_refused_and_nothing_changes(user):
    window = user.start("smirk")
    before = user.stored()
    user.type("   ")
    user.keys("Return")
    assert "needs a word" in window.alerts.refusal.text()
    for text in ("500", "nan"):
        user.click_row(0, column=BIAS)
        user.keys("F2")
        user.type(text)
        user.keys("Return")
        assert f"not {text}" in window.alerts.refusal.text()
    assert user.stored() == before


def test_editing_many_from_the_keyboard(user):
    window = user.start("smirk", "ozone", "glint")
    user.keys("Down Shift+Down Ctrl+B")
    user.type("-2")
    user.keys("Return")
    assert user.cells(BIAS) == ["−2", "−2", "−5"]
    assert window.inspector.bias.meaning.text() == "odds ÷ 7.4"
    user.keys("Ctrl+L Down Space")
    assert [entry.enabled for entry in user.stored().entries] == [False, False, True]
    user.keys("Del")
    assert user.texts() == ["glint"]
    user.keys("Return")
    user.type("gleam")
    user.keys("Return")
    assert user.texts() == ["gleam"]
    user.keys("Ctrl+Z " * 4)
    assert [(e.text, e.bias, e.enabled) for e in user.stored().entries] == [
        (text, -5, True) for text in ("smirk", "ozone", "glint")
    ]


def test_sorting_and_filtering_keep_the_selection(user, qtmodeltester):
    entries = user.start("smirk", Entry("ozone", tags=("smell",)), "glint").entries
    qtmodeltester.check(entries.model)
    user.click_row(0)
    header = entries.table.horizontalHeader()
    QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(20, 8))
    assert user.cells(PHRASE) == ["glint", "ozone", "smirk"]
    user.keys("Ctrl+F")
    user.type("sm")
    assert user.cells(PHRASE) == ["ozone", "smirk"]
    assert [entry.text for entry in entries.selected()] == ["smirk"]
    user.keys("Escape")
    assert len(user.cells(PHRASE)) == 3
    assert user.texts() == ["smirk", "ozone", "glint"]


def test_a_tick_in_the_inspector_is_kept(user):
    forms = user.start("tapestry").inspector.forms
    user.click_row(0)
    user.wait()
    QTest.mouseClick(forms.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(14, 17))
    user.wait()
    assert user.cells(HITS) == ["skipped"]
    assert [(tick.piece, tick.on) for tick in user.stored().entries[0].overrides] == [
        (" tape", False)
    ]
    forms.setFocus()
    user.keys("Space")
    user.wait()
    assert user.cells(HITS) == ["␣tape"]


def test_tags_and_mode_in_bulk(user):
    inspector = user.start(Entry("—", tags=("dash",)), "*").inspector
    user.click_row(0)
    user.click_row(1, modifier=SHIFT)
    user.choose(inspector.mode, "containing")
    user.click("Notes")
    user.type("marks", into=inspector.tags)
    user.keys("Return")
    assert user.cells(TAGS) == ["marks, dash", "marks"]
    assert {entry.mode for entry in user.stored().entries} == {Mode.CONTAINING}


def test_a_problem_is_fixed_with_one_click(user):
    window = user.start(Entry("rain", 50))
    assert "over and over" in window.problems.banners[0].text()
    user.click("Lower to")
    assert user.cells(BIAS) == ["+3"]
    assert not window.problems.banners


def test_try_on_text_marks_the_right_place_after_an_emoji(user):
    window = user.start("tapestry")
    user.keys("Ctrl+2")
    box = window.findChild(TrialPanel).text
    box.setFocus()
    user.paste("😏😏 e\u0301 the tape and the tapestry")
    assert [each.cursor.selectedText() for each in box.extraSelections()] == ["tape", "tapestry"]
    assert [span.mark for span in box.spans] == [Mark.COLLATERAL, Mark.MEANT]
    assert "17401" in box.explanation(box.spans[0].start + 1)


def test_included_entries_are_shown_and_follow_their_base(user, home):
    other = Library(home).profiles
    base = other.create(Profile("Zbase", "zz", entries=(Entry("ozone"),)))
    user.start("smirk")
    dialog = user.command("settings")
    dialog.includes.setFocus()
    dialog.includes.setCurrentRow(0)
    user.keys("Space")
    user.click("OK")
    assert user.cells(TAGS) == ["", "from Zbase"]
    other.save(base, base.with_entries([*base.entries, Entry("glint")]))
    user.qtbot.waitUntil(lambda: user.cells(PHRASE) == ["smirk", "ozone", "glint"])


def test_random_actions_agree_with_a_simple_model(user):
    """The model is a list of (text, bias, on), with a list of its earlier states."""
    table = user.start().entries.table
    dice, states, place = random.Random(7), [[]], 0
    for step in range(150):
        rows = list(states[place])
        action = dice.choice(
            ["add"] * 3
            + ["undo", "undo", "redo"]
            + ["bias", "toggle", "delete", "retype"] * bool(rows)
        )
        if action in ("undo", "redo"):
            table.setFocus()
            user.keys("Ctrl+Z" if action == "undo" else "Ctrl+Y")
            place = max(0, place - 1) if action == "undo" else min(len(states) - 1, place + 1)
        else:
            if action == "add":
                user.keys("Ctrl+L")
                user.type(f"word{step}")
                user.keys("Return")
                rows.append((f"word{step}", -5, True))
            else:
                number = dice.randrange(len(rows))
                text, bias, on = rows[number]
                user.click_row(number)
                if action == "bias":
                    bias = dice.choice([value for value in (BAN, -1, 2) if value != bias])
                    user.keys("Ctrl+B")
                    user.type(str(bias))
                    user.keys("Return")
                elif action == "retype":
                    user.keys("Return")
                    user.type(text := f"other{step}")
                    user.keys("Return")
                else:
                    user.keys("Space" if action == "toggle" else "Del")
                rows[number : number + 1] = (
                    [] if action == "delete" else [(text, bias, on != (action == "toggle"))]
                )
            states[place + 1 :], place = [rows], place + 1
        assert [(e.text, e.bias, e.enabled) for e in user.stored().entries] == states[place], step
        assert user.cells(PHRASE) == [text for text, _, _ in states[place]]
