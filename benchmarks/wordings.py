"""How much of a cliché one typed phrase reaches, in English and in other languages.

python benchmarks/wordings.py [FAMILIES.tsv]
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

from ltbias_gui.profile import Entry
from ltbias_gui.text.common_wordings import commonest
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.text.words import count_words, fold

PROSE = Path(__file__).resolve().parents[2] / "shared" / "prose"
FAMILIES = Path(__file__).with_name("cliches.tsv")
OTHER_LANGUAGES = {
    "de": (
        "ein Schauer lief ihr über den Rücken|ein kalter Schauer läuft mir über den Rücken|"
        "ein Schauer lief ihm eiskalt über den Rücken|da lief ihr ein Schauer über den Rücken",
        "ihr Herz klopfte|sein Herz klopft|mein Herz heftig klopfte|mit klopfendem Herzen",
        "atmete tief durch|atmet tief durch|atmete noch einmal tief durch|tief durchatmete",
    ),
    "es": (
        "un escalofrío recorrió su espalda|un escalofrío recorre mi espalda|"
        "un escalofrío helado recorrió su espalda|un escalofrío le recorrió la espalda",
        "respiró hondo|respira hondo|respirando muy hondo|respiré hondo",
        "esbozó una sonrisa|esboza una leve sonrisa|esbozando una sonrisa|una sonrisa se esbozó",
    ),
    "fr": (
        "un frisson parcourut son dos|un frisson parcourt mon dos|"
        "un long frisson glacé parcourut son dos|un frisson lui parcourut le dos",
        "prit une profonde inspiration|prend une profonde inspiration|"
        "prenant une longue et profonde inspiration|prit une inspiration profonde",
        "haussa les épaules|hausse les épaules|haussant légèrement les épaules|haussai les épaules",
    ),
    "ru": (
        "мурашки побежали по спине|мурашки бегут по спине|мурашки побежали по её спине|"
        "по спине побежали мурашки",
        "глубоко вздохнул|глубоко вздохнула|глубоко и тяжело вздохнув|вздохнула глубоко",
        "сердце забилось|сердце бешено забилось|сердца забились|забилось сердце",
    ),
    "zh": (
        "深吸一口气|深吸了一口气|深深地吸了一口气|深吸口气",
        "嘴角勾起一抹|嘴角微微勾起一抹|嘴角勾起了一抹|勾起嘴角",
        "眼中闪过一丝|眼中闪过了一丝|眼中飞快闪过一丝|眼中不由自主地闪过一丝",
    ),
    "ja": (
        "息を呑む|息を呑んだ|息を小さく呑んで|息をのむ",
        "胸が高鳴る|胸が高鳴った|胸の高鳴り|胸がどきどきと高鳴る",
        "背筋が凍る|背筋が凍った|背筋が凍りつく|背筋も凍る",
    ),
}
"""What is typed, then three other wordings of it. Model-labelled."""


def prose(folder):
    return "\n".join(path.read_text("utf-8") for path in sorted((PROSE / folder).glob("*.txt")))


def overlaps(span, others):
    return any(start < span[1] and span[0] < end for start, end in others)


def score(rows, folder):
    text = prose(folder)
    entries = [Entry(row[0], inflect=True) for row in rows]
    matches = Matcher(entries, (), "en").find(text)
    uses = reached = literal = listed = estimated = 0
    strays = []
    for entry, row in zip(entries, rows, strict=True):
        marks = [match[:2] for match in matches if match.entry is entry]
        family = [match.span() for match in re.finditer(row[1], text, re.IGNORECASE)]
        uses += len(family)
        reached += sum(overlaps(span, marks) for span in family)
        literal += fold(text).count(fold(entry.text))
        strays += (text[slice(*span)] for span in marks if not overlaps(span, family))
        strings = commonest(entry)
        written = (fold(text[max(0, start - 8) : end + 8]) for start, end in marks)
        listed += sum(any(fold(string.text) in use for string in strings) for use in written)
        estimated += len(marks) * sum(string.share for string in strings)
    print(
        f"{folder}, {count_words(text):,} words: {reached} of {uses} uses ({reached / uses:.0%}), "
        f"{literal} as typed. The commonest wordings hold {listed / len(matches):.0%} of the "
        f"marks, estimated at {estimated / len(matches):.0%}. Outside the families: {strays}"
    )


def main(path=FAMILIES):
    lines = Path(path).read_text("utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    for folder in ("llm-train", "llm-score", "human"):
        score(rows, folder)
    matcher = Matcher([Entry(row[0], inflect=True) for row in rows], (), "en")
    alike = [sentence for row in rows for sentence in row[2].split(" ¦ ")]
    print(f"Of {len(alike)} look-alikes, these are hit: {list(filter(matcher.find, alike))}")
    for language, families in OTHER_LANGUAGES.items():
        missed = []
        for typed, *others in (family.split("|") for family in families):
            matcher = Matcher([Entry(typed, inflect=True)], (), language)
            missed += (other for other in others if not matcher.find(other))
        total = 3 * len(families)
        print(f"{language}: {total - len(missed)} of {total} wordings. Missed: {missed}")


if __name__ == "__main__":
    main(*sys.argv[1:])
