from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library.library import Library


def test_a_profile_is_copied_to_another_model(user, home):
    user.start("smirk")
    user.command("move")
    user.type("Fimbulvetr-11B-v2", into=user.top.model)
    user.wait()
    assert user.cells(2, user.top.table) == ["␣smirk"]
    user.click("Make the copy")
    assert len(Library(home).profiles.listing().profiles) == 2
    assert user.cells(0, user.command("diff").findChild(Table)) == ["Model"]
