"""Failures that users of other programs reported, as they show in an export."""

import itertools
import json

import pytest

from ltbias_gui.formats.destinations import find_destination
from ltbias_gui.profile import BAN, Entry, Mode
from tests.formats.write.programs import reasons, received


@pytest.fixture
def pieces(export):
    """The tokens that an export biases, as text."""

    def run(to, entries, family="llama3"):
        result, plan = export(to, entries, family)
        return {plan.vocabulary.piece(id) for id in received(find_destination(to), result)[0]}

    return run


def test_chat_ids_belong_to_the_local_model(pieces):
    """SillyTavern/SillyTavern#5594"""
    entries = [Entry(" connection", -25, Mode.EXACT)]
    assert pieces("sillytavern-chat", entries, "tekken") == {" connection"}


def test_one_list_follows_into_three_presets(export, shared, tmp_path):
    """SillyTavern/SillyTavern#2650"""
    bare = tmp_path / "Bare.json"
    bare.write_text('{"temp": 0.7}')
    files = shared / "files"
    to = "sillytavern-text/tabby"
    before = [Entry("ozone", -5), Entry("an older turn of phrase", BAN)]
    after = [Entry("ozone", -9), Entry("a newer turn of phrase", BAN)]
    ours = json.loads(export(to, after)[0].text)
    for path in (
        bare,
        files / "st-text-preset-madlad.json",
        files / "sillytavern/text-completion-preset.json",
    ):
        original = json.loads(path.read_bytes())
        first, _ = export(to, before, merge=path)
        (tmp_path / first.file_name).write_bytes(first.content)
        second = json.loads(export(to, after, merge=tmp_path / first.file_name)[0].text)
        assert second["logit_bias"] == original.get("logit_bias", []) + ours["logit_bias"]
        bans = filter(None, (original.get("banned_tokens"), ours["banned_tokens"]))
        assert second["banned_tokens"] == "\n".join(bans)
        changed = {key for key in second if second[key] != original.get(key)}
        assert changed == {"name", "logit_bias", "banned_tokens", "extensions"}


def test_a_long_list_says_what_falls_outside_the_cap(export):
    """LostRuins/koboldcpp#1559"""
    phrases = [f"and so {a} by {b} it was" for a, b in itertools.product(range(50), repeat=2)]
    result, _ = export("koboldcpp", [Entry(phrase, BAN) for phrase in phrases])
    sent = set(json.loads(result.text)["banned_tokens"])
    assert len(sent) == 768
    assert set(reasons(result)) == set(phrases) - sent
    assert all("limit of 768" in reason for reason in reasons(result).values())


def test_a_word_brings_its_forms_each_id_once(pieces):
    """ggml-org/llama.cpp#13605"""
    entries = [Entry("cat", BAN, inflect=True), Entry("Cat", BAN), Entry("cats", BAN)]
    assert pieces("llamacpp-flags", entries) >= {" cat", " Cat", " cats", " Cats"}


def test_a_phrase_spares_its_common_words(pieces):
    """ggml-org/llama.cpp#5003"""
    assert not pieces("llamacpp", [Entry("shivers down her spine", BAN)]) & {" down", " her"}


def test_an_id_beyond_the_vocabulary_is_flagged_and_left_out(export):
    """vllm-project/vllm#16529"""
    result, _ = export("vllm", [Entry.of_ids([191222], BAN)])
    assert json.loads(result.text) == {"logit_bias": {}}
    assert "no such id" in reasons(result)["[191222]"]


def test_openai_gets_an_object_of_decimal_ids_and_integers(export):
    """open-webui/open-webui#11263"""
    result, _ = export("openai", [Entry("whisper", -2.5), Entry("rain", 0.2)], "cl100k")
    biases = json.loads(result.text)["logit_bias"]
    assert all(key.isdecimal() and type(value) is int for key, value in biases.items())
    assert set(biases.values()) == {-3, 1}


def test_an_ids_only_target_says_what_it_cannot_express(export):
    """oobabooga/textgen#7559"""
    entries = [Entry("ozone", BAN), Entry("barely above a whisper", BAN), Entry("and then", BAN)]
    result, plan = export("textgen-webui", entries, in_chats={})
    assert str(*plan.vocabulary.encode(" ozone")) in result.text.split(",")
    assert "barely above a whisper" in reasons(result)
    assert '"and then"' in result.prompt


def test_an_ellipsis_hits_only_dots(pieces):
    """SillyTavern/SillyTavern#4663"""
    hit = pieces("sillytavern-text/llamacpp", [Entry("...", -10)], "tekken")
    assert hit
    assert all("..." in piece for piece in hit)
