"""Mismatch verdicts, moving between models, and includes."""

from dataclasses import replace

import pytest

from ltbias_gui.library.models import models
from ltbias_gui.library.profiles import editing
from ltbias_gui.library.tokenizer_match import TokenizerMatch, judge
from ltbias_gui.plan.problem import Fix
from ltbias_gui.profile import BAN, Entry, Mode, Profile
from tests.vocab.online import online  # noqa: F401

WORDS = tuple(Entry(text, BAN) for text in ("smirk", "whisper", "tapestry", "vibrant"))


def verdict(workspace, model, tokenizer, entries=WORDS):
    profile = Profile("Test", model, tokenizer=tokenizer, entries=entries)
    return judge(workspace.library, workspace.library.target(profile), workspace.plan(profile))


@pytest.mark.parametrize(
    ("model", "tokenizer", "match"),
    [
        ("L3-8B-Stheno-v3.2", "", TokenizerMatch.MATCHES),
        ("L3-8B-Stheno-v3.2", "cl100k", TokenizerMatch.MATCHES),
        ("mistral-large-2411", "mistral-v3", TokenizerMatch.MATCHES),
        ("Cydonia-22B-v1.3", "mistral-v1", TokenizerMatch.MISMATCH),
        ("gemma-3-12b-it", "gemma2", TokenizerMatch.MISMATCH),
        ("my-own-merge", "llama3", TokenizerMatch.UNVERIFIED),
    ],
)
def test_matching_is_by_content(workspace, model, tokenizer, match):
    assert verdict(workspace, model, tokenizer).match is match


def test_a_newer_generation_is_not_said_to_match(workspace, online):  # noqa: F811
    workspace.library.vocabularies.download("qwen35")
    assert verdict(workspace, "Qwen3.5-27B", "").match is TokenizerMatch.MATCHES
    found = verdict(workspace, "Qwen3.6-27B", "")
    assert (found.match, found.fix.label) == (TokenizerMatch.UNVERIFIED, "Look it up online")
    assert "assumed" in found.message


def test_a_list_moves_to_a_model_whose_tokenizer_is_missing(workspace):
    moved = models.move(workspace, Profile("Test", "llama3", entries=WORDS), "my-own-merge")
    assert (moved.profile.model, moved.profile.entries) == ("my-own-merge", WORDS)
    assert "no token ids yet" in moved.summary


def test_a_move_to_another_server_is_compared_with_the_old_one(workspace):
    profile = Profile("Test", "llama3", entries=(Entry("barely above a whisper", -100),))
    moved = models.move(workspace, profile, "gpt-4o", None, "sillytavern-chat/openai")
    assert moved.profile.destination == "sillytavern-chat/openai"
    assert moved.changes[0].lost


def test_an_empty_profile_is_judged_too(workspace):
    assert verdict(workspace, "llama3", "qwen2", ()).match is TokenizerMatch.MISMATCH


def test_a_mismatch_shows_what_the_users_ids_would_hit(workspace):
    wrong_id = verdict(workspace, "llama3", "qwen2", WORDS[:1]).wrong_ids[0]
    assert tuple(wrong_id) == ("smirk", 85024, " smirk", " pacientes")


def test_families_that_share_most_ids_list_the_rest(workspace):
    found = verdict(
        workspace, "gpt-4-turbo", "llama3", (*WORDS, Entry(" человек", BAN, Mode.EXACT))
    )
    assert (
        f"the same for {len(workspace.plan(Profile('x', 'llama3', entries=WORDS)).biases)} of"
        in found.message
    )
    assert [wrong_id.entry for wrong_id in found.wrong_ids] == [" человек"]


def test_a_taught_name_holds_for_other_downloads_of_the_model(workspace):
    workspace.library.teach("my-own-merge.Q4_K_M.gguf", "tekken")
    assert workspace.library.target(Profile("x", "someone/my-own-merge")).vocabulary == "tekken"


def test_moving_turns_ids_into_text_and_shows_what_changed(workspace):
    entries = (Entry("smirk"), Entry.of_ids([35955], -7, "llama3"))
    moved = models.move(workspace, Profile("Test", "llama3", entries=entries), "Fimbulvetr-11B-v2")
    assert [(entry.text, entry.bias) for entry in moved.profile.entries] == [
        ("smirk", -5),
        (" whisper", -7),
    ]
    assert moved.changes[0].lost == ("␣smirk",)


def test_switching_model_and_back_changes_nothing(workspace):
    profile = Profile("Test", "llama3", entries=WORDS)
    first = workspace.plan(profile).biases
    workspace.plan(editing.for_model(profile, "qwen2"))
    assert workspace.plan(profile).biases == first


def test_an_edit_to_a_base_reaches_all_and_the_nearer_entry_wins(workspace):
    library = workspace.library
    base = library.profiles.create(Profile("Base", entries=WORDS[:2], protected=("Tom",)))
    own = (Entry("Smirk", enabled=False),)
    both = [library.profiles.create(Profile(n, entries=own, includes=(base.key,))) for n in "AB"]
    library.profiles.save(
        base, replace(editing.adding(base, [Entry("ozone")]), includes=(both[0].key,))
    )
    for profile in map(library.resolved, both):
        assert [entry.text for entry in profile.entries if entry.enabled] == ["whisper", "ozone"]
        assert profile.protected == ("Tom",)


def test_editing_an_inherited_entry_makes_a_nearer_copy(workspace):
    base = workspace.library.profiles.create(Profile("Base", entries=WORDS[:2]))
    profile = Profile("Own", includes=(base.key,))
    inherited = workspace.library.inheritance(profile).entries
    fix = Fix("", changes={inherited[0].key: {"bias": -1}}, remove=(inherited[1].key,))
    entries = workspace.library.resolved(fix.apply(profile, inherited)).entries
    assert [(e.text, e.bias, e.enabled) for e in entries] == [
        ("smirk", -1, True),
        ("whisper", BAN, False),
    ]
    assert workspace.library.profiles.get(base.key) == base
