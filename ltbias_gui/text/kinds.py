"""One letter for each kind of word, so that what may stand between two words of a phrase can be
written as a small regular expression: "a slow, deep" is `aj,j`.

    a  a, an          n  pronoun           i  preposition     r  adverb       ,  comma
    e  the            b  be, auxiliary     o  of              j  adjective    -  hyphen
    d  determiner     l  linking verb      t  to              g  participle   .  end of sentence
    p  possessive     k  that, which       m  with            w  other word   Q  quotation mark
    h  her            x  other small word  c  and             N  name         q  other mark
    s  's             z  a letter of a script without spaces                  #  code, URL or tag
"""

from __future__ import annotations

from functools import cache, lru_cache

import regex

from ltbias_gui.text import english
from ltbias_gui.text.markup import NOT_PROSE
from ltbias_gui.text.words import UNSPACED_LETTERS

SINGLY = f"{UNSPACED_LETTERS}\uac00-\ud7af"
"""Letters that are matched one by one. Korean is spaced, but its endings join the word."""

TELLING = "lrjgwN"
"""The kinds of word that carry meaning. The others are small words."""
MARKS = ",-.Qq"
BE = ("is", "was", "are", "were", "am", "be", "been", "being", "'s", "'re", "'m")
NEGATED = {
    ("can", "could"): ("can't", "couldn't", "cannot"),
    ("do", "does", "did"): ("don't", "doesn't", "didn't"),
    ("have", "has", "had", "'ve", "'d"): ("haven't", "hasn't", "hadn't"),
    ("will", "would", "'ll"): ("won't", "wouldn't"),
    BE: ("isn't", "wasn't", "aren't", "weren't", "ain't"),
}
"""The tenses of each auxiliary, and the same with "not"."""

_LISTED = {
    "a": "a an",
    "e": "the",
    "d": "another one this these those some each every both several any such two three",
    "p": "my your his its our their",
    "h": "her",
    "n": "i you he she it we they me him us them",
    "b": " ".join(word for words in NEGATED for word in words) + " may might must should shall",
    "s": "'s",
    "k": "that which",
    "i": "about above across after against along among around at before behind below beneath "
    "beside between beyond by down during for from in inside into like near off on onto out "
    "outside over past through throughout toward towards under underneath until up upon within "
    "without",
    "o": "of",
    "t": "to",
    "m": "with",
    "c": "and",
    "x": " ".join(word for words in NEGATED.values() for word in words)
    + " not no nor or but if as than because though although while when where who whom whose what "
    "how why whether unless since never mine yours hers ours theirs myself yourself himself "
    "herself itself ourselves themselves",
    "l": "seem seems seemed seeming begin begins began begun beginning start starts started "
    "starting continue continues continued continuing keep keeps kept become becomes became "
    "becoming grow grows grew grown growing feel feels felt remain remains remained go goes went "
    "gone going turn turns turned get gets got hang hangs hung come comes came fall falls fell "
    "drop drops sink sinks sank",
    "r": "again all almost already also always even ever here just now once only quite right so "
    "somehow still then there too very yet",
    "j": "own few little",
    "w": "something nothing anything everything {{char}} {{user}}",
    ",": ",",
    "-": "-",
    ".": ". ! ? 。 ！ ？",
    "Q": '" “ ” « » „ 「 」',
    "#": NOT_PROSE,
}
GUESSES = (
    ("z", f"^[{SINGLY}]"),
    ("q", r"^[^\p{L}\p{M}\p{N}]"),
    ("r", "^[a-z]{3,}ly$"),
    ("g", "^[a-z]{2,}(?:ing|ed)$"),
    ("j", "^[a-z]{3,}(?:ous|ful|less|ive|ic|al|able|ible|ish|y)$"),
)
"""For a word that is not listed: the first that fits, or else "w"."""
_GUESSES = [(kind, regex.compile(source).search) for kind, source in GUESSES]


@cache
def listed() -> dict[str, str]:
    small = {word: kind for kind, words in _LISTED.items() for word in words.split(" ")}
    return english.modifiers() | small


def kind_by_ending(word: str) -> str:
    return next((kind for kind, fits in _GUESSES if fits(word)), "w")


@lru_cache(maxsize=2**16)
def kind_of(word: str, capital: bool = False) -> str:
    """For a folded word, and whether it was written with a capital."""
    return listed().get(word) or ("N" if capital else kind_by_ending(word))
