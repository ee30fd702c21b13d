"""Where chats and names are in a SillyTavern folder, or in any other."""

from __future__ import annotations

import base64
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ltbias_gui.errors import LtbiasError, cause
from ltbias_gui.files import read_bytes

MAX_FOLDERS = 20_000
_MAX_SETTINGS_BYTES = 50_000_000

_SUFFIXES = (".jsonl", ".json", ".txt", ".md")
_CHAT_FOLDERS = ("chats", "group chats")
_NEVER_ENTERED = ("node_modules", "backups")
_DATA_ROOT = re.compile(r"""^dataRoot:[ \t]*["']?([^"'#\n]+)""", re.MULTILINE)
_PNG_SIGNATURE = 8
_UNREADABLE = (OSError, LtbiasError, ValueError, RecursionError, AttributeError)


@dataclass
class ChatFiles:
    files: dict[Path, int] = field(default_factory=dict)
    """With their sizes."""
    user_folders: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def find_chats(paths: Sequence[Path], limit: int | None = None) -> ChatFiles:
    """Each file once, however often it is named. Refuses more than `limit` bytes in all."""
    found = ChatFiles()
    seen: set[str] = set()
    total = 0
    for path in paths:
        try:
            for file in _files_in(path, found) if path.is_dir() else [path]:
                if (real := os.path.realpath(file)) not in seen:
                    seen.add(real)
                    found.files[file] = file.stat().st_size
                    total += found.files[file]
                if limit is not None and total > limit:
                    raise LtbiasError(
                        f"With {path}, the chats are larger than the limit of "
                        f"{limit // 1_000_000} MB. Choose fewer, such as one character's folder."
                    )
        except OSError as error:
            raise LtbiasError(f"Can't read {error.filename or path}: {cause(error)}.") from error
    return found


def user_folders(root: Path) -> list[Path]:
    """Each SillyTavern user's folder in or under `root`, whether it has chats yet or not."""
    return _search(root, ChatFiles())[0]


def _search(root: Path, found: ChatFiles) -> tuple[list[Path], list[Path]]:
    """The users' folders, and the files outside them that could be chats."""
    users: list[Path] = []
    loose: list[Path] = []
    for folder, folders, files in _walk(root, found):
        if _is_user_folder(folder, folders, files):
            users.append(folder)
            folders.clear()
        elif "server.js" in files and "public" in folders:  # an install; old ones used public/
            folders.clear()
            users += _users_of_install(folder)
        else:
            loose += (file for name in files if _is_chat(file := folder / name, _SUFFIXES))
    return users, loose


def _files_in(root: Path, found: ChatFiles) -> list[Path]:
    users, loose = _search(root, found)
    if not users:
        if not loose:
            raise LtbiasError(f"{root} holds no SillyTavern chats and no .json, .txt or .md files.")
        return loose
    found.user_folders += users
    chats = [
        folder / name
        for user in users
        for place in _CHAT_FOLDERS
        if (user / place).is_dir()
        for folder, _, files in _walk(user / place, found)
        for name in files
        if _is_chat(folder / name, (".jsonl",))
    ]
    if not chats:
        raise LtbiasError(f"The SillyTavern folder {root} holds no chats yet.")
    if loose and not (root / "_storage").is_dir():
        found.notes.append(f"Of {root}, only SillyTavern's chats were read, not other files.")
    return chats


def _is_chat(file: Path, suffixes: tuple[str, ...]) -> bool:
    return file.suffix.lower() in suffixes and not file.name.startswith(".") and file.is_file()


def _walk(root: Path, found: ChatFiles) -> Iterator[tuple[Path, list[str], list[str]]]:
    def note(error: OSError) -> None:
        if error.filename == str(root):
            raise error
        found.notes.append(f"Can't read {error.filename}: {cause(error)}.")

    for visited, (folder, folders, files) in enumerate(os.walk(root, onerror=note)):
        if visited == MAX_FOLDERS:
            raise LtbiasError(
                f"{root} holds more than the limit of {MAX_FOLDERS:,} folders. "
                "Choose the SillyTavern folder itself."
            )
        folders[:] = sorted(
            name for name in folders if name[0] != "." and name not in _NEVER_ENTERED
        )
        yield Path(folder), folders, sorted(files)


def _is_user_folder(folder: Path, folders: list[str], files: list[str]) -> bool:
    if not any(name in folders for name in _CHAT_FOLDERS):
        return False
    marked = "settings.json" in files or "characters" in folders or "group chats" in folders
    return marked or any(folder.glob("chats/*/*.jsonl"))


def _users_of_install(install: Path) -> list[Path]:
    data = install / "data"
    with suppress(*_UNREADABLE):
        if moved := _DATA_ROOT.search(_read(install / "config.yaml")):
            data = install / moved[1].strip()
    places = [*sorted(data.glob("*")), install / "public"]
    return [place for place in places if any((place / name).is_dir() for name in _CHAT_FOLDERS)]


def _read(path: Path) -> str:
    return read_bytes(path, _MAX_SETTINGS_BYTES).decode("utf-8-sig")


def persona_names(user_folder: Path) -> list[str]:
    """The current persona first. Names are only suggestions, so damaged settings give none."""
    names = []
    with suppress(*_UNREADABLE):
        settings = json.loads(_read(user_folder / "settings.json"))
        names.append(settings.get("username"))
        names += settings.get("power_user", {}).get("personas", {}).values()
    return [name.strip() for name in names if _is_name(name) and name != "[Unnamed Persona]"]


def card_names(user_folder: Path) -> list[str]:
    names = []
    for card in sorted(user_folder.glob("characters/*.png")):
        with suppress(*_UNREADABLE):
            details = json.loads(base64.b64decode(_card_text(card)))
            names.append(details.get("data", {}).get("name") or details.get("name"))
    return [name.strip() for name in names if _is_name(name)]


def _is_name(name: object) -> bool:
    return isinstance(name, str) and not re.search("[\ud800-\udfff]", name)


def _card_text(card: Path) -> bytes:
    """Skips over the picture, which is nearly all of the file."""
    with card.open("rb") as file:
        file.seek(_PNG_SIGNATURE)
        while (head := file.read(8))[4:].isalpha():
            size = int.from_bytes(head[:4])
            end = file.tell() + size + 4  # after the chunk's checksum
            if head[4:] == b"tEXt" and size < _MAX_SETTINGS_BYTES:
                keyword, _, text = file.read(size).partition(b"\0")
                if keyword.lower() in (b"chara", b"ccv3"):
                    return text
            file.seek(end)
    return b""
