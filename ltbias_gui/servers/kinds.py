"""The kinds of server, one row each. Ids are those of the matching export destinations."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ltbias_gui.backends import Abilities, StringRule


@dataclass(frozen=True)
class TokenizeRoute:
    path: str
    text_field: str
    options: Mapping[str, bool] = field(default_factory=dict)
    ids_field: str = "tokens"


@dataclass(frozen=True)
class Kind:
    """A server is of the first kind whose `host`, `owner` and `sign`, where given, all fit."""

    id: str
    label: str
    abilities: Abilities = field(default_factory=Abilities)
    host: str = ""
    owner: str = ""
    """What it puts in `owned_by` in its model list."""
    sign: tuple[str, str] | None = None
    """A route to GET, and a field that only this kind has there."""
    loaded: tuple[str, str] | None = None
    """The route and field that name the loaded model, where the list also holds others."""
    tokenize: TokenizeRoute | None = None
    strings_field: str = ""
    raw_text: bool = True
    """It continues plain text, which keeps a reasoning model from thinking first."""
    open_samplers: Mapping[str, float] = field(default_factory=dict)
    """Settings that keep it from cutting off unlikely tokens."""
    logprobs: int = 20
    """How many next tokens to ask for."""
    if_ignored: str = (
        "Update the server. If a proxy or gateway is in front of it, try the server's own address."
    )


_OPEN = {"top_k": 0, "min_p": 0}
_OPEN_MINUS_ONE = {"top_k": -1, "min_p": 0}
_LLAMA_TOKENIZE = TokenizeRoute(
    "/tokenize", "content", {"add_special": False, "parse_special": False}
)
_VLLM_TOKENIZE = TokenizeRoute("/tokenize", "prompt", {"add_special_tokens": False})
_OOBA_INFO = ("/v1/internal/model/info", "model_name")
_PROMPT_TEXT = "export the profile as prompt text (Author's Note or World Info)"

KINDS = (
    Kind(
        "openai",
        "OpenAI",
        Abilities(max_ids=1024, whole_numbers=True, takes_special=False),
        host="api.openai.com",
        raw_text=False,
        if_ignored=f"Pick a model that takes logit bias, such as GPT-4o, or {_PROMPT_TEXT}.",
    ),
    Kind(
        "openrouter",
        "OpenRouter",
        Abilities(max_ids=1024),
        host="openrouter.ai",
        raw_text=False,
        if_ignored="Many OpenRouter providers ignore logit bias. In your frontend, allow only "
        f"providers that list logit_bias for this model, or {_PROMPT_TEXT}.",
    ),
    Kind(
        "ik-llamacpp",
        "ik_llama.cpp",
        Abilities(strings=StringRule.SUBSTRING),
        owner="llamacpp",
        sign=("/props", "model_name"),
        tokenize=_LLAMA_TOKENIZE,
        strings_field="banned_strings",
        open_samplers=_OPEN,
        logprobs=200,
    ),
    Kind(
        "llamacpp",
        "llama.cpp",
        owner="llamacpp",
        tokenize=_LLAMA_TOKENIZE,
        open_samplers=_OPEN,
        logprobs=5000,
    ),
    Kind(
        "koboldcpp",
        "KoboldCpp",
        Abilities(max_ids=512, strings=StringRule.KOBOLD, max_strings=768),
        owner="koboldcpp",
        tokenize=TokenizeRoute("/api/extra/tokencount", "prompt", {"special": False}, "ids"),
        strings_field="banned_tokens",
        open_samplers=_OPEN,
    ),
    Kind(
        "tabby",
        "TabbyAPI",
        Abilities(strings=StringRule.SUBSTRING),
        owner="tabbyAPI",
        loaded=("/v1/model", "id"),
        tokenize=TokenizeRoute("/v1/token/encode", "text", {"add_bos_token": False}),
        strings_field="banned_strings",
        open_samplers=_OPEN,
        if_ignored="Update TabbyAPI and ExLlamaV3: older builds leave logit bias out.",
    ),
    Kind(
        "vllm",
        "vLLM",
        Abilities(max_ids=1024, strings=StringRule.SEQUENCE, max_strings=64),
        owner="vllm",
        tokenize=_VLLM_TOKENIZE,
        strings_field="bad_words",
        open_samplers=_OPEN_MINUS_ONE,
    ),
    Kind(
        "sglang",
        "SGLang",
        owner="sglang",
        tokenize=_VLLM_TOKENIZE,
        open_samplers=_OPEN_MINUS_ONE,
        if_ignored="Update SGLang: builds from before mid-2025 ignore logit bias.",
    ),
    Kind(
        "ooba",
        "text-generation-webui",
        sign=_OOBA_INFO,
        loaded=_OOBA_INFO,
        tokenize=TokenizeRoute("/v1/internal/encode", "text"),
        open_samplers=_OPEN,
    ),
    Kind(
        "ollama",
        "Ollama",
        sign=("/api/version", "version"),
        raw_text=False,
        if_ignored="Ollama has no logit bias. Run the same model in KoboldCpp or llama.cpp, or "
        f"{_PROMPT_TEXT}.",
    ),
    Kind(
        "generic",
        "OpenAI-compatible server",
        strings_field="banned_strings",  # the commonest name; used only if the plan has strings
        raw_text=False,
        if_ignored=f"Use a server or provider that supports logit_bias, or {_PROMPT_TEXT}.",
    ),
)
