from dataclasses import replace
from functools import cache

import pytest

from ltbias_gui.files import Home
from ltbias_gui.formats.destinations import find_destination
from ltbias_gui.formats.write.writers import write
from ltbias_gui.library.library import Library
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.profile import BAN, Entry, Profile
from tests.live import llama_server  # noqa: F401


@pytest.fixture(scope="session")
def export(warm_cache):
    """Plan and write, as the app does. Takes a profile or entries; gives the export and plan."""
    workspace = cache(lambda family: Workspace(Library(Home(warm_cache / "unused", warm_cache))))

    def run(to, profile, family="llama3", **options):
        if not isinstance(profile, Profile):
            profile = Profile("Noir", entries=tuple(profile))
        destination = find_destination(to)
        plan = None
        if destination.needs_plan:
            planned = replace(profile, destination=destination.id, tokenizer=family)
            plan = workspace(family).plan(planned)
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
