"""Show the over-use behind each line of the starter packs.

    python resources/measure_packs.py ../shared/prose/llm-train ../shared/prose/human

The first folder holds one file for each model. The last lines give the packs' rate in both.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

from ltbias_gui.formats.chats.reading import read_chats
from ltbias_gui.mining.hits import count_hits
from ltbias_gui.mining.packs import pack_entries, packs
from ltbias_gui.mining.trend import rate
from ltbias_gui.profile import BAN, Entry


class Measure(NamedTuple):
    entry: Entry
    hits: int
    models: int
    """How many of them wrote it."""
    human_rate: float
    """Per 10,000 words."""
    ratio: float


ENTRIES = [entry for pack in packs() if pack.recommended for entry in pack_entries(pack.id)]


def usage(path, entries=ENTRIES):
    return count_hits(read_chats([path]).messages, entries)


def measure(models_folder, human_folder):
    models = [usage(path) for path in sorted(models_folder.glob("*.txt"))]
    human = usage(human_folder)
    scale = human.words / sum(model.words for model in models)
    for entry in ENTRIES:
        hits, by_humans = [model.hits[entry.key] for model in models], human.hits[entry.key]
        ratio = scale * sum(hits) / max(by_humans, 0.5)
        yield Measure(entry, sum(hits), sum(map(bool, hits)), 1e4 * by_humans / human.words, ratio)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", type=Path)
    parser.add_argument("human", type=Path)
    arguments = parser.parse_args()
    print(" hits models  human per 10,000   ratio  line")
    for entry, hits, models, human, ratio in measure(arguments.models, arguments.human):
        print(f"{hits:5} {models:6} {human:17.2f} {ratio:6.1f}×  {entry.text}")
    for name, entries in ("All lines", ENTRIES), ("Bans", [e for e in ENTRIES if e.bias == BAN]):
        models, human = (usage(path, entries) for path in (arguments.models, arguments.human))
        print(f"{name}, per 10,000 words: {rate(models.replies):.1f} by models, ", end="")
        print(f"{rate(human.replies):.2f} by people")


if __name__ == "__main__":
    main()
