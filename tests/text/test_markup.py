"""Emphasis, code, URLs and tags, and the cast."""

import pytest

from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text.cast import PERSONA_PACK, Cast
from ltbias_gui.text.matcher import Matcher
from tests.text.samples import pattern, worded


def found(entries, text, cast=None):
    matcher = Matcher(entries, (), "en").with_cast(cast or Cast())
    return [text[start:end] for start, end, _ in matcher.find(text)]


@pytest.mark.parametrize("mark", ["*{}*", "**{}**", "_{}_", "***{}***", "~~{}~~", "<em>{}</em>"])
@pytest.mark.parametrize(
    "entry",
    [
        Entry("could help but"),
        worded("could help but"),
        pattern("could * but"),
        pattern(r"/\bcould help but/"),
    ],
)
def test_emphasis_is_no_part_of_a_wording(entry, mark):
    phrase = f"could {mark.format('help')} but"
    assert found([entry], f"I {phrase} go") == [phrase]


@pytest.mark.parametrize(
    "markup",
    [
        "`a smirk`",
        "``a ` smirk``",
        "`Mood: smirk\nTime: noon`",
        "\n```\nsmirk\n\n```\n",
        "Status: ```yaml\nmood: smirk\n```",
        "\n````\n```\nsmirk\n````\n",
        "\n~~~\nsmirk\n~~~\n",
        "https://example.com/a-smirk?x=1",
        "www.smirk.com",
        '<img alt="a smirk"\n  src=smirk.png>',
        "<smirk></smirk>",
        "<!-- a smirk\n\n-->",
        "<style>.smirk {}</style>",
        "<CODE>smirk</CODE>",
    ],
)
def test_code_urls_and_tags_are_not_prose(markup):
    for entry in (Entry("smirk"), Entry("mirk", mode=Mode.CONTAINING), pattern("/smirk/")):
        text = f"smirk {markup} smirk"
        ends = [match.end for match in Matcher([entry]).find(text)]
        assert ends == [5, len(text)]


@pytest.mark.parametrize(
    "text",
    [
        "a ` and a smirk",
        "a `\n\nsmirk`",
        "don`t smirk, can`t",
        "1 < 2, a smirk, 3 > 2",
        "<3 smirk >",
        "<he gave a smirk>",
        "<div>smirk</div>",
        "so.\n~~~\n\nA smirk\n~~~\n",
        "[smirk](https://example.com)",
        "one ``` smirk",
    ],
)
def test_what_only_looks_like_markup_is_prose(text):
    assert found([Entry("smirk")], text) == ["smirk"]


def test_a_phrase_does_not_reach_across_code():
    assert (
        found([pattern("not *, but"), worded("her mind raced")], "not `a`, but her mind `a` raced")
        == []
    )


def test_an_entry_that_names_a_mark_still_finds_it():
    star = Entry("*", mode=Mode.CONTAINING)
    assert found([star], "*Hi* `2*3`") == ["*", "*"]
    assert found([Entry("*smirks*")], "smirks *smirks*") == ["*smirks*"]
    assert found([pattern(r"/\*\w+\*/"), Entry("<br>")], "*Hi*<br>") == ["*Hi*", "<br>"]


def test_the_cast_can_always_be_named():
    entries = [
        *map(Entry, ("Elara", "Voss", "Lyra", "whisper")),
        Entry("ara", mode=Mode.CONTAINING),
    ]
    text = "Elara's whisper to Whisper: Miss Voss, Lyra"
    assert found(entries, text, Cast("Elara Voss", others=("Whisper",))) == ["whisper", "Lyra"]


def test_only_dont_speak_for_me_counts_in_the_personas_name():
    assert found([Entry("Ann"), Entry("{{user}}")], "Ann", Cast(user="Ann")) == []
    assert found([Entry("Ann", source=PERSONA_PACK)], "Ann", Cast(user="Ann")) == ["Ann"]


@pytest.mark.parametrize(
    "entry",
    [
        Entry("{{User}} nods"),
        worded("{{user}} nodded"),
        Entry("{{user}} nods", mode=Mode.EXACT),
        Entry("{{user}} nods", mode=Mode.CONTAINING),
        pattern("({{char}}|{{user}}) nod(s)"),
        pattern(r"/{{user}} nods?/"),
    ],
)
def test_macros_mean_the_current_names(entry):
    matcher, text = Matcher([entry], (), "en"), "Dr. A+ nods. Bo nods."
    for name in ("Dr. A+", "Bo"):
        matches = matcher.with_cast(Cast(user=name)).find(text)
        assert [text[start:end] for start, end, _ in matches] == [f"{name} nods"]
    assert matcher.find(text) == []
