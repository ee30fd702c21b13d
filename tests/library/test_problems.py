"""Each mistake is found, named in the user's own words, and gone after its fix."""

import pytest

from ltbias_gui.library import chat_counts, preview
from ltbias_gui.plan.problem import Action
from ltbias_gui.profile import BAN, Entry, Mode, Override, Profile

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
    ("label-not-one-token", "unassuming", [Entry("yes", 100), Entry("unassuming", 100)], {}),
    ("string-ban-offer", "body and soul", [Entry("body and soul")], KOBOLD),
    ("string-collateral", "once again", [Entry("once a", BAN)], KOBOLD),
    ("short-string", "brain", [Entry("rain", BAN, origin="st-string")], KOBOLD),
    ("stale-override", "smirk", [Entry("smirk", overrides=(Override(991, " sm", True),))], {}),
    ("id-out-of-range", "191222", [Entry.of_ids([191222, 500], BAN)], {}),
    ("foreign-ids", "85024", [Entry.of_ids([85024], BAN, "qwen2")], {}),
    ("no-word-list", "привет", [Entry("привет")], {}),
    ("duplicate", "Smirk", [Entry("smirk", BAN), Entry("Smirk")], {}),
    ("redundant", "a wry smirk", [Entry("smirk", BAN), Entry("a wry smirk")], {}),
    ("regex", "not", [Entry(r"not \w+ but")], {}),
    ("include-missing", "1 profile", [], {"includes": ("gone",)}),
]
FIXED_ELSEWHERE = [
    ("tokenizer-unverified", Action.IDENTIFY, {"model": "my-merge", "tokenizer": "llama3"}),
    ("tokenizer-missing", Action.DOWNLOAD, {"model": "gemma-3-12b-it"}),
    ("tokenizer-missing", Action.PROMPT_TEXT, {"model": "claude-3-opus"}),
    ("bias-ignored", Action.PROMPT_TEXT, {"destination": "ollama"}),
    ("model-ignores-bias", Action.PROMPT_TEXT, {"model": "gpt-5"}),
    ("skipped", Action.PROMPT_TEXT, {"model": "mistral-v1"}),
    ("synonyms", Action.PROMPT_TEXT, {}),
    ("other-splits", Action.TEST_SERVER, {}),
    ("server-untested", Action.TEST_SERVER, {}),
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


def test_a_sound_profile_has_only_tips(workspace):
    overview = preview.overview(workspace, profile_of([Entry("whisper", inflect=True)], {}))
    assert {problem.severity for problem in overview.problems} == {"info"}


def test_entries_that_the_chats_never_use_can_be_pruned(workspace):
    counts = chat_counts.keep(
        workspace.library.home, {" the": 5}, {"smirk": 7, "gossamer": 0}, 30_000
    )
    smirk, gossamer = Entry("smirk"), Entry("gossamer")
    profile = profile_of([smirk, gossamer], {"model": "smollm2", "chat_counts": counts})
    assert preview.overview(workspace, profile).chat_hits == {smirk.key: 7, gossamer.key: 0}
    (problem,) = found(workspace, profile, "unused")
    assert [entry.enabled for entry in problem.fix.apply(profile).entries] == [True, False]
