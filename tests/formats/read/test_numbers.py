import json

import pytest

from ltbias_gui.formats.read.reader import read_text
from ltbias_gui.formats.read.reading import Choices, Numbers
from ltbias_gui.text.numerals import to_number


def pairs(values):
    return json.dumps([[f"word{chr(97 + at)}", value] for at, value in enumerate(values)])


@pytest.mark.parametrize(
    ("values", "meaning", "asks"),
    [
        ([-5, 2], Numbers.BIAS, False),
        ([-250, -5], Numbers.BIAS, False),
        ([28671, 20], Numbers.COUNT, False),
        ([0.03] * 20, Numbers.MULTIPLIER, False),
        ([0.03, 0.5], Numbers.MULTIPLIER, True),
        ([0, 0], Numbers.MULTIPLIER, True),
        ([1, 1], Numbers.COUNT, True),
        ([5, 50], Numbers.COUNT, True),
        ([0.5, 3.5], Numbers.COUNT, True),
        ([900, 400, -1], Numbers.COUNT, True),
        ([9, 8, 7, 6, 5, 4, -0.2], Numbers.BIAS, False),
    ],
)
def test_the_meaning_is_worked_out(values, meaning, asks):
    reading = read_text(pairs(values))
    assert (reading.numbers or Numbers.BIAS, bool(reading.question)) == (meaning, asks)
    if min(values) >= 0:
        assert all(entry.bias < 0 for entry in reading.entries)
        assert "The numbers" in reading.notes[0]


@pytest.mark.parametrize(
    ("meaning", "biases"),
    [
        (Numbers.BIAS, [0.5, 2]),
        (Numbers.MULTIPLIER, [-0.693, 0.693]),
        (Numbers.COUNT, [-9, -9]),
        (Numbers.PENALTY, [-0.5, -2]),
    ],
)
@pytest.mark.parametrize("text", [pairs([0.5, 2]), "smirk: 0.5\npurr: 2"])
def test_the_answer_decides(text, meaning, biases):
    reading = read_text(text, choices=Choices(bias=-9, numbers=meaning))
    assert [entry.bias for entry in reading.entries] == biases
    assert (reading.numbers or Numbers.BIAS, reading.question) == (meaning, "")
    assert meaning.label


@pytest.mark.parametrize(
    ("heading", "bias", "asks"),
    [("bias", 2, False), ("frequency", -5, False), ("penalty", -2, True), ("value", -5, True)],
)
def test_a_heading_says_what_its_numbers_are(heading, bias, asks):
    reading = read_text(f"word,{heading}\nsmirk,2")
    assert (reading.entries[0].bias, bool(reading.question)) == (bias, asks)


def test_a_format_that_fixes_the_meaning_is_not_asked_about():
    reading = read_text('[{"text": "a", "value": 0.5}]', choices=Choices(numbers=Numbers.COUNT))
    assert (reading.entries[0].bias, reading.numbers) == (0.5, None)


def test_a_negative_number_stays_a_bias_among_multipliers():
    reading = read_text("a: 0.5\nb: -1", choices=Choices(numbers=Numbers.MULTIPLIER))
    assert [entry.bias for entry in reading.entries] == [-0.693, -1]


@pytest.mark.parametrize(
    ("written", "value"),
    [("−2,5", -2.5), ("1 234", 1234), ("1,234,567", 1234567), ("1.234,5", 1234.5), ("5%", 0.05),
     ("(5)", -5), ("1e-2", 0.01), ("nan", None), ("1_0", None), ("", None), (True, None)],
)  # fmt: skip
def test_spellings(written, value):
    assert to_number(written) == value
