"""For one entry on one vocabulary: its forms, and the tokens that could stand for each.

Nothing here depends on the bias or on other entries, so the planner keeps the results.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from ltbias_gui.plan.frequencies import ChatCounts
from ltbias_gui.plan.lexicon import Lexicon
from ltbias_gui.plan.result import Route, Skip
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text import english, spellings
from ltbias_gui.text.words import WORD, fold, is_unspaced, is_whole_text, words_of
from ltbias_gui.vocab.vocabulary import Vocabulary

MACRO = re.compile(r"\{\{\w+\}\}")

FLOOR = 0.01
"""Uses per 10,000 words added to what the word lists say, so that unseen entries have a gain."""
NAME_FLOOR = 0.25
"""A name is either absent from a story or all over it, so counts say little about a listed one."""
_KEY_WORD_LIMIT = 12.0
"""A word commoner than this per 10,000 is never a phrase's key word."""
_MARK_RATE = 5.0


class Option(NamedTuple):
    token: int
    route: Route
    gain: float
    """Uses of the entry that this form adds to the token's gain."""
    word: str = ""
    """For a key word: which word of the phrase it is."""


class Candidate(NamedTuple):
    text: str
    ids: tuple[int, ...]
    share: float
    options: tuple[Option, ...]
    blocked: Skip | None = None
    """Why it can't be done by token unless the user insists; `options` may still say with which."""


@dataclass
class Shape:
    stems: list[str]
    is_word: bool = False
    """One word, as against a phrase or punctuation."""
    as_given: bool = False
    """The user named these very tokens, so their collateral is reported but not weighed."""
    rate: float = 0.0
    """Expected uses per 10,000 words."""
    candidates: list[Candidate] = field(default_factory=list)
    starts: dict[int, float] = field(default_factory=dict)
    """By token: the known rate at which it begins the entry's words."""
    relatives: set[str] = field(default_factory=set)


class Shaper:
    def __init__(
        self, vocabulary: Vocabulary, lexicon: Lexicon, language: str, chats: ChatCounts | None
    ) -> None:
        self._vocabulary = vocabulary
        self._lexicon = lexicon
        self._language = language
        self._chats = chats
        self._fault = lru_cache(maxsize=4096)(self._find_fault)  # a phrase's forms share its words

    def shape(self, entry: Entry) -> Shape:
        if entry.mode is Mode.IDS:
            return self._ids(entry)
        if entry.mode is Mode.CONTAINING:
            return self._containing(entry.text)
        return self._text(spellings.stems(entry, self._language), exact=entry.mode is Mode.EXACT)

    def _ids(self, entry: Entry) -> Shape:
        vocabulary = self._vocabulary
        if entry.sequence and len(entry.ids) > 1:
            if all(vocabulary.bytes_of(token) for token in entry.ids):
                return self._text([vocabulary.decode(entry.ids)], exact=True)
            return Shape([], candidates=[Candidate(entry.text, (), 1, (), Skip.NO_SUCH_ID)])
        shape = Shape([], as_given=True, rate=FLOOR)
        for token in dict.fromkeys(entry.ids):
            if vocabulary.bytes_of(token):
                self._add_token(shape, token, FLOOR + self._lexicon.at_start[token])
                shape.relatives.add(fold(vocabulary.piece(token).strip()))
            else:
                shape.candidates.append(Candidate(f"[{token}]", (), 1, (), Skip.NO_SUCH_ID))
        return shape

    def _containing(self, text: str) -> Shape:
        needle, vocabulary = text.encode(), self._vocabulary
        found = [token for token, content in enumerate(vocabulary.tokens) if needle in content]
        found = [token for token in found if token not in vocabulary.special]
        shape = Shape([], as_given=True, rate=_MARK_RATE)
        if WORD.fullmatch(text.strip()):
            shape.relatives = self._relatives(fold(text.strip()))
        # Short tokens and low ids are the ones that get written; this orders them under a cap.
        found.sort(key=lambda token: (len(vocabulary.tokens[token].strip(b" ")), token))
        for rank, token in enumerate(found, 1):
            whole = is_whole_text(vocabulary.tokens[token])
            gain = _MARK_RATE / rank**1.5 + self._lexicon.anywhere[token]
            self._add_token(shape, token, gain, None if whole else Skip.SHARED_BYTES, 1 / rank)
        if not found:
            ids = tuple(vocabulary.encode(text))
            in_bytes = not all(is_whole_text(vocabulary.tokens[token]) for token in ids)
            reason = Skip.SHARED_BYTES if in_bytes else Skip.NO_TOKEN
            shape.candidates.append(Candidate(text, ids, 1, (), reason))
        return shape

    def _add_token(
        self, shape: Shape, token: int, gain: float, blocked: Skip | None = None, share: float = 1
    ) -> None:
        option = Option(token, Route.WHOLE, gain)
        text = self._vocabulary.piece(token)
        shape.candidates.append(Candidate(text, (token,), share, (option,), blocked))

    def _text(self, stems: list[str], *, exact: bool) -> Shape:
        core = stems[0].strip(" ")
        shape = Shape(stems, is_word=bool(WORD.fullmatch(core)) and not self._is_run_on(core))
        if MACRO.search(core):
            shape.rate = FLOOR
            shape.candidates.append(Candidate(stems[0], (), 1, (), Skip.MACRO))
            return shape
        seen: set[str] = set()
        for number, stem in enumerate(stems):
            shares = {stem: 1.0} if exact else spellings.forms(stem, inflected=number > 0)
            shares = {text: share for text, share in shares.items() if text not in seen}
            seen.update(shares)
            rate = self._add_word(shape, stem) if shape.is_word else self._phrase_rate(stem)
            shape.rate += rate + FLOOR
            encoded = self._vocabulary.encode_many(list(shares))
            for (text, share), ids in zip(shares.items(), encoded, strict=True):
                gain = share * (self._floor(text) if shape.is_word else rate)
                shape.candidates.append(self._candidate(shape, text, tuple(ids), share, gain))
            if shape.is_word and not exact:
                self._add_lookalikes(shape, stem, seen)
        first = shape.candidates[0]
        if exact and len(first.ids) == 1:
            shape.as_given, shape.candidates = True, []
            self._add_token(shape, first.ids[0], FLOOR)
        return shape

    def _floor(self, form: str) -> float:
        word = form.strip(" ")
        return NAME_FLOOR if word[0].isupper() and self._lexicon.is_name(fold(word)) else FLOOR

    def _is_run_on(self, text: str) -> bool:
        """In a script without spaces, anything that isn't in the word list may be a phrase."""
        return is_unspaced(text) and not self._lexicon.rate(text)

    def _relatives(self, word: str) -> set[str]:
        return english.relatives(word) if self._language == "en" else {word}

    def _add_word(self, shape: Shape, stem: str) -> float:
        word = fold(stem.strip(" "))
        shape.relatives |= self._relatives(word)
        for token, _, at_start in self._lexicon.tokens_of(word):
            shape.starts[token] = shape.starts.get(token, 0) + at_start
        return self._lexicon.rate(word)

    def _phrase_rate(self, stem: str) -> float:
        words = words_of(stem)
        if not words:
            return _MARK_RATE
        rate = english.phrase_rate(words) if self._language == "en" else 0.0
        chats = self._chats
        if chats and (hits := chats.hits.get(fold(stem))) is not None:
            rate += (hits * 1e4 / max(chats.words, 1) - rate) * chats.share
        return rate

    def _add_lookalikes(self, shape: Shape, stem: str, seen: set[str]) -> None:
        """Single tokens that also spell the word: in capitals, or with punctuation attached."""
        shouted = self._vocabulary.encode_many([" " + stem.upper(), stem.upper()])
        tokens = [ids[0] for ids in shouted if len(ids) == 1] + self._lexicon.wrapping(fold(stem))
        for token in tokens:
            if (text := self._vocabulary.piece(token)) not in seen:
                seen.add(text)
                self._add_token(shape, token, FLOOR * 0.005, share=0.005)

    def _candidate(
        self, shape: Shape, text: str, ids: tuple[int, ...], share: float, gain: float
    ) -> Candidate:
        tokens = self._vocabulary.tokens
        if len(ids) == 1:
            option = Option(ids[0], Route.WHOLE, gain)
            risky = not self._lexicon.covers(text) and text[0].islower() and len(text) < 5
            return Candidate(text, ids, share, (option,), Skip.UNKNOWN_COST if risky else None)
        if shape.is_word:
            first = next((token for token in ids if tokens[token].strip()), None)
            starts = [] if first is None else [(text.strip(), first)]
        else:
            starts = self._word_starts(text, ids)
        options: list[Option] = []
        refused = []
        for number, (word, token) in enumerate(starts):
            route = Route.FIRST if shape.is_word else Route.KEY
            option = Option(token, route, gain, "" if shape.is_word else fold(word))
            if fault := self._fault(word, token, route):
                refused.append((fault, option))
            elif number and not shape.is_word:
                options.insert(0, option)  # later words are the same token in every form
            else:
                options.append(option)
        if options:
            return Candidate(text, ids, share, tuple(options))
        if refused:
            reason, option = min(refused, key=lambda item: self._lexicon.anywhere[item[1].token])
            return Candidate(text, ids, share, (option,), reason)
        in_bytes = not all(is_whole_text(tokens[token]) for token in ids)
        return Candidate(text, ids, share, (), Skip.SHARED_BYTES if in_bytes else Skip.PUNCTUATION)

    def _word_starts(self, text: str, ids: tuple[int, ...]) -> list[tuple[str, int]]:
        """Each word of a phrase, with the token that begins it."""
        pieces = [self._vocabulary.tokens[token] for token in ids]
        if is_unspaced(text):
            named = zip(map(self._vocabulary.piece, ids), ids, strict=True)
            return [(piece, token) for piece, token in named if WORD.fullmatch(piece)]
        ends = list(accumulate(map(len, pieces)))
        spelt = b"".join(pieces).decode(errors="surrogateescape")
        found, index = [], 0
        for match in WORD.finditer(spelt):
            start = len(spelt[: match.start()].encode(errors="surrogateescape"))
            while ends[index] <= start:
                index += 1
            found.append((match.group(), ids[index]))
        return found

    def _find_fault(self, word: str, token: int, route: Route) -> Skip | None:
        """Why this token can't stand for the word that it begins, whatever else is listed."""
        content = self._vocabulary.tokens[token]
        if not is_whole_text(content):
            return Skip.SHARED_BYTES
        letters = sum(map(str.isalpha, content.decode()))
        if not self._lexicon.covers(word):
            telling = route is Route.FIRST and letters >= max(5, 0.6 * len(word))
            return None if telling else Skip.UNKNOWN_COST
        common = self._lexicon.rate(fold(word)) > _KEY_WORD_LIMIT
        if route is Route.KEY and (letters < 2 or common):
            return Skip.NO_KEY_WORD
        return None
