import json

import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.mining.packs import pack_entries, packs, persona_extras
from ltbias_gui.profile import BAN, STRING_BAN_BIAS, Mode
from ltbias_gui.text.patterns import expand
from resources.measure_packs import measure


def test_five_packs_that_are_short_tagged_and_without_repeats():
    assert [pack.needs_persona for pack in packs()] == [False] * 4 + [True]
    entries = []
    for pack in packs():
        own = pack_entries(pack.id, "Tam")
        assert 0 < len(own) <= 100
        assert {entry.tags for entry in own} == {(pack.id,)}
        assert "Model-labelled" in pack.description
        entries += own
    assert len({entry.identity for entry in entries}) == len(entries)


def test_keys_are_new_each_time():
    assert pack_entries("stock-names")[0].key != pack_entries("stock-names")[0].key


def test_phrases_and_names_are_banned_and_ordinary_words_are_not():
    assert {entry.bias for entry in pack_entries("stock-names")} == {BAN}
    for entry in pack_entries("roleplay-cliches") + pack_entries("assistant-speak"):
        assert entry.bias == BAN if " " in entry.text else -5 <= entry.bias < 0
    assert {entry.mode for entry in pack_entries("formatting")} == {Mode.CONTAINING}


def test_every_shiver_down_a_spine_holds_a_banned_string():
    bans = [e.text for e in pack_entries("roleplay-cliches") if e.bias <= STRING_BAN_BIAS]
    sentences = expand(
        "(A shiver|Shivers|a chill) (|ran|runs|raced|crawling|went) (down|up) "
        "(her|his|my|your|their) spine"
    ) + expand("sends (a shiver|shivers) (|running) down (Mira's spine|her back)")
    assert [text for text in sentences if not any(ban in text.lower() for ban in bans)] == []


def test_dont_speak_for_me():
    name = 'Tam "(a|b)" {Ó}'
    [entry] = pack_entries("dont-speak-for-me", f" {name}\n")
    assert entry.text == name
    assert -3 < entry.bias < 0
    (_, stopping), (_, prompt) = persona_extras(name)
    assert json.loads(stopping) == [f"\n{name}:"]
    assert name in prompt


def test_refusals():
    with pytest.raises(LtbiasError, match="name of your persona"):
        pack_entries("dont-speak-for-me", " ")
    with pytest.raises(LtbiasError, match="The packs are roleplay-cliches, "):
        pack_entries("cliches")


def test_every_word_and_phrase_is_over_used_by_several_models(shared):
    rows = measure(shared / "prose" / "llm-train", shared / "prose" / "human")
    weak = [line for _, line, _, models, _, ratio in rows if models < 2 or ratio < 5]
    assert weak == ["—", "…"]  # novels of the 1920s use these as freely
