"""The suite that every row of the table passes."""

import pickle
import re
from dataclasses import replace

import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import safe_stem
from ltbias_gui.formats.destinations import DESTINATIONS, Merge, find_destination
from ltbias_gui.formats.read.reader import read_file
from ltbias_gui.plan.statuses import Status
from ltbias_gui.profile import BAN, DEFAULT_DESTINATION, Entry, Mode, Origin, Profile
from tests.formats.write.programs import reasons, received

PROFILE = Profile(
    '../Noir: "dark" {0}',
    entries=(
        Entry("smirk", BAN, inflect=True),
        Entry("ozone", -2.5),
        Entry("whisper", -0.2),
        Entry("rain", 3),
        Entry("barely above a whisper", BAN),
        Entry('she said "no" to that', BAN),
        Entry("café au lait", BAN),
        Entry("one\nor the other", BAN, Mode.EXACT, origin=Origin.STRING_BAN),
        Entry("this ||$|| that", BAN),
        Entry("on and on {{setvar::a::b}}", BAN),
        Entry("and then she", -5),
        Entry.of_ids([1234, 5678], -7),
        Entry("(down|up) her spine", BAN, Mode.PATTERN),
        Entry("not *, but", BAN, Mode.PATTERN),
        Entry("lighthouse", -9, enabled=False),
    ),
)
WORKING = [row for row in DESTINATIONS.values() if not row.no_export]
# Formats that ltbias writes but has no reader for.
ONE_WAY = {"mikupad", "llamacpp-flags", "textgen-webui", "authors-note", "world-info"}


def each(rows):
    return pytest.mark.parametrize("destination", rows, ids=lambda row: row.id)


@pytest.fixture
def run(export, tmp_path):
    preset = tmp_path / "Mine.json"

    def run(destination, profile=PROFILE):
        sampler = "tailFreeSampling" if destination.id == "agnai" else "tail_free_sampling"
        preset.write_text(f'{{"{sampler}": 1}}')
        merge = preset if destination.merge is Merge.REQUIRED else None
        return export(destination.id, profile, merge=merge)

    return run


@each([row for row in WORKING if row.needs_plan])
def test_the_program_receives_exactly_the_plan(destination, run):
    result, plan = run(destination)
    biases, strings = received(destination, result)
    assert plan.biases
    assert biases == plan.biases
    assert bool(plan.strings) == bool(destination.abilities.strings)
    assert strings is None or strings == list(plan.strings)
    assert plan.vocabulary.label in result.notes[0]


@each(WORKING)
def test_each_entry_goes_out_or_is_reported(destination, run):
    result, plan = run(destination)
    if plan:
        failing = {p.entry.text: p.status for p in plan.entries if p.status is not Status.WORKS}
        assert {loss.entry: loss.status for loss in result.outcome.losses} == failing != {}
        assert result.summary.startswith(f"{len(plan.entries) - len(failing)} of 14 entries work")
    else:
        words = {e.text: re.findall(r"\w+", e.text)[-1] for e in PROFILE.entries if e.enabled}
        absent = {text for text, word in words.items() if word not in result.text}
        assert absent <= set(reasons(result))
    assert all(reasons(result).values())


@each([row for row in WORKING if row.for_play])
def test_a_pattern_never_goes_out_as_its_own_text(destination, run):
    result, _ = run(destination)
    sent = "".join([result.text, *(extra.text for extra in result.extras)])
    assert "not *, but" not in sent
    assert "(down|up) her spine" not in sent
    assert ("not *, but" in reasons(result)) != destination.abilities.regexes
    if destination.abilities.strings and destination.id != "transformers":
        assert "up her spine" in sent or "(down|up) her spine" in reasons(result)


@each([row for row in WORKING if row.needs_plan and row.format not in ONE_WAY])
def test_ltbias_reads_its_own_export(destination, run, tmp_path):
    result, plan = run(destination)
    path = tmp_path / result.file_name
    path.write_bytes(result.content)
    entries = read_file(path).entries
    assert {id: e.bias for e in entries if not e.sequence for id in e.ids} == plan.biases
    if destination.format not in ("kobold-lite", "transformers"):
        texts = {entry.text for entry in entries if entry.mode not in (Mode.IDS, Mode.PATTERN)}
        assert texts == set(plan.strings)


@each(WORKING)
def test_the_export_is_repeatable_and_safely_named(destination, run):
    result, _ = run(destination)
    assert pickle.loads(pickle.dumps(result)) == run(destination)[0]
    assert result.content.decode("utf-8-sig") == result.text
    assert result.steps
    assert safe_stem(result.file_name) == result.file_name
    assert ("experimental" in " ".join(result.notes)) == destination.experimental


@each(WORKING)
def test_an_empty_profile_gives_an_empty_export(destination, run):
    result, plan = run(destination, replace(PROFILE, entries=()))
    assert "smirk" not in result.text
    if plan:
        assert received(destination, result)[0] == {}
        assert "change nothing" in result.notes[0]


@each([row for row in DESTINATIONS.values() if row.ignores_bias])
def test_a_destination_without_bias_says_what_works_instead(destination):
    assert re.search("would do nothing.*authors-note.*world-info", destination.no_export)


def test_only_a_server_of_ones_own_is_sent_to_the_relay():
    assert "relay" in find_destination("sillytavern-text/ollama").ignores_bias
    assert "relay" not in find_destination("claude").ignores_bias
    assert "custom API" in find_destination("risuai/openrouter").ignores_bias


def test_the_names_that_scripts_rely_on():
    formats = "logit-bias openai llamacpp koboldcpp sillytavern-chat sillytavern-text risuai csv"
    for format in formats.split():
        assert find_destination(format).id == format
    for backend in (
        "llamacpp",
        "koboldcpp",
        "tabby",
        "ooba",
        "vllm",
        "aphrodite",
        "ollama",
        "generic",
    ):
        assert find_destination("sillytavern-text", backend).backend == backend
    assert find_destination(DEFAULT_DESTINATION) is DESTINATIONS[DEFAULT_DESTINATION]


def test_text_completion_without_a_backend_fits_them_all():
    safe = find_destination("sillytavern-text").abilities
    rows = [row.abilities for row in WORKING if row.format == "sillytavern-text"]
    assert safe.strings is None
    assert safe.max_ids == min(row.max_ids for row in rows if row.max_ids)


@pytest.mark.parametrize(
    ("format", "backend", "message"),
    [
        ("tavern", None, "no export format “tavern”.*sillytavern-text.*csv"),
        ("sillytavern-text", "kobold", "no backend “kobold”.*koboldcpp.*generic"),
        ("csv", "tabby", "takes no backend"),
    ],
)
def test_a_wrong_name_lists_the_choices(format, backend, message):
    with pytest.raises(LtbiasError, match=message):
        find_destination(format, backend)
