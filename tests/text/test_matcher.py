from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ltbias_gui.profile import Entry, Mode, Origin
from ltbias_gui.text.matcher import MOST_HELD, Matcher, outermost
from ltbias_gui.text.reasoning import answer_start, opens_reasoning, without_reasoning


def pattern(text):
    return Entry(text, mode=Mode.PATTERN)


def found(entry, text, protected=()):
    matcher = Matcher([Entry(entry) if isinstance(entry, str) else entry], protected, "en")
    return [text[match.start : match.end] for match in matcher.find(text)]


@pytest.mark.parametrize(
    ("entry", "text", "expected"),
    [
        ("won", "She won't. He WON. It's won’t, _won_", ["WON", "won"]),
        ("Elara", "Elara's elara’ll Elaras", ["Elara", "elara"]),
        ("aria", "Maria sang an aria, arias", ["aria"]),
        ("clock", "six o'clock", []),
        ("amour", "L’amour", ["amour"]),
        ("couldn't help", "Couldn’t\n help", ["Couldn’t\n help"]),
        ("room 101", "room 1011, room 101.", ["room 101"]),
        ("ha ha", "ha ha ha", ["ha ha"]),
        ("—", "so—the", ["—"]),
        ("一丝", "闪过一丝笑意", ["一丝"]),
        ("미소", "미소를", ["미소"]),
        ("कम", "कमी कम", ["कम"]),
        ("ışık", "İİ ışık", ["ışık"]),
        ("a * b", "a x b, a * b", ["a * b"]),
        (Entry("take a deep breath", inflect=True), "took a deep breath", ["took a deep breath"]),
        (Entry("take a deep breath"), "took a deep breath", []),
        (Entry(" Smirk", mode=Mode.EXACT), "Smirk smirk Smirks Smirk", ["Smirk"]),
        (Entry("\n\n", mode=Mode.EXACT), "a\nb\n\nc", ["\n\n"]),
        (Entry("ari", mode=Mode.CONTAINING), "Maria ARI", ["ari"]),
        (Entry(r"/\p{Han}/", mode=Mode.CONTAINING), "a 一 b", ["一"]),
        (
            Entry("sent a shive", origin=Origin.STRING_BAN),
            "resent a shive sent a shiver",
            ["sent a shiver"],
        ),
        (
            Entry("(her|his) eye shin", mode=Mode.PATTERN, origin=Origin.STRING_BAN),
            "His eye shining",
            ["His eye shining"],
        ),
        (Entry("mischie", origin=Origin.STRING_BAN), "Mischievous", ["Mischievous"]),
        (Entry("rain", origin=Origin.STRING_BAN), "rainbow brain rain", ["rain"]),
        ("'s eyes", "Elara’s eyes", ["’s eyes"]),
        (Entry.of_ids([1], -5), "[1]", []),
        (pattern("(down|up) [his/her] spine"), "Up her spine, up my spine", ["Up her spine"]),
        (pattern("smirk(s)"), "smirk smirks smirked", ["smirk", "smirks"]),
        (pattern("not *, but"), "Not a b c d e, but. not a b c d e f, but", ["Not a b c d e, but"]),
        (pattern("not *, but"), "not, but. not so. Yes, but. not a\nb, but. knot a, but", []),
        (pattern("a mix of * and *"), "a mix of awe and sheer dread", ["a mix of awe and sheer"]),
        (pattern("* softly"), "Softly, he said softly", ["said softly"]),
        (pattern("不是*，而是"), "这不是愤怒，而是恐惧。不是。好，而是", ["不是愤怒，而是"]),
        (pattern(r"/\bozone\b/i"), "Ozone, ozones", ["Ozone"]),
    ],
)
def test_what_matches(entry, text, expected):
    assert found(entry, text) == expected


def test_protected_words_are_safe_but_do_not_shield_a_phrase():
    assert found("Stark", "Arya Stark, stark", ["Arya Stark"]) == ["stark"]
    assert found(Entry("era", mode=Mode.CONTAINING), "Seraphina's era", ["Seraphina"]) == ["era"]
    assert found("heart hammered", "heart hammered", ["heart"]) == ["heart hammered"]


def test_entries_may_overlap_and_the_outermost_counts():
    matches = Matcher([Entry("whisper"), Entry("a whisper"), Entry("a")]).find("a whisper")
    assert [match.entry.text for match in matches] == ["a whisper", "a", "whisper"]
    assert [match.entry.text for match in outermost(matches)] == ["a whisper"]


def test_a_bad_pattern_is_named_and_the_rest_work():
    bad = pattern("/(/")
    matcher = Matcher([bad, Entry("smirk")])
    assert "not a valid regular expression" in matcher.refused[bad.key]
    assert len(matcher.find("smirk")) == 1


@pytest.mark.parametrize(
    ("text", "held"),
    [
        ("She felt a shiver do", "shiver do"),
        ("She felt a shiver of", ""),
        ("She felt a shiver down", "shiver down"),
        ("Mar", ""),
        ("Maria", ""),
        ("an ar", "ar"),
        ("I don't", ""),
        ("It was not a cat", "not a cat"),
        ("It was not a cat.", ""),
        ("smell of ozo", "ozo"),
    ],
)
def test_a_stream_holds_only_what_could_still_match(text, held):
    entries = [Entry("shiver down"), Entry("aria"), pattern("not *, but"), pattern(r"/\bozone\b/")]
    matches, settled = Matcher(entries).scan(text, 0)
    assert (matches, text[settled:]) == ([], held)


def test_an_open_ended_expression_holds_a_bounded_stretch():
    text = "Once " + "word " * 200
    assert Matcher([pattern("/Once.*forever/")]).scan(text, 0).settled == len(text) - MOST_HELD


STREAMED = Matcher(
    [
        *map(
            Entry,
            ("won", "aria", "won't go", "amour", "go go", "一丝", "go, aria", "it's", "'s go"),
        ),
        *(Entry(text, origin=Origin.STRING_BAN) for text in ("amour", "not go")),
        Entry("Go ", mode=Mode.EXACT),
        Entry("ri", mode=Mode.CONTAINING),
        *map(pattern, ("not *, but", "(a |)go * won", r"/\bozone\b(?! go)/i")),
    ],
    ["Maria", "aria won"],
)
PIECES = [
    *[
        "won",
        "aria",
        "M",
        "go",
        "Go",
        "not",
        "but",
        "ozone",
        "amour",
        "l",
        "it",
        "s",
        "ll",
        "t",
        "a",
        "一",
        "丝",
        "'",
        "’",
        ",",
        ".",
        "\n",
    ],
    *"     ",
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), min_size=8, max_size=40), st.integers(1, 6))
def test_any_chunking_finds_the_same(pieces, size):
    text = "".join(pieces)
    matches, marks = [], [0]
    for end in (*range(size, len(text), size), len(text)):
        scan = STREAMED.scan(text[:end], marks[-1], final=end == len(text))
        matches += scan.matches
        marks.append(scan.settled)
    assert matches == STREAMED.find(text)
    assert all(a <= b for a, b in pairwise(marks)) and marks[-1] == len(text)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("<think>hm</think>Yes", "Yes"),
        ("[THINK]hm[/THINK]Yes", "Yes"),
        ("hm</think> Yes", "Yes"),
        ("Yes <Thinking>cut off", "Yes"),
        ("I think so", "I think so"),
    ],
)
def test_reasoning_is_left_out(text, answer):
    assert without_reasoning(text) == answer


def test_where_a_streamed_answer_starts():
    assert [answer_start(text) for text in ("\n<th", "[THINK]a", "<b>", "Hi")] == [None, None, 0, 0]
    assert answer_start("<think>a</think>Hi") == 16
    assert opens_reasoning("assistant\n<think>\n") and not opens_reasoning("<think></think>\n")
    assert answer_start("a</think>Hi", inside=True) == 9
