"""Prompt text for a profile, which names the entries that the user's model writes most."""

from __future__ import annotations

from functools import lru_cache

from ltbias_gui.formats.write.prompt import Prompt, choose
from ltbias_gui.library import chat_uses
from ltbias_gui.library.library import Library
from ltbias_gui.profile import Profile


def rates_in_chats(library: Library, profile: Profile, *, fresh: bool = True) -> dict[str, float]:
    """By entry key, per 10,000 words. Unless `fresh`, as they were last counted."""
    if not chat_uses.sources(library):
        return {}
    hits, words = chat_uses.for_ranking(library, profile, fresh=fresh)
    return {key: count * 1e4 / words for key, count in hits.items() if count and words}


def prompt_for(library: Library, profile: Profile, *, fresh: bool = True) -> Prompt:
    rates = rates_in_chats(library, profile, fresh=fresh)
    return _chosen(library.resolved(profile), tuple(rates.items()))


def sentences(library: Library, profile: Profile) -> list[tuple[str, tuple[str, ...]]]:
    """For the link: each request's opening words, and the phrases that follow them."""
    return prompt_for(library, profile, fresh=False).sentences


@lru_cache(maxsize=1)
def _chosen(whole: Profile, rates: tuple[tuple[str, float], ...]) -> Prompt:
    """The window asks at every keystroke."""
    return choose((entry for entry in whole.entries if entry.enabled and entry.bias), dict(rates))
