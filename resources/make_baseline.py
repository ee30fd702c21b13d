"""Derive the human baseline of mining from a folder of novels, one .txt file each.

    python resources/make_baseline.py ../shared/prose/human

Run it again after any change to how mining cuts, folds or hashes tokens.
"""

import argparse
from pathlib import Path

import numpy as np

from ltbias_gui.mining import Message
from ltbias_gui.mining.baseline import NOVELS
from ltbias_gui.mining.corpus import Corpus
from ltbias_gui.mining.repeats import repeats

LEAST_COUNT = 3
LEAST_BOOKS = 2  # what only one book has is its cast or its subject


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    books = sorted(parser.parse_args().folder.glob("*.txt"))
    if len(books) < LEAST_BOOKS:
        parser.error(f"the folder needs at least {LEAST_BOOKS} .txt files")
    corpus = Corpus([Message(book.read_text("utf-8"), book.name) for book in books])
    found = list(repeats(corpus, LEAST_COUNT))
    shared = np.concatenate([runs.chats for runs in found]) >= LEAST_BOOKS
    hashes = np.concatenate([runs.hashes for runs in found])[shared]
    counts = np.concatenate([runs.counts for runs in found])[shared]
    hashes, slots = np.unique(hashes, return_inverse=True)
    np.savez_compressed(
        NOVELS,
        hash_steps=np.diff(hashes, prepend=0).astype(np.uint32),  # steps compress better
        counts=np.bincount(slots, counts).astype(np.uint32),
        words=corpus.words,
    )
    print(f"{len(hashes):,} runs from {corpus.words:,} words in {len(books)} books")


if __name__ == "__main__":
    main()
