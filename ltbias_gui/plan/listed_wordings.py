"""A cliché's wordings, where they must be listed one by one: as string bans or in a prompt.

This is a seam: a list without wordings is planned without loading the matcher.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text import english, patterns
from ltbias_gui.text.words import WORD, fold, script, words_of

_MOST, _MOST_IN_ALL = 30, 4500
"""For one entry and for a list. More would slow a server, and each would add under a hundredth."""


def varies(entry: Entry, language: str) -> bool:
    """Whether it is a phrase that covers more than can be listed."""
    is_a_word = entry.mode is Mode.WORD and WORD.fullmatch(entry.text.strip())
    if is_a_word or not entry.inflect:
        return False
    from ltbias_gui.text.wordings import has_wordings  # noqa: PLC0415

    return has_wordings(entry, language)


def needs_context(entry: Entry) -> bool:
    """Whether its text is innocent in other places: in speech, or, like "A beat.", anywhere but
    as a sentence of its own. Ids and strings would stop it there too."""
    if entry.narration_only or not (entry.inflect and entry.text.rstrip().endswith(".")):
        return entry.narration_only
    from ltbias_gui.text.matcher import Matcher  # noqa: PLC0415

    texts = patterns.parse(entry.text).examples if entry.mode is Mode.PATTERN else ()
    texts = texts or (entry.text,)
    return not Matcher([entry], language="en").find(f"It is said that {texts[0].lower()}")


def worth_listing(entry: Entry, language: str, listed: int = 1) -> Sequence[tuple[str, float]]:
    """The commonest, with their shares of its uses. The more entries are `listed`, the fewer."""
    from ltbias_gui.text.common_wordings import commonest  # noqa: PLC0415

    return commonest(entry, language)[: min(_MOST, _MOST_IN_ALL // max(listed, 1))]


def share_holding(entry: Entry, language: str, texts: Iterable[str]) -> float | None:
    """About how much of the cliché's use holds one of the texts. None where nothing has been
    counted to go by: outside English, and for a pattern with a gap."""
    found = worth_listing(entry, language)
    is_english = language == "en" or all(map(english.knows, words_of(entry.text)))
    if not (found and is_english and script(entry.text) == "LATIN"):
        return None
    needles = [fold(text) for text in texts]
    spelt = ((fold(text), share) for text, share in found)
    # The typed text may have an article or pronoun that the listed wordings leave off.
    return sum(share for text, share in spelt if any(n in f" {text}" or text in n for n in needles))


def usual_rate(entry: Entry, listed: int) -> float:
    """Its uses per 10,000 words of model prose; 0 for a shape. In a long list, as it is typed."""
    if entry.mode is Mode.IDS or needs_context(entry):
        return 0.0
    if listed < _MOST_IN_ALL / 4 and (entry.mode is Mode.PATTERN or varies(entry, "en")):
        return sum(rate_of(text) for text, _ in worth_listing(entry, "en"))
    if entry.mode is Mode.PATTERN:
        return 0.0
    forms = english.inflections(fold(entry.text)) if entry.inflect else ()
    return sum(map(rate_of, (entry.text, *forms)))


def rate_of(text: str) -> float:
    """One wording's uses per 10,000 words of model prose."""
    words = words_of(text)
    return english.phrase_rate(words) if len(words) > 1 else english.word_rate("".join(words))
