from functools import cache

import pytest

from ltbias_gui.files import Home
from ltbias_gui.formats.destinations import find_destination
from ltbias_gui.formats.write import write
from ltbias_gui.plan import Planner
from ltbias_gui.profile import BAN, Entry, Profile
from ltbias_gui.vocab import Vocabularies
from tests.live import llama_server  # noqa: F401


@pytest.fixture(scope="session")
def planner(warm_cache):
    """The planner for a family."""
    home = Home(warm_cache / "unused", warm_cache)
    return cache(lambda family: Planner(Vocabularies(home).load(family), home))


@pytest.fixture(scope="session")
def export(planner):
    """Plan and write, as the app does. Takes a profile or entries; gives the export and plan."""

    def run(to, profile, family="llama3", **options):
        if not isinstance(profile, Profile):
            profile = Profile("Noir", entries=tuple(profile))
        destination = find_destination(to)
        plan = None
        if destination.needs_plan:
            plan = planner(family).plan(profile, destination.abilities)
        return write(destination, profile, plan, **options), plan

    return run


@pytest.fixture(scope="session")
def cliches(shared):
    """A real list at several strengths, with phrases that become string bans."""
    words, phrases = (
        (shared / "lists" / name).read_text(encoding="utf-8").splitlines()
        for name in ("words.txt", "phrases.txt")
    )
    entries = [Entry(word, (BAN, -5, -2.5)[n % 3]) for n, word in enumerate(words)]
    entries += [Entry(phrase, BAN) for phrase in phrases]
    entries += [Entry('"well, well," she said', BAN), Entry("café au lait", BAN), Entry("rain", 2)]
    return Profile("Anti-cliché", model="L3-8B-Stheno-v3.2", entries=tuple(entries))
