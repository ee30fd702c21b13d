"""Repair's whole loop with a real model: how many flagged sentences it mends, and at what cost.

    python benchmarks/repair.py MODEL.gguf results.jsonl [--sentences 100] [--prose FOLDER]

The replies are stretches of about 250 words from stories by four models, and the list is the
starter packs. The extension's own scripts find, ask and guard, in Node. Ollama, from
LTBIAS_TEST_OLLAMA, runs the model. The results file has every answer, to be read. A run that was
interrupted goes on from the end of that file.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ltbias_gui.mining import packs
from ltbias_gui.text.matcher import Matcher

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))
from tests.live import OLLAMA, OLLAMA_MODEL, running_ollama  # noqa: E402

WORDS = 250


def replies(folder: Path) -> Iterator[str]:
    for path in sorted(folder.glob("*.txt")):
        for story in path.read_text("utf-8").split("\n\n---\n\n"):
            reply = ""
            for paragraph in story.split("\n\n"):
                reply = f"{reply}\n\n{paragraph}".lstrip()
                if len(reply.split()) >= WORDS:
                    yield reply
                    reply = ""


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def report(results: list[dict]) -> None:
    asked = [result for result in results if result["requests"]]
    changes = [change for result in results for change in result["changes"]]
    refusals = Counter(each["refusal"] for result in results for each in result["refused"])
    flagged, deleted = len(changes) + refusals.total(), sum(not c["fresh"] for c in changes)
    print(f"{len(results)} replies, {len(asked)} with a flagged sentence, {flagged} sentences")
    rows = [("Rewritten", len(changes) - deleted), ("Deleted", deleted)]
    rows += ("Refused", refusals.total()), *((f"  {why}", n) for why, n in refusals.most_common())
    for title, count in rows:
        print(f"{title:45} {count:4} {count / flagged:5.0%}")
    for name in ("requests", "sent", "received"):
        counts = [result[name] for result in asked]
        print(
            f"For each such reply, {name}: {sum(counts) / len(counts):.1f}, at most {max(counts)}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--sentences", type=int, default=100)
    parser.add_argument("--prose", type=Path, default=ROOT.parent / "shared/prose/llm-score")
    args = parser.parse_args()
    chosen = (pack.id for pack in packs.packs() if pack.recommended and not pack.needs_persona)
    entries = [entry for pack in chosen for entry in packs.pack_entries(pack) if entry.bias < 0]
    texts = list(replies(args.prose))
    random.Random(0).shuffle(texts)
    job = {"table": Matcher(entries).table(), "replies": texts, "wanted": args.sentences}
    threads = os.cpu_count()
    with (
        tempfile.TemporaryDirectory() as folder,
        running_ollama(os.environ[OLLAMA], args.model, Path(folder), threads=threads) as url,
        args.results.open("ab") as results,
    ):
        job |= {"url": url, "model": OLLAMA_MODEL, "done": read(args.results)}
        given = json.dumps(job).encode()
        script = Path(__file__).with_suffix(".mjs")
        subprocess.run(["node", script], input=given, stdout=results, check=True)
    print(f"{len(entries)} entries")
    report(read(args.results))


if __name__ == "__main__":
    main()
