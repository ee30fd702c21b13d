from functools import cache

import pytest

from ltbias_gui.backends import Abilities
from ltbias_gui.files import Home
from ltbias_gui.plan.planner import Planner
from ltbias_gui.profile import BAN, Entry, Profile
from ltbias_gui.vocab import Vocabularies
from tests.live import llama_server  # noqa: F401

CLICHES = ("whisper", "smirk", "tapestry", "shiver")


@pytest.fixture(scope="session")
def load(warm_cache, tmp_path_factory):
    return cache(Vocabularies(Home(tmp_path_factory.mktemp("home"), warm_cache)).load)


@pytest.fixture(scope="session")
def vocabulary(load):
    return load("smollm2")


@pytest.fixture(scope="session")
def make_plan(load, warm_cache):
    planner = cache(lambda family: Planner(load(family), Home(warm_cache, warm_cache)))

    def make(*entries, family="smollm2", abilities=None):
        rows = (Entry(row, BAN) if isinstance(row, str) else row for row in entries or CLICHES)
        # Indexing a word list takes seconds for each vocabulary, so only the main one gets it.
        language = "en" if family == "smollm2" else "other"
        profile = Profile("Test", entries=tuple(rows), language=language)
        return planner(family).plan(profile, abilities or Abilities())

    return make


@pytest.fixture(scope="session")
def plan(make_plan):
    return make_plan()
