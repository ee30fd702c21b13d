import subprocess
import sys

from ltbias_gui.library.library import Library
from ltbias_gui.profile import Entry, Profile

HEAVY = {"aiohttp", "chardet", "huggingface_hub", "numpy", "sentencepiece", "tiktoken"}
HEAVY |= {"tokenizers", "wordfreq"}
LATER = {"ltbias_gui.plan.planner", "ltbias_gui.formats.read", "ltbias_gui.gui.dialogs.base"}
START = """
import sys
from PySide6.QtCore import QEventLoop
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from ltbias_gui.gui import app

def use(qt):
    (window,) = (each for each in qt.topLevelWidgets() if each.isVisible())
    QTest.keyClicks(window.focusWidget(), "ozone\\r")
    print(",".join(entry.text for entry in window.entries.model.rows), *sys.modules)
    while not window.session.overview:
        qt.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    print(*sys.modules)
    window.close()

QApplication.exec = use
app.run_window()
"""


def test_the_list_takes_input_before_the_planner_loads_and_heavy_packages_never_do():
    Library().profiles.create(Profile("Noir", "llama3", entries=(Entry("smirk"),)))
    done = subprocess.run(
        [sys.executable, "-c", START], capture_output=True, text=True, check=True, timeout=60
    )
    ready, planned = (line.split() for line in done.stdout.splitlines())
    assert ready[0] == "smirk,ozone"
    assert not LATER & set(ready)
    assert set(planned) >= LATER
    assert not HEAVY & set(planned)
