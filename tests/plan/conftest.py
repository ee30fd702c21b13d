from functools import cache

import pytest

from ltbias_gui.files import Home
from ltbias_gui.formats.destinations import find_destination
from ltbias_gui.plan.planner import Planner
from ltbias_gui.profile import BAN, Entry, Mode, Profile
from ltbias_gui.vocab import Vocabularies


@pytest.fixture(scope="session")
def planner_for(tmp_path_factory, warm_cache):
    home = Home(tmp_path_factory.mktemp("data"), warm_cache)
    return cache(lambda family: Planner(family and Vocabularies(home).load(family), home))


@pytest.fixture(scope="session")
def route(planner_for):
    """Plain strings become banned word entries; other keywords go to the profile."""

    def make(*entries, on="llama3", to="logit-bias", abilities=None, chats=None, **settings):
        made = tuple(Entry(e, BAN) if isinstance(e, str) else e for e in entries)
        profile = Profile("Test", entries=made, **settings)
        abilities = abilities or find_destination(to).abilities
        return planner_for(on).route(profile, abilities, chats=chats)

    return make


@pytest.fixture(scope="session")
def make_plan(route):
    return lambda *entries, **settings: route(*entries, **settings).plan


def pieces(plan):
    return {plan.vocabulary.piece(token) for token in plan.biases}


def statuses(plan):
    return [planned.status.value for planned in plan.entries]


def pattern(text, bias=BAN):
    return Entry(text, bias, Mode.PATTERN)
