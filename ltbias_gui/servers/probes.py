"""The small experiments that a diagnosis is made of."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from ltbias_gui.profile import BAN, FORCE
from ltbias_gui.servers.prompts import PROBE_PROMPT, PROBE_TOKENS, THINKING_TOKENS
from ltbias_gui.servers.replies import ServerReply
from ltbias_gui.text.words import WORD
from ltbias_gui.vocab.vocabulary import Vocabulary

if TYPE_CHECKING:
    from ltbias_gui.servers.server import Server

_IN_EVERY_VOCABULARY = 31_000
"""Ids below this exist in any model, so they can be forced even with the wrong tokenizer."""
_PLAIN_WORD = re.compile(rb" [a-z]{6,}")
_REPEATS = 3
_LONGEST_TOKEN = 40


@dataclass(frozen=True)
class Probe:
    """A bias that is known to show in this server's reply."""

    biases: Mapping[int, float]
    shows: Callable[[ServerReply], bool | None]
    """None if the reply is no evidence either way."""


class Prober:
    """Asks one prompt again and again, so that replies differ only by what was sent with it."""

    def __init__(self, server: Server, vocabulary: Vocabulary) -> None:
        self.server = server
        self.vocabulary = vocabulary
        self._tokens = PROBE_TOKENS
        self.plain = self.ask()
        if not self.plain.text.strip():
            self._tokens = THINKING_TOKENS
            self.plain = self.ask()
        words = (
            token
            for token in self._ordinary_below(_IN_EVERY_VOCABULARY)
            if _PLAIN_WORD.fullmatch(vocabulary.tokens[token]) and self.is_telling(token)
        )
        self.rare_words = list(islice(words, 3))

    def ask(
        self, biases: Mapping[int, float] | None = None, strings: Sequence[str] = ()
    ) -> ServerReply:
        # Temperature 0 makes replies repeatable, but some servers take it to mean "keep only
        # the likeliest token" before they add the bias. A forced token needs no such help.
        forcing = FORCE in (biases or {}).values()
        return self.server.write(
            PROBE_PROMPT,
            self._tokens,
            chat=not self.server.backend.raw_text,
            temperature=1 if forcing else 0,
            biases=biases,
            strings=strings,
            extra={"top_p": 1, **self.server.backend.open_samplers},
        )

    def is_telling(self, token: int) -> bool:
        """Whether the token is letters that the model wasn't going to write anyway."""
        word = self.vocabulary.piece(token).strip()
        expected = PROBE_PROMPT + self.plain.reasoning + self.plain.text
        return word.isalpha() and word not in expected

    def force(self, token: int) -> tuple[str | None, ServerReply]:
        """What the server's model takes this id for, if forcing it had an effect."""
        reply = self.ask({token: FORCE})
        written = self._forced_text(token, reply)
        # A model may also write "..." or "hahaha" of its own accord, but hardly twice.
        surprising = written not in (None, self.vocabulary.piece(token).strip())
        if surprising and self._forced_text(token, self.ask({token: FORCE})) != written:
            return None, reply
        return written, reply

    def _forced_text(self, token: int, reply: ServerReply) -> str | None:
        meant = self.vocabulary.piece(token).strip()
        for text in reply.reasoning, reply.text:
            unit = repeated(text)
            if unit and unit != repeated(self.plain.text):
                return meant if unit == repeated(meant * _REPEATS) else unit
            if text.split()[:1] == [meant]:  # a repetition penalty can stop it coming again
                return meant
        return None

    def forcing(self, token: int, written: str) -> Probe:
        def shows(reply: ServerReply) -> bool | None:
            if self._forced_text(token, reply) == written:
                return True
            return False if reply.text.strip() else None

        return Probe({token: FORCE}, shows)

    def banning(self, encode: Callable[[str], list[int]]) -> Probe | None:
        """A ban on the word that the model starts with, however it might spell that."""
        if not (word := _first_word(self._unbiased())):
            return None

        def shows(reply: ServerReply) -> bool | None:
            return _first_word(reply) != word if reply.text.strip() else None

        starts = (space + word[:end] for end in range(len(word), 0, -1) for space in (" ", ""))
        firsts = (token for start in starts for token in encode(start)[:1])
        return Probe(dict.fromkeys(firsts, BAN), shows)

    def holds(self, ban: Probe) -> bool | None:
        """Tried twice, or a model that starts differently each time could pass by chance."""
        banned = ban.shows(self.ask(ban.biases))
        if not banned:
            return banned
        steady = ban.shows(self._unbiased()) is False
        return ban.shows(self.ask(ban.biases)) if steady else None

    def _unbiased(self) -> ServerReply:
        """With a bias of 0, since a request without any may be routed to another provider."""
        return self.ask(dict.fromkeys(self.rare_words[:1], 0))

    def padded(self, probe: Probe, length: int) -> dict[int, float]:
        """The probe at the end of a list of `length` entries.

        The padding has lower ids than a forced token, so the token stays last when a proxy
        sorts the keys, as JavaScript does. It isn't 0, which a proxy might drop.
        """
        below = self._ordinary_below(min(self.rare_words, default=len(self.vocabulary)))
        spare = (token for token in below if token not in probe.biases)
        padding = islice(spare, max(0, length - len(probe.biases)))
        return {**dict.fromkeys(sorted(padding), -1.0), **probe.biases}

    def _ordinary_below(self, limit: int) -> Iterator[int]:
        for token in reversed(range(min(limit, len(self.vocabulary)))):
            if token not in self.vocabulary.special and self.vocabulary.tokens[token]:
                yield token


def repeated(text: str) -> str | None:
    """The piece that `text` says over and over, if that is all it does."""
    text = text.strip()
    for size in range(1, min(_LONGEST_TOKEN, (len(text) + 1) // _REPEATS) + 1):
        if text[size:] == text[:-size]:
            return text[:size].strip()
    return None


def _first_word(reply: ServerReply) -> str:
    found = WORD.search(reply.text)
    return found[0] if found else ""
