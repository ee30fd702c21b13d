"""What a heading, key or column name says about the rows under it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from ltbias_gui.formats.read.reading import Numbers

ENCOURAGED = 2.0


class Stance(Enum):
    """Each value finds its headings, and the first that fits decides."""

    ADVICE = (
        r"^(why|how)\b|^(\w+ )?(changelog|sources|references|contents|credits|license|tags|keywords"
        r"|meta ?(data)?|checklist)$|^stop(ping)?( sequences?| strings)?$|^(目录|参考|说明|改法)"
    )
    KEEP = (
        r"^(?!.*\b(and|with|not allowed)\b).*"  # "Banned words and alternatives" is a ban list
        r"\b((not|never|n.t) (ban|flag|touch)\w*|allow ?(ed|list)?|white ?list|protected"
        r"|exceptions?|ignored?|instead|^use|use these|lean into|alternatives?|replacements?|good"
        r"|prefer(red)?|recommended|favou?rites|approved|better|acceptable|keep(?! \w+ing| out))\b"
        r"|^replace with|改用|改成|替换为|替代|推荐|允许|白名单"
    )
    BOOST = (
        r"^(\w+ to )?(encouraged?|boost(ed|s)?|more often|more of)( words| phrases| these)?$|^鼓励"
    )
    AVOID = (
        r"\b(avoid\w*|ban(ned|s|list)?|slop\w*|forbidden|prohibited|overused|clich[eé]s?|never"
        r"|do not|don.t|(black|block|kill) ?list|bad words|drop|cut|remove|\w+isms|vermeiden"
        r"|verboten\w*|[eé]vit[ae]r|interdit\w*|prohibid\w+|запрещ\w+)\b|禁|不要|避免|少用|黑名单"
    )
    RULES = (
        r"\b(rules?|instructions?|usage|guidelines?|tips?|should|must|notes?|purpose|introduction"
        r"|overview|about|steps|process|principles?|fix(es)?|summary|examples?|looks like)"
        r"\b|规则|建议|原则|方法|策略"
    )
    LIST = (
        r"\b(\w*lists?|words?|phrases?|strings|tokens|terms|patterns|expressions|entries|items|names"
        r"|verbs|nouns|adjectives|adverbs|\w*grams|bias(es)?|penalties|regex(es)?|markers?)\b|词|短语|маркер|слова|фразы"
    )
    NONE = ""


class Role(Enum):
    """Each value holds the words of its column names. "Word count" is a count: the first wins."""

    OTHER = (
        "replacement with alternative instead suggestion suggested synonym better example rank "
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
    NAME = "name item slop banned ban avoid replace"


TEXT_ROLES = (Role.PHRASE, Role.TOKEN, Role.NAME)
NUMBER_ROLES = (Role.BIAS, Role.MULTIPLIER, Role.PENALTY, Role.NUMBER, Role.COUNT)
ABOUT = re.compile(
    r"name|title|label|category|description|about|author|version|source|url|license|model|id|tags"
    r"|language|lang|comments?|notes?|date|created|(last.)?updated|enabled|count|total|[_$].*",
    re.IGNORECASE,
)
"""Keys that describe a list."""

_FILLERS = "a n or and to the ai llm bad overused forbidden prohibited filler target list"
_HEADING_WORDS = {word for role in Role for word in role.value.split()} | set(_FILLERS.split())
_BIAS = re.compile(r"(?:^|[\s(\[:=])([-−+]\d{1,3}(?:\.\d+)?)(?=[)\]:]|\s*$)")


@dataclass(frozen=True)
class Heading:
    """What the headings or keys above a list say about it. Its rows make one group."""

    name: str = ""
    tag: str = ""
    stance: Stance = Stance.NONE
    bias: float | None = None
    """For rows without a number."""
    doubt: str = ""
    is_exact: bool = False
    """In a named format, no row is doubted."""

    def below(self, title: str) -> Heading:
        """A title that takes no side has this one's stance. "Strong (-50)" gives a bias."""
        own, title = stance_of(title), title[:100]
        has_side = self.stance not in (Stance.NONE, Stance.RULES)
        inherits = own is Stance.NONE or (own is Stance.LIST and has_side)
        bias = {Stance.BOOST: ENCOURAGED, Stance.KEEP: None}.get(own, self.bias)
        if number := _BIAS.search(title):
            bias = float(number[1].replace("−", "-"))
        tag = title if len(title) <= 40 else self.tag
        return Heading(title, tag, self.stance if inherits else own, bias)


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]).lower()
    return re.findall(r"[^\W\d_]+", re.sub(r"^instead of$", "avoid", spaced))


@lru_cache(maxsize=1024)
def stance_of(name: str) -> Stance:
    words = " ".join(_words(name))
    return next(stance for stance in Stance if re.search(stance.value, words))


def meaning_of(name: str) -> Numbers | None:
    """What a column's name or a key calls its numbers."""
    return Numbers.__members__.get((role_of(name) or Role.OTHER).name)


@lru_cache(maxsize=1024)
def role_of(name: str) -> Role | None:
    words = {word.removesuffix("s") for word in _words(re.sub(r"[(\[].*", "", name[:80]))}
    role = next((role for role in Role if words.intersection(role.value.split())), None)
    if len(words) > 4 or re.search(r"-\s?\d|[.!?]\s", name):
        return None
    return None if role in TEXT_ROLES and words - _HEADING_WORDS else role  # not "her words"
