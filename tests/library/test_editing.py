import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.profiles import editing
from ltbias_gui.profile import Entry, Mode


@pytest.mark.parametrize(
    ("line", "mode", "texts"),
    [
        ("仿佛，不易察觉、指节泛白", Mode.WORD, ["仿佛", "不易察觉", "指节泛白"]),
        ("仿佛； 一丝、", Mode.WORD, ["仿佛", "一丝"]),
        ("，", Mode.WORD, ["，"]),
        ("well, well", Mode.WORD, ["well, well"]),
        ("(eye|eyes) glint", Mode.PATTERN, ["(eye|eyes) glint"]),
        ("not X, but Y", Mode.PATTERN, ["not *, but"]),
        ("不是*，而是", Mode.PATTERN, ["不是*，而是"]),
        (r"/\bozone\b/i", Mode.PATTERN, [r"/\bozone\b/i"]),
        ("[12, 34]", Mode.IDS, ["[12, 34]"]),
    ],
)
def test_a_line_in_the_add_box(line, mode, texts):
    entries = editing.line_entries(line, Entry("…", -9, tags=("mine",)))
    assert [(e.text, e.mode, e.bias, e.tags) for e in entries] == [
        (text, mode, -9, ("mine",)) for text in texts
    ]


def test_an_exact_entry_is_never_split():
    assert len(editing.line_entries("仿佛，不易察觉", Entry("…", mode=Mode.EXACT))) == 1


@pytest.mark.parametrize("text", ["(eye|eyes glint", "/(/", "/.*/"])
def test_a_bad_pattern_is_refused_when_added_or_retyped(text):
    with pytest.raises(LtbiasError):
        editing.line_entries(text, Entry("…"))
    with pytest.raises(LtbiasError):
        editing.retyped(Entry("smirk"), text)


def test_retyping_turns_a_word_into_a_pattern_and_back():
    assert editing.retyped(Entry("smirk"), "smirk(s)")["mode"] is Mode.PATTERN
    assert editing.retyped(Entry("smirk(s)", mode=Mode.PATTERN), "smirk")["mode"] is Mode.WORD
