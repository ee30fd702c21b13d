import subprocess
import sys

import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import Home
from ltbias_gui.gui import instance
from ltbias_gui.gui.instance import Instance
from ltbias_gui.library import worker

# A first ltbias that lies minimised, and says so when it is brought back.
FIRST = """
from PySide6.QtCore import QTimer
from ltbias_gui.gui import app

def minimised(*arguments, original=app.show_window):
    window = original(*arguments)
    window.showMinimized()
    timer = QTimer(window, interval=20)
    timer.timeout.connect(lambda: window.isMinimized() or print("raised", flush=True))
    timer.start()
    print("open", flush=True)
    return window

app.show_window = minimised
app.run_window()
"""


def test_a_second_start_raises_the_first_and_a_killed_one_is_no_obstacle(qapp):
    with subprocess.Popen(
        [sys.executable, "-c", FIRST], stdout=subprocess.PIPE, text=True
    ) as first:
        try:
            assert first.stdout.readline() == "open\n"
            second = subprocess.run(
                worker.own_command(), capture_output=True, text=True, timeout=60
            )
            assert second.returncode == 0 and "open already" in second.stdout
            assert first.stdout.readline() == "raised\n"
        finally:
            first.kill()
    assert Instance(Home.default()).claim()


def test_a_first_that_does_not_answer_is_reported_and_another_folder_is_free(
    qapp, home, tmp_path, monkeypatch
):
    monkeypatch.setattr(instance, "_PATIENCE_SECONDS", 0.1)
    first = Instance(home)
    assert first.claim()
    with pytest.raises(LtbiasError, match="doesn't answer"):
        Instance(home).claim()
    assert Instance(Home.at(tmp_path / "other")).claim()
    first.release()
    assert Instance(home).claim()


def test_a_folder_that_cannot_be_written_does_not_keep_the_window_shut(qapp, tmp_path):
    (tmp_path / "file").touch()
    assert Instance(Home.at(tmp_path / "file")).claim()
