import os
from dataclasses import replace

import pytest

from ltbias_gui.files import Home
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import profiles, upkeep
from ltbias_gui.profile import Profile


@pytest.fixture
def library(tmp_path):
    return Library(Home.at(tmp_path / "own"))


def touch(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return path


def tuning(library, key):
    touch(library.home.data / "chat-counts" / f"{key}.json")
    touch(library.home.cache / "lexicons" / f"{key}-tables")
    return key


def left(library):
    upkeep.clean(library)
    counts = sorted(path.stem for path in (library.home.data / "chat-counts").iterdir())
    assert sorted(path.name for path in (library.home.cache / "lexicons").iterdir()) == [
        f"{key}-tables" for key in counts
    ]
    return counts


def test_chat_words_go_when_no_profile_is_tuned_by_them(library):
    profile = profiles.create(library, Profile("Noir", chat_counts=tuning(library, "a")))
    twin = profiles.create(library, profile)
    profile = profiles.save(library, profile, replace(profile, chat_counts=tuning(library, "b")))
    assert left(library) == ["a", "b"]
    profiles.save(library, twin, replace(twin, chat_counts=""))
    assert left(library) == ["b"]
    profiles.save(library, profile, replace(profile, chat_counts=""))
    assert left(library) == []


def test_a_deleted_profile_comes_back_tuned(library):
    profile = profiles.create(library, Profile("Noir", chat_counts=tuning(library, "a")))
    profiles.delete(library, profile)
    assert left(library) == ["a"]
    assert profiles.restore_named(library, "Noir")[0].chat_counts == "a"


def test_a_profile_that_is_away_or_damaged_keeps_its_counts(library):
    profile = profiles.create(library, Profile("Noir", chat_counts=tuning(library, "a")))
    library.profiles.path(profile.key).write_text("{")
    assert left(library) == ["a"]
    library.profiles.path(profile.key).unlink()
    assert left(library) == ["a"]


def test_counts_that_were_never_taken_up_are_bounded(library):
    for key in "abcde":
        tuning(library, key)
    assert len(left(library)) == 2


def test_only_abandoned_writes_are_removed(library):
    folder = library.profiles.folder
    names = (".0123456789ab.tmp", "notes.tmp", ".ba9876543210.tmp")
    abandoned, users, running = (touch(folder / name) for name in names)
    for path in (abandoned, users):
        os.utime(path, (0, 0))
    upkeep.clean(library)
    assert set(folder.iterdir()) == {users, running}
