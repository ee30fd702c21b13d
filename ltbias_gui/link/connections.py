"""SillyTavern's connections, named "text/TYPE" or "chat/SOURCE", and the destination of each."""

from __future__ import annotations

from ltbias_gui import backends
from ltbias_gui.backends import Backend
from ltbias_gui.formats.destinations import DESTINATIONS, Destination, Frontend, with_server

TOKENIZING = ("koboldcpp", "tabby", "llamacpp", "vllm", "aphrodite", "ooba")
"""The Text Completion types that SillyTavern can ask to tokenize."""
BEHIND_CUSTOM = TOKENIZING[:4]
"""Tried in this order on a Custom address. If one answers, it is "chat/custom/TYPE"."""
TAKES_STOP = (
    r"^text/|^chat/(custom|openrouter|openai|azure_openai|claude|deepseek|mistralai|makersuite"
    r"|vertexai|chutes|electronhub|nanogpt)\b(?!.*(\b(o\d|gpt-[5-9]|grok)|vision))"
)
"""For a connection, a space and a model's name. The others may refuse a stopping string."""

_TEXT = {kind: backends.BACKENDS[kind] for kind in (*TOKENIZING, "ollama", "openrouter")} | {
    "generic": backends.GENERIC,
    "featherless": backends.GENERIC,
}
_CHAT = {
    "openai": backends.OPENAI,
    "azure_openai": backends.OPENAI,
    "openrouter": backends.OPENROUTER,
    "claude": backends.CLAUDE,
    "makersuite": backends.GEMINI,
    "vertexai": backends.GEMINI,
    "deepseek": backends.DEEPSEEK,
}
_ANY_CHAT = DESTINATIONS["sillytavern-chat"]


def destinations(own: Destination) -> dict[str, Destination]:
    """By connection. Where SillyTavern can't tell which server it is, the profile's `own` does."""
    found = {f"text/{kind}": _text(server, own) for kind, server in _TEXT.items()}
    found |= {f"chat/{source}": _chat(server) for source, server in _CHAT.items()}
    found |= dict.fromkeys(("chat/electronhub", "chat/chutes"), _ANY_CHAT)
    is_custom = own.frontend is Frontend.SILLYTAVERN_CHAT and own.server and not own.server.paid
    found["chat/custom"] = own if is_custom else _ANY_CHAT
    for kind in BEHIND_CUSTOM:
        as_text = found[f"text/{kind}"]
        found[f"chat/custom/{kind}"] = own if own is as_text else _chat(_TEXT[kind])
    return found


def strings_field(connection: str, destination: Destination) -> str:
    """Text Completion has one name for all servers; Custom's extra fields go out as they are."""
    server = destination.server
    return server.strings_field if server and connection.startswith("chat/") else "banned_strings"


def _text(server: Backend, own: Destination) -> Destination:
    if server is backends.LLAMACPP and own.server is backends.IK_LLAMACPP:
        server = own.server
    return with_server(Frontend.SILLYTAVERN_TEXT, server) or DESTINATIONS["sillytavern-text"]


def _chat(server: Backend) -> Destination:
    return with_server(Frontend.SILLYTAVERN_CHAT, server) or _ANY_CHAT
