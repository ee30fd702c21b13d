"""Show the over-use behind each line of the starter packs.

    python resources/measure_packs.py ../shared/prose/llm-train ../shared/prose/human

The first folder holds one file for each model. With --mine N it lists the N best candidates
instead, which is where most lines were picked from.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from ltbias_gui.formats.chats.reading import read_chats
from ltbias_gui.mining import count_hits, mine
from ltbias_gui.mining.packs import pack_lines, packs
from ltbias_gui.text.english import inflections


def measure(models_folder, human_folder):
    """Rows of pack, line, hits, models that wrote it, hits in human prose, and ratio of rates."""
    lines = [
        (pack.id, line, entries)
        for pack in packs()
        if not pack.needs_persona
        for line, entries in pack_lines(pack.id).items()
    ]
    # With one key for all phrases of a line, their hits are counted together.
    entries = [replace(entry, key=line) for _, line, entries in lines for entry in entries]

    def usage(path):
        return count_hits(read_chats([path]).messages, entries, inflections)

    models = [usage(path) for path in sorted(models_folder.glob("*.txt"))]
    human = usage(human_folder)
    scale = human.words / sum(model.words for model in models)
    for pack, line, _ in lines:
        hits = [model.hits[line] for model in models]
        ratio = scale * sum(hits) / max(human.hits[line], 0.5)
        yield pack, line, sum(hits), sum(map(bool, hits)), human.hits[line], ratio


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", type=Path)
    parser.add_argument("human", type=Path)
    parser.add_argument("--mine", type=int, metavar="N")
    arguments = parser.parse_args()
    if arguments.mine:
        for found in mine(read_chats([arguments.models]).messages, top=arguments.mine):
            print(f"{found.kind:7} {found.count:5} {found.ratio:6.0f}×  {found.text}")
        return
    print("pack               hits models  human   ratio  line")
    for pack, line, hits, models, human, ratio in measure(arguments.models, arguments.human):
        print(f"{pack:17} {hits:5} {models:6} {human:6} {ratio:6.1f}×  {line}")


if __name__ == "__main__":
    main()
