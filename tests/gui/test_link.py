import shutil

import pytest

from ltbias_gui.library.library import Library
from ltbias_gui.profile import Profile
from tests.link.conftest import linked_data, make_install, planned

SMIRK = 86124


@pytest.fixture
def folder(user, tmp_path, home):
    """SillyTavern's, linked through the dialog, which is still open."""
    made = make_install(tmp_path / "SillyTavern")
    Library(home).profiles.create(Profile("Second", "qwen2"))
    window = user.start("tapestry")
    user.session.open(user.session.library.profiles.named("Noir").key)
    user.will_pick(tmp_path / "SillyTavern")
    user.click("Link to SillyTavern", window.header)
    user.click("Choose its folder")
    return made


def caught_up(user):
    user.qtbot.waitUntil(lambda: user.window.link.is_current, timeout=60_000)


def add(user, text):
    user.type(text, into=user.window.entries.add_line)
    user.keys("Return")


def test_edits_reach_the_link_even_if_the_window_closes_at_once(user, folder):
    user.click("Close")
    assert user.window.link.text() == "Linked"
    add(user, "smirk")
    caught_up(user)
    assert SMIRK in dict(planned(folder)["ids"])
    user.command("undo")
    caught_up(user)
    assert SMIRK not in dict(planned(folder)["ids"])
    add(user, "smirk")
    user.close()
    assert SMIRK in dict(planned(folder)["ids"])


def test_profiles_are_chosen_and_the_link_removed(user, folder):
    profiles = user.top.profiles
    profiles.setFocus()
    profiles.setCurrentRow(0)
    user.keys("Space")
    caught_up(user)
    assert [each["name"] for each in linked_data(folder)["profiles"]] == ["Second"]
    assert user.window.link.text() == "Not linked"
    user.click("Remove the link")
    assert list(folder.rglob("*ltbias*")) == []
    assert user.window.link.text() == "Link to SillyTavern…"


def test_a_profile_that_the_link_passes_over_says_so(user, folder):
    user.click("Close")
    user.session.create("", Profile("Twin", user.session.current.model))
    assert user.window.link.text() == "Not in use"
    assert "Noir" in user.window.link.toolTip()


def test_a_failure_is_said_and_can_be_mended(user, folder, qtbot):
    user.click("Close")
    caught_up(user)
    shutil.rmtree(folder / "extensions")
    with qtbot.waitSignal(user.session.announced, timeout=60_000) as said:
        add(user, "smirk")
    assert "not up to date" in said.args[0]
    assert "smirk" in user.texts()
    user.click("Link out of date", user.window.header)
    user.click("Link again")
    caught_up(user)
    assert user.window.link.text() == "Linked"
    assert SMIRK in dict(planned(folder)["ids"])
