"""Small lists as people write them. `cases/EXPECTED.tsv` has each one's right reading."""

from pathlib import Path

import pytest

from ltbias_gui.formats.read.reader import read_file
from ltbias_gui.profile import Mode
from ltbias_gui.text.matcher import Matcher

CASES = Path(__file__).parent / "cases"
LINES = (CASES / "EXPECTED.tsv").read_text("utf-8").splitlines()
EXPECTED = [line.split("\t")[:3] for line in LINES if not line.startswith("#")]


@pytest.mark.parametrize(("name", "wanted", "unwanted"), EXPECTED, ids=[row[0] for row in EXPECTED])
def test_what_comes_in(name, wanted, unwanted):
    on = [entry for entry in read_file(CASES / name).entries if entry.enabled]
    suppressed = {e.text.strip() for e in on if e.bias < 0}
    literal = {e.text for e in on if e.mode is not Mode.PATTERN or e.text.startswith("/")}
    assert set(filter(None, wanted.split(" ¦ "))) <= suppressed
    assert not set(unwanted.split(" ¦ ")) & (literal & suppressed)
    boosted = [entry.text for entry in on if entry.bias > 0]
    assert boosted == (["rain", "fog"] if name == "encourage-heading.txt" else [])


@pytest.mark.parametrize(
    ("name", "prose", "found"),
    [
        ("optional-ending.txt", "He smirks; a chuckle.", ["smirks", "chuckle"]),
        ("placeholder-brackets.txt", "Al let out a sigh", ["let out a sigh"]),
        ("placeholder-x.txt", "So the weight of it settled", ["the weight of it settled"]),
        ("stem-wildcards.txt", "His fingers traced it", ["fingers traced"]),
        ("dots-as-gap.txt", "It's not only red but also hot", ["not only red but also"]),
        ("wildcard.txt", "Two pools of ink.", ["pools of ink"]),
        (
            "slash-alternatives.md",
            "Fists tighten, glinting. Tighten it.",
            ["Fists tighten", "glinting"],
        ),
        ("slash-alternatives.md", "A lump in her throat.", ["A lump in her throat"]),
        (
            "st-regex-slop.json",
            "Ozone, barely above a whisper",
            ["Ozone", "barely above a whisper"],
        ),
        ("ik-regex.json", "Not just odd, but eyes gleam", ["Not just odd, but", "eyes gleam"]),
    ],
)
def test_patterns_find_what_was_meant(name, prose, found):
    matches = Matcher(read_file(CASES / name).entries).find(prose)
    assert [prose[match.start : match.end] for match in matches] == found


def test_a_split_at_commas_is_pointed_out():
    reading = read_file(CASES / "one-line-with-commas.txt")
    assert reading.commas
    assert all(row.written.startswith("maybe, just") for row in reading.groups[0].rows)
    assert "Split" in reading.notes[0]


def test_a_first_word_is_a_row():
    assert read_file(CASES / "first-word.txt").entries[0].text == "expression"


def test_a_legacy_encoding_is_named():
    assert "Windows-1250" in read_file(CASES / "polish-1250.txt").notes[0]


def test_a_lorebook_is_not_called_empty():
    notes = " ".join(read_file(CASES / "novelai.lorebook").notes)
    assert "empty" not in notes
    assert "apply only with their entry" in notes


def test_advice_is_a_group_of_its_own():
    groups = read_file(CASES / "guide-bold-labels.md").groups
    assert [group.name for group in groups if not group.doubt] == ["List"]
    assert [row.entry.text for row in groups[-1].rows][1] == "Pick another word"
