"""Everywhere a profile can go, and what each place can take. `docs/export.md` explains the rows."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from ltbias_gui import backends
from ltbias_gui.backends import Abilities, Backend, StringRule
from ltbias_gui.errors import LtbiasError
from ltbias_gui.text.macros import NAME_MACRO, OTHER_MACRO


class Frontend(StrEnum):
    """The first of the two choices that name a destination."""

    SILLYTAVERN_TEXT = "SillyTavern (Text)"
    SILLYTAVERN_CHAT = "SillyTavern (Chat)"
    PLAIN_JSON = "Plain JSON"
    RISUAI = "RisuAI"
    AGNAI = "Agnai"
    KOBOLD_LITE = "KoboldAI Lite"
    MIKUPAD = "mikupad"
    OPEN_WEBUI = "Open WebUI"
    TEXTGEN_WEBUI = "text-generation-webui"
    RELAY = "Any app, via the relay"
    OWN_CODE = "My own code"
    PROMPT_TEXT = "Prompt text"
    SHARING = "Other people"


class Merge(Enum):
    """Whether the export goes into a preset that the user exported first."""

    NONE = auto()
    OPTIONAL = auto()
    REQUIRED = auto()


class Destination(NamedTuple):
    id: str
    """The format, or "format/backend"."""
    label: str
    frontend: Frontend
    choice: str
    """Its name among its frontend's destinations, which is mostly its server's."""
    abilities: Abilities = Abilities()
    server: Backend | None = None
    experimental: bool = False
    """Something that the export relies on is not confirmed."""
    ignores_bias: str = ""
    """What to say up front, and what works instead; empty if bias works here."""
    merge: Merge = Merge.NONE
    paste: bool = False
    """Meant for the clipboard: the program has a box for it, and no import button."""
    needs_plan: bool = True
    """False if the export is made of the entries' text."""
    suffix: str = ".json"
    caution: str = ""

    @property
    def format(self) -> str:
        return self.id.partition("/")[0]

    @property
    def backend(self) -> str | None:
        return self.id.partition("/")[2] or None

    @property
    def in_sillytavern(self) -> bool:
        return self.frontend in (Frontend.SILLYTAVERN_TEXT, Frontend.SILLYTAVERN_CHAT)

    @property
    def for_play(self) -> bool:
        """A place to play in, as opposed to prompt text or a file to share."""
        return self.frontend not in (Frontend.PROMPT_TEXT, Frontend.SHARING)

    @property
    def reaches_relay(self) -> bool:
        """Whether the relay can stand between this frontend and its server."""
        if self.server is None:
            by_hand = self.frontend in (Frontend.OWN_CODE, Frontend.PLAIN_JSON)
            return self.for_play and self.needs_plan and not by_hand
        own_routes = self.frontend in (Frontend.TEXTGEN_WEBUI, Frontend.KOBOLD_LITE)
        return not own_routes and with_server(Frontend.RELAY, self.server) is not None

    @property
    def no_export(self) -> str:
        """Why there is nothing to export for it; empty if there is."""
        if self.frontend is Frontend.RELAY:
            return "The relay needs no file. Link SillyTavern, or run “ltbias relay”."
        return self.ignores_bias


# Only SillyTavern fills in {{char}} and {{user}}; elsewhere such a ban could never match.
_NOT_IN_SILLYTAVERN = rf"[\r\n]|{OTHER_MACRO}"
# Half a separator at the edge of a string would join up with the real one.
_NOT_IN_KOBOLD_LITE = rf"\|\|\$|\$\|\||\\n|\r|{NAME_MACRO}"

ONLY_ASKING = Abilities(takes_ids=False, prompts=True)
_UNCONFIRMED = ("openrouter", "aphrodite", "lmstudio")
_PROMPT_TEXT = "export prompt text: Author's Note (authors-note) or World Info (world-info)"


def _ignored(server: Backend) -> str:
    if not server.no_bias:
        return ""
    fact = f"{server.no_bias}, so an export would do nothing."
    if server.paid:
        return f"{fact} Instead, {_PROMPT_TEXT}."
    return f"{fact} Use the relay, which stops your entries without one, or {_PROMPT_TEXT}."


def _request(server: Backend) -> Destination:
    """The fields of a request straight to the server."""
    return Destination(
        server.id,
        server.label,
        Frontend.OWN_CODE,
        server.label,
        replace(server.abilities, unsafe_strings=NAME_MACRO),
        server,
        experimental=server.id in _UNCONFIRMED,
        ignores_bias=_ignored(server),
        caution=server.caution,
    )


def _over(
    frontend: Destination, servers: Iterable[Backend], strings: Collection[Backend] = ()
) -> list[Destination]:
    """`frontend` in front of each server. It passes string bans on only to those in `strings`."""
    rows = []
    for server in servers:
        unsafe = frontend.abilities.unsafe_strings or NAME_MACRO
        abilities = replace(server.abilities, unsafe_strings=unsafe, regexes=False)
        rows.append(
            frontend._replace(
                id=f"{frontend.id}/{server.id}",
                label=f"{frontend.label} + {server.label}",
                choice=server.label,
                abilities=abilities if server in strings else abilities.without_strings(),
                server=server,
                experimental=server.id in _UNCONFIRMED,
                ignores_bias=_ignored(server),
                caution=server.caution,
            )
        )
    return rows


def _relayed(server: Backend) -> Destination:
    return Destination(
        f"relay/{server.id}",
        f"The relay + {server.label}",
        Frontend.RELAY,
        server.label,
        server.abilities.behind_relay(),
        server,
    )


def _prompt(id: str, label: str) -> Destination:
    return Destination(id, label, Frontend.PROMPT_TEXT, label, ONLY_ASKING, needs_plan=False)


def _sharing(id: str, label: str, suffix: str) -> Destination:
    return Destination(id, label, Frontend.SHARING, label, needs_plan=False, suffix=suffix)


def _servers(ids: str) -> list[Backend]:
    return [backends.BACKENDS[id] for id in ids.split()]


_ANOTHER = "Another server"
_CAPPED = Abilities(max_ids=1024)
_TEXT = Destination(
    "sillytavern-text",
    "SillyTavern",
    Frontend.SILLYTAVERN_TEXT,
    "Unknown server",
    Abilities(max_ids=512, unsafe_strings=_NOT_IN_SILLYTAVERN),
    merge=Merge.OPTIONAL,
    caution="This file suits any server. Pick yours to get its string bans and its own limits.",
)
_CHAT = Destination(
    "sillytavern-chat", "SillyTavern Chat", Frontend.SILLYTAVERN_CHAT, _ANOTHER, _CAPPED
)
_NOVELAI = Destination(
    "sillytavern-novelai",
    "SillyTavern + NovelAI",
    Frontend.SILLYTAVERN_TEXT,
    "NovelAI",
    Abilities(takes_ids=False, strings=StringRule.SEQUENCE, weighs_strings=True),
    experimental=True,
    merge=Merge.REQUIRED,
    needs_plan=False,
)
_RISUAI = Destination("risuai", "RisuAI", Frontend.RISUAI, _ANOTHER, _CAPPED)
_MIKUPAD = Destination("mikupad", "mikupad", Frontend.MIKUPAD, _ANOTHER)

_ROWS = (
    *_over(
        _TEXT,
        _servers("koboldcpp llamacpp ik-llamacpp tabby ollama ooba vllm aphrodite openrouter"),
        strings=(backends.KOBOLDCPP, backends.IK_LLAMACPP, backends.TABBY),
    ),
    _NOVELAI,
    *_over(_TEXT, [backends.GENERIC]),
    _TEXT._replace(label="SillyTavern Text Completion"),
    *_over(_CHAT, _servers("openrouter openai gpt-5 claude gemini deepseek")),
    *_over(_CHAT, _servers("koboldcpp llamacpp tabby vllm ollama")),
    _CHAT._replace(label="SillyTavern Chat Completion"),
    Destination("logit-bias", "Plain logit_bias JSON", Frontend.PLAIN_JSON, "Any server"),
    *_over(_RISUAI, [backends.OPENAI, backends.KOBOLDCPP]),
    _over(_RISUAI, [backends.OPENROUTER])[0]._replace(
        abilities=Abilities(takes_ids=False),
        experimental=False,
        ignores_bias="RisuAI drops the bias for OpenRouter, so an export would do nothing. Add "
        f"OpenRouter there as a custom API and export for RisuAI (risuai), or {_PROMPT_TEXT}.",
    ),
    _RISUAI,
    _NOVELAI._replace(id="agnai", label="Agnai + NovelAI", frontend=Frontend.AGNAI),
    _request(backends.KOBOLDCPP)._replace(
        id="kobold-lite",
        label="KoboldAI Lite",
        frontend=Frontend.KOBOLD_LITE,
        abilities=replace(backends.KOBOLDCPP.abilities, unsafe_strings=_NOT_IN_KOBOLD_LITE),
        paste=True,
    ),
    *_over(_MIKUPAD, _servers("llamacpp koboldcpp openai"), strings=[backends.KOBOLDCPP]),
    Destination(
        "open-webui",
        "Open WebUI",
        Frontend.OPEN_WEBUI,
        "Any but Ollama",
        backends.OPENAI.abilities,
        paste=True,
        suffix=".txt",
    ),
    Destination(
        "textgen-webui",
        "text-generation-webui bans",
        Frontend.TEXTGEN_WEBUI,
        "Its own",
        Abilities(bans_only=True),
        backends.OOBA,
        paste=True,
        suffix=".txt",
    ),
    *map(_relayed, _servers("llamacpp ollama koboldcpp ik-llamacpp tabby ooba vllm sglang")),
    *map(_relayed, _servers("aphrodite lmstudio openrouter openai deepseek generic")),
    Destination("relay", "The relay", Frontend.RELAY, "Unknown server", Abilities().behind_relay()),
    *map(_request, _servers("openai openrouter llamacpp ik-llamacpp koboldcpp tabby ooba vllm")),
    *map(_request, _servers("aphrodite sglang lmstudio ollama claude gemini gpt-5 deepseek")),
    Destination(
        "llamacpp-flags",
        "llama.cpp command line",
        Frontend.OWN_CODE,
        "llama.cpp command line",
        paste=True,
        suffix=".txt",
        caution="Many llama-server builds, b9222 among them, accept these flags and ignore them. "
        "For a server, export for your frontend or as request fields (llamacpp) instead.",
    ),
    Destination(
        "transformers",
        "transformers",
        Frontend.OWN_CODE,
        "transformers",
        Abilities(strings=StringRule.SEQUENCE, unsafe_strings=NAME_MACRO),
    ),
    Destination(
        "antislop",
        "antislop sampler",
        Frontend.OWN_CODE,
        "antislop sampler",
        Abilities(takes_ids=False, strings=StringRule.SUBSTRING, weighs_strings=True),
        needs_plan=False,
    ),
    _prompt("authors-note", "Author's Note")._replace(paste=True, suffix=".txt"),
    _prompt("world-info", "SillyTavern World Info"),
    _sharing("ltbias", "ltbias profile", ".ltbias.json"),
    _sharing("text", "Plain text", ".txt"),
    _sharing("csv", "Spreadsheet (CSV)", ".csv"),
)

DESTINATIONS: dict[str, Destination] = {row.id: row for row in _ROWS}
"""By id, in menu order."""

# The first that fits. OpenRouter's slugs are in lower case, unlike Hugging Face's repositories.
_SERVER_BY_MODEL_NAME = (
    (r"^koboldcpp/", backends.KOBOLDCPP),
    (r"(?i)\bexl[23]\b", backends.TABBY),
    (
        r"^(anthropic|openai|google|deepseek|z-ai|x-ai|moonshotai|qwen|mistralai|meta-llama|minimax"
        r"|nousresearch|thedrummer|sao10k|anthracite-org)/[a-z0-9.-]+(:[a-z]+)?$",
        backends.OPENROUTER,
    ),
    (r"^[\w./-]{2,}:[\w.-]+$", backends.OLLAMA),
    (r"(?i)^claude\b", backends.CLAUDE),
    (r"(?i)^gemini\b", backends.GEMINI),
    (r"(?i)^(gpt[ -]?[5-9](?!-chat)|o[1-9]\b)", backends.GPT_5),
    (r"(?i)^(chat)?gpt[ -]?[345]", backends.OPENAI),
    (r"^deepseek-(chat|reasoner|(v[\d.]+-)?(flash|pro))$", backends.DEEPSEEK),
)


def destinations_of(frontend: Frontend) -> list[Destination]:
    return [row for row in _ROWS if row.frontend is frontend]


def with_server(frontend: Frontend, server: Backend | None) -> Destination | None:
    """The frontend's destination for just that server, if it has one."""
    return next((row for row in destinations_of(frontend) if server and row.server == server), None)


def through_relay(destination: Destination) -> Destination:
    """The same server with the relay in front of it."""
    return with_server(Frontend.RELAY, destination.server) or DESTINATIONS["relay"]


def suggested_destination(model: str, current: Destination) -> Destination:
    """Where a model of this name is served, in the same frontend if possible; else `current`."""
    name = model.strip()
    server = next((row for sign, row in _SERVER_BY_MODEL_NAME if re.search(sign, name)), None)
    if server is None or server == current.server:
        return current
    frontends = [current.frontend]
    if current.in_sillytavern:
        usual = Frontend.SILLYTAVERN_CHAT if server.paid else current.frontend
        frontends = [usual, Frontend.SILLYTAVERN_TEXT]
    return next(filter(None, (with_server(each, server) for each in frontends)), current)


def find_destination(format: str, backend: str | None = None) -> Destination:
    """The row for a format, or for a whole id such as "sillytavern-text/tabby"."""
    format, _, named = format.strip().lower().partition("/")
    backend = (backend or named).strip().lower()
    rows = [row for row in _ROWS if row.format == format]
    if not rows:
        formats = ", ".join(dict.fromkeys(row.format for row in _ROWS))
        raise LtbiasError(f"There is no export format “{format}”. Choose from: {formats}.")
    if backend in ("", format):
        return DESTINATIONS.get(format, rows[0])
    if found := DESTINATIONS.get(f"{format}/{backend}"):
        return found
    if backends := ", ".join(row.backend for row in rows if row.backend):
        raise LtbiasError(f"{format} has no backend “{backend}”. Choose from: {backends}.")
    raise LtbiasError(f"{format} takes no backend, so leave “{backend}” out.")
