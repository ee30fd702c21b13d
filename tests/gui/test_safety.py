"""Profiles, and that nothing is lost."""

import errno
import os
import sys
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QApplication, QLabel

from ltbias_gui import log
from ltbias_gui.formats.read.reader import read_file
from ltbias_gui.gui.app import open_window, report_fault
from ltbias_gui.gui.panels.entry_model import Column
from ltbias_gui.gui.theme import Theme
from ltbias_gui.gui.widgets.job_bar import JobBar
from ltbias_gui.library.delivery import exporting
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles.editing import adding
from ltbias_gui.profile import Entry


def names(home):
    return [profile.name for profile in Library(home).profiles.listing().profiles]


def test_rename_duplicate_delete_and_undo(user, home):
    user.start("smirk")
    user.command("rename")
    user.type("../<s>CON")
    user.keys("Return")
    user.wait()
    user.keys("Ctrl+D")
    assert names(home) == ["../<s>CON", "../<s>CON 2"]
    user.command("delete")
    assert names(home) == ["../<s>CON"]
    user.keys("Ctrl+Z")
    assert len(names(home)) == 2
    user.keys("Ctrl+Z Ctrl+Z")
    assert names(home) == ["Noir"]


def test_a_deleted_profile_is_restored_after_a_restart(user, home):
    user.start("smirk")
    user.command("delete")
    assert "Welcome to ltbias" in [
        each.text() for each in user.window.findChildren(QLabel) if each.isVisible()
    ]
    user.close()
    user.open()
    user.command("history")
    user.click("Restore")
    assert user.texts() == ["smirk"]


def test_what_is_being_typed_survives_closing(user):
    user.start("smirk")
    user.type("ozone")
    user.close()
    user.open()
    user.click_row(0)
    user.keys("Return")
    user.type("glint")
    user.close()
    user.open()
    assert user.texts() == ["glint", "ozone"]


def test_a_full_disk_keeps_the_edit_in_the_window(user, monkeypatch, tmp_path):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    window = user.start("smirk")
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        user.type("ozone")
        user.keys("Return")
        user.wait()
        assert "no space left" in window.alerts.unsaved.text()
        assert user.cells(Column.PHRASE) == ["smirk", "ozone"]
        assert user.cells(Column.TOKENS)[1].startswith("␣ozone")
        assert user.texts() == ["smirk"]
        assert not window.close()
        user.click("Cancel")
    user.will_pick(tmp_path / "copy.json")
    user.click("Save a copy")
    assert len(read_file(tmp_path / "copy.json").entries) == 2
    user.click("Try again")
    assert user.texts() == ["smirk", "ozone"]
    assert not window.alerts.isVisible()


def test_another_writer_is_never_overwritten_not_even_by_undo(user, home):
    user.start("smirk")
    user.type("ozone")
    user.keys("Return")
    theirs = user.stored()
    Library(home).profiles.save(
        theirs, replace(adding(theirs, [Entry("glint")]), protected=("Tom",))
    )
    user.keys("Ctrl+Z")
    assert user.texts() == user.cells(Column.PHRASE) == ["smirk", "glint"]
    assert user.stored().protected == ("Tom",)


def test_a_damaged_profile_is_offered_from_backup(user, home):
    user.start("smirk")
    user.close()
    (path,) = (home.data / "profiles").iterdir()
    path.write_bytes(b"\0\0\0")
    assert path.name in user.open().alerts.unreadable.text()
    user.click("Restore from backup")
    assert user.texts() == ["smirk"]
    assert [each.read_bytes() for each in (home.data / "damaged").iterdir()] == [b"\0\0\0"]


def test_an_earlier_version_is_browsed_and_restored(user):
    user.start("smirk")
    user.keys("Down Del")
    user.keys("Ctrl+Shift+H")
    user.wait()
    user.click("Restore this version")
    assert user.texts() == ["smirk"]


def test_the_layout_and_theme_are_remembered(user):
    window = user.start("smirk")
    window.resize(720, 720)  # within the screen that the tests have
    user.wait()
    window.set_theme(Theme.DARK)
    user.close()
    window = user.window = open_window(QApplication.instance(), Library(user.home))
    user.session = window.session
    user.wait()
    assert window.width() == 720
    assert window.palette().window().color().lightness() < 80


def test_a_worker_that_dies_is_reported_and_replaced(user):
    window = user.start("smirk")
    window.trial.text.setPlainText("A smirk.")
    user.wait()
    user.session.replan()
    user.qtbot.waitUntil(lambda: user.session.worker.busy)
    user.session.worker._process.kill()
    user.wait()
    assert "stopped unexpectedly" in window.header.banner.text()
    assert "stopped unexpectedly" in window.trial.detail.text()
    user.click("Try again")
    assert user.cells(Column.TOKENS) == ["␣smirk"]


def test_a_fault_is_logged_and_told(user, home):
    window = user.start()
    log.start(home)
    try:
        raise KeyError("lost")
    except KeyError:
        report_fault(window, *sys.exc_info())
    assert "errors.log" in window.alerts.refusal.text()
    assert "KeyError" in log.path(home).read_text()


def test_a_job_that_is_dropped_before_it_starts_leaves_no_progress_bar(qtbot, home):
    bar = JobBar(home)
    qtbot.addWidget(bar)
    bar.show()
    bar.run(pytest.fail, exporting.update_all)
    assert bar.cancel.isVisible()
    bar.worker.forget(exporting.update_all)
    qtbot.waitUntil(lambda: not bar.cancel.isVisible())
