"""Over-used sentence shapes, such as "not *, but", which no count of fixed phrases can show."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ltbias_gui.mining.language import FOLDER
from ltbias_gui.mining.values import EXAMPLES, Example, Finding, Kind, Message
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.progress import Progress, quiet
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.text.patterns import GAP, expand
from ltbias_gui.text.words import count_words, fold

HUMAN_RATES = FOLDER / "constructions.json"
"""By language and pattern, per 10,000 words. resources/make_baseline.py has the patterns."""
_SENTENCE = re.compile(r"[^.!?。！？\n]+")
_LEAST_COUNT = 3
_LEAST_RATIO = 2.0


def over_used(
    messages: Sequence[Message], language: str, progress: Progress = quiet
) -> list[Finding]:
    """The most over-used first."""
    human: dict[str, float] = json.loads(HUMAN_RATES.read_bytes()).get(language, {})
    if not human:
        return []
    matcher = Matcher([Entry(pattern, mode=Mode.PATTERN) for pattern in human], (), language)
    phrases = (fold(phrase) for pattern in human for phrase in expand(pattern))
    shapes = [[part.strip() for part in GAP.split(phrase)] for phrase in phrases]
    uses: dict[str, list[tuple[Message, int, int]]] = defaultdict(list)
    words = 0
    for done, message in enumerate(messages):
        progress(done / len(messages), "Counting sentence shapes")
        words += count_words(message.text)
        for at, sentence in _holding_a_shape(fold(message.text), shapes):
            for start, end, entry in matcher.find(sentence):
                uses[entry.text].append((message, at + start, at + end))
    findings = []
    for pattern, found in uses.items():
        ratio = 1e4 * len(found) / words / human[pattern]
        if len(found) >= _LEAST_COUNT and ratio >= _LEAST_RATIO:
            chats = len({message.chat for message, *_ in found})
            shown = found[:: len(found) // EXAMPLES][:EXAMPLES]
            examples = tuple(Example.at(message.text, *span) for message, *span in shown)
            findings.append(
                Finding(pattern, Kind.CONSTRUCTION, len(found), chats, ratio, (pattern,), examples)
            )
    return sorted(findings, key=lambda finding: -finding.ratio)


def _holding_a_shape(text: str, shapes: list[list[str]]) -> Iterator[tuple[int, str]]:
    """The few sentences that hold every part of a shape, and where they start."""
    present = [parts for parts in shapes if all(part in text for part in parts)]
    for found in _SENTENCE.finditer(text) if present else ():
        sentence = found[0]
        for first, *rest in present:
            if first in sentence and all(part in sentence for part in rest):
                yield found.start(), sentence
                break
