import json
from pathlib import Path

import pytest

from ltbias_gui import profile_json
from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import (
    Aim,
    Entry,
    LastExport,
    Mode,
    Override,
    Profile,
    bias_meaning,
    parse_bias,
)

SAMPLE = Path(__file__).with_name("format-1.json")
"""As the first release stored it. Never edit it: later releases must go on reading it."""


def test_format_1_opens_whole():
    profile = profile_json.loads(SAMPLE.read_bytes(), "sample")
    assert profile == Profile(
        name="Noir – 夜",
        model="L3-8B-Stheno-v3.2",
        model_vocabulary="llama3",
        tokenizer="cl100k",
        destination="sillytavern-text/tabby",
        aim=Aim.CAREFUL,
        language="de",
        protected=("Elowen",),
        includes=("base-0a1b2c3d",),
        chat_counts="0123456789abcdef",
        last_export=LastExport("openai", "noir.json", "", "ab12", "2026-12-25T12:00:00+00:00"),
        key="format-1",
        entries=(
            Entry("smirk", -5, inflect=True, tags=("face",), note="Too often", key="a"),
            Entry(
                " murm", -2.5, Mode.EXACT, False, origin="st-chat", source="SillyTavern", key="b"
            ),
            Entry("—", -100, Mode.CONTAINING, overrides=(Override(2345, "—", False),), key="c"),
            Entry("[11, 12]", 2, Mode.IDS, ids=(11, 12), vocabulary="gpt2", sequence=True, key="d"),
        ),
    )
    assert profile_json.loads(profile_json.dumps(profile), "again") == profile


def test_each_entry_has_one_line_whatever_its_text():
    texts = ('}, {"text": ', "}, {", "two\nlines")
    profile = Profile("x", entries=tuple(Entry(text, mode=Mode.EXACT, note=text) for text in texts))
    written = profile_json.dumps(profile)
    assert [json.loads(line.rstrip(","))["text"] for line in written.splitlines()[-5:-2]] == [
        *texts
    ]
    assert profile_json.loads(written, "x") == profile


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_profile_saved_by_notepad_opens(encoding):
    text = SAMPLE.read_text("utf-8").replace("\n", "\r\n")
    assert profile_json.loads(text.encode(encoding), "x").name == "Noir – 夜"


@pytest.mark.parametrize(
    "damage",
    [
        {"bias": 500},
        {"bias": float("nan")},
        {"bias": "5"},
        {"text": ""},
        {"mode": "x"},
        {"tags": [1]},
    ],
)
def test_a_bad_entry_is_named(damage):
    document = json.loads(SAMPLE.read_bytes())
    document["entries"][1] |= damage
    with pytest.raises(LtbiasError, match=r"^noir\.json, entry 2: "):
        profile_json.loads(json.dumps(document), "noir.json")


@pytest.mark.parametrize("text", ["500", "nan", "inf", "", "five"])
def test_a_bad_bias_is_refused(text):
    with pytest.raises(LtbiasError, match="−100 to 100"):
        parse_bias(text)


def test_a_bias_is_put_into_words():
    meanings = [bias_meaning(parse_bias(text)) for text in ("−5", "-1", "2,0", "0", "ban")]
    assert meanings == ["odds ÷ 150", "odds ÷ 2.7", "odds × 7.4", "no effect", "never written"]
