"""What a SillyTavern folder says about how its user plays. It is only read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ltbias_gui.errors import LtbiasError, cause
from ltbias_gui.files import read_bytes
from ltbias_gui.formats.chats import folders
from ltbias_gui.servers.address import parse_address
from ltbias_gui.text.languages import detect

_MAIN_USER = "default-user"
_LATEST_CHATS = 10
_LAST_BYTES = 200_000
_MODEL_SETTINGS = {"makersuite": "google_model"}
"""Where a source's model is not under SOURCE_model."""
_OPENROUTER = "https://openrouter.ai/api"
"""SillyTavern has it built in, so it is not among the settings."""
_UNSET = re.compile(r"(OR_Website|no_connection|Connected)?")


class SavedConnection(NamedTuple):
    connection: str
    """As in `connections`; empty if the link doesn't serve that API."""
    address: str
    model: str

    @property
    def identity(self) -> str:
        """The connection with its server's host, as the extension's `identityOf` gives it."""
        with suppress(LtbiasError):
            return f"{self.connection} {parse_address(self.address).origin.partition('://')[2]}"
        return self.connection


class TavernSetup(NamedTuple):
    folder: Path
    connection: str
    address: str
    model: str
    persona: str
    cast: tuple[str, ...]
    language: str
    """Of the latest replies; empty if there are none."""

    @property
    def identity(self) -> str:
        return SavedConnection(self.connection, self.address, self.model).identity


class _Settings(msgspec.Struct):
    main_api: str = ""
    textgenerationwebui_settings: dict[str, Any] = msgspec.field(default_factory=dict)
    oai_settings: dict[str, Any] = msgspec.field(default_factory=dict)
    extension_settings: dict[str, Any] = msgspec.field(default_factory=dict)


class _Origin(msgspec.Struct):
    model: str
    api: str = ""


class _Message(msgspec.Struct):
    mes: str
    extra: _Origin


def user_folder(path: Path) -> Path:
    """From SillyTavern's own folder, its data folder, or a user's folder in that."""
    if not path.is_dir():
        raise LtbiasError(f"{path} is not a folder. Choose the one that SillyTavern is in.")
    try:
        users = folders.user_folders(path)
    except OSError as error:
        raise LtbiasError(f"Can't read {path}: {cause(error)}.") from error
    chosen = [user for user in users if user.name == _MAIN_USER] or users
    if not chosen:
        raise LtbiasError(
            f"{path} holds no SillyTavern data. Choose the folder with Start.bat and start.sh, or "
            "its data folder. SillyTavern must have been started once."
        )
    if len(chosen) > 1:
        listed = ", ".join(map(str, chosen[:3]))
        raise LtbiasError(f"{path} holds several users' data. Choose your own, such as: {listed}.")
    return chosen[0].resolve()


def read_connection(user: Path) -> SavedConnection:
    """From the settings alone, which is quick. They don't name a local server's model."""
    settings = _read_settings(user)
    if settings.main_api == "textgenerationwebui":
        chosen = settings.textgenerationwebui_settings
        kind = _text(chosen, "type")
        address = _text(chosen.get("server_urls"), kind)
        return SavedConnection(f"text/{kind}", address, _text(chosen, f"{kind}_model"))
    if settings.main_api == "openai":
        chosen = settings.oai_settings
        kind = _text(chosen, "chat_completion_source")
        address = _text(chosen, "custom_url") if kind == "custom" else ""
        model = _text(chosen, _MODEL_SETTINGS.get(kind, f"{kind}_model"))
        return SavedConnection(f"chat/{kind}", address, model)
    return SavedConnection("", "", "")


def read_setup(user: Path) -> TavernSetup:
    """All of it is only a suggestion, so what can't be read is left empty."""
    connection, address, model = read_connection(user)
    # Each reply names the model that wrote it.
    replies = list(_latest_replies(user))
    apis = ("", _read_settings(user).main_api, connection.partition("/")[2])
    model = model or next((each.extra.model for each in replies if each.extra.api in apis), "")
    language = next(iter(detect(each.mes for each in replies[:5])), "")
    persona = next(iter(folders.persona_names(user)), "")
    cast = tuple(dict.fromkeys(filter(None, folders.card_names(user))))
    return TavernSetup(user, connection, address, model, persona, cast, language)


def read_addresses(user: Path) -> list[str]:
    """The servers of Text Completion, the Custom source and the connection profiles, as typed."""
    settings = _read_settings(user)
    urls = settings.textgenerationwebui_settings.get("server_urls")
    found = [_text(urls, kind) for kind in urls] if isinstance(urls, dict) else []
    if _text(settings.textgenerationwebui_settings, "type") == "openrouter":
        found.append(_OPENROUTER)
    found.append(_text(settings.oai_settings, "custom_url"))
    manager = settings.extension_settings.get("connectionManager")
    if isinstance(manager, dict) and isinstance(profiles := manager.get("profiles"), list):
        found += (_text(profile, "api-url") for profile in profiles)
    return list(dict.fromkeys(filter(None, found)))


def _read_settings(user: Path) -> _Settings:
    with suppress(LtbiasError, ValueError):
        text = read_bytes(user / "settings.json").decode("utf-8-sig")
        return msgspec.json.decode(text, type=_Settings)
    return _Settings()


def _text(settings: object, name: str) -> str:
    value = settings.get(name) if isinstance(settings, dict) else None
    return value.strip() if isinstance(value, str) and not _UNSET.fullmatch(value) else ""


def _latest_replies(user: Path) -> Iterator[_Message]:
    """The models' messages at the ends of the latest chats, newest first."""
    with suppress(OSError):
        chats = [*user.glob("chats/*/*.jsonl"), *user.glob("group chats/*.jsonl")]
        for chat in sorted(chats, key=lambda chat: -chat.stat().st_mtime)[:_LATEST_CHATS]:
            with chat.open("rb") as file:
                file.seek(max(0, chat.stat().st_size - _LAST_BYTES))
                lines = file.read().splitlines()
            for line in reversed(lines):
                with suppress(ValueError):
                    message = msgspec.json.decode(line, type=_Message)
                    if not _UNSET.fullmatch(message.extra.model):
                        yield message
