import json
from pathlib import Path

import pytest

from ltbias_gui import profile_json
from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import (
    Aim,
    Entry,
    ImportedList,
    ImportedRow,
    LastExport,
    Mode,
    Origin,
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
        last_export=LastExport(
            "openai",
            "noir.json",
            "",
            "ab12",
            "2026-12-25T12:00:00+00:00",
            (),
            "sillytavern-text/tabby",
        ),
        key="format-1",
        entries=(
            Entry("smirk", -5, inflect=True, tags=("face",), note="Too often", key="a"),
            Entry(
                " murm",
                -2.5,
                Mode.EXACT,
                False,
                origin=Origin.CHAT_BIAS,
                source="SillyTavern",
                key="b",
            ),
            Entry("—", -100, Mode.CONTAINING, overrides=(Override(2345, "—", False),), key="c"),
            Entry("[11, 12]", 2, Mode.IDS, ids=(11, 12), vocabulary="gpt2", sequence=True, key="d"),
        ),
    )
    assert profile_json.loads(profile_json.dumps(profile), "again") == profile


def test_format_2_opens_whole():
    sample = SAMPLE.with_name("format-2.json")
    profile = profile_json.loads(sample.read_bytes(), "sample")
    assert profile == Profile(
        name="Noir",
        model="Qwen3.5-27B",
        model_architecture="recurrent",
        language="en",
        shared_list="0a1b2c3d4e5f",
        max_ids=300,
        max_strings=100,
        persona="Ann",
        characters=("Seraphina",),
        last_export=LastExport("openai", "", "", "ab12", "2026-12-25", ("face",), "relay"),
        key="format-2",
        entries=(
            Entry("not *, but", -100, Mode.PATTERN, source="roleplay-cliches", key="a"),
            Entry("smirk", -2.5, enabled=False, own=True, key="b"),
        ),
    )
    assert profile_json.loads(profile_json.dumps(profile), "again") == profile


def test_what_format_1_let_pass_still_opens():
    row = {"text": "smirk", "bias": -5, "mode": " Exact ", "key": "", "source": 5, "x": None}
    document = {"format": "ltbias-profile", "version": 1, "name": "a\nb", "entries": [row]}
    document |= {"aim": "STRONG", "last_export": {}, "characters": "Ann", "x": float("nan")}
    profile = profile_json.loads(json.dumps(document), "x")
    assert (profile.name, profile.aim, profile.last_export) == ("a b", Aim.STRONG, None)
    assert [(entry.mode, entry.source) for entry in profile.entries] == [(Mode.EXACT, "")]


def test_rows_without_a_key_get_the_same_one_at_each_read():
    rows = [{"text": "a", "bias": 1}] * 2 + [{"text": "b", "bias": 1, "key": "k"}] * 2
    document = {"format": "ltbias-profile", "version": 2, "name": "x", "key": "x"}
    first = profile_json.from_json(document | {"entries": rows}, "x").entries
    assert len({entry.key for entry in first}) == 4
    longer = [{"text": "new", "bias": 1}, *rows]
    assert profile_json.from_json(document | {"entries": longer}, "x").entries[1:] == first


def test_each_entry_has_one_line_whatever_its_text():
    texts = ('}, {"text": ', "}, {", "two\nlines")
    profile = Profile("x", entries=tuple(Entry(text, mode=Mode.EXACT, note=text) for text in texts))
    written = profile_json.dumps(profile)
    assert [json.loads(line.rstrip(","))["text"] for line in written.splitlines()[-5:-2]] == [
        *texts
    ]
    assert profile_json.loads(written, "x") == profile


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_profile_saved_by_notepad_opens(encoding):
    text = SAMPLE.read_text("utf-8").replace("\n", "\r\n")
    assert profile_json.loads(text.encode(encoding), "x").name == "Noir – 夜"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"bias": 500}, "from −100 to 100, not 500"),
        ({"bias": float("nan")}, "from −100 to 100"),
        ({"bias": 10**400}, "bias"),
        ({"bias": "5"}, "“bias” must be a number"),
        ({"bias": True}, "“bias” must be a number"),
        ({"text": ""}, "needs a word"),
        ({"text": "\ud800"}, "broken character"),
        ({"mode": "x"}, "“mode” must be one of word, exact"),
        ({"tags": [1]}, "each item of “tags” must be text"),
        ({"tags": "face"}, "“tags” must be a list"),
        ({"enabled": "no"}, "“enabled” must be true or false"),
        ({"overrides": [{"token": 1}]}, "each item of “overrides” needs “piece”"),
    ],
)
def test_a_bad_entry_is_named_with_the_cause(damage, cause):
    document = json.loads(SAMPLE.read_bytes())
    document["entries"][1] |= damage
    with pytest.raises(LtbiasError, match=rf"^noir\.json, entry 2: .*{cause}"):
        profile_json.loads(json.dumps(document), "noir.json")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"careful",', b'"careful"', "noir.json, line 10, column 3: expecting ','"),
        (b"Elowen", b"\xc9lowen", "noir.json, line 11: this is not UTF-8"),
        (b'"d"}', b'"d"},', "line 21, column 3: there is a comma too many"),
        (b'"name"', b'"title"', "noir.json: “name” is missing"),
        (b'["Elowen"]', b'"Elowen"', "noir.json: “protected” must be a list"),
    ],
)
def test_a_slip_in_a_hand_edit_is_named_with_its_place(old, new, message):
    with pytest.raises(LtbiasError, match=message):
        profile_json.loads(SAMPLE.read_bytes().replace(old, new), "noir.json")


@pytest.mark.parametrize("text", ["500", "nan", "inf", "", "five"])
def test_a_bad_bias_is_refused(text):
    with pytest.raises(LtbiasError, match="−100 to 100"):
        parse_bias(text)


def test_a_bias_is_put_into_words():
    meanings = [bias_meaning(parse_bias(text)) for text in ("−5", "-1", "2,0", "0", "ban")]
    assert meanings == ["odds ÷ 150", "odds ÷ 2.7", "odds × 7.4", "no effect", "never written"]


def test_format_3_opens_whole_and_is_written_as_it_was():
    text = SAMPLE.with_name("format-3.json").read_text("utf-8")
    profile = profile_json.loads(text, "sample")
    rows = (
        ImportedRow("her mind raced", Mode.WORD, -100, True, "a"),
        ImportedRow("orbs", Mode.WORD, -5, True, ""),
    )
    assert profile.imports == (ImportedList("slop.txt", rows, -100, True, "penalty", False),)
    assert [(entry.spared, entry.narration_only) for entry in profile.entries] == [
        (("my mind races",), False),
        ((), True),
    ]
    assert profile_json.dumps(profile) == text


def test_each_entry_has_one_line_whatever_it_holds():
    awkward = '}, {"text": "x"}, {'
    entries = (
        Entry(awkward, note=awkward, tags=(awkward, "text")),
        Entry("smirk", -2.5, overrides=(Override(1, awkward, True), Override(2, "b", False))),
    )
    profile = Profile("Noir", entries=entries)
    text = profile_json.dumps(profile)
    rows = [json.loads(line.rstrip(",")) for line in text.splitlines()[-4:-2]]
    assert [(row["text"], row["bias"]) for row in rows] == [(awkward, -5), ("smirk", -2.5)]
    assert profile_json.loads(text, "written") == profile


def test_an_entry_that_was_read_is_changed_and_checked_like_any_other():
    read = profile_json.loads(profile_json.dumps(Profile("N", entries=(Entry("a"),))), "written")
    (entry,) = read.entries
    assert entry.changed({"note": "b", "bias": 1}) == Entry("a", 1, note="b", key=entry.key)
    assert (entry.note, entry.bias) == ("", -5)
    with pytest.raises(LtbiasError, match="from −100 to 100"):
        entry.changed({"bias": 101})
