import json
import re

import pytest

from ltbias_gui.formats.write.prompt import MAX_PHRASES, choose
from ltbias_gui.mining.packs import pack_entries, packs
from ltbias_gui.profile import BAN, Entry, Mode, Profile
from ltbias_gui.text.patterns import expand


def prompt_text(entries):
    prompt = choose(entries, {})
    return prompt.text, prompt.losses


def named(entries, in_chats=None):
    return re.findall('"(.*?)"', choose(entries, in_chats or {}).text)


def test_the_default_packs_name_phrases_words_names_and_shapes():
    texts = named(entry for pack in packs() if pack.recommended for entry in pack_entries(pack.id))
    assert len(texts) == MAX_PHRASES
    assert any(text.istitle() and " " not in text for text in texts)
    assert any(text.islower() and " " not in text for text in texts)
    assert any("…" in text for text in texts)
    assert sum(" " in text for text in texts) > MAX_PHRASES / 3
    assert not re.search("[(|*]", "".join(texts))


def test_spellings_of_one_cliche_take_one_place():
    spellings = [
        *expand("shiver(|s| run|s run| runs| ran|s running) down"),
        *expand("(down|up) (her|his|my|your|their) spine"),
        *expand("breath (hitched|hitches|hitching)"),
        *("breath caught in", "flickered", "flickering"),
    ]
    text, losses = prompt_text(Entry(each, BAN) for each in spellings)
    assert re.findall('"(.*?)"', text) == [
        "shiver down",
        "down her spine",
        "breath hitched",
        "breath caught in",
        "flickered",
    ]
    assert not losses


def test_what_the_user_typed_outranks_a_pack():
    assert "a cold wet nose" in named([*pack_entries("roleplay-cliches"), Entry("a cold wet nose")])


def test_a_boost_is_not_lost_behind_a_ban_and_different_marks_stay_apart():
    marks = [Entry(mark, mode=Mode.CONTAINING) for mark in "*—"]
    entries = [Entry("cold rain", BAN), Entry("cold rains", 5), *marks]
    assert named(entries) == ["cold rain", "*", "—", "cold rains"]


def test_the_personas_name_is_not_forbidden():
    assert prompt_text(pack_entries("dont-speak-for-me", "Tam")) == ("", ())


def test_what_has_no_words_is_reported():
    entries = [Entry.of_ids([5], BAN), Entry(r"/\p{Han}/", mode=Mode.CONTAINING)]
    text, losses = prompt_text([*entries, Entry(r"/\bozone\b/i", mode=Mode.PATTERN)])
    assert '"ozone"' in text
    assert [loss.entry for loss in losses] == [entry.text for entry in entries]


def test_what_the_users_model_writes_outranks_the_lists_order():
    entries = [Entry(f"phrase {number}", source="list.txt") for number in range(60)]
    entries.append(Entry("more", source="list.txt", bias=-1))
    in_chats = {entry.key: 0.5 for entry in entries[50:]}
    texts = named(entries, in_chats)
    assert {*texts} >= {entry.text for entry in entries[50:60]}
    assert len(texts) == MAX_PHRASES
    assert "phrase 59" not in named(entries)


def test_without_chats_a_long_list_goes_by_what_models_write():
    rare = [Entry(f"zyx{letter}{other}") for letter in "abcdefg" for other in "abcdefg"]
    assert "whispered" in named([*rare, Entry("whispered")])


def test_spare_places_go_to_the_commonest_wordings():
    assert named([Entry("her mind raced", inflect=True)])[:2] == ["her mind raced", "mind racing"]


def test_an_entry_for_narration_is_asked_for_outside_dialogue():
    text, _ = prompt_text([Entry("smirk"), Entry("not yet", narration_only=True)])
    assert text.endswith('"smirk". Outside dialogue, write without: "not yet".]')


@pytest.mark.parametrize("to", ["authors-note", "world-info", "sillytavern-text/tabby"])
@pytest.mark.parametrize(
    "macro",
    ["{{setvar::a::1}}", "{{{char}}}", "<BOT>", r"\{\{roll:6\}\}", "{{{{user}}::x}}", "{{ char }}"],
)
def test_only_the_two_names_are_left_for_sillytavern_to_expand(export, to, macro):
    entries = (
        Entry(f"so {macro}", BAN),
        Entry(macro, BAN, Mode.EXACT),
        Entry("{{char}} purred", BAN),
    )
    text = export(to, Profile(macro, persona=f"Tam {macro}", entries=entries))[0].text
    if to != "authors-note":
        fields = json.loads(text)
        text = fields.get("banned_tokens") or fields.get("entries", {}).get("0", {}).get(
            "content", ""
        )
    assert "{{char}} purred" in text
    assert "Tam" in text or to.startswith("sillytavern")
    assert not re.search(r"\{\{|\\[{}]|<BOT>", re.sub(r"(?<!\{)\{\{(char|user)\}\}", "", text))
