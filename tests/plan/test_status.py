"""An entry that "works" is stopped, by each destination's real rules."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ltbias_gui.formats.destinations import find_destination
from ltbias_gui.plan.result import Skip
from ltbias_gui.plan.statuses import Route, Status
from ltbias_gui.profile import BAN, Aim, Entry, Mode, Origin, Profile
from ltbias_gui.vocab import Architecture
from tests.plan.backend_model import Server
from tests.plan.conftest import pattern, pieces, statuses

WORDS = """smirk slowly delve tapestry ministrations aria rain Elara Kael whispered gossamer ozone
    café Élan shiver orbs"""
PHRASES = """barely above a whisper|couldn't help but|a testament to|dust motes|eyes never leaving
    |maybe, just maybe|once a|shivers down her spine|Little did he know|a wry smirk|ever-present"""
USUAL = {
    **{(text, Mode.WORD): [f" {text}"] for text in WORDS.split()},
    **{(text.strip(), Mode.WORD): [f" {text.strip()}"] for text in PHRASES.split("|")},
    (", eyes alight", Mode.WORD): [", eyes alight"],
    ("—", Mode.WORD): ["—the", "—"],
    ("—", Mode.CONTAINING): ["—the", " —"],
    (" smirk", Mode.EXACT): [" smirk"],
    ("cat", Mode.EXACT): [" cat"],
    ("smirk(s)", Mode.PATTERN): [" smirk", " smirks"],
    ("(down|up) (her|his) spine", Mode.PATTERN): [" down her spine", " up his spine"],
    ("not *, but", Mode.PATTERN): [" not a quiet word, but"],
    (r"/\bozone\b/i", Mode.PATTERN): [" Ozone"],
}
SERVERS = ["koboldcpp", "ik-llamacpp", "tabby", "vllm", "llamacpp", "openai"]
CAPS = st.none() | st.integers(1, 12)


@pytest.mark.parametrize("family", ["llama3", "tekken", "mistral-v3", "gemma2", "qwen2"])
@pytest.mark.parametrize("server", SERVERS)
def test_an_entry_that_works_is_stopped_in_a_sentence(planner_for, server, family):
    planner, judged = planner_for(family), set()

    @settings(max_examples=20)
    @given(
        st.lists(st.sampled_from(list(USUAL)), min_size=4, max_size=14, unique=True),
        st.sampled_from(Aim),
        st.sampled_from([Origin.NONE, Origin.NONE, Origin.STRING_BAN]),
        st.booleans(),
        CAPS,
        CAPS,
    )
    def check(listed, aim, origin, hybrid, max_ids, max_strings):
        entries = tuple(Entry(text, BAN, mode, origin=origin) for text, mode in listed)
        profile = Profile("x", entries=entries, aim=aim, max_ids=max_ids, max_strings=max_strings)
        architecture = Architecture.RECURRENT if hybrid else Architecture.ORDINARY
        plan = planner.plan(
            profile, find_destination(server).abilities.for_profile(profile, architecture)
        )
        model = Server(server, plan.vocabulary, hybrid=hybrid)
        for key, planned in zip(listed, plan.entries, strict=True):
            for written in USUAL[key] if planned.status is Status.WORKS else ():
                sentence, span = f"And so it went{written} at last.", (14, 14 + len(written))
                assert model.stops(sentence, span, plan.biases, plan.strings, plan.regexes), key
                judged.add(key)

    check()
    assert len(judged) >= 5


@pytest.mark.parametrize("text", ["—", "慢慢"])
def test_an_entry_works_only_partly_if_a_cap_cuts_tokens_that_hold_it(make_plan, text):
    whole = make_plan(text, on="qwen2")
    capped = replace(whole.abilities, max_ids=len(whole.biases) - 1)
    assert statuses(whole) == ["works"]
    assert statuses(make_plan(text, on="qwen2", abilities=capped)) == ["partly"]


def test_vllm_misses_the_middle_of_a_sentence(make_plan):
    missed, caught = make_plan("barely above a whisper", "eyes never leaving", to="vllm").entries
    assert (missed.status, missed.reason) == (Status.PARTLY, Skip.MID_SENTENCE)
    assert caught.status is Status.WORKS


def test_koboldcpps_trap_counts_the_dummy_space(make_plan):
    plan = make_plan("slowly", on="mistral-v3", to="koboldcpp")
    server = Server("koboldcpp", plan.vocabulary)
    assert not server.stops("He went. Slowly.", (9, 15), {}, ["slowly"], ())
    assert server.stops("He went. Slowly.", (9, 15), {}, plan.strings, ())
    assert make_plan("slowly", on="mistral-v3", to="tabby").strings == ("slowly",)


@pytest.mark.parametrize(("to", "count"), [("ik-llamacpp", 2), ("koboldcpp", 2), ("tabby", 1)])
def test_a_capital_beyond_ascii_needs_its_own_string(make_plan, to, count):
    assert len(make_plan("à voix basse", on=None, to=to).strings) == count


def test_a_model_that_the_server_cannot_rewind_is_the_reason(make_plan):
    kobold = find_destination("koboldcpp").abilities
    hybrid = kobold.for_profile(Profile("x"), Architecture.RECURRENT)
    (planned,) = make_plan("eyes never leaving", abilities=hybrid).entries
    assert (planned.status, planned.reason) == (Status.NO_EFFECT, Skip.NO_REWIND)


def test_strings_need_no_tokenizer(make_plan):
    entries = ("eyes never leaving", "aria", Entry("smirk", -5), Entry.of_ids([5], BAN))
    plan = make_plan(*entries, on=None, to="koboldcpp")
    assert (plan.vocabulary, plan.biases) == (None, {})
    assert set(plan.strings) == {"eyes never leaving", " aria"}
    assert [planned.reason for planned in plan.entries] == [None, None, *[Skip.NO_TOKENIZER] * 2]


def test_a_pattern_goes_out_wherever_it_can(make_plan):
    entries = (pattern("(down|up) her spine"), pattern("whisper(s)"), pattern("not *, but"))
    assert statuses(make_plan(*entries)) == ["no-effect", "works", "no-effect"]
    assert statuses(make_plan(*entries, to="tabby")) == ["works", "works", "no-effect"]
    plan = make_plan(*entries, to="ik-llamacpp")
    assert set(plan.strings) == {"down her spine", "up her spine", "whisper"}
    assert (statuses(plan), len(plan.regexes)) == (["works"] * 3, 1)
    assert not make_plan(pattern(r"/(?<=a )b\p{L}/"), to="ik-llamacpp").regexes


def test_an_expression_in_a_containing_entry_picks_tokens(make_plan):
    plan = make_plan(Entry(r"/\p{Han}/", BAN, Mode.CONTAINING), on="qwen2")
    assert len(plan.biases) > 20_000
    assert {"仿佛", "的"} <= pieces(plan)
    assert not any(piece.isascii() for piece in pieces(plan))
    assert (statuses(plan), plan.collateral) == (["works"], 0)


def test_the_relay_needs_no_token_with_collateral(make_plan):
    texts = ("tapestry", "aria", "whisper", "orchestra", "a testament to")
    plan = make_plan(*texts, pattern("not *, but"), to="relay/llamacpp")
    assert set(statuses(plan)) == {"works"}
    assert plan.watched == plan.profile.entries
    assert plan.collateral == 0
    assert pieces(plan)
    assert {piece.strip().lower() for piece in pieces(plan)} <= {"aria", "whisper", "orchestra"}


def test_a_mild_bias_is_applied_by_ids_or_by_the_relay(make_plan):
    entries = (Entry("whispered", -3), Entry("—", -3, Mode.CONTAINING), Entry("rain", 2))
    word, dash, boost = make_plan(*entries, to="relay/llamacpp").entries
    assert (word.watched, word.tokens, word.forms[0].route) == (True, (), Route.RELAY)
    assert all(planned.tokens and not planned.watched for planned in (dash, boost))
    assert [p.watched for p in make_plan(*entries, to="relay/ollama").entries] == [
        True,
        True,
        False,
    ]


def test_the_relay_hands_over_only_strings_without_collateral(make_plan):
    plan = make_plan("eyes never leaving", "once a", "aria", to="relay/tabby")
    assert plan.strings == ("eyes never leaving",)
    assert not make_plan("eyes never leaving", to="relay/vllm").strings


def test_an_entry_that_is_switched_off_is_off(make_plan):
    entry = Entry("smirk")
    assert make_plan(entry).status(entry) is Status.WORKS
    assert make_plan(replace(entry, enabled=False)).status(entry) is Status.OFF
