import gc
import json
import pickle
import subprocess
import sys
import weakref

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ltbias_gui.files import Home
from ltbias_gui.vocab import FAMILIES, NotInstalledError, Vocabularies, credits, encoders, same_ids
from ltbias_gui.vocab.families import FOLDER
from ltbias_gui.vocab.probe import TEXTS
from ltbias_gui.vocab.table import Recipe, Table, fingerprint

BUNDLED = [key for key, family in FAMILIES.items() if family.bundled]
TRICKY = st.lists(
    st.sampled_from([" ", "  ", "\n", "\r\n", "\t", "'s", "the", "Sm", "12", "<s>", "\u200d", "😏"])
    | st.characters(exclude_categories=["Cs"], exclude_characters="▁"),
    max_size=20,
).map("".join)


@pytest.mark.parametrize("key", BUNDLED)
def test_ids_equal_the_reference(vocabularies, vectors, key):
    assert vocabularies.load(key).encode_many(list(vectors[key])) == list(vectors[key].values())


@pytest.mark.parametrize("key", BUNDLED)
def test_the_manifest_describes_the_table(vocabularies, key):
    vocabulary, family = vocabularies.load(key), FAMILIES[key]
    assert fingerprint(vocabulary.tokens, family.core) == vocabulary.fingerprint
    assert vocabulary.encode_many(TEXTS) == family.probes


@pytest.mark.parametrize("key", ["llama3", "mistral-v7", "gemma2", "smollm2"])
def test_short_and_long_jobs_agree_and_lose_nothing(vocabularies, monkeypatch, key):
    vocabulary = vocabularies.load(key)

    @given(st.lists(TRICKY, max_size=8))
    def check(texts):
        monkeypatch.setattr(encoders, "SHORT_JOB", 10_000)
        short = vocabulary.encode_many(texts)
        monkeypatch.setattr(encoders, "SHORT_JOB", -1)
        assert vocabulary.encode_many(texts) == short
        assert all(vocabulary.special.isdisjoint(ids) for ids in short)
        if key != "smollm2":  # it has no token for some bytes
            assert [vocabulary.decode(ids) for ids in short] == texts

    check()


@pytest.mark.parametrize("key", ["smollm2", "mistral-v1"])
def test_text_that_makes_the_libraries_panic(vocabularies, key):
    vocabulary = vocabularies.load(key)
    assert vocabulary.encode("a\ud83d") == vocabulary.encode("a\ufffd")
    assert vocabulary.decode(vocabulary.encode(" " * 1_000_000)) == " " * 1_000_000
    assert vocabulary.decode(vocabulary.encode("a" + "\x04" * 400)).strip("\x04") == "a"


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


def test_same_ids():
    pairs = {(a, b) for a in FAMILIES for b in FAMILIES if a < b and same_ids(a, b)}
    assert pairs == {("mistral-v3", "mistral-v7")}
    assert same_ids("glm4", "glm4")
    assert not same_ids("x", "x")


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
    table = Table(tokens, frozenset({0}), Recipe("pieces", whole=((1, 2),)), b"model\n")
    assert Table.unpack(table.pack()) == table


def test_a_short_job_imports_no_tokenizer_library():
    script = (
        "import sys; from ltbias_gui.files import Home; from ltbias_gui.vocab import *;"
        "Vocabularies(Home.default()).load(identify_name('gpt2').vocabulary).encode('a, b');"
        "print({'tiktoken', 'tokenizers', 'sentencepiece', 'numpy', 'wordfreq'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
