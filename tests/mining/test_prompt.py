import re

from ltbias_gui.formats.write.prompt import MAX_PHRASES, prompt_text
from ltbias_gui.mining.packs import pack_entries, packs
from ltbias_gui.profile import BAN, Entry, Mode
from ltbias_gui.text.patterns import expand


def named(entries):
    return re.findall('"(.*?)"', prompt_text(entries)[0])


def test_the_default_packs_name_phrases_words_names_and_shapes():
    texts = named(entry for pack in packs() if pack.recommended for entry in pack_entries(pack.id))
    assert len(texts) == MAX_PHRASES
    assert {"Elara", "delve", "a testament to", "barely above a whisper", "not …, but"} <= {*texts}
    assert [text for text in texts if "shiver" in text or "spine" in text] == [
        "shiver down her spine"
    ]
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
