"""What a bias and a temperature do to the next token's odds. Pure, and quick on every move."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ltbias_gui.profile import BAN

_COLDEST = 0.001
"""Stands in for temperature 0, which always takes the likeliest token."""


@dataclass(frozen=True, slots=True)
class NextToken:
    text: str
    token: int | None
    """Its id in the profile's vocabulary; None if it is not one token there."""
    logit: float


@dataclass(frozen=True, slots=True)
class Distribution:
    text: str
    """The sentence start."""
    tokens: tuple[NextToken, ...]
    """Likeliest first."""
    tail: tuple[tuple[float, float], ...] = ()
    """All other tokens, as (logit, number of tokens). Heat favours many small chances over one
    large one, so a single lump would be wrong at any temperature but 1."""
    chat: bool = False
    """The server only chats, so these are the first tokens of a reply that was asked to go on."""
    example: bool = False
    """Made up, not from a model."""


EXAMPLE = Distribution(
    "On the doorstep sat a small",
    (
        NextToken(" cat", None, 4.1),
        NextToken(" dog", None, 3.4),
        NextToken(" boy", None, 2.6),
        NextToken(" parcel", None, 2.0),
        NextToken(" frog", None, 1.1),
        NextToken(" dragon", None, 0.3),
    ),
    example=True,
)


def probabilities(
    distribution: Distribution, biased: Collection[int], bias: float, temperature: float
) -> list[float]:
    """Each listed token's chance, with `bias` on those at the indexes `biased`.

    What is missing from 1 belongs to the unlisted tokens.
    """
    scores = _scores(distribution, biased, bias, temperature)
    total = _log_sum(scores)
    return [math.exp(score - total) for score in scores[: len(distribution.tokens)]]


def mildest_bias(
    distribution: Distribution, biased: Collection[int], target: float, temperature: float
) -> float | None:
    """The bias nearest 0, in tenths, that takes the `biased` tokens together down to `target`.

    None if no bias can, or if there is nothing to bias.
    """
    scores = _scores(distribution, biased, 0, temperature)
    chosen = set(biased).intersection(range(len(distribution.tokens)))
    others = [score for index, score in enumerate(scores) if index not in chosen]
    if chosen and target >= 1:
        return 0.0
    if not chosen or not others or target <= 0:
        return None
    log_odds = _log_sum([scores[index] for index in chosen]) - _log_sum(others)
    exact = (math.log(target / (1 - target)) - log_odds) * max(temperature, _COLDEST)
    return min(0.0, math.floor(exact * 10) / 10) if exact >= BAN else None


def _scores(
    distribution: Distribution, biased: Collection[int], bias: float, temperature: float
) -> list[float]:
    """Log weights: the listed tokens, then the rest. Servers add the bias before they divide."""
    heat = max(temperature, _COLDEST)
    listed = (t.logit + (bias if n in biased else 0) for n, t in enumerate(distribution.tokens))
    rest = [logit / heat + math.log(count) for logit, count in distribution.tail]
    return [logit / heat for logit in listed] + rest


def _log_sum(scores: Sequence[float]) -> float:
    top = max(scores, default=0.0)
    return top + math.log(sum(math.exp(score - top) for score in scores) or 1)
