"""For one entry on one vocabulary: its spellings, and the tokens that could stand for each.

Nothing here depends on the bias or on other entries, so the results are kept between plans.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.plan import listed_wordings
from ltbias_gui.plan.frequencies import ChatCounts
from ltbias_gui.plan.haystack import Haystack
from ltbias_gui.plan.key_words import key_words_of, unspaced_key_words, word_starts
from ltbias_gui.plan.lexicon import Lexicon
from ltbias_gui.plan.result import Skip
from ltbias_gui.plan.statuses import Route
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text import english, expressions, patterns, spellings
from ltbias_gui.text.cast import MACRO
from ltbias_gui.text.words import WORD, fold, is_unspaced, is_whole_text, words_of
from ltbias_gui.vocab.vocabulary import END, Vocabulary

NO_VOCABULARY = Vocabulary(
    "",
    "",
    None,
    "",
    (),
    frozenset(),
    lambda texts: [[] for _ in texts],
    lambda words: [END] * len(words),
)
"""Stands in for a missing tokenizer: every text has no ids."""

FLOOR = 0.01
"""Uses per 10,000 words added to what the word lists say, so that unseen entries have a gain."""
_NAME_FLOOR = 0.25
"""A name is either absent from a story or all over it, so counts say little about a listed one."""
_MARK_RATE = 5.0
_LOOKALIKE_SHARE = 0.005
_IN_USE = 0.1
"""An inflection must be stopped for its entry to work if it has this share of the uses."""
_WELL_COUNTED = 0.2
_LONGEST_ENDING = 3
_TARGETS_KEPT = 12_000
ENDINGS = re.compile("'?s|l?y|ness|ity|ful|less|ment|ous|ive|al|ish|(at|t)?(ed|ing|ion)(s|ly)?")
_MACRO = re.compile(r"\{\{\w+\}\}")


class Choice(NamedTuple):
    """The token that could carry a spelling's bias."""

    token: int
    route: Route
    gain: float
    """Uses of the entry that this spelling adds to the token's gain."""
    key_word: str = ""


class Spelling(NamedTuple):
    text: str
    ids: tuple[int, ...]
    share: float
    choice: Choice | None = None
    blocked: Skip | None = None
    """Why it can't be done by token unless the user insists."""
    word_starts: tuple[int, ...] = ()
    """In a phrase: the token that begins each word."""


@dataclass
class Stem:
    """The entry's text, one of its inflections, or one of a pattern's phrases."""

    text: str
    """Empty where the entry names tokens."""
    spellings: list[Spelling]
    """The usual one first."""
    is_word: bool = False
    """One word, as against a phrase or punctuation."""
    inflected: bool = False
    needed: bool = True
    """The entry works only if this stem does."""
    rate: float = 0.0
    """Expected uses per 10,000 words."""
    starts: dict[int, float] = field(default_factory=dict)
    """For a word with enough counted uses: the share of its uses that each token begins."""


@dataclass
class Target:
    stems: list[Stem]
    as_given: bool = False
    """The user named these very tokens, so their collateral is reported but not weighed."""
    is_text: bool = True
    """It can be found in a reply, unlike ids and special tokens."""
    pattern: patterns.Pattern | None = None
    """If it has a gap or is a regular expression."""
    varies: bool = False
    """It is a phrase with more wordings than its stems."""
    starts: dict[int, float] = field(default_factory=dict)
    """By token: the known rate at which it begins the entry's words."""
    relatives: set[str] = field(default_factory=set)
    """Words that may go with it without counting as collateral."""
    meant: set[int] = field(default_factory=set)
    """Tokens that are never written without the entry, and so have no collateral."""

    @property
    def rate(self) -> float:
        return sum(stem.rate + FLOOR for stem in self.stems)

    def owns(self, other: str, word: str) -> bool:
        """Whether `other` is one of its words, or made from `word` as "glintingly" is."""
        made_from_it = other.startswith(word) and ENDINGS.fullmatch(other[len(word) :])
        return other in self.relatives or bool(made_from_it)

    @classmethod
    def blocked(cls, text: str, reason: Skip, *, is_text: bool = False) -> Target:
        return cls([Stem("", [Spelling(text, (), 1, None, reason)])], is_text=is_text)


class Targets:
    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon, chats: ChatCounts | None) -> None:
        self._vocabulary = vocabulary
        self._lexicon = lexicon
        self._chats = chats
        self._language = spellings.main_language(lexicon.languages)
        self._cached = lru_cache(maxsize=_TARGETS_KEPT)(self._make)

    def of(self, entry: Entry) -> Target:
        target = self._cached(entry.text, entry.mode, entry.inflect, entry.ids, entry.sequence)
        if target.is_text and listed_wordings.needs_context(entry):
            return Target.blocked(entry.text, Skip.NEEDS_CONTEXT, is_text=True)
        return self._without(target, entry.spared) if entry.spared else target

    def _without(self, target: Target, spared: tuple[str, ...]) -> Target:
        """A word's spared forms are neither aimed at nor missed."""
        gone = {fold(text.strip()) for text in spared}
        stems = [stem for stem in target.stems if not stem.inflected or fold(stem.text) not in gone]
        return replace(target, stems=stems, relatives=target.relatives - gone)

    def _make(
        self, text: str, mode: Mode, inflect: bool, ids: tuple[int, ...], sequence: bool
    ) -> Target:
        entry = Entry(text, mode=mode, inflect=inflect, ids=ids, sequence=sequence, key="")
        if entry.mode is Mode.IDS:
            return self._ids(entry)
        if (special := self._vocabulary.special_id(entry.text.strip())) is not None:
            stem = Stem("", [self._token(special, _MARK_RATE)])
            return Target([stem], as_given=True, is_text=False, meant={special})
        try:
            if entry.mode is Mode.CONTAINING:
                return self._containing(entry.text)
            if entry.mode is Mode.PATTERN:
                return self._pattern(entry)
        except (LtbiasError, TimeoutError):
            return Target.blocked(entry.text, Skip.BAD_PATTERN)
        if entry.mode is Mode.EXACT:
            return self._exact(entry.text)
        return self._phrases(entry, [entry.text])

    def _phrases(self, entry: Entry, texts: Iterable[str]) -> Target:
        """Only words are inflected here. A phrase's wordings are listed as strings are chosen."""
        parts = (
            Entry(text, inflect=entry.inflect and bool(WORD.fullmatch(text.strip())), key="")
            for text in texts
        )
        target = self._words([spellings.stems(part, self._language) for part in parts])
        target.varies = listed_wordings.varies(entry, self._language)
        return target

    def _holding(self, text: str) -> Iterator[int]:
        """The tokens that contain the text."""
        return self._tokens.holding(text.encode())

    @cached_property
    def _tokens(self) -> Haystack:
        return Haystack(self._vocabulary.tokens)

    def _ids(self, entry: Entry) -> Target:
        vocabulary = self._vocabulary
        missing = Skip.NO_TOKENIZER if vocabulary is NO_VOCABULARY else Skip.NO_SUCH_ID
        if entry.sequence and len(entry.ids) > 1:
            if all(vocabulary.bytes_of(token) for token in entry.ids):
                return replace(self._exact(vocabulary.decode(entry.ids)), is_text=False)
            return Target.blocked(entry.text, missing)
        target = Target([], as_given=True, is_text=False)
        for token in dict.fromkeys(entry.ids):
            if vocabulary.bytes_of(token):
                spelling = self._token(token, FLOOR + self._lexicon.at_start[token])
                self._claim(target, token)
            else:
                spelling = Spelling(f"[{token}]", (), 1, None, missing)
            target.stems.append(Stem("", [spelling]))
        return target

    def _claim(self, target: Target, token: int) -> None:
        """Whoever names "—the" means the dash, and "the" can still be written."""
        piece = self._vocabulary.piece(token).strip()
        if token in self._lexicon.wrapping("".join(words_of(piece))) and piece[0] not in "'’":
            target.meant.add(token)
        else:
            target.relatives.add(fold(piece))

    def _containing(self, text: str) -> Target:
        vocabulary = self._vocabulary
        picks = expressions.is_expression(text)
        expression = patterns.check(text).expression if picks else None
        if expression:
            pieces = enumerate(token.decode(errors="ignore") for token in vocabulary.tokens)
            found = [token for token, piece in pieces if expression.search(piece, timeout=0.1)]
        else:
            found = list(self._holding(text))
        held = self._holders(found, _MARK_RATE, 1.0)
        if not held:
            ids = () if picks else tuple(vocabulary.encode(text))
            spelling = Spelling(text, ids, 1, None, self._why_no_token(ids, Skip.NO_TOKEN))
            return Target([Stem("" if picks else text, [spelling], rate=_MARK_RATE)])
        target = Target([Stem("", held, rate=_MARK_RATE)], as_given=True)
        if is_unspaced(text) or not re.search(r"[^\W\d_]|['’]", text) or picks:
            target.meant = set(found)
        elif WORD.fullmatch(text.strip()):
            target.relatives = self._relatives(fold(text.strip()))
        return target

    def _holders(self, tokens: list[int], rate: float, share: float) -> list[Spelling]:
        """Short tokens and low ids are the ones that get written; this orders them under a cap."""
        content = self._vocabulary.tokens
        ordinary = (token for token in tokens if token not in self._vocabulary.special)
        whole = [token for token in ordinary if is_whole_text(content[token])]
        whole.sort(key=lambda token: (len(content[token].strip(b" ")), token))
        return [
            self._token(token, rate / rank**1.5 + self._lexicon.anywhere[token], share / rank**1.5)
            for rank, token in enumerate(whole, 1)
        ]

    def _token(self, token: int, gain: float, share: float = 1) -> Spelling:
        choice = Choice(token, Route.WHOLE, gain)
        return Spelling(self._vocabulary.piece(token), (token,), share, choice)

    def _pattern(self, entry: Entry) -> Target:
        pattern = patterns.check(entry.text)
        if pattern.literals is None:
            blocked = Target.blocked(entry.text, Skip.OPEN_PATTERN, is_text=True)
            varies = listed_wordings.varies(entry, self._language)
            return replace(blocked, pattern=pattern, varies=varies)
        return self._phrases(entry, pattern.literals)

    def _exact(self, text: str) -> Target:
        target = self._words([[text]], exact=True)
        (stem,) = target.stems
        if len(ids := stem.spellings[0].ids) == 1:
            target.as_given, stem.spellings = True, [self._token(ids[0], FLOOR)]
            self._claim(target, ids[0])
        return target

    def _words(self, groups: list[list[str]], *, exact: bool = False) -> Target:
        """Each group is a text followed by its inflections."""
        if any(_MACRO.search(group[0]) for group in groups):
            blocked = [Spelling(group[0], (), 1, None, Skip.MACRO) for group in groups]
            only_names = not any(_MACRO.search(MACRO.sub("", each.text)) for each in blocked)
            return Target([Stem(each.text, [each]) for each in blocked], is_text=only_names)
        stems: dict[str, Stem] = {}
        for group in groups:
            found = [self._stem(text, inflected=text != group[0]) for text in group]
            for stem in found:
                stem.needed = not stem.inflected or stem.rate > _IN_USE * sum(s.rate for s in found)
                stems.setdefault(stem.text, stem)
        target = Target(list(stems.values()))
        phrases = [stem.text for stem in target.stems if not stem.is_word]
        key_words = key_words_of(phrases, self._lexicon, self._chats)
        for stem in target.stems:
            shares = spellings.forms(stem.text, inflected=stem.inflected)
            shares = {stem.text: 1.0} if exact else shares
            encoded = self._vocabulary.encode_many(list(shares))
            for (text, share), ids in zip(shares.items(), encoded, strict=True):
                spelling = Spelling(text, tuple(ids), share)
                if stem.is_word or len(ids) == 1:
                    stem.spellings.append(self._by_first_token(stem, spelling))
                else:
                    stem.spellings.append(self._by_key_word(stem, spelling, key_words))
            if stem.is_word:
                self._add_word(target, fold(stem.text.strip(" ")))
                stem.starts = {} if exact else self._counted_starts(fold(stem.text))
            if not exact:
                self._add_lookalikes(target, stem)
        return target

    def _stem(self, text: str, *, inflected: bool) -> Stem:
        """In a script without spaces, a run of characters may be a word or a phrase."""
        core = fold(text.strip(" "))
        is_word = bool(WORD.fullmatch(core))
        rate = self._lexicon.rate(core) if is_word else self._phrase_rate(text)
        if is_unspaced(core):
            is_word = is_word and (bool(rate) or len(core) <= _LONGEST_ENDING)
            rate = max(rate, self._lexicon.in_running_text(core), self._phrase_rate(text))
        return Stem(text, [], is_word, inflected, rate=rate)

    def _phrase_rate(self, text: str) -> float:
        words, chats = words_of(text), self._chats
        if not words:
            return _MARK_RATE
        rate = english.phrase_rate(words)
        if chats and (hits := chats.hits.get(fold(text))) is not None:
            rate += (hits * 1e4 / max(chats.words, 1) - rate) * chats.share
        return rate

    def _relatives(self, word: str) -> set[str]:
        if is_unspaced(word):
            return {word, *(w for w, _ in self._lexicon.spelt_with(word, start=False, end=False))}
        if english.knows(word) or self._language == "en" or len(word) <= _LONGEST_ENDING + 1:
            return english.relatives(word)
        longer = (fold(w) for w, _ in self._lexicon.spelt_with(word, start=True, end=False))
        return {word, *(w for w in islice(longer, 50) if len(w) - len(word) <= _LONGEST_ENDING)}

    def _counted_starts(self, word: str) -> dict[int, float]:
        if english.word_rate(word) < _WELL_COUNTED or not (rate := self._lexicon.rate(word)):
            return {}
        return {token: at_start / rate for token, _, at_start in self._lexicon.tokens_of(word)}

    def _add_word(self, target: Target, word: str) -> None:
        target.relatives |= self._relatives(word)
        for token, _, at_start in () if is_unspaced(word) else self._lexicon.tokens_of(word):
            target.starts[token] = target.starts.get(token, 0) + at_start

    def _add_lookalikes(self, target: Target, stem: Stem) -> None:
        """Single tokens that also spell it: in capitals, or joined to what stands beside it."""
        if is_unspaced(stem.text) or not any(map(str.isalnum, stem.text)):
            tokens = list(self._holding(stem.text))
            target.meant.update(() if stem.text in "'’" else tokens)
            found = self._holders(tokens, stem.rate / 2, 0.05)
        elif stem.is_word:
            upper = stem.text.upper()
            shouted = [" " + upper, upper] if self._lexicon.is_shouted(upper) else []
            tokens = [ids[0] for ids in self._vocabulary.encode_many(shouted) if len(ids) == 1]
            tokens += self._lexicon.wrapping(fold(stem.text))
            found = [self._token(t, FLOOR * _LOOKALIKE_SHARE, _LOOKALIKE_SHARE) for t in tokens]
        else:
            return
        seen = {spelling.text for spelling in stem.spellings}
        stem.spellings += {each.text: each for each in found if each.text not in seen}.values()

    def _by_first_token(self, stem: Stem, spelling: Spelling) -> Spelling:
        text, ids, tokens = spelling.text.strip(" "), spelling.ids, self._vocabulary.tokens
        first = next((token for token in ids if tokens[token].strip() or len(ids) == 1), None)
        if first is None:
            return spelling._replace(blocked=self._why_no_token(ids, Skip.PUNCTUATION))
        rate = stem.rate
        if stem.is_word and not is_unspaced(text):  # its known uses are in `Target.starts`
            rate = _NAME_FLOOR if text[0].isupper() and self._lexicon.is_name(fold(text)) else FLOOR
        route = Route.WHOLE if len(ids) == 1 else Route.FIRST
        blocked = None
        if not is_whole_text(tokens[first]):
            blocked = Skip.SHARED_BYTES
        elif not self._lexicon.covers(text) and not self._is_telling(first, spelling):
            blocked = Skip.UNKNOWN_COST
        elif self._may_be_foreign(stem.text) and not self._is_telling(first, spelling):
            blocked = Skip.UNKNOWN_WORD if len(ids) > 1 else None
        choice = Choice(first, route, spelling.share * rate)
        return Spelling(spelling.text, ids, spelling.share, choice, blocked)

    def _may_be_foreign(self, text: str) -> bool:
        """A rare word can't show its language, and "ein" is cheap only in English."""
        word, lexicon = fold(text.strip()), self._lexicon
        known = not text.strip().islower() or lexicon.rate(word) or english.knows(word)
        return lexicon.languages == ("en",) and not known

    def _is_telling(self, token: int, spelling: Spelling) -> bool:
        """Without a word list, only a token that is the word, or most of a long one, is safe."""
        text = spelling.text
        if len(spelling.ids) == 1:
            return len(text) >= 5 or not text[0].islower()
        letters = sum(map(str.isalpha, self._vocabulary.piece(token)))
        return letters >= max(5, 0.6 * len(text.strip()))

    def _by_key_word(self, stem: Stem, spelling: Spelling, key_words: set[str]) -> Spelling:
        """Without a key word, the choice is the token that the user could insist on."""
        starts = word_starts(spelling.text, spelling.ids, self._vocabulary)
        if not starts:
            keyless = not spelling.ids and not key_words and WORD.search(spelling.text)
            reason = self._why_no_token(spelling.ids, Skip.PUNCTUATION)
            return spelling._replace(blocked=Skip.NO_KEY_WORD if keyless else reason)
        if is_unspaced(stem.text):
            key_words = unspaced_key_words(stem.text, [word for word, _ in starts], self._lexicon)
        # Later words first, since they are the same token in every spelling.
        word, token = min(
            reversed(starts),
            key=lambda start: (start[0] not in key_words, self._lexicon.anywhere[start[1]]),
        )
        return spelling._replace(
            choice=Choice(token, Route.KEY, spelling.share * stem.rate, word),
            blocked=None if word in key_words else Skip.NO_KEY_WORD,
            word_starts=tuple(token for _, token in starts),
        )

    def _why_no_token(self, ids: tuple[int, ...], otherwise: Skip) -> Skip:
        if self._vocabulary is NO_VOCABULARY:
            return Skip.NO_TOKENIZER
        whole = all(is_whole_text(self._vocabulary.tokens[token]) for token in ids)
        return otherwise if whole else Skip.SHARED_BYTES
