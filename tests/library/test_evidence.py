import json
import os
import shutil
from dataclasses import replace

import pytest

from ltbias_gui.library import chat_uses
from ltbias_gui.library.lists.evidence import evidence, examples
from ltbias_gui.mining.values import Example
from ltbias_gui.profile import Entry, LastExport, Profile
from ltbias_gui.text.matcher import Matcher

SMIRK, OZONE = Entry("smirk", inflect=True), Entry("ozone")
PROFILE = Profile("Noir", "nemo", entries=(SMIRK, OZONE, Entry.of_ids([1], -5)))
FILLER = "The cart went on up the road. " * 3000


def say(path, *texts, model="nemo", day=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        for text in texts:
            row = {"name": "Mira", "mes": text, "send_date": f"2026-03-{day:02}T10:00:00Z"}
            file.write(json.dumps(row | {"extra": {"model": model}}) + "\n")


@pytest.fixture
def chat(tmp_path, workspace):
    path = tmp_path / "chats" / "one.jsonl"
    say(path, "She smirks. He smirks.", "No. A smirk, then? Yes.")
    workspace.library.settings.set(chats=[str(path.parent)])
    return path


@pytest.fixture
def searched(monkeypatch):
    texts, find = [], Matcher.find

    def noting(self, text):
        texts.append(text)
        return find(self, text)

    monkeypatch.setattr(Matcher, "find", noting)
    return texts


def hits(workspace, profile=PROFILE):
    return list(chat_uses.counts(workspace.library, profile).hits.values())


def test_without_chats_only_people_are_counted(workspace):
    more = Entry("more")
    found = evidence(workspace, PROFILE.with_entries([more, OZONE]))
    assert (found.hits, found.words, found.unused, found.trend) == ({}, 0, (), None)
    assert found.human[more.key] > 10 > 0.1 > found.human[OZONE.key]
    assert examples(workspace, PROFILE, SMIRK).hits is None


def test_only_new_replies_and_new_entries_are_searched(workspace, chat, searched):
    assert hits(workspace) == [3, 0]
    searched.clear()
    weaker = PROFILE.updating([replace(SMIRK, bias=-1, enabled=False)])
    assert (hits(workspace, weaker), searched) == ([3, 0], [])
    say(chat, "Ozone.")
    assert (hits(workspace), searched) == ([3, 1], ["Ozone."])
    assert hits(workspace, PROFILE.updating([replace(SMIRK, inflect=False)])) == [1, 1]
    assert hits(workspace, replace(PROFILE, protected=("A smirk",))) == [2, 1]


def test_an_entry_that_missed_some_replies_catches_up(workspace, chat):
    hits(workspace)
    say(chat, "A smirk.")
    assert hits(workspace, PROFILE.with_entries([OZONE])) == [0]
    assert hits(workspace) == [4, 0]


def test_a_branch_counts_once_and_a_deleted_chat_not_at_all(workspace, chat):
    branch = shutil.copy(chat, chat.with_name("branch.jsonl"))
    say(branch, "Ozone.")
    assert hits(workspace) == [3, 1]
    chat.unlink()
    assert hits(workspace) == [3, 1]
    branch.write_text("{", "utf-8")
    assert chat_uses.counts(workspace.library, PROFILE) == ({}, 0)
    say(chat, "She smirks. He smirks.")
    assert hits(workspace) == [2, 0]


def test_the_cache_holds_no_chat_text_and_may_be_damaged(workspace, chat):
    hits(workspace)
    path = chat_uses._cache_path(workspace.library)
    assert b"smirk" not in path.read_bytes()
    path.write_bytes(b"nonsense")
    assert hits(workspace) == [3, 0]


def test_linked_chats_come_before_those_last_mined(workspace, chat, tmp_path):
    user = tmp_path / "default-user"
    say(user / "chats" / "Mira" / "a.jsonl", "Ozone.")
    workspace.library.settings.add("links", {str(user): {}})
    assert hits(workspace) == [0, 1]


def test_only_the_newest_files_are_counted(workspace, chat, monkeypatch):
    monkeypatch.setattr(chat_uses, "MOST_BYTES", 10)
    os.utime(chat, (1, 1))
    say(chat.with_name("newer.jsonl"), "Ozone.")
    assert hits(workspace) == [0, 1]


def test_an_entry_is_unused_only_in_enough_words(workspace, chat):
    assert evidence(workspace, PROFILE).unused == ()
    say(chat, FILLER)
    assert evidence(workspace, PROFILE).unused == (OZONE.key,)
    assert evidence(workspace, PROFILE.updating([replace(OZONE, bias=3)])).unused == ()


def test_an_entry_is_not_unused_for_having_been_stopped(workspace, chat):
    say(chat, FILLER, day=20)
    exported = LastExport("llamacpp", "", "", "", "2026-03-10T00:00:00+00:00")
    found = evidence(workspace, replace(PROFILE, last_export=exported))
    assert (found.free_words, found.unused) == (9, ())


def test_the_trend_counts_a_stretch_once(workspace, chat):
    found = evidence(workspace, PROFILE.with_entries([SMIRK, Entry("he smirks")]))
    assert (found.replies, found.words) == (2, 9)
    assert found.trend.by_model == (("nemo", 3e4 / 9),)


def test_ranking_goes_by_the_profiles_model_once_it_has_written_enough(workspace, chat):
    say(chat, "Ozone. " * 5, model="gemma")
    library = workspace.library
    assert chat_uses.for_ranking(library, PROFILE, fresh=False).hits == {}
    assert list(chat_uses.for_ranking(library, PROFILE).hits.values()) == [3, 5]
    say(chat, FILLER)
    assert list(chat_uses.for_ranking(library, PROFILE).hits.values()) == [3, 0]


def test_examples_show_each_wording_before_any_twice(workspace, chat):
    say(chat, "“Go,” Mr. Hale said, and *smirks* again.\nNext line.", day=9)
    found = examples(workspace, PROFILE.with_entries([]), SMIRK)
    assert (found.hits, found.wordings) == (4, (("smirks", 3), ("smirk", 1)))
    assert found.examples == (
        Example("“Go,” Mr. Hale said, and *", "smirks", "* again."),
        Example("A ", "smirk", ", then?"),
        Example("She ", "smirks", "."),
        Example("He ", "smirks", "."),
    )


def test_a_whole_sentence_is_shown_with_the_one_before_it():
    text = "Far off. She waited. A beat. Then he spoke."
    assert Example.at(text, 21, 28) == Example("She waited. ", "A beat.", "")
