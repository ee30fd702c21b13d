import pickle

import pytest

from ltbias_gui.backends import OPENROUTER, Abilities, StringRule
from ltbias_gui.profile import BAN, Entry
from ltbias_gui.servers import client
from ltbias_gui.servers.checks import Question
from ltbias_gui.servers.cost import diagnosis_tokens
from ltbias_gui.servers.server import connect
from tests.servers.asking import diagnose
from tests.servers.standin import KINDS, STRINGS, Proxy, StandIn, error, first

PHRASE = "barely above a whisper"
REWINDS = Abilities(strings=StringRule.SUBSTRING)


def outcome(result):
    """Tokenizer, bias, long list and string bans."""
    assert result.passed(Question.REACHABLE), result.checks[0]
    assert all(check.advice for check in result.checks if check.passed is False)
    return tuple(check.passed for check in result.checks[1:])


def verdict(result, id):
    return next(check.verdict for check in result.checks if check.id == id)


def ids(count):
    return Entry.of_ids(range(2000, 2000 + count), BAN)


@pytest.fixture
def run(vocabulary, plan):
    def run(kind, plan=plan, vocabulary=vocabulary, **faults):
        with StandIn(vocabulary, kind, **faults) as server:
            return diagnose(server.url, plan)

    return run


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "ollama"])
def test_a_healthy_server_passes(vocabulary, make_plan, kind):
    steps = []
    with StandIn(vocabulary, kind, key="k") as server:
        plan = make_plan("smirk", PHRASE, abilities=connect(server.url, "k").backend.abilities)
        result = diagnose(server.url, plan, key=" k\n", progress=lambda done, _: steps.append(done))
    assert outcome(result) == (True, True, True, True if kind in STRINGS else None)
    assert not result.failed
    assert result.model == "stand-in-7b"
    assert server.replies <= 10
    assert steps == sorted(set(steps))
    assert pickle.loads(pickle.dumps(result)) == result


def test_ollama_ignores_bias_and_the_advice_says_what_works(run):
    result = run("ollama")
    assert outcome(result) == (None, False, None, None)
    assert "relay" in result.checks[2].advice


def test_ignored_bias_does_not_blame_the_tokenizer(run):
    assert outcome(run("llamacpp", ignores_bias=True)) == (True, False, None, None)


def test_a_refused_field_is_quoted(run):
    result = run("generic", refuses=("max_tokens", "temperature", "top_p", "logit_bias"))
    assert outcome(result) == (None, False, None, None)
    assert "Unsupported parameter: 'logit_bias'" in verdict(result, "bias")


def test_a_missing_key_shows_though_the_model_list_is_public(run):
    result = run("llamacpp", key="k")
    assert (result.passed(Question.REACHABLE), result.server) == (False, "llama.cpp")
    assert "wants an API key" in verdict(result, "reachable")


def test_a_rate_limit_half_way_is_no_verdict_on_the_bias(run):
    result = run("llamacpp", fails_after=1)
    assert outcome(result) == (True, None, None, None)
    assert "too many requests" in verdict(result, "bias")


@pytest.mark.parametrize("kind", ["llamacpp", "generic"])
@pytest.mark.parametrize("family", ["mistral-v1", "gpt2"])
def test_a_wrong_tokenizer_with_a_working_bias(run, load, kind, family):
    ban = True if kind == "llamacpp" else None  # only its own tokenizer can name the word to ban
    assert outcome(run(kind, vocabulary=load(family))) == (False, ban, True, None)


@pytest.mark.parametrize("kind", ["llamacpp", "generic"])
def test_related_tokenizers_are_judged_by_the_profiles_own_ids(run, load, make_plan, kind):
    plan = make_plan("smirk", "whisper", family="cl100k")
    assert plan.biases
    assert run(kind, plan, load("llama3")).passed(Question.TOKENIZER) is True
    assert run(kind, plan, load("qwen2")).passed(Question.TOKENIZER) is False


def test_odd_tokens_raise_no_false_alarm(run, load, make_plan):
    vocabulary = load("mistral-v1")
    every = Entry.of_ids([*range(400), *range(400, len(vocabulary), 25)], BAN)
    result = run("ooba", make_plan(every, family="mistral-v1"), vocabulary, dummy_space=True)
    assert outcome(result) == (True, True, True, None)


def test_an_empty_plan_still_tests_the_server(run, load, make_plan):
    empty = make_plan(Entry("smirk", enabled=False))
    assert outcome(run("llamacpp", empty)) == (True, True, True, None)
    assert run("llamacpp", empty, load("gpt2")).passed(Question.TOKENIZER) is False


@pytest.mark.parametrize(
    ("kind", "faults"),
    [
        ("llamacpp", {"missing": ("/v1/completions", "/tokenize")}),
        ("generic", {"missing": ("/v1/chat/completions",)}),
        ("generic", {"refuses": ("seed", "max_tokens", "top_k")}),
        ("generic", {"reasoning": "field"}),
        ("generic", {"reasoning": "tags"}),
        ("generic", {"reasoning": "hidden"}),
    ],
)
def test_quirks_raise_no_false_alarm(run, kind, faults):
    assert outcome(run(kind, **faults)) == (True, True, True, None)


def test_a_reasoning_model_that_ignores_bias_is_caught(run):
    assert run("generic", reasoning="field", ignores_bias=True).passed(Question.BIAS) is False


def test_a_model_that_never_answers_gives_no_verdict(run):
    result = run("generic", reasoning="hidden", story="Hmm well")
    assert outcome(result) == (None, None, None, None)


def test_changing_replies_are_not_taken_for_a_working_ban(run):
    assert outcome(run("generic", wanders=True, ignores_bias=True))[1] is None
    assert outcome(run("generic", wanders=True, ignores_bans=True))[:2] == (True, None)


@pytest.mark.parametrize("kind", ["llamacpp", "generic"])
def test_a_server_that_obeys_boosts_and_ignores_bans_fails(run, kind):
    result = run(kind, ignores_bans=True)
    assert outcome(result) == (True, False, None, None)
    assert "ignores bans" in verdict(result, "bias")


def test_behind_the_relay_a_server_needs_no_bias(run, make_plan):
    result = run("ollama", make_plan(abilities=Abilities(takes_ids=False, rewinds=True)))
    assert not result.failed
    assert all(check.verdict.startswith("Not needed") for check in result.checks[1:])


@pytest.mark.parametrize(
    ("supported", "applied"),
    [({"logit_bias", "seed"}, True), ({"logit_bias"}, True), ({"seed"}, False)],
)
def test_openrouter_is_asked_for_a_provider_that_takes_the_bias(
    vocabulary, plan, monkeypatch, supported, applied
):
    class Router(StandIn):
        def answer(self, path, body, headers):
            if body and body.get("provider") != {"require_parameters": True}:
                body = {name: value for name, value in body.items() if name != "logit_bias"}
            elif body and body.keys() & {"logit_bias", "seed"} - supported:
                return error(404, "No endpoints found that can handle the requested parameters.")
            return super().answer(path, body, headers)

    monkeypatch.setattr(client, "RECOGNISABLE", [OPENROUTER._replace(host="127.0.0.1")])
    with Router(vocabulary, "generic") as server:
        assert outcome(diagnose(server.url, plan))[1] is applied


def test_a_model_that_happens_to_repeat_itself_is_not_taken_for_forced(vocabulary, plan):
    class Laughing(StandIn):
        def _write(self, body, length):
            return ["ha"] * length if self.replies == 2 else super()._write(body, length)

    with Laughing(vocabulary, "generic", ignores_bias=True) as server:
        assert outcome(diagnose(server.url, plan)) == (None, False, None, None)


def test_top_k_before_the_bias_is_proved_by_a_ban(run):
    assert outcome(run("generic", top_k_first=True)) == (None, True, True, None)
    assert outcome(run("tabby", top_k_first=True, keeps=40)) == (True, True, False, None)


@pytest.mark.parametrize("cap", [16, 32, 499])
@pytest.mark.parametrize("order", [str, int])
def test_a_silent_cap_is_found_with_a_small_profile(vocabulary, plan, cap, order):
    def sort_and_cut(biases):
        return first(cap)({token: biases[token] for token in sorted(biases, key=order)})

    with StandIn(vocabulary) as server, Proxy(server.url, sort_and_cut) as proxy:
        result = diagnose(proxy.url, plan)
    assert outcome(result) == (True, True, False, None)
    assert f"first {cap} entries" in verdict(result, "long-list")


@pytest.mark.parametrize(
    ("kind", "faults", "cap"),
    [("koboldcpp", {}, 512), ("vllm", {}, 1024), ("generic", {"refuses_over": 300}, 300)],
)
def test_a_known_or_spoken_cap_fails_only_a_plan_that_exceeds_it(run, make_plan, kind, faults, cap):
    assert not run(kind, make_plan(ids(cap)), **faults).failed
    over = run(kind, make_plan(ids(cap + 1)), **faults)
    assert over.passed(Question.LONG_LIST) is False
    assert f" {cap:,} entries" in verdict(over, "long-list")


def test_a_cap_that_the_destination_already_keeps_to_is_no_failure(run, make_plan):
    assert not run("koboldcpp", make_plan(abilities=Abilities(max_ids=32)), keeps=32).failed


@pytest.mark.parametrize(
    ("kind", "faults", "words"),
    [
        ("llamacpp", {}, "has no string bans"),
        ("tabby", {"ignores_strings": True}, "still wrote it"),
        ("generic", {}, "still wrote it"),
        ("generic", {"refuses": ("banned_strings",)}, "refuses"),
        ("koboldcpp", {"keeps_strings": 48}, "not at the end of a list of 60"),
    ],
)
def test_string_bans_that_do_nothing(run, make_plan, plan, kind, faults, words):
    phrases = make_plan(*(f"{PHRASE} {number:02}" for number in range(60)), abilities=REWINDS)
    result = run(kind, phrases, **faults)
    assert outcome(result)[1:] == (True, True, False)
    assert words in verdict(result, "string-bans")
    assert not run(kind, plan, **faults).failed


def test_the_estimate_covers_the_longest_diagnosis(vocabulary, make_plan):
    plan = make_plan("smirk", PHRASE, abilities=REWINDS)
    with StandIn(vocabulary, "tabby", top_k_first=True, keeps=40) as server:
        diagnose(server.url, plan)
    asked = [body for path, body, _ in server.requests if "completions" in path]
    used = sum(len(vocabulary.encode(body["prompt"])) + body["max_tokens"] for body in asked)
    assert 15 < len(asked) <= 26
    assert used < diagnosis_tokens()
