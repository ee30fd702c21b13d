"""Reads what models wrote, from chat files or plain text. It changes no file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import read_bytes
from ltbias_gui.formats.chats.folders import card_names, find_chats, persona_names
from ltbias_gui.formats.chats.log import ChatLog, is_log, prose
from ltbias_gui.mining.values import Message
from ltbias_gui.progress import Progress, quiet
from ltbias_gui.text.decoding import decode, unify_lines

MAX_BYTES = 500_000_000
"""Of all chat files together."""

_MAX_NOTES = 20
_STORY_BREAK = re.compile(r"\n[ \t]*---[ \t]*(?=\n|\Z)")


@dataclass(frozen=True)
class Chats:
    messages: Sequence[Message] = ()
    skipped: int = 0
    """Damaged lines."""
    notes: tuple[str, ...] = ()
    """Sentences on what was left out, and why."""
    characters: tuple[str, ...] = ()
    personas: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    """Like the characters and personas, the one with most messages comes first."""

    def filtered(self, model: str = "", character: str = "") -> Chats:
        """With one model's or character's messages only. The lists of names stay whole."""
        models, characters = _meant(model, self.models), _meant(character, self.characters)
        kept = tuple(
            message
            for message in self.messages
            if (not model or message.model in models)
            and (not character or message.character in characters)
        )
        return replace(self, messages=kept)


def _meant(asked: str, names: Sequence[str]) -> set[str]:
    """The name itself in any case, or else all names that contain it."""
    wanted = asked.strip().casefold()
    same = {name for name in names if name.casefold() == wanted}
    return same or {name for name in names if wanted in name.casefold()}


def read_chats(
    paths: Iterable[Path | str], progress: Progress = quiet, encoding: str | None = None
) -> Chats:
    """A file that can't be read is refused if it was named, and noted if it was only found."""
    progress(None, "Looking for chats")
    named = [Path(path).expanduser() for path in paths]
    if not named:
        raise LtbiasError("Choose a SillyTavern folder, a chat file or a text file.")
    found = find_chats(named, MAX_BYTES)
    reader = _Reader(encoding)
    total, done = sum(found.files.values()) or 1, 0
    for path, size in found.files.items():
        progress(done / total, f"Reading {path.name}")
        done += size
        try:
            reader.read(path)
        except LtbiasError as error:
            if path in named:
                raise
            found.notes.append(str(error))
    if not reader.files_read:
        raise LtbiasError(found.notes[-1])
    notes = found.notes + reader.notes
    if len(notes) > _MAX_NOTES:
        notes[_MAX_NOTES:] = [f"{len(notes) - _MAX_NOTES:,} more files had such problems."]
    if not reader.messages:
        notes.append(
            "There are no replies by a model here. Greetings and your own lines don't count."
        )
    for folder in found.user_folders:
        reader.personas.update(dict.fromkeys(persona_names(folder), 0))
        reader.characters.update(dict.fromkeys(card_names(folder), 0))
    return Chats(
        tuple(reader.messages),
        reader.skipped,
        tuple(notes),
        _by_count(reader.characters),
        _by_count(reader.personas),
        _by_count(Counter(message.model for message in reader.messages)),
    )


def _by_count(names: Counter[str]) -> tuple[str, ...]:
    return tuple(name for name, _ in names.most_common() if name)


class _Reader:
    def __init__(self, encoding: str | None) -> None:
        self._encoding = encoding
        self.messages: list[Message] = []
        self.characters: Counter[str] = Counter()
        self.personas: Counter[str] = Counter()
        self.notes: list[str] = []
        self.skipped = self.files_read = 0
        self._chat_of: dict[tuple[object, ...], str] = {}

    def read(self, path: Path) -> None:
        text = unify_lines(self._decode(path))
        if not text or text.isspace():
            raise LtbiasError(f"{path} is empty.")
        if is_log(path.name, text):
            self._add_log(ChatLog(text, str(path)), path)
        else:
            self._add_stories(text, path)
        self.files_read += 1

    def _decode(self, path: Path) -> str:
        decoded = decode(read_bytes(path, MAX_BYTES), str(path), self._encoding)
        if decoded.notice:
            self.notes.append(decoded.notice)
        return decoded.text

    def _add_stories(self, text: str, path: Path) -> None:
        start = 0
        ends = [found.span() for found in _STORY_BREAK.finditer(text)] + [(len(text), 0)]
        for number, (end, next_start) in enumerate(ends, 1):
            if story := prose(text[start:end].removeprefix("---\n")):
                self.messages.append(Message(story, f"{path}, story {number}"))
            start = next_start

    def _add_log(self, log: ChatLog, path: Path) -> None:
        self.characters.update(log.characters)
        self.personas.update(log.personas)
        if log.damaged:
            self.skipped += len(log.damaged)
            others = f" and {len(log.damaged) - 1:,} more" if log.damaged[1:] else ""
            self.notes.append(f"{path}: skipped damaged line {log.damaged[0]:,}{others}.")
        for number, messages in enumerate(filter(None, log.chats), 1):
            self._add_chat(messages, f"{path}, chat {number}")

    def _add_chat(self, messages: list[Message], name: str) -> None:
        """A branch, a checkpoint or a logged request starts with copies of earlier messages."""
        keys = [(message.character, message.time, message.text) for message in messages]
        chat = self._chat_of.get(keys[0], name)
        self.messages += (
            replace(message, chat=chat)
            for message, key in zip(messages, keys, strict=True)
            if key not in self._chat_of
        )
        self._chat_of.update(dict.fromkeys(keys, chat))
