"""Each mistake is found, named in the user's own words, and gone after its fix."""

from dataclasses import replace

import pytest

from ltbias_gui.library import chat_counts
from ltbias_gui.library.status import preview
from ltbias_gui.mining.packs import pack_entries, packs
from ltbias_gui.plan.problem import Action
from ltbias_gui.plan.statuses import Status
from ltbias_gui.profile import BAN, Entry, Mode, Origin, Override, Profile

KOBOLD = {"destination": "koboldcpp"}
FIXED_BY_AN_EDIT = [
    ("tokenizer-mismatch", "smirk", [Entry("smirk")], {"tokenizer": "qwen2"}),
    ("one-spelling", "smirk", [Entry(" smirk", -5, Mode.EXACT)], {}),
    ("inflections", "whispered", [Entry("whisper")], {}),
    ("collateral", "“tape”", [Entry("tapestry")], {}),
    ("mid-word", "stry", [Entry("tapestry", overrides=(Override(4720, "stry", True),))], {}),
    ("other-spelling", "splendour", [Entry("splendor")], {"model": "gemma2"}),
    ("longer-token", "profoundly", [Entry("profound")], {}),
    ("opposite-signs", "tape", [Entry("tapestry", BAN), Entry("tape", 2)], {}),
    ("protected-named", "Elara", [Entry("Elara")], {"protected": ("Elara",)}),
    ("boost-loops", "rain", [Entry("rain", 30)], {}),
    ("labels-share-token", "tapestry", [Entry("tape", 100), Entry("tapestry", 100)], {}),
    ("string-ban-offer", "body and soul", [Entry("body and soul")], KOBOLD),
    ("string-collateral", "once again", [Entry("once a", BAN)], KOBOLD),
    ("short-string", "rainy", [Entry("rain", BAN, origin=Origin.STRING_BAN)], KOBOLD),
    ("stale-override", "smirk", [Entry("smirk", overrides=(Override(991, " sm", True),))], {}),
    ("id-out-of-range", "191222", [Entry.of_ids([191222, 500], BAN)], {}),
    ("foreign-ids", "85024", [Entry.of_ids([85024], BAN, "qwen2")], {}),
    ("no-word-list", "привет", [Entry("привет")], {"language": "other"}),
    ("regex", "not", [Entry(r"not \w+ but")], {}),
    ("literal-pattern", "not X, but Y", [Entry("not X, but Y", BAN)], KOBOLD),
    ("bad-pattern", "never closed", [Entry("(a|b", BAN, Mode.PATTERN)], {}),
    ("not-inflected", "仿佛", [Entry("仿佛", inflect=True)], {"model": "qwen2"}),
    ("include-missing", "missing", [], {"includes": ("gone",)}),
]
FIXED_ELSEWHERE = [
    ("tokenizer-unverified", Action.IDENTIFY, {"model": "my-merge", "tokenizer": "llama3"}),
    ("tokenizer-missing", Action.DOWNLOAD, {"model": "gemma-3-12b-it"}),
    ("model-ignores-bias", Action.PROMPT_TEXT, {"model": "claude-3-opus"}),
    ("bias-ignored", Action.RELAY, {"destination": "ollama"}),
    ("bias-ignored", Action.PROMPT_TEXT, {"destination": "claude"}),
    ("model-ignores-bias", Action.PROMPT_TEXT, {"model": "gpt-5"}),
    ("skipped", Action.RELAY, {"model": "mistral-v1"}),
    ("skipped", Action.PROMPT_TEXT, {"model": "mistral-v1", "destination": "openrouter"}),
]


def profile_of(entries, settings):
    defaults = {"model": "llama3", "destination": "logit-bias"}
    return Profile("Test", entries=tuple(entries), **defaults | settings)


def found(workspace, profile, code):
    return [
        problem for problem in preview.overview(workspace, profile).problems if problem.code == code
    ]


@pytest.mark.parametrize(("code", "word", "entries", "settings"), FIXED_BY_AN_EDIT)
def test_one_edit_fixes_it(workspace, code, word, entries, settings):
    profile = profile_of(entries, settings)
    problem = found(workspace, profile, code)[0]
    assert word in problem.message
    assert not found(workspace, problem.fix.apply(profile), code)


@pytest.mark.parametrize(("code", "action", "settings"), FIXED_ELSEWHERE)
def test_the_fix_leads_to_the_right_place(workspace, code, action, settings):
    (problem,) = found(workspace, profile_of([Entry("smirk")], settings), code)
    assert problem.fix.action is action


def test_a_set_of_answers_is_told_its_max_tokens(workspace):
    profile = profile_of([Entry("yes", 100), Entry("no", 100)], {})
    (problem,) = found(workspace, profile, "labels")
    assert "max_tokens to 1" in problem.message
    assert "Structured output" in problem.message
    assert not found(workspace, profile, "boost-loops")


def test_a_label_of_several_tokens_is_told_how_its_answer_reads(workspace):
    profile = profile_of([Entry("yes", 100), Entry("unassuming", 100)], {})
    (problem,) = found(workspace, profile, "label-not-one-token")
    assert "“un”" in problem.message


def test_a_hybrid_model_has_one_problem_for_its_ignored_strings(workspace):
    settings = KOBOLD | {"model": "Qwen3-Next-80B-A3B"}
    overview = preview.overview(workspace, profile_of([Entry("eyes never leaving", BAN)], settings))
    assert [problem.code for problem in overview.problems] == ["strings-ignored"]
    assert overview.counts[Status.NO_EFFECT] == 1


def test_a_sound_profile_has_no_problem(workspace):
    overview = preview.overview(workspace, profile_of([Entry("whisper", inflect=True)], {}))
    assert (overview.problems, overview.headline.severity) == ((), None)


@pytest.mark.parametrize("server", ["llamacpp", "koboldcpp", "ollama"])
def test_the_default_packs_raise_few_problems_and_each_has_a_cure(workspace, server):
    entries = [e for pack in packs() if pack.recommended for e in pack_entries(pack.id)]
    profile = profile_of(entries, {"model": "tekken", "destination": f"sillytavern-text/{server}"})
    overview = preview.overview(workspace, profile)
    warnings = [problem for problem in overview.problems if problem.severity != "info"]
    assert len(warnings) <= 2
    assert all(p.fix.action is Action.RELAY or p.fix.apply(profile) != profile for p in warnings)
    assert overview.headline.fix.action is Action.RELAY
    relayed = preview.overview(workspace, replace(profile, destination=f"relay/{server}"))
    assert relayed.counts[Status.WORKS] == len(entries)
    assert relayed.headline.severity is None


def test_entries_that_the_chats_never_use_can_be_pruned(workspace):
    counts = chat_counts.keep(
        workspace.library.home, {" the": 5}, {"smirk": 7, "gossamer": 0}, 30_000
    )
    smirk, gossamer = Entry("smirk"), Entry("gossamer")
    profile = profile_of([smirk, gossamer], {"model": "smollm2", "chat_counts": counts})
    (problem,) = found(workspace, profile, "unused")
    assert (problem.entries, problem.fix.action) == ((gossamer.key,), Action.TIDY)
