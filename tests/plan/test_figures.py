"""The promised coverage and collateral, scored by the reference tool."""

import pytest

from benchmarks import aim
from ltbias_gui.profile import Aim
from ltbias_gui.vocab import Vocabularies

COLLATERAL = {Aim.CAREFUL: 1.5, Aim.BALANCED: 6, Aim.STRONG: 40}
COVERAGE = {
    "llama3": (0.75, 0.88, 0.94),
    "gemma3": (0.88, 0.94, 0.97),
    "mistral-v1": (0.50, 0.69, 0.82),
}


def lines(shared, name):
    return (shared / "lists" / name).read_text("utf-8").strip().splitlines()


@pytest.mark.parametrize("family", COVERAGE)
def test_each_aim_reaches_its_figures(shared, home, family):
    vocabularies = Vocabularies(home)
    if family in aim.FROM_FILES:
        vocabularies.add_file(shared / "vocab" / aim.FROM_FILES[family])
    prose = aim.read_prose(shared / "prose" / "llm-score")
    scores, shown = aim.measure(vocabularies.load(family), home, lines(shared, "words.txt"), prose)
    for each, coverage in zip(Aim, COVERAGE[family], strict=True):
        assert scores[each]["coverage"] >= coverage
        assert scores[each]["collateral"] <= COLLATERAL[each]
        assert 0.5 <= shown[each] / scores[each]["collateral"] <= 2


def test_phrases_go_out_as_string_bans(shared, make_plan):
    phrases = lines(shared, "phrases.txt")
    assert set(phrases) <= set(make_plan(*phrases, to="koboldcpp").strings)
