"""Take the pictures for the README and the guide, or with --all, of every panel and dialog.

    python resources/make_screenshots.py
    python resources/make_screenshots.py --all FOLDER [--theme dark] [--width 700] [--chats FOLDER]

The app runs for real, in an empty temporary home. Set QT_SCALE_FACTOR=2 for 200%. Dialogs shrink
to fit the screen, so without a desktop put `xvfb-run -s "-screen 0 2880x1620x24"` in front.
"""

from __future__ import annotations

import argparse
import json
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEvent, QSize
from PySide6.QtWidgets import QApplication, QDialog

from ltbias_gui.files import Home
from ltbias_gui.gui.app import application, open_window
from ltbias_gui.gui.dialogs import id_source, importing
from ltbias_gui.gui.jobs import Worker
from ltbias_gui.gui.panels.drawer import Panel
from ltbias_gui.gui.theme import Theme
from ltbias_gui.gui.widgets.pickers import ModelLine
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles.editing import adding
from ltbias_gui.mining.packs import pack_entries, packs
from ltbias_gui.profile import BAN, Entry, Profile
from ltbias_gui.text.typed import read_line

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
IN_DOCS = ("welcome", "window", "wordings", "mismatch", "export")
WIDTH, HEIGHT = 1366, 690
WELCOME = QSize(760, 580)
MODEL = "Cydonia-24B-v4.1"
WORDS = {
    "smirk": -5,
    "tapestry": BAN,
    "ministrations": BAN,
    "ozone": -2,
    "a shiver ran down her spine": BAN,
}
REPLY = (
    "She smirked, her voice barely above a whisper. “Don't tap the glass.” The room smelled of "
    "ozone, and what moved behind the tapestry was not a draught, but a hand."
)
CHAT = (
    "You're late, Robin.",
    REPLY,
    "A cold shiver ran down Mara's spine. She hid it behind a smirk, and lit the lamp.",
    "The harbour lay below them, a tapestry of lights. Her jaw tightened. “Not tonight.”",
    "He smirks. “That draught? It sends shivers running down my spine every winter.”",
    "Her voice was barely above a whisper. A shiver ran down his spine all the same.",
    "Smirking, she let out a breath she didn't know she was holding. The ferry was in.",
)
AWKWARD = (
    "深吸一口气",
    "嘴角勾起一抹若有若无的弧度，眼中闪过一丝不易察觉的光芒",
    "<s>tags & ampersands</s>",
    "ухмылка",
    "😏",
    "for what seemed like an eternity, " * 4,
)
NO_PICTURE = ("import", "again", "paste")
"""Commands that end in "…" but open one of the system's dialogs, or need a clipboard."""


class Camera:
    """Takes pictures of the window, or of the dialog in front of it."""

    def __init__(self, window, folder, wanted=None):
        self.window, self.session = window, window.session
        self._folder, self._wanted = folder, wanted

    @property
    def top(self):
        """The dialog in front, or else the window."""
        dialogs = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        return dialogs[-1] if dialogs else self.window

    def wait(self):
        calm = 0
        while calm < 25:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            time.sleep(0.01)
            busy = any(worker.busy for worker in self.window.findChildren(Worker))
            calm = 0 if busy or self.window.counting.is_behind else calm + 1
        self.top.activateWindow()
        QApplication.processEvents()

    def select(self, text):
        self.window.entries.reveal({e.key for e in self.session.entries if e.text == text})
        self.wait()

    def take(self, name):
        self.wait()
        if self._wanted is None or name in self._wanted:
            self.top.grab().save(str(self._folder / f"{name}.png"))

    def take_and_close(self, name):
        self.take(name)
        while self.top is not self.window:
            self.top.reject()


@contextmanager
def studio(folder, wanted=None, *, theme=Theme.LIGHT, width=WIDTH, points=0):
    """A camera on the window, as it is at the very first start."""
    folder.mkdir(parents=True, exist_ok=True)
    app = QApplication.instance() or application()
    if points:
        font = app.font()
        font.setPointSize(points)
        app.setFont(font)
    with tempfile.TemporaryDirectory() as home:
        library = Library(Home.at(Path(home)))
        library.settings.set(theme=theme.value)
        camera = Camera(open_window(app, library), folder, wanted)
        camera.window.resize(width, HEIGHT)
        camera.wait()
        try:
            yield camera
        finally:
            camera.window.tray.quit()


def sample_chat(folder):
    lines = [{"user_name": "Robin", "character_name": "Mara", "chat_metadata": {}}]
    lines += ({"name": "Mara", "is_user": False, "mes": text} for text in CHAT)
    path = folder / "Mara.jsonl"
    path.write_text("\n".join(map(json.dumps, lines)), "utf-8")
    return path


def main_scenes(camera, chats=None):
    window, session = camera.window, camera.session
    session.remember(chats=[str(chats or sample_chat(session.library.home.data))])
    window.pages.currentWidget().findChild(ModelLine).setText(MODEL)
    size = window.size()
    window.resize(WELCOME.boundedTo(size))
    camera.take("welcome")
    window.resize(size)
    session.create("", Profile("Noir", "L3-8B-Stheno-v3.2"))
    camera.take("empty")
    typed = [
        entry
        for text, bias in WORDS.items()
        for entry in read_line(text, Entry(text, bias, inflect=True)).entries
    ]
    starters = [entry for pack in packs() if pack.recommended for entry in pack_entries(pack.id)]
    profile = Profile("My clichés", MODEL, destination="sillytavern-text/llamacpp")
    session.create("", adding(profile, [*typed, *starters]))
    window.trial.text.setPlainText(REPLY)
    camera.select("tapestry")
    camera.take("window")
    camera.select("a shiver ran down her spine")
    camera.take("wordings")
    session.set_profile("", tokenizer="qwen2")
    camera.take("mismatch")
    session.set_profile("", tokenizer="")
    window.commands["export"].trigger()
    camera.take_and_close("export")


def other_scenes(camera):
    window, session = camera.window, camera.session
    for text in ("smirk", "not *, but", "a shiver ran down her spine"):
        camera.select(text)
        camera.take(f"entry-{text[:3]}")
    for name, action in window.commands.items():
        if name not in NO_PICTURE and action.text().endswith("…"):
            action.trigger()
            camera.take_and_close(f"dialog-{name}")
    preset = [{"text": text, "value": -100} for text in (" shivers down", " murm", "[558]")]
    for name, text in (("import", json.dumps(preset)), ("import-question", "smirk: 5\ngrin: 3")):
        window.open_dialog(importing.show, text)
        camera.take_and_close(name)
    window.inspector.across.click()
    camera.take_and_close("across-models")
    window.entries.add_line.setFocus()
    window.entries.add_line.setText("more")
    camera.take("typing")
    window.entries.add_line.clear()
    window.header.setup.click()
    camera.take("set-up")
    window.header.setup.click()
    for panel in reversed(list(Panel)[1:]):
        window.show_panel(panel)
        camera.take(f"panel-{panel.name.lower()}")
    entries = (*(Entry(t, BAN, tags=("长标签",)) for t in AWKWARD), Entry.of_ids([86124], BAN))
    name = "很长很长的名字 <b>and a long English one</b> too"
    session.create("", Profile(name, "TheDrummer_Cydonia-24B-v4.1-Q4_K_M.gguf", entries=entries))
    camera.select(AWKWARD[1])
    camera.take("long-text")
    window.open_dialog(id_source.show)
    camera.take_and_close("id-source")
    (session.library.profiles.folder / "damaged.json").write_text('{"format": ', "utf-8")
    session.set_profile("", model="my-merge-v2")
    camera.take("trouble")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--all", type=Path, metavar="FOLDER")
    parser.add_argument("--theme", type=Theme, default=Theme.LIGHT)
    parser.add_argument("--width", type=int, default=WIDTH)
    parser.add_argument("--points", type=int, default=0, help="the size of the system's font")
    parser.add_argument("--chats", type=Path, help="chats to count in, instead of the sample")
    args = parser.parse_args()
    folder, wanted = (args.all, None) if args.all else (IMAGES, IN_DOCS)
    with studio(folder, wanted, theme=args.theme, width=args.width, points=args.points) as camera:
        main_scenes(camera, args.chats)
        if args.all:
            other_scenes(camera)


if __name__ == "__main__":
    main()
