"""What speaks for and against each entry: its uses in the user's chats, and in human fiction."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from ltbias_gui.library import chat_uses
from ltbias_gui.library.delivery.first_use import in_use_since
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.mining.census import Census, Place
from ltbias_gui.mining.hits import Tally
from ltbias_gui.mining.trend import Trend, trend
from ltbias_gui.mining.values import Example
from ltbias_gui.plan import human_fiction
from ltbias_gui.profile import Entry, Profile
from ltbias_gui.text import spellings
from ltbias_gui.text.words import fold

MOST_EXAMPLES = 8
MOST_WORDINGS = 20


class Evidence(NamedTuple):
    profile: str
    """Its key."""
    hits: dict[str, int]
    """By entry key: its uses in the chats. Empty if there are no chats."""
    human: dict[str, float]
    """By entry key: its uses in 10,000 words of human fiction, where that is known."""
    words: int
    free_words: int
    """Those from before the profile took effect. Only they can show that an entry is needless."""
    replies: int
    unused: tuple[str, ...]
    """Keys of the suppressed entries that never occur, once there are words enough to say so."""
    trend: Trend | None


class EntryEvidence(NamedTuple):
    entry: Entry
    hits: int | None
    """None without chats, and for token ids."""
    human: float | None
    words: int
    wordings: tuple[tuple[str, int], ...]
    """As the chats write it, with the count of each, the commonest first."""
    examples: tuple[Example, ...]
    """Sentences from the chats: one for each wording first, and the newest of those."""


def evidence(workspace: Workspace, profile: Profile) -> Evidence:
    """For every row, the included and the switched off too. It is cheap if little has changed."""
    library = workspace.library
    whole = library.resolved(profile)
    counted = chat_uses.census(library, whole, workspace.progress)
    places = counted.places(whole) if counted.replies else {}
    words = sum(reply.words for reply in counted.replies.values())
    suppressed = [e.key for e in whole.entries if e.enabled and e.bias < 0 and e.key in places]
    since = in_use_since(library, profile)
    free = sum(
        r.words for r in counted.replies.values() if not (since and r.time and r.time >= since)
    )
    unused = [key for key in suppressed if not places[key] and free >= chat_uses.ENOUGH_WORDS]
    tallies = _tallies(counted, [place for key in suppressed for place in places[key]])
    language = spellings.language_of(whole.entries, whole.language)
    human = {entry.key: human_fiction.rate(entry, language) for entry in whole.entries}
    return Evidence(
        profile.key,
        {key: len(found) for key, found in places.items()},
        {key: rate for key, rate in human.items() if rate is not None},
        words,
        free,
        len(counted.replies),
        tuple(unused),
        trend(tallies, since) if tallies else None,
    )


def examples(workspace: Workspace, profile: Profile, entry: Entry) -> EntryEvidence:
    """For a row, or for an entry that is only being typed."""
    whole = workspace.library.resolved(profile)
    language = spellings.language_of((*whole.entries, entry), whole.language)
    alone = replace(whole, entries=(entry,), language=language)
    counted = chat_uses.census(workspace.library, alone, workspace.progress)
    words = sum(reply.words for reply in counted.replies.values())
    places = counted.places(alone).get(entry.key) if words else None
    messages = dict(counted.messages({place[0] for place in places or ()}, chat_uses.replies_in))
    by_wording: dict[str, list[tuple[str, int, int]]] = defaultdict(list)
    for number, start, end in sorted(places or (), key=lambda place: _age(counted, place)):
        if message := messages.get(number):
            by_wording[fold(message.text[start:end])].append((message.text, start, end))
    commonest = sorted(by_wording.values(), key=len, reverse=True)[:MOST_WORDINGS]
    in_turns = filter(None, chain.from_iterable(zip_longest(*commonest)))
    return EntryEvidence(
        entry,
        None if places is None else len(places),
        human_fiction.rate(entry, language),
        words,
        tuple((_spelling(uses), len(uses)) for uses in commonest),
        tuple(Example.at(*use) for use in islice(in_turns, MOST_EXAMPLES)),
    )


def _age(counted: Census, place: Place) -> float:
    time = counted.replies[place[0]].time
    return -time.toordinal() if time else 0


def _spelling(uses: Sequence[tuple[str, int, int]]) -> str:
    return Counter(text[start:end] for text, start, end in uses).most_common(1)[0][0]


def _tallies(counted: Census, places: list[Place]) -> list[Tally]:
    """Where entries overlap, the stretch counts once."""
    cliches: Counter[int] = Counter()
    reached: dict[int, int] = {}
    for number, start, end in sorted(places, key=lambda place: (place[1], -place[2])):
        if start >= reached.get(number, 0):
            reached[number] = end
            cliches[number] += 1
    return [Tally(r.model, r.time, cliches[n], r.words) for n, r in counted.replies.items()]
