"""The real llama-server, with SmolLM2-135M-Instruct."""

import asyncio

import pytest

from ltbias_gui.servers import comparison
from ltbias_gui.servers.address import parse_address
from ltbias_gui.servers.dial import mildest_bias, probabilities
from ltbias_gui.servers.server import connect
from ltbias_gui.servers.transport import Transport
from ltbias_gui.vocab import Vocabularies
from tests.servers.asking import compare, diagnose, next_tokens
from tests.servers.standin import Proxy, first

START = "Her voice was barely above a"


class Disguised(Proxy):
    """Like a hosted API: it only chats, and doesn't say what it runs on."""

    def answer(self, path, body, headers):
        if path == "/v1/models":
            return 200, {"data": [{"id": "hosted"}]}
        return super().answer(path, body, headers) if "chat" in path else (404, {})


def passed(result):
    return [check.passed for check in result.checks]


def test_it_is_identified(llama_server, vocabulary, home):
    server = connect(llama_server)
    texts = ("smirk", " smirk", "\n\nухмылка 😏", "<|im_end|>")
    assert server.backend.id == "llamacpp"
    assert server.model.endswith(".gguf")
    assert list(map(server.tokenize, texts)) == vocabulary.encode_many(texts)
    assert Vocabularies(home).identify_by_probe(server.tokenize).family == "smollm2"


def test_the_diagnosis_passes(llama_server, plan):
    assert passed(diagnose(llama_server, plan)) == [True, True, True, True, None]


def test_a_proxy_that_drops_the_bias(llama_server, plan):
    with Proxy(llama_server, first(0)) as proxy:
        assert passed(diagnose(proxy.url, plan)) == [True, True, False, None, None]


def test_a_proxy_that_passes_on_only_boosts(llama_server, plan):
    def boosts(biases):
        return {token: bias for token, bias in biases.items() if bias > 0}

    with Proxy(llama_server, boosts) as proxy:
        assert passed(diagnose(proxy.url, plan)) == [True, True, False, None, None]


def test_a_proxy_that_keeps_only_the_first_entries(llama_server, plan):
    with Proxy(llama_server, first(100)) as proxy:
        result = diagnose(proxy.url, plan)
    assert passed(result) == [True, True, True, False, None]
    assert "first 100 entries" in result.checks[3].verdict


def test_a_profile_for_another_tokenizer(llama_server, make_plan):
    result = diagnose(llama_server, make_plan(family="mistral-v1"))
    assert passed(result) == [True, False, True, True, None]


@pytest.mark.parametrize(("family", "matches"), [("smollm2", True), ("mistral-v1", False)])
def test_forcing_alone_tells_the_tokenizer(llama_server, make_plan, family, matches):
    with Disguised(llama_server, dict) as proxy:
        result = diagnose(proxy.url, make_plan(family=family))
    assert result.server == "OpenAI-compatible server"
    assert passed(result) == [True, matches, matches or None, True, None]


def test_a_ban_shows_in_the_comparison(llama_server, make_plan, monkeypatch):
    prompt = f"Repeat this: {START} whisper."
    monkeypatch.setattr(comparison, "REPLY_TOKENS", 16)
    result = compare(llama_server, make_plan("whisper"), prompts=[prompt], rounds=2)
    assert result.before.cliches > result.after.cliches
    assert "too small to tell" in result.verdict


def servers_own(url, token, bias, temperature):
    body = {
        "prompt": START,
        "n_predict": 1,
        "n_probs": 40,
        "post_sampling_probs": True,
        "samplers": ["temperature"],
        "temperature": temperature,
        "logit_bias": [[token, bias]],
    }
    reply = asyncio.run(Transport(parse_address(url)).ask("/completion", body, slow=True))
    return {row["id"]: row["prob"] for row in reply["completion_probabilities"][0]["top_probs"]}


@pytest.mark.parametrize(
    ("bias", "temperature", "tolerance"),
    [(0, 1, 0.002), (-5, 1, 0.005), (2, 1, 0.002), (-100, 0.7, 0.005), (-3, 1.5, 0.03)],
)
def test_the_dial_predicts_the_servers_own_probabilities(
    llama_server, vocabulary, bias, temperature, tolerance
):
    found = next_tokens(llama_server, START, vocabulary)
    assert found.tokens[0].text == " whisper"
    real = servers_own(llama_server, found.tokens[0].token, bias, temperature)
    expected = [real.get(token.token, 0) for token in found.tokens]
    assert probabilities(found, [0], bias, temperature) == pytest.approx(expected, rel=tolerance)


def test_the_mildest_bias_is_mildest_on_the_server_too(llama_server, vocabulary):
    found = next_tokens(llama_server, START, vocabulary)
    token, bias = found.tokens[0].token, mildest_bias(found, [0], 0.05, 0.8)
    enough, less = (servers_own(llama_server, token, b, 0.8)[token] for b in (bias, bias + 0.1))
    assert enough <= 0.05 < less
