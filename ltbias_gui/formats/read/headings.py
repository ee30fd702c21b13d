"""What the name of a column or key says about its content, and which lines are titles."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import lru_cache

from ltbias_gui.formats.read.reading import Numbers


class Role(Enum):
    """In order of preference, where a table has several columns of a kind."""

    PHRASE = auto()
    TOKEN = auto()
    NAME = auto()
    TOKEN_ID = auto()
    ID = auto()
    BIAS = auto()
    MULTIPLIER = auto()
    PENALTY = auto()
    NUMBER = auto()
    COUNT = auto()
    NOTE = auto()
    TAGS = auto()
    ENABLED = auto()
    OTHER = auto()


TEXT_ROLES = (Role.PHRASE, Role.TOKEN, Role.NAME)
NUMBER_ROLES = {
    Role.BIAS: Numbers.BIAS,
    Role.MULTIPLIER: Numbers.MULTIPLIER,
    Role.PENALTY: Numbers.PENALTY,
    Role.NUMBER: None,
    Role.COUNT: Numbers.COUNT,
}

# The first role with a word in the name wins, so "word count" is a count.
_WORDS = {
    Role.OTHER: "replacement alternative instead suggestion suggested synonym better example "
    "rank index nr row length date",
    Role.BIAS: "bias biase logit logitbias",
    Role.MULTIPLIER: "multiplier factor prob probability adjustment",
    Role.PENALTY: "penalty penaltie",
    Role.COUNT: "count freq frequency occurrence hit score ratio rate anzahl häufigkeit",
    Role.NUMBER: "value weight strength wert gewicht valeur poid valor peso",
    Role.NOTE: "note comment reason why description",
    Role.TAGS: "tag category categorie group type class",
    Role.ENABLED: "enabled active",
    Role.ID: "id",
    Role.TOKEN: "token piece",
    Role.PHRASE: "phrase word text string term entry entrie ngram gram bigram trigram expression "
    "cliche cliché keyword pattern wort wörter begriff mot palabra palavra parola frase слово "
    "фраза 词 词语 短语 単語",
    Role.NAME: "name item slop banned ban avoid",
}
_ROLES = {role: set(words.split()) for role, words in _WORDS.items()}
_FILLERS = {"a", "n", "or", "and", "to", "the", "ai", "llm", "bad", "overused", "target", "list"}
_ALLOWED = re.compile(
    r"\b(?:allow(?:ed|list)?|white ?list|protected|exceptions|use instead|alternatives"
    r"|replacements|preferred|good words|keep)\b"
)
_UNWANTED = re.compile(r"\b(?:avoid|slop|ban\w*|overused|and|with|not|never|out|seeing)\b|n['’]t")
_TITLE_WORD = re.compile(
    r"\b(?:\w*lists?|words|phrases|strings|tokens|slop|ban(?:ned|s)?|bias(?:es)?|logit|clich[eé]s"
    r"|export(?:ed)?|generated|report|updated|version|v\d+|avoid|overused|\w+-?isms|20\d\d)\b",
    re.IGNORECASE,
)


@lru_cache(maxsize=1024)
def role_of(name: str) -> Role | None:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"[(\[].*", "", name[:80]))
    words = {word.removesuffix("s") for word in re.findall(r"[^\W_]+", spaced.lower())}
    words |= {"bias"} if "bia" in words else set()
    role = next((role for role, known in _ROLES.items() if words & known), None)
    if len(words) > 4 or (role and re.search(r"-\s?\d|[.!?]\s", name)):
        return None
    if role is Role.ID and "token" in words:
        return Role.TOKEN_ID
    if role in TEXT_ROLES and words - _FILLERS - {"bia"} - set().union(*_ROLES.values()):
        return None  # "her words" is a phrase, not a heading
    return role


def title_words(line: str) -> int:
    """How many of its words are the kind that people put in the title of a list."""
    return len(_TITLE_WORD.findall(line[:200]))


def heading_bias(name: str) -> float | None:
    """The bias that a heading such as "Strong (-50)" gives to the rows under it."""
    found = re.search(r"(?:^|[\s(\[:=])([-−+]\d{1,3}(?:\.\d+)?)(?=[)\]:]|\s*$)", name[:200])
    return float(found[1].replace("−", "-")) if found else None


def is_allowed_list(name: str) -> bool:
    """Whether a heading announces words to keep, which a list of slop often has too."""
    name = name[-200:].rpartition(" / ")[2].lower().replace("_", " ")
    return bool(_ALLOWED.search(name)) and not _UNWANTED.search(name)
