import json

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.sillytavern import biases, round_trip  # noqa: F401


def test_first_start_leaves_a_working_profile(user):
    user.open()
    user.type("Cydonia-24B-v4")
    user.click("Don't speak for me")
    user.type("Robin", into=user.window.pages.currentWidget().form.packs.persona)
    user.click("Create my profile")
    user.click("Copy")
    assert json.loads(QApplication.clipboard().text()) == ["\nRobin:"]
    user.click("Close")
    assert "Robin" in user.texts()
    user.click("Export…")
    banned = json.loads(user.top.prepared.export.text)["banned_tokens"].replace('"', "").split("\n")
    assert any(string in "a shiver down her spine" for string in banned)


def test_enter_on_a_suggested_model_picks_it_without_leaving_the_form(user):
    form = user.open().pages.currentWidget().form
    QTest.keyClicks(form.model, "mag-mell")
    user.keys("Down Return")
    assert form.model.text() == "MN-12B-Mag-Mell"
    assert user.session.profile is None
    user.keys("Return")
    assert user.stored().model == "MN-12B-Mag-Mell"
