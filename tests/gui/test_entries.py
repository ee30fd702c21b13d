import random

import pytest
from PySide6.QtCore import QPoint, QProcess, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from ltbias_gui.gui.panels.entry_model import Column
from ltbias_gui.gui.panels.forms import FormRow
from ltbias_gui.gui.theme import Tone
from ltbias_gui.library.library import Library
from ltbias_gui.plan.statuses import Status
from ltbias_gui.plan.views import Mark
from ltbias_gui.profile import BAN, Entry, Mode, Profile

PHRASE, BIAS, STATUS = Column.PHRASE, Column.STRENGTH, Column.STATUS
SHIFT = Qt.KeyboardModifier.ShiftModifier


def tags(user):
    return user.cells(PHRASE, role=Qt.ItemDataRole.AccessibleDescriptionRole)


def test_the_preview_follows_typing_and_enter_adds(user):
    explanation = user.start(model="Fimbulvetr-11B-v2").inspector.explanation
    user.type("smirk")
    user.wait()
    usual = explanation.view.forms[0]
    assert [(chip.shown, chip.token) for chip in usual.chips] == [("␣sm", 991), ("irk", 7316)]
    assert "smug" in [hit.word for hit in usual.collateral]
    assert "smile" in usual.safe
    assert not user.texts()
    user.keys("Return")
    assert user.stored().entries[0].inflect
    assert user.texts() == ["smirk"]


def test_a_pattern_is_one_row_with_examples(user):
    user.start()
    user.type("(eye|eyes) (glint|gleam)")
    user.wait()
    assert "eye glint" in user.window.inspector.explanation.view.examples
    user.keys("Return")
    assert [(e.text, e.mode) for e in user.stored().entries] == [
        ("(eye|eyes) (glint|gleam)", Mode.PATTERN)
    ]


def test_placeholders_are_offered_as_a_pattern(user):
    window = user.start()
    user.type("not X, but Y")
    assert window.entries.offer.text() == "Read as the pattern “not *, but”."
    user.keys("Return")
    assert [(e.text, e.mode) for e in user.stored().entries] == [("not *, but", Mode.PATTERN)]


def test_a_broken_pattern_says_why_while_it_is_typed(user):
    window = user.start()
    user.type("(ozone|tang")
    assert "(ozone" in window.inspector.explanation.sentence.text()
    user.keys("Return")
    assert not user.texts()
    assert "never closed" in window.entries.offer.text()


def test_a_pasted_line_of_several_is_not_one_entry(user):
    window = user.start()
    user.type("仿佛，不易察觉、指节泛白")
    user.keys("Return")
    assert user.texts() == ["仿佛", "不易察觉", "指节泛白"]
    user.paste("smirk, chuckle, grin")
    assert user.top is not window


def test_typing_a_listed_word_changes_only_what_was_asked_for(user):
    user.start(Entry("smirk", BAN, enabled=False))
    user.type("smirk")
    user.keys("Return")
    assert [(e.bias, e.enabled) for e in user.stored().entries] == [(BAN, True)]
    user.type("smirk")
    user.choose(user.window.inspector.bias.words, "rarer")
    user.click("Add", user.window.inspector)
    assert [e.bias for e in user.stored().entries] == [-2]


def test_a_linked_list_has_own_entries_and_exceptions(user, home):
    user.start("smirk", "ozone")
    first = user.session.current
    user.session.create("", Profile("Other", "gpt-4o"), linked_to=first)
    user.keys("Ctrl+L")
    user.type("glint")
    user.click("Only in this profile")
    user.click("Add", user.window.inspector)
    user.click_row(0)
    user.command("except")
    assert tags(user) == ["only here", "", "only here"]
    assert [e.enabled for e in user.stored().entries] == [False, True, True]
    others = Library(home).profiles.get(first.key).entries
    assert [(e.text, e.enabled) for e in others] == [("smirk", True), ("ozone", True)]


def test_ctrl_b_reaches_the_word_just_added_and_leads_back(user):
    user.start()
    for word in ("smirk", "glint"):
        user.type(word)
        user.keys("Return Ctrl+B")
        user.type("ban")
        user.keys("Return")
    assert [(e.text, e.bias) for e in user.stored().entries] == [("smirk", BAN), ("glint", BAN)]


def test_bad_input_is_refused_and_nothing_changes(user):
    window = user.start("smirk")
    before = user.stored()
    user.type("   ")
    user.keys("Return")
    assert "needs a word" in window.entries.offer.text()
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
    assert user.cells(BIAS) == ["rarer −2", "rarer −2", "much rarer −5"]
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
    inspector = user.start("tapestry").inspector
    user.click_row(0)
    user.wait()
    for on, status in ((False, Status.NO_EFFECT), (True, Status.WORKS)):
        box = next(row.box for row in inspector.findChildren(FormRow) if row.isVisible())
        QTest.mouseClick(box, Qt.MouseButton.LeftButton, pos=QPoint(6, box.height() // 2))
        user.wait()
        assert [(o.piece, o.on) for o in user.stored().entries[0].overrides] == [(" tape", on)]
        assert inspector.explanation.view.status is status


def test_sparing_a_word_names_the_entries_that_it_stops(user):
    window = user.start("tapestry", "smirk", destination="llamacpp")
    assert window.header.banner.tone is Tone.OK
    user.click_row(0)
    user.wait()
    user.click("tape", window.inspector)
    assert user.stored().protected == ("tape",)
    assert "“tapestry”" in window.header.setback.text()
    assert window.header.banner.tone is not Tone.OK
    user.click("Undo", window.header)
    assert user.stored().protected == ()
    assert not window.header.setback.isVisible()


def test_a_phrase_without_effect_offers_a_mild_bias_with_its_cost(user):
    window = user.start(Entry("eyes widened slightly", BAN), destination="llamacpp")
    user.click_row(0)
    user.wait()
    assert "in 10,000" in window.inspector.explanation.view.offers[-1].label
    user.click("Make “widened” rarer")
    assert [(e.text, e.bias) for e in user.stored().entries[1:]] == [("widened", -2)]
    assert window.toast.text() == "Added “widened”."


def test_a_tag_that_only_repeats_the_source_is_not_shown(user):
    filters = user.start(Entry("smirk", tags=("slop", "face"), source="slop.txt")).entries.filters
    assert tags(user) == ["face"]
    assert filters.group.findData("Tagged slop") < 0


def test_filters_by_status_tag_and_source(user):
    filters = user.start(
        Entry("smirk", tags=("face",)),
        Entry("ozone", source="Smells"),
        Entry("it was the", BAN, tags=("face",)),
        destination="llamacpp",
    ).entries.filters
    user.choose(filters.group, "No effect")
    assert filters.group.currentText() == "No effect (1)"
    assert (user.cells(PHRASE), filters.shown.text()) == (["it was the"], "1 of 3")
    user.choose(filters.group, "Working")
    assert user.cells(PHRASE) == ["smirk", "ozone"]
    user.choose(filters.group, "Tagged face")
    assert user.cells(PHRASE) == ["smirk", "it was the"]
    user.choose(filters.group, "From Smells")
    assert user.cells(PHRASE) == ["ozone"]


def test_bulk_edits_touch_only_the_rows_shown(user):
    window = user.start(*(f"{word} {n}" for n in range(60) for word in ("red", "blue")))
    user.keys("Down Ctrl+A Ctrl+F")
    user.type("red")
    user.keys("Ctrl+B")
    user.type("ban")
    user.keys("Return")
    assert {e.bias for e in user.stored().entries if "blue" in e.text} == {-5}
    window.entries.table.setFocus()
    user.keys("Ctrl+A Del")
    assert user.texts() == [f"blue {n}" for n in range(60)]


def test_the_filter_and_half_typed_text_stay_with_their_profile(user, home):
    other = Library(home).profiles.create(Profile("Zed", "zz", entries=(Entry("ozone"),)))
    entries = user.start("smirk").entries
    first = user.session.current.key
    user.type("sm", into=entries.filters.line)
    user.type("glin", into=entries.add_line)
    user.session.open(other.key)
    assert (user.cells(PHRASE), entries.add_line.text()) == (["ozone"], "")
    user.session.open(first)
    assert entries.add_line.text() == "glin"
    user.session.open(other.key)
    user.close()
    stored = Library(home).profiles
    assert [e.text for e in stored.get(first).entries] == ["smirk", "glin"]
    assert [e.text for e in stored.get(other.key).entries] == ["ozone"]


def test_a_new_plan_leaves_open_editors_alone(user):
    inspector = user.start("smirk", "ozone").inspector
    user.click_row(0)
    user.click("Match, tags")
    for begin in (lambda: user.keys("Return"), inspector.note.setFocus):
        begin()
        user.type("half")
        user.session.replan()
        user.wait()
        assert QApplication.focusWidget().text() == "half"
        user.session.finishing.emit()
    assert [(e.text, e.note) for e in user.stored().entries] == [("half", "half"), ("ozone", "")]


def test_a_new_plan_leaves_a_cell_ready_to_be_typed_over(user):
    user.start("smirk")
    user.click_row(0)
    user.keys("Return")
    user.session.replan()
    user.wait()
    user.type("glint")
    user.keys("Return")
    assert [entry.text for entry in user.stored().entries] == ["glint"]


def test_mixed_values_show_as_mixed(user):
    inspector = user.start(Entry("a1", -2, note="x"), Entry("b1", BAN, Mode.EXACT)).inspector
    user.keys("Down Ctrl+A")
    for combo in (inspector.bias.words, inspector.mode):
        assert (combo.currentIndex(), combo.placeholderText()) == (-1, "Mixed")
    user.choose(inspector.bias.words, "much rarer")
    assert [(e.bias, e.note) for e in user.stored().entries] == [(-5, "x"), (-5, "")]


def test_columns_can_be_dragged(user):
    table = user.start("smirk").entries.table
    header, width = table.horizontalHeader().viewport(), table.columnWidth(PHRASE)
    QTest.mouseMove(header, QPoint(width - 1, 8))
    QTest.mousePress(header, Qt.MouseButton.LeftButton, pos=QPoint(width - 1, 8))
    QTest.mouseMove(header, QPoint(width - 41, 8))
    QTest.mouseRelease(header, Qt.MouseButton.LeftButton, pos=QPoint(width - 41, 8))
    user.session.edited.emit()
    assert table.columnWidth(PHRASE) == width - 40


def test_tags_and_mode_in_bulk(user):
    inspector = user.start(Entry("—", tags=("dash",)), "*").inspector
    user.click_row(0)
    user.click_row(1, modifier=SHIFT)
    user.click("Match, tags")
    user.choose(inspector.mode, "containing")
    user.type("marks", into=inspector.tags)
    user.keys("Return")
    assert tags(user) == ["marks, dash", "marks"]
    assert {entry.mode for entry in user.stored().entries} == {Mode.CONTAINING}


def test_a_problem_is_fixed_with_one_click(user):
    window = user.start(Entry("rain", 50))
    user.keys("Ctrl+4")
    assert "over and over" in window.problems.banners[0].text()
    user.click("Lower to")
    assert user.cells(BIAS) == ["commoner +3"]
    assert not window.problems.banners


def test_try_on_text_marks_the_right_place_after_an_emoji(user):
    window = user.start("tapestry")
    user.keys("Ctrl+2")
    box = window.trial.text
    user.paste("😏😏 e\u0301 the tape and the tapestry")
    assert [each.cursor.selectedText() for each in box.extraSelections()] == ["tape", "tapestry"]
    assert [span.mark for span in box.spans] == [Mark.COLLATERAL, Mark.MEANT]
    assert "17401" in box.explanation(box.spans[0].start + 1)


@pytest.mark.parametrize("setting", [{"destination": "authors-note"}, {"model": "claude-opus-4"}])
def test_try_on_text_needs_no_bias(user, setting):
    box = user.start("tapestry", **setting).trial.text
    user.keys("Ctrl+2")
    user.paste("the tape and the tapestry")
    assert [each.cursor.selectedText() for each in box.extraSelections()] == ["tapestry"]


def test_try_on_text_goes_on_after_the_worker_dies(user, qtbot):
    box = user.start("tapestry").trial.text
    process = user.session.worker.findChildren(QProcess)[-1]
    with qtbot.waitSignal(process.finished):
        process.kill()
    user.keys("Ctrl+2")
    user.paste("a tapestry")
    assert [span.mark for span in box.spans] == [Mark.MEANT]


def test_included_entries_are_shown_and_follow_their_base_until_that_is_ended(user, home):
    other = Library(home).profiles
    base = other.create(Profile("Zbase", "zz", entries=(Entry("ozone"),)))
    user.start("smirk", includes=(base.key,))
    assert tags(user) == ["", "from Zbase"]
    other.save(base, base.with_entries([*base.entries, Entry("glint")]))
    user.qtbot.waitUntil(lambda: user.cells(PHRASE) == ["smirk", "ozone", "glint"])
    dialog = user.command("settings")
    user.tab(dialog.tabs, "Shared list")
    assert user.untick(dialog.sharing) == "Also use the entries of “Zbase”"
    user.click("OK")
    assert (user.cells(PHRASE), user.stored().includes) == (["smirk"], ())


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
