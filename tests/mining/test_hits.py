from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ltbias_gui.mining import Message, Point, Usage, count_hits
from ltbias_gui.profile import Entry, Mode


def usage(messages, *entries):
    return count_hits(messages, entries, lambda word: [f"{word}s", f"{word}ed"])


@pytest.mark.parametrize(
    ("entry", "text", "hits"),
    [
        (Entry(" smirk"), "Smirk, *SMIRK* _smirk_ smirked asmirk", 3),
        (Entry("Smirk", inflect=True), "smirk smirks Smirked smirking", 3),
        (Entry("couldn't help"), "Couldn’t help, couldn't help", 2),
        (Entry("Elara"), "İ Elara's 'Elara' 她叫Elara吗", 3),
        (Entry("won"), "won't, won", 1),
        (Entry("一丝"), "闪过一丝笑意，一丝", 2),
        (Entry("a (b"), "a (b", 1),
        (Entry(" Oh", mode=Mode.EXACT), "Oh, oh, Oh, Ohio", 2),
        (Entry("...", mode=Mode.CONTAINING), "so...... no..", 2),
        (Entry("*", mode=Mode.CONTAINING, enabled=False), "*nods*", 2),
    ],
)
def test_matching(entry, text, hits):
    assert usage([Message(text)], entry).hits == {entry.key: hits}


def test_overlaps_count_for_each_entry_but_once_in_the_rate():
    entries = [Entry(text) for text in ("a shiver down", "a shiver", "down her spine", "shiver")]
    not_rated = [Entry("then", 5), Entry("went", enabled=False)]
    text = "Then a shiver down her spine went, one more shiver."
    counted = usage([Message(text)], *entries, *not_rated, Entry.of_ids([1], -5))
    assert list(counted.hits.values()) == [1, 1, 1, 2, 1, 1]
    assert counted.by_model == (Point("Unknown model", 2000, 10),)
    assert counted.by_month == ()


@pytest.mark.parametrize(
    ("days", "labels"),
    [
        (2, ["2025-01-01", "2025-01-03"]),
        (30, ["Week of 2024-12-30", "Week of 2025-01-27"]),
        (200, ["2025-01", "2025-07"]),
    ],
)
def test_rates_by_date_and_model(days, labels):
    start = datetime(2025, 1, 1)
    messages = [
        Message("a b", model="new", time=start + timedelta(days)),
        Message("smirk a b c", model="old", time=start),
    ]
    counted = usage(messages, Entry("smirk"))
    assert counted.by_month == (Point(labels[0], 2500, 4), Point(labels[1], 0, 2))
    assert counted.by_model == (Point("old", 2500, 4), Point("new", 0, 2))
    assert counted.words == 6


def test_nothing_to_count():
    assert usage([]) == usage([Message("…")]) == Usage({}, 0, (), ())


def test_entries_that_each_begin_with_the_one_before():
    entries = [Entry("a" * length, mode=Mode.EXACT) for length in range(1, 501)]
    hits = usage([Message("a" * 500)], *entries).hits
    assert list(hits.values()) == [500 // length for length in range(1, 501)]


@given(st.text("ab.", max_size=40), st.lists(st.text("ab.", min_size=1, max_size=4), max_size=12))
def test_many_entries_agree_with_searching_for_each(text, needles):
    hits = usage([Message(text)], *(Entry(needle, mode=Mode.EXACT) for needle in needles)).hits
    assert list(hits.values()) == [text.count(needle) for needle in needles]
