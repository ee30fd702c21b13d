"""The same prompts answered with the same seeds, without a profile and with it."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ltbias_gui.errors import LtbiasError
from ltbias_gui.plan.result import Plan
from ltbias_gui.progress import Progress, quiet
from ltbias_gui.servers.failure import ServerError
from ltbias_gui.servers.marking import Marker, Span, Text, checks_spelling
from ltbias_gui.servers.prompts import PROMPTS, REPLY_TOKENS
from ltbias_gui.text.words import WORD, fold, words_of

if TYPE_CHECKING:
    from ltbias_gui.servers.server import Server

MAX_PAIRS = 1000
TEMPERATURE = 0.9
_BEYOND_CHANCE = 1.96
_BEYOND_CHANCE_AMONG_MANY = 2.5
_LEAD_IN_WORDS = 3
_ENOUGH_USES = 30
_SHOWN = 15


@dataclass(frozen=True, slots=True)
class Pair:
    prompt: str
    seed: int
    before: Text
    """Without the profile."""
    after: Text


@dataclass(frozen=True, slots=True)
class Side:
    words: int
    cliches: int
    misspelt: int
    counts: tuple[tuple[str, int], ...]
    """Each cliché that was written, commonest first."""

    @property
    def rate(self) -> float:
        """Clichés per 10,000 words."""
        return 1e4 * self.cliches / max(self.words, 1)


@dataclass(frozen=True, slots=True)
class Replacement:
    cliche: str
    """Empty for a word that became much commoner, but in no one cliché's place."""
    instead: str
    count: int


@dataclass(frozen=True, slots=True)
class Comparison:
    server: str
    model: str
    pairs: tuple[Pair, ...]
    before: Side
    after: Side
    replacements: tuple[Replacement, ...]
    new_misspellings: tuple[str, ...] | None
    """Those written only with the profile; None without a word list for its language."""
    conclusive: bool
    """The difference in clichés is more than chance."""
    verdict: str


def compare(
    server: Server,
    plan: Plan,
    prompts: Sequence[str] = PROMPTS,
    rounds: int = 1,
    *,
    relay: Server | None = None,
    progress: Progress = quiet,
) -> Iterator[Text | Comparison]:
    """Each reply as it comes, by turns without the profile and with it, and then the result.

    If the server fails part of the way, the pairs so far are kept and the verdict says so.
    """
    asked = [prompt for prompt in prompts if prompt.strip()]
    if not 0 < (total := len(asked) * rounds) <= MAX_PAIRS:
        raise LtbiasError(f"A comparison takes 1 to {MAX_PAIRS:,} pairs of replies, not {total:,}.")
    if not (plan.entries if relay else plan.biases or plan.strings or plan.regexes):
        raise LtbiasError("This profile sends nothing to the server, so there is no comparison.")
    notes = []
    biased = partial(server.write, biases=plan.biases, strings=plan.strings, regexes=plan.regexes)
    if relay:
        biased = partial(relay.write)
        notes.append("The profile was applied by the relay.")
    elif plan.strings and not server.backend.strings_field:
        notes.append(f"{server.backend.label} has no string bans, so those were left out.")
    marker = Marker(plan)
    pairs: list[Pair] = []
    try:
        for seed, prompt in enumerate(asked * rounds, 1):
            texts: list[Text] = []
            for write in server.write, biased:
                done = 2 * len(pairs) + len(texts)
                progress(done / (2 * total), f"Writing reply {done + 1} of {2 * total}")
                reply = write(prompt, REPLY_TOKENS, chat=True, temperature=TEMPERATURE, seed=seed)
                texts.append(marker.mark(reply.text.strip(), prompt))
                yield texts[-1]
            pairs.append(Pair(prompt, seed, *texts))
    except ServerError as error:
        if not pairs:
            raise
        notes.append(f"It stopped after {len(pairs)} of {total} pairs. {error}")
    yield _summarise(server, pairs, notes, plan.language)


def _summarise(
    server: Server, pairs: Sequence[Pair], notes: Sequence[str], language: str
) -> Comparison:
    before, after = _side([p.before for p in pairs]), _side([p.after for p in pairs])
    conclusive, verdict = _judge(pairs, before, after)
    old = {word for pair in pairs for word in _at(pair.before, pair.before.misspelt)}
    found = Counter(word for pair in pairs for word in _at(pair.after, pair.after.misspelt))
    new = tuple(word for word, _ in found.most_common() if word not in old)
    return Comparison(
        server.backend.label,
        server.model,
        tuple(pairs),
        before,
        after,
        _replacements(pairs),
        new if checks_spelling(language) else None,
        conclusive,
        " ".join((verdict, *notes)),
    )


def _at(text: Text, spans: Sequence[Span]) -> list[str]:
    return [fold(text.text[start:end]) for start, end in spans]


def _side(texts: Sequence[Text]) -> Side:
    counts = Counter(cliche for text in texts for cliche in _at(text, text.cliches))
    words, misspelt = sum(t.words for t in texts), sum(len(t.misspelt) for t in texts)
    return Side(words, counts.total(), misspelt, tuple(counts.most_common()))


def _judge(pairs: Sequence[Pair], before: Side, after: Side) -> tuple[bool, str]:
    if not (before.words and after.words):
        return False, ("The model wrote no words to compare. If it reasons first, turn that off.")
    figures = (
        f"{before.rate:,.0f} per 10,000 words without the profile ({before.cliches:,} in "
        f"{before.words:,} words) and {after.rate:,.0f} with it ({after.cliches:,} in "
        f"{after.words:,})"
    )
    uses = before.cliches + after.cliches
    pooled = uses / (before.words + after.words)
    gaps = [
        len(p.before.cliches) - len(p.after.cliches) - pooled * (p.before.words - p.after.words)
        for p in pairs
    ]
    # A reply that uses a cliché tends to repeat it, so pairs are the samples, not words.
    noise = math.sqrt(max(sum(gap * gap for gap in gaps), uses, 1))
    if sum(gaps) > _BEYOND_CHANCE * noise:
        cut = 1 - after.rate / before.rate
        return True, f"The profile cut your clichés by {cut:.0%}: {figures}."
    if sum(gaps) < -_BEYOND_CHANCE * noise:
        return True, f"There were more clichés with the profile: {figures}. Test the server."
    if before.cliches and all(pair.before.text == pair.after.text for pair in pairs):
        return False, (
            f"Every reply was the same with and without the profile, clichés included: {figures}. "
            "The bias is too mild, or the server ignores it. Test the server."
        )
    if min(before.cliches, after.cliches) >= _ENOUGH_USES:
        return False, f"No clear difference: {figures}. Try a stronger bias, and test the server."
    return False, f"The sample is too small to tell: {figures}. Run more rounds."


def _replacements(pairs: Sequence[Pair]) -> tuple[Replacement, ...]:
    """Words that follow the lead-in of a cliché ("barely above a"), then words that only grew."""
    cliche_after: dict[tuple[str, ...], str] = {}
    usual: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for pair in pairs:
        for lead_in, word, cliche in _in_context(pair.before):
            if cliche:
                cliche_after.setdefault(lead_in, cliche)
            else:
                usual[lead_in].add(word)
    swaps = Counter(
        (cliche_after[lead_in], word)
        for pair in pairs
        for lead_in, word, cliche in _in_context(pair.after)
        if lead_in in cliche_after and cliche is None and word not in usual[lead_in]
    )
    found = [Replacement(*swap, count) for swap, count in swaps.most_common(_SHOWN)]

    before = Counter(word for pair in pairs for word in set(words_of(pair.before.text)))
    after = Counter(word for pair in pairs for word in set(words_of(pair.after.text)))
    known = {word for _, word in swaps} | {
        word for pair in pairs for word in words_of(" ".join(_at(pair.after, pair.after.cliches)))
    }
    found += [
        Replacement("", word, count)
        for word, count in sorted(after.items(), key=lambda item: (-item[1], item[0]))
        if word not in known
        and count - before[word] > _BEYOND_CHANCE_AMONG_MANY * math.sqrt(count + before[word])
    ]
    return tuple(found[:_SHOWN])


def _in_context(text: Text) -> Iterator[tuple[tuple[str, ...], str, str | None]]:
    """Each word, after the words before it, with the cliché that it is part of."""
    cliche_at = {
        place: cliche
        for span, cliche in zip(text.cliches, _at(text, text.cliches), strict=True)
        for place in range(*span)
    }
    lead_in: tuple[str, ...] = ()
    for match in WORD.finditer(text.text):
        word = fold(match[0])
        if len(lead_in) == _LEAD_IN_WORDS:
            yield lead_in, word, cliche_at.get(match.start())
        lead_in = (*lead_in, word)[-_LEAD_IN_WORDS:]
