"""What a heading, key or column name says about the rows under it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

ENCOURAGED = 2.0


class Stance(Enum):
    AVOID = "avoid"
    BOOST = "boost"
    ASIDE = "aside"
    """Words to keep, advice, examples or sources."""
    NONE = "none"


_BANS = (
    r"ban(ned|s|list)?|(anti)?slops?|(black|block|kill) ?list\w*|overused|clich[eé]s?|\w{2,}isms"
)
_STANCES = (
    (Stance.BOOST, r"^(\w+ to )?(encouraged?|boost(ed|s)?|more often|more of)( words| phrases)?$"),
    (Stance.BOOST, r"^鼓励词?$"),
    (Stance.ASIDE, r"^(why|how|when|use|replace with)\b|^stop(ping)?( sequences?| strings)?$"),
    (Stance.ASIDE, r"\b(sources|references|credits|features|install\w*|license|changelog)$"),
    (Stance.ASIDE, r"\b(not|never|\w+n t|dont|no longer) (to |be )?(ban|flag|touch|remov|avoid)"),
    (Stance.AVOID, rf"\b({_BANS}|avoid|forbidden) .*\b(and|with)\b|\bnot (allowed|ok|good)\b"),
    (
        Stance.ASIDE,
        r"\b(allow ?(ed|list)?|(white|safe) ?list\w*|unban\w*|protected|exceptions?|exempt\w*|good"
        r"|ignored?|instead|alternatives?|replacements?|substitut\w+|synonyms?|suggest\w+|ok(ay)?"
        r"|prefer(red)?|recommended|favou?rites|approved|permitted|better|acceptable|fine|safe"
        r"|keep(?! out)|required|after"
        r"|false positives?|erlaubt\w*|stattdessen|autoris\w+|permitid\w+)\b"
        r"|(?<!not )(?<!never )(?<!n t )\b(to use|use these)\b"
        r"|改|替|推荐|允许|可以|保留|白名单|разреш|вместо",
    ),
    (
        Stance.AVOID,
        rf"\b({_BANS}|avoid\w*|forbidden|prohibited|disallowed|never|do not|don t|bad|drop|cut"
        r"|remove|eliminate|hate|less|suppress\w*|discourage\w*|vermeiden|verboten\w*|[eé]vit[ae]r"
        r"|interdit\w*|prohibid\w+|запрещ\w+|штамп\w*)\b|禁|不要|避免|少用|黑名单|八股|套话",
    ),
    (
        Stance.ASIDE,
        r"\b(rules?|instructions?|usage|tips?|notes?|about|steps|fix(es)?|examples?|do"
        r"|contents|tags|keywords|meta ?(data)?|checklist)\b"
        r"|规则|建议|原则|方法|目录|参考|说明|示例",
    ),
)
"""The first that fits decides, so "Don't ban" is not a ban list."""
_NOUNS = (
    r"(word ?)?lists?|words?|phrases?|strings|tokens|terms|expressions|vocabulary|names|verbs|nouns"
    r"|adjectives|adverbs|openers|fillers?|intensifiers|buzzwords|\w*grams|bias(es)?|regex(es)?"
    r"|wörter|phrasen|mots|palabras|frases|слова|фразы"
)
_NAMING = rf"^(\w+ ){{0,3}}({_NOUNS})( (to|i|not) .*)?$|^({_BANS})$|^.{{0,6}}[词語语]$"
_ONLY_NOUNS = rf"((other |more |my |and )?(patterns|entries|items|{_NOUNS})( |$))+"
_BIAS = re.compile(r"(?:^|[\s(\[:=])([-−+]\d{1,3}(?:\.\d+)?)(?=[)\]:]|\s*$)")


@dataclass(frozen=True)
class Heading:
    """What the headings or keys above a list say about it. Its rows make one group."""

    name: str = ""
    tag: str = ""
    stance: Stance = Stance.NONE
    bias: float | None = None
    """For rows without a number."""
    names_words: bool = False
    """It calls its rows words or phrases, and not habits or topics."""
    doubt: str = ""

    def below(self, title: str) -> Heading:
        """A title that takes no side has this one's. "Banned words" reaches only one step down,
        since a guide has parts on other things. "Strong (-50)" gives a bias."""
        stance, title = stance_of(title), title[:100]
        bias = {Stance.BOOST: ENCOURAGED, Stance.NONE: self.bias}.get(stance)
        if number := _BIAS.search(title):
            bias = float(number[1].replace("−", "-"))
            stance = Stance.BOOST if bias > 0 else Stance.AVOID
        elif stance is Stance.NONE and self.stance is Stance.ASIDE:
            stance = self.stance
        elif stance is Stance.NONE and self.names_words:
            stance = stance_of(self.name)
        tag = title if len(title) <= 40 else self.tag
        return Heading(title, tag, stance, bias, speaks_of_words(title) or bool(number))


class Role(Enum):
    """Each value holds the words of its column names. "Word count" is a count: the first wins."""

    OTHER = (
        "replacement with alternative suggestion suggested synonym better good new after use "
        "example rank index nr row length date fix 改成"
    )
    BIAS = "bias bia biase logitbia"
    MULTIPLIER = "multiplier factor prob probability adjustment"
    PENALTY = "penalty penaltie"
    COUNT = "count freq frequency occurrence hit score ratio rate anzahl häufigkeit"
    NUMBER = "value weight strength logit wert gewicht valeur poid valor peso"
    NOTE = "note comment reason why description"
    TAGS = "tag category categorie group type class"
    ENABLED = "enabled active"
    VARIANTS = "variant variation form"
    ID = "id"
    TOKEN = "token piece"
    PHRASE = (
        "phrase word text string term entry entrie ngram gram bigram trigram expression cliche "
        "cliché canonical pattern regex wort wörter begriff mot palabra palavra parola frase слово "
        "фраза 词 词语 短语 単語"
    )
    FIND = "find search original old before bad wrong slop banned ban avoid"
    REPLACE = "replace"
    """The phrase in "Replace | With", but its replacement in "Find | Replace"."""


TEXT_ROLES = (Role.FIND, Role.PHRASE, Role.TOKEN, Role.REPLACE)
NUMBER_ROLES = (Role.BIAS, Role.MULTIPLIER, Role.PENALTY, Role.NUMBER, Role.COUNT)
_FILLERS = "a n or and to for the ai llm overused forbidden prohibited filler target list"
_COLUMN_WORDS = {word for role in Role for word in role.value.split()} | set(_FILLERS.split())


def _words(name: str) -> str:
    """Without a remark in brackets."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\S) ?[(（].*", " ", name[:300]).lower()
    return re.sub(r"^instead of$", "avoid", " ".join(re.findall(r"[^\W\d_]+", spaced)))


@lru_cache(maxsize=1024)
def stance_of(name: str) -> Stance:
    words = _words(re.sub(r"[(（](?![^)]*instead)", " ", name))
    is_a_mere_sentence = words.count(" ") > 8 and not re.search(rf"\b({_NOUNS})\b", words)
    if is_a_mere_sentence or not words:
        return Stance.NONE
    return next((stance for stance, sign in _STANCES if re.search(sign, words)), Stance.NONE)


def speaks_of_words(name: str) -> bool:
    return bool(re.search(_NAMING, _words(name)))


def only_sorts(name: str) -> bool:
    """As "Verbs" and "Other phrases" do. "Nice words" may say more."""
    return bool(re.fullmatch(_ONLY_NOUNS, _words(name)))


@lru_cache(maxsize=1024)
def role_of(name: str) -> Role | None:
    words = {word.removesuffix("s") for word in _words(name).split()}
    role = next((role for role in Role if words.intersection(role.value.split())), None)
    if len(words) > 4 or re.search(r"-\s?\d|[.!?]\s", name):
        return None
    return None if role in TEXT_ROLES and words - _COLUMN_WORDS else role  # not "her words"
