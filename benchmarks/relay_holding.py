"""How long the relay holds text back, with the starter packs, with and without their wordings.

    python benchmarks/relay_holding.py [FILE...]

Fiction is fed to the relay's decisions token by token, in replies of 300 of Llama 3's tokens.
Matches are taken out first, since this is about the text that the reader does get. A token's wait
is how many later tokens come before it may go out. A pause is a run of over five tokens during
which nothing goes out. No clock is involved, except for the work.
"""

from __future__ import annotations

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from ltbias_gui.backends import LLAMACPP
from ltbias_gui.files import Home
from ltbias_gui.mining.packs import pack_entries, packs
from ltbias_gui.relay.rewinding import Rewinder, Token
from ltbias_gui.relay.rules import Rules
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.vocab import Vocabularies

PROSE = Path(__file__).resolve().parents[2] / "shared/prose/llm-score"
CHARACTERS = 40_000
"""From each file."""
REPLY_TOKENS = 300


def without_matches(text: str, matcher: Matcher) -> str:
    """Less the paragraphs that hold one."""
    return "\n".join(line for line in text.splitlines() if not matcher.find(line))


def waits_in(tokens: list[Token], matcher: Matcher) -> tuple[list[int], list[int]]:
    """Each token's wait, and each pause. A match that is left is let through."""
    rewinder, waits, pauses, ends, silent = Rewinder(matcher, 1, chance=lambda: 0), [], [], [], 0
    for number, token in enumerate(tokens):
        ends.append(len(rewinder.text) + len(token.text))
        if rewinder.feed([token]).rewind:
            break
        released = len(waits)
        while len(waits) < len(ends) and ends[len(waits)] <= rewinder.sent:
            waits.append(number - len(waits))
        if len(waits) > released:
            pauses.append(silent)
        silent = 0 if len(waits) > released else silent + 1
    return waits, pauses


def main() -> None:
    files = list(map(Path, sys.argv[1:])) or sorted(PROSE.glob("*.txt"))
    entries = [entry for pack in packs() if pack.recommended for entry in pack_entries(pack.id)]
    full = Matcher(entries)
    with tempfile.TemporaryDirectory() as scratch:
        rules = Rules(LLAMACPP, full, Vocabularies(Home.at(Path(scratch))).load("llama3"))
    texts = (without_matches(file.read_text("utf-8")[:CHARACTERS], full) for file in files)
    tokens = [token for text in texts for token in rules.tokens(text, {})]
    print(f"{len(entries)} entries, {len(tokens):,} tokens\n")
    print("| Wordings | Out at once | Mean wait | p95 | p99 | Longest | Pauses in 1,000 | Work |")
    print("|---|---|---|---|---|---|---|---|")
    plain = Matcher(replace(entry, inflect=False) for entry in entries)
    for name, matcher in ("Off", plain), ("On", full):
        began, starts = time.process_time(), range(0, len(tokens), REPLY_TOKENS)
        replies = [waits_in(tokens[start : start + REPLY_TOKENS], matcher) for start in starts]
        work = 1000 * (time.process_time() - began) / len(tokens)
        waits, pauses = (np.concatenate(column) for column in zip(*replies, strict=True))
        p95, p99 = np.percentile(waits, (95, 99))
        print(
            f"| {name} | {np.mean(waits == 0):.0%} | {waits.mean():.1f} | {p95:.0f} | {p99:.0f} "
            f"| {waits.max():.0f} | {1000 * np.sum(pauses > 5) / len(waits):.1f} | {work:.2f} ms |"
        )


if __name__ == "__main__":
    main()
