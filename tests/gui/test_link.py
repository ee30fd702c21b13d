import json
import shutil

import pytest

from ltbias_gui.gui.theme import Tone
from ltbias_gui.library.library import Library
from ltbias_gui.link import handover, installation, repair
from ltbias_gui.profile import Profile
from tests.gui.test_relay import headline, until
from tests.library.test_happened import report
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
    user.qtbot.waitUntil(lambda: user.window.live.keeper.is_current, timeout=60_000)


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
    assert user.window.link.text() == "Linked"
    user.open_profile("Noir")
    assert user.window.link.text() == "Not in use"
    assert "Twin" in user.window.link.toolTip()


def test_a_removed_extension_is_said_and_can_be_put_back(user, folder):
    user.click("Close")
    shutil.rmtree(folder / "extensions")
    add(user, "smirk")
    assert headline(user, "not up to date").tone is Tone.ERROR
    assert "smirk" in user.texts() and user.window.link.text() == "Link out of date"
    user.click("Mend the link")
    user.click("Link again")
    assert user.window.link.text() == "Linked"
    assert SMIRK in dict(planned(folder)["ids"])


def test_a_failed_write_is_shown_until_it_succeeds_by_itself(user, folder):
    user.click("Close")
    blocked = folder / installation.DATA_FILE
    blocked.unlink()
    blocked.mkdir()  # like a full disk, it fails the write
    add(user, "smirk")
    banner = headline(user, "Can't write")
    user.open_profile("Second")
    assert banner.tone is Tone.ERROR and "Can't write" in banner.text()
    blocked.rmdir()
    until(user, lambda: "Can't write" not in banner.text())
    assert "smirk" in blocked.read_text("utf-8")


def test_a_hand_edit_of_any_profile_reaches_the_link(user, folder):
    user.click("Close")
    path = user.session.library.profiles.path(user.session.current.key)
    user.open_profile("Second")
    path.write_text(path.read_text("utf-8").replace("tapestry", "ministrations"), "utf-8")
    until(user, lambda: "ministrations" in json.dumps(linked_data(folder)))


def test_a_ban_from_the_chat_is_an_edit_that_can_be_undone(user, folder):
    user.click("Close")
    ban = folder / handover.FOLDER / "ltbias-ban-1.json"
    ban.write_text(json.dumps({"profile": user.session.current.key, "text": "smirk"}))
    until(user, lambda: "smirk" in user.texts())
    assert "Banned “smirk”" in user.window.alerts.notice.text()
    assert SMIRK in dict(planned(folder)["ids"])
    user.command("undo")
    user.qtbot.wait(700)  # the ban must not be taken again
    assert user.texts() == ["tapestry"]


def test_the_headline_tells_what_got_through_and_turns_repair_on(user, folder):
    user.click("Close")
    assert headline(user, "Forecast").tone is not Tone.OK
    report(folder, user.session.current.key, delivery="prompt", through=["tapestry"] * 2)
    assert headline(user, "2 got through").tone is Tone.WARNING
    user.click("See them")
    assert user.cells(1, user.window.caught.table) == ["Got through"] * 2
    user.click("Turn on repair", user.window.header)
    assert repair.switched_on(folder) == []
    user.click("Turn on repair")
    assert repair.switched_on(folder) == ["chat/claude"]
    until(user, lambda: [b.text() for b in user.window.header.banner.buttons] == ["See them"])
