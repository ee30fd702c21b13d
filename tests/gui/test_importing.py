from ltbias_gui.gui.panels.entry_model import BIAS
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.profile import BAN, Entry
from tests.gui.conftest import drop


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
