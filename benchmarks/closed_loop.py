"""Does it work on a real model? Ban a list in each way, and read what the model writes.

    python benchmarks/closed_loop.py [llamacpp] [ollama]

The list is the recommended packs and a file of phrases, all banned. The model is
SmolLM2-135M-Instruct. The arms take turns, on the same prompts with the same seeds:

    direct         no bias
    SillyTavern    every token of " entry" is banned, as SillyTavern alone does
    our ids        the plan for llama.cpp
    relay          through `ltbias relay`

The log-probability is the server's own, of each written token before any bias. Brackets are 95%
intervals from resampling whole prompts. With --texts, replies are kept and only missing ones are
written, so a run can be resumed and scored again.

It writes 16 replies at once. `relay_speed.py` measures time.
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
from dataclasses import replace
from pathlib import Path

import numpy as np

from ltbias_gui.backends import LLAMACPP
from ltbias_gui.files import Home
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import profiles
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
PARTS = ("llamacpp", "ollama")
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


class Arm:
    """One way of asking, and its replies by seed. They are kept in a file as they come."""

    def __init__(self, name: str, url: str, route: str, fields: dict) -> None:
        self.name, self._url, self._route, self.fields = name, url, route, fields
        self.replies: dict[int, dict] = {}

    @property
    def words(self) -> int:
        return sum(reply["words"] for reply in self.replies.values())

    def keep_in(self, path: Path) -> None:
        self._path = path
        path.touch()
        kept = map(json.loads, path.read_text("utf-8").splitlines())
        self.replies = {reply["seed"]: reply for reply in kept}

    def add(self, reply: dict) -> None:
        self.replies[reply["seed"]] = reply
        with self._path.open("a", encoding="utf-8") as file:
            print(json.dumps(reply), file=file)

    def write(self, seed: int, tokens: int = TOKENS) -> dict:
        prompt = PROMPTS[seed % len(PROMPTS)]
        body = frontend.request_for(
            self._route, TEMPLATE.format(prompt), tokens=tokens, seed=seed, **SAMPLING
        )
        answer = frontend.ask(self._url, self._route, body | self.fields)
        assert answer.reasons and not answer.error, answer.error
        steps = (step for f in answer.frames for step in f.get("completion_probabilities", ()))
        return {
            "seed": seed,
            "prompt": prompt,
            "text": answer.text,
            "words": count_words(answer.text),
            "logprobs": [step["logprob"] for step in steps],
        }


def collect(arms: list[Arm], words: int, at_a_time: int) -> None:
    """Each arm is one prompt behind the last, so that none finds its prompt in the cache."""
    for arm in arms:  # the first message loads the model and the tokenizer
        arm.write(len(PROMPTS) - 1, tokens=4)
    turns = (
        (arm, seed - behind)
        for seed in itertools.count()
        for behind, arm in enumerate(arms)
        if seed >= behind and seed - behind not in arm.replies and arm.words < words
    )
    running: dict = {}
    with ThreadPoolExecutor(at_a_time) as pool:
        while (least := min(arm.words for arm in arms)) < words or running:
            print(f"\r{least:,} words", end="", file=sys.stderr, flush=True)
            if least < words:
                for arm, seed in itertools.islice(turns, at_a_time - len(running)):
                    running[pool.submit(arm.write, seed)] = arm
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                running.pop(future).add(future.result())
    print(file=sys.stderr)


def tally(arm: Arm, marker: Marker, rows: int) -> tuple[np.ndarray, Counter, Counter]:
    """`COLUMNS` for each seed; and the listed and the misspelt words themselves."""
    table = np.zeros((rows, len(COLUMNS)))
    listed, misspelt = Counter(), Counter()
    for reply in arm.replies.values():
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


def report_texts(server: str, arms: list[Arm], marker: Marker) -> None:
    """The first arm is the one to compare with."""
    rows = 1 + max(max(arm.replies) for arm in arms)
    weights, base, notes = resampling(rows), None, []
    print(
        f"\n| {server} | Words | Listed | Fewer | Misspelt per 10,000 | Log-probability | Drift |"
    )
    print("|---|---|---|---|---|---|---|")
    for arm in arms:
        table, listed, misspelt = tally(arm, marker, rows)
        words, hits, wrong, tokens, logprobs = (weights @ table).T
        rate, logprob = hits / words, logprobs / np.where(tokens, tokens, np.nan)
        cells = [
            f"{words[0]:,.0f}",
            f"{hits[0]:.0f}",
            cell(1 - rate / base[0], ".0%") if base else "",
        ]
        cells += cell(1e4 * wrong / words, ".1f"), cell(logprob, ".3f")
        cells.append(cell(logprob - base[1], "+.3f") if base else "")
        print(f"| {arm.name} | {' | '.join(cells)} |")
        base = base or (rate, logprob)
        for title, counts in ("listed", listed), ("misspelt", misspelt):
            commonest = ", ".join(f"{text} {count}" for text, count in counts.most_common(12))
            notes.append(f"- {arm.name}, {title}: {commonest or 'none'}")
    print("", *notes, sep="\n", flush=True)


def running_server(part: str, args: argparse.Namespace, scratch: Path):
    if part == "ollama":
        return live.running_ollama(args.ollama, args.gguf, scratch, SLOTS)
    # From 32 tokens up a batch goes to BLAS, which is slower for so small a model.
    options = "--threads", 1, "--ubatch-size", 31, "--cache-ram", 0
    options += "--parallel", SLOTS, "--ctx-size", SLOTS * 512
    return live.running_llama_server(args.server, args.gguf, scratch / "log", *options)


def arms_of(part: str, url: str, relay: str, plan: Plan) -> list[Arm]:
    route, fields, biased = frontend.LLAMA, {}, {}
    if part == "ollama":
        route, fields = frontend.GENERATE, {"model": live.OLLAMA_MODEL}
    else:
        fields, biased = {"n_probs": 1}, {"SillyTavern": every_token(plan), "our ids": plan.biases}
    return [
        Arm("direct", url, route, fields),
        *(
            Arm(
                f"{name} ({len(ids):,} ids)",
                url,
                route,
                fields | {"logit_bias": sorted(ids.items())},
            )
            for name, ids in biased.items()
        ),
        Arm("relay", relay, route, fields),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    programs = {"--server": live.PROGRAM, "--ollama": live.OLLAMA, "--gguf": live.MODEL}
    for flag, variable in programs.items():
        parser.add_argument(flag, default=os.environ.get(variable), help=f"or set {variable}")
    parser.add_argument("--phrases", type=Path, default=ROOT.parent / "shared/lists/phrases.txt")
    parser.add_argument("--texts", type=Path, help="a folder to keep the replies in")
    parser.add_argument("--words", type=int, default=20_000, help="for each arm")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder = args.texts or scratch
        folder.mkdir(parents=True, exist_ok=True)
        library = Library(Home.at(scratch))
        profile = Profile("Listed", "SmolLM2-135M-Instruct", entries=banned_list(args.phrases))
        plan = Workspace(library).plan(profiles.create(library, profile), LLAMACPP.abilities)
        listed = [entry.identity for entry in profile.entries]
        print(f"{len(listed):,} entries")
        for part in args.parts or PARTS:
            with (
                running_server(part, args, scratch) as url,
                frontend.relay_process(scratch, profile.name, url) as (relay, _),
            ):
                arms = arms_of(part, url, relay, plan)
                for arm in arms:
                    given = PROMPTS, SAMPLING, arm.fields, listed if arm.name == "relay" else ()
                    digest = hashlib.sha256(repr(given).encode()).hexdigest()[:8]
                    arm.keep_in(folder / f"{part}-{arm.name.split()[0]}-{digest}.jsonl")
                collect(arms, args.words, SLOTS)
            report_texts(part, arms, Marker(plan))


if __name__ == "__main__":
    main()
