"""What the relay costs a player, on the real llama-server with SmolLM2-135M-Instruct.

    python benchmarks/relay_speed.py [--long] [--router] [--seconds 120]

The arms take turns, one streamed reply at a time, with the same prompts and seeds:

    direct           no relay
    starter packs    the recommended packs, as they come
    common phrases   16 of the commonest phrases in English, banned, to force many rewinds

With --long, each prompt begins with the same 1,500 words, which the server has in its cache, as in
a chat. With --router, the server runs in its router mode. "Read again" is how many more prompt
tokens the server has read than for the direct arm, by its own count, for each rewind. Brackets are
95% intervals from resampling whole prompts. It needs a quiet machine.
"""

from __future__ import annotations

import argparse
import itertools
import os
import re
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from ltbias_gui.files import Home
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import profiles
from ltbias_gui.mining.packs import pack_entries, packs
from ltbias_gui.profile import BAN, Entry, Profile
from ltbias_gui.text.words import count_words

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))
from benchmarks.closed_loop import PROMPTS, SAMPLING, cell, resampling  # noqa: E402
from tests import live  # noqa: E402
from tests.relay import frontend  # noqa: E402

COMMON = """of the, in the, on the, to the, and the, it was, he was, she was, as he, as she,
    with a, of a, at the, from the, he had, she had"""
TOKENS = 100
MODEL = "smollm2"
COLUMNS = ("words", "seconds", "first", "token", "read", "rewinds")


def lists() -> dict[str, tuple[Entry, ...]]:
    starter = (entry for pack in packs() if pack.recommended for entry in pack_entries(pack.id))
    common = (Entry(phrase.strip(), BAN) for phrase in COMMON.split(","))
    return {"starter packs": tuple(starter), "common phrases": tuple(common)}


def tokens_read(url: str) -> int:
    with frontend.opened(url, f"/metrics?model={MODEL}") as response:
        return int(re.search(rb"^llamacpp:prompt_tokens_total (\d+)", response.read(), re.M)[1])


def body_for(story: str, question: str, seed: int, tokens: int = TOKENS) -> dict:
    body = frontend.request_for(frontend.CHAT, question, tokens=tokens, seed=seed, **SAMPLING)
    system = [{"role": "system", "content": story}] if story else []
    return body | {"model": MODEL, "messages": system + body["messages"]}


def measure(server: str, url: str, log: Path | None, story: str, seed: int) -> list[float]:
    """`COLUMNS` for one reply. Another question first leaves only the story in the cache."""
    frontend.ask(server, frontend.CHAT, body_for(story, "Hello.", 0, tokens=1))
    read, earlier = tokens_read(server), rewinds_in(log)
    answer = frontend.ask(url, frontend.CHAT, body_for(story, PROMPTS[seed], seed))
    assert answer.reasons and not answer.error, answer.error
    time.sleep(0.05)  # the relay reports a reply after it has sent it
    token = (answer.times[-1] - answer.times[0]) / max(1, len(answer.times) - 1)
    counts = tokens_read(server) - read, rewinds_in(log) - earlier
    return [count_words(answer.text), answer.seconds, answer.times[0], token, *counts]


def rewinds_in(log: Path | None) -> int:
    return sum(map(int, re.findall(r'"rewinds":(\d+)', log.read_text("utf-8")))) if log else 0


def report(names: list[str], table: np.ndarray) -> None:
    rows = len(table)
    words, seconds, first, token, read, rewinds = np.tensordot(resampling(rows), table, 1).T
    print(f"{rows} replies an arm; a token takes {1000 * token[0, 0] / rows:.0f} ms\n")
    print(
        "| Arm | Time for a word | Ratio | First text | Later, in tokens | Rewinds | Read again |"
    )
    print("|---|---|---|---|---|---|---|")
    for arm, name in enumerate(names):
        each = seconds[arm] / words[arm]
        cells = [
            name,
            f"{1000 * each[0]:.1f} ms",
            "",
            f"{1000 * first[arm, 0] / rows:.0f} ms",
            "",
            "",
            "",
        ]
        if arm:
            cells[2] = cell(each / (seconds[0] / words[0]), ".2f")
            cells[4] = cell((first[arm] - first[0]) / token[0], ".1f")
            cells[5] = f"{rewinds[arm, 0]:.0f}"
            if rewinds[arm, 0]:
                cells[6] = f"{(read[arm, 0] - read[0, 0]) / rewinds[arm, 0]:.1f}"
        print(f"| {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--long", action="store_true")
    parser.add_argument("--router", action="store_true")
    parser.add_argument("--seconds", type=int, default=120, help="how long to measure")
    parser.add_argument(
        "--prose", type=Path, default=ROOT.parent / "shared/prose/llm-score/mistral-nemo.txt"
    )
    args = parser.parse_args()
    story = " ".join(args.prose.read_text("utf-8").split()[:1500]) if args.long else ""
    program, model = os.environ[live.PROGRAM], os.environ[live.MODEL]
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        # From 32 tokens up a batch goes to BLAS, which is slower for so small a model.
        options = ["--threads", 1, "--ubatch-size", 31, "--ctx-size", 4096, "--metrics"]
        if args.router:
            (folder := scratch / "models").mkdir()
            (folder / f"{MODEL}.gguf").symlink_to(model)
            model, options = None, [*options, "--models-dir", folder]
        server = stack.enter_context(
            live.running_llama_server(program, model, scratch / "log", *options)
        )
        library, arms = Library(Home.at(scratch)), {"direct": (server, None)}
        for name, entries in lists().items():
            profiles.create(library, Profile(name, entries=entries))
            log = scratch / f"{name}.jsonl"
            arms[name] = (
                stack.enter_context(frontend.relay_process(scratch, name, server, events=log))[0],
                log,
            )
        for url, _ in reversed(arms.values()):  # the first message is probed and planned for
            frontend.ask(url, frontend.CHAT, body_for("", "Hello.", 0, tokens=1))
        frontend.ask(server, frontend.CHAT, body_for(story, "Hello.", 0, tokens=1))
        deadline = time.monotonic() + args.seconds
        seeds = itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count())
        table = [[measure(server, *arm, story, seed) for arm in arms.values()] for seed in seeds]
    report(list(arms), np.array(table))


if __name__ == "__main__":
    main()
