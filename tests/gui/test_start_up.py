import subprocess
import sys

from ltbias_gui.library.library import Library
from ltbias_gui.profile import Entry, Profile

HEAVY = {"aiohttp", "chardet", "huggingface_hub", "numpy", "sentencepiece", "tiktoken"}
HEAVY |= {"tokenizers", "wordfreq"}
LATER = {"ltbias_gui.plan.planner", "ltbias_gui.formats.read", "ltbias_gui.gui.dialogs.base"}
START = """
import sys
from ltbias_gui.gui import app, window
from ltbias_gui.library.library import Library

def complete(self, original=window.Window.complete):
    print(self.entries.table.isVisible() and self.entries.model.rows[0].text, *sys.modules)
    original(self)

window.Window.complete = complete
qt = app.application()
shown = app.open_window(qt, Library())
while not shown.session.overview:
    qt.processEvents(app.QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
print(*sys.modules)
shown.close()
"""


def test_the_list_shows_before_the_planner_loads_and_heavy_packages_never_do():
    Library().profiles.create(Profile("Noir", "llama3", entries=(Entry("smirk"),)))
    done = subprocess.run(
        [sys.executable, "-c", START], capture_output=True, text=True, check=True, timeout=60
    )
    painted, planned = (line.split() for line in done.stdout.splitlines())
    assert painted[0] == "smirk"
    assert not LATER & set(painted)
    assert set(planned) >= LATER
    assert not HEAVY & set(planned)
