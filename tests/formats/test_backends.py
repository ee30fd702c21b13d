import pytest

from ltbias_gui import backends
from ltbias_gui.backends import StringRule
from ltbias_gui.formats.destinations import (
    DESTINATIONS,
    Frontend,
    destinations_of,
    suggested_destination,
    through_relay,
)
from ltbias_gui.profile import Profile
from ltbias_gui.vocab.identity import Architecture

REGEXES = ["/a.b/", "/c/d/i"]


@pytest.mark.parametrize(
    ("server", "fields"),
    [
        (backends.LLAMACPP, {"logit_bias": [[7, -5]]}),
        (backends.KOBOLDCPP, {"logit_bias": {"7": -5}, "banned_tokens": ["a b"]}),
        (backends.VLLM, {"logit_bias": {"7": -5}, "bad_words": ["a b"]}),
        (backends.OPENROUTER, {"logit_bias": {"7": -5}, "provider": {"require_parameters": True}}),
        (
            backends.IK_LLAMACPP,
            {
                "logit_bias": [[7, -5]],
                "banned_strings": ["a b"],
                "banned_regex": ["a.b"],
                "banned_regex_case_insensitive": ["c/d"],
            },
        ),
    ],
    ids=lambda value: getattr(value, "id", ""),
)
def test_each_server_gets_its_own_fields(server, fields):
    assert server.request_fields({7: -5.0}, ["a b"], REGEXES) == fields
    assert server.request_fields({}) == {}


def test_only_tabby_folds_more_than_ascii():
    folded = {rule: rule.fold("École Д") for rule in StringRule}
    assert folded.pop(StringRule.SUBSTRING) == "école д"
    assert set(folded.values()) == {"École Д"}
    assert backends.IK_LLAMACPP.abilities.strings.fold("Oh") == "oh"


@pytest.mark.parametrize(
    ("architecture", "rewinding"),
    [
        (Architecture.ORDINARY, {"koboldcpp", "ik-llamacpp", "tabby"}),
        (Architecture.RECURRENT, {"tabby"}),
        (Architecture.DEEPSEEK_4, {"koboldcpp", "tabby"}),
    ],
)
def test_string_bans_depend_on_the_model(architecture, rewinding):
    for name in ("koboldcpp", "ik-llamacpp", "tabby"):
        for id in (name, f"sillytavern-text/{name}", f"relay/{name}"):
            abilities = DESTINATIONS[id].abilities.for_profile(Profile("Noir"), architecture)
            assert bool(abilities.strings) == (name in rewinding) != abilities.strings_ignored


def test_the_users_caps_only_lower_the_servers():
    profile = Profile("Noir", max_ids=9000, max_strings=48)
    abilities = backends.KOBOLDCPP.abilities.for_profile(profile, Architecture.ORDINARY)
    assert (abilities.max_ids, abilities.max_strings) == (512, 48)


@pytest.mark.parametrize(
    ("model", "current", "suggested"),
    [
        ("gpt-4o-mini", "sillytavern-text/koboldcpp", "sillytavern-chat/openai"),
        ("gpt-4o-mini", "vllm", "openai"),
        ("gpt-5.1", "sillytavern-text/koboldcpp", "sillytavern-chat/gpt-5"),
        ("gpt-oss-20b", "sillytavern-text/llamacpp", "sillytavern-text/llamacpp"),
        ("Claude Opus 5.5", "sillytavern-text/koboldcpp", "sillytavern-chat/claude"),
        ("deepseek-v4-flash", "sillytavern-text/koboldcpp", "sillytavern-chat/deepseek"),
        ("DeepSeek-V4-Flash-Q4_K_M", "sillytavern-text/llamacpp", "sillytavern-text/llamacpp"),
        ("z-ai/glm-5.3-flash", "sillytavern-text/koboldcpp", "sillytavern-chat/openrouter"),
        ("z-ai/glm-5.3-flash:free", "risuai", "risuai/openrouter"),
        ("TheDrummer/Cydonia-24B", "sillytavern-text/llamacpp", "sillytavern-text/llamacpp"),
        ("llama3.1:8b", "sillytavern-text/koboldcpp", "sillytavern-text/ollama"),
        ("Cydonia-24B-exl3", "sillytavern-text/koboldcpp", "sillytavern-text/tabby"),
        ("Claude Opus 5.5", "kobold-lite", "kobold-lite"),
    ],
)
def test_a_models_name_suggests_where_it_is_served(model, current, suggested):
    assert suggested_destination(model, DESTINATIONS[current]).id == suggested


def test_the_relay_keeps_the_server():
    assert through_relay(DESTINATIONS["sillytavern-text/ollama"]).id == "relay/ollama"
    assert through_relay(DESTINATIONS["risuai"]).id == "relay"
    assert all(row.abilities.rewinds for row in destinations_of(Frontend.RELAY))


@pytest.mark.parametrize("frontend", Frontend)
def test_two_choices_name_one_destination(frontend):
    choices = [row.choice for row in destinations_of(frontend)]
    assert len(set(choices)) == len(choices) > 0
