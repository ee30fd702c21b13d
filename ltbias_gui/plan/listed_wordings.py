"""A cliché's wordings, where they must be listed one by one: as string bans or in a prompt."""

from __future__ import annotations

from collections.abc import Iterable

from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text import english, patterns, wordings
from ltbias_gui.text.common_wordings import Wording, commonest
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.text.words import WORD, fold, words_of

_MOST, _MOST_IN_ALL = 30, 4500
"""For one entry and for a list. More would slow a server, and each would add under a hundredth."""


def varies(entry: Entry, language: str) -> bool:
    """Whether it is a phrase that covers more than can be listed."""
    is_a_word = entry.mode is Mode.WORD and WORD.fullmatch(entry.text.strip())
    return entry.inflect and not is_a_word and wordings.has_wordings(entry, language)


def needs_context(entry: Entry) -> bool:
    """Whether its text is innocent in other places: in speech, or, like "A beat.", anywhere but
    as a sentence of its own. Ids and strings would stop it there too."""
    if entry.narration_only or not (entry.inflect and entry.text.rstrip().endswith(".")):
        return entry.narration_only
    texts = patterns.parse(entry.text).examples if entry.mode is Mode.PATTERN else ()
    texts = texts or (entry.text,)
    return not Matcher([entry], language="en").find(f"It is said that {texts[0].lower()}")


def worth_listing(entry: Entry, language: str, listed: int = 1) -> list[Wording]:
    """The commonest, and fewer of them the more entries are `listed`."""
    return commonest(entry, language)[: min(_MOST, _MOST_IN_ALL // max(listed, 1))]


def share_holding(entry: Entry, language: str, texts: Iterable[str]) -> float | None:
    """About how much of the cliché's use holds one of the texts. None where nothing has been
    counted to go by: outside English, and for a pattern with a gap."""
    found = commonest(entry, language)
    if not found or not wordings.is_english(found[0].text, language):
        return None
    needles = [fold(text) for text in texts]
    spelt = ((fold(text), share) for text, share in found)
    # The typed text may have an article or pronoun that the listed wordings leave off.
    return sum(share for text, share in spelt if any(n in f" {text}" or text in n for n in needles))


def rate_of(text: str) -> float:
    """One wording's uses per 10,000 words of model prose."""
    words = words_of(text)
    return english.phrase_rate(words) if len(words) > 1 else english.word_rate("".join(words))
