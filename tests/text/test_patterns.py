import re

import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text import patterns
from ltbias_gui.text.expressions import looks_like_regex
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.text.patterns import MAX_PHRASES, expand, is_pattern

TEN = "(0|1|2|3|4|5|6|7|8|9)"


@pytest.mark.parametrize(
    ("pattern", "phrases"),
    [
        ("(eye|eyes) (glint|gleam)", ["eye glint", "eye gleam", "eyes glint", "eyes gleam"]),
        ("glint(|s|ed)", ["glint", "glints", "glinted"]),
        ("a (cold|) shiver", ["a cold shiver", "a shiver"]),
        ("a (cold |)shiver", ["a cold shiver", "a shiver"]),
        ("(eye | lid)s", ["eyes", "lids"]),
        ("(a|a|)", ["a"]),
        ("(so|thus) (sic)", ["so (sic)", "thus (sic)"]),
    ],
)
def test_expansion(pattern, phrases):
    assert is_pattern(pattern)
    assert expand(pattern) == phrases


def test_the_fourteen_variants_of_one_cliche():
    assert len(expand("(eye|eyes) (glint|full|gleam|sparkl|twinkl|shin|glow)")) == 14


@pytest.mark.parametrize("text", ["(A", "(sic)", "a|b", ":)", "<|im_end|>", "(|)"])
def test_other_text_stands_for_itself(text):
    assert not is_pattern(text)
    assert expand(text) == [text]


@pytest.mark.parametrize(
    ("pattern", "why"),
    [
        ("(eye|eyes glint", "character 1 that is never closed"),
        ("eye|eyes) glint", "character 9 that nothing opens"),
        ("(a|(b|c))", "inside another, at character 4"),
        ("(a|b) c|d", "outside the brackets"),
        ("(a|b)" * 900, "more than 1,000 phrases"),
        (TEN * 3 + "(a|b)", "more than 1,000 phrases"),
        ("(a|b)" + "c" * 500, "longer than 500"),
        ("(a|b)" + "c" * 5000, "at most 5,000"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals(pattern, why):
    with pytest.raises(LtbiasError, match=why):
        expand(pattern)


def test_the_limit_itself_is_allowed():
    assert len(expand(TEN * 3)) == MAX_PHRASES


@pytest.mark.parametrize(
    "text",
    [
        *(r"\bsmirk\b", r"eyes\s+glint", "eyes.*glint", "eyes? (glint|gleam)", "(?:a|b)", "^Oh"),
        *("[Ss]mirk", "not [^.]+ but", "not.{1,20}but", "/smirk/gi", "glint(ed)?", "glint|gleam"),
    ],
)
def test_regular_expressions_are_noticed(text):
    assert looks_like_regex(text)


@pytest.mark.parametrize(
    "text",
    [
        *("(eye|eyes) glint", "*She nods.*", '*He nods.* "Yes."', "What?", "...", "*", "[sic]"),
        *("[1, 2]", "{{char}}", "{1}", "<|im_end|>", "^_^", "5$", r"\nUser:", "and/or", "C++"),
    ],
)
def test_ordinary_entries_are_not(text):
    assert not looks_like_regex(text)


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("{down|up} [his/her]", ("down his", "down her", "up his", "up her")),
        ("smirk(s)", ("smirk", "smirks")),
        ("(he / she) said", ("he said", "she said")),
        ("not *, but", ("not *, but",)),
    ],
)
def test_shorthand(text, phrases):
    assert patterns.is_pattern(text)
    assert patterns.check(text).phrases == phrases


@pytest.mark.parametrize(
    "text",
    [
        "*smiles*",
        "*She nods.*",
        "* item",
        "* * *",
        "[/INST]",
        "{{user}}",
        "[1/2]",
        "and/or",
        "*她笑了*",
        "(laughs)",
    ],
)
def test_plain_text_is_no_pattern(text):
    assert not patterns.is_pattern(text)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("/(a/", "not a valid regular expression: missing"),
        ("/.*/", "nearly everything"),
        (r"/\w+/", "nearly everything"),
        ("/e/", "nearly everything"),
        ("/(ozone)?/", "nearly everything"),
        ("* *", "nearly everything"),
        ("/(x+)+y/", "too slow"),
        ("/(x|xx)+$/", "too slow"),
        ("/((x{999}){999}){999}/", "repeats something"),
    ],
)
def test_a_hopeless_pattern_is_refused_with_the_reason(text, why):
    with pytest.raises(LtbiasError, match=why):
        patterns.check(text)


@pytest.mark.parametrize(
    "text",
    [
        "(not|never) *, but",
        "couldn't (help|stop)",
        r"/\b[Ee]yes? (?:glint|gleam)\w*\b/",
        r"/(?i)not [^.!?]{3,60} but/",
        "不是*，而是",
    ],
)
def test_examples_match_here_and_in_the_exported_expression(text):
    pattern = patterns.check(text)
    matcher = Matcher([Entry(text, mode=Mode.PATTERN)])
    assert pattern.examples
    for example in pattern.examples:
        assert matcher.find(example)
        assert re.fullmatch(pattern.ecmascript, example, re.I if pattern.ignore_case else 0)


def test_a_long_pattern_is_named_by_its_first_wording():
    assert (
        patterns.title("(shiver|chill) (ran|went) down her spine")
        == "shiver ran down her spine (+3 more)"
    )
    for text in "(down|up) her spine", "a phrase that is long, but no pattern at all", "(a|b" * 20:
        assert patterns.title(text) == text


@pytest.mark.parametrize("text", ["the *", "* and *", "(a|one) *"])
def test_a_gap_beside_one_everyday_word_is_refused(text):
    assert is_pattern(text)
    with pytest.raises(LtbiasError, match="nearly everything"):
        patterns.check(text)
