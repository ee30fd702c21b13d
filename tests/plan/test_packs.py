"""Whatever rows the packs hold, they cost no name or word, and their statuses are true."""

import pytest

from ltbias_gui.mining.packs import pack_entries, packs
from ltbias_gui.plan import common_entries
from ltbias_gui.plan.draft import PACK_SOURCES
from ltbias_gui.plan.statuses import Route, Status
from ltbias_gui.profile import BAN, Aim, Entry, Mode
from tests.plan.conftest import pieces

DEFAULTS = [entry for pack in packs() if pack.recommended for entry in pack_entries(pack.id)]
STORY = (
    "Alistair Ethan Elf Thief Silence Kira Thor Lydia Marcia Eli Alba Black raspberry humble tape "
    "hawthorn thorn Mikael lyric kitchen advance delta vibration"
)


def test_the_planner_knows_every_pack_of_words():
    entries = (entry for pack in packs() for entry in pack_entries(pack.id, "Tam"))
    assert {entry.source for entry in entries if entry.mode is not Mode.CONTAINING} <= PACK_SOURCES


@pytest.mark.parametrize("family", ["llama3", "tekken", "mistral-v1", "o200k", "gemma2"])
@pytest.mark.parametrize("to", ["llamacpp", "koboldcpp"])
def test_the_default_packs_cost_no_name_or_word(make_plan, family, to):
    plan = make_plan(*DEFAULTS, on=family, to=to)
    assert plan.biases
    assert plan.collateral + common_entries.cost(plan) < 0.3
    for text in STORY.split():
        for written in (text, f" {text}"):
            assert plan.biases.keys().isdisjoint(plan.vocabulary.encode(written)), written
    sent = (form for planned in plan.entries for form in planned.forms)
    assert not [form for form in sent if form.route is Route.FIRST and form.text.istitle()]


def test_the_strong_aim_lets_a_pack_take_first_pieces(make_plan):
    name = Entry("Alaric", BAN, source="stock-names")
    assert not make_plan(name).biases
    assert pieces(make_plan(name, Entry("Silas", BAN, source="stock-names"), aim=Aim.STRONG))


@pytest.mark.parametrize("word", ["Kael", "Elara", "Lyra", "perhaps", "suddenly", "smirk"])
@pytest.mark.parametrize("family", ["llama3", "tekken"])
def test_no_word_works_while_a_quarter_of_its_uses_pass(shared, make_plan, family, word):
    plan = make_plan(word, on=family)
    stories = (shared / "prose" / "llm-score").glob("*.txt")
    lines = [line for path in stories for line in path.read_text("utf-8").splitlines()]
    uses = [
        line[max(0, at - 1) : at + len(word)]
        for line in lines
        if (at := line.lower().find(word.lower())) >= 0
    ]
    stopped = sum(not plan.biases.keys().isdisjoint(plan.vocabulary.encode(use)) for use in uses)
    assert plan.entries[0].status is not Status.WORKS or stopped > 0.75 * len(uses)


def test_a_typed_word_weighs_as_common_but_an_imported_one_does_not(make_plan):
    assert " sm" in pieces(make_plan(Entry("smirk"), on="o200k"))
    assert not make_plan(Entry("smirk", source="list.txt"), on="o200k").biases
