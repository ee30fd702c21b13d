"""Everywhere a profile can go, and what each place can take. `docs/export.md` explains the rows."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from ltbias_gui.backends import Abilities, StringRule
from ltbias_gui.errors import LtbiasError

SILLYTAVERN = "SillyTavern"
FRONTENDS = "Other frontends"
SERVERS = "Servers and APIs"
PROMPT_TEXT = "Prompt text"
SHARING = "Sharing"


class Merge(StrEnum):
    """Whether the export goes into a preset that the user exported first."""

    NONE = "none"
    OPTIONAL = "optional"
    REQUIRED = "required"


@dataclass(frozen=True)
class Destination:
    id: str
    """The format, or "format/backend"."""
    label: str
    group: str
    abilities: Abilities = field(default_factory=Abilities)
    experimental: bool = False
    """Something that the export relies on is not confirmed."""
    ignores_bias: str = ""
    """What to say up front, and what works instead; empty if bias works here."""
    merge: Merge = Merge.NONE
    paste: bool = False
    """Meant for the clipboard: the program has a box for it, and no import button."""
    needs_plan: bool = True
    """False if the export is made of the entries' text, which needs no vocabulary."""
    suffix: str = ".json"
    caution: str = ""

    @property
    def format(self) -> str:
        return self.id.partition("/")[0]

    @property
    def backend(self) -> str | None:
        return self.id.partition("/")[2] or None


# Only SillyTavern fills in {{char}} and {{user}}; elsewhere such a ban could never match.
_NAME_MACRO = r"\{\{(?i:char|user)\}\}"
SILLYTAVERN_MACRO = rf"(?!{_NAME_MACRO})\{{\{{|\\[{{}}]|<(?i:user|bot|char|charifnotgroup|group)>"
"""Any other macro, which SillyTavern would run or rewrite on every message."""
_NOT_IN_SILLYTAVERN = rf"[\r\n]|{SILLYTAVERN_MACRO}"
# Half a separator at the edge of a string would join up with the real one.
_NOT_IN_KOBOLD_LITE = rf"\|\|\$|\$\|\||\\n|\r|{_NAME_MACRO}"

_ANY = Abilities()
_CAPPED = Abilities(max_ids=1024)
_OPENAI = Abilities(max_ids=1024, whole_numbers=True, takes_special=False)
_REWINDS = Abilities(strings=StringRule.SUBSTRING, unsafe_strings=_NAME_MACRO)
_KOBOLD = replace(_REWINDS, max_ids=512, strings=StringRule.KOBOLD, max_strings=768)
_SEQUENCES = replace(_REWINDS, strings=StringRule.SEQUENCE)

_INSTEAD = "Export prompt text instead: Author's Note (authors-note) or World Info (world-info)."
_OLD_KOBOLD = "Older KoboldCpp takes far fewer ids (32 in 1.76), so keep it up to date."
_IK_REWINDS = "ik_llama.cpp gives up on string bans after many rewinds in one reply."
_FLAGS = (
    "Many llama-server builds, b9222 among them, accept these flags and ignore them. For a server, "
    "export for your frontend or as request fields (llamacpp) instead."
)
_PROVIDERS = "Many OpenRouter providers ignore logit bias, and their limits are not published."


def _server(id: str, label: str, abilities: Abilities = _ANY, **rest: Any) -> Destination:
    return Destination(id, label, SERVERS, abilities, **rest)


def _deaf(id: str, label: str, fact: str) -> Destination:
    return _server(id, label, ignores_bias=f"{fact}, so an export would do nothing. {_INSTEAD}")


_BACKENDS = (
    _server("logit-bias", "Plain logit_bias JSON"),
    _server("openai", "OpenAI API", _OPENAI),
    _server("openrouter", "OpenRouter", _CAPPED, experimental=True, caution=_PROVIDERS),
    _server("llamacpp", "llama.cpp"),
    _server("llamacpp-flags", "llama.cpp command line", paste=True, suffix=".txt", caution=_FLAGS),
    _server("ik-llamacpp", "ik_llama.cpp", _REWINDS, caution=_IK_REWINDS),
    _server("koboldcpp", "KoboldCpp", _KOBOLD, caution=_OLD_KOBOLD),
    _server("tabby", "TabbyAPI", _REWINDS),
    _server("ooba", "text-generation-webui"),
    _server("vllm", "vLLM", replace(_SEQUENCES, max_ids=1024, max_strings=64)),
    _server("aphrodite", "Aphrodite", _CAPPED, experimental=True),
    _server("sglang", "SGLang", caution="SGLang from before mid-2025 ignores logit bias."),
    _server("lmstudio", "LM Studio", experimental=True),
    _server("transformers", "transformers", _SEQUENCES),
    _server("antislop", "antislop sampler", needs_plan=False),
    _deaf("ollama", "Ollama", "Ollama ignores logit bias"),
    _deaf("claude", "Claude", "Claude has no logit bias"),
    _deaf("gemini", "Gemini", "Gemini has no logit bias"),
    _deaf("gpt-5", "GPT-5 and o-series", "GPT-5 and the o-series refuse logit bias"),
)
_BY_NAME = {row.id: row for row in _BACKENDS} | {"generic": _server("generic", "other server")}


def _over(frontend: Destination, name: str, backends: str, strings: str = "") -> list[Destination]:
    """`frontend` in front of each backend. It passes string bans on only to those in `strings`."""
    rows = []
    for key in backends.split():
        backend = _BY_NAME[key]
        unsafe = frontend.abilities.unsafe_strings or backend.abilities.unsafe_strings
        abilities = replace(backend.abilities, unsafe_strings=unsafe)
        if key not in strings.split():
            abilities = replace(abilities, strings=None, max_strings=None)
        rows.append(
            replace(
                frontend,
                id=f"{frontend.id}/{key}",
                label=f"{name} + {backend.label}",
                abilities=abilities,
                experimental=backend.experimental,
                ignores_bias=backend.ignores_bias,
                caution=backend.caution,
            )
        )
    return rows


_TEXT = Destination(
    "sillytavern-text",
    "SillyTavern Text Completion",
    SILLYTAVERN,
    Abilities(max_ids=512, unsafe_strings=_NOT_IN_SILLYTAVERN),
    merge=Merge.OPTIONAL,
    caution="This file suits any server. Pick yours to get its string bans and its own limits.",
)
_CHAT = Destination("sillytavern-chat", "SillyTavern Chat Completion", SILLYTAVERN, _CAPPED)
_RISU = Destination("risuai", "RisuAI", FRONTENDS, _CAPPED)

_ROWS = (
    *_over(
        _TEXT,
        "SillyTavern",
        "koboldcpp llamacpp ik-llamacpp tabby ooba vllm aphrodite openrouter ollama generic",
        strings="koboldcpp ik-llamacpp tabby",
    ),
    _TEXT,
    _CHAT,
    *_over(_CHAT, "SillyTavern Chat", "openai openrouter koboldcpp llamacpp tabby vllm ollama"),
    Destination(
        "sillytavern-novelai",
        "SillyTavern + NovelAI",
        SILLYTAVERN,
        experimental=True,
        merge=Merge.REQUIRED,
        needs_plan=False,
    ),
    _RISU,
    *_over(_RISU, "RisuAI", "openai koboldcpp"),
    Destination(
        "kobold-lite",
        "KoboldAI Lite",
        FRONTENDS,
        replace(_KOBOLD, unsafe_strings=_NOT_IN_KOBOLD_LITE),
        paste=True,
        caution=_OLD_KOBOLD,
    ),
    *_over(
        Destination("mikupad", "mikupad", FRONTENDS),
        "mikupad",
        "llamacpp koboldcpp openai",
        strings="koboldcpp",
    ),
    Destination("open-webui", "Open WebUI", FRONTENDS, _OPENAI, paste=True, suffix=".txt"),
    Destination(
        "textgen-webui",
        "text-generation-webui bans",
        FRONTENDS,
        Abilities(bans_only=True),
        paste=True,
        suffix=".txt",
    ),
    *_BACKENDS,
    Destination(
        "authors-note", "Author's Note", PROMPT_TEXT, paste=True, needs_plan=False, suffix=".txt"
    ),
    Destination("world-info", "SillyTavern World Info", PROMPT_TEXT, needs_plan=False),
    Destination("ltbias", "ltbias profile", SHARING, needs_plan=False, suffix=".ltbias.json"),
    Destination("text", "Plain text", SHARING, needs_plan=False, suffix=".txt"),
    Destination("csv", "Spreadsheet (CSV)", SHARING, needs_plan=False, suffix=".csv"),
)

DESTINATIONS: dict[str, Destination] = {row.id: row for row in _ROWS}
"""By id, in menu order."""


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
