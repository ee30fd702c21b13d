import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import BAN, Entry, Mode
from ltbias_gui.text import typed
from ltbias_gui.text.matcher import Matcher

LIKE = Entry("…", -9, inflect=True, tags=("mine",))

READINGS = [
    ("his/her eyes", "(his|her) eyes"),
    ("a lump in [his/her] throat", "a lump in [his/her] throat"),
    ("jaw sets / locks / works", "jaw (sets|locks|works)"),
    ("smirk(s)", "smirk(s)"),
    ("knuckl* whit*", "knuckl(*) whit(*)"),
    ("not X, but Y", "not *, but"),
    ("not x, but y", "not *, but"),
    ("not A but B", "not * but"),
    ("Not X.", "Not *."),
    ("It wasn't X. It was Y.", "It wasn't *. It was"),
    ("the weight of X settled", "the weight of * settled"),
    ("a flash of [feeling] crossed", "a flash of * crossed"),
    ("a flash of <feeling> crossed", "a flash of * crossed"),
    ("a flash of ___ crossed", "a flash of * crossed"),
    ("shiver down {name}'s spine", "shiver down * spine"),
    ("not only ... but also", "not only * but also"),
    ("not only… but also", "not only * but also"),
    ("a mix of ... and ...", "a mix of * and"),
    ("不是……而是", "不是*而是"),
    ("不是X，而是Y", "不是*，而是"),
    ("不是*，而是", "不是*，而是"),
    ('"pools of *"', "pools of *"),
    (r"\bozone\b", r"/\bozone\b/i"),
    (r"/not \w+, \w+, but/i", r"/not \w+, \w+, but/i"),
]
PLAIN = [
    ("[name] let out a sigh", "let out a sigh"),
    ("[Name]'s eyes widened", "eyes widened"),
    ("something akin to X", "something akin to"),
    ("Moreover, ...", "Moreover"),
    ("...for now", "for now"),
    ('"damn: +3"', "damn: +3"),
    ("**smirk**", "smirk"),
    ("cafe\u0301", "café"),
]
AS_TYPED = [
    *("Mr. X", "Generation X", "X-ray", "catch 22", "10:30", "and/or", "24/7", "w/o", "*smirks*"),
    *("maybe, just maybe", "mind, body, and soul", "low, soft", "no, no, no", "well, well"),
    *("...", "Well...", "I... I don't know", "[OOC]", "<|im_end|>", "<think>", "{{user}}", "，"),
    *("A shiver ran", "(laughs)", "*", "—", '"', "GPT-4", "f*ck", "Plan B", "{{char}} purrs"),
]


def read(line):
    return [(entry.text, entry.mode) for entry in typed.read_line(line, LIKE).entries]


@pytest.mark.parametrize(("line", "pattern"), READINGS)
def test_shorthand_becomes_a_pattern(line, pattern):
    assert read(line) == [(pattern, Mode.PATTERN)]


@pytest.mark.parametrize(("line", "text"), [*PLAIN, *zip(AS_TYPED, AS_TYPED, strict=True)])
def test_a_phrase_stays_a_phrase(line, text):
    assert read(line) == [(text, Mode.WORD)]


@pytest.mark.parametrize(
    ("line", "hit", "spared"),
    [
        ("knuckl* whit*", "Her knuckles whitened.", "Her knuckles bled white."),
        ("trembl* hand*", "with trembling hands", "a trembling voice"),
        ("his/her eye* darken*", "Her eyes darkened.", "Its eyes darkened."),
        ("clench* [his] jaw", "He clenched his jaw.", "He clenched his jawbone."),
        ("the weight of X settled", "The weight of her words settled.", "The weight settled."),
    ],
)
def test_it_matches_what_was_meant(line, hit, spared):
    matcher = Matcher(typed.read_line(line, Entry("…")).entries)
    assert (len(matcher.find(hit)), matcher.find(spared)) == (1, [])


@pytest.mark.parametrize(
    ("line", "texts"),
    [
        ("仿佛，不易察觉、指节泛白", ["仿佛", "不易察觉", "指节泛白"]),
        ("仿佛； 一丝、", ["仿佛", "一丝"]),
        ("smirk, purr, rasp", ["smirk", "purr", "rasp"]),
        ("glint / gleam", ["glint", "gleam"]),
        ("glint/gleam", ["glint", "gleam"]),
        ('"low, soft", "purr"', ["low, soft", "purr"]),
    ],
)
def test_a_line_may_hold_several(line, texts):
    found = typed.read_line(line, LIKE)
    assert [(e.text, e.bias, e.tags, e.inflect) for e in found.entries] == [
        (text, -9, ("mine",), True) for text in texts
    ]
    assert found.note.startswith("Read as")


def test_the_note_names_a_typed_strength():
    assert typed.read_line("smirk: ban", LIKE).note == "Read as “smirk”, banned."
    assert typed.read_line("smirk (-5)", LIKE).note == "Read as “smirk”, at −5."


@pytest.mark.parametrize(
    ("line", "bias"),
    [("damn: +3", 3), ("damn -3", -3), ("damn (−2,5)", -2.5), ("-3 damn", -3), ("damn: ban", BAN)],
)
def test_a_signed_number_is_the_bias(line, bias):
    found = typed.read_line(line, LIKE)
    assert [(e.text, e.bias) for e in found.weighted] == [("damn", bias)]


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("damn: 3", "rarer or commoner"),
        ("damn: +300", "from −100 to 100"),
        ("rasp: -5x", "can't be told"),
        ("eyes darken / go dark", "two phrases, or one"),
        ("[Verb]. [Verb].", "nearly everything"),
        ("X and Y", "nearly everything"),
        ("the [thing]", "nearly everything"),
        ("(eye|eyes glint", "never closed"),
        ("/(/", "not a valid"),
        ("/.*/", "nearly everything"),
        ("  ", "needs a word"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_reason(line, why):
    with pytest.raises(LtbiasError, match=why):
        typed.read_line(line, LIKE)
    with pytest.raises(LtbiasError, match=why):
        typed.retyped(Entry("smirk"), line)


def test_tokens_and_other_modes():
    assert read("[12, 34]") == [("[12, 34]", Mode.IDS)]
    assert read("{Elara}") == [("Elara", Mode.EXACT)]
    assert read('" murm"') == read("␣murm") == [(" murm", Mode.EXACT)]
    [entry] = typed.read_line("his/her: +3, a, b", Entry("…", mode=Mode.EXACT)).entries
    assert (entry.text, entry.bias) == ("his/her: +3, a, b", -5)


def test_retyping_reads_as_typing_does():
    assert typed.retyped(Entry("smirk"), "his/her eyes")["mode"] is Mode.PATTERN
    assert typed.retyped(Entry("smirk(s)", mode=Mode.PATTERN), "smirk")["mode"] is Mode.WORD
    assert typed.retyped(Entry("smirk", -9), "damn: +3")["bias"] == 3
    assert typed.retyped(Entry("smirk", -9, note="why"), "purr").items() >= {
        ("bias", -9),
        ("note", "why"),
    }
    with pytest.raises(LtbiasError, match="one entry"):
        typed.retyped(Entry("smirk"), "smirk, purr, rasp")


@pytest.mark.parametrize(
    ("selected", "text"),
    [
        ("Strength: +3", "Strength: +3"),
        (' *A shiver ran\ndown her spine.* "', "A shiver ran down her spine"),
        ("I *can't* help it,", "I can't help it"),
        ("slow, deliberate, measured", "slow, deliberate, measured"),
        ("yes/no ... X", "yes/no ... X"),
        ("A beat.", "A beat."),
        ("—", "—"),
        ("*", "*"),
    ],
)
def test_text_from_a_reply_is_one_banned_phrase(selected, text):
    entry = typed.of_prose(selected)
    assert (entry.text, entry.bias, entry.mode, entry.inflect) == (text, BAN, Mode.WORD, True)


def test_a_command_to_ban_reads_shorthand_but_never_boosts():
    found = [*typed.of_command("his/her eyes"), *typed.of_command("Luck: +3")]
    assert [(e.text, e.bias) for e in found] == [("(his|her) eyes", BAN), ("Luck: +3", BAN)]


def test_a_paste_of_several_is_told_from_one():
    assert all(map(typed.is_several, ["a\nb", "smirk, purr, rasp", "a\tb"]))
    assert not any(map(typed.is_several, ["well, well", "[1, 2, 3]", "not X, not Y, but Z"]))


@pytest.mark.parametrize(
    ("line", "text", "mode"),
    [
        ("eyes <b>sparkled", "eyes <b>sparkled", Mode.WORD),
        ("she kept [verb]ing at him", "she kept * at him", Mode.PATTERN),
    ],
)
def test_a_placeholder_that_touches_a_word_never_leaves_a_stray_star(line, text, mode):
    (entry,) = typed.read_line(line, Entry("…")).entries
    assert (entry.text, entry.mode) == (text, mode)


@pytest.mark.parametrize("line", ["smirk: BAN", "smirk: Banned", "smirk: -INF"])
def test_a_ban_is_read_in_any_case(line):
    (entry,) = typed.read_line(line, Entry("…")).entries
    assert (entry.text, entry.bias) == ("smirk", BAN)
