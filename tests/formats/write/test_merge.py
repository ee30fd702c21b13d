import json

import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import BAN, Entry, Mode
from tests.formats.write.programs import reasons

TO = "sillytavern-text/koboldcpp"
OURS = ("name", "logit_bias", "banned_tokens", "extensions")
MINE = {
    "temp": 0.85,
    "json_schema": {"type": "object"},
    "logit_bias": [{"id": "e0", "text": "ozone", "value": -3}],
    "banned_tokens": 'smirk\r\n"barely above a whisper"\r\n',
    "extensions": {"other": [1]},
}
ENTRIES = [Entry("ozone"), Entry("barely above a whisper", BAN), Entry("voice low and", BAN)]


@pytest.fixture
def merge(export, tmp_path):
    def run(preset, entries=ENTRIES, to=TO, name="Mine.json", encoding="utf-8", **options):
        path = tmp_path / name
        text = preset if isinstance(preset, str) else json.dumps(preset)
        path.write_text(text, encoding=encoding)
        result, _ = export(to, entries, merge=path, **options)
        assert path.read_text(encoding=encoding) == text
        return result

    return run


def test_the_users_preset_keeps_all_it_had_under_a_new_name(merge):
    result = merge(MINE)
    merged = json.loads(result.content)
    assert f"{merged['name']}.json" == result.file_name == "Mine + Noir (llama3, koboldcpp) 1.json"
    assert set(merged) == {"name", *MINE}
    assert all(merged[key] == MINE[key] for key in MINE if key not in OURS)
    assert merged["logit_bias"][0] == MINE["logit_bias"][0]
    assert merged["banned_tokens"] == MINE["banned_tokens"] + '\n"voice low and"'
    assert merged["extensions"]["other"] == [1]


def test_a_second_merge_doubles_nothing(merge):
    first = json.loads(merge(MINE).content)
    name = first.pop("name")  # SillyTavern's own export leaves it to the file name
    second = json.loads(merge(first, name=f"{name}.json").content)
    assert second.pop("name") == "Mine + Noir (llama3, koboldcpp) 2"
    assert second == first


def test_merging_an_empty_profile_takes_out_only_our_rows(merge):
    emptied = json.loads(merge(merge(MINE).text, []).content)
    assert emptied == MINE | {"name": emptied["name"]}


def test_the_global_ban_list_is_never_overwritten(merge):
    result = merge(MINE | {"global_banned_tokens": "", "send_banned_tokens": False})
    assert set(json.loads(result.content)) == {"name", *MINE}
    assert any("global" in note for note in result.notes)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_presets_encoding_changes_nothing(merge, encoding):
    assert merge(MINE, encoding=encoding) == merge(MINE)


def test_a_guessed_encoding_is_named(merge):
    result = merge('{"temp": 1, "banned_tokens": "по спине пробежал холодок"}', encoding="cp1251")
    assert "по спине пробежал холодок" in result.text
    assert any("Windows-1251" in note for note in result.notes)


def test_half_a_character_in_the_preset_survives(merge):
    assert json.loads(merge(MINE | {"grammar": "\ud83d"}).content)["grammar"] == "\ud83d"


def test_a_master_export_gives_its_preset(merge):
    assert merge({"instruct": {}, "preset": MINE}).content == merge(MINE).content


@pytest.mark.parametrize(
    ("preset", "cause"),
    [
        ('{"temp": 1,', "line 1"),
        ("", "Mine.json"),
        ([{"text": "a", "value": 1}], "is a list, not a Text Completion preset"),
        ({"title": "x"}, "is not a Text Completion preset"),
        ({"temp": 1, "banned_tokens": ["a"]}, "“banned_tokens” must be text"),
        ({"temp": 1, "logit_bias": {"1": 2}}, "“logit_bias” must be a list"),
        ('{"temp": NaN}', "NaN"),
    ],
)
def test_a_broken_preset_is_refused_with_the_cause(merge, preset, cause):
    with pytest.raises(LtbiasError, match=cause):
        merge(preset)


@pytest.mark.parametrize(
    ("to", "file", "cause"),
    [
        (TO, "st-chat-preset-default.json", "is a Chat Completion preset"),
        (TO, "st-settings-default.json", "whole settings file"),
        (TO, "sillytavern/novelai-preset.json", "is a NovelAI preset"),
        (TO, "absent.json", "Can't read"),
        ("sillytavern-novelai", "st-text-preset-madlad.json", "is a Text Completion preset"),
        ("sillytavern-chat", "st-text-preset-madlad.json", "can't be merged"),
    ],
)
def test_the_wrong_kind_of_file_is_named(export, shared, to, file, cause):
    with pytest.raises(LtbiasError, match=cause):
        export(to, ENTRIES, merge=shared / "files" / file)


def test_novelai_is_by_merge_only(export):
    with pytest.raises(LtbiasError, match="blank your samplers"):
        export("sillytavern-novelai", ENTRIES)


def test_novelai_takes_text_on_its_own_scale(merge):
    entries = [
        Entry("ozone"),
        Entry("[sic]", 100),
        Entry("Elara", -25, Mode.EXACT),
        Entry("a whisper", BAN),
        Entry.of_ids([1, 2], -5, sequence=True),
        Entry.of_ids([3], -5, "qwen2"),
    ]
    result = merge({"temperature": 1.35, "phrase_rep_pen": "off"}, entries, "sillytavern-novelai")
    merged = json.loads(result.content)
    rows = {row["text"]: row["value"] for row in merged["logit_bias"]}
    assert rows == {"ozone": -0.1, "{ [sic]}": 2, "{Elara}": -0.5, "[1, 2]": -0.1}
    assert (merged["banned_tokens"], merged["temperature"]) == ("a whisper", 1.35)
    assert "another model" in reasons(result)["[3]"]


def test_novelai_stays_within_its_cap_with_the_users_rows(merge):
    mine = {"phrase_rep_pen": "off", "logit_bias": [{"text": "a", "value": 1}] * 1023}
    result = merge(mine, [Entry("mild", -1), Entry("strong", -9)], "sillytavern-novelai")
    assert [row["text"] for row in json.loads(result.content)["logit_bias"][1023:]] == ["strong"]
    assert "1024" in reasons(result)["mild"]


def test_agnai_gets_phrases_in_its_own_preset_and_never_a_key(merge):
    theirs = {"seq": "Bob:", "bias": -1}
    mine = {"temp": 0.7, "tailFreeSampling": 1, "thirdPartyKey": "sk-1", "phraseBias": [theirs]}
    entries = [
        Entry("ozone"),
        Entry("(up|down) her spine", BAN, Mode.PATTERN),
        Entry.of_ids([3], -5),
    ]
    result = merge(mine, entries, "agnai")
    merged = json.loads(result.content)
    rows = {row["seq"]: row["bias"] for row in merged["phraseBias"]}
    assert rows == {"Bob:": -1, " up her spine": -2, " down her spine": -2, " ozone": -0.1}
    assert merged["temp"] == 0.7
    assert "sk-1" not in result.text
    assert "only text" in reasons(result)["[3]"]
    assert json.loads(merge(result.text, [], "agnai").content)["phraseBias"] == [theirs]
