import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ltbias_gui.vocab import FAMILIES, Architecture, identify_name, known_names, name_key
from ltbias_gui.vocab.name_rules import Section, expression, groups

NAMES = {
    "llama2": "Llama-2-7b-chat-hf CodeLlama-34b TinyLlama-1.1B-Chat-v1.0 phi3:mini phi3.5 "
    "Noromaid-20b-v0.1.1 miqu-1-70b Stheno-L2-13B wizard-vicuna-uncensored:13b",
    "llama3": "Meta-Llama-3.1-8B-Instruct llama3.2:3b llama3_8b Llama-3_3-Nemotron-Super-49B-v1_5 "
    "deepseek-r1:70b Hermes-4-405B L3.1-MoE-4x8B Llama3-8B-Chinese-Chat gpt4all-llama-3-8b "
    "Llama-3.1-8B-Claude-distill Hermes-2-Pro-Llama-3-8B llama-3-2-1b",
    "llama4": "meta-llama/llama-4-maverick:free llama4:16x17b llama4:scout",
    "mistral-v1": "OpenHermes-2.5-Mistral-7B Mixtral-8x7B-Instruct-v0.1 WizardLM-2-8x22B "
    "Noromaid-v0.4-Mixtral-Instruct-8x7b-Zloss SOLAR-10.7B-Instruct-v1.0 mistral:7b-instruct-v0.2",
    "mistral-v3": "mistral:latest mistral:7b Mistral-Small-Instruct-2409 magnum-v2-123b "
    "Mixtral-8x22B-Instruct-v0.1 Codestral-22B-v0.1 Behemoth-123B-v1.2 MS-Meadowlark-22B",
    "mistral-v7": "Mistral-Large-Instruct-2411 Behemoth-123B-v2.2 Pixtral-Large-Instruct-2411",
    "tekken": "Mistral-Small-3.1-24B-Instruct-2503 Ministral-8B-Instruct-2410 Devstral-2-123B "
    "Dolphin-Mistral-24B-Venice-Edition magnum-v2.5-12b-kto mistral-nemo:12b Anything-24B "
    "Mistral-Nemo-Instruct-2407 Ministral-3-14B-Instruct-2512",
    "qwen2": "Qwen3-4B-Instruct-2507 deepseek-r1-0528-qwen3-8b qwen2_5-7b qwq:32b magnum-v4-72b "
    "Qwen3-14B-GLM-4.5-Distill Qwen3-30B-A3B-Claude-Opus-distill Qwen3-Next-80B-A3B qwen3:0.6b",
    "qwen35": "qwen3.5:9b Qwen3_5-122B-A10B qwen35-27b",
    "gemma2": "gemma-2b-it gemma-2-2b-it Tiger-Gemma-9B-v3 magnum-v4-27b",
    "gemma3": "gemma3:1b gemma-3n-E4B-it gemma-4-26B-A4B-it Fallen-Gemma3-27B-v1 gemma3:270m",
    "deepseek-v3": "DeepSeek-V3.1-Terminus deepseek/deepseek-chat-v3-0324:free deepseek-r1:671b",
    "glm4": "GLM-4.5-Air-UD-Q4_K_XL-00001-of-00002.gguf glm4:9b GLM-Z1-32B-0414",
    "command-r": "c4ai-command-r-v01 command-r-08-2024 aya-expanse-32b",
    "o200k": "gpt-4.1-nano gpt-4o-2024-11-20 o3-mini Phi-4-mini-instruct gpt-oss-120b",
    "cl100k": "gpt-4 gpt-4-0613 gpt-35-turbo phi4:14b",
    None: "my-model Anything-12B Anything-70B llama-3b Llama-5-8B Qwen4-32B deepseek-r1:8b "
    "Qwen2.5-Llama-3-merge open_llama_7b dolphin-2.2-yi-34b Kimi-K2-Instruct GLM-4.7-Flash "
    "LFM2-24B-A2B deepseek-coder-33b c4ai-command-r7b-12-2024 Big-Tiger-Gemma-27B "
    "Cydonia deepseek-r1:latest Odd-8B-Q3.gguf Odd-8B-ollama gpt4-x-something-7b Baichuan2-13B",
}


@pytest.mark.parametrize(("family", "names"), NAMES.items(), ids=list(map(str, NAMES)))
def test_names(family, names):
    found = {name: identify_name(name).family for name in names.split()}
    assert found == dict.fromkeys(found, family)


def test_the_sample_of_names(shared):
    lines = (shared / "lists" / "model-names.tsv").read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    found = [
        (identify_name(name).family, label if label in FAMILIES else None) for name, label in rows
    ]
    assert [pair for pair in found if pair[0] not in (None, pair[1])] == []
    assert sum(ours == label for ours, label in found) >= 0.95 * len(rows)


@pytest.mark.parametrize(
    ("name", "family", "words"),
    [
        ("claude-sonnet-4-5", None, "not public"),
        ("x-ai/grok-4", None, "not public"),
        ("openai/gpt-5.1", "o200k", "refuse"),
        ("deepseek-reasoner", "deepseek-v3", "own API"),
        ("deepseek-flash", "deepseek-v3", "own API"),
        ("deepseek-v4-pro", "deepseek-v3", "own API"),
        ("deepseek-v4-flash", "deepseek-v3", "own API"),
    ],
)
def test_models_that_take_no_bias(name, family, words):
    identity = identify_name(name)
    assert (identity.family, identity.takes_bias) == (family, False)
    assert words in identity.warning
    assert "prompt" in identity.warning


def test_this_years_names_get_their_family_or_a_source(shared):
    lines = (shared / "lists" / "model-names-2026.tsv").read_text(encoding="utf-8").splitlines()
    for name, _, label in (line.split("\t") for line in lines if not line.startswith("#")):
        found = identify_name(name)
        if label in FAMILIES:
            assert (name, found.family, found.assumed) == (name, label, False)
        elif label == "other":
            assert (name, found.family, bool(found.repo)) == (name, None, True)
        else:
            assert found.assumed if label.endswith("?") else not found.takes_bias, name


@pytest.mark.parametrize(
    ("name", "assumed"),
    [
        ("Qwen3.5-27B", False),
        ("Qwen3.6-35B-A3B", True),
        ("qwen3.8:27b", True),
        ("deepseek-ai/DeepSeek-V3.2", False),
        ("deepseek-ai/DeepSeek-V4-Pro", True),
        ("zai-org/GLM-5", False),
        ("GLM 5.2", True),
    ],
)
def test_a_newer_generation_is_only_assumed(name, assumed):
    found = identify_name(name)
    assert (found.assumed, bool(found.repo)) == (assumed, True)


def test_the_open_weights_of_an_api_without_bias_take_one():
    for name in ("deepseek/deepseek-v4-pro", "DeepSeek-V4-Flash-Q4_K_M.gguf"):
        assert identify_name(name).takes_bias


@pytest.mark.parametrize(
    ("architecture", "names"),
    [
        (
            Architecture.RECURRENT,
            "Q3.5-BlueStar-27B qwen3.6:35b Qwen3-Next-80B-A3B Nemotron-H-8B granite-4.0-h-small "
            "LFM2-24B-A2B LFM2.5-1.2B AI21-Jamba-Mini-1.7 Kimi-Linear-48B-A3B rwkv7-g1-7b",
        ),
        (Architecture.DEEPSEEK_4, "DeepSeek-V4-Flash"),
        (Architecture.ORDINARY, "Qwen3-32B Qwen3-5B Llama-3_3-Nemotron-Super-49B granite-3.3-8b"),
    ],
)
def test_a_name_tells_the_architecture(architecture, names):
    found = {name: identify_name(name).architecture for name in names.split()}
    assert found == dict.fromkeys(found, architecture)


def test_every_download_of_a_model_has_one_key():
    names = [
        "Someone/Odd-Tale-9B-v1.2",
        r"C:\llama3\odd_tale_9b_v1.2.i1-IQ3_XXS.gguf",
        "/models/Odd-Tale-9B-v1.2-Q8_0-00002-of-00003.gguf",
        "hf.co/x/Odd-Tale-9B-v1.2-GGUF:Q4_K_M",
        "https://huggingface.co/x/Odd-Tale-9B-v1.2-4.25bpw-h6-exl2/tree/main",
        "Odd Tale 9B v1.2/ggml-model-f16.gguf",
    ]
    assert set(map(name_key, names)) == {"odd-tale-9b-v1.2"}


def test_teaching_outranks_the_rules():
    taught = {name_key("Cydonia-24B"): "qwen2-0123456789ab"}
    identity = identify_name("cydonia-24b.Q6_K.gguf", taught)
    assert (identity.family, identity.vocabulary) == ("qwen2", "qwen2-0123456789ab")


def test_family_ids_and_completions_are_known():
    assert [identify_name(key).vocabulary for key in FAMILIES] == list(FAMILIES)
    assert [name for name in known_names() if identify_name(name).confidence != "likely"] == []


def test_every_rule_is_well_formed():
    for rule in (rule for section in Section for rules in groups(section) for rule in rules):
        assert rule.family or rule.flags
        for pattern in rule.patterns:
            assert pattern == pattern.lower()
            assert not any(re.search(expression(part), "") for part in pattern.split("&"))


@given(st.text() | st.text("ab3.-_:/\\#x8 "))
def test_any_text_gets_a_reason(name):
    assert identify_name(name).reason
