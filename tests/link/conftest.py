import base64
import json
import struct

import pytest

from ltbias_gui.library.library import Library
from ltbias_gui.library.workspace import Workspace


def make_install(root, settings=None, model="", cast=(), reply="Hm.", api=""):
    """A SillyTavern folder as its first start leaves it. Returns its user's folder."""
    user = root / "data" / "default-user"
    for folder in (root / "public", user / "chats" / "Mira", user / "characters"):
        folder.mkdir(parents=True)
    (root / "server.js").touch()
    (user / "settings.json").write_text(json.dumps(settings or {}))
    for name in cast:
        text = b"chara\0" + base64.b64encode(json.dumps({"data": {"name": name}}).encode())
        chunk = struct.pack(">I4s", len(text), b"tEXt") + text + bytes(4)
        (user / "characters" / f"{name}.png").write_bytes(b"\x89PNG\r\n\x1a\n" + chunk)
    if model:
        origin = {"model": model, "api": api}
        lines = [{"chat_metadata": {}}, {"mes": reply, "extra": origin}, {"mes": "Hi."}]
        (user / "chats/Mira/one.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return user


def text_settings(kind, url):
    chosen = {"type": kind, "server_urls": {kind: url}}
    return {
        "main_api": "textgenerationwebui",
        "username": "Robin",
        "textgenerationwebui_settings": chosen,
    }


def linked_data(user):
    return json.loads((user / "user/files/ltbias-link.json").read_bytes())


def planned(user, connection="text/llamacpp", place=0):
    profile = linked_data(user)["profiles"][place]
    return profile["plans"][profile["planFor"][connection]]


@pytest.fixture
def workspace(home):
    return Workspace(Library(home))
