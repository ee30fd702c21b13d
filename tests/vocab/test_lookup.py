import socket

import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.library import Library
from ltbias_gui.library.models import lookup
from ltbias_gui.library.tokenizer_match import without_plan
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan.problem import Action
from ltbias_gui.profile import Profile
from ltbias_gui.vocab import hub
from tests.vocab.builders import SMIRK
from tests.vocab.online import online  # noqa: F401


@pytest.fixture
def workspace(home, online):  # noqa: F811
    return Workspace(Library(home))


def by_name(workspace, name):
    return workspace.vocabulary(Profile("Test", name))


@pytest.mark.parametrize("name", ["Toy/Odd-9B-GGUF", "odd-9b.Q4_K_M.gguf"])
def test_a_gguf_repository_leads_to_its_base_model(workspace, name):
    found = lookup.look_up(workspace, name)
    assert (found.name, found.confidence) == (name, "exact")
    assert "made from toy/json" in found.reason
    assert by_name(workspace, "Odd-9B-Q8_0.gguf").encode(" smirk") == SMIRK


def test_a_gated_base_is_known_by_its_name(workspace):
    assert lookup.look_up(workspace, "Toy/Plain-GGUF").confidence == "likely"
    assert by_name(workspace, "Toy/Plain-GGUF").key == "llama3"


@pytest.mark.parametrize("name", ["maker/open:free", "https://openrouter.ai/maker/open"])
def test_an_openrouter_slug_gives_the_tokenizer_and_who_takes_a_bias(workspace, name):
    found = lookup.look_up(workspace, name)
    assert found.reason.endswith("take a bias: Alpha, Gamma.")
    assert by_name(workspace, "maker/open").encode(" smirk") == SMIRK


def test_a_model_whose_providers_all_ignore_a_bias(workspace):
    found = lookup.look_up(workspace, "maker/unbiased")
    assert not found.takes_bias
    assert "prompt text" in found.warning


def test_downloading_for_a_slug_also_names_the_providers(workspace):
    found = lookup.download_for(workspace, "google/gemma-4-31b-it", "gemma3")
    assert found.reason.endswith("take a bias: Beta.")


def test_downloading_the_users_own_pick_proves_nothing_about_the_model(workspace):
    assert lookup.download_for(workspace, "Cydonia-24B", "glm4").confidence == "likely"
    profile = Profile("Test", "Cydonia-24B", tokenizer="glm4")
    assert workspace.verdict(profile, workspace.plan(profile)).match == "tokenizer-mismatch"


@pytest.mark.parametrize("file", ["model-names.tsv", "model-names-2026.tsv"])
def test_no_listed_model_is_a_dead_end(workspace, shared, file):
    lines = (shared / "lists" / file).read_text("utf-8").splitlines()
    for name in (line.split("\t")[0] for line in lines if not line.startswith("#")):
        profile = Profile("Test", name)
        if not workspace.has_tokenizer(profile):
            verdict = without_plan(profile, workspace.library.target(profile))
            assert verdict.fix.action in (Action.DOWNLOAD, Action.PROMPT_TEXT), name


def test_a_rule_names_the_source_for_a_whole_line(workspace):
    assert lookup.download_for(workspace, "Kimi-K2-0905").confidence == "exact"
    assert by_name(workspace, "moonshotai/kimi-k2-thinking").encode(" smirk") == SMIRK


@pytest.mark.parametrize("name", ["GLM 5.2", "Qwen3.6-27B"])
def test_an_older_generations_tokenizer_stays_an_assumption(workspace, name):
    found = lookup.download_for(workspace, name, workspace.library.identify(name).vocabulary)
    assert (found.assumed, found.confidence) == (True, "likely")
    assert "assumed" in found.reason
    assert by_name(workspace, name).encode(" smirk") == SMIRK


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Nobody-9B", "no model named.*GGUF"),
        ("Toy/Loop-GGUF", "no tokenizer file"),
        ("maker/missing", "no public repository"),
        ("  ", "name first"),
    ],
)
def test_a_name_that_leads_nowhere(workspace, name, words):
    with pytest.raises(LtbiasError, match=words):
        lookup.look_up(workspace, name)
    assert workspace.library.identify(name).vocabulary is None


def test_a_closed_model_or_a_bundled_family_is_not_searched_for(workspace, online):  # noqa: F811
    assert lookup.look_up(workspace, "llama3").vocabulary == "llama3"
    assert "not public" in lookup.look_up(workspace, "Claude Opus 5.5").warning
    assert online.seen == []


@pytest.mark.parametrize("status", [429, 500, 503])
@pytest.mark.parametrize("path", ["/Toy/Odd-9B-GGUF/", "/api/models/Toy/Odd-LoRA", "/toy/json/"])
def test_a_busy_hub_ends_the_search(workspace, online, path, status):  # noqa: F811
    online.failing[path] = status
    with pytest.raises(LtbiasError, match=f"HTTP {status}.*again later"):
        lookup.look_up(workspace, "Toy/Odd-9B-GGUF")
    assert online.seen[-1][0].startswith(path)
    assert workspace.library.identify("Toy/Odd-9B-GGUF").vocabulary is None


def test_a_search_gives_up_on_a_silent_hub(workspace, monkeypatch):
    monkeypatch.setattr(hub, "_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(LtbiasError, match="Can't reach Hugging Face"):
            lookup.look_up(workspace, "Nobody-9B")
