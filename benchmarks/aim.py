"""Coverage and collateral of each aim on every family, beside three baselines.

    python benchmarks/aim.py [--list FILE] [--prose FOLDER] [--family ID]...

Scoring is done by `../shared/tools/score.py`, with the reference tokenizer where `../shared/vocab`
has one. Cells are coverage, then collateral per 10,000 words; the rate that the app shows for the
balanced plan is in the last column.
"""

from __future__ import annotations

import argparse
import importlib.util
import tempfile
from pathlib import Path
from types import SimpleNamespace

from ltbias_gui.backends import Abilities
from ltbias_gui.files import Home
from ltbias_gui.plan.planner import Planner
from ltbias_gui.plan.trial import token_spans
from ltbias_gui.profile import BAN, Aim, Entry, Profile
from ltbias_gui.vocab import FAMILIES, Vocabularies

SHARED = Path(__file__).resolve().parents[2] / "shared"
FROM_FILES = {
    "llama2": "llama2.tokenizer.model.xz",
    "gemma3": "gemma3.tokenizer.json.xz",
    "deepseek-v3": "deepseek-v3.tokenizer.json.xz",
    "command-r": "ggml-vocab-command-r.gguf.xz",
}


def score_tool(name="score"):
    spec = importlib.util.spec_from_file_location(name, SHARED / "tools" / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class AsTokenizer:
    """A vocabulary behind the two calls that the scorer makes."""

    def __init__(self, vocabulary):
        self._vocabulary = vocabulary

    def encode(self, text, **_):
        spans = list(token_spans(self._vocabulary, text))
        return SimpleNamespace(ids=[s[0] for s in spans], offsets=[s[1:] for s in spans])

    def encode_batch(self, texts, **_):
        return [self.encode(text) for text in texts]


def measure(vocabulary, home, texts, prose):
    """Each method's score, and the rate that the app shows for each aim."""
    score = score_tool()
    reference = SHARED / "vocab" / f"{vocabulary.key}.tokenizer.json.xz"
    tokenizer = score.load_tokenizer(reference) if reference.exists() else AsTokenizer(vocabulary)
    scorer = score.Scorer(tokenizer, prose, texts)
    planner = Planner(vocabulary, home)
    entries = tuple(Entry(text, BAN) for text in texts)
    plans = {
        aim: planner.plan(Profile("list", entries=entries, aim=aim), Abilities()) for aim in Aim
    }
    bans = score.baselines(tokenizer, texts) | {aim: set(plans[aim].biases) for aim in Aim}
    scores = {name: scorer.score(ids) for name, ids in bans.items()}
    return scores, {aim: plans[aim].collateral for aim in Aim}


def read_prose(folder):
    return "\n\n".join(file.read_text("utf-8") for file in sorted(folder.glob("*.txt")))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--list", type=Path, default=SHARED / "lists" / "words.txt")
    parser.add_argument("--prose", type=Path, default=SHARED / "prose" / "llm-score")
    parser.add_argument("--family", action="append")
    args = parser.parse_args()
    texts = [line.strip() for line in args.list.read_text("utf-8").splitlines() if line.strip()]
    prose = read_prose(args.prose)
    print(
        "| Family | All tokens | First token | Whole token | Careful | Balanced | Strong | Shown |"
    )
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        home = Home.at(Path(folder))
        vocabularies = Vocabularies(home)
        for key in args.family or FAMILIES:
            if key in FROM_FILES:
                vocabularies.add_file(SHARED / "vocab" / FROM_FILES[key])
            if vocabularies.available(key):
                scores, shown = measure(vocabularies.load(key), home, texts, prose)
                cells = [f"{s['coverage']:.1%}, {s['collateral']:,.1f}" for s in scores.values()]
                print(f"| {key} | {' | '.join(cells)} | {shown[Aim.BALANCED]:.1f} |", flush=True)


if __name__ == "__main__":
    main()
