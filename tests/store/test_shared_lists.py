import random
from dataclasses import replace

import pytest

from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import editing, profiles
from ltbias_gui.profile import Entry, ImportedList, Profile


class Linked:
    """Profiles A, B and C share a list. Each step starts afresh, as a command does."""

    def __init__(self, home):
        self.home = home
        first = profiles.create(self.library, Profile("A", entries=(Entry("smirk"),)))
        for name in "BC":
            profiles.create(self.library, replace(first, name=name), first)
        self.keys = {name: self.get(name).key for name in "ABC"}

    @property
    def library(self):
        return Library(self.home)

    def get(self, name):
        return self.library.profiles.named(name)

    def path(self, name):
        return self.library.profiles.path(self.keys[name])

    def edit(self, name, change):
        return profiles.save(self.library, self.get(name), change(self.get(name)))

    def put(self, name, text, **fields):
        self.edit(name, lambda p: editing.listing(p, [Entry(text, **fields)], **fields))

    def remove(self, name, text):
        self.edit(name, lambda p: editing.removing(self.library, p, text))

    def by_hand(self, name, text):
        old = self.path(name).read_text("utf-8")
        row = f'{{"text": "{text}", "bias": -5}}' + ("," if '{"text"' in old else "")
        self.path(name).write_text(old.replace('"entries": [', f'"entries": [{row}'), "utf-8")

    def lists(self):
        return [{e.text: e.bias for e in p.entries} for p in self.library.profiles.listing()[0]]


@pytest.fixture
def linked(home):
    return Linked(home)


def test_an_edit_in_any_reaches_all(linked):
    linked.put("B", "ozone")
    linked.put("C", "ozone", bias=-9)
    linked.remove("B", "smirk")
    linked.edit("C", lambda profile: replace(profile, protected=("Ann",), max_ids=5))
    assert linked.lists() == [{"ozone": -9}] * 3
    assert (linked.get("A").protected, linked.get("A").max_ids) == (("Ann",), None)
    assert "ozone" in linked.path("A").read_text("utf-8")


def test_what_was_imported_into_one_is_known_to_all(linked):
    imports = (ImportedList("slop.txt"),)
    linked.edit("B", lambda profile: replace(profile, imports=imports))
    assert [linked.get(name).imports for name in "ABC"] == [imports] * 3


def test_each_has_its_own_entries_and_exceptions(linked):
    linked.put("A", "glint", own=True)
    linked.put("B", "smirk", bias=-1, own=True)
    linked.put("C", "smirk", bias=-9)
    assert linked.lists() == [{"smirk": -9, "glint": -5}, {"smirk": -1}, {"smirk": -9}]
    linked.remove("B", "smirk")
    assert linked.lists()[1] == {"smirk": -9}


def test_sharing_an_own_entry_sets_it_in_all(linked):
    linked.put("B", "smirk", bias=-1, own=True)
    linked.put("B", "smirk", own=False)
    assert linked.lists() == [{"smirk": -1}] * 3


def test_ids_stay_with_their_model(linked):
    linked.edit("A", lambda profile: editing.adding(profile, [Entry.of_ids([5], -5, "gpt2")]))
    assert [len(each) for each in linked.lists()] == [2, 1, 1]


def test_a_hand_edit_reaches_all_without_a_write(linked):
    untouched = linked.path("B").read_bytes()
    linked.by_hand("A", "ozone")
    assert linked.lists() == [{"smirk": -5, "ozone": -5}] * 3
    assert linked.path("B").read_bytes() == untouched
    profiles.delete(linked.library, linked.get("A"))
    assert linked.lists() == [{"smirk": -5, "ozone": -5}] * 2


def test_one_that_was_deleted_catches_up(linked):
    profiles.delete(linked.library, linked.get("A"))
    linked.put("B", "ozone")
    linked.remove("B", "smirk")
    profiles.restore_named(linked.library, "A")
    assert linked.lists() == [{"ozone": -5}] * 3


def test_an_unlinked_profile_or_a_plain_copy_keeps_the_list_and_stops_following(linked):
    linked.edit("A", profiles.unlinked)
    profiles.create(linked.library, replace(linked.get("B"), name="D"))
    linked.remove("B", "smirk")
    assert linked.lists() == [{"smirk": -5}, {}, {}, {"smirk": -5}]


def test_a_copy_made_by_hand_stands_alone(linked):
    old = linked.path("A").read_text("utf-8").replace('"name": "A"', '"name": "D"')
    linked.remove("B", "smirk")
    linked.path("A").with_name("mine.json").write_text(old, "utf-8")
    assert linked.lists() == [{}, {}, {}, {"smirk": -5}]
    linked.put("D", "ozone")
    linked.put("A", "glint")
    assert linked.lists() == [{"glint": -5}] * 3 + [{"smirk": -5, "ozone": -5}]


def test_an_old_file_under_another_key_brings_only_what_the_list_never_held(linked):
    linked.edit("A", lambda profile: replace(profile, protected=("Ann",)))
    old = linked.path("A").read_text("utf-8").replace('"name": "A"', '"name": "D"')
    linked.edit("B", lambda profile: replace(profile, entries=(), protected=()))
    linked.keys["D"] = "mine"
    linked.path("D").write_text(old.replace(linked.keys["A"], "mine"), "utf-8")
    linked.by_hand("D", "ozone")
    assert linked.lists() == [{"ozone": -5}] * 4
    assert linked.get("C").protected == ()


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_agree_with_one_list_and_its_exceptions(linked, tmp_path, seed):
    pick, away = random.Random(seed), tmp_path / "away.json"
    shared, own, absent = {"smirk": -5}, {name: {} for name in "ABC"}, None
    for step in range(40):
        present = [name for name in "ABC" if name != absent]
        name, word, bias = pick.choice(present), pick.choice([*shared, "a", "b"]), -step - 1
        action = pick.choice(["put", "put", "own", "remove", "hand", "move"])
        if action == "put":
            linked.put(name, word, bias=bias)
            (own[name] if word in own[name] else shared)[word] = bias
        elif action == "own" and name != "A":
            linked.put(name, word, bias=bias, own=True)
            own[name][word] = bias
        elif action == "remove" and word in shared | own[name]:
            linked.remove(name, word)
            del (own[name] if word in own[name] else shared)[word]
        elif action == "hand":
            linked.by_hand(name, f"hand{step}")
            shared[f"hand{step}"] = -5
        elif action == "move" and absent:
            away.rename(linked.path(absent))
            absent = None
        elif action == "move" and name != "A":
            linked.edit(name, lambda profile: profile)  # takes in its hand edits
            linked.path(name).rename(away)
            absent = name
        assert linked.lists() == [shared | own[n] for n in "ABC" if n != absent], (step, action)
