"""The words that the window shows."""

from dataclasses import replace

import pytest

from ltbias_gui.library.status import preview
from ltbias_gui.plan.problem import Action, Severity
from ltbias_gui.plan.statuses import Status
from ltbias_gui.profile import BAN, Entry, Mode, Profile

TAPESTRY, PHRASE = Entry("tapestry", BAN), Entry("couldn't help but", BAN)
PROFILE = Profile("Test", "llama3", destination="llamacpp", entries=(TAPESTRY, PHRASE))


def test_the_headline_counts_prices_and_says_what_would_help(workspace):
    headline = preview.overview(workspace, PROFILE).headline
    assert headline.text == (
        "1 of 2 entries works here. Other words hit: 0.26 in 10,000. "
        "Through the relay, both would work."
    )
    assert headline.fix.action is Action.RELAY


@pytest.mark.parametrize(
    ("settings", "severity", "words"),
    [
        ({"tokenizer": "qwen2"}, Severity.ERROR, "Wrong tokenizer"),
        (
            {"model": "gemma-3-12b-it", "destination": "koboldcpp"},
            Severity.WARNING,
            "All 2 entries work",
        ),
        ({"model": "gemma-3-12b-it"}, Severity.WARNING, "0 of 2 entries"),
        ({"model": "", "destination": "relay"}, None, "All 2 entries work"),
        ({"destination": "openrouter"}, Severity.INFO, "Prompt text"),
        ({"entries": ()}, Severity.INFO, "Add a word"),
    ],
)
def test_the_headline_is_green_only_when_all_is_well(workspace, settings, severity, words):
    headline = preview.overview(workspace, replace(PROFILE, **settings)).headline
    assert words in headline.text
    assert headline.severity is severity


def test_no_entry_works_by_the_ids_of_a_wrong_tokenizer(workspace):
    wrong = replace(PROFILE, tokenizer="tekken")
    assert [span.mark for span in preview.mark(workspace, wrong, "A tapestry")] == ["slips through"]
    assert [fix.label for fix in preview.explain(workspace, wrong, TAPESTRY).offers] == [
        "Use Llama 3"
    ]
    rows = preview.rows(workspace, wrong)
    assert (rows[TAPESTRY.key].status, rows[TAPESTRY.key].note) == ("no-effect", "wrong tokenizer")
    same_ids = preview.rows(workspace, replace(PROFILE, tokenizer="cl100k"))
    assert same_ids[TAPESTRY.key].status is Status.WORKS


def test_no_entry_works_by_ids_on_an_api_that_takes_none(workspace):
    def status(model, destination):
        profile = Profile("x", model, destination=destination, entries=(Entry("whisper"),))
        return workspace.plan(profile).entries[0].status

    assert status("gpt-5", "openai") is Status.PARTLY
    assert status("gpt-4o", "openai") is Status.WORKS


def test_a_forced_answer_has_no_collateral(workspace):
    labels = (Entry("neutral", 100), Entry("positive", 100))
    view = preview.explain(workspace, PROFILE.with_entries(labels), labels[0])
    assert view.sentence == "Forced by its token neutral. No other word goes with it."


def test_each_entry_has_a_row(workspace):
    off = Entry("delve", enabled=False)
    rows = preview.rows(workspace, PROFILE.with_entries([*PROFILE.entries, off]))
    assert [row.note for row in rows.values()] == ["works", "needs the relay", "off"]
    assert (rows[TAPESTRY.key].pieces, rows[TAPESTRY.key].biased) == (("␣tape", "stry"), (0,))
    assert rows[TAPESTRY.key].collateral.startswith("tape")


def test_the_inspector_says_one_true_thing(workspace):
    def sentence(entry, **settings):
        return preview.explain(workspace, replace(PROFILE, **settings), entry).sentence

    assert sentence(TAPESTRY) == "Stopped by its first piece ␣tape. So is “tape”."
    assert sentence(PHRASE).startswith("Not stopped here, because each of its words")
    assert sentence(PHRASE, destination="relay").startswith("Stopped by the relay.")
    assert "protected “tape”" in sentence(TAPESTRY, protected=("tape",))
    assert sentence(replace(TAPESTRY, enabled=False)).startswith("Switched off.")


def test_a_pattern_is_previewed_with_examples(workspace):
    view = preview.explain(workspace, PROFILE, Entry("not *, but", BAN, Mode.PATTERN))
    assert view.status is Status.NO_EFFECT
    assert all(text.startswith("not ") and text.endswith(", but") for text in view.examples)
    assert len(view.examples) > 1


def test_an_entry_in_another_script_is_priced_before_it_is_added(workspace):
    (row,) = preview.prospects(workspace, replace(PROFILE, model="qwen2"), [Entry("仿佛", BAN)])
    assert (row.status, row.collateral) == (Status.WORKS, "")


def test_an_edit_that_stops_other_entries_names_them(workspace):
    before = preview.rows(workspace, PROFILE)
    after = preview.rows(workspace, replace(PROFILE, protected=("tape",)))
    assert "“tapestry”" in preview.setback(before, after)
    assert not preview.setback(after, before)
    switched_off = PROFILE.updating([replace(TAPESTRY, enabled=False)])
    assert not preview.setback(before, preview.rows(workspace, switched_off))
