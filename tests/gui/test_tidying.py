from ltbias_gui.gui.dialogs import tidy

LIST = ["tapestry", "rich tapestry", "tapestry", "her gaze", "his gaze"]


def test_one_button_tidies_and_one_undo_brings_all_back(user):
    user.start(*LIST)
    tidy.show(user.window, user.session)
    user.wait()
    assert user.top.heading.text().startswith("5 entries become 2")
    user.click("Tidy up")
    assert user.texts() == ["tapestry", "(her|his) gaze"]
    user.keys("Ctrl+Z")
    assert user.texts() == LIST


def test_a_kind_can_be_left_as_it_is(user):
    user.start(*LIST)
    tidy.show(user.window, user.session)
    user.wait()
    user.click("Variants")
    user.click("Tidy up")
    assert user.texts() == ["tapestry", "her gaze", "his gaze"]
