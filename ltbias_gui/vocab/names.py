"""From a model's name to its vocabulary."""

from __future__ import annotations

import re
from collections.abc import Mapping
from types import MappingProxyType

from ltbias_gui.files import DATA
from ltbias_gui.vocab.families import FAMILIES
from ltbias_gui.vocab.identity import Identity
from ltbias_gui.vocab.name_rules import Name, Rule, sections

_LONGEST = 400
_PACKAGING = re.compile(
    r"(\.(gguf|ggml|bin|safetensors|llamafile|xz|part\d+of\d+))+$|-\d{5}-of-\d{5}"
    r"|:(free|nitro|floor|beta|extended|online|exacto)$"
    r"|[-_.: ](i?q\d(_[a-z\d]{1,3}){1,3}(?![a-z\d])|q[4568]|tq\d_\d|[bm]?fp?(4|8|16|32)"
    r"|mxfp4(_moe)?|nvfp4|int[48]|w\da\d+|\d-?bits?|[\d._]+bpw(-h\d)?|h[68]|exl[23]|gguf|ggml"
    r"|gptq|awq|mlx|bnb|i1|imat|imatrix|ud|ollama|llamafied)(?=$|[-_.: ])"
)
_NAMELESS = re.compile(r"(ggml-)?model|tokenizer\.(json|model)|main|")
_WEB_PAGE = re.compile(r"/(tree|blob|resolve)/[^/]+|[?#].*")

_INSTEAD = "Ask for it in the prompt instead: ltbias can export your list as prompt text."
_WARNINGS = {
    "closed": f"This model's tokenizer is not public, and its API takes no logit bias. {_INSTEAD}",
    "rejects": "OpenAI's reasoning models refuse a request that has a logit bias. "
    f"gpt-4o takes one. {_INSTEAD}",
    "ignores": "The maker's own API has no logit bias. The same model takes one when you run it "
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
    parts = [_PACKAGING.sub("", part) for part in re.split(r"[/\\]", text)]
    while len(parts) > 1 and _NAMELESS.fullmatch(parts[-1]):
        parts.pop()
    model = re.sub(r"(?<=\d)_(?=\d(?![\d.]*[bx]))", ".", parts[-1])
    model = re.sub(r"(?:[^\w.:]|_)+", "-", model).strip("-.:")
    model = re.sub(":latest$", ":@", model)  # Ollama's tag, which is not an API's "-latest"
    return parts[-2] if len(parts) > 1 else "", model


def name_key(name: str) -> str:
    """The same for every download of one model, so that teaching one teaches all."""
    return _split(name)[1].removesuffix(":@").replace(":", "-")


def known_names() -> list[str]:
    """For completion while typing."""
    return (DATA / "models-known.txt").read_text(encoding="utf-8").splitlines()


def identify_name(name: str, taught: Mapping[str, str] = MappingProxyType({})) -> Identity:
    """`taught` maps a `name_key` to a vocabulary key, and outranks the rules."""
    name = name.strip()
    parsed = Name.of(*_split(name))
    rule, clue = _rule_for(parsed)
    warning = _WARNINGS.get(rule.note or rule.result, "") if rule else ""
    if key := taught.get(name_key(name)):
        # The key of a kept file begins with its family, if it has one.
        family = next((each for each in (key, key.rpartition("-")[0]) if each in FAMILIES), None)
        reason = "You chose this tokenizer for this model."
    elif name.casefold() in FAMILIES:
        key = family = name.casefold()
        reason = f"This is the name of the {FAMILIES[key].label} tokenizer."
    else:
        key = family = rule.result if rule and rule.result in FAMILIES else None
        as_typed = re.search(re.escape(clue), name[-_LONGEST:], re.IGNORECASE)
        reason = _reason(rule, as_typed[0] if as_typed else clue, parsed)
    return Identity(
        family=family,
        vocabulary=key,
        confidence="likely" if key else "unknown",
        reason=reason,
        name=name,
        warning=warning,
        takes_bias=not warning,
    )


def _rule_for(name: Name) -> tuple[Rule | None, str]:
    def first_in(section: str) -> tuple[Rule, str] | None:
        clues = ((rule, rule.match(name)) for rule in sections()[section])
        return next(((rule, clue) for rule, clue in clues if clue is not None), None)

    if found := (not name.owner and first_in("own API")) or first_in("first"):
        return found
    bases = [found for each in sections() if each.startswith("base") and (found := first_in(each))]
    if len({rule.result for rule, _ in bases}) > 1:
        return None, " and ".join(f"“{clue}”" for _, clue in bases)
    if bases:
        return bases[0]
    return first_in("service") or first_in("line") or first_in("size") or (None, "")


def _reason(rule: Rule | None, clue: str, name: Name) -> str:
    if rule is None and clue:
        return f"The name points to more than one base model: {clue}. {_PICK}"
    if rule is None or rule.result == "?":
        hints = [_HINTS[size] for size in sorted(name.sizes) if size in _HINTS]
        return " ".join(["ltbias can't tell the tokenizer from this name.", *hints, _PICK])
    if rule.result == "closed":
        return "Its maker doesn't publish its tokenizer."
    if rule.result == "other":
        return f"“{clue}” models have a tokenizer of their own. Pick its GGUF or tokenizer file."
    uses = f"the {FAMILIES[rule.result].label} tokenizer"
    if rule.section == "size":
        return f"Nearly all models of this size use {uses}."
    if rule.section == "line":
        return f"“{clue}” models{'' if '-' in name.sizes else ' of this size'} use {uses}."
    return f"The name says “{clue}”, which points to {uses}."
