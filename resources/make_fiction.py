"""Make the table in `ltbias_gui/data/fiction`.

    python resources/make_fiction.py HUMAN_PROSE_FOLDER

The folder holds one `.txt` file for each book.
"""

from __future__ import annotations

import gzip
import re
import sys
from collections import Counter
from pathlib import Path

from ltbias_gui.plan.human_fiction import TABLE
from ltbias_gui.text.words import WORD, fold

SENTENCE_END = re.compile(r"[.!?\n“”]")
MARK = re.compile(r"[^\w\s]")
LONGEST_PHRASE = 8


def phrases(text: str) -> Counter[str]:
    """Each run of words within a sentence, with the punctuation between them."""
    found: Counter[str] = Counter()
    for sentence in SENTENCE_END.split(fold(text)):
        spans = [match.span() for match in WORD.finditer(sentence)]
        for first, (start, _) in enumerate(spans):
            found.update(
                sentence[start:end] for _, end in spans[first + 1 : first + LONGEST_PHRASE]
            )
    return found


def words(text: str) -> dict[str, list[int]]:
    """Each word's uses as " word", " Word", "Word" and "word"."""
    found: dict[str, list[int]] = {}
    for match in WORD.finditer(text):
        spaced, capital = text[match.start() - 1] == " ", match[0][0].isupper()
        column = (1 if capital else 0) if spaced else (2 if capital else 3)
        found.setdefault(fold(match[0]), [0] * 4)[column] += 1
    return found


def main(folder: str) -> None:
    books = [path.read_text("utf-8") for path in sorted(Path(folder).glob("*.txt"))]
    text = "\n" + "\n".join(books)
    counts: Counter[str] = Counter()
    spread: Counter[str] = Counter()
    for book in books:
        found = phrases(book)
        counts.update(found)
        spread.update(found.keys())
    rows = {phrase: [counts[phrase]] for phrase, seen_in in spread.items() if seen_in > 1}
    rows |= {mark: [count] for mark, count in Counter(MARK.findall(text)).items()} | words(text)
    lines = sorted(f"{key}\t{' '.join(map(str, row))}\n" for key, row in rows.items())
    TABLE.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
    print(f"{TABLE.name}: {len(lines):,} rows from {len(WORD.findall(text)):,} words")


if __name__ == "__main__":
    main(*sys.argv[1:])
