"""Take the pictures for the README and the guide, or with --all, of every panel and dialog.

    python resources/make_screenshots.py
    python resources/make_screenshots.py --all FOLDER [--theme dark] [--chats PATH]

The app runs for real, in an empty temporary home; --server URL adds the live test.
Set QT_SCALE_FACTOR=2 for 200%. The window shrinks to fit a small screen, so without a desktop
put `xvfb-run -s "-screen 0 2880x1620x24"` in front.
"""

from __future__ import annotations

import argparse
import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from ltbias_gui.files import Home
from ltbias_gui.gui.app import application, open_window
from ltbias_gui.gui.commands import open_dialog
from ltbias_gui.gui.jobs import Worker
from ltbias_gui.gui.panels.server.panel import ServerPanel
from ltbias_gui.gui.panels.trial import TrialPanel
from ltbias_gui.library.editing import adding
from ltbias_gui.library.library import Library
from ltbias_gui.mining.packs import pack_entries
from ltbias_gui.profile import BAN, Entry, Profile

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
IN_DOCS = ("welcome", "window", "mismatch", "export", "try-on-text")
WORDS = {
    "smirk": -5,
    "tapestry": BAN,
    "Elara": BAN,
    "glint": -5,
    "ozone": -10,
    "barely above a whisper": BAN,
}
REPLY = (
    "Elara smirked, her voice barely above a whisper. “Hand me the tape,” she said, and pressed it "
    "over the tear in the tapestry. A SMIRK tugged at her lips."
)
AWKWARD = (
    "深吸一口气",
    "嘴角勾起一抹若有若无的弧度，眼中闪过一丝不易察觉的光芒",
    "<s>tags & ampersands</s>",
    "ухмылка",
    "😏",
    "for what seemed like an eternity, " * 4,
)


class Camera:
    def __init__(self, window, folder, wanted):
        self.window, self._folder, self._wanted = window, folder, wanted

    @property
    def dialog(self):
        return [each for each in self.window.findChildren(QDialog) if each.isVisible()][-1]

    def wait(self):
        calm = 0
        while calm < 15:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            time.sleep(0.01)
            busy = any(worker.busy for worker in self.window.findChildren(Worker))
            calm = 0 if busy else calm + 1

    def take(self, name, widget=None):
        self.wait()
        if self._wanted is None or name in self._wanted:
            (widget or self.window).grab().save(str(self._folder / f"{name}.png"))

    def take_dialog(self, name, opener, *arguments, then=None):
        open_dialog(self.window, opener, *arguments)
        self.wait()
        dialog = self.dialog
        if then:
            then(dialog)
        self.take(name, dialog)
        dialog.reject()


def select(window, text):
    window.entries.reveal({e.key for e in window.session.entries if e.text == text})


def main_scenes(camera):
    window, session = camera.window, camera.window.session
    QTest.keyClicks(window.pages.widget(1).form.model, "L3-8B-Stheno-v3.2")
    camera.take("welcome")
    session.create("", Profile("Noir", "Cydonia-24B-v4.1"))
    camera.take("empty")
    session.create("", Profile("Everyday", "gpt-4o", destination="sillytavern-chat"))
    entries = [Entry(text, bias, inflect=True) for text, bias in WORDS.items()]
    entries += (replace(entry, tags=()) for entry in pack_entries("assistant-speak")[::-1])
    profile = Profile("Anti-cliché", "L3-8B-Stheno-v3.2", destination="sillytavern-text/llamacpp")
    session.create("", adding(profile, entries))
    select(window, "tapestry")
    camera.take("window")
    window.show_panel(1)
    window.findChild(TrialPanel).text.setPlainText(REPLY)
    camera.take("try-on-text")
    window.show_panel(0)
    session.set_profile("", tokenizer="qwen2")
    camera.take("mismatch")
    session.set_profile("", tokenizer="", destination="sillytavern-text/koboldcpp")
    camera.take_dialog("export", "export.show")


def other_scenes(camera, chats, url):
    window, session = camera.window, camera.window.session
    preset = [
        {"text": text, "value": -100} for text in (" shivers down her spine", " murm", "[558]")
    ]
    camera.take_dialog("import", "importing.show", json.dumps(preset))
    camera.take_dialog("import-question", "importing.show", "smirk: 5\nchuckle: 3\ntapestry: 10")
    camera.take_dialog("move", "move.show", then=lambda d: d.model.setText("Fimbulvetr-11B-v2"))
    camera.take_dialog("browser", "browser.show", then=lambda d: d.query.setText("whisp"))
    for opener in (
        "start.new_profile", "start.add_packs", "identify.show", "settings.show", "reports.audit",
        "reports.diff", "history.versions", "history.deleted", "about.primer", "about.about",
        "export.prompt_text", "export.before_closing", "mine.show",
    ):  # fmt: skip
        camera.take_dialog(opener, opener)
    if chats:
        camera.take_dialog("mine", "mine.show", then=lambda d: d.search([chats]))

        def chart(dialog):
            dialog.search([chats])
            camera.wait()
            dialog.tabs.setCurrentIndex(2)

        camera.take_dialog("mine-chart", "mine.show", then=chart)
    window.show_panel(2)
    panel = window.findChild(ServerPanel)
    if url:
        session.set_profile("", model="SmolLM2-135M-Instruct", destination="llamacpp")
        session.remember(prompts=["Write a short scene in an old library."])
        panel.connection.url.setText(url)
    for name in ("diagnose", "compare", "dial"):
        panel.tabs.setCurrentWidget(getattr(panel, name))
        camera.take(f"{name}-empty")
        if url:
            getattr(panel, name).start.click()
            camera.take(name)
    window.show_panel(0)
    entries = (
        *(Entry(text, BAN, tags=("长标签",)) for text in AWKWARD),
        Entry.of_ids([86124], BAN),
    )
    name = "很长很长的名字 <b>and a long English one</b> too"
    session.create("", Profile(name, "TheDrummer_Cydonia-24B-v4.1-Q4_K_M.gguf", entries=entries))
    select(window, AWKWARD[1])
    camera.take("long-text")
    camera.take_dialog("id-source", "reports.id_source")
    (session.library.profiles.folder / "damaged.json").write_text('{"format": ', "utf-8")
    session.set_profile("", model="my-merge-v2")
    camera.take("trouble")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--all", type=Path, metavar="FOLDER")
    parser.add_argument("--theme", default="light")
    parser.add_argument("--chats", type=Path)
    parser.add_argument("--server")
    args = parser.parse_args()
    folder = args.all or IMAGES
    folder.mkdir(parents=True, exist_ok=True)
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    app = application()
    with tempfile.TemporaryDirectory() as home:
        library = Library(Home.at(Path(home)))
        library.settings.set(theme=args.theme)
        camera = Camera(open_window(app, library), folder, None if args.all else IN_DOCS)
        main_scenes(camera)
        if args.all:
            other_scenes(camera, args.chats, args.server)
        camera.window.close()


if __name__ == "__main__":
    main()
