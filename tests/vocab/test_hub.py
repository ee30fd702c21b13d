import os

import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.vocab import hub
from tests.vocab import builders
from tests.vocab.online import online  # noqa: F401


@pytest.fixture
def stand_in(online):  # noqa: F811
    return online


@pytest.mark.parametrize("repo", ["toy/json", " https://huggingface.co/toy/json/tree/main "])
def test_only_the_tokenizer_is_fetched(vocabularies, stand_in, capfd, repo):
    shares = []
    identity = vocabularies.download(repo, lambda done, step: shares.append(done))
    assert identity.name == "toy/json"
    assert vocabularies.load(identity.vocabulary).encode(" smirk") == builders.SMIRK
    assert 1 in shares
    assert {path for path, _ in stand_in.seen} == {"/toy/json/resolve/main/tokenizer.json"}
    assert all(agent.count(";") == 2 for _, agent in stand_in.seen)  # versions, no telemetry
    assert capfd.readouterr() == ("", "")


def test_other_tokenizer_files_are_tried(vocabularies, stand_in):
    assert len(vocabularies.load(vocabularies.download("toy/tekken").vocabulary)) == 269


def test_a_family_without_a_fingerprint_is_unverified(vocabularies, stand_in):
    identity = vocabularies.download("glm4")
    assert (identity.vocabulary, identity.verified) == ("glm4", False)
    assert vocabularies.available("glm4")


@pytest.mark.parametrize(
    ("repo", "words"),
    [
        ("toy/gated", "is gated"),
        ("toy/missing", "no public repository"),
        ("toy/blocked", "HTTP 403"),
        ("toy/weights", "no tokenizer file"),
        ("toy/page", "tokenizer.json from toy/page is not a tokenizer"),
        ("gemma3", "is not the Gemma"),
        ("../x", "owner/model"),
    ],
)
def test_refusals(vocabularies, stand_in, repo, words):
    with pytest.raises(LtbiasError, match=words):
        vocabularies.download(repo)
    assert vocabularies.storage.added() == []


def test_an_oversized_file_is_not_downloaded(vocabularies, stand_in, monkeypatch):
    monkeypatch.setattr(hub, "MAX_FILE", 100)
    with pytest.raises(LtbiasError, match="larger than any"):
        vocabularies.download("toy/json")


def test_offline(vocabularies, stand_in):
    stand_in.shutdown()
    stand_in.server_close()
    with pytest.raises(LtbiasError, match="internet connection"):
        vocabularies.download("toy/json")


@pytest.mark.skipif(os.environ.get("LTBIAS_TEST_HUB") != "1", reason="set LTBIAS_TEST_HUB=1")
def test_a_real_download(vocabularies, monkeypatch):
    monkeypatch.delenv("HF_ENDPOINT")
    identity = vocabularies.download("HuggingFaceTB/SmolLM2-135M-Instruct")
    assert (identity.family, identity.vocabulary, identity.verified) == ("smollm2", "smollm2", True)
