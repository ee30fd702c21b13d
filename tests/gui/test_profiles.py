from dataclasses import replace

from ltbias_gui.gui.panels.entry_model import Column
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import profiles
from ltbias_gui.profile import Entry, Profile


def add(user, text):
    user.keys("Ctrl+L")
    user.type(text)
    user.keys("Return")
    user.wait()


def lists(home):
    listing = Library(home).profiles.listing()
    return {profile.name: [entry.text for entry in profile.entries] for profile in listing.profiles}


def menu_lines(user):
    menu = user.window.header.profile.menu()
    menu.aboutToShow.emit()
    return [action.text() for action in menu.actions()]


def path_of(user):
    return user.session.library.profiles.path(user.session.current.key)


def test_one_list_is_used_with_another_model(user, home):
    user.start("smirk")
    user.command("move")
    user.type("Fimbulvetr-11B-v2", into=user.top.model)
    user.wait()
    user.click("Add this profile")
    add(user, "ozone")
    assert list(lists(home).values()) == [["smirk", "ozone"]] * 2
    assert menu_lines(user)[:2] == ["Fimbulvetr-11B-v2", "Noir (Fimbulvetr-11B-v2)\tshared list"]
    user.keys("Ctrl+Z")
    assert list(lists(home).values()) == [["smirk"]] * 2
    user.tab(user.command("settings").tabs, "Shared list")
    assert user.untick(user.top.sharing) == "Keep this list in step with “Noir”"
    user.click("OK")
    add(user, "glint")
    assert lists(home)["Noir"] == ["smirk"]


def test_a_separate_copy_is_made_for_another_model(user, home):
    user.start("smirk")
    user.command("move")
    user.type("Fimbulvetr-11B-v2", into=user.top.model)
    user.wait()
    assert user.cells(0, user.top.table) == ["smirk"]
    user.click("Keep both in step")
    user.click("Add this profile")
    assert not user.session.linked
    user.tab(user.command("history").tabs, "Compare with another")
    assert user.cells(0, user.top.changes) == ["Model"]


def test_the_other_models_name_suggests_where_it_is_played(user):
    user.start("smirk", destination="sillytavern-text/llamacpp")
    user.type("gpt-4o", into=user.command("move").model)
    user.wait()
    user.click("Add this profile")
    assert user.stored().destination == "sillytavern-chat/openai"
    assert user.session.linked[0].destination == "sillytavern-text/llamacpp"


def test_a_missing_tokenizer_is_offered_in_the_copy_dialog(user):
    user.start("smirk")
    dialog = user.command("move")
    user.type("gemma-3-27b-it", into=dialog.model)
    user.wait()
    assert dialog.fix.banner.buttons[0].isVisible()


def test_a_character_gets_a_profile_of_their_own_that_shares_the_list(user, home):
    header = user.start("smirk").header
    assert header.characters.text() == "For all characters"
    user.type("Seraphina", into=user.command("move").characters)
    user.click("Add this profile")
    add(user, "ozone")
    assert lists(home) == {"Noir": ["smirk", "ozone"], "Noir (Seraphina)": ["smirk", "ozone"]}
    assert header.characters.text() == "Only for Seraphina"
    user.click("Only for Seraphina")
    user.keys("Ctrl+A Del")
    user.click("OK")
    assert (user.stored().characters, header.characters.text()) == ((), "For all characters")


def test_the_settings_write_only_what_was_changed(user, home):
    user.start("smirk", protected=("Ann, Jr.",))
    other, theirs = Library(home), user.stored()
    user.command("settings")
    theirs = profiles.save(other, theirs, replace(theirs, protected=("Ann, Jr.", "Tom")))
    user.session.reload()
    user.click("OK")
    assert user.stored() == theirs

    dialog = user.command("settings")
    profiles.save(other, theirs, replace(theirs, protected=("Ann, Jr.", "Eve"), language="de"))
    user.session.reload()
    dialog.protected.appendPlainText("Bob, Cy")
    user.type("Seraphina", into=dialog.characters)
    user.type("Ann", into=dialog.persona)
    user.tab(dialog.tabs, "Language and limits")
    user.type("300", into=dialog.max_ids)
    user.click("OK")
    assert user.stored() == replace(
        theirs,
        protected=("Ann, Jr.", "Eve", "Bob", "Cy"),
        language="de",
        characters=("Seraphina",),
        persona="Ann",
        max_ids=300,
    )


def test_an_edit_waits_for_a_file_that_is_away(user, home, tmp_path):
    alerts = user.start("smirk").alerts
    profiles.create(Library(home), Profile("First"))
    path_of(user).rename(tmp_path / "away")
    user.qtbot.waitUntil(lambda: "“Noir” was moved or deleted" in alerts.missing.text())
    add(user, "ozone")
    assert lists(home) == {"First": []}
    (tmp_path / "away").rename(path_of(user))
    user.qtbot.waitUntil(alerts.isHidden)
    assert lists(home) == {"First": [], "Noir": ["smirk", "ozone"]}


def test_an_edit_waits_for_a_typo_to_be_mended(user):
    alerts = user.start("smirk").alerts
    sound = path_of(user).read_bytes()
    path_of(user).write_bytes(sound.replace(b'"smirk"', b'"glint'))
    user.qtbot.waitUntil(lambda: "“Noir” can't be read" in alerts.unreadable.text())
    add(user, "ozone")
    path_of(user).write_bytes(sound.replace(b'"smirk"', b'"glint"'))
    user.qtbot.waitUntil(alerts.isHidden)
    assert user.texts() == user.cells(Column.PHRASE) == ["glint", "ozone"]


def test_deleting_says_who_includes_it(user, home):
    window = user.start("smirk")
    profiles.create(Library(home), Profile("Outer", includes=(user.session.current.key,)))
    user.command("delete")
    assert "included by “Outer”" in window.alerts.notice.text()
    assert user.command("settings").sharing.item(0).text().endswith("“Noir” (missing)")


def test_a_conflicting_copy_can_be_kept_as_a_profile(user, home):
    window = user.start("smirk")
    path = path_of(user)
    copy = path.with_stem(f"{path.stem} (conflicted copy)")
    copy.write_bytes(path.read_bytes().replace(b"smirk", b"ozone"))
    user.qtbot.waitUntil(lambda: copy.name in window.alerts.conflict.text())
    user.click("Compare and merge")
    assert user.cells(0, user.top.findChild(Table)) == ["“ozone”", "“smirk”"]
    user.click("Keep both")
    assert lists(home) == {"Noir": ["smirk"], "Noir 2": ["ozone"]}


def test_versions_say_what_changed_and_can_be_named(user):
    user.start(Entry("smirk"))
    add(user, "ozone")
    dialog = user.command("history")
    assert user.cells(1, dialog.table) == ["Added “ozone”", "First version"]
    user.type("Before ozone", into=dialog.name)
    user.keys("Return Escape")
    user.wait()
    assert user.texts() == ["smirk", "ozone"]
    assert user.cells(2, user.command("history").table) == ["", "Before ozone"]
