"""The patterns that cut text into pieces before byte-level merging. They apply in sequence."""

from __future__ import annotations

_ENDING = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
_DIGIT = r"\p{N}"
_DIGITS = r"\p{N}{1,3}"


def _by_letters(digits: str, letters: str = r"\p{L}", marks: str = "") -> str:
    return rf"{_ENDING}|{_LEAD}{letters}+|{digits}| ?[^\s\p{{L}}{marks}\p{{N}}]+[\r\n]*|{_SPACES}"


def _by_case(digits: str, ending: str, *, unless: str = "", slash: str = "/") -> str:
    upper, lower = (f"(?:{unless}{each})" if unless else each for each in (_UPPER, _LOWER))
    words = f"{_LEAD}{upper}*{lower}+{ending}|{_LEAD}{upper}+{lower}*{ending}"
    return rf"{words}|{digits}| ?[^\s\p{{L}}\p{{N}}]+[\r\n{slash}]*|{_SPACES}"


SPLITS: dict[str, tuple[str, ...]] = {
    "gpt2": (_GPT2,),
    "digits-gpt2": (_DIGIT, _GPT2),
    # tiktoken keeps the white space at the end of a text in one piece.
    "cl100k": (_by_letters(_DIGITS).replace(_SPACES, r"\s+\Z|" + _SPACES),),
    "llama3": (_by_letters(_DIGITS),),
    "qwen2": (_by_letters(_DIGIT),),
    "qwen35": (_by_letters(_DIGIT, r"[\p{L}\p{M}]", r"\p{M}"),),
    "o200k": (_by_case(_DIGITS, _ENDING + "?"),),
    "tekken": (_by_case(_DIGIT, ""),),
    "kimi-k2": (r"\p{Han}+|" + _by_case(_DIGITS, _ENDING + "?", unless=r"(?!\p{Han})", slash=""),),
    "deepseek-v3": (
        _DIGITS,
        "[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+",
        r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+"""
        r"|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*|" + _SPACES,
    ),
    "falcon": (r"[\p{P}\$\+<=>\^~\|`]+", _GPT2, "[0-9][0-9][0-9]"),
    "default": (r"[\p{P}\$\+<=>\^~\|]+", _GPT2, r"\p{N}+", "[0-9][0-9][0-9]"),
}


def name_of(patterns: list[str]) -> str | None:
    """Which of ours a file's patterns are. Files write line ends escaped or not."""
    plain = tuple(each.replace("\r", r"\r").replace("\n", r"\n") for each in patterns)
    return next((name for name, ours in SPLITS.items() if ours == plain), None)
