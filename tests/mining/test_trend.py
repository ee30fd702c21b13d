from datetime import datetime, timedelta

import pytest

from ltbias_gui.mining.hits import Tally
from ltbias_gui.mining.trend import Point, trend

SINCE = datetime(2025, 3, 15, 12)


def replies(count, cliches, *, after):
    times = (SINCE + timedelta(hours=n + 1 if after else -n - 1) for n in range(count))
    return [Tally("nemo", time, cliches, 200) for time in times]


@pytest.mark.parametrize(
    ("before", "after", "helps", "words"),
    [
        ((40, 2), (20, 0), True, "fell by 100%, from 100 to 0 in 10,000 words since 15 March 2025"),
        ((40, 1), (40, 3), False, "rose"),
        ((40, 2), (40, 2), False, "Not clearly"),
        ((40, 2), (3, 0), None, "Too early to tell: these chats have 3 replies since"),
        ((12, 1), (12, 1), None, "Too early to tell"),
        ((2, 2), (40, 0), None, "Too few replies from before"),
        ((40, 0), (40, 0), None, "None of this profile's entries"),
    ],
)
def test_the_verdict_claims_no_more_than_the_chats_show(before, after, helps, words):
    found = trend(replies(*before, after=False) + replies(*after, after=True), SINCE)
    assert found.helps is helps
    assert words in found.verdict


def test_one_reply_full_of_cliches_proves_nothing():
    before = [*replies(20, 0, after=False), *replies(1, 25, after=False)]
    assert trend(before + replies(20, 0, after=True), SINCE).helps is None


def test_without_a_start_or_without_dates():
    assert "hasn't been exported" in trend(replies(40, 2, after=False), None).verdict
    undated = trend([Tally("", None, 1, 5)], SINCE)
    assert "no dates" in undated.verdict
    assert undated.by_model == (Point("Unknown model", 2000),)


def test_the_day_on_which_it_took_effect_is_split():
    found = trend(replies(2, 2, after=False) + replies(2, 1, after=True), SINCE)
    assert (found.before, found.after) == ((Point("15 Mar", 100),), (Point("15 Mar", 50),))


@pytest.mark.parametrize(
    ("days", "labels"),
    [
        (2, ["1 Jan", "3 Jan"]),
        (30, ["Week of 30 Dec", "Week of 27 Jan"]),
        (200, ["Jan 2025", "Jul 2025"]),
    ],
)
def test_rates_by_date_and_model(days, labels):
    start = datetime(2025, 1, 1)
    found = trend([Tally("new", start + timedelta(days), 0, 2), Tally("old", start, 1, 4)], None)
    assert found.before == (Point(labels[0], 2500), Point(labels[1], 0))
    assert found.by_model == (Point("old", 2500), Point("new", 0))
