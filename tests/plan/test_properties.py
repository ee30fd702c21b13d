from itertools import chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ltbias_gui.backends import Abilities, StringRule
from ltbias_gui.plan.checks import boosts, damage, gaps, upkeep
from ltbias_gui.plan.checks.shortfalls import shortfalls
from ltbias_gui.plan.explain import Explainer
from ltbias_gui.plan.problem import RELAY
from ltbias_gui.plan.statuses import Status
from ltbias_gui.plan.trial import try_on
from ltbias_gui.profile import Aim, Entry, Mode
from ltbias_gui.text import languages
from ltbias_gui.text.words import fold, words_of
from tests.plan.test_planner import BUNDLED

WORDS = ["smirk", "Elara", "Elowen", "tape", "tapestry", "a testament to", "El", " sm", "—", "*"]
texts = st.one_of(
    st.sampled_from(WORDS),
    st.text(st.characters(codec="utf-8"), min_size=1, max_size=8),
    st.text("aeElst '’-\nßİ́😏深", min_size=1, max_size=8),
).filter(str.strip)
biases = st.sampled_from([-100, -20, -5, -0.2, 0, 3, 100])
modes = st.sampled_from([Mode.WORD, Mode.WORD, Mode.WORD, Mode.EXACT])
entries = st.one_of(
    st.builds(Entry, texts, biases, modes, inflect=st.booleans()),
    st.builds(Entry, st.sampled_from(["owe", "—", "😏", "İ"]), biases, st.just(Mode.CONTAINING)),
    st.builds(
        Entry.of_ids,
        st.lists(st.integers(0, 300_000), min_size=1, max_size=3),
        biases,
        sequence=st.booleans(),
    ),
)
abilities = st.builds(
    Abilities,
    max_ids=st.none() | st.integers(1, 6),
    whole_numbers=st.booleans(),
    strings=st.none() | st.sampled_from(StringRule),
    max_strings=st.none() | st.integers(1, 3),
    rewinds=st.booleans(),
)


@pytest.fixture(autouse=True)
def in_english(monkeypatch):
    """Random letters would have a word list built for every mixture of languages."""
    monkeypatch.setattr(languages, "detect", lambda *_: ("en",))


@pytest.mark.parametrize("family", BUNDLED)
@settings(max_examples=30)
@given(st.lists(entries, max_size=6), st.lists(texts, max_size=2), abilities, st.sampled_from(Aim))
def test_plans_keep_their_promises(route, family, listed, protected, abilities, aim):
    def make():
        return route(*listed, on=family, abilities=abilities, aim=aim, protected=tuple(protected))

    routing = make()
    plan = routing.plan
    forms = [form for planned in plan.entries for form in Explainer(routing).entry(planned).forms]
    assert all(0 <= token < len(plan.vocabulary) for token in plan.biases)
    assert set(plan.biases) == {chip.token for form in forms for chip in form.chips if chip.biased}
    assert all(form.reason for form in forms if form.route == "skipped")
    for planned in plan.entries:
        sent = planned.tokens or planned.strings or planned.watched
        assert (planned.status is Status.NO_EFFECT) == (not sent)
        assert (planned.status is Status.WORKS) == (planned.reason is None)
    assert len(plan.biases) <= (abilities.max_ids or len(plan.biases))
    assert len(plan.strings) <= (abilities.max_strings or len(plan.strings))

    named = {fold(entry.text.strip()) for entry in listed}
    for word in map(str.strip, protected):
        if named.isdisjoint([fold(word), *words_of(word)]):
            tokens = plan.vocabulary.encode(word) + plan.vocabulary.encode(" " + word)
            assert all(plan.biases.get(token, 0) >= 0 for token in tokens)
            assert not any(fold(string) in fold(word) for string in plan.strings)

    again = make().plan
    assert (list(again.biases.items()), again.strings) == (list(plan.biases.items()), plan.strings)
    checks = (*boosts.CHECKS, *damage.CHECKS, *gaps.CHECKS, *upkeep.CHECKS)
    for problem in chain(shortfalls(routing, relay=RELAY), *(check(routing) for check in checks)):
        assert problem.fix.action or problem.fix.apply(plan.profile) != plan.profile
    text = " ".join(entry.text for entry in listed)
    edges = [edge for span in try_on(routing, text) for edge in span[:2]]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)
