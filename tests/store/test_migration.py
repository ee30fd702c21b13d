"""`data-1` and `data-2` are data folders as versions 1.0 and 1.1 wrote them. Never edit them."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from ltbias_gui.library import chat_counts
from ltbias_gui.library.delivery import exporting, relaying
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import profiles, upkeep, versions
from ltbias_gui.profile import Entry


@pytest.fixture
def library(home):
    shutil.copytree(Path(__file__).with_name("data-1"), home.data)
    return Library(home)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.json")}


def test_all_of_it_opens_and_reading_rewrites_nothing(library, home):
    before = contents(home.data)
    base, other, noir = library.profiles.listing().profiles
    assert (other.name, other.language) == ("Zwei Zeilen", "de")
    assert {entry.text: entry.source for entry in library.resolved(noir).entries} == {
        **dict.fromkeys(("smirk", "eye glint", "eyes glint", "ozone"), ""),
        **dict.fromkeys(("*", "—", "…", "..."), "formatting"),
        " murm": "SillyTavern",
        "Ann": "dont-speak-for-me",
        "a beat": "chats",
    }
    assert (base.persona, base.protected) == ("Ann", ("Elowen",))
    assert noir.language == "en"
    assert exporting.repeated(noir).destination.id == "openai"
    assert [profile.name for profile in library.profiles.gone()] == ["Gone"]
    assert library.identify("My-Merge-12B").vocabulary == "llama3"
    assert library.settings.get("ignored", dict) == {"a beat": True}
    assert library.settings.get("prompts", list[str]) == ["Go on."]
    assert chat_counts.load(home, base.chat_counts).words == 900
    assert [step.change for step in versions.steps(library, noir)] == [
        "Added “ murm”",
        "Added “eye glint” and “eyes glint”",
        "First version",
    ]
    upkeep.clean(library)
    assert contents(home.data) == before


def test_the_first_edit_writes_format_3_and_changes_nothing_else(library, home):
    noir = library.profiles.named("Noir")
    profiles.save(library, noir, replace(noir, persona="Tom"))
    assert '"version": 3' in library.profiles.path(noir.key).read_text("utf-8")
    assert Library(home).profiles.named("Noir") == replace(noir, persona="Tom")
    assert versions.step_back(library, noir, 0).change == "Changed the persona"
    assert versions.step_back(library, noir, 1).version.load() == noir


def test_an_old_export_is_repeated_as_it_was_until_the_destination_changes(library):
    path = library.profiles.path(library.profiles.named("Noir").key)
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"destination": "tabby"}))
    noir = library.profiles.named("Noir")
    assert exporting.repeated(noir).destination.id == "openai"
    assert exporting.repeated(replace(noir, destination="vllm")).destination.id == "vllm"


@pytest.fixture
def second(home):
    shutil.copytree(Path(__file__).with_name("data-2"), home.data)
    return Library(home)


def test_the_second_format_opens_with_its_links_versions_and_relay(second, home):
    before = contents(home.data)
    _, noir, qwen = second.profiles.listing().profiles
    texts = {entry.text for entry in second.resolved(qwen).entries}
    assert texts == {
        *("*", "—", "…", "...", "eye glint", "eyes glint"),
        *("Ann", "her mind raced", "smirk", "ozone", "barely above a whisper", "husky"),
    }
    assert [profile.name for profile in second.profiles.gone()] == ["Gone"]
    assert versions.step_back(second, noir, 0).version.name == "Before chapter two"
    server = "https://api.example.com/v1"
    assert relaying.by_hand(second) == (server, "", 5252, ("https://lite.example.org",))
    assert relaying.cap(second, server) == 4
    upkeep.clean(second)
    assert contents(home.data) == before


def test_an_edit_of_the_second_format_keeps_every_stored_value(second, home):
    folder = home.data / "profiles"
    before = {path: json.loads(content) for path, content in contents(folder).items()}
    for name in ("Base", "Noir"):
        profile = second.profiles.named(name)
        profiles.save(second, profile, profile.with_entries([*profile.entries, Entry("purr")]))
    for path, old in before.items():
        new = json.loads(path.read_bytes())
        kept = [entry for entry in new["entries"] if entry["text"] != "purr"]
        assert len(kept) == len(new["entries"]) - 1
        assert {name: new[name] for name in old} | {"entries": kept} == old | {"version": 3}
