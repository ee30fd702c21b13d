import json

import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.vocab import FAMILIES, compare, rank_vocabularies, search, search_tokens
from ltbias_gui.vocab.matching import TokenDifference
from ltbias_gui.vocab.probe import TEXTS
from tests.vocab import builders


def test_compare_lists_only_what_differs(vocabularies):
    llama3 = vocabularies.load("llama3")
    assert compare([279, 86124, 86124], llama3, vocabularies.load("qwen2")) == [
        TokenDifference(86124, " smirk", " nef")
    ]
    assert compare([279, 86124, 120_000], llama3, vocabularies.load("cl100k")) == [
        TokenDifference(120_000, llama3.piece(120_000), None)
    ]


def test_a_slot_that_a_finetune_named_is_no_difference(vocabularies, add):
    base = vocabularies.load("llama3")
    names = ["<|begin_of_text|>", "<|other_end|>", "<|im_end|>"]
    finetune = vocabularies.load(add(builders.byte_gguf(base.tokens[:128000], names)).vocabulary)
    assert [each.token for each in compare(range(128000, 128003), finetune, base)] == [128001]


def test_ids_point_to_their_vocabulary(vocabularies):
    words = " velvet Velvet whisper Whisper shiver ember gaze murmured tapestry"
    guesses = rank_vocabularies(vocabularies.load("tekken").encode(words), vocabularies)
    assert (guesses[0].key, len(guesses)) == ("tekken", 12)
    assert words.startswith("".join(guesses[0].sample))
    assert rank_vocabularies([], vocabularies) == []
    assert rank_vocabularies([-1, 10**30], vocabularies)[0].score < 0.01


def test_a_published_id_list(vocabularies, shared):
    groups = json.loads((shared / "files" / "token-id-maps-by-group.json").read_bytes())
    ids = [int(token) for group in groups.values() for token in group["tokens"]]
    assert rank_vocabularies(ids, vocabularies)[0].key == "qwen2"


@pytest.mark.parametrize("key", [key for key, family in FAMILIES.items() if family.probes])
def test_probing_tells_every_family_apart(vocabularies, key):
    identity = vocabularies.identify_by_probe(
        dict(zip(TEXTS, FAMILIES[key].probes, strict=True)).get
    )
    assert (identity.family, identity.confidence, identity.verified) == (key, "exact", True)


def test_probing_finds_a_kept_file_and_admits_a_stranger(vocabularies, add):
    assert vocabularies.identify_by_probe(lambda text: [1, 2]).confidence == "unknown"
    key = add(builders.byte_gguf()).vocabulary
    assert vocabularies.identify_by_probe(vocabularies.load(key).encode).vocabulary == key


def test_one_lucky_probe_is_not_enough(vocabularies):
    assert vocabularies.identify_by_probe(lambda text: FAMILIES["gpt2"].probes[0]).family is None


def test_search(vocabularies):
    vocabulary = vocabularies.load("gpt2")

    def found(query, **options):
        return [vocabulary.piece(token) for token in search_tokens(vocabulary, query, **options)]

    assert found("␣Rain")[:2] == found("▁Rain")[:2] == [" Rain", " rain"]
    assert found("rain").index(" rainbow") < found("rain").index(" brain")
    assert found("262")[:2] == [" the", "262"]
    assert search_tokens(vocabulary, "[7, 50255-99999999]") == [7, 50255, 50256]
    assert found("^␣whisper(s|ed)$", pattern=True) == [" whispered", " whispers"]
    assert len(found("")) == len(vocabulary)
    assert found("\ud800") == []


@pytest.mark.parametrize(
    ("pattern", "words"),
    [("(", "not a valid"), ("(a{9999}){9999}", "repeats"), (r"(.|.|..)*\1\1\x00\d", "too long")],
)
def test_bad_patterns(vocabularies, monkeypatch, pattern, words):
    monkeypatch.setattr(search, "PATTERN_SECONDS", 0.05)
    with pytest.raises(LtbiasError, match=words):
        search_tokens(vocabularies.load("gpt2"), pattern, pattern=True)
