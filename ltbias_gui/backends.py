"""The one table of servers: what each can do, its request fields and its routes.

Exports, the server test, the link and the relay all read it. `docs/export.md` explains the rows.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, NamedTuple

from ltbias_gui.profile import Profile
from ltbias_gui.vocab.identity import Architecture


class StringRule(Enum):
    """How a backend matches a banned string."""

    SUBSTRING = auto()
    """Anywhere in the text, in any case; the backend rewinds and tries again."""
    ASCII_SUBSTRING = auto()
    """The same, but case is ignored for the letters A to Z only."""
    KOBOLD = auto()
    """As `ASCII_SUBSTRING`, except for a string under 12 bytes that is one token when lower-cased
    and given SentencePiece's dummy space. That instead bans every token that contains it."""
    SEQUENCE = auto()
    """The exact tokens, case and all; only the last one is blocked. Strings come without a
    leading space, and the destination covers the spaced form too."""
    VLLM = auto()
    """As `SEQUENCE`, but the spaced form is covered only if it has as many tokens as the bare one.
    Leading spaces are stripped, so it can't be sent either."""

    @property
    def by_tokens(self) -> bool:
        return self in (StringRule.SEQUENCE, StringRule.VLLM)

    def fold(self, text: str) -> str:
        """The text as the backend compares it."""
        if self.by_tokens:
            return text
        return text.lower() if self is StringRule.SUBSTRING else text.encode().lower().decode()


@dataclass(frozen=True)
class Abilities:
    """What a destination can do, as far as the planner needs to know."""

    takes_ids: bool = True
    max_ids: int | None = None
    whole_numbers: bool = False
    """The plan rounds biases, never to zero, so that the preview shows what is sent."""
    bans_only: bool = False
    """Ids carry no weight here, so only entries strong enough to be bans go out."""
    takes_special: bool = True
    strings: StringRule | None = None
    max_strings: int | None = None
    max_string_tokens: int | None = None
    """For all strings together, in their bare and spaced forms."""
    unsafe_strings: str = ""
    """A pattern for strings that this destination's file can't carry."""
    regexes: bool = False
    """It bans ECMAScript regular expressions."""
    weighs_strings: bool = False
    """A string can be made rarer, and not only banned."""
    prompts: bool = False
    """Entries are only asked for, in the prompt."""
    rewinds: bool = False
    """The relay is in front, and can stop any text."""
    cannot_rewind: tuple[Architecture, ...] = ()
    """The models on which the server ignores its string and regex bans."""
    strings_ignored: bool = False
    """The model is one of those, which is why `strings` is None."""

    def behind_relay(self) -> Abilities:
        return replace(self, rewinds=True)

    def without_strings(self) -> Abilities:
        return replace(self, strings=None, max_strings=None, max_string_tokens=None, regexes=False)

    def for_profile(self, profile: Profile, architecture: Architecture) -> Abilities:
        """With the profile's model, and within the user's own caps."""
        abilities = replace(
            self,
            max_ids=_lower(self.max_ids, profile.max_ids),
            max_strings=_lower(self.max_strings, profile.max_strings),
        )
        if self.strings and architecture in self.cannot_rewind:
            return replace(abilities.without_strings(), strings_ignored=True)
        return abilities


def _lower(*caps: int | None) -> int | None:
    return min((cap for cap in caps if cap is not None), default=None)


class TokenizeRoute(NamedTuple):
    path: str
    text_field: str
    options: Mapping[str, bool] = {}
    ids_field: str = "tokens"


class Continuing(NamedTuple):
    """How to have a half-written reply continued. Some servers then start a new one: probe."""

    chat_fields: Mapping[str, bool] = {}
    """Added to a chat request that ends with the assistant's message."""
    message_fields: Mapping[str, bool] = {}
    """Added to that message."""
    chat_path: str = ""
    """Where that request goes, if not to the usual chat route."""
    repeats: bool = False
    """Its answer begins with the unfinished message once more."""
    inline_thoughts: bool = False
    """It drops that message's reasoning, unless that stands in the text."""
    raw_path: str = ""
    """The route that continues plain text without a template; empty if there is none."""
    slots_path: str = ""
    """Lists its slots, so that a rewind can be sent to the one that has read the prompt."""
    abort_path: str = ""
    """Stops the reply with a given `genkey` sooner than closing its stream does."""
    slow_streams: bool = False
    """A stream sleeps before and after, so a whole answer comes sooner."""
    unread_limits: tuple[str, ...] = ()
    """Names for the most tokens to write that it takes no notice of."""


class Backend(NamedTuple):
    id: str
    label: str
    abilities: Abilities = Abilities()
    no_bias: str = ""
    """If it takes no bias, that fact as a clause."""
    caution: str = ""
    if_ignored: str = (
        "Update the server. If a proxy or gateway is in front of it, try the server's own address."
    )
    """What to do when a test shows that the bias has no effect."""
    paid: bool = False
    port: int | None = None
    """Where it listens unless told otherwise."""

    # A server is the first of RECOGNISABLE whose host, owner and sign, where given, all fit.
    host: str = ""
    owner: str = ""
    """What it puts in `owned_by` in its model list."""
    sign: tuple[str, str] | None = None
    """A route to GET, and a field that only this backend has there."""

    loaded: tuple[str, str] | None = None
    """The route and field that name the loaded model, where the list also holds others."""
    tokenize: TokenizeRoute | None = None
    continuing: Continuing = Continuing()

    bias_pairs: bool = False
    """Its own way to write `logit_bias` is `[[id, value], …]`. It reads the usual map too."""
    strings_field: str = ""
    regexes_field: str = ""
    """For regular expressions that heed case."""
    caseless_regexes_field: str = ""
    bias_fields: Mapping[str, Any] = {}
    """Go with any bias, which could otherwise be ignored."""
    open_samplers: Mapping[str, float] = {}
    """Settings that keep it from cutting off unlikely tokens."""
    logprobs: int = 20
    """How many next tokens to ask for."""

    @property
    def raw_text(self) -> bool:
        """Its `/v1/completions` continues plain text, so a reasoning model doesn't think first."""
        return self.continuing.raw_path == _COMPLETIONS

    def request_fields(
        self, biases: Mapping[int, float], strings: Sequence[str] = (), regexes: Sequence[str] = ()
    ) -> dict[str, Any]:
        """What a request to this backend must hold. Regexes are written `/source/` or `/source/i`.

        Empty lists, and those that it has no field for, are left out.
        """
        fields: dict[str, Any] = {}
        if biases:
            ids = {token: plain_number(bias) for token, bias in biases.items()}
            pairs = [[token, bias] for token, bias in ids.items()]
            fields["logit_bias"] = pairs if self.bias_pairs else {str(t): b for t, b in pairs}
            fields |= self.bias_fields
        lists = {
            self.strings_field: list(strings),
            self.regexes_field: [regex[1:-1] for regex in regexes if regex.endswith("/")],
            self.caseless_regexes_field: [regex[1:-2] for regex in regexes if regex.endswith("/i")],
        }
        return fields | {name: items for name, items in lists.items() if name and items}


def plain_number(value: float) -> float:
    """-5 rather than -5.0, since some APIs take integers only."""
    return int(value) if value == int(value) else value


_COMPLETIONS = "/v1/completions"
_RAW = Continuing(raw_path=_COMPLETIONS)
_ON_REQUEST = _RAW._replace(
    chat_fields={"continue_final_message": True, "add_generation_prompt": False}
)
_OPEN = {"top_k": 0, "min_p": 0}
_OPEN_MINUS_ONE = {"top_k": -1, "min_p": 0}
_LLAMA_TOKENIZE = TokenizeRoute(
    "/tokenize", "content", {"add_special": False, "parse_special": False}
)
_VLLM_TOKENIZE = TokenizeRoute("/tokenize", "prompt", {"add_special_tokens": False})
_OOBA_INFO = ("/v1/internal/model/info", "model_name")
_NO_IDS = Abilities(takes_ids=False)
_PROMPT_TEXT = "export the profile as prompt text (Author's Note or World Info)"

OPENAI = Backend(
    "openai",
    "OpenAI",
    Abilities(max_ids=1024, whole_numbers=True, takes_special=False),
    if_ignored=f"Pick a model that takes logit bias, such as GPT-4o, or {_PROMPT_TEXT}.",
    paid=True,
    host="api.openai.com",
)
OPENROUTER = Backend(
    "openrouter",
    "OpenRouter",
    Abilities(max_ids=1024),
    caution="Many OpenRouter providers ignore logit bias, and their limits are not published.",
    if_ignored="Many OpenRouter providers ignore logit bias. In your frontend, allow only "
    f"providers that list logit_bias for this model, or {_PROMPT_TEXT}.",
    paid=True,
    host="openrouter.ai",
    bias_fields={"provider": {"require_parameters": True}},
)
DEEPSEEK = Backend(
    "deepseek",
    "DeepSeek's API",
    _NO_IDS,
    no_bias="DeepSeek's own API has no logit bias",
    if_ignored=f"DeepSeek's own API has no logit bias. Use the relay, or {_PROMPT_TEXT}.",
    paid=True,
    host="api.deepseek.com",
    continuing=Continuing(message_fields={"prefix": True}, chat_path="/beta/chat/completions"),
)
MISTRAL = Backend(
    "mistral",
    "Mistral's API",
    _NO_IDS,
    no_bias="Mistral's own API has no logit bias",
    if_ignored=f"Mistral's own API has no logit bias. Use the relay, or {_PROMPT_TEXT}.",
    paid=True,
    host="api.mistral.ai",
    continuing=Continuing(message_fields={"prefix": True}, repeats=True),
)
MOONSHOT = Backend(
    "moonshot",
    "Moonshot's API",
    paid=True,
    host="api.moonshot.ai",
    continuing=Continuing(message_fields={"partial": True}),
)
IK_LLAMACPP = Backend(
    "ik-llamacpp",
    "ik_llama.cpp",
    Abilities(
        strings=StringRule.ASCII_SUBSTRING,
        regexes=True,
        cannot_rewind=(Architecture.RECURRENT, Architecture.DEEPSEEK_4),
    ),
    caution="ik_llama.cpp gives up on string bans after many rewinds in one reply.",
    port=8080,
    owner="llamacpp",
    sign=("/props", "model_name"),
    tokenize=_LLAMA_TOKENIZE,
    continuing=_RAW,
    bias_pairs=True,
    strings_field="banned_strings",
    regexes_field="banned_regex",
    caseless_regexes_field="banned_regex_case_insensitive",
    open_samplers=_OPEN,
    logprobs=200,
)
LLAMACPP = Backend(
    "llamacpp",
    "llama.cpp",
    port=8080,
    owner="llamacpp",
    tokenize=_LLAMA_TOKENIZE,
    continuing=_ON_REQUEST._replace(slots_path="/slots"),
    bias_pairs=True,
    open_samplers=_OPEN,
    logprobs=5000,
)
KOBOLDCPP = Backend(
    "koboldcpp",
    "KoboldCpp",
    Abilities(
        max_ids=512,
        strings=StringRule.KOBOLD,
        max_strings=768,
        cannot_rewind=(Architecture.RECURRENT,),
    ),
    caution="Older KoboldCpp takes far fewer ids (32 in 1.76), so keep it up to date.",
    port=5001,
    owner="koboldcpp",
    tokenize=TokenizeRoute("/api/extra/tokencount", "prompt", {"special": False}, "ids"),
    continuing=_RAW._replace(
        chat_fields={"continue_assistant_turn": True},
        inline_thoughts=True,
        abort_path="/api/extra/abort",
        slow_streams=True,
    ),
    strings_field="banned_tokens",
    open_samplers=_OPEN,
)
TABBY = Backend(
    "tabby",
    "TabbyAPI",
    Abilities(strings=StringRule.SUBSTRING),
    if_ignored="Update TabbyAPI and ExLlamaV3: older builds leave logit bias out.",
    port=5000,
    owner="tabbyAPI",
    loaded=("/v1/model", "id"),
    tokenize=TokenizeRoute("/v1/token/encode", "text", {"add_bos_token": False}),
    continuing=_ON_REQUEST,
    strings_field="banned_strings",
    open_samplers=_OPEN,
)
VLLM = Backend(
    "vllm",
    "vLLM",
    Abilities(max_ids=1024, strings=StringRule.VLLM, max_strings=64, max_string_tokens=1024),
    port=8000,
    owner="vllm",
    tokenize=_VLLM_TOKENIZE,
    continuing=_ON_REQUEST,
    strings_field="bad_words",
    open_samplers=_OPEN_MINUS_ONE,
)
SGLANG = Backend(
    "sglang",
    "SGLang",
    caution="SGLang from before mid-2025 ignores logit bias.",
    if_ignored="Update SGLang: builds from before mid-2025 ignore logit bias.",
    port=30000,
    owner="sglang",
    tokenize=_VLLM_TOKENIZE,
    continuing=_RAW._replace(chat_fields={"continue_final_message": True}),
    open_samplers=_OPEN_MINUS_ONE,
)
APHRODITE = Backend(
    "aphrodite",
    "Aphrodite",
    Abilities(max_ids=1024),
    owner="aphrodite",
    tokenize=_VLLM_TOKENIZE,
    continuing=_ON_REQUEST,
    open_samplers=_OPEN_MINUS_ONE,
)
LM_STUDIO = Backend("lmstudio", "LM Studio", port=1234, owner="organization_owner", continuing=_RAW)
OOBA = Backend(
    "ooba",
    "text-generation-webui",
    port=5000,
    sign=_OOBA_INFO,
    loaded=_OOBA_INFO,
    tokenize=TokenizeRoute("/v1/internal/encode", "text"),
    continuing=_RAW._replace(chat_fields={"continue_": True}, repeats=True),
    open_samplers=_OPEN,
)
OLLAMA = Backend(
    "ollama",
    "Ollama",
    _NO_IDS,
    no_bias="Ollama ignores logit bias",
    if_ignored="Ollama has no logit bias. Use the relay, which stops your entries without it.",
    port=11434,
    sign=("/api/version", "version"),
    continuing=Continuing(raw_path="/api/generate", unread_limits=("max_completion_tokens",)),
)
GENERIC = Backend(
    "generic",
    "OpenAI-compatible server",
    if_ignored=f"Use the relay or a server that supports logit_bias, or {_PROMPT_TEXT}.",
    strings_field="banned_strings",  # the commonest name; used only if the plan has strings
)

RECOGNISABLE = (
    OPENAI,
    OPENROUTER,
    DEEPSEEK,
    MISTRAL,
    MOONSHOT,
    IK_LLAMACPP,
    LLAMACPP,
    KOBOLDCPP,
    TABBY,
    VLLM,
    SGLANG,
    APHRODITE,
    LM_STUDIO,
    OOBA,
    OLLAMA,
    GENERIC,
)
"""In the order in which to try them on an unknown server. The last fits any."""

CLAUDE = Backend("claude", "Claude", _NO_IDS, "Claude has no logit bias", paid=True)
GEMINI = Backend("gemini", "Gemini", _NO_IDS, "Gemini has no logit bias", paid=True)
GPT_5 = Backend(
    "gpt-5", "GPT-5 and o-series", _NO_IDS, "GPT-5 and the o-series refuse logit bias", paid=True
)

BACKENDS = {row.id: row for row in (*RECOGNISABLE, CLAUDE, GEMINI, GPT_5)}
