import json
from dataclasses import replace

import pytest

from ltbias_gui.backends import Abilities
from ltbias_gui.formats.read.reader import read_file
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import profiles, tidying
from ltbias_gui.library.profiles.tidying import Reason
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.profile import BAN, Entry, Mode, Profile
from ltbias_gui.text.matcher import Matcher


@pytest.fixture
def review(home):
    workspace = Workspace(Library(home))

    def run(*entries, paths=(), **settings):
        made = tuple(Entry(each, BAN) if isinstance(each, str) else each for each in entries)
        profile = Profile("Noir", "L3-8B-Stheno-v3.2", entries=made, **settings)
        return profile, tidying.review(workspace, profile, paths).suggestions

    return run


def texts(profile, found):
    return [entry.text for entry in tidying.tidied(profile, found).entries if entry.enabled]


def test_the_strongest_repeat_stays_and_takes_the_tags(review):
    profile, found = review(Entry("Smirk", tags=("a",)), Entry("smirk", BAN, tags=("b",)))
    [kept] = tidying.tidied(profile, found).entries
    assert (kept.bias, kept.tags) == (BAN, ("b", "a"))


@pytest.mark.parametrize(
    ("entries", "left"),
    [
        (["rich tapestry", "tapestry"], ["tapestry"]),
        (["rich tapestry", Entry("tapestry", -5)], ["rich tapestry", "tapestry"]),
        (["tapestries", "tape"], ["tapestries", "tape"]),
        (["smirked", Entry("smirk", BAN, inflect=True)], ["smirk"]),
        (["her spine", Entry("(her|his) spine", BAN, Mode.PATTERN)], ["(her|his) spine"]),
        (["her spine", Entry("spine", BAN, Mode.EXACT)], ["her spine", "spine"]),
        (["her spine", Entry("spine", BAN, enabled=False)], ["her spine"]),
        ([Entry("soft rain", 2), Entry("rain", 2)], ["soft rain", "rain"]),
    ],
)
def test_an_entry_goes_only_if_another_does_all_of_its_job(review, entries, left):
    assert texts(*review(*entries)) == left


@pytest.mark.parametrize(
    ("entries", "left"),
    [
        (["her eye glint", "his eye glint", "her eyes glint", "his eyes glint"],
         ["(her|his) (eye|eyes) glint"]),
        (["shiver down", "shivers down", "shiver up"], ["(shiver|shivers) down", "shiver up"]),
        (["dance of", "mask of", "ozone", "orbs"], ["dance of", "mask of", "ozone", "orbs"]),
        (["her gaze", Entry("his gaze", -5)], ["her gaze", "his gaze"]),
    ],
)  # fmt: skip
def test_variants_fold_into_a_pattern_of_the_same_phrases(review, entries, left):
    assert texts(*review(*entries)) == left


def test_an_entry_that_was_edited_meanwhile_is_left_alone(review):
    profile, found = review("rich tapestry", "tapestry")
    edited = profile.updating([replace(profile.entries[1], enabled=False)])
    assert tidying.tidied(edited, found) == edited


def test_what_never_occurs_is_switched_off_given_enough_chats(review, tmp_path):
    chat = tmp_path / "chat.jsonl"
    replies = [f"Reply {n}: she smirked at her gaze. " + "It rained on. " * 40 for n in range(200)]
    lines = [json.dumps({"name": "Al", "is_user": False, "mes": text}) for text in replies]
    entries = (Entry("smirk", inflect=True), "ozone", "her gaze", "his gaze")
    chat.write_text("\n".join(lines))
    assert texts(*review(*entries, paths=[chat])) == ["smirk", "(her|his) gaze"]
    chat.write_text("\n".join(lines[:5]))
    assert Reason.UNUSED not in tidying.by_reason(review(*entries, paths=[chat])[1])


def test_the_community_list_shrinks_and_still_finds_every_phrase(review, shared):
    entries = read_file(shared / "files" / "st-banned-strings-community.filtered.txt").entries
    profile, found = review(*entries)
    after = tidying.tidied(profile, found).entries
    assert len(after) < 0.65 * len(entries)
    matcher = Matcher(after)
    assert [entry.text for entry in entries if not matcher.find(entry.text)] == []


def test_no_id_is_lost_on_another_destination_or_a_linked_model(review, home, shared):
    entries = read_file(shared / "files" / "st-banned-strings-community.filtered.txt").entries
    workspace = Workspace(Library(home))
    first = profiles.create(workspace.library, review(*entries[:400])[0])
    profiles.create(workspace.library, replace(first, name="Other", model="Cydonia-24B"), first)

    def ids():
        both = workspace.library.profiles.listing().profiles
        return [set(workspace.plan(profile, Abilities()).biases) for profile in both]

    before, first = ids(), workspace.library.profiles.get(first.key)
    after = tidying.tidied(first, tidying.review(workspace, first).suggestions)
    profiles.save(workspace.library, first, after)
    assert len(after.entries) < len(first.entries)
    assert [old - new for old, new in zip(before, ids(), strict=True)] == [set(), set()]


@pytest.mark.parametrize(
    ("first", "second", "left"),
    [
        (Entry("her mind raced", inflect=True), Entry("his mind raced", inflect=True), 1),
        (Entry("smirk", BAN), Entry("smirk", inflect=True), 2),
        (Entry("mind raced", BAN), Entry("her mind raced", inflect=True), 2),
        (Entry("gaze", BAN, narration_only=True), Entry("soft gaze", BAN), 2),
        (Entry("gaze", BAN, inflect=True, spared=("gazed",)), Entry("gaze", inflect=True), 2),
    ],
)
def test_no_wording_is_lost(review, first, second, left):
    assert len(texts(*review(first, second))) == left
