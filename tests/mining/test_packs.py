import json

import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.chats.reading import read_chats
from ltbias_gui.mining.hits import count_hits
from ltbias_gui.mining.packs import pack_entries, packs, persona_extras
from ltbias_gui.mining.trend import rate
from ltbias_gui.plan import common_entries
from ltbias_gui.profile import BAN
from ltbias_gui.text.matcher import Matcher


def test_packs_are_short_sourced_and_without_repeats():
    entries = []
    for pack in packs():
        own = pack_entries(pack.id, "Tam")
        assert 0 < len(own) <= 150
        assert {(entry.tags, entry.source) for entry in own} == {((pack.id,), pack.id)}
        assert "model-labelled" in pack.description
        entries += own
    assert len({entry.identity for entry in entries}) == len(entries)
    assert not Matcher(entries).refused


def test_english_lines_are_plain_and_none_is_everyday_language():
    entries = [entry for pack in packs() if pack.recommended for entry in pack_entries(pack.id)]
    assert not [entry.text for entry in entries if "(" in entry.text]
    assert not common_entries.among(entries)


def test_keys_are_new_each_time():
    assert pack_entries("stock-names")[0].key != pack_entries("stock-names")[0].key


def test_names_are_banned_and_ordinary_words_and_shapes_are_not():
    assert {entry.bias for entry in pack_entries("stock-names")} == {BAN}
    for entry in pack_entries("roleplay-cliches") + pack_entries("assistant-speak"):
        if entry.text.isalpha() or "*" in entry.text:
            assert -5 <= entry.bias < 0 or entry.text == "ministrations"


@pytest.mark.parametrize(
    ("pack", "text", "rows"),
    [
        ("roleplay-cliches", "It sends shivers running down Mira's spine.", 1),
        ("roleplay-cliches", "She ran a finger down his spine, then rested against his ribs.", 0),
        ("roleplay-cliches", "He stood. Not angry. A beat. It wasn't fear. It was awe.", 3),
        ("roleplay-cliches", '“Not yet,” she said. "Not like this. Just wait."', 0),
        ("roleplay-cliches", "Her breath catches in her throat; his breath hitched.", 2),
        ("roleplay-cliches", "Her voice is barely a whisper.", 1),
        ("roleplay-cliches", "Her eyes glinted at his ministrations.", 2),
        ("roleplay-cliches", "It was not fear, but awe.", 1),
        ("roleplay-cliches", "Can you help me? The weight is barely half, and it's thick.", 0),
        ("chinese-cliches", "她深吸了一口气，嘴角微微上扬。这不是害怕，而是期待。", 3),
    ],
)
def test_one_row_for_each_cliche(pack, text, rows):
    assert len(Matcher(pack_entries(pack)).find(text)) == rows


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


def test_the_default_packs_hit_models_far_more_than_people(shared):
    def rate_in(path, entries):
        return rate(count_hits(read_chats([shared / "prose" / path]).messages, entries).replies)

    entries = [entry for pack in packs() if pack.recommended for entry in pack_entries(pack.id)]
    bans = [entry for entry in entries if entry.bias == BAN]
    assert rate_in("llm-score/gemma-3-27b-it.txt", bans) > 15
    assert rate_in("human/f-scott-fitzgerald_the-great-gatsby.txt", entries) < 10
    assert rate_in("human/f-scott-fitzgerald_the-great-gatsby.txt", bans) < 1
