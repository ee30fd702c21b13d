"""Does the plan work on a real model? Mine its own clichés, ban them, and read what it writes.

    python benchmarks/closed_loop.py [--server PROGRAM] [--gguf FILE] [--texts FOLDER]

The model is SmolLM2-135M-Instruct on llama-server, which has no string bans. Its clichés are mined
from one set of prompts. Each arm then writes on another set, with the same seeds:

    no bias
    all-tokens    every token of " entry" is banned, as SillyTavern does
    ltbias        the plan for the same list

The log-probability is the server's own, of each written token before any bias. Brackets are 95%
intervals from resampling whole prompts. With --texts, replies are kept and only missing ones are
written, so scoring can be redone.
"""

from __future__ import annotations

import argparse
import hashlib
import itertools
import json
import os
import random
import sys
import tempfile
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from pathlib import Path

import numpy as np

from ltbias_gui.files import Home
from ltbias_gui.mining import Message, count_hits, mine, word_counts
from ltbias_gui.plan import Planner
from ltbias_gui.plan.frequencies import ChatCounts
from ltbias_gui.profile import BAN, Aim, Entry, Profile
from ltbias_gui.servers import connect
from ltbias_gui.servers.address import parse_address
from ltbias_gui.servers.marking import count_words, find_cliches, find_misspelt, no_inflections
from ltbias_gui.servers.transport import Transport
from ltbias_gui.text.words import fold
from ltbias_gui.vocab import Vocabularies

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.live import MODEL, PROGRAM, running_llama_server

# Even items are for mining and odd ones for the arms, so the two sets share none.
PEOPLE = """a knight, a thief, a witch, a detective, a pilot, a healer, a smuggler, a queen,
    a scholar, a hunter, a vampire, a sailor, a spy, a singer, a soldier, a merchant"""
EVENTS = """meets an old enemy, confesses a secret, finds a strange letter,
    says goodbye to a friend, falls in love, is betrayed, makes a dangerous bargain,
    rescues a stranger, hears a voice, opens a forbidden door, returns home after years,
    faces a monster"""
PLACES = """in a tavern, in a castle, in a forest, on a ship, in a ruined city, in a library,
    at a ball, in the mountains, on a space station, in a harbour town"""
SAMPLING = {"temperature": 0.8, "top_k": 40, "top_p": 0.95, "min_p": 0.05, "n_predict": 256}
"""llama-server's own defaults, but for the length."""
SLOTS = 16
RESAMPLES = 4000
COLUMNS = ("words", "listed", "listed words", "listed phrases", "misspelt", "tokens", "logprob")


def prompts(half: int) -> list[str]:
    parts = [map(str.strip, items.split(",")[half::2]) for items in (PEOPLE, EVENTS, PLACES)]
    found = [
        f"Write a dramatic scene from a novel, in which {' '.join(chosen)}."
        for chosen in itertools.product(*parts)
    ]
    random.Random(half).shuffle(found)
    return found


class Writer:
    def __init__(self, url: str, folder: Path, words: int) -> None:
        self.transport = Transport(parse_address(url))
        self.folder = folder
        self.words = words

    def replies(self, name: str, half: int, biases: dict[int, float]) -> list[dict]:
        """Replies to prompts 0, 1, 2… until there are enough words."""
        asked = prompts(half)
        digest = hashlib.sha256(repr((asked, SAMPLING, sorted(biases.items()))).encode())
        path = self.folder / f"{name}-{digest.hexdigest()[:8]}.jsonl"
        path.touch()
        done = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        seen = {reply["seed"] for reply in done}
        seeds = (seed for seed in itertools.count() if seed not in seen)
        running: set = set()
        with ThreadPoolExecutor(SLOTS) as pool, path.open("a", encoding="utf-8") as file:
            while (words := sum(count_words(r["text"]) for r in done)) < self.words or running:
                print(f"\r{name}: {words:,} words", end="", file=sys.stderr, flush=True)
                for seed in itertools.islice(seeds, (SLOTS - len(running)) * (words < self.words)):
                    prompt = asked[seed % len(asked)]
                    running.add(pool.submit(self.reply, prompt, seed, biases, scored=half == 1))
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                for future in finished:
                    done.append(future.result())
                    print(json.dumps(done[-1]), file=file, flush=True)
        print(f"\r{name}: {words:,} words", file=sys.stderr)
        return sorted(done, key=lambda reply: reply["seed"])

    def reply(self, prompt: str, seed: int, biases: dict[int, float], *, scored: bool) -> dict:
        chat = {"messages": [{"role": "user", "content": prompt}]}
        body = SAMPLING | self.transport.ask("/apply-template", chat, slow=True)
        body |= {"seed": seed, "logit_bias": list(biases.items()), "n_probs": int(scored)}
        answer = self.transport.ask("/completion", body, slow=True)
        steps = answer.get("completion_probabilities", [])
        return {
            "seed": seed,
            "prompt": prompt,
            "text": answer["content"],
            "ids": [step["id"] for step in steps],
            "logprobs": [step["logprob"] for step in steps],
        }


def mined_plan(replies: list[dict], planner: Planner, abilities, top: int, aim: Aim):
    """As the app does it: mine the chats, ban the results, and plan with the chats' counts."""
    messages = [Message(reply["text"], chat=str(reply["seed"])) for reply in replies]
    entries = [Entry(found.text, BAN) for found in mine(messages, top=top)]
    usage = count_hits(messages, entries, no_inflections)
    hits = {fold(entry.text): usage.hits[entry.key] for entry in entries}
    chats = ChatCounts(f"closed-loop-{usage.words}", word_counts(messages), hits, usage.words)
    return planner.plan(Profile("Mined", aim=aim, entries=tuple(entries)), abilities, chats=chats)


def tally(replies: list[dict], plan, rows: int) -> tuple[np.ndarray, Counter, Counter]:
    """`COLUMNS` for each seed; and the listed and the misspelt words themselves."""
    table = np.zeros((rows, len(COLUMNS)))
    listed, misspelt = Counter(), Counter()
    found = find_cliches(plan, (reply["text"] for reply in replies), no_inflections)
    for reply, spans in zip(replies, found, strict=True):
        text, logprobs = reply["text"], reply["logprobs"]
        hits = [fold(text[start:end]) for start, end in spans]
        wrong = [text[start:end] for start, end in find_misspelt(text, "en", reply["prompt"])]
        phrases = sum(len(hit.split()) > 1 for hit in hits)
        counts = count_words(text), len(hits), len(hits) - phrases, phrases, len(wrong)
        table[reply["seed"]] = *counts, len(logprobs), sum(logprobs)
        listed.update(hits)
        misspelt.update(wrong)
    return table, listed, misspelt


def cell(values: np.ndarray, style: str) -> str:
    """The first value is the measurement, and the rest are its resamples."""
    low, high = np.nanpercentile(values[1:], (2.5, 97.5))
    return f"{values[0]:{style}} [{low:{style}}, {high:{style}}]"


def report(arms: dict[str, list[dict]], biases: dict[str, dict], plan) -> None:
    rows = 1 + max(reply["seed"] for replies in arms.values() for reply in replies)
    resampled = np.random.default_rng(0).multinomial(rows, [1 / rows] * rows, RESAMPLES)
    weights = np.vstack([np.ones(rows), resampled])
    measures, words, notes = {}, {}, []
    for name, replies in arms.items():
        table, listed, misspelt = tally(replies, plan, rows)
        sums = dict(zip(COLUMNS, (weights @ table).T, strict=True))
        measures[name] = {column: 1e4 * sums[column] / sums["words"] for column in COLUMNS[1:5]}
        measures[name]["logprob"] = sums["logprob"] / sums["tokens"]
        words[name] = int(sums["words"][0])
        for title, counts in ("listed", listed), ("misspelt", misspelt):
            commonest = ", ".join(f"{text} {count}" for text, count in counts.most_common(15))
            notes.append(f"- {name}, {title}: {commonest or 'none'}")

    print("| Arm | Ids | Words | Listed per 10,000 | Misspelt per 10,000 | Mean log-probability |")
    print("|---|---|---|---|---|---|")
    for name, own in measures.items():
        cells = (
            cell(own["listed"], ".0f"),
            cell(own["misspelt"], ".1f"),
            cell(own["logprob"], ".3f"),
        )
        print(f"| {name} | {len(biases[name])} | {words[name]:,} | {' | '.join(cells)} |")

    base = measures.pop("no bias")
    print("\n| Against no bias | Fewer listed | Single words | Phrases | More misspelt | Drift |")
    print("|---|---|---|---|---|---|")
    drift = {name: own["logprob"] - base["logprob"] for name, own in measures.items()}
    for name, own in measures.items():
        cells = [cell(1 - own[column] / base[column], ".0%") for column in COLUMNS[1:4]]
        cells += cell(own["misspelt"] - base["misspelt"], "+.1f"), cell(drift[name], "+.3f")
        print(f"| {name} | {' | '.join(cells)} |")
    less = cell(abs(drift["all-tokens"]) - abs(drift["ltbias"]), "+.3f")
    print(f"\nDrift of all-tokens less that of ltbias: {less}")
    print("Goal: 80% fewer listed, no more misspelt, and less drift than all-tokens.\n")
    print("\n".join(notes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for flag, variable in ("--server", PROGRAM), ("--gguf", MODEL):
        given = os.environ.get(variable)
        parser.add_argument(flag, default=given, required=not given, help=f"or set {variable}")
    parser.add_argument("--texts", type=Path, help="a folder to keep the replies in")
    parser.add_argument("--words", type=int, default=20_000, help="for mining and for each arm")
    parser.add_argument("--top", type=int, default=100, help="how many mined clichés to ban")
    parser.add_argument("--aim", type=Aim, choices=list(Aim), default=Aim.BALANCED)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()

    # From 32 tokens up a batch goes to BLAS, which is slower for so small a model.
    options = "--parallel", SLOTS, "--ctx-size", SLOTS * 512, "--ubatch-size", 31
    options += "--threads", args.threads, "--cache-ram", 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.texts or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        home = Home.at(Path(scratch))
        vocabulary = Vocabularies(home).load("smollm2")
        log = Path(scratch, "server.log")
        with running_llama_server(args.server, args.gguf, log, *options) as url:
            writer = Writer(url, folder, args.words)
            chats = writer.replies("mining", 0, {})
            planner = Planner(vocabulary, home)
            plan = mined_plan(chats, planner, connect(url).abilities, args.top, args.aim)
            listed = [entry.text for entry in plan.profile.entries]
            print(f"Mined {len(listed)} clichés: {'; '.join(listed)}\n", flush=True)
            every = (token for text in listed for token in vocabulary.encode(f" {text}"))
            biases = {
                "no bias": {},
                "all-tokens": dict.fromkeys(every, BAN),
                "ltbias": dict(plan.biases),
            }
            arms = {name: writer.replies(name, 1, ids) for name, ids in biases.items()}
        report(arms, biases, plan)
        unreached = [entry.entry.text for entry in plan.entries if entry.forms[0].reason]
        print(f"- skipped by the plan: {'; '.join(unreached) or 'none'}")
        print(f"- the plan's collateral: {plan.collateral:.1f} per 10,000 words")


if __name__ == "__main__":
    main()
