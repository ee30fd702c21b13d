"""Coverage and collateral in six other languages, on text that the tables did not come from.

    python -m benchmarks.languages [--family ID]... [--worst]

Each language's fiction is cut in two. The tables are made from one half and the plan is scored on
the other, both ways round, by `../shared/tools/score_any.py`. No language is named to the planner.
"""

from __future__ import annotations

import argparse
import tempfile
from contextlib import redirect_stdout
from io import StringIO
from itertools import chain
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from benchmarks.aim import FROM_FILES, SHARED, score_tool
from ltbias_gui.backends import Abilities
from ltbias_gui.files import Home
from ltbias_gui.plan.planner import Planner
from ltbias_gui.profile import BAN, Entry, Profile
from ltbias_gui.text import languages
from ltbias_gui.vocab import Vocabularies
from resources.make_english import write
from resources.make_languages import rates

CODES = ("de", "fr", "es", "ru", "zh", "ja")


def held_out(vocabulary, tokenizer, code, known, unseen):
    """The score on `unseen` with tables made from `known`, and the rate that the app shows."""
    texts = (SHARED / "lists" / "languages" / f"{code}.txt").read_text("utf-8").strip().split("\n")
    profile = Profile("list", language=languages.AUTO, entries=tuple(Entry(t, BAN) for t in texts))
    with tempfile.TemporaryDirectory() as name, patch.object(languages, "FOLDER", Path(name)):
        with redirect_stdout(StringIO()):
            write(Path(name) / f"{code}.tsv.gz", rates(known, code))
        plan = Planner(vocabulary, Home.at(Path(name))).plan(profile, Abilities())
    score = score_tool("score_any").score(texts, set(plan.biases), tokenizer, unseen)
    return score | {"shown": plan.collateral}


def measure(vocabulary, code):
    """Both ways round."""
    tokenizer = score_tool().load_tokenizer(
        SHARED / "vocab" / f"{vocabulary.key}.tokenizer.json.xz"
    )
    text = (SHARED / "prose" / "languages" / f"{code}.txt").read_text("utf-8")
    middle = text.index("\n", len(text) // 2)
    halves = text[:middle], text[middle:]
    return [held_out(vocabulary, tokenizer, code, *pair) for pair in (halves, halves[::-1])]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--family", action="append")
    parser.add_argument("--language", action="append", choices=CODES)
    parser.add_argument("--worst", action="store_true", help="name the tokens with most collateral")
    args = parser.parse_args()
    print("| Family | Language | Coverage | Collateral | Shown | Worse half |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        vocabularies = Vocabularies(Home.at(Path(folder)))
        for key in args.family or ("qwen2", "gemma3"):
            if key in FROM_FILES:
                vocabularies.add_file(SHARED / "vocab" / FROM_FILES[key])
            halves = {}
            for code in args.language or CODES:
                halves[code] = measure(vocabularies.load(key), code)
                print(line(key, code, pooled(halves[code]), halves[code]), flush=True)
                if args.worst:
                    print(*(half["worst"] for half in halves[code]))
            means = averaged([pooled(pair) for pair in halves.values()])
            print(line(key, "mean", means, chain(*halves.values())))


def pooled(halves):
    """The two halves as one text."""
    uses = sum(half["occurrences"] for half in halves)
    covered = sum((half["coverage"] or 0) * half["occurrences"] for half in halves)
    return averaged(halves) | {"coverage": covered / uses}


def averaged(scores):
    figures = ("coverage", "collateral", "shown")
    return {figure: mean(score[figure] or 0 for score in scores) for figure in figures}


def line(family, name, score, parts):
    worst = max(part["collateral"] for part in parts)
    cells = "{coverage:.0%} | {collateral:.1f} | {shown:.1f}".format(**score)
    return f"| {family} | {name} | {cells} | {worst:.1f} |"


if __name__ == "__main__":
    main()
