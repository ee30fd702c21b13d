import gc
import json
import pickle
import weakref
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ltbias_gui.files import Home
from ltbias_gui.vocab import FAMILIES, NotInstalledError, Vocabularies, credits
from ltbias_gui.vocab.families import FOLDER
from ltbias_gui.vocab.probe import TEXTS
from ltbias_gui.vocab.table import Algorithm, Recipe, TokenTable, fingerprint

BUNDLED = [key for key, family in FAMILIES.items() if family.bundled]
TRICKY = st.lists(
    st.sampled_from([" ", "  ", "\n", "\r\n", "\t", "'s", "the", "Sm", "12", "<s>", "\u200d", "😏"])
    | st.characters(exclude_categories=["Cs"], exclude_characters="▁"),
    max_size=20,
).map("".join)


@pytest.mark.parametrize("key", BUNDLED)
def test_ids_equal_those_of_the_original_files(vocabularies, key):
    reference = json.loads(Path(__file__).with_name("reference-ids.json").read_bytes())
    assert vocabularies.load(key).encode_many(reference["texts"]) == reference["ids"][key]


@pytest.mark.parametrize("key", BUNDLED)
def test_ids_equal_the_shared_vectors(vocabularies, vectors, key):
    assert vocabularies.load(key).encode_many(list(vectors[key])) == list(vectors[key].values())


@pytest.mark.parametrize("key", BUNDLED)
def test_the_manifest_describes_the_table(vocabularies, key):
    vocabulary, family = vocabularies.load(key), FAMILIES[key]
    assert fingerprint(vocabulary.tokens, family.core) == vocabulary.fingerprint
    assert vocabulary.encode_many(TEXTS) == family.probes


@pytest.mark.parametrize("key", ["llama3", "mistral-v7", "gemma2"])
def test_no_text_is_lost(vocabularies, key):
    vocabulary = vocabularies.load(key)

    @given(TRICKY)
    def check(text):
        ids = vocabulary.encode(text)
        assert vocabulary.special.isdisjoint(ids)
        assert vocabulary.decode(ids) == text

    check()


@pytest.mark.parametrize("key", ["smollm2", "mistral-v1"])
def test_text_that_makes_the_libraries_panic(vocabularies, key):
    vocabulary = vocabularies.load(key)
    assert vocabulary.encode("a\ud83d") == vocabulary.encode("a\ufffd")
    assert vocabulary.decode(vocabulary.encode(" " * 1_000_000)) == " " * 1_000_000
    assert vocabulary.decode(vocabulary.encode("a" + "\x04" * 400)).strip("\x04") == "a"


def test_which_vocabularies_have_a_dummy_space(vocabularies):
    keys = ("mistral-v3", "gemma2", "gpt2")
    assert [vocabularies.load(key).dummy_space for key in keys] == [True, False, False]


def test_only_the_last_two_stay_in_memory(vocabularies):
    first = vocabularies.load("gpt2")
    second = weakref.ref(vocabularies.load("smollm2"))
    second().encode("smirk" * 100)
    assert vocabularies.load("gpt2") is first
    gc.disable()
    try:
        vocabularies.load("mistral-v1")
        assert second() is None
    finally:
        gc.enable()
    assert vocabularies.load("gpt2") is first


def test_a_damaged_cache_is_made_again(tmp_path):
    home = Home.at(tmp_path)
    Vocabularies(home).load("mistral-v1")
    (cached,) = (home.cache / "vocabularies").iterdir()
    sound = cached.read_bytes()
    cached.write_bytes(sound[:-9])
    assert len(Vocabularies(home).load("mistral-v1")) == 32000
    assert cached.read_bytes() == sound


@pytest.mark.parametrize(("key", "advice"), [("gemma3", "Hugging Face"), ("../x", "GGUF")])
def test_a_missing_vocabulary_says_how_to_get_it(vocabularies, key, advice):
    assert not vocabularies.available(key)
    with pytest.raises(NotInstalledError, match=advice) as caught:
        vocabularies.load(key)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.key, str(copy)) == (key, str(caught.value))


def test_choices_list_every_family(vocabularies):
    choices = vocabularies.choices()
    assert (len(choices), len(BUNDLED)) == (18, 12)
    assert [choice.key for choice in choices if choice.available] == BUNDLED
    assert all(FAMILIES[choice.key].repo for choice in choices if not choice.available)


def test_licences_and_credits_ship():
    for row in json.loads((FOLDER / "manifest.json").read_bytes()):
        if "file" in row:
            assert len(row["sha256"]) == 64
            assert (FOLDER / "licences" / row["licence_file"]).stat().st_size > 1000
    assert {"Built with Meta Llama 3", "Built with Llama"} <= set(credits().splitlines())


@given(
    st.lists(st.binary(max_size=3) | st.sampled_from([b"\xc0", b"\xc1", b"\xc0\xc1"]), min_size=1)
)
def test_any_tokens_survive_packing(tokens):
    table = TokenTable(
        tokens, frozenset({0}), Recipe(Algorithm.PIECES, whole=((1, 2),)), b"model\n"
    )
    assert TokenTable.unpack(table.pack()) == table


@pytest.mark.parametrize(
    ("key", "name", "token"),
    [
        ("llama3", "<|eot_id|>", 128009),
        ("gemma2", "<end_of_turn>", 107),
        ("qwen2", "<think>", 151667),
        ("qwen2", "</think>", 151668),
        ("mistral-v3", "[INST]", 3),
        ("llama3", "smirk", None),
        ("cl100k", "", None),
    ],
)
def test_special_tokens_by_name(vocabularies, key, name, token):
    assert vocabularies.load(key).special_id(name) == token
