"""From a model's name to its vocabulary. The link's names.js runs the same rules in a browser."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache

from ltbias_gui.files import DATA
from ltbias_gui.vocab.families import FAMILIES
from ltbias_gui.vocab.identity import Architecture, Confidence, Identity
from ltbias_gui.vocab.name_rules import Flag, Name, Rule, Section, groups

ORDER = (Section.OWN_API, Section.FIRST, Section.BASE, Section.SERVICE, Section.LINE, Section.SIZE)
_LONGEST = 400
PACKAGING = re.compile(
    r"(\.(gguf|ggml|bin|safetensors|llamafile|xz|part\d+of\d+))+$|-\d{5}-of-\d{5}"
    r"|:(free|nitro|floor|beta|extended|online|exacto)$"
    r"|[-_.: ](i?q\d(_[a-z\d]{1,3}){1,3}(?![a-z\d])|q[4568]|tq\d_\d|[bm]?fp?(4|8|16|32)"
    r"|mxfp4(_moe)?|nvfp4|int[48]|w\da\d+|\d-?bits?|[\d._]+bpw(-h\d)?|h[68]|exl[23]|gguf|ggml"
    r"|gptq|awq|mlx|bnb|i1|imat|imatrix|ud|ollama|llamafied)(?=$|[-_.: ])"
)
NAMELESS = re.compile(r"(ggml-)?model|tokenizer\.(json|model)|main|")
VERSION_DOT = re.compile(r"(?<=\d)_(?=\d(?![\d.]*[bx]))")
_REPO = re.compile(
    r"(?:(?:https?://)?(?:www\.)?(?:huggingface\.co|hf\.co)/)?"
    r"(\w[\w-]*/\w[\w.-]*)(?:/(?:tree|blob|resolve)/.*|/?(?:[?#].*)?)",
    re.ASCII,
)
_WEB_PAGE = re.compile(r"/(tree|blob|resolve)/[^/]+|[?#].*")

_INSTEAD = "Ask for it in the prompt instead: ltbias can export your list as prompt text."
WARNINGS = {
    Flag.CLOSED: "This model's tokenizer is not public, and its API takes no logit bias. "
    + _INSTEAD,
    Flag.REJECTS: "OpenAI's reasoning models refuse a request that has a logit bias. "
    f"gpt-4o takes one. {_INSTEAD}",
    Flag.IGNORES: "The maker's own API has no logit bias. The same model takes one when you run it "
    f"yourself, and at some other hosts. {_INSTEAD}",
}
_PICK = "Pick its GGUF or tokenizer file, or connect to its server, to be sure."
_HINTS = {
    "8": "Most 8B models are Llama 3, but some are Qwen.",
    "12": "Most 12B models are Mistral Nemo (Mistral Tekken), but some are Gemma.",
    "13": "Most 13B models are Llama 2.",
    "32": "Most 32B models are Qwen, but some are GLM or Command R.",
    "70": "Most 70B models are Llama 3, but older ones are Llama 2.",
}


def _split(name: str) -> tuple[str, str]:
    """The owner or folder, and the model without its quantisation and extension."""
    text = name.strip().strip("\"'")[-_LONGEST:].casefold()
    if "://" in text:
        text = _WEB_PAGE.sub("", text)
    parts = [PACKAGING.sub("", part) for part in re.split(r"[/\\]", text)]
    while len(parts) > 1 and NAMELESS.fullmatch(parts[-1]):
        parts.pop()
    model = VERSION_DOT.sub(".", parts[-1])
    model = re.sub(r"(?:[^\w.:]|_)+", "-", model).strip("-.:")
    model = re.sub(":latest$", ":@", model)  # Ollama's tag, which is not an API's "-latest"
    return parts[-2] if len(parts) > 1 else "", model


def name_key(name: str) -> str:
    """The same for every download of one model, so that teaching one teaches all."""
    return _split(name)[1].removesuffix(":@").replace(":", "-")


def repo_id(text: str) -> str:
    """From a repository's name or address; empty if it is neither."""
    match = _REPO.fullmatch(text.strip())
    return match[1] if match else ""


def known_names() -> list[str]:
    """For completion while typing."""
    return (DATA / "models-known.txt").read_text(encoding="utf-8").splitlines()


def identify_name(name: str, taught: Mapping[str, str] = {}) -> Identity:
    """`taught` maps a `name_key` to a vocabulary key, and outranks the rules."""
    name = name.strip()
    parsed = Name.of(*_split(name))
    is_download = bool(parsed.owner or PACKAGING.search(name[-_LONGEST:].casefold()))
    rule, clue = _rule_for(parsed, is_download)
    flags = rule.flags if rule else frozenset()
    warning = next((text for flag, text in WARNINGS.items() if flag in flags), "")
    assumed = False
    if key := taught.get(name_key(name)):
        # The key of a kept file begins with its family, if it has one.
        family = next((each for each in (key, key.rpartition("-")[0]) if each in FAMILIES), None)
        reason = "You chose or looked up this tokenizer for this model."
    elif name.casefold() in FAMILIES:
        key = family = name.casefold()
        reason = f"This is the name of the {FAMILIES[key].label} tokenizer."
    else:
        key = family = rule.family if rule else None
        assumed = Flag.ASSUMED in flags
        as_typed = re.search(re.escape(clue), name[-_LONGEST:], re.IGNORECASE)
        reason = _reason(rule, as_typed[0] if as_typed else clue, parsed)
    return Identity(
        family=family,
        vocabulary=key,
        confidence=Confidence.LIKELY if key else Confidence.UNKNOWN,
        reason=reason,
        name=name,
        warning=warning,
        takes_bias=not warning,
        assumed=assumed,
        repo=FAMILIES[family].repo if family else rule.repo if rule else "",
        architecture=_architecture(parsed, family),
    )


@lru_cache
def _matches(section: Section, name: Name) -> list[tuple[Rule, str]]:
    """The first rule that fits under each heading, with the part of the name that it goes by."""
    found = []
    for rules in groups(section):
        for rule in rules:
            if (clue := rule.match(name)) is not None:
                found.append((rule, clue))
                break
    return found


def _rule_for(name: Name, is_download: bool) -> tuple[Rule | None, str]:
    for section in ORDER[1:] if is_download else ORDER:
        found = _matches(section, name)
        if len({rule.family for rule, _ in found}) > 1:
            return None, " and ".join(f"“{clue}”" for _, clue in found)
        if found:
            return found[0]
    return None, ""


def _architecture(name: Name, family: str | None) -> Architecture:
    flags = {flag for rule, _ in _matches(Section.ARCHITECTURE, name) for flag in rule.flags}
    if Flag.RECURRENT in flags or family == "qwen35":
        return Architecture.RECURRENT
    return Architecture.DEEPSEEK_4 if Flag.DEEPSEEK_4 in flags else Architecture.ORDINARY


def _reason(rule: Rule | None, clue: str, name: Name) -> str:
    if rule is None and clue:
        return f"The name points to more than one base model: {clue}. {_PICK}"
    if rule is None or Flag.UNSURE in rule.flags:
        hints = [_HINTS[size] for size in sorted(name.sizes) if size in _HINTS]
        return " ".join(["ltbias can't tell the tokenizer from this name.", *hints, _PICK])
    if Flag.CLOSED in rule.flags:
        return "Its maker doesn't publish its tokenizer."
    if rule.family is None:
        source = f"Download it from {rule.repo}, or pick" if rule.repo else "Pick"
        return f"“{clue}” models have their own tokenizer. {source} its GGUF or tokenizer file."
    uses = f"the {FAMILIES[rule.family].label} tokenizer"
    if Flag.ASSUMED in rule.flags:
        return f"“{clue}” is newer than the models that ltbias knows, so {uses} is assumed."
    if rule.section is Section.SIZE:
        return f"Nearly all models of this size use {uses}."
    if rule.section is Section.LINE:
        return f"“{clue}” models{'' if '-' in name.sizes else ' of this size'} use {uses}."
    return f"The name says “{clue}”, which points to {uses}."
