"""How soon the window takes input, beside an empty one. Run it on a quiet machine.

xvfb-run python -m benchmarks.start
"""

from __future__ import annotations

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.speed import cliches
from ltbias_gui.files import DATA, Home
from ltbias_gui.library.library import Library
from ltbias_gui.profile import BAN, Entry, Profile

RUNS = 25
EMPTY = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
class Empty(QMainWindow):
    def paintEvent(self, event):
        QTimer.singleShot(0, lambda: (print(flush=True), os._exit(0)))
app = QApplication([])
window = Empty()
window.resize(1280, 720)
window.show()
app.exec()
"""
OURS = """
from PySide6.QtCore import QEvent, QEventLoop, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication
def use(app):
    (window,) = (each for each in app.topLevelWidgets() if each.isVisible())
    line = window.entries.add_line
    app.postEvent(line, QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, "a"))
    for is_reached in (line.text, lambda: window.commands, lambda: window.session.overview):
        while not is_reached():
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        print(flush=True)
    line.clear()
    window.close()
QApplication.exec = use
from ltbias_gui.__main__ import main
main()
"""
STAGES = ("Until a key shows in the add box", "Until the menus are there", "Until the tokens show")


def seconds(script, home):
    """From the start until each line that the script prints."""
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-c", script],
        env=os.environ | {"LTBIAS_HOME": str(home)},
        stdout=subprocess.PIPE,
    ) as process:
        return [time.perf_counter() - start for _ in process.stdout]


def main():
    compileall.compile_dir(DATA.parent, quiet=1)  # as an installed package is
    with tempfile.TemporaryDirectory() as home:
        entries = tuple(Entry(text, BAN) for text in cliches(500))
        Library(Home.at(Path(home))).profiles.create(Profile("Many", "llama3", entries=entries))
        rounds = [seconds(EMPTY, home) + seconds(OURS, home) for _ in range(RUNS + 1)]
    empty, *ours = map(statistics.median, zip(*rounds[1:], strict=True))
    print(f"| Start with 500 entries | Time | Ratio to an empty window, {empty:.2f} s |")
    print("|---|---|---|")
    for place, (stage, taken) in enumerate(zip(STAGES, ours, strict=True), 1):
        ratio = statistics.median(each[place] / each[0] for each in rounds[1:])
        print(f"| {stage} | {taken:.2f} s | {ratio:.2f} |")


if __name__ == "__main__":
    main()
