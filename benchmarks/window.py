"""How live the window stays: keystroke to preview, the longest stalls, and memory. Linux only.

xvfb-run python -m benchmarks.window
"""

from __future__ import annotations

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, QProcess, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from benchmarks.speed import SHARED, cliches
from ltbias_gui.__main__ import main as ltbias
from ltbias_gui.files import Home
from ltbias_gui.gui.dialogs import browser, export, importing, mine
from ltbias_gui.gui.jobs import Worker
from ltbias_gui.library.library import Library
from ltbias_gui.profile import BAN, Aim, Entry, Profile

LARGEST = "gemma3"
TYPED = ("ministrations", "barely above a whisper", "smirk", "kaleidoscope", "eyes sparkling") * 4
MODELS = ("llama4", "gemma2", "o200k", "tekken", LARGEST)


class Watch:
    """Runs steps in the event loop, beside a timer that notices when the loop stands still."""

    def __init__(self, window):
        self.window = window
        self.peak = 0.0

    @property
    def dialog(self):
        return [each for each in self.window.findChildren(QDialog) if each.isVisible()][-1]

    def stall(self, step):
        """The longest gap between ticks, in ms, from the step until all its work has ended."""
        loop, ticks, calm = QEventLoop(), [time.perf_counter()], []

        def tick():
            ticks.append(time.perf_counter())
            if len(ticks) % 20 == 0:
                self.peak = max(self.peak, self.megabytes())
                busy = any(worker.busy for worker in self.window.findChildren(Worker))
                calm.append(not busy and self.window.session.settled)
                if calm[-8:] == [True] * 8:
                    loop.quit()

        timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(tick)
        timer.start()
        QTimer.singleShot(0, step)
        loop.exec()
        timer.stop()
        return 1000 * max(later - earlier for earlier, later in pairwise(ticks))

    def megabytes(self):
        """Resident in the window and its workers together."""
        ids = [os.getpid(), *(each.processId() for each in self.window.findChildren(QProcess))]
        texts = [Path(f"/proc/{each}/status").read_text() for each in ids if each]
        return (
            sum(int(size) for text in texts for size in re.findall(r"VmRSS:\s*(\d+)", text)) / 1024
        )

    def keystrokes(self):
        """The 95th percentile, in ms, from a key to the painted preview."""
        line, explanation = self.window.entries.add_line, self.window.inspector.explanation
        times = []
        for text in TYPED:
            for character in text:
                start = time.perf_counter()
                QTest.keyClicks(line, character)
                while self.window.session.worker.busy:
                    QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
                QApplication.processEvents()
                times.append(1000 * (time.perf_counter() - start))
                if explanation.view.text.strip() != line.text().strip():
                    raise SystemExit("The preview did not follow the key.")
            line.clear()
        return statistics.quantiles(times, n=20)[-1]


def stalls(watch, big):
    window, session = watch.window, watch.window.session
    pasted = "\n".join(cliches(5000))

    def add_one():
        window.entries.add_line.setText("gossamer wings")
        window.entries.add_typed()

    steps = {
        "Open 5,000 entries": lambda: session.open(big),
        "Add one": add_one,
        "Plan again (another aim)": lambda: session.set_profile("Aim", aim=Aim.STRONG),
        "Select all": window.entries.table.selectAll,
        "Set the bias of all": lambda: window.inspector.bias.chosen.emit(-7.0),
        "Undo that": session.undo_stack.undo,
        "Sort": lambda: window.entries.table.sortByColumn(0, Qt.SortOrder.AscendingOrder),
        "Show the export": lambda: window.open_dialog(export.show),
        "Browse the vocabulary": lambda: (
            watch.dialog.reject(),
            window.open_dialog(browser.show),
        ),
        "New profile": lambda: (
            watch.dialog.reject(),
            session.create("New", Profile("New", LARGEST)),
        ),
        "Preview an import of 5,000": lambda: window.open_dialog(importing.show, pasted),
        "Import them": lambda: watch.dialog.confirm.click(),
        "Open the cliché search": lambda: window.open_dialog(mine.show),
        "Mine 5 MB": lambda: watch.dialog.search([SHARED / "prose" / "llm-train"]),
    }
    for title, step in steps.items():
        print(f"| Stall: {title} | {watch.stall(step):.0f} ms |")
    watch.dialog.reject()


def measure(app):
    (window,) = (each for each in app.topLevelWidgets() if each.isVisible())
    watch, session = Watch(window), window.session
    big, blank = (session.library.profiles.named(name).key for name in ("Big", "Empty"))
    window.complete()
    print("| What | Measured |\n|---|---|")
    watch.stall(lambda: None)
    empty = watch.keystrokes()
    watch.stall(lambda: session.open(big))
    print(f"| Keystroke to preview, p95, empty profile | {empty:.1f} ms |")
    print(f"| The same with 5,000 entries | {watch.keystrokes():.1f} ms |")
    settled, switching = [], []
    for _ in range(3):
        for model in MODELS:
            switching.append(
                watch.stall(lambda model=model: session.set_profile("Model", model=model))
            )
        settled.append(f"{watch.megabytes():.0f}")
    print(f"| Memory after 5, 10 and 15 model switches | {', '.join(settled)} MB |")
    print(f"| Peak on the way, first indexing included | {watch.peak:.0f} MB |")
    print(f"| Stall: load another vocabulary | {max(switching):.0f} ms |")
    watch.stall(lambda: session.open(blank))
    stalls(watch, big)
    window.close()


def main():
    with tempfile.TemporaryDirectory() as folder:
        home = Home.at(Path(folder))
        tokenizer = SHARED / "vocab" / f"{LARGEST}.tokenizer.json.xz"
        identify = [sys.executable, "-m", "ltbias_gui", "identify", tokenizer]
        subprocess.run(
            identify, env=os.environ | {"LTBIAS_HOME": folder}, check=True, capture_output=True
        )
        library = Library(home)
        entries = tuple(Entry(text, BAN, inflect=True) for text in cliches(5000))
        library.profiles.create(Profile("Big", LARGEST, entries=entries))
        library.settings.set(profile=library.profiles.create(Profile("Empty", LARGEST)).key)
        os.environ["LTBIAS_HOME"] = folder
        QApplication.exec = measure
        ltbias()


if __name__ == "__main__":
    main()
