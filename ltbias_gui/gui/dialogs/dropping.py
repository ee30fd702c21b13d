"""What a drop on the window means: a model, chats, or a list."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.dialogs import identify, importing, mine
from ltbias_gui.gui.session import Session
from ltbias_gui.profile import Profile

_MODEL_SUFFIXES = (".gguf", ".model", ".tiktoken", ".xz")
_MODEL_FILES = ("*.gguf", "tokenizer.json", "tokenizer.model*", "tekken*.json", "sha256-*")


def _is_model(path: Path) -> bool:
    if path.is_dir():
        return any(next(path.glob(pattern), None) for pattern in _MODEL_FILES)
    return path.suffix.lower() in _MODEL_SUFFIXES or any(map(path.match, _MODEL_FILES))


def route(window: QWidget, session: Session, paths: list[Path], text: str) -> None:
    if not paths:
        importing.show(window, session, text)
    elif _is_model(paths[0]):
        if session.profile is None:
            session.create("New profile", Profile("My clichés"))
        identify.IdentifyDialog(window, session).read(paths[0])
    elif not paths[0].is_dir() and paths[0].suffix.lower() != ".jsonl":
        importing.show(window, session, paths[0])
        if paths[1:]:
            session.noted.emit("Lists are imported one at a time, so only the first is shown.")
    elif session.profile:
        mine.MineDialog(window, session).search(paths)
    else:
        session.refused.emit("Create a profile first, so that the clichés have somewhere to go.")
