"""Make the tables in `ltbias_gui/data/languages`.

    python -m resources.make_languages PROSE_FOLDER

The folder holds one `.txt` file of fiction for each language, named by its code.
"""

from __future__ import annotations

import re
import sys
from collections import Counter
from pathlib import Path

from ltbias_gui.text import languages
from ltbias_gui.text.words import UNSPACED_LETTERS, count_words
from resources.make_english import surfaces, write

RUN = re.compile(f"[{UNSPACED_LETTERS}]+")


def rates(text: str, language: str) -> dict[str, float]:
    """Of what occurs at least twice, so that no passage can be put together again."""
    if language in languages.BY_SCRIPT["CJK"]:
        counts = Counter(
            run[start : start + size]
            for run in RUN.findall(text)
            for size in range(1, languages.LONGEST_RUN + 1)
            for start in range(len(run) - size + 1)
        )
    else:
        counts = surfaces(text)
    words = count_words(text)
    return {found: count * 1e4 / words for found, count in counts.items() if count > 1}


def main(folder: str) -> None:
    for path in sorted(Path(folder).glob("*.txt")):
        write(languages.FOLDER / f"{path.stem}.tsv.gz", rates(path.read_text("utf-8"), path.stem))


if __name__ == "__main__":
    main(*sys.argv[1:])
