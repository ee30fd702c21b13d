"""Derive what mining compares with: counts of runs and of frames in fiction.

    python resources/make_baseline.py NOVELS TALES OTHERS MODELS

NOVELS holds English novels, one .txt file each. TALES holds content_2008.json to content_2011.json
from docs/data/scp/tales in github.com/scp-data/scp-api. OTHERS has one file for each other
language, such as de.txt, and MODELS one file of English stories for each model. Run it again after
any change to how mining cuts, folds or hashes tokens.
"""

import argparse
import html
import json
import re
from pathlib import Path

import numpy as np

from ltbias_gui.mining import frames
from ltbias_gui.mining.baseline import Baseline
from ltbias_gui.mining.corpus import Corpus
from ltbias_gui.mining.language import FOLDER, prose_table
from ltbias_gui.mining.repeats import repeats
from ltbias_gui.mining.scoring import LEAST_RATIO
from ltbias_gui.mining.values import Message

CREDIT = re.compile(r'" by (.+?), from the SCP Wiki\..*Licensed under CC BY-SA')
LEAST_BOOKS = 2  # what only one book has is its cast or its subject
LEAST_ENGLISH_FRAMES = 6
LEAST_HABIT = 5
LEAST_MODELS = 4
PARTS = 20
MODELS_OVER_USE = 10
"""The Japanese text is by models, so it holds their clichés. A run with two content words is
assumed to be this many times rarer in human prose. Runs with fewer are mostly grammar."""
CONTENT_WORD = re.compile("[\u3005\u30a1-\u30fc\u3400-\u9fff]+")


def tales(folder):
    """The pages that state their licence, and their authors."""
    found, authors = [], set()
    for path in sorted(folder.glob("content_*.json")):
        for name, page in json.loads(path.read_bytes()).items():
            story, _, licence = page["raw_content"].partition('<div class="licensebox">')
            if credit := CREDIT.search(as_text(licence)):
                paragraphs = re.findall(r"<p>(.*?)</p>", story, re.DOTALL)
                found.append(Message("\n".join(map(as_text, paragraphs)), name))
                authors.add(credit[1])
    return found, sorted(authors, key=str.casefold)


def as_text(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def in_parts(text, parts=PARTS):
    """One long text as several books, cut between paragraphs."""
    lines = text.splitlines(keepends=True)
    cuts = [len(lines) * part // parts for part in range(parts + 1)]
    return [Message("".join(lines[cuts[n] : cuts[n + 1]]), str(n)) for n in range(parts)]


def run_counts(corpus, language):
    for runs in repeats(corpus, 3 if language == "en" else 2):
        shared = runs.chats >= LEAST_BOOKS
        found = runs.counts[shared].astype(np.float32)
        if language == "ja":
            texts = ("".join(corpus.terms[term] for term in run) for run in runs.terms[shared])
            found[[len(CONTENT_WORD.findall(text)) > 1 for text in texts]] /= MODELS_OVER_USE
        yield runs.hashes[shared], found


def frame_counts(books, language):
    for each in frames.Skeleton([book.text for book in books], language).frames():
        hashes, counts = np.unique(each.hashes, return_counts=True)
        listed = counts >= (LEAST_ENGLISH_FRAMES if language == "en" else 2)
        yield hashes[listed], counts[listed]


def habit_counts(models):
    """What several models write far oftener than the people in the table that was just written."""
    corpus = Corpus(models)
    baseline = Baseline(corpus, "en")
    for runs in repeats(corpus, LEAST_HABIT):
        over_used = runs.counts >= LEAST_RATIO * baseline.rates(runs) * corpus.words
        listed = over_used & (runs.chats >= LEAST_MODELS)
        yield runs.hashes[listed], runs.counts[listed]


def arrays(name, parts):
    hashes, counts = map(np.concatenate, zip(*parts, strict=True))
    distinct, slots = np.unique(hashes, return_inverse=True)
    return {
        # Steps compress better than the hashes themselves.
        f"{name}_hash_steps": np.diff(distinct, prepend=0).astype(np.uint32),
        f"{name}_counts": np.bincount(slots, counts).astype(np.float32),
    }


def write_table(books, language, path, models=()):
    corpus = Corpus(books)
    tables = arrays("runs", run_counts(corpus, language))
    if language in frames.LANGUAGES:
        tables |= arrays("frames", frame_counts(books, language))
    np.savez_compressed(path, words=corpus.words, **tables)
    if models:
        tables |= arrays("habits", habit_counts(models))
        np.savez_compressed(path, words=corpus.words, **tables)
    sizes = (f"{len(tables[name]):,} {name.split('_')[0]}" for name in tables if "counts" in name)
    return f"{', '.join(sizes)} from {corpus.words:,} tokens"


def books_in(folder):
    return [Message(path.read_text("utf-8"), path.stem) for path in sorted(folder.glob("*.txt"))]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("novels", "tales", "others", "models"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    novels, models = books_in(arguments.novels), books_in(arguments.models)
    modern, authors = tales(arguments.tales)
    if not (novels and modern and models):
        parser.error("one of the folders holds none of the files that it should")
    (FOLDER / "AUTHORS.txt").write_text("".join(f"{name}\n" for name in authors), "utf-8")
    print(
        f"en: {len(modern)} tales,", write_table(novels + modern, "en", prose_table("en"), models)
    )
    for book in books_in(arguments.others):
        print(f"{book.chat}:", write_table(in_parts(book.text), book.chat, prose_table(book.chat)))


if __name__ == "__main__":
    main()
