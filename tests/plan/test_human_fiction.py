"""How often people write an entry, and the entries that are everyday language."""

import pytest

from ltbias_gui.formats.read.reader import read_file
from ltbias_gui.plan import common_entries, human_fiction
from ltbias_gui.profile import BAN, Entry, Mode
from ltbias_gui.text.matcher import Matcher
from tests.plan.conftest import pattern


@pytest.mark.parametrize(
    "entry",
    [
        Entry("more"),
        Entry("But", mode=Mode.EXACT),
        Entry("glance", inflect=True),
        Entry("glance", inflect=True, spared=("glancing",)),
        Entry("for a moment"),
        Entry("she shook her head", inflect=True),
        pattern("(raised|lifted) (his|her) eyes"),
        Entry("—", mode=Mode.CONTAINING),
    ],
    ids=lambda entry: entry.text,
)
def test_the_rate_is_close_to_what_the_matcher_finds_in_the_novels(shared, entry):
    words = entry.text.lower().strip("(").replace("|", " ").replace(")", " ").split()
    needles = ["shook", "shak"] if "shook" in words else [word[:5] for word in words[:2]]
    lines = [
        line
        for path in (shared / "prose" / "human").glob("*.txt")
        for line in path.read_text("utf-8").splitlines()
        if any(needle in line.lower() for needle in needles if len(needle) > 1 or needle == "—")
    ]
    found = len(Matcher([entry], language="en").find("\n".join(lines)))
    assert human_fiction.rate(entry) == pytest.approx(found * 1e4 / human_fiction.WORDS, rel=0.15)


def test_wordings_add_to_the_rate():
    plain, wide = (human_fiction.rate(Entry("she shook her head", inflect=on)) for on in (0, 1))
    assert wide > 3 * plain > 0


@pytest.mark.parametrize(
    ("entry", "language"),
    [
        (Entry.of_ids([5], BAN), "en"),
        (pattern("not *, but"), "en"),
        (pattern(r"/\bozone\b/"), "en"),
        (pattern("(a|b"), "en"),
        (Entry("仿佛"), "zh"),
        (Entry("flüsterte"), "de"),
    ],
)
def test_what_counts_cannot_tell_is_unknown_and_not_zero(entry, language):
    assert human_fiction.rate(entry, language) is None


@pytest.mark.parametrize(
    ("texts", "common"),
    [
        ("I|But|more|here|as she|eyes", True),
        ("smirk|whispered|nodded|gaze|the weight of|Anne|Elara|—", False),
    ],
)
def test_everyday_language_is_told_from_cliches_names_and_marks(texts, common):
    entries = [Entry(text, BAN) for text in texts.split("|")]
    assert len(common_entries.among(entries)) == len(entries) * common


def test_another_languages_everyday_words_count_and_a_boost_does_not():
    entries = [Entry("aber"), Entry("flüsterte"), Entry("more", 2)]
    assert list(common_entries.among(entries, "de")) == [entries[0].key]


def test_the_cost_counts_each_use_once_and_only_where_it_is_suppressed(make_plan):
    alone = common_entries.cost(make_plan("more"))
    assert alone == pytest.approx(human_fiction.rate(Entry("more")), rel=0.02)
    assert common_entries.cost(make_plan("more", Entry(" more", BAN, Mode.EXACT))) == alone
    assert common_entries.cost(make_plan(Entry("more", -0.5))) < alone / 2
    assert common_entries.cost(make_plan("as she")) == 0
    assert common_entries.cost(make_plan("I")) < common_entries.cost(make_plan("I", to="relay")) / 2
    assert common_entries.cost(make_plan("as she", to="relay")) > 4


def test_a_published_list_of_everyday_tokens_is_english_and_costly(shared, make_plan):
    entries = read_file(shared / "files" / "st-logit-bias-marinara.filtered.json").entries
    plan = make_plan(*entries, on="o200k")
    assert plan.languages == ("en",)
    assert 150 < common_entries.cost(plan) < 350
    assert plan.collateral < 15
