"""What a drop on the window means: a model, chats, or a list."""

from __future__ import annotations

import re
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.dialogs import identify, importing, mine
from ltbias_gui.gui.session import Session
from ltbias_gui.profile import Profile

_MODEL_SUFFIXES = (".gguf", ".model", ".tiktoken", ".xz")
_MODEL_FILES = ("*.gguf", "tokenizer.json", "tokenizer.model*", "tekken*.json", "sha256-*")
_PEEK = 100_000
_CHAT_KEY = re.compile(rb'"(?:mes|chat_metadata|messages)"\s*:|"risu(?:All)?Chats?"')
_LIST_KEY = re.compile(rb'"(?:logit_bias|banned_\w+|bad_words\w*)"\s*:')


def _is_model(path: Path) -> bool:
    if path.is_dir():
        return any(next(path.glob(pattern), None) for pattern in _MODEL_FILES)
    return path.suffix.lower() in _MODEL_SUFFIXES or any(map(path.match, _MODEL_FILES))


def _is_chat(path: Path) -> bool:
    """A request has messages too, but is dropped for its biases."""
    try:
        with path.open("rb") as file:
            start = file.read(_PEEK)
    except OSError:
        return path.is_dir()
    return bool(_CHAT_KEY.search(start)) and not _LIST_KEY.search(start)


def route(window: QWidget, session: Session, paths: list[Path], text: str) -> None:
    if not paths:
        importing.show(window, session, text)
    elif _is_model(paths[0]):
        if session.profile is None:
            session.create("New profile", Profile("My clichés"))
        identify.IdentifyDialog(window, session).read(paths[0])
    elif not _is_chat(paths[0]):
        importing.show(window, session, paths[0])
        if paths[1:]:
            session.noted.emit("Lists are imported one at a time, so only the first is shown.")
    elif session.profile:
        mine.MineDialog(window, session).search(paths)
    else:
        session.refused.emit("Create a profile first, so that the clichés have somewhere to go.")
