"""What the relay itself costs: its work for each chunk, and its memory over many replies.

    python benchmarks/relay.py

`ltbias relay` stands before a stand-in that writes at once, with 10,000 entries banned. The work
is its process's CPU time, HTTP and all. It is read from /proc, so this needs Linux.
`closed_loop.py` measures the relay on a real model.
"""

from __future__ import annotations

import random
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from wordfreq import top_n_list

from ltbias_gui.files import Home
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import profiles
from ltbias_gui.profile import BAN, Entry, Mode, Profile

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.relay import frontend
from tests.relay.standin import CUE, StandIn, serving

ENTRIES = 10_000
REPLIES = 1000
AT_A_TIME = 8
CLICHE, PLAIN = (f"It sent a {what}, and she left." for what in ("shiver down her spine", "chill"))
WORDS = [word for word in top_n_list("en", 30_000) if word.isascii() and word.isalpha()]
COMMON, RARE = WORDS[:1000], WORDS[10_000:]


def entries(rng: random.Random) -> tuple[Entry, ...]:
    """Phrases that begin as the reply's do, so that there is always text to hold back."""
    made = [Entry("shiver down her spine", BAN)]
    made += (Entry(word, BAN) for word in rng.sample(RARE, ENTRIES // 4) if word not in CLICHE)
    made += (Entry(f"{word} * {rng.choice(RARE)}", BAN, Mode.PATTERN) for word in COMMON[100:200])
    while len(made) < ENTRIES:
        made.append(Entry(" ".join([*rng.sample(COMMON, 2), rng.choice(RARE)]), BAN))
    return tuple(made)


class Reciting(StandIn):
    """With `words`, it writes those, without the stand-in's search at each token."""

    words: tuple[str, ...] = ()

    def write(self, path, body, begun):
        self.requests.clear()
        if not self.words:
            return super().write(path, body, begun)
        return [(f" {word}", None) for word in self.words], "stop", len(self.words)


def cpu_seconds(pid: int) -> float:
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0]) / 1000


def main() -> None:
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        library = Library(Home.at(Path(scratch)))
        profiles.create(library, Profile("Large", entries=entries(rng)))
        server = Reciting(library.vocabularies.load("llama3"), texts=[CLICHE, PLAIN])
        with serving(server) as url, frontend.relay_process(scratch, "Large", url) as (relay, pid):

            def ask(_: object = None) -> frontend.Answer:
                return frontend.ask(
                    relay, frontend.LLAMA, frontend.request_for(frontend.LLAMA, CUE)
                )

            def work(words: int) -> float:
                server.words = tuple(rng.choices(COMMON, k=words))
                before = cpu_seconds(pid)
                assert ask().text.split() == list(server.words)
                return cpu_seconds(pid) - before

            assert ask().text == PLAIN
            start = min(work(1) for _ in range(5))
            print(f"Work for each message: {1000 * start:.0f} ms\n")
            print("| Chunks in the reply | Work for each |\n|---|---|")
            for words in 200, 2000, 20_000:
                each = (min(work(words) for _ in range(3)) - start) / words
                print(f"| {words:,} | {1000 * each:.2f} ms |")
            server.words = ()
            print(f"\n| Replies, {AT_A_TIME} at a time, each rewound | Memory |\n|---|---|")
            with ThreadPoolExecutor(AT_A_TIME) as pool:
                for done in range(200, REPLIES + 1, 200):
                    assert {answer.text for answer in pool.map(ask, range(200))} == {PLAIN}
                    print(f"| {done:,} | {megabytes(pid):.1f} MB |", flush=True)


if __name__ == "__main__":
    main()
