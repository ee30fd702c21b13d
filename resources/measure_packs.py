"""Show the over-use behind each line of the default packs, and their rates as a whole.

    python -m resources.measure_packs ../shared/prose/llm-train ../shared/prose/human

The first folder holds one file for each model.
"""

import argparse
from pathlib import Path

from ltbias_gui.formats.chats.reading import read_chats
from ltbias_gui.mining.hits import count_hits
from ltbias_gui.mining.packs import pack_entries, packs
from ltbias_gui.mining.trend import rate
from ltbias_gui.profile import BAN


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", type=Path)
    parser.add_argument("human", type=Path)
    arguments = parser.parse_args()
    by_model = [read_chats([path]).messages for path in sorted(arguments.models.glob("*.txt"))]
    stories = [story for messages in by_model for story in messages]
    novels = read_chats([arguments.human]).messages
    entries = [entry for pack in packs() if pack.recommended for entry in pack_entries(pack.id)]

    models = [count_hits(messages, entries) for messages in by_model]
    human = count_hits(novels, entries)
    scale = human.words / sum(model.words for model in models)
    print(" hits models  human per 10,000   ratio  line")
    for entry in entries:
        hits, by_people = [model.hits[entry.key] for model in models], human.hits[entry.key]
        ratio = scale * sum(hits) / max(by_people, 0.5)
        figures = f"{sum(hits):5} {sum(map(bool, hits)):6} {1e4 * by_people / human.words:17.2f}"
        print(f"{figures} {ratio:6.1f}×  {entry.text}")

    print("Per 10,000 words  models  people")
    for name, chosen in ("All lines", entries), ("Bans", [e for e in entries if e.bias == BAN]):
        rates = (rate(count_hits(prose, chosen).replies) for prose in (stories, novels))
        print(f"{name:16}", *(f"{each:7.2f}" for each in rates))


if __name__ == "__main__":
    main()
