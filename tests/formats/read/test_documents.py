import json
import re

import pytest

from ltbias_gui import profile_json
from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read.reader import read_text
from ltbias_gui.profile import Entry, Mode, Profile

IDS = [("[12]", -100), ("[34]", 2)]
BANNED_IDS = [("[12]", -100), ("[34]", -100)]
BANS = [("smirk", -100), (" a b", -100)]
WORDS = [("smirk", -5), ("a b", -2.5)]
MIKUPAD = {"bias": {"/12/": {"ids": [12], "power": -100}, "/34/": {"power": 2}}, "model": "none"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"12": -100, "34": 2}', IDS),
        ('{"model": "m", "messages": [], "logit_bias": {"12": -100, "34": "2"}}', IDS),
        ('{"logit_bias": [[12, false], [34, 2]]}', IDS),
        ("[[12, -100], [34, 2]]", IDS),
        ('[["[[12]]", -100], ["[[34]]", 2]]', IDS),
        ('[{"text": "[12]", "value": -100}, {"text": "[34]", "value": 2}]', IDS),
        ('[{"token": 12, "bias": -100}, {"token": 34, "bias": 2}]', IDS),
        ("12:-100, 34:2", IDS),
        ("12:-100,34:2,", IDS),
        ('{"params": {"logit_bias": "12:-100, 34:2"}}', IDS),
        ("llama-server -m x.gguf --logit-bias 12-inf \\\n  -l 34+2", IDS),
        (json.dumps({"name": '"Demo"', "logitBias": json.dumps(MIKUPAD)}), IDS),
        ('{"sequence_bias": [[[12], -100.0], [[34], 2.0]]}', IDS),
        ('{"savedsettings": {"logitbiasdict": {"12": -100, "34": 2}, "tokenbans": ""}}', IDS),
        ('"logit_bias": {"12": -100, "34": 2},', IDS),
        ('"12": -100,\n"34": 2,', IDS),
        ("{12: -100, 34: 2}", IDS),
        ("logit_bias = {12: -100, 34: +2}", IDS),
        ("logit_bias:\n  12: -100\n  34: 2", IDS),
        (
            'reply = client.create(\n    model="m",\n    logit_bias={12: -100, 34: 2},\n)',
            IDS,
        ),
        ("""curl $URL -d '{"prompt": "x", "logit_bias": [[12,false],[34,2]]}'""", IDS),
        ("12,34", BANNED_IDS),
        ("[12, 34]", BANNED_IDS),
        ('{"banned_tokens": [12, 34]}', BANNED_IDS),
        ('{"custom_token_bans": "12,34"}', BANNED_IDS),
        ('{"bad_words_ids": [[12], [34]]}', BANNED_IDS),
        ('{"banned_tokens": ["smirk", " a b"], "stop_sequence": ["You:"]}', BANS),
        ('{"extra_body": {"bad_words": ["smirk", " a b"]}}', BANS),
        ('{"banned_strings": "[\\"smirk\\", \\" a b\\"]"}', BANS),
        ('banned_strings:\n  - smirk\n  - " a b"', BANS),
        ('{"custom_include_body": "banned_strings: [smirk, \' a b\']"}', BANS),
        ("smirk||$|| a b", BANS),
        ('{"tokenbans": "smirk||$|| a b"}', BANS),
        ('BANNED = [\n  "smirk",  # why\n  " a b",\n]', ["smirk", " a b"]),
        ('[["smirk", -5], ["a b", -2.5]]', WORDS),
        ('{"smirk": -5, "a b": -2.5}', WORDS),
        ('{"smirk": {"bias": -5}, "a b": {"bias": -2.5, "note": "x"}}', WORDS),
        ('{"logit_bias": {"12": null}}', ["[12]"]),
        ("{smirk: -5, /* why */ 'a b': -2.5,} // done", WORDS),
        ('{"text": "smirk", "value": -5},\n{"text": "a b", "value": -2.5},', WORDS),
        ('{"word": "smirk", "bias": -5}\n{"word": "a b", "bias": -2.5}', WORDS),
        ('My list:\n[{text: "smirk", value: -5}, {text: "a b", value: "-2.5"}]\nEnjoy', WORDS),
        (json.dumps('[["smirk", -5], ["a b", -2.5]]'), WORDS),
        ('```json\n{"smirk": -5,\n"a b": -2.5}\n```', WORDS),
        ('{"entries": [{"text": "smirk", "bias": -5}, {"text": "a b", "bias": -2.5}]}', WORDS),
        ('{"phraseBias": [{"seq": "smirk", "bias": -0.1}, {"seq": "a b", "bias": -0.05}]}', WORDS),
        ('{"name": "x", "bias": [["smirk", -5], ["a b", -2.5]], "temperature": 80}', WORDS),
        ('[{"bias": -5, "words": ["smirk"]}, {"bias": -2.5, "words": ["a b"]}]', WORDS),
        ("- phrase: smirk\n  bias: -5\n- phrase: a b\n  bias: -2.5", WORDS),
        ("all:\n\t- phrase:\xa0smirk\n\t  bias: -5\n\t- phrase: a b\n\t  bias: -2.5", WORDS),
        ('{"smirk": [-5, 1], "a b": [-2.5, 1]}', WORDS),
        ('[[-5, "smirk"], [-2.5, "a b"]]', WORDS),
        ('[["smirk", -5, 7], ["a b", -2.5, 8]]', WORDS),
        ('{"12": -5, "smirk": -3}', [("[12]", -5), ("smirk", -3)]),
        ('{"version": 2, "verbs": ["smirk"], "others": ["a b"]}', ["smirk", "a b"]),
        ('["smirk", "42", "no"]', ["smirk", "42", "no"]),
        ('{"smirk": -5, "smirk": -2}', [("smirk", -5), ("smirk", -2)]),
        ("[[12, 34, 56], [78]]", [("[12, 34, 56]", -100), ("[78]", -100)]),
        ('{"12": -250, "34": 1e99}', [("[12]", -100), ("[34]", 100)]),
        ('[["a\\\\n", -5], ["Purr", -101]]', [("a\n", -5), ("Purr", -100)]),
    ],
)
def test_formats(rows, text, expected):
    assert rows(text) == expected


def described(text):
    return [(e.text, e.bias, e.mode.value, e.origin) for e in read_text(text).entries]


def biases(*texts):
    return [{"text": text, "value": -1} for text in texts]


def test_chat_rows_go_as_typed():
    assert described(json.dumps(biases(" murm", "{x}", "[A", "[558]", " "))) == [
        (" murm", -1, "exact", "st-chat"),
        ("{x}", -1, "exact", "st-chat"),
        ("[A", -1, "exact", "st-chat"),
        ("[558]", -1, "ids", "st-chat"),
        (" ", -1, "exact", "st-chat"),
    ]


def test_text_completion_rows_become_what_sillytavern_tokenizes():
    preset = {
        "temp": 1,
        "logit_bias": biases("ozone ", "{Elara}", "[1,2]", "[sic]"),
        "banned_tokens": 'smirk\r\n[21, 22]\n"shivers down"\n", once a "\n# x',
    }
    assert described(json.dumps(preset)) == [
        (" ozone", -1, "exact", "st-text"),
        ("Elara", -1, "exact", "st-text"),
        ("[1, 2]", -1, "ids", "st-text"),
        (" [sic]", -1, "exact", ""),
        ("smirk", -100, "exact", "st-ban"),
        ("[21, 22]", -100, "ids", "st-ban"),
        ("shivers down", -100, "word", "st-string"),
        (", once a ", -100, "exact", "st-string"),
        ("# x", -100, "exact", "st-ban"),
    ]


@pytest.mark.parametrize(
    "text",
    ['"a b"\n" c"\n', "“a b”\n“ c”", 'My bans\n\n"a b" \n" c"', '# bans\n"a b"\n\n" c"'],
)
def test_banned_strings_text(text):
    assert described(text) == [
        ("a b", -100, "word", "st-string"),
        (" c", -100, "exact", "st-string"),
    ]


def test_macros_stay_text_with_a_note():
    reading = read_text('smirk\n[21, 22]\n"shivers down"\n"{{random}} purrs"')
    assert [entry.text for entry in reading.entries] == [
        "smirk",
        "[21, 22]",
        "shivers down",
        "{{random}} purrs",
    ]
    assert {entry.bias for entry in reading.entries} == {-100}
    assert any("Macros" in note and "line 4" in note for note in reading.notes)


def test_novelai_keeps_sequences_whole():
    group = {
        "phrases": [
            {"sequences": [], "sequence": "shiver", "type": 2},
            {"sequences": [], "sequence": "12,34", "type": 1},
            {"sequences": [[5]], "type": 2},
        ],
        "bias": -0.1,
        "enabled": False,
    }
    reading = read_text(json.dumps({"phraseBiasGroups": [group]}))
    assert [(e.text, e.bias, e.sequence, e.enabled) for e in reading.entries] == [
        ("shiver", -5, False, False),
        ("[12, 34]", -5, True, False),
        ("[5]", -5, False, False),
    ]
    assert "−2 to 2" in reading.notes[0]


def test_risuai_text_is_exact_and_antislop_text_is_not():
    assert read_text('[["Sorry", -5]]').entries[0].mode is Mode.EXACT
    assert read_text('[["sorry", 0.1]]').entries[0].mode is Mode.WORD


def test_a_profile_comes_back_whole():
    profile = Profile("Noir", model="m", entries=(Entry("smirk", inflect=True),), protected=("Al",))
    reading = read_text(profile_json.dumps(profile))
    assert (reading.profile, reading.entries, reading.model) == (profile, profile.entries, "m")


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (" \n", "It is empty"),
        ("[]", "no list"),
        ('{"temperature": 1, "top_p": 0.9}', "no list"),
        ('{"name": "Al", "first_mes": "Hi", "tags": ["a"]}', "character card"),
        ('{"chat_metadata": {}}\n{"mes": "Hi"}', "chat log"),
        ('{"entries": {"0": {"key": ["a"], "content": "b"}}}', "lorebook"),
        ("# only a comment", "no words or phrases"),
        ('{"temp": 1, "logit_bias": [], "banned_tokens": ""}', "no biases or bans"),
        ('{"bias_preset_selected": "Mine", "prompts": [{"content": "x"}]}', "only names.*Mine"),
    ],
)
def test_no_entries_says_why(text, why):
    reading = read_text(text)
    assert not reading.entries
    assert re.search(why, reading.notes[0])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[\n{"text": "a", "value": -5},\n{"text": "b", "val', "line 3"),
        ('["a",\n"b",\n', "line 2.*ends too soon"),
        ('{"logit_bias": {"1": -5', "ends too soon"),
        ('["a", "b, "c"]', "quotation mark"),
        ("['smirk', 'it's']", "quotation mark"),
        ("{“smirk”: -5}", "must be straight"),
        ('[{"text": "a", "value": "lots"}]', "row 1.*“lots”"),
        ('[{"text": "a", "value": NaN}]', "row 1"),
        ('{"logit_bias": [[-3, 1]]}', "token id"),
        ('{"logit_bias": {"-3": 1}}', "token id"),
        ("banned_strings: &a [x]\nbad_words: *a", "line 2.*aliases"),
        ('{"format": "ltbias-profile", "version": 99}', "newer ltbias"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(LtbiasError, match=f"^mine.json.*{cause}"):
        read_text(text, "mine.json")
