"""Ids and strings for entries that are more, or less, than their text."""

from dataclasses import replace

import pytest

from ltbias_gui.plan.explain import Explainer
from ltbias_gui.plan.result import Skip
from ltbias_gui.plan.statuses import Status
from ltbias_gui.plan.trial import try_on
from ltbias_gui.profile import BAN, Entry, Mode
from ltbias_gui.text.matcher import Matcher
from tests.plan.conftest import pieces

SHIVER = Entry("A shiver ran down her spine", BAN, inflect=True)
AIR = Entry("the air was thick with", BAN, inflect=True)


def stops(plan, text):
    return any(string.lower() in text.lower() for string in plan.strings)


def test_strings_stop_the_commonest_wordings_and_nothing_that_the_matcher_spares(make_plan):
    plan = make_plan(SHIVER, AIR, to="tabby")
    for text in (SHIVER.text, "Shivers ran down my spine", "The air is thick with smoke"):
        assert stops(plan, text)
    assert not stops(plan, "He ran a finger down her spine, his hair thick with dust.")
    matcher = Matcher([SHIVER, AIR])
    assert all(matcher.find(f"And the {string.strip()} it.") for string in plan.strings)


def test_the_status_says_what_share_the_strings_reach(shared, route):
    routing = route(AIR, to="tabby")
    (planned,) = routing.plan.entries
    stories = (shared / "prose" / "llm-score").glob("*.txt")
    lines = (line for path in stories for line in path.read_text("utf-8").splitlines())
    text = "\n".join(line for line in lines if "thick" in line)
    uses = [text[match.start - 1 : match.end] for match in Matcher([AIR]).find(text)]
    reached = sum(stops(routing.plan, use) for use in uses) / len(uses)
    assert planned.reach == pytest.approx(reached, abs=0.15)
    assert "% of its uses" in Explainer(routing).entry(planned).sentence


def test_under_a_cap_each_entry_keeps_its_own_text(route):
    kobold = replace(route(to="koboldcpp").plan.abilities, max_strings=3)
    routing = route(SHIVER, AIR, "eyes never leaving", abilities=kobold)
    assert all(stops(routing.plan, planned.entry.text) for planned in routing.plan.entries)
    shiver = routing.plan.entries[0]
    assert (shiver.status, shiver.reason) == (Status.PARTLY, Skip.OTHER_WORDINGS)
    assert Explainer(routing).row(shiver).note.endswith("% of uses")


def test_the_relay_hits_a_wording_that_strings_let_through(route):
    text = "A cold shiver running slowly down Mara's spine."
    assert [span.mark for span in try_on(route(SHIVER, to="relay"), text)] == ["hit as meant"]
    assert [span.mark for span in try_on(route(SHIVER, to="tabby"), text)] == ["slips through"]


@pytest.mark.parametrize("to", ["logit-bias", "koboldcpp", "ik-llamacpp", "relay/ik-llamacpp"])
@pytest.mark.parametrize(
    "entry",
    [
        Entry("smirk", BAN, narration_only=True),
        Entry("—", BAN, Mode.CONTAINING, narration_only=True),
        Entry("not *, but", BAN, Mode.PATTERN, narration_only=True),
        Entry("A beat.", BAN, inflect=True),
        Entry("Not *.", BAN, Mode.PATTERN, inflect=True),
    ],
    ids=lambda entry: entry.text,
)
def test_what_is_innocent_elsewhere_is_left_to_the_relay(make_plan, to, entry):
    plan = make_plan(entry, to=to)
    assert (plan.biases, plan.strings, plan.regexes) == ({}, (), ())
    assert plan.entries[0].status is (Status.WORKS if "relay" in to else Status.NO_EFFECT)


def test_a_spared_wording_is_stopped_by_no_id_or_string(make_plan):
    whisper = Entry("whisper", BAN, inflect=True, spared=("whispering",))
    plan = make_plan(whisper)
    assert " whispered" in pieces(plan)
    assert plan.biases.keys().isdisjoint(plan.vocabulary.encode(" whispering"))
    assert not stops(make_plan(whisper, on=None, to="tabby"), " whispering")
    plan = make_plan(replace(SHIVER, spared=("a shiver ran down my spine",)), to="tabby")
    assert stops(plan, SHIVER.text)
    assert not stops(plan, "a shiver ran down my spine")
