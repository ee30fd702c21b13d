"""Everyday words are never the price."""

import pytest
import wordfreq

from ltbias_gui.backends import Abilities
from ltbias_gui.formats.read.reader import read_file
from ltbias_gui.formats.read.reading import Choices
from ltbias_gui.plan.explain import Explainer
from ltbias_gui.plan.frequencies import ChatCounts
from ltbias_gui.plan.problem import RELAY
from ltbias_gui.plan.result import Skip
from ltbias_gui.plan.statuses import Route
from ltbias_gui.profile import BAN, Aim, Entry, Mode, Override
from ltbias_gui.text import english
from tests.plan.conftest import pattern, pieces, statuses

PHRASES = [
    "couldn't help but wonder what",
    "the weight of",
    "the air was thick with",
    "barely above a whisper",
    "a stark contrast",
    "heart hammered",
    "mind raced",
    "a reminder",
]


@pytest.mark.parametrize("aim", Aim)
def test_a_phrase_gets_no_key_word_that_has_other_uses(make_plan, aim):
    plan = make_plan(*PHRASES, on="tekken", aim=aim)
    assert not plan.biases
    assert set(statuses(plan)) == {"no-effect"}


def test_a_word_that_lives_in_its_phrase_is_its_key_word(make_plan):
    (planned,) = make_plan("dust motes", on="tekken").entries
    assert (planned.status, planned.forms[0].route) == ("works", Route.KEY)


def test_chats_never_give_a_phrase_a_key_word_but_can_take_it_away(make_plan):
    hits = {"the weight of": 300, "a testament to": 2}
    chats = ChatCounts("weights", {" weight": 300, " testament": 40}, hits, 50_000)
    assert not make_plan(*hits, chats=chats).biases


def test_a_phrase_without_one_offers_a_mild_bias_with_its_cost(route):
    routing = route("couldn't help but wonder what")
    view = Explainer(routing, relay=RELAY).entry(routing.plan.entries[0])
    assert "The relay" in view.sentence
    offer = view.offers[-1]
    assert [(entry.text, entry.bias) for entry in offer.add] == [("wonder", -2)]
    assert "in 10,000 words" in offer.label


@pytest.mark.parametrize("family", ["tekken", "mistral-v1"])
@pytest.mark.parametrize("to", ["logit-bias", "tabby"])
def test_no_common_word_is_banned_by_a_published_list(shared, make_plan, family, to):
    path = shared / "files" / "st-banned-strings-community.filtered.txt"
    words = (shared / "lists" / "words.txt").read_text("utf-8").split()
    plan = make_plan(*read_file(path, Choices()).entries, *words, on=family, to=to)
    named = {stem.strip().lower() for planned in plan.entries for stem in planned.stems}
    for word in wordfreq.top_n_list("en", 3000):
        if len(word) > 2 and word not in named:
            assert plan.biases.keys().isdisjoint(plan.vocabulary.encode(" " + word)), word
            assert not any(string.lower() in f" {word} " for string in plan.strings), word


def test_an_everyday_word_goes_if_named_insisted_on_or_aimed_at_strongly(make_plan):
    plan = make_plan("depths", on="mistral-v1")
    assert plan.entries[0].reason is Skip.EVERYDAY
    insisted = Entry(
        "depths", BAN, overrides=(Override(plan.entries[0].forms[0].token, " depth", True),)
    )
    assert " depth" in pieces(make_plan("depths", "depth", on="mistral-v1"))
    assert " depth" in pieces(make_plan(insisted, on="mistral-v1"))
    assert " depth" in pieces(make_plan("depths", on="mistral-v1", aim=Aim.STRONG))


@pytest.mark.parametrize("family", ["tekken", "mistral-v1"])
def test_no_rare_spelling_costs_anything_while_the_usual_one_gets_through(
    shared, make_plan, family
):
    words = (shared / "lists" / "words.txt").read_text("utf-8").split()
    skipped = 0
    for word in [word for word in words if english.knows(word.lower())]:
        (planned,) = make_plan(word, on=family).entries
        if planned.forms[0].reason:
            skipped += 1
            assert planned.collateral < 0.002, word
    assert skipped > 20


@pytest.mark.parametrize(
    ("own", "borrower"),
    [("smirk", "a wry smirk"), ("testament", "a testament to"), ("tape", "tapestry")],
)
def test_a_words_own_entry_decides_its_bias(make_plan, own, borrower):
    plan = make_plan(Entry(own, -5), borrower)
    assert plan.biases[plan.vocabulary.encode(" " + own)[0]] == -5
    assert (plan.entries[1].status, plan.entries[1].reason) == ("partly", Skip.WEAKER)
    assert statuses(make_plan(own, borrower)) == ["works", "works"]


def test_a_words_own_entry_outranks_a_pattern(make_plan):
    plan = make_plan(Entry("smirk", -5), pattern("smirk(s)"))
    assert plan.biases[plan.vocabulary.encode(" smirk")[0]] == -5


def test_what_was_typed_outranks_packs(shared, make_plan):
    words = (shared / "lists" / "words.txt").read_text("utf-8").split()
    alike = make_plan(*words, on="mistral-v1")
    loser = next(p.entry.text for p in alike.entries if p.reason is Skip.BUDGET)
    entries = [Entry(word, BAN, source="" if word == loser else "pack") for word in words]
    assert make_plan(*entries, on="mistral-v1").entries[words.index(loser)].status == "works"
    capped = make_plan(
        Entry("whispered", source="pack"), "orchestra", abilities=Abilities(max_ids=1)
    )
    assert pieces(capped) == {" orchestra"}


def test_a_nearly_free_token_goes_out_when_the_budget_is_spent(shared, make_plan):
    words = (shared / "lists" / "known-cliches.txt").read_text("utf-8").split("\n")[:1500]
    plan = make_plan(*words, Entry("ministrations", BAN, source="pack"), on="tekken")
    assert any(planned.reason is Skip.BUDGET for planned in plan.entries)
    assert plan.entries[-1].status == "works"


@pytest.mark.parametrize("mode", [Mode.WORD, Mode.CONTAINING])
def test_the_word_after_a_dash_is_not_its_collateral(route, mode):
    routing = route(Entry("—", BAN, mode))
    assert "—the" in pieces(routing.plan)
    row = Explainer(routing).row(routing.plan.entries[0])
    assert (row.status, row.collateral, routing.plan.collateral) == ("works", "", 0)
