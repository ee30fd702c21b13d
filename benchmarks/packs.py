"""How often the default packs match in some bodies of prose, beside those of version 1.1.

    python -m benchmarks.packs CHATS ../shared/prose/llm-score ../shared/prose/human [--lines]

Each argument is anything that `ltbias mine` reads. Figures are per 10,000 words.
"""

import argparse
from pathlib import Path

from ltbias_gui.formats.chats.reading import read_chats
from ltbias_gui.mining.hits import count_hits
from ltbias_gui.mining.packs import earlier_versions, pack_entries, packs
from ltbias_gui.mining.trend import rate
from ltbias_gui.profile import BAN


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("prose", type=Path, nargs="+")
    parser.add_argument("--lines", action="store_true", help="also show each line's rates")
    arguments = parser.parse_args()
    bodies = [read_chats([path]).messages for path in arguments.prose]
    default = [pack.id for pack in packs() if pack.recommended]
    entries = [entry for id in default for entry in pack_entries(id)]
    lists = {
        "Version 1.1": [entry for id in default for entry in earlier_versions(id)[-1]],
        "The bans": [entry for entry in entries if entry.bias == BAN],
        "All lines": entries,
    }
    print(*(f"{path.stem[-10:]:>10}" for path in arguments.prose))
    for name, listed in lists.items():
        uses = [count_hits(messages, listed, (), "en") for messages in bodies]
        print(*(f"{rate(each.replies):10.2f}" for each in uses), f" {name}")
        print(*(f"{sum(not n for n in each.hits.values()):10}" for each in uses), end="")
        print(f"    of its {len(listed)} never occur")
    for entry in entries if arguments.lines else ():
        rates = (1e4 * each.hits[entry.key] / each.words for each in uses)
        print(*(f"{each:10.2f}" for each in rates), f" {entry.text}")


if __name__ == "__main__":
    main()
