"""A model's real next-token probabilities, for the dial."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from ltbias_gui.errors import LtbiasError
from ltbias_gui.servers.dial import Distribution, NextToken
from ltbias_gui.servers.failure import ServerError
from ltbias_gui.servers.prompts import CONTINUE
from ltbias_gui.servers.replies import Alternative
from ltbias_gui.vocab.vocabulary import Vocabulary

if TYPE_CHECKING:
    from ltbias_gui.servers.server import Server

LISTED = 20
_BANDS = 24


def next_tokens(server: Server, text: str, vocabulary: Vocabulary) -> Distribution:
    # Tokens carry their own leading space, so a typed one would ask for something else.
    if not (text := text.rstrip(" ")):
        raise LtbiasError("Type the start of a sentence, such as “Her voice was barely above a”.")
    alternatives, chat = _ask(server, text)
    listed = alternatives[:LISTED]
    tokens = tuple(NextToken(each.text, _id_of(each, vocabulary), each.logprob) for each in listed)
    unseen = 1 - sum(math.exp(alternative.logprob) for alternative in alternatives)
    tail = list(_banded(alternatives[LISTED:]))
    tail += _spread(unseen, len(alternatives), alternatives[-1].logprob, len(vocabulary))
    return Distribution(text, tokens, tuple(tail), chat)


def _ask(server: Server, text: str) -> tuple[tuple[Alternative, ...], bool]:
    # Some servers report probabilities after sampling, so no sampler may change them.
    body = {"max_tokens": 1, "temperature": 1, "top_p": 1, **server.backend.open_samplers}
    attempts = (
        (False, text, {"logprobs": server.backend.logprobs}),
        (False, text, {"logprobs": 5}),  # the most that OpenAI's own rules allow
        (True, CONTINUE + text, {"logprobs": True, "top_logprobs": LISTED}),
        (True, CONTINUE + text, {"logprobs": True, "top_logprobs": 5}),
    )
    answered = set()
    refusal = None
    for chat, prompt, wish in attempts:
        if chat in answered:
            continue
        try:
            if alternatives := server.send(prompt, body | wish, chat=chat).alternatives:
                return alternatives, chat
            answered.add(chat)
        except ServerError as error:
            if not (error.bad_request or error.no_such_route):
                raise
            refusal = error
    if refusal and not answered and "logprobs" not in refusal.said:
        raise refusal
    raise ServerError(
        f"This server ({server.backend.label}) doesn't give the next token's probabilities.",
        "The dial still works on its example, and for real with llama.cpp, KoboldCpp or vLLM.",
    )


def _id_of(alternative: Alternative, vocabulary: Vocabulary) -> int | None:
    if alternative.token is not None and vocabulary.piece(alternative.token) == alternative.text:
        return alternative.token
    ids = vocabulary.encode(alternative.text)
    return ids[0] if len(ids) == 1 and "\ufffd" not in alternative.text else None


def _banded(alternatives: Sequence[Alternative]) -> Iterator[tuple[float, float]]:
    """Tokens within a tenth of a logit as one (logit, number of tokens), for a quick slider."""
    for _, band in groupby(alternatives, lambda alternative: round(alternative.logprob, 1)):
        chances = [math.exp(alternative.logprob) for alternative in band]
        yield math.log(sum(chances) / len(chances)), len(chances)


def _spread(mass: float, seen: int, last: float, size: int) -> list[tuple[float, float]]:
    """Share `mass` among the tokens past the `seen` likeliest, as (logit, number of tokens).

    Chances fall with rank roughly as a power law. This takes the one that starts at `last` and
    adds up to `mass`.
    """
    if mass <= 0:
        return []
    ratio = max(size / seen, 2)
    edges = [ratio ** (band / _BANDS) for band in range(_BANDS + 1)]
    bands = [(math.log(low * high) / 2, (high - low) * seen) for low, high in pairwise(edges)]

    def total(slope: float) -> float:
        return sum(count * math.exp(-slope * log_rank) for log_rank, count in bands)

    flat, steep = 0.0, 30.0
    for _ in range(30):
        slope = (flat + steep) / 2
        flat, steep = (slope, steep) if total(slope) * math.exp(last) > mass else (flat, slope)
    start = math.log(mass / total(slope))
    return [(start - slope * log_rank, count) for log_rank, count in bands]
