"""Derive what mining compares with: counts of runs, and rates of sentence shapes, in fiction.

    python resources/make_baseline.py ../shared/prose/human ../shared/prose/languages

The first folder holds English novels, one .txt file each, and the second one file for each other
language, such as de.txt. Run it again after any change to how mining cuts, folds or hashes tokens.
"""

import argparse
import json
import re
from pathlib import Path

import numpy as np

from ltbias_gui.mining.constructions import HUMAN_RATES
from ltbias_gui.mining.corpus import Corpus
from ltbias_gui.mining.hits import count_hits
from ltbias_gui.mining.language import prose_table
from ltbias_gui.mining.repeats import repeats
from ltbias_gui.mining.values import Message
from ltbias_gui.profile import Entry, Mode

LEAST_BOOKS = 2  # what only one book has is its cast or its subject
PARTS = 20
MODELS_OVER_USE = 10
"""The Japanese text is by models, so it holds their clichés. A run with two content words is
assumed to be this many times rarer in human prose. Runs with fewer are mostly grammar."""
CONTENT_WORD = re.compile("[\u3005\u30a1-\u30fc\u3400-\u9fff]+")

CONSTRUCTIONS = {
    "en": (
        "not *, but",
        "not just *, but",
        "(wasn't|isn't|weren't|aren't) just *, (it|they)",
        "a (mix|mixture|blend) of * and",
        "(somewhere|something) between * and",
        "equal parts * and",
        "less * and more",
        "the kind of * that",
        "as if the * itself",
        "no *, no *, (just|only)",
        "(smelled|smells|tasted|tastes) of * and",
    ),
    "de": ("nicht *, sondern", "(eine|einer) Mischung aus * und", "irgendwo zwischen * und"),
    "es": ("no *, sino", "una mezcla de * y", "a medio camino entre * y"),
    "fr": ("non pas *, mais", "un mélange de * et", "quelque part entre * et"),
    "ru": ("не *, а", "не просто *, а", "(смесь|смесью) * и"),
    "zh": ("不是*，而是", "像是*，又像是", "带着(一丝|几分)*的", "仿佛*一般"),
}
"""Japanese has none, for lack of human prose to measure them in."""


def in_parts(text, parts=PARTS):
    """One long text as several books, cut between paragraphs."""
    lines = text.splitlines(keepends=True)
    cuts = [len(lines) * part // parts for part in range(parts + 1)]
    return [Message("".join(lines[cuts[n] : cuts[n + 1]]), str(n)) for n in range(parts)]


def write_table(books, language, path):
    corpus = Corpus(books)
    hashes, counts = [], []
    for runs in repeats(corpus, 3 if language == "en" else 2):
        shared = runs.chats >= LEAST_BOOKS
        found = runs.counts[shared].astype(np.float32)
        if language == "ja":
            texts = ("".join(corpus.terms[term] for term in run) for run in runs.terms[shared])
            found[[len(CONTENT_WORD.findall(text)) > 1 for text in texts]] /= MODELS_OVER_USE
        hashes.append(runs.hashes[shared])
        counts.append(found)
    distinct, slots = np.unique(np.concatenate(hashes), return_inverse=True)
    np.savez_compressed(
        path,
        hash_steps=np.diff(distinct, prepend=0).astype(np.uint32),  # steps compress better
        counts=np.bincount(slots, np.concatenate(counts)).astype(np.float32),
        words=corpus.words,
    )
    return f"{len(distinct):,} runs from {corpus.words:,} tokens"


def construction_rates(books, language):
    """One that never occurs counts as half an occurrence."""
    entries = [Entry(text, mode=Mode.PATTERN) for text in CONSTRUCTIONS[language]]
    usage = count_hits(books, entries, (), language)
    return {e.text: round(1e4 * max(usage.hits[e.key], 0.5) / usage.words, 4) for e in entries}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("english", type=Path)
    parser.add_argument("others", type=Path)
    arguments = parser.parse_args()
    novels = sorted(arguments.english.glob("*.txt"))
    if len(novels) < LEAST_BOOKS:
        parser.error(f"{arguments.english} needs at least {LEAST_BOOKS} .txt files")
    prose = {"en": [Message(novel.read_text("utf-8"), novel.name) for novel in novels]}
    for path in sorted(arguments.others.glob("*.txt")):
        prose[path.stem] = in_parts(path.read_text("utf-8"))
    for language, books in prose.items():
        print(language, write_table(books, language, prose_table(language)))
    rates = {language: construction_rates(prose[language], language) for language in CONSTRUCTIONS}
    HUMAN_RATES.write_text(json.dumps(rates, ensure_ascii=False, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
