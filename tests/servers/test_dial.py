import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ltbias_gui.errors import LtbiasError
from ltbias_gui.servers.dial import EXAMPLE, Distribution, NextToken, mildest_bias, probabilities
from tests.servers.asking import next_tokens
from tests.servers.standin import StandIn


def test_the_example_works_out_by_hand():
    cat, dog, *_ = probabilities(EXAMPLE, [1], 2, 1)
    assert EXAMPLE.example
    assert dog / cat == pytest.approx(math.exp(5.4 - 4.1))
    assert sum(probabilities(EXAMPLE, [1], 2, 0.5)) == pytest.approx(1)


def test_temperature_zero_takes_the_likeliest_token_after_the_bias():
    assert probabilities(EXAMPLE, [0], -1, 0)[:2] == pytest.approx([0, 1])
    assert mildest_bias(EXAMPLE, [0], 0.01, 0) == -0.8


def test_unlisted_tokens_take_their_share_of_a_ban():
    tokens = NextToken("a", 1, math.log(0.6)), NextToken("b", 2, math.log(0.1))
    found = Distribution("", tokens, ((math.log(0.1), 3),))
    assert probabilities(found, [0], -100, 1) == pytest.approx([0, 0.25])


@given(st.sets(st.integers(0, 5), min_size=1, max_size=5), st.floats(0.001, 0.9), st.floats(0.1, 3))
def test_the_mildest_bias_is_enough_and_a_tenth_less_is_not(biased, target, temperature):
    def chance(bias):
        chances = probabilities(EXAMPLE, biased, bias, temperature)
        return sum(chances[index] for index in biased)

    bias = mildest_bias(EXAMPLE, biased, target, temperature)
    assert chance(bias) <= target + 1e-9
    assert bias == 0 or chance(bias + 0.1) > target - 1e-9


def test_no_bias_is_offered_where_none_can_do_it():
    assert mildest_bias(EXAMPLE, [], 0.1, 1) is None
    assert mildest_bias(EXAMPLE, range(6), 0.1, 1) is None
    assert mildest_bias(EXAMPLE, [0], 0, 1) is None
    assert mildest_bias(EXAMPLE, [0], 1e-60, 1) is None


@pytest.mark.parametrize(
    ("kind", "missing"), [("llamacpp", ()), ("vllm", ()), ("generic", ("/v1/completions",))]
)
def test_each_shape_of_logprobs_is_read(vocabulary, kind, missing):
    with StandIn(vocabulary, kind, missing=missing) as server:
        found = next_tokens(server.url, "Barely above a ", vocabulary)
    assert (found.text, found.example, found.chat) == ("Barely above a", False, bool(missing))
    assert [found.tokens[0].token] == vocabulary.encode(" whisper")
    assert probabilities(found, [], 0, 1) == pytest.approx([0.7, 0.15, 0.05, 0.02])


@pytest.mark.parametrize("faults", [{"logprobs": False}, {"refuses": ("logprobs",)}])
def test_a_server_without_logprobs_says_so(vocabulary, faults):
    server = StandIn(vocabulary, "generic", **faults)
    with server, pytest.raises(LtbiasError, match="doesn't give the next token's probabilities"):
        next_tokens(server.url, "Barely above a", vocabulary)
