"""Models that take no bias, everyday entries, and what each row shows."""

from dataclasses import replace

import pytest

from ltbias_gui.library.delivery import repairing
from ltbias_gui.library.status import preview
from ltbias_gui.plan.problem import Action, Severity
from ltbias_gui.plan.statuses import Status
from ltbias_gui.profile import BAN, Entry, Mode, Origin, Profile

ENTRIES = (Entry("smirk"), Entry("eyes never leaving", BAN), Entry("not *, but", -3, Mode.PATTERN))
HOSTED = [
    ("claude-sonnet-4-5", "sillytavern-text/koboldcpp"),
    ("claude-sonnet-4-5", "sillytavern-chat/claude"),
    ("anthropic/claude-opus-4.6", "sillytavern-chat/openrouter"),
    ("anthropic/claude-opus-4.6", "relay/openrouter"),
    ("gemini-2.5-pro", "sillytavern-chat"),
    ("gpt-5", "sillytavern-chat/openai"),
    ("deepseek-chat", "sillytavern-chat/deepseek"),
    ("", "sillytavern-chat/gemini"),
]


@pytest.mark.parametrize(("model", "destination"), HOSTED)
def test_a_model_without_bias_is_only_asked(workspace, model, destination):
    found = preview.overview(
        workspace, Profile("x", model, destination=destination, entries=ENTRIES)
    )
    assert {(row.status, row.note) for row in found.rows.values()} == {
        (Status.PARTLY, "asked for in the prompt")
    }
    assert (found.ids, found.strings, found.verdict.fix) == (0, 0, None)
    assert not [problem for problem in found.problems if "tokenizer" in problem.message.lower()]
    assert "takes no bias" in found.headline.text
    assert found.headline.fix.action is Action.REPAIR


@pytest.mark.parametrize(("model", "destination"), [*HOSTED[:2], ("gpt-4o", "sillytavern-chat")])
def test_with_repair_on_entries_are_repaired_afterwards(workspace, monkeypatch, model, destination):
    monkeypatch.setattr(repairing, "is_on", lambda *_: True)
    found = preview.overview(
        workspace, Profile("x", model, destination=destination, entries=ENTRIES)
    )
    assert {found.rows[entry.key].note for entry in ENTRIES[1:]} == {"repaired afterwards"}
    assert (found.counts[Status.WORKS], found.headline.severity) == (len(ENTRIES), None)


def test_a_pattern_that_the_page_cannot_run_is_not_repaired(workspace, monkeypatch):
    monkeypatch.setattr(repairing, "is_on", lambda *_: True)
    entries = tuple(
        Entry(text, BAN, Mode.PATTERN) for text in (r"/\bozone\b/", r"/(?:ozone){e<=1}/")
    )
    profile = Profile("x", "claude-opus-4", entries=entries)
    rows = preview.rows(workspace, profile).values()
    assert [row.status is Status.WORKS for row in rows] == [True, False]


def test_an_entry_that_the_prompt_has_no_room_for_has_no_effect(workspace):
    entries = tuple(Entry(f"phrase {number}") for number in range(45))
    rows = preview.rows(workspace, Profile("x", "claude-opus-4", entries=entries))
    notes = [row.note for row in rows.values()]
    assert notes == ["asked for in the prompt"] * 40 + ["not in the prompt"] * 5


def test_open_weights_take_a_bias_on_the_users_own_server(workspace):
    profile = Profile("x", "deepseek-chat", entries=ENTRIES[1:2])
    assert preview.overview(workspace, profile).counts[Status.WORKS] == 1


def test_an_everyday_entry_is_flagged_as_it_is_typed_and_costs_in_the_headline(workspace):
    profile = Profile("x", "llama3", destination="llamacpp", entries=(Entry("smirk"),))
    more = Entry("more", BAN)
    assert "“more” is everyday language" in preview.explain(workspace, profile, more).warning
    assert not preview.explain(workspace, profile, profile.entries[0]).warning
    found = preview.overview(workspace, profile.with_entries([*profile.entries, more]))
    (problem,) = (problem for problem in found.problems if problem.code == "common-entry")
    assert (problem.severity, problem.entries) == (Severity.WARNING, (more.key,))
    assert [row.everyday for row in found.rows.values()] == [False, True]
    assert found.collateral > 15
    assert "words hit: 19 in 10,000" in found.headline.text
    assert found.headline.severity is Severity.WARNING


@pytest.mark.parametrize("destination", ["llamacpp", "koboldcpp", "relay/ollama"])
def test_every_row_has_tokens_and_a_phrase_says_what_a_plain_bias_would_hit(workspace, destination):
    phrase = Entry("a testament to", BAN)
    others = (
        Entry("delve", enabled=False),
        Entry("—", mode=Mode.CONTAINING),
        Entry.of_ids([9], -1),
    )
    profile = Profile("x", "llama3", destination=destination, entries=(*ENTRIES, *others))
    assert all(row.pieces for row in preview.rows(workspace, profile).values())
    relayed = replace(profile, destination="relay/llamacpp", entries=(phrase,))
    row = preview.rows(workspace, relayed)[phrase.key]
    assert (row.pieces, row.biased) == (("␣a", "␣testament", "␣to"), ())
    assert {"a", "to"} <= {*row.would_hit.split(", ")}


def test_one_entry_is_shown_on_each_of_the_users_models(workspace):
    smirk = Entry("smirk")
    first = Profile("A", "llama3", destination="llamacpp", entries=(smirk,))
    for other in (
        first,
        Profile("B", "llama3", destination="llamacpp"),
        Profile("C", "mistral-v1", destination="llamacpp"),
        Profile("D", "claude-opus-4"),
        Profile("E", "qwen2", entries=(Entry("Smirk", enabled=False),)),
    ):
        workspace.library.profiles.create(other)
    found = {on.profile: on.row for on in preview.across_models(workspace, first, smirk)}
    assert {name: (row.pieces, row.note) for name, row in found.items()} == {
        "A": (("␣smirk",), "works"),
        "C": (("␣sm", "irk"), "needs the relay"),
        "D": ((), "asked for in the prompt"),
        "E": (("␣Sm", "irk"), "off"),
    }


@pytest.mark.parametrize("stem", ["mischie", "barely above a whis", "conspirator"])
def test_no_fix_closes_a_stem(workspace, stem):
    entries = tuple(Entry(text, BAN, origin=Origin.STRING_BAN) for text in (stem, "once a"))
    profile = Profile("x", "llama3", destination="tabby", entries=entries)
    for problem in preview.overview(workspace, profile).problems:
        if problem.code == "string-collateral":
            assert problem.fix.apply(profile).entries[0] == entries[0]
    assert stem in workspace.plan(profile).strings
