"""What a heading, key or column name says about the rows under it."""

from __future__ import annotations

import re
from enum import Enum
from functools import lru_cache

from ltbias_gui.formats.read.reading import Numbers


class Stance(Enum):
    """Each value finds its headings, and the first that fits decides."""

    ADVICE = (
        r"^(why|how)\b|^(\w+ )?(changelog|sources|references|contents|credits|license|tags"
        r"|keywords|meta ?(data)?)$|^stop(ping)?( sequences?| strings)?$|^(目录|参考|说明|改法)"
    )
    KEEP = (
        r"\b((not|never|n.t) (ban|flag)\w*|allow ?(ed|list)?|white ?list|protected|exceptions?"
        r"|instead|^use|use these|lean into|alternatives?|replace(ments?| with)|prefer(red)?"
        r"|recommended|approved|good|better|acceptable|keep(?! \w+ing| out))\b"
        r"|改用|改成|替换为|推荐|允许|白名单"
    )
    BOOST = r"^(\w+ to )?(encouraged?|boost(ed|s)?|more often)( words| phrases| these)?$|^鼓励"
    AVOID = (
        r"\b(avoid\w*|ban(ned|s|list)?|slop\w*|forbidden|prohibited|overused|clich[eé]s?|never"
        r"|do not|don.t|(black|block|kill) ?list|bad words|drop|cut|\w+isms|vermeiden"
        r"|verboten\w*|[eé]vit[ae]r|interdit\w*|prohibid\w+|запрещ\w+)\b|禁|不要|避免|少用|黑名单"
    )
    RULES = (
        r"\b(rules?|instructions?|usage|guidelines?|tips?|checklist|notes?|purpose|introduction"
        r"|overview|about|steps|process|principles?|fix(es)?|summary|examples?|looks like)"
        r"\b|规则|建议|原则"
    )
    LIST = (
        r"\b(\w*lists?|words?|phrases?|strings|tokens|terms|patterns|expressions|entries|items|names"
        r"|verbs|nouns|adjectives|adverbs|\w*grams|bias(es)?|penalties|regex(es)?)\b|词|短语"
    )
    NONE = ""


class Role(Enum):
    """Each value holds the words of its column names. "Word count" is a count: the first wins."""

    OTHER = (
        "replacement replace alternative instead suggestion suggested synonym better example rank "
        "index nr row length date fix 改成"
    )
    BIAS = "bias bia biase logit logitbia"
    MULTIPLIER = "multiplier factor prob probability adjustment"
    PENALTY = "penalty penaltie"
    COUNT = "count freq frequency occurrence hit score ratio rate anzahl häufigkeit"
    NUMBER = "value weight strength wert gewicht valeur poid valor peso"
    NOTE = "note comment reason why description"
    TAGS = "tag category categorie group type class"
    ENABLED = "enabled active"
    ID = "id"
    TOKEN = "token piece"
    PHRASE = (
        "phrase word text string term entry entrie ngram gram bigram trigram expression cliche "
        "cliché keyword pattern regex wort wörter begriff mot palabra palavra parola frase слово "
        "фраза 词 词语 短语 単語"
    )
    NAME = "name item slop banned ban avoid"


TEXT_ROLES = (Role.PHRASE, Role.TOKEN, Role.NAME)
NUMBER_ROLES = {
    Role.BIAS: Numbers.BIAS,
    Role.MULTIPLIER: Numbers.MULTIPLIER,
    Role.PENALTY: Numbers.PENALTY,
    Role.NUMBER: None,
    Role.COUNT: Numbers.COUNT,
}
ABOUT = re.compile(
    r"name|title|label|category|description|about|author|version|source|url|license|model|id|tags"
    r"|language|lang|comments?|notes?|date|created|(last.)?updated|enabled|count|total|[_$].*",
    re.IGNORECASE,
)
"""Keys that describe a list."""

_FILLERS = "a n or and to the ai llm bad overused forbidden prohibited filler target list"
_HEADING_WORDS = {word for role in Role for word in role.value.split()} | set(_FILLERS.split())


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]).lower())


def stance_of(name: str, above: Stance = Stance.NONE) -> Stance:
    """A heading that takes no side has the stance of the one `above` it."""
    words = " ".join(word for word in _words(name) if not word.isdigit())
    stance = next(stance for stance in Stance if re.search(stance.value, words))
    if stance is Stance.KEEP and re.search(r"\b(and|with|not allowed)\b", words):
        return Stance.AVOID if re.search(Stance.AVOID.value, words) else stance
    return above if stance in (Stance.LIST, Stance.NONE) and above is not Stance.NONE else stance


@lru_cache(maxsize=1024)
def role_of(name: str) -> Role | None:
    words = {word.removesuffix("s") for word in _words(re.sub(r"[(\[].*", "", name[:80]))}
    if words >= {"instead", "of"}:
        return Role.NAME
    role = next((role for role in Role if words.intersection(role.value.split())), None)
    if len(words) > 4 or re.search(r"-\s?\d|[.!?]\s", name):
        return None
    return None if role in TEXT_ROLES and words - _HEADING_WORDS else role  # not "her words"


def heading_bias(name: str) -> float | None:
    """The bias that a heading such as "Strong (-50)" gives to the rows under it."""
    found = re.search(r"(?:^|[\s(\[:=])([-−+]\d{1,3}(?:\.\d+)?)(?=[)\]:]|\s*$)", name[:200])
    return float(found[1].replace("−", "-")) if found else None
