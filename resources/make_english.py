"""Make the tables in `ltbias_gui/data/english`.

    python resources/make_english.py MODEL_PROSE_FOLDER NOVELS_FOLDER

The folders hold `.txt` files, in which a `---` line separates the stories. Never give it
the prose that plans are scored on. Needs lemminflect.
"""

from __future__ import annotations

import gzip
import re
import sys
from collections import Counter
from pathlib import Path

from ltbias_gui.text.english import FOLDER, LONGEST_PHRASE
from ltbias_gui.text.kinds import kind_by_ending
from ltbias_gui.text.words import WORD, words_of

SENTENCE_END = re.compile(r"[.!?\n]")
EVERYDAY = 1.0
"""Uses in 10,000 words of the novels."""


def stories(folder: Path) -> list[str]:
    texts = (path.read_text("utf-8") for path in sorted(folder.glob("*.txt")))
    return [story for text in texts for story in text.split("\n\n---\n\n")]


def surfaces(text: str) -> Counter[str]:
    """Each word with the character that a tokenizer may join to it: a space, or lone
    punctuation such as the dash of "wait—no"."""
    found: Counter[str] = Counter()
    text = "\n\n" + text
    for match in WORD.finditer(text):
        earlier, before = text[match.start() - 2 : match.start()]
        lone = (
            not before.isspace() and not before.isalnum() and (earlier.isalpha() or earlier == "\n")
        )
        found[(before if before == " " or lone else "") + match.group()] += 1
    return found


def rates(counts: Counter[str]) -> dict[str, float]:
    total = counts.total()
    return {text: count * 1e4 / total for text, count in counts.items()}


def phrase_rates(texts: list[str]) -> dict[str, float]:
    counts: Counter[str] = Counter()
    spread: Counter[str] = Counter()
    total = 0
    for text in texts:
        found = []
        for sentence in SENTENCE_END.split(text):
            words = words_of(sentence)
            total += len(words)
            for size in range(2, LONGEST_PHRASE + 1):
                found += (" ".join(words[i : i + size]) for i in range(len(words) - size + 1))
        counts.update(found)
        spread.update(set(found))
    return {phrase: counts[phrase] * 1e4 / total for phrase, n in spread.items() if n >= 3}


def dictionary() -> set[str]:
    import lemminflect

    table = Path(lemminflect.__file__).parent / "resources" / "lemma_lu.csv.gz"
    lines = gzip.decompress(table.read_bytes()).decode().split("\n")
    words = (line.split(",")[0] for line in lines)
    return {word for word in words if word.isalpha() and word.islower()}


def inflection_rows() -> dict[str, str]:
    """Each word's own inflections, then a tab, then its wider relatives."""
    import lemminflect

    def forms(lemma: str, *, modal: bool) -> set[str]:
        if (
            not modal
            and "AUX" in lemminflect.getAllLemmas(lemma)
            and lemma not in ("be", "have", "do")
        ):
            return set()  # "should" is no inflection of "shall" to a writer
        return {form for group in lemminflect.getAllInflections(lemma).values() for form in group}

    rows = {}
    for word in dictionary():
        lemmas = {lemma for group in lemminflect.getAllLemmas(word).values() for lemma in group}
        close = set().union(*(forms(lemma, modal=False) for lemma in ({word} & lemmas or lemmas)))
        wide = set().union(*(forms(lemma, modal=True) for lemma in lemmas)) - close
        rows[word] = "\t".join(
            " ".join(sorted(form for form in group - {word} if form.isalpha()))
            for group in (close, wide)
        )
    return rows


def grammar_rows(human: dict[str, float]) -> dict[str, str]:
    """Each word's forms as a noun, its forms as a verb, and whether it is an everyday word."""
    import lemminflect

    def forms(word: str, part: str) -> list[str]:
        lemmas = lemminflect.getAllLemmas(word).get(part, ())
        groups = (lemminflect.getAllInflections(lemma, part).values() for lemma in lemmas)
        found = {form for each in groups for group in each for form in group}
        return sorted(filter(str.isalpha, {word, *found})) if lemmas else []

    rows = {}
    for word in dictionary():
        nouns, verbs = forms(word, "NOUN"), forms(word, "VERB")
        is_everyday = sum(human.get(form, 0) for form in nouns or verbs or [word]) >= EVERYDAY
        rows[word] = "\t".join((" ".join(nouns), " ".join(verbs), "e" if is_everyday else ""))
    return rows


def modifier_rows(in_use: set[str]) -> dict[str, str]:
    """The kind of each word in use whose ending would give the wrong one."""
    import lemminflect

    rows = {}
    for word in in_use & dictionary():
        parts, guess = lemminflect.getAllLemmas(word), kind_by_ending(word)
        if guess == "r" and "ADV" in parts:
            kind = "r"
        elif guess == "g" and "VERB" in parts:
            kind = "g"
        else:
            kind = "j" if "ADJ" in parts else "r" if set(parts) == {"ADV"} else "w"
        if kind != guess or kind == "j":  # with a capital, an unlisted word is taken for a name
            rows[word] = kind
    return rows


def write(path: Path, rows: dict[str, str] | dict[str, float]) -> None:
    lines = sorted(
        f"{key}\t{value if isinstance(value, str) else format(value, '.3g')}\n"
        for key, value in rows.items()
    )
    path.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
    print(f"{path.name}: {len(lines):,} rows")


def main(model_folder: str, novels_folder: str) -> None:
    model = stories(Path(model_folder))
    write(FOLDER / "surfaces.tsv.gz", rates(surfaces("\n\n".join(model))))
    write(FOLDER / "words.tsv.gz", rates(Counter(words_of("\n\n".join(model)))))
    write(FOLDER / "phrases.tsv.gz", phrase_rates(model))
    write(FOLDER / "inflections.tsv.gz", inflection_rows())
    human = rates(Counter(words_of("\n\n".join(stories(Path(novels_folder))))))
    write(FOLDER / "grammar.tsv.gz", grammar_rows(human))
    uses = Counter(words_of("\n\n".join(model)))
    write(FOLDER / "modifiers.tsv.gz", modifier_rows({word for word in uses if uses[word] > 1}))


if __name__ == "__main__":
    main(*sys.argv[1:])
