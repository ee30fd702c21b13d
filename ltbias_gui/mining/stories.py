"""Which passages may share a subject, so that it is not taken for a habit of the model."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, repeat

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

_LONE_SHARE = 0.8
_SCENES = 6
_REPLIES_BACK = 2
_LEADS = 3


def stories(chat_of: Ints, sizes: Ints, characters: Sequence[str], mentions: Ints) -> Ints:
    """By passage, a number for its story: all chats with one character, or with one cast.

    Where one story is nearly all there is, its chats are compared with each other, and where one
    chat is, its scenes. `characters` is by chat. `mentions` has the chat and the term of each name.
    """
    names: list[Counter[int]] = [Counter() for _ in characters]
    for chat, name in mentions.tolist():
        names[chat][name] += 1
    numbers: dict[str | int, int] = {}
    by_chat = [
        numbers.setdefault(character or cast, len(numbers))
        for character, cast in zip(characters, _by_cast(names), strict=True)
    ]
    story_of = np.array(by_chat, np.int64)[chat_of]
    if len(inside := _lone(story_of, sizes)):
        story_of[inside] = story_of.max() + 1 + chat_of[inside]
    if len(inside := _lone(story_of, sizes)):
        story_of[inside] = story_of.max() + 1 + np.arange(len(inside)) * _SCENES // len(inside)
    return story_of


def _lone(story_of: Ints, sizes: Ints) -> Ints:
    """The passages of a story that is nearly all of the text."""
    return np.flatnonzero(np.bincount(story_of, sizes)[story_of] > _LONE_SHARE * sizes.sum())


def _by_cast(names: list[Counter[int]]) -> Iterator[int]:
    """For each chat, the number of the first one with the same people in it.

    Two leading names must agree, since a model gives its favourite name to many a stranger.
    """
    first_with: dict[tuple[int, int], int] = {}
    for sitting in _sittings(names):
        pooled: Counter[int] = Counter()
        for chat in sitting:
            pooled.update(names[chat])
        pairs = list(combinations(sorted(name for name, _ in pooled.most_common(_LEADS)), 2))
        first = next((first_with[pair] for pair in pairs if pair in first_with), sitting[0])
        if first == sitting[0]:
            first_with |= dict.fromkeys(pairs, first)
        yield from repeat(first, len(sitting))


def _sittings(names: list[Counter[int]]) -> list[list[int]]:
    """A text file may hold each reply as a story of its own, which the next one continues."""
    sittings: list[list[int]] = []
    for chat, present in enumerate(names):
        earlier = names[max(0, chat - _REPLIES_BACK) : chat]
        leads = [name for name, _ in present.most_common(1)]
        if earlier and all(any(lead in each for each in earlier) for lead in leads):
            sittings[-1].append(chat)
        else:
            sittings.append([chat])
    return sittings
