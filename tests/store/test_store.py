import errno
import os
import random
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.editing import adding
from ltbias_gui.profile import Entry, Profile
from ltbias_gui.store.history import History
from ltbias_gui.store.profiles import ProfileStore
from ltbias_gui.store.settings import Settings

WRITER = """
import sys
from dataclasses import replace
from pathlib import Path
from ltbias_gui.profile import Entry
from ltbias_gui.store.profiles import ProfileStore
store = ProfileStore(Path(sys.argv[1]))
profile = store.get(sys.argv[2])
"""
ADDS = (
    WRITER
    + """
for number in range(40):
    added = Entry(f"{sys.argv[3]}{number}")
    profile = store.save(profile, profile.with_entries((*profile.entries, added)))
"""
)
COUNTS_UP = (
    WRITER
    + """
while True:
    count = str(int(profile.model) + 1)
    entries = tuple(replace(entry, note=count) for entry in profile.entries)
    profile = store.save(profile, replace(profile, model=count, entries=entries))
    print(count, flush=True)
"""
)


@pytest.fixture
def store(home):
    return ProfileStore(home.data)


@pytest.fixture
def stored(store):
    return store.create(Profile("Noir", entries=(Entry("smirk"), Entry("ozone"))))


def path_of(store, profile):
    return store.folder / f"{profile.key}.json"


@pytest.mark.parametrize("name", ["../x", "CON", "a/b\\c:*?", "夜", ".", "x" * 200])
def test_any_name_stays_inside_the_folder(store, home, name):
    profile = store.create(Profile(name))
    assert ProfileStore(home.data).named(name) == profile
    assert list(home.data.parent.rglob("*.json")).count(path_of(store, profile)) == 1
    assert profile.key.replace("-", "").isalnum()
    assert profile.key.isascii()


def test_a_taken_name_gets_a_number(store, stored):
    other = store.create(Profile("noir"))
    assert other.name == "noir 2"
    assert store.save(other, replace(other, name="NOIR")).name != "NOIR"
    assert store.get(stored.key) == stored


def test_a_deleted_profile_comes_back(store, stored):
    store.delete(stored.key)
    assert not store.listing().profiles
    assert list(store.deleted()) == [stored]
    assert store.bring_back(stored.key) == stored
    assert not list(store.deleted())


def test_two_writers_keep_each_others_edits(store, stored, home):
    smirk, ozone = stored.entries
    theirs = adding(
        stored.updating([replace(smirk, note="theirs"), replace(ozone, bias=-9)]), [Entry("a")]
    )
    ProfileStore(home.data).save(stored, replace(theirs, protected=("Tom",)))
    ours = adding(stored.updating([replace(smirk, bias=-1)]).without([ozone.key]), [Entry("b")])
    merged = store.save(stored, replace(ours, protected=("Ann",)))
    assert {(e.text, e.bias, e.note) for e in merged.entries} == {
        ("smirk", -1, "theirs"),
        ("ozone", -9, ""),
        ("a", -5, ""),
        ("b", -5, ""),
    }
    assert merged.protected == ("Tom", "Ann")


def test_processes_writing_at_once_lose_nothing(store, stored, home):
    command = [sys.executable, "-c", ADDS, home.data, stored.key]
    writers = [subprocess.Popen([*command, letter]) for letter in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert len(store.get(stored.key).entries) == 2 + 3 * 40


def test_a_kill_at_any_point_leaves_the_old_state_or_the_new(store, home):
    entries = tuple(Entry(f"word{number}", note="0") for number in range(200))
    key = store.create(Profile("Killed", "0", entries=entries)).key
    delays = random.Random(1)
    for _ in range(40):
        with subprocess.Popen(
            [sys.executable, "-c", COUNTS_UP, home.data, key], stdout=subprocess.PIPE
        ) as writer:
            first = writer.stdout.readline()
            time.sleep(delays.uniform(0, 0.015))
            writer.kill()
            confirmed = int((first + writer.stdout.read()).split()[-1])
        (profile,) = ProfileStore(home.data).listing().profiles
        assert int(profile.model) in (confirmed, confirmed + 1)
        assert [entry.note for entry in profile.entries] == [profile.model] * 200


def test_a_full_disk_leaves_the_old_file(store, stored, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(LtbiasError, match=r"noir-.*no space left"):
        store.save(stored, replace(stored, model="new"))
    assert store.listing().profiles == (stored,)
    assert list(store.folder.iterdir()) == [path_of(store, stored)]


def test_an_unusable_folder_is_refused_in_words(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(LtbiasError, match="Can't write to"):
        ProfileStore(tmp_path / "file" / "data").create(Profile("x"))


def test_a_damaged_profile_is_set_aside_and_restored(store, stored):
    latest = store.save(stored, replace(stored, model="latest"))
    path_of(store, stored).write_bytes(b'{"format": "ltb')
    (bad,) = store.listing().unreadable
    assert bad.damaged
    assert "line 1" in bad.message
    aside = store.recover(bad.key, store.history.latest_readable(bad.key))
    assert aside.read_bytes() == b'{"format": "ltb'
    assert latest == store.get(stored.key)


def test_a_file_from_a_newer_version_is_never_rewritten(store, stored):
    path = path_of(store, stored)
    newer = path.read_bytes().replace(b'"version": 2', b'"version": 22')
    path.write_bytes(newer)
    assert not store.listing().unreadable[0].damaged
    with pytest.raises(LtbiasError, match="newer ltbias"):
        store.save(stored, replace(stored, model="x"))
    assert path.read_bytes() == newer


def test_history_thins_with_age(tmp_path):
    history, start, hour = History(tmp_path), 1_700_000_000, 3600
    times = [start + number * 3 * hour for number in range(8 * 60)]
    for moment in times:
        history.record("key", b"{}", moment)
    kept = [version.time for version in history.versions("key")]
    assert kept[:20] == times[:-21:-1]
    assert 40 < len(kept) < 60
    assert kept[-1] < start + 8 * 24 * hour


def test_settings_survive_damage_and_other_writers(home):
    Settings(home.data, print).add("taught", {"a": "llama3"})
    Settings(home.data, print).add("taught", {"b": "qwen2"})
    assert Settings(home.data, print).get("taught", {}) == {"a": "llama3", "b": "qwen2"}
    (home.data / "settings.json").write_text("{oops")
    Settings(home.data, print).set(theme="dark")
    assert Settings(home.data, print).get("theme", "") == "dark"
    assert (home.data / "settings.damaged.json").read_text() == "{oops"
