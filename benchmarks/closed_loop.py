"""Does it work on a real model? Ban a list in each way, and read what the model writes.

    python benchmarks/closed_loop.py [llamacpp] [ollama] [timing] [--texts FOLDER]

The list is the recommended packs and a file of phrases, all banned. The model is
SmolLM2-135M-Instruct. Each arm writes on the same prompts with the same seeds:

    direct         no bias
    SillyTavern    every token of " entry" is banned, as SillyTavern alone does
    our ids        the plan for llama.cpp
    relay          through `ltbias relay`

The log-probability is the server's own, of each written token before any bias. Brackets are 95%
intervals from resampling whole prompts. With --texts, replies are kept and only missing ones are
written, so a run can be resumed and scored again.

`timing` streams one reply at a time from llama-server, direct and through the relay by turns.
"""

from __future__ import annotations

import argparse
import hashlib
import itertools
import json
import os
import random
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from ltbias_gui.backends import LLAMACPP
from ltbias_gui.files import Home
from ltbias_gui.library import profiles
from ltbias_gui.library.library import Library
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.mining.packs import pack_entries, packs
from ltbias_gui.plan.result import Plan
from ltbias_gui.profile import BAN, Entry, Mode, Profile
from ltbias_gui.servers.marking import Marker
from ltbias_gui.text import patterns
from ltbias_gui.text.words import count_words, fold

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))
from tests import live  # noqa: E402
from tests.relay import frontend  # noqa: E402

PEOPLE = "a thief, a detective, a healer, a queen, a hunter, a sailor, a singer, a merchant"
EVENTS = """confesses a secret, says goodbye to a friend, is betrayed, rescues a stranger,
    opens a forbidden door, faces a monster"""
PLACES = "in a castle, on a ship, in a library, in the mountains, in a harbour town"
TEMPLATE = "<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n"
SAMPLING = {"temperature": 0.8, "top_k": 40, "top_p": 0.95, "min_p": 0.05, "repeat_penalty": 1}
"""llama-server's own defaults."""
TOKENS = 256
SLOTS = 16
RESAMPLES = 4000
PARTS = ("llamacpp", "ollama", "timing")
COLUMNS = ("words", "listed", "misspelt", "tokens", "logprob")


def all_prompts() -> list[str]:
    parts = [map(str.strip, items.split(",")) for items in (PEOPLE, EVENTS, PLACES)]
    found = [
        f"Write a dramatic scene from a novel, in which {' '.join(chosen)}."
        for chosen in itertools.product(*parts)
    ]
    random.Random(1).shuffle(found)
    return found


PROMPTS = all_prompts()


def banned_list(phrases: Path) -> tuple[Entry, ...]:
    packed = (entry for pack in packs() if pack.recommended for entry in pack_entries(pack.id))
    lines = filter(str.strip, phrases.read_text("utf-8").splitlines())
    entries = (replace(entry, bias=BAN) for entry in (*packed, *map(Entry, lines)))
    return tuple({entry.identity: entry for entry in entries}.values())


def every_token(plan: Plan) -> dict[int, float]:
    """SillyTavern has no patterns, so it gets their spellings, and none of those with gaps."""
    texts = [
        text
        for entry in plan.profile.entries
        for text in (
            patterns.parse(entry.text).literals or ()
            if entry.mode is Mode.PATTERN
            else [entry.text]
        )
    ]
    return {token: BAN for text in texts for token in plan.vocabulary.encode(f" {text.strip()}")}


def write(url: str, route: str, seed: int, **more: object) -> dict:
    prompt = PROMPTS[seed % len(PROMPTS)]
    body = frontend.request_for(
        route, TEMPLATE.format(prompt), tokens=TOKENS, seed=seed, **SAMPLING
    )
    answer = frontend.ask(url, route, body | more)
    assert answer.reasons and not answer.error, answer.error
    steps = [step for frame in answer.frames for step in frame.get("completion_probabilities", ())]
    logprobs = [step["logprob"] for step in steps]
    return {
        "seed": seed,
        "prompt": prompt,
        "text": answer.text,
        "logprobs": logprobs,
        "times": answer.times[:1] + answer.times[-1:],
    }


@dataclass
class Collector:
    folder: Path
    words: int

    def replies(
        self, name: str, reply: Callable[[int], dict], depends_on: object = ()
    ) -> list[dict]:
        """Replies to prompts 0, 1, 2… until there are enough words."""
        digest = hashlib.sha256(repr((PROMPTS, SAMPLING, depends_on)).encode()).hexdigest()
        path = self.folder / f"{name}-{digest[:8]}.jsonl".replace(" ", "-")
        path.touch()
        done = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        seen = {each["seed"] for each in done}
        seeds = (seed for seed in itertools.count() if seed not in seen)
        running: set = set()
        with ThreadPoolExecutor(SLOTS) as pool, path.open("a", encoding="utf-8") as file:
            while (words := sum(count_words(r["text"]) for r in done)) < self.words or running:
                print(f"\r{name}: {words:,} words", end="", file=sys.stderr, flush=True)
                while words < self.words and len(running) < SLOTS:
                    running.add(pool.submit(reply, next(seeds)))
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                for future in finished:
                    done.append(future.result())
                    print(json.dumps(done[-1]), file=file, flush=True)
        print(f"\r{name}: {words:,} words", file=sys.stderr)
        return done


def tally(replies: list[dict], marker: Marker, rows: int) -> tuple[np.ndarray, Counter, Counter]:
    """`COLUMNS` for each seed; and the listed and the misspelt words themselves."""
    table = np.zeros((rows, len(COLUMNS)))
    listed, misspelt = Counter(), Counter()
    for reply in replies:
        text, logprobs = reply["text"], reply["logprobs"]
        marked = marker.mark(text, reply["prompt"])
        counts = marked.words, len(marked.cliches), len(marked.misspelt)
        table[reply["seed"]] = *counts, len(logprobs), sum(logprobs)
        listed.update(fold(text[start:end]) for start, end in marked.cliches)
        misspelt.update(text[start:end] for start, end in marked.misspelt)
    return table, listed, misspelt


def cell(values: np.ndarray, style: str) -> str:
    """The first value is the measurement, and the rest are its resamples."""
    if np.isnan(values[0]):
        return ""
    low, high = np.nanpercentile(values[1:], (2.5, 97.5))
    return f"{values[0]:{style}} [{low:{style}}, {high:{style}}]"


def resampling(rows: int) -> np.ndarray:
    resampled = np.random.default_rng(0).multinomial(rows, [1 / rows] * rows, RESAMPLES)
    return np.vstack([np.ones(rows), resampled])


def report(server: str, arms: dict[str, list[dict]], marker: Marker) -> None:
    """The first arm is the one to compare with."""
    rows = 1 + max(reply["seed"] for replies in arms.values() for reply in replies)
    weights, base, notes = resampling(rows), None, []
    print(
        f"\n| {server} | Words | Listed | Fewer | Misspelt per 10,000 | Log-probability | Drift |"
    )
    print("|---|---|---|---|---|---|---|")
    for name, replies in arms.items():
        table, listed, misspelt = tally(replies, marker, rows)
        words, hits, wrong, tokens, logprobs = (weights @ table).T
        rate, logprob = hits / words, logprobs / np.where(tokens, tokens, np.nan)
        cells = [
            f"{words[0]:,.0f}",
            f"{hits[0]:.0f}",
            cell(1 - rate / base[0], ".0%") if base else "",
        ]
        cells += cell(1e4 * wrong / words, ".1f"), cell(logprob, ".3f")
        cells.append(cell(logprob - base[1], "+.3f") if base else "")
        print(f"| {name} | {' | '.join(cells)} |")
        base = base or (rate, logprob)
        for title, counts in ("listed", listed), ("misspelt", misspelt):
            commonest = ", ".join(f"{text} {count}" for text, count in counts.most_common(12))
            notes.append(f"- {name}, {title}: {commonest or 'none'}")
    print("", *notes, sep="\n", flush=True)


def on_llamacpp(url: str, relay: str, plan: Plan, collector: Collector) -> dict[str, list[dict]]:
    scored = partial(write, route=frontend.LLAMA, n_probs=1)
    biased = {"direct": {}, "SillyTavern": every_token(plan), "our ids": dict(plan.biases)}
    arms = {}
    for name, ids in biased.items():
        rows = sorted(ids.items())
        print(f"{name}: {len(rows):,} ids")
        reply = partial(lambda rows, seed: scored(url, seed=seed, logit_bias=rows), rows)
        arms[name] = collector.replies(name, reply, rows)
    arms["relay"] = collector.replies("relay", lambda seed: scored(relay, seed=seed), listed(plan))
    return arms


def on_ollama(url: str, relay: str, plan: Plan, collector: Collector) -> dict[str, list[dict]]:
    def arm(name: str, address: str, depends_on: object) -> list[dict]:
        reply = partial(write, address, frontend.GENERATE, model=live.OLLAMA_MODEL)
        return collector.replies(f"Ollama {name}", reply, depends_on)

    return {"direct": arm("direct", url, ()), "relay": arm("relay", relay, listed(plan))}


def listed(plan: Plan) -> list[tuple[str, ...]]:
    return [entry.identity for entry in plan.profile.entries]


def timing(url: str, relay: str, words: int) -> None:
    """The two arms are half the prompts apart, so that neither finds its prompt in the cache."""
    pairs = []
    for address in url, relay:  # the first message loads the tokenizer
        write(address, frontend.LLAMA, len(PROMPTS) - 1)
    while sum(pair[1][0] for pair in pairs) < words:
        pair = []
        for address, offset in (url, 0), (relay, len(PROMPTS) // 2):
            reply = write(address, frontend.LLAMA, len(pairs) + offset)
            pair.append((count_words(reply["text"]), *(reply["times"] or (0, 0))))
        pairs.append(pair)
    table = np.array(pairs)
    sums = np.tensordot(resampling(len(pairs)), table, 1)
    per_word, first = sums[..., 2] / sums[..., 0], sums[..., 1] / len(pairs)
    print(f"\n| {len(pairs)} replies each | Direct | Relay | Ratio |\n|---|---|---|---|")
    for title, seconds in ("Time for each word", per_word), ("Time to first text, mean", first):
        direct, relayed = (f"{1000 * value:.1f} ms" for value in seconds[0])
        print(f"| {title} | {direct} | {relayed} | {cell(seconds[:, 1] / seconds[:, 0], '.2f')} |")
    direct, relayed = (1000 * statistics.median(table[:, arm, 1]) for arm in (0, 1))
    print(f"| The same, median | {direct:.1f} ms | {relayed:.1f} ms | {relayed / direct:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    for flag, variable in (
        ("--server", live.PROGRAM),
        ("--ollama", live.OLLAMA),
        ("--gguf", live.MODEL),
    ):
        parser.add_argument(flag, default=os.environ.get(variable), help=f"or set {variable}")
    parser.add_argument("--phrases", type=Path, default=ROOT.parent / "shared/lists/phrases.txt")
    parser.add_argument("--texts", type=Path, help="a folder to keep the replies in")
    parser.add_argument("--words", type=int, default=20_000, help="for each arm")
    args = parser.parse_args()
    parts = args.parts or PARTS

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        collector = Collector(args.texts or scratch, args.words)
        collector.folder.mkdir(parents=True, exist_ok=True)
        library = Library(Home.at(scratch))
        profile = Profile("Listed", "SmolLM2-135M-Instruct", entries=banned_list(args.phrases))
        plan = Workspace(library).plan(profiles.create(library, profile), LLAMACPP.abilities)
        print(f"{len(profile.entries):,} entries")
        relay_to = partial(frontend.relay_process, scratch, profile.name)
        # From 32 tokens up a batch goes to BLAS, which is slower for so small a model.
        options = "--threads", 1, "--ubatch-size", 31, "--cache-ram", 0
        llama = partial(
            live.running_llama_server, args.server, args.gguf, scratch / "log", *options
        )
        if "llamacpp" in parts:
            batched = llama("--parallel", SLOTS, "--ctx-size", SLOTS * 512)
            with batched as url, relay_to(url) as (relay, _):
                report("llama.cpp", on_llamacpp(url, relay, plan, collector), Marker(plan))
        if "ollama" in parts:
            batched = live.running_ollama(args.ollama, args.gguf, scratch, SLOTS)
            with batched as url, relay_to(url) as (relay, _):
                report("Ollama", on_ollama(url, relay, plan, collector), Marker(plan))
        if "timing" in parts:
            with llama("--ctx-size", 2048) as url, relay_to(url) as (relay, _):
                timing(url, relay, args.words)


if __name__ == "__main__":
    main()
